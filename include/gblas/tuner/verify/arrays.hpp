#pragma once

// The checks of the kernels for whole matrices, batches and formulas.

#include "gblas/routines/extensions/transform.hpp"
#include "gblas/routines/level1/batch_reductions.hpp"
#include "gblas/routines/level1/elementwise.hpp"
#include "gblas/routines/level2/gemv.hpp"
#include "gblas/tuner/verify/trial.hpp"

namespace gblas::detail::verifying {

inline void check_geam(trial& t) {
  for (const auto shaped : {aligned, unaligned}) {
    const known_operand a = t.make(shaped(70, 37, layout::row_major)),
                        b = t.make(shaped(70, 37, layout::col_major));
    const known_operand c = t.filled(shaped(70, 37, layout::col_major), not_a_number);
    checked_map("geam", t.q, map_operation::axpby,
                {{"C", c.matrix()},
                 {"A", a.matrix()},
                 {},
                 {"alpha", given(t.alpha())},
                 {"beta", given(t.beta())},
                 {"B", b.matrix()}});
    c.expect("C", [&](int64_t i, int64_t j) { return t.alpha() * a(i, j) + t.beta() * b(i, j); });
  }
}

inline void check_transform(trial& t) {
  const known_operand x = t.make(aligned(70, 37)), gates = t.make(aligned(70, 37, layout::row_major));
  const known_operand y = t.filled(aligned(70, 37), not_a_number);
  const formula_operands gated{&formula_code_of("multiply(value, in0) * (real)((row + 2 * col) % 3)"),
                               1,
                               {{.is = formula_operand::kind::matrix, .matrix = gates.matrix()}}};
  checked_transform(t.q, &gated, x.matrix(), y.matrix());
  y.expect("Y", [&](int64_t i, int64_t j) {
    return x(i, j) * gates(i, j) * static_cast<double>((i + 2 * j) % 3);
  });
}

/// Of the rows of each layout; then of two of them, whose offsets are on the device.
inline void check_batch_sums(trial& t) {
  for (const layout order : {layout::col_major, layout::row_major}) {
    const known_operand a = t.make(aligned(21, 5000, order)), sums = t.filled(strided(21), not_a_number);
    const matrix_shape cells = a.matrix().shape;
    const int64_t row_step = offset_of(cells, 1, 0);
    vector_operand lines{a.matrix().data,
                         t.format,
                         {a.cols(), offset_of(cells, 0, 1)},
                         batch_layout{batch_shape{a.rows(), row_step}}};
    const auto sum_of_row = [&](int64_t row) {
      return sum_over(a.cols(), [&](int64_t col) { return a(row, col); });
    };
    checked_reduce_batch("sum", t.q, reduction::sum, lines, nullptr, sums.vector());
    sums.expect("result", [&](int64_t row, int64_t) { return sum_of_row(row); });

    const int64_t shifts[]{7 * row_step, 0};
    const allocation offsets = state_of(t.q).device->allocate(sizeof shifts);
    state_of(t.q).stream.submit(write_command{shifts, offsets.get(), {sizeof shifts}});
    lines.batch = batch_layout{device_offsets{offsets.get(), sizeof(int64_t), {2}}};
    const known_operand pair = t.filled(strided(2), not_a_number);
    checked_reduce_batch("sum", t.q, reduction::sum, lines, nullptr, pair.vector());
    pair.expect("result", [&](int64_t item, int64_t) { return sum_of_row(item == 0 ? 7 : 0); });
  }
}

inline void check_gemv_with_bias(trial& t) {
  const known_operand a = t.make(aligned(70, 900)), x = t.make(strided(900)), bias = t.make(strided(70, 2));
  const known_operand y = t.filled(strided(70), not_a_number);
  checked_gemv(t.q, given(1), a.structured(), x.vector(), given(0), y.vector(),
               {bias_axis::per_row, bias.vector().data, t.format, bias.vector().shape}, activation::none,
               nullptr);
  y.expect("y", [&](int64_t i, int64_t) { return product_at(a, x, i, 0) + bias(i); });
}

inline void add_array_checks(check_list& checks) {
  checks.insert(checks.end(), {{kernel_family::map, "geam", check_geam},
                               {kernel_family::map, "transform", check_transform},
                               {kernel_family::reduce, "sum of a batch", check_batch_sums},
                               {kernel_family::matvec, "gemv with a bias", check_gemv_with_bias}});
}

}  // namespace gblas::detail::verifying
