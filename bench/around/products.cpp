#include <numeric>
#include <random>

#include "contest.hpp"

namespace bench::around {

using gblas::half, gblas::layout, gblas::matrix;

void compare_formulas(gblas::queue& q, const options& wanted) {
  const int64_t side = wanted.sizes.empty() ? 4096 : wanted.sizes[0][0];
  const auto make = [&] {
    matrix<half> made{q, side, side, wanted.layout};
    scatter(q, made);
    return made;
  };
  const matrix<half> a = make(), b = make(), gates = make();
  matrix<half> c = make();
  const double flops = 2 * std::pow(static_cast<double>(side), 3);
  std::vector<entry> all{
      {gblas::detail::text("plain gemm, f16 ", side), flops, [&] { gemm(q, 1, a, b, 0, c); }}};
  for (const char* const expression : {"value + in0", "value * silu(in0)", "gelu(value) * in0"}) {
    all.push_back(
        {std::string{"epilogue "} + expression, flops, [&, function = gblas::formula{expression}.of(gates)] {
           gemm(q, 1, a, b, 0, c, {.epilogue = function});
         }});
  }
  compare(q, wanted, "GFLOP/s", all);
}

void compare_lists(gblas::queue& q, const options& wanted) {
  const int side = wanted.sizes.empty() ? 4096 : static_cast<int>(wanted.sizes[0][0]);
  std::mt19937 engine{static_cast<unsigned>(wanted.seed)};
  std::vector<int> row_counts(wanted.batch > 1 ? static_cast<std::size_t>(wanted.batch) : 64);
  for (int& count : row_counts) count = 16 + static_cast<int>(engine() % 497);
  const int all_rows = std::accumulate(row_counts.begin(), row_counts.end(), 0);
  matrix<half> tokens{q, all_rows, side, layout::row_major}, results{q, all_rows, side, layout::row_major};
  matrix<half> weights{q, side * std::ssize(row_counts), side, layout::row_major};
  scatter(q, tokens);
  scatter(q, weights);
  for (const bool transposes : {false, true}) {
    std::vector<gblas::matrix_view<half>> xs, ws, ys;
    int64_t first = 0;
    for (const int count : row_counts) {
      const auto expert = weights.block(side * std::ssize(ws), 0, side, side);
      xs.push_back(tokens.block(first, 0, count, side));
      ws.push_back(transposes ? transposed(expert) : expert);
      ys.push_back(results.block(first, 0, count, side));
      first += count;
    }
    const auto one_by_one = [&] {
      for (std::size_t next = 0; next < xs.size(); ++next) gemm(q, 1, xs[next], ws[next], 0, ys[next]);
    };
    const double flops = 2.0 * all_rows * side * side;
    std::vector<entry> all{
        {"list as single products", flops, one_by_one},
        {gblas::detail::text("list of ", xs.size(), " by ", side, transposes ? ", NT" : ", NN"), flops,
         [&] { gemm(q, 1, xs, ws, 0, ys); }}};
#ifdef GBLAS_BENCH_CUBLAS
    if (gblas::detail::state_of(q).facts.compute_capability > 0) {
      all.insert(all.begin(),
                 cublas_grouped(row_counts, side, side, transposes, download(q, tokens), download(q, ws[0])));
      all[0].work = flops;
    }
#endif
    compare(q, wanted, "GFLOP/s", all);
  }
}

}  // namespace bench::around
