// Writes NVIDIA's kernels to a folder, as files for check.py: each variant of those that hold PTX, the gemm
// kernels that large products get, and for CUDA one variant of every kernel. A file's name ends with its back
// end and architecture, and its first line has its build options. With --rewrite, it is check.py's filter.

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <numeric>
#include <vector>

#include "../offline/narrow_calls.hpp"
#include "../support/paper_device.hpp"
#include "gblas/drivers/solve/solve_vector.hpp"
#include "gblas/kernels/common/launch_probe.hpp"
#include "gblas/tuner/kernel_set.hpp"
#include "rewriter.hpp"

using namespace gblas;
using namespace gblas::detail;

namespace {

enum class back_end { opencl, cuda };

class variant_writer {
 public:
  variant_writer(std::filesystem::path folder, back_end target)
      : is_for_cuda_(target == back_end::cuda), folder_(std::move(folder)) {
    std::filesystem::create_directories(folder_);
  }

  void write(const kernel_variant& variant, int capability) {
    if (std::ranges::find(written_, variant) != written_.end()) return;
    written_.push_back(variant);
    const std::string name = text(variant.source->name, written_.size(), is_for_cuda_ ? ".cuda" : ".opencl",
                                  ".sm_", capability, ".cl");
    std::ofstream file{folder_ / name};
    file.exceptions(std::ios::failbit | std::ios::badbit);
    file << "// " << build_options(variant) << '\n' << code_of(variant);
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
      const device_facts card = card_of(capability);
      if (suits(plan, problem, card)) write(problem, plan, card);
    }
    ++variety_;
  }

