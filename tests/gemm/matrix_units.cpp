// The loops on AMD's and Intel's matrix units: around models of the instructions on any device, and around
// the real ones where the device has them.

#include <algorithm>

#include "gblas/tuner/candidates.hpp"
#include "support/catch.hpp"
#include "support/device.hpp"
#include "support/gemm_edges.hpp"
#include "support/level3_cases.hpp"
#include "support/sandbox.hpp"

using namespace gblas;
using detail::element_format;
using detail::main_loop;

namespace {

constexpr const main_loop* block_loops[]{&detail::wmma_loop, &detail::mfma_loop, &detail::xmx_loop};

/// One of each instruction and lane layout. Ponte Vecchio's is Arc B's.
struct unit_case {
  const char* device;
  const main_loop* loop;
  element_format format;
  element_format other_format;
};

constexpr unit_case unit_cases[]{{"rdna3", &detail::wmma_loop, element_format::f16, element_format::bf16},
                                 {"rdna4", &detail::wmma_loop, element_format::bf16, element_format::f16},
                                 {"cdna2", &detail::mfma_loop, element_format::f16, element_format::f16},
                                 {"cdna3", &detail::mfma_loop, element_format::bf16, element_format::f16},
                                 {"cdna3", &detail::mfma_loop, element_format::f32, element_format::f32},
                                 {"cdna3", &detail::mfma_loop, element_format::f64, element_format::f64},
                                 {"arc_a", &detail::xmx_loop, element_format::f16, element_format::bf16},
                                 {"arc_b", &detail::xmx_loop, element_format::bf16, element_format::f16}};

queue queue_as(const char* device) {
  queue q = test::make_queue();
  test::pretend(q, test::described(device));
  return q;
}

detail::device_facts facts_as(const char* device) { return facts_from(test::described(device).answers); }

std::vector<detail::gemm_tile> suiting_tiles(const queue& q, const main_loop* loop, element_format format) {
  std::vector<detail::gemm_tile> tiles;
  for (const detail::tile_choice& choice : loop->tiles(format, math::standard, {})) {
    if (suits({.loop = loop, .tile = choice.tile}, detail::in_format(format, {}), detail::state_of(q).facts))
      tiles.push_back(choice.tile);
  }
  return tiles;
}

/// The loader's shape follows from the tile and from each factor's direction. AMD's A and B have the same
/// loader, and its tiles come in mirrored pairs, so there one direction of each reaches every shape. Formats,
/// outputs and epilogues take turns.
void check_unit(queue& q, const main_loop* loop, element_format format, element_format other_format) {
  const std::vector<detail::gemm_tile> tiles = suiting_tiles(q, loop, format);
  REQUIRE(tiles.size() >= 4);
  const int directions = loop == &detail::xmx_loop ? 2 : test::turns_for(q, 1, 2);
  int turn = 0;
  for (const detail::gemm_tile& tile : tiles) {
    for (int direction = 0; direction < directions; ++direction) {
      test::gemm_case types{turn % 2 == 0 ? format : other_format};
      if (turn == 2) types.output = facts_of(format).sums;
      if (turn % 4 == 3) types.bias = turn == 3 ? detail::bias_axis::per_row : detail::bias_axis::per_column;
      if (turn == 3) types.activation = activation::relu;
      const std::string log = test::logged_by([&] {
        detail::state_of(q).logs = true;
        check_edges(q, {.loop = loop, .tile = tile}, tile, types, direction + turn / directions % 2 * 2);
      });
      CHECK_FALSE(test::contains(log, ": tiled"));
      ++turn;
    }
  }
}

/// A unit whose record is wrong, as it would be if a vendor's document had been misread.
template <detail::blocks::unit_finder UnitOf, void (*Misread)(detail::block_instruction&)>
detail::blocks::matrix_unit misread_unit(element_format format, const detail::device_facts& device) {
  detail::blocks::matrix_unit unit = UnitOf(format, device);
  Misread(unit.instruction);
  return unit;
}

void swap_rows_of_sums(detail::block_instruction& instruction) { instruction.interleaves_rows ^= 1; }

void give_each_lane_one_row(detail::block_instruction& instruction) {
  instruction.a_lane_k *= instruction.a_lane_width;
  instruction.a_lane_width = 1;
}

template <detail::blocks::unit_finder UnitOf, void (*Misread)(detail::block_instruction&)>
std::string fault_of_misread(const char* device, const main_loop& right, element_format format) {
  const main_loop wrong = detail::blocks::loop_of<misread_unit<UnitOf, Misread>>(right);
  return fault_in(detail::state_of(queue_as(device)), {.loop = &wrong}, format);
}

}  // namespace

