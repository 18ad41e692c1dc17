#pragma once

#include "gblas/core/element.hpp"

// CBLAS's signatures, with its enumerations as int and its arrays as pointers to void. cblas.h differs
// between vendors, and the library builds without it.
namespace gblas::detail::compat::signatures {

using in = const void*;
using out = void*;

/// Complex scalars go by address.
template <class T>
using by = std::conditional_t<complex_element<T>, in, T>;

/// What Fortran compilers return for a complex function.
template <class Real>
struct complex_pair {
  Real real;
  Real imaginary;
};
// A function with C linkage must return a complete type.
template struct complex_pair<float>;
template struct complex_pair<double>;

// clang-format off
template <class T> using copy = void(int, in, int, out, int);
template <class T> using scal = void(int, by<T>, out, int);
template <class T> using axpy = void(int, by<T>, in, int, out, int);
template <class T> using axpby = void(int, by<T>, in, int, by<T>, out, int);
template <class T> using dot = T(int, in, int, in, int);
template <class T> using dot_sub = void(int, in, int, in, int, out);
template <class T> using sdsdot = T(int, T, in, int, in, int);
template <class T> using norm = real_t<T>(int, in, int);
template <class T> using iamax = std::size_t(int, in, int);
template <class T> using rot = void(int, out, int, out, int, real_t<T>, real_t<T>);
template <class T> using rotm = void(int, out, int, out, int, in);
template <class T> using rotg = void(out, out, out, out);
template <class T> using rotmg = void(out, out, out, T, out);

template <class T> using gemv = void(int, int, int, int, by<T>, in, int, in, int, by<T>, out, int);
template <class T> using gbmv = void(int, int, int, int, int, int, by<T>, in, int, in, int, by<T>, out, int);
template <class T> using hemv = void(int, int, int, by<T>, in, int, in, int, by<T>, out, int);
template <class T> using hpmv = void(int, int, int, by<T>, in, in, int, by<T>, out, int);
template <class T> using trmv = void(int, int, int, int, int, in, int, out, int);
template <class T> using tbmv = void(int, int, int, int, int, int, in, int, out, int);
template <class T> using tpmv = void(int, int, int, int, int, in, out, int);
template <class T> using her = void(int, int, int, real_t<T>, in, int, out, int);
template <class T> using hpr = void(int, int, int, real_t<T>, in, int, out);
template <class T> using ger = void(int, int, int, by<T>, in, int, in, int, out, int);
template <class T> using hpr2 = void(int, int, int, by<T>, in, int, in, int, out);

template <class T> using symm = void(int, int, int, int, int, by<T>, in, int, in, int, by<T>, out, int);
template <class T> using her2k = void(int, int, int, int, int, by<T>, in, int, in, int, real_t<T>, out, int);
template <class T> using syrk = void(int, int, int, int, int, by<T>, in, int, by<T>, out, int);
template <class T> using herk = syrk<real_t<T>>;
template <class T> using trmm = void(int, int, int, int, int, int, int, by<T>, in, int, out, int);
// clang-format on

}  // namespace gblas::detail::compat::signatures
