// Equal terms all round the same way, so they are the worst case for one accumulator.

#include <gblas/extensions.hpp>

#include "support/catch.hpp"
#include "support/device.hpp"
#include "support/gemm_check.hpp"
#include "support/sandbox.hpp"
#include "support/streaming_cases.hpp"

using namespace gblas;

namespace {

constexpr int long_length = 10'000'000;

/// Holds sums of `long_length` times `term` to 1e-4 in float, and as many epsilons in double. That is well
/// inside the bound of docs/accuracy.md.
template <class T>
class long_sum_judge {
 public:
  using sum = compute_t<T>;

  explicit long_sum_judge(double size) : term(detail::converted_to<T>({size, 2 * size})) {}

  void operator()(const char* routine, const std::vector<sum>& sums) const {
    const long double allowed = 1e-4L * std::numeric_limits<real_t<T>>::epsilon() / 0x1p-23L;
    const std::complex<long double> exact = widened(sum{term}) * static_cast<long double>(long_length);
    for (const sum& found : sums) {
      INFO(routine << " of " << sum{term} << " gives " << found);
      CHECK(std::abs(widened(found) - exact) / std::abs(exact) <= allowed);
    }
  }

  T term;

 private:
  static std::complex<long double> widened(sum value) { return {std::real(value), std::imag(value)}; }
};

template <class T>
vector<T> all_equal(queue& q, std::int64_t size, T value) {
  vector<T> made{q, size};
  fill(q, compute_t<T>{value}, made);
  return made;
}

template <class T>
void check_long_dense_sums(queue& q, double size) {
  constexpr int k = long_length;
  const long_sum_judge<T> judge{size};
  const vector<T> terms = all_equal(q, 2 * k, judge.term);
  const vector<T> ones = all_equal(q, k, T{1});
  vector<compute_t<T>> y{q, 2};
  judge("dot", {dotu(q, terms.segment(0, k), ones)});
  judge("strided sum", {sum(q, vector_view<const T>{terms.storage(), {.size = k, .stride = 2}})});
  for (const layout order : {layout::col_major, layout::row_major}) {
    INFO("layout " << static_cast<int>(order));
    const matrix_view<const T> a{terms.storage(), {.rows = 2, .cols = k, .layout = order}};
    gemm(q, 1, a, matrix_view<const T>{ones.storage(), {.rows = k, .cols = 1}}, 0,
         matrix_view<compute_t<T>>{y.storage(), {.rows = 2, .cols = 1}});
    judge("gemm", test::contents(q, y));
    if constexpr (std::same_as<T, compute_t<T>>) {
      gemv(q, 1, a, ones, 0, y);
      judge("gemv", test::contents(q, y));
    }
  }
}

queue queue_with(test::shapes wanted) {
  queue q = test::make_queue();
  test::use_shapes(q, wanted);
  return q;
}

/// The device's own, and those that it would not choose.
std::array<test::shapes, 2> both_shapes() {
  const bool is_cpu = detail::state_of(test::make_queue()).streaming.is_serial != 0;
  return {test::shapes::own, is_cpu ? test::shapes::gpu : test::shapes::cpu};
}

}  // namespace

TEMPLATE_TEST_CASE("dense sums of ten million equal terms stay accurate", "[long_sums]", f32, f64, c32, f16) {
  for (const test::shapes wanted : both_shapes()) {
    INFO("shapes " << static_cast<int>(wanted));
    queue q = queue_with(wanted);
    if (!test::supports(q, TestType::input)) SKIP("no double precision");
    check_long_dense_sums<typename TestType::type>(q, 0.1);
    // Other terms round otherwise.
    for (int turn = 0; turn < test::turns_for(q, 0, 6) && wanted == test::shapes::own; ++turn)
      check_long_dense_sums<typename TestType::type>(q, 1.0 / (3 + 4 * turn));
  }
}

TEST_CASE("long sums stay accurate under the least scratch limit, and in triangles", "[long_sums]") {
  for (const test::shapes wanted : both_shapes()) {
    INFO("shapes " << static_cast<int>(wanted));
    queue q = queue_with(wanted);
    q.set_scratch_limit(1 << 20);
    check_long_dense_sums<float>(q, 0.7);

    const vector<float> roots = all_equal(q, long_length, 0.3F);
    matrix<float> c{q, 1, 1};
    syrk(q, 1, matrix_view<const float>{roots.storage(), {.rows = 1, .cols = long_length}}, 0,
         symmetric(c, uplo::lower));
    const long_sum_judge<float> squares{0.3F * 0.3F};
    squares("syrk", test::contents(q, c));
    squares("nrm2", {std::pow(nrm2(q, roots), 2.0F)});
    CHECK(detail::state_of(q).scratch.bytes() <= 1 << 20);
  }
}

