#include <cmath>
#include <limits>
#include <numeric>

#include "gblas/drivers/common/meeting.hpp"
#include "support/catch.hpp"
#include "support/device.hpp"
#include "support/streaming_cases.hpp"
#include "support/types.hpp"

using namespace gblas;
using test::contents;
using test::filled;

namespace {

void check_level1(test::element_format format, test::shapes wanted, int turns, std::int64_t largest) {
  queue q = test::make_queue();
  test::use_shapes(q, wanted);
  check_each(q, format, test::check_elementwise, test::elementwise_routines, test::turns_for(q, turns, 12),
             largest);
  check_each(q, format, test::check_reduction, test::reduction_routines, test::turns_for(q, turns, 12),
             4 * largest);
}

}  // namespace

TEMPLATE_TEST_CASE("level 1 matches the reference", "[level1]", ELEMENT_TYPES) {
  check_level1(TestType::input, test::shapes::own, TestType::input == test::element_format::f32 ? 12 : 2,
               40000);
}

TEMPLATE_TEST_CASE("level 1 matches the reference in a GPU's shapes", "[level1]", f32, c32) {
  check_level1(TestType::input, test::shapes::gpu, 2, 20000);
}

TEMPLATE_TEST_CASE("small cases of level 1", "[.oclgrind]", f32, c64, f16) {
  check_level1(TestType::input, test::shapes::gpu, 2, 3000);
  check_level1(TestType::input, test::shapes::cpu, 1, 200);
}

TEST_CASE("where groups can meet, a reduction takes one launch, and gives the same bits each time",
          "[level1]") {
  queue q = test::make_queue();
  test::let_groups_meet(q);
  if (!orders_groups(detail::state_of(q).facts)) SKIP("the device's groups cannot meet");
  std::vector<float> values(300001);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = std::sin(static_cast<float>(i));
  const vector<float> x = filled(q, values);
  scalar<float> total{q};
  CHECK(test::launches_of(q, [&] { sum(q, x, total); }) == 1);
  const float first = sum(q, x);
  for (int turn = 0; turn < 20; ++turn) {
    sum(q, x, total);
    CHECK(download(q, total) == first);
  }
  check_each(q, test::element_format::f32, test::check_reduction, test::reduction_routines, 3, 200000);
}

TEST_CASE("a queue gives up meetings only if a kernel builds without them alone", "[level1]") {
  queue q = test::make_queue();
  detail::queue_state& state = detail::state_of(q);
  state.facts.compute_capability = 70;
  state.facts.allows_chaining = true;
  const auto launch = [&](bool portable_one_builds) {
    with_portable_fallback(state, kernel_family::reduce, test::element_format::f32, [&] {
      if (orders_groups(state.facts) || !portable_one_builds) throw build_error{"it failed to build", ""};
    });
  };
  CHECK_THROWS_AS(launch(false), build_error);
  CHECK(state.facts.allows_chaining);
  launch(true);
  CHECK_FALSE(state.facts.allows_chaining);
}

TEST_CASE("an index counts elements, and the first of equals or the first NaN wins", "[level1]") {
  queue q = test::make_queue();
  std::vector<float> rising(27);
  for (std::size_t i = 0; i < rising.size(); ++i) rising[i] = 1 + 0.1F * static_cast<float>(i);
  const vector<float> cells = filled(q, rising);
  CHECK(iamax(q, vector_view<const float>{cells.storage(), {.size = 14, .stride = 2}}) == 13);
  CHECK(iamax(q, reversed(cells)) == 0);
  CHECK(iamax(q, filled<float>(q, {1, 5, 5, 2})) == 1);
  CHECK(iamin(q, filled<float>(q, {3, -2, 0.5, 4})) == 2);
  CHECK(imin(q, filled<float>(q, {3, -2, 0.5, 4})) == 1);
  CHECK(imax(q, filled<float>(q, {-1, -0.0F, 0, -2})) == 1);
  CHECK(imin(q, filled<float>(q, {1, 0, -0.0F})) == 1);
  CHECK(imax(q, filled<float>(q, {-infinity, -infinity})) == 0);
  CHECK(iamin(q, filled<float>(q, {infinity, infinity})) == 0);
  CHECK(iamax(q, filled<std::complex<float>>(q, {{0, 5}, {3, -3}})) == 1);

  std::vector<float> many(300000, 1);
  many[5] = infinity;
  many[6] = -infinity;
  many[200001] = -not_a_number;
  many[200002] = many[299999] = not_a_number;
  const vector<float> x = filled(q, many);
  for (const std::int64_t found : {iamax(q, x), iamin(q, x), imax(q, x), imin(q, x)}) CHECK(found == 200001);
  scalar<std::uint32_t> narrow{q};
  iamax(q, x, narrow);
  CHECK(download(q, narrow) == 200001);
  iamax(q, x.segment(0, 0), narrow);
  CHECK(download(q, narrow) == 0xFFFFFFFF);
  CHECK(iamax(q, vector<float>{q, 0}) == -1);
}

