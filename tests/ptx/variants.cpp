// Writes NVIDIA's kernels to a folder, as files for check.py: each variant of those that hold PTX, and the
// gemm kernels that large products get. A file's name ends with its architecture, and its first line has
// its build options.

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <numeric>
#include <vector>

#include "gblas/backend/opencl/program.hpp"
#include "gblas/drivers/gemm/split_product.hpp"
#include "gblas/drivers/reduce/reduce.hpp"
#include "gblas/drivers/solve/solve_vector.hpp"
#include "gblas/drivers/sparse/product.hpp"

using namespace gblas;
using namespace gblas::detail;

namespace {

class variant_writer {
 public:
  explicit variant_writer(std::filesystem::path folder) : folder_(std::move(folder)) {
    std::filesystem::create_directories(folder_);
  }

  void write(const kernel_variant& variant, int capability) {
    if (std::ranges::find(written_, variant) != written_.end()) return;
    written_.push_back(variant);
    const std::string name = text(variant.source->name, written_.size(), ".sm_", capability, ".cl");
    std::ofstream file{folder_ / name};
    file.exceptions(std::ios::failbit | std::ios::badbit);
    file << "// " << build_options(variant) << '\n' << code_of(*variant.source);
  }

  /// Every tile. Layouts, outputs and epilogues each choose their own instructions, so they take turns.
  void write_tiles(const main_loop& loop, element_format input, int capability, math mode = math::standard,
                   output_form form = output_form::whole) {
    const auto choices = loop.tiles(input, mode, form);
    const bool gathers = form == output_form::images;
    for (std::size_t turn = 0; turn < std::max<std::size_t>(choices.size(), 4); ++turn) {
      gemm_problem problem =
          in_format(input, {.k = 1,
                            .a = {gathers || turn % 2 == 1},
                            .b = {gathers || turn / 2 % 2 == 0, turn % 2 == 0 ? 16 : facts_of(input).bytes},
                            .math = mode,
                            .form = form,
                            .finishing = (turn + variety_) % 2 == 0 ? finishing::general : finishing::fused});
      if (turn % 4 == 2 && !gathers) problem.output = sum_format_of(input);
      const gemm_plan plan = loop.plan_for(choices[turn % choices.size()].tile, problem);
      const device_facts card{.local_bytes = 48 << 10, .compute_capability = capability};
      if (suits(plan, problem, card)) write(problem, plan, card);
    }
    ++variety_;
  }

  /// The kernels that a card runs for a square product of matrices without padding, and for syrk.
  void write_defaults(element_format input, int64_t side, int capability) {
    const device_facts card{.vendor = vendor::nvidia,
                            .has_fp64 = true,
                            .compute_units = 132,
                            .max_group_size = 1024,
                            .local_bytes = 48 << 10,
                            .compute_capability = capability};
    const int alignment = as_int(std::gcd(side * facts_of(input).bytes, 16));
    for (int layouts = 0; layouts < 6; ++layouts) {
      const bool is_whole = layouts < 4;
      const gemm_problem problem = in_format(
          input, {.m = side,
                  .n = side,
                  .k = side,
                  .a = {layouts % 2 == 1, alignment},
                  .b = {(is_whole ? layouts / 2 : layouts % 2) == 1, alignment},
                  .form = is_whole ? output_form::whole : output_form::lower,
                  .room = 1 << 30,
                  .finishing = is_whole && alignment == 16 ? finishing::simple : finishing::general});
      write(problem, plan_gemm(problem, card), card);
    }
  }

  /// Those of levels 1 and 2 that hold PTX.
  void write_vector_kernels(element_format input, int capability) {
    const device_facts device{
        .max_group_size = 1024, .local_bytes = 48 << 10, .compute_capability = capability};
    const streaming_parameters tuned = default_streaming(device).for_family(kernel_family::matvec, input);
    const matvec_variants products{input, tuned, device};
    write(reduce_variant(input, reduction::dot, true, tuned, device), capability);
    write(products.lines(false, tuned.group_size), capability);
    write(vector_solver{input, tuned, device, true}.variant, capability);
  }

 private:
  void write(const gemm_problem& problem, const gemm_plan& plan, const device_facts& card) {
    const gemm_problem as_found = after_packing(problem, plan);
    write(plan.loop->variant(key_of(as_found), as_found, plan, card), card.compute_capability);
  }

  std::size_t variety_ = 0;
  std::filesystem::path folder_;
  std::vector<kernel_variant> written_;
};

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "ptx_variants FOLDER\n";
    return 2;
  }
  variant_writer variants{argv[1]};
  using enum element_format;
  variants.write_vector_kernels(f16, 90);
  variants.write_vector_kernels(c32, 80);
  variants.write_vector_kernels(c64, 90);
  for (const element_format input : {f16, bf16}) variants.write_tiles(wgmma_loop, input, 90);
  variants.write_tiles(mma_loop, f16, 90);
  variants.write_tiles(mma_loop, bf16, 80);
  variants.write_tiles(mma_loop, f16, 90, math::standard, output_form::images);
  for (const int number : {0, 1, 2, 3})
    variants.write(kernels::sparse_matvec_kernel.with({.input_format = static_cast<element_format>(number),
                                                       .offset_bytes = 8,
                                                       .index_bytes = 4 << number % 2,
                                                       .group_size = 256,
                                                       .loads = 4},
                                                      {.is_contiguous = 1, .marks_streams = 1}),
                   80);
  for (const math mode : {math::split, math::tf32}) variants.write_tiles(wgmma_loop, f32, 90, mode);
  for (const int capability : {80, 90}) {
    for (const element_format input : {f64, c64}) variants.write_tiles(mma_loop, input, capability);
    for (const element_format input : {f32, c32}) variants.write_tiles(fma_loop, input, capability);
  }
  for (const element_format input : {f32, c32}) variants.write_tiles(dmma_loop, input, 90);
  for (const element_format input : {f32, c32, f64, c64, f16}) variants.write_defaults(input, 4096, 90);
  // Before 8.0, all is on the portable loop. Unaligned floats are read in place at 2047 and packed at 4095.
  for (const int64_t side : {2047, 4095, 8192}) variants.write_defaults(f32, side, 75);
  for (const element_format input : {c32, f64, c64, f16}) variants.write_defaults(input, 4096, 75);
}
