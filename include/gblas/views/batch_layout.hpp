#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "gblas/views/vector_view.hpp"

namespace gblas {

/// Item i lies i * step elements after the first. With a step of 0, all items share one input.
struct batch_shape {
  detail::integer count = 0;
  detail::integer step = 0;
};

namespace detail {

/// A batch's offsets, where only the device can read them.
struct device_offsets {
  memory data{};
  int bytes = 0;
  vector_shape cells{};
  /// The caller's word: it divides each of them.
  int64_t multiple = 1;
};

/// Where the items of a batch lie: by a step, by a list, or by offsets on the device, which to the host all
/// seem to be 0. The default is a single item.
class batch_layout {
 public:
  // Not defaulted, or compilers would first clear each whole operand, which shows in a small call's time.
  batch_layout() {}

  explicit batch_layout(const batch_shape& shape) : count_(shape.count), step_(count_ > 1 ? +shape.step : 0) {
    if (count_ < 0) fail("batched: the count is ", count_, " but must not be negative");
    const int64_t last = saturating_multiply(std::max<int64_t>(count_ - 1, 0), step_);
    lowest_ = std::min<int64_t>(last, 0);
    highest_ = std::max<int64_t>(last, 0);
  }

  explicit batch_layout(std::vector<int64_t> shifts) : count_(std::ssize(shifts)) {
    if (shifts.empty()) return;
    lowest_ = highest_ = shifts[0];
    for (std::size_t item = 1; item < shifts.size(); ++item) {
      lowest_ = std::min(lowest_, shifts[item]);
      highest_ = std::max(highest_, shifts[item]);
    }
    // NOLINTNEXTLINE(modernize-make-shared): quicker to compile
    listed_.reset(new listed{std::move(shifts), {}});
  }

  explicit batch_layout(const device_offsets& offsets)
      : count_(offsets.cells.size), listed_(count_ > 0 ? new listed{{}, offsets} : nullptr) {
    if (offsets.multiple < 1) fail("batched: multiple_of is ", offsets.multiple, " but must be positive");
  }

  [[nodiscard]] int64_t count() const { return count_; }
  [[nodiscard]] int64_t step() const { return step_; }
  [[nodiscard]] std::span<const int64_t> list() const {
    return listed_ ? listed_->shifts : std::span<const int64_t>{};
  }
  /// Null if the host knows the shifts.
  [[nodiscard]] const device_offsets* on_device() const {
    return listed_ && listed_->shifts.empty() ? &listed_->offsets : nullptr;
  }

  [[nodiscard]] int64_t lowest_shift() const { return lowest_; }
  [[nodiscard]] int64_t highest_shift() const { return highest_; }
  [[nodiscard]] int64_t shift(int64_t item) const {
    return list().empty() ? item * step_ : listed_->shifts[static_cast<std::size_t>(item)];
  }

  [[nodiscard]] bool is_stepped() const { return !listed_; }
  [[nodiscard]] bool is_in_one_place() const { return lowest_ == highest_ && on_device() == nullptr; }

  /// A power of two that divides this also divides each item's distance from `origin`, which is 0 or the
  /// first shift.
  [[nodiscard]] int64_t distance_bits(int64_t origin = 0) const {
    if (!listed_) return step_;
    int64_t bits = on_device() != nullptr ? listed_->offsets.multiple : 0;
    for (const int64_t one : list()) bits |= one - origin;
    return bits;
  }

 private:
  struct listed {
    std::vector<int64_t> shifts;
    device_offsets offsets;
  };

  int64_t count_ = 1;
  int64_t step_ = 0;
  int64_t lowest_ = 0;
  int64_t highest_ = 0;
  std::shared_ptr<const listed> listed_;
};

/// Leaves `count` items from `first` on. Returns how far their base lies after the old one.
inline int64_t keep_items(batch_layout& items, int64_t first, int64_t count) {
  if (count == items.count()) return 0;
  if (items.is_stepped())
    return std::exchange(items, batch_layout{batch_shape{count, items.step()}}).shift(first);
  if (items.on_device() != nullptr) {
    device_offsets some = *items.on_device();
    some.cells = {count, some.cells.stride, some.cells.offset + first * some.cells.stride};
    items = batch_layout{some};
  } else {
    const int64_t* const start = items.list().data() + first;
    items = batch_layout{std::vector<int64_t>(start, start + count)};
  }
  return 0;
}

/// Two levels that are not one even row of items become a list.
inline constexpr int64_t most_nested_items = int64_t{1} << 26;

/// Each of `outer`'s items is a whole `inner` batch.
inline batch_layout nested(const batch_layout& inner, const batch_layout& outer) {
  if (inner.on_device() != nullptr) fail("batched: a batch with offsets on the device has only one level");
  const int64_t count = saturating_multiply(inner.count(), outer.count());
  if (inner.is_stepped() && outer.is_stepped() && !is_saturated(count)) {
    if (inner.count() == 1) return outer;
    if (outer.count() < 2 || outer.step() == saturating_multiply(inner.count(), inner.step()))
      return batch_layout{batch_shape{count, inner.step()}};
  }
  if (count > most_nested_items) {
    fail("batched: ", outer.count(), " batches of ", inner.count(), " items are more than the limit of ",
         most_nested_items, " items");
  }
  for (const batch_layout* level : {&inner, &outer}) {
    if (level->lowest_shift() < -most_elements || level->highest_shift() > most_elements)
      fail("batched: the batch is so large that its offsets overflow 64 bits");
  }
  std::vector<int64_t> shifts(static_cast<std::size_t>(count));
  for (int64_t item = 0; item < count; ++item)
    shifts[static_cast<std::size_t>(item)] =
        outer.shift(item / inner.count()) + inner.shift(item % inner.count());
  return batch_layout{std::move(shifts)};
}

}  // namespace detail
}  // namespace gblas
