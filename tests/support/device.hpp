#pragma once

#include <gblas/gblas.hpp>
#include <iostream>

#include "described_devices.hpp"
#include "gblas/backend/cuda/compiler_choice.hpp"
#include "gblas/backend/opencl/backend.hpp"
#include "gblas/backend/opencl/device_choice.hpp"
#include "gblas/drivers/gemm/gemm.hpp"
#include "gblas/runtime/rehearsal.hpp"
#include "skips.hpp"

namespace test {

/// The device's own kernel shapes, or those of a GPU or a CPU whatever the device is.
enum class shapes { own, gpu, cpu };

inline void use_shapes(gblas::queue& q, shapes wanted) {
  if (wanted == shapes::own) return;
  gblas::detail::queue_state& state = gblas::detail::state_of(q);
  gblas::detail::device_facts pretended = state.facts;
  pretended.is_cpu = wanted == shapes::cpu;
  pretended.has_item_per_lane = false;
  state.streaming = default_streaming(pretended);
  state.force({.loop = wanted == shapes::cpu ? &gblas::detail::cpu_loop : &gblas::detail::tiled_loop});
}

/// A GPU's shapes, and on a CPU the model of NVIDIA's way for the last group of a sum to add up its parts.
/// The queue is then fit only for reductions and products with vectors.
inline void let_groups_meet(gblas::queue& q) {
  use_shapes(q, shapes::gpu);
  gblas::detail::queue_state& state = gblas::detail::state_of(q);
  if (state.device->describe().is_cpu) state.facts.compute_capability = 70;
}

inline bool is_on_cuda() { return gblas::detail::wished_cuda_device() >= 0; }

/// It runs none of them.
inline int launches_of(gblas::queue& q, gblas::detail::callback<void()> calls) {
  int count = 0;
  gblas::detail::state_of(q).stream.record(calls, [&](const gblas::detail::launch_command&) { ++count; });
  return count;
}

inline shapes shapes_from_environment() {
  const std::string_view wish = gblas::detail::environment("GBLAS_TEST_SHAPES");
  if (wish.empty()) return shapes::own;
  if (gblas::detail::is_keyword(wish, "gpu")) return shapes::gpu;
  if (gblas::detail::is_keyword(wish, "cpu")) return shapes::cpu;
  gblas::detail::fail("GBLAS_TEST_SHAPES is \"", wish, "\", but must be gpu or cpu");
}

/// Makes the queue's planners believe that device, as far as the real one can run their plans.
inline void pretend(gblas::queue& q, const described_device& described) {
  gblas::detail::queue_state& state = gblas::detail::state_of(q);
  const gblas::detail::device_facts real = state.device->describe();
  gblas::detail::device_facts& facts = state.facts;
  facts = as_wished(facts_from(described.answers));
  facts.is_pretended = true;
  // Tuning files know a device by these.
  facts.name = real.name;
  facts.driver = real.driver;
  facts.has_fp64 = facts.has_fp64 && real.has_fp64;
  facts.max_group_size = std::min(facts.max_group_size, real.max_group_size);
  facts.local_bytes = std::min(facts.local_bytes, real.local_bytes);
  facts.global_bytes = std::min(facts.global_bytes, real.global_bytes);
  facts.max_buffer_bytes = std::min(facts.max_buffer_bytes, real.max_buffer_bytes);
  state.streaming = default_streaming(facts);
  state.group_limits.fill(facts.max_group_size);
  state.scratch.set_limit(default_scratch_limit(facts));
  state.force({});
}

inline void follow_environment(gblas::queue& q) {
  const std::string_view device = gblas::detail::environment("GBLAS_TEST_DEVICE");
  if (!device.empty()) pretend(q, described(device));
  use_shapes(q, shapes_from_environment());
}

/// A new queue, so that no test inherits another's state. All share a context, and so their compiled kernels.
/// GBLAS_TEST_DEVICE makes it pretend to be a described device.
/// GBLAS_TEST_SHAPES gives it a GPU's or a CPU's kernel shapes.
/// GBLAS_TEST_PATH forces a main loop on every gemm that it can take.
inline gblas::queue make_queue(const gblas::queue_options& options = {}) {
  static const gblas::queue* const first = [] {
    auto* const made = new gblas::queue;  // The driver may be gone before statics die.
    std::cout << "device: " << made->device_name() << (is_on_cuda() ? ", through CUDA" : "") << std::endl;
    // Or each of a CUDA queue's kernels would wait for an OpenCL context.
    static const auto* const compiler =
        new std::shared_ptr<void>{gblas::detail::state_of(*made).device->hold_compiler()};
    static_cast<void>(compiler);
    return made;
  }();
  gblas::queue q = gblas::detail::sibling_of(*first, options);
  follow_environment(q);
  for (const gblas::detail::main_loop* loop : gblas::detail::main_loops) {
    if (!loop->is_for_cpus &&
        gblas::detail::is_keyword(gblas::detail::environment("GBLAS_TEST_PATH"), loop->name))
      gblas::detail::state_of(q).force({.loop = loop});
  }
  return q;
}

/// A forced main loop would hide gemm's tuning.
inline gblas::queue make_unforced_queue() {
  gblas::queue q = make_queue();
  gblas::detail::state_of(q).force({});
  return q;
}

/// An out-of-order queue, where the device has them.
inline gblas::queue make_unordered_queue() {
  gblas::queue first = make_queue();
  if (is_on_cuda()) return first;
  cl_int status = CL_SUCCESS;
  const cl::CommandQueue unordered{first.context(), first.device(), CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE,
                                   &status};
  if (status != CL_SUCCESS) {
    reasons_to_skip().emplace_back("the device has no out-of-order queues");
    return first;
  }
  gblas::queue q{unordered};
  follow_environment(q);
  return q;
}

/// On OpenCL, the queue's later calls do not start before it is opened.
class gate {
 public:
  explicit gate(gblas::queue& q) {
    if (!is_on_cuda()) q.wait_for(event_ = cl::UserEvent{q.context()});
  }
  void open() {
    if (!is_on_cuda()) event_.setStatus(CL_COMPLETE);
  }

