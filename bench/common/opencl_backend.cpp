#include "common/opencl_backend.hpp"

namespace bench {

using gblas::detail::check;

array opencl_backend::allocate(std::size_t bytes) {
  auto owner = std::make_shared<cl::Buffer>(
      gblas::detail::state_of(queue_).device->allocate(static_cast<int64_t>(bytes)).opencl_buffer());
  return {owner, (*owner)()};
}

void opencl_backend::write(void* to, std::span<const std::byte> bytes) {
  check(clEnqueueWriteBuffer(queue_.command_queue()(), static_cast<cl_mem>(to), CL_TRUE, 0, bytes.size(),
                             bytes.data(), 0, nullptr, nullptr),
        "clEnqueueWriteBuffer");
}

void opencl_backend::repeat(void* memory, std::size_t position, std::size_t bytes) {
  auto* const buffer = static_cast<cl_mem>(memory);
  check(
      clEnqueueCopyBuffer(queue_.command_queue()(), buffer, buffer, 0, position, bytes, 0, nullptr, nullptr),
      "clEnqueueCopyBuffer");
}

void opencl_backend::read(void* from, std::size_t position, std::span<std::byte> bytes) {
  check(clEnqueueReadBuffer(queue_.command_queue()(), static_cast<cl_mem>(from), CL_TRUE, position,
                            bytes.size(), bytes.data(), 0, nullptr, nullptr),
        "clEnqueueReadBuffer");
}

}  // namespace bench
