#pragma once

#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "common/library.hpp"

namespace benchmark {
class State;
}  // namespace benchmark

namespace bench {

/// Times every library the same way: the wall clock over warm calls back to back, and a final wait.
class harness {
 public:
  void add_library(const std::string& name, std::unique_ptr<library> added);

  /// Registers `<case>/<library>` for each library that can run the case.
  /// With an `alias` only gblas runs it, under that name.
  template <class Case>
  void add(const Case& job, const std::string& alias = "") {
    for (const auto& [name, runner] : libraries_) {
      if (!alias.empty() && name != "gblas") continue;
      if (call run = runner->prepare(job)) {
        add(alias.empty() ? job.name() + "/" + name : alias,
            {&runner->memory(), std::move(run), [job] { return job.specs(); },
             [job] { return std::pair{job.flops(), job.bytes()}; },
             [job](backend& where, const arrays& data, bool is_ours) {
               return job.is_right(where, data, is_ours);
             },
             name.starts_with("gblas")});
      }
    }
  }

  /// Whether a call of gblas threw or gave a wrong result.
  [[nodiscard]] bool has_failed() const { return has_failed_; }

 private:
  struct measurement {
    backend* where;
    call run;
    std::function<std::vector<array_spec>()> specs;
    std::function<std::pair<double, double>()> flops_and_bytes;
    std::function<bool(backend&, const arrays&, bool)> is_right;
    bool is_ours;
  };

  void add(const std::string& name, measurement added);
  void warm_up(const measurement& job);
  void measure(benchmark::State& state, const measurement& job);

  std::vector<std::pair<std::string, std::unique_ptr<library>>> libraries_;
  /// Google Benchmark enters a benchmark many times in a row. Its data lives until the next one starts.
  const measurement* warm_ = nullptr;
  arrays data_;
  bool has_failed_ = false;
};

}  // namespace bench
