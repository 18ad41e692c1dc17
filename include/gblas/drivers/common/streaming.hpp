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

/// The elements that fill 16 bytes.
constexpr int chunk_width(const format_facts& element) { return 16 >> bits_below(element.bytes); }

/// Whether all items start at the same distance from a multiple of `width` elements.
inline bool keeps_phase(const batch_layout& batch, int64_t width) {
  return (batch.distance_bits(batch.shift(0)) & (width - 1)) == 0;
}

inline int64_t start_of(const checked_vector& x) { return x.shape.offset + x.batch.shift(0); }

/// Whether the vector's elements are adjacent, and lie in their 16 bytes as those from `start` of a buffer
/// do.
inline bool is_in_phase(const checked_vector& x, int64_t start) {
  const int width = chunk_width(facts_of(x.format));
  return x.shape.stride == 1 && x.place.is_aligned && ((start_of(x) - start) & (width - 1)) == 0 &&
         keeps_phase(x.batch, width);
}

/// How a kernel moves the elements of vectors of one size.
struct chunking {
  /// On a GPU, a chunk is one load of 16 bytes. On a CPU, all strides are 1.
  bool is_aligned = false;
  /// The first chunk starts this many elements before the vectors do.
  int skew = 0;
};

/// A lone first vector's chunks start on a 128-byte line. Null pointers are skipped.
inline chunking chunking_of(std::initializer_list<const checked_vector*> vectors, bool is_serial) {
  const checked_vector& first = **vectors.begin();
  const int width = chunk_width(facts_of(first.format));
  if (first.empty() || (width == 1 && !is_serial)) return {};
  for (const checked_vector* x : vectors) {
    if (x != nullptr && !(is_serial ? x->shape.stride == 1 : is_in_phase(*x, start_of(first)))) return {};
  }
  return {true, is_serial ? 0 : as_int(start_of(first) & ((first.batch.count() > 1 ? 1 : 8) * width - 1))};
}

inline std::string_view describe_loads(bool is_aligned) { return is_aligned ? "chunks" : "single elements"; }

/// Calls `add` with the family's parameters for sizes that no tuning entry covers, and with each entry's.
inline void for_each_shapes(queue_state& q, kernel_family family, element_format format,
                            callback<void(const streaming_parameters&)> add) {
  add(q.shapes_from(nullptr, family, format));
  for (const tuning_entry& entry : q.tuning) {
    if (entry.family == family && entry.format == format) add(q.shapes_from(&entry, family, format));
  }
}

}  // namespace gblas::detail
