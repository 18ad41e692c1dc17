#pragma once

#include <algorithm>
#include <cstddef>

#include "gblas/backend/backend.hpp"

namespace gblas::detail {

/// Memory that successive calls reuse, which is safe because a queue's commands run in order.
class pooled_memory {
 public:
  /// At least `bytes`, of unspecified content. It doubles as it grows, but not past `most`.
  memory reserve(backend& device, int64_t bytes, int64_t most) {
    if (bytes > bytes_) {
      const int64_t grown = std::max(bytes, std::min(2 * bytes_, most));
      release();
      held_ = device.allocate(grown);
      bytes_ = grown;
    }
    return held_.get();
  }

  void release() {
    held_ = {};
    bytes_ = 0;
  }

  [[nodiscard]] int64_t bytes() const { return bytes_; }

 private:
  allocation held_;
  int64_t bytes_ = 0;
};

/// A queue's memory for intermediate results. A driver that calls others keeps its own in a scratch_frame,
/// which takes half of the room and leaves them the other half. So nested drivers together keep to the limit.
class scratch_stack {
 public:
  scratch_stack(backend& device, int64_t limit) : device_(device), limit_(limit) {}

  [[nodiscard]] int64_t limit() const { return limit_; }

  /// What the innermost frame may take, and what is left for the drivers that its owner calls.
  [[nodiscard]] int64_t room() const { return limit_ >> depth_; }

  /// The top of the stack, for a driver that calls none that uses scratch. The next reservation takes its
  /// place. It grows past `bytes` to no more than `most`.
  memory reserve(int64_t bytes, int64_t most = largest_integer) {
    if (bytes <= top_.bytes()) return top_.reserve(device_, bytes, most);
    if (bytes > limit_ - frame_bytes()) release_idle_frames();
    return top_.reserve(device_, bytes, std::min({most, room(), limit_ - frame_bytes()}));
  }

  /// No frame may be open.
  void set_limit(int64_t bytes) {
    limit_ = bytes;
    release_idle_frames();
    if (top_.bytes() > limit_) top_.release();
  }

  void release() {
    release_idle_frames();
    top_.release();
  }

  /// All that it holds now.
  [[nodiscard]] int64_t bytes() const { return top_.bytes() + frame_bytes(); }

 private:
  friend class scratch_frame;

  [[nodiscard]] int64_t frame_bytes() const {
    int64_t total = 0;
    for (const pooled_memory& frame : frames_) total += frame.bytes();
    return total;
  }

  void release_idle_frames() {
    for (std::size_t level = depth_; level < most_frames; ++level) frames_[level].release();
  }

  /// More would leave no useful room.
  static constexpr std::size_t most_frames = 8;

  backend& device_;
  int64_t limit_;
  std::size_t depth_ = 0;
  /// The first `depth_` are open.
  pooled_memory frames_[most_frames];
  pooled_memory top_;
};

/// Scratch that stays a driver's own while it calls others.
class scratch_frame {
 public:
  explicit scratch_frame(scratch_stack& stack) : stack_(stack), level_(stack.depth_) {
    if (level_ == scratch_stack::most_frames) fail<error>("drivers nest too deeply for the scratch stack");
    ++stack.depth_;
  }
  scratch_frame(const scratch_frame&) = delete;
  scratch_frame& operator=(const scratch_frame&) = delete;
  ~scratch_frame() { --stack_.depth_; }

  [[nodiscard]] int64_t room() const { return stack_.limit_ >> (level_ + 1); }

  /// It takes the place of the frame's last reservation, and of the stack's top.
  memory reserve(int64_t bytes, int64_t most = largest_integer) {
    const memory reserved = stack_.frames_[level_].reserve(stack_.device_, bytes, std::min(most, room()));
    if (stack_.bytes() > stack_.limit_) stack_.release();
    return reserved;
  }

 private:
  scratch_stack& stack_;
  std::size_t level_;
};

}  // namespace gblas::detail
