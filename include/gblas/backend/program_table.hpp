#pragma once

#include <atomic>
#include <chrono>
#include <mutex>
#include <string>

#include "gblas/core/callback.hpp"
#include "gblas/core/containers.hpp"
#include "gblas/core/environment.hpp"
#include "gblas/kernels/common/kernel.hpp"

namespace gblas::detail {

/// The programs built for one device, and the verdicts on them. Queues share it, on any thread.
class program_table {
 public:
  virtual ~program_table() = default;

  /// Builds the program on its first use. Threads wait only for the program that they need.
  void* get(const kernel_variant& variant, bool logs) {
    entry& found = entry_for(variant);
    const std::lock_guard lock{found.mutex};
    if (found.program == nullptr) {
      const auto start = std::chrono::steady_clock::now();
      found.program = load_cached(variant, logs);
      const bool compiles = found.program == nullptr;
      if (compiles) {
        ++compilations_;
        found.program = compile(variant, logs);
      }
      const auto taken = (std::chrono::steady_clock::now() - start) / std::chrono::milliseconds{1};
      if (logs)
        log_line(compiles ? "compiled " : "loaded ", variant.source->name, " in ", taken,
                 " ms: ", options_of(variant));
    }
    return found.program;
  }

  /// How many programs had to be compiled, because no cache of gblas's held them.
  [[nodiscard]] int compilations() const { return compilations_; }

  std::string verdict(int subject, callback<std::string()> examine) {
    const std::lock_guard lock{verdict_mutex_};
    for (const known_verdict& known : verdicts_) {
      if (known.subject == subject) return known.fault;
    }
    known_verdict found{subject, examine()};
    verdicts_.add() = found;
    return found.fault;
  }

 protected:
  struct entry {
    kernel_variant variant;
    std::mutex mutex;
    /// The back end's handle, which it releases.
    void* program = nullptr;
  };

  [[nodiscard]] const linked_list<entry>& entries() const { return entries_; }

 private:
  struct known_verdict {
    int subject;
    std::string fault;
  };

  /// From the disk cache, or null.
  virtual void* load_cached(const kernel_variant& variant, bool logs) = 0;
  /// Also fills the disk cache.
  virtual void* compile(const kernel_variant& variant, bool logs) = 0;
  [[nodiscard]] virtual std::string options_of(const kernel_variant& variant) const = 0;

  entry& entry_for(const kernel_variant& variant) {
    const std::lock_guard lock{mutex_};
    for (entry& known : entries_) {
      if (known.variant == variant) return known;
    }
    entry& added = entries_.add();
    added.variant = variant;
    return added;
  }

  std::atomic<int> compilations_ = 0;
  std::mutex verdict_mutex_;
  linked_list<known_verdict> verdicts_;
  std::mutex mutex_;
  linked_list<entry> entries_;
};

}  // namespace gblas::detail
