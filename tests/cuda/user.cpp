// A user of CUDA queues, for check.sh. It prints what came of its task, or what that threw:
//   make_queue NUMBER   the name of that CUDA device
//   default_queue       the name of the device, and whether CUDA's driver is then loaded
//   count_contexts      how many OpenCL contexts some calls take
//   cases               each case's failures

#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>

#include "gblas/backend/opencl/platforms.hpp"
#include "refusals.hpp"
#include "resources.hpp"

using namespace test;

namespace {

/// Each has a process of its own, since gblas keeps devices and their kernels for good.
void run_cases() {
  int number = 0;
  for (const auto run :
       {opencl_objects_are_unsupported, wrong_memory_is_invalid, stream_of_another_context_is_invalid,
        rewriting_takes_only_what_it_knows, current_context_stays, opencl_context_lasts_for_one_call,
        callers_stream_is_used_and_left, callers_graph_keeps_its_memory, captured_allocations_are_operands,
        graph_outlives_its_queue, failing_call_is_reported_and_leaks_nothing}) {
    if (fork() == 0) {
      CHECK_TEXT(outcome_of([run] { run(); }), "");
      CHECK_TEXT(leaks(), "");
      std::_Exit(failures == 0 ? 0 : 1);
    }
    ++number;
    if (int status = 0; wait(&status) < 0 || status != 0) std::cout << "case " << number << " failed\n";
  }
  std::cout << number << " cases ran";
}

void do_task(std::string_view task, const char* argument) {
  if (task == "make_queue") {
    const gblas::queue q = gblas::cuda::make_queue({.device = std::stoi(argument)});
    std::cout << q.device_name();
  } else if (task == "default_queue") {
    const gblas::queue q;
    const bool has_driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD) != nullptr;
    std::cout << q.device_name() << (gblas::detail::is_on_cuda(q) ? " on CUDA" : " on OpenCL")
              << (has_driver ? ", with libcuda" : "");
  } else if (task == "count_contexts") {
    use_queue(0);
    std::cout << opencl_contexts_made() << " contexts";
  } else if (task == "cases") {
    run_cases();
  }
}

}  // namespace

int main(int argc, char** argv) {
  std::cout << std::unitbuf;
  // The loader has then read the variable, and the drivers that it names stand for the machine's own.
  if (std::getenv("AS_SYSTEM") != nullptr) {
    gblas::detail::listed_platforms();
    unsetenv("OCL_ICD_VENDORS");
  }
  std::cout << outcome_of([&] { do_task(argc > 1 ? argv[1] : "", argc > 2 ? argv[2] : "0"); });
}
