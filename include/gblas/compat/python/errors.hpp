#pragma once

#include <nanobind/nanobind.h>

#include <cstddef>
#include <string>
#include <string_view>

#include "gblas/gblas.hpp"

namespace gblas::detail::python {

namespace nb = nanobind;

/// Becomes TypeError. Like every exception of gblas, it may be thrown without the GIL.
class type_error : public error {
 public:
  using error::error;
};

inline std::string class_name(nb::handle object) {
  const std::string module = nb::str(object.type().attr("__module__")).c_str();
  const std::string name = nb::str(object.type().attr("__name__")).c_str();
  return module == "builtins" ? name : text(module, ".", name);
}

/// The enumerator that is called `word`. `words` are in the order of the enumerators.
template <class Enum, std::size_t Count>
Enum chosen(std::string_view routine, std::string_view option, std::string_view word,
            const std::string_view (&words)[Count]) {
  for (std::size_t index = 0; index < Count; ++index) {
    if (words[index] == word) return static_cast<Enum>(index);
  }
  std::string choices;
  for (const std::string_view choice : words) choices += text(choices.empty() ? "'" : ", '", choice, "'");
  fail(routine, ": ", option, " is '", word, "' but must be one of ", choices);
}

inline void define_errors(nb::module_& module) {
  const nb::exception<error> base{module, "Error", PyExc_RuntimeError};
  base.attr("__doc__") = "The call is right, but the machine, the device or its driver could not serve it.";
  // The translator that is registered last is asked first.
  nb::register_exception_translator([](const std::exception_ptr& thrown, void* /*payload*/) {
    try {
      std::rethrow_exception(thrown);
    } catch (const type_error& fault) {
      PyErr_SetString(PyExc_TypeError, fault.what());
    } catch (const invalid_argument& fault) {
      PyErr_SetString(PyExc_ValueError, fault.what());
    }
  });
}

}  // namespace gblas::detail::python
