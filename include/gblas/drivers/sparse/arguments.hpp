#pragma once

#include "gblas/drivers/common/streaming.hpp"
#include "gblas/kernels/sparse/basics.hpp"
#include "gblas/views/sparse_view.hpp"

// What the sparse drivers share.
namespace gblas::detail {

template <class... Fragments>
constexpr auto sparse_program(Fragments... own) {
  return streaming_program(kernels::sparse_basics, own...);
}

/// Every sparse kernel's macros start with these.
#define GBLAS_SPARSE_MACROS "INPUT_TYPE FORMAT OFFSET_BYTES INDEX_BYTES GROUP_SIZE ITEMS"

inline constexpr auto sparse_tiles_fragments = sparse_program(kernels::sparse_tiles);
inline constexpr kernel_source sparse_tiles_source{"sparse_tiles", sparse_tiles_fragments,
                                                   GBLAS_SPARSE_MACROS};

/// Mirrors sparse_matrix in kernels/sparse/basics.hpp.
struct sparse_argument {
  cl_long lines;
  cl_long others;
  cl_long entries;
  cl_long base;
  cl_long offsets_at;
  cl_long indices_at;
  cl_long values_at;
  cl_int height;
  cl_int width;
  cl_int row_step;
  cl_int column_step;
  structure form;
  cl_int is_lower;
  cl_int is_transposed;
  cl_int is_conjugated;
};

/// Each of a group's work-items takes `items` of its tile.
struct sparse_tile {
  int group_size;
  int items;

  [[nodiscard]] int64_t length() const { return int64_t{group_size} * items; }

  /// The largest part of it that fits, at so many bytes of local memory for each item and each work-item.
  [[nodiscard]] sparse_tile within(const device_facts& device, int item_bytes, int worker_bytes) const {
    sparse_tile part = *this;
    while (part.length() > 1 &&
           part.length() * item_bytes + int64_t{part.group_size} * worker_bytes + 256 > local_room(device))
      (part.items > 2 || part.group_size == 1 ? part.items : part.group_size) /= 2;
    return part;
  }
};

inline streaming_parameters sparse_shapes(queue_state& q, const sparse_operand& a) {
  return q.shapes(kernel_family::sparse, a.kind, a.entries);
}

/// `own_macros` follow the usual ones, and `arguments` the matrix.
template <class... Arguments>
void launch_sparse(queue_state& q, const kernel_source& source, const sparse_operand& a,
                   const sparse_tile& tile, const std::array<int, 3>& own_macros, int64_t groups,
                   const Arguments&... arguments) {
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
                               a.structure,
                               as_int(a.triangle == uplo::lower),
                               as_int(a.is_transposed),
                               as_int(a.is_conjugated)};
  cl_kernel kernel = q.kernels.get(
      {&source,
       {as_int(a.kind), static_cast<int>(a.format), a.offsets.element_bytes, a.indices.element_bytes,
        tile.group_size, tile.items, own_macros[0], own_macros[1], own_macros[2]}});
  // An empty array's buffer was not checked, and may be anything.
  const auto buffer = [](const vector_operand& array) { return array.empty() ? nullptr : array.buffer; };
  q.stream.launch(kernel, groups, tile.group_size, matrix, buffer(a.offsets), buffer(a.indices),
                  buffer(a.values), arguments...);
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

  /// The queue's own buffer for them.
  cl_mem reserve(queue_state& q, pooled_buffer& pool) const {
    if (bytes_ > q.facts.max_buffer_bytes) {
      fail<unsupported>("sparse: this needs ", bytes_, " bytes of scratch, but ", q.facts.name, " allows ",
                        q.facts.max_buffer_bytes, " in one buffer");
    }
    return pool.reserve(q.context(), bytes_, std::min(bytes_ + bytes_ / 4, q.facts.max_buffer_bytes));
  }

 private:
  int64_t bytes_ = 0;
};

/// The tiles of a matrix that has offsets. See kernels/sparse/basics.hpp.
struct line_tiles {
  line_tiles(const sparse_operand& a, int64_t tile_length, array_places& scratch)
      : length(tile_length),
        count(ceil_div(a.lines + a.entries, length)),
        starts_at(scratch.add(count + 2, 8) + 1) {}

  void find(queue_state& q, sparse_operand a, cl_mem scratch) const {
    const int group_size = std::min(sparse_shapes(q, a).sparse_group_size, 64);
    // One kernel serves all element types and both formats.
    a.kind = element_kind::f32;
    a.format = sparse_format::csr;

    launch_sparse(q, sparse_tiles_source, a, {group_size, 1}, {}, ceil_div(count + 1, group_size), scratch,
                  starts_at, count, length);
  }

  int64_t length;
  int64_t count;
  int64_t starts_at;
};

/// Hash tables and sorts name values by 32-bit places.
inline void require_short_places(std::string_view task, int64_t values) {
  constexpr int64_t most = std::numeric_limits<cl_uint>::max();
  if (values > most)
    fail<unsupported>("sparse: ", task, " takes at most ", most, " entries, but there are ", values);
}

}  // namespace gblas::detail
