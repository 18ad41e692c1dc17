#pragma once

#include "blas/case.hpp"
#include "common/queue_backend.hpp"
#include "gblas/views/batch_view.hpp"

namespace bench {

call level1_on_gblas(gblas::queue& q, const blas_case& job);
call level2_on_gblas(gblas::queue& q, const blas_case& job);
call level3_on_gblas(gblas::queue& q, const blas_case& job);

/// Makes a case's views in each call, as a user would.
template <class T>
class typed_operands {
 public:
  explicit typed_operands(const blas_case& job)
      : a_(job.a_as_read()), x_(job.x()), y_(job.y()), count_(job.batch) {}

  [[nodiscard]] gblas::matrix_view<T> a(const arrays& data) const { return {buffer_of(data[0]), a_.whole}; }
  template <structure Structure, packing Packing = packing::full>
  [[nodiscard]] gblas::structured_view<T, Structure, Packing> a(const arrays& data) const {
    return {buffer_of(data[0]), a_};
  }
  [[nodiscard]] gblas::vector_view<T> x(const arrays& data) const {
    return {buffer_of(data[1]), {x_.rows, x_.ld, x_.offset}};
  }
  [[nodiscard]] gblas::vector_view<T> y(const arrays& data) const {
    return {buffer_of(data[2]), {y_.rows, y_.ld, y_.offset}};
  }

  [[nodiscard]] gblas::matrix_view<T> x_matrix(const arrays& data) const { return {buffer_of(data[1]), x_}; }
  [[nodiscard]] gblas::matrix_view<T> y_matrix(const arrays& data) const { return {buffer_of(data[2]), y_}; }
  [[nodiscard]] gblas::batch_shape a_items() const { return {count_, step_of(a_.whole)}; }
  [[nodiscard]] gblas::batch_shape x_items() const { return {count_, step_of(x_)}; }
  [[nodiscard]] gblas::batch_shape y_items() const { return {count_, step_of(y_)}; }

 private:
  gblas::detail::structured_shape a_;
  gblas::matrix_shape x_;
  gblas::matrix_shape y_;
  int64_t count_;
};

}  // namespace bench

/// Returns the call of `job` if it is this routine. The call takes the arrays as `d`.
#define ON(name, ...) \
  if (job.is(name)) return [=, &q](const arrays& d) { __VA_ARGS__; }
