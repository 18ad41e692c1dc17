#pragma once

#include <algorithm>
#include <vector>

#include "gblas/tuner/in_force.hpp"

namespace gblas::detail {

inline parameter_values named_values(const tuning_entry& entry) {
  parameter_values values;
  for (const parameter_field& field : parameter_fields) {
    if (field.family == entry.family) values[std::string{field.name}] = entry.values.*field.member;
  }
  return values;
}

/// Whether a parameter can change the time of the family's workload.
inline bool is_worth_trying(const parameter_field& field, const tuning_entry& entry,
                            const problem_size& sample) {
  if (field.family != entry.family || field.name == "multiply_side" || field.name == "matrix_loads" ||
      field.name == "check_loads")
    return false;
  if (entry.family == kernel_family::solve) return field.name.starts_with("vector") == (sample.n == 1);
  const bool is_shapeless = entry.values.is_serial != 0 && entry.family <= kernel_family::matvec;
  return !is_shapeless || field.name == "serial" || field.name == "groups_per_unit";
}

/// A tile's sides change alone, or with its items so that the group keeps its size.
inline void add_gemm_neighbours(std::vector<tuning_entry>& found, const tuning_entry& from) {
  using in = kernel_parameters;
  using members = std::initializer_list<int in::*>;
  for (const members& changed :
       {members{&in::tile_m, &in::item_m}, members{&in::tile_n, &in::item_n}, members{&in::tile_m},
        members{&in::tile_n}, members{&in::tile_k}, members{&in::item_m}, members{&in::item_n},
        members{&in::tile_k, &in::slices}, members{&in::slices}, members{&in::lanes_per_unit}}) {
    for (const bool grows : {true, false}) {
      kernel_parameters& values = found.emplace_back(from).values;
      for (const auto member : changed) values.*member = grows ? values.*member * 2 : values.*member / 2;
    }
  }
  for (const int registers : {0, 128, 168}) found.emplace_back(from).values.registers = registers;
  for (const main_loop* loop : main_loops) {
    if (!loop->is_vendors) continue;
    for (const tile_choice& choice : loop->tiles(from.format, math::standard, output_form::whole))
      found.emplace_back(from).values.take(*loop, choice.tile);
  }
}

inline bool is_valid(const tuning_entry& entry, const device_facts& device) try {
  check_entry(entry, device);
  return true;
} catch (const invalid_argument&) {
  return false;
}

/// The valid entries one step from this one, the most promising first.
inline std::vector<tuning_entry> neighbours(const tuning_entry& from, const problem_size& sample,
                                            const device_facts& device) {
  std::vector<tuning_entry> found;
  if (from.family == kernel_family::gemm) add_gemm_neighbours(found, from);
  for (const parameter_field& field : parameter_fields) {
    if (from.family == kernel_family::gemm || !is_worth_trying(field, from, sample)) continue;
    const int value = from.values.*field.member;
    for (const int next : {std::max(2 * value, 1), value / 2})
      found.emplace_back(from).values.*field.member = next;
  }
  std::erase_if(found, [&](const tuning_entry& entry) { return !is_valid(entry, device); });
  if (from.family != kernel_family::gemm || from.values.loop().is_for_cpus) return found;
  const gemm_problem problem = plain_problem(from.format, sample);
  const auto estimate = [&](const tuning_entry& entry) {
    const gemm_plan plan = plan_gemm(problem, device, wish_of(entry.values));
    return estimate_cycles(problem, plan, cost_of(plan, from.format, device), standard_units(device),
                           launch_costs_of(device));
  };
  std::stable_sort(found.begin(), found.end(),
                   [&](const auto& a, const auto& b) { return estimate(a) < estimate(b); });
  if (from.values.loop().is_vendors) {
    // No estimate can be trusted to rank two loops on a GPU that was never measured.
    tuning_entry portable = from;
    portable.values.take(tiled_loop, plan_gemm(problem, device, {.loop = &tiled_loop}).tile);
    found.insert(device.vendor == tiled_loop.fitted_on ? found.end() : found.begin(), portable);
  }
  return found;
}

}  // namespace gblas::detail
