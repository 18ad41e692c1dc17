#pragma once

#include <link.h>
#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <cstddef>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

#include "gblas/compat/host/loaded_libraries.hpp"

// fork() copies an OpenCL driver without its threads, so a child that uses its parent's driver hangs. OpenCL
// cannot be asked whether that is so, but the loader loads drivers only on the first call, and that shows.
namespace gblas::detail::compat {

/// Whether this process has forked without exec, or may have. Linux keeps that in a flag, PF_FORKNOEXEC.
inline bool may_be_forked() {
  std::string status;
  std::getline(std::ifstream{"/proc/self/stat"}, status, '\0');
  // The program's name comes second, and may hold blanks and brackets. The flags are the seventh after it.
  std::istringstream fields{status.substr(status.rfind(')') + 1)};
  std::string skipped;
  for (int field = 0; field < 6; ++field) fields >> skipped;
  unsigned long flags = 0;
  return !(fields >> flags) || (flags & 0x40U) != 0;
}

inline std::size_t loaded_library_count() {
  std::size_t count = 0;
  dl_iterate_phdr(
      [](dl_phdr_info*, std::size_t, void* counted) { return ++*static_cast<std::size_t*>(counted), 0; },
      &count);
  return count;
}

/// cl_khr_icd makes every driver define clGetExtensionFunctionAddress. So does the loader.
inline bool is_opencl_driver(const std::string& path) {
  if (path.compare(path.rfind('/') + 1, 9, "libOpenCL") == 0) return false;
  return symbol_defined_by(path, "clGetExtensionFunctionAddress") != nullptr;
}

/// Remembers how many libraries this process can have inherited, so that a child may use a driver that it
/// loaded itself.
class fork_history {
 public:
  /// For when this library is loaded, which may be after a fork.
  static void start() {
    count_libraries();
    process_ = getpid();
    inherited_ = counted_;
    pthread_atfork(count_libraries, nullptr, [] {
      process_ = getpid();
      inherited_ = counted_;
      has_seen_fork_ = true;
    });
  }

  static bool inherits_driver() {
    std::vector<std::string> libraries = loaded_libraries();
    // A fork by system call runs no handlers.
    const bool is_known = process_ == getpid();
    if (is_known) libraries.resize(std::min(libraries.size(), inherited_));
    return std::any_of(libraries.begin(), libraries.end(), is_opencl_driver) &&
           (has_seen_fork_ || (!is_known && process_ != 0) || may_be_forked());
  }

 private:
  static void count_libraries() { counted_ = loaded_library_count(); }

  static inline thread_local std::size_t counted_ = 0;
  static inline std::size_t inherited_ = 0;
  static inline pid_t process_ = 0;
  static inline bool has_seen_fork_ = false;
};

}  // namespace gblas::detail::compat
