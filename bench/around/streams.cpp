#include "contest.hpp"

namespace bench::around {
namespace {

template <class T>
void compare_streams_of(gblas::queue& q, const options& wanted, int64_t rows, int64_t cols) {
  using namespace gblas;
  using other = std::conditional_t<std::same_as<T, float>, half,
                                   std::conditional_t<complex_element<T>, std::complex<float>, float>>;
  const int64_t step =
      std::max({rows, cols, wanted.ld}) * std::min(rows, cols) + wanted.ld * std::max(rows, cols);
  const auto make = [&]<class Cell>(Cell) {
    vector<Cell> made{q, wanted.offset + wanted.batch * step};
    scatter(q, made);
    return made;
  };
  const vector<T> x = make(T{}), y = make(T{}), z = make(T{});
  const vector<other> converted = make(other{});
  const auto first_of = [&]<class Cell>(const vector<Cell>& cells, bool turns = false) {
    const auto order = (wanted.layout == layout::row_major) != turns ? layout::row_major : layout::col_major;
    return matrix_view<Cell>{cells.storage(), {rows, cols, wanted.ld, wanted.offset, order}};
  };
  const auto items_of = [&](const auto& cells, bool turns = false) {
    return batched(first_of(cells, turns), {wanted.batch, step});
  };
  const auto a = items_of(x), b = items_of(y), c = items_of(z), turned = items_of(y, true);
  const int64_t longest = std::max({rows, cols, wanted.batch});
  vector<compute_t<T>> sums{q, longest};
  vector<real_t<T>> sizes{q, longest};
  vector<int64_t> indices{q, longest};
  const formula gated{complex_element<T> ? "multiply(value, in0)" : "value * silu(in0)"},
      shifted{"value - in0"};
  const kernel doubling{
      "kernel void doubling(global const uint4* x, global uint4* y, long n) {"
      "  if (get_global_id(0) < n) y[get_global_id(0)] = 2 * x[get_global_id(0)]; }",
      "doubling"};

  const int64_t all_bytes = rows * cols * wanted.batch * int64_t{sizeof(T)};
  const auto bytes = static_cast<double>(all_bytes);
  const double both_types = bytes + bytes * sizeof(other) / sizeof(T);
  std::vector<entry> all{
      {detail::text("device copy, ", facts_of(detail::format_of<T>()).name, " ", rows, "x", cols), 2 * bytes,
       [&] { detail::state_of(q).stream.submit(detail::copy_command{x.storage(), z.storage(), all_bytes}); }},
      {"convert", both_types, [&] { convert(q, a, items_of(converted)); }},
      {"convert back", both_types, [&] { convert(q, items_of(converted), c); }},
      {"convert and turn", both_types, [&] { convert(q, a, items_of(converted, true)); }},
      {"copy and turn", 2 * bytes, [&] { copy(q, turned, c); }},
      {"geam", 3 * bytes, [&] { geam(q, 2, a, -1, b, c); }},
      {"geam with B turned", 3 * bytes, [&] { geam(q, 2, a, -1, turned, c); }},
      {"diagonal times a matrix", 2 * bytes,
       [&] { gemm(q, 1, diagonal_matrix(y.segment(0, rows)), a, 0, c); }},
      {"transform gated", 3 * bytes, [&] { transform(q, gated.of(b), a, c); }},
      {"transform less a column", 2 * bytes,
       [&] { transform(q, shifted.of(per_row(y.segment(0, rows))), a, c); }},
      {"kernel of one's own", 2 * bytes,
       [&] {
         launch(q, doubling, {all_bytes / 4096 + 1}, x, vector_view<T>{z.storage(), {z.size()}},
                all_bytes / 16);
       }},
      {"lange one", bytes, [&] { lange(q, norm::one, a, sizes.segment(0, wanted.batch)); }},
      {"lange frobenius", bytes, [&] { lange(q, norm::frobenius, a, sizes.segment(0, wanted.batch)); }}};
  const double item_bytes = bytes / static_cast<double>(wanted.batch);
  for (const bool by_rows : {false, true}) {
    const auto lines_of = [&](const vector<T>& cells) {
      return by_rows ? gblas::rows(first_of(cells)) : columns(first_of(cells));
    };
    const std::string of = by_rows ? " of rows" : " of columns";
    const int64_t count = by_rows ? rows : cols;
    const auto u = lines_of(x), v = lines_of(y);
    all.insert(all.end(),
               {{"dot" + of, 2 * item_bytes, [&, u, v, count] { dotc(q, u, v, sums.segment(0, count)); }},
                {"nrm2" + of, item_bytes, [&, u, count] { nrm2(q, u, sizes.segment(0, count)); }},
                {"asum" + of, item_bytes, [&, u, count] { asum(q, u, sizes.segment(0, count)); }},
                {"sum" + of, item_bytes, [&, u, count] { sum(q, u, sums.segment(0, count)); }},
                {"iamax" + of, item_bytes, [&, u, count] { iamax(q, u, indices.segment(0, count)); }}});
  }
  compare(q, wanted, "GB/s", all);
}

}  // namespace

void compare_streams(gblas::queue& q, const options& wanted, element_format type) {
  const std::vector<int64_t> of_256_mb{8192, 32768 / facts_of(type).bytes};
  for (const std::vector<int64_t>& size :
       wanted.sizes.empty() ? std::vector<std::vector<int64_t>>{of_256_mb} : wanted.sizes)
    with_type(type,
              [&]<class T>(T) { compare_streams_of<T>(q, wanted, size[0], size[size.size() > 1 ? 1 : 0]); });
}

void compare_transfers(gblas::queue& q, const options& wanted) {
  const int64_t elements = wanted.sizes.empty() ? 64 << 20 : wanted.sizes[0][0];
  const double bytes = 4 * static_cast<double>(elements);
  gblas::pinned_vector<float> pinned{q, elements};
  std::ranges::fill(pinned, 1);
  std::vector<float> pageable(pinned.size());
  gblas::vector<float> x{q, elements};
  for (const bool uploads : {true, false}) {
    std::vector<entry> all{{uploads ? "transfer up, pageable" : "transfer down, pageable", bytes,
                            [&] { uploads ? upload(q, pageable, x) : download(q, x, pageable); }},
                           {uploads ? "transfer up, pinned" : "transfer down, pinned", bytes,
                            [&] { uploads ? upload_async(q, pinned, x) : download_async(q, x, pinned); }}};
#ifdef GBLAS_BENCH_CUBLAS
    if (gblas::detail::state_of(q).facts.compute_capability > 0)
      all.insert(all.begin(), cuda_transfer(4 * pinned.size(), uploads));
#endif
    compare(q, wanted, "GB/s", all);
  }
}

}  // namespace bench::around
