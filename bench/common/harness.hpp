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

/// One case on one library.
struct measurement {
  std::string library;
  backend* where;
  call run;
  std::function<std::vector<array_spec>()> specs;
  std::function<std::pair<double, double>()> flops_and_bytes;
  std::function<bool(backend&, const arrays&, bool)> is_right;

  [[nodiscard]] bool is_ours() const { return library.starts_with("gblas"); }
};

/// Times every library the same way: the wall clock over warm calls back to back, and a final wait.
class harness {
 public:
  using named_library = std::pair<std::string, std::unique_ptr<library>>;

  void add_library(const std::string& name, std::unique_ptr<library> added);
  [[nodiscard]] const std::vector<named_library>& libraries() const { return libraries_; }

  /// One for each library that can run the case.
  template <class Case>
  [[nodiscard]] std::vector<measurement> measurements_of(const Case& job) const {
    std::vector<measurement> all;
    for (const auto& [name, runner] : libraries_) {
      if (call run = runner->prepare(job)) {
        all.push_back({name, &runner->memory(), std::move(run), [job] { return job.specs(); },
                       [job] { return std::pair{job.flops(), job.bytes()}; },
                       [job](backend& where, const arrays& data, bool is_ours) {
                         return job.is_right(where, data, is_ours);
                       }});
      }
    }
    return all;
  }

  /// Registers `<case>/<library>` for each library that can run the case.
  /// With an `alias` only gblas runs it, under that name.
  template <class Case>
  void add(const Case& job, const std::string& alias = "") {
    for (const measurement& one : measurements_of(job)) {
      if (alias.empty() || one.library == "gblas")
        add(alias.empty() ? job.name() + "/" + one.library : alias, one);
    }
  }

  /// Whether a call of gblas threw or gave a wrong result.
  [[nodiscard]] bool has_failed() const { return has_failed_; }

 private:
  void add(const std::string& name, measurement added);
  void warm_up(const measurement& job);
  void measure(benchmark::State& state, const measurement& job);

  std::vector<named_library> libraries_;
  /// Google Benchmark enters a benchmark many times in a row. Its data lives until the next one starts.
  const measurement* warm_ = nullptr;
  arrays data_;
  bool has_failed_ = false;
};

}  // namespace bench
