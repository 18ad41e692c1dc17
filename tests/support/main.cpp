#define CATCH_CONFIG_RUNNER
#include <cstdlib>

#include "catch.hpp"

int main(int argc, char** argv) {
  // Tests that want a cache or a tuning file make their own.
  setenv("GBLAS_CACHE_DIR", "off", 1);
  setenv("GBLAS_TUNING", "off", 1);
  return Catch::Session{}.run(argc, argv);
}
