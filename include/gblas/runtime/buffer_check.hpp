#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "gblas/runtime/queue_state.hpp"
#include "gblas/views/operand.hpp"

namespace gblas::detail {

/// Where a checked operand's buffer lies.
struct buffer_place {
  /// See memory_facts. Null for an empty operand.
  memory origin{};
  /// OpenCL aligns buffers to 128 bytes, but may use the user's own memory where it lies.
  bool is_aligned = true;

  [[nodiscard]] bool shares_allocation_with(const buffer_place& other) const {
    return origin && origin.start() == other.origin.start();
  }
};

inline void check_buffer_flags(std::string_view routine, std::string_view name, const memory_facts& buffer,
                               access use) {
  if ((use == access::read || use == access::read_write) && !buffer.is_readable) {
    fail(routine, ": ", name, " is read, but its buffer is CL_MEM_WRITE_ONLY");
  }
  if ((use == access::write || use == access::read_write) && !buffer.is_writable) {
    fail(routine, ": ", name, " is written, but its buffer is CL_MEM_READ_ONLY");
  }
}

/// Returns the bytes from the first element to the last.
inline byte_range check_bounds(std::string_view routine, std::string_view name, const matrix_operand& a,
                               int64_t bytes) {
  // Messages count from the user's pointer.
  const int64_t lead = a.data.is_pointer() ? a.data.lead_bytes() / a.format.bytes : 0;
  const int64_t first = saturating_add(a.shape.offset, a.batch.lowest_shift());
  if (first < lead)
    fail(routine, ": ", name, " reaches element ", first - lead, ", before the start of its buffer");
  const int64_t last_of_base = offset_of(a.shape, a.shape.rows - 1, a.shape.cols - 1);
  const int64_t last = saturating_add(last_of_base, a.batch.highest_shift());
  if (last_of_base == largest_integer || last == largest_integer) {
    fail(routine, ": ", name, " is so large that its offsets overflow 64 bits");
  }
  if (saturating_multiply(last + 1, a.format.bytes) > bytes)
    fail(routine, ": ", name, " needs ", last + 1 - lead, " elements but its buffer holds ",
         bytes / a.format.bytes - lead);
  return {first * a.format.bytes, (last + 1) * a.format.bytes};
}

inline void check_alignment(std::string_view routine, std::string_view name, const matrix_operand& a) {
  // Larger types are structs of 64-bit numbers.
  const int needed = a.format.bytes > 16 ? 8 : a.format.bytes;
  if (const std::uintptr_t past = a.data.address() & static_cast<std::uintptr_t>(needed - 1); past != 0)
    fail(routine, ": ", name, "'s pointer is misaligned: it lies ", past, " bytes past a multiple of ",
         needed);
}

/// Throws invalid_argument unless the queue may use the whole operand in this way.
inline buffer_place check_buffer(std::string_view routine, const queue_state& q, std::string_view name,
                                 const matrix_operand& a, access use) {
  if (a.empty()) return {};
  if (!a.data) fail(routine, ": ", name, " has a null buffer");
  const memory_facts buffer = q.device->inspect(a.data);
  if (buffer.refusal != nullptr) fail(routine, ": ", name, buffer.refusal);
  const byte_range cells = check_bounds(routine, name, a, buffer.bytes);
  if (q.checks_buffer_flags) check_buffer_flags(routine, name, buffer, use);
  if (a.data.is_pointer()) {
    if (use != access::host) check_alignment(routine, name, a);
    return {buffer.origin, a.data.address() % 16 == 0};
  }
  if (buffer.host_address == 0) return {buffer.origin};

  const bool splits_elements = buffer.host_address % static_cast<std::uintptr_t>(a.format.bytes) != 0;
  if (splits_elements && q.facts.is_cpu && use != access::host)
    q.device->realign(a.data, a.batch.on_device() != nullptr ? byte_range{0, buffer.bytes} : cells,
                      use != access::read);
  return {buffer.origin, buffer.host_address % 16 == 0};
}

}  // namespace gblas::detail
