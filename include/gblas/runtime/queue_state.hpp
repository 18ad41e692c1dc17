#pragma once

#include <algorithm>
#include <cstdint>

#include "gblas/runtime/device_facts.hpp"
#include "gblas/runtime/plan_cache.hpp"
#include "gblas/runtime/program_cache.hpp"
#include "gblas/runtime/scratch.hpp"
#include "gblas/tuning/gemm_parameters.hpp"
#include "gblas/tuning/streaming_parameters.hpp"

namespace gblas::detail {

inline int64_t default_scratch_limit(const device_facts& device) {
  return std::min({int64_t{1} << 30, device.global_bytes / 16, device.max_buffer_bytes});
}

/// What drivers see of a queue.
struct queue_state {
  explicit queue_state(const cl::CommandQueue& commands)
      : context(query<cl_context>(clGetCommandQueueInfo, commands(), CL_QUEUE_CONTEXT), true),
        device(query<cl_device_id>(clGetCommandQueueInfo, commands(), CL_QUEUE_DEVICE), true),
        facts(query_device(device())),
        stream(commands),
        kernels(context(), device(), logs),
        scratch_limit(default_scratch_limit(facts)),
        streaming(default_streaming(facts.is_cpu, facts.max_group_size)) {
    if (environment_flag("GBLAS_PORTABLE"))
      facts.allows_chaining = facts.allows_wgmma = facts.allows_mma = false;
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
  streaming_parameters streaming;
  pooled_buffer scratch;
  /// For the matrices that a routine passes to gemm. See drivers/blocks.hpp.
  pooled_buffer staging;
  bool is_staging = false;
  list_uploader lists;
  /// Through which math::split chooses its kernels on the device.
  stamped_maxima gate;
  /// Through which the groups of a chained solve take turns.
  zeroed_words chain;
  /// The vendor paths that are known to work, a bit for each subject of drivers/gemm_trial.hpp.
  std::uint64_t passed_trials = 0;
  gemm_override gemm_wish;
  plan_cache<gemm_problem, gemm_plan> gemm_plans;
};

}  // namespace gblas::detail
