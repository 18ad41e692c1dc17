#pragma once

// The first and last steps of a product by residues, which runs in blocks that fit scratch. The step between
// them is a batch of int8 products.

#include <algorithm>

#include "gblas/drivers/gemm/plan_residues.hpp"
#include "gblas/drivers/gemm/split_product.hpp"
#include "gblas/kernels/gemm/residues/probe.hpp"
#include "gblas/kernels/gemm/residues/rebuild.hpp"
#include "gblas/kernels/gemm/residues/scan.hpp"
#include "gblas/kernels/gemm/residues/split.hpp"
#include "gblas/kernels/gemm/residues/verdict.hpp"

namespace gblas::detail {

struct residue_kernels {
  residue_kernels(queue_state& q, const gemm_problem& problem)
      : group_size(helper_group_size(q, problem.input())) {
    const bool has_byte_products = takes_ptx(q.facts) && q.facts.compute_capability >= 61;
    const residue_key key{problem.input(), group_size, has_byte_products};
    scan = kernels::scan_lines_kernel.with(key);
    probe = kernels::probe_sums_kernel.with(key);
    verdict = kernels::choose_moduli_kernel.with(key);
    split = kernels::split_residues_kernel.with(key);
    rebuild = kernels::rebuild_sums_kernel.with(
        for_any_output(key_of(problem)),
        {.group_size = group_size, .has_byte_products = has_byte_products, .is_limited = has_byte_products});
    // Its rare longer sums would else halve the groups that a compute unit holds.
    if (has_byte_products) rebuild.register_limit = 64;
  }

  int group_size;
  kernel_variant scan;
  kernel_variant probe;
  kernel_variant verdict;
  kernel_variant split;
  kernel_variant rebuild;
};

class residue_product {
 public:
  /// It takes a product of planes, and the scratch that this may use.
  using multiplier = callback<void(const gemm_call&, int64_t room)>;

  /// The problem's k is at most the plan's depth. It builds its own kernels and takes its scratch, and
  /// enqueues nothing.
  residue_product(queue_state& q, const gemm_call& call, const gemm_problem& problem,
                  const residue_plan& plan)
      : q_(q),
        call_(call),
        problem_(problem),
        plan_(plan),
        places_(problem, plan),
        kernels_(q, problem),
        rebuild_(q.stream.prepare(for_call(kernels_.rebuild, call))) {
    for (const kernel_variant* step : {&kernels_.scan, &kernels_.probe, &kernels_.verdict, &kernels_.split})
      q.stream.prepare(*step);
    scratch_ = q.scratch.reserve(places_.end);
    if (!q.logs) return;
    log_line("gemm ", problem.element().name, " ", problem.m, "x", problem.n, "x", problem.k,
             ": residues of at most ", plan.most_moduli, " moduli, in blocks of ", plan.rows, "x", plan.cols,
             plan.items > 1 ? text(" of ", plan.items, " items") : "");
  }

  /// The gate then tells whether C has been written.
  void enqueue(multiplier multiply) {
    arguments_ = arguments_of(q_, call_, problem_, {.loop = &tiled_loop, .tile = rebuilt_tile()});
    arguments_.scratch = scratch_;
    arguments_.gate = q_.gate.cleared(q_.stream);
    guard();
    for (block at; at.item < problem_.batch; at.item += plan_.items) {
      at.items = std::min(plan_.items, problem_.batch - at.item);
      int64_t split_left = -1;
      for (at.top = 0; at.top < problem_.m; at.top += plan_.rows) {
        at.rows = std::min(plan_.rows, problem_.m - at.top);
        split(true, at);
        const int64_t first = problem_.form == output_form::upper ? at.top / plan_.cols : 0;
        const int64_t last =
            problem_.form == output_form::lower ? at.top / plan_.cols : (problem_.n - 1) / plan_.cols;
        // Back and forth, so that B's planes at each turn serve two blocks.
        const bool goes_back = split_left > first * plan_.cols;
        for (int64_t turn = first; turn <= last; ++turn) {
          at.left = (goes_back ? first + last - turn : turn) * plan_.cols;
          at.cols = std::min(plan_.cols, problem_.n - at.left);
          if (std::exchange(split_left, at.left) != at.left) split(false, at);
          // Planes are no result, so the call may still start over.
          const std::uint64_t writes = q_.writes;
          multiply(product_of_planes(at), plan_.loop_room);
          q_.writes = writes;
          rebuild(at);
        }
      }
    }
  }

 private:
  struct block {
    int64_t item = 0, items = 0;
    int64_t top = 0, rows = 0;
    int64_t left = 0, cols = 0;
  };

  static constexpr int steps_in_panel =
      static_cast<int>(residue_constant::residue_steps) * static_cast<int>(residue_constant::residue_lanes);

  [[nodiscard]] factor_lines lines_of(bool is_a) const {
    const placement& where = is_a ? arguments_.job.a : arguments_.job.b;
    const bool is_k_major = (is_a ? problem_.a : problem_.b).is_k_major;
    return {.where = where,
            .count = is_a ? problem_.m : problem_.n,
            .line_step = is_k_major ? where.ld : 1,
            .k_step = is_k_major ? 1 : where.ld,
            .norms = places_.norms / 4 + (is_a ? 0 : problem_.m * problem_.batch),
            .side = is_a ? 0U : 1U,
            .is_conjugated = (is_a ? call_.a : call_.b).shape.conjugated ? 1U : 0U};
  }

