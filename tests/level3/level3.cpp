#include <gblas/extensions.hpp>
#include <gblas/level1.hpp>
#include <gblas/level3.hpp>

#include "support/check_output.hpp"
#include "support/device.hpp"
#include "support/level3_cases.hpp"
#include "support/types.hpp"

using namespace gblas;
using test::contents;
using test::element_format;
using test::filled;

namespace {

void check_level3(queue& q, element_format format, int turns, std::int64_t largest) {
  check_each(q, format, test::check_symmetric_product, test::symmetric_product_routines, turns, largest);
  check_each(q, format, test::check_rank_update, test::rank_update_routines, turns, largest);
  check_each(q, format, test::check_triangular_matrix, test::triangular_matrix_routines, turns, largest);
  check_each(q, format, test::check_omatcopy, 2, turns, largest);
}

}  // namespace

TEMPLATE_TEST_CASE("level 3 matches the reference", "[level3]", ELEMENT_TYPES) {
  queue q = test::make_queue();
  check_level3(q, TestType::input, 2, 200);
}

TEMPLATE_TEST_CASE("level 3 matches the reference in a GPU's shapes", "[level3]", f32, c32) {
  queue q = test::make_queue();
  test::use_shapes(q, test::shapes::gpu);
  detail::state_of(q).streaming.solve_side = detail::state_of(q).streaming.multiply_side = 32;
  check_level3(q, TestType::input, 1, 150);
}

TEMPLATE_TEST_CASE("large cases of level 3", "[.large][level3]", f32, f64, f16) {
  queue q = test::make_queue();
  check_each(q, TestType::input, test::check_rank_update, 2, 1, 700);
  check_each(q, TestType::input, test::check_triangular_matrix, 4, 1, 900);
}

TEMPLATE_TEST_CASE("small cases of level 3", "[.oclgrind]", f32, c64, f16) {
  queue q = test::make_queue();
  test::use_shapes(q, TestType::input == element_format::f16 ? test::shapes::cpu : test::shapes::gpu);
  detail::state_of(q).streaming.solve_side = detail::state_of(q).streaming.multiply_side = 32;
  check_level3(q, TestType::input, 1, 40);
}

TEMPLATE_TEST_CASE("level 3 works in pieces under the scratch limit", "[level3]", f32, f16) {
  queue q = test::make_queue();
  q.set_scratch_limit(1 << 20);
  std::mt19937 engine{3};
  const test::random_call call{q, TestType::input, 0, engine, 610};
  check_symmetric_product(call, 0);
  check_rank_update(call, 1);
  check_triangular_matrix(call, 0);
  check_triangular_matrix(call, 6);
  CHECK(detail::state_of(q).scratch.bytes() <= 1 << 20);
}

TEMPLATE_TEST_CASE("trsm is backward stable at a condition number near 1/eps", "[level3]", float, double) {
  // Ones on the diagonal and -c below it: the inverse's entries grow as (1 + c)^n.
  constexpr int n = 300;
  constexpr element_format format = detail::format_of<TestType>();
  const double epsilon = std::numeric_limits<TestType>::epsilon();
  Eigen::MatrixX<TestType> a =
      Eigen::MatrixX<TestType>::Constant(n, n, static_cast<TestType>(1 - std::pow(epsilon, -1.0 / n)));
  a.diagonal().setOnes();
  a.template triangularView<Eigen::StrictlyUpper>().setZero();
  const Eigen::MatrixXd inverse = a.template cast<double>().template triangularView<Eigen::Lower>().solve(
      Eigen::MatrixXd::Identity(n, n));
  CHECK(inverse.cwiseAbs().rowwise().sum().maxCoeff() * epsilon > 0.5);
  // A small solution for a large inverse is where multiplying by an inverse fails.
  const Eigen::MatrixX<TestType> b =
      a * Eigen::MatrixX<TestType>::NullaryExpr(n, 9, [](Eigen::Index i, Eigen::Index j) {
        return std::sin(static_cast<TestType>(i * 9 + j));
      });
  for (const test::shapes wanted : {test::shapes::own, test::shapes::gpu}) {
    queue q = test::make_queue();
    if (!test::supports(q, format)) SKIP("the device has no double precision");
    test::use_shapes(q, wanted);
    matrix<TestType> x = filled<TestType>(q, n, 9, {b.data(), b.data() + b.size()});
    trsm(q, 1, triangular(filled<TestType>(q, n, n, {a.data(), a.data() + a.size()}), uplo::lower), x);
    const Eigen::MatrixX<TestType> found = Eigen::MatrixX<TestType>::Map(contents(q, x).data(), n, 9);
    CHECK(test::first_large_residual(format, a.template cast<test::number>(),
                                     found.template cast<test::number>(), 1,
                                     b.template cast<test::number>()) == test::no_mismatch);
  }
}

