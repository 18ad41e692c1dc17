#pragma once

#include <complex>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

#include "gblas/core/element_dispatch.hpp"
#include "gblas/drivers/gemm/launch.hpp"

// The vendor paths stand on undocumented ground, so each must get a small product right before a device
// trusts it.

namespace gblas::detail {

/// A matrix of -1, 0 and 1 with no symmetry. Sums of such products are exact in every type.
class trial_matrix {
 public:
  trial_matrix(queue_state& q, element_kind kind, int64_t rows, int64_t cols, unsigned seed)
      : kind_(kind),
        shape_{rows, cols, rows},
        bytes_(static_cast<std::size_t>(rows * cols * facts_of(kind).bytes)) {
    const auto draw = [&] {
      seed = seed * 1664525 + 1013904223;
      return static_cast<double>((seed >> 16) % 3) - 1;
    };
    with_type(kind, [&]<class T>(T value) {
      for (std::size_t start = 0; start < bytes_.size(); start += sizeof value) {
        value = converted_to<T>({draw(), draw()});
        std::memcpy(&bytes_[start], &value, sizeof value);
      }
    });
    buffer_ = create<cl::Buffer>("clCreateBuffer", clCreateBuffer, q.context(),
                                 cl_mem_flags{CL_MEM_COPY_HOST_PTR}, bytes_.size(), bytes_.data());
  }

  [[nodiscard]] checked_matrix operand() const { return {{buffer_(), facts_of(kind_).bytes, shape_}}; }

  [[nodiscard]] std::complex<double> at(int64_t row, int64_t col) const {
    return decode(kind_,
                  &bytes_[static_cast<std::size_t>(offset_of(shape_, row, col) * facts_of(kind_).bytes)]);
  }

  void fetch(queue_state& q) {
    q.stream.enqueue("clEnqueueReadBuffer", clEnqueueReadBuffer, buffer_(), cl_bool{CL_TRUE}, std::size_t{0},
                     bytes_.size(), bytes_.data());
  }

 private:
  element_kind kind_;
  matrix_shape shape_;
  std::vector<std::byte> bytes_;
  cl::Buffer buffer_;
};

/// Multiplies on a queue of its own, so that it waits for none of the user's work. Throws if anything is
/// wrong.
inline void run_trial(const queue_state& user, const gemm_plan& wanted, element_kind kind) {
  queue_state q{create<cl::CommandQueue>("clCreateCommandQueue", create_command_queue, user.context(),
                                         user.device(), 0U)};
  q.facts = user.facts;
  q.allows_fallback = false;
  constexpr int64_t m = 72;
  constexpr int64_t n = 9;
  constexpr int64_t k = 264;
  const trial_matrix a{q, kind, m, k, 1};
  const trial_matrix b{q, kind, k, n, 2};
  trial_matrix c{q, kind, m, n, 3};
  const gemm_call call{.input = kind,
                       .output = kind,
                       .alpha = {.value = 1},
                       .a = a.operand(),
                       .b = b.operand(),
                       .beta = {},
                       .c = c.operand(),
                       .math = wanted.math};
  const gemm_problem problem = problem_of(call);
  const gemm_plan plan =
      plan_gemm(problem, q.facts, q.scratch_limit,
                {.path = wanted.path, .tile = choices_for(wanted, kind).back().tile, .splits = 1});
  bool has_written = false;
  gemm_launch{q, call, problem, plan, plan.math == math::split ? gating::if_pieces_are_safe : gating::none}
      .enqueue(has_written);
  c.fetch(q);
  for (int64_t cell = 0; cell < m * n; ++cell) {
    std::complex<double> sum = 0;
    for (int64_t step = 0; step < k; ++step) sum += a.at(cell % m, step) * b.at(step, cell / m);
    if (c.at(cell % m, cell / m) != sum)
      fail<error>("its known-answer check is wrong at (", cell % m, ", ", cell / m, ")");
  }
}

/// What is wrong with the path, or nothing. A failure that may pass is thrown, so that the trial runs again.
inline std::string judge_trial(const queue_state& q, const gemm_plan& plan, element_kind kind) {
  for (bool was_refused = false;; was_refused = true) {
    try {
      run_trial(q, plan, kind);
      return {};
    } catch (const opencl_error& failure) {
      if (failure.code() == CL_MEM_OBJECT_ALLOCATION_FAILURE || failure.code() == CL_OUT_OF_HOST_MEMORY)
        throw;
      // Other codes, CL_OUT_OF_RESOURCES above all, may mean either.
      if (was_refused) return failure.what();
    } catch (const error& failure) {
      return failure.what();
    }
  }
}

/// Throws unless the plan's path has passed its trial for this type on this device. Only an opencl_error
/// leaves the verdict open.
inline void require_passed_trial(queue_state& q, const gemm_plan& plan, element_kind kind) {
  const int subject =
      (plan.path == gemm_path::mma ? 0 : 8 * (1 + static_cast<int>(plan.math))) + static_cast<int>(kind);
  if ((q.passed_trials >> subject & 1) != 0) return;
  const std::string fault = q.kernels.programs().verdict(subject, [&] { return judge_trial(q, plan, kind); });
  if (!fault.empty()) throw error{fault};
  q.passed_trials |= std::uint64_t{1} << subject;
}

}  // namespace gblas::detail
