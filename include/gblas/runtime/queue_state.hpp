#pragma once

#include <algorithm>
#include <cstdint>

#include "gblas/runtime/command_stream.hpp"
#include "gblas/runtime/plan_cache.hpp"
#include "gblas/runtime/scratch.hpp"
#include "gblas/runtime/sent_lists.hpp"
#include "gblas/runtime/signals.hpp"
#include "gblas/runtime/tuning_file.hpp"

namespace gblas::detail {

inline int64_t default_scratch_limit(const device_facts& device) {
  return std::min({int64_t{1} << 30, device.global_bytes / 16, device.max_buffer_bytes});
}

/// What drivers see of a queue.
struct queue_state {
  explicit queue_state(std::unique_ptr<backend> own)
      : device(std::move(own)),
        facts(as_wished(device->describe())),
        stream(*device, facts, logs),
        streaming(default_streaming(facts)),
        tuning(load_tuning(tuning_path(), facts)),
        scratch(stream, default_scratch_limit(facts)),
        sparse_scratch(stream, largest_integer) {
    group_limits.fill(facts.max_group_size);

    if (logs) {
      log_line("device ", facts.name, ", driver ", facts.driver, ", ", facts.compute_units,
               " compute units, ", facts.global_bytes >> 20, " MiB");
    }
  }

  /// The last entry that covers the size, or null.
  [[nodiscard]] const tuning_entry* entry_for(kernel_family family, element_format format,
                                              const std::array<int64_t, 3>& size) const {
    const tuning_entry* found = nullptr;
    for (const tuning_entry& entry : tuning)
      found = entry.family == family && entry.format == format && entry.covers(size) ? &entry : found;
    return found;
  }

  /// The parameters in force for a family other than gemm.
  streaming_parameters shapes(kernel_family family, element_format format, int64_t m, int64_t n = 1) {
    return shapes_from(entry_for(family, format, {m, n, 1}), family, format);
  }

  /// The same from an entry, or with null from the defaults.
  streaming_parameters shapes_from(const tuning_entry* tuned, kernel_family family, element_format format) {
    streaming_parameters found = streaming.for_family(family, format);
    if (tuned != nullptr) found = tuned->values;
    const int limit = group_limit(family, format);
    const auto bound = [limit](auto&... sizes) { ((sizes = std::min(sizes, limit)), ...); };
    bound(found.group_size, found.solve_group_size, found.block_group_size, found.copy_group_size,
          found.sparse_group_size);
    return found;
  }

  /// Less than the device's where its driver has refused the family's kernels.
  int& group_limit(kernel_family family, element_format format) {
    return group_limits[static_cast<std::size_t>(family) * all_format_count +
                        static_cast<std::size_t>(format)];
  }

  void retune(std::vector<tuning_entry> entries) {
    tuning = std::move(entries);
    gemm_plans.clear();
  }

  void adopt(const tuning_entry& entry) {
    std::erase_if(tuning, [&](const tuning_entry& old) { return entry.replaces(old); });
    tuning.push_back(entry);
    gemm_plans.clear();
  }

  /// Narrows the plans that gemm may choose, from its next call on.
  void force(const gemm_wish& wish) {
    forced = wish;
    gemm_plans.clear();
  }

  void give_up(const main_loop& loop) {
    facts.barred_loops |= 1U << number_of(loop);
    gemm_plans.clear();
  }

  bool logs = environment_flag("GBLAS_LOG");
  std::unique_ptr<backend> device;
  device_facts facts;
  command_stream stream;
  /// For what no entry covers.
  streaming_parameters streaming;
  std::vector<tuning_entry> tuning;
  std::array<int, family_names.size() * all_format_count> group_limits{};
  gblas::math math = gblas::math::standard;
  bool allows_fallback = true;
  /// Whether routines refuse to read a write-only buffer, and to write a read-only one. CLBlast does not.
  bool checks_buffer_flags = true;
  /// Rises when a command that writes a result is enqueued, after which a call cannot start over.
  std::uint64_t writes = 0;
  scratch_stack scratch;
  /// It grows with the matrix, whatever the scratch limit.
  scratch_stack sparse_scratch;
  /// A call's host lists, such as batch offsets.
  sent_lists lists;
  /// The values of the last two products of device scalars.
  pooled_memory scalar_products;
  int64_t next_scalar_product = 0;
  /// Through which math::split chooses its kernels on the device.
  gate_words gate;
  /// Through which the groups of a chained solve take turns.
  zeroed_words chain;
  /// Its counters tell a group that it is the last of a sum to end.
  zeroed_words meeting_place;
  /// Through which the groups of a factorisation share a panel.
  zeroed_words panel_mail;
  /// A factorisation's statuses, on their way to the host.
  pooled_memory statuses;
  /// The subjects of drivers/gemm/self_check.hpp that are known to work.
  linked_list<int> passed_self_checks;
  /// Its graphs know it by this, also when another queue has taken its address.
  std::shared_ptr<const void> identity;
  gemm_wish forced;
  plan_cache gemm_plans;
};

}  // namespace gblas::detail
