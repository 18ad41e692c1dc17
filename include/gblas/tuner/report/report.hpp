#pragma once

// The file that gblas-tune --report writes.

#include "gblas/backend/cuda/backend.hpp"
#include "gblas/backend/opencl/device_details.hpp"
#include "gblas/core/user_files.hpp"
#include "gblas/tuner/report/speed.hpp"

namespace gblas::detail::reporting {

#ifdef GBLAS_TUNER_VERSION
inline constexpr std::string_view version = GBLAS_TUNER_VERSION;
#else
inline constexpr std::string_view version = "of unknown version";
#endif

inline constexpr std::string_view first_line = "gblas device report";

/// Compilers' logs name files in the user's folders, whose names may hold blanks. So each line loses all from
/// the start of its first absolute path to the end of its last.
inline std::string without_paths(std::string_view lines) {
  constexpr std::string_view slashes = "/\\", before_path = " \t\"'`(<[=:,";
  std::string kept;
  while (!lines.empty()) {
    const std::string_view line = take_until(lines, "\n");
    const auto starts_path = [&](std::size_t at) {
      const std::string_view rest = line.substr(at);
      const bool is_root = rest.size() > 1 && slashes.find(rest[0]) != slashes.npos && rest[1] != ' ';
      const bool is_drive = rest.size() > 2 && rest[1] == ':' && slashes.find(rest[2]) != slashes.npos;
      return (is_root || is_drive) && (at == 0 || before_path.find(line[at - 1]) != line.npos);
    };
    std::size_t start = 0;
    while (start < line.size() && !starts_path(start)) ++start;
    kept += line.substr(0, start);
    if (start < line.size()) {
      const std::size_t end = line.find_first_of(" :\"'", line.find_last_of(slashes));
      kept += text("<path>", line.substr(std::min(end, line.size())));
    }
    kept += '\n';
  }
  return kept;
}

inline std::string_view system_name() {
#if defined(_WIN32)
  return "Windows";
#elif defined(__APPLE__)
  return "macOS";
#elif defined(__linux__)
  return "Linux";
#else
  return "another system";
#endif
}

inline std::string compiler_name() {
#if defined(__clang__)
  return text("clang ", __clang_major__, ".", __clang_minor__);
#elif defined(__GNUC__)
  return text("g++ ", __GNUC__, ".", __GNUC_MINOR__);
#elif defined(_MSC_VER)
  return text("MSVC ", _MSC_VER);
#else
  return "another compiler";
#endif
}

inline std::string facts_text(const queue& q) {
  const queue_state& state = state_of(q);
  const device_facts& device = state.facts;
  std::string lines;
  const auto add = [&](std::string_view name, std::string_view value) {
    lines += text(name, ":", std::string(16 - name.size(), ' '), value, "\n");
  };
  add("gblas",
      text(version, ", built by ", compiler_name(), " for ", system_name(), ", ", 8 * sizeof(void*), "-bit"));
  add("device", text(device.name, device.is_cpu ? " (a CPU)" : ""));
  add("driver", device.driver);
  const auto* const on_cuda = dynamic_cast<const cuda_backend*>(state.device.get());
  if (on_cuda != nullptr) add("back end", "CUDA");
  list_details(on_cuda != nullptr ? on_cuda->device().opencl_device() : q.device(), add);
  add("compute units", text(device.compute_units));
  add("work-groups", text("up to ", device.max_group_size));
  add("float vectors", text(device.float_vector_width));
  add("local memory", text(device.local_bytes, " bytes"));
  add("global memory",
      text(device.global_bytes >> 20, " MiB, ", device.max_buffer_bytes >> 20, " in one buffer"));
  add("double", device.has_fp64 ? "yes" : "no");
  if (device.compute_capability > 0) add("capability", text(device.compute_capability));
  std::string loops;
  for (const main_loop* loop : main_loops) {
    if (is_open(*loop, device)) loops += text(loops.empty() ? "" : ", ", loop->name);
  }
  add("main loops", loops);
  for (const char* variable : {"GBLAS_PORTABLE", "GBLAS_GENERIC"}) {
    if (environment_flag(variable)) add(variable, "on");
  }
  if (state.tuning.empty()) add("tuning", "none");
  for (const tuning_entry& entry : state.tuning) add("tuning", trimmed(line_of(entry)));
  return lines;
}

/// It is saved before each step, so that after a crash or a hang in the driver it names the step.
class report_file {
 public:
  /// Throws, and leaves the file alone, unless it is missing, empty or an earlier report.
  explicit report_file(const std::string& given_path) : path_(from_path(target_of(given_path))) {
    const std::string old = read_file(path_, most_bytes);
    std::string_view rest = old;
    if (!old.empty() && trimmed(take_until(rest, "\n")) != first_line)
      fail<error>(given_path, " exists, and is not an earlier report; name another file with --report=PATH");
    replaces_one_ = !old.empty();
  }

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] bool replaces_one() const { return replaces_one_; }

  void add(std::string_view lines) { contents_ += without_paths(lines); }

  /// `so_far` is not kept.
  void save_before(std::string_view step, std::string_view so_far = "") const {
    replace_file(path_, text(contents_, without_paths(so_far), "\nUNFINISHED: gblas-tune stopped while ",
                             step, ".\n"));
  }
  void save() const { replace_file(path_, contents_); }

 private:
  /// Even with a compiler's log for every check.
  static constexpr std::size_t most_bytes = 64 << 20;

  std::string path_;
  bool replaces_one_ = false;
  std::string contents_ = text(first_line, "\n\n");
};

inline void announce_checks(std::ostream& out, kernel_family family, const std::string& type,
                            const verify_result& so_far) {
  out << "  " << name_of(family) << ' ' << type
      << (so_far.ok() ? "" : text(" (", so_far.failures.size(), " failed so far)")) << std::endl;
}

/// Also tells `out` how far it is. Returns whether the checks passed.
inline bool write_report(queue& q, verify_options options, const std::string& path, std::ostream& out) {
  static_cast<void>(verifying::plan_groups(state_of(q), options));  // Wrong options must not cost a report.
  report_file file{path};
  out << "The report goes to " << file.path() << (file.replaces_one() ? ", in place of the earlier one" : "")
      << std::endl;
  file.add(facts_text(q) + "\nChecks");
  std::string chosen;
  for (const kernel_family family : options.families) chosen += text(" ", name_of(family));
  for (const std::string& type : options.types) chosen += " " + type;
  if (!chosen.empty()) file.add("Only:" + chosen);
  options.progress = [&](kernel_family family, const std::string& type, const verify_result& so_far) {
    file.save_before(text("checking ", name_of(family), " ", type), so_far.ok() ? "" : so_far.message());
    announce_checks(out, family, type, so_far);
  };
  const verify_result result = verify(q, options);
  out << result << "\n\n";
  file.add(result.message() + "\n\nSpeed");

  const auto announce = [&](const std::string& name) { file.save_before("timing " + name); };
  const auto take = [&](const std::string& line) {
    file.add(line + "\n");
    out << line << std::endl;
  };
  speed_table{q, announce, take}.measure(options);
  file.save();
  out << "\nWrote " << file.path() << ". Nothing was sent anywhere." << std::endl;
  return result.ok();
}

}  // namespace gblas::detail::reporting
