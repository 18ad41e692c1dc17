// Prints the devices, and the one that a default queue gets. With --as-system, the loader's variables are
// removed once it has read them, so that the drivers which they name stand for those registered on the
// machine.

#include <cstdlib>
#include <gblas/backend/opencl/device_choice.hpp>
#include <gblas/runtime/queue.hpp>
#include <iostream>

int main(int argc, char** argv) try {
  if (argc > 1 && std::string_view{argv[1]} == "--as-system") {
    gblas::detail::listed_platforms();
    unsetenv("OCL_ICD_VENDORS");
  }
  for (const cl::Device& device : gblas::devices())
    std::cout << gblas::detail::name_or_fault(device()) << ' ';
  const gblas::queue q;
  std::cout << "-> " << q.device_name() << '\n';
  return 0;
} catch (const gblas::unsupported& failure) {
  std::cout << "unsupported: " << failure.what() << '\n';
  return 0;
}
