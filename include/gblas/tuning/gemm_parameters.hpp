#pragma once

#include <cstddef>

#include "gblas/core/element.hpp"
#include "gblas/core/enums.hpp"
#include "gblas/core/integer.hpp"
#include "gblas/kernels/gemm/work.hpp"

namespace gblas::detail {

/// How a factor lies in memory.
struct factor_layout {
  /// k is the contiguous direction.
  bool is_k_major = false;
  /// The power of two, up to 16 bytes, that every line of every item starts on.
  int alignment = 16;
  /// All items of the batch are the same matrix.
  bool is_shared = false;
  /// TMA can tell the items by one coordinate.
  bool is_one_tensor = true;
  element_format format = element_format::f32;
  /// As `alignment`, but up to a cache line of 128 bytes, and only for estimates.
  int cache_alignment = 128;
  detail::scaling scaling = scaling::unscaled;

  bool operator==(const factor_layout&) const = default;
};

constexpr bool is_triangle(output_form form) {
  return form == output_form::lower || form == output_form::upper;
}

/// A work-group sums m x n of C, k steps at a time, and each of its work-items item_m x item_n. On tensor
/// cores an item is a warp's.
struct gemm_tile {
  int m = 0;
  int n = 0;
  int k = 0;
  int item_m = 0;
  int item_n = 0;
  /// How many sets of work-items share the k steps.
  int slices = 1;
  /// A cap on registers that lets another group share a compute unit, where the compiler takes one.
  int registers = 0;
  /// Panels in local memory or on their way there.
  int stages = 2;

  bool operator==(const gemm_tile&) const = default;
};

constexpr element_format wider_of(element_format a, element_format b) {
  return facts_of(a).bytes < facts_of(b).bytes ? b : a;
}

/// The format whose tiles and tuning a product takes: a quantised factor's, or else the wider one's.
constexpr element_format input_of(element_format a, element_format b) {
  return is_quantized(a) ? a : is_quantized(b) ? b : wider_of(a, b);
}

/// The factor that is symmetric or Hermitian, and of which one triangle is stored.
enum class mirrored_factor { none, a, b };

/// All that a plan depends on besides the device. C is column-major.
struct gemm_problem {
  int64_t m = 0;
  int64_t n = 0;
  int64_t k = 0;
  int64_t batch = 1;
  factor_layout a{};
  factor_layout b{};
  element_format output = element_format::f32;
  gblas::math math = gblas::math::standard;
  output_form form = output_form::whole;
  /// The bytes of scratch that it may take.
  int64_t room = largest_integer;
  /// What C and the call's options need.
  detail::finishing finishing = finishing::simple;
  /// Its columns are whole chunks of 16 bytes.
  bool c_is_in_chunks = true;
  /// A tile that the same routine uses anyway. It wins if it is nearly the best, to spare a compilation.
  gemm_tile familiar{};
  mirrored_factor mirrored = mirrored_factor::none;
  /// The items have their own sizes, of which these are the largest.
  bool is_listed = false;

  bool operator==(const gemm_problem&) const = default;

  [[nodiscard]] element_format input() const { return input_of(a.format, b.format); }
  [[nodiscard]] const format_facts& element() const { return facts_of(input()); }
  [[nodiscard]] element_format sums() const {
    return sum_format_of(output) == element_format::s32 ? element_format::s32 : element().sums;
  }

  /// The factors differ in format, or have 8 bits or fewer.
  [[nodiscard]] bool is_mixed() const { return a.format != b.format || element().bytes == 1; }
  [[nodiscard]] bool has_inner_scales() const { return is_inner(a.scaling) || is_inner(b.scaling); }

