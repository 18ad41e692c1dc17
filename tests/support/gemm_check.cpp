#include "gemm_check.hpp"

#include <algorithm>

#include "catch.hpp"

#include "test_formula.hpp"

namespace test {
namespace {

using gblas::detail::bias_axis;
using gblas::detail::text;

bool is_per_item(given how) { return how == given::per_item_on_host || how == given::per_item_on_device; }

/// Each item's value, exact in float.
template <class Vary>
std::vector<number> coefficients(const gemm_case& product, number value, given how, Vary vary) {
  if (!facts_of(product.input).is_complex) value = value.real();
  std::vector<number> all(static_cast<std::size_t>(std::max<int64_t>(product.batch, 1)), value);
  for (std::size_t item = 0; is_per_item(how) && item < all.size(); ++item) all[item] = vary(value, item);
  return all;
}

/// Keeps a coefficient's host and device copies alive for a call.
template <class T>
class coefficient_source {
 public:
  coefficient_source(gblas::queue& q, const std::vector<number>& numbers, given how, int64_t count)
      : how_(how), cells_(q, 2 * numbers.size() + 1), stored_(cells_.storage(), {numbers.size(), 2, 1}) {
    for (const number value : numbers) host_.push_back(gblas::detail::converted_to<T>(value));
    upload(q, host_, stored_);
    stored_ = stored_.segment(0, count);
    list_ = gblas::per_item(std::span{host_}.first(static_cast<std::size_t>(count)));
  }

  [[nodiscard]] gblas::coefficient<T> shared() const {
    if (how_ == given::on_host) return host_[0];
    return gblas::scalar_view<const T>{cells_.storage(), 1};
  }

  [[nodiscard]] gblas::batch_coefficient<T> for_batch() const {
    if (how_ == given::per_item_on_host) return list_;
    if (how_ == given::per_item_on_device) return gblas::per_item(stored_);
    return shared();
  }

