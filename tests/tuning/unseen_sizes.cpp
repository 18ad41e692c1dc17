#include "gblas/tuner/unseen_calls.hpp"

#include "support/catch.hpp"
#include "support/device.hpp"

namespace {

using gblas::kernel_family;
using gblas::detail::size_class;
using gblas::detail::size_proof;
using gblas::detail::tuning_entry;
using gblas::detail::unseen_call;

/// A winner's true slowdown at a size, and what the planner expects of it.
struct imagined_winner {
  double (*slowdown)(const unseen_call&);
  double (*estimate)(const unseen_call&) = [](const unseen_call&) { return 0.0; };
};

const size_class middling_products = gblas::detail::usual_classes(kernel_family::gemm, false)[2];

std::optional<tuning_entry> proof_of(imagined_winner winner) {
  const auto prepare = [&](const tuning_entry&, unseen_call& call) {
    call.estimate = winner.estimate(call);
    call.layout = static_cast<int>(call.form % 8);
    return true;
  };
  const auto slowdown = [&](const tuning_entry&, const unseen_call& call) { return winner.slowdown(call); };
  return size_proof{middling_products, {.sizes = middling_products.sizes}, {prepare, slowdown}}.run();
}

/// The least and the most slowdown among other sizes of the class than the proof drew.
std::pair<double, double> slowdowns_with(const tuning_entry& entry, imagined_winner winner) {
  std::mt19937 engine{7};
  const auto side = [&](double least, double most) {
    return static_cast<std::int64_t>(least * std::pow(most / least, static_cast<double>(engine()) * 0x1p-32));
  };
  std::pair extremes{1.0, 1.0};
  for (int turn = 0; turn < 2000; ++turn) {
    const unseen_call call{.size = {side(1024, 8000), side(129, 1000), side(1, 4000)}, .layout = turn % 8};
    if ((entry.excepted >> call.layout & 1) != 0) continue;
    if (!entry.covers(call.size) || (entry.within > 0 && winner.estimate(call) > entry.within)) continue;
    extremes = {std::min(extremes.first, winner.slowdown(call)),
                std::max(extremes.second, winner.slowdown(call))};
  }
  return extremes;
}

/// The time of whole waves of 128x256 tiles on 16 units, over that of 128x128 ones.
double cost_of_waves(const unseen_call& call) {
  using gblas::detail::ceil_div;
  const auto waves = [&](int tile_n) {
    return static_cast<double>(ceil_div(ceil_div(call.size[0], 128) * ceil_div(call.size[1], tile_n), 16));
  };
  return 2 * waves(256) / waves(128);
}

}  // namespace

TEST_CASE("a winner that holds everywhere keeps its whole class", "[tuner]") {
  const std::optional<tuning_entry> entry = proof_of({[](const unseen_call&) { return 0.9; }});
  REQUIRE(entry);
  CHECK((entry->sizes == middling_products.sizes && entry->within == 0));
}

TEST_CASE("a winner is cut back from the sizes where it loses", "[tuner]") {
  const imagined_winner slow_to_start{
      [](const unseen_call& call) { return 0.8 + 20 / (20 + static_cast<double>(call.size[2])); }};
  const imagined_winner leaves_units_idle{[](const unseen_call& call) { return 0.85 * cost_of_waves(call); },
                                          [](const unseen_call& call) { return 100 * cost_of_waves(call); }};
  for (const imagined_winner winner : {slow_to_start, leaves_units_idle}) {
    REQUIRE(slowdowns_with({.sizes = middling_products.sizes}, winner).second > 1.5);
    const std::optional<tuning_entry> entry = proof_of(winner);
    REQUIRE(entry);
    const auto [least, most] = slowdowns_with(*entry, winner);
    CHECK(least < 0.9);
    CHECK(most <= 1.1);
  }
}

TEST_CASE("a winner is cut back from the layouts where it loses", "[tuner]") {
  const std::optional<tuning_entry> entry =
      proof_of({[](const unseen_call& call) { return call.layout % 4 == 2 ? 1.3 : 0.9; }});
  REQUIRE(entry);
  CHECK((entry->sizes == middling_products.sizes && entry->excepted == (1U << 2 | 1U << 6)));
}

TEST_CASE("a winner that loses all over its class is dropped", "[tuner]") {
  CHECK_FALSE(proof_of({[](const unseen_call& call) { return call.size[2] % 3 == 0 ? 1.3 : 0.9; }}));
}

TEST_CASE("a tuned tile gives way where it is expected to lose", "[tuner]") {
  gblas::queue q = test::make_queue();
  test::pretend(q, test::described("mali"));
  gblas::detail::queue_state& state = gblas::detail::state_of(q);
  const auto plan_at = [&](std::int64_t side) {
    return plan_on(state, plain_problem(gblas::detail::element_format::f32, {side, side, 512}), state.facts);
  };
  tuning_entry entry = entry_in_force(state, kernel_family::gemm, gblas::detail::element_format::f32, {});
  const gblas::detail::gemm_plan small = plan_at(8);
  entry.values.tile_k *= 2;
  state.adopt(entry);
  CHECK(plan_at(8).tile == entry.values.tile());
  entry.within = 120;
  state.adopt(entry);
  CHECK(plan_at(4096).tile == entry.values.tile());
  CHECK(plan_at(8) == small);
  entry.excepted = 1;
  state.adopt(entry);
  CHECK_FALSE(plan_at(4096).tile == entry.values.tile());
}

TEST_CASE("each family's unseen calls are valid, up to the largest that fit", "[tuner]") {
  gblas::queue q = test::make_queue();
  gblas::detail::queue_state& state = gblas::detail::state_of(q);
  for (int number = 0; number < 9; ++number) {
    const auto family = static_cast<kernel_family>(number);
    INFO("family " << number);
    const size_class sizes = gblas::detail::class_of_one(family, {90, 70, 50});
    const size_class wider{family, {}, sizes.samples};
    gblas::detail::unseen_calls calls{q, wider, gblas::detail::element_format::f32};
    const auto prepare = [&](const tuning_entry& entry, unseen_call& call) {
      return calls.prepare(entry, call, {});
    };
    int launching_calls = 0;
    const auto slowdown = [&](const tuning_entry&, const unseen_call& call) {
      launching_calls += kernels_wanted_by(state, [&] { calls.run(call); }).empty() ? 0 : 1;
      return 0.5;
    };
    CHECK(size_proof{wider,
                     entry_in_force(state, family, gblas::detail::element_format::f32, {90, 70, 50}),
                     {prepare, slowdown}}
              .run());
    CHECK(launching_calls == size_proof::calls_in_a_row + 1);
  }
}
