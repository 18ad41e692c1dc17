#pragma once

#include <string>
#include <string_view>

#include "gblas/routines/overlap.hpp"

namespace gblas::detail {

inline std::string size_text(const matrix_operand& a) { return text(+a.shape.rows, "x", +a.shape.cols); }

/// The argument checks that routines share. Each throws with the routine's name, before anything is enqueued.
class call_checker {
 public:
  call_checker(std::string_view routine, const queue_state& q, element_kind kind) : routine_(routine), q_(q) {
    if (facts_of(kind).needs_fp64 && !q.facts.has_fp64) {
      fail<unsupported>(routine, ": ", q.facts.name, " has no double precision (cl_khr_fp64)");
    }
  }

  template <class... Pieces>
  void require(bool holds, const Pieces&... complaint) const {
    if (!holds) fail(routine_, ": ", complaint...);
  }

  /// An output that does not overlap itself.
  [[nodiscard]] checked_matrix output(std::string_view name, const matrix_operand& a, access use) const {
    checked_matrix checked = usable(name, a, use);
    if (const auto items = overlapping_items(checked)) {
      fail(routine_, ": items ", items->first, " and ", items->second, " of the output ", name, " overlap",
           a.batch.list().empty() ? text(": its batch step is ", a.batch.step()) : "");
    }
    return checked;
  }

  /// An input that lies apart from the output.
  [[nodiscard]] checked_matrix input(std::string_view name, const matrix_operand& a,
                                     std::string_view output_name, const checked_matrix& output) const {
    checked_matrix checked = usable(name, a, access::read);
    require(!overlap(checked, output), "the output ", output_name, " overlaps ", name);
    return checked;
  }

  void coefficient(std::string_view name, const coefficient_operand& c, std::string_view output_name,
                   const checked_matrix& output) const {
    require(!c.is_per_item || c.count() == output.batch.count(), name, " has ", c.count(), " values but ",
            output_name, " has ", output.batch.count(), " items");
    if (c.from != coefficient_operand::source::device) return;
    static_cast<void>(input(name, footprint(c.buffer, c.element_bytes, c.cells), output_name, output));
  }

 private:
  [[nodiscard]] checked_matrix usable(std::string_view name, const matrix_operand& a, access use) const {
    return {a, check_buffer(routine_, q_, name, a, use)};
  }

  std::string_view routine_;
  const queue_state& q_;
};

}  // namespace gblas::detail
