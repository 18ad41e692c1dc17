// Writes each variant of the kernels that hold PTX to a folder, as a file that `./run ptx` assembles.
// A file's name ends with the architecture to assemble it for.

#include <filesystem>
#include <fstream>
#include <iostream>

#include "gblas/drivers/gemm/paths.hpp"
#include "gblas/drivers/gemm/programs.hpp"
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

  void write(const kernel_key& key, int capability) {
    const std::string name = text(key.source->name, ++count_, ".sm_", capability, ".cl");
    std::ofstream file{folder_ / name};
    file.exceptions(std::ios::failbit | std::ios::badbit);
    file << "// " << build_options(key) << '\n';
    for (const std::string_view fragment : key.source->fragments) file << fragment;
  }

  /// Every tile. Transpositions, outputs and epilogues each choose their own instructions, so they take
  /// turns.
  void write_tiles(gemm_plan plan, element_kind input, int capability, bool gathers = false) {
    const auto choices = choices_for(plan, input, gathers ? output_form::images : output_form::whole);
    for (std::size_t turn = 0; turn < std::max<std::size_t>(choices.size(), 4); ++turn) {
      plan.tile = choices[turn % choices.size()].tile;
      const bool is_tf32 = plan.math == math::tf32;
      const gemm_problem problem{.input = input,
                                 .a = {is_tf32 || gathers || turn % 2 == 1},
                                 .b = {is_tf32 || gathers || turn / 2 % 2 == 0, turn % 2 == 0 ? 16 : 2}};
      const gemm_output_key out{
          .input = input,
          .output = facts_of(input).bytes == 2 && turn == 2 ? element_kind::f32 : input,
          .alignment = turn == 3 ? 0 : 16,
          .bias = static_cast<bias_axis>(turn % 3),
          .activation = static_cast<activation>(facts_of(input).is_complex ? 0 : turn % 4),
          .form = gathers     ? output_form::images
                  : turn == 3 ? output_form::lower
                              : output_form::whole};
      write(main_loop_key(out, problem, plan, {.compute_capability = capability}), capability);
    }
  }

 private:
  std::filesystem::path folder_;
  int count_ = 0;
};

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "ptx_variants FOLDER\n";
    return 2;
  }
  variant_writer variants{argv[1]};
  for (const element_kind input : {element_kind::f16, element_kind::bf16}) {
    variants.write_tiles({.path = gemm_path::wgmma}, input, 90);
    variants.write_tiles({.path = gemm_path::mma}, input, input == element_kind::f16 ? 80 : 90);
  }
  variants.write_tiles({.path = gemm_path::mma}, element_kind::f16, 90, true);
  for (const element_kind input : {element_kind::f32, element_kind::c64})
    variants.write(solve_vector_key(input, outline::clipped, solve_block(input, 256, 49152), {}, true), 80);
  for (const int kind : {0, 1, 2, 3})
    variants.write({&sparse_matvec_source, {kind, 0, 8, 4 << kind % 2, 256, 4, 1, 1}}, 80);
  for (const math mode : {math::split, math::tf32})
    variants.write_tiles({.path = gemm_path::wgmma, .math = mode}, element_kind::f32, 90);
  for (const element_kind input : {element_kind::f64, element_kind::c64}) {
    for (const int capability : {80, 90}) variants.write_tiles({.path = gemm_path::mma}, input, capability);
  }
}
