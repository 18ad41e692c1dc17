#pragma once

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <string>

#include "gblas/core/environment.hpp"
#include "gblas/core/files_posix.hpp"
#include "gblas/core/files_windows.hpp"

namespace gblas::detail {

/// A folder below the one that a variable names.
struct folder_rule {
  const char* variable;
  std::string_view below;
};

struct user_folders {
  folder_rule cache;
  folder_rule settings;
};

inline constexpr user_folders unix_folders{{"HOME", ".cache"}, {"HOME", ".config"}};
inline constexpr user_folders macos_folders{{"HOME", "Library/Caches"},
                                            {"HOME", "Library/Application Support"}};
inline constexpr user_folders windows_folders{{"LOCALAPPDATA", ""}, {"APPDATA", ""}};

#if defined(_WIN32)
inline constexpr user_folders usual_folders = windows_folders;
#elif defined(__APPLE__)
inline constexpr user_folders usual_folders = macos_folders;
#else
inline constexpr user_folders usual_folders = unix_folders;
#endif

/// `name` in gblas's folder there, or that folder. Empty if the variable is not set.
inline std::string path_by(const folder_rule& rule, std::string_view name) {
  if (environment(rule.variable).empty()) return "";
  const std::filesystem::path folder =
      to_path(environment(rule.variable)) / to_path(rule.below) / to_path("gblas");
  return from_path(name.empty() ? folder : folder / to_path(name));
}

/// What `variable` says, else the place in the XDG folder, else `usual`. Empty if it says "off".
inline std::string user_path(const char* variable, const char* xdg_variable, std::string_view name,
                             const std::string& usual) {
  const std::string_view wish = environment(variable);
  if (means_off(wish)) return "";
  if (!trimmed(wish).empty() && !means_on(wish)) return std::string{wish};
  return to_path(environment(xdg_variable)).is_absolute() ? path_by({xdg_variable, ""}, name) : usual;
}

/// Empty if there is no such file. Throws if it cannot be read, or has more than `most_bytes`.
inline std::string read_file(const std::string& path, std::size_t most_bytes) {
  // A pipe or a device could keep its reader for ever.
  std::error_code fault;
  const std::filesystem::file_status status = std::filesystem::status(to_path(path), fault);
  if (exists(status) && !is_regular_file(status)) fail<error>(path, " is not a regular file");
  const struct open_file {
    std::FILE* stream;
    ~open_file() {
      if (stream != nullptr) static_cast<void>(std::fclose(stream));
    }
  } file{open_to_read(path)};
  if (file.stream == nullptr) return "";
  std::string bytes;
  for (std::size_t full = 0; bytes.size() == full && full <= most_bytes;) {
    const std::size_t start = full;
    bytes.resize(full += 65536);
    bytes.resize(start + std::fread(&bytes[start], 1, full - start, file.stream));
  }
  if (std::ferror(file.stream) != 0)
    fail<error>(path, " cannot be read: ", std::generic_category().message(errno));
  if (bytes.size() > most_bytes) fail<error>(path, " is larger than the limit of ", most_bytes, " bytes");
  return bytes;
}

/// What replace_file() adds to a path while it writes. Each X becomes a letter or a digit.
inline constexpr std::string_view draft_suffix = ".unfinished-XXXXXX";

/// Readers see the old file or the new one, whenever the writer stops.
inline void replace_file(const std::string& path, std::string_view bytes) {
  replace_through(text(path, draft_suffix), path, bytes);
}

}  // namespace gblas::detail
