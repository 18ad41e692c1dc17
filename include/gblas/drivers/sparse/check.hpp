#pragma once

#include <chrono>

#include "gblas/core/sparse_report.hpp"
#include "gblas/drivers/sparse/variants.hpp"

namespace gblas::detail {

/// One check's launches, and the scratch that they need.
class sparse_check {
 public:
  sparse_check(queue_state& q, const sparse_operand& a)
      : q_(q),
        a_(a),
        tile_(check_tile(sparse_shapes(q, a), q.facts, a.is_sorted)),
        places_(after_report()),
        // A tile of large blocks is shorter, so that there are still many.
        tiles_(a, std::clamp<int64_t>(4 * tile_.length() / (a.height * a.width), 1, tile_.length()),
               places_) {
    if (!a.is_sorted) require_short_places("checking an unsorted matrix", a.entries);
    job_.starts_at = tiles_.starts_at;
    job_.tile_length = tiles_.length;
    job_.offset_groups = a.has_offsets() ? ceil_div(a.offsets.size(), tile_.length()) : 0;
    job_.entry_groups = entry_groups();
    job_.faults_at = places_.add(std::max(job_.offset_groups, job_.entry_groups), 8);
    job_.table_at = places_.add(a.is_sorted ? 0 : a.entries, 8);
  }

  [[nodiscard]] const array_places& scratch() const { return places_; }

  /// Without a buffer for it, the report is left at the start of scratch.
  void enqueue(memory scratch, const vector_operand& report) {
    if (q_.logs) log_line("sparse check of ", a_.entries, " entries: tiles of ", job_.tile_length);
    // No matrix can be made to collide in the hash tables. The report does not depend on the seed.
    job_.seed = static_cast<u64>(std::chrono::steady_clock::now().time_since_epoch().count());
    job_.offset_groups > 0 ? tiles_.find(q_, a_, scratch) : fill(scratch, 0, job_.starts_at - 1, 1);
    if (!a_.is_sorted && a_.entries > 0) fill(scratch, ~u32{0}, job_.table_at, a_.entries);
    const check_key own{.is_sorted = a_.is_sorted, .has_structure = a_.structure != structure::general};
    launch_sparse(q_, check_offsets_variant(a_, tile_), a_, job_.offset_groups, tile_.group_size, job_,
                  scratch);
    launch_sparse(q_, kernels::check_entries_kernel.with(key_of(a_, tile_), own), a_, job_.entry_groups,
                  tile_.group_size, job_, scratch);
    launch_sparse(q_, check_report_variant(a_, tile_), a_, 1, tile_.group_size, job_, scratch,
                  report.data ? report.data : scratch, report.data ? 4 * report.shape.offset : 0);
  }

 private:
  static array_places after_report() {
    array_places places;
    places.add(1, sizeof(sparse::report));
    return places;
  }

  [[nodiscard]] int64_t entry_groups() const {
    if (a_.entries == 0) return 0;
    if (a_.has_offsets()) return tiles_.count;
    if (a_.format == sparse_format::coo) return ceil_div(a_.entries, tile_.length());
    return ceil_div(ceil_div(a_.entries / a_.lines, tile_.loads) * a_.lines, tile_.group_size);
  }

  void fill(memory scratch, u32 word, int64_t first_long, int64_t longs) {
    q_.stream.submit(fill_command{scratch.plus(8 * first_long), 8 * longs, word});
  }

  queue_state& q_;
  const sparse_operand& a_;
  sparse_tile tile_;
  array_places places_;
  line_tiles tiles_;
  check_job job_{};
};

}  // namespace gblas::detail
