// libgblas_blas: the Fortran BLAS and CBLAS, with 32-bit integers, on host pointers.
#include "gblas/compat/cblas_signatures.hpp"
#include "gblas/compat/entry_point.hpp"
#include "gblas/compat/host_gemm.hpp"
#include "gblas/compat/host_substitutes.hpp"
#include "gblas/compat/level1.hpp"

extern "C" {
GBLAS_EXPORT void xerbla_(const char* routine, const int* position, std::size_t length);
GBLAS_EXPORT void cblas_xerbla(int position, const char* routine, const char* format, ...);
/// Tells this library from any other BLAS.
GBLAS_EXPORT int gblas_is_drop_in = 1;
}

namespace gblas::detail::compat {
namespace {

[[gnu::constructor]] void watch_forks() { fork_history::start(); }

void report(convention style, const char* symbol, int position) {
  if (style == convention::c) return cblas_xerbla(position, symbol, "");
  // Fortran pads a name to six letters.
  std::array<char, 8> name{"      "};
  std::transform(symbol, std::strchr(symbol, '_'), name.begin(),
                 [](unsigned char letter) { return static_cast<char>(std::toupper(letter)); });
  xerbla_(name.data(), &position, std::strlen(name.data()));
}

/// Returns the position of a wrong argument, or 0. A program's xerbla may leave by longjmp, so not from here.
template <class Routine>
int attempt(Routine routine, host_call& in) noexcept {
  try {
    routine(in);
    return 0;
  } catch (const wrong_argument& wrong) {
    return wrong.position;
  }
}

template <class Result, class Routine, class... Parameters>
Result enter(convention style, host_routine& behind, Routine routine, Parameters... parameters) {
  if (host_routine::is_running() && behind.find() != nullptr) return behind.call<Result>(parameters...);
  const std::array raw{raw_argument{parameters}...};
  host_call in{style, raw, behind};
  if (const int position = attempt(routine, in)) report(style, behind.symbol(), position);
  if (in.is_forwarded()) return behind.call<Result>(parameters...);
  return in.returned<Result>();
}

}  // namespace

using c32 = std::complex<float>;
using c64 = std::complex<double>;

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and names

#define GBLAS_ENTRY(style, Result, symbol, count, PARAMETER, Signature, ...)                             \
  extern "C" GBLAS_EXPORT Result symbol(GBLAS_LIST_##count(PARAMETER, Signature)) {                      \
    static constinit host_routine behind{#symbol};                                                       \
    return enter<Result>(convention::style, behind, __VA_ARGS__, GBLAS_LIST_##count(GBLAS_ARGUMENT, 0)); \
  }
#define GBLAS_FORTRAN(Result, name, count, ...) \
  GBLAS_ENTRY(fortran, Result, name##_, count, GBLAS_POINTER, void, __VA_ARGS__)
#define GBLAS_C(name, count, Signature, ...) \
  GBLAS_ENTRY(c, result_t<Signature>, cblas_##name, count, GBLAS_PARAMETER, Signature, __VA_ARGS__)

// A row has the routine's name, its number of arguments in Fortran and in C, its signature, and what runs it.
#define GBLAS_ONE(name, in_fortran, in_c, Signature, ...)           \
  GBLAS_FORTRAN(result_t<Signature>, name, in_fortran, __VA_ARGS__) \
  GBLAS_C(name, in_c, Signature, __VA_ARGS__)
#define GBLAS_TYPED(T, name, in_fortran, in_c, signature, routine, ...) \
  GBLAS_ONE(name, in_fortran, in_c, signatures::signature<T>, routine<T __VA_OPT__(, ) __VA_ARGS__>)
#define GBLAS_REAL(name, ...) \
  GBLAS_TYPED(float, s##name, __VA_ARGS__) GBLAS_TYPED(double, d##name, __VA_ARGS__)
#define GBLAS_COMPLEX(name, ...) GBLAS_TYPED(c32, c##name, __VA_ARGS__) GBLAS_TYPED(c64, z##name, __VA_ARGS__)
#define GBLAS_PAIR(real_name, complex_name, ...) \
  GBLAS_REAL(real_name, __VA_ARGS__) GBLAS_COMPLEX(complex_name, __VA_ARGS__)
#define GBLAS_ALL(name, ...) GBLAS_PAIR(name, name, __VA_ARGS__)

#define GBLAS_COMPLEX_DOT(T, name, conjugates)                                    \
  GBLAS_FORTRAN(signatures::complex_pair<real_t<T>>, name, 5, dot<T, conjugates>) \
  GBLAS_C(name##_sub, 6, signatures::dot_sub<T>, dot<T, conjugates>)
#define GBLAS_INDEX(T, name)                                            \
  GBLAS_FORTRAN(int, name, 3, find_index<T, search::largest_magnitude>) \
  GBLAS_C(name, 3, signatures::iamax<T>, find_index<T, search::largest_magnitude>)

GBLAS_ALL(copy, 5, 5, copy, copy_or_swap, false)
GBLAS_ALL(swap, 5, 5, copy, copy_or_swap, true)
GBLAS_ALL(scal, 4, 4, scal, scal)
GBLAS_ONE(csscal, 4, 4, signatures::scal<float>, scal<c32, float>)
GBLAS_ONE(zdscal, 4, 4, signatures::scal<double>, scal<c64, double>)
GBLAS_ALL(axpy, 6, 6, axpy, axpy)
GBLAS_ALL(axpby, 7, 7, axpby, host_axpby)
GBLAS_REAL(dot, 5, 5, dot, dot)
GBLAS_ONE(dsdot, 5, 5, signatures::dot<double>, dot<float, false, double>)
GBLAS_ONE(sdsdot, 6, 6, signatures::sdsdot<float>, sdsdot)
GBLAS_COMPLEX_DOT(c32, cdotu, false)
GBLAS_COMPLEX_DOT(c32, cdotc, true)
GBLAS_COMPLEX_DOT(c64, zdotu, false)
GBLAS_COMPLEX_DOT(c64, zdotc, true)
GBLAS_REAL(nrm2, 3, 3, norm, norm, true)
GBLAS_TYPED(c32, scnrm2, 3, 3, norm, norm, true)
GBLAS_TYPED(c64, dznrm2, 3, 3, norm, norm, true)
GBLAS_REAL(asum, 3, 3, norm, norm, false)
GBLAS_TYPED(c32, scasum, 3, 3, norm, norm, false)
GBLAS_TYPED(c64, dzasum, 3, 3, norm, norm, false)
GBLAS_INDEX(float, isamax)
GBLAS_INDEX(double, idamax)
GBLAS_INDEX(c32, icamax)
GBLAS_INDEX(c64, izamax)
GBLAS_REAL(rot, 7, 7, rot, rot)
GBLAS_TYPED(c32, csrot, 7, 7, rot, rot)
GBLAS_TYPED(c64, zdrot, 7, 7, rot, rot)
GBLAS_ALL(rotg, 4, 4, rotg, rotg)
GBLAS_REAL(rotm, 6, 6, rotm, rotm)
GBLAS_REAL(rotmg, 5, 5, rotmg, rotmg)

GBLAS_ALL(gemv, 11, 12, gemv, general_matvec, storage::full)
GBLAS_ALL(gbmv, 13, 14, gbmv, general_matvec, storage::banded)
GBLAS_PAIR(symv, hemv, 10, 11, hemv, hermitian_matvec, storage::full)
GBLAS_PAIR(sbmv, hbmv, 11, 12, gemv, hermitian_matvec, storage::banded)
GBLAS_PAIR(spmv, hpmv, 9, 10, hpmv, hermitian_matvec, storage::packed)
GBLAS_ALL(trmv, 8, 9, trmv, triangular_vector, storage::full, false)
GBLAS_ALL(tbmv, 9, 10, tbmv, triangular_vector, storage::banded, false)
GBLAS_ALL(tpmv, 7, 8, tpmv, triangular_vector, storage::packed, false)
GBLAS_ALL(trsv, 8, 9, trmv, triangular_vector, storage::full, true)
GBLAS_ALL(tbsv, 9, 10, tbmv, triangular_vector, storage::banded, true)
GBLAS_ALL(tpsv, 7, 8, tpmv, triangular_vector, storage::packed, true)
GBLAS_PAIR(ger, geru, 9, 10, ger, ger, false)
GBLAS_COMPLEX(gerc, 9, 10, ger, ger, true)
GBLAS_PAIR(syr, her, 7, 8, her, hermitian_update, storage::full, 1)
GBLAS_PAIR(spr, hpr, 6, 7, hpr, hermitian_update, storage::packed, 1)
GBLAS_PAIR(syr2, her2, 9, 10, ger, hermitian_update, storage::full, 2)
GBLAS_PAIR(spr2, hpr2, 8, 9, hpr2, hermitian_update, storage::packed, 2)

GBLAS_ALL(gemm, 13, 14, gbmv, host_gemm)
GBLAS_ALL(gemmtr, 13, 14, gbmv, host_gemmtr)
GBLAS_ALL(symm, 12, 13, symm, symmetric_product, false)
GBLAS_COMPLEX(hemm, 12, 13, symm, symmetric_product, true)
GBLAS_ALL(syrk, 10, 11, syrk, rank_update, false, 1)
GBLAS_COMPLEX(herk, 10, 11, herk, rank_update, true, 1)
GBLAS_ALL(syr2k, 12, 13, symm, rank_update, false, 2)
GBLAS_COMPLEX(her2k, 12, 13, her2k, rank_update, true, 2)
GBLAS_ALL(trmm, 11, 12, trmm, triangular_matrix, false)
GBLAS_ALL(trsm, 11, 12, trmm, triangular_matrix, true)

// NOLINTEND(bugprone-macro-parentheses)

}  // namespace gblas::detail::compat
