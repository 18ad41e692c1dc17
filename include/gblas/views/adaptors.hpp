#pragma once

#include "gblas/views/batch_view.hpp"
#include "gblas/views/structured_view.hpp"

// Views of the same storage, read another way. Nothing is copied.

namespace gblas {

template <in_matrix M>
detail::view_t<M> transposed(M&& a) {
  return {detail::data_of(a.view()), detail::transpose(a.view().shape())};
}

/// For real elements, the operand as it is.
template <detail::dense Operand>
detail::view_t<Operand> conjugated(Operand&& operand) {
  auto shape = operand.view().shape();
  shape.conjugated = !shape.conjugated;
  return {detail::data_of(operand.view()), shape};
}

template <class View>
batch_view<View> transposed(const batch_view<View>& batch) {
  return {transposed(batch.base()), batch.items()};
}

template <class View>
batch_view<View> conjugated(const batch_view<View>& batch) {
  return {conjugated(batch.base()), batch.items()};
}

/// The conjugate transpose.
template <in_matrices M>
detail::view_t<M> adjoint(M&& a) {
  return conjugated(transposed(a));
}

template <class T, detail::structure Structure, detail::packing Packing>
structured_view<T, Structure, Packing> transposed(const structured_view<T, Structure, Packing>& a) {
  return {detail::data_of(a), detail::transpose(a.shape())};
}

template <class T, detail::structure Structure, detail::packing Packing>
structured_view<T, Structure, Packing> conjugated(const structured_view<T, Structure, Packing>& a) {
  detail::structured_shape shape = a.shape();
  shape.whole.conjugated = complex_element<T> && !shape.whole.conjugated;
  return {detail::data_of(a), shape};
}

template <class T, detail::structure Structure, detail::packing Packing>
structured_view<T, Structure, Packing> adjoint(const structured_view<T, Structure, Packing>& a) {
  return conjugated(transposed(a));
}

template <class T, detail::structure Structure>
auto adjoint(const batch_view<structured_view<T, Structure, detail::packing::full>>& a) {
  return conjugated(transposed(a));
}

/// The elements from last to first.
template <in_vector V>
detail::view_t<V> reversed(V&& x) {
  vector_shape shape = x.view().shape();
  if (shape.size > 0)
    shape.offset =
        detail::start_of_part("reversed", detail::advance(shape.offset, shape.size - 1, shape.stride));
  shape.stride = detail::saturating_multiply(shape.stride, -1);
  return {detail::data_of(x.view()), shape};
}

}  // namespace gblas