 private:
  cl::UserEvent event_;
};

inline bool supports(const gblas::queue& q, gblas::detail::element_format format) {
  return !facts_of(format).needs_fp64 || gblas::detail::state_of(q).facts.has_fp64;
}

/// Whether the device would run a plain product of this type on that main loop.
inline bool offers(const gblas::queue& q, const gblas::detail::main_loop* loop,
                   gblas::detail::element_format format, gblas::math mode = gblas::math::standard) {
  return offers(*loop, gblas::detail::in_format(format, {.m = 8, .n = 8, .k = 512, .math = mode}),
                gblas::detail::state_of(q).facts);
}

template <class T>
gblas::matrix<T> filled(gblas::queue& q, int rows, int cols, const std::vector<T>& values) {
  gblas::matrix<T> made{q, rows, cols};
  upload(q, values, made);
  return made;
}

template <class T>
gblas::vector<T> filled(gblas::queue& q, const std::vector<T>& values) {
  gblas::vector<T> made{q, values.size()};
  upload(q, values, made);
  return made;
}

template <class T>
std::vector<T> contents(gblas::queue& q, const gblas::vector<T>& x) {
  std::vector<T> values(static_cast<std::size_t>(x.size()));
  download(q, x, values);
  return values;
}

template <class T>
std::vector<T> contents(gblas::queue& q, const gblas::matrix<T>& a) {
  std::vector<T> values(static_cast<std::size_t>(a.rows() * a.cols()));
  download(q, a, values);
  return values;
}

}  // namespace test

/// For a test of OpenCL's own objects, or one that injects faults into its functions.
#define NEEDS_OPENCL() \
  if (test::is_on_cuda()) SKIP("it is about OpenCL, and the queue is on CUDA")
