#pragma once

#include <complex>
#include <concepts>
#include <memory>
#include <ranges>
#include <span>
#include <vector>

#include "gblas/core/lifetime.hpp"
#include "gblas/views/operand.hpp"

namespace gblas {

class queue;

namespace detail {

/// An alpha or a beta without its type.
struct coefficient_operand {
  enum class source { value, host_list, device };

  source from = source::value;
  /// Exact for every compute type.
  std::complex<double> value{};
  std::span<const std::complex<double>> host_list{};
  memory data{};
  operand_format format{};
  /// Where the values lie in `data`. A shared value has a stride of 0.
  vector_shape cells{};
  /// It was given as a real number although the routine is complex.
  bool is_real = false;
  bool is_per_item = false;
  /// Applies to values in `data`.
  bool is_negated = false;

  [[nodiscard]] bool is_known_to_be(double number) const { return from == source::value && value == number; }
  [[nodiscard]] int64_t count() const {
    return from == source::host_list ? std::ssize(host_list) : +cells.size;
  }
};

/// A real coefficient, for a routine whose elements may be complex.
inline coefficient_operand as_real(coefficient_operand c) {
  c.is_real = true;
  return c;
}

inline coefficient_operand conjugate_of(coefficient_operand c) {
  c.value = std::conj(c.value);
  c.cells.conjugated = !c.cells.conjugated;
  return c;
}

template <class Number, class T>
concept host_number_for =
    std::is_arithmetic_v<Number> || narrow_element<Number> || (complex_element<Number> && complex_element<T>);

template <class Stored, class T>
concept device_number_for = std::same_as<Stored, T> || std::same_as<std::complex<Stored>, T>;

template <class T, class Stored>
coefficient_operand device_coefficient(memory data, const vector_shape& cells, bool is_per_item) {
  return {.from = coefficient_operand::source::device,
          .data = data,
          .format = format_of<Stored>(),
          .cells = cells,
          .is_real = complex_element<T> && !complex_element<Stored>,
          .is_per_item = is_per_item};
}

/// numerator, times or over each of the device scalars in turn, over denominator.
struct scalar_factors {
  static constexpr int most = 4;

  std::complex<double> numerator = 1;
  std::complex<double> denominator = 1;
  int count = 0;
  /// A bit for each that divides.
  unsigned divisors = 0;
  vector_operand cells[most]{};
};

/// Enqueues their product, and returns the place where the next routine finds it.
vector_operand evaluate(queue& q, const scalar_factors& factors);

template <class Number>
struct host_per_item {
  std::vector<std::complex<double>> values;
};

template <class Stored>
struct device_per_item {
  vector_view<const Stored> values;
};

}  // namespace detail

/// A device scalar that routines read with its sign changed. Made by negated().
template <element T>
struct negated_scalar {
  scalar_view<const T> original;
};

/// Minus a device scalar, as an alpha or a beta. Nothing is enqueued, and the scalar keeps its value.
template <in_scalar S>
negated_scalar<detail::value_t<S>> negated(const S& s) {
  return {s.view()};
}

template <class T>
scalar_view<const T> negated(const negated_scalar<T>& s) {
  return s.original;
}

/// Up to four device scalars and any numbers, multiplied and divided when a routine that takes it runs. Made
/// by the operators in scalar_product.hpp.
template <element T>
struct scalar_product {
  detail::scalar_factors factors;
};

/// An alpha or a beta of compute type T: a number, or scalars on the device that are read when the routine
/// runs.
template <element T>
class coefficient {
 public:
  // Rounded to T first, so that host and kernel agree on whether it is 0 or 1.
  template <detail::host_number_for<T> Number>
  coefficient(Number number)
      : erased_{.value = detail::converted_to<T>(detail::widest(number)),
                .is_real = complex_element<T> && !complex_element<Number>} {}

  template <in_scalar S>
    requires detail::device_number_for<detail::value_t<S>, T>
  coefficient(const S& s)
      : erased_(detail::device_coefficient<T, detail::value_t<S>>(detail::data_of(s.view()),
                                                                  {1, 0, s.view().offset()}, false)) {}

  template <detail::device_number_for<T> Stored>
  coefficient(const negated_scalar<Stored>& s) : coefficient(s.original) {
    erased_.is_negated = true;
  }

  template <detail::device_number_for<T> Stored>
  coefficient(const scalar_product<Stored>& product)
      : erased_(detail::device_coefficient<T, Stored>({}, {}, false)),
        // NOLINTNEXTLINE(modernize-make-shared): quicker to compile
        factors_(new detail::scalar_factors{product.factors}) {}

  /// For a routine's own copy, on that routine's queue.
  [[nodiscard]] const detail::coefficient_operand& erased(queue& q) const {
    if (factors_) {
      const detail::vector_operand value = evaluate(q, *factors_);
      erased_.data = value.data;
      erased_.cells = value.shape;
    }
    return erased_;
  }

 protected:
  explicit coefficient(const detail::coefficient_operand& erased) : erased_(erased) {}

 private:
  mutable detail::coefficient_operand erased_;
  std::shared_ptr<const detail::scalar_factors> factors_;
};

/// A coefficient that a whole batch shares, or the result of per_item(). For parameters only, as a span is.
template <element T>
class batch_coefficient : public coefficient<T> {
 public:
  using coefficient<T>::coefficient;

  batch_coefficient(const coefficient<T>& shared) : coefficient<T>(shared) {}

  template <detail::host_number_for<T> Number>
  batch_coefficient(const detail::host_per_item<Number>& list GBLAS_LIFETIMEBOUND)
      : coefficient<T>(detail::coefficient_operand{.from = detail::coefficient_operand::source::host_list,
                                                   .host_list = list.values,
                                                   .is_real = complex_element<T> && !complex_element<Number>,
                                                   .is_per_item = true}) {}

  template <detail::device_number_for<T> Stored>
  batch_coefficient(const detail::device_per_item<Stored>& list)
      : coefficient<T>(
            detail::device_coefficient<T, Stored>(detail::data_of(list.values), list.values.shape(), true)) {}
};

template <class Output>
using coefficient_for = coefficient<compute_t<detail::value_t<Output>>>;

template <class Output>
using real_coefficient_for = coefficient<real_t<detail::value_t<Output>>>;

template <class Output>
using batch_coefficient_for = batch_coefficient<compute_t<detail::value_t<Output>>>;

/// Either of those, according to whether the output is a batch.
template <class Output, class T = compute_t<detail::value_t<Output>>>
using coefficients_for = std::conditional_t<in_batch<Output>, batch_coefficient<T>, coefficient<T>>;
template <class Output>
using real_coefficients_for = coefficients_for<Output, real_t<detail::value_t<Output>>>;

/// A coefficient for each item of a batch, copied from a host range.
template <std::ranges::input_range Numbers>
detail::host_per_item<std::ranges::range_value_t<Numbers>> per_item(Numbers&& numbers) {
  detail::host_per_item<std::ranges::range_value_t<Numbers>> list;
  for (const auto& number : numbers) list.values.push_back(detail::widest(number));
  return list;
}

/// A coefficient for each item of a batch, read from a device vector when the routine runs.
template <in_vector V>
detail::device_per_item<detail::value_t<V>> per_item(const V& numbers) {
  return {numbers.view()};
}

}  // namespace gblas
