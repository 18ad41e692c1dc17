#pragma once

// The vendors' main loops stand on undocumented ground, so each must get a small product right before a
// device trusts it.

#include <array>
#include <cmath>
#include <complex>
#include <cstddef>
#include <string>

#include "gblas/backend/failures.hpp"
#include "gblas/core/element_dispatch.hpp"
#include "gblas/drivers/copy/quantize.hpp"
#include "gblas/drivers/gemm/split_product.hpp"
#include "gblas/views/quantized_layout.hpp"

namespace gblas::detail {

/// A matrix of three values with no symmetry, so that an element in a wrong lane or register shows.
class known_matrix {
 public:
  known_matrix(queue_state& q, operand_format format, int64_t rows, int64_t cols, unsigned seed,
               const std::array<double, 3>& values, layout order = layout::col_major)
      : format_(format),
        shape_{rows, cols, order == layout::col_major ? rows : cols, 0, order},
        cells_(static_cast<std::size_t>(bytes())),
        data_(q.device->allocate(bytes())) {
    const auto draw = [&] {
      seed = seed * 1664525 + 1013904223;
      return values[(seed >> 16) % 3];
    };
    for (int64_t cell = 0; cell < rows * cols; ++cell)
      encode(format, {draw(), draw()}, cells_.begin() + cell * format.bytes);
    q.stream.submit(write_command{cells_.begin(), data_.get(), {bytes()}});
  }

  [[nodiscard]] checked_matrix operand() const { return {{data_.get(), format_, shape_}}; }

  [[nodiscard]] std::complex<double> at(int64_t row, int64_t col) const {
    return decode(format_, cells_.begin() + offset_of(shape_, row, col) * format_.bytes);
  }

  void fetch(queue_state& q) { q.stream.submit(read_command{data_.get(), cells_.begin(), {bytes()}}); }

 private:
  [[nodiscard]] int64_t bytes() const { return shape_.rows * shape_.cols * format_.bytes; }

  operand_format format_;
  matrix_shape shape_;
  fixed_list<std::byte> cells_;
  allocation data_;
};

/// Multiplies on a queue of its own, so that it waits for none of the user's work. Throws if anything is
/// wrong. It takes the tile that is wanted, and so mostly needs no kernel of its own.
inline void run_self_check(const queue_state& user, const gemm_plan& wanted, element_format format) {
  queue_state q{user.device->sibling(false)};
  q.facts = user.facts;
  q.allows_fallback = false;
  const gemm_problem usual = in_format(format, {});
  const bool reduces = format == element_format::residue;
  if (reduces) format = usual.a.format;
  const std::span<const tile_choice> choices = wanted.loop->tiles(format, wanted.math, output_form::whole);
  const gemm_tile& tile = find_tile(choices, wanted.tile) != nullptr ? wanted.tile : choices.back().tile;
  // More than one block of any instruction each way, and a ragged edge. A pair of groups needs two tiles.
  const int64_t m = wanted.shares == sharing::b ? tile.m + 8 : wanted.shares == sharing::a ? 56 : 72;
  const int64_t n = wanted.shares == sharing::a ? tile.n + 3 : 19;
  // The loops for 8 bits would first copy an A of another layout, or lines that do not fill 16 bytes.
  const int64_t k = facts_of(format).bytes == 1 ? 320 : 264;
  const element_format output = usual.output;
  // A unit that takes half's subnormals for 0 would lose real data.
  const double step = format == element_format::f16 ? 0x1p-24 : 1;
  // A group that holds -8 is quantised in steps of 1, and so loses nothing.
  const known_matrix a{q,
                       is_quantized(format) ? element_format::f32 : format,
                       m,
                       k,
                       1,
                       {is_quantized(format) ? -8 : -step, 0, step},
                       is_byte(format) ? layout::row_major : layout::col_major};
  const known_matrix b{q, usual.b.format, k, n, 2, {-1, 0, 1}};
  // Every result is exact in every format. None is 0, where RDNA 3's error in a float's last bits would
  // outlast the rounding.
  const double least = usual.sums() == element_format::s32 ? 1 : 0.5;
  known_matrix c{q, output, m, n, 3, {reduces ? 0 : -least, least, 3 * least}};
  constexpr double modulus = 251;
  gemm_call call{.alpha = {.value = reduces ? modulus : 1 / step},
                 .a = a.operand(),
                 .b = b.operand(),
                 .beta = {.value = 1},
                 .c = c.operand(),
                 .math = wanted.math};
  allocation codes;
  if (is_quantized(format)) {
    const quantized_layout cells{m, k};
    codes = q.device->allocate(cells.item_bytes());
    const factor_operand weights = cells.items_in(codes.get(), 0, 1);
    quantize_matrix(q, call.a, weights);
    call.a = {weights.cells};
    call.set_scales({weights.scales, {}});
  }
  const gemm_problem problem = problem_of(call, q.scratch.room());
  gemm_plan plan = wanted.loop->plan_for(tile, problem);
  plan.shares = wanted.shares;
  bool has_written = false;
  split_product{q, call, problem, plan, gate_of(plan)}.enqueue(has_written);
  const fixed_list<std::complex<double>> expected(static_cast<std::size_t>(m * n));
  for (int64_t cell = 0; cell < m * n; ++cell) {
    std::complex<double> sum = 0;
    for (int64_t term = 0; term < k; ++term) sum += a.at(cell % m, term) * b.at(term, cell / m);
    expected.begin()[cell] =
        reduces ? std::fmod(sum.real() + 2 * modulus, modulus) : sum / step + c.at(cell % m, cell / m);
  }
  c.fetch(q);
  for (int64_t cell = 0; cell < m * n; ++cell) {
    if (c.at(cell % m, cell / m) != expected.begin()[cell])
      fail<error>("its self-check is wrong at (", cell % m, ", ", cell / m, ")");
  }
}

/// What is wrong with the main loop, or nothing. A failure that may pass is thrown, so that the check runs
/// again.
inline std::string fault_in(const queue_state& q, const gemm_plan& plan, element_format format) {
  for (bool was_refused = false;; was_refused = true) {
    try {
      run_self_check(q, plan, format);
      return {};
    } catch (const driver_error& failure) {
      if (is_want_of_memory(failure)) throw;
      // Other failures may mean either.
      if (was_refused) return failure.what();
    } catch (const error& failure) {
      return failure.what();
    }
  }
}

/// Residues have an epilogue of their own, and so a check.
inline element_format checked_format(const gemm_problem& problem) {
  return problem.output == element_format::residue ? problem.output : problem.input();
}

/// Queues that pretend to be different GPUs may share a device, and so its verdicts.
inline int self_check_subject(const gemm_plan& plan, element_format format, const device_facts& device) {
  return static_cast<int>(device.architecture) << 24 | number_of(*plan.loop) << 16 |
         static_cast<int>(plan.shares) << 12 | static_cast<int>(plan.math) << 8 | static_cast<int>(format);
}

/// Throws unless the plan's main loop has passed its self-check for this format on this device. Only a
/// driver_error leaves the verdict open.
inline void require_self_check(queue_state& q, const gemm_plan& plan, element_format format) {
  // One check serves all that a loop for thin products takes.
  if (plan.loop->is_thin()) format = element_format::q4;
  const int subject = self_check_subject(plan, format, q.facts);
  for (const int passed : q.passed_self_checks) {
    if (passed == subject) return;
  }
  q.stream.hold_compiler();
  const std::string fault = q.device->verdict(subject, [&] { return fault_in(q, plan, format); });
  if (!fault.empty()) throw error{fault};
  q.passed_self_checks.add() = subject;
}

}  // namespace gblas::detail
