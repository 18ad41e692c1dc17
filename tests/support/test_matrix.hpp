#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <gblas/gblas.hpp>
#include <memory>
#include <random>
#include <vector>

#include "gblas/runtime/queue_state.hpp"
#include "reference.hpp"

namespace test {

using std::int64_t;

using gblas::detail::packing;
using gblas::detail::structure;

/// A dominant diagonal makes a triangle well conditioned. Special values are zeros of both signs, ones, and
/// magnitudes far from 1.
enum class values { uniform, small_integers, not_a_number, dominant_diagonal, special, not_all_finite };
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

/// Which of a matrix's elements are stored, and how.
struct form {
  test::structure structure = structure::general;
  test::packing packing = packing::full;
  gblas::uplo triangle = gblas::uplo::upper;
  gblas::diag diagonal = gblas::diag::non_unit;
  /// The diagonals of a band. A triangle has only those on its side.
  int64_t lower = 0;
  int64_t upper = 0;
};

storage random_storage(std::mt19937& engine);
form random_form(structure format, packing cells, int64_t widest, std::mt19937& engine);

struct test_memory {
  std::shared_ptr<void> owner;
  gblas::detail::memory place;
};

/// If it is set, operands take their memory from it, by their bytes and those of an element.
inline std::function<test_memory(std::size_t, std::size_t)> memory_source;

/// A batch of seeded matrices on the device. Every other cell of the buffer is a NaN that must stay as it is.
class test_matrix {
 public:
  test_matrix(gblas::queue& q, element_format format, int64_t rows, int64_t cols, int64_t count,
              const storage& how, values fill, std::mt19937& engine, const form& part = {});

  /// Gives each stored element the value for its item, row and column. Integers and 8-bit formats start as
  /// not_a_number, which is -1 in an integer, and get their values only from this.
  void assign(gblas::queue& q, gblas::detail::callback<double(int64_t, int64_t, int64_t)> value_at);

  /// The same, from the element's stored value too.
  void change(gblas::queue& q, gblas::detail::callback<number(int64_t, int64_t, int64_t, number)> value_at);

  /// The storage of a full or banded matrix.
  template <class T>
  [[nodiscard]] gblas::matrix_view<T> view() const {
    return {buffer_.place, cells_};
  }

  /// Made as a user would make it.
  template <class T, structure Structure, packing Packing = packing::full>
  [[nodiscard]] auto structured() const {
    const int64_t width = form_.lower + form_.upper;
    const gblas::uplo triangle = form_.triangle;
    if constexpr (Packing == packing::packed) {
      const gblas::vector_view<T> cells{
          buffer_.place, {shape_.rows * (shape_.rows + 1) / 2, 1, shape_.offset, shape_.conjugated}};
      if constexpr (Structure == structure::symmetric)
        return packed_symmetric(cells, shape_.rows, triangle, shape_.layout);
      if constexpr (Structure == structure::hermitian)
        return packed_hermitian(cells, shape_.rows, triangle, shape_.layout);
      if constexpr (Structure == structure::triangular)
        return packed_triangular(cells, shape_.rows, triangle, form_.diagonal, shape_.layout);
    } else if constexpr (Packing == packing::banded) {
      if constexpr (Structure == structure::general)
        return banded(view<T>(), {shape_.rows, shape_.cols, form_.lower, form_.upper});
      if constexpr (Structure == structure::symmetric) return banded_symmetric(view<T>(), width, triangle);
      if constexpr (Structure == structure::hermitian) return banded_hermitian(view<T>(), width, triangle);
      if constexpr (Structure == structure::triangular)
        return banded_triangular(view<T>(), width, triangle, form_.diagonal);
    } else {
      if constexpr (Structure == structure::symmetric) return symmetric(view<T>(), triangle);
      if constexpr (Structure == structure::hermitian) return hermitian(view<T>(), triangle);
      if constexpr (Structure == structure::triangular)
        return triangular(view<T>(), triangle, form_.diagonal);
    }
  }

  template <class View>
  [[nodiscard]] gblas::batch_view<View> batch_of(const View& first) const {
    if (is_list_) return batched(first, shifts_);
    return batched(first, {.count = shifts_.size(), .step = shifts_.size() > 1 ? shifts_[1] : 0});
  }

  template <class T>
  [[nodiscard]] gblas::batch_view<gblas::matrix_view<T>> batch() const {
    return batch_of(view<T>());
  }

  /// What view() and batch() become inside a routine.
  [[nodiscard]] gblas::detail::matrix_operand erased() const;
  [[nodiscard]] gblas::detail::matrix_operand erased_batch() const;

  /// The whole matrix as the view reads it, when last uploaded or fetched. A Hermitian diagonal's imaginary
  /// parts start out as NaN, which reads as 0.
  [[nodiscard]] host_matrix item(int64_t index = 0) const;

  /// Downloads the buffer, and tells whether all cells outside the matrices kept their bits.
  [[nodiscard]] bool fetch(gblas::queue& q);

  [[nodiscard]] const std::vector<std::byte>& bytes() const { return bytes_; }

  [[nodiscard]] bool stores(int64_t row, int64_t col) const;

 private:
  [[nodiscard]] std::size_t position(int64_t index, int64_t row, int64_t col) const;

  template <class Visit>
  void for_each_position(Visit&& visit) const;

  element_format format_;
  gblas::matrix_shape shape_;
  gblas::matrix_shape cells_;
  form form_;
  bool is_list_;
  std::vector<int64_t> shifts_;
  std::vector<std::byte> bytes_;
  test_memory buffer_;
};

/// A batch of seeded vectors, each a row of a test_matrix.
class test_vector {
 public:
  /// The stride is 1 more than the gap, and negative if the layout is row-major.
  test_vector(gblas::queue& q, element_format format, int64_t size, int64_t count, const storage& how,
              values fill, std::mt19937& engine);

  template <class T>
  [[nodiscard]] gblas::vector_view<T> view() const {
    const gblas::vector_view<T> forward = row_.view<T>().row(0);
    return is_reversed_ ? reversed(forward) : forward;
  }

  template <class T>
  [[nodiscard]] gblas::batch_view<gblas::vector_view<T>> batch() const {
    return row_.batch_of(view<T>());
  }

  /// As a column.
  [[nodiscard]] host_matrix item(int64_t index = 0) const;
  [[nodiscard]] bool fetch(gblas::queue& q) { return row_.fetch(q); }
  [[nodiscard]] const std::vector<std::byte>& bytes() const { return row_.bytes(); }

 private:
  test_matrix row_;
  bool is_reversed_;
};

}  // namespace test
