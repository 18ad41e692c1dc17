#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/data.hpp"
#include "gblas/core/enums.hpp"
#include "gblas/tuning/main_loops/list.hpp"
#include "gblas/tuning/streaming_parameters.hpp"

namespace bench {

struct options {
  std::vector<std::string> routines{};
  std::vector<std::string> suites{};
  /// Each is up to three sides.
  std::vector<std::vector<int64_t>> sizes{};
  std::vector<element_format> types{};
  std::vector<std::string> transposes{};
  std::vector<std::string> libraries{};
  gblas::layout layout = gblas::layout::col_major;
  int64_t offset = 0;
  int64_t stride = 1;
  int64_t ld = 0;
  int64_t batch = 1;
  int64_t seed = 1;
  int64_t draws = 4;
  int64_t calls = 307;
  /// The most that any side, batch or vector of the mixed suite has, or 0.
  int64_t largest = 0;
  bool starts_cold = false;
  std::string ahead = "none";
  /// Unless `shares` is 0, the mixed suite only compiles this one of as many shares of its kernels.
  int64_t share = 0;
  int64_t shares = 0;
  gblas::math math = gblas::math::standard;
  std::vector<std::string> epilogues{"none"};
  const gblas::detail::main_loop* loop = nullptr;
  int64_t band = 64;
  gblas::uplo triangle = gblas::uplo::lower;
  bool is_right_side = false;
  std::vector<std::string> variants{};
  std::vector<std::string> formats{};
  std::vector<std::string> row_kinds{};
  /// What --routine takes, with spaces between, if not gblas_bench's routines.
  std::string routine_names{};

  [[nodiscard]] std::vector<element_format> types_or_float() const {
    return types.empty() ? std::vector{element_format::f32} : types;
  }
  [[nodiscard]] bool wants_suite(std::string_view name) const;
  [[nodiscard]] bool wants_routine(std::string_view name, int level) const;
  [[nodiscard]] bool wants_quick_suite() const {
    return wants_suite("quick") || (sizes.empty() && suites.empty());
  }

  /// Takes `argument` if it is one of the flags in `usage`. Throws if its value is wrong.
  bool take(std::string_view argument);

  static const char* const usage;
};

const gblas::detail::main_loop* loop_named(std::string_view name);

/// `changes` is like family.name:value+family.name:value.
gblas::detail::streaming_parameters changed(gblas::detail::streaming_parameters shapes,
                                            std::string_view changes);

/// An empty list of wishes allows everything.
bool allows(const std::vector<std::string>& wishes, std::string_view name);

}  // namespace bench
