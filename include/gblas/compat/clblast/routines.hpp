#pragma once

#include <array>
#include <vector>

#include "gblas/compat/clblast/call.hpp"
#include "gblas/compat/common/level1.hpp"
#include "gblas/compat/common/level3.hpp"
#include "gblas/compat/common/queue_access.hpp"
#include "gblas/core/element.hpp"
#include "gblas/core/integer.hpp"
#include "gblas/gblas.hpp"

// CLBlast's gemm, and its extensions other than the convolutions.
namespace gblas::detail::compat {

template <class T>
void gemm(clblast_call& in) {
  const product<T> p{in};
  in.run(0, [&](queue& q) {
    gblas::gemm(q, p.alpha, p.turn_a(p.a.template matrix<T>()), p.turn_b(p.b.template matrix<T>()), p.beta,
                p.c.template matrix<T>());
  });
}

template <class T>
void sum(clblast_call& in) {
  const int64_t n = in.count();
  const operand& total = in.result(sizeof(T), complex_element<T>);
  const operand& x = in.vector<T>('X', n, use::read);
  in.run(0, [&](queue& q) { gblas::sum(q, x.vector<T>(), total.scalar<T>()); });
}

template <class T>
void had(clblast_call& in) {
  const int64_t n = in.count();
  const auto alpha = in.scalar<T>();
  const operand& x = in.vector<T>('X', n, use::read);
  const operand& y = in.vector<T>('Y', n, use::read);
  const auto beta = in.scalar<T>();
  const operand& z = in.vector<T>('Z', n, use::updated);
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

template <class T>
void listed_axpy(clblast_call& in) {
  in.expect_batch(clblast_call::batching::listed);
  const int64_t n = in.count();
  const auto alphas = in.list<T>();
  const operand& x = in.vector<T>('X', n, use::read);
  const operand& y = in.vector<T>('Y', n, use::updated);
  in.run(0, [&](queue& q) {
    gblas::axpy(q, per_item(in.due(alphas)), in.due(x, x.vector<T>()), in.due(y, y.vector<T>()));
  });
}

/// GemmBatched lets a factor's lines overlap, as the windows of a signal do. Such a factor is spread out in
/// `room`.
template <class T>
batch_view<matrix_view<T>> listed_factor(queue& q, clblast_call& in, const operand& a, transposition turn,
                                         cl::Buffer& room) {
  const int64_t length = line_length(a.cells);
  const int64_t lines = line_count(a.cells);
  if (a.cells.ld >= length) return in.due(a, turn(a.matrix<T>()));
  const auto first_lines =
      in.due(a, vector_view<T>{static_cast<cl_mem>(a.memory), {length, 1, a.cells.offset}});
  gblas::vector<T> spread{q, saturating_multiply(first_lines.count(), saturating_multiply(lines, length))};
  std::vector<int64_t> starts;
  for (int64_t item = 0; item < first_lines.count(); ++item) {
    for (int64_t line = 0; line < lines; ++line)
      starts.push_back(layout_of(first_lines).shift(item) + line * a.cells.ld);
  }
  gblas::fill(q, 0, spread);
  gblas::axpy(q, 1, batched(first_lines.base(), starts),
              batched(spread.view().segment(0, length), {.count = starts.size(), .step = length}));
  room = spread.buffer();
  const matrix_view<T> first{room, {.rows = a.cells.rows, .cols = a.cells.cols, .layout = a.cells.layout}};
  return batched(turn(first), {.count = first_lines.count(), .step = lines * length});
}

template <class T>
void listed_gemm(clblast_call& in) {
  in.expect_batch(clblast_call::batching::listed);
  const product_shape p{in};
  const auto alphas = in.list<T>();
  const operand& a = in.matrix<T>('A', p.order, p.turn_a, p.m, p.k, use::read);
  const operand& b = in.matrix<T>('B', p.order, p.turn_b, p.k, p.n, use::read);
  const auto betas = in.list<T>();
  const operand& c = in.matrix<T>('C', p.order, {}, p.m, p.n, use::updated);
  in.run(0, [&](queue& q) {
    std::array<cl::Buffer, 2> rooms;
    gblas::gemm(q, per_item(in.due(alphas)), listed_factor<T>(q, in, a, p.turn_a, rooms[0]),
                listed_factor<T>(q, in, b, p.turn_b, rooms[1]), per_item(in.due(betas)),
                in.due(c, c.matrix<T>()));
  });
}

template <class T>
void strided_gemm(clblast_call& in) {
  in.expect_batch(clblast_call::batching::strided);
  const product<T> p{in};
  require(in.items_of(p.c).step() != 0 || in.items_of(p.c).count() == 1, status::kInvalidDimension);
  in.run(0, [&](queue& q) {
    gblas::gemm(q, p.alpha, in.due(p.a, p.turn_a(p.a.template matrix<T>())),
                in.due(p.b, p.turn_b(p.b.template matrix<T>())), p.beta,
                in.due(p.c, p.c.template matrix<T>()));
  });
}

}  // namespace gblas::detail::compat
