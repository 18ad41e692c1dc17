// Below the public interface, each of gemm's operands has a format of its own.

#include "support/catch.hpp"
#include "support/device.hpp"

using namespace gblas;

namespace {

/// Small integers, so that every format holds them and their sums exactly.
template <class A, class B, class C>
void check_formats(const detail::gemm_wish& wish) {
  constexpr int m = 19, n = 12, k = 21;
  const auto of_a = [](int cell) { return cell % 5 - 2; };
  const auto of_b = [](int cell) { return cell % 3 - 1 + cell % 7 / 6; };
  std::vector<A> in_a(std::size_t{m} * k);
  std::vector<B> in_b(std::size_t{k} * n);
  std::vector<C> expected;
  for (int cell = 0; auto& value : in_a) value = static_cast<A>(of_a(cell++));
  for (int cell = 0; auto& value : in_b) value = static_cast<B>(of_b(cell++));
  for (int cell = 0; cell < m * n; ++cell) {
    int sum = 0;
    for (int step = 0; step < k; ++step) sum += of_a(cell % m + step * m) * of_b(step + cell / m * k);
    expected.push_back(static_cast<C>(sum));
  }
  queue q = test::make_queue();
  const auto a = test::filled(q, m, k, in_a);
  const auto b = test::filled(q, k, n, in_b);
  matrix<C> c{q, m, n};
  detail::state_of(q).force(wish);
  detail::gemm(detail::state_of(q), {{.value = 1},
                                     {detail::operand(a.view())},
                                     {detail::operand(b.view())},
                                     {},
                                     {detail::operand(c.view())}});
  CHECK(test::contents(q, c) == expected);
}

}  // namespace

TEST_CASE("the portable loops take factors of different formats", "[formats]") {
  check_formats<half, float, bfloat16>({.loop = &detail::cpu_loop});
  check_formats<float, bfloat16, float>({.loop = &detail::tiled_loop,
                                         .tile = {16, 16, 8, 4, 4},
                                         .splits = 2,
                                         .packs_a = true,
                                         .packs_b = true});
  check_formats<bfloat16, half, float>({});
}

TEST_CASE("tensor cores are not offered factors of different formats", "[formats]") {
  const detail::device_facts hopper{.compute_capability = 90};
  detail::gemm_problem problem = detail::in_format(detail::element_format::f16, {.m = 64, .n = 64, .k = 64});
  CHECK((offers(detail::mma_loop, problem, hopper) && offers(detail::wgmma_loop, problem, hopper)));
  problem.b.format = detail::element_format::bf16;
  CHECK_FALSE((offers(detail::mma_loop, problem, hopper) || offers(detail::wgmma_loop, problem, hopper)));
}
