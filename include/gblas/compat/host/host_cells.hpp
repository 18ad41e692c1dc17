#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <future>
#include <iterator>
#include <span>
#include <thread>
#include <utility>
#include <vector>

#include "gblas/compat/common/operand.hpp"
#include "gblas/compat/common/queue_access.hpp"
#include "gblas/core/integer.hpp"

namespace gblas::detail::compat {

/// An operand in host memory, and its image on the device: the same lines, with no gaps but for alignment.
class host_cells {
 public:
  explicit host_cells(const operand& array)
      : memory_(static_cast<std::byte*>(array.memory)),
        bytes_(array.element_bytes),
        length_(line_length(array.cells)),
        lines_(line_count(array.cells)),
        ld_(array.cells.ld),
        offset_(array.cells.offset),
        part_(array.part),
        image_(array.cells) {
    const bool is_matrix = array.is == operand::kind::matrix;
    image_.offset = 0;
    image_.ld = pitch_ = length_ < 64 ? std::max<int64_t>(length_, 1) : round_up(length_, 4);
    if (is_matrix || lines_ == 0) return;
    if (ld_ == 0) image_.ld = 0, lines_ = 1;
    if (ld_ == 1) pitch_ = length_ = std::exchange(lines_, 1);
    // With a negative increment the BLAS's pointer is that of the last element.
    if (ld_ < 0) offset_ = (1 - lines_) * ld_;
  }

  [[nodiscard]] const matrix_shape& image() const { return image_; }
  [[nodiscard]] int64_t image_bytes() const {
    return length_ == 0 ? 0 : saturating_multiply(pitch_ * lines_, bytes_);
  }

  /// Copies between the host's cells and `piece`, which is the image from `first_byte` on. It touches only
  /// the cells that the routine would.
  void copy(std::span<std::byte> piece, int64_t first_byte, bool is_to_piece) const {
    // One core cannot keep up with the bus.
    static const int64_t most_threads = std::clamp<int64_t>(std::thread::hardware_concurrency(), 1, 8);
    const int64_t count = std::ssize(piece) / bytes_;
    const int64_t share = ceil_div(count, std::clamp<int64_t>(std::ssize(piece) >> 21, 1, most_threads));
    const auto copy_share = [=, this](int64_t start) {
      copy_cells(piece.data() + start * bytes_, first_byte / bytes_ + start, std::min(share, count - start),
                 is_to_piece);
    };
    std::vector<std::future<void>> others;
    for (int64_t start = share; start < count; start += share)
      others.push_back(std::async(std::launch::async | std::launch::deferred, copy_share, start));
    copy_share(0);
    for (std::future<void>& other : others) other.get();
  }

 private:
  void copy_cells(std::byte* piece, int64_t first, int64_t count, bool is_to_piece) const {
    for (int64_t line = first / pitch_; line * pitch_ < first + count; ++line) {
      const int64_t start = std::max({int64_t{0}, first - line * pitch_, part_.first + part_.slope * line});
      const int64_t end = std::min({length_, first + count - line * pitch_, part_.end + part_.slope * line});
      if (start >= end) continue;
      std::byte* const host = memory_ + (offset_ + line * ld_ + start) * bytes_;
      std::byte* const staged = piece + (line * pitch_ + start - first) * bytes_;
      std::memcpy(is_to_piece ? staged : host, is_to_piece ? host : staged,
                  static_cast<std::size_t>((end - start) * bytes_));
    }
  }

  std::byte* memory_;
  int64_t bytes_;
  int64_t length_;
  int64_t lines_;
  int64_t ld_;
  int64_t offset_;
  int64_t pitch_;
  line_part part_;
  matrix_shape image_;
};

}  // namespace gblas::detail::compat
