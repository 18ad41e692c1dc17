#pragma once

// The Python package. This defines its entry point, so only one source file may include it.

#include "gblas/compat/python/convert.hpp"
#include "gblas/compat/python/factorisations.hpp"
#include "gblas/compat/python/gemv.hpp"
#include "gblas/compat/python/level1.hpp"
#include "gblas/compat/python/level2.hpp"
#include "gblas/compat/python/level3.hpp"
#include "gblas/compat/python/matmul.hpp"
#include "gblas/compat/python/quantize.hpp"
#include "gblas/compat/python/solvers.hpp"
#include "gblas/compat/python/sparse.hpp"

namespace gblas::detail::python {

inline std::string device_name_for(nb::handle object) {
  if (object.is_none()) return queue_turn{{}, nullptr}.get().device_name();
  call job{"device_name"};
  job.take("a", object, use::read);
  std::string name;
  job.run([&](queue& q) { name = q.device_name(); });
  return name;
}

inline void watch_process() {
  // Users' globals may well hold a View at the exit.
  nb::set_leak_warnings(false);
  Py_AtExit(wait_for_threads_in_driver);
  const nb::object at_fork = nb::getattr(nb::module_::import_("os"), "register_at_fork", nb::none());
  if (!at_fork.is_none())
    at_fork(nb::arg("after_in_child") = nb::cpp_function([] { queue_cache::instance().note_fork(); }));
}

inline void define_module(nb::module_& module) {
  module.doc() =
      R"(A BLAS for GPUs, on the arrays of NumPy, PyTorch, CuPy, PyOpenCL and any producer of DLPack.

Arrays on a device are used where they lie. Those on the host are copied to the default device and back.
matmul, cholesky, lu, qr, solve and lstsq return their results. The routines with the BLAS's names work
in place.)";
  module.attr("__version__") = GBLAS_PYTHON_VERSION;
  watch_process();
  define_errors(module);
  define_dlpack_array(module);
  define_views(module);
  define_matmul(module);
  define_gemm(module);
  define_gemv(module);
  define_convert(module);
  define_quantization(module);
  define_linalg_error(module);
  define_factorisations(module);
  define_solvers(module);
  routine_definer definer{module};
  define_level1(definer);
  define_level2(definer);
  define_level3(definer);
  define_sparse(module);
  module.def(
      "device_name", device_name_for, nb::arg("a") = nb::none(),
      nb::sig("def device_name(a: _Array | None = None) -> str"),
      "The device that calls on a run on. Without a, the default device, which GBLAS_DEVICE can name.");
  module.def(
      "release_queues", [] { queue_cache::instance().keep_only(0); },
      "Frees the scratch memory that gblas keeps for each stream, and lets go of PyOpenCL's queues.");
}

}  // namespace gblas::detail::python

// NOLINTNEXTLINE(misc-definitions-in-headers, performance-unnecessary-value-param)
NB_MODULE(gblas, module) { gblas::detail::python::define_module(module); }
