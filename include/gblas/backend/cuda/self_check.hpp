#pragma once

#include "gblas/backend/cuda/backend.hpp"
#include "gblas/backend/failures.hpp"
#include "gblas/kernels/common/launch_probe.hpp"

namespace gblas::detail {

/// What is wrong with two launches of rewritten PTX, of which the second reads the first's results; or
/// nothing.
inline std::string fault_of_rewriting(cuda_device& device) try {
  constexpr std::uint32_t groups = 5, group_size = 32, count = groups * group_size, step = 3;
  constexpr int64_t bytes = count * sizeof count;
  cuda_backend own{device, cu::non_blocking_stream, false};
  queue_kernel probe{{&kernels::launch_probe}};
  probe.loaded = own.load(probe.variant, environment_flag("GBLAS_LOG"));
  const allocation one = own.allocate(bytes), other = own.allocate(bytes);
  own.run(fill_command{one.get(), bytes});
  own.run(launch_command{&probe, groups, group_size, {step, one.get(), other.get()}});
  own.run(launch_command{&probe, groups, group_size, {step, other.get(), one.get()}});
  std::uint32_t found[count];
  own.run(read_command{one.get(), found, {bytes}});
  const auto mix = [](std::uint32_t cell) {
    return cell % group_size + 64 * (cell / group_size + 8 * groups);
  };
  for (std::uint32_t cell = 0; cell < count; ++cell) {
    if (found[cell] != step * mix(count - 1 - cell) + mix(cell)) return text("work-item ", cell, " is wrong");
  }
  return {};
} catch (const build_error& failure) {
  return failure.what();
}

/// The device, once it has shown that it runs the OpenCL compiler's kernels.
inline cuda_device& checked_cuda_device(int ordinal) {
  constexpr int subject = -1;
  cuda_device& device = cuda_device::numbered(ordinal);
  std::string fault;
  try {
    fault = device.modules.verdict(subject, [&] { return fault_of_rewriting(device); });
  } catch (const driver_error& failure) {
    // The failure may pass, so it is not kept as the verdict.
    if (is_want_of_memory(failure)) throw;
    fault = failure.what();
  }
  if (!fault.empty())
    fail<unsupported>("CUDA device ", ordinal, " (", device.facts.name,
                      ") fails gblas's self-check: ", fault);
  return device;
}

}  // namespace gblas::detail
