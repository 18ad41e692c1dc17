#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "gblas/backend/opencl/api.hpp"
#include "gblas/core/containers.hpp"
#include "gblas/core/error.hpp"

namespace gblas::detail {

inline std::string_view status_name(cl_int status) {
#define GBLAS_STATUS_CASE(name) \
  case name:                    \
    return #name
  switch (status) {
    GBLAS_STATUS_CASE(CL_DEVICE_NOT_FOUND);
    GBLAS_STATUS_CASE(CL_DEVICE_NOT_AVAILABLE);
    GBLAS_STATUS_CASE(CL_COMPILER_NOT_AVAILABLE);
    GBLAS_STATUS_CASE(CL_MEM_OBJECT_ALLOCATION_FAILURE);
    GBLAS_STATUS_CASE(CL_OUT_OF_RESOURCES);
    GBLAS_STATUS_CASE(CL_OUT_OF_HOST_MEMORY);
    GBLAS_STATUS_CASE(CL_PROFILING_INFO_NOT_AVAILABLE);
    GBLAS_STATUS_CASE(CL_BUILD_PROGRAM_FAILURE);
    GBLAS_STATUS_CASE(CL_MISALIGNED_SUB_BUFFER_OFFSET);
    GBLAS_STATUS_CASE(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    GBLAS_STATUS_CASE(CL_INVALID_VALUE);
    GBLAS_STATUS_CASE(CL_INVALID_PLATFORM);
    GBLAS_STATUS_CASE(CL_INVALID_DEVICE);
    GBLAS_STATUS_CASE(CL_INVALID_CONTEXT);
    GBLAS_STATUS_CASE(CL_INVALID_QUEUE_PROPERTIES);
    GBLAS_STATUS_CASE(CL_INVALID_COMMAND_QUEUE);
    GBLAS_STATUS_CASE(CL_INVALID_MEM_OBJECT);
    GBLAS_STATUS_CASE(CL_INVALID_BINARY);
    GBLAS_STATUS_CASE(CL_INVALID_BUILD_OPTIONS);
    GBLAS_STATUS_CASE(CL_INVALID_KERNEL_NAME);
    GBLAS_STATUS_CASE(CL_INVALID_ARG_SIZE);
    GBLAS_STATUS_CASE(CL_INVALID_KERNEL_ARGS);
    GBLAS_STATUS_CASE(CL_INVALID_WORK_GROUP_SIZE);
    GBLAS_STATUS_CASE(CL_INVALID_WORK_ITEM_SIZE);
    GBLAS_STATUS_CASE(CL_INVALID_EVENT_WAIT_LIST);
    GBLAS_STATUS_CASE(CL_INVALID_EVENT);
    GBLAS_STATUS_CASE(CL_INVALID_OPERATION);
    GBLAS_STATUS_CASE(CL_INVALID_BUFFER_SIZE);
    GBLAS_STATUS_CASE(CL_INVALID_GLOBAL_WORK_SIZE);
    default:
      return "OpenCL error";
  }
#undef GBLAS_STATUS_CASE
}

// Out of line, so that check() is inlined.
[[noreturn]] GBLAS_NOINLINE inline void raise_status(cl_int status, std::string_view call) {
  throw opencl_error(text(call, " failed: ", status_name(status), " (", status, ")"), status);
}

inline void check(cl_int status, std::string_view call) {
  if (status != CL_SUCCESS) raise_status(status, call);
}

/// Calls one of the functions that return a new object and take a status last, and owns the result.
template <class Handle, class Function, class... Arguments>
Handle create(std::string_view call, Function function, Arguments... arguments) {
  cl_int status = CL_SUCCESS;
  const auto object = function(arguments..., &status);
  check(status, call);
  return Handle{object, false};
}

// The queries take a clGet*Info function, the object and the property's name.

template <class Value, class Function, class Object>
Value query(Function function, Object object, cl_uint name) {
  Value value{};
  // NOLINTNEXTLINE(bugprone-sizeof-expression): handles are pointers
  check(function(object, name, sizeof(Value), &value, nullptr), "an OpenCL query");
  return value;
}

template <class Value, class Function, class Object>
fixed_list<Value> query_list(Function function, Object object, cl_uint name) {
  std::size_t bytes = 0;
  check(function(object, name, 0, nullptr, &bytes), "an OpenCL query");
  // NOLINTNEXTLINE(bugprone-sizeof-expression): handles are pointers
  fixed_list<Value> values(bytes / sizeof(Value));
  if (bytes > 0) check(function(object, name, bytes, values.begin(), nullptr), "an OpenCL query");
  return values;
}

template <class Function, class Object>
std::string query_text(Function function, Object object, cl_uint name) {
  const fixed_list<char> letters = query_list<char>(function, object, name);
  const std::string_view whole{letters.begin(), letters.size()};
  return std::string{whole.substr(0, whole.find('\0'))};
}

}  // namespace gblas::detail
