#pragma once

#include <algorithm>
#include <cstdint>

#include "gblas/backend/device_facts.hpp"
#include "gblas/backend/opencl/program_cache.hpp"
#include "gblas/runtime/plan_cache.hpp"
#include "gblas/runtime/scratch.hpp"
#include "gblas/runtime/tuning_file.hpp"

namespace gblas::detail {

inline int64_t default_scratch_limit(const device_facts& device) {
  return std::min({int64_t{1} << 30, device.global_bytes / 16, device.max_buffer_bytes});
}

inline device_facts as_wished(device_facts device) {
  if (environment_flag("GBLAS_PORTABLE"))
    device.allows_ptx = device.allows_chaining = device.allows_wgmma = device.allows_mma = false;
  if (environment_flag("GBLAS_GENERIC")) {
    device.vendor = vendor::other;
    device.compute_capability = 0;
  }
  return device;
}

/// What drivers see of a queue.
struct queue_state {
  explicit queue_state(const cl::CommandQueue& commands)
      : context(query<cl_context>(clGetCommandQueueInfo, commands(), CL_QUEUE_CONTEXT), true),
        device(query<cl_device_id>(clGetCommandQueueInfo, commands(), CL_QUEUE_DEVICE), true),
        facts(as_wished(query_device(device()))),
        stream(commands),
        kernels(context(), device(), facts, logs),
        scratch_limit(default_scratch_limit(facts)),
        streaming(default_streaming(facts)),
        tuning(load_tuning(tuning_path(), facts)) {
    group_limits.fill(facts.max_group_size);

    if (logs) {
      log_line("device ", facts.name, ", driver ", facts.driver, ", ", facts.compute_units,
               " compute units, ", facts.global_bytes >> 20, " MiB");
    }
  }

  /// What each of scratch and staging may take now.
  [[nodiscard]] int64_t scratch_room() const { return is_staging ? scratch_limit / 2 : scratch_limit; }

  cl_mem reserve_scratch(int64_t bytes) {
    if (!is_staging && bytes + staging.bytes() > scratch_limit) staging.release();
    return scratch.reserve(context(), bytes, std::min(scratch_room(), scratch_limit - staging.bytes()));
  }

  cl_mem reserve_staging(int64_t bytes) {
    cl_mem buffer = staging.reserve(context(), bytes, scratch_room());
    if (scratch.bytes() + staging.bytes() > scratch_limit) scratch.release();
    return buffer;
  }

  /// The last entry that covers the size, or null.
  [[nodiscard]] const tuning_entry* entry_for(kernel_family family, element_kind kind,
                                              const std::array<int64_t, 3>& size) const {
    const tuning_entry* found = nullptr;
    for (const tuning_entry& entry : tuning)
      found = entry.family == family && entry.kind == kind && entry.covers(size) ? &entry : found;
    return found;
  }

  /// The parameters in force for a family other than gemm.
  streaming_parameters shapes(kernel_family family, element_kind kind, int64_t m, int64_t n = 1) {
    const tuning_entry* const tuned = entry_for(family, kind, {m, n, 1});
    streaming_parameters found = streaming;
    if (tuned != nullptr) found = tuned->values;
    for (int* size : {&found.group_size, &found.solve_group_size, &found.block_group_size,
                      &found.copy_group_size, &found.sparse_group_size})
      *size = std::min(*size, group_limit(family, kind));
    return found;
  }

  /// Less than the device's where its driver has refused the family's kernels.
  int& group_limit(kernel_family family, element_kind kind) {
    return group_limits[static_cast<std::size_t>(family) * element_table.size() +
                        static_cast<std::size_t>(kind)];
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
  void force(const gemm_override& wish) {
    gemm_wish = wish;
    gemm_plans.clear();
  }

  void give_up(gemm_path path) {
    (path == gemm_path::wgmma ? facts.allows_wgmma : facts.allows_mma) = false;
    gemm_plans.clear();
  }

  bool logs = environment_flag("GBLAS_LOG");
  cl::Context context;
  cl::Device device;
  device_facts facts;
  command_stream stream;
  kernel_table kernels;
  int64_t scratch_limit;
  /// For what no entry covers.
  streaming_parameters streaming;
  std::vector<tuning_entry> tuning;
  std::array<int, family_names.size() * element_table.size()> group_limits{};
  bool allows_fallback = true;
  /// Whether routines refuse to read a write-only buffer, and to write a read-only one. CLBlast does not.
  bool checks_buffer_flags = true;
  /// Rises when a command that writes a result is enqueued, after which a call cannot start over.
  std::uint64_t writes = 0;
  pooled_buffer scratch;
  /// For the matrices that a routine passes to gemm. See drivers/common/blocks.hpp.
  pooled_buffer staging;
  bool is_staging = false;
  /// These grow with the matrix, whatever the scratch limit.
  pooled_buffer sparse_scratch;
  pooled_buffer sparse_copy;
  list_uploader lists;
  /// Through which math::split chooses its kernels on the device.
  stamped_maxima gate;
  /// Through which the groups of a chained solve take turns.
  zeroed_words chain;
  /// The vendor paths that are known to work, a bit for each subject of drivers/gemm/self_check.hpp.
  std::uint64_t passed_trials = 0;
  gemm_override gemm_wish;
  plan_cache<gemm_problem, gemm_plan> gemm_plans;
};

}  // namespace gblas::detail
