#pragma once

// Pure functions of their arguments, so that the same call always gives the same bits.

#include <algorithm>
#include <cmath>

#include "gblas/drivers/common/streaming.hpp"
#include "gblas/kernels/direct/direct_product.hpp"
#include "gblas/tuning/direct_costs.hpp"
#include "gblas/tuning/long_sums.hpp"

namespace gblas::detail {

/// The kernel counts rows, columns and steps in ints.
inline constexpr int64_t longest_direct_side = int64_t{1} << 26;

struct direct_machine {
  element_format format{};
  /// Of 16 work-items in a group. With none, the kernel is not for this queue.
  int teams = 0;
  /// Compute units of 128 lanes.
  int64_t units = 1;
};

/// For a triangular A, `k` is the side of its diagonal blocks.
struct direct_problem {
  direct_form form;
  int64_t m;
  int64_t n;
  int64_t k;
};

struct direct_tile {
  int m = 16;
  int n = 16;
};

struct direct_plan {
  direct_tile tile{};
  double time = HUGE_VAL;
};

inline int64_t direct_groups(const direct_problem& p, direct_tile tile) {
  const int64_t down = ceil_div_power(p.m, tile.m);
  return p.form >= direct_form::lower_c ? down * (down + 1) / 2 : down * ceil_div_power(p.n, tile.n);
}

/// Infinite if the kernel cannot take the tile.
inline double direct_time(const direct_machine& machine, const direct_problem& p, direct_tile tile) {
  const bool is_triangular = p.form == direct_form::lower_a || p.form == direct_form::upper_a;
  const int squares = tile.m * tile.n / 256;
  const int slices = machine.teams >> bits_below(squares);
  const int64_t passes = p.form == direct_form::mirrored_sum ? 2 : 1;
  const int64_t k = is_triangular ? std::min(p.k, p.m) : p.k;
  if (slices == 0 || passes * k > most_roundings(passes * k) * slices || (is_triangular && tile.m > p.k) ||
      (p.form >= direct_form::lower_c && tile.m != tile.n))
    return HUGE_VAL;
  const direct_costs cost = direct_costs_of(machine.format);
  const auto count = [&](int64_t depth) { return static_cast<double>(passes * ceil_div_power(k, depth)); };
  const int depth = 128 * machine.teams >> bits_below(std::max(tile.m, tile.n));
  const int64_t crossed = p.form < direct_form::lower_c ? std::min<int64_t>(tile.m, k) : 0;
  const double lone = count(depth) * cost.panel_wait + count(8 * int64_t{slices}) * cost.chunk_wait +
                      static_cast<double>(ceil_div_power(crossed, depth)) * cost.diagonal_wait +
                      squares * cost.square_wait;
  const double share = is_triangular ? static_cast<double>(k + crossed) / static_cast<double>(2 * k) : 1;
  const double each = cost.group + squares * cost.square +
                      share * (count(depth) * cost.panel + squares * count(8) * cost.chunk);
  const double busy = static_cast<double>(ceil_div(direct_groups(p, tile), machine.units)) * each;
  return cost.start + std::sqrt(lone * lone + busy * busy);
}

inline direct_plan plan_direct(const direct_machine& machine, const direct_problem& p) {
  constexpr direct_tile tiles[]{{16, 16}, {32, 16}, {32, 32}, {64, 32}, {64, 64}};
  direct_plan best;
  for (const direct_tile tile : tiles) {
    if ((tile.m > 16 && tile.m >= 2 * p.m) || (tile.n > 16 && tile.n >= 2 * p.n)) continue;
    if (const double time = direct_time(machine, p, tile); time < best.time) best = {tile, time};
  }
  return best;
}

/// Launches that take the longer of the host's time and the device's.
struct launch_sequence {
  const direct_machine& machine;
  int launches = 0;
  double on_device = 0;

  void add(double time) {
    ++launches;
    on_device += time;
  }

  [[nodiscard]] double each_unit(double total) const { return total / static_cast<double>(machine.units); }

  void add_copy(double cells) {
    add(copy_start_time + each_unit(2 * cells * facts_of(machine.format).bytes * copy_byte_time));
  }

