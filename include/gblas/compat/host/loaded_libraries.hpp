#pragma once

#include <dlfcn.h>
#include <link.h>

#include <cstddef>
#include <string>
#include <vector>

namespace gblas::detail::compat {

/// In the order of their loading.
inline std::vector<std::string> loaded_libraries() {
  std::vector<std::string> paths;
  dl_iterate_phdr(
      [](dl_phdr_info* library, std::size_t, void* list) {
        static_cast<std::vector<std::string>*>(list)->emplace_back(library->dlpi_name);
        return 0;
      },
      &paths);
  return paths;
}

/// Null unless that library is loaded, and defines the symbol itself.
inline void* symbol_defined_by(const std::string& path, const char* symbol) {
  void* const library = path.empty() ? nullptr : dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  if (library == nullptr) return nullptr;
  // dlsym also looks in the library's dependencies.
  void* const found = dlsym(library, symbol);
  Dl_info owner{};
  const bool defines_it = found != nullptr && dladdr(found, &owner) != 0 && path == owner.dli_fname;
  dlclose(library);
  return defines_it ? found : nullptr;
}

}  // namespace gblas::detail::compat
