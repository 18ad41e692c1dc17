// Writes NVIDIA's kernels to a folder, as files for check.py: each variant of those that hold PTX, and the
// gemm kernels that an H100 runs by default. A file's name ends with its architecture, and its first line has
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

  /// Every tile. Transpositions, outputs and epilogues each choose their own instructions, so they take
  /// turns.
  void write_tiles(gemm_plan plan, element_format input, int capability, bool gathers = false) {
    const auto choices =
        plan.loop->tiles(input, plan.math, gathers ? output_form::images : output_form::whole);
    for (std::size_t turn = 0; turn < std::max<std::size_t>(choices.size(), 4); ++turn) {
      plan.tile = choices[turn % choices.size()].tile;
      const bool is_tf32 = plan.math == math::tf32;
      const output_form form = gathers     ? output_form::images
                               : turn == 3 ? output_form::lower
                                           : output_form::whole;
      const element_format factors = plan.math == math::split ? bfloat16_pieces.piece_format : input;
      const gemm_problem problem =
          in_format(factors, {.a = {is_tf32 || gathers || turn % 2 == 1},
                              .b = {is_tf32 || gathers || turn / 2 % 2 == 0, turn % 2 == 0 ? 16 : 2},
                              .form = form});
      const element_format output = facts_of(input).is_narrow() && turn == 2 ? element_format::f32 : input;
      const gemm_key key{.a_format = factors,
                         .b_format = factors,
                         .sum_format = sum_format_of(input),
                         .output_format = output,
                         .c_aligned = turn == 3 ? 0 : 16,
                         .bias = static_cast<bias_axis>(turn % 3),
                         .bias_format = output,
                         .activation = static_cast<activation>(facts_of(input).is_complex ? 0 : turn % 4),
                         .gate = gate_of(plan),
                         .form = form};
      write(plan.loop->variant(key, problem, plan, {.compute_capability = capability}), capability);
    }
  }

  /// The kernel that an H100 runs for a square product of matrices without padding.
  void write_default(element_format input, int64_t side, bool a_is_k_major, bool b_is_k_major,
                     output_form form) {
    const device_facts h100{.vendor = vendor::nvidia,
                            .has_fp64 = true,
                            .compute_units = 132,
                            .max_group_size = 1024,
                            .local_bytes = 48 << 10,
                            .compute_capability = 90};
    const int alignment = as_int(std::gcd(side * facts_of(input).bytes, 16));
    const gemm_problem problem = in_format(input, {.m = side,
                                                   .n = side,
                                                   .k = side,
                                                   .a = {a_is_k_major, alignment},
                                                   .b = {b_is_k_major, alignment},
                                                   .form = form,
                                                   .room = 1 << 30});
    const gemm_plan plan = plan_gemm(problem, h100);
    const checked_matrix c{{memory{}, input, {side, side, side}}};
    const gemm_key key =
        key_of({.alpha = {}, .a = c, .b = c, .beta = {}, .c = c, .form = form}, problem, gating::none, false);
    write(plan.loop->variant(key, after_packing(problem, plan), plan, h100), 90);
  }

  void write_defaults(element_format input, int64_t side) {
    for (const bool a_is_k_major : {false, true}) {
      for (const bool b_is_k_major : {false, true})
        write_default(input, side, a_is_k_major, b_is_k_major, output_form::whole);
      // As in syrk, whose factors are one matrix.
      for (const output_form form : {output_form::lower, output_form::upper})
        write_default(input, side, a_is_k_major, a_is_k_major, form);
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
  for (const element_format input : {element_format::f16, element_format::bf16}) {
    variants.write_tiles({.loop = &wgmma_loop}, input, 90);
    variants.write_tiles({.loop = &mma_loop}, input, input == element_format::f16 ? 80 : 90);
  }
  variants.write_tiles({.loop = &mma_loop}, element_format::f16, 90, true);
  variants.write_vector_kernels(element_format::f16, 90);
  variants.write_vector_kernels(element_format::c32, 80);
  variants.write_vector_kernels(element_format::c64, 90);
  for (const int number : {0, 1, 2, 3})
    variants.write(kernels::sparse_matvec_kernel.with({.input_format = static_cast<element_format>(number),
                                                       .offset_bytes = 8,
                                                       .index_bytes = 4 << number % 2,
                                                       .group_size = 256,
                                                       .loads = 4},
                                                      {.is_contiguous = 1, .marks_streams = 1}),
                   80);
  for (const math mode : {math::split, math::tf32})
    variants.write_tiles({.loop = &wgmma_loop, .math = mode}, element_format::f32, 90);
  for (const element_format input : {element_format::f64, element_format::c64}) {
    for (const int capability : {80, 90}) variants.write_tiles({.loop = &mma_loop}, input, capability);
  }
  using enum element_format;
  // Unaligned floats are read in place at 2047 and packed at 4095. At 8192, triangles take the largest tile.
  for (const int64_t side : {2047, 4095, 4096, 8192}) variants.write_defaults(f32, side);
  for (const element_format input : {c32, f64, c64}) {
    for (const int64_t side : {4095, 4096}) variants.write_defaults(input, side);
  }
  // These two share their main loop.
  variants.write_defaults(f16, 4095);
  variants.write_defaults(bf16, 4096);
}
