#pragma once

#include <concepts>

#include "gblas/views/operand.hpp"

namespace gblas {
namespace detail {

/// A bias without its type.
struct bias_operand {
  bias_axis along = bias_axis::none;
  memory data{};
  operand_format format{};
  vector_shape cells{};
};

struct the_bias_does_not_hold_the_type_of_the_output;

}  // namespace detail

/// A vector to add to a result of element type T, or nothing. Made by per_row() or per_column().
template <element T>
class bias {
 public:
  bias() = default;
  bias(detail::bias_axis along, const vector_view<const T>& values)
      : erased_(detail::on_line<detail::bias_operand>(
            {along, detail::data_of(values), detail::format_of<T>(), detail::tamed(values.shape())})) {}

  /// A 16-bit result also takes a float bias.
  template <std::same_as<float> Wide>
    requires narrow_element<T>
  bias(const bias<Wide>& wide) : erased_(wide.erased()) {}

  /// And a float result a 16-bit one.
  template <narrow_element Narrow>
    requires std::same_as<T, float>
  bias(const bias<Narrow>& narrow) : erased_(narrow.erased()) {}

  template <class Other, class Why = detail::the_bias_does_not_hold_the_type_of_the_output>
    requires(!(narrow_element<T> && std::same_as<Other, float>) &&
             !(narrow_element<Other> && std::same_as<T, float>))
  bias(const bias<Other>&) = delete;

  [[nodiscard]] const detail::bias_operand& erased() const { return erased_; }

 private:
  detail::bias_operand erased_;
};

/// Element i is added to all of row i.
template <in_vector V>
bias<detail::value_t<V>> per_row(const V& values) {
  return {detail::bias_axis::per_row, values.view()};
}

/// Element j is added to all of column j.
template <in_vector V>
bias<detail::value_t<V>> per_column(const V& values) {
  return {detail::bias_axis::per_column, values.view()};
}

}  // namespace gblas
