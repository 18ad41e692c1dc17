#pragma once

// OpenCL cannot pass a buffer with an offset, and no back end converts a number. So the user's parameters
// move into the kernel's body, where they start from parameters of gblas's own. No line changes its number.

#include <utility>
#include <vector>

#include "gblas/core/element.hpp"
#include "gblas/kernels/common/user_code.hpp"

namespace gblas::detail {

/// A bit for each argument that is such a number. Any other goes as a long.
GBLAS_SHARED_STRUCT(user_kernel_key, {
  int gblas_floats = 0;
  int gblas_doubles = 0;
  int gblas_pairs = 0;
});

/// A view takes two of a launch's arguments.
inline constexpr std::size_t most_user_parameters = 16;

/// What a parameter's declaration says in OpenCL's own words.
struct user_parameter {
  explicit user_parameter(std::string_view words)
      : declaration(words), is_pointer(words.find('*') != std::string_view::npos) {
    const std::string_view type = words.substr(0, words.find('*'));
    is_const = has_name(type, "const");
    is_unsigned = has_name(type, "unsigned");
    integer_bytes = is_unsigned ? 4 : 0;
    for (const auto& [word, bytes] : {std::pair{"int", 4}, {"char", 1}, {"short", 2}, {"long", 8}}) {
      const bool has_unsigned = has_name(type, text("u", word));
      is_unsigned = is_unsigned || has_unsigned;
      if (has_unsigned || has_name(type, word)) integer_bytes = bytes;
    }
    using enum element_format;
    for (const auto& [word, format] : {std::pair{"half", f16}, {"float", f32}, {"double", f64}}) {
      for (const char* const width : {"", "2", "4", "8", "16"})
        reals = has_name(type, text(word, width)) ? format : reals;
    }
  }

  [[nodiscard]] std::string_view name() const {
    const std::string_view words = trimmed(declaration);
    return words.substr(words.find_last_of(" \t\r\n*") + 1);
  }

  std::string declaration;
  bool is_pointer;
  bool is_const = false;
  /// 0 unless it is a single integer.
  int integer_bytes = 0;
  bool is_unsigned = false;
  /// Of a real number or a vector of them.
  element_format reals = element_format::raw;
};

struct kernel_code : user_code {
  std::vector<user_parameter> parameters;
};

/// Splits what lies in the parentheses that open at `start`. Returns where they close, if they do.
inline std::size_t read_parameters(std::string_view code, std::size_t start,
                                   std::vector<user_parameter>& parameters) {
  parameters.clear();
  int depth = 0;
  for (std::size_t at = start + 1, first = at; at < code.size(); ++at) {
    depth += code[at] == '(' ? 1 : code[at] == ')' ? -1 : 0;
    if (depth >= 0 && (depth > 0 || code[at] != ',')) continue;
    const std::string_view declaration = code.substr(first, at - first);
    const bool is_none =
        depth < 0 && parameters.empty() && (trimmed(declaration).empty() || trimmed(declaration) == "void");
    if (!is_none) parameters.emplace_back(declaration);
    if (depth < 0) return at;
    first = at + 1;
  }
  return std::string_view::npos;
}

inline const char* fault_in(const user_parameter& parameter) {
  if (parameter.declaration.find_first_of("#[") != std::string::npos) return "has brackets or a directive";
  for (const char* const space : {"local", "__local", "constant", "__constant"}) {
    if (has_name(parameter.declaration, space)) return "must be a number, or point to __global memory";
  }
  return nullptr;
}

/// Appends what takes the place of a parameter, and what the body starts with for it.
inline void move_parameter(std::size_t number, const user_parameter& parameter, std::string& passed,
                           std::string& locals) {
  const std::string& declaration = parameter.declaration;
  passed += number > 0 ? ", " : "";
  if (parameter.is_pointer) {
    passed += text("__global char* gblas_buffer_", number, ", const long gblas_offset_", number);
    locals +=
        text(declaration, " = (__global void*)(gblas_buffer_", number, " + gblas_offset_", number, ");");
  } else {
    passed += text("const gblas_type_", number, " gblas_number_", number);
    locals += text(declaration, " = gblas_number_", number, ";");
  }
}

inline std::string number_types(std::size_t count) {
  std::string types;
  for (std::size_t number = 0; number < count; ++number) {
    const auto has = [&](const char* bits) { return text("(", bits, " >> ", number, " & 1)"); };
    const auto as = [&](const char* type) { return text("\ntypedef ", type, " gblas_type_", number, ";\n"); };
    types += text("#if ", has("GBLAS_DOUBLES"), " && ", has("GBLAS_PAIRS"), as("double2"), "#elif ",
                  has("GBLAS_PAIRS"), as("float2"), "#elif ", has("GBLAS_DOUBLES"), as("double"), "#elif ",
                  has("GBLAS_FLOATS"), as("float"), "#else", as("long"), "#endif\n");
  }
  return types;
}

inline void complete_kernel(kernel_code& kernel) {
  constexpr std::string_view blanks = " \t\r\n";
  constexpr std::size_t nowhere = std::string_view::npos;
  kernel.source.key_declarations[0] = declaration_of<user_kernel_key>;
  std::string_view source = kernel.given;
  if (source.starts_with(byte_order_mark)) source.remove_prefix(byte_order_mark.size());
  const std::string code = without_comments(source);
  std::string moved;
  std::size_t done = 0;
  bool is_defined = false;
  for (std::size_t at = 0; !kernel.name.empty() && (at = find_name(code, kernel.name, at)) != nowhere; ++at) {
    const std::size_t open = code.find_first_not_of(blanks, at + kernel.name.size());
    if (at < done || open == nowhere || code[open] != '(') continue;
    const std::size_t start = code.find_last_of(";{}", at) + 1;
    const std::string_view before = std::string_view{code}.substr(start, at - start);
    if (!has_name(before, "void")) continue;
    const std::size_t close = read_parameters(code, open, kernel.parameters);
    const std::size_t body = code.find_first_of(";{", close);
    if (body == nowhere) {
      // The compiler will say what is missing.
      is_defined = true;
      break;
    }
    std::string passed, locals;
    for (std::size_t number = 0; number < kernel.parameters.size(); ++number) {
      const user_parameter& parameter = kernel.parameters[number];
      if (const char* const fault = fault_in(parameter))
        kernel.fault = text("the parameter ", in_quotes(trimmed(parameter.declaration)), " of ", kernel.name,
                            " ", fault);
      move_parameter(number, parameter, passed, locals);
    }
    is_defined = is_defined || code[body] == '{';
    if (code[body] == ';' || locals.empty()) {
      locals = code.substr(open, close - open);
      blank_out(locals, 0, locals.size());
    }
    moved +=
        text(source.substr(done, open + 1 - done), passed, source.substr(close, body + 1 - close), locals);
    done = body + 1;
  }
  if (!is_defined) kernel.fault = text("the source defines no kernel named ", in_quotes(kernel.name));
  if (kernel.parameters.size() > most_user_parameters)
    kernel.fault = text(kernel.name, " has ", kernel.parameters.size(),
                        " parameters, more than the limit of ", most_user_parameters);
  if (kernel.fault.empty())
    kernel.code = text(number_types(kernel.parameters.size()), kernel.first_line_mark(), moved,
                       source.substr(done), "\n");
}

}  // namespace gblas::detail
