#pragma once

#include <concepts>

#include "gblas/compat/python/routine.hpp"

namespace gblas::detail::python {

inline void define_elementwise(routine_definer& define) {
  constexpr parameter alpha = a_coefficient("alpha"), beta = a_coefficient("beta");
  constexpr parameter x = a_vector("x"), y = a_vector("y");

  define.in_place("copy", {x, changed(y)}, "y = x, bit for bit.",
                  [](queue& q, auto v) { gblas::copy(q, v.vector("x"), v.vector("y")); });
  define.in_place("swap", {changed(x), changed(y)}, "Exchanges x and y, bit for bit.",
                  [](queue& q, auto v) { gblas::swap(q, v.vector("x"), v.vector("y")); });
  define.in_place("fill", {alpha, changed(x)}, "Sets every element of x to alpha.",
                  [](queue& q, auto v) { gblas::fill(q, v.number("alpha"), v.vector("x")); });
  define.in_place("scal", {alpha, changed(x)}, "x = alpha * x.",
                  [](queue& q, auto v) { gblas::scal(q, v.number("alpha"), v.vector("x")); });
  define.in_place(
      "axpy", {many(alpha), many(x), many(changed(y))}, "y = alpha * x + y. Leading axes are a batch.",
      [](queue& q, auto v) { gblas::axpy(q, v.numbers("alpha"), v.vectors("x"), v.vectors("y")); });
  define.in_place("axpby", {alpha, x, beta, changed(y)}, "y = alpha * x + beta * y.", [](queue& q, auto v) {
    gblas::axpby(q, v.number("alpha"), v.vector("x"), v.number("beta"), v.vector("y"));
  });
  define.in_place("had", {alpha, x, y, beta, changed(a_vector("z"))},
                  "z = alpha * x * y + beta * z, element by element.", [](queue& q, auto v) {
                    gblas::had(q, v.number("alpha"), v.vector("x"), v.vector("y"), v.number("beta"),
                               v.vector("z"));
                  });
  define.in_place("divide",
                  {a_coefficient("numerator"), a_coefficient("denominator"), changed(a_scalar("quotient"))},
                  "quotient = numerator / denominator, on the device.", [](queue& q, auto v) {
                    gblas::divide(q, v.number("numerator"), v.number("denominator"), v.scalar("quotient"));
                  });
}

inline void define_rotations(routine_definer& define) {
  constexpr parameter x = changed(a_vector("x")), y = changed(a_vector("y")), param = a_vector("param");
  const auto output = [](const char* name) { return changed(a_scalar(name)); };

  define.in_place("rot", {x, y, a_coefficient("c"), a_coefficient("s")},
                  "(x, y) = (c * x + s * y, c * y - conj(s) * x), with a real c.", [](queue& q, auto v) {
                    gblas::rot(q, v.vector("x"), v.vector("y"), v.real_number("c"), v.number("s"));
                  });
  define.in_place("rotm", {x, y, param},
                  "Applies the modified rotation that rotmg left in param. Real types.",
                  []<real_element T>(queue& q, typed<T> v) {
                    gblas::rotm(q, v.vector("x"), v.vector("y"), vector_of<compute_t<T>>(v.cells("param")));
                  });
  define.in_place(
      "rotg", {output("a"), output("b"), output("c"), output("s")},
      "Finds the real c and the s that rotate (a, b) to (r, 0). a becomes r, and a real b the BLAS's z.",
      []<class T>(queue& q, typed<T> v) {
        using cosine = std::conditional_t<complex_element<T>, real_t<T>, T>;
        gblas::rotg(q, v.scalar("a"), v.scalar("b"), scalar_of<cosine>(v.cells("c")), v.scalar("s"));
      });
  define.in_place("rotmg", {output("d1"), output("d2"), output("x1"), a_scalar("y1"), changed(param)},
                  "Writes to the five elements of param the modified rotation for rotm. Real types.",
                  []<real_element T>(queue& q, typed<T> v) {
                    gblas::rotmg(q, v.scalar("d1"), v.scalar("d2"), v.scalar("x1"), v.scalar("y1"),
                                 v.vector("param"));
                  });
}

inline void define_reductions(routine_definer& define) {
  constexpr parameter x = a_vector("x"), y = a_vector("y");

  define.reduction("dot", {x, y}, "float", "The sum of x[i] * y[i]. For complex types choose dotu or dotc.",
                   []<real_element T>(queue& q, typed<T> v, auto... out) {
                     return gblas::dot(q, v.vector("x"), v.vector("y"), out...);
                   });
  define.reduction(
      "dotu", {x, y}, "float | complex", "The sum of x[i] * y[i].",
      [](queue& q, auto v, auto... out) { return gblas::dotu(q, v.vector("x"), v.vector("y"), out...); });
  define.reduction(
      "dotc", {x, y}, "float | complex", "The sum of conj(x[i]) * y[i].",
      [](queue& q, auto v, auto... out) { return gblas::dotc(q, v.vector("x"), v.vector("y"), out...); });
  define.reduction("dsdot", {x, y}, "float", "The dot product of float32 vectors, summed in float64.",
                   [](queue& q, typed<float> v, auto... out) {
                     return gblas::dsdot(q, v.vector("x"), v.vector("y"), out...);
                   });
  define.reduction("sdsdot", {a_coefficient("sb"), x, y}, "float",
                   "sb plus the dot product of float32 vectors, summed in float64 and rounded once.",
                   [](queue& q, typed<float> v, auto... out) {
                     return gblas::sdsdot(q, v.number("sb"), v.vector("x"), v.vector("y"), out...);
                   });
  define.reduction("nrm2", {x}, "float", "The Euclidean norm.",
                   [](queue& q, auto v, auto... out) { return gblas::nrm2(q, v.vector("x"), out...); });
  define.reduction("asum", {x}, "float", "The sum of |re| + |im|.",
                   [](queue& q, auto v, auto... out) { return gblas::asum(q, v.vector("x"), out...); });
  define.reduction("sum", {x}, "float | complex", "The sum of the elements.",
                   [](queue& q, auto v, auto... out) { return gblas::sum(q, v.vector("x"), out...); });
  define.reduction("iamax", {x}, "int", "The index of the largest |re| + |im|, or -1 if x is empty.",
                   [](queue& q, auto v, auto... out) { return gblas::iamax(q, v.vector("x"), out...); });
  define.reduction("iamin", {x}, "int", "The index of the smallest |re| + |im|, or -1 if x is empty.",
                   [](queue& q, auto v, auto... out) { return gblas::iamin(q, v.vector("x"), out...); });
  define.reduction("imax", {x}, "int",
                   "The index of the largest signed value, or -1 if x is empty. Real types.",
                   []<real_element T>(queue& q, typed<T> v, auto... out) {
                     return gblas::imax(q, v.vector("x"), out...);
                   });
  define.reduction("imin", {x}, "int",
                   "The index of the smallest signed value, or -1 if x is empty. Real types.",
                   []<real_element T>(queue& q, typed<T> v, auto... out) {
                     return gblas::imin(q, v.vector("x"), out...);
                   });
}

inline void define_level1(routine_definer& define) {
  define_elementwise(define);
  define_rotations(define);
  define_reductions(define);
}

}  // namespace gblas::detail::python
