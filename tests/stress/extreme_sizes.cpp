// Views with sizes, strides and offsets up to 2^63. The sanitizers watch the host's arithmetic; no kernel is
// built.

#include <functional>
#include <random>

#include "support/catch.hpp"
#include "support/device.hpp"

using namespace gblas;

namespace {

__extension__ using exact = __int128;

constexpr std::int64_t largest = std::numeric_limits<std::int64_t>::max();
constexpr std::int64_t buffer_cells = 1024;

/// Draws operands, and works out in 128 bits whether they all lie in their buffers.
class extreme_operands {
 public:
  explicit extreme_operands(queue& q) {
    for (int count = 0; count < 5; ++count) buffers_.emplace_back(q, buffer_cells);
  }

  void start(unsigned seed) {
    engine_.seed(seed);
    next_buffer_ = 0;
    all_fit = true;
    drawn.clear();
  }

  /// Mostly small, so that a call often has just one extreme number.
  std::int64_t size() {
    constexpr std::array<std::int64_t, 9> extremes{largest,     largest - 1,     largest / 2 + 1,
                                                   largest / 3, 1LL << 57,       1LL << 32,
                                                   1LL << 31,   (1LL << 29) - 1, 3037000500};
    return noted(one_in(5) ? extremes[engine_() % extremes.size()]
                           : static_cast<std::int64_t>(engine_() % 4));
  }
  std::int64_t distance() {
    if (one_in(30)) return noted(-largest - 1);
    return one_in(4) ? noted(-size()) : size();
  }
  bool one_in(unsigned count) { return engine_() % count == 0; }
  uplo triangle() { return one_in(2) ? uplo::lower : uplo::upper; }
  auto buffer() { return buffers_[next_buffer_++ % buffers_.size()].storage(); }

  vector_view<float> vector(std::int64_t length) {
    const vector_view<float> x{buffer(), {length, one_in(2) ? 1 : distance(), size()}};
    lowest_ = highest_ = x.offset();
    is_empty_ = false;
    extend(length, x.stride());
    return one_in(4) ? reversed(x) : x;
  }

  matrix_view<float> matrix(std::int64_t rows, std::int64_t cols) {
    const bool by_rows = one_in(2);
    const matrix_view<float> a{
        buffer(),
        {rows, cols, one_in(2) ? 0 : size(), size(), by_rows ? layout::row_major : layout::col_major}};
    lowest_ = highest_ = a.offset();
    is_empty_ = false;
    extend(rows, by_rows ? a.ld() : 1);
    extend(cols, by_rows ? 1 : a.ld());
    return a;
  }

  /// Of the view that was drawn last.
  template <class View>
  batch_view<View> batch(const View& first, std::int64_t count) {
    if (count > 3 || one_in(2)) {
      const std::int64_t step = distance();
      extend(count, step);
      return batched(first, {count, step});
    }
    std::vector<std::int64_t> shifts(static_cast<std::size_t>(count));
    for (std::int64_t& shift : shifts) shift = distance();
    is_empty_ = is_empty_ || shifts.empty();
    lowest_ += shifts.empty() ? 0 : *std::min_element(shifts.begin(), shifts.end());
    highest_ += shifts.empty() ? 0 : *std::max_element(shifts.begin(), shifts.end());
    return batched(first, shifts);
  }

  /// The call will use every cell of the operand that was drawn last.
  template <class Operand>
  Operand used(const Operand& operand) {
    all_fit = all_fit && (is_empty_ || (lowest_ >= 0 && highest_ < buffer_cells));
    return operand;
  }
  vector_view<float> x(std::int64_t length) { return used(vector(length)); }
  matrix_view<float> a(std::int64_t rows, std::int64_t cols) { return used(matrix(rows, cols)); }

  bool all_fit = true;
  std::string drawn;

 private:
  std::int64_t noted(std::int64_t number) {
    drawn += " " + std::to_string(number);
    return number;
  }

  void extend(std::int64_t count, std::int64_t step) {
    is_empty_ = is_empty_ || count == 0;
    // Three such terms must fit 128 bits.
    const exact reach = std::clamp(exact{count - 1} * step, -(exact{1} << 100), exact{1} << 100);
    (reach < 0 ? lowest_ : highest_) += reach;
  }

