#include "common/options.hpp"

#include <algorithm>

#include "blas/routine_table.hpp"
#include "gblas/tuner/flag_values.hpp"

namespace bench {
namespace {

using gblas::detail::count_within;
using gblas::detail::fail;
using gblas::detail::sides_of;
using gblas::detail::split_at;

// The peers' sizes are ints.
constexpr std::int64_t largest_count = (std::int64_t{1} << 31) - 1;

std::int64_t count_of(std::string_view flag, std::string_view digits, std::int64_t least) {
  return count_within(flag, digits, least, largest_count);
}

std::size_t position_among(std::string_view flag, std::string_view word, std::string_view choices) {
  const std::vector<std::string> known = split_at(choices, ' ');
  const auto found = std::find(known.begin(), known.end(), word);
  if (found == known.end()) fail(flag, ": \"", word, "\" is not one of: ", choices);
  return static_cast<std::size_t>(found - known.begin());
}

std::vector<std::string> words_among(std::string_view flag, std::string_view list, std::string_view choices) {
  std::vector<std::string> words = split_at(list, ',');
  for (const std::string& word : words) position_among(flag, word, choices);
  return words;
}

}  // namespace

const char* const options::usage =
    "Lists are separated by commas.\n"
    "  --routine=LIST   names such as gemm or axpy, or level1, level2, level3, sparse (default: all)\n"
    "  --suite=LIST     quick (default), headline, deepbench, random (of level 2); or mixed, alone:\n"
    "                   random calls of every kind, which --routine and --type narrow\n"
    "  --seed=N         of the random and mixed suites (default: 1)\n"
    "  --draws=N        the random suite's calls of each routine and type (default: 4)\n"
    "  --calls=N        the mixed suite's calls (default: 307)\n"
    "  --largest=N      a bound on their sides, batches and vectors, for a slow device\n"
    "  --caches=WORD    kept, or empty: the mixed suite starts without gblas's or the driver's kernel cache\n"
    "  --ahead=WORD     what it compiles before it starts: none (default), or the kernels of its calls\n"
    "  --share=I/N      only compile the Ith of N shares of those, so that N processes fill the cache\n"
    "  --size=LIST      N, MxN or MxNxK, instead of a suite; height x width x channels for a convolution\n"
    "  --type=LIST      f32, f64, c32, c64, f16, bf16\n"
    "  --trans=LIST     N, T or C for each matrix factor, such as NT for gemm (with --size)\n"
    "  --layout=WORD    col or row\n"
    "  --uplo=WORD      lower or upper\n"
    "  --side=WORD      left or right, for symm, hemm, trmm and trsm\n"
    "  --band=N         diagonals on each side of a band's main one (default: 64)\n"
    "  --format=LIST    of sparse matrices, whose size is their entries: csr, unsorted, csc, coo, ell, bsr;\n"
    "                   coo_t is transposed; solves take lower and lower_t\n"
    "  --rows=LIST      of sparse matrices: stencil, uniform, power_law, huge_row; plane, for solves\n"
    "  --offset=N       elements before each operand\n"
    "  --stride=N       of vectors\n"
    "  --ld=N           the least leading dimension\n"
    "  --batch=N        items in a batch (with --size)\n"
    "  --math=WORD      standard; split, for level 3; or tf32, for gemm, which cuBLAS heeds too\n"
    "  --epilogue=LIST  none, bias_relu (on gblas and cuBLASLt)\n"
    "  --path=WORD      force gblas's main loop: tiled, cpu, fma, dmma, mma or wgmma\n"
    "  --set=LIST       also run gblas with other kernel shapes, such as map.loads:4+map.group_size:128\n"
    "  --library=LIST   gblas, cublas (with cuBLASLt and cuSPARSE), clblast, openblas, or standard,\n"
    "                   which is gblas without --math (default: all found)\n";

bool options::take(std::string_view argument) {
  const std::string_view flag = argument.substr(0, argument.find('='));
  const std::string_view value = argument.substr(std::min(flag.size() + 1, argument.size()));
  if (flag == "--routine") {
    std::string names =
        "level1 level2 level3 gemm convgemm im2col col2im sparse sparse_check sparse_mv sparse_mm "
        "sparse_plan sparse_planned_mv sparse_planned_mm sparse_sv sparse_sm";
    for (const routine& known : bench::routines) names.append(" ").append(known.name);
    routines = words_among(flag, value, routine_names.empty() ? names : routine_names);
  } else if (flag == "--set") {
    variants = split_at(value, ',');
  } else if (flag == "--format") {
    formats = words_among(flag, value, "csr unsorted csc coo coo_t ell bsr lower lower_t");
  } else if (flag == "--rows") {
    row_kinds = words_among(flag, value, "stencil uniform power_law huge_row plane");
  } else if (flag == "--uplo") {
    triangle = static_cast<gblas::uplo>(position_among(flag, value, "upper lower"));
  } else if (flag == "--side") {
    is_right_side = position_among(flag, value, "left right") == 1;
  } else if (flag == "--band") {
    band = count_of(flag, value, 0);
  } else if (flag == "--suite") {
    suites = words_among(flag, value, "quick headline deepbench random mixed");
    if (suites.size() > 1 && wants_suite("mixed")) fail(flag, ": mixed runs alone");
  } else if (flag == "--calls") {
    calls = count_within(flag, value, 1, 1000000);
  } else if (flag == "--largest") {
    largest = count_of(flag, value, 1);
  } else if (flag == "--caches") {
    starts_cold = position_among(flag, value, "kept empty") == 1;
  } else if (flag == "--share") {
    std::string_view rest = value;
    const std::string_view place = gblas::detail::take_until(rest, "/");
    shares = count_of(flag, rest, 1);
    share = count_within(flag, place, 1, shares);
  } else if (flag == "--ahead") {
    position_among(flag, value, "none calls");
    ahead = value;
  } else if (flag == "--seed") {
    seed = count_of(flag, value, 0);
  } else if (flag == "--draws") {
    draws = count_within(flag, value, 1, 10000);
  } else if (flag == "--size") {
    for (const std::string& size : split_at(value, ',')) sizes.push_back(sides_of(size, largest_count));
  } else if (flag == "--type") {
    for (const std::string& type : split_at(value, ',')) {
      types.push_back(static_cast<element_format>(position_among(flag, type, "f32 f64 c32 c64 f16 bf16")));
    }
  } else if (flag == "--trans") {
    transposes = words_among(flag, value, "N T C NN NT NC TN TT TC CN CT CC");
  } else if (flag == "--library") {
    libraries = words_among(flag, value, "gblas cublas clblast openblas standard");
  } else if (flag == "--math") {
    math = static_cast<gblas::math>(position_among(flag, value, "standard split tf32"));
  } else if (flag == "--epilogue") {
    epilogues = words_among(flag, value, "none bias_relu");
  } else if (flag == "--path") {
    loop = loop_named(value);
  } else if (flag == "--layout") {
    layout = static_cast<gblas::layout>(position_among(flag, value, "col row"));
  } else if (flag == "--offset") {
    offset = count_of(flag, value, 0);
  } else if (flag == "--stride") {
    stride = count_of(flag, value, 1);
  } else if (flag == "--ld") {
    ld = count_of(flag, value, 0);
  } else if (flag == "--batch") {
    batch = count_of(flag, value, 1);
  } else {
    return false;
  }
  return true;
}

const gblas::detail::main_loop* loop_named(std::string_view name) {
  std::string names;
  for (const gblas::detail::main_loop* loop : gblas::detail::main_loops)
    names += gblas::detail::text(names.empty() ? "" : " ", loop->name);
  return gblas::detail::main_loops[position_among("--path", name, names)];
}

gblas::detail::streaming_parameters changed(gblas::detail::streaming_parameters shapes,
                                            std::string_view changes) {
  gblas::detail::tuning_entry entry{.values = {shapes}};
  for (const std::string& change : split_at(changes, '+')) {
    std::string_view rest = change;
    entry.family = gblas::detail::family_named(gblas::detail::take_until(rest, "."));
    const std::string_view name = gblas::detail::take_until(rest, ":");
    set_parameter(entry, name, count_of("--set", rest, 0));
  }
  return entry.values;
}

bool options::wants_suite(std::string_view name) const { return !suites.empty() && allows(suites, name); }

bool options::wants_routine(std::string_view name, int level) const {
  return allows(routines, name) || allows(routines, gblas::detail::text("level", level));
}

bool allows(const std::vector<std::string>& wishes, std::string_view name) {
  return wishes.empty() || std::find(wishes.begin(), wishes.end(), name) != wishes.end();
}

}  // namespace bench
