#pragma once

#include "gblas/compat/call.hpp"
#include "gblas/compat/clblast_api.hpp"
#include "gblas/compat/queue_pool.hpp"

namespace gblas::detail::compat {

using status = clblast::StatusCode;

/// Thrown for a call that CLBlast would refuse.
struct refusal {
  status code;
};

inline void require(bool holds, status otherwise) {
  if (!holds) throw refusal{otherwise};
}

/// Turns whatever `action` throws into a status. A status has no room for the cause, so GBLAS_LOG gives it.
template <class Action>
status status_of(const Action& action) noexcept {
  const auto logged = [](const std::exception& failure, status code) {
    if (environment_flag("GBLAS_LOG")) log_line(failure.what());
    return code;
  };
  try {
    action();
    return status::kSuccess;
  } catch (const refusal& refused) {
    return refused.code;
  } catch (const opencl_error& failure) {
    return logged(failure, static_cast<status>(failure.code()));
  } catch (const build_error& failure) {
    return logged(failure, status::kOpenCLBuildProgramFailure);
  } catch (const invalid_argument& failure) {
    return logged(failure, status::kInvalidValue);
  } catch (const unsupported& failure) {
    const bool lacks_double = std::string_view{failure.what()}.ends_with("(cl_khr_fp64)");
    return logged(failure, lacks_double ? status::kNoDoublePrecision : status::kNotImplemented);
  } catch (const std::bad_alloc&) {
    return status::kOpenCLOutOfHostMemory;
  } catch (const std::exception& failure) {
    return logged(failure, status::kUnknownError);
  }
}

/// A call of CLBlast's C or C++ interface. The queue and the event follow the routine's own arguments.
class clblast_call final : public call {
 public:
  using call::call;

  using call::operation;
  transposition operation(std::string_view /*letters*/) override { return call::operation("NTC"); }
  int64_t size() override {
    const int64_t value = width();
    require(value > 0, status::kInvalidDimension);
    return value;
  }
  int64_t count() override { return size(); }
  int64_t width() override { return bounded(next().integer); }
  operand& result(int bytes, bool /*is_complex*/) override {
    return add({operand::kind::scalars, 'S', bytes, use::written, {.rows = 1, .cols = 1, .ld = 1}});
  }

  filter_mode mode() {
    return option(151, "XC") == 0 ? filter_mode::cross_correlation : filter_mode::convolution;
  }

  /// Contiguous elements, with no increment.
  template <class T>
  vector_view<T> tensor(char name, int64_t size) {
    return add({operand::kind::packed, name, sizeof(T), use::read, {.rows = 1, .cols = size, .ld = 1}})
        .template vector<T>();
  }

  /// From here on each operand has a list of offsets, and the batch's count is the last of the routine's own
  /// arguments.
  void expect_lists() { list_length_ = batch_count(); }

  [[nodiscard]] int64_t batch_count() const {
    const int64_t items = bounded(raw()[raw().size() - 3].integer);
    require(items > 0, status::kInvalidBatchCount);
    return items;
  }

  template <class T>
  std::span<const T> list() {
    const auto* const values = static_cast<const T*>(next().pointer);
    require(values != nullptr, status::kInvalidValue);
    return {values, static_cast<std::size_t>(list_length_)};
  }

  /// The offsets of the operand that was read last.
  [[nodiscard]] std::span<const std::size_t> offsets() const { return offsets_; }

 private:
  /// A size_t too large for an int64_t stays too large for any buffer.
  static int64_t bounded(int64_t value) { return value < 0 ? largest_integer : value; }

  int option(int first, std::string_view letters) override {
    const int64_t choice = next().integer - first;
    require(choice >= 0 && choice < std::ssize(letters), status::kInvalidValue);
    return static_cast<int>(choice);
  }

  void locate(operand& array) override {
    array.memory = next().pointer;
    if (list_length_ > 0) offsets_ = list<std::size_t>();
    array.cells.offset =
        list_length_ > 0 ? bounded(static_cast<int64_t>(*std::max_element(offsets_.begin(), offsets_.end())))
                         : width();
    if (array.is == operand::kind::matrix || array.is == operand::kind::vector) array.cells.ld = width();
  }

  static void check_operand(const operand& array) {
    struct codes {
      char name;
      status step;
      status buffer;
      status size;
    };
    static constexpr std::array<codes, 6> table{
        {{'A', status::kInvalidLeadDimA, status::kInvalidMatrixA, status::kInsufficientMemoryA},
         {'B', status::kInvalidLeadDimB, status::kInvalidMatrixB, status::kInsufficientMemoryB},
         {'C', status::kInvalidLeadDimC, status::kInvalidMatrixC, status::kInsufficientMemoryC},
         {'X', status::kInvalidIncrementX, status::kInvalidVectorX, status::kInsufficientMemoryX},
         {'Y', status::kInvalidIncrementY, status::kInvalidVectorY, status::kInsufficientMemoryY},
         {'S', status::kInvalidValue, status::kInvalidVectorScalar, status::kInsufficientMemoryScalar}}};
    const codes& wrong =
        *std::find_if(table.begin(), table.end(), [&](const codes& row) { return row.name == array.name; });
    const matrix_shape& cells = array.cells;
    require(cells.ld >= line_length(cells), wrong.step);
    std::size_t bytes = 0;
    require(clGetMemObjectInfo(static_cast<cl_mem>(array.memory), CL_MEM_SIZE, sizeof bytes, &bytes,
                               nullptr) == CL_SUCCESS,
            wrong.buffer);
    require(
        offset_of(cells, cells.rows - 1, cells.cols - 1) < static_cast<int64_t>(bytes) / array.element_bytes,
        wrong.size);
  }

  void execute(double /*products*/, const std::function<void(queue&)>& action) override {
    const auto* const handle = static_cast<cl_command_queue*>(raw()[raw().size() - 2].pointer);
    auto* const event = static_cast<cl_event*>(raw().back().pointer);
    require(handle != nullptr && *handle != nullptr, status::kInvalidCommandQueue);
    // In CLBlast's order: matrices, vectors, scalars.
    for (const auto kind :
         {operand::kind::matrix, operand::kind::packed, operand::kind::vector, operand::kind::scalars}) {
      for (const operand& array : operands()) {
        if (array.is == kind) check_operand(array);
      }
    }
    if (list_length_ > 0) {
      for (operand& array : operands()) array.cells.offset = 0;
    }
    const std::shared_ptr<queue_pool::entry> adopted = queue_pool::instance().adopt(*handle);
    const std::lock_guard lock{adopted->mutex};
    action(adopted->queue);
    if (event == nullptr) return;
    cl::Event done = adopted->queue.record();
    *event = std::exchange(done(), nullptr);
  }

  int64_t list_length_ = 0;
  std::span<const std::size_t> offsets_;
};

}  // namespace gblas::detail::compat
