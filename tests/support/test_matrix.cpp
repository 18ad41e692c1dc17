#include "test_matrix.hpp"

#include <algorithm>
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
    return std::uniform_real_distribution<double>{-1, 1}(engine);
  };
  return {part(), part()};
}

gblas::vector_view<std::byte> all_bytes(const cl::Buffer& buffer, const std::vector<std::byte>& bytes) {
  return {buffer, {.size = bytes.size()}};
}

}  // namespace

template <class Visit>
void test_matrix::for_each_position(Visit&& visit) const {
  for (int64_t index = 0; index < std::ssize(shifts_); ++index) {
    for (int64_t col = 0; col < shape_.cols; ++col) {
      for (int64_t row = 0; row < shape_.rows; ++row) visit(position(index, row, col));
    }
  }
}

test_matrix::test_matrix(gblas::queue& q, element_kind kind, int64_t rows, int64_t cols, int64_t count,
                         const storage& how, values fill, std::mt19937& engine)
    : kind_(kind),
      shape_{rows, cols, 0, how.offset, how.layout, how.conjugated},
      is_list_(how.spacing == spacing::list) {
  shape_.ld = std::max<int64_t>(line_length(shape_) + how.gap, 1);
  int64_t step = how.spacing == spacing::shared ? 0 : line_count(shape_) * shape_.ld + how.gap;
  if (how.spacing == spacing::backward_step && count > 0) {
    shape_.offset = how.offset + (count - 1) * step;
    step = -step;
  }
  for (int64_t index = 0; index < count; ++index) shifts_.push_back(index * step);
  if (is_list_) std::shuffle(shifts_.begin(), shifts_.end(), engine);

  const auto size = static_cast<std::size_t>(facts_of(kind).bytes);
  std::size_t end = size;
  for_each_position([&](std::size_t start) { end = std::max(end, start + size); });
  bytes_.assign(end + static_cast<std::size_t>(how.tail) * size, guard);
  if (fill != values::not_a_number) {
    with_type(kind, [&]<class T>(T value) {
      for_each_position([&](std::size_t start) {
        value = gblas::detail::converted_to<T>(draw(fill, engine));
        std::memcpy(&bytes_[start], &value, size);
      });
    });
  }
  buffer_ = gblas::vector<std::byte>{q, bytes_.size()}.buffer();
  upload(q, bytes_, all_bytes(buffer_, bytes_));
}

std::size_t test_matrix::position(int64_t index, int64_t row, int64_t col) const {
  const int64_t cell = gblas::detail::offset_of(shape_, row, col) + shifts_[static_cast<std::size_t>(index)];
  return static_cast<std::size_t>(cell * facts_of(kind_).bytes);
}

host_matrix test_matrix::item(int64_t index) const {
  host_matrix read(+shape_.rows, +shape_.cols);
  for (int64_t col = 0; col < shape_.cols; ++col) {
    for (int64_t row = 0; row < shape_.rows; ++row)
      read(row, col) = decode(kind_, &bytes_[position(index, row, col)]);
  }
  return shape_.conjugated ? read.conjugate() : read;
}

bool test_matrix::fetch(gblas::queue& q) {
  download(q, all_bytes(buffer_, bytes_), bytes_);
  std::vector<std::byte> outside = bytes_;
  for_each_position([&](std::size_t start) { std::fill_n(&outside[start], facts_of(kind_).bytes, guard); });
  return std::all_of(outside.begin(), outside.end(), [](std::byte cell) { return cell == guard; });
}

}  // namespace test
