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
}

TEST_CASE("clearing and shrinking the cache remove only gblas's own files", "[cache]") {
  const test::sandbox files;
  const detail::disk_cache cache{files.cache(), 1500};
  REQUIRE(cache.is_usable());
  cache.store("first", std::string(1000, 'x'), false);
  const std::string entry = files_in(files.cache()).at(0).filename();
  const std::vector<std::string> mine{
      "notes.txt",     "notes.gblas-kernel.txt", "notes.gblas-kernel", "2024.gblas-kernel",
      ".gblas-kernel", entry + ".backup",        entry + "s",          "old " + entry};
  for (const std::string& name : mine) test::write_text(files.cache() + "/" + name, std::string(2000, 'm'));
  cache.store("second", std::string(1000, 'x'), false);
  CHECK(files_in(files.cache()).size() == mine.size() + 1);
  test::write_text(files.cache() + "/" + entry + ".unfinished-aB3xyz", "what a killed writer left");
  clear_kernel_cache();
  CHECK(files_in(files.cache()).size() == mine.size());
  for (const std::string& name : mine) CHECK(fs::exists(files.cache() + "/" + name));
}

TEST_CASE("a pipe in the place of a cache entry is a miss", "[cache]") {
  const test::sandbox files;
  const detail::disk_cache cache{files.folder};
  cache.store("key", "binary", false);
  const fs::path entry = files_in(files.folder).at(0);
  fs::remove(entry);
  REQUIRE(mkfifo(entry.c_str(), S_IRWXU) == 0);
  CHECK(cache.load("key").empty());
  cache.store("key", "binary", false);
  CHECK(cache.load("key") == "binary");
}

TEST_CASE("a cache that cannot be used says why, once", "[cache]") {
  const test::sandbox files;
  test::write_text(files.folder + "/file", "");
  fs::create_directory(files.folder + "/open");
  fs::permissions(files.folder + "/open", fs::perms::all);
  const auto warnings_of = [&](const std::string& name) {
    return test::logged_by([&] {
      for (int turn = 0; turn < 3; ++turn) CHECK_FALSE(detail::disk_cache{files.folder + name}.is_usable());
    });
  };
  CHECK(warnings_of("/open") ==
        "gblas: kernels are not cached, so each start compiles them again: " + files.folder +
            "/open may be written by anyone; set GBLAS_CACHE_DIR to a folder of your own, or to off\n");
  CHECK(contains(warnings_of("/file"), "/file is not a folder"));
  CHECK(contains(warnings_of("/file/below"), "/file/below cannot be made: Not a directory"));
  CHECK(contains(
      test::logged_by([&] { detail::disk_cache{files.folder + "/gone"}.store("key", "binary", false); }),
      "cannot be written: No such file or directory"));
  CHECK(test::logged_by([] { CHECK_FALSE(detail::disk_cache{""}.is_usable()); }).empty());
}

TEST_CASE("variables take their keywords in any letter case", "[cache]") {
  constexpr const char* variable = "GBLAS_TEST_KEYWORD";
  const auto path_for = [&](const char* value) {
    setenv(variable, value, 1);
    return detail::user_path(variable, "XDG_CACHE_HOME", ".cache", "");
  };
  const std::string usual = path_for("");
  for (const char* word : {"off", "OFF", "Off\r", "0", " False", "NO"})
    CHECK((path_for(word).empty() && !detail::environment_flag(variable)));
  for (const char* word : {"1", "ON", "True", "yes"})
    CHECK((path_for(word) == usual && detail::environment_flag(variable)));
  CHECK((path_for("./off") == "./off" && path_for("Office") == "Office"));
  unsetenv(variable);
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
