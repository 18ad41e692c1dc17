#pragma once

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "gblas/core/environment.hpp"
#include "gblas/core/integer.hpp"

// <filesystem> and <fstream> would add a quarter to the compile time of every file that includes gblas.
#ifndef _WIN32
#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#endif

namespace gblas::detail {

/// What `variable` says, else `rest` in the XDG folder. Empty if it says "off", or if the user has no home.
inline std::string user_path(const char* variable, const char* xdg_variable, std::string_view in_home,
                             std::string_view rest) {
  const std::string_view wish = environment(variable);
  if (means_off(wish)) return "";
  if (!trimmed(wish).empty() && !means_on(wish)) return std::string{wish};
  if (environment(xdg_variable).starts_with('/')) return text(environment(xdg_variable), "/gblas", rest);
  return environment("HOME").empty() ? "" : text(environment("HOME"), "/", in_home, "/gblas", rest);
}

struct file_closer {
  void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
};

[[noreturn]] inline void fail_on_file(std::string_view action, const std::string& path) {
  fail<error>(path, " cannot be ", action, ": ", std::strerror(errno));
}

/// Null, with the cause in errno, if it cannot be opened. A pipe or a device could keep its reader for ever.
inline std::FILE* open_regular_file(const std::string& path) {
#ifdef _WIN32
  return std::fopen(path.c_str(), "rb");
#else
  struct stat facts{};
  if (stat(path.c_str(), &facts) != 0) return nullptr;
  if (!S_ISREG(facts.st_mode)) fail<error>(path, " is not a regular file");
  // It does not wait even if a pipe has taken the file's place since.
  const int descriptor = open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  std::FILE* const file = descriptor < 0 ? nullptr : fdopen(descriptor, "rb");
  if (descriptor >= 0 && file == nullptr) close(descriptor);
  return file;
#endif
}

/// Nothing if there is no such file. Throws if it cannot be read, or has more than `most_bytes`.
inline std::optional<std::string> read_file(const std::string& path, std::size_t most_bytes) {
  const std::unique_ptr<std::FILE, file_closer> file{open_regular_file(path)};
  if (!file && errno == ENOENT) return std::nullopt;
  if (!file) fail_on_file("read", path);
  std::string bytes;
  for (std::size_t full = 0; bytes.size() == full && full <= most_bytes;) {
    const std::size_t start = std::exchange(full, full + 65536);
    bytes.resize(full);
    bytes.resize(start + std::fread(&bytes[start], 1, full - start, file.get()));
  }
  if (std::ferror(file.get()) != 0) fail_on_file("read", path);
  if (bytes.size() > most_bytes) fail<error>(path, " is larger than the limit of ", most_bytes, " bytes");
  return bytes;
}

/// What replace_file() adds to a path while it writes. Each X becomes a letter or a digit.
inline constexpr std::string_view draft_suffix = ".unfinished-XXXXXX";

struct file_facts {
  std::string path;
  int64_t bytes;
  int64_t seconds;
};

#ifdef _WIN32

inline constexpr bool can_save_files = false;

inline std::string make_private_folder(const std::string&) { return "needs a POSIX system"; }
inline void replace_file(const std::string& path, std::string_view) {
  fail<unsupported>(path, ": saving needs a POSIX system");
}
template <class Visit>
void for_each_file(const std::string&, Visit) {}

#else

inline constexpr bool can_save_files = true;

/// Makes what is missing of it. Returns nothing if it is the user's own and closed to others' writes, and
/// else what is wrong with it.
inline std::string make_private_folder(const std::string& path) {
  struct stat facts{};
  int cause = 0;
  for (std::size_t end = 0; end != std::string::npos && stat(path.c_str(), &facts) != 0;) {
    end = path.find('/', end + 1);
    if (mkdir(path.substr(0, end).c_str(), S_IRWXU) != 0 && errno != EEXIST && cause == 0) cause = errno;
  }
  if (stat(path.c_str(), &facts) != 0)
    return text("cannot be made: ", std::strerror(cause != 0 ? cause : errno));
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

template <class Visit>
void for_each_file(const std::string& folder, Visit visit) {
  const auto closer = [](DIR* opened) { closedir(opened); };
  const std::unique_ptr<DIR, decltype(closer)> listing{opendir(folder.c_str()), closer};
  while (const dirent* const entry = listing ? readdir(listing.get()) : nullptr) {
    const std::string path = text(folder, "/", entry->d_name);
    struct stat facts{};
    if (stat(path.c_str(), &facts) == 0 && S_ISREG(facts.st_mode))
      visit(file_facts{path, facts.st_size, facts.st_mtime});
  }
}

#endif

}  // namespace gblas::detail
