#pragma once

#include <filesystem>
#ifndef _WIN32
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>
#endif

#include "gblas/runtime/tuning_file.hpp"

namespace gblas::detail {

inline std::string describe(const std::array<size_range, 3>& sizes) {
  std::string words;
  for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
    const auto [least, most] = sizes[axis];
    if (sizes[axis] == size_range{}) continue;
    words += text(" ", std::string_view{"mnk"}.substr(axis, 1), "=", least > 0 ? text(least) : "");
    if (least != most || least == 0) words += text("..", most < largest_integer ? text(most) : "");
  }
  return words;
}

inline std::string line_of(const tuning_entry& entry) {
  std::string line =
      text(name_of(entry.family), " ", facts_of(entry.format).name, describe(entry.sizes), " ");
  for (const parameter_field& field : parameter_fields) {
    if (field.family == entry.family) line += text(" ", field.name, "=", entry.values.*field.member);
  }
  return line + "\n";
}

/// Every line stays but the one that `entry` replaces. It goes last among the device's, and so has the last
/// word.
inline std::string with_entry(const std::string& path, std::string_view contents, const device_facts& device,
                              const tuning_entry& entry) {
  std::string kept;
  std::size_t own_end = 0;
  bool has_words = false;
  for_each_tuning_line(path, contents, device, [&](const tuning_line& line) {
    const std::string words = normalised(line.original);
    has_words = has_words || (!words.empty() && words.front() != '#');
    if (line.entry != nullptr && entry.replaces(*line.entry)) return;
    kept += text(line.original, "\n");
    if (line.is_in_own_section && !words.empty()) own_end = kept.size();
  });
  if (!has_words) kept += text("version ", tuning_version, "\n");
  if (own_end > 0) return kept.insert(own_end, line_of(entry));
  return text(kept, "\n[", device.name, "]\n", line_of(entry));
}

#ifdef _WIN32

inline void save_entry(const std::string& path, const device_facts&, const tuning_entry*) {
  replace_file(path, "");
}

#else

/// Throws, and leaves the file alone, unless this version can rewrite it whole. Without an entry it only
/// tests that.
inline void save_entry(const std::string& given_path, const device_facts& device, const tuning_entry* entry) {
  std::error_code fault;
  const std::filesystem::path path =
      std::filesystem::weakly_canonical(std::filesystem::absolute(given_path), fault);
  if (path.empty()) fail<error>(given_path, " cannot be written: ", fault.message());
  make_private_folder(path.parent_path());
  // Tuners of two devices may save at once.
  const struct folder_lock {
    int folder;
    ~folder_lock() { close(folder); }
  } lock{open(path.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
  if (lock.folder < 0 || ::access(path.parent_path().c_str(), W_OK) != 0) fail_on_file("written", given_path);
  flock(lock.folder, LOCK_EX);
  const std::string contents = with_entry(given_path, read_file(path, most_tuning_bytes), device,
                                          entry != nullptr ? *entry : tuning_entry{});
  if (contents.size() > most_tuning_bytes)
    fail<error>(given_path, " would pass the limit of ", most_tuning_bytes, " bytes");
  if (entry != nullptr) replace_file(path, contents);
}

#endif

}  // namespace gblas::detail
