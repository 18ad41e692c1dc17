#pragma once

#include "gblas/drivers/matvec/plan.hpp"
#include "gblas/kernels/matvec/matvec.hpp"
#include "gblas/kernels/matvec/serial.hpp"
#include "gblas/kernels/matvec/symmetric.hpp"

namespace gblas::detail {

constexpr auto matvec_program(std::string_view kernel) {
  return streaming_program(kernels::chunks, kernels::bands, kernels::matvec_common, kernel);
}

inline constexpr auto matvec_across_fragments = matvec_program(kernels::matvec_across);
inline constexpr auto matvec_down_fragments = matvec_program(kernels::matvec_down);
inline constexpr auto matvec_serial_fragments = matvec_program(kernels::matvec_serial);
inline constexpr auto matvec_symmetric_fragments = matvec_program(kernels::matvec_symmetric);
inline constexpr auto matvec_finish_fragments = matvec_program(kernels::matvec_finish);

inline constexpr std::string_view matvec_macros = "INPUT_TYPE OUTLINE WIDTH IS_ALIGNED GROUP_SIZE LOADS";
inline constexpr kernel_source matvec_across_source{"matvec_across", matvec_across_fragments, matvec_macros};
inline constexpr kernel_source matvec_down_source{"matvec_down", matvec_down_fragments, matvec_macros};
inline constexpr kernel_source matvec_finish_source{"matvec_finish", matvec_finish_fragments, matvec_macros};
inline constexpr kernel_source matvec_serial_source{
    "matvec_serial", matvec_serial_fragments,
    "INPUT_TYPE OUTLINE WIDTH IS_ALIGNED GROUP_SIZE SUMS_DOWN BLOCK"};
inline constexpr kernel_source matvec_symmetric_source{
    "matvec_symmetric", matvec_symmetric_fragments,
    "INPUT_TYPE OUTLINE WIDTH IS_ALIGNED GROUP_SIZE LOADS SIDE LANES"};

/// What the last kernel adds for a diagonal that the others left out. kernels/matvec/matvec.hpp uses the same
/// numbers.
enum class diagonal_term : cl_int { none, unit, stored, real_part };

struct matvec_job {
  band_argument a{};
  vector_argument x{};
  vector_argument y{};
  coefficient_argument alpha{};
  coefficient_argument beta{};
  cl_long first_item = 0;
  cl_long first_output = 0;
  cl_long outputs = 0;
  cl_long first_term = 0;
  cl_long end_term = 0;
  cl_long span = 0;
  cl_int slots = 0;
  cl_int first_slot = 0;
  cl_int blocks = 1;
  cl_int splits = 1;
  cl_int lane_bits = 0;
  cl_int team_mask = 0;
  cl_int is_conjugated = 0;
  diagonal_term diagonal = diagonal_term::none;
};

/// Launches the product kernels on one band. The caller sets the job's ranges and slots between launches.
struct matvec_launcher {
  queue_state& q;
  element_kind kind;
  const stored_band& a;
  matvec_job job;
  int64_t items = 1;
  cl_mem x = nullptr;
  cl_mem y = nullptr;
  cl_mem alphas = nullptr;
  cl_mem betas = nullptr;
  cl_mem lists = nullptr;
  cl_mem partials = nullptr;
  streaming_parameters tuned = q.shapes(kernel_family::matvec, kind, a.rows, a.cols);

  [[nodiscard]] chunking chunks() const {
    const chunking widest = tuned.is_serial != 0 ? chunking{} : a.chunks(facts_of(kind));
    return (job.first_output | job.first_term) % widest.width == 0 ? widest : chunking{};
  }

  [[nodiscard]] matvec_plan plan(bool sums_down) const {
    const int64_t terms = job.end_term - job.first_term;
    const int64_t reach = std::clamp<int64_t>(job.a.lower + job.a.upper + 1, 1, terms);
    return plan_matvec(
        {kind, sums_down, job.outputs, terms, reach, items, chunks(), a.outline == outline::whole}, tuned,
        q.facts.compute_units);
  }

  /// Fills as many slots as the plan has splits, from the job's first.
  void sum(bool sums_down, const matvec_plan& chosen) {
    if (q.logs) {
      log_line("matvec ", facts_of(kind).name, " ", job.outputs, " sums ", sums_down ? "down " : "across ",
               job.end_term - job.first_term, ": ", describe(chunks()), ", ", chosen.lanes, " lanes of ",
               chosen.group_size, ", ", chosen.splits, " splits");
    }
    job.span = chosen.span;
    job.team_mask = chosen.team_mask;
    job.lane_bits = bits_below(chosen.lanes);
    const int64_t blocks = ceil_div(job.outputs, chosen.outputs_per_group);
    if (tuned.is_serial != 0) {
      return launch(matvec_serial_source, {}, blocks, chosen.splits, 1,
                    {as_int(sums_down), as_int(chosen.outputs_per_group)});
    }
    launch(sums_down ? matvec_down_source : matvec_across_source, chunks(), blocks, chosen.splits,
           chosen.group_size, {chosen.loads});
  }

  /// Fills one slot for each line of tiles, and one more.
  void sum_both_ways(const symmetric_tile& tile) {
    if (q.logs)
      log_line("matvec ", facts_of(kind).name, " ", job.outputs, " both ways: ", describe(chunks()),
               ", tiles of ", tile.side);
    launch(matvec_symmetric_source, chunks(), int64_t{job.slots / 2} * job.slots, 1, tile.group_size,
           {chunks().loads(tuned.symmetric_loads, facts_of(kind)), tile.side, tile.lanes});
  }

  void finish() {
    const int size = tuned.group_size;
    const int64_t slices = std::min(power_below(job.slots / 8), power_below(size / 8));
    job.first_slot = 0;
    job.lane_bits = bits_below(size / slices);
    launch(matvec_finish_source, {}, ceil_div(job.outputs, size / slices), 1, size, {});
    ++q.writes;
  }

 private:
  void launch(const kernel_source& source, const chunking& loads, int64_t blocks, int64_t splits,
              int group_size, const std::array<int, 3>& own_macros) {
    job.blocks = as_int(blocks);
    job.splits = as_int(splits);
    cl_kernel kernel =
        q.kernels.get({&source,
                       {as_int(kind), static_cast<int>(a.outline), loads.width, as_int(loads.is_aligned),
                        group_size, own_macros[0], own_macros[1], own_macros[2]}});
    q.stream.launch(kernel, blocks * splits * items, group_size, job, a.buffer, x, y, alphas, betas, lists,
                    partials);
  }
};

}  // namespace gblas::detail
