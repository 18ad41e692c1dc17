#include "gemm_edges.hpp"

#include "catch.hpp"

namespace test {

using namespace gblas;
using detail::gemm_tile;

gemm_case stored_as(int variant, gemm_case product) {
  const auto place = [](storage& how, bool is_row_major, bool is_aligned, std::int64_t rows,
                        std::int64_t cols) {
    how.layout = is_row_major ? layout::row_major : layout::col_major;
    how.offset = is_aligned ? 8 : 3;
    how.gap = is_aligned ? 8 - (is_row_major ? cols : rows) % 8 : 1;
    how.conjugated = is_row_major;
  };
  const bool a_is_aligned = variant < 2;
  const bool is_k_major = variant % 2 == 1;
  // Runs across k need whole runs up to the edge.
  if (variant == 0) product.m = detail::round_up(product.m, 8);
  if (variant == 2) product.n = detail::round_up(product.n, 4);
  place(product.a, is_k_major, a_is_aligned, product.m, product.k);
  place(product.b, !is_k_major, !a_is_aligned, product.k, product.n);
  place(product.c, false, variant == 0, product.m, product.n);
  return product;
}

void check_edges(queue& q, detail::gemm_wish wish, const gemm_tile& tile, const gemm_case& types,
                 int variant) {
  INFO("tile " << tile.m << "x" << tile.n << "x" << tile.k << ", variant " << variant);
  const auto sized = [&](std::int64_t m, std::int64_t n, std::int64_t k) {
    gemm_case product = types;
    product.m = m;
    product.n = n;
    // Shorter sums are not split into pieces.
    product.k = types.math == math::split ? k + 256 : k;
    return stored_as(variant, product);
  };
  wish.splits = 1;
  detail::state_of(q).force(wish);
  for (const int change : {-1, 0, 1}) check_gemm(q, sized(tile.m + change, tile.n + change, tile.k + change));
  check_gemm(q, sized(1, 1, 1));
  gemm_case hidden = sized(5, 3, tile.k + 2);
  hidden.alpha_is = given::on_device;
  hidden.alpha = 0;
  check_gemm(q, hidden);

  wish.split_tiles = 3;
  wish.splits = 3;
  detail::state_of(q).force(wish);
  gemm_case split = sized(tile.m + 3, 2 * tile.n - 1, 6 * tile.k - 3);
  split.beta = 0;
  check_gemm(q, split);
  gemm_case exact = sized(7, 5, 3001);
  if (types.activation <= activation::relu) exact.fill = values::small_integers;
  exact.batch = 4;
  exact.c.spacing = spacing::list;
  exact.a.spacing = static_cast<spacing>(variant);
  exact.alpha_is = given::per_item_on_host;
  check_gemm(q, exact);
}

}  // namespace test
