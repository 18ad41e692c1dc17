#pragma once

#include <array>
#include <cstddef>
#include <cstring>
#include <functional>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>

#include "gblas/compat/common/operand.hpp"
#include "gblas/compat/common/queue_access.hpp"
#include "gblas/core/element.hpp"
#include "gblas/core/integer.hpp"
#include "gblas/gblas.hpp"

// The Fortran BLAS, CBLAS and CLBlast give a routine's arguments in one order, and differ only in how they
// pass each. So a routine is written once, and reads its arguments one after another from a `call`.
namespace gblas::detail::compat {

/// A parameter of an entry point. Unless it is a pointer, `pointer` is the parameter's own address.
struct raw_argument {
  template <class Parameter>
  explicit raw_argument(Parameter& parameter) {
    if constexpr (std::is_pointer_v<Parameter>) {
      pointer = const_cast<void*>(static_cast<const void*>(parameter));
    } else {
      pointer = &parameter;
      if constexpr (std::is_integral_v<Parameter> || std::is_enum_v<Parameter>)
        integer = static_cast<int64_t>(parameter);
    }
  }

  void* pointer = nullptr;
  int64_t integer = 0;
};

struct transposition {
  bool transposes = false;
  bool conjugates = false;

  template <class View>
  [[nodiscard]] View operator()(const View& a) const {
    const View turned = transposes ? transposed(a) : a;
    return conjugates ? conjugated(turned) : turned;
  }
};

enum class storage { full, banded, packed };

/// One triangle of an n x n matrix, with `width` diagonals beside the main one.
struct triangle_form {
  storage cells;
  layout order;
  uplo triangle;
  int64_t n;
  int64_t width;
  diag diagonal = diag::non_unit;
};

class call {
 public:
  explicit call(std::span<const raw_argument> raw) : raw_(raw) {}
  call(const call&) = delete;
  call& operator=(const call&) = delete;

  // Each of these takes the next arguments, and throws if they are wrong.
  virtual layout order() { return option(101, "RC") == 0 ? layout::row_major : layout::col_major; }
  /// `letters` has a blank for a choice that the routine lacks.
  virtual transposition operation(std::string_view letters) {
    const int choice = option(111, letters);
    return {choice == 1 || choice == 2, choice >= 2};
  }
  transposition operation() { return operation("NTC"); }
  uplo triangle() { return option(121, "UL") == 0 ? uplo::upper : uplo::lower; }
  diag diagonal() { return option(131, "NU") == 0 ? diag::non_unit : diag::unit; }
  bool is_left_side() { return option(141, "LR") == 0; }
  virtual int64_t size() = 0;
  /// The length of level 1's vectors.
  virtual int64_t count() = 0;
  /// A number of diagonals.
  virtual int64_t width() = 0;

  template <class T>
  compute_t<T> scalar() {
    T value;
    std::memcpy(static_cast<void*>(&value), next().pointer, sizeof value);
    return value;
  }

  template <class T>
  operand& vector(char name, int64_t size, use how) {
    return add(operand::of<T>(operand::kind::vector, name, how, {.rows = 1, .cols = size}));
  }

  /// For the routines whose vectors the reference BLAS takes as empty unless their increment is positive.
  virtual const operand& forward_only(operand& x) = 0;

  /// Adjacent values that have no increment.
  template <class T>
  operand& scalars(int64_t size, use how) {
    return add(operand::of<T>(operand::kind::scalars, 'S', how, {.rows = 1, .cols = size, .ld = 1}));
  }

  /// Where a reduction leaves its value.
  virtual operand& result(int bytes, bool is_complex) = 0;

  /// A matrix that is rows x cols once `turn` has been applied.
  template <class T>
  operand& matrix(char name, layout order, transposition turn, int64_t rows, int64_t cols, use how) {
    if (turn.transposes) std::swap(rows, cols);
    return add(
        operand::of<T>(operand::kind::matrix, name, how, {.rows = rows, .cols = cols, .layout = order}));
  }

  template <class T>
  operand& band(layout order, int64_t rows, int64_t cols, int64_t lower, int64_t upper, use how) {
    const bool is_col_major = order == layout::col_major;
    const int64_t diagonals = saturating_add(saturating_add(lower, upper), 1);
    operand& a = matrix<T>('A', order, {!is_col_major}, diagonals, is_col_major ? cols : rows, how);
    const int64_t before = is_col_major ? upper : lower;
    a.part = {before, saturating_add(before, is_col_major ? rows : cols), -1};
    return a;
  }

  template <class T>
  operand& half_matrix(char name, const triangle_form& form, use how) {
    const bool is_lower = form.triangle == uplo::lower;
    if (form.cells == storage::packed)
      return add(operand::of<T>(operand::kind::packed, name, how,
                                {.rows = 1, .cols = packed_size(form.n), .ld = 1}));
    if (form.cells == storage::banded)
      return band<T>(form.order, form.n, form.n, is_lower ? form.width : 0, is_lower ? 0 : form.width, how);
    operand& a = matrix<T>(name, form.order, {}, form.n, form.n, how);
    const int64_t skipped = form.diagonal == diag::unit ? 1 : 0;
    const bool starts_at_diagonal = is_lower == (form.order == layout::col_major);
    a.part = starts_at_diagonal ? line_part{.first = skipped, .slope = 1}
                                : line_part{.end = 1 - skipped, .slope = 1};
    return a;
  }

  /// The BLAS's quick return.
  void changes_nothing_if(bool is_so) { is_idle_ = is_idle_ || is_so; }

  /// Calls `action` with every operand on the device. `products` counts the multiplications.
  template <class Action>
  void run(double products, const Action& action) {
    execute(products, std::cref(action));
  }

 protected:
  ~call() = default;

  /// The position in `letters` of the next argument, whose first choice has the number `first` in C.
  virtual int option(int first, std::string_view letters) = 0;
  /// Reads the operand's memory and ld.
  virtual void locate(operand& array) = 0;
  virtual void execute(double products, const std::function<void(queue&)>& action) = 0;

  const raw_argument& next() { return raw_[position_++]; }

  operand& keep(const operand& array) { return operands_.at(operand_count_++) = array; }
  operand& add(operand array) {
    locate(array);
    return keep(array);
  }

  [[nodiscard]] std::span<operand> operands() { return std::span{operands_}.first(operand_count_); }
  [[nodiscard]] std::span<const raw_argument> raw() const { return raw_; }
  /// Of the argument that was read last, counting from 1.
  [[nodiscard]] int position() const { return static_cast<int>(position_); }
  [[nodiscard]] bool is_idle() const { return is_idle_; }

 private:
  std::span<const raw_argument> raw_;
  std::size_t position_ = 0;
  std::array<operand, 5> operands_;
  std::size_t operand_count_ = 0;
  bool is_idle_ = false;
};

/// Transfers cost more than any work of levels 1 and 2.
inline constexpr double bound_by_memory = 0;

}  // namespace gblas::detail::compat
