#pragma once

#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "gblas/compat/python/copies.hpp"
#include "gblas/compat/python/cupy_library.hpp"
#include "gblas/compat/python/dlpack_library.hpp"
#include "gblas/compat/python/numpy_library.hpp"
#include "gblas/compat/python/pyopencl_library.hpp"
#include "gblas/compat/python/queue_cache.hpp"
#include "gblas/compat/python/torch_library.hpp"

namespace gblas::detail::python {

/// Null if the object is no array.
inline library* library_of(nb::handle object) {
  static torch_library torch;
  static numpy_library numpy;
  static cupy_library cupy;
  static pyopencl_library pyopencl;
  static dlpack_library others;
  for (library* const known : std::initializer_list<library*>{&torch, &numpy, &cupy, &pyopencl, &others}) {
    if (known->owns(object)) return known;
  }
  return nullptr;
}

/// `overwrite` promises to write every element and to read none.
enum class use { read, update, overwrite };

/// One call from Python. It takes all its arrays, puts each on the device, runs, and finishes.
class call {
 public:
  explicit call(std::string_view routine) : routine_(routine) { taken_.reserve(4); }

  [[nodiscard]] std::string_view routine() const { return routine_; }

  array take(std::string_view name, nb::handle object, use purpose) {
    const argument_name argument{routine_, name};
    library* const owner = library_of(object);
    if (owner == nullptr)
      argument.refuse<type_error>("must be a NumPy, PyOpenCL or DLPack array, not ", class_name(object));
    if (library_ != nullptr && owner != library_) {
      argument.refuse<type_error>("is a ", class_name(object), " but ", taken_[0].argument.name, " is a ",
                                  class_name(taken_[0].object));
    }
    library_ = owner;
    array a = described(argument, nb::borrow(object));
    if (!taken_.empty()) require_same_place(a);
    if (purpose != use::read) {
      check_output(a);
      changed_.push_back(object);
    }
    taken_.push_back({.argument = argument, .object = object, .where = a.where});
    return a;
  }

  /// The call has taken an array already.
  void require_same_place(const array& a) const {
    if (a.where == taken_[0].where) return;
    a.argument.refuse("is ", place_text(a.where), " but ", taken_[0].argument.name, " is ",
                      other_place_text(a));
  }

  /// A new array for the user, of the library of `model`.
  array make_result(const array& model, dtype type, std::span<const axis> sizes) {
    array made =
        described({routine_, "the result"}, library_->empty_like(model, type, shape_tuple(sizes), open()));
    results_.push_back(made.object);
    return made;
  }

  /// Room for this call alone on the device, in C's order. `model` is one of the user's arrays.
  array make_temporary(const array& model, dtype type, std::span<const axis> sizes) {
    array made{model.argument, model.object, model.type, {sizes.begin(), sizes.end()}, model.where};
    const int64_t bytes = lay_out(made.axes, dtype_facts_of(type).bytes);
    if (bytes > 0) allocate(made, round_up(bytes, model.element_bytes()));
    made.type = type;
    return made;
  }

  /// The array where it lies, if a routine can take it so, and else a copy.
  array on_device(array a, form needed, use purpose) {
    if (a.count() == 0) return a;
    const bool fits = has_form(a, needed);
    if (a.where.kind != memory_kind::host && fits) return a;
    if (!fits || !is_gapless(a)) return through_copy(a, needed, purpose);
    array twin = a;
    const reach bytes = a.extent();
    allocate(twin, bytes.high - bytes.low);
    twin.offset = -bytes.low;
    return linked(a, twin, purpose);
  }

  /// A compact copy on the device. An output's is copied back by finish().
  array through_copy(const array& a, form needed, use purpose) {
    if (a.count() == 0) return a;
    array compact = a;
    // Items that repeat are copied once.
    const auto repeats = [&](std::size_t index) { return a.axes[index].stride == 0; };
    const std::size_t batch_rank = a.rank() - rank_of(needed);
    for (std::size_t index = 0; index < batch_rank; ++index) {
      if (repeats(index)) compact.axes[index].size = 1;
    }
    const auto swap_for_columns = [&] {
      if (needed == form::column_major) std::swap(compact.axes[batch_rank], compact.axes.back());
    };
    swap_for_columns();
    allocate(compact, lay_out(compact.axes, a.element_bytes()));
    swap_for_columns();
    for (std::size_t index = 0; index < batch_rank; ++index) {
      if (repeats(index)) compact.axes[index] = a.axes[index];
    }
    return linked(a, compact, purpose);
  }

