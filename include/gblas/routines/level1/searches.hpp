#pragma once

#include <cstdint>

#include "gblas/routines/level1/reductions.hpp"

// Indices count from 0. The first of equals wins, the first NaN wins over all, and an empty vector gives -1.

namespace gblas {

/// A device scalar for an index. For an empty vector a uint32_t gets all bits set.
template <class S>
concept index_scalar = out_scalar<S> && detail::one_of<detail::value_t<S>, std::uint32_t, std::int64_t>;

/// The index of the largest |re| + |im|.
template <in_vector X>
[[nodiscard]] std::int64_t iamax(queue& q, const X& x) {
  return detail::returned<std::int64_t>(
      detail::reducing("iamax", q, detail::reduction::largest_magnitude, x));
}

template <in_vector X, index_scalar S>
void iamax(queue& q, const X& x, S&& result) {
  detail::reducing("iamax", q, detail::reduction::largest_magnitude, x)(detail::into(result.view()));
}

/// The index of the smallest |re| + |im|.
template <in_vector X>
[[nodiscard]] std::int64_t iamin(queue& q, const X& x) {
  return detail::returned<std::int64_t>(
      detail::reducing("iamin", q, detail::reduction::smallest_magnitude, x));
}

template <in_vector X, index_scalar S>
void iamin(queue& q, const X& x, S&& result) {
  detail::reducing("iamin", q, detail::reduction::smallest_magnitude, x)(detail::into(result.view()));
}

/// The index of the largest signed value.
template <in_vector X>
  requires real_element<detail::value_t<X>>
[[nodiscard]] std::int64_t imax(queue& q, const X& x) {
  return detail::returned<std::int64_t>(detail::reducing("imax", q, detail::reduction::largest, x));
}

template <in_vector X, index_scalar S>
  requires real_element<detail::value_t<X>>
void imax(queue& q, const X& x, S&& result) {
  detail::reducing("imax", q, detail::reduction::largest, x)(detail::into(result.view()));
}

/// The index of the smallest signed value.
template <in_vector X>
  requires real_element<detail::value_t<X>>
[[nodiscard]] std::int64_t imin(queue& q, const X& x) {
  return detail::returned<std::int64_t>(detail::reducing("imin", q, detail::reduction::smallest, x));
}

template <in_vector X, index_scalar S>
  requires real_element<detail::value_t<X>>
void imin(queue& q, const X& x, S&& result) {
  detail::reducing("imin", q, detail::reduction::smallest, x)(detail::into(result.view()));
}

}  // namespace gblas
