#include "shim.hpp"

#include <dlfcn.h>

#include <atomic>
#include <mutex>

#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include "gblas/backend/opencl/api.hpp"
#include "gblas/compat/entry_point.hpp"

namespace {

std::atomic<std::int64_t> held = 0;
std::atomic<std::int64_t> made = 0;
std::mutex mutex;
const char* doomed = nullptr;
int calls_left = 0;
bool has_struck = false;

std::vector<std::string>& known() {
  static auto& names = *new std::vector<std::string>;
  return names;
}

bool fails_now(std::string_view name) {
  const std::lock_guard lock{mutex};
  if (doomed == nullptr || name != doomed || calls_left-- != 0) return false;
  return has_struck = true;
}

template <class Function, class... Arguments>
auto pass_on(Function* real, std::string_view name, Arguments... arguments) {
  using result = decltype(real(arguments...));
  const auto last = std::get<sizeof...(Arguments) - 1>(std::tuple{arguments...});
  if constexpr (std::is_pointer_v<result>) {
    if (fails_now(name)) {
      if (last != nullptr) *last = CL_OUT_OF_HOST_MEMORY;
      return result{};
    }
    const result object = real(arguments...);
    held += object != nullptr ? 1 : 0;
    ++made;
    return object;
  } else {
    if (fails_now(name)) return CL_OUT_OF_HOST_MEMORY;
    const cl_int status = real(arguments...);
    if constexpr (std::is_same_v<decltype(last), cl_event* const>)
      held += status == CL_SUCCESS && last != nullptr ? 1 : 0;
    return status;
  }
}

}  // namespace

std::vector<std::string> test::shim::functions() { return known(); }

void test::shim::fail(const std::string& function, int spared) {
  const std::lock_guard lock{mutex};
  doomed = function.c_str();
  calls_left = spared;
  has_struck = false;
}

bool test::shim::has_failed() {
  const std::lock_guard lock{mutex};
  doomed = nullptr;
  return has_struck;
}

std::int64_t test::shim::references() { return held; }
std::int64_t test::shim::creations() { return made; }

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names
#define REAL(name) static auto* const real = reinterpret_cast<decltype(&name)>(dlsym(RTLD_NEXT, #name))
#define FALLIBLE(name, count)                                           \
  gblas::detail::compat::result_t<decltype(name)> name(                 \
      GBLAS_LIST_##count(GBLAS_PARAMETER, decltype(name))) {            \
    REAL(name);                                                         \
    return pass_on(real, #name, GBLAS_LIST_##count(GBLAS_ARGUMENT, 0)); \
  }                                                                     \
  static const std::string& known_##name [[maybe_unused]] = known().emplace_back(#name);
#define COUNTING(name, Handle, change) \
  cl_int name(Handle object) {         \
    REAL(name);                        \
    held += change;                    \
    return real(object);               \
  }
#define COUNTED(Kind, Handle) COUNTING(clRetain##Kind, Handle, 1) COUNTING(clRelease##Kind, Handle, -1)
// NOLINTEND(bugprone-macro-parentheses)

FALLIBLE(clGetPlatformIDs, 3)
FALLIBLE(clGetDeviceIDs, 5)
FALLIBLE(clGetDeviceInfo, 5)
FALLIBLE(clCreateContext, 6)
FALLIBLE(clCreateCommandQueue, 4)
FALLIBLE(clGetCommandQueueInfo, 5)
FALLIBLE(clCreateBuffer, 5)
FALLIBLE(clGetMemObjectInfo, 5)
FALLIBLE(clCreateProgramWithSource, 5)
FALLIBLE(clCreateProgramWithBinary, 7)
FALLIBLE(clBuildProgram, 6)
FALLIBLE(clGetProgramInfo, 5)
FALLIBLE(clCreateKernel, 3)
FALLIBLE(clSetKernelArg, 4)
FALLIBLE(clEnqueueNDRangeKernel, 9)
FALLIBLE(clEnqueueReadBuffer, 9)
FALLIBLE(clEnqueueWriteBuffer, 9)
FALLIBLE(clEnqueueReadBufferRect, 14)
FALLIBLE(clEnqueueWriteBufferRect, 14)
FALLIBLE(clEnqueueFillBuffer, 9)
FALLIBLE(clEnqueueMarkerWithWaitList, 4)
FALLIBLE(clEnqueueBarrierWithWaitList, 4)
FALLIBLE(clGetEventInfo, 5)
FALLIBLE(clGetEventProfilingInfo, 5)
FALLIBLE(clWaitForEvents, 2)
FALLIBLE(clFlush, 1)
FALLIBLE(clFinish, 1)

COUNTED(Context, cl_context)
COUNTED(CommandQueue, cl_command_queue)
COUNTED(MemObject, cl_mem)
COUNTED(Program, cl_program)
COUNTED(Kernel, cl_kernel)
COUNTED(Event, cl_event)
