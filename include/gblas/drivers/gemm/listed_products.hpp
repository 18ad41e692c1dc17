#pragma once

// Products of different sizes, in as few launches as their memory and layouts allow.

#include <algorithm>
#include <array>
#include <span>
#include <tuple>
#include <vector>

#include "gblas/drivers/common/blocks.hpp"
#include "gblas/drivers/gemm/gemm.hpp"

namespace gblas::detail {

/// One of a list.
struct numbered_product {
  int64_t item;
  checked_matrix a;
  checked_matrix b;
  checked_matrix c;

  [[nodiscard]] int64_t tiles(const gemm_tile& tile) const {
    return ceil_div(c.shape.rows, tile.m) * ceil_div(c.shape.cols, tile.n);
  }
};

/// What the products of one launch have in common.
inline std::array<std::uintptr_t, 4> kind_of(const numbered_product& product, const device_facts& device) {
  std::array<std::uintptr_t, 4> kind{};
  std::size_t next = 0;
  for (const checked_matrix* x : {&product.a, &product.b, &product.c}) {
    kind[next++] = device.has_flat_addresses ? 0 : x->data.address();
    kind[3] = kind[3] * 8 + (x->shape.layout == layout::row_major ? 4U : 0) + (x->shape.conjugated ? 2U : 0) +
              (x->data.is_pointer() ? 1U : 0);
  }
  return kind;
}

/// It has the largest sizes and the least alignments, and its sides are as odd as any product's.
inline gemm_problem problem_for_all(const gemm_call& call, std::span<const numbered_product> products,
                                    int64_t room) {
  gemm_problem all = problem_of(call, room);
  int64_t m_bits = 16, n_bits = 16;
  const auto narrow = [](factor_layout& common, const factor_layout& one) {
    common.alignment = std::min(common.alignment, one.alignment);
    common.cache_alignment = std::min(common.cache_alignment, one.cache_alignment);
  };
  for (const numbered_product& one : products) {
    all.m = std::max<int64_t>(all.m, one.c.shape.rows);
    all.n = std::max<int64_t>(all.n, one.c.shape.cols);
    all.k = std::max<int64_t>(all.k, one.a.shape.cols);
    m_bits |= one.c.shape.rows;
    n_bits |= one.c.shape.cols;
    narrow(all.a, layout_of(one.a, layout::row_major));
    narrow(all.b, layout_of(one.b, layout::col_major));
  }
  all.m = round_up(all.m, 16) + (m_bits & -m_bits) % 16;
  all.n = round_up(all.n, 16) + (n_bits & -n_bits) % 16;
  all.batch = std::ssize(products);
  all.finishing = std::max(all.finishing, finishing::general);
  all.is_listed = true;
  return all;
}

/// The quickest plan that neither packs nor splits. Its loop is null if there is none.
inline gemm_plan plan_listed(const gemm_problem& all, std::span<const numbered_product> products,
                             const device_facts& device, const gemm_wish& forced) {
  gemm_plan best;
  double least_cycles = 0;
  const auto weigh = [&](const gemm_plan& plan, const tile_cost& fitted) {
    if (plan.packs_a || plan.packs_b || excess_depth(all, plan) > 1 ||
        scratch_bytes(all, plan, device) > all.room)
      return;
    int64_t tiles = 0, steps = 0;
    for (const numbered_product& one : products) {
      tiles += one.tiles(plan.tile);
      if (tiles > most_tiles_per_launch) return;
      steps += one.tiles(plan.tile) * ceil_div(one.a.shape.cols, plan.tile.k);
    }
    const tile_cost cost =
        fitted.step > 0 ? with_traffic(fitted, all, plan) : reasoned_cost(plan.tile, all.element(), device);
    const double cycles = device_cycles(cost, tiles, ceil_div(steps, tiles), standard_units(device));
    if (best.loop != nullptr && cycles >= least_cycles) return;
    best = plan;
    least_cycles = cycles;
  };
  if (uses_cpu_loop(device, forced)) {
    weigh(plan_gemm_cpu(all, device, {.tile = forced.tile, .splits = 1}), {.step = 1});
    return best;
  }
  // A loop that need not pack does so only if it has room.
  gemm_problem cramped = all;
  cramped.room = 0;
  if (forced.has_tile() && offers(*forced.loop, all, device))
    weigh(forced.loop->plan_for(forced.tile, cramped), {});
  for (int number = last_open_loop(forced); number >= 0; --number) {
    const main_loop& loop = *main_loops[number];
    const bool is_settled = forced.loop != nullptr && best.loop != nullptr;
    if (is_settled || loop.is_for_cpus || !offers(loop, all, device)) continue;
    // While there is no plan, later loops' tiles do not stand for this one's.
    const gemm_wish open = best.loop == nullptr ? gemm_wish{.loop = &loop} : gemm_wish{};
    for_each_main_tile(loop, cramped, device, open, weigh);
    if (best.loop == nullptr) for_each_tile(loop, loop.spare_tiles, cramped, device, open, weigh);
  }
  return best;
}

/// `call` is the first product's.
inline void launch_listed(queue_state& q, const gemm_call& call, std::span<const numbered_product> products,
                          const gemm_problem& all, const gemm_plan& plan) {
  if (q.logs) log_line(describe(all, plan), ", listed");
  queue_kernel& kernel =
      q.stream.prepare(for_call(plan.loop->variant(key_of(all), all, plan, q.facts), call));
  const auto offset = [](const checked_matrix& x, const checked_matrix& first) {
    return x.shape.offset +
           static_cast<std::intptr_t>(x.data.address() - first.data.address()) / x.format.bytes;
  };
  argument_lists lists;
  int64_t tiles = 0;
  u32 flags_of_c = output_flags(call.c);
  for (const numbered_product& one : products) {
    const listed_product entry{tiles,
                               one.item,
                               one.c.shape.rows,
                               one.c.shape.cols,
                               one.a.shape.cols,
                               offset(one.a, call.a),
                               one.a.shape.ld,
                               offset(one.b, call.b),
                               one.b.shape.ld,
                               offset(one.c, call.c),
                               one.c.shape.ld};
    lists.place(std::bit_cast<std::array<int64_t, sizeof entry / sizeof(int64_t)>>(entry));
    tiles += one.tiles(plan.tile);
    flags_of_c &= output_flags(one.c);
  }

  gemm_arguments arguments = arguments_of(q, call, all, plan, std::move(lists));
  arguments.job.flags = (arguments.job.flags & ~output_flags(call.c)) | flags_of_c | layout_flags(all);
  arguments.job.whole_tiles = static_cast<u32>(tiles);
  const loop_grid grid = plan.loop->grid(tiles, all.room, all, plan, q.facts);
  const int64_t workspace = workspace_bytes(all, plan);
  if (workspace > 0) arguments.scratch = q.scratch.reserve(workspace * grid.groups);
  launch_command command = arguments.launch(kernel, grid);
  if (workspace > 0) {
    command.arguments.add(int64_t{0});
    command.arguments.add(workspace);
  }
  // The kernel makes each product's maps from these, on either back end.
  if (plan.loop->reads_tensors) {
    for (const bool is_a : {true, false})
      command.arguments.add(tensor_of(arguments.job, plan, is_a ? call.a : call.b, is_a));
  }
  q.stream.submit(command);
}

/// Runs the products, which differ from `shared` only in their matrices and their items of its coefficients.
class product_list {
 public:
  product_list(queue_state& q, gemm_call shared) : q_(q), shared_(std::move(shared)) {}

