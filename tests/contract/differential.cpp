// Seeded random calls of all routines against the reference, in twelve shares that ctest runs side by side.
// GBLAS_TEST_CASES sets their total.
#include "gblas/tuner/kernel_set.hpp"
#include "support/catch.hpp"
#include "support/device.hpp"
#include "support/every_routine.hpp"

TEMPLATE_TEST_CASE_SIG("random calls of all routines match the reference", "[differential]",
                       ((int Share), Share), 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11) {
  const std::string_view wish = gblas::detail::environment("GBLAS_TEST_CASES");
  const std::int64_t cases = gblas::detail::ceil_div(
      wish.empty() ? 2000 : gblas::detail::whole_number("GBLAS_TEST_CASES", wish), 12);
  // Each share has its own type and routines, so that no two compile the same kernels.
  const auto format = static_cast<test::element_format>(Share % 6);
  std::vector<std::pair<const test::routine_group*, int>> routines;
  for (const test::routine_group& group : test::routine_groups) {
    const bool is_on_gemm = group.scale == 1;
    for (int routine = 0; has_type(group, format) && is_on_gemm == (Share < 6) && routine < group.routines;
         ++routine)
      routines.emplace_back(&group, routine);
  }
  gblas::queue q = test::make_queue();
  if (!test::supports(q, format)) SKIP("the device has no double precision");
  gblas::detail::queue_state& state = gblas::detail::state_of(q);
  std::vector<gblas::detail::kernel_variant> closed_set;
  add_kernels(state, format, ~0U, closed_set);
  std::ptrdiff_t built = 0;
  const auto count = [&] { ++built; };
  const gblas::detail::callback<void()> before_build = count;
  state.stream.before_build = &before_build;
  for (std::int64_t turn = 0; turn < cases; ++turn) {
    const auto seed = static_cast<unsigned>(12 * turn + Share);
    std::mt19937 engine{seed};
    const auto [group, routine] = routines[static_cast<std::size_t>(turn) % routines.size()];
    INFO("group " << group - test::routine_groups.data() << ", routine " << routine << ", seed " << seed);
    const std::int64_t largest = (engine() % 16 == 0 ? 100 : 24) * std::int64_t{group->scale};
    group->check({.q = q,
                  .format = format,
                  .largest = largest,
                  .engine = engine,
                  .has_special_values = engine() % 3 == 0},
                 routine);
  }
  // compile_ahead would have built them all, unless the test forces a main loop.
  if (state.forced.loop == nullptr)
    CHECK(std::ranges::count_if(
              closed_set, [&](const auto& variant) { return state.stream.has_built(variant); }) == built);
}
