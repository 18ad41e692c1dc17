#include "faults.hpp"

#include <dlfcn.h>

#include <optional>
#include <thread>
#include <utility>

#include "gblas/backend/opencl/checked.hpp"

namespace {

struct injection {
  test::fault kind;
  std::string part;
  int spared;
  std::vector<std::string> launched{};
};

std::optional<injection> active;

template <class Function>
Function* real(Function* /*ours*/, const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

}  // namespace

test::injected_fault::injected_fault(fault kind, std::string part, int spared) {
  active = {kind, std::move(part), spared};
}
test::injected_fault::~injected_fault() { active.reset(); }
const std::vector<std::string>& test::injected_fault::launched() { return active->launched; }

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
                      void(CL_CALLBACK* notify)(cl_program, void*), void* data) {
  if (active &&
      (active->kind == test::fault::failed_build || active->kind == test::fault::build_without_memory)) {
    const std::string source = gblas::detail::query_text(clGetProgramInfo, program, CL_PROGRAM_SOURCE);
    const std::size_t name = source.rfind("KERNEL(");
    if (name != std::string::npos && source.substr(name, 40).find(active->part) != std::string::npos) {
      if (active->kind == test::fault::build_without_memory) return CL_OUT_OF_HOST_MEMORY;
      options = "-Dplacement=@";
    }
  }
  return real(clBuildProgram, "clBuildProgram")(program, count, devices, options, notify, data);
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info name,
                                size_t bytes, void* value, size_t* needed) {
  const auto ask = real(clGetKernelWorkGroupInfo, "clGetKernelWorkGroupInfo");
  const cl_int status = ask(kernel, device, name, bytes, value, needed);
  if (active && active->kind == test::fault::too_much_local_memory && name == CL_KERNEL_LOCAL_MEM_SIZE)
    *static_cast<cl_ulong*>(value) = 1 << 30;
  return status;
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint axes, const size_t* offset,
                              const size_t* global, const size_t* local, cl_uint waits,
                              const cl_event* wait_list, cl_event* event) {
  if (active) {
    const std::string name = gblas::detail::query_text(clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME);
    if (name.find(active->part) != std::string::npos && active->spared-- <= 0) {
      if (active->kind == test::fault::failed_launch) return CL_OUT_OF_RESOURCES;
      if (active->kind == test::fault::no_memory) return CL_MEM_OBJECT_ALLOCATION_FAILURE;
      if (active->kind == test::fault::large_group_refused && *local > 16) return CL_INVALID_WORK_GROUP_SIZE;
      if (active->kind == test::fault::lone_item_is_slow && *local == 1)
        std::this_thread::sleep_for(std::chrono::milliseconds{20});
      if (active->kind == test::fault::wrong_answer)
        return clEnqueueMarkerWithWaitList(queue, waits, wait_list, event);
    }
    active->launched.push_back(name);
  }
  return real(clEnqueueNDRangeKernel, "clEnqueueNDRangeKernel")(queue, kernel, axes, offset, global, local,
                                                                waits, wait_list, event);
}
