// Times the factorisations on random matrices beside NVIDIA's, and gives LAPACK's scaled residual of each.

#include <algorithm>
#include <gblas/gblas.hpp>
#include <iomanip>
#include <iostream>
#include <limits>

#include "common/contest.hpp"
#include "common/options.hpp"
#include "contest.hpp"

namespace bench::lapack {
namespace {

constexpr std::array routine_names{"potrf", "getrf", "geqrf"};

/// Uniform in [-1, 1], and with no period. Only potrf's have a larger diagonal, which makes them definite.
template <class T>
std::vector<T> random_cells(const problem& p, int64_t seed) {
  std::vector<T> cells(static_cast<std::size_t>(p.rows * p.cols * p.count));
  auto state = static_cast<std::uint64_t>(seed);
  const auto draw = [&] {
    state = state * 6364136223846793005U + 1442695040888963407U;
    return static_cast<double>(static_cast<int64_t>(state) >> 11) * 0x1p-52;
  };
  for (T& cell : cells)
    cell = gblas::detail::converted_to<T>({draw(), gblas::complex_element<T> ? draw() : 0});
  for (int64_t line = 0; p.routine == routine::potrf && line < p.cols * p.count; ++line)
    cells[static_cast<std::size_t>(line * p.rows + line % p.rows)] =
        gblas::detail::converted_to<T>(2 * std::sqrt(p.rows) + 3);
  return cells;
}

/// gblas's operands for one problem.
template <class T>
class factorisation {
 public:
  factorisation(gblas::queue& q, const problem& p, gblas::layout order, const std::vector<T>& cells)
      : q_(q),
        p_(p),
        order_(order),
        original_(q, cells),
        factors_(q, cells.size()),
        tau_(q, steps() * p.count),
        sides_(q, p.rows, p.count),
        pivots_(q, steps() * p.count),
        statuses_(q, p.count) {}

  void restore() { copy(q_, original_, factors_); }

  void factor() {
    const auto a = items(factors_);
    if (p_.routine == routine::potrf)
      potrf(q_, batched(hermitian(a.base(), gblas::uplo::lower), spacing()), statuses_);
    if (p_.routine == routine::getrf) getrf(q_, a, per_item(pivots_), statuses_);
    if (p_.routine == routine::geqrf) geqrf(q_, a, per_item(tau_));
  }

  void renew_sides() { fill(q_, 1, sides_); }

  /// For one vector an item: potrs, getrs or laswp, or the product with Q's adjoint.
  void use_factors() {
    const auto a = items(factors_);
    const auto b = batched(sides_.block(0, 0, p_.rows, 1), {p_.count, sides_.ld()});
    if (p_.routine == routine::potrf)
      potrs(q_, batched(triangular(a.base(), gblas::uplo::lower), spacing()), b);
    if (p_.routine == routine::getrf)
      p_.rows == p_.cols ? getrs(q_, a, per_item(pivots_), b) : laswp(q_, per_item(pivots_), b);
    if (p_.routine == routine::geqrf) gemm(q_, 1, adjoint(reflectors(a, per_item(tau_))), b, 0, b);
  }

  /// The worst item's |A - product of factors| / (rows |A| eps) in the 1-norm. LAPACK's tests want less
  /// than 30.
  double residual() {
    static const gblas::formula lower{"row >= col ? value : 0"}, upper{"row <= col ? value : 0"},
        strictly_lower{"row > col ? value : 0"};
    restore();
    factor();
    const gblas::math usual = q_.math();
    q_.set_math(gblas::math::standard);
    gblas::vector<T> left{q_, original_.size()}, right{q_, original_.size()}, rest{q_, original_.size()};
    copy(q_, original_, rest);
    const std::vector<double> sizes = norms(rest);
    transform(q_, p_.routine == routine::potrf ? lower : upper, items(factors_), items(right));
    if (p_.routine == routine::potrf) {
      gemm(q_, -1, items(right), adjoint(items(right)), 1, items(rest));
      transform(q_, lower, items(rest), items(rest));
    } else if (p_.routine == routine::getrf) {
      transform(q_, strictly_lower, items(factors_), items(left));
      fill(q_, 1, batched(items(left).base().diagonal(), spacing()));
      laswp(q_, per_item(pivots_), items(rest));
      gemm(q_, -1, batched(items(left).base().block(0, 0, p_.rows, steps()), spacing()),
           batched(items(right).base().block(0, 0, steps(), p_.cols), spacing()), 1, items(rest));
    } else {
      gemm(q_, 1, reflectors(items(factors_), per_item(tau_)), items(right), 0, items(right));
      axpy(q_, -1, right, rest);
    }
    q_.set_math(usual);
    double worst = 0;
    const std::vector<double> errors = norms(rest);
    for (std::size_t item = 0; item < errors.size(); ++item) {
      const double ratio = errors[item] / sizes[item];
      if (ratio > worst || std::isnan(ratio)) worst = ratio;
    }
    return worst / static_cast<double>(p_.rows) / (std::numeric_limits<gblas::real_t<T>>::epsilon() / 2);
  }

