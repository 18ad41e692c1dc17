#pragma once

#include <gblas/gblas.hpp>
#include <iostream>

#include "skips.hpp"

namespace test {

/// The device's own kernel shapes, or those of a GPU or a CPU whatever the device is.
enum class shapes { own, gpu, cpu };

inline void use_shapes(gblas::queue& q, shapes wanted) {
  if (wanted == shapes::own) return;
  gblas::detail::queue_state& state = gblas::detail::state_of(q);
  gblas::detail::device_facts pretended = state.facts;
  pretended.is_cpu = wanted == shapes::cpu;
  state.streaming = default_streaming(pretended);
  state.force(
      {.path = wanted == shapes::cpu ? gblas::detail::gemm_path::cpu : gblas::detail::gemm_path::tiled});
}

inline shapes shapes_from_environment() {
  const std::string_view wish = gblas::detail::environment("GBLAS_TEST_SHAPES");
  if (wish.empty()) return shapes::own;
  if (gblas::detail::is_keyword(wish, "gpu")) return shapes::gpu;
  if (gblas::detail::is_keyword(wish, "cpu")) return shapes::cpu;
  gblas::detail::fail("GBLAS_TEST_SHAPES is \"", wish, "\", but must be gpu or cpu");
}

/// A new queue, so that no test inherits another's state. All share a context, and so their compiled kernels.
/// GBLAS_TEST_SHAPES gives it a GPU's or a CPU's kernel shapes.
/// GBLAS_TEST_PATH forces a main loop on every gemm that it can take.
inline gblas::queue make_queue(const gblas::queue_options& options = {}) {
  static const gblas::queue* const first = [] {
    auto* const made = new gblas::queue;  // The driver may be gone before statics die.
    std::cout << "device: " << made->device_name() << std::endl;
    return made;
  }();
  gblas::queue q{first->context(), first->device(), options};
  use_shapes(q, shapes_from_environment());
  for (const auto path :
       {gblas::detail::gemm_path::tiled, gblas::detail::gemm_path::mma, gblas::detail::gemm_path::wgmma}) {
    if (gblas::detail::is_keyword(gblas::detail::environment("GBLAS_TEST_PATH"), name_of(path)))
      gblas::detail::state_of(q).force({.path = path});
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
  cl_int status = CL_SUCCESS;
  const cl::CommandQueue unordered{first.context(), first.device(), CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE,
                                   &status};
  if (status != CL_SUCCESS) {
    reasons_to_skip().emplace_back("the device has no out-of-order queues");
    return first;
  }
  gblas::queue q{unordered};
  use_shapes(q, shapes_from_environment());
  return q;
}

inline bool supports(const gblas::queue& q, gblas::detail::element_kind kind) {
  return !facts_of(kind).needs_fp64 || gblas::detail::state_of(q).facts.has_fp64;
}

/// Whether the device would run a plain product of this type on that path.
inline bool offers(const gblas::queue& q, gblas::detail::gemm_path path, gblas::detail::element_kind kind,
                   gblas::math mode = gblas::math::standard) {
  const gblas::detail::gemm_problem problem{
      .input = kind, .output = kind, .m = 8, .n = 8, .k = 512, .math = mode};
  return plan_path(path, problem, gblas::detail::state_of(q).facts, 0, {}).has_value();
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