  /// The kernels that a card runs for a square product of matrices without padding, and for syrk.
  void write_defaults(element_format input, int64_t side, int capability) {
    const device_facts card = card_of(capability);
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

  /// The factorisations' kernels that hold PTX, in their tallest shapes.
  void write_factorisations(element_format format, int capability) {
    write_narrow(capability, [&](test::narrow_calls&, queue_state& state) {
      const factor_machine machine{state, format};
      state.stream.prepare(kernels::cholesky_kernel.with(tall_cholesky_shape(machine, 16384)));
      for (const panel_method method : {panel_method::lu, panel_method::qr})
        state.stream.prepare(plan_panel(machine, method, 16384, 64, 1, 0).variant);
    });
  }

  /// One variant of each of the families' kernels that has none yet. The formats take turns.
  void write_other_sources(const device_facts& card, unsigned families = ~0U) {
    const queue lender;
    std::vector<kernel_variant> unused;
    queue_state paper{test::paper_device{*state_of(lender).device, card, unused}.sibling(false)};
    std::vector<kernel_variant> sets[format_count];
    for (std::size_t format = 0; format < format_count; ++format)
      add_kernels(paper, static_cast<element_format>(format), families, sets[format]);
    while (std::ranges::any_of(sets, [&](const auto& set) { return first_unwritten(set) != nullptr; })) {
      if (const kernel_variant* next = first_unwritten(sets[variety_++ % format_count]))
        write(*next, card.compute_capability);
    }
  }

  /// The kernels that are made for one program: products with a formula, and lists of products.
  template <class T>
  void write_programs_own(int capability) {
    const queue lender;
    queue q{lender.context(), lender.device()};
    std::vector<kernel_variant> built;
    test::paper_device{*state_of(lender).device, card_of(capability), built}.take_over(q);
    test::calls_on<T> calls{q};
    calls.gemm_with_formula({4096, 4096, 4096}, 0);
    calls.gemm_list({4096, 300, 4096}, test::transposes_a);
    for (const kernel_variant& variant : built) {
      if (variant.formula.code != nullptr || std::string_view{variant.source->name}.starts_with("gemm"))
        write(variant, capability);
    }
  }

  /// The kernels of `make_calls`, which takes a test::narrow_calls and its queue's state.
  template <class Calls>
  void write_narrow(int capability, Calls make_calls) {
    const queue lender;
    queue q{lender.context(), lender.device()};
    std::vector<kernel_variant> built;
    test::paper_device{*state_of(lender).device, card_of(capability), built}.take_over(q);
    test::narrow_calls calls{q};
    make_calls(calls, state_of(q));
    for (const kernel_variant& variant : built) write(variant, capability);
  }

  /// All that a large product by residues launches.
  template <class T>
  void write_residues(int capability) {
    write_narrow(capability, [](test::narrow_calls& calls, queue_state& state) {
      state.math = math::split;
      state.force({.takes_residues = true});
      calls.gemm({format_of<T>(), format_of<T>(), format_of<T>()}, {4096, 4096, 4096});
    });
  }

  /// Each of the loop's tiles that takes those factors and has at least `least_cells`.
  void write_narrow_tiles(const main_loop& loop, const test::narrow_formats& formats, int least_cells,
                          int capability) {
    write_narrow(capability, [&](test::narrow_calls& calls, queue_state& state) {
      for (const tile_choice& choice : loop.tiles(formats.a, math::standard, output_form::whole)) {
        if (choice.tile.m * choice.tile.n < least_cells) continue;
        // It gives way to the planner's where it does not suit.
        state.force({.loop = &loop, .tile = choice.tile});
        calls.gemm(formats, {8192, 8192, 1024});
      }
    });
  }

  [[nodiscard]] device_facts card_of(int capability) const {
    device_facts card = test::paper_nvidia_gpu(capability);
    card.has_clusters = is_for_cuda_ && capability >= 90;
    return card;
  }

 private:
  [[nodiscard]] const kernel_variant* first_unwritten(const std::vector<kernel_variant>& set) const {
    for (const kernel_variant& variant : set) {
      if (std::ranges::find(written_, variant.source, &kernel_variant::source) == written_.end())
        return &variant;
    }
    return nullptr;
  }

  void write(const gemm_problem& problem, const gemm_plan& plan, const device_facts& card) {
    const gemm_problem as_found = after_packing(problem, plan);
    write(plan.loop->variant(key_of(as_found), as_found, plan, card), card.compute_capability);
  }

  bool is_for_cuda_;
  /// The back ends start at different turns.
  std::size_t variety_ = is_for_cuda_ ? 0 : 1;
  std::filesystem::path folder_;
  std::vector<kernel_variant> written_;
};

void write_for_opencl(const char* folder) {
  variant_writer variants{folder, back_end::opencl};
  using enum element_format;
  variants.write_vector_kernels(f16, 90);
  variants.write_vector_kernels(c32, 80);
  variants.write_vector_kernels(c64, 90);
  variants.write_tiles(wgmma_loop, bf16, 90);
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
  variants.write_programs_own<bfloat16>(90);
  variants.write_programs_own<half>(80);
  variants.write_programs_own<float>(80);
  variants.write_programs_own<double>(90);
  variants.write_factorisations(f64, 80);
  variants.write_residues<double>(90);
  variants.write_residues<std::complex<float>>(86);

  // Only large tiles are short of registers. Each back end takes them in other formats.
  variants.write_narrow_tiles(wgmma_loop, {i8, i8, s32}, 192 * 192, 90);
  variants.write_narrow_tiles(wgmma_loop, {e4m3, e4m3, bf16, 128, 1}, 128 * 128, 90);
  variants.write_narrow_tiles(mma_loop, {i8, i8, s32}, 128 * 256, 80);
  variants.write_narrow_tiles(mma_loop, {e4m3, e5m2, f16}, 128 * 64, 89);
  variants.write_narrow(90, [](test::narrow_calls& calls, queue_state&) {
    for (const int columns : {32, 64, 128})
      calls.gemm({.a = q8, .b = bf16, .c = f32, .group = 32}, {28672, columns, 8192});
  });
  variants.write_narrow(80, [](test::narrow_calls& calls, queue_state&) {
    for (const int columns : {1, 64})
      calls.gemm({.a = q4, .b = bf16, .c = bf16, .group = 32}, {28672, columns, 8192});
    for (const int columns : {1, 16}) calls.gemm({q8, f32, f32}, {4096, columns, 4096});
  });
}

void write_for_cuda(const char* folder) {
  using enum element_format;
  variant_writer hopper{folder, back_end::cuda};
  // The 16-bit types differ in little, so each back end takes every tile in one of them.
  hopper.write_tiles(wgmma_loop, f16, 90);
  for (const math mode : {math::split, math::tf32}) hopper.write_tiles(wgmma_loop, f32, 90, mode);
  hopper.write_programs_own<half>(90);
  hopper.write_residues<float>(90);
  hopper.write_residues<std::complex<double>>(90);
  hopper.write_narrow_tiles(wgmma_loop, {e5m2, e4m3, f16}, 192 * 128, 90);
  hopper.write_narrow_tiles(wgmma_loop, {e4m3, e4m3, f32, 1, 128}, 128 * 128, 90);
  hopper.write_narrow_tiles(wgmma_loop, {i8, i8, f16}, 256 * 128, 90);
  hopper.write_narrow(90, [](test::narrow_calls& calls, queue_state&) {
    // On thin_mma, on thin_wgmma, and expanded.
    for (const int columns : {1, 32, 64, 128, 2048}) calls.gemm({q4, f16, f16}, {28672, columns, 8192});
    calls.gemm({.a = q4, .b = bf16, .c = f32, .group = 32}, {4096, 1, 4096});
    calls.gemm({e4m3, bf16, bf16, 128}, {28672, 16, 8192});
    calls.gemm({f16, f32, f32}, {28672, 1, 8192});
    calls.gemm({i8, i8, f16}, {8192, 8192, 1024}, test::transposes_a);
    calls.convert_weights(4);
  });
  hopper.write({&kernels::launch_probe}, 90);
  device_facts card = hopper.card_of(90);
  // Only some models are offered the loop on double-precision tensor cores.
  card.name = "NVIDIA H100";
  hopper.write_other_sources(card);
  // As under GBLAS_PORTABLE. That only narrows gemm's set, which is slow to list.
  card.allows_ptx = card.allows_chaining = card.allows_vendor_loops = false;
  hopper.write_other_sources(card, ~family_bits("ptx_variants", {kernel_family::gemm}));

  variant_writer ampere{folder, back_end::cuda};
  ampere.write({&kernels::launch_probe}, 80);
  ampere.write_vector_kernels(f32, 80);
  ampere.write_tiles(mma_loop, f64, 80);
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc == 4 && std::string_view{argv[1]} == "--rewrite") {
    test::rewrite_input(std::string_view{argv[2]} == "cuda", std::stoi(argv[3]));
  } else if (argc == 2) {
    write_for_opencl(argv[1]);
    write_for_cuda(argv[1]);
  } else {
    std::cerr << "ptx_variants FOLDER\nptx_variants --rewrite opencl|cuda CAPABILITY <PTX\n";
    return 2;
  }
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
