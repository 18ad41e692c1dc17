#pragma once

#include <cmath>
#include <memory>

#include "gblas/backend/backend.hpp"
#include "gblas/backend/cuda/device.hpp"
#include "gblas/backend/cuda/stream.hpp"

namespace gblas::detail {

class cuda_backend final : public backend {
 public:
  /// On the caller's stream, which its destructor does not touch.
  cuda_backend(cuda_device& device, cu::stream adopted, bool profiles)
      : device_(device),
        driver_(device.context.driver),
        stream_(device.context, adopted),
        profiles_(profiles) {
    const context_scope scope{device.context};
    // Some drivers refuse the question during a capture, and spoil that.
    if (stream_.capture() != 0) return;
    cu::handle owner = nullptr;
    driver_.stream_context(adopted, &owner);
    if (owner != device.context.handle)
      fail("make_queue: the stream is not of the primary context of CUDA device ", device.ordinal);
  }

  /// On a new stream.
  cuda_backend(cuda_device& device, cu::stream_kind kind, bool profiles)
      : device_(device), driver_(device.context.driver), stream_(device.context, kind), profiles_(profiles) {}

  ~cuda_backend() override { device_.free_orphans(); }

  [[nodiscard]] cuda_device& device() const { return device_; }
  [[nodiscard]] const cuda_stream& stream() const { return stream_; }

  [[nodiscard]] device_facts describe() const override { return device_.facts; }

  [[nodiscard]] std::unique_ptr<backend> sibling(bool profiles) const override {
    return std::unique_ptr<backend>{new cuda_backend{device_, cu::non_blocking_stream, profiles}};
  }

  allocation allocate(int64_t bytes) override { return device_.allocate(bytes); }

  std::shared_ptr<void> allocate_pinned(int64_t bytes) override {
    const side_work_scope scope{device_.context};
    void* start = nullptr;
    driver_.allocate_pinned(&start, static_cast<std::size_t>(bytes));
    return {start, [context = device_.context](void* pinned) {
              const side_work_scope freeing{context};
              context.driver.release_pinned.unchecked(pinned);
            }};
  }

  /// Freeing waits for the device, so that is put off until the host waits anyway, or much has piled up.
  void retire(const allocation& outgrown, int64_t bytes) override {
    constexpr int64_t most_bytes = 256 << 20;
    retired_.add() = outgrown;
    // NOLINTNEXTLINE(bugprone-assignment-in-if-condition)
    if ((retired_bytes_ += bytes) > most_bytes) free_retired();
  }

  memory_facts inspect(memory place) override {
    if (!place.is_pointer()) return {" is in an OpenCL buffer, but the queue is on CUDA"};
    using enum cu::pointer_fact;
    static constexpr cu::pointer_fact wanted[]{memory_type, is_managed, device, range_start, range_size};
    unsigned type = 0, managed = 0;
    int ordinal = 0;
    cu::address start = 0;
    std::size_t bytes = 0;
    void* answers[]{&type, &managed, &ordinal, &start, &bytes};
    const cu::address address = reinterpret_cast<std::uintptr_t>(place.pointer());
    driver_.pointer_facts(std::size(wanted), wanted, answers, address);
    if (managed == 0 && type != cu::device_memory) {
      const context_scope scope{device_.context};
      const cu::graph_allocation captured = stream_.captured_allocation(address);
      if (captured.bytes == 0) return {" is at a host pointer, or at one that CUDA does not know"};
      ordinal = captured.device;
      start = captured.start;
      bytes = captured.bytes;
    }
    if (managed == 0 && ordinal != device_.ordinal)
      return {" is in the memory of another CUDA device than the queue's"};
    return facts_of_pointer(place, static_cast<std::uintptr_t>(start), bytes);
  }

  void realign(memory /*buffer*/, byte_range /*cells*/, bool /*is_written*/) override {}

  [[nodiscard]] program_table& programs() const override { return device_.modules; }
  std::shared_ptr<void> hold_compiler() override { return device_.modules.hold_compiler(); }

