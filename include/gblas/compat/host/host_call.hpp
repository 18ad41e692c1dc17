#pragma once

#include <algorithm>
#include <array>
#include <cctype>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

#include "gblas/compat/common/call.hpp"
#include "gblas/compat/common/queue_access.hpp"
#include "gblas/compat/host/host_routine.hpp"
#include "gblas/compat/host/offload.hpp"

namespace gblas::detail::compat {

enum class convention { fortran, c };

/// Thrown for xerbla.
struct wrong_argument {
  int position;
};

/// A call of the Fortran BLAS, of CBLAS or of LAPACK.
class host_call final : public call {
 public:
  host_call(convention style, std::span<const raw_argument> raw, host_routine& behind)
      : call(raw), is_fortran_(style == convention::fortran), behind_(behind) {}

  layout order() override { return is_fortran_ ? layout::col_major : call::order(); }
  using call::operation;
  transposition operation(std::string_view letters) override {
    // OpenBLAS's CBLAS has a fourth choice, which only conjugates.
    return call::operation(!is_fortran_ && letters == "NTC" ? "NTCR" : letters);
  }
  int64_t size() override { return required(integer(), 0); }
  int64_t width() override { return size(); }
  int64_t count() override {
    is_level1_ = true;
    return std::max<int64_t>(integer(), 0);
  }

  /// The next argument, whatever its value.
  int64_t integer() {
    if (!is_fortran_) return next().integer;
    int value = 0;
    std::memcpy(&value, next().pointer, sizeof value);
    return value;
  }

  /// Refuses the argument that was read last if `value` is too small.
  int64_t required(int64_t value, int64_t least) const {
    if (value < least) throw wrong_argument{position()};
    return value;
  }

  [[nodiscard]] void* last_argument() const { return raw().back().pointer; }

  const operand& forward_only(operand& x) override {
    if (x.cells.ld <= 0) x.cells.cols = 0;
    return x;
  }

  operand& result(int bytes, bool is_complex) override {
    void* const cell = is_complex && !is_fortran_ ? last_argument() : returned_.data();
    return keep(
        {operand::kind::scalars, 'S', bytes, use::written, {.rows = 1, .cols = 1, .ld = 1}, {}, cell});
  }

  /// `action`, which must outlive the call, then computes it on the host. It may call `needed`.
  template <class Action>
  void if_host_lacks_it(host_routine* needed, const Action& action) {
    needed_ = needed;
    substitute_ = std::cref(action);
  }

  /// Leaves the call to the host's library, if one is loaded.
  bool try_to_forward() { return is_forwarded_ = behind_.find() != nullptr; }

  /// Whether the host's library must still make the call.
  [[nodiscard]] bool is_forwarded() const { return is_forwarded_; }

  /// An index counts from 1 in Fortran. For an empty vector it is 0 in both conventions.
  template <class Result>
  [[nodiscard]] Result returned() const {
    if constexpr (std::is_integral_v<Result>) {
      const auto index = static_cast<std::int32_t>(stored<std::uint32_t>());
      return static_cast<Result>(is_fortran_ ? index + 1 : std::max(index, 0));
    } else if constexpr (!std::is_void_v<Result>) {
      return stored<Result>();
    }
  }

  /// Gives `work` the device, unless the call changes nothing or the host would be faster.
  template <class Work>
  void on_device(double products, const Work& work) {
    double bytes = 0;
    bool has_output = false;
    // OpenBLAS crashes on a double at a 4-byte boundary. Transfers take any address.
    bool is_aligned = true;
    for (const operand& array : operands()) {
      const double cells = static_cast<double>(array.cells.rows * array.cells.cols) * array.element_bytes;
      bytes += cells * ((array.is_read() ? 1 : 0) + (array.is_written() ? 1 : 0));
      has_output = has_output || (array.is_written() && cells > 0);
      is_aligned =
          is_aligned && (reinterpret_cast<std::uintptr_t>(array.memory) & (array.alignment - 1)) == 0;
    }
    if (is_idle() || !has_output) return;
    offload& policy = offload::instance();
    const bool prefers_host = is_aligned && !policy.repays(products, bytes) && host_can(&host_routine::find);
    if (!prefers_host &&
        policy.run(behind_.symbol(), work, [&] { return host_can(&host_routine::find_or_load); }))
      return;
    if (!host_routine::is_running()) policy.count_forwarded();
    if (!try_to_forward()) substitute_();
  }

 private:
  bool host_can(void* (host_routine::*find)()) {
    if (behind_.find() != nullptr) return true;
    if (substitute_) return needed_ == nullptr || (needed_->*find)() != nullptr;
    return (behind_.*find)() != nullptr;
  }

  int option(int first, std::string_view letters) override {
    const raw_argument& given = next();
    const auto choice =
        is_fortran_
            ? letters.find(static_cast<char>(std::toupper(*static_cast<unsigned char*>(given.pointer))))
            : static_cast<std::size_t>(given.integer - first);
    if (choice >= letters.size() || letters[choice] == ' ') throw wrong_argument{position()};
    return static_cast<int>(choice);
  }

  void locate(operand& array) override {
    array.memory = next().pointer;
    if (array.is == operand::kind::matrix)
      array.cells.ld = required(integer(), std::max<int64_t>(line_length(array.cells), 1));
    if (array.is != operand::kind::vector) return;
    array.cells.ld = integer();
    if (array.cells.ld == 0 && !is_level1_) throw wrong_argument{position()};
  }

  void execute(double products, const std::function<void(queue&)>& action) override {
    on_device(products, [&](staged_device& device, bool& has_written) {
      const std::vector<operand> on_host(operands().begin(), operands().end());
      for (std::size_t slot = 0; slot < on_host.size(); ++slot)
        operands()[slot] = device.send(slot, on_host[slot]);
      const auto is_one_cell = [](const operand& array) { return array.is_written() && array.cells.ld == 0; };
      std::any_of(on_host.begin(), on_host.end(), is_one_cell) ? element_by_element(device.queue(), action)
                                                               : action(device.queue());
      for (std::size_t slot = 0; slot < on_host.size(); ++slot) {
        if (on_host[slot].is_written()) device.fetch(operands()[slot], on_host[slot], has_written);
      }
    });
  }

  /// An output whose increment is 0 takes each element's result in turn.
  void element_by_element(queue& q, const std::function<void(queue&)>& action) {
    const int64_t n = operands().front().cells.cols;
    for (int64_t index = 0; index < n; ++index) {
      for (operand& array : operands()) {
        if (array.is == operand::kind::vector) array.cells = {1, 1, array.cells.ld, index * array.cells.ld};
      }
      action(q);
    }
  }

  template <class Value>
  [[nodiscard]] Value stored() const {
    Value value;
    std::memcpy(&value, returned_.data(), sizeof value);
    return value;
  }

  bool is_fortran_;
  host_routine& behind_;
  host_routine* needed_ = nullptr;
  std::function<void()> substitute_;
  bool is_level1_ = false;
  bool is_forwarded_ = false;
  std::array<std::byte, 16> returned_{};
};

}  // namespace gblas::detail::compat
