// The public headers compile after the macros of <windows.h>, and leave them as they were.

// libstdc++ removes min and max when it is first included.
#include <cstddef>

#define min(a, b) (((a) < (b)) ? (a) : (b))
#define max(a, b) (((a) > (b)) ? (a) : (b))
#define far
#define near
#define pascal
#define cdecl
#define small char
#define hyper long long
#define interface struct
#define exception_code _exception_code
#define exception_info (struct _EXCEPTION_POINTERS*)_exception_info
#define IN
#define OUT
#define OPTIONAL
#define CONST const
#define ERROR 0

// In this order, each is the first to include some of the inner headers.
// clang-format off
#include <gblas/eigen.hpp>
#include <gblas/level1.hpp>
#include <gblas/level2.hpp>
#include <gblas/level3.hpp>
#include <gblas/extensions.hpp>
#include <gblas/sparse.hpp>
#include <gblas/gblas.hpp>
#include <gblas/tuner.hpp>
// clang-format on

static_assert(min(1, 2) + max(3, 4) + ERROR == 5 && sizeof(small) == 1 && sizeof(hyper) == 8);
interface restored { CONST int far near pascal cdecl* IN OUT OPTIONAL member; };

float use(gblas::queue& q, gblas::matrix<gblas::half>& a, gblas::matrix<gblas::half>& c) try {
  gemm(q, 1, a, transposed(a), 0, c);
  return (std::numeric_limits<gblas::half>::max)();
} catch (const gblas::error&) {
  return static_cast<float>(imax(q, a.col(0)));
}
