// Known answers in the manual's spellings, and what the solvers promise beyond their residuals.

#include <cmath>

#include "support/catch.hpp"
#include "support/factor_cases.hpp"
#include "support/types.hpp"

using namespace gblas;
using test::contents;
using test::filled;

namespace {

bool is_near(const std::vector<float>& found, const std::vector<float>& right) {
  return std::ranges::equal(found, right, [](float a, float b) { return std::abs(a - b) < 1e-5F; });
}

/// Positive definite, and yet in need of pivoting where its lower triangle stands for all.
std::vector<float> factorable_cells(int order, unsigned seed) {
  std::mt19937 engine{seed};
  std::vector<float> cells;
  for (int col = 0; col < order; ++col) {
    for (int row = 0; row < order; ++row) {
      const float size = row < col ? 30.0F : 1.0F;
      cells.push_back(row == col ? 3 * std::sqrt(static_cast<float>(order))
                                 : std::uniform_real_distribution{-size, size}(engine));
    }
  }
  return cells;
}

/// Each factorisation of its own copy of a matrix, with all results on the device.
class three_factorisations {
 public:
  three_factorisations(queue& q, int order)
      : q_(q), given_(q, order, order), all_(q, order, 3 * order + 1), pivots_(q, order), statuses_(q, 2) {}

  void set(const std::vector<float>& cells) { upload(q_, cells, given_); }

  void enqueue() {
    const std::int64_t n = given_.rows();
    const auto part = [&](int number) { return all_.block(0, number * n, n, n); };
    for (const int number : {0, 1, 2}) copy(q_, given_, part(number));
    potrf(q_, symmetric(part(0), uplo::lower), statuses_[0]);
    getrf(q_, transposed(part(1)), pivots_, statuses_[1]);
    geqrf(q_, part(2), all_.col(3 * n));
  }

  std::vector<float> factors() { return contents(q_, all_); }
  std::vector<int> pivots() { return contents(q_, pivots_); }
  std::vector<int> statuses() { return contents(q_, statuses_); }

 private:
  queue& q_;
  matrix<float> given_, all_;
  vector<int> pivots_, statuses_;
};

}  // namespace

TEST_CASE("the factors of small matrices are LAPACK's", "[lapack][drivers]") {
  queue q = test::make_queue();
  auto a = filled<float>(q, 2, 2, {4, 2, -7, 17});
  auto b = filled<float>(q, {8, 36});
  const factor_status definite = potrf(q, symmetric(a, uplo::lower));
  potrs(q, triangular(a, uplo::lower), b);
  CHECK((definite.ok() && definite.column == -1));
  CHECK(is_near(contents(q, a), {2, 1, -7, 4}));
  CHECK(is_near(contents(q, b), {1, 2}));

  // Of equal magnitudes, the first is the pivot.
  a = filled<float>(q, 3, 3, {1, -2, 2, 2, 4, -6, 0, 2, 1});
  b = filled<float>(q, {5, 12, -7});
  vector<int> pivots{q, 3};
  CHECK(getrf(q, a, pivots).ok());
  CHECK(contents(q, pivots) == std::vector{1, 1, 2});
  CHECK(contents(q, a) == std::vector<float>{-2, -0.5F, -1, 4, 4, -0.5F, 2, 1, 3.5F});
  getrs(q, a, pivots, b);
  CHECK(is_near(contents(q, b), {1, 2, 3}));
  laswp(q, pivots, b);
  CHECK(is_near(contents(q, b), {2, 1, 3}));

  // A column with nothing below its diagonal is not reflected.
  a = filled<float>(q, 2, 2, {3, 4, 5, 0});
  vector<float> tau{q, 2};
  geqrf(q, a, tau);
  CHECK(is_near(contents(q, a), {-5, 0.5F, -3, -4}));
  CHECK(is_near(contents(q, tau), {1.6F, 0}));
  const auto original = filled<float>(q, 2, 2, {3, 4, 5, 0});
  matrix<float> r{q, 2, 2};
  gemm(q, 1, adjoint(reflectors(a, tau)), original, 0, r);
  CHECK(is_near(contents(q, r), {-5, 0, -3, -4}));

  a = filled<float>(q, 3, 2, {1, 1, 1, 0, 1, 2});
  b = filled<float>(q, {6, 0, 0});
  CHECK(gels(q, a, b).ok());
  CHECK(is_near(download(q, b.view().segment(0, 2)), {5, -3}));
}

TEST_CASE("a singular matrix is a result, and elimination goes on past its column", "[lapack]") {
  queue q = test::make_queue();
  auto a = filled<float>(q, 3, 3, {1, 2, 4, 2, 4, 8, 1, 1, 0});
  vector<std::uint32_t> pivots{q, 3};
  CHECK(getrf(q, a, pivots) == factor_status{1});
  CHECK(contents(q, a) == std::vector<float>{4, 0.5F, 0.25F, 8, 0, 0, 0, 1, 1});
  a = filled<float>(q, 2, 2, {1, 2, 2, 1});
  scalar<factor_status> status{q};
  potrf(q, symmetric(a, uplo::upper), status);
  CHECK(download(q, status).column == 1);
}