TEST_CASE("an infinity in B reaches only the rows that the triangle gives it", "[level3]") {
  constexpr std::size_t n = 150;
  queue q = test::make_queue();
  const matrix<float> ones = filled(q, n, n, std::vector<float>(n * n, 1));
  std::vector<float> spike(2 * n, 0);
  spike[101] = std::numeric_limits<float>::infinity();
  for (const bool solves : {false, true}) {
    for (const uplo triangle : {uplo::lower, uplo::upper}) {
      matrix<float> b = filled(q, n, 2, spike);
      solves ? trsm(q, 1, triangular(ones, triangle), b) : trmm(q, 1, triangular(ones, triangle), b);
      const std::vector<float> found = contents(q, b);
      for (std::size_t i = 0; i < n; ++i)
        CHECK(((triangle == uplo::lower ? i < 101 : i > 101) ? found[i] == 0 : !std::isfinite(found[i])));
    }
  }
}

TEST_CASE("a zero on the diagonal gives an infinity", "[level3]") {
  queue q = test::make_queue();
  matrix<float> a = filled<float>(q, 2, 2, {2, 1, 7, 0});
  matrix<float> b = filled<float>(q, 2, 1, {4, 3});
  trsm(q, 1, triangular(a, uplo::lower), b);
  CHECK(contents(q, b) == std::vector<float>{2, infinity});
  trtri(q, triangular(a, uplo::lower));
  CHECK(contents(q, a) == std::vector<float>{0.5, -infinity, 7, infinity});
}

TEST_CASE("omatcopy conjugates a square adjoint, and scales in place", "[level3]") {
  using z = std::complex<float>;
  queue q = test::make_queue();
  matrix<z> b{q, 2, 2};
  omatcopy(q, z{0, 1}, adjoint(filled<z>(q, 2, 2, {z{1, 1}, z{2, 3}, 4, z{0, 5}})), b);
  CHECK(contents(q, b) == std::vector<z>{z{1, 1}, z{0, 4}, z{3, 2}, 5});
  omatcopy(q, 2, conjugated(b), b);
  CHECK(contents(q, b) == std::vector<z>{z{2, -2}, z{0, -8}, z{6, -4}, 10});
}

TEST_CASE("level 3 orders its launches on an out-of-order queue", "[level3]") {
  queue q = test::make_unordered_queue();
  check_level3(q, element_format::f32, 1, 200);
}

TEST_CASE("level 3 refuses wrong arguments", "[level3]") {
  queue q = test::make_queue();
  matrix<float> a{q, 3, 4}, b{q, 3, 3}, c{q, 4, 4};
  CHECK_INVALID(trsm(q, 1, triangular(a, uplo::lower), b),
                "triangular: the matrix is 3x4 but must be square");
  CHECK_INVALID(trsm(q, 1, a, triangular(b, uplo::lower)), "trsm: A is 3x3 but B is 3x4");
  CHECK_INVALID(trmm(q, 1, triangular(b, uplo::lower), b), "trmm: the output B overlaps A");
  CHECK_INVALID(symm(q, 1, symmetric(c, uplo::lower), a, 0, a), "symm: A is 4x4 but B is 3x4");
  CHECK_INVALID(syrk(q, 1, a, 0, symmetric(c, uplo::upper)), "syrk: A is 3x4 but C is 4x4");
  CHECK_INVALID(syr2k(q, 1, a, c, 0, symmetric(b, uplo::upper)), "syr2k: A is 3x4 but B is 4x4");
  CHECK_INVALID(gemmt(q, 1, a, transposed(a), 0, triangular(b, uplo::upper, diag::unit)),
                "gemmt: the output C has a unit diagonal");
  CHECK_INVALID(trtri(q, batched(triangular(b, uplo::upper), {2, 0})),
                "trtri: items 0 and 1 of the output A overlap: its batch step is 0");
  CHECK_INVALID(omatcopy(q, 1, a, b), "omatcopy: A is 3x4 but B is 3x3");
  CHECK_INVALID(omatcopy(q, 1, transposed(b), b), "omatcopy: the output B overlaps A");
}
