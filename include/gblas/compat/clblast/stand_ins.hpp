#pragma once

#include <algorithm>
#include <complex>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "gblas/backend/opencl/checked.hpp"
#include "gblas/compat/common/operand.hpp"
#include "gblas/compat/common/queue_access.hpp"
#include "gblas/level1.hpp"

namespace gblas::detail::compat {

/// Gives some of a call's operands buffers of their own, so that no output overlaps another operand. The call
/// then reads all its inputs before it writes.
class stand_ins {
 public:
  /// `items` has each operand's batch.
  stand_ins(queue& q, std::span<operand> operands, std::span<const batch_layout> items) : q_(q) {
    // An output that is a vector is cheaper to copy than the inputs, and may overlap another output.
    for (std::size_t index = 0; index < operands.size(); ++index) {
      const bool is_vector =
          operands[index].is == operand::kind::vector || operands[index].is == operand::kind::scalars;
      if (operands[index].is_written() && is_vector && items[index].count() == 1)
        move_output(operands[index]);
    }
    for (std::size_t index = 0; index < operands.size(); ++index) {
      const auto is_written_beside = [&](const operand& other) {
        return other.is_written() && allocation_of(other) == allocation_of(operands[index]);
      };
      if (!operands[index].is_written() && std::any_of(operands.begin(), operands.end(), is_written_beside))
        move_input(operands[index], items[index]);
    }
  }

  void write_back() {
    for (const auto& [stand_in, original] : outputs_) copy_vector(stand_in, original);
  }

 private:
  static cl_mem allocation_of(const operand& array) {
    auto* const buffer = static_cast<cl_mem>(array.memory);
    auto* const parent = query<cl_mem>(clGetMemObjectInfo, buffer, CL_MEM_ASSOCIATED_MEMOBJECT);
    return parent != nullptr ? parent : buffer;
  }

  /// OpenCL keeps it alive for the commands that use it.
  cl_mem new_buffer(int64_t bytes) { return buffers_.emplace_back(allocate(q_, bytes))(); }

  /// Its values come along even if they are not read, because a complex vector's norm fills half a cell.
  void move_output(operand& x) {
    const operand original = x;
    x.memory = new_buffer(x.cells.cols * x.element_bytes);
    x.cells.offset = 0;
    x.cells.ld = 1;
    copy_vector(original, x);
    outputs_.emplace_back(x, original);
  }

  void move_input(operand& array, const batch_layout& items) {
    const auto [first, last] = reach_of(array, items);
    const int64_t bytes = (last + 1 - first) * array.element_bytes;
    cl_mem copy = new_buffer(bytes);
    copy_bytes(q_, static_cast<cl_mem>(array.memory), first * array.element_bytes, bytes, copy);
    array.memory = copy;
    array.cells.offset = array.cells.offset - first;
  }

  /// copy() keeps bits, so only the elements' size matters.
  void copy_vector(const operand& from, const operand& to) {
    const auto copy_as = [&]<class T>(T /*element*/) {
      if (from.element_bytes == sizeof(T)) gblas::copy(q_, from.vector<T>(), to.vector<T>());
    };
    copy_as(half{});
    copy_as(float{});
    copy_as(std::complex<float>{});
    copy_as(std::complex<double>{});
  }

  queue& q_;
  std::vector<cl::Buffer> buffers_;
  std::vector<std::pair<operand, operand>> outputs_;
};

}  // namespace gblas::detail::compat
