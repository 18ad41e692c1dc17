#pragma once

#include <string>
#include <string_view>

#include "gblas/routines/common/overlap.hpp"

namespace gblas::detail {

inline std::string size_text(const matrix_operand& a) { return text(+a.shape.rows, "x", +a.shape.cols); }

inline std::string size_text(const structured_operand& a) { return text(a.rows(), "x", a.cols()); }

inline access access_for(const coefficient_operand& beta) {
  return beta.is_known_to_be(0) ? access::write : access::read_write;
}

/// The argument checks that routines share. Each throws with the routine's name, before anything is enqueued.
class call_checker {
 public:
  call_checker(std::string_view routine, const queue_state& q, element_format format)
      : routine_(routine), q_(q) {
    supported(format);
  }

  call_checker(const call_checker&) = delete;
  call_checker& operator=(const call_checker&) = delete;
  /// It lives as long as its call.
  ~call_checker() { q_.stream.end_call(); }

  void supported(element_format format) const {
    if (facts_of(format).needs_fp64 && !q_.facts.has_fp64)
      fail<unsupported>(routine_, ": ", q_.facts.name, " has no double precision (cl_khr_fp64)");
  }

  /// For a call that waits for the device.
  void outside_capture() const { q_.stream.require_no_capture(routine_); }

  template <class... Pieces>
  void require(bool holds, const Pieces&... complaint) const {
    if (!holds) fail(routine_, ": ", complaint...);
  }

  /// An output that does not overlap itself.
  template <class Operand>
  [[nodiscard]] checked_t<Operand> output(std::string_view name, const Operand& a, access use) const {
    if constexpr (std::same_as<Operand, vector_operand>)
      require(a.shape.stride != 0 || a.size() < 2, "the output ", name, " has a stride of 0");
    checked_t<Operand> checked = usable(name, a, use);
    if (a.batch.count() < 2) return checked;
    if (const auto items = overlapping_items(cells_of(checked))) {
      fail(routine_, ": items ", items.first, " and ", items.second, " of the output ", name, " overlap",
           a.batch.list().empty() ? text(": its batch step is ", a.batch.step()) : "");
    }
    return checked;
  }

  /// An input that lies apart from the output.
  template <class Operand, class Output>
  [[nodiscard]] checked_t<Operand> input(std::string_view name, const Operand& a,
                                         std::string_view output_name, const Output& output) const {
    checked_t<Operand> checked = usable(name, a, access::read);
    apart(name, checked, output_name, output);
    return checked;
  }

  template <class Checked, class Output>
  void apart(std::string_view name, const Checked& a, std::string_view output_name,
             const Output& output) const {
    require(!a.place.shares_allocation_with(output.place) || !overlap(cells_of(a), cells_of(output)),
            "the output ", output_name, " overlaps ", name);
    if (a.batch.on_device() != nullptr)
      require(!overlap(offsets_of(name, a.batch), cells_of(output)), "the output ", output_name,
              " overlaps the offsets of ", name);
  }

  /// For element-wise routines, whose output may be exactly another operand.
  template <class Checked>
  void same_or_apart(std::string_view name, const Checked& x, std::string_view output_name,
                     const Checked& output) const {
    if (!coincide(x, output)) apart(name, x, output_name, output);
  }

  /// An input with an element for each of the output's.
  template <class Operand>
  [[nodiscard]] checked_t<Operand> elementwise_input(std::string_view name, const Operand& a,
                                                     std::string_view output_name,
                                                     const checked_t<Operand>& output) const {
    same_size(name, a, output_name, output);
    same_count(name, a.batch, output_name, output.batch);
    checked_t<Operand> checked = usable(name, a, access::read);
    same_or_apart(name, checked, output_name, output);
    return checked;
  }

  void same_size(std::string_view name, const vector_operand& x, std::string_view other_name,
                 const vector_operand& other) const {
    require(x.size() == other.size(), name, " has ", x.size(), " elements but ", other_name, " has ",
            other.size());
  }

  void same_size(std::string_view name, const matrix_operand& a, std::string_view other_name,
                 const matrix_operand& other) const {
    if (a.shape.rows != other.shape.rows || a.shape.cols != other.shape.cols)
      fail(routine_, ": ", name, " is ", size_text(a), " but ", other_name, " is ", size_text(other));
  }

  void multiplies(const matrix_operand& a, const matrix_operand& b, const matrix_operand& c) const {
    if (a.shape.cols != b.shape.rows) fail(routine_, ": A is ", size_text(a), " but B is ", size_text(b));
    if (c.shape.rows != a.shape.rows || c.shape.cols != b.shape.cols)
      fail(routine_, ": A is ", size_text(a), " and B is ", size_text(b), " but C is ", size_text(c));
  }

  /// A vector is as long as one side of the matrix A.
  void fits(const structured_operand& a, std::string_view name, const vector_operand& x, int64_t side) const {
    require(x.size() == side, "A is ", a.rows(), "x", a.cols(), " but ", name, " has ", x.size(),
            " elements");
  }

  /// An input has the output's number of items, or one that they all share.
  void same_count(std::string_view name, const batch_layout& input, std::string_view output_name,
                  const batch_layout& output) const {
    require(input.count() == output.count() || (input.count() == 1 && input.on_device() == nullptr), name,
            " has ", input.count(), " items but ", output_name, " has ", output.count());
  }

  template <class Output>
  void coefficient(std::string_view name, const coefficient_operand& c, std::string_view output_name,
                   const Output& output) const {
    require(!c.is_per_item || c.count() == output.batch.count(), name, " has ", c.count(), " values but ",
            output_name, " has ", output.batch.count(), " items");
    if (c.from != coefficient_operand::source::device) return;
    static_cast<void>(input(name, footprint(c.data, c.format, c.cells), output_name, output));
  }

  /// For a coefficient that is read before anything is written.
  void coefficient(std::string_view name, const coefficient_operand& c) const {
    if (c.from == coefficient_operand::source::device)
      check_buffer(routine_, q_, name, footprint(c.data, c.format, c.cells), access::read);
  }

  template <class Operand>
  [[nodiscard]] checked_t<Operand> usable(std::string_view name, const Operand& a, access use) const {
    // With a stride of 0, the buffer does not bound the size.
    if constexpr (std::same_as<Operand, vector_operand>) {
      if (a.shape.stride == 0 && a.size() > most_elements && !a.empty())
        fail(routine_, ": ", name, " has ", a.size(), " elements, more than the limit of ", most_elements);
    }
    if (a.batch.on_device() != nullptr) static_cast<void>(offsets_of(name, a.batch));
    return {a, check_buffer(routine_, q_, name, footprint(a), use)};
  }

 private:
  [[nodiscard]] GBLAS_NOINLINE checked_matrix offsets_of(std::string_view name,
                                                         const batch_layout& batch) const {
    const matrix_operand cells = footprint(*batch.on_device());
    return {cells,
            check_buffer(routine_, q_, text("the vector of ", name, "'s offsets"), cells, access::read)};
  }

  std::string_view routine_;
  const queue_state& q_;
};

}  // namespace gblas::detail
