#pragma once

#include <array>
#include <span>
#include <string_view>

#include "gblas/routines/common/interface.hpp"

namespace gblas {

/// A launch's work-groups, and the work-items of each, in one dimension.
struct launch_shape {
  detail::integer groups = 0;
  detail::integer group_size = 256;
};

namespace detail {

struct kernel_code;
const kernel_code& kernel_code_of(std::string_view source, std::string_view name);

/// An argument of a user's kernel, without its type.
struct user_argument {
  enum class kind { signed_integer, unsigned_integer, number, view };

  kind is;
  /// Of a number, or of a view's elements.
  operand_format format{};
  int64_t whole = 0;
  std::complex<double> number{};
  /// A view's, and the offset of its first element.
  matrix_operand cells{};
  int64_t first = 0;
  bool is_const = false;
  /// Its elements are numbers, and not structs.
  bool has_numbers = false;
};

template <class Given>
user_argument as_argument(Given&& given) {
  using kind = user_argument::kind;
  using Plain = std::remove_cvref_t<Given>;
  if constexpr (std::integral<Plain>) {
    return {.is = std::is_signed_v<Plain> ? kind::signed_integer : kind::unsigned_integer,
            .whole = static_cast<int64_t>(given)};
  } else if constexpr (element<Plain>) {
    return {.is = kind::number, .format = format_of<compute_t<Plain>>(), .number = widest(given)};
  } else {
    const auto cells = operand(given.view());
    return {.is = kind::view,
            .format = cells.format,
            .cells = footprint(cells),
            .first = cells.shape.offset,
            .is_const = !writable<Given>,
            .has_numbers = element<value_t<Given>> || std::integral<value_t<Given>>};
  }
}

void checked_launch(queue& q, const kernel_code& code, const launch_shape& shape,
                    std::span<const user_argument> arguments);

}  // namespace detail

/// A number, or a scalar, vector or matrix on the device.
template <class Argument>
concept launch_argument =
    std::integral<std::remove_cvref_t<Argument>> || element<std::remove_cvref_t<Argument>> ||
    in_scalar<Argument> || in_vector<Argument> || in_matrix<Argument>;

/// The kernel of that name in OpenCL C 1.2. It is code, and runs on the device as it stands. It is built for
/// each device at its first launch there, which throws build_error if it does not compile.
class kernel {
 public:
  kernel(std::string_view source, std::string_view name) : code_(&detail::kernel_code_of(source, name)) {}

  [[nodiscard]] const detail::kernel_code& erased() const { return *code_; }

 private:
  const detail::kernel_code* code_;
};

/// Enqueues it like a routine. A view goes to a __global pointer, as the address of its first element, and a
/// number is converted to its parameter's type. Throws invalid_argument if an argument does not suit its
/// parameter.
template <launch_argument... Arguments>
void launch(queue& q, const kernel& code, const launch_shape& shape, Arguments&&... arguments) {
  const std::array<detail::user_argument, sizeof...(Arguments)> all{detail::as_argument(arguments)...};
  detail::checked_launch(q, code.erased(), shape, all);
}

}  // namespace gblas

#if GBLAS_HAS_BODIES
#include "gblas/kernels/common/kernel_code.hpp"
#include "gblas/routines/common/checks.hpp"

