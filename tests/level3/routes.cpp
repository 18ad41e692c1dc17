// The ways around gemm: the direct product and the small triangle for small calls, and the vector kernels for
// one column.

#include <gblas/gblas.hpp>

#include "gblas/drivers/direct/plan.hpp"
#include "gblas/drivers/solve/small_triangle.hpp"
#include "support/catch.hpp"
#include "support/device.hpp"
#include "support/gemm_check.hpp"
#include "support/level3_cases.hpp"

using namespace gblas;

namespace {

/// With a GPU's shapes and no forced main loop. The fewer its compute units, the larger its tiles.
queue queue_for_direct_products(int compute_units) {
  queue q = test::make_queue();
  detail::queue_state& state = detail::state_of(q);
  if (state.facts.is_cpu || state.facts.is_pretended) {
    state.facts.vendor = detail::vendor::other;
    state.facts.architecture = detail::architecture::other;
  }
  state.facts.compute_units = compute_units;
  test::use_shapes(q, test::shapes::gpu);
  state.force({});
  return q;
}

/// A forced main loop rules the direct product out. A CPU's has the fewest kernels to compile.
void keep_to_gemm(queue& q) {
  detail::queue_state& state = detail::state_of(q);
  state.force({.loop = state.facts.is_cpu ? &detail::cpu_loop : &detail::tiled_loop});
}

void check_direct_products(queue& q, test::element_format format, int turns, std::int64_t largest) {
  check_each(q, format, test::check_symmetric_product, test::symmetric_product_routines, turns, largest);
  check_each(q, format, test::check_rank_update, test::rank_update_routines, turns, largest);
  check_each(q, format, test::check_triangular_matrix, 2, 2 * turns, largest);
}

/// Too long for a small triangle's kernel, with so few columns.
void check_direct_triangle(queue& q, test::element_format format) {
  std::mt19937 engine{10};
  for (const int side : {0, 1}) {
    test::check_triangular_matrix(
        {.q = q, .format = format, .largest = 97, .engine = engine, .only_size = 97, .columns = 3}, side);
  }
}

/// The names of the kernels that the calls launch, in their order.
std::vector<std::string> launches_of(queue& q, detail::callback<void()> calls) {
  std::vector<std::string> names;
  detail::state_of(q).stream.record(calls, [&](const detail::launch_command& launch) {
    names.emplace_back(launch.kernel->variant.source->name);
  });
  return names;
}

}  // namespace

TEMPLATE_TEST_CASE("direct products match the reference", "[level3]", f32, c32, c64, f16) {
  for (const int compute_units : {1024, 16}) {
    queue q = queue_for_direct_products(compute_units);
    check_direct_products(q, TestType::input, test::turns_for(q, 3, 12), compute_units > 16 ? 300 : 100);
  }
}

TEST_CASE("a few direct products match the reference", "[level3][drivers]") {
  queue q = queue_for_direct_products(1024);
  std::mt19937 engine{9};
  const test::random_call call{
      .q = q, .format = test::element_format::c32, .largest = 41, .engine = engine, .only_size = 41};
  for (int round = 0; round < 4; ++round) {
    check_symmetric_product(call, round);
    check_rank_update(call, round);
    check_triangular_matrix(call, round % 2);
  }
  check_direct_triangle(q, call.format);
}

TEMPLATE_TEST_CASE("small cases of direct products", "[.oclgrind]", f32, c64) {
  queue q = queue_for_direct_products(1024);
  check_direct_products(q, TestType::input, 1, 40);
  check_direct_triangle(q, TestType::input);
}

TEMPLATE_TEST_CASE("small triangles match the reference", "[level3]", f32, c64, f16) {
  queue q = queue_for_direct_products(2);
  if (!test::supports(q, TestType::input)) SKIP("no double precision");
  std::mt19937 engine{11};
  for (const int order : {1, 2, 4, 5, 31, 32, 33, 63, 64, 65, 96, 127, 128, 129}) {
    // From the narrowest strip to the widest, mostly with a ragged last one.
    for (const int columns : {2, 16, 17, 63, 259, 1025}) {
      for (int round = 0; round < test::turns_for(q, 2, 8); ++round) {
        test::check_triangular_matrix({.q = q,
                                       .format = TestType::input,
                                       .largest = 1025,
                                       .engine = engine,
                                       .only_size = order,
                                       .columns = columns},
                                      round % 2);
      }
    }
  }
}

