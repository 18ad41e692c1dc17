#pragma once

#include <vector>

#include "gblas/drivers/sparse/convert.hpp"
#include "gblas/drivers/sparse/variants.hpp"

namespace gblas::detail {

/// For a matrix in `a`'s format and widths, as the user gave it.
inline void add_checks_and_conversions(const sparse_operand& a, const streaming_parameters& tuned,
                                       const device_facts& device, std::vector<kernel_variant>& set) {
  for (int flags = 0; flags < 4; ++flags) {
    const check_key own{.is_sorted = flags % 2, .has_structure = flags / 2};
    const sparse_tile tile = check_tile(tuned, device, own.is_sorted != 0);
    if (a.has_offsets()) set.push_back(check_offsets_variant(a, tile));
    set.push_back(kernels::check_entries_kernel.with(key_of(a, tile), own));
    set.push_back(check_report_variant(a, tile));
  }
  const sparse_key key = key_of(a, {tuned.sparse_group_size, 1});
  for (int bytes = 4; bytes <= 8; bytes += 4) {
    sparse_operand to;
    to.offsets.format = to.indices.format = operand_format::raw(bytes);
    set.push_back(conversion_variant(convert_stage::make_keys, key, to));
    set.push_back(conversion_variant(convert_stage::make_entries, key, to));
    set.push_back(conversion_variant(convert_stage::make_offsets, key, to));
    set.push_back(conversion_variant(convert_stage::make_sources, key, to));
    if (a.format == sparse_format::coo)
      set.push_back(conversion_variant(convert_stage::offsets_of_coo, key, to));
  }
}

/// COO has none, since it goes as CSR.
inline void add_sparse_products(const sparse_operand& a, const streaming_parameters& tuned,
                                const device_facts& device, std::vector<kernel_variant>& set) {
  const sparse_tile tile = vector_tile(tuned, device, a);
  if (a.format != sparse_format::coo) set.push_back(diagonal_variant(a, tuned.sparse_group_size));
  for (int flag = 0; flag < 2; ++flag) {
    for (int lanes = 1; a.format == sparse_format::ell && lanes <= tile.group_size; lanes *= 2)
      set.push_back(kernels::sparse_ell_kernel.with(key_of(a, tile), {.lanes = lanes, .is_wide = flag}));
    if (!a.has_offsets()) continue;
    set.push_back(tiles_variant(a, tiles_group_size(tuned)));
    set.push_back(kernels::sparse_matvec_kernel.with(
        key_of(a, tile), {.is_contiguous = flag, .marks_streams = takes_ptx(device)}));
    set.push_back(seams_variant(a, tile));
    for (const meeting way : {meeting::no_meeting, meeting_of(device)}) {
      set.push_back(planned_variant(a, tile, device, flag != 0, {.meeting = way}));
      if (a.format != sparse_format::csr) continue;
      for (const planned_input input : {planned_input::sourced_values, planned_input::ready_terms})
        set.push_back(planned_variant(a, tile, device, flag != 0, {input, way}));
    }
    set.push_back(join_variant(a, tile));
    set.push_back(terms_variant(a.values.format, tile));
    if (a.format != sparse_format::csr) continue;
    if (orders_groups(device)) set.push_back(one_launch_variant(a, tile, device));
    const sparse_tile dense = matrix_tile(tuned, device, a);
    for (int lanes = 1; lanes <= most_matrix_lanes(dense, facts_of(a.values.format)); lanes *= 2)
      set.push_back(
          kernels::sparse_matmat_kernel.with(key_of(a, dense), {.lanes = lanes, .stores_runs = flag}));
    set.push_back(seams_variant(a, dense));
  }
}

/// Appends every kernel that the family can choose for the format, some of them twice.
inline void add_sparse_kernels(queue_state& q, element_format format, std::vector<kernel_variant>& set) {
  if (facts_of(format).is_narrow()) return;
  for_each_shapes(q, kernel_family::sparse, format, [&](const streaming_parameters& tuned) {
    for (int stage = 0; stage <= static_cast<int>(radix_stage::move); ++stage)
      set.push_back(
          kernels::radix_pass_kernel.with({static_cast<radix_stage>(stage), radix_group_size(tuned)}));
    set.push_back(kernels::sparse_stretches_kernel.with({.group_size = radix_group_size(tuned)}));
    const sparse_key on_tables = only_values(format, tuned.sparse_group_size);
    for (const auto* source :
         {&kernels::sparse_gather_kernel, &kernels::sparse_levels_kernel, &kernels::sparse_pivots_kernel})
      set.push_back(source->with(on_tables));
    if (chains_solves(q.facts, tuned.sparse_group_size))
      set.push_back(kernels::sparse_chained_kernel.with(on_tables));
    // CSC is CSR, transposed.
    constexpr sparse_format formats[]{sparse_format::csr, sparse_format::coo, sparse_format::ell,
                                      sparse_format::bsr};
    for (const sparse_format arrangement : formats) {
      for (int widths = 0; widths < 4; ++widths) {
        sparse_operand a{arrangement};
        a.offsets.format = operand_format::raw(4 << widths % 2);
        a.indices.format = operand_format::raw(4 << widths / 2);
        a.values.format = format;
        const int spare_bytes = a.offsets.format.bytes - a.indices.format.bytes;
        const bool is_a_view = spare_bytes == 0 || (spare_bytes > 0 && a.has_offsets());
        if (is_a_view) add_checks_and_conversions(a, tuned, q.facts, set);
        // A converted matrix has the narrowest integers that will do.
        if (is_a_view || arrangement == sparse_format::csr) add_sparse_products(a, tuned, q.facts, set);
      }
    }
  });
}

}  // namespace gblas::detail
