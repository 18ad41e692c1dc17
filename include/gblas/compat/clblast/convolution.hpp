#pragma once

#include <algorithm>

#include "gblas/compat/clblast/call.hpp"
#include "gblas/core/integer.hpp"
#include "gblas/gblas.hpp"

// CLBlast's Im2col, Col2im and Convgemm.
namespace gblas::detail::compat {

inline convolution read_geometry(clblast_call& in) {
  const filter_mode mode = in.mode();
  convolution g{.channels = in.size(),
                .height = in.size(),
                .width = in.size(),
                .filter_height = in.width(),
                .filter_width = in.width(),
                .pad_height = in.width(),
                .pad_width = in.width(),
                .stride_height = in.width(),
                .stride_width = in.width(),
                .dilation_height = in.width(),
                .dilation_width = in.width(),
                .mode = mode};
  // One tap has no neighbour, so any dilation will do for CLBlast.
  if (g.filter_height == 1) g.dilation_height = 1;
  if (g.filter_width == 1) g.dilation_width = 1;
  return g;
}

/// Where a filter is larger than the padded image, CLBlast places it once, and it sees zeros past the image's
/// end. This is the geometry of images that hold those zeros.
inline convolution enlarged(convolution g) {
  const auto least_size = [](int64_t taps, int64_t dilation, int64_t pad) {
    return advance(advance(1, taps - 1, dilation), pad, -2);
  };
  g.height = std::max<int64_t>(g.height, least_size(g.filter_height, g.dilation_height, g.pad_height));
  g.width = std::max<int64_t>(g.width, least_size(g.filter_width, g.dilation_width, g.pad_width));
  return g;
}

inline int64_t pixel_count(const convolution& g) {
  return saturating_multiply(saturating_multiply(g.batch, g.channels),
                             saturating_multiply(g.height, g.width));
}

/// Calls `action` with the images in the enlarged geometry.
template <class T, class Action>
void on_enlarged(queue& q, const convolution& g, const operand& images, const Action& action) {
  const convolution large = enlarged(g);
  if (large.height == g.height && large.width == g.width) return action(images.vector<T>());
  // First the rows are lengthened, and then the planes.
  const int64_t planes = g.batch * g.channels;
  gblas::matrix<T> rows{q, +large.width, g.height * planes};
  gblas::vector<T> whole{q, large.images_size()};
  const matrix_view<T> given{static_cast<cl_mem>(images.memory),
                             {.rows = g.width, .cols = rows.cols(), .offset = images.cells.offset}};
  const matrix_view<T> given_in_rows = rows.view().block(0, 0, g.width, rows.cols());
  const matrix_view<T> short_planes{rows.buffer(), {.rows = large.width * g.height, .cols = planes}};
  const matrix_view<T> planes_in_whole{
      whole.buffer(), {.rows = short_planes.rows(), .cols = planes, .ld = large.width * large.height}};
  gblas::fill(q, 0, vector_view<T>{rows.buffer(), {.size = rows.rows() * rows.cols()}});
  gblas::fill(q, 0, whole);
  gblas::omatcopy(q, 1, given, given_in_rows);
  gblas::omatcopy(q, 1, short_planes, planes_in_whole);
  action(whole.view());
  if (!images.is_written()) return;
  gblas::omatcopy(q, 1, planes_in_whole, short_planes);
  gblas::omatcopy(q, 1, given_in_rows, given);
}

template <class T, bool IsAdjoint>
void windows(clblast_call& in) {
  const convolution g = read_geometry(in);
  const convolution large = enlarged(g);
  const operand& from = in.tensor<T>('A', IsAdjoint ? large.columns_size() : pixel_count(g), use::read);
  const operand& to = in.tensor<T>('B', IsAdjoint ? pixel_count(g) : large.columns_size(), use::updated);
  in.run(0, [&](queue& q) {
    on_enlarged<T>(q, g, IsAdjoint ? to : from, [&](const vector_view<T>& images) {
      IsAdjoint ? gblas::col2im(q, large, from.vector<T>(), images)
                : gblas::im2col(q, large, images, to.vector<T>());
    });
  });
}

template <class T>
void convgemm(clblast_call& in) {
  // Three buffers and their offsets follow.
  static_cast<void>(in.batch_count(6));
  convolution g = read_geometry(in);
  g.filters = in.size();
  g.batch = in.size();
  const convolution large = enlarged(g);
  const operand& images = in.tensor<T>('A', pixel_count(g), use::read);
  const operand& filters = in.tensor<T>('B', large.filters_size(), use::read);
  const operand& results = in.tensor<T>('C', large.results_size(), use::written);
  in.run(0, [&](queue& q) {
    on_enlarged<T>(q, g, images, [&](const vector_view<T>& cells) {
      gblas::convgemm(q, large, cells, filters.vector<T>(), results.vector<T>());
    });
  });
}

}  // namespace gblas::detail::compat
