#pragma once

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>

namespace test {

/// While it lives, gblas's cache and tuning file are in a new folder.
struct sandbox {
  sandbox() {
    if (mkdtemp(folder.data()) == nullptr) throw std::runtime_error{"no temporary folder"};
    setenv("GBLAS_CACHE_DIR", cache().c_str(), 1);
    setenv("GBLAS_TUNING", tuning().c_str(), 1);
  }
  sandbox(const sandbox&) = delete;
  sandbox& operator=(const sandbox&) = delete;
  ~sandbox() {
    setenv("GBLAS_CACHE_DIR", "off", 1);
    setenv("GBLAS_TUNING", "off", 1);
    std::filesystem::remove_all(folder);
  }

  [[nodiscard]] std::string cache() const { return folder + "/cache"; }
  [[nodiscard]] std::string tuning() const { return folder + "/tuning.txt"; }

  std::string folder = std::filesystem::temp_directory_path() / "gblas_test_XXXXXX";
};

inline void write_text(const std::string& path, const std::string& text) {
  std::ofstream{path, std::ios::binary} << text;
}

inline std::string read_text(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream{path, std::ios::binary}.rdbuf();
  return text.str();
}

/// What `action` writes to standard error.
template <class Action>
std::string logged_by(const Action& action) {
  struct redirection {
    std::FILE* log = std::tmpfile();
    int terminal = dup(STDERR_FILENO);
    ~redirection() {
      dup2(terminal, STDERR_FILENO);
      close(terminal);
      static_cast<void>(std::fclose(log));
    }
  } const to;
  dup2(fileno(to.log), STDERR_FILENO);
  action();
  std::string lines(static_cast<std::size_t>(lseek(fileno(to.log), 0, SEEK_END)), ' ');
  std::rewind(to.log);
  lines.resize(std::fread(lines.data(), 1, lines.size(), to.log));
  return lines;
}

}  // namespace test
