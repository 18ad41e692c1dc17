// libgblas_clblast: CLBlast's functions that are about its caches, buffers and kernels.
#include "gblas/compat/clblast_status.hpp"
#include "gblas/compat/entry_point.hpp"
#include "gblas/compat/queue_pool.hpp"
#include "gblas/tuner/compile_ahead.hpp"

using namespace gblas::detail::compat;
using parameter_map = std::unordered_map<std::string, std::size_t>;
using std::size_t;

status clblast::ClearCache() {
  return status_of([] { queue_pool::instance().clear(); });
}

status clblast::FillCache(cl_device_id device) {
  return status_of([&] {
    gblas::queue q{cl::Device{device, true}};
    gblas::compile_ahead<float>(q);
    if (gblas::detail::query<cl_device_fp_config>(clGetDeviceInfo, device, CL_DEVICE_DOUBLE_FP_CONFIG) != 0)
      gblas::compile_ahead<double>(q);
  });
}

// These name CLBlast's own kernels.
status clblast::OverrideParameters(cl_device_id, const std::string&, Precision, const parameter_map&) {
  return status::kSuccess;
}
status clblast::RetrieveParameters(cl_device_id, const std::string&, Precision, parameter_map&) {
  return status::kNotImplemented;
}

CLBlastStatusCode CLBlastClearCache() { return static_cast<CLBlastStatusCode>(clblast::ClearCache()); }
CLBlastStatusCode CLBlastFillCache(cl_device_id device) {
  return static_cast<CLBlastStatusCode>(clblast::FillCache(device));
}
CLBlastStatusCode CLBlastOverrideParameters(cl_device_id, const char*, CLBlastPrecision, size_t, const char**,
                                            const size_t*) {
  return CLBlastSuccess;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and names

#define GBLAS_UNNAMED(position, ...) parameter_t<position, __VA_ARGS__>
#define GBLAS_NO_TUNER(Name, T, count)                                                                  \
  template <>                                                                                           \
  GBLAS_EXPORT status clblast::Name<T>(GBLAS_LIST_##count(GBLAS_UNNAMED, decltype(clblast::Name<T>))) { \
    return status::kNotImplemented;                                                                     \
  }

// gblas pools its own scratch, so a temporary buffer may be empty.
#define GBLAS_SERVICES(T, letter)                                                                   \
  template <>                                                                                       \
  GBLAS_EXPORT status clblast::GemmTempBufferSize<T>(                                               \
      GBLAS_LIST_13(GBLAS_UNNAMED, decltype(clblast::GemmTempBufferSize<T>)), size_t& bytes) {      \
    bytes = 0;                                                                                      \
    return status::kSuccess;                                                                        \
  }                                                                                                 \
  CLBlastStatusCode CLBlast##letter##GemmTempBufferSize(                                            \
      GBLAS_LIST_13(GBLAS_UNNAMED, decltype(CLBlast##letter##GemmTempBufferSize)), size_t* bytes) { \
    if (bytes == nullptr) return CLBlastInvalidValue;                                               \
    *bytes = 0;                                                                                     \
    return CLBlastSuccess;                                                                          \
  }                                                                                                 \
  GBLAS_NO_TUNER(TuneXaxpy, T, 4)                                                                   \
  GBLAS_NO_TUNER(TuneXdot, T, 4)                                                                    \
  GBLAS_NO_TUNER(TuneXgemv, T, 5)                                                                   \
  GBLAS_NO_TUNER(TuneXger, T, 5)                                                                    \
  GBLAS_NO_TUNER(TuneXgemm, T, 6)                                                                   \
  GBLAS_NO_TUNER(TuneXgemmDirect, T, 6)                                                             \
  GBLAS_NO_TUNER(TuneCopy, T, 5)                                                                    \
  GBLAS_NO_TUNER(TunePad, T, 5)                                                                     \
  GBLAS_NO_TUNER(TuneTranspose, T, 5)                                                               \
  GBLAS_NO_TUNER(TunePadtranspose, T, 5)                                                            \
  GBLAS_NO_TUNER(TuneInvert, T, 6)

GBLAS_SERVICES(float, S)
GBLAS_SERVICES(double, D)
GBLAS_SERVICES(std::complex<float>, C)
GBLAS_SERVICES(std::complex<double>, Z)
GBLAS_SERVICES(cl_half, H)

// NOLINTEND(bugprone-macro-parentheses)
