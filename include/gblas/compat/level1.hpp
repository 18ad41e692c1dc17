#pragma once

#include "gblas/compat/call.hpp"

namespace gblas::detail::compat {

/// The reference BLAS takes these routines' vectors as empty unless their increment is positive.
inline const operand& forward_only(operand& x) {
  if (x.cells.ld <= 0) x.cells.cols = 0;
  return x;
}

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
  const operand& x = forward_only(in.vector<T>('X', n, use::updated));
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
scalar_view<cosine_t<T>> real_part_of(const operand& cell) {
  return scalar_view<cosine_t<T>>{static_cast<cl_mem>(cell.memory),
                                  cell.cells.offset * (complex_element<T> ? 2 : 1)};
}

template <class T, bool IsEuclidean>
void norm(call& in) {
  const int64_t n = in.count();
  const operand& length = in.result(sizeof(T), false);
  operand& x = in.vector<T>('X', n, use::read);
  if (!IsEuclidean) forward_only(x);
  in.run(bound_by_memory, [&](queue& q) {
    IsEuclidean ? gblas::nrm2(q, x.vector<T>(), real_part_of<T>(length))
                : gblas::asum(q, x.vector<T>(), real_part_of<T>(length));
  });
}

enum class search { largest_magnitude, smallest_magnitude, largest, smallest };

/// The signed searches compare a complex vector's real parts.
template <class T, search Wanted>
void find_index(call& in) {
  const int64_t n = in.count();
  const operand& found = in.result(sizeof(std::uint32_t), false);
  const operand& x = forward_only(in.vector<T>('X', n, use::read));
  in.run(bound_by_memory, [&](queue& q) {
    constexpr int parts = complex_element<T> ? 2 : 1;
    const vector_view<T> all = x.vector<T>();
    const vector_view<cosine_t<T>> reals{all.buffer(),
                                         {all.size(), parts * all.stride(), parts * all.offset()}};
    const auto index = found.scalar<std::uint32_t>();
    if constexpr (Wanted == search::largest_magnitude) gblas::iamax(q, all, index);
    if constexpr (Wanted == search::smallest_magnitude) gblas::iamin(q, all, index);
    if constexpr (Wanted == search::largest) gblas::imax(q, reals, index);
    if constexpr (Wanted == search::smallest) gblas::imin(q, reals, index);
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
