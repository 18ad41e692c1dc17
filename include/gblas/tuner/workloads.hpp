#pragma once

#include <functional>
#include <memory>

#include "gblas/routines/extensions/convolution.hpp"
#include "gblas/routines/extensions/omatcopy.hpp"
#include "gblas/routines/level1/elementwise.hpp"
#include "gblas/routines/level1/reductions.hpp"
#include "gblas/routines/level2/gemv.hpp"
#include "gblas/routines/level2/triangular_vector.hpp"
#include "gblas/routines/level2/vector_updates.hpp"
#include "gblas/routines/level3/gemm.hpp"
#include "gblas/routines/level3/triangular_matrix.hpp"
#include "gblas/routines/sparse/multiply.hpp"
#include "gblas/tuning/kernel_family.hpp"
#include "gblas/views/structures.hpp"

// For each family, a call to time and its exact result. The data are small integers that repeat, so every
// order of summing gives the same values, and the host can know all of them cheaply.
namespace gblas::detail {

struct workload {
  std::function<void()> run;
  /// Runs it once from a fresh start, and compares every element of its result.
  std::function<bool()> is_right;
};

/// A sequence of -1, 0 and 1 in each part, whose periods sum to 0.
template <class T, int Period>
compute_t<T> pattern_at(int64_t index) {
  static const auto table = [] {
    std::array<compute_t<T>, Period> values{};
    unsigned state = Period;
    const auto draw = [&] {
      return static_cast<double>(((state = state * 1664525 + 1013904223) >> 16) % 3) - 1;
    };
    for (std::size_t place = 0; place < Period / 2; ++place) {
      values[place] = converted_to<compute_t<T>>({draw(), draw()});
      values[Period - 2 - place] = -values[place];
    }
    return values;
  }();
  return table[static_cast<std::size_t>(index % Period)];
}

template <class T>
class workload_maker {
  using value = compute_t<T>;
  static constexpr int a_period = 61, b_period = 59;
  static value of_a(int64_t index) { return pattern_at<T, a_period>(index); }
  static value of_b(int64_t index) { return pattern_at<T, b_period>(index); }

 public:
  /// Large data take the host seconds to make, so it calls `checkpoint` now and then, which may throw.
  workload_maker(
      queue& q, int64_t m, int64_t n, int64_t k, std::function<void()> checkpoint = [] {})
      : q_(q), m_(m), n_(n), k_(k), checkpoint_(std::move(checkpoint)) {}

  workload of(kernel_family family) {
    switch (family) {
      case kernel_family::gemm:
        return gemm();
      case kernel_family::map:
        return map();
      case kernel_family::reduce:
        return reduce();
      case kernel_family::matvec:
        return matvec();
      case kernel_family::update:
        return update();
      case kernel_family::copy:
        return copy();
      case kernel_family::solve:
        return solve();
      case kernel_family::window:
        return window();
      default:
        return sparse();
    }
  }

 private:
  void count_steps(int64_t steps) {
    steps_ += steps;
    if (steps_ < 1 << 22) return;
    steps_ = 0;
    checkpoint_();
  }

  template <class Cell = T, class At>
  std::vector<Cell> listed(int64_t count, At at) {
    std::vector<Cell> cells(static_cast<std::size_t>(count));
    for (int64_t index = 0; index < count; ++index) {
      cells[static_cast<std::size_t>(index)] = static_cast<Cell>(at(index));
      count_steps(1);
    }
    return cells;
  }

  template <class Cell = T, class At>
  std::shared_ptr<vector<Cell>> on_device(int64_t count, At at) {
    auto made = std::make_shared<vector<Cell>>(q_, count);
    upload(q_, listed<Cell>(count, at), *made);
    return made;
  }

  template <class Term>
  value sum_of(int64_t count, const Term& term) {
    count_steps(count);
    value sum{};
    for (int64_t index = 0; index < count; ++index) sum += term(index);
    return sum;
  }

  static matrix_view<T> shaped(const vector_view<T>& cells, int64_t rows, int64_t cols) {
    return {data_of(cells), {.rows = rows, .cols = cols, .offset = cells.offset()}};
  }

  /// `call` turns an output of `count` elements from `before` into `after`.
  template <class Before, class After, class Call>
  workload checked(int64_t count, Before before, After after, const Call& call) {
    const auto output = std::make_shared<vector<T>>(q_, count);
    const auto run = [&q = q_, output, call] { call(q, output->view()); };
    const auto start = std::make_shared<const std::vector<T>>(listed(count, before));
    const auto expected = std::make_shared<const std::vector<T>>(listed(count, after));
    return {run, [&q = q_, output, run, start, expected] {
              upload(q, *start, *output);
              run();
              std::vector<T> found(expected->size());
              download(q, *output, found);
              return found == *expected;
            }};
  }

  static value unwritten(int64_t /*index*/) { return value{12345}; }

  workload gemm() {
    const std::vector<value> sums =
        listed<value>(a_period * std::min<int64_t>(n_, b_period), [&](int64_t cell) {
          return cell % a_period >= m_ ? value{} : sum_of(k_, [&](int64_t l) {
            return of_a(cell % a_period + l * m_) * of_b(l + cell / a_period * k_);
          });
        });
    return checked(
        m_ * n_, unwritten,
        [&](int64_t cell) {
          return sums[static_cast<std::size_t>(cell % m_ % a_period + cell / m_ % b_period * a_period)];
        },
        [m = m_, n = n_, k = k_, a = on_device(m_ * k_, of_a), b = on_device(k_ * n_, of_b)](
            queue& q, vector_view<T> c) {
          gblas::gemm(q, 1, shaped(*a, m, k), shaped(*b, k, n), 0, shaped(c, m, n));
        });
  }

