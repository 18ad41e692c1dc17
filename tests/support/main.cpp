#define CATCH_CONFIG_RUNNER
#include <iostream>

#include "catch.hpp"
#include "gblas/core/environment.hpp"

int main(int argc, char** argv) {
  // Tests that want a cache or a tuning file make their own.
  gblas::detail::set_environment("GBLAS_CACHE_DIR", "off");
  gblas::detail::set_environment("GBLAS_TUNING", "off");
  const int failures = Catch::Session{}.run(argc, argv);
  if (failures != 0) return failures;
  for (const std::string& reason : test::reasons_to_skip()) std::cout << "SKIPPED: " << reason << '\n';
  return 0;
}