  std::unique_ptr<loaded_kernel> load(const kernel_variant& variant, bool logs) override {
    auto* const kernel = new cuda_kernel;
    std::unique_ptr<loaded_kernel> loaded{kernel};
    kernel->function = device_.modules.get(variant, logs);
    kernel->overlaps = as_wished(device_.facts).overlaps_launches;
    const side_work_scope scope{device_.context};
    int bytes = 0;
    driver_.function_fact(&bytes, cu::shared_bytes_of_function, kernel->function);
    kernel->local_bytes = bytes;
    return loaded;
  }

  void run(const launch_command& command) override {
    enqueue([&] { stream_.launch(static_cast<const cuda_kernel&>(*command.kernel->loaded), command); });
  }
  void run(const fill_command& command) override {
    enqueue([&] { stream_.put(command); });
  }
  void run(const copy_command& command) override {
    enqueue([&] { stream_.put(command); });
  }
  void run(send_command command) override {
    const side_work_scope scope{device_.context};
    enqueue([&] { stream_.put(command); });
  }
  void run(const read_command& command) override {
    const side_work_scope scope{device_.context};
    enqueue([&] { stream_.put(command); });
    if (command.waits) finish();
  }
  void run(const write_command& command) override {
    const side_work_scope scope{device_.context};
    enqueue([&] { stream_.put(command); });
    if (command.waits) finish();
  }

  /// Calls `put` in the context, and between events if it is being timed.
  void enqueue(callback<void()> put) {
    const context_scope scope{device_.context};
    if (watch_ != nullptr && !std::exchange(watch_->has_started, true))
      driver_.record_event(watch_->first.get(), stream_.get());
    put();
    if (watch_ != nullptr) driver_.record_event(watch_->last.get(), stream_.get());
  }

  std::uint64_t callers_capture() override {
    if (stream_.get() == nullptr) return 0;
    const context_scope scope{device_.context};
    return stream_.capture();
  }

  void keep_in_callers_capture(const allocation& used) override {
    const context_scope scope{device_.context};
    cu::handle graph = nullptr;
    stream_.capture(&graph);
    device_.give_to_graph(graph, used);
  }

  void wait_for(std::span<const event_handle> events) override {
    if (!events.empty()) refuse_events("wait_for");
  }
  void follow(backend& other) override {
    const auto& leader = static_cast<const cuda_backend&>(other);
    const context_scope theirs{leader.device_.context};
    const cuda_event done{driver_, cu::untimed_event};
    driver_.record_event(done.get(), leader.stream_.get());
    const context_scope own{device_.context};
    driver_.follow_event(stream_.get(), done.get(), 0);
  }

  event mark() override { refuse_events("record"); }
  event last_event_of(callback<void()> /*work*/) override { refuse_events("record"); }

  std::chrono::nanoseconds time(callback<void()> work) override {
    if (!profiles_)
      fail<unsupported>("device_time: the queue does not profile; make it with {.profiling = true}");
    if (watch_ != nullptr) fail("device_time: this queue is already being timed");
    stopwatch watch = new_stopwatch();
    const struct watching {
      stopwatch*& current;
      ~watching() { current = nullptr; }
    } scope{watch_ = &watch};
    work();
    if (!watch.has_started) return {};
    const side_work_scope waiting{device_.context};
    driver_.await_event(watch.last.get());
    float milliseconds = 0;
    driver_.milliseconds_between(&milliseconds, watch.first.get(), watch.last.get());
    return std::chrono::nanoseconds{std::llround(1e6 * milliseconds)};
  }

  void flush() override {}

  void finish() override {
    const side_work_scope scope{device_.context};
    driver_.finish(stream_.get());
    free_retired();
    device_.free_orphans();
  }

 private:
  struct stopwatch {
    cuda_event first;
    cuda_event last;
    bool has_started = false;
  };

  [[nodiscard]] stopwatch new_stopwatch() const {
    const context_scope scope{device_.context};
    return {{driver_, 0}, {driver_, 0}};
  }

  [[noreturn]] static void refuse_events(const char* member) {
    fail<unsupported>(member, ": a CUDA queue has no OpenCL events; order its stream with CUDA's own");
  }

  void free_retired() {
    retired_.clear();
    retired_bytes_ = 0;
  }

  cuda_device& device_;
  const cu::driver& driver_;
  cuda_stream stream_;
  bool profiles_;
  stopwatch* watch_ = nullptr;
  linked_list<allocation> retired_;
  int64_t retired_bytes_ = 0;
};

}  // namespace gblas::detail
