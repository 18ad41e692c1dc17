#pragma once

#include <algorithm>

#include "gblas/drivers/common/streaming.hpp"
#include "gblas/kernels/copy/copy2d.hpp"

namespace gblas::detail {

inline constexpr auto copy2d_fragments =
    streaming_program(kernels::for_output, kernels::storage, kernels::copy2d);
inline constexpr kernel_source copy2d_source{
    "copy2d", copy2d_fragments, "INPUT_TYPE OUTPUT_TYPE MODE IS_MASKED TRANSPOSES SIDE GROUP_SIZE"};

/// kernels/copy/copy2d.hpp uses the same numbers.
enum class copy_mode { bits, scaled, blended, identity };

/// Mirrors copy2d_job in kernels/copy/copy2d.hpp.
struct copy2d_job {
  placement_argument from{};
  placement_argument to{};
  coefficient_argument alpha{};
  coefficient_argument beta{};
  cl_long length = 0;
  cl_long lines = 0;
  cl_long low = 0;
  cl_long high = 0;
  cl_uint squares_along = 0;
  cl_uint squares_across = 0;
  cl_uint conjugations = 0;
  cl_uint has_real_diagonal = 0;
};

struct copy2d_launch {
  element_kind input;
  element_kind output;
  copy2d_job job;
  int64_t items = 1;
  bool transposes = false;
  cl_mem source = nullptr;
  cl_mem target = nullptr;
  cl_mem lists = nullptr;
  copy_mode mode = copy_mode::bits;
  bool is_masked = false;
  cl_mem alphas = nullptr;
  cl_mem betas = nullptr;

  void enqueue(queue_state& q) {
    // Packing a factor writes no result.
    const std::uint64_t writes = q.writes;
    with_fallback(q, kernel_family::copy, input, [&] { launch(q); });
    q.writes = writes;
  }

  void launch(queue_state& q) {
    const streaming_parameters tuned = q.shapes(kernel_family::copy, input, job.length, job.lines);
    int side = std::min(tuned.copy_side, tuned.copy_group_size);
    while (int64_t{side} * (side + 2) * facts_of(input).bytes >
           std::min<int64_t>(local_room(q.facts), 20 << 10))
      side /= 2;
    const int group_size = std::min(tuned.copy_group_size, side * side);
    job.squares_along = static_cast<cl_uint>(ceil_div(job.length, side));
    job.squares_across = static_cast<cl_uint>(ceil_div(job.lines, side));
    cl_kernel kernel = q.kernels.get({&copy2d_source,
                                      {as_int(input), as_int(output), static_cast<int>(mode),
                                       as_int(is_masked), as_int(transposes), side, group_size}});
    q.stream.launch(kernel, items * job.squares_along * job.squares_across, group_size, job, source, target,
                    alphas, betas, lists);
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
  bool operator==(const diagonals&) const = default;
};

/// to = alpha * from + beta * to, in one part of them. A `from` without a buffer is the identity.
struct matrix_copy {
  element_kind input;
  element_kind output;
  const checked_matrix& from;
  const checked_matrix& to;
  diagonals part{};
  coefficient_operand alpha{.value = 1};
  coefficient_operand beta{};
  bool has_real_diagonal = false;
};

inline void copy_matrix(queue_state& q, const matrix_copy& call) {
  if (call.to.empty()) return;
  const element_facts& type = facts_of(call.input);
  const matrix_shape& from = call.from.shape;
  const diagonals part = from.layout == layout::col_major ? call.part : call.part.transposed();
  const bool keeps_bits = call.input == call.output && call.alpha.is_known_to_be(1) &&
                          !call.has_real_diagonal && from.conjugated == call.to.shape.conjugated;
  argument_lists lists;
  const copy2d_job job{.from = lists.place(call.from),
                       .to = lists.place(call.to),
                       .alpha = lists.place(call.alpha, type),
                       .beta = lists.place(call.beta, type),
                       .length = line_length(from),
                       .lines = line_count(from),
                       .low = part.low,
                       .high = part.high,
                       .conjugations = (from.conjugated ? 1U : 0U) | (call.to.shape.conjugated ? 2U : 0U),
                       .has_real_diagonal = call.has_real_diagonal ? 1U : 0U};
  cl_mem sent = lists.send(q);
  copy_mode mode = keeps_bits ? copy_mode::bits : copy_mode::scaled;
  if (!call.beta.is_known_to_be(0)) mode = copy_mode::blended;
  if (call.from.buffer == nullptr) mode = copy_mode::identity;
  copy2d_launch{call.input,
                call.output,
                job,
                call.to.batch.count(),
                from.layout != call.to.shape.layout,
                call.from.buffer,
                call.to.buffer,
                sent,
                mode,
                part != diagonals{},
                buffer_of(call.alpha, sent),
                buffer_of(call.beta, sent)}
      .enqueue(q);
  ++q.writes;
}

}  // namespace gblas::detail
