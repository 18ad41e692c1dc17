// The cache and the tuning file among what only POSIX has: modes, named pipes and fork.
#include <sys/resource.h>
#include <sys/wait.h>

#include <csignal>
#include <gblas/backend/disk_cache.hpp>
#include <gblas/tuner/tuning_writer.hpp>

#include "support/catch.hpp"
#include "support/sandbox.hpp"

using namespace gblas::detail;
using test::contains;

TEST_CASE("the cache is private, and a folder that others may write is not used", "[cache]") {
  using std::filesystem::perms;
  const test::sandbox files;
  const disk_cache cache;
  REQUIRE(cache.is_usable());
  cache.store("key", "binary", false);
  CHECK(std::filesystem::status(files.cache()).permissions() == perms::owner_all);
  CHECK(std::filesystem::status(test::files_in(files.cache()).at(0)).permissions() ==
        (perms::owner_read | perms::owner_write));
  std::filesystem::permissions(files.cache(), perms::all);
  CHECK(contains(test::logged_by([&] { CHECK_FALSE(cache.is_usable()); }), "cache may be written by anyone"));
}

TEST_CASE("a pipe in the place of a cache entry is a miss", "[cache]") {
  const test::sandbox files;
  const disk_cache cache{files.folder};
  cache.store("key", "binary", false);
  const std::string entry = test::files_in(files.folder).at(0);
  std::filesystem::remove(entry);
  REQUIRE(mkfifo(entry.c_str(), S_IRWXU) == 0);
  CHECK(cache.load("key").empty());
  cache.store("key", "binary", false);
  CHECK(cache.load("key") == "binary");
}

TEST_CASE("eight processes, one with a full disk and one killed, never leave a wrong entry", "[cache]") {
  const test::sandbox files;
  const disk_cache cache{files.folder};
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

TEST_CASE("a tuning path that is no regular file is neither read nor replaced", "[tuning]") {
  const test::sandbox files;
  const device_facts example{.name = "Example GPU", .max_group_size = 1024, .local_bytes = 48 << 10};
  const tuning_entry entry = default_entry(gblas::kernel_family::map, element_format::f32, example);
  const std::string pipe = files.folder + "/pipe", link = files.folder + "/link";
  REQUIRE(mkfifo(pipe.c_str(), S_IRWXU) == 0);
  std::filesystem::create_symlink(pipe, link);
  for (const std::string& path : {pipe, link, files.folder}) {
    CHECK(test::logged_by([&] { CHECK(load_tuning(path, example).empty()); }) ==
          "gblas: " + path + " is not a regular file; the defaults apply\n");
    CHECK(contains(test::thrown<gblas::error>([&] { save_entry(path, example, &entry); }),
                   "is not a regular file"));
  }
  CHECK(contains(test::thrown<gblas::error>([&] { save_entry(pipe + "/tuning.txt", example, &entry); }),
                 "cannot be written: Not a directory"));
  CHECK(std::filesystem::is_fifo(pipe));
}
