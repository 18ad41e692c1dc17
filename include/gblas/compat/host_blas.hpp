#pragma once

#include <dlfcn.h>

#include <atomic>
#include <string>

#include "gblas/core/environment.hpp"

namespace gblas::detail::compat {

/// One routine of the BLAS that is loaded behind this library.
class host_routine {
 public:
  constexpr explicit host_routine(const char* symbol) : symbol_(symbol) {}

  [[nodiscard]] const char* symbol() const { return symbol_; }

  /// Null if there is none. It looks again then, because a program may load its BLAS late.
  void* find() {
    void* found = address_.load(std::memory_order_acquire);
    if (found != nullptr) return found;
    static void* const named = open_named();
    if (named != nullptr) found = look_in(named);
    if (found == nullptr) found = look_in(RTLD_NEXT);
    // Python loads its BLAS locally, where RTLD_NEXT does not look.
    if (void* const loaded = found == nullptr ? dlopen("libblas.so.3", RTLD_LAZY | RTLD_NOLOAD) : nullptr) {
      found = look_in(loaded);
      if (found == nullptr) dlclose(loaded);
    }
    address_.store(found, std::memory_order_release);
    return found;
  }

 private:
  static void* open_named() {
    const std::string path{environment("GBLAS_HOST_BLAS")};
    void* const library = path.empty() ? nullptr : dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
    if (!path.empty() && library == nullptr) log_line("GBLAS_HOST_BLAS cannot be loaded: ", dlerror());
    return library;
  }

  void* look_in(void* library) const {
    void* const found = dlsym(library, symbol_);
    Dl_info theirs{};
    Dl_info ours{};
    const bool is_foreign = found != nullptr && dladdr(found, &theirs) != 0 && dladdr(symbol_, &ours) != 0 &&
                            theirs.dli_fbase != ours.dli_fbase;
    return is_foreign ? found : nullptr;
  }

  const char* symbol_;
  std::atomic<void*> address_ = nullptr;
};

}  // namespace gblas::detail::compat