  void run(std::vector<numbered_product> products) {
    std::erase_if(products, [](const numbered_product& one) { return one.c.empty(); });
    const auto kind = [&](const numbered_product& one) { return kind_of(one, q_.facts); };
    // The deepest go first, so that the short ones even out the end.
    std::sort(products.begin(), products.end(), [&](const numbered_product& x, const numbered_product& y) {
      return std::tuple{kind(x), +y.a.shape.cols, x.item} < std::tuple{kind(y), +x.a.shape.cols, y.item};
    });
    for (auto first = products.begin(); first != products.end();) {
      const auto end = std::find_if(first, products.end(), [&](const numbered_product& one) {
        return kind(one) != kind(*first) || one.a.empty() != first->a.empty();
      });
      run_alike({first, end});
      first = end;
    }
  }

 private:
  [[nodiscard]] gemm_call call_for(const numbered_product& one) const {
    gemm_call call = shared_;
    call.a = one.a;
    call.b = one.b;
    call.c = one.c;
    return call;
  }

  /// In halves, down to single products, if no plan takes them all.
  void run_alike(std::span<const numbered_product> products) {
    if (products.size() == 1) return run_alone(products[0]);
    if (try_in_one_launch(products)) return;
    run_alike(products.first(products.size() / 2));
    run_alike(products.subspan(products.size() / 2));
  }

  void run_alone(const numbered_product& one) {
    gemm_call call = call_for(one);
    call.alpha = inputs_at(call.alpha, one.item, 1);
    call.beta = inputs_at(call.beta, one.item, 1);
    if (call.formula) {
      formula_call own = *call.formula;
      own.move_to_item(one.item);
      call.set_formula(own);
    }
    gemm(q_, std::move(call));
  }

  bool try_in_one_launch(std::span<const numbered_product> given) {
    gemm_call call = call_for(given[0]);
    const auto runs_alone = [&](const numbered_product& one) { return has_own_math(q_, call_for(one)); };
    if (call.a.empty() || call.alpha.is_known_to_be(0) ||
        (math_of(call, q_.math) != math::standard && std::ranges::any_of(given, runs_alone)))
      return false;
    call.math = math::standard;
    std::vector<numbered_product> products(given.begin(), given.end());
    if (call.c.shape.layout == layout::row_major) {
      for (numbered_product& one : products)
        one = {one.item, transpose(one.b), transpose(one.a), transpose(one.c)};
    }
    make_column_major(call);
    const gemm_problem all = problem_for_all(call, products, q_.scratch.room());
    // The kernel finds a tile's place in 32 bits.
    if (std::max(all.m, all.n) >= int64_t{1} << 31) return false;
    bool is_done = false;
    with_fallback(q_, kernel_family::gemm, all.input(), [&] {
      device_facts device = with_group_limit(q_, all.input(), q_.facts);
      while (!is_done) {
        const gemm_plan plan = plan_listed(all, products, device, q_.forced);
        if (plan.loop == nullptr) return;
        is_done = try_loop(q_, all, plan, [&](bool&) { launch_listed(q_, call, products, all, plan); });
        device.barred_loops |= 1U << number_of(*plan.loop);
      }
    });
    return is_done;
  }

  queue_state& q_;
  gemm_call shared_;
};

}  // namespace gblas::detail
