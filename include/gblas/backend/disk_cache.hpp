#pragma once

#include <algorithm>
#include <atomic>
#include <string>
#include <vector>

#include "gblas/core/user_files.hpp"

namespace gblas::detail {

/// FNV-1a.
inline std::uint64_t checksum(std::string_view bytes, std::uint64_t sum = 0xCBF29CE484222325) {
  for (const char byte : bytes) sum = (sum ^ static_cast<unsigned char>(byte)) * 0x100000001B3;
  return sum;
}

/// Built programs, a file each: the key, a checksum, and the driver's binary. Whatever goes wrong is a miss.
class disk_cache {
 public:
  explicit disk_cache(std::string folder = user_path("GBLAS_CACHE_DIR", "XDG_CACHE_HOME", ".cache", ""),
                      int64_t most_bytes = int64_t{256} << 20)
      : folder_(std::move(folder)), most_bytes_(most_bytes) {}

  /// Whoever can write the folder chooses the code that runs, so it must be the user's own.
  [[nodiscard]] bool is_usable() const {
    if (folder_.empty() || !can_save_files) return false;
    const std::string fault = make_private_folder(folder_);
    if (!fault.empty()) warn_once(text(folder_, " ", fault));
    return fault.empty();
  }

  /// Empty on a miss.
  [[nodiscard]] std::string load(const std::string& key) const try {
    const std::string stored = read_file(path_of(key), static_cast<std::size_t>(most_bytes_)).value_or("");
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
    std::vector<file_facts> files;
    int64_t total = 0;
    for_each_file(folder_, [&](const file_facts& file) {
      if (!is_own_name(std::string_view{file.path}.substr(folder_.size() + 1))) return;
      files.push_back(file);
      total += file.bytes + 1;  // An empty file counts too.
    });
    if (total <= bytes) return;
    std::sort(files.begin(), files.end(),
              [](const file_facts& a, const file_facts& b) { return a.seconds < b.seconds; });
    for (const file_facts& file : files) {
      // Another process may have been quicker.
      if (total > bytes && (std::remove(file.path.c_str()) == 0 || errno == ENOENT)) total -= file.bytes + 1;
    }
  }

 private:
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
    return text(folder_, "/", checksum(key), suffix);
  }
  static std::string contents(const std::string& key, std::string_view binary) {
    return text(key, "\n", checksum(binary), "\n", binary);
  }

  std::string folder_;
  int64_t most_bytes_;
};

}  // namespace gblas::detail
