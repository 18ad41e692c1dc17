#include "test_matrix.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace test {
namespace {

using gblas::detail::line_count;
using gblas::detail::line_length;
using gblas::detail::with_type;

/// All bits set is a NaN in every element type, and not one that arithmetic makes everywhere.
constexpr std::byte guard{0xFF};

number draw(values fill, std::mt19937& engine) {
  const auto part = [&] {
    if (fill == values::small_integers) return static_cast<double>(engine() % 5) - 2;
    constexpr std::array<double, 6> special{0.0, -0.0, 1, -1, 0x1p-14, -8};
    if (fill == values::special && engine() % 2 == 0) return special[engine() % special.size()];
    if (fill == values::not_all_finite && engine() % 100 == 0)
      return std::array<double, 3>{HUGE_VAL, -HUGE_VAL, NAN}[engine() % 3];
    return std::uniform_real_distribution<double>{-1, 1}(engine);
  };
  return {part(), part()};
}

gblas::vector_view<std::byte> all_bytes(const test_memory& buffer, const std::vector<std::byte>& bytes) {
  return {buffer.place, {.size = bytes.size()}};
}

}  // namespace

storage random_storage(std::mt19937& engine) {
  const bool is_tidy = engine() % 2 == 0;
  return {.layout = static_cast<gblas::layout>(engine() % 2),
          .conjugated = engine() % 3 == 0,
          .offset = static_cast<int64_t>(engine() % 4) * (is_tidy ? 8 : 1),
          .gap = is_tidy ? 0 : static_cast<int64_t>(engine() % 4),
          .tail = static_cast<int64_t>(engine() % 2) * 40,
          .spacing = static_cast<spacing>(engine() % 3)};
}

form random_form(structure format, packing cells, int64_t widest, std::mt19937& engine) {
  const auto width = [&] {
    return std::uniform_int_distribution<int64_t>{0, engine() % 2 == 0 ? 3 : widest}(engine);
  };
  form part{format, cells, static_cast<gblas::uplo>(engine() % 2), gblas::diag::non_unit, width(), width()};
  if (format == structure::triangular) part.diagonal = static_cast<gblas::diag>(engine() % 2);
  if (format != structure::general) (part.triangle == gblas::uplo::upper ? part.lower : part.upper) = 0;
  return part;
}

template <class Visit>
void test_matrix::for_each_position(Visit&& visit) const {
  for (int64_t index = 0; index < std::ssize(shifts_); ++index) {
    for (int64_t col = 0; col < shape_.cols; ++col) {
      for (int64_t row = 0; row < shape_.rows; ++row) {
        if (stores(row, col)) visit(position(index, row, col), row == col);
      }
    }
  }
}

test_matrix::test_matrix(gblas::queue& q, element_format format, int64_t rows, int64_t cols, int64_t count,
                         const storage& how, values fill, std::mt19937& engine, const form& part)
    : format_(format),
      shape_{rows, cols, 0, how.offset, how.layout, how.conjugated},
      form_(part),
      is_list_(how.spacing == spacing::list) {
  const int64_t length = part.packing == packing::banded ? part.lower + part.upper + 1 : line_length(shape_);
  shape_.ld = std::max<int64_t>(length + how.gap, 1);
  int64_t step = how.spacing == spacing::shared ? 0 : line_count(shape_) * shape_.ld + how.gap;
  if (how.spacing == spacing::backward_step && count > 0) {
    shape_.offset = how.offset + (count - 1) * step;
    step = -step;
  }
  for (int64_t index = 0; index < count; ++index) shifts_.push_back(index * step);
  if (is_list_) std::shuffle(shifts_.begin(), shifts_.end(), engine);

  cells_ = shape_;
  (how.layout == gblas::layout::col_major ? cells_.rows : cells_.cols) = length;

  const auto size = static_cast<std::size_t>(facts_of(format).bytes);
  const int64_t item_cells =
      part.packing == packing::packed ? rows * (rows + 1) / 2 : (line_count(shape_) - 1) * shape_.ld + length;
  std::size_t end = size;
  for (const int64_t shift : shifts_) {
    if (rows > 0 && cols > 0)
      end = std::max(end, static_cast<std::size_t>(shape_.offset + shift + item_cells) * size);
  }
  bytes_.assign(end + static_cast<std::size_t>(how.tail) * size, guard);
  if (fill != values::not_a_number) {
    with_type(format, [&]<class T>(T value) {
      for_each_position([&](std::size_t start, bool is_diagonal) {
        number drawn = draw(fill, engine);
        if (fill == values::dominant_diagonal)
          drawn = is_diagonal ? drawn + std::copysign(1.0, drawn.real())
                              : drawn / std::sqrt(2.0 * static_cast<double>(rows));
        if (is_diagonal && part.structure == structure::hermitian) drawn.imag(std::nan(""));
        value = gblas::detail::converted_to<T>(drawn);
        std::memcpy(&bytes_[start], &value, size);
      });
    });
  }
  if (memory_source) {
    buffer_ = memory_source(bytes_.size(), size);
  } else {
    const auto owner = std::make_shared<gblas::vector<std::byte>>(q, bytes_.size());
    buffer_ = {owner, owner->storage()};
  }
  upload(q, bytes_, all_bytes(buffer_, bytes_));
}

