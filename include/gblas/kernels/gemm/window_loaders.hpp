#pragma once

// Loaders whose A is im2col's result, gathered from the images and never stored. Its rows are the pixels of
// all the outputs, and its k runs through the filter's taps.

#include "gblas/kernels/window/window.hpp"

namespace gblas::detail {

GBLAS_SHARED_STRUCT(window_argument, {
  axis_argument down{};
  axis_argument across{};
  divisor output_width{};
  divisor filter_width{};
  divisor filter_area{};
});

namespace kernels {

inline constexpr std::string_view gemm_window = GBLAS_FRAGMENT("gemm/window_loaders.hpp") R"(
// A tap has one bit for its row and one for its column, and a pixel the bits of those that miss the image.
// So one test finds the padding.
#define NO_TAP 0x80000000u

typedef struct {
  __global const element_a* origin;
  uint misses;
} pixel;

typedef struct {
  int offset;
  uint bits;
} tap;

INLINE uint misses_along(const axis_argument* a, const int first) {
  uint misses = 0;
  if (is_on(a, first) && is_on(a, first + (a->taps - 1) * a->tap_step)) return misses;
  _Pragma("unroll 1") for (int t = 0; t < a->taps; ++t) misses |= (uint)!is_on(a, first + t * a->tap_step) << t;
  return misses;
}

// Pixels past the end repeat the last one, and feed only sums that are never stored.
INLINE void find_pixel(pixel* p, const gemm_job* job, const window_argument* w, __global const element_a* images,
                       const long row) {
  const uint index = min(row, job->m - 1);
  const uint image = divided(index, &job->image_rows);
  const uint in_image = index - image * job->image_rows.value;
  const uint output_row = divided(in_image, &w->output_width);
  const int y = w->down.origin + output_row * w->down.stride;
  const int x = w->across.origin + (in_image - output_row * w->output_width.value) * w->across.stride;
  p->origin = images + image * job->a.step + (long)y * w->across.size + x;
  p->misses = NO_TAP | misses_along(&w->down, y) | misses_along(&w->across, x) << w->down.taps;
}

INLINE void find_tap(tap* t, const window_argument* w, const uint k, const uint end) {
  const uint channel = divided(k, &w->filter_area);
  const uint in_channel = k - channel * w->filter_area.value;
  const uint i = divided(in_channel, &w->filter_width);
  const uint j = in_channel - i * w->filter_width.value;
  t->offset = (channel * w->down.size + i * w->down.tap_step) * w->across.size + j * w->across.tap_step;
  t->bits = k < end ? 1u << i | 1u << (j + w->down.taps) : NO_TAP;
}

// Neighbouring work-items take neighbouring pixels, and each finds a tap once for all of its own.
#define PIXEL_LANES MIN(TILE_M, 32)
#define PIXELS (TILE_M / PIXEL_LANES)
)"sv;

/// For gemm_tiled, in the place of A's gemm_loader.
inline constexpr std::string_view gemm_tiled_window = GBLAS_FRAGMENT("gemm/window_loaders.hpp") R"(
#define TAP_LANES (GROUP_SIZE / PIXEL_LANES)
#define TAPS (TILE_K / TAP_LANES)
enum { A_PANEL = TILE_K * TILE_M };

typedef struct {
  const window_argument* shape;
  pixel pixels[PIXELS];
  uint k;
  uint end;
  __local scalar* target;
  element_a held[TAPS][PIXELS];
} loader_a;

INLINE uint line_start_a(const uint k) { return k * TILE_M; }
INLINE element_a gather(const pixel* p, const tap* t) {
  return p->misses & t->bits ? (element_a)0 : p->origin[t->offset];
}

INLINE void gather_panel(loader_a* loader, const uint k, const uint end) {
  EACH(t, TAPS) {
    tap found;
    find_tap(&found, loader->shape, k + t * TAP_LANES, end);
    EACH(p, PIXELS) loader->held[t][p] = gather(&loader->pixels[p], &found);
  }
}

INLINE void open_window_loader(loader_a* loader, __local scalar* panel, const gemm_job* job,
                               const window_argument* shape, __global const element_a* images, const work_unit* work,
                               const uint whole_panels, const int ragged_depth) {
  const uint id = get_local_id(0);
  loader->shape = shape;
  EACH(p, PIXELS) find_pixel(&loader->pixels[p], job, shape, images, work->row + p * PIXEL_LANES + id % PIXEL_LANES);
  loader->k = work->first_k + id / PIXEL_LANES;
  loader->end = work->first_k + whole_panels * TILE_K;
  loader->target = panel + line_start_a(id / PIXEL_LANES) + id % PIXEL_LANES;
  gather_panel(loader, loader->k + whole_panels * TILE_K, loader->end + ragged_depth);
}

INLINE void fetch_a(loader_a* loader, const bool wanted) {
  gather_panel(loader, loader->k, loader->end);
  loader->k += TILE_K;
}

INLINE void stash_a(const loader_a* loader, const bool is_conjugated) {
  EACH(t, TAPS) EACH(p, PIXELS) {
    loader->target[line_start_a(t * TAP_LANES) + p * PIXEL_LANES] =
        conjugate_if(is_conjugated, widen_a(loader->held[t][p]));
  }
}
)"sv;