namespace gblas::detail {

GBLAS_ENTRY const kernel_code& kernel_code_of(std::string_view source, std::string_view name) {
  return kept_code(name, source, complete_kernel);
}

/// Why the argument does not suit its parameter, or null. A typedef's type is trusted.
inline const char* objection_to(const user_argument& given, const user_parameter& wanted) {
  using kind = user_argument::kind;
  if (given.is != kind::view) {
    if (wanted.is_pointer) return "is a number, and not a view";
    if (wanted.integer_bytes == 0) return nullptr;
    if (given.is == kind::number) return "is not an integer";
    const bool is_negative = given.is == kind::signed_integer && given.whole < 0;
    const auto size = static_cast<std::uint64_t>(is_negative ? ~given.whole : given.whole);
    const int bits = 8 * wanted.integer_bytes - (wanted.is_unsigned ? 0 : 1);
    return (is_negative && wanted.is_unsigned) || std::cmp_greater(std::bit_width(size), bits)
               ? "is out of its range"
               : nullptr;
  }
  if (!wanted.is_pointer) return "is a view, and not a number";
  if (given.is_const && !wanted.is_const) return "is const";
  if (given.cells.shape.conjugated) return "is conjugated, which a pointer cannot say";
  const element_format part = given.format == element_format::c32   ? element_format::f32
                              : given.format == element_format::c64 ? element_format::f64
                                                                    : given.format.element;
  const bool differs = wanted.reals != element_format::raw
                           ? wanted.reals != part
                           : wanted.integer_bytes > 1 && wanted.integer_bytes != given.format.bytes;
  return given.has_numbers && differs ? "has elements of another type" : nullptr;
}

inline void add_number(const user_argument& given, int bit, bool has_fp64, user_kernel_key& key,
                       kernel_arguments& passed) {
  if (given.is != user_argument::kind::number) return passed.add(given.whole);
  const bool is_double = has_fp64 && facts_of(given.format).needs_fp64;
  const bool is_pair = facts_of(given.format).is_complex;
  (is_double ? key.gblas_doubles : key.gblas_floats) |= bit;
  if (is_pair) key.gblas_pairs |= bit;
  const auto narrow = static_cast<std::complex<float>>(given.number);
  if (is_double) return is_pair ? passed.add(given.number) : passed.add(given.number.real());
  return is_pair ? passed.add(narrow) : passed.add(narrow.real());
}

GBLAS_ENTRY void checked_launch(queue& q, const kernel_code& code, const launch_shape& shape,
                                std::span<const user_argument> arguments) {
  queue_state& state = state_of(q);
  const call_checker check{code.name, state, element_format::f32};
  if (!code.fault.empty()) throw build_error(code.fault, "");
  constexpr int64_t most_groups = 0x7FFFFFFF;
  check.require(shape.groups >= 0 && shape.groups <= most_groups, "there are ", +shape.groups,
                " groups, but there can be from 0 to ", most_groups);
  check.require(shape.group_size >= 1 && shape.group_size <= state.facts.max_group_size, "the group size is ",
                +shape.group_size, ", but the device takes from 1 to ", state.facts.max_group_size);

  // First, as a mistake in the source may be why the arguments seem wrong.
  user_kernel_key key;
  kernel_arguments passed;
  for (std::size_t number = 0; number < std::min(arguments.size(), code.parameters.size()); ++number) {
    const user_argument& given = arguments[number];
    if (given.is != user_argument::kind::view) {
      add_number(given, 1 << number, state.facts.has_fp64, key, passed);
      continue;
    }
    // An empty view's buffer is not checked, and may be anything.
    passed.add(given.cells.empty() ? memory{} : given.cells.data);
    passed.add(given.cells.empty() ? int64_t{0} : saturating_multiply(given.first, given.format.bytes));
  }
  kernel_variant variant{&code.source, {key.gblas_floats, key.gblas_doubles, key.gblas_pairs}};
  variant.hash = reinterpret_cast<std::uintptr_t>(&code) * 0x9E3779B97F4A7C15;
  queue_kernel* built = nullptr;
  try {
    built = &state.stream.prepare(variant);
  } catch (const build_error& failure) {
    throw code.blamed(text("the kernel ", code.name), variant, failure);
  }

  check.require(arguments.size() == code.parameters.size(), "it has ", code.parameters.size(),
                " parameters but got ", arguments.size(), " arguments");
  for (std::size_t number = 0; number < arguments.size(); ++number) {
    const user_parameter& wanted = code.parameters[number];
    if (const char* const objection = objection_to(arguments[number], wanted))
      fail(code.name, ": the argument for ", in_quotes(trimmed(wanted.declaration)), " ", objection);
    if (wanted.is_pointer)
      static_cast<void>(check.usable(wanted.name(), arguments[number].cells,
                                     wanted.is_const ? access::read : access::write));
  }
  if (shape.groups > 0)
    state.stream.submit(launch_command{built, shape.groups, as_int(+shape.group_size), passed});
}

}  // namespace gblas::detail
#endif
