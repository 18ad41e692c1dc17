#include <future>
#include <gblas/tuner/tuning_writer.hpp>

#include "support/catch.hpp"
#include "support/sandbox.hpp"

#ifdef _WINDOWS_
#error gblas has included <windows.h>
#endif
#include <windows.h>

using namespace gblas::detail;

namespace {

/// Open as an editor or a virus scanner has it, which keeps Windows from replacing it.
HANDLE held_open(const std::string& path) {
  const HANDLE file =
      CreateFileW(to_path(path).c_str(), GENERIC_READ, FILE_SHARE_READ, nullptr, OPEN_EXISTING, 0, nullptr);
  REQUIRE(file != INVALID_HANDLE_VALUE);
  return file;
}

}  // namespace

static_assert(windows::to_read == GENERIC_READ && windows::to_write == GENERIC_WRITE &&
              windows::share_all == (FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE) &&
              windows::create_new == CREATE_NEW && windows::open_existing == OPEN_EXISTING &&
              windows::open_always == OPEN_ALWAYS && windows::delete_on_close == FILE_FLAG_DELETE_ON_CLOSE &&
              windows::file_not_found == ERROR_FILE_NOT_FOUND &&
              windows::path_not_found == ERROR_PATH_NOT_FOUND &&
              windows::access_denied == ERROR_ACCESS_DENIED && windows::file_exists == ERROR_FILE_EXISTS &&
              windows::sharing_violation == ERROR_SHARING_VIOLATION && windows::utf8_code_page == CP_UTF8);

TEST_CASE("variables and paths are Unicode, whatever the code page", "[windows]") {
  REQUIRE(SetEnvironmentVariableW(L"GBLAS_TEST_WORD", L"\u00DC\u8A66\U0001D538") != 0);
  CHECK(environment("GBLAS_TEST_WORD") == "Ü試𝔸");
  CHECK(to_path("Ü試𝔸").native() == L"\u00DC\u8A66\U0001D538");
  CHECK(environment("GBLAS_TEST_UNSET").empty());
}

TEST_CASE("a file is replaced once its reader lets go, and is kept if that never happens", "[windows]") {
  const test::sandbox files;
  test::write_text(files.tuning(), "old");
  const HANDLE reader = held_open(files.tuning());
  CHECK(test::thrown<gblas::error>([&] {
          replace_file(files.tuning(), "new");
        }).starts_with(files.tuning() + " cannot be written: "));
  CHECK((test::read_text(files.tuning()) == "old" && test::files_in(files.folder).size() == 1));

  auto writer = std::async(std::launch::async, [&] { replace_file(files.tuning(), "new\r\n\x1A\n"); });
  CHECK(writer.wait_for(std::chrono::milliseconds{100}) == std::future_status::timeout);
  CloseHandle(reader);
  writer.get();
  CHECK(read_file(files.tuning(), 100) == "new\r\n\x1A\n");
}

TEST_CASE("a draft that a killed writer left is passed over", "[windows]") {
  const test::sandbox files;
  const std::string draft =
      text(files.tuning(), ".unfinished-", text(1'000'000 + GetCurrentThreadId()).substr(1));
  test::write_text(draft, "left");
  replace_file(files.tuning(), "new");
  CHECK((test::read_text(files.tuning()) == "new" && test::read_text(draft) == "left"));
}

TEST_CASE("a folder or a device is no tuning file", "[windows]") {
  const test::sandbox files;
  for (const std::string& path : {files.folder, std::string{"NUL"}})
    CHECK(test::thrown<gblas::error>([&] { read_file(path, 100); }) == path + " is not a regular file");
}
