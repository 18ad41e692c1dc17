#include <gblas/backend/disk_cache.hpp>
#include <gblas/runtime/tuning_file.hpp>

#include "support/catch.hpp"
#include "support/sandbox.hpp"

using namespace gblas::detail;

namespace {

/// A user who has set none of the variables that choose folders.
struct new_user {
  test::sandbox files;
  test::variable settings[7]{{"GBLAS_CACHE_DIR", ""},         {"GBLAS_TUNING", ""},
                             {"XDG_CACHE_HOME", ""},          {"XDG_CONFIG_HOME", ""},
                             {"HOME", files.at("home")},      {"LOCALAPPDATA", files.at("Local")},
                             {"APPDATA", files.at("Roaming")}};

  [[nodiscard]] bool is_at(const std::string& path, std::string_view name) const {
    return to_path(path) == to_path(files.at(name));
  }
};

}  // namespace

TEST_CASE_METHOD(new_user, "each system has its usual folders", "[cache]") {
  CHECK(is_at(cache_folder(unix_folders), "home/.cache/gblas"));
  CHECK(is_at(tuning_path(unix_folders), "home/.config/gblas/tuning.txt"));
  CHECK(is_at(cache_folder(macos_folders), "home/Library/Caches/gblas"));
  CHECK(is_at(tuning_path(macos_folders), "home/Library/Application Support/gblas/tuning.txt"));
  CHECK(is_at(cache_folder(windows_folders), "Local/gblas"));
  CHECK(is_at(tuning_path(windows_folders), "Roaming/gblas/tuning.txt"));
  set_environment("HOME", "");
  CHECK((cache_folder(unix_folders).empty() && tuning_path(unix_folders).empty()));
  CHECK(is_at(tuning_path(windows_folders), "Roaming/gblas/tuning.txt"));
}

TEST_CASE_METHOD(new_user, "a tuning file in ~/.config, and XDG's variables, count on every system",
                 "[cache]") {
  REQUIRE(make_private_folder(to_path(files.at("home/.config/gblas"))).empty());
  test::write_text(files.at("home/.config/gblas/tuning.txt"), "version 1\n");
  set_environment("XDG_CONFIG_HOME", "not/absolute");
  for (const user_folders& folders : {macos_folders, windows_folders})
    CHECK(is_at(tuning_path(folders), "home/.config/gblas/tuning.txt"));
  set_environment("XDG_CONFIG_HOME", files.at("settings"));
  set_environment("XDG_CACHE_HOME", files.at("caches"));
  for (const user_folders& folders : {unix_folders, macos_folders, windows_folders}) {
    CHECK(is_at(tuning_path(folders), "settings/gblas/tuning.txt"));
    CHECK(is_at(cache_folder(folders), "caches/gblas"));
  }
}
