#pragma once

#include <initializer_list>
#include <utility>

#include "gblas/core/integer.hpp"

namespace gblas {

enum class filter_mode {
  /// Tap (i, j) meets the pixel i rows below and j columns right of the window's corner, as in neural
  /// networks.
  cross_correlation,
  /// The taps are reversed in both directions.
  convolution
};

namespace detail {

/// One direction of a convolution.
struct window_axis {
  int64_t size;
  int64_t taps;
  int64_t pad;
  int64_t stride;
  int64_t dilation;

  [[nodiscard]] int64_t reach() const { return (taps - 1) * dilation + 1; }
  [[nodiscard]] int64_t outputs() const { return (size + 2 * pad - reach()) / stride + 1; }

  /// `side` is "height" or "width".
  void check(std::string_view routine, std::string_view side) const {
    constexpr int64_t most = (int64_t{1} << 29) - 1;
    const auto within = [&](std::string_view prefix, int64_t value, int64_t least) {
      if (value < least || value > most)
        fail(routine, ": ", prefix, side, " is ", value, " but must be from ", least, " to ", most);
    };
    within("", size, 0);
    within("filter_", taps, 1);
    within("pad_", pad, 0);
    within("stride_", stride, 1);
    within("dilation_", dilation, 1);
    if (reach() > size + 2 * pad)
      fail(routine, ": the filter's ", side, " spans ", reach(), " but the padded image's is ",
           size + 2 * pad);
  }
};

}  // namespace detail

/// `batch` images of channels x height x width, and `filters` filters of channels x filter_height x
/// filter_width.
struct convolution {
  detail::integer batch = 1;
  detail::integer channels = 1;
  detail::integer height = 0;
  detail::integer width = 0;
  detail::integer filters = 1;
  detail::integer filter_height = 1;
  detail::integer filter_width = 1;
  /// Zeros on each side.
  detail::integer pad_height = 0;
  detail::integer pad_width = 0;
  detail::integer stride_height = 1;
  detail::integer stride_width = 1;
  detail::integer dilation_height = 1;
  detail::integer dilation_width = 1;
  filter_mode mode = filter_mode::cross_correlation;

  // Each throws invalid_argument if the geometry is impossible. The sizes count elements.
  [[nodiscard]] std::int64_t output_height() const;
  [[nodiscard]] std::int64_t output_width() const;
  [[nodiscard]] std::int64_t images_size() const { return product({batch, channels, height, width}); }
  [[nodiscard]] std::int64_t filters_size() const {
    return product({filters, channels, filter_height, filter_width});
  }
  [[nodiscard]] std::int64_t columns_size() const {
    return product({batch, channels, filter_height, filter_width, output_height(), output_width()});
  }
  [[nodiscard]] std::int64_t results_size() const {
    return product({batch, filters, output_height(), output_width()});
  }

 private:
  [[nodiscard]] std::int64_t product(std::initializer_list<std::int64_t> factors) const;
};

namespace detail {

inline window_axis axis_down(const convolution& g) {
  return {g.height, g.filter_height, g.pad_height, g.stride_height, g.dilation_height};
}
inline window_axis axis_across(const convolution& g) {
  return {g.width, g.filter_width, g.pad_width, g.stride_width, g.dilation_width};
}

inline const convolution& check_geometry(std::string_view routine, const convolution& g) {
  for (const auto& [name, count] : {std::pair<std::string_view, int64_t>{"batch", g.batch},
                                    {"channels", g.channels},
                                    {"filters", g.filters}}) {
    if (count < 0) fail(routine, ": ", name, " is ", count, " but must not be negative");
  }
  if (g.mode != filter_mode::cross_correlation && g.mode != filter_mode::convolution)
    fail(routine, ": there is no filter_mode number ", static_cast<int>(g.mode));
  axis_down(g).check(routine, "height");
  axis_across(g).check(routine, "width");
  return g;
}

}  // namespace detail

inline std::int64_t convolution::output_height() const {
  return detail::axis_down(detail::check_geometry("convolution", *this)).outputs();
}

inline std::int64_t convolution::output_width() const {
  return detail::axis_across(detail::check_geometry("convolution", *this)).outputs();
}

inline std::int64_t convolution::product(std::initializer_list<std::int64_t> factors) const {
  detail::check_geometry("convolution", *this);
  std::int64_t total = 1;
  for (const std::int64_t factor : factors) total = detail::saturating_multiply(total, factor);
  if (detail::is_saturated(total))
    detail::fail("convolution: a tensor is so large that its size overflows 64 bits");
  return total;
}

}  // namespace gblas
