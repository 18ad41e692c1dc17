#pragma once

// What user_files.hpp needs of a POSIX system. files_windows.hpp has the same names.

#ifndef _WIN32

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <string>

#include "gblas/core/error.hpp"

namespace gblas::detail {

inline std::filesystem::path to_path(std::string_view name) { return name; }
inline std::string from_path(const std::filesystem::path& path) { return path.native(); }

[[noreturn]] inline void fail_on_file(std::string_view action, const std::string& path) {
  fail<error>(path, " cannot be ", action, ": ", std::strerror(errno));
}

/// The file to replace when `path` is written, so that a link stays a link.
inline std::filesystem::path target_of(const std::string& path) {
  std::error_code fault;
  std::filesystem::path target = std::filesystem::weakly_canonical(std::filesystem::absolute(path), fault);
  if (target.empty()) fail<error>(path, " cannot be written: ", fault.message());
  return target;
}

/// Null if there is no such file. It does not wait even for a pipe.
inline std::FILE* open_to_read(const std::string& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  std::FILE* const file = descriptor < 0 ? nullptr : fdopen(descriptor, "rb");
  if (descriptor >= 0 && file == nullptr) close(descriptor);
  if (file == nullptr && errno != ENOENT) fail_on_file("read", path);
  return file;
}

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

/// `draft` ends with six Xs, which become letters and digits. A new file is private to the user.
inline void replace_through(std::string draft, const std::string& path, std::string_view bytes) {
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

/// Writers of one file take turns. Throws if its folder cannot be written.
class writer_lock {
 public:
  writer_lock(const std::filesystem::path& file, const std::string& shown_name) {
    const std::filesystem::path folder = file.parent_path();
    folder_ = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder_ < 0) fail_on_file("written", shown_name);
    if (::access(folder.c_str(), W_OK) != 0) {
      close(folder_);
      fail_on_file("written", shown_name);
    }
    flock(folder_, LOCK_EX);
  }
  writer_lock(const writer_lock&) = delete;
  writer_lock& operator=(const writer_lock&) = delete;
  ~writer_lock() { close(folder_); }

 private:
  int folder_;
};

}  // namespace gblas::detail

#endif
