#include <gblas/tuner/candidates.hpp>

#include "support/catch.hpp"
#include "support/device.hpp"
#include "support/every_routine.hpp"
#include "support/sandbox.hpp"
#include "support/types.hpp"

using namespace gblas;
using test::element_format;

namespace {

/// A seeded walk among the valid parameters of a family, from a GPU's.
detail::tuning_entry wander(queue& q, kernel_family family, element_format format, std::mt19937& engine) {
  detail::queue_state& state = detail::state_of(q);
  detail::tuning_entry entry = default_entry(family, format, {.max_group_size = 64, .local_bytes = 16384});
  const int run = facts_of(format).run();
  entry.values.take(detail::tiled_loop, {32, 32, 8, run, run});
  if (engine() % 4 == 0) entry.values.take(detail::cpu_loop, {64, 48, 32, 8, 6});
  for (int step = 0; step < 400; ++step) {
    const detail::parameter_field& field =
        detail::parameter_fields[engine() % detail::parameter_fields.size()];
    detail::tuning_entry next = entry;
    int& value = next.values.*field.member;
    value = engine() % 2 == 0 ? value * 2 : value / 2;
    const bool is_quick_to_build =
        next.values.item_m * next.values.item_n <= 48 && next.values.tile_m * next.values.tile_n <= 4096;
    if (field.family == family && field.name != "main_loop" && is_quick_to_build &&
        is_valid(next, state.facts))
      entry = next;
  }
  return entry;
}

void check_wandering(int first_turn, int turns, int most_routines) {
  for (int turn = first_turn; turn < first_turn + turns; ++turn) {
    std::mt19937 engine{static_cast<unsigned>(turn)};
    const test::routine_group& group =
        test::routine_groups[static_cast<std::size_t>(turn) % test::routine_groups.size()];
    const auto format = static_cast<element_format>(engine() % 6);
    queue q = test::make_queue();
    if (!has_type(group, format) || !test::supports(q, format)) continue;
    const detail::tuning_entry entry = wander(q, group.family, format, engine);
    std::string described = detail::text(detail::name_of(group.family), " ", facts_of(format).name);
    for (const auto& [name, value] : named_values(entry)) described += detail::text(" ", name, "=", value);
    INFO(described);
    detail::state_of(q).adopt(entry);
    for (int routine = 0; routine < std::min(group.routines, most_routines); ++routine)
      group.check({q, format, std::int64_t{150} * group.scale, engine},
                  static_cast<int>(engine() % static_cast<unsigned>(group.routines)));
  }
}

}  // namespace

TEST_CASE("an override takes effect on the next call, also after a kernel was compiled", "[tuning]") {
  queue q = test::make_unforced_queue();
  const auto a = test::filled(q, 40, 40, std::vector<float>(1600, 1));
  matrix<float> c{q, 40, 40};
  gemm(q, 1, a, a, 0, c);
  const parameter_values usual = get_parameters<float>(q, kernel_family::gemm);
  set_parameters<float>(q, kernel_family::gemm, usual);
  set_parameters<float>(q, kernel_family::gemm,
                        {{"main_loop", 0},
                         {"tile_m", 32},
                         {"tile_n", 16},
                         {"tile_k", 8},
                         {"item_m", 4},
                         {"item_n", 4},
                         {"slices", 1}});
  detail::state_of(q).logs = true;
  CHECK(test::contains(test::logged_by([&] { gemm(q, 2, a, a, 0, c); }), "tiled 32x16x8"));
  CHECK(test::contents(q, c) == std::vector<float>(1600, 80));

  const parameter_values mine = get_parameters<float>(q, kernel_family::gemm);
  CHECK_INVALID(set_parameters<float>(q, kernel_family::gemm, {{"item_m", 6}}),
                "set_parameters: item_m and item_n must each hold whole runs of 16 bytes");
  CHECK_INVALID(set_parameters<float>(q, kernel_family::gemm, {{"main_loop", 2}}),
                "set_parameters: main_loop 2 is not available for f32 on this device");
  CHECK_INVALID(set_parameters<float>(q, kernel_family::copy, {{"tile", 2}}),
                "set_parameters: copy has no parameter \"tile\"; it has group_size side");
  detail::state_of(q).facts.max_group_size = 256;
  CHECK_INVALID(set_parameters<float>(q, kernel_family::map, {{"group_size", 512}}),
                "set_parameters: group_size makes groups of 512, but the device allows 256");
  CHECK(get_parameters<float>(q, kernel_family::gemm) == mine);
  reset_parameters(q);
  CHECK(get_parameters<float>(q, kernel_family::gemm) == usual);
}

