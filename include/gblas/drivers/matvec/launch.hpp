#pragma once

#include <optional>

#include "gblas/drivers/common/formula.hpp"
#include "gblas/drivers/matvec/variants.hpp"
#include "gblas/views/bias.hpp"

namespace gblas::detail {

/// What a fused kernel takes after the others' arguments.
struct ending_arguments {
  matvec_ending job;
  memory bias;
  std::optional<formula_arguments> formula{};
  formula_key key{};
};

/// Launches the product kernels on one band. The caller sets the job's ranges and slots between launches.
struct matvec_launcher {
  queue_state& q;
  const stored_band& a;
  matvec_job job;
  int64_t items = 1;
  /// Null if it is y's buffer.
  memory x{};
  memory y{};
  memory alphas{};
  memory betas{};
  memory lists{};
  /// Each item of x starts on 16 bytes, and has a stride of 1.
  bool x_is_aligned = false;
  const ending_arguments* ending = nullptr;
  memory partials{};
  streaming_parameters tuned = q.shapes(kernel_family::matvec, a.format, a.rows, a.cols);

  /// Whether sums along lines can load chunks.
  [[nodiscard]] bool has_chunks(bool sums_down) const {
    const int width = chunk_width(facts_of(a.format));
    return tuned.is_serial == 0 && width > 1 && a.is_whole && a.is_aligned && (x_is_aligned || !sums_down) &&
           ((job.first_output | job.first_term) & (width - 1)) == 0;
  }

  [[nodiscard]] matvec_plan plan(bool sums_down) const {
    const int64_t terms = job.end_term - job.first_term;
    const int width = has_chunks(sums_down) ? chunk_width(facts_of(a.format)) : 1;
    return plan_matvec(
        {a.format, sums_down, job.outputs, terms, reach(), items, width, a.is_whole, can_meet()}, tuned,
        q.facts.compute_units);
  }

  [[nodiscard]] bool can_meet() const { return tuned.is_serial == 0 && orders_groups(q.facts); }

  /// Fills as many slots as the plan has splits, from the job's first.
  void sum(bool sums_down, const matvec_plan& chosen) {
    if (q.logs) {
      log_line("matvec ", facts_of(a.format).name, " ", job.outputs, " sums ",
               sums_down ? "down " : "across ", job.end_term - job.first_term, ": ",
               describe_loads(has_chunks(sums_down)), ", ", chosen.lanes, " lanes of ", chosen.group_size,
               ", ", chosen.splits, " splits");
    }
    job.span = chosen.span;
    job.team_mask = chosen.team_mask;
    job.lane_bits = bits_below(chosen.lanes);
    job.sums_down = as_int(sums_down);
    job.is_aligned = as_int(tuned.is_serial != 0 ? a.is_whole : has_chunks(sums_down));
    job.kept_share =
        items > 1 ? whole_share : kept_share_of(job.outputs * reach() * facts_of(a.format).bytes);
    launch(variants().lines(sums_down, chosen.group_size), chosen.blocks, chosen.splits, chosen.group_size);
  }

  /// Fills one slot for each line of tiles, and one more.
  void sum_tiles(const symmetric_tile& tile, bool is_mirrored) {
    if (q.logs) {
      log_line("matvec ", facts_of(a.format).name, " ", job.outputs, " in tiles of ", tile.side, ": ",
               describe_loads(a.is_aligned));
    }
    choose_directions(is_mirrored);
    job.is_aligned = as_int(a.is_aligned);
    job.kept_share = kept_share_of(job.outputs * job.outputs / 2 * facts_of(a.format).bytes);
    launch(variants().symmetric(tile), int64_t{job.slots / 2} * job.slots, 1, tuned.group_size);
  }

  /// Writes y in one launch, with `rows` outputs in each group.
  void sum_whole_rows(int64_t rows, bool is_mirrored) {
    if (q.logs)
      log_line("matvec ", facts_of(a.format).name, " ", job.outputs, " in whole rows, ", rows, " a group");
    choose_directions(is_mirrored);
    job.lane_bits = bits_below(rows);
    job.team_mask = as_int(std::min(rows, power_below(a.diagonals() / 4))) - 1;
    job.blocks = as_int(ceil_div_power(job.outputs, rows));
    const memory counter = job.meets != 0 ? meeting_place(q) : memory{};
    const bool is_plain = !alphas && !betas && ending == nullptr;
    launch_command command{&prepare(variants().whole_rows(is_plain)),
                           job.blocks,
                           tuned.group_size,
                           {job, a.data, x, y, counter}};
    if (!is_plain) {
      command.arguments.add(alphas);
      command.arguments.add(betas);
    }
    submit(command);
  }

  /// Adds up the slots, unless their groups have met to do that.
  void finish() {
    if (job.meets == 0) {
      const int size = tuned.group_size;
      const int64_t slices = std::min(power_below(job.slots / 8), power_below(size / 8));
      job.first_slot = 0;
      job.lane_bits = bits_below(size / slices);
      launch(variants().finish(), ceil_div_power(job.outputs, size / slices), 1, size);
    }
    ++q.writes;
  }

 private:
  /// The most terms in a sum.
  [[nodiscard]] int64_t reach() const {
    return std::clamp<int64_t>(job.a.lower + job.a.upper + 1, 1, job.end_term - job.first_term);
  }

  [[nodiscard]] matvec_variants variants() const { return {a.format, tuned, q.facts, ending != nullptr}; }

  void choose_directions(bool is_mirrored) {
    job.sums_across = as_int(is_mirrored || !a.is_transposed);
    job.sums_down = as_int(is_mirrored || a.is_transposed);
  }

  void launch(const kernel_variant& variant, int64_t blocks, int64_t splits, int group_size) {
    job.blocks = as_int(blocks);
    job.splits = as_int(splits);
    launch_command command{
        &prepare(variant),
        blocks * splits * items,
        group_size,
        {job, a.data, x, y, alphas, betas, lists, partials, job.meets != 0 ? meeting_place(q) : memory{}}};
    submit(command);
  }

  queue_kernel& prepare(const kernel_variant& variant) {
    return ending != nullptr ? q.stream.prepare(variant.with(ending->key)) : q.stream.prepare(variant);
  }

  void submit(launch_command& command) {
    if (ending != nullptr) {
      command.arguments.add(ending->job);
      command.arguments.add(ending->bias);
      if (ending->formula) ending->formula->add_to(command.arguments);
    }
    q.stream.submit(command);
  }
};

}  // namespace gblas::detail
