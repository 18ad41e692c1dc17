#include <gblas/extensions.hpp>

#include "check_output.hpp"
#include "level3_cases.hpp"

namespace test {
namespace {

/// Calls visit(element of the columns, element of the images) for each tap that meets a pixel.
template <class Visit>
void for_each_tap(const gblas::convolution& g, Visit&& visit) {
  const bool is_reversed = g.mode == gblas::filter_mode::convolution;
  const int64_t width = g.output_width();
  const int64_t pixels = g.output_height() * width;
  const int64_t taps = g.filter_height * g.filter_width;
  const int64_t size = g.columns_size();
  for (int64_t cell = 0; cell < size; ++cell) {
    const int64_t tap = is_reversed ? taps - 1 - cell / pixels % taps : cell / pixels % taps;
    const int64_t y =
        cell % pixels / width * g.stride_height - g.pad_height + tap / g.filter_width * g.dilation_height;
    const int64_t x = cell % width * g.stride_width - g.pad_width + tap % g.filter_width * g.dilation_width;
    if (y >= 0 && y < g.height && x >= 0 && x < g.width)
      visit(cell, (cell / pixels / taps * g.height + y) * g.width + x);
  }
}

test_vector tensor(const random_call& call, int64_t size, values fill) {
  const storage how = random_storage(call.engine);
  return {
      call.q, call.format, size, 1, {.conjugated = how.conjugated, .offset = how.offset, .tail = how.tail},
      fill,   call.engine};
}

host_matrix columns_of(const gblas::convolution& g, const host_matrix& images) {
  host_matrix columns = host_matrix::Zero(g.columns_size(), 1);
  for_each_tap(g, [&](int64_t cell, int64_t pixel) { columns(cell) = images(pixel); });
  return columns;
}

void check_convgemm(const random_call& call, const gblas::convolution& g) {
  const test_vector images = tensor(call, g.images_size(), values::uniform);
  const test_vector filters = tensor(call, g.filters_size(), values::uniform);
  const test_vector bias = call.vector(g.filters);
  test_vector results = tensor(call, g.results_size(), values::not_a_number);
  const bool fuses = call.engine() % 3 == 0;
  const auto function =
      fuses && !facts_of(call.format).is_complex ? gblas::activation::relu : gblas::activation::none;
  gblas::detail::with_type(call.format, [&]<class T>(T) {
    convgemm(call.q, g, images.view<const T>(), filters.view<const T>(), results.view<T>(),
             {.bias = fuses ? per_filter(bias.view<T>()) : gblas::bias<T>{}, .activation = function});
  });
  const int64_t pixels = g.output_height() * g.output_width();
  const int64_t depth = g.channels * g.filter_height * g.filter_width;
  const host_matrix columns = columns_of(g, images.item());
  CHECK(results.fetch(call.q));
  const host_matrix found = results.item();
  for (int64_t image = 0; image < g.batch; ++image) {
    expectation sum = expect_product(
        call.format, 1, columns.middleRows(image * pixels * depth, pixels * depth).reshaped(pixels, depth),
        filters.item().reshaped(depth, +g.filters), fuses ? 1 : 0,
        bias.item().transpose().replicate(pixels, 1));
    sum.activate(function);
    CHECK(first_mismatch(
              sum,
              found.middleRows(image * pixels * g.filters, pixels * g.filters).reshaped(pixels, +g.filters),
              call.format, false) == no_mismatch);
  }
}

}  // namespace

void check_convolution(const random_call& call, int routine, const gblas::convolution& g) {
  if (routine == 2) return check_convgemm(call, g);
  const bool is_adjoint = routine == 1;
  test_vector images = tensor(call, g.images_size(), values::uniform);
  test_vector columns = tensor(call, g.columns_size(), is_adjoint ? values::uniform : values::not_a_number);
  gblas::detail::with_type(call.format, [&]<class T>(T) {
    is_adjoint ? col2im(call.q, g, columns.view<const T>(), images.view<T>())
               : im2col(call.q, g, images.view<const T>(), columns.view<T>());
  });
  if (!is_adjoint)
    return check_output(call.q, call.format, columns,
                        expect_product(call.format, 0, {}, {}, 1, columns_of(g, images.item())), true);
  expectation sum = expect_product(call.format, 0, {}, {}, 1, images.item());
  const host_matrix terms = columns.item();
  for_each_tap(g, [&](int64_t cell, int64_t pixel) {
    sum.exact(pixel) += terms(cell);
    sum.magnitude(pixel) += std::abs(terms(cell));
  });
  check_output(call.q, call.format, images, sum);
}

void check_window(const random_call& call, int routine) {
  const auto among = [&](int64_t least, int64_t most) {
    return std::uniform_int_distribution<int64_t>{least, most}(call.engine);
  };
  const auto count = [&](int64_t most) { return among(0, 19) == 0 ? 0 : among(1, most); };
  gblas::convolution g{.batch = count(3),
                       .channels = count(call.largest / 8),
                       .filters = count(call.largest),
                       .filter_height = among(1, 4),
                       .filter_width = among(0, 15) == 0 ? 33 : among(1, 5),
                       .pad_height = among(0, 2),
                       .pad_width = among(0, 3),
                       .stride_height = among(1, 3),
                       .stride_width = among(1, 2),
                       .dilation_height = among(1, 2),
                       .dilation_width = among(1, 3),
                       .mode = static_cast<gblas::filter_mode>(among(0, 1))};
  g.height = std::max<int64_t>(gblas::detail::axis_down(g).reach() - 2 * g.pad_height, 0) +
             among(0, call.largest / 8);
  g.width = std::max<int64_t>(gblas::detail::axis_across(g).reach() - 2 * g.pad_width, 0) +
            among(0, call.largest / 6);
  check_convolution(call, routine, g);
}

}  // namespace test
