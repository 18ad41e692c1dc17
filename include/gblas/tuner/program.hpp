#pragma once

// The main function of gblas-tune.

#include <string>
#include <vector>

#include "gblas/core/windows_api.hpp"
#include "gblas/tuner/command_line.hpp"

namespace gblas::detail::command_line {

#ifdef _WIN32

/// main's own arguments have lost the letters that the code page lacks.
inline std::vector<std::string> utf8_arguments() {
  int count = 0;
  wchar_t** const wide = windows::CommandLineToArgvW(windows::GetCommandLineW(), &count);
  std::vector<std::string> arguments;
  for (int position = 0; position < count; ++position) arguments.push_back(windows::to_utf8(wide[position]));
  windows::LocalFree(wide);
  return arguments;
}

inline int run_program(int, char**) {
  std::vector<std::string> arguments = utf8_arguments();
  std::vector<char*> pointers;
  for (std::string& argument : arguments) pointers.push_back(argument.data());
  // The console outlives the program.
  const unsigned code_page = windows::GetConsoleOutputCP();
  windows::SetConsoleOutputCP(windows::utf8_code_page);
  const int status = run(static_cast<int>(pointers.size()), pointers.data());
  std::cout.flush();
  windows::SetConsoleOutputCP(code_page);
  return status;
}

#else

inline int run_program(int argc, char** argv) { return run(argc, argv); }

#endif

}  // namespace gblas::detail::command_line
