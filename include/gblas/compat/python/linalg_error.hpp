#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gblas/compat/python/library.hpp"

namespace gblas::detail::python {

/// Kept for good, because statics outlive the interpreter.
inline nb::handle plain_linalg_error;

/// gblas.LinAlgError, mixed with the classes that users of `object`'s library catch. Those are known only
/// now, since gblas imports no library itself.
inline nb::object linalg_error_for(nb::handle object) {
  static foreign_name of_numpy{"numpy.linalg", "LinAlgError"};
  static foreign_name of_torch{"torch.linalg", "LinAlgError"};
  static foreign_name tensor{"torch", "Tensor"};
  nb::list bases;
  bases.append(plain_linalg_error);
  if (of_numpy.find()) bases.append(of_numpy.find());
  if (tensor.is_type_of(object) && of_torch.find()) bases.append(of_torch.find());
  nb::dict members;
  members["__module__"] = "gblas";
  // pickle finds a class by its name, which belongs to the plain one.
  members["__reduce__"] = nb::cpp_function(
      [](nb::handle self) {
        return nb::make_tuple(plain_linalg_error, self.attr("args"), self.attr("__dict__"));
      },
      nb::is_method());
  return plain_linalg_error.type()("LinAlgError", nb::tuple(bases), members);
}

/// Raises gblas.LinAlgError for the first item of `a` that failed. The statuses are those of `items`, to
/// which a's batch axes broadcast. `fault` ends in the word for what they count.
inline void raise_first_failure(const array& a, std::span<const axis> items,
                                std::span<const factor_status> statuses, std::string_view fault) {
  const auto failed =
      std::find_if(statuses.begin(), statuses.end(), [](factor_status one) { return !one.ok(); });
  if (failed == statuses.end()) return;
  // A position is kept as an axis's size, to be spelled like a shape.
  std::vector<axis> place(a.rank() - 2);
  int64_t rest = failed - statuses.begin();
  for (std::size_t back = 1; back <= place.size(); ++back) {
    place[place.size() - back].size = rest % items[items.size() - back].size;
    rest /= items[items.size() - back].size;
  }
  const std::string item = place.empty() ? "" : text("item ", shape_text(place), " of ");
  const nb::object raised = linalg_error_for(a.object)(
      text(a.argument.routine, ": ", item, a.argument.name, " ", fault, " ", failed->column).c_str());
  raised.attr("column") = failed->column;
  raised.attr("item") = shape_tuple(place);
  PyErr_SetObject(raised.type().ptr(), raised.ptr());
  nb::raise_python_error();
}

inline void define_linalg_error(nb::module_& module) {
  const char* const doc = R"(A matrix is singular, not positive definite, or not of full rank.

`column` counts from 0, and `item` is the matrix's index in its batch: () if there is none.
What is raised is also a numpy.linalg.LinAlgError, and for tensors a torch.linalg.LinAlgError.)";
  plain_linalg_error = PyErr_NewExceptionWithDoc("gblas.LinAlgError", doc, PyExc_ValueError, nullptr);
  if (!plain_linalg_error) nb::raise_python_error();
  module.attr("LinAlgError") = plain_linalg_error;
}

}  // namespace gblas::detail::python
