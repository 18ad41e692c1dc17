#pragma once

#include "gblas/core/integer.hpp"

namespace gblas::detail {

/// The roundings in a row that one accumulator may take. Terms of one sign can all round the same way, so a
/// sum's error grows with this number. A second launch adds up the blocks, which would cost a large square
/// product more than its accuracy is worth. docs/accuracy.md states the bound that follows.
inline constexpr int64_t longest_chain = 8192;

/// A very long sum is cut up anyway, and there shorter blocks cost little.
constexpr int64_t most_roundings(int64_t terms) { return terms > 65536 ? longest_chain / 4 : longest_chain; }

}  // namespace gblas::detail
