#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "gblas/drivers/common/arguments.hpp"
#include "gblas/drivers/common/fallback.hpp"

// What the drivers other than gemm's share.

namespace gblas::detail {

constexpr int bits_below(int64_t power) { return std::countr_zero(static_cast<std::uint64_t>(power)); }
/// ceil_div() by a power of two, without the division that a call on short vectors would notice.
constexpr int64_t ceil_div_power(int64_t value, int64_t power) {
  return (value + power - 1) >> bits_below(power);
}

/// How a kernel moves adjacent elements.
struct chunking {
  int width = 1;
  /// A chunk is one aligned load of 16 bytes.
  bool is_aligned = false;
  /// The elements before the first chunk.
  int64_t head = 0;

  /// As many loads as keep about as many bytes in flight as `wide_loads` of 16 bytes, within the registers.
  [[nodiscard]] int loads(int wide_loads, const format_facts& element) const {
    return width > 1 || element.bytes == 16
               ? wide_loads
               : std::max(wide_loads, std::min(16, wide_loads * 16 >> bits_below(element.sum_bytes)));
  }
};

/// Whether all items start at the same distance from a multiple of `width` elements.
inline bool keeps_phase(const batch_layout& batch, int64_t width) {
  if (batch.count() < 2) return true;
  for (const int64_t shift : batch.list()) {
    if ((shift - batch.shift(0)) % width != 0) return false;
  }
  return batch.step() % width == 0;
}

/// The widest chunks that vectors of one size share. The first vector's start on a 128-byte line. Null
/// pointers are skipped.
inline chunking chunking_of(std::initializer_list<const checked_vector*> vectors, const format_facts& element,
                            bool is_serial) {
  const auto start = [](const checked_vector& x) { return x.shape.offset + x.batch.shift(0); };
  const checked_vector& first = **vectors.begin();
  const int width = 16 >> bits_below(element.bytes);
  bool can_align = width > 1 && !first.empty();
  for (const checked_vector* x : vectors) {
    if (x == nullptr) continue;
    if (x->shape.stride != 1) return {};
    can_align = can_align && x->place.is_aligned && ((start(*x) - start(first)) & (width - 1)) == 0 &&
                keeps_phase(x->batch, width);
  }
  if (is_serial) return {.width = 64 / element.sum_bytes};
  if (!can_align) return {};
  return {width, true, std::min(first.size(), -start(first) & (8 * width - 1))};
}

inline std::string describe(const chunking& chunks) {
  return text("chunks of ", chunks.width, chunks.head > 0 ? text(" after ", chunks.head) : "");
}

}  // namespace gblas::detail
