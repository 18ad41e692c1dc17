// The suite's own rule for skipping, seen as ctest sees it.

#include <cerrno>
#include <cstdio>

#include "support/catch.hpp"

#ifdef __linux__

namespace {

struct run_of_a_case {
  std::string output;
  int status = 0;
};

run_of_a_case run_own_case(const std::string& name) {
  // Not /proc/self/exe, which is the dynamic linker where that starts the program.
  const std::string command = "'" + std::string{program_invocation_name} + "' '" + name + "'";
  std::FILE* const pipe = popen(command.c_str(), "r");
  REQUIRE(pipe != nullptr);
  run_of_a_case run;
  for (int letter = 0; (letter = std::fgetc(pipe)) != EOF;) run.output += static_cast<char>(letter);
  run.status = pclose(pipe);
  return run;
}

}  // namespace

TEST_CASE("a sample that skips", "[.]") { SKIP("as it must"); }

TEST_CASE("a sample that fails and skips", "[.]") {
  FAIL_CHECK("as it must");
  SKIP("as it must");
}

TEST_CASE("a test that has failed is never reported as skipped", "[skips]") {
  const run_of_a_case skipped = run_own_case("a sample that skips");
  const run_of_a_case failed = run_own_case("a sample that fails and skips");
  // Compared here, so that a failure of this test does not print the word.
  const bool only_one_says_so =
      test::contains(skipped.output, "SKIPPED: as it must") && !test::contains(failed.output, "SKIPPED:");
  CHECK(only_one_says_so);
  CHECK((skipped.status == 0 && failed.status != 0));
}

#endif
