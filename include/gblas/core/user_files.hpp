#pragma once

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <string>

#include "gblas/core/environment.hpp"

#ifndef _WIN32
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#endif

namespace gblas::detail {

/// What `variable` says, else `name` in gblas's XDG folder, or that folder. Empty if it says "off", or if the
/// user has no home.
inline std::string user_path(const char* variable, const char* xdg_variable, std::string_view in_home,
                             std::string_view name) {
  const std::string_view wish = environment(variable);
  if (means_off(wish)) return "";
  if (!trimmed(wish).empty() && !means_on(wish)) return std::string{wish};
  std::filesystem::path path = environment(xdg_variable);
  if (!path.is_absolute()) {
    if (environment("HOME").empty()) return "";
    path = std::filesystem::path{environment("HOME")} / in_home;
  }
  path /= std::string_view{"gblas"};
  return (name.empty() ? path : path / name).string();
}

[[noreturn]] inline void fail_on_file(std::string_view action, const std::string& path) {
  fail<error>(path, " cannot be ", action, ": ", std::strerror(errno));
}

/// Null, with the cause in errno, if it cannot be opened. A pipe or a device could keep its reader for ever.
inline std::FILE* open_regular_file(const std::string& path) {
  std::error_code fault;
  const std::filesystem::file_status status = std::filesystem::status(path, fault);
  if (exists(status) && !is_regular_file(status)) fail<error>(path, " is not a regular file");
#ifdef _WIN32
  return std::fopen(path.c_str(), "rb");
#else
  // It does not wait even if a pipe has taken the file's place since.
  const int descriptor = open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  std::FILE* const file = descriptor < 0 ? nullptr : fdopen(descriptor, "rb");
  if (descriptor >= 0 && file == nullptr) close(descriptor);
  return file;
#endif
}

/// Empty if there is no such file. Throws if it cannot be read, or has more than `most_bytes`.
inline std::string read_file(const std::string& path, std::size_t most_bytes) {
  const struct open_file {
    std::FILE* stream;
    ~open_file() {
      if (stream != nullptr) static_cast<void>(std::fclose(stream));
    }
  } file{open_regular_file(path)};
  if (file.stream == nullptr && errno == ENOENT) return "";
  if (file.stream == nullptr) fail_on_file("read", path);
  std::string bytes;
  for (std::size_t full = 0; bytes.size() == full && full <= most_bytes;) {
    const std::size_t start = full;
    bytes.resize(full += 65536);
    bytes.resize(start + std::fread(&bytes[start], 1, full - start, file.stream));
  }
  if (std::ferror(file.stream) != 0) fail_on_file("read", path);
  if (bytes.size() > most_bytes) fail<error>(path, " is larger than the limit of ", most_bytes, " bytes");
  return bytes;
}

/// What replace_file() adds to a path while it writes. Each X becomes a letter or a digit.
inline constexpr std::string_view draft_suffix = ".unfinished-XXXXXX";

#ifdef _WIN32

inline constexpr bool can_save_files = false;

inline std::string make_private_folder(const std::filesystem::path&) { return "needs a POSIX system"; }
inline void replace_file(const std::string& path, std::string_view) {
  fail<unsupported>(path, ": saving needs a POSIX system");
}

#else

inline constexpr bool can_save_files = true;

/// Makes what is missing of it. Returns nothing if it is the user's own and closed to others' writes, and
/// else what is wrong with it. std::filesystem knows no owners, and makes no folder private from the start.
inline std::string make_private_folder(const std::filesystem::path& path) {
  struct stat facts{};
  if (stat(path.c_str(), &facts) != 0) {
    if (path.has_relative_path()) make_private_folder(path.parent_path());
    if ((mkdir(path.c_str(), S_IRWXU) != 0 && errno != EEXIST) || stat(path.c_str(), &facts) != 0)
      return text("cannot be made: ", std::strerror(errno));
  }
  if (!S_ISDIR(facts.st_mode)) return "is not a folder";
  if (facts.st_uid != geteuid()) return "belongs to another user";
  return (facts.st_mode & S_IWOTH) != 0 ? "may be written by anyone" : "";
}

/// Readers see the old file or the new one, whenever the writer stops. A new file is private to the user.
inline void replace_file(const std::string& path, std::string_view bytes) {
  std::string draft = text(path, draft_suffix);
  const int file = mkstemp(draft.data());
  if (file < 0) fail_on_file("written", path);
  struct stat old{};
  if (stat(path.c_str(), &old) == 0 && S_ISREG(old.st_mode)) fchmod(file, old.st_mode);
  ssize_t written = 0;
  while (!bytes.empty() && (written = write(file, bytes.data(), bytes.size())) > 0)
    bytes.remove_prefix(static_cast<std::size_t>(written));
  const bool is_whole = bytes.empty() && fsync(file) == 0;
  if (close(file) == 0 && is_whole && std::rename(draft.c_str(), path.c_str()) == 0) return;
  const int cause = errno;
  unlink(draft.c_str());
  errno = cause;
  fail_on_file("written", path);
}

#endif

}  // namespace gblas::detail
