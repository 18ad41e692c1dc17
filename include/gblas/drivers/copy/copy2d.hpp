#pragma once

#include <algorithm>

#include "gblas/drivers/common/streaming.hpp"
#include "gblas/kernels/copy/copy2d.hpp"

namespace gblas::detail {

inline copy2d_key copy_key(element_format input, element_format output, const streaming_parameters& tuned,
                           const device_facts& device) {
  int side = std::min(tuned.copy_side, tuned.copy_group_size);
  while (int64_t{side} * (side + 2) * facts_of(input).bytes > std::min<int64_t>(local_room(device), 20 << 10))
    side /= 2;
  return {input, output, side, std::min(tuned.copy_group_size, side * side)};
}

struct copy2d_launch {
  element_format input;
  element_format output;
  copy2d_job job;
  int64_t items = 1;
  bool transposes = false;
  memory source{};
  memory target{};
  memory lists{};
  memory alphas{};
  memory betas{};

  void enqueue(queue_state& q) {
    job.flags |= bit_if(transposes, copy_flag::transposes);
    // Packing a factor writes no result.
    const std::uint64_t writes = q.writes;
    with_fallback(q, kernel_family::copy, input, [&] { launch(q); });
    q.writes = writes;
  }

  void launch(queue_state& q) {
    const copy2d_key key =
        copy_key(input, output, q.shapes(kernel_family::copy, input, job.length, job.lines), q.facts);
    job.squares_along = static_cast<u32>(ceil_div(job.length, key.side));
    job.squares_across = static_cast<u32>(ceil_div(job.lines, key.side));
    q.stream.launch(kernels::copy2d_kernel.with(key), items * job.squares_along * job.squares_across,
                    key.group_size, job, source, target, alphas, betas, lists);
  }
};

/// The elements (i, j) with low <= i - j <= high.
struct diagonals {
  static constexpr int64_t far = int64_t{1} << 60;
  int64_t low = -far;
  int64_t high = far;

  /// `skipped` is 1 to leave out the main diagonal.
  static diagonals of(uplo triangle, int64_t skipped = 0) {
    return triangle == uplo::lower ? diagonals{skipped, far} : diagonals{-far, -skipped};
  }
  [[nodiscard]] diagonals transposed() const { return {-high, -low}; }
  /// The same elements, counted in a block that starts at (row, col).
  [[nodiscard]] diagonals from(int64_t row, int64_t col) const { return {low - row + col, high - row + col}; }
};

/// to = alpha * from + beta * to, in one part of them. A `from` without a buffer is the identity.
struct matrix_copy {
  const checked_matrix& from;
  const checked_matrix& to;
  diagonals part{};
  coefficient_operand alpha{.value = 1};
  coefficient_operand beta{};
  /// Row less column on the main diagonal.
  int64_t diagonal = 0;
  /// The diagonal is real, and a mirror image is conjugated.
  bool is_hermitian = false;
  /// Also writes the mirror image of `part`, which is a triangle. The matrices are square and of one layout.
  bool mirrors = false;
};

inline void copy_matrix(queue_state& q, const matrix_copy& call) {
  if (call.to.empty()) return;
  const format_facts& element = facts_of(call.from.format);
  const matrix_shape& from = call.from.shape;
  const bool is_col_major = from.layout == layout::col_major;
  const diagonals part = is_col_major ? call.part : call.part.transposed();
  const bool keeps_bits = call.from.data && call.from.format == call.to.format &&
                          call.alpha.is_known_to_be(1) && call.beta.is_known_to_be(0) && !call.is_hermitian &&
                          from.conjugated == call.to.shape.conjugated;
  argument_lists lists;
  const copy2d_job job{.from = lists.place(call.from),
                       .to = lists.place(call.to),
                       .alpha = lists.place(call.alpha, element),
                       .beta = lists.place(call.beta, element),
                       .length = line_length(from),
                       .lines = line_count(from),
                       .low = part.low,
                       .high = part.high,
                       .diagonal = is_col_major ? call.diagonal : -call.diagonal,
                       .flags = bit_if(call.mirrors, copy_flag::mirrors) |
                                bit_if(!keeps_bits, copy_flag::computes) |
                                bit_if(!call.from.data, copy_flag::is_identity) |
                                bit_if(from.conjugated, copy_flag::conjugates_source) |
                                bit_if(call.to.shape.conjugated, copy_flag::conjugates_target) |
                                bit_if(call.is_hermitian, copy_flag::is_hermitian)};
  const memory sent = lists.send(q);
  copy2d_launch{
      call.from.format, call.to.format, job,  call.to.batch.count(),     from.layout != call.to.shape.layout,
      call.from.data,   call.to.data,   sent, data_of(call.alpha, sent), data_of(call.beta, sent)}
      .enqueue(q);
  ++q.writes;
}

}  // namespace gblas::detail
