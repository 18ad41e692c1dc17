#pragma once

#include <cmath>
#include <random>
#include <vector>

#include "common/data.hpp"
#include "gblas/core/enums.hpp"

namespace bench {

/// The same draws on every machine: the standard's distributions differ between its libraries.
class dice {
 public:
  explicit dice(const std::vector<int64_t>& seeds) {
    std::seed_seq sequence(seeds.begin(), seeds.end());
    engine_.seed(sequence);
  }

  std::size_t below(std::size_t count) { return engine_() % count; }
  bool one_in(std::size_t count) { return below(count) == 0; }

  int64_t log_uniform(double least, double most) {
    return static_cast<int64_t>(least * std::pow(most / least, static_cast<double>(engine_()) * 0x1p-32));
  }

  char operation(element_format type) { return "NTNC"[below(facts_of(type).is_complex ? 4 : 2)]; }
  gblas::uplo triangle() { return one_in(2) ? gblas::uplo::lower : gblas::uplo::upper; }

 private:
  std::mt19937 engine_;
};

}  // namespace bench