 private:
  given how_;
  gblas::vector<T> cells_;
  gblas::vector_view<T> stored_;
  std::vector<T> host_;
  gblas::detail::host_per_item<T> list_;
};

struct operands {
  std::vector<number> alphas;
  test_matrix a;
  test_matrix b;
  std::vector<number> betas;
  test_matrix c;
  /// One row with gaps, which the call reads backwards.
  test_matrix bias;
  std::optional<test_formula> formula{};
};

template <class Input, class Output>
void call_gemm(gblas::queue& q, const gemm_case& product, const operands& with) {
  const int64_t count = product.batch < 0 ? 1 : product.batch;
  const coefficient_source<gblas::compute_t<Input>> alpha{q, with.alphas, product.alpha_is, count};
  const coefficient_source<gblas::compute_t<Input>> beta{q, with.betas, product.beta_is, count};
  gblas::gemm_options<Output> options{.activation = product.activation, .math = product.math};
  const auto bias_of = [&]<class T>(T) {
    const auto cells = reversed(with.bias.view<const T>().row(0));
    return product.bias == bias_axis::per_row ? per_row(cells) : per_column(cells);
  };
  using other = std::conditional_t<std::same_as<Input, Output>, gblas::compute_t<Output>, Input>;
  if (product.bias != bias_axis::none)
    options.bias = product.has_other_bias ? gblas::bias<Output>{bias_of(other{})} : bias_of(Output{});
  if (with.formula) options.epilogue = with.formula->bound<Output>();
  if (product.batch < 0) {
    gemm(q, alpha.shared(), with.a.view<const Input>(), with.b.view<Input>(), beta.shared(),
         with.c.view<Output>(), options);
  } else {
    gemm(q, alpha.for_batch(), with.a.batch<const Input>(), with.b.batch<Input>(), beta.for_batch(),
         with.c.batch<Output>(), options);
  }
}

std::string describe(const storage& how) {
  return text(how.layout == gblas::layout::col_major ? "col" : "row", how.conjugated ? " conjugated" : "",
              " offset ", how.offset, " gap ", how.gap, " spacing ", static_cast<int>(how.spacing));
}

bool all_zero(const std::vector<number>& numbers) {
  return std::all_of(numbers.begin(), numbers.end(), [](number value) { return value == 0.0; });
}

}  // namespace

std::vector<std::byte> check_gemm(gblas::queue& q, const gemm_case& product) {
  INFO(facts_of(product.input).name << " to " << facts_of(product.output).name << " " << product.m << "x"
                                    << product.n << "x" << product.k << ", batch " << product.batch
                                    << ", alpha " << product.alpha << ", beta " << product.beta << ", seed "
                                    << product.seed);
  INFO("A " << describe(product.a) << "; B " << describe(product.b) << "; C " << describe(product.c));
  std::mt19937 engine{product.seed};
  const int64_t count = product.batch < 0 ? 1 : product.batch;
  const auto alphas =
      coefficients(product, product.alpha, product.alpha_is,
                   [](number value, std::size_t item) { return value * static_cast<double>(item); });
  const auto betas = coefficients(product, product.beta, product.beta_is, [](number value, std::size_t item) {
    return value + static_cast<double>(item % 2);
  });
  const values factor_fill = all_zero(alphas) ? values::not_a_number : product.fill;
  operands with{alphas,
                {q, product.input, product.m, product.k, count, product.a, factor_fill, engine},
                {q, product.input, product.k, product.n, count, product.b, factor_fill, engine},
                betas,
                {q, product.output, product.m, product.n, count, product.c,
                 all_zero(betas) ? values::not_a_number : product.fill, engine},
                {q,
                 !product.has_other_bias           ? product.output
                 : product.input == product.output ? element_format::f32
                                                   : product.input,
                 1,
                 product.bias == bias_axis::per_row ? product.m : product.n,
                 1,
                 {.conjugated = true, .offset = 1, .gap = 2},
                 product.fill,
                 engine}};
  if (product.has_formula)
    with.formula.emplace(q, product.output, product.m, product.n, count, product.c, product.fill, engine);
  const test_matrix old_c = with.c;
  const gblas::detail::device_facts before = gblas::detail::state_of(q).facts;

  gblas::detail::with_type(product.input, [&]<class T>(T) {
    (product.output == product.input ? call_gemm<T, T> : call_gemm<T, gblas::compute_t<T>>)(q, product, with);
  });

  // A right result from an earlier main loop must not hide a vendor loop's failure.
  const gblas::detail::device_facts& after = gblas::detail::state_of(q).facts;
  REQUIRE(after.barred_loops == before.barred_loops);
  REQUIRE(with.c.fetch(q));
  for (int64_t item = 0; item < count; ++item) {
    INFO("item " << item);
    const auto index = static_cast<std::size_t>(item);
    expectation expected = expect_product(product.input, alphas[index], with.a.item(item), with.b.item(item),
                                          betas[index], old_c.item(item));
    const host_matrix bias = with.bias.item(0).reverse();
    if (product.bias == bias_axis::per_row) expected.add(bias.transpose().replicate(1, product.n));
    if (product.bias == bias_axis::per_column) expected.add(bias.replicate(product.m, 1));
    expected.activate(product.activation);
    if (with.formula) with.formula->apply(expected, item);
    expected.has_special_inputs = product.fill == values::not_all_finite;
    // Each factor of a term is rounded, by at most 2^-11.
    if (product.math == gblas::math::tf32) expected.factor_error = 0x1p-10;
    const std::string mismatch =
        first_mismatch(expected, with.c.item(item), product.output, product.fill == values::small_integers);
    INFO(mismatch);
    REQUIRE(mismatch.empty());
  }
  return with.c.bytes();
}

gemm_case random_gemm_case(element_format input, element_format output, int64_t largest,
                           std::mt19937& engine) {
  const auto below = [&](int64_t bound) {
    return static_cast<int64_t>(engine() % static_cast<unsigned>(bound));
  };
  const auto size = [&] { return below(4) == 0 ? below(4) : below(largest + 1); };
  const auto place = [&](int64_t spacings) {
    return storage{static_cast<gblas::layout>(below(2)), below(2) == 0, below(9), below(5), below(2) * 7,
                   static_cast<spacing>(below(spacings))};
  };
  const auto coefficient = [&] {
    const int64_t format = below(6);
    return format < 2
               ? number{static_cast<double>(format)}
               : number{static_cast<double>(below(33) - 16) / 8, static_cast<double>(below(9) - 4) / 4};
  };
  gemm_case product{input,    output,   size(),   size(),        size(),
                    place(4), place(4), place(3), coefficient(), coefficient()};
  product.batch = below(2) == 0 ? -1 : below(5);
  product.alpha_is = static_cast<given>(below(product.batch < 0 ? 2 : 4));
  product.beta_is = static_cast<given>(below(product.batch < 0 ? 2 : 4));
  product.seed = static_cast<unsigned>(engine());
  return product;
}

}  // namespace test
