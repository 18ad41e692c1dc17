#pragma once

// The few words through which kernels signal to each other.

#include "gblas/kernels/gemm/residues/common.hpp"
#include "gblas/runtime/scratch.hpp"

namespace gblas::detail {

/// Words that start at zero, and that kernels leave ready for the next.
class zeroed_words {
 public:
  /// `bytes` is the same in every call.
  memory get(command_stream& stream, int64_t bytes) { return words_.reserve(stream, bytes, bytes, true); }

 private:
  pooled_memory words_;
};

/// The memory through which math::split chooses its kernels: a `guard` of kernels/gemm/residues/common.hpp.
class gate_words {
 public:
  /// For pieces, kernels raise the low bytes of the first two words with atomic_max. Clearing them would cost
  /// several launches' time, so each use has a larger stamp in the bytes above. A graph repeats its stamps,
  /// and so must clear them.
  void renew(command_stream& stream) {
    const bool captures = stream.capture() != 0;
    words_ = pool_.reserve(stream, bytes, bytes);
    if (captures || own_stamp_ == last_stamp) stream.submit(fill_command{words_, 2 * sizeof stamp_});
    stamp_ = captures ? 0 : own_stamp_ += 256;
  }

  /// For residues.
  memory cleared(command_stream& stream) {
    words_ = pool_.reserve(stream, bytes, bytes);
    stream.submit(fill_command{words_, static_cast<int64_t>(residue_constant::cleared_guard_bytes)});
    return words_;
  }

  [[nodiscard]] memory words() const { return words_; }
  [[nodiscard]] u32 stamp() const { return stamp_; }

 private:
  static constexpr auto bytes = static_cast<int64_t>(residue_constant::guard_bytes);
  static constexpr u32 last_stamp = 0xFFFFFF00;

  pooled_memory pool_;
  memory words_;
  u32 stamp_ = 0;
  /// That of the last use outside a capture.
  u32 own_stamp_ = last_stamp;
};

}  // namespace gblas::detail