TEST_CASE("a sparse row of ten million equal terms stays accurate", "[long_sums]") {
  constexpr int k = long_length;
  queue q = test::make_queue();
  // The smallest groups have the longest chains.
  if (detail::state_of(q).facts.is_cpu) set_parameters<float>(q, kernel_family::sparse, {{"group_size", 8}});
  const long_sum_judge<float> judge{0.1};
  const vector<float> terms = all_equal(q, k, judge.term);
  const vector<float> ones = all_equal(q, k, 1.0F);
  const auto zeros = test::filled(q, std::vector<int>(k));
  const auto offsets = test::filled<int>(q, {0, k});
  const auto one_block = test::filled<int>(q, {0, 1});
  const sparse::csr_view<const float> row{{.rows = 1, .cols = 1, .nnz = k}, offsets, zeros, terms};
  vector<float> y{q, 1};
  matrix<float> c{q, 1, 4};
  multiply(q, 1, row, ones.segment(0, 1), 0, y);
  judge("CSR", test::contents(q, y));
  multiply(q, 1, row, matrix_view<const float>{ones.storage(), {.rows = 1, .cols = 4}}, 0, c);
  judge("CSR times a matrix", test::contents(q, c));
  multiply(q, 1, sparse::ell_view<const float>{{.rows = 1, .cols = 1, .width = k}, zeros, terms},
           ones.segment(0, 1), 0, y);
  judge("ELL", test::contents(q, y));
  multiply(q, 1, sparse::bsr_view<const float>{{1, 1, 1, 1, k}, one_block, zeros, terms}, ones, 0, y);
  judge("BSR", test::contents(q, y));
  std::vector<float> merged(1);
  const sparse::csr_matrix<float> without_twins = to_csr(q, row);
  download(q, without_twins.values(), merged);
  judge("to_csr", merged);
}

TEST_CASE("a pixel that ten million taps see stays accurate in col2im and convgemm", "[long_sums]") {
  queue q = test::make_queue();
  const long_sum_judge<float> judge{0.1};
  const vector<float> terms = all_equal(q, long_length, judge.term);
  vector<float> y{q, 1};
  convgemm(q, {.channels = long_length, .height = 1, .width = 1}, terms, all_equal(q, long_length, 1.0F), y);
  judge("convgemm", test::contents(q, y));

  // Each of 60 x 60 outputs has one tap on the only pixel.
  const convolution g{
      .height = 1, .width = 1, .filter_height = 60, .filter_width = 60, .pad_height = 59, .pad_width = 59};
  fill(q, 0, y);
  col2im(q, g, all_equal(q, g.columns_size(), 0.1F), y);
  CHECK(std::abs(test::contents(q, y)[0] / (3600 * double{0.1F}) - 1) <= 1e-5);
}

TEMPLATE_TEST_CASE("tiles whose parts do not fit scratch together go in rounds", "[long_sums]", f32, c32,
                   f16) {
  using detail::main_loop;
  const auto check_rounds = [](const detail::gemm_wish& wish, int scratch_kilobytes, int m, int k) {
    queue q = test::make_queue();
    if (!test::offers(q, wish.loop, TestType::input)) return;
    detail::queue_state& state = detail::state_of(q);
    state.force(wish);
    state.scratch.set_limit(scratch_kilobytes << 10);  // Less than a user may set, so that the case is small.
    state.logs = true;
    const std::string log = test::logged_by([&] {
      test::check_gemm(q, {.input = TestType::input,
                           .m = m,
                           .n = 2,
                           .k = k,
                           .alpha = 1,
                           .beta = 2,
                           .batch = 5,
                           .fill = test::values::small_integers,
                           .bias = detail::bias_axis::per_row});
    });
    INFO(log);
    CHECK(test::contains(log, detail::text(": ", wish.loop->name)));
    CHECK(test::contains(log, "in rounds of"));
  };
  check_rounds({.loop = &detail::tiled_loop, .tile = {16, 16, 8, 4, 4}}, 20, 35, 17000);
  check_rounds({.loop = &detail::cpu_loop, .tile = {8, 4, 16, 8, 4}}, 5, 35, 131000);
  for (const main_loop* loop : {&detail::mma_loop, &detail::wgmma_loop})
    check_rounds({.loop = loop}, loop == &detail::mma_loop ? 50 : 200, 328, 66000);
}
