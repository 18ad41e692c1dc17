#pragma once

#include <algorithm>

#include "gblas/compat/common/level3.hpp"
#include "gblas/compat/common/queue_access.hpp"
#include "gblas/compat/host/host_call.hpp"
#include "gblas/core/integer.hpp"
#include "gblas/gblas.hpp"

namespace gblas::detail::compat {

/// The cells that, once `turn` is applied, are `rows` x `cols` from (`row`, `col`) on.
inline operand tile_of(operand a, transposition turn, int64_t row, int64_t col, int64_t rows, int64_t cols) {
  if (turn.transposes) return tile_of(a, {}, col, row, cols, rows);
  a.cells.offset = offset_of(a.cells, row, col);
  a.cells.rows = rows;
  a.cells.cols = cols;
  return a;
}

/// Halves the longest side of a tile that takes more than `room` elements, until none does.
inline product_shape tile_within(product_shape tile, int64_t room) {
  const auto shrinks = [&](int64_t& first, int64_t& second) {
    const bool is_too_large = (first + 3) * (second + 3) > room;
    int64_t& longer = first > second ? first : second;
    if (is_too_large) longer = ceil_div(longer, 2);
    return is_too_large;
  };
  while (shrinks(tile.m, tile.n) || shrinks(tile.m, tile.k) || shrinks(tile.k, tile.n)) {
  }
  return tile;
}

/// gemm on host pointers, in as many tiles as the device's buffers need.
template <class T>
void host_gemm(host_call& in) {
  const product<T> p{in};
  in.changes_nothing_if(keeps_output<T>(p.k == 0 ? 0 : p.alpha, p.beta));
  in.on_device(cost_of<T>(p.m, p.n, p.k), [&](staged_device& device, bool& has_written) {
    const product_shape tile = tile_within(p, device.room() / int64_t{sizeof(T)});
    for (int64_t col = 0; col < p.n; col += tile.n) {
      for (int64_t row = 0; row < p.m; row += tile.m) {
        const int64_t rows = std::min(tile.m, p.m - row);
        const int64_t cols = std::min(tile.n, p.n - col);
        const operand on_host = tile_of(p.c, {}, row, col, rows, cols);
        const operand c = device.send(2, on_host);
        int64_t done = 0;
        do {
          const int64_t depth = std::min(tile.k, p.k - done);
          const operand a = device.send(0, tile_of(p.a, p.turn_a, row, done, rows, depth));
          const operand b = device.send(1, tile_of(p.b, p.turn_b, done, col, depth, cols));
          gblas::gemm(device.queue(), p.alpha, p.turn_a(a.matrix<T>()), p.turn_b(b.matrix<T>()),
                      done == 0 ? p.beta : T{1}, c.matrix<T>());
          done += depth;
        } while (done < p.k);
        device.fetch(c, on_host, has_written);
      }
    }
  });
}

}  // namespace gblas::detail::compat
