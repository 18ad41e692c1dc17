#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "gblas/backend/opencl/device_query.hpp"
#include "gblas/runtime/queue.hpp"
#include "gblas/runtime/queue_state.hpp"

namespace test {

inline gblas::detail::device_facts paper_nvidia_gpu(int capability) {
  return facts_from(gblas::detail::device_answers{.name = "NVIDIA sm_" + std::to_string(capability),
                                                  .extensions = "cl_khr_fp64",
                                                  .vendor_id = 0x10DE,
                                                  .compute_units = 132,
                                                  .max_group_size = 1024,
                                                  .local_bytes = 48 << 10,
                                                  .global_bytes = std::int64_t{80} << 30,
                                                  .max_buffer_bytes = std::int64_t{20} << 30,
                                                  .compute_capability = capability});
}

/// A device that exists only as its facts. It notes the kernels that it is asked to build, and runs nothing.
class paper_device final : public gblas::detail::backend {
  using kernel_variant = gblas::detail::kernel_variant;
  using memory = gblas::detail::memory;
  template <class Signature>
  using callback = gblas::detail::callback<Signature>;

 public:
  /// `real` lends handles for buffers.
  paper_device(backend& real, gblas::detail::device_facts facts, std::vector<kernel_variant>& built)
      : real_(real), facts_(std::move(facts)), built_(built) {}

  /// Takes the place of the queue's device. The queue's OpenCL objects are then out of reach.
  void take_over(gblas::queue& q) const {
    gblas::detail::queue_state* const state = &gblas::detail::state_of(q);
    std::destroy_at(state);
    std::construct_at(state, sibling(false));
  }

  [[nodiscard]] gblas::detail::device_facts describe() const override { return facts_; }
  [[nodiscard]] std::unique_ptr<backend> sibling(bool /*profiles*/) const override {
    return std::make_unique<paper_device>(real_, facts_, built_);
  }

  gblas::detail::allocation allocate(int64_t /*bytes*/) override { return real_.allocate(1); }
  std::shared_ptr<void> allocate_pinned(int64_t bytes) override { return real_.allocate_pinned(bytes); }
  gblas::detail::memory_facts inspect(memory buffer) override {
    return {.bytes = facts_.global_bytes, .origin = buffer};
  }
  void realign(memory /*buffer*/, gblas::detail::byte_range /*cells*/, bool /*is_written*/) override {}

  [[nodiscard]] gblas::detail::program_table& programs() const override { return real_.programs(); }
  /// A routine that needs several kernels builds them on several threads.
  void compile(const kernel_variant& variant, bool /*logs*/) override {
    static std::mutex building;
    const std::scoped_lock turn{building};
    built_.push_back(variant);
  }
  std::unique_ptr<gblas::detail::loaded_kernel> load(const kernel_variant& variant, bool logs) override {
    compile(variant, logs);
    return std::make_unique<gblas::detail::loaded_kernel>();
  }
  /// Every self-check passes.
  std::string verdict(int /*subject*/, callback<std::string()> /*examine*/) override { return {}; }

  void run(const gblas::detail::launch_command& /*command*/) override {}
  void run(const gblas::detail::fill_command& /*command*/) override {}
  void run(const gblas::detail::copy_command& /*command*/) override {}
  void run(const gblas::detail::read_command& /*command*/) override {}
  void run(const gblas::detail::write_command& /*command*/) override {}
  void run(gblas::detail::send_command /*command*/) override {}

  void wait_for(std::span<const gblas::detail::event_handle> /*events*/) override {}
  gblas::detail::event mark() override { return real_.mark(); }
  gblas::detail::event last_event_of(callback<void()> work) override { return real_.last_event_of(work); }
  std::chrono::nanoseconds time(callback<void()> work) override { return real_.time(work); }
  void flush() override {}
  void finish() override {}

 private:
  backend& real_;
  gblas::detail::device_facts facts_;
  std::vector<kernel_variant>& built_;
};

}  // namespace test
