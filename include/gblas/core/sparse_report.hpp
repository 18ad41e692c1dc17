#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "gblas/core/error.hpp"
#include "gblas/core/shared.hpp"

namespace gblas {
namespace sparse {
enum class status : std::int64_t;
}

/// Where one entry has several faults, the earliest in this list is reported.
GBLAS_PUBLIC_SHARED_ENUM(sparse::status, std::int64_t, ok, wrong_first_offset, decreasing_offset,
                         wrong_last_offset, index_out_of_range, entry_after_padding, duplicate, wrong_order,
                         wrong_triangle, not_a_number, infinity, diagonal_not_real, missing_diagonal,
                         zero_diagonal);

namespace sparse {

/// The first fault in storage order. Places count from 0 whatever the base, and in blocks for BSR.
struct report {
  sparse::status status = status::ok;
  /// In the array of offsets for their faults, and else in that of the indices. A solve leaves it at -1.
  std::int64_t position = -1;
  /// An offset's fault has only the one that the offset starts; the other is -1.
  std::int64_t row = -1;
  std::int64_t col = -1;

  [[nodiscard]] bool ok() const { return status == status::ok; }

  [[nodiscard]] std::string message() const {
    constexpr std::array complaints{"the matrix is valid",
                                    "is not the base",
                                    "is less than the one before it",
                                    "is the last, but does not match the number of entries",
                                    "lies outside the matrix",
                                    "follows padding",
                                    "repeats an earlier entry",
                                    "is out of order",
                                    "lies in the triangle that is not stored",
                                    "is NaN",
                                    "is infinite",
                                    "is on a Hermitian diagonal, but is not real",
                                    "is missing",
                                    "is zero"};
    const char* const complaint = complaints.at(static_cast<std::size_t>(status));
    if (ok()) return complaint;
    if (status <= status::wrong_last_offset) return detail::text("offset ", position, " ", complaint);
    if (status >= status::missing_diagonal)
      return detail::text("the diagonal entry of row ", row, " ", complaint);
    return detail::text("entry ", position, " at (", row, ", ", col, ") ", complaint);
  }

  bool operator==(const report&) const = default;
};

}  // namespace sparse
}  // namespace gblas
