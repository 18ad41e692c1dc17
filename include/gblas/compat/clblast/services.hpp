#pragma once

#include <string>
#include <unordered_map>

#include "gblas/backend/opencl/checked.hpp"
#include "gblas/compat/clblast/api.hpp"
#include "gblas/compat/clblast/queue_pool.hpp"
#include "gblas/compat/clblast/status.hpp"
#include "gblas/gblas.hpp"

// CLBlast's functions that are about its caches, buffers and kernels.

// NOLINTBEGIN(misc-definitions-in-headers): one source file includes this

namespace clblast {

using namespace gblas::detail::compat;
using parameter_map = std::unordered_map<std::string, size_t>;

status ClearCache() {
  return status_of([] { queue_pool::instance().clear(); });
}

/// The commonest routines, on aligned, column-major operands of middling size. Every kernel would take
/// minutes.
template <class T>
void compile_the_commonest(gblas::queue& q) {
  constexpr int side = 1024;
  gblas::matrix<T> a{q, side, side}, c{q, side, side};
  gblas::compile_ahead(q, [&] {
    axpy(q, 2, a.col(0), c.col(0));
    static_cast<void>(dotu(q, a.col(0), c.col(0)));
    for (const gblas::matrix_view<T> left : {a.view(), transposed(a)}) {
      gemv(q, 1, left, a.col(0), 0, c.col(0));
      for (const gblas::matrix_view<T> right : {a.view(), transposed(a)}) gemm(q, 1, left, right, 0, c);
    }
    trsm(q, 1, triangular(a, gblas::uplo::lower), c);
  });
}

status FillCache(cl_device_id device) {
  return status_of([&] {
    gblas::queue q{cl::Device{device, true}};
    compile_the_commonest<float>(q);
    if (gblas::detail::query<cl_device_fp_config>(clGetDeviceInfo, device, CL_DEVICE_DOUBLE_FP_CONFIG) != 0)
      compile_the_commonest<double>(q);
  });
}

// These name CLBlast's own kernels.
status OverrideParameters(cl_device_id, const std::string&, Precision, const parameter_map&) {
  return status::kSuccess;
}
status RetrieveParameters(cl_device_id, const std::string&, Precision, parameter_map&) {
  return status::kNotImplemented;
}

// gblas pools its own scratch, so a temporary buffer may be empty.
#define GBLAS_NO_BUFFER(T)                                                                                \
  template <>                                                                                             \
  GBLAS_CLBLAST_EXPORT status GemmTempBufferSize<T>(Layout, Transpose, Transpose, size_t, size_t, size_t, \
                                                    size_t, size_t, size_t, size_t, size_t, size_t,       \
                                                    cl_command_queue*, size_t& bytes) {                   \
    bytes = 0;                                                                                            \
    return status::kSuccess;                                                                              \
  }

GBLAS_NO_BUFFER(float)
GBLAS_NO_BUFFER(double)
GBLAS_NO_BUFFER(c32)
GBLAS_NO_BUFFER(c64)
GBLAS_NO_BUFFER(cl_half)

#define GBLAS_NO_TUNERS(T)                                                                                  \
  template <>                                                                                               \
  GBLAS_CLBLAST_EXPORT status TuneXaxpy<T>(cl_command_queue*, size_t, double, parameter_map&) {             \
    return status::kNotImplemented;                                                                         \
  }                                                                                                         \
  template <>                                                                                               \
  GBLAS_CLBLAST_EXPORT status TuneXdot<T>(cl_command_queue*, size_t, double, parameter_map&) {              \
    return status::kNotImplemented;                                                                         \
  }                                                                                                         \
  template <>                                                                                               \
  GBLAS_CLBLAST_EXPORT status TuneXgemv<T>(cl_command_queue*, size_t, size_t, double, parameter_map&) {     \
    return status::kNotImplemented;                                                                         \
  }                                                                                                         \
  template <>                                                                                               \
  GBLAS_CLBLAST_EXPORT status TuneXger<T>(cl_command_queue*, size_t, size_t, double, parameter_map&) {      \
    return status::kNotImplemented;                                                                         \
  }                                                                                                         \
  template <>                                                                                               \
  GBLAS_CLBLAST_EXPORT status TuneXgemm<T>(cl_command_queue*, size_t, size_t, size_t, double,               \
                                           parameter_map&) {                                                \
    return status::kNotImplemented;                                                                         \
  }                                                                                                         \
  template <>                                                                                               \
  GBLAS_CLBLAST_EXPORT status TuneXgemmDirect<T>(cl_command_queue*, size_t, size_t, size_t, double,         \
                                                 parameter_map&) {                                          \
    return status::kNotImplemented;                                                                         \
  }                                                                                                         \
  template <>                                                                                               \
  GBLAS_CLBLAST_EXPORT status TuneCopy<T>(cl_command_queue*, size_t, size_t, double, parameter_map&) {      \
    return status::kNotImplemented;                                                                         \
  }                                                                                                         \
  template <>                                                                                               \
  GBLAS_CLBLAST_EXPORT status TunePad<T>(cl_command_queue*, size_t, size_t, double, parameter_map&) {       \
    return status::kNotImplemented;                                                                         \
  }                                                                                                         \
  template <>                                                                                               \
  GBLAS_CLBLAST_EXPORT status TuneTranspose<T>(cl_command_queue*, size_t, size_t, double, parameter_map&) { \
    return status::kNotImplemented;                                                                         \
  }                                                                                                         \
  template <>                                                                                               \
  GBLAS_CLBLAST_EXPORT status TunePadtranspose<T>(cl_command_queue*, size_t, size_t, double,                \
                                                  parameter_map&) {                                         \
    return status::kNotImplemented;                                                                         \
  }                                                                                                         \
  template <>                                                                                               \
  GBLAS_CLBLAST_EXPORT status TuneInvert<T>(cl_command_queue*, size_t, size_t, size_t, double,              \
                                            parameter_map&) {                                               \
    return status::kNotImplemented;                                                                         \
  }

GBLAS_NO_TUNERS(float)
GBLAS_NO_TUNERS(double)
GBLAS_NO_TUNERS(c32)
GBLAS_NO_TUNERS(c64)
GBLAS_NO_TUNERS(cl_half)

}  // namespace clblast

