#pragma once

#include <bit>
#include <complex>
#include <cstring>
#include <vector>

#include "gblas/kernels/common/offsets.hpp"
#include "gblas/kernels/common/streaming.hpp"
#include "gblas/runtime/buffer_check.hpp"
#include "gblas/views/coefficient.hpp"

// Operands as kernels take them.

namespace gblas::detail {

/// An operand whose footprint has passed check_buffer().
template <class Operand>
struct checked_t : Operand {
  buffer_place place{};
};

using checked_matrix = checked_t<matrix_operand>;
using checked_vector = checked_t<vector_operand>;
using checked_structured = checked_t<structured_operand>;

template <class Operand>
checked_matrix cells_of(const checked_t<Operand>& a) {
  return {footprint(a), a.place};
}

/// The power of two, up to 16 bytes, that every line of every item starts on.
inline int line_alignment(const checked_matrix& a) {
  if (!a.place.is_aligned) return a.format.bytes == 16 ? 8 : a.format.bytes;
  const int64_t starts =
      a.shape.offset | (line_count(a.shape) > 1 ? +a.shape.ld : 0) | a.batch.distance_bits();
  return 1 << std::countr_zero(static_cast<unsigned>((starts & 15) * a.format.bytes) | 16U);
}

inline divisor divisor_of(int64_t value) {
  const auto shift = static_cast<u32>(std::bit_width(static_cast<u32>(value) - 1));
  return {static_cast<u32>(value), shift, static_cast<u32>(ceil_div(int64_t{1} << (31 + shift), value))};
}

/// Turns operands into arguments, and gathers their host lists so that one write takes all to the device.
class argument_lists {
 public:
  placement place(int64_t offset, int64_t ld, const batch_layout& batch) {
    placement where{offset, ld, batch.count() > 1 ? batch.step() : 0};
    if (batch.is_in_one_place()) {
      where.offset += batch.lowest_shift();
    } else if (const device_offsets* const offsets = batch.on_device()) {
      where.list = std::ssize(words_);
      gatherings_.add() = {*offsets, where.list};
      words_.resize(words_.size() + static_cast<std::size_t>(batch.count()), gathered);
    } else if (!batch.is_stepped()) {
      where.list = place(batch.list());
    }
    return where;
  }

  /// Returns where the words start.
  i64 place(std::span<const int64_t> words) {
    words_.insert(words_.end(), words.begin(), words.end());
    return std::ssize(words_) - std::ssize(words);
  }

  placement place(const matrix_operand& a) { return place(a.shape.offset, a.shape.ld, a.batch); }

  strided_argument strided(const matrix_operand& a) {
    const bool is_col_major = a.shape.layout == layout::col_major;
    return {place(a.shape.offset, is_col_major ? +a.shape.ld : 1, a.batch), is_col_major ? 1 : +a.shape.ld,
            as_int(a.shape.conjugated)};
  }

  vector_argument place(const vector_operand& x) {
    return {place(x.shape.offset, x.shape.size > 1 ? +x.shape.stride : 1, x.batch),
            x.shape.conjugated ? 1 : 0};
  }

  coefficient_argument place(const coefficient_operand& c, const format_facts& element) {
    const int parts = element.is_complex ? 2 : 1;
    switch (c.from) {
      case coefficient_operand::source::value:
        return {.real_bits = bits_of(c.value.real(), element),
                .imaginary_bits = bits_of(c.value.imag(), element),
                .flags = bit_if(c.is_real, coefficient_flag::real_only)};
      case coefficient_operand::source::host_list:
        return {.offset = element.needs_fp64 ? append<i64>(c, element) : append<u32>(c, element),
                .step = parts,
                .flags = bit_if(true, coefficient_flag::in_buffer) |
                         bit_if(c.is_real, coefficient_flag::real_only) |
                         bit_if(c.cells.conjugated, coefficient_flag::conjugated)};
      default:
        const int stored_parts = c.is_real ? 1 : parts;
        return {.offset = c.cells.offset * stored_parts,
                .step = c.cells.size > 1 ? c.cells.stride * stored_parts : 0,
                .flags = bit_if(true, coefficient_flag::in_buffer) |
                         bit_if(c.is_real, coefficient_flag::real_only) |
                         bit_if(c.cells.conjugated, coefficient_flag::conjugated) |
                         bit_if(c.is_negated, coefficient_flag::negated)};
    }
  }

  /// Null if there was no list. The memory holds them for the commands enqueued before the next send.
  memory send(queue_state& q) {
    if (words_.empty()) return {};
    const memory to = q.lists.send(q.stream, std::move(words_));
    for (const auto& [offsets, start] : gatherings_) {
      const vector_shape& cells = offsets.cells;
      q.stream.launch(kernels::gather_offsets_kernel.with({offsets.bytes}),
                      ceil_div(cells.size, offsets_group_size), offsets_group_size,
                      offsets_job{cells.offset, cells.stride, cells.size, start}, offsets.data, to);
    }
    return to;
  }

 private:
  struct gathering {
    device_offsets offsets;
    i64 start = 0;
  };

  /// Holds an offset's place. It is no valid shift, and as a coefficient no number.
  static constexpr int64_t gathered = 0x7FF5A55A7FA5A55A;

  static i64 bits_of(double number, const format_facts& element) {
    if (element.sums == element_format::s32) return static_cast<i64>(number);
    return element.needs_fp64 ? std::bit_cast<i64>(number)
                              : i64{std::bit_cast<u32>(static_cast<float>(number))};
  }

  /// Returns where the values start, in real numbers, each of which is so many Bits.
  template <class Bits>
  i64 append(const coefficient_operand& c, const format_facts& element) {
    const std::size_t start = words_.size();
    const std::size_t bytes = (element.is_complex ? 2 : 1) * sizeof(Bits);
    words_.resize(start + (c.host_list.size() * bytes + sizeof(int64_t) - 1) / sizeof(int64_t));
    auto* next = reinterpret_cast<char*>(words_.data() + start);
    for (const std::complex<double> value : c.host_list) {
      const Bits parts[]{static_cast<Bits>(bits_of(value.real(), element)),
                         static_cast<Bits>(bits_of(value.imag(), element))};
      std::memcpy(next, parts, bytes);
      next += bytes;
    }
    return static_cast<i64>(start * sizeof(int64_t) / sizeof(Bits));
  }

  std::vector<int64_t> words_;
  linked_list<gathering> gatherings_;
};

/// The memory that a kernel reads a coefficient from, given the one that send() returned.
inline memory data_of(const coefficient_operand& c, memory lists) {
  return c.from == coefficient_operand::source::host_list ? lists : c.data;
}

}  // namespace gblas::detail
