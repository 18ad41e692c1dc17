// An OpenCL driver that can describe devices, make a queue, and "compile" any source to one small PTX text. A
// variable lists the devices' names, and a name says what its device is like: "old-gpu" is a GPU with
// OpenCL 1.1.

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl_icd.h>

#include <array>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <sstream>
#include <string>

// For tests to find with dlsym. Each reference to a context counts as a hold, a program's too.
std::atomic<int> mock_contexts_made;
std::atomic<int> mock_context_holds;

namespace {

#ifdef GBLAS_MOCKS_NVIDIA
constexpr const char* vendor_name = "NVIDIA Corporation";
constexpr const char* list_variable = "MOCK_NVIDIA_DEVICES";
#else
constexpr const char* vendor_name = "Mock";
constexpr const char* list_variable = "MOCK_DEVICES";
#endif

const cl_icd_dispatch* dispatch_table();

/// The loader finds a driver's functions through the first word of each handle. A device is also its own
/// context, queue and program.
struct mock_object {
  const cl_icd_dispatch* dispatch = dispatch_table();
  std::string name{};

  [[nodiscard]] bool is(const char* word) const { return name.find(word) != std::string::npos; }
};

cl_platform_id the_platform() {
  static mock_object platform;
  return reinterpret_cast<cl_platform_id>(&platform);
}

std::deque<mock_object>& mock_devices() {
  static std::deque<mock_object> all = [] {
    const char* const list = std::getenv(list_variable);
    std::istringstream names{list != nullptr ? list : ""};
    std::deque<mock_object> made;
    for (std::string name; names >> name;) made.push_back({.name = name});
    return made;
  }();
  return all;
}

/// Where a query wants its answer.
struct reply {
  std::size_t room;
  void* place;
  std::size_t* needed;

