// What math::split promises, against the plain kernel.

#include <cfloat>
#include <cmath>
#include <iostream>

#include "gblas/eigen.hpp"
#include "support/catch.hpp"
#include "support/device.hpp"
#include "support/gemm_check.hpp"

using namespace gblas;
using detail::main_loop;
using Eigen::MatrixXf;

namespace {

enum class spread { normal, positive, wide_exponents };

MatrixXf random_matrix(Eigen::Index rows, Eigen::Index cols, spread format, std::mt19937& engine) {
  std::normal_distribution<float> normal;
  return MatrixXf::NullaryExpr(rows, cols, [&] {
    const float value = normal(engine);
    if (format == spread::wide_exponents) return std::ldexp(value, static_cast<int>(engine() % 61) - 30);
    return format == spread::positive ? std::abs(value) : value;
  });
}

MatrixXf product(queue& q, const MatrixXf& a, const MatrixXf& b, math mode) {
  matrix<float> on_a{q, a.rows(), a.cols()};
  matrix<float> on_b{q, b.rows(), b.cols()};
  matrix<float> on_c{q, a.rows(), b.cols()};
  upload(q, a, on_a);
  upload(q, b, on_b);
  gemm(q, 1, on_a, on_b, 0, on_c, {.math = mode});
  MatrixXf c;
  download(q, on_c, c);
  return c;
}

bool can_split(const queue& q) {
  return test::offers(q, &detail::wgmma_loop, detail::element_format::f32, math::split);
}

}  // namespace

TEST_CASE("without tensor cores, or where they are slower, every math is the plain kernel", "[math]") {
  queue q = test::make_queue();
  detail::state_of(q).force({});
  std::mt19937 engine{7};
  const MatrixXf a = random_matrix(16, 300, spread::normal, engine);
  const MatrixXf b = random_matrix(300, 8, spread::normal, engine);
  for (const math mode : {math::split, math::tf32})
    CHECK(product(q, a, b, mode) == product(q, a, b, math::standard));
}

TEMPLATE_TEST_CASE_SIG("math::split has at most 1.5 times the error of sums in float", "[math]",
                       ((int Kind), Kind), 0, 1, 2) {
  queue q = test::make_queue();
  if (!can_split(q)) SKIP("no Hopper GPU");
  detail::state_of(q).give_up(detail::dmma_loop);
  std::mt19937 engine{8};
  int split_products = 0;
  for (const auto& [side, k] : {std::pair{4096, 256},
                                {2048, 512},
                                {1024, 1024},
                                {2048, 4096},
                                {512, 8192},
                                {256, 65536},
                                {512, 65536}}) {
    const MatrixXf a = random_matrix(side, k, static_cast<spread>(Kind), engine);
    const MatrixXf b = random_matrix(k, side, static_cast<spread>(Kind), engine);
    const Eigen::MatrixXd exact = a.topRows(64).cast<double>() * b.leftCols(64).cast<double>();
    const auto error_of = [&](const MatrixXf& c) {
      return (c.topLeftCorner(64, 64).cast<double>() - exact).norm() / exact.norm();
    };
    const double plain = error_of(product(q, a, b, math::standard));
    const double split = error_of(product(q, a, b, math::split));
    std::cout << "spread " << Kind << ", " << side << "x" << side << "x" << k << ": plain " << plain
              << ", split " << split << '\n';
    CHECK(split <= 1.5 * plain);
    split_products += split != plain ? 1 : 0;
  }
  CHECK(split_products >= 3);
}

TEST_CASE("floats that are summed in double are rounded once", "[math]") {
  queue q = test::make_queue();
  if (!test::offers(q, &detail::dmma_loop, detail::element_format::f32)) SKIP("no H100 or H200");
  std::mt19937 engine{10};
  const MatrixXf a = random_matrix(70, 20000, spread::positive, engine);
  const MatrixXf b = random_matrix(20000, 70, spread::positive, engine);
  const Eigen::ArrayXXd exact = (a.cast<double>() * b.cast<double>()).eval();
  const detail::gemm_tile tile = detail::dmma::real_tiles[0].tile;
  detail::state_of(q).force({.loop = &detail::dmma_loop, .tile = tile, .splits = 1});
  const Eigen::ArrayXXd found = product(q, a, b, math::standard).cast<double>();
  CHECK(((found - exact) / exact).abs().maxCoeff() <= 0x1p-24 + 1e-11);
}

