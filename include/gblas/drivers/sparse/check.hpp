#pragma once

#include <chrono>

#include "gblas/core/sparse_report.hpp"
#include "gblas/drivers/sparse/arguments.hpp"
#include "gblas/kernels/sparse/check.hpp"

namespace gblas::detail {

inline constexpr std::string_view sparse_check_macros = GBLAS_SPARSE_MACROS " IS_SORTED HAS_STRUCTURE";
inline constexpr auto check_offsets_fragments =
    sparse_program(kernels::sparse_faults, kernels::check_offsets);
inline constexpr auto check_entries_fragments =
    sparse_program(kernels::sparse_faults, kernels::check_entries);
inline constexpr auto check_report_fragments = sparse_program(kernels::sparse_faults, kernels::check_report);
inline constexpr kernel_source check_offsets_source{"check_offsets", check_offsets_fragments,
                                                    sparse_check_macros};
inline constexpr kernel_source check_entries_source{"check_entries", check_entries_fragments,
                                                    sparse_check_macros};
inline constexpr kernel_source check_report_source{"check_report", check_report_fragments,
                                                   sparse_check_macros};

/// Mirrors check_job in kernels/sparse/check.hpp.
struct check_job {
  cl_long starts_at;
  cl_long faults_at;
  cl_long table_at;
  cl_long tile_length;
  cl_long offset_groups;
  cl_long entry_groups;
  cl_ulong seed;
};

/// One check's launches, and the scratch that they need.
class sparse_check {
 public:
  sparse_check(queue_state& q, const sparse_operand& a)
      : q_(q),
        a_(a),
        tile_(tile_for(q, a)),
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
  void enqueue(cl_mem scratch, const vector_operand& report) {
    if (q_.logs) log_line("sparse check of ", a_.entries, " entries: tiles of ", job_.tile_length);
    // No matrix can be made to collide in the hash tables. The report does not depend on the seed.
    job_.seed = static_cast<cl_ulong>(std::chrono::steady_clock::now().time_since_epoch().count());
    job_.offset_groups > 0 ? tiles_.find(q_, a_, scratch) : fill(scratch, 0, job_.starts_at - 1, 1);
    if (!a_.is_sorted && a_.entries > 0) fill(scratch, ~cl_uint{0}, job_.table_at, a_.entries);
    const std::array macros{as_int(a_.is_sorted), as_int(a_.structure != structure::general), 0};
    launch_sparse(q_, check_offsets_source, a_, tile_, {}, job_.offset_groups, job_, scratch);
    launch_sparse(q_, check_entries_source, a_, tile_, macros, job_.entry_groups, job_, scratch);
    const bool is_apart = report.buffer != nullptr;
    launch_sparse(q_, check_report_source, a_, tile_, {}, 1, job_, scratch,
                  is_apart ? report.buffer : scratch, is_apart ? 4 * report.shape.offset : 0);
  }

 private:
  static array_places after_report() {
    array_places places;
    places.add(1, sizeof(sparse::report));
    return places;
  }

  /// A work-item looks for twins one entry after another, so it takes fewer unsorted ones.
  static sparse_tile tile_for(queue_state& q, const sparse_operand& a) {
    const streaming_parameters tuned = sparse_shapes(q, a);
    const int items = a.is_sorted ? tuned.check_loads : std::max(tuned.check_loads / 2, 1);
    return sparse_tile{tuned.sparse_group_size, items}.within(q.facts, 3, 8);
  }

  [[nodiscard]] int64_t entry_groups() const {
    if (a_.entries == 0) return 0;
    if (a_.has_offsets()) return tiles_.count;
    if (a_.format == sparse_format::coo) return ceil_div(a_.entries, tile_.length());
    return ceil_div(ceil_div(a_.entries / a_.lines, tile_.items) * a_.lines, tile_.group_size);
  }

  void fill(cl_mem scratch, cl_uint word, int64_t first_long, int64_t longs) {
    q_.stream.enqueue("clEnqueueFillBuffer", clEnqueueFillBuffer, scratch, &word, sizeof word,
                      static_cast<std::size_t>(8 * first_long), static_cast<std::size_t>(8 * longs));
  }

  queue_state& q_;
  const sparse_operand& a_;
  sparse_tile tile_;
  array_places places_;
  line_tiles tiles_;
  check_job job_{};
};

}  // namespace gblas::detail
