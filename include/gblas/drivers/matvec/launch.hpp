#pragma once

#include "gblas/drivers/matvec/plan.hpp"
#include "gblas/kernels/matvec/matvec.hpp"
#include "gblas/kernels/matvec/serial.hpp"
#include "gblas/kernels/matvec/symmetric.hpp"
#include "gblas/kernels/matvec/whole_rows.hpp"

namespace gblas::detail {

/// Launches the product kernels on one band. The caller sets the job's ranges and slots between launches.
struct matvec_launcher {
  queue_state& q;
  const stored_band& a;
  matvec_job job;
  int64_t items = 1;
  memory x{};
  memory y{};
  memory alphas{};
  memory betas{};
  memory lists{};
  memory partials{};
  streaming_parameters tuned = q.shapes(kernel_family::matvec, a.format, a.rows, a.cols);

  [[nodiscard]] chunking chunks() const {
    const chunking widest = tuned.is_serial != 0 ? chunking{} : a.chunks();
    return (job.first_output | job.first_term) % widest.width == 0 ? widest : chunking{};
  }

  [[nodiscard]] matvec_plan plan(bool sums_down) const {
    const int64_t terms = job.end_term - job.first_term;
    const int64_t reach = std::clamp<int64_t>(job.a.lower + job.a.upper + 1, 1, terms);
    return plan_matvec(
        {a.format, sums_down, job.outputs, terms, reach, items, chunks(), a.outline == outline::whole}, tuned,
        q.facts.compute_units);
  }

  /// Fills as many slots as the plan has splits, from the job's first.
  void sum(bool sums_down, const matvec_plan& chosen) {
    if (q.logs) {
      log_line("matvec ", facts_of(a.format).name, " ", job.outputs, " sums ",
               sums_down ? "down " : "across ", job.end_term - job.first_term, ": ", describe(chunks()), ", ",
               chosen.lanes, " lanes of ", chosen.group_size, ", ", chosen.splits, " splits");
    }
    job.span = chosen.span;
    job.team_mask = chosen.team_mask;
    job.lane_bits = bits_below(chosen.lanes);
    const int64_t blocks = ceil_div(job.outputs, chosen.outputs_per_group);
    if (tuned.is_serial != 0) {
      const matvec_serial_key own{.sums_down = sums_down, .block = as_int(chosen.outputs_per_group)};
      return launch(kernels::matvec_serial_kernel.with(a.key({}, 1), own), blocks, chosen.splits, 1);
    }
    const auto& source = sums_down ? kernels::matvec_down_kernel : kernels::matvec_across_kernel;
    launch(source.with(a.key(chunks(), chosen.group_size), {.loads = chosen.loads}), blocks, chosen.splits,
           chosen.group_size);
  }

  /// Fills one slot for each line of tiles, and one more.
  void sum_both_ways(const symmetric_tile& tile) {
    if (q.logs)
      log_line("matvec ", facts_of(a.format).name, " ", job.outputs, " both ways: ", describe(chunks()),
               ", tiles of ", tile.side);
    const matvec_symmetric_key own{.loads = chunks().loads(tuned.symmetric_loads, facts_of(a.format)),
                                   .side = tile.side,
                                   .lanes = tile.lanes};
    launch(kernels::matvec_symmetric_kernel.with(a.key(chunks(), tile.group_size), own),
           int64_t{job.slots / 2} * job.slots, 1, tile.group_size);
  }

  /// Writes y in one launch, with `rows` outputs in each group.
  void sum_whole_rows(int64_t rows, bool is_mirrored) {
    const format_facts& element = facts_of(a.format);
    if (q.logs) log_line("matvec ", element.name, " ", job.outputs, " in whole rows, ", rows, " a group");
    job.sums_across = as_int(is_mirrored || !a.is_transposed);
    job.sums_down = as_int(is_mirrored || a.is_transposed);
    job.lane_bits = bits_below(rows);
    job.team_mask = as_int(std::min(rows, power_below(a.diagonals() / 4))) - 1;
    launch(kernels::matvec_whole_rows_kernel.with(
               a.key({}, tuned.group_size),
               {.loads = chunking{}.loads(std::max(tuned.matvec_loads / 2, 1), element)}),
           ceil_div_power(job.outputs, rows), 1, tuned.group_size);
  }

  void finish() {
    const int size = tuned.group_size;
    const int64_t slices = std::min(power_below(job.slots / 8), power_below(size / 8));
    job.first_slot = 0;
    job.lane_bits = bits_below(size / slices);
    launch(kernels::matvec_finish_kernel.with(a.key({}, size)), ceil_div(job.outputs, size / slices), 1,
           size);
    ++q.writes;
  }

 private:
  void launch(const kernel_variant& variant, int64_t blocks, int64_t splits, int group_size) {
    job.blocks = as_int(blocks);
    job.splits = as_int(splits);
    q.stream.launch(variant, blocks * splits * items, group_size, job, a.data, x, y, alphas, betas, lists,
                    partials);
  }
};

}  // namespace gblas::detail