  std::vector<gblas::vector<float>> buffers_;
  std::mt19937 engine_;
  std::size_t next_buffer_ = 0;
  exact lowest_ = 0;
  exact highest_ = 0;
  bool is_empty_ = false;
};

constexpr int dense_calls = 23;

void dense_call(queue& q, extreme_operands& draw, int which) {
  const std::int64_t m = draw.size(), n = draw.size(), k = draw.size(), count = draw.size();
  const auto packed_cells = [&] { return vector_view<float>{draw.buffer(), {largest, 1, draw.size()}}; };
  const auto band_cells = [&] { return draw.matrix(draw.one_in(2) ? largest : draw.size(), n); };
  switch (which) {
    case 0:
      return axpy(q, 2, draw.x(n), draw.x(n));
    case 1:
      return axpy(q, 2, draw.used(draw.batch(draw.vector(n), count)),
                  draw.used(draw.batch(draw.vector(n), count)));
    case 2:
      return dot(q, draw.x(n), draw.x(n), scalar_view<float>{draw.buffer(), draw.size()});
    case 3:
      return rot(q, draw.x(n), draw.x(n), scalar_view<float>{draw.buffer(), draw.size()}, 1);
    case 4:
      return gemv(q, 1, draw.a(m, n), draw.x(n), 2, draw.x(m));
    case 5:
      return gemv(q, per_item(draw.x(count)), draw.used(draw.batch(draw.matrix(m, n), count)), draw.x(n), 2,
                  draw.used(draw.batch(draw.vector(m), count)));
    case 6:
      return gbmv(q, 1, banded(band_cells(), {m, n, draw.size(), draw.size()}), draw.x(n), 2, draw.x(m));
    case 7:
      return sbmv(q, 1, banded_symmetric(band_cells(), k, draw.triangle()), draw.x(n), 2, draw.x(n));
    case 8:
      return tbsv(q, banded_triangular(band_cells(), k, draw.triangle()), draw.x(n));
    case 9:
      return tpmv(q, packed_triangular(packed_cells(), n, draw.triangle()), draw.x(n));
    case 10:
      return spr(q, 1, draw.x(n), packed_symmetric(packed_cells(), n, draw.triangle()));
    case 11:
      return trsv(q, triangular(draw.a(n, n), draw.triangle()), draw.x(n));
    case 12:
      return ger(q, 1, draw.x(m), draw.x(n), draw.a(m, n));
    case 13:
      return gemm(q, 1, draw.a(m, k), draw.a(k, n), 2, draw.a(m, n), {.bias = per_row(draw.x(m))});
    case 14:
      return gemm(q, 1, draw.used(draw.batch(draw.matrix(m, k), count)), draw.a(k, n), 2,
                  draw.used(draw.batch(draw.matrix(m, n), count)));
    case 15:
      return symm(q, 1, symmetric(draw.a(m, m), draw.triangle()), draw.a(m, n), 2, draw.a(m, n));
    case 16:
      return syr2k(q, 1, draw.a(n, k), draw.a(n, k), 2, symmetric(draw.a(n, n), draw.triangle()));
    case 17:
      return trsm(q, 1, triangular(draw.a(m, m), draw.triangle()),
                  draw.used(draw.batch(draw.matrix(m, n), count)));
    case 18:
      return trmm(q, 1, draw.a(m, n), triangular(draw.a(n, n), draw.triangle()));
    case 19:
      return trtri(q, draw.used(draw.batch(triangular(draw.matrix(n, n), draw.triangle()), count)));
    case 20:
      return omatcopy(q, 2, draw.a(m, n), draw.a(m, n));
    case 21:
      return upload(q, std::vector<float>(static_cast<std::size_t>(m % 4 * (n % 4))), draw.a(m, n));
    default:
      return download(q, draw.x(n), std::vector<float>(static_cast<std::size_t>(n % 4)));
  }
}

void solver_call(queue& q, extreme_operands& draw, int which) {
  const std::int64_t m = draw.size(), n = draw.size(), k = draw.size(), count = draw.size();
  const auto as_indices = [](const vector_view<float>& x) {
    return vector_view<int>{detail::data_of(x), x.shape()};
  };
  const auto items = [&](std::int64_t rows, std::int64_t cols) {
    return draw.used(draw.batch(draw.matrix(rows, cols), count));
  };
  switch (which) {
    case 0:
      return potrf(q, draw.used(draw.batch(symmetric(draw.matrix(n, n), draw.triangle()), count)),
                   as_indices(draw.x(count)));
    case 1:
      return static_cast<void>(getrf(q, draw.a(m, n), as_indices(draw.x(std::min(m, n)))));
    case 2:
      return getrs(q, draw.a(n, n), as_indices(draw.x(n)), items(n, k));
    case 3:
      return gemm(q, 2, reflectors(draw.a(m, 1), draw.x(1)), draw.a(m, k), 2, items(m, k));
    default:
      return static_cast<void>(gels(q, draw.a(m, n), draw.a(std::max(m, n), k)));
  }
}

void convolution_call(queue& q, extreme_operands& draw, int which) {
  const auto positive = [&] { return draw.one_in(3) ? draw.size() : 1; };
  const convolution g{draw.size(), draw.size(), draw.size(), draw.size(), draw.size(), positive(), positive(),
                      draw.size(), draw.size(), positive(),  positive(),  positive(),  positive()};
  if (which == 0) return im2col(q, g, draw.x(g.images_size()), draw.x(g.columns_size()));
  if (which == 1) return col2im(q, g, draw.x(g.columns_size()), draw.x(g.images_size()));
  convgemm(q, g, draw.x(g.images_size()), draw.x(g.filters_size()), draw.x(g.results_size()));
}

void sparse_call(queue& q, extreme_operands& draw, int which) {
  using index = std::int64_t;
  const index m = draw.size(), n = draw.size(), entries = draw.size();
  const auto cells = draw.buffer();
  const auto use = [&](const auto& a) {
    static_cast<void>(sparse::check_scratch_bytes(q, a));
    const index width = draw.size();
    if (draw.one_in(3)) return sparse::check(q, a, scalar_view<sparse::report>{draw.buffer(), draw.size()});
    if (draw.one_in(2)) return multiply(q, 1, a, draw.x(a.cols()), 2, draw.x(a.rows()));
    multiply(q, 1, a, draw.a(a.cols(), width), 2, draw.a(a.rows(), width));
  };
  const sparse::shape shape{.rows = m, .cols = n, .nnz = entries, .sorted = draw.one_in(2)};
  if (which == 0) return use(sparse::csr_view<float>{shape, cells, cells, cells});
  if (which == 1) return use(sparse::csc_view<float, index>{shape, cells, cells, cells});
  if (which == 2) return use(sparse::coo_view<float, index>{shape, cells, cells, cells});
  if (which == 3) return use(sparse::ell_view<float, index>{{m, n, entries}, cells, cells});
  use(sparse::bsr_view<float, index>{{m, n, entries, draw.size(), draw.size()}, cells, cells, cells});
}

/// Each kind of call is often carried out and often refused, and never carried out past a buffer's end.
void try_extremes(void (*call)(queue&, extreme_operands&, int), int kinds) {
  for (const test::shapes shapes : {test::shapes::cpu, test::shapes::gpu}) {
    queue q = test::make_queue();
    test::use_shapes(q, shapes);
    extreme_operands draw{q};
    for (int which = 0; which < kinds; ++which) {
      int carried_out = 0, refused = 0;
      for (unsigned seed = 0; seed < 1000; ++seed) {
        draw.start(seed);
        try {
          detail::kernels_wanted_by(detail::state_of(q), [&] { call(q, draw, which); });
          ++carried_out;
          if (!draw.all_fit) FAIL("call " << which << " was carried out with" << draw.drawn);
        } catch (const invalid_argument&) {
          ++refused;
        } catch (const unsupported&) {
          ++refused;
        }
      }
      INFO("call " << which);
      CHECK(std::min(carried_out, refused) > 10);
    }
  }
}

}  // namespace

