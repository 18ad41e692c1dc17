#include "mixed_calls.hpp"

#include <numeric>

namespace test {
namespace {

constexpr int n = 8;

}  // namespace

using namespace gblas;

mixed_calls::mixed_calls(queue& q)
    : q_(q),
      a_(q, n, n),
      b_(q, n, n),
      c_(q, n, n),
      x_(q, n),
      y_(q, n),
      diagonal_(q, n + 1),
      total_(q),
      report_(q) {
  std::array<int, n + 1> counting{};
  std::iota(counting.begin(), counting.end(), 0);
  upload(q, counting, diagonal_);
}

void mixed_calls::enqueue_round() {
  const auto cells = [](matrix<float>& whole) { return vector_view<float>{whole.storage(), {n * n}}; };
  const auto lower = triangular(a_, uplo::lower);
  const sparse::csr_view<const float> identity{{n, n, n}, diagonal_, diagonal_, a_.col(0)};
  // Each comment gives the value of every element of the output.
  fill(q_, 1, cells(a_));
  gemm(q_, 1, batched(a_, std::array{0}), a_, 0, batched(b_, {1, 0}));  // 8
  omatcopy(q_, 0.25, transposed(b_), c_);                               // 2
  symm(q_, 1, symmetric(c_, uplo::upper), a_, -1, b_);                  // 8
  trmm(q_, 1, lower, b_);
  trsm(q_, 1, lower, b_);                 // 8
  gemv(q_, 0.125, a_, b_.col(1), 0, x_);  // 8
  trmv(q_, lower, x_);
  trsv(q_, lower, x_);         // 8
  ger(q_, 0.125, x_, x_, c_);  // 10
  check(q_, identity, report_);
  multiply(q_, 1, identity, c_.row(2), 0, y_);                 // 10
  im2col(q_, {.height = 1, .width = n}, y_, x_);               // 10
  axpy(q_, per_item(std::array{2}), x_, batched(y_, {1, 0}));  // 30
  scal(q_, 0.5, y_);                                           // 15
  dot(q_, x_, y_, total_);
}

bool mixed_calls::is_right() { return download(q_, total_) == 10 * 15 * n && download(q_, report_).ok(); }

}  // namespace test
