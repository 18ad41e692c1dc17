#include "support/catch.hpp"
#include "support/device.hpp"
#include "support/sandbox.hpp"

using namespace gblas;
using test::contains;
using test::files_in;
using test::to_path;
namespace fs = std::filesystem;

namespace {

/// The log of a call on a new context.
std::string log_of_first_call() {
  const test::variable logs{"GBLAS_LOG", "1"};
  return test::logged_by([] {
    queue q;
    auto x = test::filled<float>(q, {1, 2});
    scal(q, 3, x);
    CHECK(test::contents(q, x) == std::vector<float>{3, 6});
  });
}

}  // namespace

TEST_CASE("a built program comes back from disk, and a damaged one costs a compilation", "[cache]") {
  // CUDA queues keep their kernels until the process ends.
  NEEDS_OPENCL();
  const test::sandbox files;
  CHECK(contains(log_of_first_call(), "compiled map"));
  CHECK(contains(log_of_first_call(), "loaded map"));
  const std::string entry = files_in(files.cache()).at(0);
  const std::string whole = test::read_text(entry);
  CHECK(contains(whole, detail::state_of(test::make_queue()).facts.driver + "|map"));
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
  const std::string entry = files_in(files.cache()).at(0).substr(files.cache().size() + 1);
  const std::vector<std::string> mine{"notes.txt",         "notes.gblas-kernel.txt", "notes.gblas-kernel",
                                      "2024.gblas-kernel", ".gblas-kernel",          entry + ".backup",
                                      entry + "s",         "old " + entry,           "записки"};
  for (const std::string& name : mine) test::write_text(files.cache() + "/" + name, std::string(2000, 'm'));
  cache.store("second", std::string(1000, 'x'), false);
  CHECK(files_in(files.cache()).size() == mine.size() + 1);
  test::write_text(files.cache() + "/" + entry + ".unfinished-aB3xyz", "what a killed writer left");
  clear_kernel_cache();
  CHECK(files_in(files.cache()).size() == mine.size());
  for (const std::string& name : mine) CHECK(fs::exists(to_path(files.cache() + "/" + name)));
}

TEST_CASE("a cache that cannot be used says why, once", "[cache]") {
#ifdef _WIN32
  const std::string below_file = "(error 3)", missing = "(error 3)";
#else
  const std::string below_file = "Not a directory", missing = "No such file or directory";
#endif
  const test::sandbox files;
  test::write_text(files.at("file"), "");
  const auto warnings_of = [&](std::string_view name) {
    return test::logged_by([&] {
      for (int turn = 0; turn < 3; ++turn) CHECK_FALSE(detail::disk_cache{files.at(name)}.is_usable());
    });
  };
  CHECK(warnings_of("file") ==
        "gblas: kernels are not cached, so each start compiles them again: " + files.at("file") +
            " is not a folder; set GBLAS_CACHE_DIR to a folder of your own, or to off\n");
  const std::string unmade = warnings_of("file/below");
  CHECK((contains(unmade, "below cannot be made: ") && contains(unmade, below_file)));
  const std::string unwritten =
      test::logged_by([&] { detail::disk_cache{files.at("gone")}.store("key", "binary", false); });
  CHECK((contains(unwritten, "cannot be written: ") && contains(unwritten, missing)));
  CHECK(test::logged_by([] { CHECK_FALSE(detail::disk_cache{""}.is_usable()); }).empty());
}

TEST_CASE("variables take their keywords in any letter case", "[cache]") {
  const test::sandbox files;
  const auto path_for = [&](const char* value) {
    test::set_environment("GBLAS_CACHE_DIR", value);
    return detail::cache_folder();
  };
  const std::string usual = path_for("");
  for (const char* word : {"off", "OFF", "Off\r", "0", " False", "NO"})
    CHECK((path_for(word).empty() && !detail::environment_flag("GBLAS_CACHE_DIR")));
  for (const char* word : {"1", "ON", "True", "yes"})
    CHECK((path_for(word) == usual && detail::environment_flag("GBLAS_CACHE_DIR")));
  CHECK((path_for("./off") == "./off" && path_for("Office") == "Office"));
}

TEST_CASE("a call works though its cache folder cannot be made", "[cache]") {
  const test::sandbox files;
  test::write_text(files.cache(), "a file is in the way");
  CHECK(contains(log_of_first_call(), "compiled map"));
  CHECK(test::read_text(files.cache()) == "a file is in the way");
}

TEST_CASE("the cache keeps to its size", "[cache]") {
  const test::sandbox files;
  const detail::disk_cache cache{files.folder, 3500};
  for (const char* key : {"a", "b", "c", "d", "e"}) cache.store(key, std::string(1000, *key), false);
  CHECK(files_in(files.folder).size() == 3);
  CHECK(cache.load("e") == std::string(1000, 'e'));
}

TEST_CASE("compile_ahead builds the kernels of its calls, and runs none", "[cache]") {
  queue q;
  auto x = test::filled<float>(q, {1, 2});
  const auto calls = [&] { scal(q, 3, x); };
  compile_ahead(q, calls);
  CHECK(test::contents(q, x) == std::vector<float>{1, 2});
  const test::variable logs{"GBLAS_LOG", "1"};
  const std::string log = test::logged_by([&] {
    queue logging = detail::sibling_of(q);
    scal(logging, 3, x);
    logging.finish();
  });
  CHECK((contains(log, "map f32") && !contains(log, "compiled")));
  CHECK(test::contents(q, x) == std::vector<float>{3, 6});
}
