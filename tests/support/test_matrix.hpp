#pragma once

#include <cstddef>
#include <cstdint>
#include <gblas/gblas.hpp>
#include <random>
#include <vector>

#include "reference.hpp"

namespace test {

using std::int64_t;

enum class values { uniform, small_integers, not_a_number };
enum class spacing { step, backward_step, list, shared };

/// How an operand lies in its buffer.
struct storage {
  gblas::layout layout = gblas::layout::col_major;
  bool conjugated = false;
  int64_t offset = 0;
  /// Cells between lines and between items.
  int64_t gap = 0;
  /// Cells after the last element. With none, the buffer has exactly the least size.
  int64_t tail = 0;
  test::spacing spacing = spacing::step;
};

/// A batch of seeded matrices on the device. Every other cell of the buffer is a NaN that must stay as it is.
class test_matrix {
 public:
  test_matrix(gblas::queue& q, element_kind kind, int64_t rows, int64_t cols, int64_t count,
              const storage& how, values fill, std::mt19937& engine);

  template <class T>
  [[nodiscard]] gblas::matrix_view<T> view() const {
    return {buffer_, shape_};
  }

  template <class T>
  [[nodiscard]] gblas::batch_view<gblas::matrix_view<T>> batch() const {
    if (is_list_) return batched(view<T>(), shifts_);
    return batched(view<T>(), {.count = shifts_.size(), .step = shifts_.size() > 1 ? shifts_[1] : 0});
  }

  /// As the view reads it, when last uploaded or fetched.
  [[nodiscard]] host_matrix item(int64_t index) const;

  /// Downloads the buffer, and tells whether all cells outside the matrices kept their bits.
  [[nodiscard]] bool fetch(gblas::queue& q);

  [[nodiscard]] const std::vector<std::byte>& bytes() const { return bytes_; }

 private:
  [[nodiscard]] std::size_t position(int64_t index, int64_t row, int64_t col) const;

  template <class Visit>
  void for_each_position(Visit&& visit) const;

  element_kind kind_;
  gblas::matrix_shape shape_;
  bool is_list_;
  std::vector<int64_t> shifts_;
  std::vector<std::byte> bytes_;
  cl::Buffer buffer_;
};

}  // namespace test
