// libgblas_clblast: CLBlast's routines, in its C and C++ interfaces. The types come from its own headers.
#include "gblas/compat/clblast_convolution.hpp"
#include "gblas/compat/clblast_routines.hpp"
#include "gblas/compat/entry_point.hpp"

using namespace gblas::detail::compat;
using c32 = std::complex<float>;
using c64 = std::complex<double>;
using f16 = gblas::half;

namespace {

template <class Routine, class... Parameters>
status enter(Routine routine, Parameters... parameters) {
  const std::array raw{raw_argument{parameters}...};
  return status_of([&] {
    clblast_call in{raw};
    routine(in);
  });
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and names

// The first `used` of the `count` parameters go to the routine. gblas needs no temporary buffer of the
// caller's.
#define GBLAS_C(symbol, count, used, ...)                                                             \
  CLBlastStatusCode CLBlast##symbol(GBLAS_LIST_##count(GBLAS_PARAMETER, decltype(CLBlast##symbol))) { \
    return static_cast<CLBlastStatusCode>(enter(__VA_ARGS__, GBLAS_LIST_##used(GBLAS_ARGUMENT, 0)));  \
  }
#define GBLAS_SPREAD(...) __VA_ARGS__
#define GBLAS_CPP(Name, Types, count, used, ...)                                          \
  template <>                                                                             \
  GBLAS_EXPORT status clblast::Name<GBLAS_SPREAD Types>(                                  \
      GBLAS_LIST_##count(GBLAS_PARAMETER, decltype(clblast::Name<GBLAS_SPREAD Types>))) { \
    return enter(__VA_ARGS__, GBLAS_LIST_##used(GBLAS_ARGUMENT, 0));                      \
  }

// A row has the routine's name in C without its letter, its name in C++, its number of arguments, and what
// runs it.
#define GBLAS_ONE(T, Types, symbol, Name, count, routine, ...)         \
  GBLAS_C(symbol, count, count, routine<T __VA_OPT__(, ) __VA_ARGS__>) \
  GBLAS_CPP(Name, Types, count, count, routine<T __VA_OPT__(, ) __VA_ARGS__>)
#define GBLAS_LETTERED(S, D, name, ...) \
  GBLAS_ONE(float, (float), S##name, __VA_ARGS__) GBLAS_ONE(double, (double), D##name, __VA_ARGS__)
#define GBLAS_LETTERED_COMPLEX(C, Z, name, ...) \
  GBLAS_ONE(c32, (c32), C##name, __VA_ARGS__) GBLAS_ONE(c64, (c64), Z##name, __VA_ARGS__)
#define GBLAS_WIDE(...) GBLAS_LETTERED(S, D, __VA_ARGS__)
#define GBLAS_REAL(name, ...) GBLAS_WIDE(name, __VA_ARGS__) GBLAS_ONE(f16, (cl_half), H##name, __VA_ARGS__)
#define GBLAS_COMPLEX(...) GBLAS_LETTERED_COMPLEX(C, Z, __VA_ARGS__)
#define GBLAS_NO_HALF(...) GBLAS_WIDE(__VA_ARGS__) GBLAS_COMPLEX(__VA_ARGS__)
#define GBLAS_ALL(...) GBLAS_REAL(__VA_ARGS__) GBLAS_COMPLEX(__VA_ARGS__)
#define GBLAS_NORM(...) GBLAS_REAL(__VA_ARGS__) GBLAS_LETTERED_COMPLEX(Sc, Dz, __VA_ARGS__)
#define GBLAS_INDEX(name, ...)              \
  GBLAS_LETTERED(iS, iD, name, __VA_ARGS__) \
  GBLAS_LETTERED_COMPLEX(iC, iZ, name, __VA_ARGS__) GBLAS_ONE(f16, (cl_half), iH##name, __VA_ARGS__)
// In C++ these take the type of their real coefficient.
#define GBLAS_BY_REAL(name, ...) \
  GBLAS_ONE(c32, (float), C##name, __VA_ARGS__) GBLAS_ONE(c64, (double), Z##name, __VA_ARGS__)
#define GBLAS_GEMM(T, Type, letter)                    \
  GBLAS_C(letter##gemm, 19, 19, gemm<T>)               \
  GBLAS_C(letter##gemmWithTempBuffer, 20, 19, gemm<T>) \
  GBLAS_CPP(Gemm, (Type), 20, 19, gemm<T>)

GBLAS_WIDE(rotg, Rotg, 10, rotg)
GBLAS_WIDE(rotmg, Rotmg, 12, rotmg)
GBLAS_WIDE(rot, Rot, 11, rot)
GBLAS_WIDE(rotm, Rotm, 11, rotm)
GBLAS_ALL(swap, Swap, 9, copy_or_swap, true)
GBLAS_ALL(copy, Copy, 9, copy_or_swap, false)
GBLAS_ALL(scal, Scal, 7, scal)
GBLAS_ALL(axpy, Axpy, 10, axpy)
GBLAS_REAL(dot, Dot, 11, dot)
GBLAS_COMPLEX(dotu, Dotu, 11, dot)
GBLAS_COMPLEX(dotc, Dotc, 11, dot, true)
GBLAS_NORM(nrm2, Nrm2, 8, norm, true)
GBLAS_NORM(asum, Asum, 8, norm, false)
GBLAS_NORM(sum, Sum, 8, sum)
GBLAS_INDEX(amax, Amax, 8, find_index, search::largest_magnitude)
GBLAS_INDEX(amin, Amin, 8, find_index, search::smallest_magnitude)
GBLAS_INDEX(max, Max, 8, find_index, search::largest)
GBLAS_INDEX(min, Min, 8, find_index, search::smallest)

GBLAS_ALL(gemv, Gemv, 17, general_matvec, storage::full)
GBLAS_ALL(gbmv, Gbmv, 19, general_matvec, storage::banded)
GBLAS_REAL(symv, Symv, 16, hermitian_matvec, storage::full)
GBLAS_REAL(sbmv, Sbmv, 17, hermitian_matvec, storage::banded)
GBLAS_REAL(spmv, Spmv, 15, hermitian_matvec, storage::packed)
GBLAS_COMPLEX(hemv, Hemv, 16, hermitian_matvec, storage::full)
GBLAS_COMPLEX(hbmv, Hbmv, 17, hermitian_matvec, storage::banded)
GBLAS_COMPLEX(hpmv, Hpmv, 15, hermitian_matvec, storage::packed)
GBLAS_ALL(trmv, Trmv, 13, triangular_vector, storage::full, false)
GBLAS_ALL(tbmv, Tbmv, 14, triangular_vector, storage::banded, false)
GBLAS_ALL(tpmv, Tpmv, 12, triangular_vector, storage::packed, false)
GBLAS_NO_HALF(trsv, Trsv, 13, triangular_vector, storage::full, true)
GBLAS_NO_HALF(tbsv, Tbsv, 14, triangular_vector, storage::banded, true)
GBLAS_NO_HALF(tpsv, Tpsv, 12, triangular_vector, storage::packed, true)
GBLAS_REAL(ger, Ger, 15, ger, false)
GBLAS_COMPLEX(geru, Geru, 15, ger, false)
GBLAS_COMPLEX(gerc, Gerc, 15, ger, true)
GBLAS_REAL(syr, Syr, 12, hermitian_update, storage::full, 1)
GBLAS_REAL(spr, Spr, 11, hermitian_update, storage::packed, 1)
GBLAS_REAL(syr2, Syr2, 15, hermitian_update, storage::full, 2)
GBLAS_REAL(spr2, Spr2, 14, hermitian_update, storage::packed, 2)
GBLAS_BY_REAL(her, Her, 12, hermitian_update, storage::full, 1)
GBLAS_BY_REAL(hpr, Hpr, 11, hermitian_update, storage::packed, 1)
GBLAS_COMPLEX(her2, Her2, 15, hermitian_update, storage::full, 2)
GBLAS_COMPLEX(hpr2, Hpr2, 14, hermitian_update, storage::packed, 2)

GBLAS_ALL(symm, Symm, 18, symmetric_product, false)
GBLAS_COMPLEX(hemm, Hemm, 18, symmetric_product, true)
GBLAS_ALL(syrk, Syrk, 15, rank_update, false, 1)
GBLAS_BY_REAL(herk, Herk, 15, rank_update, true, 1)
GBLAS_ALL(syr2k, Syr2k, 18, rank_update, false, 2)
GBLAS_ONE(c32, (c32, float), Cher2k, Her2k, 18, rank_update, true, 2)
GBLAS_ONE(c64, (c64, double), Zher2k, Her2k, 18, rank_update, true, 2)
GBLAS_ALL(trmm, Trmm, 16, triangular_matrix, false)
GBLAS_NO_HALF(trsm, Trsm, 16, triangular_matrix, true)

GBLAS_ALL(had, Had, 14, had)
GBLAS_ALL(omatcopy, Omatcopy, 13, omatcopy)
GBLAS_ALL(im2col, Im2col, 18, windows, false)
GBLAS_ALL(col2im, Col2im, 18, windows, true)
GBLAS_REAL(convgemm, Convgemm, 22, convgemm)
GBLAS_ALL(axpyBatched, AxpyBatched, 11, listed_axpy)
GBLAS_ALL(gemmBatched, GemmBatched, 20, listed_gemm)
GBLAS_ALL(gemmStridedBatched, GemmStridedBatched, 23, strided_gemm)

#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters)
GBLAS_GEMM(float, float, S)
GBLAS_GEMM(double, double, D)
GBLAS_GEMM(c32, c32, C)
GBLAS_GEMM(c64, c64, Z)
GBLAS_GEMM(f16, cl_half, H)
// NOLINTEND(misc-unused-parameters)

// NOLINTEND(bugprone-macro-parentheses)
