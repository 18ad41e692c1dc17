#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <string_view>
#include <utility>

#include "gblas/backend/opencl/checked.hpp"
#include "gblas/compat/blas/host_cells.hpp"
#include "gblas/gblas.hpp"

namespace gblas::detail::compat {

/// A queue with the buffers that calls on host pointers reuse.
class staged_device {
 public:
  [[nodiscard]] gblas::queue& queue() { return queue_; }

  /// The most that one operand may take. A third of the device is left for scratch and for others.
  [[nodiscard]] int64_t room() const {
    const auto bytes = [&](cl_device_info name) {
      return static_cast<int64_t>(query<cl_ulong>(clGetDeviceInfo, queue_.device()(), name));
    };
    return std::min(bytes(CL_DEVICE_MAX_MEM_ALLOC_SIZE), bytes(CL_DEVICE_GLOBAL_MEM_SIZE) / 9 * 2);
  }

  /// Gives the operand the buffer in `slot`, with its values if they are read.
  operand send(std::size_t slot, const operand& array) {
    const host_cells cells{array};
    const int64_t bytes = cells.image_bytes();
    operand placed = array;
    placed.cells = cells.image();
    cl_mem buffer = reserve(buffers_.at(slot), bytes);
    placed.memory = buffer;
    for (int64_t first = 0; array.is_read() && first < bytes; first += piece_bytes) {
      pinned& piece = next_piece(std::min(piece_bytes, bytes - first));
      cells.copy(piece.used, first, true);
      piece.move("clEnqueueWriteBuffer", clEnqueueWriteBuffer, queue_, buffer, first);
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
      piece.move("clEnqueueReadBuffer", clEnqueueReadBuffer, queue_, static_cast<cl_mem>(placed.memory),
                 first);
      return &piece;
    };
    int64_t first = 0;
    for (pinned* coming = request(0); coming != nullptr; first += piece_bytes) {
      pinned& arrived = *std::exchange(coming, request(first + piece_bytes));
      arrived.wait();
      has_written = true;
      cells.copy(arrived.used, first, false);
    }
  }

 private:
  static constexpr int64_t piece_bytes = 32 << 20;

  struct reused_buffer {
    cl::Buffer owner;
    int64_t bytes = 0;
  };

  /// At least `bytes`, of unspecified content. It doubles as it grows, but not past room().
  cl_mem reserve(reused_buffer& buffer, int64_t bytes) {
    if (bytes > buffer.bytes) {
      const int64_t grown = std::max(bytes, std::min(2 * buffer.bytes, room_));
      buffer = {};  // The device may lack room for both.
      buffer = {allocate(queue_, grown), grown};
    }
    return buffer.owner();
  }

  /// Host memory that the driver moves at the bus's speed. It stays mapped.
  struct pinned {
    cl::Buffer owner;
    std::byte* memory = nullptr;
    std::span<std::byte> used;
    cl::Event moved;

    template <class Transfer>
    void move(std::string_view name, Transfer transfer, gblas::queue& q, cl_mem buffer, int64_t first) {
      check(transfer(q.command_queue()(), buffer, CL_FALSE, static_cast<std::size_t>(first), used.size(),
                     used.data(), 0, nullptr, &moved()),
            name);
      q.flush();
    }

    void wait() {
      const cl::Event pending = std::exchange(moved, cl::Event{});
      if (pending() != nullptr) check(clWaitForEvents(1, &pending()), "clWaitForEvents");
    }
  };

  /// The host fills or empties one piece while the other is on the bus.
  pinned& next_piece(int64_t bytes) {
    pinned& piece = pieces_.at(turn_++ % pieces_.size());
    piece.wait();
    if (piece.memory == nullptr) {
      constexpr auto size = static_cast<std::size_t>(piece_bytes);
      piece.owner = create<cl::Buffer>("clCreateBuffer", clCreateBuffer, queue_.context()(),
                                       cl_mem_flags{CL_MEM_ALLOC_HOST_PTR}, size, nullptr);
      cl_int status = CL_SUCCESS;
      piece.memory = static_cast<std::byte*>(clEnqueueMapBuffer(queue_.command_queue()(), piece.owner(),
                                                                CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, size,
                                                                0, nullptr, nullptr, &status));
      check(status, "clEnqueueMapBuffer");
    }
    piece.used = {piece.memory, static_cast<std::size_t>(bytes)};
    return piece;
  }

  gblas::queue queue_;
  int64_t room_ = room();
  std::array<reused_buffer, 5> buffers_;
  std::array<pinned, 2> pieces_;
  std::size_t turn_ = 0;
};

}  // namespace gblas::detail::compat