TEST_CASE("dense routines refuse extreme views, or compute with them safely", "[stress]") {
  try_extremes(dense_call, dense_calls);
}

TEST_CASE("solvers refuse extreme views, or compute with them safely", "[stress]") {
  try_extremes(solver_call, 5);
}

TEST_CASE("convolutions refuse extreme shapes, or compute with them safely", "[stress]") {
  try_extremes(convolution_call, 3);
}

TEST_CASE("sparse routines refuse extreme sizes, or compute with them safely", "[stress]") {
  try_extremes(sparse_call, 5);
}

TEST_CASE("a part of an extreme view lies where exact arithmetic says, or is refused", "[stress]") {
  queue q = test::make_queue();
  extreme_operands draw{q};
  int made = 0;
  for (unsigned seed = 0; seed < 5000; ++seed) {
    draw.start(seed);
    const std::int64_t i = draw.size(), j = draw.size();
    const vector_view<float> x{cl_mem{}, {std::max(draw.size(), i), draw.distance(), draw.size()}};
    const matrix_view<float> a{cl_mem{},
                               {std::max(draw.size(), i), std::max(draw.size(), j), 0, draw.size()}};
    const auto expect = [&](exact offset, const std::function<std::int64_t()>& part) {
      std::optional<std::int64_t> found;
      test::thrown<invalid_argument>([&] { found = part(); });
      made += found ? 1 : 0;
      if (found && *found != offset) FAIL("a part is at " << *found << " with" << draw.drawn);
    };
    expect(x.offset() + exact{i} * x.stride(), [&] { return x.segment(i, 1).offset(); });
    expect(x.offset() + exact{x.size() - 1 - j} * x.stride(),
           [&] { return reversed(x).segment(j, 1).offset(); });
    expect(a.offset() + exact{j} * a.ld() + i, [&] { return a.block(i, j, 1, 1).offset(); });
    expect(a.offset() + exact{j} * a.ld() + i, [&] { return a.row(i).segment(j, 1).offset(); });
    expect(a.offset() + exact{j} * a.ld() + j, [&] { return a.diagonal().segment(j, 1).offset(); });
  }
  CHECK(made > 2000);
}

