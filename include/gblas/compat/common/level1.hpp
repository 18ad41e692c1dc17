#pragma once

#include <concepts>
#include <cstdint>

#include "gblas/compat/common/call.hpp"
#include "gblas/core/element.hpp"
#include "gblas/gblas.hpp"

namespace gblas::detail::compat {

template <class T, bool Swaps>
void copy_or_swap(call& in) {
  const int64_t n = in.count();
  const operand& x = in.vector<T>('X', n, Swaps ? use::updated : use::read);
  const operand& y = in.vector<T>('Y', n, Swaps ? use::updated : use::written);
  in.run(bound_by_memory, [&](queue& q) {
    Swaps ? gblas::swap(q, x.vector<T>(), y.vector<T>()) : gblas::copy(q, x.vector<T>(), y.vector<T>());
  });
}

template <class T, class Scalar = T>
void scal(call& in) {
  const int64_t n = in.count();
  const auto alpha = in.scalar<Scalar>();
  const operand& x = in.forward_only(in.vector<T>('X', n, use::updated));
  in.run(bound_by_memory, [&](queue& q) { gblas::scal(q, alpha, x.vector<T>()); });
}

template <class T>
void axpy(call& in) {
  const int64_t n = in.count();
  const auto alpha = in.scalar<T>();
  const operand& x = in.vector<T>('X', n, use::read);
  const operand& y = in.vector<T>('Y', n, use::updated);
  in.changes_nothing_if(factor_use(alpha) == use::ignored);
  in.run(bound_by_memory, [&](queue& q) { gblas::axpy(q, alpha, x.vector<T>(), y.vector<T>()); });
}

template <class T, bool Conjugates = false, class Result = T>
void dot(call& in) {
  const int64_t n = in.count();
  const operand& sum = in.result(sizeof(Result), complex_element<T>);
  const operand& x = in.vector<T>('X', n, use::read);
  const operand& y = in.vector<T>('Y', n, use::read);
  in.run(bound_by_memory, [&](queue& q) {
    if constexpr (std::same_as<T, Result>) {
      gblas::dotu(q, Conjugates ? conjugated(x.vector<T>()) : x.vector<T>(), y.vector<T>(), sum.scalar<T>());
    } else {
      gblas::dsdot(q, x.vector<T>(), y.vector<T>(), sum.scalar<Result>());
    }
  });
}

inline void sdsdot(call& in) {
  const int64_t n = in.count();
  const operand& sum = in.result(sizeof(float), false);
  const float addend = in.scalar<float>();
  const operand& x = in.vector<float>('X', n, use::read);
  const operand& y = in.vector<float>('Y', n, use::read);
  in.run(bound_by_memory, [&](queue& q) {
    gblas::sdsdot(q, addend, x.vector<float>(), y.vector<float>(), sum.scalar<float>());
  });
}

/// The real part of a cell of type T, which is how CLBlast stores a complex vector's norms.
template <class T>
scalar_view<real_part_t<T>> real_part_of(const operand& cell) {
  return scalar_view<real_part_t<T>>{cell.storage(), cell.cells.offset * (complex_element<T> ? 2 : 1)};
}

template <class T, bool IsEuclidean>
void norm(call& in) {
  const int64_t n = in.count();
  const operand& length = in.result(sizeof(T), false);
  operand& x = in.vector<T>('X', n, use::read);
  if (!IsEuclidean) in.forward_only(x);
  in.run(bound_by_memory, [&](queue& q) {
    IsEuclidean ? gblas::nrm2(q, x.vector<T>(), real_part_of<T>(length))
                : gblas::asum(q, x.vector<T>(), real_part_of<T>(length));
  });
}

enum class search { largest_magnitude, smallest_magnitude, largest, smallest };

/// Complex numbers have no sign, so CLBlast's signed searches compare their magnitudes too.
template <class T, search Wanted>
void find_index(call& in) {
  const int64_t n = in.count();
  const operand& found = in.result(sizeof(std::uint32_t), false);
  const operand& x = in.forward_only(in.vector<T>('X', n, use::read));
  in.run(bound_by_memory, [&](queue& q) {
    const auto index = found.scalar<std::uint32_t>();
    constexpr bool wants_largest = Wanted == search::largest_magnitude || Wanted == search::largest;
    if constexpr (complex_element<T> || Wanted == search::largest_magnitude ||
                  Wanted == search::smallest_magnitude) {
      wants_largest ? gblas::iamax(q, x.vector<T>(), index) : gblas::iamin(q, x.vector<T>(), index);
    } else {
      wants_largest ? gblas::imax(q, x.vector<T>(), index) : gblas::imin(q, x.vector<T>(), index);
    }
  });
}

template <class T>
void rot(call& in) {
  const int64_t n = in.count();
  const operand& x = in.vector<T>('X', n, use::updated);
  const operand& y = in.vector<T>('Y', n, use::updated);
  const auto cosine = in.scalar<real_t<T>>();
  const auto sine = in.scalar<real_t<T>>();
  in.run(bound_by_memory, [&](queue& q) { gblas::rot(q, x.vector<T>(), y.vector<T>(), cosine, sine); });
}

template <class T>
void rotm(call& in) {
  const int64_t n = in.count();
  const operand& x = in.vector<T>('X', n, use::updated);
  const operand& y = in.vector<T>('Y', n, use::updated);
  const operand& param = in.scalars<T>(5, use::read);
  in.run(bound_by_memory, [&](queue& q) { gblas::rotm(q, x.vector<T>(), y.vector<T>(), param.vector<T>()); });
}

template <class T>
void rotg(call& in) {
  const operand& a = in.scalars<T>(1, use::updated);
  const operand& b = in.scalars<T>(1, complex_element<T> ? use::read : use::updated);
  const operand& c = in.scalars<real_t<T>>(1, use::written);
  const operand& s = in.scalars<T>(1, use::written);
  in.run(bound_by_memory, [&](queue& q) {
    gblas::rotg(q, a.scalar<T>(), b.scalar<T>(), c.scalar<real_t<T>>(), s.scalar<T>());
  });
}

template <class T>
void rotmg(call& in) {
  const operand& d1 = in.scalars<T>(1, use::updated);
  const operand& d2 = in.scalars<T>(1, use::updated);
  const operand& x1 = in.scalars<T>(1, use::updated);
  const operand& y1 = in.scalars<T>(1, use::read);
  const operand& param = in.scalars<T>(5, use::updated);
  in.run(bound_by_memory, [&](queue& q) {
    gblas::rotmg(q, d1.scalar<T>(), d2.scalar<T>(), x1.scalar<T>(), y1.scalar<T>(), param.vector<T>());
  });
}

}  // namespace gblas::detail::compat
