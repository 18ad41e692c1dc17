#pragma once

#include "gblas/kernels/common/user_code.hpp"

namespace gblas::detail {

/// Its code is the function `formula`, which kernels/common/formula.hpp calls.
struct formula_code : user_code {
  /// One more than the number of the last input that it names.
  int inputs = 0;
  bool reads_position = false;
};

inline constexpr std::size_t longest_formula = 16384;

/// Why the text could be more than one expression, or nothing.
inline std::string fault_in_expression(std::string_view code) {
  if (trimmed(code).empty()) return "it is empty";
  int depth = 0;
  for (const char letter : code) {
    if (!is_name_letter(letter) &&
        std::string_view{" \t\r\n.+-*/%()[]<>=!&|^~?:,"}.find(letter) == std::string_view::npos)
      return text("it has a ", in_quotes({&letter, 1}));
    depth += letter == '(' ? 1 : letter == ')' ? -1 : 0;
    if (depth < 0) break;
  }
  if (depth != 0) return "its parentheses do not match";
  // Other spellings of braces and of #, and what would reach past the expression's end.
  for (const std::string_view part : {"<%", "%>", "%:", "??", "/*", "_Pragma"}) {
    if (code.find(part) != std::string_view::npos) return text("it has a ", in_quotes(part));
  }
  return {};
}

inline void complete_formula(formula_code& formula) {
  const std::string expression = without_comments(formula.given);
  if (const std::string fault = fault_in_expression(expression); !fault.empty())
    formula.fault = text("a formula must be one expression, but ", fault, ": ", formula.given);
  for (int input = 0; input < 4; ++input) {
    if (has_name(expression, text("in", input))) formula.inputs = input + 1;
  }
  for (const std::string_view name : {"row", "col", "column"})
    formula.reads_position = formula.reads_position || has_name(expression, name);
  const std::string placed = text("(\n", formula.first_line_mark(), expression, ")");
  formula.code = text(R"(
INLINE scalar formula(const scalar value, const long row, const long col, const long column, const long item,
                      const in0_value in0, const in1_value in1, const in2_value in2, const in3_value in3) {
  const scalar gblas_result = )",
                      placed, R"(;
#if IS_COMPLEX
  // A real result would else fill both parts.
  if (vec_step()",
                      placed, R"() == 1) return make_scalar(gblas_result.x, 0);
#endif
  return gblas_result;
}
)");
}

}  // namespace gblas::detail
