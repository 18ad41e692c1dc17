#define CATCH_CONFIG_RUNNER
#include <cstdlib>
#include <iostream>

#include "catch.hpp"

int main(int argc, char** argv) {
  // Tests that want a cache or a tuning file make their own.
  setenv("GBLAS_CACHE_DIR", "off", 1);
  setenv("GBLAS_TUNING", "off", 1);
  const int failures = Catch::Session{}.run(argc, argv);
  if (failures != 0) return failures;
  for (const std::string& reason : test::reasons_to_skip()) std::cout << "SKIPPED: " << reason << '\n';
  return 0;
}
