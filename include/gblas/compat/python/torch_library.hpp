#pragma once

#include <cstdint>

#include "gblas/compat/python/dlpack.hpp"

namespace gblas::detail::python {

class torch_library final : public library {
 public:
  bool owns(nb::handle object) override { return tensor_type_.is_type_of(object); }

  /// DLPack has no place for autograd, nor for a conjugation or a negation that is only noted.
  void describe(array& a, kept_objects& kept) override {
    if (is_true(a.object.attr(requires_grad_)) && is_true(is_grad_enabled_())) {
      a.argument.refuse("requires grad, but gblas records no gradients: ",
                        "use detach(), torch.no_grad() or a torch.autograd.Function");
    }
    const bool is_negated = is_true(a.object.attr(is_neg_)());
    const nb::handle tensor = is_negated ? kept.emplace_back(a.object.attr("resolve_neg")()) : a.object;
    if (const dlpack::exchange_table* const table = exchange_table_of(tensor)) {
      dlpack::tensor borrowed;
      if (table->borrow(tensor.ptr(), &borrowed) != 0) {
        PyErr_Clear();
        a.argument.refuse<type_error>("is not a dense tensor of numbers in memory");
      }
      dlpack::describe(a, borrowed);
      a.is_conjugated = is_complex(a.type) && is_conjugated(tensor);
    } else {
      describe_slowly(a, tensor, kept);
    }
    a.is_writable = !is_negated;
  }

  void* stream(std::span<const array> arrays) override {
    const array& first = arrays[0];
    if (first.where.kind == memory_kind::host) return nullptr;
    const auto device = static_cast<std::int32_t>(first.where.id);
    const dlpack::exchange_table* const table = exchange_table_of(first.object);
    if (table == nullptr) return pointer_in(current_stream_(device).attr("cuda_stream"));
    void* current = nullptr;
    if (table->current_stream(dlpack::cuda, device, &current) != 0) nb::raise_python_error();
    return current;
  }

  nb::object empty_like(const array& model, dtype type, const nb::tuple& shape, queue& /*q*/) override {
    if (type == model.type) return model.object.attr(new_empty_)(shape);
    foreign_name& other = type == dtype::int32 ? int32_ : type == dtype::float64 ? float64_ : float32_;
    return model.object.attr(new_empty_)(shape, nb::arg("dtype") = other.find());
  }

  [[nodiscard]] bool frees_in_stream_order() const override { return true; }

  /// So that autograd notices if it had saved one of them.
  void after_call(queue& /*q*/, std::span<const nb::handle> changed,
                  std::span<const nb::handle> /*results*/) override {
    for (const nb::handle tensor : changed) increment_version_(tensor);
  }

 private:
  static nb::handle interned(const char* name) { return PyUnicode_InternFromString(name); }
  static bool is_true(nb::handle answer) { return answer.is(Py_True); }
  static bool is_conjugated(nb::handle tensor) { return is_true(tensor.attr("is_conj")()); }

  /// Null for older versions of PyTorch.
  [[nodiscard]] const dlpack::exchange_table* exchange_table_of(nb::handle tensor) const {
    const auto* table =
        dlpack::contents_of<dlpack::exchange_table>(nb::getattr(tensor.type(), exchange_api_, nb::none()));
    return table != nullptr && table->version.major_number == 1 && table->borrow != nullptr ? table : nullptr;
  }

  void describe_slowly(array& a, nb::handle tensor, kept_objects& kept) {
    constexpr int without_synchronisation = -1;
    nb::object plain = tensor.attr("detach")();
    a.is_conjugated = is_conjugated(plain);
    if (a.is_conjugated) plain = plain.attr("conj")();
    const bool is_cuda = is_true(plain.attr("is_cuda"));
    // These versions may have 8-bit floats that they cannot export.
    const nb::object type = plain.attr("dtype");
    const bool is_e4m3 = type.is(e4m3_.find());
    const bool is_float8 = is_e4m3 || type.is(e5m2_.find());
    if (is_float8) plain = plain.attr("view")(int8_.find());
    dlpack::describe_exported(a, plain, is_cuda ? nb::cast(without_synchronisation) : nb::none(), kept);
    if (is_float8) a.type = is_e4m3 ? dtype::float8_e4m3fn : dtype::float8_e5m2;
  }

  foreign_name tensor_type_{"torch", "Tensor"};
  foreign_name float32_{"torch", "float32"};
  foreign_name float64_{"torch", "float64"};
  foreign_name int32_{"torch", "int32"};
  foreign_name int8_{"torch", "int8"};
  foreign_name e4m3_{"torch", "float8_e4m3fn"};
  foreign_name e5m2_{"torch", "float8_e5m2"};
  foreign_name is_grad_enabled_{"torch", "is_grad_enabled"};
  foreign_name current_stream_{"torch.cuda", "current_stream"};
  foreign_name increment_version_{"torch.autograd.graph", "increment_version"};
  // Making these names on each call would show in a small product's time.
  nb::handle exchange_api_ = interned("__dlpack_c_exchange_api__");
  nb::handle requires_grad_ = interned("requires_grad");
  nb::handle is_neg_ = interned("is_neg");
  nb::handle new_empty_ = interned("new_empty");
};

}  // namespace gblas::detail::python
