#pragma once

#include <algorithm>
#include <limits>
#include <numeric>
#include <vector>

#include "gblas/routines/sparse/multiply.hpp"

namespace gblas {

/// Gives an Eigen::SparseMatrix of either order the size and the entries of to_csr(q, a). It ends up
/// compressed.
template <sparse::in_sparse A, detail::eigen_sparse_for<detail::value_t<A>> Host>
void download(queue& q, const A& a, Host& host) {
  using index = typename Host::StorageIndex;
  const auto csr = sparse::to_csr(q, a);
  if (std::max({csr.rows(), csr.cols(), csr.nnz()}) > std::numeric_limits<index>::max()) {
    detail::fail("download: a ", csr.rows(), "x", csr.cols(), " matrix of ", csr.nnz(),
                 " entries is too large for the Eigen matrix's ", 8 * sizeof(index), "-bit indices");
  }
  const auto offsets = download(q, csr.offsets());
  const auto columns = download(q, csr.indices());
  const auto values = download(q, csr.values());
  const auto for_each_entry = [&](auto visit) {
    for (std::size_t row = 0, entry = 0; entry < values.size(); ++entry) {
      while (static_cast<std::size_t>(offsets[row + 1]) <= entry) ++row;
      const auto col = static_cast<std::size_t>(columns[entry]);
      visit(Host::IsRowMajor ? row : col, static_cast<index>(Host::IsRowMajor ? col : row), values[entry]);
    }
  };
  host.resize(csr.rows(), csr.cols());
  host.resizeNonZeros(csr.nnz());
  std::vector<index> next(static_cast<std::size_t>(host.outerSize()) + 1);
  for_each_entry([&](std::size_t line, index, const auto&) { ++next[line + 1]; });
  std::partial_sum(next.begin(), next.end(), next.begin());
  std::copy(next.begin(), next.end(), host.outerIndexPtr());
  for_each_entry([&](std::size_t line, index other, const auto& value) {
    host.innerIndexPtr()[next[line]] = other;
    host.valuePtr()[next[line]++] = value;
  });
}

}  // namespace gblas
