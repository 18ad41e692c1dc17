#pragma once

#include <dlfcn.h>

#include <cstddef>
#include <span>
#include <string>
#include <vector>

namespace gblas::detail::compat {

/// What a drop-in on host pointers stands in for.
struct original_library {
  const char* name;
  /// The environment variable that gives its path.
  const char* variable;
  /// A symbol that only the drop-in has.
  const char* marker;
  /// Its builds with 32-bit integers. The first is what programs usually load.
  std::span<const char* const> files;
};

/// Each drop-in defines its own, and exports none: two may be in one process.
const original_library& original();

/// LD_LIBRARY_PATH's folders and the system's, in the dynamic linker's order.
inline std::vector<std::string> library_folders() {
  std::vector<std::string> folders;
  void* const program = dlopen(nullptr, RTLD_LAZY);
  Dl_serinfo sizes{};
  if (program == nullptr || dlinfo(program, RTLD_DI_SERINFOSIZE, &sizes) != 0) return folders;
  // The list and its strings follow the header.
  std::vector<Dl_serinfo> room(sizes.dls_size / sizeof sizes + 1, sizes);
  if (dlinfo(program, RTLD_DI_SERINFO, room.data()) != 0) return folders;
  const auto* const entries = reinterpret_cast<const Dl_serpath*>(
      reinterpret_cast<const std::byte*>(room.data()) + offsetof(Dl_serinfo, dls_serpath));
  for (unsigned index = 0; index < sizes.dls_cnt; ++index) folders.emplace_back(entries[index].dls_name);
  return folders;
}

/// Where the original may be installed. A bare name is not enough: libblas.so.3 may mean this library, which
/// then hides the system's.
inline std::vector<std::string> installed_candidates() {
  const std::vector<std::string> folders = library_folders();
  std::vector<std::string> paths;
  for (const std::string name : original().files) {
    if (name.find('/') == std::string::npos) paths.push_back(name);
    for (std::string folder : folders) paths.push_back(folder.append("/").append(name));
  }
  return paths;
}

}  // namespace gblas::detail::compat
