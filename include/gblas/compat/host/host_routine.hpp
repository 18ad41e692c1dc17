#pragma once

#include <dlfcn.h>
#include <sys/stat.h>

#include <atomic>
#include <cstddef>
#include <string>
#include <utility>

#include "gblas/compat/host/original_library.hpp"
#include "gblas/core/environment.hpp"

namespace gblas::detail::compat {

/// One routine of the host's BLAS or LAPACK.
class host_routine {
 public:
  constexpr explicit host_routine(const char* symbol) : symbol_(symbol) {}

  [[nodiscard]] const char* symbol() const { return symbol_; }

  /// Whether this thread is inside the host's library. Netlib's CBLAS calls the Fortran routines, and gesv
  /// calls getrf, which are ours again.
  static bool is_running() { return is_running_; }

  /// In the library that is loaded behind this one. Null if there is none. It looks again then, because a
  /// program may load it late.
  void* find() {
    void* found = address_.load(std::memory_order_acquire);
    if (found != nullptr || is_off()) return found;
    static void* const named = open_named();
    if (named != nullptr) found = look_in(named);
    if (found == nullptr) found = look_in(RTLD_NEXT);
    // Python loads its libraries locally, where RTLD_NEXT does not look.
    if (found == nullptr) found = open_and_look(original().files.front(), RTLD_NOLOAD);
    if (void* const library = installed_; found == nullptr && library != nullptr) found = look_in(library);
    if (found != nullptr) address_.store(found, std::memory_order_release);
    return found;
  }

  /// Likewise, but it loads one of the system's if it must: for a call that the device cannot take.
  void* find_or_load() {
    if (void* const found = find(); found != nullptr || is_off() || is_missing_) return found;
    for (const std::string& path : installed_candidates()) {
      if (void* const found = open_and_look(path.c_str(), RTLD_LOCAL)) return address_ = found;
    }
    is_missing_ = true;
    return nullptr;
  }

  /// Calls the routine, which has been found.
  template <class Result, class... Parameters>
  Result call(Parameters... parameters) {
    struct scope {
      bool was_running = std::exchange(is_running_, true);
      ~scope() { is_running_ = was_running; }
    } const running;
    // Fortran takes the length of each option after the other arguments, and may overwrite their places.
    using length = std::size_t;
    return reinterpret_cast<Result (*)(Parameters..., length, length, length, length)>(find())(parameters...,
                                                                                               1, 1, 1, 1);
  }

 private:
  static bool is_off() {
    static const bool is_so = means_off(environment(original().variable));
    return is_so;
  }

  static void* open_named() {
    const std::string path{environment(original().variable)};
    if (path.empty()) return nullptr;
    // dlopen would wait for a FIFO's writer.
    if (struct stat facts{}; stat(path.c_str(), &facts) == 0 && !S_ISREG(facts.st_mode)) {
      log_line(original().variable, " cannot be loaded: ", path, " is not a regular file");
      return nullptr;
    }
    void* const library = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
    if (library == nullptr) log_line(original().variable, " cannot be loaded: ", dlerror());
    return library;
  }

  /// A library that has the routine stays open.
  void* open_and_look(const char* path, int mode) const {
    void* const library = dlopen(path, RTLD_LAZY | mode);
    if (library == nullptr) return nullptr;
    void* const found = look_in(library);
    if (found == nullptr) {
      dlclose(library);
    } else if (void* none = nullptr; mode != RTLD_NOLOAD) {
      installed_.compare_exchange_strong(none, library);
    }
    return found;
  }

  /// Where the library that holds `address` starts, or null.
  static const void* owner_of(const void* address) {
    Dl_info owner{};
    return address != nullptr && dladdr(address, &owner) != 0 ? owner.dli_fbase : nullptr;
  }

  /// Not in this library, nor in another copy of it: the two would pass a call back and forth.
  void* look_in(void* library) const {
    void* const found = dlsym(library, symbol_);
    const void* const owner = owner_of(found);
    const bool is_foreign = owner != nullptr && owner != owner_of(symbol_) &&
                            owner != owner_of(dlsym(library, original().marker));
    return is_foreign ? found : nullptr;
  }

  static inline thread_local bool is_running_ = false;
  /// The first library that find_or_load() loaded.
  static inline std::atomic<void*> installed_ = nullptr;

  const char* symbol_;
  std::atomic<void*> address_ = nullptr;
  std::atomic<bool> is_missing_ = false;
};

}  // namespace gblas::detail::compat