/// For gemm_mma, in the place of A's gemm_mma_copier. A panel waits in registers for one step.
inline constexpr std::string_view gemm_mma_window = GBLAS_FRAGMENT("gemm/window_loaders.hpp") R"(
// Each warp takes TAPS adjacent steps of k.
#define TAPS (TILE_K * 32 / GROUP_SIZE)
#if TAPS % CHUNK != 0 || TAPS > 32
#error a warp must take whole chunks, and no more taps than it has lanes
#endif

typedef struct {
  const window_argument* shape;
  pixel pixels[PIXELS];
  // The same for the whole group. If a warp could diverge before its shuffles, the assembler would wait for each load.
  uint k;
  uint end;
  uint held[PIXELS][TAPS];
} copier_a;

// A 16-bit cell in a whole register, or 0 if `obstacles` is not. Left to the compiler, each load would get a branch
// and be packed at once, which waits for it before the next one starts.
INLINE uint load_cell(__global const void* origin, const int offset, const int bytes, const uint obstacles) {
  uint cell = 0;
  PTX("{ .reg .pred p; .reg .b64 a; setp.eq.u32 p, %3, 0; mad.wide.s32 a, %2, %4, %1; @p ld.global.nc.u16 %0, [a]; }"
      : "+r"(cell) : "l"(origin), "r"(offset), "r"(obstacles), "r"(bytes));
  return cell;
}

INLINE void gather_panel(copier_a* copier, const uint k, const uint end) {
  // Always 2. With a factor that it does not know, the assembler finds an address in one instruction and not in four.
  const int bytes = copier->shape->filter_area.value == 0 ? 0 : 2;
  tap mine;
  find_tap(&mine, copier->shape, k + (uint)get_local_id(0) / 32 * TAPS + lane_id() % TAPS, end);
  EACH(t, TAPS) {
    tap found;
    PTX("shfl.sync.idx.b32 %0, %1, %2, 31, -1;" : "=r"(found.offset) : "r"(mine.offset), "r"(t));
    PTX("shfl.sync.idx.b32 %0, %1, %2, 31, -1;" : "=r"(found.bits) : "r"(mine.bits), "r"(t));
    EACH(p, PIXELS) {
      copier->held[p][t] = load_cell(copier->pixels[p].origin, found.offset, bytes, copier->pixels[p].misses & found.bits);
    }
  }
}

INLINE void open_window_copier(copier_a* copier, const gemm_job* job, const window_argument* shape,
                               __global const element_a* images, const work_unit* work, const uint whole_depth,
                               const uint depth) {
  copier->shape = shape;
  EACH(p, PIXELS) find_pixel(&copier->pixels[p], job, shape, images, work->row + p * 32 + lane_id());
  copier->k = work->first_k;
  copier->end = work->first_k + whole_depth;
  gather_panel(copier, copier->k + whole_depth, work->first_k + depth);
}

INLINE void start_whole_a(copier_a* copier, const uint panel, const bool wanted) {
  if (!wanted) return;
  EACH(p, PIXELS) EACH(chunk, TAPS / CHUNK) {
    const uint* const cells = copier->held[p] + chunk * CHUNK;
    uint pairs[4];
    EACH(i, 4) PTX("prmt.b32 %0, %1, %2, 0x5410;" : "=r"(pairs[i]) : "r"(cells[2 * i]), "r"(cells[2 * i + 1]));
    store_chunk(panel + chunk_offset_a(true, p * 32 + lane_id(), warp_id() * (TAPS / CHUNK) + chunk), pairs);
  }
  if (copier->k < copier->end) gather_panel(copier, copier->k, copier->end);
  copier->k += TILE_K;
}

// The ragged panel was gathered first.
INLINE void start_any_a(copier_a* copier, const uint panel, const bool is_ragged, const int whole_panels, const int depth) {
  start_whole_a(copier, panel, true);
}
)"sv;

}  // namespace kernels
}  // namespace gblas::detail
