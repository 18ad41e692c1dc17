// The host's check of a benchmark's first call. It guards against timing a wrong call; the tests judge
// accuracy.

#include <algorithm>
#include <cmath>
#include <random>

#include "blas/case.hpp"

namespace bench {
namespace {

using gblas::detail::offset_of;
using gblas::detail::structured_shape;

double sum_of_parts(number z) { return std::abs(z.real()) + std::abs(z.imag()); }

number as_read(const gblas::matrix_shape& shape, number value) {
  return shape.conjugated ? std::conj(value) : value;
}

/// A sum, and the sum of its terms' magnitudes.
struct tally {
  std::complex<long double> exact = 0;
  double magnitude = 0;

  [[nodiscard]] number value() const { return static_cast<number>(exact); }

  tally& add(number term) {
    exact += term;
    magnitude += sum_of_parts(term);
    return *this;
  }
};

/// Where a stored element lies.
int64_t position_in(const structured_shape& a, int64_t row, int64_t col) {
  if (a.whole.layout == gblas::layout::row_major) return position_in(transpose(a), col, row);
  if (a.packing == packing::packed) {
    return a.whole.offset + row +
           (a.triangle == gblas::uplo::upper ? col * (col + 1) : col * (2 * a.whole.rows - col - 1)) / 2;
  }
  return offset_of(a.whole, a.packing == packing::banded ? a.upper + row - col : row, col);
}

class checker {
 public:
  checker(const blas_case& job, backend& where, const arrays& data, bool is_ours)
      : job_(job), where_(where), data_(data), is_ours_(is_ours), specs_(job.specs()) {}

  bool is_right() {
    if (job_.routine.family == family::reduction) return reduction_is_right();
    if (job_.routine.family == family::scalars) return rotation_is_right();
    for (int sample = 0; sample < 8; ++sample) {
      const auto pick = [&](int64_t first, int64_t last) {
        return sample == 0   ? first
               : sample == 1 ? last
                             : std::uniform_int_distribution<int64_t>{first, last}(engine_);
      };
      item_ = pick(0, job_.batch - 1);
      if (job_.updates_a()) {
        const int64_t col = pick(0, a_.whole.cols - 1);
        if (!update_is_right(
                pick(std::max<int64_t>(col - a_.upper, 0), std::min(col + a_.lower, a_.whole.rows - 1)), col))
          return false;
      } else if (!y_is_right(pick(0, y_.rows - 1), pick(0, y_.cols - 1))) {
        return false;
      }
    }
    return true;
  }

 private:
  [[nodiscard]] number before(std::size_t array, int64_t position) const {
    return pattern_of(specs_[array], array).at(position);
  }
  [[nodiscard]] int64_t a_position(int64_t row, int64_t col) const {
    return item_ * step_of(stored_cells(a_)) + position_in(a_, row, col);
  }
  [[nodiscard]] int64_t y_position(int64_t row, int64_t col) const {
    return item_ * step_of(y_) + offset_of(y_, row, col);
  }
  [[nodiscard]] number x(int64_t row, int64_t col = 0) const {
    return as_read(x_, before(1, item_ * step_of(x_) + offset_of(x_, row, col)));
  }
  [[nodiscard]] number y(int64_t row, int64_t col = 0) const {
    return as_read(y_, before(2, y_position(row, col)));
  }

  [[nodiscard]] number a(int64_t row, int64_t col) const {
    const bool is_hermitian = a_.structure == structure::hermitian;
    if (row == col && a_.diagonal == gblas::diag::unit) return 1;
    if (row - col > a_.lower || col - row > a_.upper) {
      const bool is_mirrored = (is_hermitian || a_.structure == structure::symmetric) &&
                               std::abs(row - col) <= a_.lower + a_.upper;
      return !is_mirrored ? 0 : is_hermitian ? std::conj(a(col, row)) : a(col, row);
    }
    const number value = before(0, a_position(row, col));
    return is_hermitian && row == col ? value.real() : a_.whole.conjugated ? std::conj(value) : value;
  }

  [[nodiscard]] bool is_close(number found, const tally& expected, element_format stored) const {
    const double sum_epsilon = facts_of(job_.type).needs_fp64 ? 0x1p-52 : 0x1p-23;
    const double epsilon = stored == element_format::f16    ? 0x1p-10
                           : stored == element_format::bf16 ? 0x1p-7
                                                            : sum_epsilon;
    // A peer may add long runs of terms one by one.
    const double slack = is_ours_ ? 32 : 4096;
    return std::abs(found - expected.value()) <=
           epsilon * (std::abs(expected.value()) + 0x1p-14) + slack * sum_epsilon * expected.magnitude;
  }

  [[nodiscard]] tally mapped(int64_t index) const {
    constexpr double alpha = blas_case::alpha;
    if (job_.is("copy") || job_.is("swap")) return tally{}.add(x(index));
    if (job_.is("fill") || job_.is("scal")) return tally{}.add(alpha * (job_.is("fill") ? 1 : y(index)));
    if (job_.is("rot") || job_.is("rotm"))
      return tally{}.add(blas_case::cosine * y(index)).add(-blas_case::sine * x(index));
    return tally{}
        .add(alpha * x(index) * (job_.is("had") ? a(index, 0) : 1))
        .add((job_.is("axpy") ? 1 : blas_case::blend) * y(index));
  }

