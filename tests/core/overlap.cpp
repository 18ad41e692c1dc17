#include "gblas/routines/common/overlap.hpp"

#include <bitset>
#include <random>

#include "gblas/views/adaptors.hpp"
#include "support/catch.hpp"

namespace {

using gblas::detail::batch_layout;
using gblas::detail::checked_matrix;
using byte_set = std::bitset<1 << 14>;

/// Only its address is compared.
gblas::detail::memory imaginary_allocation() {
  static int allocation = 0;
  return reinterpret_cast<cl_mem>(&allocation);
}

/// With a larger `spread`, operands are thin and interleave without touching.
checked_matrix random_pattern(std::mt19937& engine, unsigned spread) {
  const auto below = [&](unsigned bound) { return static_cast<int64_t>(engine() % bound); };
  checked_matrix a{{.format = gblas::detail::operand_format::raw(2 << below(2))},
                   {imaginary_allocation().plus(8 * below(2))}};
  const int64_t length = 1 + below(spread > 1 ? 2 : 4);
  a.shape = {length, 1 + below(3 + spread), length + below(8 * spread), 1100 + below(30 * spread)};
  if (below(2) == 0) a.shape = gblas::detail::transpose(a.shape);
  const int64_t spacing = below(3);
  const int64_t count = 1 + below(2 + spread);
  if (spacing == 1)
    a.batch = batch_layout{gblas::batch_shape{count, below(30 * spread + 1) - 15 * int64_t{spread}}};
  if (spacing == 2) {
    std::vector<int64_t> shifts(static_cast<std::size_t>(count));
    for (int64_t& shift : shifts) shift = below(60 * spread) - 20;
    a.batch = batch_layout{shifts};
  }
  return a;
}

void mark_item(byte_set& bytes, const checked_matrix& a, int64_t item) {
  for (int64_t cell = 0; cell < a.shape.rows * a.shape.cols; ++cell) {
    const int64_t offset =
        gblas::detail::offset_of(a.shape, cell % a.shape.rows, cell / a.shape.rows) + a.batch.shift(item);
    for (int byte = 0; byte < a.format.bytes; ++byte)
      bytes.set(static_cast<std::size_t>(a.place.origin.offset() + offset * a.format.bytes + byte));
  }
}

byte_set marked_bytes(const checked_matrix& a) {
  byte_set bytes;
  for (int64_t item = 0; item < a.batch.count(); ++item) mark_item(bytes, a, item);
  return bytes;
}

template <class View>
checked_matrix placed(const View& view) {
  return {footprint(gblas::detail::operand(view)), {imaginary_allocation()}};
}

}  // namespace

TEST_CASE("overlap agrees with marking every byte", "[overlap]") {
  std::mt19937 engine{4};
  int overlapping = 0;
  for (unsigned round = 0; round < 20000; ++round) {
    const checked_matrix a = random_pattern(engine, 1 + round % 8);
    const checked_matrix b = random_pattern(engine, 1 + round % 8);
    INFO("round " << round);
    const byte_set of_a = marked_bytes(a);
    REQUIRE(overlap(a, b) == (of_a & marked_bytes(b)).any());
    overlapping += overlap(a, b) ? 1 : 0;
    const int64_t if_apart = a.batch.count() * a.shape.rows * a.shape.cols * a.format.bytes;
    const auto items = overlapping_items(a);
    REQUIRE(items.exists == (static_cast<int64_t>(of_a.count()) < if_apart));
    if (!items) continue;
    byte_set one, other;
    mark_item(one, a, items.first);
    mark_item(other, a, items.second);
    REQUIRE((items.first < items.second && (one & other).any()));
  }
  CHECK((overlapping > 2000 && overlapping < 18000));
}

TEST_CASE("has_small_residue agrees with trying every term", "[overlap]") {
  std::mt19937 engine{5};
  const auto below = [&](int64_t bound) { return static_cast<int64_t>(engine()) % bound; };
  for (int round = 0; round < 5000; ++round) {
    const int64_t modulus = 1 + below(2000), start = below(modulus), step = below(modulus);
    const int64_t count = below(500), width = 1 + below(4);
    bool has_one = false;
    for (int64_t term = 0; term < count; ++term) has_one = has_one || (start + term * step) % modulus < width;
    INFO("round " << round);
    REQUIRE(gblas::detail::has_small_residue(start, step, count, modulus, width) == has_one);
  }
}

TEST_CASE("one shared cell is found among any number of lines", "[overlap]") {
  for (const int64_t order : {5000, 5001, 100'000'000}) {
    const gblas::matrix_view<float> a{cl_mem{}, {order, order}};
    CHECK(overlap(placed(reversed(a.row(order - 1))), placed(a.diagonal())));
    CHECK_FALSE(overlap(placed(reversed(a.row(order - 1).segment(0, order - 1))), placed(a.diagonal())));
    // The two diagonals cross in a cell only if the order is odd.
    const gblas::vector_view<float> rising{cl_mem{}, {order, order - 1, order - 1}};
    CHECK(overlap(placed(rising), placed(a.diagonal())) == (order % 2 == 1));
    const gblas::matrix_view<float> comb{cl_mem{}, {1, 2, order}};
    CHECK_FALSE(overlapping_items(placed(batched(comb, {order, 1}))));
    CHECK(overlapping_items(placed(batched(comb, {order + 1, 1}))) ==
          gblas::detail::number_pair{true, 0, order});
  }
}

TEST_CASE("one shared cell is found among many listed tiles", "[overlap]") {
  constexpr int64_t side = 100, order = side * side;
  const auto tile = gblas::matrix_view<float>{cl_mem{}, {order, order}}.block(0, 0, side, side);
  // The squares of a chessboard.
  std::vector<int64_t> white, black;
  for (int64_t square = 0; square < side * side; ++square) {
    const int64_t row = square / side, col = square % side;
    ((row + col) % 2 == 0 ? white : black).push_back(row * side + col * side * order);
  }
  CHECK_FALSE(overlap(placed(batched(tile, white)), placed(batched(tile, black))));
  CHECK_FALSE(overlapping_items(placed(batched(tile, white))));
  // It meets one neighbour of its own colour, in a corner.
  white[2525] += 1 + order;
  CHECK(overlap(placed(batched(tile, white)), placed(batched(tile, black))));
  CHECK(overlapping_items(placed(batched(tile, white))) == gblas::detail::number_pair{true, 2525, 2575});
}
