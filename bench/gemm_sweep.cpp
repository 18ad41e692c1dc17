// Times gemm with each of the tiles on standard input, and each split of k that the planner would weigh.
// Its CSV is what fit_tile_costs.py fits the planner's costs to.

#include <algorithm>
#include <chrono>
#include <exception>
#include <iostream>
#include <limits>
#include <string>
#include <vector>

#include "gblas/drivers/gemm_plan.hpp"
#include "gemm_case.hpp"
#include "opencl_backend.hpp"

namespace {

namespace detail = gblas::detail;
using bench::int64_t;

constexpr const char* usage =
    "gblas_gemm_sweep [flags of gblas_bench] [--packs] [--unsplit] [--compile-only] < tiles\n"
    "Each line of the input is: m n k item_m item_n slices registers resident\n";

struct sweep {
  bench::options wanted;
  std::vector<detail::tile_choice> tiles;
  bool packs = false;
  bool is_unsplit = false;
  /// Fills the driver's cache, which several processes with a few tiles each can do at once.
  bool only_compiles = false;
};

double microseconds_per_call(bench::backend& device, const bench::call& run, const bench::arrays& data) {
  const auto burst = [&](int calls) {
    const auto start = std::chrono::steady_clock::now();
    for (int call = 0; call < calls; ++call) run(data);
    device.wait();
    return std::chrono::duration<double, std::micro>{std::chrono::steady_clock::now() - start}.count() /
           calls;
  };
  burst(1);
  const double first = burst(1);
  if (first > 1000) return first;
  const int calls = static_cast<int>(400 / first) + 2;
  return std::min(burst(calls), burst(calls));
}

void sweep_case(bench::opencl_backend& device, const sweep& job, bench::gemm_case product) {
  // The kernels depend on the sizes only through their alignment.
  if (job.only_compiles) {
    for (int64_t* side : {&product.m, &product.n, &product.k}) *side = *side % 16 + 512;
    product.batch = std::min<int64_t>(product.batch, 2);
  }
  detail::queue_state& q = detail::state_of(device.queue());
  const bench::arrays data = device.make(product.specs());
  const bench::call run = product.on_gblas(device.queue());
  const detail::gemm_problem problem{product.type, product.type, product.m,
                                     product.n,    product.k,    product.batch};
  double best = std::numeric_limits<double>::infinity();
  for (const detail::tile_choice& choice : job.tiles) {
    const detail::gemm_tile& tile = choice.tile;
    bool is_hopeless = false;
    const auto measure = [&](const detail::gemm_plan& plan) {
      const bool is_split = plan.split_tiles > 0;
      if (is_split && (is_hopeless || job.is_unsplit || job.only_compiles)) return;
      q.force({.path = plan.path,
               .tile = tile,
               .split_tiles = plan.split_tiles,
               .splits = plan.splits,
               .packs = job.packs});
      if (job.only_compiles) return run(data);
      const double time = microseconds_per_call(device, run, data);
      best = std::min(best, time);
      is_hopeless = time > 1.5 * best &&
                    plan.split_tiles < detail::tiles_per_item(problem, tile) * product.batch &&
                    detail::tiles_per_item(problem, tile) * product.batch >
                        q.facts.compute_units * choice.cost.resident;
      std::cout << bench::facts_of(product.type).name << ',' << product.transposes << ',' << product.m << ','
                << product.n << ',' << product.k << ',' << product.batch << ',' << tile.m << ' ' << tile.n
                << ' ' << tile.k << ' ' << tile.item_m << ' ' << tile.item_n << ' ' << tile.slices << ' '
                << tile.registers << ',' << choice.cost.resident << ',' << plan.split_tiles << ','
                << plan.splits << ',' << plan.split_depth << ',' << time << '\n';
    };
    const int64_t covered = detail::tiles_per_item(problem, tile) * tile.m * tile.n;
    const bool is_mostly_padding = tile.m > 4 * std::max<int64_t>(product.m, 8) || tile.n > 4 * product.n;
    const bool is_far_too_small = covered > int64_t{8192} * tile.m * tile.n && product.n > 4 * tile.n;
    if (!job.only_compiles && (is_mostly_padding || is_far_too_small)) continue;
    detail::for_each_split(problem, {.tile = tile}, choice.cost.resident, detail::standard_units(q.facts),
                           measure);
  }
  device.wait();
}

}  // namespace

int main(int argc, char** argv) try {
  sweep job;
  for (const std::string& argument : std::vector<std::string>(argv + 1, argv + argc)) {
    if (argument == "--packs") {
      job.packs = true;
    } else if (argument == "--unsplit") {
      job.is_unsplit = true;
    } else if (argument == "--compile-only") {
      job.only_compiles = true;
    } else if (!job.wanted.take(argument)) {
      detail::fail(usage);
    }
  }
  detail::tile_choice next{};
  detail::gemm_tile& tile = next.tile;
  while (std::cin >> tile.m >> tile.n >> tile.k >> tile.item_m >> tile.item_n >> tile.slices >>
         tile.registers >> next.cost.resident) {
    job.tiles.push_back(next);
  }
  if (!std::cin.eof()) detail::fail("tile ", job.tiles.size() + 1, " is not eight numbers\n", usage);

  bench::opencl_backend device;
  if (!job.only_compiles) {
    std::cerr << device.queue().device_name() << '\n';
    std::cout << "type,transposes,m,n,k,batch,tile,resident,split_tiles,splits,split_depth,microseconds\n";
  }
  for (const bench::gemm_case& product : bench::gemm_cases(job.wanted)) sweep_case(device, job, product);
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 2;
}
