#pragma once

// A triangle is its diagonal blocks and a binary tree of rectangles, which go to gemm. So no cell outside it
// is ever a factor, not even as a zero, and no block is inverted.

#include "gblas/drivers/common/blocks.hpp"
#include "gblas/drivers/copy/copy2d.hpp"
#include "gblas/drivers/gemm/gemm.hpp"
#include "gblas/drivers/solve/triangle_block.hpp"
#include "gblas/runtime/rehearsal.hpp"

namespace gblas::detail {

inline triangle_operand diagonal_block(triangle_operand a, int64_t first, int64_t count) {
  a.cells = block_at(a.cells, first, first, count, count);
  return a;
}

/// Two neighbouring ranges of rows. The rectangle between them carries the source's rows to the target's.
struct triangle_halves {
  triangle_halves(uplo triangle, int64_t first, int64_t upper_count, int64_t lower_count)
      : source(first), sources(upper_count), target(first + upper_count), targets(lower_count) {
    if (triangle == uplo::lower) return;
    std::swap(source, target);
    std::swap(sources, targets);
  }

  [[nodiscard]] checked_matrix rectangle(const triangle_operand& a) const {
    return block_at(a.cells, target, source, targets, sources);
  }

  int64_t source;
  int64_t sources;
  int64_t target;
  int64_t targets;
};

inline void solve_in_halves(queue_state& q, const block_plan& plan, const coefficient_operand& alpha,
                            bool applies_alpha, const triangle_operand& a, const checked_matrix& b,
                            const gemm_tile& familiar = {}) {
  if (a.size() <= plan.side()) return on_diagonal_blocks(q, plan, {true, alpha, applies_alpha, a, b, b});
  const int64_t upper_count = round_up(a.size() / 2, plan.side());
  const triangle_halves halves{a.triangle, 0, upper_count, a.size() - upper_count};
  const checked_matrix solved = rows_at(b, halves.source, halves.sources);
  const checked_matrix pending = rows_at(b, halves.target, halves.targets);
  const gemm_call update{.alpha = {.value = -1},
                         .a = halves.rectangle(a),
                         .b = solved,
                         .beta = applies_alpha ? alpha : coefficient_operand{.value = 1},
                         .c = pending,
                         .familiar = familiar};
  const gemm_tile tile = tile_for(q, update);
  solve_in_halves(q, plan, alpha, applies_alpha, diagonal_block(a, halves.source, halves.sources), solved,
                  tile);
  gemm(q, update);
  solve_in_halves(q, plan, alpha, false, diagonal_block(a, halves.target, halves.targets), pending, tile);
}

inline void clear(queue_state& q, const checked_matrix& b) {
  copy_matrix(q, {.from = b, .to = b, .alpha = {}});
}

/// B = alpha * inverse(A) * B.
inline void solve_matrix(queue_state& q, const coefficient_operand& alpha, const triangle_operand& a,
                         const checked_matrix& b) {
  if (b.empty() || alpha.is_known_to_be(0)) return clear(q, b);
  const element_format format = b.format;
  with_fallback(q, kernel_family::solve, format, [&] {
    const streaming_parameters tuned = q.shapes(kernel_family::solve, format, a.size(), b.shape.cols);
    const block_plan plan =
        plan_blocks(a.size(), tuned.solve_side, b.shape.cols, b.batch.count(), format, tuned, q.facts);
    if (q.logs)
      log_line("solve ", facts_of(format).name, " ", a.size(), " for ", +b.shape.cols, " columns: blocks of ",
               plan.side(), "x", plan.strip());
    const auto solve = [&] { solve_in_halves(q, plan, alpha, true, a, b); };
    // The rectangles need several kernels, which would else be built one after another.
    if (a.size() > plan.side() && !q.stream.has_built(block_variant(plan, format, format, true)))
      rehearse(q, solve);
    solve();
  });
}

/// A = inverse(A), by solving for panels of the identity. A panel needs only the columns that are still A's.
inline void invert_triangle(queue_state& q, triangle_operand a) {
  if (a.cells.empty()) return;
  staging_area staging{q, a.cells.format};
  const int64_t n = a.size();
  const int64_t count = a.cells.batch.count();
  const bool is_lower = a.triangle == uplo::lower;
  const int64_t width = staging.lines_at_once(n, std::min(n, round_up(ceil_div(n, 4), 512)));
  const int64_t items =
      std::max<int64_t>(staging.lines_at_once(n, count * width) / round_up(width, width < 64 ? 1 : 64), 1);
  const checked_matrix all = a.cells;
  for (int64_t item = 0; item < count; item += items) {
    a.cells = items_at(all, item, std::min(items, count - item));
    for (int64_t done = 0; done < n; done += width) {
      const int64_t columns = std::min(width, n - done);
      const triangle_operand rest = diagonal_block(a, is_lower ? done : 0, n - done);
      const int64_t first = is_lower ? 0 : rest.size() - columns;
      const checked_matrix panel =
          staging.matrix(rest.size(), columns, all.shape.layout, a.cells.batch.count());
      copy_matrix(q,
                  {.from = {{.format = panel.format, .shape = panel.shape}}, .to = panel, .diagonal = first});
      solve_matrix(q, {.value = 1}, rest, panel);
      copy_matrix(q, {panel, columns_at(rest.cells, first, columns),
                      diagonals::of(a.triangle, as_int(a.diagonal == diag::unit)).from(0, first)});
    }
  }
}

}  // namespace gblas::detail
