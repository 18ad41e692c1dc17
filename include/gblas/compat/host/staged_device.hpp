#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <utility>

#include "gblas/compat/host/host_cells.hpp"
#include "gblas/gblas.hpp"

namespace gblas::detail::compat {

/// A queue with the buffers that calls on host pointers reuse.
class staged_device {
 public:
  staged_device() { take_wished_math(queue_); }

  [[nodiscard]] gblas::queue& queue() { return queue_; }

  /// The most that one operand may take. A third of the device is left for scratch and for others.
  [[nodiscard]] int64_t room() const {
    return std::min(most_buffer_bytes(queue_), device_bytes(queue_) / 9 * 2);
  }

  /// Gives the operand the buffer in `slot`, with its values if they are read.
  operand send(std::size_t slot, const operand& array) {
    const host_cells cells{array};
    const int64_t bytes = cells.image_bytes();
    operand placed = array;
    placed.cells = cells.image();
    placed.staged = reserve(buffers_.at(slot), bytes);
    placed.memory = nullptr;
    for (int64_t first = 0; array.is_read() && first < bytes; first += piece_bytes) {
      pinned& piece = next_piece(std::min(piece_bytes, bytes - first));
      cells.copy(piece.used, first, true);
      piece.area->send(placed.staged.plus(first), piece.used.size());
    }
    return placed;
  }

  /// Sets `has_written` before it changes the host's cells.
  void fetch(const operand& placed, const operand& array, bool& has_written) {
    const host_cells cells{array};
    const int64_t bytes = cells.image_bytes();
    const auto request = [&](int64_t first) {
      if (first >= bytes) return static_cast<pinned*>(nullptr);
      pinned& piece = next_piece(std::min(piece_bytes, bytes - first));
      piece.area->fetch(placed.staged.plus(first), piece.used.size());
      return &piece;
    };
    int64_t first = 0;
    for (pinned* coming = request(0); coming != nullptr; first += piece_bytes) {
      pinned& arrived = *std::exchange(coming, request(first + piece_bytes));
      arrived.area->wait();
      has_written = true;
      cells.copy(arrived.used, first, false);
    }
  }

 private:
  static constexpr int64_t piece_bytes = 32 << 20;

  /// At least `bytes`, of unspecified content. It doubles as it grows, but not past room().
  memory reserve(std::optional<gblas::vector<std::byte>>& buffer, int64_t bytes) {
    const int64_t held = buffer ? buffer->size() : 0;
    // emplace() frees the old one first, as the device may lack room for both.
    if (bytes > held) buffer.emplace(queue_, std::max(bytes, std::min(2 * held, room_)));
    return buffer ? buffer->storage() : memory{};
  }

  struct pinned {
    std::unique_ptr<pinned_area> area;
    std::span<std::byte> used;
  };

  /// The host fills or empties one piece while the other is on the bus.
  pinned& next_piece(int64_t bytes) {
    pinned& piece = pieces_.at(turn_++ % pieces_.size());
    if (!piece.area) piece.area = pinned_area_for(queue_, piece_bytes);
    piece.area->wait();
    piece.used = {piece.area->data(), static_cast<std::size_t>(bytes)};
    return piece;
  }

  gblas::queue queue_;
  int64_t room_ = room();
  std::array<std::optional<gblas::vector<std::byte>>, 5> buffers_;
  std::array<pinned, 2> pieces_;
  std::size_t turn_ = 0;
};

}  // namespace gblas::detail::compat
