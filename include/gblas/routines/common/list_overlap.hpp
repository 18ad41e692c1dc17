#pragma once

// Whether matrices of different shapes share memory, without comparing each with each.

#include <algorithm>
#include <tuple>
#include <vector>

#include "gblas/routines/common/overlap.hpp"

namespace gblas::detail {

/// Matrices in the order of their addresses, as a tree in which a node's pattern covers all that it holds.
class matrix_tree {
 public:
  void add(int64_t number, const checked_matrix& a) {
    if (!a.empty()) leaves_.push_back({a.place.origin.start().address(), lowest_item_of(a), number});
  }

  void seal() {
    std::sort(leaves_.begin(), leaves_.end(), [](const leaf& x, const leaf& y) {
      return std::tuple{x.allocation, x.cells.start, x.number} <
             std::tuple{y.allocation, y.cells.start, y.number};
    });
    hulls_.resize(4 * leaves_.size());
    if (!leaves_.empty()) cover(root());
  }

  /// The numbers of two that overlap.
  [[nodiscard]] number_pair overlap_within() const { return within(root()); }

  /// That of one of these, and of one of the others.
  [[nodiscard]] number_pair overlap_with(const matrix_tree& others) const {
    return leaves_.empty() || others.leaves_.empty() ? number_pair{} : between(root(), others, others.root());
  }

 private:
  struct leaf {
    std::uintptr_t allocation;
    byte_pattern cells;
    int64_t number;
  };

  struct node {
    std::size_t place;
    std::size_t first;
    std::size_t count;

    [[nodiscard]] node lower() const { return {2 * place, first, count / 2}; }
    [[nodiscard]] node upper() const { return {2 * place + 1, first + count / 2, count - count / 2}; }
  };

  [[nodiscard]] node root() const { return {1, 0, leaves_.size()}; }
  [[nodiscard]] std::uintptr_t first_allocation(const node& at) const { return leaves_[at.first].allocation; }
  [[nodiscard]] std::uintptr_t last_allocation(const node& at) const {
    return leaves_[at.first + at.count - 1].allocation;
  }
  [[nodiscard]] bool has_hull(const node& at) const { return first_allocation(at) == last_allocation(at); }

  /// Blocks side by side in one matrix keep their lines apart.
  static byte_pattern hull_of(const byte_pattern& low, const byte_pattern& high) {
    const int64_t distance = high.start - low.start;
    if (low.pitch == high.pitch && distance + high.length <= low.pitch)
      return {low.start, std::max(low.length, distance + high.length), low.pitch,
              std::max(low.lines, high.lines)};
    return {low.start, std::max(low.span(), distance + high.span()), 0, 1};
  }

  byte_pattern cover(const node& at) {
    if (at.count == 1) return hulls_[at.place] = leaves_[at.first].cells;
    const byte_pattern low = cover(at.lower());
    const byte_pattern high = cover(at.upper());
    return hulls_[at.place] = has_hull(at) ? hull_of(low, high) : low;
  }

  [[nodiscard]] number_pair within(const node& at) const {
    if (at.count < 2) return {};
    number_pair found = within(at.lower());
    if (!found) found = between(at.lower(), *this, at.upper());
    return found ? found : within(at.upper());
  }

  [[nodiscard]] number_pair between(const node& mine, const matrix_tree& others, const node& theirs) const {
    if (last_allocation(mine) < others.first_allocation(theirs) ||
        others.last_allocation(theirs) < first_allocation(mine))
      return {};
    if (has_hull(mine) && others.has_hull(theirs) &&
        !collisions{hulls_[mine.place], others.hulls_[theirs.place]}.has_any(0, 0))
      return {};
    if (mine.count == 1 && theirs.count == 1)
      return {true, leaves_[mine.first].number, others.leaves_[theirs.first].number};
    const bool halves_mine = mine.count >= theirs.count;
    const number_pair found =
        halves_mine ? between(mine.lower(), others, theirs) : between(mine, others, theirs.lower());
    if (found) return found;
    return halves_mine ? between(mine.upper(), others, theirs) : between(mine, others, theirs.upper());
  }

  std::vector<leaf> leaves_;
  /// A node's children are at twice its place, and the next.
  std::vector<byte_pattern> hulls_;
};

}  // namespace gblas::detail
