#pragma once

#include <gblas/gblas.hpp>

namespace test {

/// Calls of every kernel family, whose results feed each other.
class mixed_calls {
 public:
  static constexpr int calls_per_round = 16;

  explicit mixed_calls(gblas::queue& q);

  void enqueue_round();
  /// Waits, and tells whether the last round's result is right.
  [[nodiscard]] bool is_right();

 private:
  gblas::queue& q_;
  gblas::matrix<float> a_, b_, c_;
  gblas::vector<float> x_, y_;
  gblas::vector<int> diagonal_;
  gblas::scalar<float> total_;
  gblas::scalar<gblas::sparse::report> report_;
};

}  // namespace test
