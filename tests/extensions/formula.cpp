#include <numbers>
#include <numeric>

#include "support/array_cases.hpp"
#include "support/device.hpp"
#include "support/gemm_edges.hpp"
#include "support/types.hpp"

using namespace gblas;

namespace {

/// With an aligned C, whose 16-bit matrices go in chunks, and with an unaligned one.
void check_formula_on(queue& q, const detail::main_loop& loop, const detail::gemm_tile& tile,
                      test::gemm_case types) {
  types.has_formula = true;
  types.bias = detail::bias_axis::per_column;
  if (!facts_of(types.input).is_complex) types.activation = activation::relu;
  for (int variant = 0; variant < test::turns_for(q, 1, 2); ++variant)
    check_edges(q, {.loop = &loop, .tile = tile}, tile, types, variant);
}

}  // namespace

TEMPLATE_TEST_CASE("transform matches the reference", "[formula]", ELEMENT_TYPES) {
  queue q = test::make_queue();
  test::check_each(q, TestType::input, test::check_transform, 1, test::turns_for(q, 20, 100), 150);
}

TEMPLATE_TEST_CASE("gemv with a bias, an activation, a float result and a formula", "[formula][level2]",
                   ELEMENT_TYPES) {
  queue q = test::make_queue();
  if (TestType::input == detail::element_format::f16) test::use_shapes(q, test::shapes::gpu);
  test::check_each(q, TestType::input, test::check_fused_gemv, test::fused_gemv_routines,
                   test::turns_for(q, 6, 20), 900);
}

TEMPLATE_TEST_CASE("a formula on the portable loops", "[formula][epilogue]", f32, c64, f16) {
  queue q = test::make_queue();
  if (!test::supports(q, TestType::input)) SKIP("no double precision");
  const bool is_sliced = TestType::input != detail::element_format::f32;
  check_formula_on(
      q, detail::tiled_loop,
      is_sliced ? detail::tile_choices(TestType::input).back().tile : detail::gemm_tile{32, 32, 8, 4, 4},
      {TestType::input});
  check_formula_on(q, detail::cpu_loop, {32, 12, 16, 32 / facts_of(TestType::input).sum_bytes, 6},
                   {TestType::input});
}

TEMPLATE_TEST_CASE("a formula on the vendors' loops", "[formula][epilogue]", GEMM_TYPES) {
  queue q = test::make_queue();
  if (detail::state_of(q).facts.is_cpu && TestType::output == detail::element_format::bf16)
    test::pretend(q, test::described("cdna3"));
  bool has_run = false;
  for (const detail::main_loop* loop : detail::main_loops) {
    for (const math mode : {math::standard, math::split}) {
      const bool has_mode =
          mode == math::standard || (loop->has_other_math && TestType::input == detail::element_format::f32);
      if (!loop->is_vendors || !has_mode || !test::offers(q, loop, TestType::input, mode)) continue;
      INFO(loop->name);
      const auto choices = loop->tiles(TestType::input, mode, {});
      const test::gemm_case types{.input = TestType::input, .output = TestType::output, .math = mode};
      check_formula_on(q, *loop, choices.back().tile, types);
      if (loop == &detail::wgmma_loop) check_formula_on(q, *loop, choices.front().tile, types);
      has_run = true;
    }
  }
  if (!has_run) SKIP("no vendor's loop for this type");
}

TEMPLATE_TEST_CASE("a formula in random products, of any layouts and with one column", "[formula][epilogue]",
                   f32) {
  queue q = test::make_queue();
  std::mt19937 engine{18};
  for (int turn = 0; turn < test::turns_for(q, 12, 40); ++turn) {
    test::gemm_case product = test::random_gemm_case(TestType::input, TestType::input, 70, engine);
    product.has_formula = true;
    product.bias = static_cast<detail::bias_axis>(turn % 3);
    if (turn % 2 == 0) (turn % 4 == 0 ? product.m : product.n) = 1;
    check_gemm(q, product);
  }
}

