#pragma once

#include <algorithm>
#include <cstddef>

#include "gblas/runtime/command_stream.hpp"

namespace gblas::detail {

/// Memory that successive calls reuse, which is safe because a queue's commands run in order. The calls of a
/// capture get their own, which belongs to their graph.
class pooled_memory {
 public:
  /// At least `bytes`. It doubles as it grows, but not past `most`.
  memory reserve(command_stream& stream, int64_t bytes, int64_t most, bool starts_as_zeros = false) {
    const auto grow = [&](int64_t& size) {
      const int64_t grown = std::max(bytes, std::min(2 * std::exchange(size, 0), most));
      allocation made = starts_as_zeros ? stream.allocate_zeros(grown) : stream.allocate(grown);
      size = grown;
      return made;
    };
    if (const std::uint64_t capture = stream.capture(); capture != 0) {
      if (capture != captured_.number) captured_ = {capture};
      if (bytes > captured_.bytes) captured_.place = grow(captured_.bytes).get();
      return captured_.place;
    }
    if (bytes > bytes_) {
      // First, as the device may lack room for both.
      if (bytes_ > 0) stream.retire(std::exchange(held_, {}), bytes_);
      held_ = grow(bytes_);
    }
    return held_.get();
  }

  void release() {
    held_ = {};
    bytes_ = 0;
  }

  [[nodiscard]] int64_t bytes() const { return bytes_; }

 private:
  struct graphs_memory {
    std::uint64_t number = 0;
    memory place{};
    int64_t bytes = 0;
  };

  allocation held_;
  int64_t bytes_ = 0;
  graphs_memory captured_;
};

/// A queue's memory for intermediate results. A driver that calls others keeps its own in a scratch_frame,
/// which takes half of the room and leaves them the other half. So nested drivers together keep to the limit.
class scratch_stack {
 public:
  scratch_stack(command_stream& stream, int64_t limit) : stream_(stream), limit_(limit) {}

  [[nodiscard]] int64_t limit() const { return limit_; }

  /// What the innermost frame may take, and what is left for the drivers that its owner calls.
  [[nodiscard]] int64_t room() const { return limit_ >> depth_; }

  /// The top of the stack, for a driver that calls none that uses scratch. The next reservation takes its
  /// place. It grows past `bytes` to no more than `most`.
  memory reserve(int64_t bytes, int64_t most = largest_integer) {
    if (bytes <= top_.bytes()) return top_.reserve(stream_, bytes, most);
    if (bytes > limit_ - frame_bytes()) release_idle_frames();
    return top_.reserve(stream_, bytes, std::min({most, room(), limit_ - frame_bytes()}));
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

  command_stream& stream_;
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
    const memory reserved = stack_.frames_[level_].reserve(stack_.stream_, bytes, std::min(most, room()));
    if (stack_.bytes() > stack_.limit_) stack_.release();
    return reserved;
  }

 private:
  scratch_stack& stack_;
  std::size_t level_;
};

}  // namespace gblas::detail