TEST_CASE("a small triangle and its strip fit local memory", "[level3]") {
  for (const test::element_format format :
       {test::element_format::f16, test::element_format::f64, test::element_format::c64}) {
    for (const int room : {4352, 16128, 32512, 48896, 65280, 229376}) {
      for (int order = 1; order <= 130; ++order) {
        INFO(detail::facts_of(format).name << " of order " << order << " in " << room);
        const detail::small_triangle_key key = detail::shape_small_triangle(format, order, 256, 64, room);
        REQUIRE((key.side * (key.side + key.rows) / 2 + key.strip_cells) *
                    detail::facts_of(format).sum_bytes <=
                room);
        const int width = small_triangle_strip(key, order, 1 << 20, 16);
        REQUIRE((width > 0) == (order <= key.side));
        if (width == 0) continue;
        REQUIRE(width <= key.group_size);
        REQUIRE(detail::round_up(order, key.rows) * (width + 1) <= key.strip_cells);
      }
    }
  }
}

TEST_CASE("a small structured product is one launch", "[level3]") {
  queue q = queue_for_direct_products(256);
  matrix<std::complex<float>> a{q, 101, 101}, b{q, 101, 37}, c{q, 101, 37};
  const auto launches = launches_of(q, [&] {
    hemm(q, 1, hermitian(a, uplo::upper), b, 0, c);
    symm(q, 1, transposed(b), symmetric(a, uplo::lower), 0, transposed(c));
    herk(q, 1, b, 0, hermitian(a, uplo::lower));
    her2k(q, std::complex<float>{1, 2}, b, c, 1, hermitian(a, uplo::upper));
    trmm(q, 2, triangular(a.block(0, 0, 37, 37), uplo::lower), transposed(b));
  });
  CHECK(launches == std::vector<std::string>{"direct_product", "direct_product", "direct_product",
                                             "direct_product", "small_triangle"});
}

TEST_CASE("a large symmetric matrix is expanded in one launch, and not for a few columns", "[level3]") {
  queue q = queue_for_direct_products(256);
  matrix<float> a{q, 2000, 2000}, b{q, 2000, 2000}, c{q, 2000, 2000};
  const auto with_columns = [&](int count) {
    return launches_of(q, [&] {
      symm(q, 1, symmetric(a, uplo::lower), b.block(0, 0, 2000, count), 0, c.block(0, 0, 2000, count));
    });
  };
  CHECK(std::ranges::count(with_columns(2000), "copy2d") == 1);
  CHECK(with_columns(8) == std::vector<std::string>{"direct_product"});
}

TEMPLATE_TEST_CASE("two products joined into one match the reference", "[level3]", c32, f16) {
  queue q = queue_for_direct_products(1);
  keep_to_gemm(q);
  matrix<float> a{q, 330, 2}, c{q, 330, 330};
  const auto launches = launches_of(q, [&] { syr2k(q, 1, a, a, 1, symmetric(c, uplo::lower)); });
  CHECK(launches.size() == 3);
  CHECK(std::ranges::count(launches, "copy2d") == 2);
  std::mt19937 engine{7};
  for (int round = 0; round < 8; ++round) {
    test::check_rank_update(
        {.q = q, .format = TestType::input, .largest = 330, .engine = engine, .only_size = 330, .columns = 2},
        round % 2 == 0 ? 1 : 3);
  }
}

