#pragma once

// What user_files.hpp needs of Windows. files_posix.hpp has the same names.

#ifdef _WIN32

#include <fcntl.h>
#include <io.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <string>

#include "gblas/core/error.hpp"
#include "gblas/core/windows_api.hpp"

namespace gblas::detail {
namespace windows {

inline constexpr dword to_read = 0x80000000, to_write = 0x40000000;
inline constexpr dword share_nothing = 0, share_all = 7;
inline constexpr dword create_new = 1, open_existing = 3, open_always = 4;
inline constexpr dword delete_on_close = 0x04000000;
inline constexpr dword file_not_found = 2, path_not_found = 3, access_denied = 5, sharing_violation = 32,
                       file_exists = 80;

/// Null on failure.
inline handle open_file(const std::wstring& path, dword use, dword sharing, dword creation, dword flags = 0) {
  const handle file = windows::CreateFileW(path.c_str(), use, sharing, nullptr, creation, flags, nullptr);
  return reinterpret_cast<std::intptr_t>(file) == -1 ? nullptr : file;
}

/// Windows refuses to replace a file while a reader or a virus scanner has it open, so this repeats `attempt`
/// for up to three seconds.
template <class Attempt>
bool once_free(const Attempt& attempt) {
  constexpr int pauses = 150, milliseconds = 20;
  for (int pause = 0; !attempt(); ++pause) {
    const dword cause = GetLastError();
    if (pause == pauses || (cause != access_denied && cause != sharing_violation)) return false;
    Sleep(milliseconds);
  }
  return true;
}

inline bool write_all(handle file, std::string_view bytes) {
  constexpr std::size_t most_at_once = 1 << 24;
  for (dword written = 0; !bytes.empty(); bytes.remove_prefix(written)) {
    const auto count = static_cast<dword>(std::min(bytes.size(), most_at_once));
    if (WriteFile(file, bytes.data(), count, &written, nullptr) == 0) return false;
  }
  return FlushFileBuffers(file) != 0;
}

}  // namespace windows

/// gblas's strings are UTF-8, whatever the code page.
inline std::filesystem::path to_path(std::string_view name) { return windows::to_utf16(name); }
inline std::string from_path(const std::filesystem::path& path) { return windows::to_utf8(path.native()); }

[[noreturn]] inline void fail_on_file(std::string_view action, const std::string& path,
                                      windows::dword cause) {
  fail<error>(path, " cannot be ", action, ": ", windows::message_of(cause));
}

/// The file to replace when `path` is written. Only a link is resolved, because MinGW's library would turn a
/// network path into a local one.
inline std::filesystem::path target_of(const std::string& path) {
  std::error_code fault;
  if (!is_symlink(to_path(path), fault)) return to_path(path);
  std::filesystem::path target = weakly_canonical(to_path(path), fault);
  if (target.empty()) fail<error>(path, " cannot be written: its link cannot be followed");
  return target;
}

/// Null if there is no such file. fopen would fail while a writer is putting the file in its place.
inline std::FILE* open_to_read(const std::string& path) {
  using namespace windows;
  constexpr dword on_disk = 1;
  const std::wstring name = to_utf16(path);
  const handle file = open_file(name, to_read, share_all, open_existing);
  if (file == nullptr) {
    const dword cause = GetLastError();
    if (cause == file_not_found || cause == path_not_found) return nullptr;
    fail_on_file("read", path, cause);
  }
  if (GetFileType(file) != on_disk) {
    CloseHandle(file);
    fail<error>(path, " is not a regular file");
  }
  const int descriptor = _open_osfhandle(reinterpret_cast<std::intptr_t>(file), _O_RDONLY | _O_NOINHERIT);
  if (std::FILE* const stream = descriptor < 0 ? nullptr : _fdopen(descriptor, "rb")) return stream;
  static_cast<void>(descriptor < 0 ? CloseHandle(file) : _close(descriptor));
  fail<error>(path, " cannot be read: too many files are open");
}

/// Makes what is missing of it, and returns what is wrong with it, if anything. It has its parent's access
/// list, which in a profile admits no other user.
inline std::string make_private_folder(const std::filesystem::path& path) {
  std::error_code fault;
  if (!exists(path, fault)) {
    if (path.has_relative_path()) make_private_folder(path.parent_path());
    if (windows::CreateDirectoryW(path.c_str(), nullptr) == 0) {
      const windows::dword cause = windows::GetLastError();
      if (!exists(path, fault)) return text("cannot be made: ", windows::message_of(cause));
    }
  }
  return is_directory(path, fault) ? "" : "is not a folder";
}

/// `draft` ends with six Xs, which become digits.
inline void replace_through(const std::string& draft, const std::string& path, std::string_view bytes) {
  using namespace windows;
  constexpr dword million = 1'000'000, replace_existing = 1;
  const std::wstring target = to_utf16(path);
  std::wstring source = to_utf16(draft);
  handle file = nullptr;
  for (dword number = GetCurrentThreadId(); file == nullptr; ++number) {
    source.replace(source.size() - 6, 6, std::to_wstring(million + number % million), 1);
    file = open_file(source, to_write, share_nothing, create_new);
    if (file == nullptr && GetLastError() != file_exists) fail_on_file("written", path, GetLastError());
  }
  const bool is_whole = write_all(file, bytes);
  const dword write_fault = GetLastError();
  CloseHandle(file);
  if (is_whole &&
      once_free([&] { return MoveFileExW(source.c_str(), target.c_str(), replace_existing) != 0; }))
    return;
  const dword cause = is_whole ? GetLastError() : write_fault;
  DeleteFileW(source.c_str());
  fail_on_file("written", path, cause);
}

/// Writers of one file take turns. Throws if its folder cannot be written. The lock is a file beside it,
/// which Windows deletes however its holder ends.
class writer_lock {
 public:
  writer_lock(const std::filesystem::path& file, const std::string& shown_name) {
    using namespace windows;
    const std::wstring name = file.native() + L".gblas-lock";
    const auto take = [&] {
      lock_ = open_file(name, to_write, share_nothing, open_always, delete_on_close);
      return lock_ != nullptr;
    };
    if (!once_free(take)) fail_on_file("written", shown_name, GetLastError());
  }
  writer_lock(const writer_lock&) = delete;
  writer_lock& operator=(const writer_lock&) = delete;
  ~writer_lock() { windows::CloseHandle(lock_); }

 private:
  windows::handle lock_ = nullptr;
};

}  // namespace gblas::detail

#endif
