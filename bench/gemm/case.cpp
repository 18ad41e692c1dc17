#include "gemm/case.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include "common/queue_backend.hpp"
#include "gblas/gblas.hpp"
#include "gemm/deepbench_shapes.hpp"

namespace bench {
namespace {

using gblas::detail::offset_of;
using gblas::detail::text;

void add_sizes(std::vector<gemm_case>& cases, const options& wanted, element_format type) {
  for (const std::vector<int64_t>& sides : wanted.sizes) {
    for (const std::string& transposes :
         wanted.transposes.empty() ? std::vector<std::string>{"NN"} : wanted.transposes) {
      cases.push_back({type, sides[0], sides[sides.size() / 2], sides.back(), (transposes + "N").substr(0, 2),
                       wanted.batch});
    }
  }
}

void add_suite(std::vector<gemm_case>& cases, const std::string& suite, element_format type) {
  if (suite == "quick") {
    for (const int64_t side : {256, 1024}) cases.push_back({type, side, side, side});
  } else if (suite == "headline") {
    for (const int64_t side : {4096, 8192}) {
      for (const char* transposes : {"NN", "NT", "TN", "TT"})
        cases.push_back({type, side, side, side, transposes});
    }
    cases.insert(cases.end(), {{type, 4095, 4097, 4093},
                               {type, 64, 64, 65536},
                               {type, 256, 256, 256},
                               {type, 64, 64, 64, "NN", 4096}});
    for (const int64_t side : {4, 8, 16, 32}) cases.push_back({type, side, side, side, "NN", 16384});
  } else if (suite == "deepbench") {
    for (const gemm_shape& shape : deepbench_shapes)
      cases.push_back({type, shape.m, shape.n, shape.k, std::string{shape.transposes}});
  }
}

}  // namespace

gblas::matrix_shape stored_matrix::as_read() const {
  gblas::matrix_shape read = operation == 'N' ? shape : gblas::detail::transpose(shape);
  read.conjugated = operation == 'C';
  return read;
}

stored_matrix gemm_case::stored(int64_t rows, int64_t cols, char operation) const {
  if (operation != 'N') std::swap(rows, cols);
  const int64_t length = layout == gblas::layout::col_major ? rows : cols;
  return {{rows, cols, std::max(length, least_ld), offset, layout}, operation};
}

std::string gemm_case::name() const {
  std::string words = text("gemm/", facts_of(type).name, "/", transposes, "/", m, "x", n, "x", k);
  if (batch > 1) words += text("/batch:", batch);
  if (layout == gblas::layout::row_major) words += "/row";
  if (offset > 0) words += text("/offset:", offset);
  if (least_ld > 0) words += text("/ld:", least_ld);
  if (math != gblas::math::standard) words += math == gblas::math::split ? "/split" : "/tf32";
  if (has_epilogue) words += "/bias_relu";
  return words;
}

double gemm_case::flops() const {
  return (facts_of(type).is_complex ? 8 : 2) * static_cast<double>(m * n) * static_cast<double>(k * batch);
}

double gemm_case::bytes() const {
  return static_cast<double>(m * k + k * n + m * n) * static_cast<double>(batch * facts_of(type).bytes);
}

std::vector<array_spec> gemm_case::specs() const {
  return {{type, offset + a().step() * batch},
          {type, offset + b().step() * batch},
          {type, offset + c().step() * batch},
          {type, m}};
}

bool gemm_case::is_right(backend& where, const arrays& data, bool is_ours) const {
  const auto reader = [&](const stored_matrix& matrix, std::size_t seed) {
    return [&values = pattern::of(type, seed), shape = matrix.as_read(), step = matrix.step()](
               int64_t item, int64_t row, int64_t col) {
      const number value = values.at(item * step + offset_of(shape, row, col));
      return shape.conjugated ? std::conj(value) : value;
    };
  };
  const auto from_a = reader(a(), 0);
  const auto from_b = reader(b(), 1);
  const double sum_epsilon = facts_of(type).needs_fp64 ? 0x1p-52 : 0x1p-23;
  const double output_epsilon = type == element_format::f16    ? 0x1p-10
                                : type == element_format::bf16 ? 0x1p-7
                                                               : sum_epsilon;

  std::mt19937_64 engine{static_cast<std::uint64_t>(m + n + k)};
  const int64_t samples = std::clamp<int64_t>((1 << 18) / k, 3, 32);
  for (int64_t sample = 0; sample < samples; ++sample) {
    const auto pick = [&](int64_t size) {
      return sample < 2 ? sample * (size - 1) : std::uniform_int_distribution<int64_t>{0, size - 1}(engine);
    };
    const int64_t item = pick(batch);
    const int64_t row = pick(m);
    const int64_t col = pick(n);
    number exact = 0;
    double magnitude = 0;
    for (int64_t step = 0; step < k; ++step) {
      const number term = from_a(item, row, step) * from_b(item, step, col);
      exact += term;
      magnitude += std::sqrt(std::norm(term));
    }
    if (has_epilogue) exact = std::max((exact + pattern::of(type, 3).at(row)).real(), 0.0);
    const double factor_epsilon = math == gblas::math::tf32 ? 0x1p-9 : is_ours ? 0 : output_epsilon / 16;
    const number found = where.element(data[2], type, item * c().step() + offset_of(c().shape, row, col));
    // The last term allows for half's subnormals.
    const bool is_close = std::abs(found - exact) <=
                          output_epsilon * std::abs(exact) + (16 * sum_epsilon + factor_epsilon) * magnitude +
                              (type == element_format::f16 ? 0x1p-25 : 0x1p-24 * output_epsilon);
    if (!is_close) return false;
  }
  return true;
}

call gemm_case::on_gblas(gblas::queue& q) const {
  return with_type(type, [&]<class T>(T) -> call {
    return [&q, count = batch, mode = math, fuses = has_epilogue, a = a(), b = b(),
            c = c()](const arrays& data) {
      const auto items = [&](const stored_matrix& matrix, const array& memory) {
        return gblas::batched(gblas::matrix_view<T>{buffer_of(memory), matrix.as_read()},
                              {count, matrix.step()});
      };
      gblas::gemm_options<T> options{.math = mode};
      if (fuses) {
        options.bias = gblas::per_row(gblas::vector_view<T>{buffer_of(data[3]), {c.shape.rows}});
        options.activation = gblas::activation::relu;
      }
      gblas::gemm(q, 1, items(a, data[0]), items(b, data[1]), 0, items(c, data[2]), options);
    };
  });
}

std::vector<gemm_case> gemm_cases(const options& wanted) {
  std::vector<gemm_case> cases;
  for (const element_format type : wanted.types_or_float()) {
    add_sizes(cases, wanted, type);
    for (const std::string& suite : wanted.suites) add_suite(cases, suite, type);
    if (wanted.sizes.empty() && wanted.suites.empty()) add_suite(cases, "quick", type);
  }
  std::vector<gemm_case> finished;
  for (gemm_case& product : cases) {
    product.layout = wanted.layout;
    product.offset = wanted.offset;
    product.least_ld = wanted.ld;
    product.math = wanted.math;
    for (const std::string& epilogue : wanted.epilogues) {
      product.has_epilogue = epilogue != "none";
      finished.push_back(product);
    }
  }
  return finished;
}

}  // namespace bench
