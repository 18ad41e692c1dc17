#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "gblas/backend/opencl/checked.hpp"

namespace gblas::detail {

/// A CPU's driver may use the host's memory where it lies, and a kernel crashes unless its elements are
/// aligned to their size. C++ aligns a complex number to half of that. Kernels get copies of such buffers.
class aligned_copies {
 public:
  struct byte_range {
    std::size_t start = 0;
    std::size_t end = 0;

    [[nodiscard]] byte_range joined(byte_range other) const {
      return start == end ? other : byte_range{std::min(start, other.start), std::max(end, other.end)};
    }
  };

  /// A call checks all its operands before it launches, so a check after a launch starts a new call.
  void begin_check() {
    if (std::exchange(has_launched_, false)) entries_.clear();
  }

  void add(cl_mem buffer, byte_range cells, bool is_written) {
    entry* known = find(buffer);
    if (known == nullptr) known = &entries_.emplace_back(entry{cl::Buffer{buffer, true}});
    known->used = known->used.joined(cells);
    if (is_written) known->written = known->written.joined(cells);
  }

  [[nodiscard]] bool empty() const { return entries_.empty(); }

  /// What a kernel gets for `buffer`. `copy` enqueues a copy of a byte_range from one buffer to another.
  template <class Copy>
  cl_mem argument_for(cl_mem buffer, const Copy& copy) {
    has_launched_ = true;
    entry* const known = find(buffer);
    if (known == nullptr) return buffer;
    if (known->aligned() == nullptr) {
      auto* const context = query<cl_context>(clGetMemObjectInfo, buffer, CL_MEM_CONTEXT);
      auto made = create<cl::Buffer>("clCreateBuffer", clCreateBuffer, context,
                                     cl_mem_flags{CL_MEM_READ_WRITE}, known->used.end, nullptr);
      copy(buffer, made(), known->used);
      known->aligned = std::move(made);
    }
    known->is_in_launch = true;
    return known->aligned();
  }

  /// Any launch may be its call's last, so each is followed by this.
  template <class Copy>
  void write_back(const Copy& copy) {
    for (entry& known : entries_) {
      if (std::exchange(known.is_in_launch, false) && known.written.end > 0)
        copy(known.aligned(), known.original(), known.written);
    }
  }

 private:
  struct entry {
    /// Retained, so that its handle cannot come to mean another buffer.
    cl::Buffer original;
    cl::Buffer aligned{};
    byte_range used{};
    byte_range written{};
    bool is_in_launch = false;
  };

  entry* find(cl_mem buffer) {
    const auto known = std::find_if(entries_.begin(), entries_.end(),
                                    [&](const entry& candidate) { return candidate.original() == buffer; });
    return known != entries_.end() ? &*known : nullptr;
  }

  std::vector<entry> entries_;
  bool has_launched_ = false;
};

}  // namespace gblas::detail
