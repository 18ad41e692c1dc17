#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "data.hpp"
#include "gblas/core/enums.hpp"
#include "gblas/tuning/gemm_parameters.hpp"

namespace bench {

struct options {
  std::vector<std::string> routines{};
  std::vector<std::string> suites{};
  /// Each is up to three sides.
  std::vector<std::vector<int64_t>> sizes{};
  std::vector<element_kind> types{};
  std::vector<std::string> transposes{};
  std::vector<std::string> libraries{};
  gblas::layout layout = gblas::layout::col_major;
  int64_t offset = 0;
  int64_t stride = 1;
  int64_t ld = 0;
  int64_t batch = 1;
  gblas::math math = gblas::math::standard;
  std::vector<std::string> epilogues{"none"};
  std::optional<gblas::detail::gemm_path> path{};

  /// Takes `argument` if it is one of the flags in `usage`. Throws if its value is wrong.
  bool take(std::string_view argument);

  static const char* const usage;
};

gblas::detail::gemm_path path_named(std::string_view name);

/// An empty list of wishes allows everything.
bool allows(const std::vector<std::string>& wishes, std::string_view name);

}  // namespace bench