TEST_CASE("subnormal columns are factored", "[lapack]") {
  queue q = test::make_queue();
  vector<double> tau{q, 1};
  if (!test::supports(q, f64::input)) SKIP("the device has no double precision");
  constexpr double tiny = 0x1p-1070;
  auto a = filled<double>(q, 2, 1, {tiny, 4 * tiny});
  CHECK(getrf(q, a, vector<int>{q, 1}).ok());
  CHECK(contents(q, a) == std::vector{4 * tiny, 0.25});
  a = filled<double>(q, 2, 1, {3 * tiny, 4 * tiny});
  geqrf(q, a, tau);
  CHECK((contents(q, a) == std::vector{-5 * tiny, 0.5} && contents(q, tau)[0] == 1.6));
  a = filled<double>(q, 2, 2, {tiny, 2 * tiny, 0, 8 * tiny});
  CHECK(potrf(q, symmetric(a, uplo::lower)).ok());
  CHECK(std::abs(contents(q, a)[1] / 0x1p-534 - 1) < 1e-15);
}

TEST_CASE("NaN and infinity end with pivots inside the matrix, and harm no other item", "[lapack]") {
  queue q = test::make_queue();
  for (const int order : {5, 70, test::turns_for(q, 90, 700)}) {
    for (const float poison : {not_a_number, infinity}) {
      const std::vector<float> clean = factorable_cells(order, 1);
      std::vector<float> cells = clean;
      for (std::size_t place = 3; place < cells.size(); place += 11) cells[place] = poison;
      cells.insert(cells.end(), clean.begin(), clean.end());
      vector<float> all{q, cells.size()}, tau{q, 2 * order};
      vector<int> pivots{q, 2 * order};
      const matrix_view<float> first{all.storage(), {order, order}};
      const batch_shape both{2, order * order}, lines{2, order};
      const auto second_is_finite = [&] {
        const std::vector<float> found = download(q, all.view().segment(order * order, order * order));
        return std::ranges::all_of(found, [](float value) { return std::isfinite(value); });
      };
      upload(q, cells, all);
      const std::vector<factor_status> statuses = potrf(q, batched(symmetric(first, uplo::lower), both));
      CHECK((!statuses[0].ok() && statuses[1].ok() && second_is_finite()));
      upload(q, cells, all);
      CHECK((getrf(q, batched(first, both), batched(pivots.view().segment(0, order), lines))[1].ok() &&
             second_is_finite()));
      CHECK(std::ranges::all_of(contents(q, pivots), [&, place = 0](int pivot) mutable {
        return pivot >= place++ % order && pivot < order;
      }));
      upload(q, cells, all);
      geqrf(q, batched(first, both), batched(tau.view().segment(0, order), lines));
      CHECK(second_is_finite());
    }
  }
}

TEST_CASE("factorisations give the same bits each time, and in a graph", "[lapack][graph]") {
  queue q = test::make_queue();
  const int order = test::turns_for(q, 100, 1100);
  three_factorisations work{q, order};
  const graph step = capture(q, [&] { work.enqueue(); });
  for (const unsigned seed : {1U, 2U}) {
    work.set(factorable_cells(order, seed));
    launch(q, step);
    const std::vector<float> factors = work.factors();
    const std::vector<int> pivots = work.pivots();
    CHECK(work.statuses() == std::vector{-1, -1});
    work.enqueue();
    CHECK((work.factors() == factors && work.pivots() == pivots));
  }
  matrix<float> a{q, 2, 2};
  CHECK_INVALID(capture(q, [&] { potrf(q, symmetric(a, uplo::lower)); }),
                "potrf: it waits for the device, which cannot be done while a graph is captured");
}

TEST_CASE("queues that factor side by side do not hold each other up", "[lapack]") {
  std::vector<queue> queues;
  queues.reserve(6);
  for (int count = 0; count < 6; ++count) queues.push_back(test::make_queue());
  const int rows = test::turns_for(queues[0], 100, 16000);
  std::vector<float> cells = factorable_cells(1000, 3);
  cells.resize(static_cast<std::size_t>(rows) * 60);
  std::vector<matrix<float>> panels;
  std::vector<vector<float>> taus;
  for (queue& q : queues) {
    panels.push_back(filled(q, rows, 60, cells));
    taus.emplace_back(q, 60);
  }
  for (int turn = 0; turn < 20; ++turn) {
    for (std::size_t next = 0; next < queues.size(); ++next) geqrf(queues[next], panels[next], taus[next]);
  }
  for (std::size_t next = 1; next < queues.size(); ++next)
    CHECK(contents(queues[next], taus[next]) == contents(queues[0], taus[0]));
}