TEMPLATE_TEST_CASE("nrm2 neither overflows nor underflows", "[level1]", f32, f64) {
  using T = typename TestType::type;
  using limits = std::numeric_limits<T>;
  queue q = test::make_queue();
  if (!test::supports(q, TestType::input)) SKIP("the device has no double precision");
  for (const T value : {T{2e20F}, T{2e-28F}, limits::max(), limits::min(), limits::infinity(), T{0}})
    CHECK(nrm2(q, filled<T>(q, {0, -value})) == value);
  for (int power = limits::min_exponent; power < limits::max_exponent - 3; ++power) {
    const T unit = std::ldexp(T{1}, power);
    CHECK(nrm2(q, filled<T>(q, {3 * unit, -4 * unit})) == 5 * unit);
  }
  CHECK(nrm2(q, filled<T>(q, {limits::infinity(), 1, -limits::infinity()})) == limits::infinity());
  for (const T other : {limits::max(), T{1}, limits::min()})
    CHECK(std::isnan(nrm2(q, filled<T>(q, {other, limits::quiet_NaN()}))));
}

TEST_CASE("a long strided sum of one sign stays accurate", "[level1]") {
  for (const bool is_small_gpu : {false, true}) {
    queue q = test::make_queue();
    if (is_small_gpu) {
      test::use_shapes(q, test::shapes::gpu);
      detail::state_of(q).facts.compute_units = 1;
    }
    const auto cell = filled<float>(q, {0.1F});
    for (const int n : {2000, 60000, 3000000}) {
      const float found = asum(q, vector_view<float>{cell.storage(), {.size = n, .stride = 0}});
      CHECK(std::abs(found / (n * double{0.1F}) - 1) <= 8 * 0x1p-23);
    }
  }
}

TEST_CASE("dsdot and sdsdot sum in double", "[level1]") {
  queue q = test::make_queue();
  if (!test::supports(q, test::element_format::f64)) SKIP("the device has no double precision");
  const vector<float> x = filled<float>(q, {0x1p30F, 1, -0x1p30F, 4097});
  const vector<float> y = filled<float>(q, {1, 1, 1, 4097});
  CHECK(dsdot(q, x, y) == 4097.0 * 4097 + 1);
  CHECK(sdsdot(q, -4096.0F * 4098, x, y) == 2);
  scalar<float> result{q, 3};
  sdsdot(q, result, x.segment(0, 0), y.segment(0, 0), result);
  CHECK(download(q, result) == 3);
}

TEST_CASE("sums of 16-bit elements are float, and round once into a 16-bit scalar", "[level1]") {
  queue q = test::make_queue();
  const vector<half> x = filled(q, std::vector<half>(4099, half{1}));
  CHECK(dot(q, x, x) == 4099);
  scalar<half> rounded{q};
  asum(q, x, rounded);
  CHECK(float{download(q, rounded)} == 4100);
}

TEST_CASE("an element-wise output may be exactly an input", "[level1]") {
  queue q = test::make_queue();
  vector<float> x = filled<float>(q, {1, 2, 3});
  axpy(q, 1, x, x);
  had(q, 1, x, x, -1, x);
  copy(q, x, x);
  swap(q, x, x);
  CHECK(contents(q, x) == std::vector<float>{2, 12, 30});
}

TEST_CASE("an input's stride may be 0, and disjoint strides may interleave", "[level1]") {
  queue q = test::make_queue();
  matrix<float> a = filled<float>(q, 2, 3, {1, 2, 3, 4, 5, 6});
  swap(q, a.row(0), reversed(a.row(1)));
  axpy(q, 10, vector_view<float>{a.storage(), {.size = 3, .stride = 0, .offset = 1}}, a.row(0));
  CHECK(contents(q, a) == std::vector<float>{56, 5, 54, 3, 52, 1});
}

TEST_CASE("special values pass through level 1 as through the reference", "[level1]") {
  queue q = test::make_queue();
  vector<float> x = filled<float>(q, {not_a_number, infinity, 1});
  scal(q, 0, x);
  const std::vector<float> scaled = contents(q, x);
  CHECK((std::isnan(scaled[0]) && std::isnan(scaled[1]) && scaled[2] == 0));

  vector<std::complex<float>> z = filled<std::complex<float>>(q, {{infinity, 1}});
  scal(q, 2, z);
  scal(q, scalar<float>{q, 3}, z);
  CHECK(contents(q, z)[0] == std::complex<float>{infinity, 6});

  const vector<half> signalling = filled<half>(q, {half::from_bits(0xFC01)});
  vector<half> copied{q, 1};
  copy(q, signalling, copied);
  CHECK(contents(q, copied)[0].bits() == 0xFC01);
}

TEST_CASE("axpy writes nothing past its end", "[level1]") {
  queue q = test::make_queue();
  if (!test::supports(q, test::element_format::f64)) SKIP("the device has no double precision");
  const vector<double> x = filled(q, std::vector<double>(1024, 1));
  vector<double> y = filled(q, std::vector<double>(1024, 5));
  axpy(q, 2, x.segment(0, 144), y.segment(0, 144));
  std::vector<double> expected(1024, 5);
  std::fill_n(expected.begin(), 144, 7);
  CHECK(contents(q, y) == expected);
}
