#pragma once

#include <algorithm>
#include <complex>
#include <initializer_list>
#include <span>
#include <vector>

#include "gblas/compat/python/gemm.hpp"

// What the factorisations and the solvers share. Every array here is a batch, if only of one item.

namespace gblas::detail::python {

inline array take_for_lapack(call& job, const char* name, nb::handle object) {
  array a = take_dense(job, name, object, use::read);
  if (!is_element(a.type) || is_narrow(a.type))
    a.argument.refuse<type_error>("is ", name_of(a.type),
                                  " but must be float32, float64, complex64 or complex128");
  return a;
}

inline array take_matrices(call& job, nb::handle object) {
  array a = take_for_lapack(job, "a", object);
  check_rank({.cells = a, .needed = form::matrix, .is_batch = true});
  return a;
}

inline array take_squares(call& job, nb::handle object) {
  array a = take_matrices(job, object);
  if (a.rows().size != a.cols().size)
    a.argument.refuse("has the shape ", shape_text(a.axes), " but must be square in its last two axes");
  return a;
}

/// Runs `work.operator()<T>(q)` without the GIL, for a type that take_for_lapack() lets through.
template <class Work>
void run_typed(call& job, dtype type, const Work& work) {
  job.run([&](queue& q) {
    if (type == dtype::float32) return work.template operator()<float>(q);
    if (type == dtype::float64) return work.template operator()<double>(q);
    if (type == dtype::complex64) return work.template operator()<std::complex<float>>(q);
    work.template operator()<std::complex<double>>(q);
  });
}

inline std::vector<axis> sizes_of(std::span<const axis> batch, std::initializer_list<int64_t> item) {
  std::vector<axis> sizes(batch.begin(), batch.end());
  for (const int64_t size : item) sizes.push_back({size});
  return sizes;
}

/// Where the device writes a new array for the user, in C's order.
inline array result_on_device(call& job, const array& model, dtype type, std::span<const axis> sizes) {
  return job.on_device(job.make_result(model, type, sizes), form::scalar, use::overwrite);
}

inline array temporary_matrices(call& job, const array& model, std::span<const axis> batch, int64_t rows,
                                int64_t cols, layout order = layout::col_major) {
  if (order == layout::row_major) return job.make_temporary(model, model.type, sizes_of(batch, {rows, cols}));
  array made = job.make_temporary(model, model.type, sizes_of(batch, {cols, rows}));
  swap_last_axes(made);
  return made;
}

/// The first rows and columns of each item.
inline array corner_of(array a, int64_t rows, int64_t cols) {
  a.axes[a.rank() - 2].size = rows;
  a.axes.back().size = cols;
  return a;
}

/// Fills `to` from the corner of `from`. Both are on the device.
inline void copy_corner(call& job, const array& from, const array& to) {
  if (to.count() == 0) return;
  array corner = corner_of(from, to.rows().size, to.cols().size);
  broadcast(corner, 2, to.batch(2));
  run_typed(job, to.type, [&]<class T>(queue& q) { copy(q, matrices_of<T>(corner), matrices_of<T>(to)); });
}

/// The routines work in place, so they get a copy of the user's matrices.
inline void load(call& job, const array& given, const array& to) {
  copy_corner(job, job.on_device(given, form::matrix, use::read), to);
}

inline array working_copy(call& job, const array& a) {
  array made = temporary_matrices(job, a, a.batch(2), a.rows().size, a.cols().size);
  load(job, a, made);
  return made;
}

/// What stays of a matrix. The rest becomes 0, or on the diagonal 1.
struct kept_parts {
  bool below = false;
  bool diagonal = false;
  bool above = false;
};

inline constexpr kept_parts as_identity{};

inline constexpr const char* keep_source = R"(
kernel void keep(global real* cells, long count, long rows, long cols, int parts,
                 int below, int diagonal, int above) {
  for (long cell = get_global_id(0); cell < count; cell += get_global_size(0)) {
    const long row = cell / cols % rows;
    const long col = cell % cols;
    if (row > col ? below : row == col ? diagonal : above) continue;
    cells[cell * parts] = row == col ? 1 : 0;
    if (parts == 2) cells[cell * parts + 1] = 0;
  }
})";

/// `a` is in C's order.
inline void keep(call& job, const array& a, kept_parts kept) {
  if (a.count() == 0) return;
  run_typed(job, a.type, [&]<class T>(queue& q) {
    static const kernel code{
        text("typedef ", sizeof(real_t<T>) == 4 ? "float" : "double", " real;", keep_source), "keep"};
    const vector_view<T> cells{a.storage, {.size = a.count(), .offset = first_element(a, a.type)}};
    // Every device takes groups of 64.
    launch(q, code, {.groups = std::min<int64_t>(ceil_div(a.count(), 64), 1 << 16), .group_size = 64}, cells,
           a.count(), a.rows().size, a.cols().size, complex_element<T> ? 2 : 1, int{kept.below},
           int{kept.diagonal}, int{kept.above});
  });
}

/// A new array for the user, of one triangle of the first rows and columns of `factors`.
inline void make_triangles(call& job, const array& model, const array& factors, int64_t rows, int64_t cols,
                           kept_parts kept) {
  const array made = result_on_device(job, model, model.type, sizes_of(model.batch(2), {rows, cols}));
  copy_corner(job, factors, made);
  keep(job, made, kept);
}

/// potrf, which waits for the statuses.
inline std::vector<factor_status> factor_definite(call& job, const array& a, uplo triangle) {
  std::vector<factor_status> statuses;
  if (a.count() == 0) return statuses;
  run_typed(job, a.type, [&]<class T>(queue& q) {
    statuses = potrf(q, batch_of(hermitian(matrix_of<T>(a), triangle), a.batch(2)));
  });
  return statuses;
}

inline constexpr const char* not_definite = "is not positive definite, from column";

}  // namespace gblas::detail::python
