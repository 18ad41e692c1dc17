#pragma once

#include <filesystem>
#include <utility>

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
  std::string line = text(name_of(entry.family), " ", facts_of(entry.format).name, describe(entry.sizes));
  if (entry.within > 0) line += text(" within=", entry.within);
  const char* before = " except=";
  for (std::size_t layout = 0; layout < std::size(layout_names); ++layout) {
    if ((entry.excepted >> layout & 1) != 0) line += text(std::exchange(before, "+"), layout_names[layout]);
  }
  line += ' ';
  for (const parameter_field& field : parameter_fields) {
    if (field.family == entry.family) line += text(" ", field.name, "=", entry.values.*field.member);
  }
  return line + "\n";
}

/// Every line stays but the one that `entry` replaces. It goes last among the device's, and so has the last
/// word. A file that Notepad has saved keeps its byte-order mark and its CRLF.
inline std::string with_entry(const std::string& path, std::string_view contents, const device_facts& device,
                              const tuning_entry& entry) {
  const std::string_view line_end = contents.find("\r\n") != std::string_view::npos ? "\r\n" : "\n";
  const auto ended = [&](std::string_view line) {
    return text(line.substr(0, line.find_last_not_of("\r\n") + 1), line_end);
  };
  std::string kept{contents.starts_with(byte_order_mark) ? byte_order_mark : ""};
  std::size_t own_end = 0;
  bool has_words = false;
  for_each_tuning_line(path, contents, device, [&](const tuning_line& line) {
    const std::string words = normalised(line.original);
    has_words = has_words || (!words.empty() && words.front() != '#');
    if (line.entry != nullptr && entry.replaces(*line.entry)) return;
    kept += ended(line.original);
    if (line.is_in_own_section && !words.empty()) own_end = kept.size();
  });
  if (!has_words) kept += text("version ", tuning_version, line_end);
  if (own_end > 0) return kept.insert(own_end, ended(line_of(entry)));
  return text(kept, line_end, "[", device.name, "]", line_end, ended(line_of(entry)));
}

/// Throws, and leaves the file alone, unless this version can rewrite it whole. Without an entry it only
/// tests that.
inline void save_entry(const std::string& given_path, const device_facts& device, const tuning_entry* entry) {
  const std::filesystem::path path = target_of(given_path);
  make_private_folder(path.parent_path());
  // Tuners of two devices may save at once.
  const writer_lock lock{path, given_path};
  const std::string contents = with_entry(given_path, read_file(from_path(path), most_tuning_bytes), device,
                                          entry != nullptr ? *entry : tuning_entry{});
  if (contents.size() > most_tuning_bytes)
    fail<error>(given_path, " would pass the limit of ", most_tuning_bytes, " bytes");
  if (entry != nullptr) replace_file(from_path(path), contents);
}

}  // namespace gblas::detail