CLBlastStatusCode CLBlastClearCache() { return static_cast<CLBlastStatusCode>(clblast::ClearCache()); }
CLBlastStatusCode CLBlastFillCache(cl_device_id device) {
  return static_cast<CLBlastStatusCode>(clblast::FillCache(device));
}
CLBlastStatusCode CLBlastOverrideParameters(cl_device_id, const char*, CLBlastPrecision, size_t, const char**,
                                            const size_t*) {
  return CLBlastSuccess;
}

#define GBLAS_NO_BUFFER_IN_C(name)                                                                          \
  CLBlastStatusCode name(CLBlastLayout, CLBlastTranspose, CLBlastTranspose, size_t, size_t, size_t, size_t, \
                         size_t, size_t, size_t, size_t, size_t, cl_command_queue*, size_t* bytes) {        \
    if (bytes == nullptr) return CLBlastInvalidValue;                                                       \
    *bytes = 0;                                                                                             \
    return CLBlastSuccess;                                                                                  \
  }

GBLAS_NO_BUFFER_IN_C(CLBlastSGemmTempBufferSize)
GBLAS_NO_BUFFER_IN_C(CLBlastDGemmTempBufferSize)
GBLAS_NO_BUFFER_IN_C(CLBlastCGemmTempBufferSize)
GBLAS_NO_BUFFER_IN_C(CLBlastZGemmTempBufferSize)
GBLAS_NO_BUFFER_IN_C(CLBlastHGemmTempBufferSize)

// NOLINTEND(misc-definitions-in-headers)
