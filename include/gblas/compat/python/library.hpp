#pragma once

#include <span>
#include <vector>

#include "gblas/compat/python/array.hpp"

namespace gblas::detail::python {

/// Python objects that must live until a call ends.
using kept_objects = std::vector<nb::object>;

/// What gblas needs of an array library. Every member is called with the GIL.
class library {
 public:
  library() = default;
  library(const library&) = delete;
  library& operator=(const library&) = delete;

  [[nodiscard]] virtual bool owns(nb::handle object) = 0;

  /// Fills in an array that has only its `argument` and `object`.
  virtual void describe(array& a, kept_objects& kept) = 0;

  /// The CUDA stream or the OpenCL command queue for a call on these arrays, which are on one device.
  [[nodiscard]] virtual void* stream(std::span<const array> /*arrays*/) { return nullptr; }

  /// An array in C's order, on the device of `model`. `type` is the model's, float32, float64 or int32.
  [[nodiscard]] virtual nb::object empty_like(const array& model, dtype type, const nb::tuple& shape,
                                              queue& q) = 0;

  /// Whether an array may be dropped while commands on the current stream still use it.
  [[nodiscard]] virtual bool frees_in_stream_order() const { return false; }

  /// Orders the queue after whatever still writes the arrays.
  virtual void before_call(queue& /*q*/, std::span<const array> /*arrays*/) {}

  /// `changed` are the user's arrays that were written. `results` are the new ones.
  virtual void after_call(queue& /*q*/, std::span<const nb::handle> /*changed*/,
                          std::span<const nb::handle> /*results*/) {}

  /// What the user gets for an array from empty_like().
  [[nodiscard]] virtual nb::object hand_over(nb::handle /*model*/, nb::handle result) {
    return nb::borrow(result);
  }

 protected:
  ~library() = default;
};

/// An attribute of a module that gblas never imports itself: without the module, there are none of its
/// arrays. Once found it is kept for good, because statics outlive the interpreter.
class foreign_name {
 public:
  constexpr foreign_name(const char* module, const char* name) : module_(module), name_(name) {}

  /// Null while the module is not loaded.
  [[nodiscard]] nb::handle find() {
    if (found_ != nullptr) return found_;
    const nb::handle module = PyDict_GetItemString(PyImport_GetModuleDict(), module_);
    if (module && nb::hasattr(module, name_)) found_ = nb::getattr(module, name_).release().ptr();
    return found_;
  }

  [[nodiscard]] bool is_type_of(nb::handle object) {
    const nb::handle type = find();
    return type && type.is_type() &&
           PyObject_TypeCheck(object.ptr(), reinterpret_cast<PyTypeObject*>(type.ptr()));
  }

  template <class... Arguments>
  nb::object operator()(Arguments&&... arguments) {
    if (!find()) fail<unsupported>("this version of ", module_, " has no ", name_);
    return find()(std::forward<Arguments>(arguments)...);
  }

 private:
  const char* module_;
  const char* name_;
  PyObject* found_ = nullptr;
};

template <class Pointee = void>
Pointee* pointer_in(nb::handle integer) {
  void* const address = PyLong_AsVoidPtr(integer.ptr());
  if (address == nullptr && PyErr_Occurred() != nullptr) nb::raise_python_error();
  return static_cast<Pointee*>(address);
}

inline nb::tuple shape_tuple(std::span<const axis> axes) {
  auto shape = nb::steal<nb::tuple>(PyTuple_New(std::ssize(axes)));
  if (!shape.is_valid()) nb::raise_python_error();
  Py_ssize_t index = 0;
  for (const axis& along : axes) PyTuple_SetItem(shape.ptr(), index++, nb::int_(along.size).release().ptr());
  return shape;
}

}  // namespace gblas::detail::python
