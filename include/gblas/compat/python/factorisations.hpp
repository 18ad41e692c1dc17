#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "gblas/compat/python/factor_steps.hpp"
#include "gblas/compat/python/linalg_error.hpp"

namespace gblas::detail::python {

inline nb::object python_cholesky(nb::handle object, bool is_upper) {
  call job{"cholesky"};
  const array a = take_squares(job, object);
  const array factor = result_on_device(job, a, a.type, a.axes);
  load(job, a, factor);
  raise_first_failure(a, a.batch(2), factor_definite(job, factor, is_upper ? uplo::upper : uplo::lower),
                      not_definite);
  keep(job, factor, {.below = !is_upper, .diagonal = true, .above = is_upper});
  job.finish();
  return job.hand_over_result(a.object);
}

inline nb::object python_lu(nb::handle object) {
  call job{"lu"};
  const array a = take_matrices(job, object);
  const int64_t m = a.rows().size, n = a.cols().size, k = std::min(m, n);
  const array permutation = result_on_device(job, a, a.type, sizes_of(a.batch(2), {m, m}));
  keep(job, permutation, as_identity);
  const array factors = working_copy(job, a);
  if (a.count() > 0) {
    const array pivots = job.make_temporary(a, dtype::int64, sizes_of(a.batch(2), {k}));
    // A singular matrix has these factors too, so nothing waits for the statuses.
    const array statuses = job.make_temporary(a, dtype::int64, sizes_of({}, {count_of(a.batch(2))}));
    run_typed(job, a.type, [&]<class T>(queue& q) {
      getrf(q, matrices_of<T>(factors), vectors_of<int64_t>(pivots), vector_of<int64_t>(statuses));
      laswp(q, vectors_of<int64_t>(pivots), matrices_of<T>(permutation), {.backward = true});
    });
  }
  make_triangles(job, a, factors, m, k, {.below = true});
  make_triangles(job, a, factors, k, n, {.diagonal = true, .above = true});
  job.finish();
  return nb::make_tuple(job.hand_over_result(a.object, 0), job.hand_over_result(a.object, 1),
                        job.hand_over_result(a.object, 2));
}

enum class qr_mode { reduced, complete, r };

inline nb::object python_qr(nb::handle object, std::string_view word) {
  call job{"qr"};
  const auto mode = chosen<qr_mode>("qr", "mode", word, {"reduced", "complete", "r"});
  const array a = take_matrices(job, object);
  const int64_t m = a.rows().size, n = a.cols().size, k = std::min(m, n);
  const int64_t inner = mode == qr_mode::complete ? m : k;
  const array factors = working_copy(job, a);
  const array tau = job.make_temporary(a, a.type, sizes_of(a.batch(2), {k}));
  if (a.count() > 0)
    run_typed(job, a.type, [&]<class T>(queue& q) { geqrf(q, matrices_of<T>(factors), vectors_of<T>(tau)); });
  make_triangles(job, a, factors, inner, n, {.diagonal = true, .above = true});
  if (mode == qr_mode::r) {
    job.finish();
    return job.hand_over_result(a.object);
  }
  const array basis = result_on_device(job, a, a.type, sizes_of(a.batch(2), {m, inner}));
  keep(job, basis, as_identity);
  if (a.count() > 0) {
    run_typed(job, a.type, [&]<class T>(queue& q) {
      const auto columns = matrices_of<T>(basis);
      gemm(q, 1, reflectors(matrices_of<T>(factors), vectors_of<T>(tau)), columns, 0, columns);
    });
  }
  job.finish();
  return nb::make_tuple(job.hand_over_result(a.object, 1), job.hand_over_result(a.object, 0));
}

inline void define_factorisations(nb::module_& module) {
  module.def(
      "cholesky", python_cholesky, nb::arg("a"), nb::kw_only(), nb::arg("upper") = false,
      nb::sig("def cholesky(a: _DenseOf[_ArrayT], *, upper: bool = False) -> _ArrayT"),
      R"(The lower triangle l of a = l @ l^H, or with `upper` the u of a = u^H @ u. Leading axes are a batch.

Only that triangle of a is read. It waits, and raises LinAlgError if a is not positive definite.)");
  module.def("lu", python_lu, nb::arg("a"),
             nb::sig("def lu(a: _DenseOf[_ArrayT]) -> tuple[_ArrayT, _ArrayT, _ArrayT]"),
             R"((p, l, u) of a = p @ l @ u, by partial pivoting. Leading axes are a batch.

For an m x n matrix and k = min(m, n), p is an m x m permutation, l is m x k with ones on its diagonal, and
u is k x n. A singular matrix is no error: it leaves a 0 on u's diagonal.)");
  const char* const doc = R"((q, r) of a = q @ r, by Householder's reflections. Leading axes are a batch.

For an m x n matrix and k = min(m, n), q has orthonormal columns and r is upper triangular.

mode: "reduced" gives m x k and k x n, "complete" m x m and m x n, and "r" only the k x n r.)";
  // They differ only for type checkers.
  for (const char* rest : {"Literal['reduced', 'complete'] = 'reduced') -> tuple[_ArrayT, _ArrayT]",
                           "Literal['r']) -> _ArrayT"}) {
    module.def("qr", python_qr, nb::arg("a"), nb::arg("mode") = "reduced",
               nb::sig(text("def qr(a: _DenseOf[_ArrayT], mode: ", rest).c_str()), doc);
  }
}

}  // namespace gblas::detail::python
