#pragma once

// What a CUDA queue takes from the drivers, and that it gives all of it back.

#include <chrono>
#include <vector>

#include "gblas/backend/cuda/stream.hpp"
#include "harness.hpp"

namespace test {

/// A bit of all that a queue asks of the driver.
inline void use_queue(int device) {
  using namespace gblas;
  queue q = cuda::make_queue({.device = device, .profiling = true});
  vector<float> x{q, 1 << 16};
  scalar<float> sum{q};
  const vector_view<float> strided{device_pointer{x.data()}, {.size = 3, .stride = 2}};
  upload(q, std::vector<float>{1, 2, 3, 4, 5}, x.segment(0, 5));
  upload(q, std::vector<float>{6, 7}, strided.segment(1, 2));
  std::vector<float> found(5);
  download(q, x.segment(0, 5), found);
  CHECK(found == std::vector<float>{1, 2, 6, 4, 7});
  asum(q, x, sum);
  const graph step = capture(q, [&] { asum(q, x, sum); });
  CHECK(q.device_time([&] { launch(q, step); }) == std::chrono::milliseconds{1});
  q.finish();
}

inline void current_context_stays() {
  use_queue(0);
  CHECK(current_context() == nullptr);
  const gblas::detail::cuda_context callers = primary_context(1);
  const gblas::detail::context_scope scope{callers};
  for (const int device : {0, 1}) {
    use_queue(device);
    CHECK(current_context() == callers.handle);
  }
}

inline void opencl_context_lasts_for_one_call() {
  using namespace gblas;
  queue q = cuda::make_queue();
  CHECK(opencl_contexts_made() == 1);
  CHECK(!is_opencl_context_alive());
  vector<float> x{q, 8};
  for (int turn = 0; turn < 2; ++turn) {
    scal(q, 2, x);
    CHECK(opencl_contexts_made() == 2);
    CHECK(!is_opencl_context_alive());
  }
  compile_ahead<float>(q, {.families = {kernel_family::reduce}});
  CHECK(opencl_contexts_made() == 3);
  CHECK(!is_opencl_context_alive());
}

inline void callers_stream_is_used_and_left() {
  using namespace gblas;
  const detail::cuda_stream own{primary_context(0), cu::blocking_stream};
  for (const cu::stream stream : {own.get(), cu::stream{}}) {
    queue q = cuda::make_queue({.stream = stream});
    vector<float> x{q, 8};
    scal(q, 2, x);
    CHECK(cuda::stream_of(q) == stream);
    CHECK(ledger().last_stream == stream);
  }
  CHECK(ledger().streams == 1);
}

inline void callers_graph_keeps_its_memory() {
  using namespace gblas;
  const detail::cuda_context context = primary_context(0);
  const detail::context_scope scope{context};
  const detail::cuda_stream stream{context, cu::blocking_stream};
  cu::handle captured = nullptr, instance = nullptr;
  // The strictest mode, in which even the first queue can be made.
  context.driver.begin_capture(stream.get(), 0);
  {
    queue q = cuda::make_queue({.stream = stream.get()});
    const vector<float> x{q, 1 << 16};
    scalar<float> sum{q};
    const int operands = ledger().user_objects;
    asum(q, x, sum);
    const int with_scratch = ledger().user_objects;
    CHECK(with_scratch > operands);
    launch(q, capture(q, [&] { asum(q, x, sum); }));
    CHECK(ledger().user_objects > with_scratch);
    CHECK_REFUSED(
        asum(q, x),
        "invalid_argument: asum: it waits for the device, which cannot be done while a graph is captured");
  }
  const int given = ledger().user_objects;
  context.driver.end_capture(stream.get(), &captured);
  context.driver.instantiate(&instance, captured, 0);
  context.driver.destroy_graph(captured);
  cuda::make_queue().finish();
  CHECK(ledger().allocations == given);
  context.driver.destroy_instance(instance);
  // The driver's callback may not free memory, so that is left to a later call.
  cuda::make_queue().finish();
  CHECK(ledger().allocations == 0);
}

inline void captured_allocations_are_operands() {
  using namespace gblas;
  const detail::cuda_context context = primary_context(0);
  const detail::context_scope scope{context};
  const detail::cuda_stream stream{context, cu::blocking_stream};
  queue q = cuda::make_queue({.stream = stream.get()});
  const cu::function<cu::address*, std::size_t, cu::stream> allocate_in_order = "cuMemAllocAsync";
  const auto scale = [&](cu::address start, int size) {
    scal(q, 2, vector_view<float>{device_pointer{start}, {size}});
  };
  context.driver.begin_capture(stream.get(), 0);
  cu::address first = 0, second = 0;
  allocate_in_order(&first, 400, stream.get());
  scale(first, 100);
  allocate_in_order(&second, 8, stream.get());
  scale(first + 396, 1);
  CHECK_REFUSED(scale(second, 3), "invalid_argument: scal: x needs 3 elements but its buffer holds 2");
  CHECK_REFUSED(scale(first + 400, 1),
                "invalid_argument: scal: x is at a host pointer, or at one that CUDA does not know");
  cu::handle captured = nullptr;
  context.driver.end_capture(stream.get(), &captured);
  context.driver.destroy_graph(captured);
}

inline void graph_outlives_its_queue() {
  using namespace gblas;
  graph step;
  {
    queue q = cuda::make_queue();
    const vector<float> x{q, 1 << 16};
    scalar<float> sum{q};
    step = capture(q, [&] { asum(q, x, sum); });
  }
  CHECK(ledger().graphs == 1);
  CHECK(ledger().allocations > 0);
  CHECK(ledger().streams == 0);
}

/// Fails each of the driver's calls in turn.
inline void failing_call_is_reported_and_leaks_nothing() {
  for (int position = 1;; ++position) {
    ledger().calls_until_failure = position;
    const std::string outcome = outcome_of([] { use_queue(0); });
    if (ledger().calls_until_failure > 0) {
      CHECK_TEXT(outcome, "");
      return CHECK(position > 50);
    }
    const std::string& call = ledger().failed_call;
    const char* const start = call == "cuInit" ? "unsupported: the CUDA driver offers no device"
                              : outcome.find("self-check") != std::string::npos
                                  ? "unsupported: CUDA device 0 (hopper-gpu) fails gblas's self-check"
                                  : "cuda_error 999";
    CHECK_TEXT(outcome, text(start, ": ", call, " failed: CUDA_ERROR_UNKNOWN (999)"));
    CHECK_TEXT(leaks(), "");
    CHECK(current_context() == nullptr);
    CHECK(!is_opencl_context_alive());
  }
}

}  // namespace test