TEMPLATE_TEST_CASE_SIG("every tile of a modelled matrix unit", "[units]", ((int Unit), Unit), 0, 1, 2, 3, 4,
                       5, 6, 7) {
  const unit_case& unit = unit_cases[Unit];
  INFO(unit.device);
  queue q = queue_as(unit.device);
  if (!test::supports(q, unit.format)) SKIP("no double precision");
  check_unit(q, unit.loop, unit.format, unit.other_format);
}

TEMPLATE_TEST_CASE("every tile of the device's own AMD or Intel matrix unit", "[units]", f16, bf16, f32,
                   f64) {
  queue q = test::make_queue();
  const auto* const loop = std::ranges::find_if(
      block_loops, [&](const main_loop* one) { return test::offers(q, one, TestType::input); });
  if (loop == std::end(block_loops)) SKIP("no such unit for this type");
  check_unit(q, *loop, TestType::input, TestType::input);
}

TEST_CASE("the matrix units' loader stays inside its operands", "[.oclgrind]") {
  for (const unit_case& unit : {unit_cases[0], unit_cases[6]}) {
    queue q = queue_as(unit.device);
    detail::queue_state& state = detail::state_of(q);
    // Interpreted, it would take minutes.
    state.passed_self_checks.add() = self_check_subject({.loop = unit.loop}, unit.format, state.facts);
    const detail::gemm_tile tile = suiting_tiles(q, unit.loop, unit.format).back();
    state.force({.loop = unit.loop, .tile = tile, .splits = 1});
    for (const layout order : {layout::col_major, layout::row_major}) {
      // Every line starts on 16 bytes, and the last ends inside a chunk.
      const auto aligned = [&](int rows, int cols) {
        return test::storage{.layout = order, .gap = 8 - (order == layout::col_major ? rows : cols) % 8};
      };
      for (const int k : {tile.k, tile.k + 1})
        test::check_gemm(
            q, {.input = unit.format, .m = 9, .n = 1, .k = k, .a = aligned(9, k), .b = aligned(k, 1)});
    }
  }
}

TEST_CASE("a modelled matrix unit fills triangles", "[units]") {
  queue q = queue_as("rdna3");
  detail::state_of(q).force({.loop = &detail::wmma_loop, .tile = {64, 64, 32, 32, 32}, .splits = 1});
  std::mt19937 engine{4};
  const std::string log = test::logged_by([&] {
    detail::state_of(q).logs = true;
    for (int round = 0; round < 4; ++round) test::check_rank_update({q, element_format::f16, 150, engine}, 0);
  });
  CHECK(test::contains(log, "triangle: wmma"));
}

TEST_CASE("the self-check finds a wrong lane layout", "[units]") {
  using namespace detail;
  for (const std::string& fault :
       {fault_of_misread<wmma::unit_of, swap_rows_of_sums>("rdna3", wmma_loop, element_format::f16),
        fault_of_misread<mfma::unit_of, swap_rows_of_sums>("cdna3", mfma_loop, element_format::f32),
        fault_of_misread<xmx::unit_of, give_each_lane_one_row>("arc_b", xmx_loop, element_format::bf16)})
    CHECK(test::contains(fault, "its self-check is wrong at"));
}

