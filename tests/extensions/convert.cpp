#include "support/array_cases.hpp"
#include "support/device.hpp"
#include "support/types.hpp"

using namespace gblas;

namespace {

/// Each 16-bit number, the point halfway to the next, and that point's neighbours in Wide.
template <class Narrow, class Wide>
void check_rounding_boundaries(queue& q) {
  std::vector<Wide> values;
  for (unsigned bits = 0; bits < 0xFFFF; ++bits) {
    const auto low = static_cast<Wide>(float{Narrow::from_bits(static_cast<std::uint16_t>(bits))});
    const auto high = static_cast<Wide>(float{Narrow::from_bits(static_cast<std::uint16_t>(bits + 1))});
    // Some devices flush a float's subnormals.
    if (std::abs(low) < std::numeric_limits<float>::min() && std::same_as<Narrow, bfloat16>) continue;
    const Wide gap =
        std::isinf(high)
            ? low - static_cast<Wide>(float{Narrow::from_bits(static_cast<std::uint16_t>(bits - 1))})
            : high - low;
    const Wide middle = low + gap / 2;
    values.insert(values.end(), {low, middle, std::nextafter(middle, low), std::nextafter(middle, high)});
  }
  vector<Narrow> rounded{q, values.size()};
  convert(q, vector{q, values}, rounded);
  const std::vector<Narrow> found = download(q, rounded);
  for (std::size_t at = 0; at < values.size(); ++at) {
    const bool is_right =
        std::isnan(values[at]) ? std::isnan(float{found[at]}) : found[at].bits() == Narrow{values[at]}.bits();
    if (!is_right) FAIL(std::hexfloat << values[at] << " became " << float{found[at]});
  }
  SUCCEED();
}

}  // namespace

TEST_CASE("convert rounds once, to nearest even", "[convert][drivers]") {
  queue q = test::make_queue();
  check_rounding_boundaries<half, float>(q);
  check_rounding_boundaries<bfloat16, float>(q);
  if (!test::supports(q, detail::element_format::f64)) return;
  check_rounding_boundaries<half, double>(q);
  check_rounding_boundaries<bfloat16, double>(q);
}

TEMPLATE_TEST_CASE("convert takes every pair of types, layouts and batches", "[convert]", ELEMENT_TYPES) {
  using From = typename TestType::type;
  queue q = test::make_queue();
  std::mt19937 engine{7};
  for (std::size_t turn = 0; turn < 6 * detail::format_count; ++turn) {
    const auto output = static_cast<detail::element_format>(turn / 6);
    if (!test::supports(q, TestType::input) || !test::supports(q, output)) continue;
    const test::random_call call{q, TestType::input, 200, engine};
    const std::int64_t rows = call.size(), cols = call.size(), count = test::random_count(call);
    const test::test_matrix x =
        call.matrix(rows, cols, test::values::uniform, test::structure::general, count);
    test::test_matrix y = test::random_call{q, output, 200, engine}.matrix(
        rows, cols, test::values::not_a_number, test::structure::general, count);
    detail::with_type(output, [&]<class To>(To) {
      if constexpr (real_element<From> || complex_element<To>) {
        convert(q, x.batch<const From>(), y.batch<To>());
        REQUIRE(y.fetch(q));
        const auto rounded = [](test::number value) {
          return detail::widest(detail::converted_to<To>(value));
        };
        for (std::int64_t item = 0; item < count; ++item)
          CHECK((y.item(item) == x.item(item).unaryExpr(rounded)));
      }
    });
  }
}

TEST_CASE("convert takes strided vectors and scalars, works in place, and refuses other overlaps",
          "[convert]") {
  queue q = test::make_queue();
  vector<half> halves{q, std::vector{1.5, -2.0, 3.25, 4.0}};
  vector<float> floats{q, 2};
  convert(q, reversed(vector_view<half>{halves.storage(), {.size = 2, .stride = 2}}), floats);
  convert(q, halves[1], floats[1]);
  CHECK(download(q, floats) == std::vector<float>{3.25, -2});
  const vector_view<bfloat16> same_cells{halves.storage(), {.size = 4}};
  convert(q, halves, same_cells);
  CHECK(float{download(q, same_cells[2])} == 3.25);
  CHECK_INVALID(convert(q, floats, vector_view<half>(floats.storage(), {.size = 2})),
                "convert: the output Y overlaps X");
  CHECK_INVALID(convert(q, floats, halves), "convert: X has 2 elements but Y has 4");
}
