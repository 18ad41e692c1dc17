// Only compiled. gblas's header stands beside CUDA's, and what api.hpp declares by itself agrees with cuda.h.

#include <cstddef>
#include <gblas/backend/cuda/api.hpp>
#include <gblas/cuda.hpp>
#include <gblas/kernels/common/tensor.hpp>
#include <type_traits>

#include <cuda.h>
#include <cudaTypedefs.h>
#include <cuda_runtime.h>

void takes_cudas_types(cudaStream_t of_runtime, CUstream of_driver, void* untyped, CUdeviceptr address,
                       const float* pointer) {
  using gblas::cuda::make_queue;
  gblas::queue q = make_queue({.device = 1, .stream = of_runtime});
  q = make_queue({.stream = of_driver});
  q = make_queue({.stream = untyped});
  q = make_queue({.stream = nullptr});
  q = make_queue({.stream = 0});
  q = make_queue({.stream = cudaStreamPerThread});
  cudaStreamSynchronize(gblas::cuda::stream_of(q));
  const gblas::vector_view<const float> x{gblas::device_pointer{pointer}, {.size = 4}};
  const gblas::vector_view<float> y{gblas::device_pointer{address}, {.size = 4}};
  gblas::copy(q, x, y);
}

static_assert(!std::is_convertible_v<cudaEvent_t, gblas::cuda::optional_stream>);
static_assert(!std::is_convertible_v<int, gblas::cuda::optional_stream>);

