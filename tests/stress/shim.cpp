#include "shim.hpp"

#include <dlfcn.h>

#include <atomic>
#include <mutex>
#include <tuple>

#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include "gblas/backend/opencl/api.hpp"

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
#define FALLIBLE(Result, name, parameters, ...) \
  Result name parameters {                      \
    REAL(name);                                 \
    return pass_on(real, #name, __VA_ARGS__);   \
  }                                             \
  static const std::string& known_##name [[maybe_unused]] = known().emplace_back(#name);
#define COUNTING(name, Handle, change) \
  cl_int name(Handle object) {         \
    REAL(name);                        \
    held += change;                    \
    return real(object);               \
  }
#define COUNTED(Kind, Handle) COUNTING(clRetain##Kind, Handle, 1) COUNTING(clRelease##Kind, Handle, -1)
// NOLINTEND(bugprone-macro-parentheses)

using context_callback = void (*)(const char*, const void*, size_t, void*);
using build_callback = void (*)(cl_program, void*);

// clang-format off
FALLIBLE(cl_int, clGetPlatformIDs, (cl_uint a, cl_platform_id* b, cl_uint* c), a, b, c)
FALLIBLE(cl_int, clGetDeviceIDs, (cl_platform_id a, cl_device_type b, cl_uint c, cl_device_id* d, cl_uint* e),
         a, b, c, d, e)
FALLIBLE(cl_int, clGetDeviceInfo, (cl_device_id a, cl_device_info b, size_t c, void* d, size_t* e),
         a, b, c, d, e)
FALLIBLE(cl_context, clCreateContext, (const cl_context_properties* a, cl_uint b, const cl_device_id* c,
         context_callback d, void* e, cl_int* f), a, b, c, d, e, f)
FALLIBLE(cl_command_queue, clCreateCommandQueue, (cl_context a, cl_device_id b, cl_command_queue_properties c,
         cl_int* d), a, b, c, d)
FALLIBLE(cl_int, clGetCommandQueueInfo, (cl_command_queue a, cl_command_queue_info b, size_t c, void* d,
         size_t* e), a, b, c, d, e)
FALLIBLE(cl_mem, clCreateBuffer, (cl_context a, cl_mem_flags b, size_t c, void* d, cl_int* e), a, b, c, d, e)
FALLIBLE(cl_int, clGetMemObjectInfo, (cl_mem a, cl_mem_info b, size_t c, void* d, size_t* e), a, b, c, d, e)
FALLIBLE(cl_program, clCreateProgramWithSource, (cl_context a, cl_uint b, const char** c, const size_t* d,
         cl_int* e), a, b, c, d, e)
FALLIBLE(cl_program, clCreateProgramWithBinary, (cl_context a, cl_uint b, const cl_device_id* c,
         const size_t* d, const unsigned char** e, cl_int* f, cl_int* g), a, b, c, d, e, f, g)
FALLIBLE(cl_int, clBuildProgram, (cl_program a, cl_uint b, const cl_device_id* c, const char* d,
         build_callback e, void* f), a, b, c, d, e, f)
FALLIBLE(cl_int, clGetProgramInfo, (cl_program a, cl_program_info b, size_t c, void* d, size_t* e),
         a, b, c, d, e)
FALLIBLE(cl_kernel, clCreateKernel, (cl_program a, const char* b, cl_int* c), a, b, c)
FALLIBLE(cl_int, clSetKernelArg, (cl_kernel a, cl_uint b, size_t c, const void* d), a, b, c, d)
FALLIBLE(cl_int, clEnqueueNDRangeKernel, (cl_command_queue a, cl_kernel b, cl_uint c, const size_t* d,
         const size_t* e, const size_t* f, cl_uint g, const cl_event* h, cl_event* i),
         a, b, c, d, e, f, g, h, i)
FALLIBLE(cl_int, clEnqueueReadBuffer, (cl_command_queue a, cl_mem b, cl_bool c, size_t d, size_t e, void* f,
         cl_uint g, const cl_event* h, cl_event* i), a, b, c, d, e, f, g, h, i)
FALLIBLE(cl_int, clEnqueueWriteBuffer, (cl_command_queue a, cl_mem b, cl_bool c, size_t d, size_t e,
         const void* f, cl_uint g, const cl_event* h, cl_event* i), a, b, c, d, e, f, g, h, i)
FALLIBLE(cl_int, clEnqueueReadBufferRect, (cl_command_queue a, cl_mem b, cl_bool c, const size_t* d,
         const size_t* e, const size_t* f, size_t g, size_t h, size_t i, size_t j, void* k, cl_uint l,
         const cl_event* m, cl_event* n), a, b, c, d, e, f, g, h, i, j, k, l, m, n)
FALLIBLE(cl_int, clEnqueueWriteBufferRect, (cl_command_queue a, cl_mem b, cl_bool c, const size_t* d,
         const size_t* e, const size_t* f, size_t g, size_t h, size_t i, size_t j, const void* k, cl_uint l,
         const cl_event* m, cl_event* n), a, b, c, d, e, f, g, h, i, j, k, l, m, n)
FALLIBLE(cl_int, clEnqueueFillBuffer, (cl_command_queue a, cl_mem b, const void* c, size_t d, size_t e,
         size_t f, cl_uint g, const cl_event* h, cl_event* i), a, b, c, d, e, f, g, h, i)
FALLIBLE(cl_int, clEnqueueMarkerWithWaitList, (cl_command_queue a, cl_uint b, const cl_event* c, cl_event* d),
         a, b, c, d)
FALLIBLE(cl_int, clEnqueueBarrierWithWaitList, (cl_command_queue a, cl_uint b, const cl_event* c,
         cl_event* d), a, b, c, d)
FALLIBLE(cl_int, clGetEventInfo, (cl_event a, cl_event_info b, size_t c, void* d, size_t* e), a, b, c, d, e)
FALLIBLE(cl_int, clGetEventProfilingInfo, (cl_event a, cl_profiling_info b, size_t c, void* d, size_t* e),
         a, b, c, d, e)
FALLIBLE(cl_int, clWaitForEvents, (cl_uint a, const cl_event* b), a, b)
FALLIBLE(cl_int, clFlush, (cl_command_queue a), a)
FALLIBLE(cl_int, clFinish, (cl_command_queue a), a)
// clang-format on

COUNTED(Context, cl_context)
COUNTED(CommandQueue, cl_command_queue)
COUNTED(MemObject, cl_mem)
COUNTED(Program, cl_program)
COUNTED(Kernel, cl_kernel)
COUNTED(Event, cl_event)
