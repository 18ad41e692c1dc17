// Times products of 8-bit and 4-bit factors, each beside the best that cuBLAS and cuBLASLt have for it.

#include <iostream>

#include "narrow/referee.hpp"

namespace {

const char* const usage =
    "  --routine=LIST  (default: all)\n"
    "      int8, fp8   products of two 8-bit factors, at 8192x8192x8192\n"
    "      gemv        4-bit, 8-bit and half weights of 28672x8192 times a vector\n"
    "      gemm        such weights times 16 and 2048 columns\n"
    "      convert     quantize and convert, beside a device copy\n"
    "      suite       int8 and fp8 on the mixed suite's long products that cuBLASLt accepts\n"
    "      suite_tn    the same, after each is made TN with sides that are multiples of 16\n"
    "  --size=LIST     N or MxNxK, where the weights are MxK. For gemm, N alone is the number of columns\n"
    "  --library=gblas leaves NVIDIA's libraries out\n"
    "It also takes gblas_bench's --trans, --layout, --offset, --ld, --batch and --path; and --seed,\n"
    "--calls and --largest for the suites.\n";

}  // namespace

int main(int argc, char** argv) try {
  using namespace bench::narrow_types;
  using bench::element_format;
  bench::options wanted{.routine_names = "int8 fp8 gemv gemm convert suite suite_tn"};
  for (const std::string& argument : std::vector<std::string>(argv + 1, argv + argc)) {
    if (!argument.starts_with("--type") && wanted.take(argument)) continue;
    (argument == "--help" ? std::cout : std::cerr << "There is no flag " << argument << ".\n") << usage;
    return argument == "--help" ? 0 : 2;
  }
  referee judge{wanted};
  gblas::detail::state_of(judge.queue()).force({.loop = wanted.loop});
  std::cout << judge.queue().device_name()
            << (gblas::detail::is_on_cuda(judge.queue()) ? ", through CUDA\n\n" : "\n\n");
  const auto wants = [&](const char* routine) { return bench::allows(wanted.routines, routine); };
  if (wants("int8")) compare_byte_products(judge, element_format::i8);
  if (wants("fp8")) compare_byte_products(judge, element_format::e4m3);
  if (wants("gemv")) compare_gemv(judge);
  if (wants("gemm")) compare_gemm(judge);
  if (wants("convert")) compare_conversions(judge);
  for (const bool aligns : {true, false}) {
    if (!wants(aligns ? "suite_tn" : "suite")) continue;
    for (const element_format type : {element_format::i8, element_format::e4m3})
      compare_suite(judge, type, aligns);
  }
  return judge.has_failed() ? 1 : 0;
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
