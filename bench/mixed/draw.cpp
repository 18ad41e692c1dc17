#include "mixed/draw.hpp"

#include <algorithm>
#include <optional>

#include "common/dice.hpp"

namespace bench {
namespace {

struct share {
  std::string_view routine;
  int in_a_thousand;
};

// A type takes the first of the routines that it can, so "hemv symv" is symv for real types.
constexpr share shares[]{{"gemm", 450},    {"batch", 120},    {"symm", 15},     {"hemm symm", 25},
                         {"syrk", 20},     {"herk syrk", 20}, {"syr2k", 10},    {"her2k syr2k", 10},
                         {"trmm", 35},     {"trsm", 45},      {"gemv", 90},     {"hemv symv", 25},
                         {"trmv", 15},     {"trsv", 15},      {"gerc ger", 15}, {"her syr", 5},
                         {"her2 syr2", 5}, {"axpy", 20},      {"dotc dot", 20}, {"nrm2", 10},
                         {"scal", 10},     {"copy", 5},       {"asum", 5},      {"iamax", 10}};

class mixed_draw {
 public:
  explicit mixed_draw(const options& wanted) : wanted_(wanted), dice_({wanted.seed}) {}

  /// Nothing, if the flags leave out the call that was drawn.
  std::optional<mixed_call> next() {
    const std::string_view names = routine_names();
    const bool is_product = names == "gemm" || names == "batch";
    const std::vector<element_format> types = types_for(is_product);
    if (types.empty()) return {};
    const element_format type = types[dice_.below(types.size())];
    is_aligned_ = dice_.one_in(2);
    if (is_product) {
      const mixed_call drawn{names, names == "gemm" ? product(type) : batch(type)};
      return wanted_.wants_routine("gemm", 3) ? std::optional{drawn} : std::nullopt;
    }
    const blas_case job = other(first_that_takes(names, type), type);
    if (!wanted_.wants_routine(job.routine.name, job.routine.level)) return {};
    constexpr std::string_view kinds[]{"level1", "level2", "level3"};
    return mixed_call{kinds[job.routine.level - 1], job};
  }

 private:
  std::string_view routine_names() {
    int left = static_cast<int>(dice_.below(1000));
    const share* drawn = shares;
    while ((left -= drawn->in_a_thousand) >= 0) ++drawn;
    return drawn->routine;
  }

  /// cuBLAS has only gemm for 16-bit types.
  [[nodiscard]] std::vector<element_format> types_for(bool is_product) const {
    using enum element_format;
    std::vector<element_format> types = wanted_.types;
    if (types.empty()) types = {f32, f64, c32, c64, f16};
    std::erase_if(types, [&](element_format type) { return !is_product && facts_of(type).bytes == 2; });
    return types;
  }

  static const routine& first_that_takes(std::string_view names, element_format type) {
    for (;;) {
      const std::string_view name = gblas::detail::take_until(names, " ");
      const routine& named = *std::ranges::find(routines, name, &routine::name);
      if (named.takes(type)) return named;
    }
  }

  [[nodiscard]] int64_t bounded(int64_t size) const {
    return wanted_.largest > 0 ? std::min(size, wanted_.largest) : size;
  }

  /// A multiple of 8 in an aligned call, and else odd. Leading dimensions are tight, and so the same.
  int64_t side(double least, double most) {
    const int64_t size = bounded(dice_.log_uniform(least, most));
    return is_aligned_ ? gblas::detail::round_up(size, 8) : size | 1;
  }

  gemm_case product(element_format type, double least = 16, double most = 8192) {
    int64_t sides[]{side(least, most), side(least, most), side(least, most)};
    if (dice_.one_in(6)) {
      const int64_t thin = dice_.log_uniform(1, 16);
      sides[dice_.below(3)] = thin;
    }
    return {type, sides[0], sides[1], sides[2], {dice_.operation(type), dice_.operation(type)}};
  }

  gemm_case batch(element_format type) {
    gemm_case items = product(type, 4, 1024);
    const int64_t elements = items.m * items.k + items.k * items.n + items.m * items.n;
    const int64_t most =
        std::min((int64_t{1} << 27) / elements, (int64_t{1} << 35) / (items.m * items.n * items.k));
    items.batch = bounded(dice_.log_uniform(2, static_cast<double>(std::min<int64_t>(most, 4096))));
    return items;
  }

  blas_case other(const routine& chosen, element_format type) {
    if (chosen.level == 1) return {chosen, type, side(1 << 8, 1 << 26), 1};
    const auto matrix_side = [&] { return chosen.level == 2 ? side(32, 16384) : side(16, 8192); };
    blas_case job{chosen, type, matrix_side()};
    if (chosen.level == 3 || !job.has_square_a()) job.n = matrix_side();
    if (job.can_transpose()) job.read_as(dice_.operation(type));
    job.triangle = dice_.triangle();
    job.is_right_side = job.has_sides() && dice_.one_in(2);
    return job;
  }

  const options& wanted_;
  dice dice_;
  bool is_aligned_ = false;
};

}  // namespace

std::vector<mixed_call> mixed_calls(const options& wanted) {
  mixed_draw draw{wanted};
  std::vector<mixed_call> calls;
  for (int misses = 0; std::ssize(calls) < wanted.calls; ++misses) {
    if (misses == 100000) gblas::detail::fail("the mixed suite has no call of these routines and types");
    if (const std::optional<mixed_call> drawn = draw.next()) {
      calls.push_back(*drawn);
      misses = 0;
    }
  }
  return calls;
}

}  // namespace bench
