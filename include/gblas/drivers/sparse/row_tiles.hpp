#pragma once

#include <vector>

#include "gblas/drivers/sparse/arguments.hpp"
#include "gblas/kernels/sparse/planned.hpp"

namespace gblas::detail {

/// The tables of kernels/sparse/planned.hpp, on the host.
class row_tiles {
 public:
  /// `offsets` rise from 0. Entries are blocks of that size.
  row_tiles(const std::vector<int64_t>& offsets, const sparse_tile& shape, int64_t height, int64_t width)
      : room_(shape.group_size / (height * width) * shape.loads),
        // Loads are fastest from the start of a cache line, so a large tile takes in some entries before its
        // own.
        alignment_(room_ >= 512 && height * width == 1 ? 32 : 1),
        width_(width) {
    const int64_t* const starts = offsets.data();
    const int64_t lines = std::ssize(offsets) - 1;
    for (int64_t line = 0; line < lines;) {
      const int64_t limit = aligned(starts[line]) + room_;
      if (starts[line + 1] > limit) {
        add_pieces(line, starts[line], starts[line + 1]);
        ++line;
        continue;
      }
      open_tile(line, starts[line]);
      const int64_t end = std::min(lines, line + shape.length());
      while (line < end && starts[line + 1] <= limit) add_line(starts[++line]);
    }
  }

  std::vector<planned_tile> tiles;
  std::vector<planned_seam> seams;
  std::vector<std::uint16_t> bounds;
  int64_t pieces = 0;

 private:
  /// From this many products on, sum_line() takes them from bunches.
  static constexpr int64_t long_line = 2 * static_cast<int64_t>(line_sum_constant::bunch);

  [[nodiscard]] int64_t aligned(int64_t entry) const { return entry - entry % alignment_; }

  void open_tile(int64_t line, int64_t start) {
    tiles.push_back({.first_entry = aligned(start), .first_line = line, .first_bound = std::ssize(bounds)});
    bounds.push_back(static_cast<std::uint16_t>(start - aligned(start)));
  }

  void add_line(int64_t end) {
    planned_tile& tile = tiles.back();
    const auto entries = static_cast<std::uint16_t>(end - tile.first_entry);
    const bool is_long = (entries - bounds.back()) * width_ >= long_line;
    tile.sizes = ((tile.sizes >> 16) + 1) << 16 | entries | u32{is_long} << 31;
    bounds.push_back(entries);
  }

  void add_pieces(int64_t line, int64_t start, int64_t end) {
    seams.push_back({.line = line, .first_tile = std::ssize(tiles), .first_piece = pieces});
    while (start < end) {
      open_tile(line, start);
      start = std::min(aligned(start) + room_, end);
      add_line(start);
      tiles.back().seam = static_cast<i32>(seams.size() - 1);
      ++pieces;
      ++seams.back().pieces;
    }
  }

  int64_t room_;
  int64_t alignment_;
  int64_t width_;
};

}  // namespace gblas::detail
