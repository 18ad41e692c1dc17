#pragma once

#include <nanobind/stl/string.h>

#include <type_traits>

#include "gblas/compat/python/sparse_matrix.hpp"

namespace gblas::detail::python {

inline void sparse_multiply(nb::handle alpha, nb::handle a, nb::handle x, nb::handle beta, nb::handle y) {
  call job{"sparse.multiply"};
  sparse_matrix matrix{job, a};
  operands given;
  given.add(take_operand(job, a_coefficient("alpha"), alpha));
  given.add(take_operand(job, a_coefficient("beta"), beta));
  const auto add_dense = [&](const parameter& wanted, nb::handle object) {
    operand dense = take_operand(job, many(wanted), object);
    const array& cells = dense.cells;
    if (cells.rank() > 2)
      cells.argument.refuse("has the shape ", shape_text(cells.axes), " but must have one or two axes");
    dense.needed = cells.rank() == 2 ? form::matrix : form::vector;
    dense.is_batch = false;
    given.add(std::move(dense));
  };
  add_dense(a_vector("x"), x);
  add_dense(changed(a_vector("y")), y);
  if (given["x"].needed != given["y"].needed)
    fail("sparse.multiply: x has the shape ", shape_text(given["x"].cells.axes), " but y has ",
         shape_text(given["y"].cells.axes));
  if (matrix.is_on_host()) without_gil([&] { matrix.check_bounds_on_host(); });
  matrix.place(job);
  given.place(job);
  job.run([&](queue& q) {
    matrix.with_view([&]<class View>(const View& sparse_view) {
      const typed<typename View::value_type> v{given};
      if (given["x"].needed == form::vector)
        return sparse::multiply(q, v.number("alpha"), sparse_view, v.vector("x"), v.number("beta"),
                                v.vector("y"));
      sparse::multiply(q, v.number("alpha"), sparse_view, v.matrix("x"), v.number("beta"), v.matrix("y"));
    });
  });
  job.finish();
}

inline sparse::report sparse_check_of(nb::handle a) {
  call job{"sparse.check"};
  sparse_matrix matrix{job, a};
  matrix.place(job);
  sparse::report found;
  job.run([&](queue& q) {
    matrix.with_view([&](const auto& sparse_view) { found = sparse::check(q, sparse_view); });
  });
  job.finish();
  return found;
}

inline const char* status_name(const sparse::report& found) {
  constexpr const char* names[]{"ok",
                                "wrong_first_offset",
                                "decreasing_offset",
                                "wrong_last_offset",
                                "index_out_of_range",
                                "entry_after_padding",
                                "duplicate",
                                "wrong_order",
                                "wrong_triangle",
                                "not_a_number",
                                "infinity",
                                "diagonal_not_real"};
  return names[static_cast<int>(found.status)];
}

inline void define_sparse(nb::module_& parent) {
  using sparse::report;
  nb::module_ module = parent.def_submodule("sparse", "Products with SciPy's and CuPy's sparse matrices.");
  nb::class_<report>(module, "Report",
                     "A matrix's first fault, in storage order. It is true if there is none.")
      .def_prop_ro("ok", &report::ok)
      .def_prop_ro("message", &report::message)
      .def_prop_ro("status", status_name, "The name of the fault, such as 'index_out_of_range', or 'ok'.")
      .def_ro("position", &report::position, "In the offsets for their faults, and else in the indices.")
      .def_ro("row", &report::row)
      .def_ro("col", &report::col)
      .def("__bool__", &report::ok)
      .def("__repr__",
           [](const report& found) { return text("<gblas.sparse.Report: ", found.message(), ">"); });
  module.def(
      "multiply", sparse_multiply, nb::arg("alpha"), nb::arg("a"), nb::arg("x"), nb::arg("beta"),
      nb::arg("y"),
      nb::sig(
          "def multiply(alpha: _Coefficient, a: _Sparse, x: _Dense, beta: _Coefficient, y: _Dense) -> None"),
      R"(y = alpha * a @ x + beta * y, for vectors or dense matrices x and y.

a is CSR, CSC, COO or BSR. SciPy's offsets and indices are checked on every call. CuPy's are trusted:
check() is how to earn that trust.)");
  module.def("check", sparse_check_of, nb::arg("a"), nb::sig("def check(a: _Sparse) -> Report"),
             "Looks for bad offsets or indices, duplicates, NaN and infinities, on the device. It waits.");
}

}  // namespace gblas::detail::python
