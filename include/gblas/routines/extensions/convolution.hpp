#pragma once

#include "gblas/core/convolution.hpp"
#include "gblas/routines/common/interface.hpp"
#include "gblas/routines/level3/gemm.hpp"
#include "gblas/runtime/owners.hpp"

// Tensors are contiguous vectors: images are NCHW, filters KCHW, results NKHW, and columns N x C x taps x
// output pixels. Each throws invalid_argument if the geometry is impossible, a size does not match it, or the
// output overlaps an input.

namespace gblas {

/// Element k is added to all of filter k's results.
template <in_vector V>
bias<detail::value_t<V>> per_filter(const V& values) {
  return per_row(values);
}

template <class T>
auto per_filter(vector<T>&& values GBLAS_LIFETIMEBOUND) {
  return per_row(values);
}

namespace detail {

void checked_windows(std::string_view routine, queue& q, const convolution& g, bool is_adjoint,
                     const vector_operand& images, const vector_operand& columns);

void checked_convgemm(queue& q, const convolution& g, const vector_operand& images,
                      const vector_operand& filters, const vector_operand& results, bias_operand bias,
                      activation function);

}  // namespace detail

/// Copies what each tap sees of each image to `columns`, with zeros for the padding.
template <in_vector X, out_vector Y>
  requires same_element<X, Y>
void im2col(queue& q, const convolution& geometry, const X& images, Y&& columns) {
  detail::checked_windows("im2col", q, geometry, false, detail::operand(images.view()),
                          detail::operand(columns.view()));
}

/// The adjoint of im2col: adds each element of `columns` to the pixel that it would come from.
template <in_vector Y, out_vector X>
  requires same_element<X, Y>
void col2im(queue& q, const convolution& geometry, const Y& columns, X&& images) {
  detail::checked_windows("col2im", q, geometry, true, detail::operand(images.view()),
                          detail::operand(columns.view()));
}

/// Applies each filter to each image, and then the options' bias and activation. The math is always standard.
template <in_vector X, in_vector W, out_vector Y>
  requires product_elements<X, W, Y>
void convgemm(queue& q, const convolution& geometry, const X& images, const W& filters, Y&& results,
              const gemm_options_for<Y>& options = {}) {
  detail::checked_convgemm(q, geometry, detail::operand(images.view()), detail::operand(filters.view()),
                           detail::operand(results.view()), options.bias.erased(), options.activation);
}

}  // namespace gblas

#if GBLAS_HAS_BODIES
#include "gblas/drivers/window/convolve.hpp"
#include "gblas/routines/common/checks.hpp"

namespace gblas::detail {

inline const vector_operand& tensor(const call_checker& check, std::string_view name, const vector_operand& x,
                                    int64_t size) {
  check.require(x.size() == size, name, " has ", x.size(), " elements but the geometry needs ", size);
  check.require(x.shape.stride == 1 || size < 2, name, " has a stride of ", +x.shape.stride, " but needs 1");
  return x;
}

GBLAS_ENTRY void checked_windows(std::string_view routine, queue& q, const convolution& g, bool is_adjoint,
                                 const vector_operand& images, const vector_operand& columns) {
  const call_checker check{routine, state_of(q), images.format};
  check_geometry(routine, g);
  const checked_vector in_images = check.usable("images", tensor(check, "images", images, g.images_size()),
                                                is_adjoint ? access::read_write : access::read);
  const checked_vector in_columns =
      check.usable("columns", tensor(check, "columns", columns, g.columns_size()),
                   is_adjoint ? access::read : access::write);
  check.apart(is_adjoint ? "columns" : "images", in_images, is_adjoint ? "images" : "columns", in_columns);
  const int64_t pixels = g.output_height() * g.output_width();
  move_windows(state_of(q), g, is_adjoint, in_images,
               reshaped(in_columns, columns.size() / pixels, pixels, layout::row_major));
}

GBLAS_ENTRY void checked_convgemm(queue& q, const convolution& g, const vector_operand& images,
                                  const vector_operand& filters, const vector_operand& results,
                                  bias_operand bias, activation function) {
  const call_checker check{"convgemm", state_of(q), images.format};
  check_geometry("convgemm", g);
  const checked_vector out =
      check.output("results", tensor(check, "results", results, g.results_size()), access::write);
  const checked_vector in =
      check.input("images", tensor(check, "images", images, g.images_size()), "results", out);
  const checked_vector weights =
      check.input("filters", tensor(check, "filters", filters, g.filters_size()), "results", out);
  check_activation(check, function, results.format);
  if (bias.along != bias_axis::none) {
    check.require(bias.along == bias_axis::per_row, "the bias must be per_filter()");
    check.require(bias.cells.size == g.filters, "the bias has ", +bias.cells.size, " elements but there are ",
                  +g.filters, " filters");
    static_cast<void>(check.input("the bias", footprint(bias.data, bias.format, bias.cells), "results", out));
    bias.along = bias_axis::per_column;
  }
  if (out.empty()) return;
  const int64_t pixels = g.output_height() * g.output_width();
  const int64_t depth = filters.size() / g.filters;
  convolve(state_of(q), g, in,
           {{.value = 1},
            reshaped(in, pixels, depth, layout::col_major),
            reshaped(weights, depth, g.filters, layout::col_major),
            {},
            reshaped(out, pixels, g.filters, layout::col_major),
            bias,
            function,
            math::standard});
}

}  // namespace gblas::detail
#endif
