#pragma once

// Seeded random calls of every routine, for a paper device. There no size costs anything, and nothing is
// checked.

#include <cmath>
#include <gblas/gblas.hpp>
#include <random>

namespace test {

template <class T>
class paper_calls {
  using int64_t = std::int64_t;
  using structure = gblas::detail::structure;
  using packing = gblas::detail::packing;
  using sum = gblas::compute_t<T>;
  using real = gblas::real_t<T>;

 public:
  paper_calls(gblas::queue& q, unsigned seed)
      : q_(q), engine_(seed), cells_{{{q, 1}, {q, 1}, {q, 1}, {q, 1}}} {}

  /// Makes one call, and returns the name of its kind.
  const char* next() {
    is_plain_ = one_in(2);
    switch (below(11)) {
      case 0:
        return level1(size(1 << 28)), "level 1";
      case 1:
        return level2(size(30000), size(30000)), "level 2";
      case 2:
      case 3:
        return level3(size(10000), size(10000)), "level 3";
      case 4:
        return one_in(3) ? (convolve(), "convolution") : (sparse(), "sparse");
      case 5:
        if (one_in(8)) return solvers(size(40000), size(1500)), "solvers";
        return arrays(size(10000), size(10000)), "arrays";
      default:
        return product(), "gemm";
    }
  }

 private:
  int64_t below(int64_t count) { return static_cast<int64_t>(engine_() % static_cast<unsigned>(count)); }
  bool one_in(int count) { return below(count) == 0; }

  int64_t size(double most) {
    const auto drawn = static_cast<int64_t>(std::pow(most, static_cast<double>(engine_()) * 0x1p-32));
    return is_plain_ && drawn > 4 ? gblas::detail::round_up(drawn, 8) : drawn;
  }
  int64_t offset() { return is_plain_ ? 0 : below(9); }
  int64_t count() { return one_in(4) ? size(300) : 1; }
  [[nodiscard]] gblas::detail::memory buffer(std::size_t slot) const { return cells_[slot].storage(); }

  template <class Value = T>
  gblas::scalar_view<Value> cell(int place = 0) {
    return gblas::scalar_view<Value>{buffer(3), 2 * place * static_cast<int>(16 / sizeof(Value))};
  }
  gblas::coefficient<sum> scalar() {
    if (one_in(4)) return cell<sum>(40);
    return static_cast<double>(one_in(2) ? 2 : below(2));
  }

  template <class Value = T>
  gblas::vector_view<Value> vector(std::size_t slot, int64_t length) {
    const int64_t stride = is_plain_ ? 1 : 1 + below(2);
    const gblas::vector_view<Value> cells{buffer(slot),
                                          {.size = length, .stride = stride, .offset = offset()}};
    return one_in(4) ? conjugated(cells) : cells;
  }
  gblas::vector_view<T> flat(std::size_t slot, int64_t length) {
    return {buffer(slot), {.size = length, .offset = offset()}};
  }

  gblas::matrix_shape shape(int64_t rows, int64_t cols) {
    const auto layout = static_cast<gblas::layout>(below(2));
    return {rows,     cols,   (layout == gblas::layout::col_major ? rows : cols) + offset(),
            offset(), layout, gblas::complex_element<T> && one_in(4)};
  }
  template <class Value = T>
  gblas::matrix_view<Value> matrix(std::size_t slot, int64_t rows, int64_t cols) {
    return {buffer(slot), shape(rows, cols)};
  }

  template <structure Structure, packing Packing = packing::full>
  gblas::structured_view<T, Structure, Packing> square(std::size_t slot, int64_t side) {
    gblas::detail::structured_shape cells{
        .whole = shape(side, side), .structure = Structure, .packing = Packing};
    cells.triangle = static_cast<gblas::uplo>(below(2));
    if (Structure == structure::triangular) cells.diagonal = static_cast<gblas::diag>(below(2));
    const int64_t reach = Packing == packing::banded ? std::min(size(600), side) - 1 : side;
    const bool is_general = Structure == structure::general;
    cells.lower = is_general || cells.triangle == gblas::uplo::lower ? reach : 0;
    cells.upper = is_general || cells.triangle == gblas::uplo::upper ? reach : 0;
    if (Packing == packing::banded) cells.whole.ld = cells.lower + cells.upper + 1;
    return {buffer(slot), cells};
  }

