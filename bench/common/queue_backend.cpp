#include "common/queue_backend.hpp"

namespace bench {

using gblas::detail::allocation;
using gblas::detail::copy_command;
using gblas::detail::memory;
using gblas::detail::read_command;
using gblas::detail::state_of;
using gblas::detail::write_command;

namespace {

struct queue_array {
  memory place;
  allocation owner;
};

memory place_in(void* array) { return *static_cast<const memory*>(array); }

}  // namespace

array queue_backend::allocate(std::size_t bytes) {
  const allocation owner = state_of(queue_).device->allocate(static_cast<int64_t>(bytes));
  const auto made = std::make_shared<queue_array>(queue_array{owner.get(), owner});
  return {made, &made->place};
}

void queue_backend::write(void* to, std::span<const std::byte> bytes) {
  state_of(queue_).stream.submit(write_command{bytes.data(), place_in(to), {std::ssize(bytes)}});
}

void queue_backend::repeat(void* cells, std::size_t position, std::size_t bytes) {
  state_of(queue_).stream.submit(copy_command{
      place_in(cells), place_in(cells).plus(static_cast<int64_t>(position)), static_cast<int64_t>(bytes)});
}

void queue_backend::read(void* from, std::size_t position, std::span<std::byte> bytes) {
  state_of(queue_).stream.submit(
      read_command{place_in(from).plus(static_cast<int64_t>(position)), bytes.data(), {std::ssize(bytes)}});
}

}  // namespace bench