TEST_CASE("a formula's matrices reach every tile of a large product", "[formula][epilogue]") {
  queue q = test::make_queue();
  // On a GPU each compute unit takes several tiles, and fetches one's matrix while it stores another's
  // results.
  const int rows = test::turns_for(q, 136, 4104), cols = test::turns_for(q, 70, 3001);
  const auto integers = [&](int down, int across) {
    matrix<half> made{q, down, across};
    transform(q, formula{"(row * 7 + col * 13 + row * col / 5 + (long)in0) % 5 - 2"}.of(down), made, made);
    return made;
  };
  const matrix<half> gates = integers(rows, cols);
  const formula one{"value - 3 * in0"}, two{"value * in1 + in0"};
  for (const auto& [depth, alpha, beta] : {std::array{64, 1, 0}, {320, 1, 2}, {1024, -1, 0}, {192, 0, 1}}) {
    const matrix<half> a = integers(rows, depth), b = integers(depth, cols);
    for (const bool reads_two : {false, true}) {
      INFO("k " << depth << ", " << (reads_two ? 2 : 1) << " matrices");
      matrix<half> c = integers(rows, cols), expected{q, rows, cols};
      const bound_formula function = reads_two ? two.of(gates, c) : one.of(c);
      matrix<float> sums{q, rows, cols};
      convert(q, c, sums);
      gemm(q, alpha, a, b, beta, sums);
      transform(q, function, sums, expected);
      gemm(q, alpha, a, b, beta, c, {.epilogue = function});
      axpy(q, -1, expected, c);
      CHECK(lange(q, norm::max, c) == 0);
    }
  }
}

TEST_CASE("the sigmoids in a formula are right for every half", "[formula][epilogue]") {
  queue q = test::make_queue();
  std::vector<std::uint16_t> bits(65536);
  std::iota(bits.begin(), bits.end(), 0);
  const vector stored{q, bits};
  const matrix_view<const half> inputs{stored.storage(), {256, 256}};
  const std::vector<half> given = download(q, inputs);
  matrix<half> factor{q, 256, 256}, c{q, 256, 256};
  fill(q, 0, factor);
  if (test::offers(q, &detail::wgmma_loop, detail::element_format::f16))
    detail::state_of(q).force({.loop = &detail::wgmma_loop, .splits = 1});
  const formula all{"in1 == 0 ? sigmoid(in0) : in1 == 1 ? silu(in0) : gelu_tanh(in0)"};
  for (const int function : {0, 1, 2}) {
    gemm(q, 1, factor, factor, 0, c, {.epilogue = all.of(inputs, function)});
    const std::vector<half> found = download(q, c);
    int wrong = 0;
    for (std::size_t at = 0; at < given.size(); ++at) {
      const double x = static_cast<float>(given[at]), result = static_cast<float>(found[at]);
      const double gate = function == 2 ? std::sqrt(8 / std::numbers::pi) * (x + 0.044715 * x * x * x) : x;
      const double share = 1 / (1 + std::exp(-gate)), exact = function == 0 || share == 0 ? share : x * share;
      // Half a unit in the last place, and the float function's own error.
      const double bound = std::max(std::abs(exact), 0x1p-14) * (0x1p-11 + 0x1p-16);
      const bool is_right =
          std::isnan(x) ? std::isnan(result) : result == exact || std::abs(result - exact) <= bound;
      wrong += is_right ? 0 : 1;
    }
    CHECK(wrong == 0);
  }
}

TEST_CASE("a formula takes scalars, indices and other types, and may read its own output", "[formula]") {
  queue q = test::make_queue();
  matrix scores{q, 2, 3, std::vector<float>{1, 2, 3, 4, 5, 6}, layout::row_major};
  const vector position{q, std::vector<std::int32_t>{0, 1}};
  const scalar scale{q, half{0.5}};
  transform(q, formula{"column <= in0 + row ? value * in1 : -INFINITY // causal"}.of(position[1], scale),
            scores, scores);
  CHECK(download(q, scores) == std::vector<float>{0.5, 1, -infinity, 2, 2.5, 3});

  const vector x{q, std::vector<float>{1, 2}};
  matrix c{q, 2, 2, std::vector<float>{1, 2, 3, 4}};
  const matrix_view<const float> column{x.storage(), {2, 1}};
  gemm(q, 1, column, transposed(column), 0, c, {.epilogue = formula{"value * in0"}.of(c)});
  transform(q, formula{"value + in0"}.of(per_item(x)), columns(c), columns(c));
  CHECK(download(q, c) == std::vector<float>{2, 5, 8, 18});

  vector<float> places{q, 5000};
  transform(q, formula{"row + 1000 * col"}, places, places);
  CHECK((download(q, places) == download(q, vector<float>{q, std::views::iota(0, 5000)})));
}

TEST_CASE("a formula's real result has no imaginary part, and a real output takes the real part",
          "[formula]") {
  using pair = std::complex<float>;
  queue q = test::make_queue();
  vector z{q, std::vector<pair>{{3, 4}}};
  vector<float> x{q, 1};
  transform(q, formula{"multiply(conjugate(value), in0)"}.of(pair{0, 1}), z, x);
  CHECK(download(q, x[0]) == 4);
  transform(q, formula{"dot(value, value)"}, z, z);
  CHECK(download(q, z[0]) == pair{25, 0});
}