 private:
  [[nodiscard]] int64_t steps() const { return std::min(p_.rows, p_.cols); }
  [[nodiscard]] gblas::batch_shape spacing() const { return {p_.count, p_.rows * p_.cols}; }

  auto items(gblas::vector<T>& cells) const {
    return batched(
        gblas::matrix_view<T>{cells.storage(), {.rows = p_.rows, .cols = p_.cols, .layout = order_}},
        spacing());
  }

  template <class Value>
  auto per_item(gblas::vector<Value>& cells) const {
    return batched(cells.view().segment(0, steps()), {.count = p_.count, .step = steps()});
  }

  std::vector<double> norms(gblas::vector<T>& cells) {
    gblas::vector<gblas::real_t<T>> found{q_, p_.count};
    lange(q_, gblas::norm::one, items(cells), found);
    const auto values = download(q_, found);
    return {values.begin(), values.end()};
  }

  gblas::queue& q_;
  problem p_;
  gblas::layout order_;
  gblas::vector<T> original_, factors_, tau_;
  gblas::matrix<T> sides_;
  gblas::vector<std::int32_t> pivots_, statuses_;
};

template <class T>
void contest(gblas::queue& q, const options& wanted, const problem& p) {
  const std::vector<T> cells = random_cells<T>(p, wanted.seed);
  factorisation<T> ours{q, p, wanted.layout, cells};
  std::vector<contender> all{{"gblas", [&] { ours.restore(); }, [&] { ours.factor(); }}};
#ifdef GBLAS_BENCH_CUSOLVER
  if (allows(wanted.libraries, "cublas")) {
    for (const contender& peer : nvidias_ways(p, cells.data())) all.push_back(peer);
  }
#endif
  std::vector<entry> entries;
  for (const contender& one : all) {
    entries.push_back({one.name, 0, one.restore, one.wait});
    entries.push_back({one.name, 0, [&one] { one.restore(), one.factor(); }, one.wait});
  }
  const double residual = ours.residual();
  const std::vector<double> solving = seconds_in_turns(
      q, {{"", 0, [&] { ours.renew_sides(); }}, {"", 0, [&] { ours.renew_sides(), ours.use_factors(); }}},
      {.turns = 3});
  const std::vector<double> seconds = seconds_in_turns(q, entries, {.turns = 7, .seconds_a_turn = 0.005});
  const auto time_of = [&](std::size_t index) { return seconds[2 * index + 1] - seconds[2 * index]; };
  std::cout << routine_names[static_cast<std::size_t>(p.routine)] << ' ' << facts_of(p.format).name << ' '
            << p.count << " of " << p.rows << 'x' << p.cols << std::setprecision(3) << ": "
            << time_of(0) * 1e3 << " ms, residual " << residual << ", one solve "
            << (solving[1] - solving[0]) * 1e3 << " ms";
  for (std::size_t peer = 1; peer < all.size(); ++peer)
    std::cout << "; " << all[peer].name << ' ' << time_of(peer) * 1e3 << " ms, ratio "
              << time_of(peer) / time_of(0);
  std::cout << std::endl;
}

/// Without sizes: two large matrices, and three batches.
std::vector<problem> problems_of(const options& wanted, routine kind, element_format format) {
  std::vector<problem> all;
  all.reserve(wanted.sizes.size());
  for (const std::vector<int64_t>& sides : wanted.sizes)
    all.push_back({kind, format, sides[0], kind == routine::potrf ? sides[0] : sides.back(), wanted.batch});
  if (!all.empty()) return all;
  for (const auto& [order, count] : {std::pair{4096, 1}, {16384, 1}, {8, 100000}, {32, 20000}, {128, 2000}})
    all.push_back({kind, format, order, order, count});
  return all;
}

}  // namespace
}  // namespace bench::lapack

int main(int argc, char** argv) try {
  using namespace bench::lapack;
  bench::options wanted{.routine_names = "potrf getrf geqrf"};
  gblas::queue q;
  for (const std::string& argument : std::vector<std::string>(argv + 1, argv + argc)) {
    if (wanted.take(argument)) continue;
    std::cerr << "It takes gblas_bench's --routine, --size, --type, --batch, --layout, --math, --library and "
                 "--seed.\n";
    return 2;
  }
  q.set_math(wanted.math);
  std::cout << q.device_name() << (gblas::detail::is_on_cuda(q) ? ", through CUDA\n" : "\n");
  for (const bench::element_format format : wanted.types_or_float()) {
    bench::with_type(format, [&]<class T>(T) {
      if constexpr (gblas::narrow_element<T>) {
        throw std::invalid_argument{"--type: the factorisations take f32, f64, c32 and c64"};
      } else {
        for (const routine kind : {routine::potrf, routine::getrf, routine::geqrf}) {
          if (!bench::allows(wanted.routines, routine_names[static_cast<std::size_t>(kind)])) continue;
          for (const problem& p : problems_of(wanted, kind, format)) contest<T>(q, wanted, p);
        }
      }
    });
  }
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