  /// Of `outputs` sums of k terms, whose factors have that many lines in all. A longer k than 512 is split.
  void add_gemm(double outputs, double k, double lines) {
    const direct_costs cost = direct_costs_of(machine.format);
    const double bytes = (2 * outputs + lines * k) * facts_of(machine.format).bytes;
    add(cost.gemm_start + std::min(k, 512.0) * cost.gemm_step +
        each_unit(outputs * k * cost.gemm_product + bytes * cost.gemm_byte));
  }

  [[nodiscard]] double time() const { return std::max(launches * host_launch_time, on_device); }
};

/// Of a mirrored sum whose factors are first copied side by side, so that one product passes over C.
inline double time_when_joined(const direct_machine& machine, const direct_problem& p) {
  const auto m = static_cast<double>(p.m), k = static_cast<double>(p.k);
  launch_sequence launches{machine};
  launches.add_copy(2 * m * k);
  launches.add_copy(m * k);
  launches.add_gemm(m * m / 2, 2 * k, 2 * m);
  return launches.time();
}

/// Of a product whose A is not triangular.
inline double time_by_gemm(const direct_machine& machine, const direct_problem& p) {
  const auto m = static_cast<double>(p.m), n = static_cast<double>(p.n), k = static_cast<double>(p.k);
  launch_sequence launches{machine};
  if (p.form == direct_form::mirrored_a) launches.add_copy(0.75 * m * m);
  for (int pass = p.form == direct_form::mirrored_sum ? 2 : 1; pass > 0; --pass)
    launches.add_gemm(m * n * (p.form == direct_form::mirrored_a ? 1 : 0.5), k, m + n);
  return launches.time();
}

inline double least_time_by_gemm(const direct_machine& machine, const direct_problem& p) {
  return std::min(time_by_gemm(machine, p),
                  p.form == direct_form::mirrored_sum ? time_when_joined(machine, p) : HUGE_VAL);
}

/// Whether a mirrored A is quicker in four blocks, of which gemm reads two where they lie. That spares half
/// of the expansion, for another pass over C and four more launches, whose last waves are thin.
inline bool is_quicker_in_blocks(const direct_machine& machine, const direct_problem& p) {
  const double half = static_cast<double>(p.m) / 2, n = static_cast<double>(p.n);
  launch_sequence launches{machine};
  for (int block = 0; block < 2; ++block) launches.add_copy(0.75 * half * half);
  for (int block = 0; block < 4; ++block) launches.add_gemm(half * n, half, half + n);
  return 1.05 * launches.time() < time_by_gemm(machine, p);
}

/// For B = A * B through scratch. The direct product takes the diagonal blocks.
struct triangle_plan {
  direct_tile tile{};
  int64_t block = 0;
};

inline triangle_plan plan_triangle(const direct_machine& machine, int64_t m, int64_t n,
                                   int64_t largest_block) {
  const int64_t whole = std::max<int64_t>(power_above(m), 16);
  triangle_plan best;
  double least = HUGE_VAL;
  const double cells = static_cast<double>(m) * static_cast<double>(n);
  launch_sequence others{machine};
  others.add_copy(cells);
  for (int64_t block = whole; block >= std::min<int64_t>(whole, 32); block /= 2) {
    if (block < whole) {
      const int64_t pairs = m / (2 * block);
      const auto depth = static_cast<double>(block);
      for (const int64_t rows : {pairs * block, m - (2 * pairs + 1) * block}) {
        const auto down = static_cast<double>(rows), across = static_cast<double>(n);
        if (rows > 0) others.add_gemm(down * across, depth, down + std::ceil(down / depth) * across);
      }
    }
    if (others.time() + copy_start_time >= least) break;
    if (block > largest_block) continue;
    const direct_plan blocks = plan_direct(machine, {direct_form::lower_a, m, n, block});
    launch_sequence all = others;
    all.add(blocks.time);
    if (all.time() >= least) continue;
    least = all.time();
    best = {blocks.tile, block};
  }
  return best;
}

}  // namespace gblas::detail