  bool y_is_right(int64_t row, int64_t col) {
    const number found = where_.element(data_[2], job_.type, y_position(row, col));
    const family format = job_.routine.family;
    if (format == family::copy)
      return is_close(found, tally{}.add(blas_case::alpha * a(row, col)), job_.type);
    if (format == family::map) return is_close(found, mapped(row), job_.type);
    // This near the identity, inverse(A) is 2 - A but for terms far below those of A.
    tally sum;
    double off_diagonal = 0;
    const int64_t reach = a_.lower + a_.upper;
    for (int64_t step = std::max<int64_t>(row - reach, 0);
         step < std::min<int64_t>(a_.whole.cols, row + reach + 1); ++step) {
      const number term =
          a(row, step) * (format == family::product ? blas_case::alpha * x(step, col) : y(step, col));
      sum.add(format == family::solve && step != row ? -term : term);
      if (step != row) off_diagonal += std::norm(term);
    }
    return is_close(found, sum, job_.type) ||
           (format == family::solve && std::norm(found - sum.value()) < off_diagonal / 400);
  }

  bool update_is_right(int64_t row, int64_t col) {
    const bool conjugates = a_.structure == structure::hermitian || job_.is("gerc");
    const auto product = [&](number left, number right) {
      return blas_case::alpha * left * (conjugates ? std::conj(right) : right);
    };
    const family format = job_.routine.family;
    const number found = where_.element(data_[0], job_.type, a_position(row, col));
    if (format == family::inverse) return std::abs(found - (row == col ? 1 : -a(row, col))) < 0x1p-21;
    tally sum = tally{}.add(a(row, col));
    for (int64_t step = 0; step < x_.cols; ++step) {
      sum.add(product(x(row, step), format == family::square_update ? x(col, step) : y(col, step)));
      if (format == family::mirrored_update) sum.add(product(y(row, step), x(col, step)));
    }
    return is_close(found, sum, job_.type);
  }

  bool search_is_right() {
    const auto measure = [&](int64_t index) {
      const double value = job_.routine.name.starts_with("ia") ? sum_of_parts(x(index)) : x(index).real();
      return job_.routine.name.ends_with("min") ? -value : value;
    };
    const int64_t found = where_.value<std::int32_t>(data_[3], 0) - (is_ours_ ? 0 : 1);
    if (found < 0 || found >= job_.m) return false;
    for (int64_t index = 0; index < std::min(job_.m, pattern::usual_period); ++index) {
      if (measure(index) > measure(found) + 0x1p-22) return false;
    }
    return true;
  }

  bool reduction_is_right() {
    if (job_.routine.name.starts_with('i')) return search_is_right();
    const bool is_norm = job_.is("nrm2");
    const bool is_absolute = job_.is("asum");
    const bool is_sum = job_.is("sum");
    const bool conjugates = job_.is("dotc");
    tally sum;
    for (int64_t index = 0; index < std::min(job_.m, pattern::usual_period); ++index) {
      const number value = x(index);
      const number term = is_norm       ? std::norm(value)
                          : is_absolute ? sum_of_parts(value)
                          : is_sum      ? value
                                        : (conjugates ? std::conj(value) : value) * y(index);
      sum.add(term * static_cast<double>(gblas::detail::ceil_div(job_.m - index, pattern::usual_period)));
    }
    if (is_norm) sum = tally{}.add(std::sqrt(sum.value()));
    const bool is_wide = facts_of(job_.type).needs_fp64 || job_.is("dsdot");
    const element_format real = is_wide ? element_format::f64 : element_format::f32;
    const element_format result =
        facts_of(job_.type).is_complex && !is_norm && !is_absolute ? job_.type : real;
    return is_close(where_.element(data_[3], result, 0), sum, result);
  }

  bool rotation_is_right() {
    const auto after = [&](int64_t position) { return where_.element(data_[3], job_.type, position); };
    if (job_.is("rotmg")) return std::abs(after(4)) <= 2 && after(4).real() == std::round(after(4).real());
    return is_close(std::abs(after(0)),
                    tally{}.add(std::sqrt(std::norm(before(3, 0)) + std::norm(before(3, 1)))), job_.type);
  }

  const blas_case& job_;
  backend& where_;
  const arrays& data_;
  bool is_ours_;
  std::vector<array_spec> specs_;
  structured_shape a_ = job_.a_as_read();
  gblas::matrix_shape x_ = job_.x();
  gblas::matrix_shape y_ = job_.y();
  std::mt19937_64 engine_{1};
  int64_t item_ = 0;
};

}  // namespace

bool blas_case::is_right(backend& where, const arrays& data, bool is_ours) const {
  return checker{*this, where, data, is_ours}.is_right();
}

}  // namespace bench
