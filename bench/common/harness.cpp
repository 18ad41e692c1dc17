#include "common/harness.hpp"

#include <benchmark/benchmark.h>

#include <exception>
#include <stdexcept>

namespace bench {

void harness::add_library(const std::string& name, std::unique_ptr<library> added) {
  if (!added) return;
  benchmark::AddCustomContext(name, added->version());
  libraries_.emplace_back(name, std::move(added));
}

void harness::add(const std::string& name, measurement added) {
  const auto body = [this, job = std::move(added)](benchmark::State& state) {
    try {
      measure(state, job);
    } catch (const std::exception& failure) {
      has_failed_ = has_failed_ || job.is_ours();
      state.SkipWithError(failure.what());
    }
  };
  benchmark::RegisterBenchmark(name.c_str(), body)->UseRealTime()->Unit(benchmark::kMicrosecond);
}

void harness::warm_up(const measurement& job) {
  if (warm_ == &job) return;
  warm_ = nullptr;
  data_.clear();
  data_ = job.where->make(job.specs());
  job.run(data_);
  job.where->wait();
  if (!job.is_right(*job.where, data_, job.is_ours())) throw std::runtime_error{"wrong result"};
  warm_ = &job;
}

void harness::measure(benchmark::State& state, const measurement& job) {
  warm_up(job);
  while (state.KeepRunningBatch(state.max_iterations)) {
    for (auto left = state.max_iterations; left > 0; --left) job.run(data_);
    job.where->wait();
  }
  constexpr auto per_second = benchmark::Counter::kIsIterationInvariantRate;
  const auto [flops, bytes] = job.flops_and_bytes();
  state.counters["GFLOP"] = {flops / 1e9, per_second};
  state.counters["GB"] = {bytes / 1e9, per_second};
}

}  // namespace bench
