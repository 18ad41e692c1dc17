#pragma once

#include <algorithm>
#include <bit>
#include <numeric>
#include <vector>

#include "gblas/kernels/sparse/solve.hpp"

namespace gblas::detail {

/// A square triangle by rows, on the host. Its offsets rise from 0.
struct triangle_pattern {
  std::vector<int64_t> offsets;
  std::vector<u32> columns;
  std::vector<u32> sources;
  uplo triangle = uplo::lower;
};

/// The tables of kernels/sparse/solve.hpp, on the host. A node's level is one more than the highest among
/// those that it needs, so the nodes of a level can be solved together. They are ordered by level, then by
/// their lanes, and then as substitution takes them.
class solve_schedule {
 public:
  /// A longer row is cut into partial sums, which are nodes of their own. That shares out its work, and
  /// bounds its roundings.
  static constexpr std::size_t most_entries = 256;

  explicit solve_schedule(const triangle_pattern& a) : node_of_row_(a.offsets.size() - 1) {
    const std::size_t rows = node_of_row_.size();
    found_.reserve(rows);
    levels_.reserve(rows);
    entries_.reserve(a.columns.size());
    for (std::size_t turn = 0; turn < rows; ++turn)
      add_row(a, a.triangle == uplo::lower ? turn : rows - 1 - turn);
    put_in_order();
  }

  std::vector<solve_node> nodes;
  std::vector<u32> links;
  std::vector<u32> sources;
  std::vector<solve_slice> slices;
  /// Each level's first node, and then the number of nodes.
  std::vector<u32> level_starts;
  /// The first row without a diagonal entry, or -1.
  int64_t first_missing = -1;

 private:
  struct entry {
    u32 link;
    u32 source;
  };

  static constexpr std::size_t lane_classes = std::bit_width(unsigned{slice_lanes});

  static u32 count_of(const auto& list) { return static_cast<u32>(list.size()); }

  static u32 lane_bits_of(const solve_node& node) {
    const u32 wanted = (std::max(node.end - node.first_entry, 1U) - 1) / entries_at_once;
    return static_cast<u32>(std::bit_width(std::min<u32>(wanted, slice_lanes - 1)));
  }

  void add_row(const triangle_pattern& a, std::size_t row) {
    pending_.clear();
    diagonal_.clear();
    for (auto at = static_cast<std::size_t>(a.offsets[row]);
         at < static_cast<std::size_t>(a.offsets[row + 1]); ++at) {
      const std::size_t col = a.columns[at];
      // Only a bad index gets here, and its row could wait for ever.
      if (col >= node_of_row_.size() || (a.triangle == uplo::lower ? col > row : col < row))
        fail("sparse::plan: row ", row, " has an index outside the matrix; sparse::check says which");
      (col == row ? diagonal_ : pending_).push_back({node_of_row_[col], a.sources[at]});
    }
    const auto number = static_cast<int64_t>(row);
    if (diagonal_.empty() && (first_missing < 0 || number < first_missing)) first_missing = number;
    // The row itself keeps what is solved last.
    if (pending_.size() > most_entries) {
      std::ranges::stable_sort(pending_, {}, [&](const entry& one) { return levels_[one.link]; });
    }
    std::size_t first = 0;
    for (; pending_.size() - first > most_entries; first += most_entries)
      pending_.push_back({add_node(no_row, first, first + most_entries), source_of_one});
    node_of_row_[row] = add_node(static_cast<u32>(row), first, pending_.size());
  }

  u32 add_node(u32 row, std::size_t first, std::size_t end) {
    solve_node node{.first_diagonal = count_of(entries_), .row = row};
    if (row != no_row) entries_.insert(entries_.end(), diagonal_.begin(), diagonal_.end());
    node.first_entry = count_of(entries_);
    u32 level = 0;
    for (std::size_t at = first; at < end; ++at) {
      entries_.push_back(pending_[at]);
      level = std::max(level, levels_[pending_[at].link] + 1);
    }
    node.end = count_of(entries_);
    found_.push_back(node);
    levels_.push_back(level);
    level_count_ = std::max<std::size_t>(level_count_, level + 1);
    return count_of(found_) - 1;
  }

  void put_in_order() {
    const auto class_of = [&](std::size_t node) {
      return levels_[node] * lane_classes + lane_bits_of(found_[node]);
    };
    std::vector<u32> next(level_count_ * lane_classes + 1);
    for (std::size_t node = 0; node < found_.size(); ++node) ++next[class_of(node) + 1];
    std::partial_sum(next.begin(), next.end(), next.begin());
    for (std::size_t kind = 0; kind + 1 < next.size(); ++kind) {
      const auto lane_bits = static_cast<u32>(kind % lane_classes);
      const u32 most = u32{slice_lanes} >> lane_bits;
      if (lane_bits == 0) level_starts.push_back(next[kind]);
      for (u32 first = next[kind]; first < next[kind + 1]; first += most)
        slices.push_back({first, std::min(most, next[kind + 1] - first), lane_bits});
    }
    level_starts.push_back(count_of(found_));

    std::vector<u32> places(found_.size());
    nodes.resize(found_.size());
    for (std::size_t node = 0; node < found_.size(); ++node) {
      places[node] = next[class_of(node)]++;
      nodes[places[node]] = found_[node];
    }
    links.reserve(entries_.size());
    sources.reserve(entries_.size());
    for (solve_node& node : nodes) {
      const u32 start = count_of(links);
      for (u32 at = node.first_diagonal; at < node.end; ++at) {
        links.push_back(places[entries_[at].link]);
        sources.push_back(entries_[at].source);
      }
      node = {start, start + node.first_entry - node.first_diagonal, count_of(links), node.row};
    }
  }

  // In the order in which substitution finds the nodes.
  std::vector<u32> node_of_row_;
  std::vector<solve_node> found_;
  std::vector<u32> levels_;
  std::vector<entry> entries_;
  std::size_t level_count_ = 0;
  // Of the row at hand.
  std::vector<entry> pending_;
  std::vector<entry> diagonal_;
};

}  // namespace gblas::detail