void test_matrix::assign(gblas::queue& q,
                         gblas::detail::callback<double(int64_t, int64_t, int64_t)> value_at) {
  for (int64_t index = 0; index < std::ssize(shifts_); ++index) {
    for (int64_t col = 0; col < shape_.cols; ++col) {
      for (int64_t row = 0; row < shape_.rows; ++row) {
        if (stores(row, col)) encode(format_, value_at(index, row, col), &bytes_[position(index, row, col)]);
      }
    }
  }
  upload(q, bytes_, all_bytes(buffer_, bytes_));
}

void test_matrix::change(gblas::queue& q,
                         gblas::detail::callback<number(int64_t, int64_t, int64_t, number)> value_at) {
  for (int64_t index = 0; index < std::ssize(shifts_); ++index) {
    for (int64_t col = 0; col < shape_.cols; ++col) {
      for (int64_t row = 0; row < shape_.rows; ++row) {
        if (!stores(row, col)) continue;
        std::byte* const cell = &bytes_[position(index, row, col)];
        encode(format_, value_at(index, row, col, decode(format_, cell)), cell);
      }
    }
  }
  upload(q, bytes_, all_bytes(buffer_, bytes_));
}

gblas::detail::matrix_operand test_matrix::erased() const {
  return with_stored_type(format_, [&]<class T>(T) { return gblas::detail::operand(view<T>()); });
}

gblas::detail::matrix_operand test_matrix::erased_batch() const {
  return with_stored_type(format_, [&]<class T>(T) { return gblas::detail::operand(batch<T>()); });
}

bool test_matrix::stores(int64_t row, int64_t col) const {
  if (row == col) return form_.diagonal == gblas::diag::non_unit;
  if (form_.packing == packing::banded) return row - col <= form_.lower && col - row <= form_.upper;
  return form_.structure == structure::general || (row < col) == (form_.triangle == gblas::uplo::upper);
}

std::size_t test_matrix::position(int64_t index, int64_t row, int64_t col) const {
  const bool is_col_major = shape_.layout == gblas::layout::col_major;
  const int64_t line = is_col_major ? col : row;
  const int64_t place = is_col_major ? row : col;
  int64_t cell = line * shape_.ld + place;
  if (form_.packing == packing::banded) cell += (is_col_major ? form_.upper : form_.lower) - line;
  if (form_.packing == packing::packed) {
    const bool lines_grow = is_col_major == (form_.triangle == gblas::uplo::upper);
    cell = place + (lines_grow ? line * (line + 1) : line * (2 * shape_.rows - line - 1)) / 2;
  }
  return static_cast<std::size_t>((shape_.offset + cell + shifts_[static_cast<std::size_t>(index)]) *
                                  facts_of(format_).bytes);
}

host_matrix test_matrix::item(int64_t index) const {
  const bool is_hermitian = form_.structure == structure::hermitian;
  host_matrix read = host_matrix::Identity(+shape_.rows, +shape_.cols);
  for (int64_t col = 0; col < shape_.cols; ++col) {
    for (int64_t row = 0; row < shape_.rows; ++row) {
      if (!stores(row, col)) continue;
      number value = decode(format_, &bytes_[position(index, row, col)]);
      if (is_hermitian && row == col && std::isnan(value.imag())) value.imag(0);
      if (is_hermitian || form_.structure == structure::symmetric)
        read(col, row) = is_hermitian ? std::conj(value) : value;
      read(row, col) = value;
    }
  }
  return shape_.conjugated ? read.conjugate() : read;
}

bool test_matrix::fetch(gblas::queue& q) {
  download(q, all_bytes(buffer_, bytes_), bytes_);
  std::vector<std::byte> outside = bytes_;
  for_each_position(
      [&](std::size_t start, bool) { std::fill_n(&outside[start], facts_of(format_).bytes, guard); });
  return std::all_of(outside.begin(), outside.end(), [](std::byte cell) { return cell == guard; });
}

test_vector::test_vector(gblas::queue& q, element_format format, int64_t size, int64_t count,
                         const storage& how, values fill, std::mt19937& engine)
    : row_(q, format, 1, size, count,
           {gblas::layout::col_major, how.conjugated, how.offset, how.gap, how.tail, how.spacing}, fill,
           engine),
      is_reversed_(how.layout == gblas::layout::row_major) {}

host_matrix test_vector::item(int64_t index) const {
  const host_matrix column = row_.item(index).transpose();
  return is_reversed_ ? column.reverse() : column;
}

}  // namespace test
