#include <sys/resource.h>
#include <sys/wait.h>

#include <csignal>

#include "support/catch.hpp"
#include "support/device.hpp"
#include "support/sandbox.hpp"

using namespace gblas;
using test::contains;
namespace fs = std::filesystem;

namespace {

/// The log of a call on a new context.
std::string log_of_first_call() {
  setenv("GBLAS_LOG", "1", 1);
  std::string log = test::logged_by([] {
    queue q;
    auto x = test::filled<float>(q, {1, 2});
    scal(q, 3, x);
    CHECK(test::contents(q, x) == std::vector<float>{3, 6});
  });
  unsetenv("GBLAS_LOG");
  return log;
}

std::vector<fs::path> files_in(const std::string& folder) { return {fs::directory_iterator{folder}, {}}; }

}  // namespace

TEST_CASE("a built program comes back from disk, and a damaged one costs a compilation", "[cache]") {
  const test::sandbox files;
  CHECK(contains(log_of_first_call(), "compiled map"));
  CHECK(contains(log_of_first_call(), "loaded map"));
  const fs::path entry = files_in(files.cache()).at(0);
  CHECK(fs::status(files.cache()).permissions() == fs::perms::owner_all);
  CHECK(fs::status(entry).permissions() == (fs::perms::owner_read | fs::perms::owner_write));
  const std::string whole = test::read_text(entry);
  CHECK(contains(whole, detail::state_of(test::make_queue()).facts.driver + "|map|"));
  std::string flipped = whole;
  flipped[whole.size() / 2 + 200] ^= 1;
  for (const std::string& damaged :
       {whole.substr(0, whole.size() - 1), whole.substr(0, 30), std::string{}, flipped}) {
    test::write_text(entry, damaged);
    CHECK(contains(log_of_first_call(), "compiled map"));
  }
  CHECK(contains(log_of_first_call(), "loaded map"));
  test::write_text(files.cache() + "/notes.txt", "mine");
  test::write_text(entry.string() + ".killed", "half");
  clear_kernel_cache();
  CHECK(files_in(files.cache()) == std::vector<fs::path>{files.cache() + "/notes.txt"});
}

TEST_CASE("a cache folder that cannot be made, or that others may write, is not used", "[cache]") {
  const test::sandbox files;
  test::write_text(files.cache(), "a file is in the way");
  CHECK(contains(log_of_first_call(), "compiled map"));
  fs::remove(files.cache());
  fs::create_directory(files.cache());
  fs::permissions(files.cache(), fs::perms::all);
  CHECK(contains(log_of_first_call(), "compiled map"));
  CHECK(files_in(files.cache()).empty());
}

TEST_CASE("the cache keeps to its size", "[cache]") {
  const test::sandbox files;
  const detail::disk_cache cache{files.folder, 3500};
  for (const char* key : {"a", "b", "c", "d", "e"}) cache.store(key, std::string(1000, *key), false);
  CHECK(files_in(files.folder).size() == 3);
  CHECK(cache.load("e") == std::string(1000, 'e'));
}

TEST_CASE("eight processes, one with a full disk and one killed, never leave a wrong entry", "[cache]") {
  const test::sandbox files;
  const detail::disk_cache cache{files.folder};
  const std::string binary(200000, 'x');
  cache.store("key", binary, false);
  std::vector<pid_t> children;
  for (int child = 0; child < 8; ++child) {
    if (children.emplace_back(fork()) != 0) continue;
    // Past this limit a write fails, or kills its process.
    const rlimit small{1000, 1000};
    if (child < 2) setrlimit(RLIMIT_FSIZE, &small);
    static_cast<void>(std::signal(SIGXFSZ, child == 0 ? SIG_IGN : SIG_DFL));
    bool is_right = true;
    for (int turn = 0; turn < 10; ++turn) {
      cache.store("key", binary, false);
      is_right = is_right && cache.load("key") == binary;
    }
    std::_Exit(is_right ? 0 : 1);
  }
  int succeeded = 0;
  for (const pid_t child : children) {
    int status = -1;
    waitpid(child, &status, 0);
    succeeded += status == 0 ? 1 : 0;
  }
  CHECK((succeeded == 7 && cache.load("key") == binary));
}

TEST_CASE("compile_ahead builds the kernels of its calls, and runs none", "[cache]") {
  queue q;
  auto x = test::filled<float>(q, {1, 2});
  const auto calls = [&] { scal(q, 3, x); };
  compile_ahead(q, calls);
  CHECK(test::contents(q, x) == std::vector<float>{1, 2});
  setenv("GBLAS_LOG", "1", 1);
  const std::string log = test::logged_by([&] {
    queue logging{q.context(), q.device()};
    scal(logging, 3, x);
    logging.finish();
  });
  unsetenv("GBLAS_LOG");
  CHECK((contains(log, "map f32") && !contains(log, "compiled")));
  CHECK(test::contents(q, x) == std::vector<float>{3, 6});
}
