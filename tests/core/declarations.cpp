// What crosses to kernels is declared once, so the device must make the same of it as the host.

#include "gblas/kernels/copy/copy2d.hpp"
#include "gblas/kernels/direct/direct_product.hpp"
#include "gblas/kernels/matvec/matvec.hpp"
#include "gblas/kernels/solve/triangle_block.hpp"
#include "gblas/kernels/sparse/radix_sort.hpp"
#include "support/catch.hpp"
#include "support/device.hpp"

namespace gblas::detail {

GBLAS_SHARED_ENUM(sample_flag, first_flag, /** A comment. */ later_flag = 8, last_flag);

GBLAS_SHARED_STRUCT(sample_key, {
  sample_flag flag{};
  int tile_m = 3;
});

GBLAS_SHARED_STRUCT(sample_job, {
  // A comment; with a semicolon.
  i32 narrow = -1;
  placement inner{};
  i64 pair[2]{};
  u32 last = 0;
});

}  // namespace gblas::detail

TEST_CASE("a shared declaration becomes OpenCL C without its comments and initialisers", "[declarations]") {
  using namespace gblas::detail;
  CHECK(kernels::as_opencl_c(declaration_of<sample_flag>) ==
        "\n#define FIRST_FLAG 0\n#define LATER_FLAG 8\n#define LAST_FLAG 9\n");
  CHECK(kernels::as_opencl_c(declaration_of<sample_job>) ==
        "\ntypedef struct { i32 narrow; placement inner; i64 pair[2]; u32 last; } sample_job;\n");
  static constexpr detail::kernel<sample_key, radix_key> two_keys{"", std::string_view{}};
  CHECK(macros_of(two_keys.with({.flag = sample_flag::last_flag}, {.group_size = 64})) ==
        " -DFLAG=9 -DTILE_M=3 -DSTAGE=0 -DGROUP_SIZE=64");
}

TEST_CASE("the device lays shared structs out as the host does", "[declarations][drivers]") {
  using namespace gblas::detail;
  using kernels::shared;
  static constexpr kernels::fragment code[]{kernels::prelude,
                                            shared<sample_flag>,
                                            shared<sample_job>,
                                            shared<coefficient_argument>,
                                            shared<vector_argument>,
                                            shared<band_argument>,
                                            shared<gemm_job>,
                                            shared<matvec_job>,
                                            shared<copy2d_job>,
                                            shared<strided_argument>,
                                            shared<block_job>,
                                            shared<radix_job>,
                                            shared<direct_operand>,
                                            shared<direct_job>,
                                            std::string_view{R"(
__kernel void echo(const sample_job job, __global long* out) {
  out[0] = job.narrow;
  out[1] = job.inner.list;
  out[2] = job.pair[1];
  out[3] = job.last;
  out[4] = FLAG == LATER_FLAG ? TILE_M : 0;
  out[5] = sizeof(gemm_job);
  out[6] = sizeof(matvec_job);
  out[7] = sizeof(copy2d_job);
  out[8] = sizeof(block_job);
  out[9] = sizeof(radix_job);
  out[10] = sizeof(direct_job);
})"}};
  static constexpr detail::kernel<sample_key> echo{"echo", code};
  gblas::queue q = test::make_queue();
  gblas::vector<std::int64_t> out{q, 11};
  state_of(q).stream.launch(echo.with({sample_flag::later_flag, 77}), 1, 1,
                            sample_job{-5, {.list = 6}, {0, 7}, 8}, memory{out.storage()});
  CHECK(test::contents(q, out) ==
        std::vector<std::int64_t>{-5, 6, 7, 8, 77, sizeof(gemm_job), sizeof(matvec_job), sizeof(copy2d_job),
                                  sizeof(block_job), sizeof(radix_job), sizeof(direct_job)});
}
