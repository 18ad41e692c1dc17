#include "array_cases.hpp"
#include "factor_cases.hpp"

namespace test {
namespace {

using gblas::factor_status;

double epsilon_of(element_format format) { return facts_of(format).needs_fp64 ? 0x1p-52 : 0x1p-23; }

/// Pivots or statuses of either width, with a guard after each.
class test_indices {
 public:
  test_indices(const random_call& call, int64_t size, int64_t count)
      : q_(call.q),
        size_(size),
        count_(count),
        is_wide_(call.engine() % 2 == 0),
        cells_(q_, 2 * size * count + 1) {
    set([](int64_t, int64_t) { return guard; });
  }

  void set(gblas::detail::callback<int64_t(int64_t, int64_t)> value_at) {
    with_width([&]<class I>(I) {
      std::vector<I> all(static_cast<std::size_t>(cells_.size()), guard);
      for (int64_t place = 0; place < size_ * count_; ++place)
        all[static_cast<std::size_t>(2 * place + 1)] = static_cast<I>(value_at(place / size_, place % size_));
      upload(q_, all, gblas::vector_view<I>{cells_.storage(), {.size = all.size()}});
    });
  }

  /// Calls `use` with them as a batch.
  template <class Use>
  void with_batch(const Use& use) const {
    with_width([&]<class I>(I) {
      use(batched(gblas::vector_view<I>{cells_.storage(), {size_, 2, 1}},
                  {.count = count_, .step = 2 * size_}));
    });
  }

  [[nodiscard]] std::vector<int64_t> item(int64_t index) const {
    std::vector<int64_t> found;
    with_width([&]<class I>(I) {
      const std::vector<I> all =
          download(q_, gblas::vector_view<I>{cells_.storage(), {2 * size_ + 1, 1, 2 * size_ * index}});
      bool keeps_guards = true;
      for (std::size_t place = 0; place < all.size(); ++place) {
        if (place % 2 == 1) found.push_back(all[place]);
        keeps_guards = keeps_guards && (place % 2 == 1 || all[place] == guard);
      }
      REQUIRE(keeps_guards);
    });
    return found;
  }

 private:
  static constexpr int guard = -77;

  template <class Use>
  void with_width(const Use& use) const {
    is_wide_ ? use(int64_t{}) : use(std::int32_t{});
  }