TEST_CASE("sizes that overflow are refused by name", "[stress]") {
  queue q = test::make_queue();
  const matrix_view<float> cells{cl_mem{}, {largest, 1}};
  CHECK_INVALID(banded(cells, {.lower = largest, .upper = largest}),
                "banded: the band is so wide that its diagonals overflow 64 bits");
  CHECK_INVALID(packed_symmetric(cells.col(0), 1LL << 32, uplo::lower),
                "packed_symmetric: the elements of a 4294967296x4294967296 triangle overflow 64 bits");
  CHECK_INVALID(reversed(vector_view<float>(cl_mem{}, {3, largest / 2 + 1})),
                "reversed: the view is so large that its offsets overflow 64 bits");
  CHECK_INVALID((convolution{.batch = largest / 2, .height = 2, .width = 2}.images_size()),
                "convolution: a tensor is so large that its size overflows 64 bits");
  CHECK(test::contains(test::thrown<invalid_argument>([&] { matrix<float>{q, 1LL << 32, 1LL << 32}; }),
                       "too large an allocation"));
  CHECK(test::contains(
      test::thrown<invalid_argument>([&] { sparse::csr_matrix<float, std::int64_t>{q, {largest, 1, 0}}; }),
      "too many rows"));
  // A factor without elements may lie anywhere.
  matrix<float> c{q, 2, 1};
  const matrix_view<float> nowhere{cl_mem{}, {2, 0, largest, 3}};
  detail::kernels_wanted_by(detail::state_of(q), [&] {
    gemm(q, 1, batched(nowhere, std::array{largest}), transposed(nowhere.block(0, 0, 1, 0)), 2,
         batched(c, {1, largest}));
  });
  CHECK_INVALID(get_parameters<float>(q, kernel_family::gemm, {1 << 30, 1 << 30, 1}),
                "the size 1073741824x1073741824x1 is out of range");
  for (const test::shapes shapes : {test::shapes::cpu, test::shapes::gpu}) {
    test::use_shapes(q, shapes);
    for (const problem_size& size :
         {problem_size{1 << 28, 1 << 28, 1 << 28}, problem_size{(1LL << 31) - 1, 1 << 26, 1},
          problem_size{1, 1 << 26, (1LL << 31) - 1}})
      CHECK(get_parameters<std::complex<float>>(q, kernel_family::gemm, size).at("tile_m") > 0);
  }
}
