#pragma once

#include <cstddef>
#include <cstdint>

#include "gblas/backend/command.hpp"
#include "gblas/backend/opencl/ordered_queue.hpp"
#include "gblas/core/libraries.hpp"

namespace gblas::detail {

inline bool has_extension(cl_device_id device, std::string_view name) {
  return text(" ", query_text(clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS), " ")
             .find(text(" ", name, " ")) != std::string::npos;
}

template <class Function>
void find_extension(Function*& found, cl_device_id device, const char* name) {
  found = reinterpret_cast<Function*>(clGetExtensionFunctionAddressForPlatform(
      query<cl_platform_id>(clGetDeviceInfo, device, CL_DEVICE_PLATFORM), name));
}

/// Pointers on an OpenCL device: Intel's USM, which the driver knows when it is asked, and else SVM, which
/// OpenCL cannot tell from any other address.
class opencl_pointers {
 public:
  opencl_pointers(cl_context context, cl_device_id device) : context_(context), device_(device) {}

  memory_facts inspect(memory place) {
    if (const cl_uint type = usm_type(place); type != unknown_usm) {
      if (type == device_usm && usm_fact<cl_device_id>(place, usm_device) != device_)
        return {" is in the memory of another device than the queue's"};
      return facts_of_pointer(place, usm_fact<std::uintptr_t>(place, usm_base),
                              usm_fact<std::size_t>(place, usm_size));
    }
    // One allocation that spans all addresses, so that overlaps still show.
    if (svm_.is_there()) return facts_of_pointer(place, 1, std::uint64_t{1} << 60);
    if (usm_.is_there()) return {" is at a pointer that is not USM of the queue's context"};
    fail<unsupported>("an operand is at a device_pointer, but ",
                      query_text(clGetDeviceInfo, device_, CL_DEVICE_NAME), " has neither SVM nor USM");
  }

  void set_argument(cl_kernel kernel, cl_uint position, memory place) {
    // An empty operand's pointer has not been inspected.
    const functions& calls = functions_for(place);
    if (!calls.is_there())
      return check(clSetKernelArg(kernel, position, sizeof(cl_mem), nullptr), "clSetKernelArg");
    check(calls.set_argument(kernel, position, address_of(place)), "setting a kernel's pointer");
  }

  void fill(ordered_queue& queue, const fill_command& command) {
    queue.enqueue("filling at a pointer", false, functions_for(command.to).fill, address_of(command.to),
                  &command.word, sizeof command.word, static_cast<std::size_t>(command.bytes));
  }

  /// These functions have no form for rectangles, so each line is a command.
  void move_lines(ordered_queue& queue, memory place, const void* host, byte_lines lines, bool reads,
                  bool waits) {
    if (lines.pitch == lines.bytes) lines = {lines.bytes * lines.count};
    const auto copy = functions_for(place).copy;
    for (int64_t line = 0; line < lines.count; ++line) {
      void* const here = const_cast<char*>(static_cast<const char*>(host)) + line * lines.bytes;
      void* const there = address_of(place.plus(line * lines.pitch));
      // Now and then, so that the driver's list of commands stays short.
      const cl_bool blocking = waits && (line + 1 == lines.count || line % 1024 == 1023) ? CL_TRUE : CL_FALSE;
      queue.enqueue("copying at a pointer", false, copy, blocking, reads ? here : there, reads ? there : here,
                    static_cast<std::size_t>(lines.bytes));
    }
  }

 private:
  /// SVM's and USM's have the same parameters.
  struct functions {
    cl_int(CL_API_CALL* set_argument)(cl_kernel, cl_uint, const void*) = nullptr;
    cl_int(CL_API_CALL* copy)(cl_command_queue, cl_bool, void*, const void*, std::size_t, cl_uint,
                              const cl_event*, cl_event*) = nullptr;
    cl_int(CL_API_CALL* fill)(cl_command_queue, void*, const void*, std::size_t, std::size_t, cl_uint,
                              const cl_event*, cl_event*) = nullptr;

    [[nodiscard]] bool is_there() const {
      return set_argument != nullptr && copy != nullptr && fill != nullptr;
    }
  };

  // From cl_intel_unified_shared_memory.
  static constexpr cl_uint unknown_usm = 0x4196, device_usm = 0x4198;
  static constexpr cl_uint usm_kind = 0x419A, usm_base = 0x419B, usm_size = 0x419C, usm_device = 0x419D;

  static void* address_of(memory place) { return device_pointer{place.address()}.get(); }

  void look_up() {
    constexpr cl_device_info svm_capabilities = 0x1053;
    cl_bitfield svm = 0;
    if (clGetDeviceInfo(device_, svm_capabilities, sizeof svm, &svm, nullptr) == CL_SUCCESS && svm != 0) {
      svm_ = {reinterpret_cast<decltype(svm_.set_argument)>(address_in_opencl("clSetKernelArgSVMPointer")),
              reinterpret_cast<decltype(svm_.copy)>(address_in_opencl("clEnqueueSVMMemcpy")),
              reinterpret_cast<decltype(svm_.fill)>(address_in_opencl("clEnqueueSVMMemFill"))};
    }
    if (has_extension(device_, "cl_intel_unified_shared_memory")) {
      find_extension(usm_.set_argument, device_, "clSetKernelArgMemPointerINTEL");
      find_extension(usm_.copy, device_, "clEnqueueMemcpyINTEL");
      find_extension(usm_.fill, device_, "clEnqueueMemFillINTEL");
      if (usm_.is_there()) find_extension(ask_usm_, device_, "clGetMemAllocInfoINTEL");
    }
    has_looked_up_ = true;
  }

  template <class Value>
  Value usm_fact(memory place, cl_uint name) const {
    Value value{};
    // NOLINTNEXTLINE(bugprone-sizeof-expression): handles are pointers
    check(ask_usm_(context_, place.pointer(), name, sizeof(Value), &value, nullptr),
          "clGetMemAllocInfoINTEL");
    return value;
  }

  cl_uint usm_type(memory place) {
    if (!has_looked_up_) look_up();
    cl_uint type = unknown_usm;
    const bool is_known = ask_usm_ != nullptr && ask_usm_(context_, place.pointer(), usm_kind, sizeof type,
                                                          &type, nullptr) == CL_SUCCESS;
    return is_known ? type : unknown_usm;
  }

  const functions& functions_for(memory place) { return usm_type(place) != unknown_usm ? usm_ : svm_; }

  cl_context context_;
  cl_device_id device_;
  bool has_looked_up_ = false;
  functions svm_;
  functions usm_;
  cl_int(CL_API_CALL* ask_usm_)(cl_context, const void*, cl_uint, std::size_t, void*, std::size_t*) = nullptr;
};

}  // namespace gblas::detail
