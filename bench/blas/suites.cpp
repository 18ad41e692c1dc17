// Which cases of the routine table the flags ask for.

#include <algorithm>

#include "blas/case.hpp"
#include "common/dice.hpp"

namespace bench {
namespace {

std::vector<blas_case> headline(const routine& chosen, element_format type) {
  const auto among = [&](std::initializer_list<std::string_view> names) {
    return std::find(names.begin(), names.end(), chosen.name) != names.end();
  };
  constexpr int64_t side = 16384;
  constexpr int64_t million = 1 << 20;
  std::vector<blas_case> cases;
  const auto add = [&](int64_t m, int64_t n, std::string_view operations = "N", int64_t offset = 0) {
    for (const char operation : operations) cases.push_back({chosen, type, m, n, operation, offset});
  };
  if (facts_of(type).is_complex) {
    if (among({"hemv", "her2"})) add(side, side);
    if (among({"hemm", "herk", "her2k"})) add(4096, 4096);
    return cases;
  }
  if (among({"axpy", "scal", "copy", "swap", "dot", "nrm2", "asum", "iamax"})) {
    for (const int64_t offset : {0, 1}) add(1 << 28, 1, "N", offset);
  }
  if (among({"axpy", "dot"})) add(1024, 1);
  if (among({"gemv"})) {
    for (const auto& [m, n] :
         {std::pair<int64_t, int64_t>{side, side}, {64, million}, {million, 64}, {1024, 1024}})
      add(m, n, "NT");
  }
  if (among({"symv", "trmv", "spmv", "ger", "syr2", "trsv"})) add(side, side);
  if (among({"trsv"})) add(4096, 4096);
  if (among({"gbmv"})) add(million, million);
  if (among({"symm", "syrk", "syr2k", "trmm", "trsm"})) add(4096, 4096);
  if (among({"omatcopy"})) add(side, side, "T");
  if (among({"trsm"})) {
    cases.emplace_back(cases.back()).is_right_side = true;
    add(4096, 64);
    add(32, 32);
    cases.back().batch = 16384;
  }
  return cases;
}

/// Sides are log-uniform from 32 to 16384, and every other call's are multiples of 32. A routine and type
/// have their own stream of numbers, so that other flags do not change their calls.
std::vector<blas_case> random_cases(const routine& chosen, element_format type, const options& wanted) {
  std::vector<int64_t> words(chosen.name.begin(), chosen.name.end());
  words.insert(words.end(), {static_cast<int64_t>(type), wanted.seed});
  dice dice{words};
  std::vector<blas_case> cases;
  for (int64_t draw = 0; draw < wanted.draws; ++draw) {
    const auto side = [&] {
      return gblas::detail::round_up(dice.log_uniform(32, 16384), draw % 2 == 0 ? 32 : 1);
    };
    blas_case job{chosen, type, side()};
    if (!job.has_square_a()) job.n = side();
    if (job.can_transpose()) job.operation = dice.operation(type);
    job.triangle = dice.triangle();
    job.band = std::min({dice.log_uniform(1, 512), job.m - 1, job.n - 1});
    cases.push_back(job);
  }
  return cases;
}

std::vector<blas_case> cases_of(const routine& chosen, element_format type, const options& wanted) {
  std::vector<blas_case> cases;
  std::vector<std::vector<int64_t>> sizes = wanted.sizes;
  if (wanted.wants_quick_suite()) sizes.push_back({chosen.level == 1 ? 1 << 22 : 1024});
  for (const std::vector<int64_t>& sides : sizes) {
    blas_case job{chosen, type, chosen.family == family::scalars ? 1 : sides[0], sides[sides.size() / 2]};
    if (job.is("axpy") || job.is("gemv") || job.is("trsm") || job.is("trtri")) job.batch = wanted.batch;
    job.is_right_side = wanted.is_right_side && job.has_sides();
    job.offset = wanted.offset;
    std::string operations = job.can_transpose() && !wanted.transposes.empty() ? "" : "N";
    for (const std::string& letters : wanted.transposes) {
      if (job.can_transpose() && operations.find(letters[0]) == std::string::npos) operations += letters[0];
    }
    for (const char operation : operations) cases.emplace_back(job).read_as(operation);
  }
  if (wanted.wants_suite("headline")) {
    for (const blas_case& job : headline(chosen, type)) cases.emplace_back(job).offset += wanted.offset;
  }
  return cases;
}

}  // namespace

std::vector<blas_case> blas_cases(const options& wanted) {
  std::vector<blas_case> cases;
  for (const routine& chosen : routines) {
    if (!wanted.wants_routine(chosen.name, chosen.level)) continue;
    for (const element_format type : wanted.types_or_float()) {
      if (!chosen.takes(type)) continue;
      for (blas_case& job : cases_of(chosen, type, wanted)) {
        job.band = wanted.band;
        job.triangle = wanted.triangle;
        job.layout = wanted.layout;
        job.stride = wanted.stride;
        job.least_ld = wanted.ld;
        cases.push_back(job);
      }
      if (chosen.level != 2 || !wanted.wants_suite("random")) continue;
      for (const blas_case& job : random_cases(chosen, type, wanted)) cases.push_back(job);
    }
  }
  return cases;
}

}  // namespace bench