TEST_CASE("a driver without the real instruction ends at the portable loop", "[units]") {
  for (const char* device : {"rdna4", "cdna3"}) {
    queue q;  // Verdicts last as long as their context.
    detail::queue_state& state = detail::state_of(q);
    if (state.facts.vendor == detail::vendor::amd && !state.facts.is_cpu) SKIP("this driver may have it");
    test::pretend(q, test::described(device));
    state.facts.is_pretended = false;
    const auto a = test::filled(q, 64, 64, std::vector<half>(4096, 2));
    const detail::gemm_problem problem =
        detail::in_format(element_format::f16, {.m = 512, .n = 512, .k = 512});
    const detail::gemm_plan plan = cached_plan(state, problem);
    REQUIRE(plan.loop->is_vendors);
    CHECK(test::contains(test::thrown<error>([&] { require_self_check(state, plan, element_format::f16); }),
                         "failed to build"));
    // The portable kernel has AMD's constructs too.
    state.facts.is_pretended = true;
    state.force({.loop = plan.loop});
    auto c = test::filled(q, 64, 64, std::vector<half>(4096, 1));
    gemm(q, 1, a, a, 1, c);
    CHECK(test::contents(q, c) == std::vector<half>(4096, 257));
    CHECK(cached_plan(state, problem).loop == &detail::tiled_loop);
  }
}

TEST_CASE("large products go to the matrix units that take their type", "[units]") {
  using enum element_format;
  const auto loop_for = [](const detail::device_facts& device, element_format format) {
    return plan_gemm(detail::plain_problem(format, {4096, 4096, 4096}), device).loop->name;
  };
  for (const auto& [name, narrow, wide] : {std::tuple{"rdna2", "tiled", "tiled"},
                                           {"rdna3", "wmma", "tiled"},
                                           {"rdna4", "wmma", "tiled"},
                                           {"cdna2", "mfma", "mfma"},
                                           {"cdna3", "mfma", "mfma"},
                                           {"xe_lpg", "tiled", "tiled"},
                                           {"arc_a", "xmx", "tiled"},
                                           {"arc_b", "xmx", "tiled"},
                                           {"pvc", "xmx", "tiled"},
                                           {"mali", "tiled", "tiled"}}) {
    INFO(name);
    detail::device_facts device = facts_as(name);
    for (const element_format format : {f16, bf16}) CHECK(loop_for(device, format) == narrow);
    for (const element_format format : {f32, f64}) CHECK(loop_for(device, format) == wide);
    CHECK(loop_for(device, c32) == "tiled");
    device.allows_vendor_loops = false;  // As GBLAS_PORTABLE does.
    for (const element_format format : {f16, f64}) CHECK(loop_for(device, format) == "tiled");
  }
}

TEST_CASE("CDNA 2 multiplies halves as floats, since its half instruction drops subnormals", "[units]") {
  CHECK(detail::mfma::unit_of(element_format::f16, facts_as("cdna2")).instruction.cell_bytes == 4);
  CHECK(detail::mfma::unit_of(element_format::f16, facts_as("cdna3")).instruction.cell_bytes == 2);
}

TEST_CASE("the tuner tries a matrix unit and the portable loop, from either", "[units]") {
  for (const unit_case& unit : unit_cases) {
    INFO(unit.device);
    const detail::device_facts device = facts_as(unit.device);
    const problem_size size{1024, 1024, 1024};
    for (const auto& [from, to] :
         {std::pair{unit.loop, &detail::tiled_loop}, {&detail::tiled_loop, unit.loop}}) {
      detail::tuning_entry entry = default_entry(kernel_family::gemm, unit.format, device);
      entry.values.take(*from,
                        plan_gemm(detail::plain_problem(unit.format, size), device, {.loop = from}).tile);
      const detail::tuning_entry first = neighbours(entry, size, device).front();
      CHECK(&first.values.loop() == to);
      CHECK(is_valid(first, device));
    }
  }
}
