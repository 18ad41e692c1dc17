// Inputs that drivers' compilers got wrong, and every kernel family for `./run drivers` to run on them.
// docs/development.md lists the constructs.

#include "support/catch.hpp"
#include "support/device.hpp"
#include "support/every_routine.hpp"
#include "support/gemm_edges.hpp"

using namespace gblas;

TEST_CASE("a lone work-item changes each element once", "[drivers]") {
  queue q = test::make_queue();
  test::use_shapes(q, test::shapes::cpu);
  for (const std::size_t size : {16U, 19U}) {
    const auto all = [&](float value) { return std::vector<float>(size, value); };
    auto x = test::filled(q, all(1));
    auto y = test::filled(q, all(2));
    scal(q, 3, x);
    CHECK(test::contents(q, x) == all(3));
    swap(q, x, y);
    CHECK((test::contents(q, x) == all(2) && test::contents(q, y) == all(3)));
    rot(q, x, y, 0, 1);
    CHECK((test::contents(q, x) == all(3) && test::contents(q, y) == all(-2)));
    rotm(q, x, y, test::filled<float>(q, {-1, 1, 2, 3, 4}));
    CHECK((test::contents(q, x) == all(-3) && test::contents(q, y) == all(-2)));
  }
}

TEST_CASE("work-items past a vector's last chunk store nothing", "[drivers]") {
  queue q = test::make_queue();
  test::use_shapes(q, test::shapes::gpu);
  const auto ones = test::filled(q, std::vector<float>(20, 1));
  auto y = test::filled(q, std::vector<float>(128, 2));
  copy(q, ones, y.segment(0, 20));
  std::vector<float> expected(128, 2);
  std::fill_n(expected.begin(), 20, 1);
  CHECK(test::contents(q, y) == expected);
}

TEST_CASE("a tile of one work-item adds to C once", "[drivers]") {
  queue q = test::make_queue();
  const detail::gemm_tile tile{4, 4, 8, 4, 4};
  test::check_edges(q, {.loop = &detail::tiled_loop, .tile = tile}, tile, {}, 0);
}

TEST_CASE("tallies and chunks keep their own values", "[drivers]") {
  for (const test::shapes wanted : {test::shapes::cpu, test::shapes::gpu}) {
    queue q = test::make_queue();
    test::use_shapes(q, wanted);
    // Else the symmetric products would be small enough for another kernel.
    detail::state_of(q).streaming.whole_rows_kb = 0;
    CHECK(nrm2(q, test::filled(q, std::vector<float>(16, 1))) == 4);
    for (const auto format : {test::element_format::f32, test::element_format::c32}) {
      for (int routine = 0; routine < test::matvec_routines; ++routine) {
        std::mt19937 engine{static_cast<unsigned>(routine)};
        INFO("routine " << routine);
        test::check_matvec({.q = q, .format = format, .largest = 200, .engine = engine, .only_size = 200},
                           routine);
      }
    }
  }
}

TEST_CASE("llvmpipe takes a GPU's products and reductions, and other CPUs their own", "[drivers]") {
  const detail::device_facts real = detail::state_of(test::make_queue()).device->describe();
  const auto named = [](const char* name) {
    return detail::facts_from({.name = name,
                               .type = CL_DEVICE_TYPE_CPU,
                               .compute_units = 8,
                               .max_group_size = 1024,
                               .local_bytes = 32768});
  };
  for (const detail::device_facts& device :
       {real, named("llvmpipe (LLVM 19.1.7, 256 bits)"), named("AMD EPYC")}) {
    INFO(device.name);
    const bool is_serial = device.is_cpu && device.name.find("llvmpipe") == std::string::npos;
    queue q = test::make_queue();
    detail::state_of(q).streaming = default_streaming(device);
    const auto runs_serially = [&](kernel_family family) {
      const int in_force = detail::state_of(q).shapes(family, test::element_format::f32, 1000).is_serial;
      CHECK(default_entry(family, test::element_format::f32, device).values.is_serial == in_force);
      return in_force != 0;
    };
    for (const auto family : {kernel_family::reduce, kernel_family::matvec})
      CHECK(runs_serially(family) == is_serial);
    for (const auto family : {kernel_family::map, kernel_family::update, kernel_family::solve})
      CHECK(runs_serially(family) == device.is_cpu);
    CHECK(plan_gemm({.m = 256, .n = 256, .k = 256, .room = 1 << 26}, device).loop->is_for_cpus == is_serial);
    CHECK(default_entry(kernel_family::gemm, test::element_format::f32, device).values.loop().is_for_cpus ==
          is_serial);
  }
}

TEST_CASE("sparse::check sees an infinity and a NaN", "[drivers]") {
  queue q = test::make_queue();
  const auto offsets = test::filled<int>(q, {0, 2});
  const auto columns = test::filled<int>(q, {0, 1});
  const auto rows = test::filled<int>(q, {0, 0});
  for (const auto& [value, fault] :
       {std::pair{-infinity, sparse::status::infinity}, {not_a_number, sparse::status::not_a_number}}) {
    const auto values = test::filled<float>(q, {1, value});
    CHECK(check(q, sparse::csr_view<const float>{{1, 2, 2}, offsets, columns, values}).status == fault);
    CHECK(check(q, sparse::coo_view<const float>{{1, 2, 2}, rows, columns, values}).status == fault);
    CHECK(check(q, sparse::ell_view<const float>{{1, 2, 2}, columns, values}).status == fault);
  }
}

TEMPLATE_TEST_CASE("every routine in a CPU's shapes", "[.drivers]", f32, c32, f64) {
  queue q = test::make_queue();
  test::use_shapes(q, test::shapes::cpu);
  test::check_every_routine(q, TestType::input, 70);
}

TEMPLATE_TEST_CASE("every routine in a GPU's shapes", "[.drivers]", f32, c32, f16) {
  queue q = test::make_queue();
  test::use_shapes(q, test::shapes::gpu);
  test::check_every_routine(q, TestType::input, 70);
}