TEST_CASE("a batch of small matrices takes one launch, and so does its solve", "[lapack]") {
  queue q = test::make_queue();
  constexpr int order = 32, count = 500;
  vector<float> cells{q, order * order * count};
  matrix<float> lines{q, order, count};
  matrix<int> pivots{q, order, count};
  vector<int> statuses{q, count};
  const matrix_view<float> first{cells.storage(), {order, order}};
  const batch_shape all{count, order * order};
  CHECK(test::launches_of(q, [&] {
          potrf(q, batched(symmetric(first, uplo::upper), all), statuses);
          potrs(q, batched(triangular(first, uplo::upper), all), columns(lines));
          getrf(q, batched(first, all), columns(pivots), statuses);
          getrs(q, batched(first, all), columns(pivots), columns(lines));
          geqrf(q, batched(first, all), columns(lines));
        }) == 5);
}

TEST_CASE("factorisations take the queue's math", "[lapack][split]") {
  queue q = test::make_queue();
  q.set_math(math::split);
  detail::state_of(q).force({.takes_residues = true});
  three_factorisations work{q, 200};
  int splittings = 0;
  detail::state_of(q).stream.record(
      [&] { work.enqueue(); },
      [&](const detail::launch_command& command) {
        splittings +=
            static_cast<int>(std::string_view{command.kernel->variant.source->name} == "split_residues");
      });
  CHECK(splittings >= 3);
  std::mt19937 engine{1};
  test::check_qr({q, f32::input, 20, engine}, {150, test::turns_for(q, 40, 140)});
}

TEST_CASE("the solvers refuse wrong operands by name", "[lapack][errors]") {
  queue q = test::make_queue();
  matrix<float> a{q, 4, 3}, square{q, 4, 4}, b{q, 3, 2}, tall{q, 4, 2};
  vector<float> tau{q, 4};
  vector<int> pivots{q, 4};
  const auto three = pivots.view().segment(0, 3);
  CHECK_INVALID(getrf(q, a, pivots), "getrf: A is 4x3 but pivots has 4 elements");
  CHECK_INVALID(getrf(q, a, three, pivots[2]), "getrf: the output status overlaps pivots");
  CHECK_INVALID(getrf(q, batched(square.block(0, 0, 2, 2), {2, 8}), batched(three.segment(0, 2), {1, 0})),
                "getrf: A has 2 items but pivots has 1");
  CHECK_INVALID(getrs(q, a, three, tall), "getrs: A is 4x3 but must be square");
  CHECK_INVALID(getrs(q, square, pivots, b), "getrs: A is 4x4 but B is 3x2");
  CHECK_INVALID(getrs(q, square, pivots, square.col(0)), "getrs: the output B overlaps A");
  CHECK_INVALID(getrs(q, square, pivots, reversed(tau)),
                "getrs: B is a vector with a stride of -1 but needs a positive one");
  CHECK_INVALID(laswp(q, pivots, b), "laswp: pivots has 4 elements but B is 3x2");
  CHECK_INVALID(potrs(q, triangular(square, uplo::lower), b), "potrs: A is 4x4 but B is 3x2");
  CHECK_INVALID(potrf(q, batched(symmetric(square.block(0, 0, 2, 2), uplo::lower), {2, 8}), pivots),
                "potrf: A has 2 items but there are 4 statuses");
  CHECK_INVALID(geqrf(q, a, tau), "geqrf: A is 4x3 but tau has 4 elements");
  CHECK_INVALID(geqrf(q, square, square.col(3)), "geqrf: the output tau overlaps A");
  CHECK_INVALID(gemm(q, 1, reflectors(a, tau), tall, 0, tall),
                "gemm: the reflectors' matrix is 4x3 but tau has 4 elements");
  CHECK_INVALID(gemm(q, 1, reflectors(square, tau), b, 0, tall), "gemm: A is 4x4 but B is 3x2");
  CHECK_INVALID(gels(q, transposed(a), b), "gels: A is 3x4 and B is 3x2, but B needs 4 rows");
}

TEST_CASE("a matrix whose columns span more than 2^31 elements is factored like a compact one",
          "[.large][lapack]") {
  queue q = test::make_queue();
  constexpr std::int64_t order = 600, far_ld = 1 << 22;
  const auto given = filled(q, order, order, factorable_cells(order, 5));
  vector<float> cells{q, order * far_ld}, tau{q, order};
  vector<int> pivots{q, order};
  for (const layout way : {layout::col_major, layout::row_major}) {
    const auto factors_at = [&](std::int64_t ld, int routine) {
      const matrix_view<float> a{cells.storage(), {.rows = order, .cols = order, .ld = ld, .layout = way}};
      matrix<float> factors{q, order, order};
      copy(q, given, a);
      if (routine == 0) CHECK(potrf(q, symmetric(a, uplo::lower)).ok());
      if (routine == 1) CHECK(getrf(q, a, pivots).ok());
      if (routine == 2) geqrf(q, a, tau);
      copy(q, a, factors);
      return contents(q, factors);
    };
    for (const int routine : {0, 1, 2}) CHECK((factors_at(far_ld, routine) == factors_at(1024, routine)));
  }
}
