#pragma once

#include <map>
#include <string>

#include "gblas/drivers/gemm/gemm.hpp"
#include "gblas/runtime/queue.hpp"

namespace gblas {

/// By the names in docs/tuning.md.
using parameter_values = std::map<std::string, std::int64_t>;

/// docs/tuning.md says what each family means by these.
struct problem_size {
  detail::integer m = 4096;
  detail::integer n = 4096;
  detail::integer k = 4096;
};

namespace detail {

/// For all sizes, but with the values that a call of this size would have.
inline tuning_entry entry_in_force(queue_state& q, kernel_family family, element_kind kind,
                                   const problem_size& size) {
  if (family < kernel_family::gemm || family > kernel_family::sparse)
    fail("there is no kernel_family number ", static_cast<int>(family));
  const int64_t largest_operand =
      std::max({saturating_multiply(size.m, size.n), saturating_multiply(size.m, size.k),
                saturating_multiply(size.n, size.k)});
  if (std::min<int64_t>({size.m, size.n, size.k}) < 1 ||
      (family == kernel_family::gemm &&
       (std::max<int64_t>({size.m, size.n, size.k}) >> 31 != 0 || largest_operand > most_elements)))
    fail("the size ", +size.m, "x", +size.n, "x", +size.k, " is out of range");
  tuning_entry entry = default_entry(family, kind, q.facts);
  static_cast<streaming_parameters&>(entry.values) = q.shapes(family, kind, size.m, size.n);
  if (family != kernel_family::gemm) return entry;
  const gemm_plan plan =
      plan_on(q, {kind, kind, size.m, size.n, size.k, 1, {}, {.is_k_major = true}}, q.facts);
  entry.values.take(plan.path, plan.tile);
  if (q.facts.compute_capability == 0) entry.values.registers = 0;
  if (const tuning_entry* tuned = q.entry_for(family, kind, {size.m, size.n, size.k})) {
    entry.values.lanes_per_unit = tuned->values.lanes_per_unit;
    // A CPU's plan has the tile cut to the product's size.
    if (tuned->values.path() == plan.path && plan.path == gemm_path::cpu) entry.values = tuned->values;
  }
  return entry;
}

inline parameter_values named_values(const tuning_entry& entry) {
  parameter_values values;
  for (const parameter_field& field : parameter_fields) {
    if (field.family == entry.family) values[std::string{field.name}] = entry.values.*field.member;
  }
  return values;
}

inline void override_parameters(queue_state& q, kernel_family family, element_kind kind,
                                const parameter_values& changes) try {
  tuning_entry entry = entry_in_force(q, family, kind, {});
  for (const auto& [name, value] : changes) set_parameter(entry, name, value);
  check_entry(entry, q.facts);
  q.adopt(entry);
} catch (const invalid_argument& reason) {
  fail("set_parameters: ", reason.what());
}

}  // namespace detail

/// The parameters that a call of this size would run with.
template <element T>
[[nodiscard]] parameter_values get_parameters(const queue& q, kernel_family family,
                                              const problem_size& size = {}) {
  return detail::named_values(
      detail::entry_in_force(detail::state_of(q), family, detail::kind_of<T>(), size));
}

/// From the queue's next call on, for all sizes. Those not named keep what get_parameters() gives. Throws
/// invalid_argument with the reason, and changes nothing, if the kernels or the device cannot take them.
template <element T>
void set_parameters(queue& q, kernel_family family, const parameter_values& changes) {
  detail::override_parameters(detail::state_of(q), family, detail::kind_of<T>(), changes);
}

/// Drops the overrides, and reads the tuning file again.
inline void reset_parameters(queue& q) {
  detail::state_of(q).retune(detail::load_tuning(detail::tuning_path(), detail::state_of(q).facts));
}

}  // namespace gblas