  workload map() {
    return checked(
        m_, of_b, [](int64_t i) { return of_a(i) - of_b(i); },
        [x = on_device(m_, of_a)](queue& q, vector_view<T> y) { axpby(q, 1, *x, -1, y); });
  }

  workload reduce() {
    const value total = sum_of(m_, [](int64_t i) { return of_a(i) * of_b(i); });
    return checked(
        1, unwritten, [&](int64_t) { return total; },
        [x = on_device(m_, of_a), y = on_device(m_, of_b)](queue& q, vector_view<T> sum) {
          dotu(q, *x, *y, scalar_view<T>{data_of(sum)});
        });
  }

  /// A x, its transpose's, and that of a symmetric matrix in A's lower corner.
  workload matvec() {
    const int64_t side = std::min(m_, n_);
    const auto expected = [&](int64_t i) {
      if (i < m_) return sum_of(n_, [&](int64_t j) { return of_a(i + j * m_) * of_b(j); });
      if (i < m_ + n_) return sum_of(m_, [&](int64_t j) { return of_a(j + (i - m_) * m_) * of_b(j); });
      return sum_of(side, [&](int64_t j) {
        return of_a(std::max(i - m_ - n_, j) + std::min(i - m_ - n_, j) * m_) * of_b(j);
      });
    };
    return checked(m_ + n_ + side, unwritten, expected,
                   [m = m_, n = n_, side, cells = on_device(m_ * n_, of_a),
                    x = on_device(std::max(m_, n_), of_b)](queue& q, vector_view<T> y) {
                     const matrix_view<T> a = shaped(*cells, m, n);
                     gemv(q, 1, a, x->segment(0, n), 0, y.segment(0, m));
                     gemv(q, 1, transposed(a), x->segment(0, m), 0, y.segment(m, n));
                     symv(q, 1, symmetric(a.block(0, 0, side, side), uplo::lower), x->segment(0, side), 0,
                          y.segment(m + n, side));
                   });
  }

  workload update() {
    return checked(
        m_ * n_, of_a, [&](int64_t cell) { return of_a(cell) + of_b(cell % m_) * of_b(cell / m_); },
        [m = m_, n = n_, x = on_device(std::max(m_, n_), of_b)](queue& q, vector_view<T> a) {
          geru(q, 1, x->segment(0, m), x->segment(0, n), shaped(a, m, n));
        });
  }

  workload copy() {
    return checked(
        m_ * n_, unwritten, [&](int64_t cell) { return of_a(cell / m_ + cell % m_ * n_); },
        [m = m_, n = n_, a = on_device(m_ * n_, of_a)](queue& q, vector_view<T> b) {
          omatcopy(q, 1, transposed(shaped(*a, n, m)), shaped(b, m, n));
        });
  }

  /// Each run solves for a fresh copy, since repeated solves would overflow.
  workload solve() {
    constexpr int distinct = 3;
    const auto unknown = [&](int64_t cell) { return of_b(cell % m_ + cell / m_ % distinct); };
    const std::vector<value> sides = listed<value>(m_ * distinct, [&](int64_t cell) {
      const int64_t row = cell % m_;
      return unknown(cell) +
             sum_of(row, [&](int64_t l) { return of_a(row + l * m_) * unknown(cell - row + l); });
    });
    const auto right = on_device(
        m_ * n_, [&](int64_t cell) { return sides[static_cast<std::size_t>(cell) % sides.size()]; });
    return checked(m_ * n_, unwritten, unknown,
                   [m = m_, n = n_, right, a = on_device(m_ * m_, of_a)](queue& q, vector_view<T> b) {
                     const auto triangle = triangular(shaped(*a, m, m), uplo::lower, diag::unit);
                     gblas::copy(q, *right, b);
                     n == 1 ? trsv(q, triangle, b) : trsm(q, 1, triangle, shaped(b, m, n));
                   });
  }

  /// im2col of one row of pixels in each of n channels, with three taps.
  workload window() {
    const convolution g{.channels = n_, .height = 1, .width = m_ + 2, .filter_width = 3};
    return checked(
        g.columns_size(), unwritten,
        [&](int64_t cell) { return of_a(cell / m_ / 3 * (m_ + 2) + cell % m_ + cell / m_ % 3); },
        [g, images = on_device(g.images_size(), of_a)](queue& q, vector_view<T> columns) {
          im2col(q, g, *images, columns);
        });
  }

  /// A band of about m entries, eight in each row.
  workload sparse() {
    if constexpr (narrow_element<T>) {
      fail<unsupported>("sparse matrices have no 16-bit elements");
    } else {
      const int64_t rows = ceil_div(m_, 8);
      const auto column = [](int64_t entry) { return entry / 8 + entry % 8 * 5; };
      const auto expected = [&](int64_t row) {
        return sum_of(8, [&](int64_t e) { return of_a(8 * row + e) * of_b(column(8 * row + e)); });
      };
      return checked(
          rows, unwritten, expected,
          [rows, offsets = on_device<int>(rows + 1, [](int64_t row) { return 8 * row; }),
           columns = on_device<int>(8 * rows, column), values = on_device(8 * rows, of_a),
           x = on_device(rows + 35, of_b)](queue& q, vector_view<T> y) {
            multiply(q, 1,
                     gblas::sparse::csr_view<T>{{rows, rows + 35, 8 * rows}, *offsets, *columns, *values}, *x,
                     0, y);
          });
    }
  }

  queue& q_;
  int64_t m_;
  int64_t n_;
  int64_t k_;
  std::function<void()> checkpoint_;
  int64_t steps_ = 0;
};

}  // namespace gblas::detail
