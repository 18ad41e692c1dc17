#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <functional>
#include <iterator>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "gblas/compat/clblast/queue_pool.hpp"
#include "gblas/compat/clblast/stand_ins.hpp"
#include "gblas/compat/clblast/status.hpp"
#include "gblas/compat/common/call.hpp"
#include "gblas/compat/common/queue_access.hpp"
#include "gblas/core/error.hpp"
#include "gblas/core/integer.hpp"

namespace gblas::detail::compat {

/// A call of CLBlast's C or C++ interface. The queue and the event follow the routine's own arguments.
class clblast_call final : public call {
 public:
  enum class batching { none, listed, strided };

  explicit clblast_call(std::span<const raw_argument> arguments) : call(arguments) {
    const auto* const handle = static_cast<cl_command_queue*>(arguments[arguments.size() - 2].pointer);
    require(handle != nullptr && *handle != nullptr, status::kInvalidCommandQueue);
    handle_ = *handle;
  }

  using call::operation;
  transposition operation(std::string_view /*letters*/) override { return call::operation("NTC"); }
  int64_t size() override {
    const int64_t value = width();
    require(value > 0, status::kInvalidDimension);
    return value;
  }
  int64_t count() override { return size(); }
  int64_t width() override { return bounded(next().integer); }
  const operand& forward_only(operand& x) override { return x; }
  operand& result(int bytes, bool /*is_complex*/) override {
    return add({operand::kind::scalars, 'S', bytes, use::written, {.rows = 1, .cols = 1, .ld = 1}});
  }

  filter_mode mode() {
    return option(151, "XC") == 0 ? filter_mode::cross_correlation : filter_mode::convolution;
  }

  /// Contiguous elements, with no increment.
  template <class T>
  const operand& tensor(char name, int64_t size, use how) {
    return add(operand::of<T>(operand::kind::packed, name, how, {.rows = 1, .cols = size, .ld = 1}));
  }

  /// CLBlast checks it before all else. `followers` of the routine's own arguments come after it.
  [[nodiscard]] int64_t batch_count(std::size_t followers = 0) const {
    const int64_t items = bounded(raw()[raw().size() - 3 - followers].integer);
    require(items > 0, status::kInvalidBatchCount);
    return items;
  }

  /// From here on each operand has a list of offsets, or a stride after its ld.
  void expect_batch(batching how) {
    batching_ = how;
    item_count_ = batch_count();
  }

  template <class T>
  std::span<const T> list() {
    const auto* const values = static_cast<const T*>(next().pointer);
    require(values != nullptr, status::kInvalidValue);
    return {values, static_cast<std::size_t>(item_count_)};
  }

  const batch_layout& items_of(const operand& array) {
    return items_.at(static_cast<std::size_t>(&array - operands().data()));
  }

  // The items that the action must compute now: all of them, or one.
  template <class View>
  batch_view<View> due(const operand& array, const View& base) {
    const batch_layout& all = items_of(array);
    return batch_of(base, only_item_ ? batch_layout{std::vector{all.shift(*only_item_)}} : all);
  }
  template <class T>
  [[nodiscard]] std::span<const T> due(std::span<const T> values) const {
    return only_item_ ? values.subspan(static_cast<std::size_t>(*only_item_), 1) : values;
  }

 private:
  /// A size_t too large for an int64_t stays too large for any buffer.
  static int64_t bounded(int64_t value) { return value < 0 ? largest_integer : value; }

  /// An increment or a stride. A negative one, cast to size_t, passes CLBlast's checks and works there.
  int64_t step() { return std::max(next().integer, -largest_integer); }

  int option(int first, std::string_view letters) override {
    const int64_t choice = next().integer - first;
    require(choice >= 0 && choice < std::ssize(letters), status::kInvalidValue);
    return static_cast<int>(choice);
  }

  void locate(operand& array) override {
    batch_layout& items = items_.at(operands().size());
    array.memory = next().pointer;
    if (batching_ == batching::listed) {
      std::vector<int64_t> shifts;
      for (const std::size_t offset : list<std::size_t>())
        shifts.push_back(bounded(static_cast<int64_t>(offset)));
      array.cells.offset = *std::min_element(shifts.begin(), shifts.end());
      for (int64_t& shift : shifts) shift -= array.cells.offset;
      items = batch_layout{std::move(shifts)};
    } else {
      array.cells.offset = width();
    }
    if (array.is == operand::kind::matrix) array.cells.ld = width();
    if (array.is == operand::kind::vector) array.cells.ld = step();
    if (batching_ == batching::strided) items = batch_layout{batch_shape{item_count_, step()}};
  }

  void execute(double /*products*/, const std::function<void(queue&)>& action) override {
    // In CLBlast's order: matrices, vectors, scalars.
    for (const auto kind :
         {operand::kind::matrix, operand::kind::packed, operand::kind::vector, operand::kind::scalars}) {
      for (const operand& array : operands()) {
        if (array.is == kind) check_operand(array, items_of(array));
      }
    }
    const std::shared_ptr<queue_pool::entry> adopted = queue_pool::instance().adopt(handle_);
    const std::lock_guard lock{adopted->mutex};
    const auto work = [&] { despite_overlap(adopted->queue, action); };
    auto* const event = static_cast<cl_event*>(raw().back().pointer);
    if (event == nullptr) return work();
    cl::Event done = last_event_of(adopted->queue, work);
    *event = std::exchange(done(), nullptr);
  }

  /// CLBlast lets operands overlap, and often gets the result right. gblas refuses before it enqueues
  /// anything, so the call can start over: on copies, and then an item at a time.
  void despite_overlap(queue& q, const std::function<void(queue&)>& action) {
    const auto is_accepted = [&] {
      try {
        action(q);
        return true;
      } catch (const invalid_argument&) {
        return false;
      }
    };
    if (is_accepted()) return;
    stand_ins apart{q, operands(), items_};
    if (!is_accepted()) {
      for (only_item_ = 0; *only_item_ < item_count_; ++*only_item_) action(q);
    }
    apart.write_back();
  }

  cl_command_queue handle_ = nullptr;
  batching batching_ = batching::none;
  int64_t item_count_ = 1;
  std::array<batch_layout, 5> items_;
  std::optional<int64_t> only_item_;
};

/// The body of every entry point. `Status` is the C or the C++ interface's.
template <class Status, class Routine, class... Parameters>
Status enter(Routine routine, Parameters... parameters) {
  const std::array raw{raw_argument{parameters}...};
  return static_cast<Status>(status_of([&] {
    clblast_call in{raw};
    routine(in);
  }));
}

}  // namespace gblas::detail::compat
