#pragma once

#include <cstring>
#include <memory>

#include "device.hpp"

namespace test {

enum class pointer_kind { svm, device_usm, shared_usm, cuda };

/// Memory as a user of that interface gets it, or null if the queue has none.
inline std::shared_ptr<void> allocate_pointer(gblas::queue& q, pointer_kind kind, std::size_t bytes) {
  using namespace gblas::detail;
  if (test::is_on_cuda() != (kind == pointer_kind::cuda)) return {};
  if (kind == pointer_kind::cuda) {
    const auto owner = std::make_shared<gblas::vector<std::byte>>(q, bytes);
    return {owner, owner->data()};
  }
  cl_context context = q.context()();
  cl_device_id device = q.device()();
  void* address = nullptr;
  if (kind == pointer_kind::svm) {
    constexpr cl_device_info svm_capabilities = 0x1053;
    cl_bitfield svm = 0;
    clGetDeviceInfo(device, svm_capabilities, sizeof svm, &svm, nullptr);
    if (svm == 0) return {};
    using allocator = void*(cl_context, cl_mem_flags, std::size_t, cl_uint);
    address =
        reinterpret_cast<allocator*>(address_in_opencl("clSVMAlloc"))(context, CL_MEM_READ_WRITE, bytes, 0);
  } else {
    if (!has_extension(device, "cl_intel_unified_shared_memory")) return {};
    void* (*allocate)(cl_context, cl_device_id, const void*, std::size_t, cl_uint, cl_int*) = nullptr;
    find_extension(allocate, device,
                   kind == pointer_kind::device_usm ? "clDeviceMemAllocINTEL" : "clSharedMemAllocINTEL");
    address = allocate(context, device, nullptr, bytes, 0, nullptr);
  }
  if (address == nullptr) fail<gblas::error>("the driver has no memory at a pointer");
  return {address, [=, &q](void*) {
            q.finish();
            if (kind == pointer_kind::svm)
              return reinterpret_cast<void (*)(cl_context, void*)>(address_in_opencl("clSVMFree"))(context,
                                                                                                   address);
            cl_int (*release)(cl_context, void*) = nullptr;
            find_extension(release, device, "clMemFreeINTEL");
            release(context, address);
          }};
}

}  // namespace test
