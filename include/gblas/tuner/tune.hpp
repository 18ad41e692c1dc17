#pragma once

#include <numeric>

#include "gblas/routines/common/checks.hpp"
#include "gblas/tuner/search.hpp"
#include "gblas/tuner/tuning_writer.hpp"

namespace gblas {

/// What became of one class of sizes.
struct tune_result {
  /// The family, type and sizes, as in the tuning file. A winner's entry may cover fewer sizes.
  std::string name;
  /// Seconds a call. Infinite where no parameters gave the right result.
  double before = 0;
  double after = 0;
  int tried = 0;
  /// Those that failed to build or launch, or gave a wrong result.
  int rejected = 0;
  /// Empty unless something beat the parameters in force.
  parameter_values winner{};
};

struct tune_options {
  /// The search ends within one compilation, or one call of a routine, after it.
  std::chrono::duration<double> budget{180};
  /// All by default.
  std::vector<kernel_family> families{};
  /// f32, f64, c32, c64, f16 or bf16; and for gemm i8, e4m3, e5m2, q4 or q8.
  std::vector<std::string> types{"f32"};
  /// Instead of the usual classes, each for itself alone.
  std::vector<problem_size> sizes{};
  /// Each class's winner goes to the tuning file at once.
  bool saves = true;
  std::function<void(const tune_result&)> progress{};
  /// Asked between all such steps, on the calling thread. Once it says true, the search ends.
  std::function<bool()> stop{};
};

namespace detail {

struct tuning_task {
  size_class sizes;
  element_format format;
};

inline std::vector<tuning_task> tasks_of(queue_state& q, const tune_options& options) {
  if (!(options.budget.count() > 0 && options.budget.count() < 1e9))
    fail("tune: the budget must be a positive number of seconds");
  std::vector<kernel_family> families = options.families;
  for (std::size_t index = 0; options.families.empty() && index < family_names.size(); ++index)
    families.push_back(static_cast<kernel_family>(index));
  const bool tunes_gemm = std::find(families.begin(), families.end(), kernel_family::gemm) != families.end();
  std::vector<tuning_task> tasks;
  for (const kernel_family family : families) {
    for (const std::string& type : options.types) {
      const element_format format = format_named(type);
      static_cast<void>(call_checker{"tune", q, format});
      if (family != kernel_family::gemm && is_for_products(format) && tunes_gemm) continue;
      require_parameters(family, format, "tune: ");
      if (family == kernel_family::sparse && facts_of(format).is_narrow()) continue;
      for (const problem_size& size : options.sizes) {
        const size_class named = class_of_one(family, size);
        const auto [m, n, k] = named.samples.front();
        const int64_t cells = std::max(
            {saturating_multiply(m, family == kernel_family::solve ? std::max(m, n) : std::max(n, k)),
             saturating_multiply(n, k)});
        if (cells > q.facts.max_buffer_bytes / widest_cell_bytes(format))
          fail("tune: ", +m, "x", +n, "x", +k, " is too large for the device's buffers");
        entry_in_force(q, family, format, named.samples.front());
        if (is_quantized(format) && !is_thin(plain_problem(format, size), q.facts)) {
          fail("tune: a ", type, " product of ", +m, "x", +n, "x", +k,
               " is so wide that its weights are expanded, and then it takes the parameters of f16 or f32");
        }
        tasks.push_back({named, format});
      }
      if (!options.sizes.empty()) continue;
      for (const size_class& usual : usual_classes(family, format, q.facts.is_cpu))
        tasks.push_back({usual, format});
    }
  }
  return tasks;
}

}  // namespace detail

/// Searches for faster parameters on the queue's device, and gives the winners to the queue. Throws before it
/// starts if they could not be saved.
inline std::vector<tune_result> tune(queue& q, const tune_options& options = {}) {
  using namespace detail;
  queue_state& user = state_of(q);
  const std::vector<tuning_task> tasks = tasks_of(user, options);
  const auto end = tuning_clock::now() + std::chrono::duration_cast<tuning_clock::duration>(options.budget);
  const std::string path = options.saves ? tuning_path() : "";
  if (options.saves && path.empty()) fail("tune: there is no tuning file to save to; set GBLAS_TUNING");
  if (options.saves) save_entry(path, user.facts, nullptr);

  const std::shared_ptr<void> compiler = user.device->hold_compiler();
  queue own = sibling_of(q);
  state_of(own).facts = user.facts;
  state_of(own).allows_fallback = false;
  const std::function<void()> checkpoint = [&] {
    if (tuning_clock::now() >= end || (options.stop && options.stop())) throw search_stopped{};
  };
  const auto finish_and_check = [&] {
    own.finish();  // Some drivers compile most of a kernel when it first runs.
    checkpoint();
  };
  const callback<void()> before_build = finish_and_check;
  state_of(own).stream.before_build = &before_build;
  int weight_left = std::accumulate(tasks.begin(), tasks.end(), 0,
                                    [](int sum, const tuning_task& task) { return sum + task.sizes.weight; });
  std::vector<tuning_entry> winners;
  std::vector<tune_result> results;
  for (const tuning_task& task : tasks) {
    // What a class leaves of its share goes to those after it.
    const auto start = tuning_clock::now();
    const auto share = (end - start) / weight_left * task.sizes.weight;
    weight_left -= task.sizes.weight;
    state_of(own).retune(user.tuning);
    std::vector<tuning_entry> hints = winners;
    std::erase_if(hints, [&](const tuning_entry& hint) {
      return hint.family != task.sizes.family || hint.format != task.format;
    });
    tune_result result{
        text(name_of(task.sizes.family), " ", facts_of(task.format).name, describe(task.sizes.sizes))};
    std::optional<class_search> search;
    bool is_stopped = false;
    const auto keep = [&](const tuning_entry& best) {
      if (!result.winner.empty()) winners.pop_back();
      result.winner = named_values(winners.emplace_back(best));
      user.adopt(best);
      if (options.saves) save_entry(path, user.facts, &best);
    };
    try {
      checkpoint();
      search.emplace(own, task.sizes, task.format, checkpoint);
      if (task.sizes.is_one_size) {
        search->climb(hints, start + share, keep);
      } else {
        // The rest of the share is for the proof.
        search->climb(hints, start + share * 3 / 5, [](const tuning_entry&) {});
        if (const std::optional<tuning_entry> proven = search->prove(start + share)) keep(*proven);
      }
    } catch (const search_stopped&) {
      is_stopped = true;
    }
    // A class whose parameters in force were not even timed has nothing to report.
    if (!search) break;
    result.before = search->before ? search->before->median : HUGE_VAL;
    result.after = result.winner.empty() ? result.before : search->after->median;
    result.tried = search->tried;
    result.rejected = search->rejected;
    results.push_back(result);
    if (options.progress) options.progress(result);
    if (is_stopped) break;
  }
  return results;
}

}  // namespace gblas