  /// Evenly spaced, or at listed offsets.
  template <class View>
  auto items(const View& first, int64_t items_count, int64_t rows, int64_t cols) {
    const int64_t step = (rows + 8) * (cols + 8) + offset();
    std::vector<int64_t> shifts;
    for (int64_t item = items_count; item-- > 0;) shifts.push_back(item * step);
    return one_in(6) ? batched(first, shifts) : batched(first, {items_count, step});
  }

  template <class Output>
  gblas::gemm_options<Output> options(int64_t rows, int64_t cols) {
    gblas::gemm_options<Output> chosen;
    if (one_in(4))
      chosen.bias =
          one_in(2) && cols > 0 ? per_column(vector<Output>(3, cols)) : per_row(vector<Output>(3, rows));
    if (gblas::real_element<T> && one_in(4)) chosen.activation = static_cast<gblas::activation>(below(5));
    if (std::same_as<T, float> && one_in(3)) chosen.math = static_cast<gblas::math>(below(3));
    return chosen;
  }

  void product() {
    if (gblas::narrow_element<T> && one_in(4)) return product_into<sum>();
    product_into<T>();
  }

  template <class Output>
  void product_into() {
    const int64_t batch = count();
    const double most = batch > 1 ? 1000 : 16000;
    const int64_t m = size(most), n = size(most), k = size(m + n < 300 && batch == 1 ? 1e6 : most);
    gemm(q_, scalar(), items(matrix(0, m, k), batch, m, k), items(matrix(1, k, n), batch, k, n), scalar(),
         items(matrix<Output>(2, m, n), batch, m, n), options<Output>(m, n));
  }

  void solvers(int64_t m, int64_t n) {
    if constexpr (!gblas::narrow_element<T>) {
      const int64_t batch = m * n < 100000 ? count() : 1, sides = size(1000), steps = std::min(m, n);
      const auto a = items(matrix(0, m, n), batch, m, n),
                 b = items(matrix(1, std::max(m, n), sides), batch, std::max(m, n), sides);
      const auto pivots = items(vector<int>(2, steps), batch, steps, 2);
      const auto statuses = vector<int>(3, batch);
      switch (below(4)) {
        case 0:
          return potrf(q_, items(square<structure::hermitian>(0, n), batch, n, n), statuses);
        case 1:
          return getrf(q_, a, pivots, statuses);
        case 2:
          return laswp(q_, pivots, b);
        default:
          return gels(q_, a, b, statuses);
      }
    }
  }

  void arrays(int64_t m, int64_t n) {
    const int64_t batch = m * n < 1000000 ? count() : 1;
    const auto a = items(matrix(0, m, n), batch, m, n), c = items(matrix(2, m, n), batch, m, n);
    const auto kind = static_cast<gblas::norm>(below(4));
    switch (below(8)) {
      case 0:
        return geam(q_, scalar(), a, scalar(), matrix(1, m, n), c);
      case 1:
        return one_in(2) ? copy(q_, a, c) : scal(q_, scalar(), c);
      case 2:
        return one_in(2) ? convert(q_, a.base(), matrix<sum>(2, m, n)) : convert(q_, matrix<sum>(0, m, n), c);
      case 3:
        return lange(q_, kind, a, gblas::vector_view<real>{buffer(3), {batch}});
      case 4:
        return dotc(q_, rows(a.base()), vector(1, n), gblas::vector_view<sum>{buffer(3), {m}});
      case 5:
        return iamax(q_, columns(a.base()), gblas::vector_view<int64_t>{buffer(3), {n}});
      case 6:
        return gemv(q_, cell<sum>() / cell<sum>(1), a.base(), vector(1, n), scalar(), vector<sum>(2, m),
                    {.bias = vector(3, m)});
      default:
        return axpy(q_, scalar(), batched(a.base(), gblas::vector_view<int64_t>{buffer(3), {batch}}), c);
    }
  }