TEMPLATE_TEST_CASE_SIG("any valid parameters give right results", "[tuning]", ((int Share), Share), 0, 1) {
  check_wandering(12 * Share, 12, 3);
}

TEMPLATE_TEST_CASE_SIG("many valid parameters give right results", "[.large][tuning]", ((int Share), Share),
                       1, 2, 3, 4) {
  check_wandering(48 * Share, 48, 6);
}

TEST_CASE("every vendor's defaults are valid on a small device", "[tuning]") {
  for (int variant = 0; variant < 7 * 6; ++variant) {
    const auto format = static_cast<element_format>(variant % 6);
    const detail::device_facts device{
        .vendor = static_cast<detail::vendor>(variant / 6), .max_group_size = 64, .local_bytes = 16384};
    for (int family = 1; family < 9; ++family)
      CHECK(is_valid(default_entry(static_cast<kernel_family>(family), format, device), device));
    for (const auto form :
         {detail::output_form::whole, detail::output_form::lower, detail::output_form::images})
      CHECK(detail::tiled::fits(
          plan_gemm(detail::in_format(format, {.m = 999, .n = 999, .k = 999, .form = form, .room = 1 << 20}),
                    device)
              .tile,
          facts_of(format), device));
  }
}

// Oclgrind imposes the same limits on this one.
TEMPLATE_TEST_CASE("every routine in 16 KB and groups of 64", "[.small_device]", f32, c64, f16) {
  queue q = test::make_queue();
  REQUIRE((detail::state_of(q).facts.local_bytes == 16384 && detail::state_of(q).facts.max_group_size == 64));
  detail::state_of(q).facts.is_cpu = false;
  detail::state_of(q).allows_fallback = false;
  test::use_shapes(q, test::shapes::gpu);
  test::check_every_routine(q, TestType::input, 24);
}

TEST_CASE("an override with a portable tile is taken where the fma loop is in force", "[tuning]") {
  queue q = test::make_queue();
  detail::device_facts& facts = detail::state_of(q).facts;
  facts = {.vendor = detail::vendor::nvidia,
           .compute_units = 132,
           .max_group_size = 1024,
           .local_bytes = 48 << 10,
           .compute_capability = 90};
  detail::state_of(q).force({});
  using complex = std::complex<float>;
  REQUIRE(get_parameters<complex>(q, kernel_family::gemm).at("main_loop") == 7);
  set_parameters<complex>(
      q, kernel_family::gemm,
      {{"tile_m", 32}, {"tile_n", 32}, {"tile_k", 8}, {"item_m", 4}, {"item_n", 4}, {"slices", 1}});
  const parameter_values now = get_parameters<complex>(q, kernel_family::gemm);
  CHECK((now.at("main_loop") == 0 && now.at("tile_m") == 32 && now.at("item_n") == 4));

  // What get_parameters returned, with one value changed.
  facts.name = "NVIDIA H100";
  reset_parameters(q);
  parameter_values edited = get_parameters<float>(q, kernel_family::gemm);
  REQUIRE(edited.at("main_loop") == 8);
  edited["tile_k"] = 4;
  set_parameters<float>(q, kernel_family::gemm, edited);
  const parameter_values taken = get_parameters<float>(q, kernel_family::gemm);
  CHECK((taken.at("main_loop") == 0 && taken.at("tile_k") == 4));
}
