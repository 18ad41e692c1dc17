#pragma once

#include "gblas/compat/clblast_call.hpp"
#include "gblas/compat/level1.hpp"
#include "gblas/compat/level3.hpp"

// The routines that CLBlast has and the BLAS lacks, and its gemm.
namespace gblas::detail::compat {

template <class T>
void gemm(clblast_call& in) {
  const product<T> p{in};
  in.run(0, [&](queue& q) {
    gblas::gemm(q, p.alpha, p.turn_a(p.a.template matrix<T>()), p.turn_b(p.b.template matrix<T>()), p.beta,
                p.c.template matrix<T>());
  });
}

/// A complex vector's sum is that of all its real and imaginary parts, as in CLBlast.
template <class T>
void sum(clblast_call& in) {
  const int64_t n = in.count();
  const operand& total = in.result(sizeof(T), false);
  const operand& x = in.vector<T>('X', n, use::read);
  in.run(0, [&](queue& q) {
    if constexpr (complex_element<T>) {
      gblas::scalar<T> parts{q};
      gblas::sum(q, x.vector<T>(), parts);
      gblas::sum(q, vector_view<real_t<T>>{parts.buffer(), {2}}, real_part_of<T>(total));
    } else {
      gblas::sum(q, x.vector<T>(), total.scalar<T>());
    }
  });
}

template <class T>
void had(clblast_call& in) {
  const int64_t n = in.count();
  const auto alpha = in.scalar<T>();
  const operand& x = in.vector<T>('X', n, use::read);
  const operand& y = in.vector<T>('Y', n, use::read);
  const auto beta = in.scalar<T>();
  const operand& z = in.vector<T>('Y', n, use::updated);
  in.run(0, [&](queue& q) { gblas::had(q, alpha, x.vector<T>(), y.vector<T>(), beta, z.vector<T>()); });
}

template <class T>
void omatcopy(clblast_call& in) {
  const layout order = in.order();
  const transposition turn = in.operation();
  const int64_t m = in.size();
  const int64_t n = in.size();
  const auto alpha = in.scalar<T>();
  const operand& a = in.matrix<T>('A', order, {}, m, n, use::read);
  const operand& b = in.matrix<T>('B', order, turn, m, n, use::written);
  in.run(0, [&](queue& q) { gblas::omatcopy(q, alpha, turn(a.matrix<T>()), b.matrix<T>()); });
}

inline convolution read_geometry(clblast_call& in) {
  const filter_mode mode = in.mode();
  return {.channels = in.size(),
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
}

template <class T, bool IsAdjoint>
void windows(clblast_call& in) {
  const convolution g = read_geometry(in);
  const vector_view<T> from = in.tensor<T>('A', IsAdjoint ? g.columns_size() : g.images_size());
  const vector_view<T> to = in.tensor<T>('B', IsAdjoint ? g.images_size() : g.columns_size());
  in.run(0, [&](queue& q) { IsAdjoint ? gblas::col2im(q, g, from, to) : gblas::im2col(q, g, from, to); });
}

template <class T>
void convgemm(clblast_call& in) {
  convolution g = read_geometry(in);
  g.filters = in.size();
  g.batch = in.size();
  const vector_view<T> images = in.tensor<T>('A', g.images_size());
  const vector_view<T> filters = in.tensor<T>('B', g.filters_size());
  const vector_view<T> results = in.tensor<T>('C', g.results_size());
  in.run(0, [&](queue& q) { gblas::convgemm(q, g, images, filters, results); });
}

template <class T>
void listed_axpy(clblast_call& in) {
  in.expect_lists();
  const int64_t n = in.count();
  const auto alphas = in.list<T>();
  const operand& x = in.vector<T>('X', n, use::read);
  const auto x_offsets = in.offsets();
  const operand& y = in.vector<T>('Y', n, use::updated);
  in.run(0, [&](queue& q) {
    gblas::axpy(q, per_item(alphas), batched(x.vector<T>(), x_offsets), batched(y.vector<T>(), in.offsets()));
  });
}

template <class T>
void listed_gemm(clblast_call& in) {
  in.expect_lists();
  const product_shape p{in};
  const auto alphas = in.list<T>();
  const operand& a = in.matrix<T>('A', p.order, p.turn_a, p.m, p.k, use::read);
  const auto a_offsets = in.offsets();
  const operand& b = in.matrix<T>('B', p.order, p.turn_b, p.k, p.n, use::read);
  const auto b_offsets = in.offsets();
  const auto betas = in.list<T>();
  const operand& c = in.matrix<T>('C', p.order, {}, p.m, p.n, use::updated);
  in.run(0, [&](queue& q) {
    gblas::gemm(q, per_item(alphas), batched(p.turn_a(a.matrix<T>()), a_offsets),
                batched(p.turn_b(b.matrix<T>()), b_offsets), per_item(betas),
                batched(c.matrix<T>(), in.offsets()));
  });
}

template <class T>
void strided_gemm(clblast_call& in) {
  const int64_t items = in.batch_count();
  const product_shape p{in};
  // The operand that the call checks is the last item.
  const auto read_batch = [&](char name, transposition turn, int64_t rows, int64_t cols) {
    operand& cells = in.matrix<T>(name, p.order, turn, rows, cols, use::read);
    const batch_shape shape{items, in.width()};
    const operand first = cells;
    cells.cells.offset = advance(first.cells.offset, items - 1, shape.step);
    return [=] { return batched(turn(first.matrix<T>()), shape); };
  };
  const auto alpha = in.scalar<T>();
  const auto a = read_batch('A', p.turn_a, p.m, p.k);
  const auto b = read_batch('B', p.turn_b, p.k, p.n);
  const auto beta = in.scalar<T>();
  const auto c = read_batch('C', {}, p.m, p.n);
  in.run(0, [&](queue& q) { gblas::gemm(q, alpha, a(), b(), beta, c()); });
}

}  // namespace gblas::detail::compat
