#pragma once

#include <string_view>

#include "gblas/compat/python/operands.hpp"

namespace gblas::detail::python {

template <class T>
coefficient<T> coefficient_of(const operand& given) {
  if (given.number && !given.number->is_complex) return given.number->value.real();
  if constexpr (complex_element<T>) {
    if (given.number) return given.number->value;
    if (given.cells.type == dtype_of<real_t<T>>) return scalar_of<real_t<T>>(given.cells);
  } else if (given.number) {
    given.cells.argument.refuse<type_error>("is complex but must be real");
  }
  return scalar_of<T>(given.cells);
}

template <class T>
batch_coefficient<T> batch_coefficient_of(const operand& given) {
  if (given.number || given.cells.count() == 1) return coefficient_of<T>(given);
  return per_item(vector_of<T>(given.cells));
}

/// Operands on the device as views of T, by their parameters' names. Another type is a type_error.
template <class T>
class typed {
 public:
  using name = std::string_view;

  explicit typed(const operands& given) : given_(given) {}

  [[nodiscard]] view_kind kind(name of) const { return given_[of].how.kind; }
  [[nodiscard]] const array& cells(name of) const { return given_[of].cells; }

  [[nodiscard]] auto number(name of) const { return coefficient_of<compute_t<T>>(given_[of]); }
  [[nodiscard]] auto real_number(name of) const { return coefficient_of<real_t<T>>(given_[of]); }
  [[nodiscard]] auto numbers(name of) const { return batch_coefficient_of<compute_t<T>>(given_[of]); }

  [[nodiscard]] auto scalar(name of) const { return scalar_of<T>(cells(of)); }
  [[nodiscard]] auto vector(name of) const { return vector_of<T>(cells(of)); }
  [[nodiscard]] auto vectors(name of) const { return vectors_of<T>(cells(of)); }
  [[nodiscard]] auto matrix(name of) const { return matrix_of<T>(cells(of), given_[of].needed); }
  [[nodiscard]] auto matrices(name of) const { return matrices_of<T>(cells(of)); }

  [[nodiscard]] auto symmetric(name of) const {
    return turned(of, gblas::symmetric(matrix(of), how(of).triangle));
  }
  [[nodiscard]] auto hermitian(name of) const {
    return turned(of, gblas::hermitian(matrix(of), how(of).triangle));
  }
  [[nodiscard]] auto triangular(name of) const {
    return turned(of, gblas::triangular(matrix(of), how(of).triangle, how(of).diagonal));
  }
  [[nodiscard]] auto triangulars(name of) const { return batch_of(triangular(of), cells(of).batch(2)); }

  [[nodiscard]] auto banded(name of) const { return turned(of, gblas::banded(matrix(of), how(of).band)); }
  [[nodiscard]] auto banded_symmetric(name of) const {
    return turned(of, gblas::banded_symmetric(matrix(of), how(of).size, how(of).triangle));
  }
  [[nodiscard]] auto banded_hermitian(name of) const {
    return turned(of, gblas::banded_hermitian(matrix(of), how(of).size, how(of).triangle));
  }
  [[nodiscard]] auto banded_triangular(name of) const {
    return turned(of, gblas::banded_triangular(matrix(of), how(of).size, how(of).triangle, how(of).diagonal));
  }

  [[nodiscard]] auto packed_symmetric(name of) const {
    return turned(of, gblas::packed_symmetric(vector(of), how(of).size, how(of).triangle, how(of).order));
  }
  [[nodiscard]] auto packed_hermitian(name of) const {
    return turned(of, gblas::packed_hermitian(vector(of), how(of).size, how(of).triangle, how(of).order));
  }
  [[nodiscard]] auto packed_triangular(name of) const {
    return turned(of, gblas::packed_triangular(vector(of), how(of).size, how(of).triangle, how(of).diagonal,
                                               how(of).order));
  }

 private:
  [[nodiscard]] const reading& how(name of) const { return given_[of].how; }

  template <class Structured>
  [[nodiscard]] Structured turned(name of, const Structured& a) const {
    return how(of).is_transposed ? transposed(a) : a;
  }

  const operands& given_;
};

}  // namespace gblas::detail::python