  void level1(int64_t n) {
    const auto x = vector(0, n), y = vector(2, n);
    switch (below(8)) {
      case 0:
        return one_in(2) ? copy(q_, x, y) : swap(q_, x, y);
      case 1:
        return one_in(2) ? fill(q_, scalar(), y) : scal(q_, scalar(), y);
      case 2:
        return one_in(2) ? axpy(q_, scalar(), x, y) : axpby(q_, scalar(), x, scalar(), y);
      case 3:
        return one_in(2) ? had(q_, scalar(), x, vector(1, n), scalar(), y) : rot(q_, x, y, 0.6, 0.8);
      case 4:
        return one_in(2) ? dotc(q_, x, y, cell<sum>()) : gblas::sum(q_, x, cell<sum>());
      case 5:
        return one_in(2) ? nrm2(q_, x, cell<real>()) : asum(q_, x, cell<real>());
      case 6:
        return one_in(2) ? iamax(q_, x, cell<std::uint32_t>()) : static_cast<void>(iamin(q_, x));
      default:
        rotg(q_, cell(0), cell(1), cell<gblas::detail::cosine_t<T>>(2), cell(3));
        if constexpr (gblas::real_element<T>) rotm(q_, x, y, gblas::vector_view<sum>{buffer(3), {.size = 5}});
        if constexpr (gblas::real_element<T>) imax(q_, x, cell<std::uint32_t>());
    }
  }

  void level2(int64_t m, int64_t n) {
    constexpr structure triangular = structure::triangular, symmetric = structure::symmetric;
    const auto x = vector(1, m), y = vector(2, m);
    const int64_t batch = m * n < 100000 ? count() : 1;
    switch (below(8)) {
      case 0:
      case 1:
        return gemv(q_, scalar(), items(matrix(0, m, n), batch, m, n), items(vector(1, n), batch, n, 1),
                    scalar(), items(y, batch, m, 1));
      case 2:
        return one_in(2)
                   ? gbmv(q_, scalar(), square<structure::general, packing::banded>(0, m), x, scalar(), y)
                   : geru(q_, scalar(), x, vector(2, n), matrix(0, m, n));
      case 3:
        return one_in(2) ? symv(q_, scalar(), square<symmetric>(0, m), x, scalar(), y)
                         : syr2(q_, scalar(), x, y, square<symmetric>(0, m));
      case 4:
        return one_in(2) ? trmv(q_, square<triangular>(0, m), y) : trsv(q_, square<triangular>(0, m), y);
      case 5:
        return one_in(2) ? tbmv(q_, square<triangular, packing::banded>(0, m), y)
                         : tbsv(q_, square<triangular, packing::banded>(0, m), y);
      case 6:
        return one_in(2) ? tpmv(q_, square<triangular, packing::packed>(0, m), y)
                         : tpsv(q_, square<triangular, packing::packed>(0, m), y);
      default:
        hbmv(q_, scalar(), square<structure::hermitian, packing::banded>(0, m), x, scalar(), y);
        hpmv(q_, scalar(), square<structure::hermitian, packing::packed>(0, m), x, scalar(), y);
        hpr(q_, 2, x, square<structure::hermitian, packing::packed>(0, m));
    }
  }

