#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <exception>
#include <new>
#include <string_view>

#include "gblas/compat/clblast/api.hpp"
#include "gblas/compat/common/operand.hpp"
#include "gblas/compat/common/queue_access.hpp"
#include "gblas/core/environment.hpp"
#include "gblas/core/error.hpp"
#include "gblas/core/integer.hpp"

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

/// Refuses an operand as CLBlast would.
inline void check_operand(const operand& array, const batch_layout& items) {
  struct codes {
    char name;
    status step;
    status buffer;
    status size;
  };
  // Z's are kInvalidIncrementZ, kInvalidVectorZ and kInsufficientMemoryZ, which CLBlast's older headers lack.
  static constexpr std::array<codes, 7> table{
      {{'A', status::kInvalidLeadDimA, status::kInvalidMatrixA, status::kInsufficientMemoryA},
       {'B', status::kInvalidLeadDimB, status::kInvalidMatrixB, status::kInsufficientMemoryB},
       {'C', status::kInvalidLeadDimC, status::kInvalidMatrixC, status::kInsufficientMemoryC},
       {'X', status::kInvalidIncrementX, status::kInvalidVectorX, status::kInsufficientMemoryX},
       {'Y', status::kInvalidIncrementY, status::kInvalidVectorY, status::kInsufficientMemoryY},
       {'Z', status{-2037}, status{-2038}, status{-2036}},
       {'S', status::kInvalidValue, status::kInvalidVectorScalar, status::kInsufficientMemoryScalar}}};
  const codes& wrong =
      *std::find_if(table.begin(), table.end(), [&](const codes& row) { return row.name == array.name; });
  const bool is_listed_factor =
      array.is == operand::kind::matrix && !array.is_written() && !items.list().empty();
  require(is_listed_factor || magnitude(array.cells.ld) >= line_length(array.cells), wrong.step);
  std::size_t bytes = 0;
  require(clGetMemObjectInfo(static_cast<cl_mem>(array.memory), CL_MEM_SIZE, sizeof bytes, &bytes, nullptr) ==
              CL_SUCCESS,
          wrong.buffer);
  const auto [first, last] = reach_of(array, items);
  require(first >= 0 && last < static_cast<int64_t>(bytes) / array.element_bytes, wrong.size);
}

}  // namespace gblas::detail::compat