TEST_CASE("math::split puts huge values, infinities and NaN where the plain kernel does", "[math]") {
  queue q = test::make_queue();
  if (!can_split(q)) SKIP("no Hopper GPU");
  // Pieces come first, or after residues.
  detail::state_of(q).force({.loop = &detail::wgmma_loop, .takes_residues = GENERATE(false, true)});
  std::mt19937 engine{9};
  for (const float special : {INFINITY, -INFINITY, NAN, FLT_MAX, -FLT_MAX, 1e38F, 3e19F}) {
    for (const float scale : {1.0F, 0x1p-40F, 3e19F}) {
      INFO(special << " times about " << scale);
      MatrixXf a = random_matrix(70, 300, spread::normal, engine);
      MatrixXf b = random_matrix(300, 70, spread::normal, engine) * scale;
      a(69, 299) = special;
      b(299, 3) = 0;
      for (int turn = 0; turn < 2; ++turn) {
        const Eigen::ArrayXXf plain = product(q, a, b, math::standard);
        const Eigen::ArrayXXf split = product(q, a, b, math::split);
        const Eigen::ArrayXXd bound =
            16 * FLT_EPSILON * Eigen::MatrixXd{a.cast<double>().cwiseAbs() * b.cast<double>().cwiseAbs()};
        const auto is_close = plain.isFinite() && (plain - split).abs().cast<double>() <= bound;
        CHECK((is_close || plain == split || (plain.isNaN() && split.isNaN())).all());
        a.transposeInPlace();
        b.transposeInPlace();
        a.swap(b);
      }
    }
  }
}

TEST_CASE("a plain product keeps its tuned plan after math::split on the same shape", "[math]") {
  queue q = test::make_queue();
  if (!can_split(q)) SKIP("no Hopper GPU");
  detail::state_of(q).force({});
  std::mt19937 engine{11};
  const MatrixXf a = random_matrix(2048, 2048, spread::normal, engine);
  const MatrixXf untuned = product(q, a, a, math::standard);
  const parameter_values sliced{{"main_loop", 0}, {"tile_m", 32}, {"tile_n", 32}, {"tile_k", 32},
                                {"item_m", 4},    {"item_n", 4},  {"slices", 2},  {"registers", 0}};
  set_parameters<float>(q, kernel_family::gemm, sliced);
  const MatrixXf tuned = product(q, a, a, math::standard);
  REQUIRE((tuned != untuned));
  set_parameters<float>(q, kernel_family::gemm, sliced);
  REQUIRE((product(q, a, a, math::split) != tuned));
  CHECK((product(q, a, a, math::standard) == tuned));
}

TEST_CASE("math::split keeps every bit of values down to 2^-110", "[math]") {
  queue q = test::make_queue();
  if (!can_split(q)) SKIP("no Hopper GPU");
  detail::state_of(q).force({.loop = &detail::wgmma_loop});
  std::mt19937 engine{10};
  const MatrixXf a = MatrixXf::NullaryExpr(
      64, 256, [&] { return std::ldexp(static_cast<float>(engine() >> 8 | 1U << 23), -133); });
  CHECK(product(q, a, MatrixXf::Identity(256, 256) * 0x1p40F, math::split) == a * 0x1p40F);
}

TEST_CASE("math::split and math::tf32 work in pieces under the scratch limit", "[math]") {
  queue q = test::make_queue();
  if (!can_split(q)) SKIP("no Hopper GPU");
  detail::state_of(q).force({.loop = &detail::wgmma_loop, .splits = 1});
  q.set_scratch_limit(2 << 20);
  for (const math mode : {math::split, math::tf32}) {
    test::check_gemm(q, {.m = 2100, .n = 1100, .k = 300, .bias = detail::bias_axis::per_row, .math = mode});
    CHECK(detail::state_of(q).scratch.bytes() <= 2 << 20);
  }
  CHECK_FALSE(detail::state_of(q).passed_self_checks.empty());
}