  cl_int bytes(const void* answer, std::size_t size) const {
    if (needed != nullptr) *needed = size;
    if (place == nullptr) return CL_SUCCESS;
    if (room < size) return CL_INVALID_VALUE;
    std::memcpy(place, answer, size);
    return CL_SUCCESS;
  }
  [[nodiscard]] cl_int text(const std::string& words) const { return bytes(words.c_str(), words.size() + 1); }
  template <class Value>
  [[nodiscard]] cl_int value(const Value& answer) const {
    return bytes(&answer, sizeof(Value));  // NOLINT(bugprone-sizeof-expression): handles are pointers
  }
};

cl_int list_platforms(cl_uint room, cl_platform_id* platforms, cl_uint* count) {
  if (count != nullptr) *count = mock_devices().empty() ? 0 : 1;
  if (mock_devices().empty()) return CL_PLATFORM_NOT_FOUND_KHR;
  if (platforms != nullptr && room > 0) *platforms = the_platform();
  return CL_SUCCESS;
}

cl_int describe_platform(cl_platform_id /*platform*/, cl_uint name, std::size_t room, void* place,
                         std::size_t* needed) {
  const reply to{room, place, needed};
  if (name == CL_PLATFORM_EXTENSIONS) return to.text("cl_khr_icd");
  return to.text(name == CL_PLATFORM_VERSION ? "OpenCL 1.2 mock" : vendor_name);
}

cl_device_type type_of(const mock_object& device) {
  return device.is("gpu") ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_CPU;
}

cl_int list_devices(cl_platform_id /*platform*/, cl_device_type type, cl_uint room, cl_device_id* devices,
                    cl_uint* count) {
  cl_uint found = 0;
  for (mock_object& device : mock_devices()) {
    if ((type_of(device) & type) == 0) continue;
    if (devices != nullptr && found < room) devices[found] = reinterpret_cast<cl_device_id>(&device);
    ++found;
  }
  if (count != nullptr) *count = found;
  return found > 0 ? CL_SUCCESS : CL_DEVICE_NOT_FOUND;
}

cl_int describe_device(cl_device_id id, cl_uint name, std::size_t room, void* place, std::size_t* needed) {
  const auto& device = *reinterpret_cast<const mock_object*>(id);
  const reply to{room, place, needed};
  if (device.is("broken")) return CL_OUT_OF_RESOURCES;
  const bool has_ptx = device.is("hopper") || device.is("ampere");
  switch (name) {
    case CL_DEVICE_UUID_KHR:
      return to.bytes((device.name + std::string(CL_UUID_SIZE_KHR, '\0')).data(), CL_UUID_SIZE_KHR);
    case CL_DEVICE_VENDOR_ID:
      return to.value<cl_uint>(has_ptx ? 0x10DE : 1);
    case CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV:
      return to.value<cl_uint>(device.is("hopper") ? 9 : 8);
    case CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV:
      return to.value<cl_uint>(0);
    case CL_DEVICE_SINGLE_FP_CONFIG:
      return to.value<cl_device_fp_config>(0);
    case CL_DEVICE_NAME:
    case CL_DRIVER_VERSION:
      return to.text(device.name);
    case CL_DEVICE_VERSION:
      return to.text(device.is("old") ? "OpenCL 1.1 mock" : "OpenCL 3.0 mock");
    case CL_DEVICE_OPENCL_C_VERSION:
      return to.text(device.is("dialect") ? "OpenCL C 1.1 " : "OpenCL C 1.2 ");
    case CL_DEVICE_PROFILE:
      return to.text(device.is("embedded") ? "EMBEDDED_PROFILE" : "FULL_PROFILE");
    case CL_DEVICE_EXTENSIONS:
      if (has_ptx) return to.text("cl_nv_device_attribute_query cl_nv_compiler_options");
      return to.text(device.is("int64") ? "cles_khr_int64" : "");
    case CL_DEVICE_AVAILABLE:
      return to.value<cl_bool>(device.is("busy") ? CL_FALSE : CL_TRUE);
    case CL_DEVICE_COMPILER_AVAILABLE:
      return to.value<cl_bool>(device.is("binary") ? CL_FALSE : CL_TRUE);
    case CL_DEVICE_TYPE:
      return to.value(type_of(device));
    case CL_DEVICE_PLATFORM:
      return to.value(the_platform());
    case CL_DEVICE_MAX_COMPUTE_UNITS:
      return to.value<cl_uint>(device.is("large") ? 100 : 1);
    case CL_DEVICE_MAX_WORK_GROUP_SIZE:
      return to.value<std::size_t>(256);
    case CL_DEVICE_MAX_WORK_ITEM_SIZES:
      return to.value(std::array<std::size_t, 3>{256, 256, 256});
    case CL_DEVICE_LOCAL_MEM_SIZE:
      return to.value<cl_ulong>(1 << 16);
    case CL_DEVICE_GLOBAL_MEM_SIZE:
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE:
      return to.value<cl_ulong>(1 << 28);
    default:
      return to.value<cl_uint>(1);
  }
}

cl_int describe_queue(cl_command_queue queue, cl_uint name, std::size_t room, void* place,
                      std::size_t* needed) {
  const reply to{room, place, needed};
  return name == CL_QUEUE_PROPERTIES ? to.value<cl_command_queue_properties>(0) : to.value(queue);
}

/// MOCK_COMPILER is "opaque" for one that makes no PTX, or "future" for one that reads an unknown register.
std::string binary_for(const mock_object& device) {
  const char* const wish = std::getenv("MOCK_COMPILER");
  const std::string compiler = wish != nullptr ? wish : "";
  if (compiler == "opaque") return "machine code";
  return std::string{".version 8.6\n.target "} + (device.is("hopper") ? "sm_90" : "sm_80") +
         "\n.entry mock()\n{\nmov.b32 %r1, " + (compiler == "future" ? "%envreg12" : "%envreg6") + ";\n}\n";
}

cl_int describe_program(cl_program program, cl_uint name, std::size_t room, void* place,
                        std::size_t* needed) {
  const std::string binary = binary_for(*reinterpret_cast<const mock_object*>(program));
  // As NVIDIA's does, it ends with a zero.
  if (name == CL_PROGRAM_BINARY_SIZES) return reply{room, place, needed}.value(binary.size() + 1);
  if (name != CL_PROGRAM_BINARIES) return CL_INVALID_VALUE;
  return reply{binary.size() + 1, *static_cast<void**>(place), nullptr}.text(binary);
}

template <int Change, class Handle>
cl_int count_hold(Handle /*handle*/) {
  mock_context_holds += Change;
  return CL_SUCCESS;
}

template <class Handle>
Handle created_on(void* device, cl_int* status) {
  if (status != nullptr) *status = CL_SUCCESS;
  return reinterpret_cast<Handle>(device);
}

const cl_icd_dispatch* dispatch_table() {
  static const cl_icd_dispatch table = [] {
    const auto accept = [](auto /*handle*/) { return cl_int{CL_SUCCESS}; };
    cl_icd_dispatch made{};
    made.clGetPlatformInfo = describe_platform;
    made.clGetDeviceIDs = list_devices;
    made.clGetDeviceInfo = describe_device;
    made.clGetCommandQueueInfo = describe_queue;
    made.clCreateContext = [](auto, auto, const cl_device_id* devices, auto, auto, cl_int* status) {
      ++mock_contexts_made;
      ++mock_context_holds;
      return created_on<cl_context>(*devices, status);
    };
    made.clCreateProgramWithSource = [](cl_context context, auto, auto, auto, cl_int* status) {
      ++mock_context_holds;
      return created_on<cl_program>(context, status);
    };
    made.clBuildProgram = [](auto, auto, auto, auto, auto, auto) { return cl_int{CL_SUCCESS}; };
    made.clGetProgramInfo = describe_program;
    made.clCreateCommandQueue = [](auto, cl_device_id device, auto, cl_int* status) {
      return created_on<cl_command_queue>(device, status);
    };
    made.clRetainDevice = made.clReleaseDevice = accept;
    made.clRetainContext = count_hold<1>;
    made.clReleaseContext = count_hold<-1>;
    made.clRetainProgram = count_hold<1>;
    made.clReleaseProgram = count_hold<-1>;
    made.clRetainCommandQueue = made.clReleaseCommandQueue = accept;
    return made;
  }();
  return &table;
}

}  // namespace

void* clGetExtensionFunctionAddress(const char* name) {
  if (std::strcmp(name, "clIcdGetPlatformIDsKHR") == 0) return reinterpret_cast<void*>(list_platforms);
  return std::strcmp(name, "clGetPlatformInfo") == 0 ? reinterpret_cast<void*>(describe_platform) : nullptr;
}
