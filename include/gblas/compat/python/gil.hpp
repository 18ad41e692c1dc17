#pragma once

#include <atomic>
#include <chrono>
#include <exception>
#include <thread>

#include "gblas/compat/python/errors.hpp"
#include "gblas/core/callback.hpp"

namespace gblas::detail::python {

/// Before 3.14, Python ends a daemon thread that wants the GIL during the exit by unwinding its stack, which
/// would release Python objects without the GIL. Such a thread sleeps here instead.
inline void take_gil_back(PyThreadState* state) {
  struct sleeper {
    bool is_unwinding = true;
    ~sleeper() {
      while (is_unwinding) std::this_thread::sleep_for(std::chrono::hours{1});
    }
  } guard;
  PyEval_RestoreThread(state);
  guard.is_unwinding = false;
}

inline void without_gil(callback<void()> work) {
  std::exception_ptr thrown;
  PyThreadState* const state = PyEval_SaveThread();
  try {
    work();
  } catch (...) {
    thrown = std::current_exception();
  }
  take_gil_back(state);
  if (thrown) std::rethrow_exception(thrown);
}

inline std::atomic<int> threads_in_driver = 0;

/// Runs work that may wait or compile.
inline void in_driver(callback<void()> work) {
  struct visit_end {
    ~visit_end() { --threads_in_driver; }
  };
  ++threads_in_driver;
  without_gil([&] {
    const visit_end end;
    work();
  });
}

/// For the exit: a driver that is unloaded under a daemon thread crashes. A device may never answer, so the
/// wait has a limit.
inline void wait_for_threads_in_driver() {
  const auto limit = std::chrono::steady_clock::now() + std::chrono::seconds{30};
  while (threads_in_driver > 0 && std::chrono::steady_clock::now() < limit)
    std::this_thread::sleep_for(std::chrono::milliseconds{1});
}

}  // namespace gblas::detail::python
