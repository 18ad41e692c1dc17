#pragma once

#include "gblas/compat/python/dlpack_array.hpp"

namespace gblas::detail::python {

/// Any other producer of DLPack, such as JAX. On CUDA it works on the legacy default stream, which the
/// producer orders after its own.
class dlpack_library final : public library {
 public:
  bool owns(nb::handle object) override {
    return nb::hasattr(object, "__dlpack__") && nb::hasattr(object, "__dlpack_device__");
  }

  void describe(array& a, kept_objects& kept) override {
    constexpr int legacy_default_stream = 1;
    const bool is_on_host = dlpack::location_of(a).kind == memory_kind::host;
    dlpack::describe_exported(a, a.object, is_on_host ? nb::none() : nb::cast(legacy_default_stream), kept);
  }

  nb::object empty_like(const array& model, dtype type, const nb::tuple& shape, queue& q) override {
    return nb::cast(dlpack_array{model.where, dtype_facts_of(type), shape, q});
  }

  /// The protocol has no way to tell the producer when its memory is free again.
  void after_call(queue& q, std::span<const nb::handle> /*changed*/,
                  std::span<const nb::handle> /*results*/) override {
    in_driver([&] { q.finish(); });
  }

  nb::object hand_over(nb::handle model, nb::handle result) override {
    if (!nb::hasattr(model, "__array_namespace__")) return nb::borrow(result);
    return model.attr("__array_namespace__")().attr("from_dlpack")(result);
  }
};

}  // namespace gblas::detail::python
