#pragma once

#include <string_view>

#include "gblas/core/enums.hpp"
#include "gblas/core/integer.hpp"
#include "gblas/kernels/gemm/split_pieces.hpp"

namespace gblas::detail {

/// How a factor is rewritten in scratch before a main loop reads it: as pieces whose products add up to those
/// of its elements.
struct splitting {
  /// For the log.
  std::string_view name{};
  /// Without a kernel, there is one piece, which is a copy.
  const kernel<split_pieces_key>* splitter = nullptr;
  element_format piece_format = element_format::raw;
  int pieces = 1;
  /// The pieces lie in panels of this many steps of k, the last filled up with zeros.
  int panel_depth = 1;
  /// Some values have no such pieces. The splitter notes that in the gate, and then the plain product runs.
  bool is_gated = false;
  /// The measured cost of its launches, in cycles. 0 counts them as any others.
  double least_cycles = 0;

  /// Of a factor in scratch.
  [[nodiscard]] int64_t depth_of(int64_t k) const { return pieces * round_up(k, panel_depth); }
};

inline constexpr splitting packed_copy{};

inline constexpr splitting bfloat16_pieces{.name = "bfloat16 pieces",
                                           .splitter = &kernels::split_pieces_kernel,
                                           .piece_format = element_format::bf16,
                                           .pieces = 3,
                                           .panel_depth = 64,
                                           .is_gated = true,
                                           .least_cycles = 170000};

constexpr const splitting& splitting_for(math mode) {
  return mode == math::split ? bfloat16_pieces : packed_copy;
}

}  // namespace gblas::detail
