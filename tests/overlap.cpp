#include "gblas/routines/overlap.hpp"

#include <bitset>
#include <random>

#include "support/catch.hpp"

using namespace gblas::detail;

namespace {

using byte_set = std::bitset<2048>;

checked_matrix random_operand(std::mt19937& engine) {
  static int allocation = 0;  // Only its address is compared.
  const auto below = [&](unsigned bound) { return static_cast<int64_t>(engine() % bound); };
  checked_matrix a{{.element_bytes = 2 << below(2)}, {reinterpret_cast<cl_mem>(&allocation), 8 * below(2)}};
  a.shape = {1 + below(4), 1 + below(4), 4 + below(5), 60 + below(30), static_cast<gblas::layout>(below(2))};
  const int64_t kind = below(3);
  if (kind == 1) a.batch = batch_layout{gblas::batch_shape{1 + below(3), below(41) - 20}};
  if (kind == 2) a.batch = batch_layout{std::vector{below(40), below(40), below(40)}};
  return a;
}

byte_set bytes_of(const checked_matrix& a) {
  byte_set bytes;
  for (int64_t item = 0; item < a.batch.count(); ++item) {
    for (int64_t cell = 0; cell < a.shape.rows * a.shape.cols; ++cell) {
      const int64_t offset =
          offset_of(a.shape, cell % a.shape.rows, cell / a.shape.rows) + a.batch.shift(item);
      for (int byte = 0; byte < a.element_bytes; ++byte)
        bytes.set(static_cast<std::size_t>(a.place.origin + offset * a.element_bytes + byte));
    }
  }
  return bytes;
}

}  // namespace

TEST_CASE("overlap agrees with marking every byte", "[overlap]") {
  std::mt19937 engine{4};
  for (int round = 0; round < 20000; ++round) {
    const checked_matrix a = random_operand(engine);
    const checked_matrix b = random_operand(engine);
    INFO("round " << round);
    REQUIRE(overlap(a, b) == (bytes_of(a) & bytes_of(b)).any());
    const int64_t if_apart = a.batch.count() * a.shape.rows * a.shape.cols * a.element_bytes;
    REQUIRE(overlapping_items(a).has_value() == (static_cast<int64_t>(bytes_of(a).count()) < if_apart));
  }
}
