#pragma once

#include <gblas/sparse.hpp>
#include <random>
#include <vector>

#include "streaming_cases.hpp"

namespace test {

using gblas::detail::sparse_format;

/// A sparse matrix's arrays on the host. A line is a row, or a column of CSC, and sizes count blocks.
struct sparse_arrays {
  sparse_format arrangement = sparse_format::csr;
  element_format format = element_format::f32;
  /// 0 for 32/32 bits, 1 for 64/32 and 2 for 64/64.
  int widths = 0;
  int64_t lines = 0;
  int64_t others = 0;
  int64_t height = 1;
  int64_t width = 1;
  gblas::layout block_layout = gblas::layout::col_major;
  int64_t base = 0;
  test::structure structure = structure::general;
  gblas::uplo triangle = gblas::uplo::lower;
  bool sorted = true;
  /// COO's rows.
  std::vector<int64_t> offsets{};
  std::vector<int64_t> indices{};
  std::vector<number> values{};

  [[nodiscard]] bool has_offsets() const {
    return arrangement != sparse_format::coo && arrangement != sparse_format::ell;
  }
  [[nodiscard]] int64_t line_of(int64_t entry) const;
};

/// Tiles of 16, so that small matrices have many seams.
inline void use_small_tiles(gblas::queue& q) {
  gblas::detail::streaming_parameters& tuned = gblas::detail::state_of(q).streaming;
  tuned.sparse_group_size = 8;
  tuned.sparse_loads = tuned.sparse_matrix_loads = tuned.check_loads = 2;
}

/// The other indices of each line, rising.
using line_lists = std::vector<std::vector<int64_t>>;

/// Fills in the arrays, shuffled unless `a` is sorted. Entries in the wrong triangle are left out.
sparse_arrays with_entries(sparse_arrays a, line_lists lists, std::mt19937& engine);

/// A valid matrix of any format, with empty, short and long lines.
sparse_arrays random_sparse(sparse_format arrangement, element_format format, int64_t largest,
                            std::mt19937& engine);

/// Overwrites a few cells of the arrays with anything.
void corrupt(sparse_arrays& a, std::mt19937& engine);

/// The first fault, by a plain walk through the arrays.
gblas::sparse::report first_fault(const sparse_arrays& a);

/// In buffers of exactly the least size.
gblas::sparse::report checked_on_device(gblas::queue& q, const sparse_arrays& a);

enum class sparse_task { by_vector, by_matrix, to_csr, diagonal };

/// Compares the result with Eigen's, through a plan or not.
void check_sparse_task(const random_call& call, const sparse_arrays& a, sparse_task task, bool plans = false);

/// Each arrangement has the first three tasks, and a check of corrupted arrays.
inline constexpr int sparse_routines = 20;
void check_sparse(const random_call& call, int routine);

/// Each arrangement has all four tasks through a plan.
inline constexpr int planned_routines = 20;
void check_planned(const random_call& call, int routine);

/// Each arrangement is solved with a vector and with a matrix.
inline constexpr int sparse_solve_routines = 10;
void check_sparse_solve(const random_call& call, int routine);

}  // namespace test
