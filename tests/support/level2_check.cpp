#include <array>
#include <utility>

#include "check_output.hpp"
#include "streaming_cases.hpp"

namespace test {
namespace {

using gblas::detail::with_type;

using enum structure;

constexpr packing full = packing::full;
constexpr packing band = packing::banded;
constexpr packing packed = packing::packed;

void check_batched_gemv(const random_call& call) {
  const int64_t rows = call.size() / 4;
  const int64_t cols = call.size() / 2 + 1;
  const auto count = static_cast<int64_t>(call.engine() % 7);
  const bool shares_a = call.engine() % 3 == 0;
  const test_matrix a = call.matrix(rows, cols, values::uniform, general, shares_a ? 1 : count);
  const test_vector x = call.vector(cols, values::uniform, count);
  test_vector y = call.vector(rows, values::uniform, count);
  std::vector<double> alphas;
  std::vector<expectation> expected;
  for (int64_t item = 0; item < count; ++item) {
    alphas.push_back(static_cast<double>(item) - 2);
    expected.push_back(expect_product(call.format, alphas.back(), a.item(shares_a ? 0 : item), x.item(item),
                                      0.5, y.item(item)));
  }
  with_type(call.format, [&]<class T>(T) {
    gemv(call.q, gblas::per_item(alphas), a.batch<T>(), x.batch<T>(), 0.5, y.batch<T>());
  });
  CHECK(y.fetch(call.q));
  for (std::size_t item = 0; item < expected.size(); ++item)
    CHECK(first_mismatch(expected[item], y.item(static_cast<int64_t>(item)), call.format, false) ==
          no_mismatch);
}

}  // namespace

void check_matvec(const random_call& call, int routine) {
  if (routine == 8) return check_batched_gemv(call);
  const structure format = routine < 2 ? general : routine < 5 ? symmetric : hermitian;
  const auto cells = static_cast<packing>(routine < 2 ? routine : (routine - 2) % 3);
  const int64_t rows = call.size();
  const int64_t cols = format == general ? call.size() : rows;
  const test_coefficient alpha{call.q, call.format, call.engine};
  const test_coefficient beta{call.q, call.format, call.engine};
  const test_matrix a = call.matrix(rows, cols, random_call::behind(alpha), format, 1, cells);
  const test_vector x = call.vector(cols, random_call::behind(alpha));
  test_vector y = call.vector(rows, random_call::behind(beta));
  gblas::queue& q = call.q;
  with_type(call.format, [&]<class T>(T) {
    const auto [first, second, u, v] =
        std::tuple{alpha.as<T>(), beta.as<T>(), x.view<const T>(), y.view<T>()};
    if (routine == 0) gemv(q, first, a.view<const T>(), u, second, v);
    if (routine == 1) gbmv(q, first, a.structured<T, general, band>(), u, second, v);
    if (routine == 2) symv(q, first, a.structured<T, symmetric>(), u, second, v);
    if (routine == 3) sbmv(q, first, a.structured<T, symmetric, band>(), u, second, v);
    if (routine == 4) spmv(q, first, a.structured<T, symmetric, packed>(), u, second, v);
    if (routine == 5) hemv(q, first, a.structured<T, hermitian>(), u, second, v);
    if (routine == 6) hbmv(q, first, a.structured<T, hermitian, band>(), u, second, v);
    if (routine == 7) hpmv(q, first, a.structured<T, hermitian, packed>(), u, second, v);
  });
  if (cols == 0 || (alpha.value() == 0.0 && beta.value() == 1.0)) return check_untouched(q, y);
  check_output(q, call.format, y,
               expect_product(call.format, alpha.value(), a.item(), x.item(), beta.value(), y.item()));
}

void check_triangular(const random_call& call, int routine) {
  const int64_t n = call.size();
  const bool solves = routine >= 3;
  const test_matrix a = call.matrix(n, n, solves ? values::dominant_diagonal : values::uniform, triangular, 1,
                                    static_cast<packing>(routine % 3));
  test_vector x = call.vector(n);
  const host_matrix before = x.item();
  gblas::queue& q = call.q;
  with_type(call.format, [&]<class T>(T) {
    if (routine == 0) trmv(q, a.structured<T, triangular>(), x.view<T>());
    if (routine == 1) tbmv(q, a.structured<T, triangular, band>(), x.view<T>());
    if (routine == 2) tpmv(q, a.structured<T, triangular, packed>(), x.view<T>());
    if (routine == 3) trsv(q, a.structured<T, triangular>(), x.view<T>());
    if (routine == 4) tbsv(q, a.structured<T, triangular, band>(), x.view<T>());
    if (routine == 5) tpsv(q, a.structured<T, triangular, packed>(), x.view<T>());
  });
  if (!solves)
    return check_output(q, call.format, x, expect_product(call.format, 1, a.item(), before, 0, before));
  CHECK(x.fetch(q));
  CHECK(first_large_residual(call.format, a.item(), x.item(), 1, before) == no_mismatch);
}

void check_update(const random_call& call, int routine) {
  const structure format = routine < 2 ? general : routine < 6 ? symmetric : hermitian;
  const bool is_rank_two = format != general && routine % 2 == 1;
  const int64_t rows = call.size();
  const int64_t cols = format == general ? call.size() : rows;
  const test_coefficient alpha{call.q, call.format, call.engine, format == hermitian && !is_rank_two};
  const test_vector x = call.vector(rows, random_call::behind(alpha));
  const test_vector y = call.vector(cols, random_call::behind(alpha));
  test_matrix a =
      call.matrix(rows, cols, values::uniform, format, 1, routine >= 2 && routine % 4 < 2 ? packed : full);
  gblas::queue& q = call.q;
  with_type(call.format, [&]<class T>(T) {
    const auto [u, v] = std::pair{x.view<const T>(), y.view<T>()};
    if (routine == 0) geru(q, alpha.as<T>(), u, v, a.view<T>());
    if (routine == 1) gerc(q, alpha.as<T>(), u, v, a.view<T>());
    if (routine == 2) syr(q, alpha.as<T>(), u, a.structured<T, symmetric>());
    if (routine == 3) syr2(q, alpha.as<T>(), u, v, a.structured<T, symmetric>());
    if (routine == 4) spr(q, alpha.as<T>(), u, a.structured<T, symmetric, packed>());
    if (routine == 5) spr2(q, alpha.as<T>(), u, v, a.structured<T, symmetric, packed>());
    if (routine == 6) her(q, alpha.as<gblas::real_t<T>>(), u, a.structured<T, hermitian>());
    if (routine == 7) her2(q, alpha.as<T>(), u, v, a.structured<T, hermitian>());
    if (routine == 8) hpr(q, alpha.as<gblas::real_t<T>>(), u, a.structured<T, hermitian, packed>());
    if (routine == 9) hpr2(q, alpha.as<T>(), u, v, a.structured<T, hermitian, packed>());
  });
  if (alpha.value() == 0.0) return check_untouched(q, a);

  host_matrix left(rows, 2);
  host_matrix right(cols, 2);
  left.col(0) = alpha.value() * x.item();
  right.col(0) = format == general || is_rank_two ? y.item() : x.item();
  if (is_rank_two) {
    left.col(1) = (format == hermitian ? std::conj(alpha.value()) : alpha.value()) * y.item();
    right.col(1) = x.item();
  }
  if (format == hermitian || routine == 1) right = right.conjugate().eval();
  const int rank = is_rank_two ? 2 : 1;
  check_output(
      q, call.format, a,
      expect_product(call.format, 1, left.leftCols(rank), right.leftCols(rank).transpose(), 1, a.item()));
  if (format == hermitian) CHECK(a.item().diagonal().imag().isZero(0));
}

}  // namespace test
