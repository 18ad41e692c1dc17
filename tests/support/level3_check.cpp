#include <gblas/extensions.hpp>
#include <gblas/level3.hpp>

#include "check_output.hpp"
#include "level3_cases.hpp"

namespace test {
namespace {

using gblas::detail::with_type;

using enum structure;

/// Gives the elements that `c` does not store the values that it reads for them.
expectation within_triangle(expectation sum, const test_matrix& c) {
  const host_matrix kept = c.item();
  for (int64_t col = 0; col < kept.cols(); ++col) {
    for (int64_t row = 0; row < kept.rows(); ++row) {
      if (!c.stores(row, col)) sum.exact(row, col) = kept(row, col);
    }
  }
  return sum;
}

void check_inverse(const random_call& call, int64_t n, int64_t count) {
  test_matrix a = call.matrix(n, n, values::dominant_diagonal, triangular, count);
  std::vector<host_matrix> before;
  before.reserve(static_cast<std::size_t>(count));
  for (int64_t item = 0; item < count; ++item) before.push_back(a.item(item));
  with_type(call.format, [&]<class T>(T) {
    const auto first = a.structured<T, triangular>();
    count == 1 ? trtri(call.q, first) : trtri(call.q, a.batch_of(first));
  });
  CHECK(a.fetch(call.q));
  for (int64_t item = 0; item < count; ++item) {
    // The library solves for the columns of the identity.
    CHECK(first_large_residual(call.format, before[static_cast<std::size_t>(item)], a.item(item), 1,
                               host_matrix::Identity(n, n)) == no_mismatch);
  }
}

void check_batched_solve(const random_call& call, bool is_right) {
  const int64_t n = call.size() / 2;
  const int64_t other = call.size() / 4;
  const auto count = static_cast<int64_t>(call.engine() % 6);
  const bool shares_a = call.engine() % 3 == 0;
  const test_matrix a = call.matrix(n, n, values::dominant_diagonal, triangular, shares_a ? 1 : count);
  test_matrix b = call.matrix(is_right ? other : n, is_right ? n : other, values::uniform, general, count);
  const test_matrix before = b;
  std::vector<double> alphas(static_cast<std::size_t>(count));
  std::iota(alphas.begin(), alphas.end(), -1);
  with_type(call.format, [&]<class T>(T) {
    const auto triangles = a.batch_of(a.structured<const T, triangular>());
    is_right ? trsm(call.q, gblas::per_item(alphas), b.batch<T>(), triangles)
             : trsm(call.q, gblas::per_item(alphas), triangles, b.batch<T>());
  });
  CHECK(b.fetch(call.q));
  const auto as_left = [&](const host_matrix& x) -> host_matrix { return is_right ? x.transpose() : x; };
  for (int64_t item = 0; item < count; ++item) {
    CHECK(first_large_residual(call.format, as_left(a.item(shares_a ? 0 : item)), as_left(b.item(item)),
                               static_cast<double>(item - 1), as_left(before.item(item))) == no_mismatch);
  }
}

}  // namespace

void check_symmetric_product(const random_call& call, int routine) {
  const bool is_right = routine % 2 == 1;
  const int64_t rows = is_right ? call.column_count() : call.size();
  const int64_t cols = is_right ? call.size() : call.column_count();
  const test_coefficient alpha{call.q, call.format, call.engine};
  const test_coefficient beta{call.q, call.format, call.engine};
  const int64_t side = is_right ? cols : rows;
  const test_matrix a =
      call.matrix(side, side, random_call::behind(alpha), routine < 2 ? symmetric : hermitian);
  const test_matrix b = call.matrix(rows, cols, random_call::behind(alpha));
  test_matrix c = call.matrix(rows, cols, random_call::behind(beta));
  gblas::queue& q = call.q;
  with_type(call.format, [&]<class T>(T) {
    const auto [first, second, other, result] =
        std::tuple{alpha.as<T>(), beta.as<T>(), b.view<const T>(), c.view<T>()};
    if (routine == 0) symm(q, first, a.structured<T, symmetric>(), other, second, result);
    if (routine == 1) symm(q, first, other, a.structured<T, symmetric>(), second, result);
    if (routine == 2) hemm(q, first, a.structured<T, hermitian>(), other, second, result);
    if (routine == 3) hemm(q, first, other, a.structured<T, hermitian>(), second, result);
  });
  if (alpha.value() == 0.0 && beta.value() == 1.0) return check_untouched(q, c);
  check_output(q, call.format, c,
               expect_product(call.format, alpha.value(), (is_right ? b : a).item(),
                              (is_right ? a : b).item(), beta.value(), c.item()));
}

void check_rank_update(const random_call& call, int routine) {
  const bool is_hermitian = routine == 2 || routine == 3;
  const bool is_gemmt = routine == 4;
  const int64_t n = call.size();
  const int64_t k = call.column_count();
  const test_coefficient alpha{call.q, call.format, call.engine, routine == 2};
  const test_coefficient beta{call.q, call.format, call.engine, is_hermitian};
  const test_matrix a = call.matrix(n, k, random_call::behind(alpha));
  const test_matrix b = call.matrix(n, k, random_call::behind(alpha));
  form part = random_form(is_gemmt       ? triangular
                          : is_hermitian ? hermitian
                                         : symmetric,
                          packing::full, 0, call.engine);
  part.diagonal = gblas::diag::non_unit;
  test_matrix c{call.q,      call.format, n, n, 1, random_storage(call.engine), random_call::behind(beta),
                call.engine, part};
  gblas::queue& q = call.q;
  with_type(call.format, [&]<class T>(T) {
    using real = gblas::real_t<T>;
    const auto [u, v] = std::pair{a.view<const T>(), b.view<T>()};
    if (routine == 0) syrk(q, alpha.as<T>(), u, beta.as<T>(), c.structured<T, symmetric>());
    if (routine == 1) syr2k(q, alpha.as<T>(), u, v, beta.as<T>(), c.structured<T, symmetric>());
    if (routine == 2) herk(q, alpha.as<real>(), u, beta.as<real>(), c.structured<T, hermitian>());
    if (routine == 3) her2k(q, alpha.as<T>(), u, v, beta.as<real>(), c.structured<T, hermitian>());
    if (routine == 4) gemmt(q, alpha.as<T>(), u, transposed(v), beta.as<T>(), c.structured<T, triangular>());
  });
  if ((alpha.value() == 0.0 || k == 0) && beta.value() == 1.0) return check_untouched(q, c);
  const auto turned = [&](const test_matrix& x) -> host_matrix {
    return is_hermitian ? host_matrix{x.item().adjoint()} : x.item().transpose();
  };
  expectation sum = expect_product(call.format, alpha.value(), a.item(),
                                   turned(routine == 0 || routine == 2 ? a : b), beta.value(), c.item());
  if (routine % 2 == 1) {
    const expectation second =
        expect_product(call.format, is_hermitian ? std::conj(alpha.value()) : alpha.value(), b.item(),
                       turned(a), 0, c.item());
    sum.exact += second.exact;
    sum.magnitude += second.magnitude;
  }
  check_output(q, call.format, c, is_gemmt ? within_triangle(sum, c) : sum);
  if (is_hermitian) CHECK(c.item().diagonal().imag().isZero(0));
}

void check_triangular_matrix(const random_call& call, int routine) {
  const bool is_right = routine % 2 == 1;
  if (routine >= 6) return check_inverse(call, call.size() / (routine - 5), is_right ? 4 : 1);
  if (routine >= 4) return check_batched_solve(call, is_right);
  const bool solves = routine >= 2;
  const int64_t n = call.size();
  const int64_t other = call.column_count();
  const test_coefficient alpha{call.q, call.format, call.engine};
  const values fill = alpha.value() == 0.0 ? values::not_a_number
                      : solves             ? values::dominant_diagonal
                                           : values::uniform;
  const test_matrix a = call.matrix(n, n, fill, triangular);
  test_matrix b = call.matrix(is_right ? other : n, is_right ? n : other, random_call::behind(alpha));
  const host_matrix before = b.item();
  gblas::queue& q = call.q;
  with_type(call.format, [&]<class T>(T) {
    const auto triangle = a.structured<const T, triangular>();
    if (routine == 0) trmm(q, alpha.as<T>(), triangle, b.view<T>());
    if (routine == 1) trmm(q, alpha.as<T>(), b.view<T>(), triangle);
    if (routine == 2) trsm(q, alpha.as<T>(), triangle, b.view<T>());
    if (routine == 3) trsm(q, alpha.as<T>(), b.view<T>(), triangle);
  });
  if (!solves || alpha.value() == 0.0) {
    return check_output(q, call.format, b,
                        expect_product(call.format, alpha.value(), is_right ? before : a.item(),
                                       is_right ? a.item() : before, 0, before));
  }
  CHECK(b.fetch(q));
  const auto as_left = [&](const host_matrix& x) -> host_matrix { return is_right ? x.transpose() : x; };
  CHECK(first_large_residual(call.format, as_left(a.item()), as_left(b.item()), alpha.value(),
                             as_left(before)) == no_mismatch);
}

void check_omatcopy(const random_call& call, int /*routine*/) {
  const int64_t rows = call.size();
  const int64_t cols = call.size();
  const test_coefficient alpha{call.q, call.format, call.engine};
  const test_matrix a = call.matrix(rows, cols, random_call::behind(alpha));
  test_matrix b = call.matrix(rows, cols, values::not_a_number);
  with_type(call.format,
            [&]<class T>(T) { omatcopy(call.q, alpha.as<T>(), a.view<const T>(), b.view<T>()); });
  check_output(call.q, call.format, b, expect_product(call.format, 0, {}, {}, alpha.value(), a.item()));
}

}  // namespace test
