#pragma once

#include "gblas/compat/python/routine.hpp"

// All of level 3 but gemm, which is beside matmul.

namespace gblas::detail::python {

/// Whether the structured factor is the left one. Exactly one of the two must be.
template <class T>
bool is_on_left(const typed<T>& v, std::string_view maker) {
  const bool is_left = v.kind("a") != view_kind::general;
  if (is_left == (v.kind("b") != view_kind::general))
    v.cells("a").argument.template refuse<type_error>("or b, but not both, must be gblas.", maker, "(...)");
  return is_left;
}

inline void define_symmetric_products(routine_definer& define) {
  constexpr parameter alpha = a_coefficient("alpha"), beta = a_coefficient("beta"),
                      c = changed(a_matrix("c"));
  const auto factor = [](const char* name, view_kind kind) {
    return a_matrix(name, {view_kind::general, kind});
  };

  define.in_place(
      "symm", {alpha, factor("a", view_kind::symmetric), factor("b", view_kind::symmetric), beta, c},
      "c = alpha * a @ b + beta * c, where a or b is symmetric.", [](queue& q, auto v) {
        if (is_on_left(v, "symmetric"))
          return gblas::symm(q, v.number("alpha"), v.symmetric("a"), v.matrix("b"), v.number("beta"),
                             v.matrix("c"));
        gblas::symm(q, v.number("alpha"), v.matrix("a"), v.symmetric("b"), v.number("beta"), v.matrix("c"));
      });
  define.in_place(
      "hemm", {alpha, factor("a", view_kind::hermitian), factor("b", view_kind::hermitian), beta, c},
      "c = alpha * a @ b + beta * c, where a or b is Hermitian.", [](queue& q, auto v) {
        if (is_on_left(v, "hermitian"))
          return gblas::hemm(q, v.number("alpha"), v.hermitian("a"), v.matrix("b"), v.number("beta"),
                             v.matrix("c"));
        gblas::hemm(q, v.number("alpha"), v.matrix("a"), v.hermitian("b"), v.number("beta"), v.matrix("c"));
      });
}

inline void define_rank_updates(routine_definer& define) {
  constexpr parameter alpha = a_coefficient("alpha"), beta = a_coefficient("beta");
  constexpr parameter a = a_matrix("a"), b = a_matrix("b");
  constexpr parameter symmetric = changed(a_matrix("c", {view_kind::symmetric}));
  constexpr parameter hermitian = changed(a_matrix("c", {view_kind::hermitian}));
  constexpr parameter triangle =
      changed(a_matrix("c", {view_kind::symmetric, view_kind::hermitian, view_kind::triangular}));

  define.in_place("syrk", {alpha, a, beta, symmetric}, "c = alpha * a @ a^T + beta * c.",
                  [](queue& q, auto v) {
                    gblas::syrk(q, v.number("alpha"), v.matrix("a"), v.number("beta"), v.symmetric("c"));
                  });
  define.in_place("herk", {alpha, a, beta, hermitian},
                  "c = alpha * a @ a^H + beta * c, with a real alpha and beta.", [](queue& q, auto v) {
                    gblas::herk(q, v.real_number("alpha"), v.matrix("a"), v.real_number("beta"),
                                v.hermitian("c"));
                  });
  define.in_place("syr2k", {alpha, a, b, beta, symmetric}, "c = alpha * (a @ b^T + b @ a^T) + beta * c.",
                  [](queue& q, auto v) {
                    gblas::syr2k(q, v.number("alpha"), v.matrix("a"), v.matrix("b"), v.number("beta"),
                                 v.symmetric("c"));
                  });
  define.in_place("her2k", {alpha, a, b, beta, hermitian},
                  "c = alpha * a @ b^H + conj(alpha) * b @ a^H + beta * c, with a real beta.",
                  [](queue& q, auto v) {
                    gblas::her2k(q, v.number("alpha"), v.matrix("a"), v.matrix("b"), v.real_number("beta"),
                                 v.hermitian("c"));
                  });
  define.in_place("gemmt", {alpha, a, b, beta, triangle}, "One triangle of c = alpha * a @ b + beta * c.",
                  [](queue& q, auto v) {
                    const auto into = [&](const auto& c) {
                      gblas::gemmt(q, v.number("alpha"), v.matrix("a"), v.matrix("b"), v.number("beta"), c);
                    };
                    if (v.kind("c") == view_kind::symmetric) return into(v.symmetric("c"));
                    if (v.kind("c") == view_kind::hermitian) return into(v.hermitian("c"));
                    into(v.triangular("c"));
                  });
}

inline void define_triangular_matrix_routines(routine_definer& define) {
  constexpr parameter alpha = a_coefficient("alpha");
  const auto factor = [](const char* name) {
    parameter either = a_matrix(name, {view_kind::general, view_kind::triangular});
    either.is_output_if_general = true;
    return either;
  };

  define.in_place("trmm", {alpha, factor("a"), factor("b")},
                  "One of a and b is triangular, and the other becomes alpha * a @ b.", [](queue& q, auto v) {
                    if (is_on_left(v, "triangular"))
                      return gblas::trmm(q, v.number("alpha"), v.triangular("a"), v.matrix("b"));
                    gblas::trmm(q, v.number("alpha"), v.matrix("a"), v.triangular("b"));
                  });
  define.in_place("trsm", {many(alpha), many(factor("a")), many(factor("b"))},
                  "b = alpha * inverse(a) @ b if a is triangular, or a = alpha * a @ inverse(b) if b is.\n\n"
                  "Leading axes are a batch.",
                  [](queue& q, auto v) {
                    if (is_on_left(v, "triangular"))
                      return gblas::trsm(q, v.numbers("alpha"), v.triangulars("a"), v.matrices("b"));
                    gblas::trsm(q, v.numbers("alpha"), v.matrices("a"), v.triangulars("b"));
                  });
  define.in_place("trtri", {many(changed(a_matrix("a", {view_kind::triangular})))},
                  "a = inverse(a). Leading axes are a batch.",
                  [](queue& q, auto v) { gblas::trtri(q, v.triangulars("a")); });
}

inline void define_level3(routine_definer& define) {
  define_symmetric_products(define);
  define_rank_updates(define);
  define_triangular_matrix_routines(define);
  define.in_place(
      "omatcopy", {a_coefficient("alpha"), a_matrix("a"), changed(a_matrix("b"))}, "b = alpha * a.",
      [](queue& q, auto v) { gblas::omatcopy(q, v.number("alpha"), v.matrix("a"), v.matrix("b")); });
  define.in_place(
      "geam",
      {a_coefficient("alpha"), a_matrix("a"), a_coefficient("beta"), a_matrix("b"), changed(a_matrix("c"))},
      "c = alpha * a + beta * b.", [](queue& q, auto v) {
        gblas::geam(q, v.number("alpha"), v.matrix("a"), v.number("beta"), v.matrix("b"), v.matrix("c"));
      });
}

}  // namespace gblas::detail::python
