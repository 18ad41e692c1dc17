#include "convolution/case.hpp"

#include <gblas/extensions.hpp>
#include <random>

#include "common/queue_backend.hpp"
#include "gemm/deepbench_shapes.hpp"

namespace bench {

using gblas::detail::text;

gemm_case conv_case::as_gemm() const {
  const gblas::convolution& g = geometry;
  return {type, g.batch * g.output_height() * g.output_width(), g.filters, g.filters_size() / g.filters};
}

std::string conv_case::name() const {
  const gblas::convolution& g = geometry;
  return text(routine, "/", facts_of(type).name, "/", +g.batch, "x", +g.channels, "x", +g.height, "x",
              +g.width, "/", +g.filters, "x", +g.filter_height, "x", +g.filter_width,
              "/stride:", +g.stride_height);
}

double conv_case::flops() const { return routine == "convgemm" ? as_gemm().flops() : 0; }

double conv_case::bytes() const {
  const std::vector<array_spec> all = specs();
  return static_cast<double>((all[0].count + all[1].count + all[2].count) * facts_of(type).bytes);
}

std::vector<array_spec> conv_case::specs() const {
  const bool multiplies = routine == "convgemm";
  return {{type, geometry.images_size()},
          {type, multiplies ? geometry.filters_size() : 0},
          {type, multiplies ? geometry.results_size() : geometry.columns_size()}};
}

bool conv_case::is_right(backend& where, const arrays& data, bool /*is_ours*/) const {
  const gblas::convolution& g = geometry;
  const int64_t width = g.output_width();
  const int64_t pixels = g.output_height() * width;
  const int64_t taps = g.filter_height * g.filter_width;
  const int64_t depth = g.channels * taps;
  // The images' element that an element of the columns comes from, or -1.
  const auto source = [&](int64_t cell) {
    const int64_t y =
        cell % pixels / width * g.stride_height - g.pad_height + cell / pixels % taps / g.filter_width;
    const int64_t x = cell % width * g.stride_width - g.pad_width + cell / pixels % g.filter_width;
    return y >= 0 && y < g.height && x >= 0 && x < g.width
               ? (cell / pixels / taps * g.height + y) * g.width + x
               : -1;
  };
  const auto gathered = [&](int64_t cell) {
    return source(cell) < 0 ? 0 : pattern::of(type, 0).at(source(cell));
  };
  const std::size_t output = routine == "col2im" ? 0 : 2;
  std::mt19937_64 engine{1};
  for (int sample = 0; sample < 8; ++sample) {
    const int64_t last = specs()[output].count - 1;
    const int64_t index = sample == 0 ? last : std::uniform_int_distribution<int64_t>{0, last}(engine);
    std::vector<number> terms{routine == "im2col"   ? gathered(index)
                              : routine == "col2im" ? pattern::of(type, 0).at(index)
                                                    : 0};
    for (int64_t step = 0; routine == "convgemm" && step < depth; ++step) {
      terms.push_back(gathered((index / pixels / g.filters * depth + step) * pixels + index % pixels) *
                      pattern::of(type, 1).at(index / pixels % g.filters * depth + step));
    }
    const int64_t first = index / (g.height * g.width) * taps * pixels;
    for (int64_t cell = first; routine == "col2im" && cell < first + taps * pixels; ++cell) {
      if (source(cell) == index) terms.push_back(pattern::of(type, 2).at(cell));
    }
    number exact = 0;
    double magnitude = 0;
    for (const number term : terms) {
      exact += term;
      magnitude += std::abs(term);
    }
    const double allowed = (facts_of(type).bytes == 2 ? 0x1p-7 * std::abs(exact) : 0) + 0x1p-18 * magnitude;
    if (!(std::abs(where.element(data[output], type, index) - exact) <= allowed)) return false;
  }
  return true;
}

call conv_case::on_gblas(gblas::queue& q) const {
  return with_type(type, [&]<class T>(T) -> call {
    return [&q, job = *this, sizes = specs()](const arrays& data) {
      const auto tensor = [&](std::size_t index) {
        return gblas::vector_view<T>{buffer_of(data[index]), {sizes[index].count}};
      };
      if (job.routine == "convgemm") return convgemm(q, job.geometry, tensor(0), tensor(1), tensor(2));
      if (job.routine == "im2col") return im2col(q, job.geometry, tensor(0), tensor(2));
      col2im(q, job.geometry, tensor(2), tensor(0));
    };
  });
}

std::vector<conv_case> conv_cases(const options& wanted) {
  std::vector<gblas::convolution> shapes;
  std::vector<std::vector<int64_t>> sizes = wanted.sizes;
  if (wanted.wants_quick_suite()) sizes.push_back({56, 56, 64});
  shapes.reserve(sizes.size() + deepbench_convolutions.size());
  for (const std::vector<int64_t>& sides : sizes) {
    const int64_t channels = sides.size() == 3 ? sides[2] : 16;
    shapes.push_back({wanted.batch, channels, sides[0], sides[sides.size() / 2], channels, 3, 3, 1, 1});
  }
  if (wanted.wants_suite("deepbench"))
    shapes.insert(shapes.end(), deepbench_convolutions.begin(), deepbench_convolutions.end());
  std::vector<conv_case> cases;
  for (const char* routine : {"convgemm", "im2col", "col2im"}) {
    if (!allows(wanted.routines, routine)) continue;
    for (const element_format type : wanted.types_or_float()) {
      for (const gblas::convolution& shape : shapes) cases.push_back({routine, type, shape});
    }
  }
  return cases;
}

}  // namespace bench
