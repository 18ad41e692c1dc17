#pragma once

#include <cublas_v2.h>

#include <stdexcept>
#include <tuple>

#include "blas/case.hpp"
#include "sparse/case.hpp"

namespace bench::cuda {

inline void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) throw std::runtime_error{cublasGetStatusString(status)};
}

inline cublasOperation_t operation(char letter) {
  return letter == 'N' ? CUBLAS_OP_N : letter == 'T' ? CUBLAS_OP_T : CUBLAS_OP_C;
}

/// The one of the S, D, C and Z routines that takes T.
template <class T, class... Routines>
auto typed(Routines... choices) {
  return std::get<static_cast<std::size_t>(gblas::detail::format_of<T>())>(std::tuple{choices...});
}

template <class T>
auto* native(T* pointer) {
  if constexpr (gblas::complex_element<T>) {
    using pair = std::conditional_t<sizeof(T) == sizeof(cuComplex), cuComplex, cuDoubleComplex>;
    return reinterpret_cast<std::conditional_t<std::is_const_v<T>, const pair, pair>*>(pointer);
  } else {
    return pointer;
  }
}

/// A copy in device memory.
array on_device(std::span<const std::byte> bytes);

/// `on_device` takes its scalars from device memory, so that a reduction does not wait.
call prepare(cublasHandle_t on_host, cublasHandle_t on_device, const blas_case& job);

/// By cuSPARSE.
call prepare(const sparse_case& job);

}  // namespace bench::cuda
