#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "gblas/runtime/queue_state.hpp"
#include "gblas/views/operand.hpp"

namespace gblas::detail {

enum class access { read, write, read_write, host };

/// Where a checked operand lies in the allocation that it may share with others through sub-buffers.
struct buffer_place {
  /// Null for an empty operand.
  cl_mem allocation = nullptr;
  /// The buffer's first byte within the allocation.
  int64_t origin = 0;
  /// OpenCL aligns buffers to 128 bytes, but may use the user's own memory where it lies.
  bool is_aligned = true;
};

inline void check_buffer_flags(std::string_view routine, std::string_view name, cl_mem_flags flags,
                               access use) {
  if ((use == access::read || use == access::read_write) && (flags & CL_MEM_WRITE_ONLY) != 0) {
    fail(routine, ": ", name, " is read, but its buffer is CL_MEM_WRITE_ONLY");
  }
  if ((use == access::write || use == access::read_write) && (flags & CL_MEM_READ_ONLY) != 0) {
    fail(routine, ": ", name, " is written, but its buffer is CL_MEM_READ_ONLY");
  }
}

/// Returns the bytes from the first element to the last.
inline aligned_copies::byte_range check_bounds(std::string_view routine, std::string_view name,
                                               const matrix_operand& a) {
  const int64_t first = saturating_add(a.shape.offset, a.batch.lowest_shift());
  if (first < 0) fail(routine, ": ", name, " reaches element ", first, ", before the start of its buffer");
  const int64_t last_of_base = offset_of(a.shape, a.shape.rows - 1, a.shape.cols - 1);
  const int64_t last = saturating_add(last_of_base, a.batch.highest_shift());
  if (last_of_base == largest_integer || last == largest_integer) {
    fail(routine, ": ", name, " is so large that its offsets overflow 64 bits");
  }
  const auto bytes = static_cast<int64_t>(query<std::size_t>(clGetMemObjectInfo, a.buffer, CL_MEM_SIZE));
  if (saturating_multiply(last + 1, a.element_bytes) > bytes)
    fail(routine, ": ", name, " needs ", last + 1, " elements but its buffer holds ",
         bytes / a.element_bytes);
  return {static_cast<std::size_t>(first * a.element_bytes),
          static_cast<std::size_t>((last + 1) * a.element_bytes)};
}

/// Throws invalid_argument unless the queue may use the whole operand in this way.
inline buffer_place check_buffer(std::string_view routine, const queue_state& q, std::string_view name,
                                 const matrix_operand& a, access use) {
  q.stream.misaligned_buffers().begin_check();
  if (a.empty()) return {};
  if (a.buffer == nullptr) fail(routine, ": ", name, " has a null buffer");
  if (query<cl_context>(clGetMemObjectInfo, a.buffer, CL_MEM_CONTEXT) != q.context()) {
    fail(routine, ": ", name, "'s buffer belongs to another context than the queue");
  }
  const aligned_copies::byte_range cells = check_bounds(routine, name, a);
  const auto flags = query<cl_mem_flags>(clGetMemObjectInfo, a.buffer, CL_MEM_FLAGS);
  if (q.checks_buffer_flags) check_buffer_flags(routine, name, flags, use);

  buffer_place place{.allocation = a.buffer};
  if (auto* const parent = query<cl_mem>(clGetMemObjectInfo, a.buffer, CL_MEM_ASSOCIATED_MEMOBJECT)) {
    place.allocation = parent;
    place.origin = static_cast<int64_t>(query<std::size_t>(clGetMemObjectInfo, a.buffer, CL_MEM_OFFSET));
  }
  if ((flags & CL_MEM_USE_HOST_PTR) != 0) {
    const auto address =
        reinterpret_cast<std::uintptr_t>(query<void*>(clGetMemObjectInfo, a.buffer, CL_MEM_HOST_PTR));
    place.is_aligned = address % 16 == 0;
    const bool splits_elements = address % static_cast<std::uintptr_t>(a.element_bytes) != 0;
    if (splits_elements && q.facts.is_cpu && use != access::host)
      q.stream.misaligned_buffers().add(a.buffer, cells, use != access::read);
  }
  return place;
}

}  // namespace gblas::detail
