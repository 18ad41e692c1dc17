#pragma once

#include "gblas/drivers/common/streaming.hpp"
#include "gblas/kernels/sparse/basics.hpp"
#include "gblas/views/sparse_view.hpp"

// What the sparse drivers share.
namespace gblas::detail {

/// Each of a group's work-items takes `loads` steps of its tile.
struct sparse_tile {
  int group_size;
  int loads;

  [[nodiscard]] int64_t length() const { return int64_t{group_size} * loads; }

  /// The largest part of it that fits, at so many bytes of local memory for each load and each work-item.
  [[nodiscard]] sparse_tile within(const device_facts& device, int load_bytes, int worker_bytes) const {
    sparse_tile part = *this;
    while (part.length() > 1 &&
           part.length() * load_bytes + int64_t{part.group_size} * worker_bytes + 256 > local_room(device))
      (part.loads > 2 || part.group_size == 1 ? part.loads : part.group_size) /= 2;
    return part;
  }
};

inline streaming_parameters sparse_shapes(queue_state& q, const sparse_operand& a) {
  return q.shapes(kernel_family::sparse, a.values.format, a.entries);
}

inline sparse_key key_of(const sparse_operand& a, const sparse_tile& tile) {
  return {.input_format = a.values.format,
          .sparse_format = a.format,
          .offset_bytes = a.offsets.format.bytes,
          .index_bytes = a.indices.format.bytes,
          .group_size = tile.group_size,
          .loads = tile.loads};
}

// For a kernel that reads only some of the arrays, so that one variant serves whatever the others hold.

inline sparse_key without_values(sparse_key key) {
  key.input_format = element_format::f32;
  return key;
}

inline sparse_key without_indices(sparse_key key) {
  key.index_bytes = 0;
  return key;
}

/// It reads offsets, which are the same in CSR and BSR, or COO's rows.
inline sparse_key only_lines(sparse_key key) {
  key.sparse_format = sparse_format::csr;
  return without_indices(key);
}

/// The kernel takes the matrix, and then its `own` arguments.
template <class... Own>
void launch_sparse(queue_state& q, const kernel_variant& variant, const sparse_operand& a, int64_t groups,
                   int group_size, const Own&... own) {
  if (groups == 0) return;
  const bool is_by_rows = a.block_layout == layout::row_major;
  const sparse_argument matrix{a.lines,
                               a.others,
                               a.entries,
                               a.base,
                               a.offsets.shape.offset,
                               a.indices.shape.offset,
                               a.values.shape.offset,
                               as_int(a.height),
                               as_int(a.width),
                               is_by_rows ? as_int(a.width) : 1,
                               is_by_rows ? 1 : as_int(a.height),
                               static_cast<i32>(a.structure),
                               as_int(a.triangle == uplo::lower),
                               as_int(a.is_transposed),
                               as_int(a.is_conjugated)};
  // An empty array's buffer was not checked, and may be anything.
  const auto data = [](const vector_operand& array) { return array.empty() ? memory{} : array.data; };
  q.stream.launch(variant, groups, group_size, matrix, data(a.offsets), data(a.indices), data(a.values),
                  own...);
}

/// Lays arrays out one after another in a buffer.
class array_places {
 public:
  /// Where the new array starts, in its own elements.
  int64_t add(int64_t count, int element_bytes) {
    const int64_t start = bytes_;
    bytes_ = saturating_add(
        start, round_up(std::min(saturating_multiply(count, element_bytes), largest_integer / 2), 128));
    return start / element_bytes;
  }

  [[nodiscard]] int64_t bytes() const { return bytes_; }

  /// In a frame of the queue's sparse scratch, or on top of it.
  template <class Scratch>
  memory reserve(const queue_state& q, Scratch& scratch) const {
    if (bytes_ > q.facts.max_buffer_bytes) {
      fail<unsupported>("sparse: this needs ", bytes_, " bytes of scratch, but ", q.facts.name, " allows ",
                        q.facts.max_buffer_bytes, " in one buffer");
    }
    return scratch.reserve(bytes_, std::min(bytes_ + bytes_ / 4, q.facts.max_buffer_bytes));
  }

 private:
  int64_t bytes_ = 0;
};

inline int tiles_group_size(const streaming_parameters& tuned) {
  return std::min(tuned.sparse_group_size, 64);
}

inline kernel_variant tiles_variant(const sparse_operand& a, int group_size) {
  return kernels::sparse_tiles_kernel.with(without_values(only_lines(key_of(a, {group_size, 1}))));
}

/// The tiles of a matrix that has offsets. See kernels/sparse/basics.hpp.
struct line_tiles {
  line_tiles(const sparse_operand& a, int64_t tile_length, array_places& scratch)
      : length(tile_length),
        count(ceil_div(a.lines + a.entries, length)),
        starts_at(scratch.add(count + 2, 8) + 1) {}

  void find(queue_state& q, const sparse_operand& a, memory scratch) const {
    const int group_size = tiles_group_size(sparse_shapes(q, a));
    launch_sparse(q, tiles_variant(a, group_size), a, ceil_div(count + 1, group_size), group_size, scratch,
                  starts_at, count, length);
  }

  int64_t length;
  int64_t count;
  int64_t starts_at;
};

/// Hash tables and sorts name values by 32-bit places.
inline void require_short_places(std::string_view task, int64_t values) {
  constexpr int64_t most = std::numeric_limits<u32>::max();
  if (values > most)
    fail<unsupported>("sparse: ", task, " takes at most ", most, " entries, but there are ", values);
}

}  // namespace gblas::detail
