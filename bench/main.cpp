#include <benchmark/benchmark.h>

#include <exception>
#include <iostream>
#include <optional>
#include <string>
#include <vector>

#include "common/harness.hpp"
#include "common/options.hpp"
#include "gblas/drivers/gemm/plan.hpp"
#include "mixed/empty_caches.hpp"
#include "mixed/suite.hpp"

namespace {

#ifdef GBLAS_BENCH_TIME_HAS_UNIT
constexpr const char* least_time = "--benchmark_min_time=0.1s";
#else
constexpr const char* least_time = "--benchmark_min_time=0.1";
#endif

void add_libraries(bench::harness& all, const bench::options& wanted, bench::queue_backend& device) {
  const gblas::detail::streaming_parameters usual = gblas::detail::state_of(device.queue()).streaming;
  const bool has_other_math = wanted.math != gblas::math::standard;
  if (bench::allows(wanted.libraries, "gblas"))
    all.add_library(
        "gblas", bench::make_gblas(device, usual, wanted.math, has_other_math || !wanted.variants.empty()));
  if (has_other_math && bench::allows(wanted.libraries, "standard"))
    all.add_library("standard", bench::make_gblas(device, usual, gblas::math::standard, true));
  for (const std::string& changes : wanted.variants)
    all.add_library("gblas+" + changes,
                    bench::make_gblas(device, bench::changed(usual, changes), wanted.math, true));
#ifdef GBLAS_BENCH_CUBLAS
  if (bench::allows(wanted.libraries, "cublas")) all.add_library("cublas", bench::make_cublas(device));
#endif
#ifdef GBLAS_BENCH_CLBLAST
  if (bench::allows(wanted.libraries, "clblast") && !gblas::detail::is_on_cuda(device.queue()))
    all.add_library("clblast", bench::make_clblast(device));
#endif
#ifdef GBLAS_BENCH_OPENBLAS
  if (bench::allows(wanted.libraries, "openblas")) all.add_library("openblas", bench::make_openblas());
#endif
}

}  // namespace

int main(int argc, char** argv) try {
  bench::options wanted;
  // Google Benchmark takes a flag's last value, so the user's override these.
  std::vector<std::string> rest{argv[0], least_time, "--benchmark_repetitions=5",
                                "--benchmark_display_aggregates_only=true"};
  std::string results_file;
  for (const std::string& argument : std::vector<std::string>(argv + 1, argv + argc)) {
    if (argument.starts_with("--benchmark_out=")) results_file = argument.substr(argument.find('=') + 1);
    if (argument == "--help") std::cout << bench::options::usage << std::endl;
    if (!wanted.take(argument)) rest.push_back(argument);
  }
  std::vector<char*> pointers;
  pointers.reserve(rest.size());
  for (std::string& argument : rest) pointers.push_back(argument.data());
  int count = static_cast<int>(pointers.size());
  benchmark::Initialize(&count, pointers.data());
  if (benchmark::ReportUnrecognizedArguments(count, pointers.data())) return 2;

  std::optional<bench::empty_caches> caches;
  if (wanted.starts_cold) caches.emplace();
  bench::queue_backend device;
  if (wanted.loop != nullptr) {
    gblas::detail::state_of(device.queue()).force({.loop = wanted.loop});
    benchmark::AddCustomContext("forced_path", std::string{wanted.loop->name});
  }
  bench::harness all;
  add_libraries(all, wanted, device);
  if (wanted.wants_suite("mixed")) return bench::run_mixed_suite(all, device, wanted, results_file) ? 0 : 1;
  if (wanted.wants_routine("gemm", 3)) {
    for (const bench::gemm_case& product : bench::gemm_cases(wanted)) all.add(product);
  }
  for (const bench::blas_case& job : bench::blas_cases(wanted)) all.add(job);
  for (const bench::conv_case& job : bench::conv_cases(wanted)) {
    all.add(job);
    if (job.routine == "convgemm") all.add(job.as_gemm(), job.name() + "/own_gemm");
  }
  for (const bench::sparse_case& job : bench::sparse_cases(wanted)) all.add(job);
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
  return all.has_failed() ? 1 : 0;
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 2;
}