  /// Runs `work` without the GIL.
  void run(callback<void(queue&)> work) {
    queue& q = open();
    in_driver([&] { work(q); });
  }

  void finish() {
    for (const copied_output& output : copied_outputs_) {
      const bool is_on_host = output.original.where.kind == memory_kind::host;
      run([&](queue& q) { (is_on_host ? download_array : scatter)(q, output.copy, output.original); });
    }
    library_->after_call(open(), changed_, results_);
    if (!temporaries_.empty()) in_driver([&] { temporaries_.clear(); });
  }

  /// What must outlive the call for its device memory to be of use to later ones.
  [[nodiscard]] std::shared_ptr<const void> context_keeper() {
    open();
    return taken_[0].where.kind == memory_kind::host ? turn_->shared() : nullptr;
  }

  /// After finish(), what the user gets for an array from make_result(), counted in the order of making.
  nb::object hand_over_result(nb::handle model, std::size_t index = 0) {
    return library_->hand_over(model, results_.at(index));
  }

 private:
  struct copied_output {
    array original;
    array copy;
  };

  static std::string place_text(const location& where) {
    if (where.kind == memory_kind::cuda) return text("on CUDA device ", where.id);
    return where.kind == memory_kind::host ? "on the host" : "in one OpenCL context";
  }

  [[nodiscard]] std::string other_place_text(const array& a) const {
    const location& first = taken_[0].where;
    return a.where.kind == memory_kind::opencl && first.kind == memory_kind::opencl ? "in another"
                                                                                    : place_text(first);
  }

  static void check_output(const array& a) {
    if (!a.is_writable) a.argument.refuse("is an output, but is read-only");
    if (a.count() == 0) return;
    for (const axis& along : a.axes) {
      if (along.size > 1 && along.stride == 0) a.argument.refuse("is an output, but has a stride of 0");
    }
  }

  array described(const argument_name& argument, nb::object object) {
    array a{.argument = argument, .object = object};
    if (kept_.empty()) kept_.reserve(8);
    kept_.push_back(std::move(object));
    library_->describe(a, kept_);
    if (a.count() == 0) {
      // Libraries give an empty array any strides.
      lay_out(a.axes, a.element_bytes());
      return a;
    }
    if (a.address == nullptr && a.buffer == nullptr) argument.refuse("has no memory");
    if (a.where.kind == memory_kind::host) return a;
    bool is_aligned = a.offset % a.element_bytes() == 0;
    for (const axis& along : a.axes) is_aligned &= along.size == 1 || along.stride % a.element_bytes() == 0;
    if (!is_aligned) argument.refuse("has an offset or a stride that is not a whole number of elements");
    if (a.buffer == nullptr) a.use_address_as_storage();
    return a;
  }

  queue& open() {
    if (!turn_) {
      turn_.emplace(taken_[0].where, library_->stream(taken_));
      library_->before_call(turn_->get(), taken_);
    }
    return turn_->get();
  }

  /// Points `a` at new device memory, which lasts as long as this call's commands.
  void allocate(array& a, int64_t bytes) {
    a.offset = 0;
    // CUDA's own allocation is slow, waits when it is freed, and cannot be captured in a graph.
    if (a.where.kind == memory_kind::cuda && library_->frees_in_stream_order()) {
      const nb::tuple shape = nb::make_tuple(bytes / a.element_bytes());
      a.storage = described(a.argument, library_->empty_like(a, a.type, shape, open())).storage;
    } else {
      run([&](queue& q) { a.storage = temporaries_.emplace_back(q, bytes).storage(); });
    }
  }

  array linked(const array& original, const array& copy, use purpose) {
    const bool is_on_host = original.where.kind == memory_kind::host;
    if (purpose != use::overwrite)
      run([&](queue& q) { (is_on_host ? upload_array : gather)(q, original, copy); });
    if (purpose != use::read) copied_outputs_.push_back({original, copy});
    return copy;
  }

  std::string_view routine_;
  library* library_ = nullptr;
  kept_objects kept_;
  /// Only their names, objects and places.
  std::vector<array> taken_;
  std::vector<nb::handle> changed_;
  std::vector<nb::handle> results_;
  std::optional<queue_turn> turn_;
  std::vector<vector<std::byte>> temporaries_;
  std::vector<copied_output> copied_outputs_;
};

}  // namespace gblas::detail::python
