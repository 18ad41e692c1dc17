#pragma once

// What a back end's errors mean to the drivers.

#include "gblas/backend/cuda/api.hpp"
#include "gblas/backend/opencl/api.hpp"
#include "gblas/core/error.hpp"

namespace gblas::detail {

/// Drivers differ in how they say that a kernel is too large for its work-group.
inline bool may_need_smaller_groups(const error& failure) {
  if (const auto* const on_cuda = dynamic_cast<const cuda_error*>(&failure))
    return on_cuda->code() == cu::launch_out_of_resources;
  const auto* const refused = dynamic_cast<const opencl_error*>(&failure);
  if (refused == nullptr) return dynamic_cast<const build_error*>(&failure) != nullptr;
  return refused->code() == CL_INVALID_WORK_GROUP_SIZE || refused->code() == CL_INVALID_WORK_ITEM_SIZE ||
         refused->code() == CL_OUT_OF_RESOURCES;
}

inline bool is_want_of_memory(const driver_error& failure) {
  if (dynamic_cast<const cuda_error*>(&failure) != nullptr) return failure.code() == cu::out_of_memory;
  return failure.code() == CL_MEM_OBJECT_ALLOCATION_FAILURE || failure.code() == CL_OUT_OF_HOST_MEMORY;
}

}  // namespace gblas::detail