  void guard() const {
    guard_job job{.a = lines_of(true),
                  .b = lines_of(false),
                  .k = problem_.k,
                  .items = problem_.batch,
                  .chain = plan_.chain,
                  .plane_moduli = places_.moduli / 4,
                  .items_at_once = plan_.items,
                  .most = static_cast<u32>(plan_.most_moduli)};
    std::ranges::copy(moduli_of(problem_.element()), job.moduli);
    const int group_size = kernels_.group_size;
    const int lines = std::max(group_size / static_cast<int>(residue_constant::scan_lanes), 1);
    const int64_t groups_of_a = ceil_div(problem_.m * problem_.batch, lines);
    const gemm_arguments& given = arguments_;
    q_.stream.launch(kernels_.scan, groups_of_a + ceil_div(problem_.n * problem_.batch, lines), group_size,
                     job, given.a, given.b, given.lists, given.scratch, given.gate,
                     static_cast<u32>(groups_of_a));
    q_.stream.launch(kernels_.probe, static_cast<int>(residue_constant::probes), group_size, job, given.a,
                     given.b, given.lists, given.scratch, given.gate);
    q_.stream.launch(kernels_.verdict, 1, group_size, job, given.scratch, given.gate);
  }

  [[nodiscard]] placement planes_of_factor(bool is_a) const {
    return {is_a ? places_.a : places_.b, places_.line_bytes,
            (is_a ? plan_.rows : plan_.cols) * places_.line_bytes};
  }

  [[nodiscard]] placement planes_of_sums() const {
    return {places_.c, places_.column_bytes, plan_.cols * places_.column_bytes};
  }

  void split(bool is_a, const block& at) const {
    const int64_t lines = is_a ? at.rows : at.cols;
    const planes_job job{
        .from = lines_of(is_a),
        .to = planes_of_factor(is_a),
        .k = problem_.k,
        .first_item = at.item,
        .first_line = is_a ? at.top : at.left,
        .lines = lines,
        .most = static_cast<u32>(plan_.most_moduli),
        .panels = static_cast<u32>(ceil_div(problem_.k, steps_in_panel)),
        .line_groups = static_cast<u32>(
            ceil_div(lines, kernels_.group_size / static_cast<int>(residue_constant::residue_lanes)))};
    q_.stream.launch(kernels_.split, at.items * job.panels * job.line_groups, kernels_.group_size, job,
                     is_a ? arguments_.a : arguments_.b, arguments_.lists, arguments_.scratch,
                     arguments_.gate);
  }

  [[nodiscard]] gemm_call product_of_planes(const block& at) const {
    const int64_t planes = at.items * planes_of(problem_.element(), plan_.most_moduli);
    const int64_t depth = round_up(problem_.k, steps_in_panel);
    const auto matrices = [&](element_format format, const placement& where, int64_t rows, int64_t cols,
                              layout order) {
      return checked_matrix{{arguments_.scratch,
                             format,
                             {rows, cols, where.ld, where.offset, order},
                             batch_layout{batch_shape{planes, where.step}}}};
    };
    return {.alpha = {.from = coefficient_operand::source::device,
                      .data = arguments_.scratch,
                      .cells = {planes, 1, places_.moduli / 4},
                      .is_per_item = true},
            .a = matrices(element_format::i8, planes_of_factor(true), at.rows, depth, layout::row_major),
            .b = matrices(element_format::i8, planes_of_factor(false), depth, at.cols, layout::col_major),
            .beta = {},
            .c = matrices(element_format::residue, planes_of_sums(), at.rows, at.cols, layout::col_major),
            .form = at.top == at.left ? problem_.form : output_form::whole};
  }

  /// A work-item takes four rows of four columns.
  [[nodiscard]] gemm_tile rebuilt_tile() const {
    const int lanes =
        as_int(std::min<int64_t>({power_above(ceil_div(plan_.rows, 4)), 64, kernels_.group_size}));
    return {.m = 4 * lanes, .n = 4 * kernels_.group_size / lanes};
  }

  void rebuild(const block& at) {
    gemm_job& job = arguments_.job;
    job.first_item = at.item;
    job.tiles_down = static_cast<u32>(ceil_div(at.rows, job.tile_m));
    job.tiles_across = static_cast<u32>(ceil_div(at.cols, job.tile_n));
    launch_command command =
        arguments_.launch(rebuild_, {at.items * job.tiles_down * job.tiles_across, kernels_.group_size});
    command.arguments.add(rebuild_job{planes_of_sums(), at.top, at.left, at.rows, at.cols,
                                      lines_of(true).norms, lines_of(false).norms,
                                      static_cast<u32>(plan_.most_moduli)});
    q_.stream.submit(command);
    ++q_.writes;
  }

  queue_state& q_;
  const gemm_call& call_;
  const gemm_problem& problem_;
  const residue_plan& plan_;
  residue_scratch places_;
  residue_kernels kernels_;
  queue_kernel& rebuild_;
  memory scratch_;
  gemm_arguments arguments_;
};

}  // namespace gblas::detail
