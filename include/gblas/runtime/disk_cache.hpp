#pragma once

#include <limits>
#include <string>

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
  [[nodiscard]] bool is_usable() const { return !folder_.empty() && make_private_folder(folder_); }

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
    if (logs) log_line(failure.what());
  }

  /// Removes the oldest entries, and what killed writers left. Other files in the folder stay.
  void shrink_to(int64_t bytes) const {
    for (bool is_over = true; is_over;) {
      int64_t total = 0;
      file_facts oldest{"", 0, largest_integer};
      for_each_file(folder_, [&](const file_facts& file) {
        if (file.path.find(suffix, folder_.size()) == std::string::npos) return;
        // Clearing takes one pass, not one for each entry.
        if (bytes <= 0 && std::remove(file.path.c_str()) == 0) return;
        total += file.bytes + 1;
        if (file.seconds < oldest.seconds) oldest = file;
      });
      is_over = total > bytes && std::remove(oldest.path.c_str()) == 0;
    }
  }

 private:
  static constexpr std::string_view suffix = ".gblas-kernel";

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
