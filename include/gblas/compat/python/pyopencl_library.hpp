#pragma once

#include <cstdint>
#include <type_traits>
#include <vector>

#include "gblas/compat/python/gil.hpp"
#include "gblas/compat/python/numpy_library.hpp"

namespace gblas::detail::python {

class pyopencl_library final : public library {
 public:
  bool owns(nb::handle object) override { return array_type_.is_type_of(object); }

  void describe(array& a, kept_objects& /*kept*/) override {
    describe_like_numpy(a);
    a.where = {memory_kind::opencl, nb::cast<std::uintptr_t>(a.object.attr("context").attr("int_ptr"))};
    const nb::object data = a.object.attr("base_data");
    if (data.is_none() || a.count() == 0) return;
    const auto offset = nb::cast<int64_t>(a.object.attr("offset"));
    if (nb::hasattr(data, "svm_ptr")) {
      a.address = pointer_in<std::byte>(data.attr("svm_ptr")) + offset;
    } else {
      a.storage = a.buffer = handle_of<cl_mem>(data);
      a.offset = offset;
    }
  }

  void* stream(std::span<const array> arrays) override {
    for (const array& a : arrays) {
      const nb::object own = a.object.attr("queue");
      if (!own.is_none()) return handle_of<cl_command_queue>(own);
    }
    arrays[0].argument.refuse("has no queue, nor has any other operand: use with_queue()");
  }

  nb::object empty_like(const array& model, dtype type, const nb::tuple& shape, queue& q) override {
    nb::object own = model.object.attr("queue");
    if (own.is_none()) own = retained(queue_type_, q.command_queue()());
    return array_type_(own, shape, numpy_dtype(model, type),
                       nb::arg("allocator") = model.object.attr("allocator"));
  }

  void before_call(queue& q, std::span<const array> arrays) override {
    std::vector<cl::Event> events;
    for (const array& a : arrays) {
      for (const nb::handle event : a.object.attr("events"))
        events.emplace_back(handle_of<cl_event>(event), true);
    }
    if (!events.empty()) in_driver([&] { q.wait_for(events); });
  }

  void after_call(queue& q, std::span<const nb::handle> changed,
                  std::span<const nb::handle> results) override {
    if (changed.empty() && results.empty()) return;
    cl::Event done;
    // Another queue may wait only for an event that was flushed.
    in_driver([&] {
      done = q.record();
      q.flush();
    });
    const nb::object event = retained(event_type_, done());
    for (const nb::handle object : changed) object.attr("add_event")(event);
    for (const nb::handle object : results) object.attr("add_event")(event);
  }

 private:
  template <class Handle>
  static Handle handle_of(nb::handle object) {
    return pointer_in<std::remove_pointer_t<Handle>>(object.attr("int_ptr"));
  }

  static nb::object retained(foreign_name& type, void* handle) {
    return type.find().attr("from_int_ptr")(reinterpret_cast<std::intptr_t>(handle));
  }

  foreign_name array_type_{"pyopencl.array", "Array"};
  foreign_name event_type_{"pyopencl", "Event"};
  foreign_name queue_type_{"pyopencl", "CommandQueue"};
};

}  // namespace gblas::detail::python
