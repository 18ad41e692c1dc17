#pragma once

// The few words through which kernels signal to each other.

#include "gblas/backend/backend.hpp"

namespace gblas::detail {

inline allocation zeroed_memory(backend& device, int64_t bytes) {
  allocation words = device.allocate(bytes);
  device.run(fill_command{words.get(), bytes});
  return words;
}

/// Words that each kernel finds at zero, and leaves at zero.
class zeroed_words {
 public:
  /// `bytes` is the same in every call.
  memory get(backend& device, int64_t bytes) {
    if (!words_.get()) words_ = zeroed_memory(device, bytes);
    return words_.get();
  }

 private:
  allocation words_;
};

/// Two words whose low bytes kernels raise with atomic_max. Clearing them would cost several launches' time,
/// so each use has a larger stamp in the bytes above.
class stamped_maxima {
 public:
  void renew(backend& device) {
    if (stamp_ == last_stamp) words_ = zeroed_memory(device, 2 * sizeof stamp_);
    stamp_ += 256;
  }

  [[nodiscard]] memory words() const { return words_.get(); }
  [[nodiscard]] u32 stamp() const { return stamp_; }

 private:
  static constexpr u32 last_stamp = 0xFFFFFF00;

  allocation words_;
  u32 stamp_ = last_stamp;
};

}  // namespace gblas::detail
