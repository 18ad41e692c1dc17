#pragma once

// The little of CUDA's driver interface that gblas calls, under names of its own, so that it needs no toolkit
// and CUDA's headers may come before or after it. tests/cuda compares it with cuda.h.

#include <cstddef>
#include <cstdint>

#include "gblas/core/error.hpp"
#include "gblas/core/libraries.hpp"

struct CUstream_st;

namespace gblas::detail::cu {

using status = int;
using address = unsigned long long;
using stream = CUstream_st*;
/// A context, module, function, event, graph, graph's node or user object.
using handle = void*;

inline constexpr status out_of_memory = 2;
inline constexpr status invalid_ptx = 218;
inline constexpr status launch_out_of_resources = 701;

/// Another handle for the null stream.
inline constexpr std::uintptr_t legacy_stream = 1;
inline constexpr unsigned untimed_event = 2;
inline constexpr int relaxed_capture = 2;
inline constexpr unsigned host_memory = 1;
inline constexpr unsigned device_memory = 2;
inline constexpr int shared_bytes_of_function = 1;
inline constexpr unsigned unsynchronised_destructor = 1;
inline constexpr unsigned move_user_object = 1;
inline constexpr int allocation_node = 10;
inline constexpr int swizzle_of_128_bytes = 3;

enum class pointer_fact : int {
  memory_type = 2,
  is_managed = 8,
  device = 9,
  range_start = 11,
  range_size = 12
};
enum class jit_option : int { most_registers = 0, error_log = 5, error_log_bytes = 6 };
enum stream_kind : unsigned { blocking_stream, non_blocking_stream };
enum class launch_option : int { cluster_size = 4, overlap = 6 };

struct launch_attribute {
  launch_option option;
  alignas(8) unsigned value[16];
};

struct launch_config {
  unsigned groups[3];
  unsigned group_size[3];
  unsigned dynamic_shared_bytes;
  cu::stream stream;
  launch_attribute* attributes;
  unsigned attribute_count;
};

struct rectangle_side {
  std::size_t byte = 0;
  std::size_t line = 0;
  unsigned memory_type = 0;
  const void* host = nullptr;
  address device = 0;
  handle array = nullptr;
  std::size_t pitch = 0;
};

struct rectangle_copy {
  rectangle_side from;
  rectangle_side to;
  std::size_t line_bytes;
  std::size_t lines;
};

struct tensor_map {
  alignas(128) std::uint64_t words[16];
};

struct graph_allocation {
  int pool_kind[3];
  int device;
  std::uint64_t unread[11];
  std::size_t bytes;
  address start;
};

inline void* library() {
#ifdef _WIN32
  constexpr const char* name = "nvcuda.dll";
#else
  constexpr const char* name = "libcuda.so.1";
#endif
  static void* const loaded = sizeof(void*) == sizeof(address) ? load_library(name) : nullptr;
  if (loaded == nullptr) fail<unsupported>("there is no CUDA driver: ", name, " cannot be loaded");
  return loaded;
}

inline void* find(const char* name) {
  void* const found = address_in(library(), name);
  if (found == nullptr)
    fail<unsupported>("the CUDA driver lacks ", name, ": gblas needs that of CUDA 12.0 or later");
  return found;
}

GBLAS_NOINLINE inline std::string describe(status code) {
  const char* name = nullptr;
  reinterpret_cast<status (*)(status, const char**)>(find("cuGetErrorName"))(code, &name);
  return text(name != nullptr ? name : "CUDA error", " (", code, ")");
}

[[noreturn]] GBLAS_NOINLINE inline void raise(status code, const char* call) {
  throw cuda_error(text(call, " failed: ", describe(code)), code);
}

/// One of the driver's functions. Calling it throws if it fails.
template <class... Parameters>
struct function {
  function(const char* symbol)
      : name(symbol), unchecked(reinterpret_cast<status (*)(Parameters...)>(find(symbol))) {}

  void operator()(Parameters... arguments) const {
    if (const status code = unchecked(arguments...); code != 0) raise(code, name);
  }