TEST_CASE("a symmetric matrix in four blocks matches the reference", "[level3]") {
  queue q = queue_for_direct_products(1);
  keep_to_gemm(q);
  matrix<std::complex<float>> a{q, 601, 601}, b{q, 601, 3}, c{q, 601, 3};
  const auto launches = launches_of(q, [&] { hemm(q, 1, hermitian(a, uplo::lower), b, 0, c); });
  CHECK(std::ranges::count(launches, "copy2d") >= 2);
  std::mt19937 engine{8};
  for (int round = 0; round < 8; ++round)
    test::check_symmetric_product({.q = q,
                                   .format = test::element_format::c32,
                                   .largest = 601,
                                   .engine = engine,
                                   .only_size = 601,
                                   .columns = 3},
                                  round % 4);
}

TEST_CASE("an infinity in B reaches only its own rows of a triangular product", "[level3]") {
  queue q = queue_for_direct_products(1024);
  for (const int n : {41, 90, 150}) {
    const auto size = static_cast<std::size_t>(n);
    const matrix<float> ones = test::filled(q, n, n, std::vector<float>(size * size, 1));
    std::vector<float> spike(2 * size, 0);
    spike[21] = std::numeric_limits<float>::infinity();
    for (const uplo triangle : {uplo::lower, uplo::upper}) {
      matrix<float> b = test::filled(q, n, 2, spike);
      trmm(q, 1, triangular(ones, triangle), b);
      std::vector<float> right(2 * size, 0);
      std::fill(right.begin() + (triangle == uplo::lower ? 21 : 0),
                right.begin() + (triangle == uplo::lower ? n : 22), spike[21]);
      CHECK(test::contents(q, b) == right);
    }
  }
}

TEST_CASE("a direct product keeps its sums short", "[level3]") {
  const detail::direct_machine machine{test::element_format::f32, 16, 132};
  const auto time = [&](std::int64_t k) {
    return direct_time(machine, {detail::direct_form::mirrored_sum, 64, 64, k}, {64, 64});
  };
  CHECK(std::isfinite(time(detail::longest_chain / 2)));
  CHECK_FALSE(std::isfinite(time(detail::longest_chain / 2 + 1)));
}

TEMPLATE_TEST_CASE("a product of one row or one column matches the reference", "[level3][gemm]", f32, c64,
                   f16) {
  queue q = test::make_unforced_queue();
  if (!test::supports(q, TestType::input)) SKIP("no double precision");
  std::mt19937 engine{5};
  for (int round = 0; round < 45; ++round) {
    test::gemm_case product = test::random_gemm_case(TestType::input, TestType::input, 150, engine);
    if (round % 3 != 0) product.m = 1;
    if (round % 3 != 1) product.n = 1;
    check_gemm(q, product);
  }
}

TEMPLATE_TEST_CASE("one or two right-hand sides match the reference", "[level3]", f32, c32) {
  queue q = test::make_unforced_queue();
  std::mt19937 engine{6};
  for (int round = 0; round < 32; ++round) {
    const test::random_call call{.q = q,
                                 .format = TestType::input,
                                 .largest = 260,
                                 .engine = engine,
                                 .only_size = 260,
                                 .columns = 1 + round / 24};
    check_symmetric_product(call, round % 4);
    check_triangular_matrix(call, round % 4);
  }
}

TEST_CASE("one column runs on the vector's kernels", "[level3]") {
  queue q = test::make_unforced_queue();
  matrix<float> a{q, 1500, 1500}, x{q, 1500, 1}, y{q, 1500, 1};
  const auto as_matrices = launches_of(q, [&] {
    gemm(q, 1, a, x, 0, y);
    gemm(q, 1, transposed(x), a, 0, transposed(y));
    symm(q, 1, symmetric(a, uplo::lower), x, 0, y);
    trmm(q, 1, triangular(a, uplo::lower), x);
    trsm(q, 1, triangular(a, uplo::lower), x);
  });
  CHECK(as_matrices == launches_of(q, [&] {
          gemv(q, 1, a, x.col(0), 0, y.col(0));
          gemv(q, 1, transposed(a), x.col(0), 0, y.col(0));
          symv(q, 1, symmetric(a, uplo::lower), x.col(0), 0, y.col(0));
          trmv(q, triangular(a, uplo::lower), x.col(0));
          trsv(q, triangular(a, uplo::lower), x.col(0));
        }));
}
