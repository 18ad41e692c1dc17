#pragma once

#include "gblas/kernels/common/streaming.hpp"
#include "gblas/kernels/direct/panels.hpp"

namespace gblas::detail {

GBLAS_SHARED_STRUCT(direct_key, {
  element_format input_format{};
  element_format output_format{};
  int group_bits = 0;
});

/// What is special about a product. A mirrored A is stored in its lower triangle. The last two give the lower
/// triangle of C, and the very last adds the product's own transpose or adjoint.
GBLAS_SHARED_ENUM(direct_form, mirrored_a, lower_a, upper_a, lower_c, mirrored_sum);

/// A line is a row of A or C, or a column of B. Depth runs along the lines.
GBLAS_SHARED_STRUCT(direct_operand, {
  i64 offset = 0;
  i64 line_step = 0;
  i64 depth_step = 0;
  i64 is_conjugated = 0;
});

/// Of a triangular A, only the diagonal blocks of side `block` count.
GBLAS_SHARED_STRUCT(direct_job, {
  direct_operand a{};
  direct_operand b{};
  direct_operand c{};
  coefficient_argument alpha{};
  coefficient_argument beta{};
  i32 m = 0;
  i32 n = 0;
  i32 k = 0;
  i32 block = 0;
  i32 tile_m_bits = 0;
  i32 tile_n_bits = 0;
  i32 tiles_down = 0;
  i32 tiles_across = 0;
  i32 form = 0;
  i32 is_hermitian = 0;
  i64 is_unit = 0;
});

namespace kernels {

/// A structured product in one launch, straight from operands of any layout and alignment.
inline constexpr std::string_view direct_product = GBLAS_FRAGMENT("direct/direct_product.hpp") R"(
#define EACH_SUM EACH(j, 4) EACH(i, 4)

INLINE void add_chunk(scalar sums[4][4], __local const scalar* of_a, const int a_pitch, __local const scalar* of_b,
                      const int b_pitch) {
  EACH(step, STEPS) {
    scalar column[4], row[4];
    read_four(of_a + step * a_pitch, column);
    read_four(of_b + step * b_pitch, row);
    EACH_SUM sums[j][i] = multiply_add(column[i], row[j], sums[j][i]);
  }
}

// No cell outside the triangle is a factor, not even as a zero. `corner` is row less k for the first sum and step.
INLINE void add_diagonal_chunk(scalar sums[4][4], __local const scalar* of_a, const int a_pitch, __local const scalar* of_b,
                               const int b_pitch, const int corner, const int way, const bool is_unit) {
  _Pragma("unroll 1") for (int step = 0; step < STEPS; ++step) {
    scalar column[4], row[4];
    read_four(of_a + step * a_pitch, column);
    read_four(of_b + step * b_pitch, row);
    EACH(i, 4) {
      const int inside = way * (corner + spread(0, i) - step);
      const scalar entry = inside == 0 && is_unit ? ONE : column[i];
      EACH(j, 4) sums[j][i] = inside >= 0 ? multiply_add(entry, row[j], sums[j][i]) : sums[j][i];
    }
  }
}

// A triangle's longest rows go first. For a triangle of C, each short row of tiles is paired with a long one.
INLINE int2 tile_of_group(const direct_job* job) {
  const uint width = job->tiles_across + (job->form >= LOWER_C);
  const int row = (uint)get_group_id(0) / width;
  const int col = (uint)get_group_id(0) - row * width;
  if (job->form >= LOWER_C && col > row) return (int2)(job->tiles_down - 1 - row, col - row - 1);
  return (int2)(job->form == LOWER_A ? job->tiles_down - 1 - row : row, col);
}

// Adds up the slices' sums, which lie in `cells`, and combines them with C.
INLINE void store_tile(const direct_job* job, const int2 first, __local scalar* cells, const int slices, const scalar alpha,
                       const scalar beta, __global output_element* c) {
  const int tile_m = 1 << job->tile_m_bits;
  const int tile_n = 1 << job->tile_n_bits;
  const int4 walk = walk_of(job->c.line_step != 1, job->tile_m_bits, job->tile_n_bits, 4);
  const bool is_kept = equals(alpha, 0) && equals(beta, 1);
  const int count = is_kept ? 0 : cells_within(walk, min(job->m - first.x, tile_m), min(job->n - first.y, tile_n));
  const int corner = job->form >= LOWER_C ? first.x - first.y : 1 << 30;
  const long distance = walk.z * job->c.line_step + walk.w * job->c.depth_step;
  const int place_distance = walk.z + walk.w * (tile_m + RUN);
  c += job->c.offset + (first.x + walk.x) * job->c.line_step + (first.y + walk.y) * job->c.depth_step;
  cells += walk.x + walk.y * (tile_m + RUN);
#define IS_WRITTEN(cell) ((cell) < count && corner + diagonal_of(walk, cell) >= 0)
  _Pragma("unroll 1") for (int batch = 0; batch < count; batch += LOADS) {
    output_element before[LOADS];
    EACH(load, LOADS) before[load] = (output_element)0;
    if (!equals(beta, 0)) EACH(load, LOADS) if (IS_WRITTEN(batch + load)) before[load] = c[(batch + load) * distance];
    _Pragma("unroll 1") for (int cell = 0; slices > 1 && cell < count; ++cell) {
      __local scalar* const sums = cells + cell * place_distance;
      const int apart = tile_n * (tile_m + RUN);
      scalar total = ZERO;
      _Pragma("unroll 1") for (int slice = 0; slice < slices; slice += 2) total += sums[slice * apart] + sums[(slice + 1) * apart];
      *sums = total;
    }
    EACH(load, LOADS) {
      const int cell = batch + load;
      if (IS_WRITTEN(cell)) {
        const bool is_real = IS_COMPLEX && job->is_hermitian && corner + diagonal_of(walk, cell) == 0;
        scalar old = conjugate_if(job->c.is_conjugated, output_widen(before[load]));
        if (is_real) old = make_scalar(real_part(old), 0);
        scalar value = scaled(alpha, cells[cell * place_distance]) + scaled(beta, old);
        if (is_real) value = make_scalar(real_part(value), 0);
        c[cell * distance] = output_narrow(conjugate_if(job->c.is_conjugated, value));
      }
    }
  }
}

// Where a panel comes from.
#define AS_STORED 0
#define CROSSES_DIAGONAL 1
#define FROM_MIRROR 2
#define FROM_OTHER_FACTOR 3

INLINE int origin_of(const direct_job* job, const int first_row, const int k, const int depth, const bool is_second) {
  if (job->form != MIRRORED_A) return is_second ? FROM_OTHER_FACTOR : AS_STORED;
  return k + depth <= first_row ? AS_STORED : k < first_row + (1 << job->tile_m_bits) ? CROSSES_DIAGONAL : FROM_MIRROR;
}

INLINE long2 steps_of(const direct_operand* x) { return (long2)(x->line_step, x->depth_step); }

KERNEL(GROUP_SIZE) direct_product(const direct_job job, __global const input_element* a, __global const input_element* b,
                                  __global output_element* c, __global const real* alphas, __global const real* betas) {
  __local run runs[2 * PANEL_CELLS / RUN];
  __local scalar* const a_panel = (__local scalar*)runs;
  __local scalar* const b_panel = a_panel + PANEL_CELLS;
  const int tile_m = 1 << job.tile_m_bits;
  const int tile_n = 1 << job.tile_n_bits;
  const int depth_bits = GROUP_BITS + 3 - max(job.tile_m_bits, job.tile_n_bits);
  const int panel_depth = 1 << depth_bits;
  const int a_pitch = tile_m + RUN;
  const int b_pitch = tile_n + RUN;
  const int square_bits = job.tile_m_bits + job.tile_n_bits - 2 * TEAM_BITS;
  const int slices = TEAMS >> square_bits;

  const int id = get_local_id(0);
  const int team = id >> TEAM_BITS;
  const int slice = team >> square_bits;
  const int2 square = (int2)(team * SQUARE & (tile_m - 1), (team >> (job.tile_m_bits - TEAM_BITS)) * SQUARE & (tile_n - 1));
  const int2 lane = (int2)(id & 3, id >> 2 & 3);
  const int2 first = tile_of_group(&job) * (int2)(tile_m, tile_n);
  const bool has_sums = first.x + square.x < job.m && first.y + square.y < job.n;

  const int way = job.form == LOWER_A ? 1 : job.form == UPPER_A ? -1 : 0;
  const int block_start = first.x & -job.block;
  const int first_k = way > 0 ? block_start : way < 0 ? first.x : 0;
  const int end_k = min(job.k, way > 0 ? first.x + tile_m : way < 0 ? block_start + job.block : job.k);
  const scalar alpha = read_coefficient(&job.alpha, alphas, 0);
  const int panels_each = equals(alpha, 0) ? 0 : (end_k - first_k + panel_depth - 1) >> depth_bits;
  const int panels = job.form == MIRRORED_SUM ? 2 * panels_each : panels_each;
  // The two products of her2k have different coefficients.
  const bool scales_b = IS_COMPLEX && job.form == MIRRORED_SUM && job.is_hermitian && imaginary_part(alpha) != 0;

  a += job.a.offset;
  b += job.b.offset;
  loader next_a, next_b;
  input_element held_a[LOADS], held_b[LOADS];
  scalar sums[4][4];
  EACH_SUM sums[j][i] = ZERO;
  int k = first_k;
  int origin = -1;
#define CROSSING_WALK (walk_of(job.a.line_step != 1, job.tile_m_bits, depth_bits, 3) + (int4)(first.x, k, 0, 0))
  // Panel -1 only fetches the first.
  _Pragma("unroll 1") for (int panel = -1; panel < panels; ++panel) {
    if (panel >= 0) {
      stage(a_panel, held_a, &next_a);
      stage(b_panel, held_b, &next_b);
      if (IS_COMPLEX && job.is_hermitian && origin == CROSSES_DIAGONAL) {
        _Pragma("unroll 1") for (int load = 0; load < next_a.count; ++load) {
          __local scalar* const cell = a_panel + next_a.place + load * next_a.place_distance;
          const int diagonal = diagonal_of(CROSSING_WALK, load);
          *cell = diagonal == 0 ? make_scalar(real_part(*cell), 0) : conjugate_if(diagonal < 0, *cell);
        }
      }
      _Pragma("unroll 1") for (int load = 0; scales_b && load < next_b.count; ++load) {
        __local scalar* const cell = b_panel + next_b.place + load * next_b.place_distance;
        // With conjugate_if() here, the vectoriser of Intel's CPU runtime crashes.
        *cell = multiply(alpha * make_scalar(1, origin == FROM_OTHER_FACTOR ? -1 : 1), *cell);
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    const int staged_k = k;
    const int next = panel + 1;
    k = next == 0 || next == panels_each ? first_k : k + panel_depth;
    if (next < panels) {
      const int last_origin = origin;
      origin = origin_of(&job, first.x, k, panel_depth, next >= panels_each);
      if (origin != last_origin || end_k - k < panel_depth) {
        const bool swaps = origin == FROM_OTHER_FACTOR;
        const long2 a_steps = swaps ? steps_of(&job.b) : origin == FROM_MIRROR ? steps_of(&job.a).yx : steps_of(&job.a);
        const long2 b_steps = swaps ? steps_of(&job.a) : steps_of(&job.b);
        open_loader(&next_a, (swaps ? b : a) + first.x * a_steps.x + k * a_steps.y, a_steps, (int2)(job.m - first.x, end_k - k),
                    job.tile_m_bits, depth_bits,
                    (swaps ? job.b.is_conjugated : job.a.is_conjugated) != (job.is_hermitian && origin >= FROM_MIRROR));
        open_loader(&next_b, (swaps ? a : b) + first.y * b_steps.x + k * b_steps.y, b_steps, (int2)(job.n - first.y, end_k - k),
                    job.tile_n_bits, depth_bits, swaps ? job.a.is_conjugated != job.is_hermitian : job.b.is_conjugated);
      }
      fetch(held_b, &next_b);
      if (origin == CROSSES_DIAGONAL) {
        fetch_mirrored(held_a, a, &job.a, CROSSING_WALK, next_a.count);
      } else {
        fetch(held_a, &next_a);
      }
    }

    const int steps = panel >= 0 && has_sums ? min(end_k - staged_k, panel_depth) : 0;
    _Pragma("unroll 1") for (int step = slice * STEPS; step < steps; step += slices * STEPS) {
      __local const scalar* const of_a = a_panel + step * a_pitch + square.x + lane.x * RUN;
      __local const scalar* const of_b = b_panel + step * b_pitch + square.y + lane.y * RUN;
      const int corner = first.x + square.x - (staged_k + step);
      const int inside = way * ((corner + STEPS) & -SQUARE);
      if (way == 0 || inside > 0) {
        add_chunk(sums, of_a, a_pitch, of_b, b_pitch);
      } else if (inside == 0) {
        add_diagonal_chunk(sums, of_a, a_pitch, of_b, b_pitch, corner + lane.x * RUN, way, job.is_unit);
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }

  EACH(j, 4) {
    __local scalar* const column = a_panel + (slice * tile_n + square.y + spread(lane.y, j)) * a_pitch + square.x;
    EACH(part, 4 / RUN) ((__local run*)column)[4 * part + lane.x] = join_run(sums[j] + part * RUN);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  store_tile(&job, first, a_panel, slices, scales_b ? ONE : alpha, read_coefficient(&job.beta, betas, 0), c);
}
)"sv;

inline constexpr fragment direct_product_code[]{
    streaming_prelude, shared<direct_form>, shared<direct_operand>, shared<direct_job>, for_output,
    storage,           direct_panels,       direct_product};
inline constexpr kernel<direct_key> direct_product_kernel{
    "direct_product", direct_product_code, {.wants_many_registers = true}};

}  // namespace kernels
}  // namespace gblas::detail