  const char* name;
  status (*unchecked)(Parameters...);
};

struct driver {
  function<unsigned> init = "cuInit";
  function<int*> version = "cuDriverGetVersion";
  function<int*> count_devices = "cuDeviceGetCount";
  function<int*, int> get_device = "cuDeviceGet";
  function<char*, int, int> device_name = "cuDeviceGetName";
  function<char*, int> device_uuid = "cuDeviceGetUuid_v2";

  function<handle*, int> retain_primary_context = "cuDevicePrimaryCtxRetain";
  function<handle, unsigned long long*> context_id = "cuCtxGetId";
  function<handle*> current_context = "cuCtxGetCurrent";
  function<handle> push_context = "cuCtxPushCurrent_v2";
  function<handle*> pop_context = "cuCtxPopCurrent_v2";

  function<address*, std::size_t> allocate = "cuMemAlloc_v2";
  function<address> release = "cuMemFree_v2";
  function<void**, std::size_t> allocate_pinned = "cuMemAllocHost_v2";
  function<void*> release_pinned = "cuMemFreeHost";
  function<unsigned, const pointer_fact*, void**, address> pointer_facts = "cuPointerGetAttributes";
  function<address, unsigned, std::size_t, stream> fill = "cuMemsetD32Async";
  function<address, address, std::size_t, stream> copy = "cuMemcpyDtoDAsync_v2";
  function<address, const void*, std::size_t, stream> write = "cuMemcpyHtoDAsync_v2";
  function<void*, address, std::size_t, stream> read = "cuMemcpyDtoHAsync_v2";
  function<const rectangle_copy*, stream> copy_rectangle = "cuMemcpy2DAsync_v2";

  function<handle*, const void*, unsigned, jit_option*, void**> load_module = "cuModuleLoadDataEx";
  function<handle*, handle, const char*> find_function = "cuModuleGetFunction";
  function<int*, int, handle> function_fact = "cuFuncGetAttribute";
  function<tensor_map*, unsigned, unsigned, void*, const std::uint64_t*, const std::uint64_t*,
           const unsigned*, const unsigned*, int, int, int, int>
      make_tensor_map = "cuTensorMapEncodeTiled";
  function<const launch_config*, handle, const void**, void**> launch = "cuLaunchKernelEx";

  function<stream*, unsigned> create_stream = "cuStreamCreate";
  function<stream> destroy_stream = "cuStreamDestroy_v2";
  function<stream, handle*> stream_context = "cuStreamGetCtx";
  function<stream> finish = "cuStreamSynchronize";

  function<handle*, unsigned> create_event = "cuEventCreate";
  function<handle> destroy_event = "cuEventDestroy_v2";
  function<handle, stream> record_event = "cuEventRecord";
  function<stream, handle, unsigned> follow_event = "cuStreamWaitEvent";
  function<handle> await_event = "cuEventSynchronize";
  function<float*, handle, handle> milliseconds_between = "cuEventElapsedTime";

  function<int*> exchange_capture_mode = "cuThreadExchangeStreamCaptureMode";
  function<stream, int*, std::uint64_t*, handle*, void*, void*> capture_facts = "cuStreamGetCaptureInfo_v2";
  function<stream, int> begin_capture = "cuStreamBeginCapture_v2";
  function<stream, handle*> end_capture = "cuStreamEndCapture";
  function<handle, handle*, std::size_t*> list_nodes = "cuGraphGetNodes";
  function<handle, int*> node_kind = "cuGraphNodeGetType";
  function<handle, graph_allocation*> allocation_of_node = "cuGraphMemAllocNodeGetParams";
  function<handle*, handle, unsigned long long> instantiate = "cuGraphInstantiateWithFlags";
  function<handle, stream> launch_graph = "cuGraphLaunch";
  function<handle> destroy_graph = "cuGraphDestroy";
  function<handle> destroy_instance = "cuGraphExecDestroy";
  function<handle*, void*, void (*)(void*), unsigned, unsigned> create_user_object = "cuUserObjectCreate";
  function<handle, unsigned> release_user_object = "cuUserObjectRelease";
  function<handle, handle, unsigned, unsigned> give_user_object = "cuGraphRetainUserObject";
};

/// Throws unsupported if there is none.
inline const driver& loaded_driver() {
  static const driver functions;
  return functions;
}

}  // namespace gblas::detail::cu
