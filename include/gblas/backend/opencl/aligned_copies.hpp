#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>

#include "gblas/backend/memory.hpp"
#include "gblas/backend/opencl/checked.hpp"
#include "gblas/core/callback.hpp"

namespace gblas::detail {

/// A CPU's driver may use the host's memory where it lies, and a kernel crashes unless its elements are
/// aligned to their size. C++ aligns a complex number to half of that. Kernels get copies of such buffers.
class aligned_copies {
 public:
  /// Enqueues a copy of some bytes of one buffer to the same place in another.
  using copier = callback<void(cl_mem, cl_mem, byte_range)>;

  /// A call checks all its operands before it launches, so a check after a launch starts a new call.
  void begin_check() {
    if (std::exchange(has_launched_, false)) entries_.clear();
  }

  void add(cl_mem buffer, byte_range cells, bool is_written) {
    entry* known = find(buffer);
    if (known == nullptr) {
      known = &entries_.add();
      known->original = cl::Buffer{buffer, true};
    }
    known->used = joined(known->used, cells);
    if (is_written) known->written = joined(known->written, cells);
  }

  [[nodiscard]] bool empty() const { return entries_.empty(); }

  /// What a kernel gets for `buffer`.
  cl_mem argument_for(cl_mem buffer, copier copy) {
    has_launched_ = true;
    entry* const known = find(buffer);
    if (known == nullptr) return buffer;
    if (known->aligned() == nullptr) {
      auto* const context = query<cl_context>(clGetMemObjectInfo, buffer, CL_MEM_CONTEXT);
      auto made =
          create<cl::Buffer>("clCreateBuffer", clCreateBuffer, context, cl_mem_flags{CL_MEM_READ_WRITE},
                             static_cast<std::size_t>(known->used.end), nullptr);
      copy(buffer, made(), known->used);
      known->aligned = std::move(made);
    }
    known->is_in_launch = true;
    return known->aligned();
  }

  /// Any launch may be its call's last, so each is followed by this.
  void write_back(copier copy) {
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

  static byte_range joined(byte_range a, byte_range b) {
    return a.start == a.end ? b : byte_range{std::min(a.start, b.start), std::max(a.end, b.end)};
  }

  entry* find(cl_mem buffer) {
    for (entry& known : entries_) {
      if (known.original() == buffer) return &known;
    }
    return nullptr;
  }

  linked_list<entry> entries_;
  bool has_launched_ = false;
};

}  // namespace gblas::detail
