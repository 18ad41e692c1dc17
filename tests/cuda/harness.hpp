#pragma once

// How the cases state what they expect, and see into the mock drivers.

#include <dlfcn.h>

#include <atomic>
#include <gblas/cuda.hpp>
#include <iostream>
#include <string>

#include "gblas/backend/cuda/context.hpp"
#include "mock_cuda.hpp"

namespace test {

namespace cu = gblas::detail::cu;
using gblas::detail::text;
using calls = gblas::detail::callback<void()>;

inline int failures = 0;

inline void check(bool holds, std::string_view claim, const char* file, int line) {
  if (holds) return;
  ++failures;
  std::cout << file << ':' << line << ": " << claim << '\n';
}

/// The kind and message of what `work` throws, or nothing.
inline std::string outcome_of(calls work) try {
  work();
  return "";
} catch (const gblas::unsupported& failure) {
  return text("unsupported: ", failure.what());
} catch (const gblas::invalid_argument& failure) {
  return text("invalid_argument: ", failure.what());
} catch (const gblas::cuda_error& failure) {
  return text("cuda_error ", failure.code(), ": ", failure.what());
} catch (const gblas::build_error& failure) {
  return text("build_error: ", failure.what());
}

inline cuda_ledger& ledger() { return *static_cast<cuda_ledger*>(cu::find("mock_cuda_ledger")); }

inline int opencl_count(const char* name) {
  return *static_cast<std::atomic<int>*>(dlsym(dlopen("libnvidia-opencl.so.1", RTLD_LAZY), name));
}
inline int opencl_contexts_made() { return opencl_count("mock_contexts_made"); }
inline bool is_opencl_context_alive() { return opencl_count("mock_context_holds") != 0; }

/// What is alive in the CUDA driver, or nothing.
inline std::string leaks() {
  const cuda_ledger& alive = ledger();
  if ((alive.allocations | alive.streams | alive.events | alive.graphs | alive.user_objects) == 0) return "";
  return text(alive.allocations, " allocations, ", alive.streams, " streams, ", alive.events, " events, ",
              alive.graphs, " graphs and ", alive.user_objects, " user objects");
}

inline gblas::detail::cuda_context primary_context(int device) {
  gblas::detail::cuda_context context{cu::loaded_driver(), nullptr};
  context.driver.retain_primary_context(&context.handle, device);
  return context;
}

inline cu::handle current_context() {
  cu::handle context = nullptr;
  cu::loaded_driver().current_context(&context);
  return context;
}

inline void check_text(const std::string& found, std::string_view expected, const char* file, int line) {
  check(found == expected, text("expected \"", expected, "\"\n  but found \"", found, "\""), file, line);
}

inline void check_refusal(calls work, std::string_view expected, const char* file, int line) {
  const int commands = ledger().commands;
  check_text(outcome_of(work), expected, file, line);
  check(ledger().commands == commands, "a refused call enqueued something", file, line);
}

}  // namespace test

#define CHECK(...) test::check(__VA_ARGS__, #__VA_ARGS__, __FILE__, __LINE__)
#define CHECK_TEXT(found, expected) test::check_text(found, expected, __FILE__, __LINE__)
/// The call throws this, and enqueues nothing.
#define CHECK_REFUSED(call, expected) \
  test::check_refusal([&] { static_cast<void>(call); }, expected, __FILE__, __LINE__)
