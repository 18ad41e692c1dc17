#pragma once

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <filesystem>
#include <string>

#include "gblas/core/containers.hpp"
#include "gblas/core/user_files.hpp"

namespace gblas::detail {

/// FNV-1a.
inline std::uint64_t checksum(std::string_view bytes, std::uint64_t sum = 0xCBF29CE484222325) {
  for (const char byte : bytes) sum = (sum ^ static_cast<unsigned char>(byte)) * 0x100000001B3;
  return sum;
}

inline std::string cache_folder(const user_folders& folders = usual_folders) {
  return user_path("GBLAS_CACHE_DIR", "XDG_CACHE_HOME", "", path_by(folders.cache, ""));
}

/// Built programs, a file each: the key, a checksum, and the driver's binary. Whatever goes wrong is a miss.
class disk_cache {
 public:
  explicit disk_cache(std::string folder = cache_folder(), int64_t most_bytes = int64_t{256} << 20)
      : folder_(std::move(folder)), most_bytes_(most_bytes) {}

  /// Whoever can write the folder chooses the code that runs, so it must be the user's own.
  [[nodiscard]] bool is_usable() const {
    if (folder_.empty()) return false;
    const std::string fault = make_private_folder(to_path(folder_));
    if (!fault.empty()) warn_once(text(folder_, " ", fault));
    return fault.empty();
  }

  /// Empty on a miss.
  [[nodiscard]] std::string load(const std::string& key) const try {
    const std::string stored = read_file(path_of(key), static_cast<std::size_t>(most_bytes_));
    const std::string binary =
        stored.substr(std::min(stored.find('\n', key.size() + 1), stored.size() - 1) + 1);
    return stored == contents(key, binary) ? binary : "";
  } catch (const error&) {
    return "";
  }

  void store(const std::string& key, std::string_view binary, bool logs) const try {
    const std::string bytes = contents(key, binary);
    shrink_to(most_bytes_ - std::ssize(bytes));
    if (std::ssize(bytes) <= most_bytes_) replace_file(path_of(key), bytes);
  } catch (const error& failure) {
    if (!warn_once(failure.what()) && logs) log_line(failure.what());
  }

  /// Removes the oldest entries, and what killed writers left. Other files in the folder stay.
  void shrink_to(int64_t bytes) const {
    linked_list<own_file> files;
    std::size_t count = 0;
    int64_t total = 0;
    std::error_code fault;
    for (std::filesystem::directory_iterator next{to_path(folder_), fault}, end; next != end;
         next.increment(fault)) {
      if (!is_own_name(from_path(next->path().filename()))) continue;
      const std::uintmax_t size = next->file_size(fault);
      if (fault) continue;
      // An empty file counts too.
      total +=
          (files.add() = {next->path(), static_cast<int64_t>(size) + 1, next->last_write_time(fault)}).bytes;
      ++count;
    }
    if (total <= bytes) return;
    const fixed_list<const own_file*> oldest_first(count);
    count = 0;
    for (const own_file& file : files) oldest_first[count++] = &file;
    std::qsort(oldest_first.begin(), count, sizeof(void*), compare_ages);
    for (const own_file* file : oldest_first) {
      if (total <= bytes) return;
      // It is no fault if another process has been quicker.
      std::filesystem::remove(file->path, fault);
      if (!fault) total -= file->bytes;
    }
  }

 private:
  struct own_file {
    std::filesystem::path path;
    int64_t bytes;
    std::filesystem::file_time_type written;
  };

  /// For qsort, which unlike std::sort adds nothing to compile times.
  static int compare_ages(const void* one, const void* other) {
    const auto written = [](const void* file) {
      return (*static_cast<const own_file* const*>(file))->written;
    };
    return written(one) < written(other) ? -1 : written(other) < written(one) ? 1 : 0;
  }

  static constexpr std::string_view suffix = ".gblas-kernel";

  /// A checksum, which has too many digits to be a person's choice, and the suffix; or a draft of that.
  static bool is_own_name(std::string_view name) {
    const std::size_t digits = name.find_first_not_of("0123456789");
    if (digits < 10 || digits > 20 || !name.substr(digits).starts_with(suffix)) return false;
    const std::string_view rest = name.substr(digits + suffix.size());
    return rest.empty() || (rest.size() == draft_suffix.size() &&
                            rest.starts_with(draft_suffix.substr(0, draft_suffix.find('X'))));
  }

  /// Once for the folder, not for each kernel or queue. Returns whether it did.
  bool warn_once(std::string_view fault) const {
    static std::atomic<std::uint64_t> last_folder = 0;
    if (last_folder.exchange(checksum(folder_)) == checksum(folder_)) return false;
    log_line("kernels are not cached, so each start compiles them again: ", fault,
             "; set GBLAS_CACHE_DIR to a folder of your own, or to off");
    return true;
  }

  [[nodiscard]] std::string path_of(const std::string& key) const {
    return from_path(to_path(folder_) / to_path(text(checksum(key), suffix)));
  }
  static std::string contents(const std::string& key, std::string_view binary) {
    return text(key, "\n", checksum(binary), "\n", binary);
  }

  std::string folder_;
  int64_t most_bytes_;
};

}  // namespace gblas::detail
