#pragma once

#include "common/backend.hpp"
#include "gblas/backend/opencl/checked.hpp"
#include "gblas/runtime/queue.hpp"
#include "gblas/runtime/queue_state.hpp"

namespace bench {

/// gblas's own queue, on OpenCL or CUDA.
class queue_backend final : public backend {
 public:
  gblas::queue& queue() { return queue_; }
  void wait() override { queue_.finish(); }

 private:
  array allocate(std::size_t bytes) override;
  void write(void* to, std::span<const std::byte> bytes) override;
  void repeat(void* cells, std::size_t position, std::size_t bytes) override;
  void read(void* from, std::size_t position, std::span<std::byte> bytes) override;

  gblas::queue queue_;
};

inline gblas::detail::memory buffer_of(const array& cells) {
  return *static_cast<const gblas::detail::memory*>(cells.get());
}

}  // namespace bench
