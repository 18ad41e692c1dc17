#pragma once

// Transfers that are enqueued like a routine, and the host memory that suits them.

#include <memory>
#include <ranges>

#include "gblas/runtime/transfer.hpp"

namespace gblas {
namespace detail {

std::shared_ptr<void> allocate_pinned(const queue& q, int64_t size, int element_bytes);

inline void check_async(std::string_view routine, const queue_state& q, const transfer& job,
                        std::size_t held) {
  check_transfer(routine, q, job, held);
  // The host would have to rearrange those.
  if (job.count > 1 && (job.is_reversed || job.cells.shape.rows * job.cells.shape.cols != job.count))
    fail(routine, ": the device vector's stride must be positive");
  if (job.is_conjugated) fail(routine, ": the device operand must not be conjugated");
}

}  // namespace detail

/// Host memory that the device's driver moves at the speed of the bus, and in the background. Its elements
/// start out unspecified. Making and freeing one may wait for the device, so keep it.
template <detail::storable T>
class pinned_vector {
 public:
  using value_type = T;

  /// Empty.
  pinned_vector() = default;
  pinned_vector(const queue& q, detail::integer size)
      : cells_(detail::allocate_pinned(q, size, sizeof(T))), size_(static_cast<std::size_t>(+size)) {}

  pinned_vector(pinned_vector&&) noexcept = default;
  pinned_vector& operator=(pinned_vector&&) noexcept = default;

  [[nodiscard]] std::size_t size() const { return cells_ ? size_ : 0; }
  [[nodiscard]] T* data() GBLAS_LIFETIMEBOUND { return static_cast<T*>(cells_.get()); }
  [[nodiscard]] const T* data() const GBLAS_LIFETIMEBOUND { return static_cast<const T*>(cells_.get()); }
  [[nodiscard]] T* begin() { return data(); }
  [[nodiscard]] const T* begin() const { return data(); }
  [[nodiscard]] T* end() { return data() + size(); }
  [[nodiscard]] const T* end() const { return data() + size(); }
  T& operator[](std::size_t index) { return data()[index]; }
  const T& operator[](std::size_t index) const { return data()[index]; }

 private:
  std::shared_ptr<void> cells_;
  std::size_t size_ = 0;
};

/// As upload(), but it only enqueues the copy. The range must stay as it is until the queue has passed that.
/// Unless it is pinned, the driver may wait after all.
template <detail::dense Operand, detail::host_range_for<Operand> Host>
  requires detail::writable<Operand> && std::ranges::borrowed_range<Host>
void upload_async(queue& q, Host&& host, Operand&& to) {
  const detail::transfer job = detail::transfer_of(to.view());
  detail::check_async("upload_async", detail::state_of(q), job, std::ranges::size(host));
  detail::write_cells(detail::state_of(q), std::ranges::data(host), job.cells, false);
}

/// The same for download(). The range has the values once the queue has passed the copy.
template <detail::dense Operand, detail::host_range_for<Operand> Host>
  requires std::ranges::output_range<Host, detail::value_t<Operand>> && std::ranges::borrowed_range<Host>
void download_async(queue& q, const Operand& from, Host&& host) {
  const detail::transfer job = detail::transfer_of(from.view());
  detail::check_async("download_async", detail::state_of(q), job, std::ranges::size(host));
  detail::read_cells(detail::state_of(q), job.cells, std::ranges::data(host), false);
}

}  // namespace gblas

#if GBLAS_HAS_BODIES
namespace gblas::detail {

GBLAS_ENTRY std::shared_ptr<void> allocate_pinned(const queue& q, int64_t size, int element_bytes) {
  if (size < 0) fail("pinned_vector: the size ", size, " is negative");
  const queue_state& state = state_of(q);
  const int64_t bytes = saturating_multiply(size, element_bytes);
  if (bytes > state.facts.max_buffer_bytes) {
    fail("pinned_vector: ", size, " elements of ", element_bytes,
         " bytes are too large an allocation: ", state.facts.name, " allows ", state.facts.max_buffer_bytes,
         " bytes in one buffer");
  }
  return bytes == 0 ? nullptr : state.device->allocate_pinned(bytes);
}

}  // namespace gblas::detail
#endif
