#pragma once

#include <bit>
#include <complex>
#include <cstring>
#include <vector>

#include "gblas/runtime/buffer_check.hpp"
#include "gblas/views/coefficient.hpp"

// Operands as kernels take them. The structs mirror those in kernels/common/elements.hpp.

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
  if (!a.place.is_aligned) return a.element_bytes == 16 ? 8 : a.element_bytes;
  int64_t starts = a.shape.offset | (line_count(a.shape) > 1 ? +a.shape.ld : 0);
  if (a.batch.count() > 1) starts |= a.batch.step();
  for (const int64_t shift : a.batch.list()) starts |= shift;
  return 1 << std::countr_zero(static_cast<unsigned>((starts & 15) * a.element_bytes) | 16U);
}

struct placement_argument {
  cl_long offset = 0;
  cl_long ld = 0;
  cl_long step = 0;
  cl_long list = -1;
};

/// `where.ld` is the stride.
struct vector_argument {
  placement_argument where{};
  cl_long is_conjugated = 0;
};

/// Divides numbers below 2^31 by a product and a shift.
struct divisor_argument {
  explicit divisor_argument(int64_t divisor = 1)
      : value(static_cast<cl_uint>(divisor)),
        shift(static_cast<cl_uint>(std::bit_width(value - 1))),
        magic(static_cast<cl_uint>(ceil_div(int64_t{1} << (31 + shift), divisor))) {}

  cl_uint value;
  cl_uint shift;
  cl_uint magic;
};

struct coefficient_argument {
  static constexpr cl_long in_buffer = 1;
  static constexpr cl_long real_only = 2;
  static constexpr cl_long conjugated = 4;
  static constexpr cl_long negated = 8;

  cl_long real_bits = 0;
  cl_long imaginary_bits = 0;
  /// In real numbers, not elements.
  cl_long offset = 0;
  cl_long step = 0;
  cl_long flags = 0;
};

/// Turns operands into arguments, and gathers their host lists so that one write takes all to the device.
class argument_lists {
 public:
  placement_argument place(int64_t offset, int64_t ld, const batch_layout& batch) {
    placement_argument where{offset, ld, batch.count() > 1 ? batch.step() : 0};
    if (batch.lowest_shift() == batch.highest_shift()) {
      where.offset += batch.lowest_shift();
    } else if (!batch.list().empty()) {
      where.list = std::ssize(words_);
      words_.insert(words_.end(), batch.list().begin(), batch.list().end());
    }
    return where;
  }

  placement_argument place(const matrix_operand& a) { return place(a.shape.offset, a.shape.ld, a.batch); }

  vector_argument place(const vector_operand& x) {
    return {place(x.shape.offset, x.shape.size > 1 ? +x.shape.stride : 1, x.batch),
            x.shape.conjugated ? 1 : 0};
  }

  coefficient_argument place(const coefficient_operand& c, const element_facts& type) {
    const int parts = type.is_complex ? 2 : 1;
    switch (c.from) {
      case coefficient_operand::source::value:
        return {.real_bits = bits_of(c.value.real(), type),
                .imaginary_bits = bits_of(c.value.imag(), type),
                .flags = c.is_real ? coefficient_argument::real_only : 0};
      case coefficient_operand::source::host_list:
        return {.offset = type.needs_fp64 ? append<double>(c, parts) : append<float>(c, parts),
                .step = parts,
                .flags = coefficient_argument::in_buffer};
      default:
        const int stored_parts = c.is_real ? 1 : parts;
        return {.offset = c.cells.offset * stored_parts,
                .step = c.cells.size > 1 ? c.cells.stride * stored_parts : 0,
                .flags = coefficient_argument::in_buffer | (c.is_real ? coefficient_argument::real_only : 0) |
                         (c.cells.conjugated ? coefficient_argument::conjugated : 0) |
                         (c.is_negated ? coefficient_argument::negated : 0)};
    }
  }

  /// Null if there was no list.
  cl_mem send(queue_state& q) {
    return words_.empty() ? nullptr : q.lists.send(q.context(), q.stream, std::move(words_));
  }

 private:
  static cl_long bits_of(double number, const element_facts& type) {
    return type.needs_fp64 ? std::bit_cast<cl_long>(number)
                           : cl_long{std::bit_cast<cl_uint>(static_cast<float>(number))};
  }

  /// Returns where the values start, in Reals.
  template <class Real>
  cl_long append(const coefficient_operand& c, int parts) {
    const std::size_t start = words_.size();
    const std::size_t bytes = static_cast<std::size_t>(parts) * sizeof(Real);
    words_.resize(start + (c.host_list.size() * bytes + sizeof(int64_t) - 1) / sizeof(int64_t));
    auto* next = reinterpret_cast<char*>(words_.data() + start);
    for (const std::complex<double> value : c.host_list) {
      const auto rounded = static_cast<std::complex<Real>>(value);
      std::memcpy(next, &rounded, bytes);
      next += bytes;
    }
    return static_cast<cl_long>(start * sizeof(int64_t) / sizeof(Real));
  }

  std::vector<int64_t> words_;
};

/// The buffer that a kernel reads a coefficient from, given the one that send() returned.
inline cl_mem buffer_of(const coefficient_operand& c, cl_mem lists) {
  return c.from == coefficient_operand::source::host_list ? lists : c.buffer;
}

}  // namespace gblas::detail
