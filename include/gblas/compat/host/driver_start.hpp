#pragma once

#include <unistd.h>

#include <atomic>
#include <chrono>
#include <string>
#include <thread>

#include "gblas/compat/host/loaded_libraries.hpp"

namespace gblas::detail::compat {

extern "C" {
/// The process in which a thread is opening the device. Unlike a mutex, that holds up no forked child.
// NOLINTNEXTLINE(misc-definitions-in-headers): one source file of a library includes this
[[gnu::visibility("default")]] std::atomic<pid_t> gblas_driver_starter = 0;
}

/// While PoCL starts for one thread, it tells others that it has no device. So the drop-ins of a process open
/// theirs in turn.
class driver_start {
 public:
  driver_start() {
    while (starter_.exchange(getpid()) == getpid()) std::this_thread::sleep_for(std::chrono::milliseconds{1});
  }
  driver_start(const driver_start&) = delete;
  driver_start& operator=(const driver_start&) = delete;
  ~driver_start() { starter_ = 0; }

 private:
  /// That of the drop-in that was loaded first, even if its symbols are local.
  static std::atomic<pid_t>& shared_starter() {
    for (const std::string& path : loaded_libraries()) {
      if (void* const found = symbol_defined_by(path, "gblas_driver_starter"))
        return *static_cast<std::atomic<pid_t>*>(found);
    }
    return gblas_driver_starter;
  }

  std::atomic<pid_t>& starter_ = shared_starter();
};

}  // namespace gblas::detail::compat
