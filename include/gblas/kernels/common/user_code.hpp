#pragma once

#include <algorithm>
#include <charconv>
#include <mutex>
#include <string>

#include "gblas/core/containers.hpp"
#include "gblas/core/source_text.hpp"
#include "gblas/kernels/common/kernel.hpp"

namespace gblas::detail {

/// A formula or a kernel of the user's. Programs are known by their source's address, so it lives as long as
/// the process, and equal ones are one.
struct user_code {
  std::string name;
  /// As it was given.
  std::string given;
  /// What the compiler gets, in which `given` has its own line numbers and `name` for a file.
  std::string code;
  /// Why it cannot be built, if that shows without a compiler.
  std::string fault;
  kernel_source source{{}, nullptr, std::string_view{}, {}};

  [[nodiscard]] std::string first_line_mark() const { return text("#line 1 \"", name, "\"\n"); }

  /// The compiler's refusal of a variant that holds the code, led by the line that it names first.
  [[nodiscard]] build_error blamed(std::string_view what, const kernel_variant& variant,
                                   const build_error& failure) const {
    const std::string log = failure.log(), whole = code_of(variant);
    const std::string_view before = std::string_view{whole}.substr(0, whole.find(first_line_mark()));
    const auto at_line = [&](int64_t line) {
      return build_error{text(what, " does not compile at its line ", line, ": ", line_of(given, line)), log};
    };
    // NVIDIA's compiler ignores the mark, and counts from the top.
    const std::pair<std::string, int64_t> files[]{{name + ":", 0},
                                                  {"<kernel>:", std::ranges::count(before, '\n') + 1}};
    for (const auto& [file, skipped] : files) {
      for (std::size_t at = 0; (at = log.find(file, at)) != std::string::npos;) {
        at += file.size();
        int64_t line = 0;
        if (std::from_chars(&log[at], log.data() + log.size(), line).ec == std::errc{} && line > skipped)
          return at_line(line - skipped);
      }
    }
    // It also takes a call of an unknown function, which only its linker then names.
    for (std::string_view rest = log; take_until(rest, "'"), !rest.empty();) {
      const std::string_view quoted = take_until(rest, "'");
      const std::size_t at =
          quoted.empty() ? std::string_view::npos : find_name(without_comments(given), quoted, 0);
      if (at != std::string_view::npos)
        return at_line(std::ranges::count(std::string_view{given}.substr(0, at), '\n') + 1);
    }
    if (log.empty()) return failure;
    return {text(what, " does not compile", given.find('\n') == std::string::npos ? ": " + given : ""), log};
  }
};

/// `complete` fills in the rest of a new one.
template <class Code>
const Code& kept_code(std::string_view name, std::string_view given, void (*complete)(Code&)) {
  struct registry {
    std::mutex mutex;
    linked_list<const Code*> codes;
  };
  // A second copy in another shared library costs only a second compilation.
  static registry& all = *new registry;
  const std::lock_guard lock{all.mutex};
  for (const Code* known : all.codes) {
    if (known->name == name && known->given == given) return *known;
  }
  Code* const made = new Code{};
  made->name = name;
  made->given = given;
  complete(*made);
  made->source.name = made->name.c_str();
  made->source.code = std::string_view{made->code};
  return *(all.codes.add() = made);
}

}  // namespace gblas::detail
