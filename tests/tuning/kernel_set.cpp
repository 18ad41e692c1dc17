#include "gblas/tuner/kernel_set.hpp"

#include <gblas/tuner/candidates.hpp>

#include "support/catch.hpp"
#include "support/device.hpp"
#include "support/paper_calls.hpp"
#include "support/paper_device.hpp"

namespace {

using gblas::detail::device_facts;
using gblas::detail::element_format;
using gblas::detail::kernel_variant;

std::vector<device_facts> paper_devices() {
  std::vector<device_facts> all{test::paper_nvidia_gpu(90), test::paper_nvidia_gpu(80),
                                test::paper_nvidia_gpu(0)};
  all.back().vendor = gblas::detail::vendor::other;
  device_facts cpu = all.back();
  all.emplace_back(all[0]).name = "NVIDIA H100";
  cpu.name = "a CPU";
  cpu.is_cpu = true;
  cpu.compute_units = cpu.float_vector_width = 8;
  all.push_back(cpu);
  for (const char* name : {"rdna3", "cdna3", "pvc", "mali"}) {
    device_facts& described = all.emplace_back(facts_from(test::described(name).answers));
    described.global_bytes = all[0].global_bytes;
    described.max_buffer_bytes = all[0].max_buffer_bytes;
  }
  return all;
}

/// Each family gets other parameters for half of the sizes.
void tune_at_random(gblas::detail::queue_state& q, element_format format, std::mt19937& engine) {
  for (std::size_t family = 0; family < gblas::detail::family_names.size(); ++family) {
    const gblas::problem_size size{1000, 1000, 1000};
    const auto steps =
        neighbours(entry_in_force(q, static_cast<gblas::kernel_family>(family), format, size), size, q.facts);
    gblas::detail::tuning_entry entry = steps.at(engine() % steps.size());
    entry.sizes[0].least = 200;
    q.adopt(entry);
  }
}

}  // namespace

TEST_CASE("after compile_ahead, no random call needs another kernel", "[cache][kernel_set]") {
  const gblas::queue lender = test::make_queue();
  const std::string_view wish = gblas::detail::environment("GBLAS_TEST_CASES");
  const std::int64_t calls = wish.empty() ? 2000 : gblas::detail::whole_number("GBLAS_TEST_CASES", wish);
  unsigned seed = 0;
  for (const device_facts& facts : paper_devices()) {
    for (std::size_t turn = 0; turn < 2 * gblas::detail::format_count; ++turn) {
      const auto format = static_cast<element_format>(turn / 2);
      if (facts_of(format).needs_fp64 && !facts.has_fp64) continue;
      INFO(facts.name << ", " << facts_of(format).name << (turn % 2 == 1 ? ", tuned" : ""));
      std::vector<kernel_variant> built;
      gblas::queue q = gblas::detail::sibling_of(lender);
      test::paper_device{*gblas::detail::state_of(lender).device, facts, built}.take_over(q);
      std::mt19937 engine{++seed};
      if (turn % 2 == 1) tune_at_random(gblas::detail::state_of(q), format, engine);
      std::vector<kernel_variant> set;
      add_kernels(gblas::detail::state_of(q), format, ~0U, set);
      std::string strays;
      with_type(format, [&]<class T>(T) {
        test::paper_calls<T> random{q, seed};
        for (std::int64_t made = 0; made < calls && strays.empty(); ++made, built.clear()) {
          const char* const kind = random.next();
          for (const kernel_variant& wanted : built) {
            if (std::ranges::count(set, wanted) == 0)
              strays += gblas::detail::text(kind, ": ", wanted.source->name, macros_of(wanted), "\n");
          }
        }
      });
      INFO(strays);
      CHECK(strays.empty());
    }
  }
}

TEST_CASE("compiling ahead runs the self-checks", "[cache][kernel_set]") {
  gblas::queue q = test::make_queue();
  test::pretend(q, test::described("rdna3"));
  gblas::detail::queue_state& state = gblas::detail::state_of(q);
  run_self_checks(state, element_format::f32);
  CHECK(state.passed_self_checks.empty());
  run_self_checks(state, element_format::f16);
  CHECK(state.passed_self_checks.empty() == !test::offers(q, &gblas::detail::wmma_loop, element_format::f16));
}

TEST_CASE("compile_ahead builds the chosen families, and tells its progress", "[cache][kernel_set]") {
  gblas::queue q = test::make_queue();
  std::vector<int> done;
  const auto caller = std::this_thread::get_id();
  gblas::compile_ahead<float>(
      q, {.families = {gblas::kernel_family::window}, .progress = [&](const gblas::compile_progress& now) {
            CHECK((now.total == 2 && now.failed == 0 && std::this_thread::get_id() == caller));
            done.push_back(now.done);
          }});
  CHECK((done.front() == 0 && done.back() == 2 && std::ranges::is_sorted(done)));
  const auto& programs = gblas::detail::state_of(q).device->programs();
  const int compiled = programs.compilations();
  auto image = test::filled<float>(q, {1, 2, 3});
  gblas::vector<float> columns{q, 4};
  im2col(q, {.height = 1, .width = 3, .filter_width = 2}, image, columns);
  CHECK(test::contents(q, columns) == std::vector<float>{1, 2, 2, 3});
  CHECK(programs.compilations() == compiled);

  CHECK_THROWS_AS(
      gblas::compile_ahead<float>(
          q, {.progress = [](const gblas::compile_progress&) { throw std::logic_error{"enough"}; }}),
      std::logic_error);
  CHECK(programs.compilations() == compiled);
  CHECK_INVALID(gblas::compile_ahead<float>(q, {.families = {static_cast<gblas::kernel_family>(9)}}),
                "compile_ahead: there is no kernel_family number 9");
}
