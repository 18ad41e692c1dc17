#pragma once

#ifdef _WIN32
#include <io.h>
#else
#include <unistd.h>
#endif

#include <cstdio>
#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>
#include <string>
#include <vector>

#include "gblas/core/user_files.hpp"

namespace test {

using gblas::detail::from_path;
using gblas::detail::set_environment;
using gblas::detail::to_path;

/// No Windows code page but UTF-8 can spell it.
inline std::string temporary_name() {
  return from_path(std::filesystem::temp_directory_path() / to_path("gblas Ünï 試験 𝔸 ")) +
         std::to_string(std::random_device{}());
}

inline std::string new_folder() {
  std::string path = temporary_name();
  if (!std::filesystem::create_directory(to_path(path))) throw std::runtime_error{path + " exists"};
  std::filesystem::permissions(to_path(path), std::filesystem::perms::owner_all);
  return path;
}

/// While it lives, the variable has this value. gblas takes an empty one for none.
class variable {
 public:
  variable(const char* name, const std::string& value) : name_(name), old_(gblas::detail::environment(name)) {
    set_environment(name, value);
  }
  variable(const variable&) = delete;
  variable& operator=(const variable&) = delete;
  ~variable() { set_environment(name_, old_); }

 private:
  const char* name_;
  std::string old_;
};

/// While it lives, gblas's cache and tuning file are in a new folder. Paths are in UTF-8.
struct sandbox {
  ~sandbox() { std::filesystem::remove_all(to_path(folder)); }

  [[nodiscard]] std::string cache() const { return at("cache"); }
  [[nodiscard]] std::string tuning() const { return at("tuning.txt"); }
  [[nodiscard]] std::string at(std::string_view name) const {
    return from_path((to_path(folder) / to_path(name)).make_preferred());
  }

  std::string folder = new_folder();
  variable cache_variable{"GBLAS_CACHE_DIR", cache()};
  variable tuning_variable{"GBLAS_TUNING", tuning()};
};

inline void write_text(const std::string& path, const std::string& text) {
  std::ofstream{to_path(path), std::ios::binary} << text;
}

inline std::string read_text(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream{to_path(path), std::ios::binary}.rdbuf();
  return text.str();
}

inline std::vector<std::string> files_in(const std::string& folder) {
  std::vector<std::string> paths;
  for (const auto& entry : std::filesystem::directory_iterator{to_path(folder)})
    paths.push_back(from_path(entry.path()));
  return paths;
}

/// It goes when it is closed. Windows's tmpfile wants the root of the drive.
inline std::FILE* temporary_file() {
#ifdef _WIN32
  return _wfopen(to_path(temporary_name()).c_str(), L"w+bD");
#else
  return std::tmpfile();
#endif
}

/// What `action` writes to standard error.
template <class Action>
std::string logged_by(const Action& action) {
  struct redirection {
    std::FILE* log = temporary_file();
    int terminal = dup(fileno(stderr));
    ~redirection() {
      dup2(terminal, fileno(stderr));
      close(terminal);
      static_cast<void>(std::fclose(log));
    }
  } const to;
  dup2(fileno(to.log), fileno(stderr));
  action();
  static_cast<void>(std::fflush(stderr));
  std::string lines(static_cast<std::size_t>(lseek(fileno(to.log), 0, SEEK_END)), ' ');
  static_cast<void>(std::fseek(to.log, 0, SEEK_SET));
  lines.resize(std::fread(lines.data(), 1, lines.size(), to.log));
  return lines;
}

}  // namespace test