  gblas::queue& q_;
  int64_t size_, count_;
  bool is_wide_;
  gblas::vector<int64_t> cells_;
};

/// `factor` takes nothing or the statuses' cells. Either way, they must be what the case asks for.
template <class Factor>
void check_statuses(const random_call& call, const factor_case& wanted, int64_t steps, const Factor& factor) {
  std::vector<int64_t> found, expected(static_cast<std::size_t>(wanted.count), -1);
  if (wanted.count > 0 && wanted.failing_column < steps) expected.back() = wanted.failing_column;
  if (call.engine() % 2 == 0) {
    for (const factor_status& status : factor()) found.push_back(status.column);
  } else {
    const test_indices cells{call, wanted.count, 1};
    cells.with_batch([&](const auto& statuses) { factor(statuses.base()); });
    found = cells.item(0);
  }
  REQUIRE(found == expected);
}

bool fails(const factor_case& wanted, int64_t item) {
  return item == wanted.count - 1 && wanted.failing_column >= 0 &&
         wanted.failing_column < std::min(wanted.rows, wanted.cols);
}

/// Uniform values. The failing line is 0: a column, or with `fails_by_row` a row.
test_matrix random_items(const random_call& call, const factor_case& wanted, bool fails_by_row = false) {
  test_matrix a = call.matrix(wanted.rows, wanted.cols, values::uniform, structure::general, wanted.count);
  a.change(call.q, [&](int64_t item, int64_t row, int64_t col, number value) {
    return fails(wanted, item) && (fails_by_row ? row : col) == wanted.failing_column ? 0
                                                                                      : value * wanted.scale;
  });
  return a;
}

test_matrix right_sides(const random_call& call, const factor_case& wanted, int64_t rows) {
  const int64_t columns = call.columns > 0         ? call.columns
                          : call.engine() % 3 == 0 ? 1
                                                   : std::min<int64_t>(call.size(), 70);
  test_matrix b = call.matrix(rows, columns, values::uniform, structure::general, wanted.count);
  b.change(call.q, [&](int64_t, int64_t, int64_t, number value) { return value * wanted.scale; });
  return b;
}

void require_product(element_format format, const host_matrix& left, const host_matrix& right,
                     const host_matrix& product) {
  REQUIRE(first_mismatch(expect_product(format, 1, left, right, 0, product), product, format, false) ==
          no_mismatch);
}

/// Each element of B - L U X is small beside that of |L| |U| |X|.
void require_solution(element_format format, const host_matrix& l, const host_matrix& u, const host_matrix& x,
                      const host_matrix& b) {
  const Eigen::MatrixXd bound = 16 * epsilon_of(format) * (l.cwiseAbs() * (u.cwiseAbs() * x.cwiseAbs()));
  REQUIRE(((b - l * (u * x)).cwiseAbs().array() <= bound.array()).all());
}

/// Each element's error is small beside the length of its column of `sizes`.
void require_columns(element_format format, const host_matrix& found, const host_matrix& expected,
                     const Eigen::MatrixXd& sizes) {
  for (int64_t col = 0; col < found.cols() && found.rows() > 0; ++col) {
    INFO("column " << col);
    REQUIRE(found.col(col).allFinite());
    REQUIRE((found - expected).col(col).cwiseAbs().maxCoeff() <=
            16 * epsilon_of(format) * sizes.col(col).stableNorm());
  }
}

host_matrix swapped(host_matrix a, const std::vector<int64_t>& pivots, bool is_backward = false) {
  for (int64_t done = 0; done < std::ssize(pivots); ++done) {
    const int64_t row = is_backward ? std::ssize(pivots) - 1 - done : done;
    const int64_t pivot = pivots[static_cast<std::size_t>(row)];
    if (pivot >= 0 && pivot < a.rows()) a.row(row).swap(a.row(pivot));
  }
  return a;
}

Eigen::VectorXcd reflector_of(const host_matrix& factors, int64_t col) {
  Eigen::VectorXcd v = factors.col(col);
  v.head(col).setZero();
  v(col) = 1;
  return v;
}

host_matrix reflected(const host_matrix& factors, const host_matrix& tau, bool is_adjoint, host_matrix c) {
  for (int64_t done = 0; done < tau.size(); ++done) {
    const int64_t col = is_adjoint ? done : tau.size() - 1 - done;
    const Eigen::VectorXcd v = reflector_of(factors, col);
    c -= v * ((is_adjoint ? std::conj(tau(col)) : tau(col)) * (v.adjoint() * c));
  }
  return c;
}

void check_product_with_q(const random_call& call, const factor_case& wanted, const test_matrix& a,
                          const test_vector& tau) {
  const bool is_on_left = call.engine() % 2 == 0, transposes = call.engine() % 2 == 0,
             conjugates = call.engine() % 2 == 0;
  const bool is_in_place = call.engine() % 3 == 0;
  const test_coefficient alpha{call.q, call.format, call.engine}, beta{call.q, call.format, call.engine};
  INFO("left " << is_on_left << ", transposed " << transposes << ", conjugated " << conjugates
               << ", in place " << is_in_place);
  const int64_t lines = std::min<int64_t>(call.column_count(), 70);
  const auto make = [&](values fill) {
    return call.matrix(is_on_left ? wanted.rows : lines, is_on_left ? lines : wanted.rows, fill,
                       structure::general, wanted.count);
  };
  test_matrix c = make(is_in_place ? values::uniform : random_call::behind(beta));
  const test_matrix old = c, b = is_in_place ? c : make(random_call::behind(alpha));
  with_lapack_type(call.format, [&]<class T>(T) {
    auto factor = reflectors(a.batch<const T>(), tau.batch<const T>());
    if (transposes) factor = transposed(factor);
    if (conjugates) factor = conjugated(factor);
    if (is_on_left) gemm(call.q, alpha.as<T>(), factor, b.batch<T>(), beta.as<T>(), c.batch<T>());
    if (!is_on_left) gemm(call.q, alpha.as<T>(), b.batch<T>(), factor, beta.as<T>(), c.batch<T>());
  });
  REQUIRE(c.fetch(call.q));
  for (int64_t item = 0; item < wanted.count; ++item) {
    const auto term = [&](const test_matrix& x, number weight) -> host_matrix {
      const host_matrix turned = is_on_left ? x.item(item) : host_matrix{x.item(item).transpose()};
      return weight == 0.0 ? host_matrix::Zero(wanted.rows, lines) : host_matrix{weight * turned};
    };
    const bool is_adjoint = transposes == is_on_left;
    const auto flipped = [&](const host_matrix& x) {
      return is_adjoint == conjugates ? x : host_matrix{x.conjugate()};
    };
    const host_matrix given = term(b, alpha.value()), kept = term(old, beta.value());
    require_columns(call.format, term(c, 1),
                    flipped(reflected(a.item(item), tau.item(item), is_adjoint, flipped(given))) + kept,
                    given.cwiseAbs() + kept.cwiseAbs());
  }
}

}  // namespace

void check_cholesky(const random_call& call, const factor_case& given) {
  const factor_case wanted{given.rows, given.rows, given.count, given.failing_column, given.scale};
  const int64_t n = wanted.rows;
  storage how = random_storage(call.engine);
  const auto triangle = static_cast<gblas::uplo>(call.engine() % 2);
  INFO("potrf of " << wanted.count << " of order " << n << ", triangle " << static_cast<int>(triangle));
  test_matrix a{call.q,
                call.format,
                n,
                n,
                wanted.count,
                how,
                values::uniform,
                call.engine,
                {structure::hermitian, packing::full, triangle}};
  // Such a matrix's eigenvalues lie within about 1.7 sqrt(n) of its diagonal.
  a.change(call.q, [&](int64_t item, int64_t row, int64_t col, number value) {
    const double shift = fails(wanted, item) && col == wanted.failing_column ? -2 : 2 * std::sqrt(n) + 3;
    return row == col ? number{(value.real() + shift) * wanted.scale, value.imag()} : value * wanted.scale;
  });
  const test_matrix original = a;
  test_matrix b = right_sides(call, wanted, n);
  const test_matrix sides = b;
  with_lapack_type(call.format, [&]<class T>(T) {
    check_statuses(call, wanted, n, [&](const auto&... statuses) {
      return potrf(call.q, a.batch_of(a.structured<T, structure::hermitian>()), statuses...);
    });
    potrs(call.q, a.batch_of(triangular(a.view<const T>(), triangle)), b.batch<T>());
  });
  REQUIRE((a.fetch(call.q) && b.fetch(call.q)));
  for (int64_t item = 0; item < wanted.count; ++item) {
    const int64_t good = fails(wanted, item) ? wanted.failing_column : n;
    const host_matrix l = a.item(item).topLeftCorner(good, good).triangularView<Eigen::Lower>();
    require_product(call.format, l, l.adjoint(), original.item(item).topLeftCorner(good, good));
    REQUIRE((l.diagonal().real().array() > 0).all());
    if (good == n) require_solution(call.format, l, l.adjoint(), b.item(item), sides.item(item));
  }
}

void check_lu(const random_call& call, const factor_case& wanted) {
  const int64_t steps = std::min(wanted.rows, wanted.cols);
  const gblas::getrs_options options{call.engine() % 2 == 0, call.engine() % 2 == 0};
  INFO("getrf of " << wanted.count << " of " << wanted.rows << "x" << wanted.cols);
  test_matrix a = random_items(call, wanted), b = right_sides(call, wanted, steps);
  const test_matrix original = a, sides = b;
  const test_indices pivots{call, steps, wanted.count};
  with_lapack_type(call.format, [&]<class T>(T) {
    pivots.with_batch([&](const auto& swaps) {
      check_statuses(call, wanted, steps, [&](const auto&... statuses) {
        return getrf(call.q, a.batch<T>(), swaps, statuses...);
      });
      if (wanted.rows == wanted.cols) getrs(call.q, a.batch<const T>(), swaps, b.batch<T>(), options);
    });
  });
  REQUIRE((a.fetch(call.q) && b.fetch(call.q)));
  for (int64_t item = 0; item < wanted.count && steps > 0; ++item) {
    const std::vector<int64_t> swaps = pivots.item(item);
    REQUIRE(std::ranges::all_of(
        swaps, [&, row = 0](int64_t pivot) mutable { return pivot >= row++ && pivot < wanted.rows; }));
    host_matrix l = a.item(item).leftCols(steps).triangularView<Eigen::UnitLower>();
    host_matrix u = a.item(item).topRows(steps).triangularView<Eigen::Upper>();
    // Complex pivots are the largest in |re| + |im|.
    REQUIRE(l.cwiseAbs().maxCoeff() <=
            (facts_of(call.format).is_complex ? std::sqrt(2.0) : 1) + 4 * epsilon_of(call.format));
    require_product(call.format, l, u, swapped(original.item(item), swaps));
    if (wanted.rows != wanted.cols || fails(wanted, item)) continue;
    l = swapped(l, swaps, true);
    if (options.conjugated)
      std::tie(l, u) = std::pair<host_matrix, host_matrix>{l.conjugate(), u.conjugate()};
    if (options.transposed)
      std::tie(l, u) = std::pair<host_matrix, host_matrix>{u.transpose(), l.transpose()};
    require_solution(call.format, l, u, b.item(item), sides.item(item));
  }
}

void check_qr(const random_call& call, const factor_case& wanted) {
  const int64_t steps = std::min(wanted.rows, wanted.cols);
  INFO("geqrf of " << wanted.count << " of " << wanted.rows << "x" << wanted.cols);
  test_matrix a = random_items(call, wanted);
  const test_matrix original = a;
  test_vector tau = call.vector(steps, values::not_a_number, wanted.count);
  with_lapack_type(call.format, [&]<class T>(T) { geqrf(call.q, a.batch<T>(), tau.batch<T>()); });
  REQUIRE((a.fetch(call.q) && tau.fetch(call.q)));
  for (int64_t item = 0; item < wanted.count; ++item) {
    const host_matrix factors = a.item(item), taus = tau.item(item),
                      r = factors.triangularView<Eigen::Upper>();
    // LAPACK's reflectors are unitary, leave a real diagonal, and take the sign that does not cancel.
    for (int64_t col = 0; col < steps; ++col) {
      const number t = taus(col);
      const auto squares =
          static_cast<double>(reflector_of(factors, col).cwiseAbs2().cast<long double>().sum());
      INFO("tau " << col << " is " << t);
      REQUIRE((r(col, col).imag() == 0 && (t == 0.0 || t.real() >= 1) &&
               std::abs(std::norm(t) * squares - 2 * t.real()) <= 32 * epsilon_of(call.format)));
    }
    require_columns(call.format, reflected(factors, taus, false, r), original.item(item),
                    original.item(item).cwiseAbs());
  }
  check_product_with_q(call, wanted, a, tau);
}

void check_least_squares(const random_call& call, const factor_case& wanted) {
  const int64_t m = wanted.rows, n = wanted.cols;
  INFO("gels of " << wanted.count << " of " << m << "x" << n);
  test_matrix a = random_items(call, wanted, m < n), b = right_sides(call, wanted, std::max(m, n));
  const test_matrix original = a, sides = b;
  with_lapack_type(call.format, [&]<class T>(T) {
    check_statuses(call, wanted, std::min(m, n), [&](const auto&... statuses) {
      return gels(call.q, a.batch<T>(), b.batch<T>(), statuses...);
    });
  });
  REQUIRE((a.fetch(call.q) && b.fetch(call.q)));
  for (int64_t item = 0; item < wanted.count; ++item) {
    if (fails(wanted, item)) continue;
    const host_matrix matrix = original.item(item) / wanted.scale,
                      given = sides.item(item).topRows(m) / wanted.scale;
    const host_matrix x = b.item(item).topRows(n), residual = given - matrix * x;
    const Eigen::MatrixXd sizes = given.colwise().norm() + matrix.norm() * x.colwise().norm();
    // The residual is orthogonal to A's columns, or else 0 with an X that A's rows span.
    if (m >= n)
      require_columns(call.format, matrix.adjoint() * residual, host_matrix::Zero(n, x.cols()),
                      std::sqrt(m) * sizes);
    if (m >= n) continue;
    require_columns(call.format, residual, host_matrix::Zero(m, x.cols()), sizes);
    host_matrix basis = matrix.adjoint();
    for (int64_t col = 0; col < m; ++col) {
      for (int pass = 0; pass < 2; ++pass)
        basis.col(col) -= basis.leftCols(col) * (basis.leftCols(col).adjoint() * basis.col(col));
      basis.col(col).normalize();
    }
    require_columns(call.format, basis * (basis.adjoint() * x), x, static_cast<double>(m + 1) * x.cwiseAbs());
  }
}

void check_swaps(const random_call& call, const factor_case& wanted) {
  const int64_t count =
      wanted.rows - static_cast<int64_t>(call.engine() % static_cast<unsigned>(wanted.rows / 2 + 1));
  const bool is_backward = call.engine() % 2 == 0, are_shared = call.engine() % 3 == 0;
  INFO("laswp of " << count << " rows in " << wanted.count << " of " << wanted.rows << "x" << wanted.cols);
  test_matrix b = call.matrix(wanted.rows, wanted.cols, values::uniform, structure::general, wanted.count);
  const test_matrix original = b;
  test_indices pivots{call, count, are_shared ? 1 : wanted.count};
  pivots.set([&](int64_t, int64_t) {
    return std::uniform_int_distribution<int64_t>{-2, wanted.rows + 1}(call.engine);
  });
  with_lapack_type(call.format, [&]<class T>(T) {
    pivots.with_batch(
        [&](const auto& swaps) { laswp(call.q, swaps, b.batch<T>(), {.backward = is_backward}); });
  });
  REQUIRE(b.fetch(call.q));
  for (int64_t item = 0; item < wanted.count; ++item)
    REQUIRE((b.item(item) == swapped(original.item(item), pivots.item(are_shared ? 0 : item), is_backward)));
}

void check_factorisation(const random_call& call, int routine) {
  constexpr std::array checks{check_cholesky, check_lu, check_qr, check_least_squares, check_swaps};
  factor_case wanted{call.size(), call.size(), random_count(call)};
  if (call.engine() % 2 == 0) wanted.cols = wanted.rows;
  if (call.engine() % 3 == 0) wanted.failing_column = call.size() / 2;
  random_call plain = call;
  plain.has_special_values = false;
  checks[static_cast<std::size_t>(routine)](plain, wanted);
}

}  // namespace test