  void level3(int64_t m, int64_t n) {
    const auto triangle = square<structure::triangular>(0, m);
    const auto b = matrix(1, m, n), c = matrix(2, m, n);
    const int64_t batch = m < 300 && n < 300 ? count() : 1;
    switch (below(7)) {
      case 0:
        return one_in(2) ? symm(q_, scalar(), square<structure::symmetric>(0, m), b, scalar(), c)
                         : hemm(q_, scalar(), b, square<structure::hermitian>(0, n), scalar(), c);
      case 1:
        return one_in(2) ? syrk(q_, scalar(), b, scalar(), square<structure::symmetric>(0, m))
                         : her2k(q_, scalar(), b, c, 1, square<structure::hermitian>(0, m));
      case 2:
        return gemmt(q_, scalar(), b, transposed(c), scalar(), square<structure::symmetric>(0, m));
      case 3:
        return one_in(2) ? trmm(q_, scalar(), triangle, c) : trmm(q_, scalar(), transposed(c), triangle);
      case 4:
        return trsm(q_, scalar(), items(triangle, batch, m, m), items(c, batch, m, n));
      case 5:
        return trtri(q_, items(triangle, batch, m, m));
      default:
        return omatcopy(q_, scalar(), b, c);
    }
  }

  void convolve() {
    const gblas::convolution g{.batch = size(32),
                               .channels = size(512),
                               .height = 40 + size(200),
                               .width = 40 + size(200),
                               .filters = size(512),
                               .filter_height = size(32),
                               .filter_width = size(8)};
    if (!one_in(4))
      return convgemm(q_, g, flat(0, g.images_size()), flat(1, g.filters_size()), flat(2, g.results_size()));
    if (g.columns_size() > 1 << 30) return;
    im2col(q_, g, flat(0, g.images_size()), flat(2, g.columns_size()));
    col2im(q_, g, flat(2, g.columns_size()), flat(0, g.images_size()));
  }

  void sparse() {
    if constexpr (!gblas::narrow_element<T>) {
      namespace sparse = gblas::sparse;
      const int64_t side = size(100000), width = size(100);
      const sparse::shape size{side,
                               side,
                               side * width,
                               0,
                               one_in(2) ? structure::general : static_cast<structure>(below(4)),
                               gblas::uplo::lower,
                               one_in(2)};
      const auto with_widths = [&]<class Offset, class Index>(Offset, Index) {
        // Every format and width goes on in one type of view.
        using any_view = sparse::csr_view<T>;
        const auto cells = buffer(0);
        switch (below(4)) {
          case 0:
            return any_view{sparse::csr_view<T, Offset, Index>{size, cells, cells, cells}.erased()};
          case 1:
            return any_view{sparse::coo_view<T, Index>{size, cells, cells, cells}.erased()};
          case 2:
            return any_view{sparse::ell_view<T, Index>{
                {side, side, width, 0, size.structure, size.triangle, size.sorted}, cells, cells}
                                .erased()};
          default:
            return any_view{
                sparse::bsr_view<T, Offset, Index>{{side, side, side * width, 2, 2}, cells, cells, cells}
                    .erased()};
        }
      };
      auto a = one_in(3)   ? with_widths(0, 0)
               : one_in(2) ? with_widths(int64_t{}, 0)
                           : with_widths(int64_t{}, int64_t{});
      if (one_in(4)) a = transposed(a);
      const int64_t columns = 1 + below(70);
      static_cast<void>(check(q_, a));
      multiply(q_, scalar(), a, vector(1, a.cols()), scalar(), vector(2, a.rows()));
      multiply(q_, scalar(), a, matrix(1, a.cols(), columns), scalar(), matrix(2, a.rows(), columns));
      sparse::diagonal(q_, a, vector(2, a.rows()));
      // A plan takes the host's time for each row.
      if (side > 2000) return;
      const sparse::plan planned{q_, a, {.caches_values = one_in(2)}};
      multiply(q_, scalar(), planned, vector(1, a.cols()), scalar(), vector(2, a.rows()));
      multiply(q_, scalar(), planned, matrix(1, a.cols(), columns), scalar(), matrix(2, a.rows(), columns));
      if (size.structure == structure::triangular && a.rows() == side)
        solve(q_, scalar(), planned, vector(1, side), vector(2, side),
              {.report = gblas::scalar_view<sparse::report>{buffer(3)}});
    }
  }

  gblas::queue& q_;
  std::mt19937 engine_;
  std::array<gblas::vector<std::byte>, 4> cells_;
  /// Operands are aligned and tight.
  bool is_plain_ = false;
};

}  // namespace test