TEST_CASE("a formula that does not compile shows its own line, and costs the queue no kernel",
          "[formula][drivers]") {
  queue q = test::make_queue();
  matrix<half> a{q, 16, 16}, c{q, 16, 16};
  const formula wrong{"value *\n  sillu(in0)\n  + 1"};
  const detail::queue_state& state = detail::state_of(q);
  const auto limits = state.group_limits;
  const std::string message =
      test::thrown<build_error>([&] { gemm(q, 1, a, a, 0, c, {.epilogue = wrong.of(a)}); });
  INFO(message);
  CHECK(message.substr(0, message.find('\n')) == "the formula does not compile at its line 2: sillu(in0)");
  CHECK((state.facts.barred_loops == 0 && state.group_limits == limits));
  CHECK(test::contains(test::thrown<build_error>([&] { transform(q, formula{"value = 1"}, a, c); }),
                       "line 1: value = 1"));
}

TEST_CASE("a formula is one expression", "[formula]") {
  queue q = test::make_queue();
  vector<float> x{q, 1};
  const std::pair<std::string, std::string> cases[]{
      {"value; return 1", R"(it has a ";")"},        {"1) + (2", "its parentheses do not match"},
      {"(value", "its parentheses do not match"},    {"({ 1; })", R"(it has a "{")"},
      {"value\n#define RUN 1", R"(it has a "#")"},   {"value\n%:define RUN 1", R"(it has a "%:")"},
      {"value /* open", R"(it has a "/*")"},         {"value \\", R"(it has a "\")"},
      {"_Pragma(x) value", R"(it has a "_Pragma")"}, {" // nothing", "it is empty"}};
  for (const auto& given : cases) {
    CHECK(test::thrown<build_error>([&] { transform(q, formula{given.first}, x, x); }) ==
          "a formula must be one expression, but " + given.second + ": " + given.first + "\n");
  }
  CHECK_INVALID(formula{std::string(20000, '1')},
                "formula: it has 20000 characters, more than the limit of 16384");
}

TEST_CASE("a formula's inputs are checked like operands", "[formula]") {
  queue q = test::make_queue();
  matrix<float> a{q, 3, 4}, b{q, 4, 3}, square{q, 3, 3};
  vector<float> x{q, 3};
  const formula sum_of{"value + in0"};
  CHECK_INVALID(transform(q, sum_of, a, a), "transform: the formula reads in0, but has 0 inputs");
  CHECK_INVALID(transform(q, bound_formula{}, a, a), "transform: there is no formula");
  CHECK_INVALID(transform(q, sum_of.of(b), a, a), "transform: in0 is 4x3 but Y is 3x4");
  CHECK_INVALID(transform(q, sum_of.of(x), a, a),
                "transform: in0 is a vector but Y is a matrix: say per_row() or per_column()");
  CHECK_INVALID(transform(q, sum_of.of(a), x, x), "transform: in0 is a matrix but Y is a vector");
  CHECK_INVALID(transform(q, sum_of.of(per_column(x)), a, a),
                "transform: in0 has 3 elements but Y has 4 columns");
  CHECK_INVALID(transform(q, sum_of.of(per_row(a.col(0))), a, a), "transform: the output Y overlaps in0");
  CHECK_INVALID(gemm(q, 1, a, b, 0, square, {.epilogue = sum_of.of(transposed(square))}),
                "gemm: the output C overlaps in0");
  CHECK_INVALID(gemv(q, 1, a, b.col(0), 0, x, {.epilogue = sum_of.of(std::complex<float>{})}),
                "gemv: in0 is c32 but the formula's value is only f32");
  CHECK_INVALID(gemv(q, 1, a, b.col(0), 0, x, {.bias = b.col(1)}),
                "gemv: the bias has 4 elements but y has 3");
}

TEST_CASE("equal formulas share their kernels, which can be compiled ahead and captured",
          "[formula][graph]") {
  queue q = test::make_queue();
  vector x{q, std::vector<float>{1, 2}};
  const auto step = [&](int addend) { transform(q, formula{"2 * value + in0"}.of(addend), x, x); };
  compile_ahead(q, [&] { step(0); });
  const int compiled = detail::state_of(q).device->programs().compilations();
  step(1);
  const graph twice = capture(q, [&] { step(-1); });
  launch(q, twice);
  launch(q, twice);
  CHECK(download(q, x) == std::vector<float>{9, 17});
  CHECK(detail::state_of(q).device->programs().compilations() == compiled);
}