namespace gblas::detail::cu {

static_assert(std::is_same_v<address, CUdeviceptr>);
static_assert(std::is_same_v<stream, CUstream>);

#define SAME_VALUE(ours, theirs) static_assert(static_cast<int>(ours) == static_cast<int>(theirs))

SAME_VALUE(out_of_memory, CUDA_ERROR_OUT_OF_MEMORY);
SAME_VALUE(invalid_ptx, CUDA_ERROR_INVALID_PTX);
SAME_VALUE(launch_out_of_resources, CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES);
SAME_VALUE(untimed_event, CU_EVENT_DISABLE_TIMING);
SAME_VALUE(relaxed_capture, CU_STREAM_CAPTURE_MODE_RELAXED);
SAME_VALUE(host_memory, CU_MEMORYTYPE_HOST);
SAME_VALUE(device_memory, CU_MEMORYTYPE_DEVICE);
SAME_VALUE(shared_bytes_of_function, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
SAME_VALUE(unsynchronised_destructor, CU_USER_OBJECT_NO_DESTRUCTOR_SYNC);
SAME_VALUE(move_user_object, CU_GRAPH_USER_OBJECT_MOVE);
SAME_VALUE(allocation_node, CU_GRAPH_NODE_TYPE_MEM_ALLOC);
SAME_VALUE(swizzle_of_128_bytes, CU_TENSOR_MAP_SWIZZLE_128B);
SAME_VALUE(tensor_element::any_16_bits, CU_TENSOR_MAP_DATA_TYPE_UINT16);
SAME_VALUE(tensor_element::float_as_tf32, CU_TENSOR_MAP_DATA_TYPE_TFLOAT32);
SAME_VALUE(pointer_fact::memory_type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE);
SAME_VALUE(pointer_fact::is_managed, CU_POINTER_ATTRIBUTE_IS_MANAGED);
SAME_VALUE(pointer_fact::device, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL);
SAME_VALUE(pointer_fact::range_start, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR);
SAME_VALUE(pointer_fact::range_size, CU_POINTER_ATTRIBUTE_RANGE_SIZE);
SAME_VALUE(jit_option::most_registers, CU_JIT_MAX_REGISTERS);
SAME_VALUE(jit_option::error_log, CU_JIT_ERROR_LOG_BUFFER);
SAME_VALUE(jit_option::error_log_bytes, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES);
SAME_VALUE(blocking_stream, CU_STREAM_DEFAULT);
SAME_VALUE(non_blocking_stream, CU_STREAM_NON_BLOCKING);
SAME_VALUE(launch_option::cluster_size, CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION);
SAME_VALUE(launch_option::overlap, CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION);

#define SAME_PLACE(Ours, ours, Theirs, theirs) static_assert(offsetof(Ours, ours) == offsetof(Theirs, theirs))

static_assert(sizeof(launch_attribute) == sizeof(CUlaunchAttribute));
SAME_PLACE(launch_attribute, option, CUlaunchAttribute, id);
SAME_PLACE(launch_attribute, value[0], CUlaunchAttribute, value.programmaticStreamSerializationAllowed);
SAME_PLACE(launch_attribute, value[0], CUlaunchAttribute, value.clusterDim.x);
SAME_PLACE(launch_attribute, value[2], CUlaunchAttribute, value.clusterDim.z);

static_assert(sizeof(launch_config) == sizeof(CUlaunchConfig));
SAME_PLACE(launch_config, groups[0], CUlaunchConfig, gridDimX);
SAME_PLACE(launch_config, groups[2], CUlaunchConfig, gridDimZ);
SAME_PLACE(launch_config, group_size[0], CUlaunchConfig, blockDimX);
SAME_PLACE(launch_config, group_size[2], CUlaunchConfig, blockDimZ);
SAME_PLACE(launch_config, dynamic_shared_bytes, CUlaunchConfig, sharedMemBytes);
SAME_PLACE(launch_config, stream, CUlaunchConfig, hStream);
SAME_PLACE(launch_config, attributes, CUlaunchConfig, attrs);
SAME_PLACE(launch_config, attribute_count, CUlaunchConfig, numAttrs);

static_assert(sizeof(rectangle_copy) == sizeof(CUDA_MEMCPY2D));
SAME_PLACE(rectangle_copy, from.byte, CUDA_MEMCPY2D, srcXInBytes);
SAME_PLACE(rectangle_copy, from.line, CUDA_MEMCPY2D, srcY);
SAME_PLACE(rectangle_copy, from.memory_type, CUDA_MEMCPY2D, srcMemoryType);
SAME_PLACE(rectangle_copy, from.host, CUDA_MEMCPY2D, srcHost);
SAME_PLACE(rectangle_copy, from.device, CUDA_MEMCPY2D, srcDevice);
SAME_PLACE(rectangle_copy, from.array, CUDA_MEMCPY2D, srcArray);
SAME_PLACE(rectangle_copy, from.pitch, CUDA_MEMCPY2D, srcPitch);
SAME_PLACE(rectangle_copy, to.byte, CUDA_MEMCPY2D, dstXInBytes);
SAME_PLACE(rectangle_copy, to.pitch, CUDA_MEMCPY2D, dstPitch);
SAME_PLACE(rectangle_copy, line_bytes, CUDA_MEMCPY2D, WidthInBytes);
SAME_PLACE(rectangle_copy, lines, CUDA_MEMCPY2D, Height);

static_assert(sizeof(graph_allocation) == sizeof(CUDA_MEM_ALLOC_NODE_PARAMS));
SAME_PLACE(graph_allocation, device, CUDA_MEM_ALLOC_NODE_PARAMS, poolProps.location.id);
SAME_PLACE(graph_allocation, bytes, CUDA_MEM_ALLOC_NODE_PARAMS, bytesize);
SAME_PLACE(graph_allocation, start, CUDA_MEM_ALLOC_NODE_PARAMS, dptr);

/// Whether a caller and the driver would read an argument, and what it points to, in the same way.
template <class Ours, class Theirs>
constexpr bool is_passed_alike() {
  if constexpr (std::is_void_v<Ours> || std::is_same_v<Ours, Theirs>) {
    return true;
  } else if constexpr (std::is_pointer_v<Ours> && std::is_pointer_v<Theirs>) {
    return is_passed_alike<std::remove_pointer_t<Ours>, std::remove_pointer_t<Theirs>>();
  } else {
    return std::is_pointer_v<Ours> == std::is_pointer_v<Theirs> && sizeof(Ours) == sizeof(Theirs);
  }
}

template <>
constexpr bool is_passed_alike<char, CUuuid>() {
  return true;
}

template <class Ours, class Theirs>
constexpr bool is_called_alike = false;
template <class... Ours, class... Theirs>
constexpr bool is_called_alike<function<Ours...>, CUresult (*)(Theirs...)> =
    (is_passed_alike<Ours, Theirs>() && ...);

#define SAME_CALL(ours, theirs) static_assert(is_called_alike<decltype(driver::ours), decltype(&theirs)>)

SAME_CALL(init, cuInit);
SAME_CALL(version, cuDriverGetVersion);
SAME_CALL(count_devices, cuDeviceGetCount);
SAME_CALL(get_device, cuDeviceGet);
SAME_CALL(device_name, cuDeviceGetName);
SAME_CALL(device_uuid, cuDeviceGetUuid_v2);
SAME_CALL(retain_primary_context, cuDevicePrimaryCtxRetain);
SAME_CALL(context_id, cuCtxGetId);
SAME_CALL(current_context, cuCtxGetCurrent);
SAME_CALL(push_context, cuCtxPushCurrent_v2);
SAME_CALL(pop_context, cuCtxPopCurrent_v2);
SAME_CALL(allocate, cuMemAlloc_v2);
SAME_CALL(release, cuMemFree_v2);
SAME_CALL(allocate_pinned, cuMemAllocHost_v2);
SAME_CALL(release_pinned, cuMemFreeHost);
SAME_CALL(pointer_facts, cuPointerGetAttributes);
SAME_CALL(fill, cuMemsetD32Async);
SAME_CALL(copy, cuMemcpyDtoDAsync_v2);
SAME_CALL(write, cuMemcpyHtoDAsync_v2);
SAME_CALL(read, cuMemcpyDtoHAsync_v2);
SAME_CALL(copy_rectangle, cuMemcpy2DAsync_v2);
SAME_CALL(load_module, cuModuleLoadDataEx);
SAME_CALL(find_function, cuModuleGetFunction);
SAME_CALL(function_fact, cuFuncGetAttribute);
SAME_CALL(make_tensor_map, cuTensorMapEncodeTiled);
SAME_CALL(launch, cuLaunchKernelEx);
SAME_CALL(create_stream, cuStreamCreate);
SAME_CALL(destroy_stream, cuStreamDestroy_v2);
SAME_CALL(stream_context, cuStreamGetCtx);
SAME_CALL(finish, cuStreamSynchronize);
SAME_CALL(create_event, cuEventCreate);
SAME_CALL(destroy_event, cuEventDestroy_v2);
SAME_CALL(record_event, cuEventRecord);
SAME_CALL(follow_event, cuStreamWaitEvent);
SAME_CALL(await_event, cuEventSynchronize);
SAME_CALL(milliseconds_between, cuEventElapsedTime);
SAME_CALL(exchange_capture_mode, cuThreadExchangeStreamCaptureMode);
SAME_CALL(begin_capture, cuStreamBeginCapture_v2);
SAME_CALL(end_capture, cuStreamEndCapture);
SAME_CALL(list_nodes, cuGraphGetNodes);
SAME_CALL(node_kind, cuGraphNodeGetType);
SAME_CALL(allocation_of_node, cuGraphMemAllocNodeGetParams);
SAME_CALL(instantiate, cuGraphInstantiateWithFlags);
SAME_CALL(launch_graph, cuGraphLaunch);
SAME_CALL(destroy_graph, cuGraphDestroy);
SAME_CALL(destroy_instance, cuGraphExecDestroy);
SAME_CALL(create_user_object, cuUserObjectCreate);
SAME_CALL(release_user_object, cuUserObjectRelease);
SAME_CALL(give_user_object, cuGraphRetainUserObject);
// CUDA 13's header declares only a later version of this one.
static_assert(is_called_alike<decltype(driver::capture_facts), PFN_cuStreamGetCaptureInfo_v11030>);

}  // namespace gblas::detail::cu