  [[nodiscard]] std::size_t hash() const {
    std::size_t mixed = static_cast<std::size_t>(a.format) * 4 + (a.is_k_major ? 2 : 0) +
                        (b.is_k_major ? 1 : 0) + static_cast<std::size_t>(form) * 24;
    for (const int64_t size : {m, n, k, batch, int64_t{familiar.m} + familiar.n})
      mixed = mixed * 1000003 + static_cast<std::size_t>(size);
    return mixed;
  }
};

/// The same product with all three operands in one format, as far as that can be: int8 goes into int32, fp8
/// into half, a quantised A multiplies half, and residues come from int8.
inline gemm_problem in_format(element_format format, gemm_problem problem) {
  if (format == element_format::residue) {
    problem.a.format = problem.b.format = element_format::i8;
    problem.output = format;
    return problem;
  }
  problem.a.format = problem.b.format = problem.output = format;
  if (facts_of(format).bytes == 1)
    problem.output = format == element_format::i8 ? element_format::s32 : element_format::f16;
  if (is_quantized(format)) {
    problem.a = {.is_k_major = true, .format = format, .scaling = scaling::by_128_steps};
    problem.b.format = element_format::f16;
  }
  return problem;
}

struct main_loop;

/// Where packed factors would pass the scratch limit, the product is done in two halves of m or n.
enum class halving { none, rows, columns };

/// The factor of which a pair of groups share the loads.
enum class sharing { none, a, b };

/// A product by residues runs in blocks of C, and in turns of k. Only whole items share a block.
struct residue_plan {
  /// That scratch has room for. With none, it does not run.
  int most_moduli = 0;
  int64_t rows = 0;
  int64_t cols = 0;
  int64_t depth = 0;
  int64_t items = 0;
  /// The scratch that is left to the main loop.
  int64_t loop_room = 0;
  /// The terms that one accumulator of the plain kernel takes, whose error is the one to match.
  int64_t chain = 0;

  bool operator==(const residue_plan&) const = default;
};

struct gemm_plan {
  const main_loop* loop = nullptr;
  gemm_tile tile{};
  /// The last `split_tiles` tiles are summed in `splits` parts of k, each `split_depth` long but the last.
  int64_t split_tiles = 0;
  int64_t splits = 1;
  int64_t split_depth = 0;
  /// One launch takes at most this many split tiles, and another adds up their parts.
  int64_t round_tiles = largest_integer;
  /// The factor is first copied to scratch, in the layout that the main loop reads fastest.
  bool packs_a = false;
  bool packs_b = false;
  /// What the main loop really does.
  gblas::math math = gblas::math::standard;
  halving halves = halving::none;
  /// It reads a mirrored factor where it lies. Other plans need that expanded.
  bool reads_mirror = false;
  sharing shares = sharing::none;
  /// These go first, and the rest of the plan runs only if their guard refuses them.
  residue_plan residues{};

  bool operator==(const gemm_plan&) const = default;
};

/// The parts of a plan that a tuning entry, a test or a measurement fixes. Zeros leave a part open.
struct gemm_wish {
  /// If it cannot take the problem, the main loops before it in the list are open.
  const main_loop* loop = nullptr;
  gemm_tile tile{};
  /// With `splits`, at most this many tiles are split.
  int64_t split_tiles = largest_integer;
  int64_t splits = 0;
  /// The loop packs these factors if it can, whether or not it needs to.
  bool packs_a = false;
  bool packs_b = false;
  /// With a tile: a mirrored factor is read where it lies, even if expanding it is quicker.
  bool reads_mirror = false;
  int lanes_per_unit = 0;
  /// With `splits`: pairs of groups share this factor, if the device has clusters.
  sharing shares = sharing::none;
  /// math::split takes them whether or not they pay. So does a wish for a loop alone, unless that has pieces.
  bool takes_residues = false;
  gemm_tile tile_of_planes{};

  [[nodiscard]] bool has_tile() const { return tile.m > 0; }
  /// Every product is then for gemm's driver, however small or thin.
  [[nodiscard]] bool insists() const { return loop != nullptr || takes_residues; }
};

}  // namespace gblas::detail
