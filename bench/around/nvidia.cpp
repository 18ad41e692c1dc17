#include <cublas_v2.h>
#include <cuda_runtime_api.h>

#include <cstring>
#include <memory>
#include <stdexcept>

#include "contest.hpp"

namespace bench::around {
namespace {

void require_success(int status) {
  if (status != 0) throw std::runtime_error{"a call of NVIDIA's failed with " + std::to_string(status)};
}

void wait_for_device() { require_success(cudaDeviceSynchronize()); }

/// With so many copies of the values.
template <class T>
std::shared_ptr<T> on_device(const std::vector<T>& values, std::size_t copies = 1) {
  const std::size_t bytes = values.size() * sizeof(T);
  void* start = nullptr;
  require_success(cudaMalloc(&start, copies * bytes));
  for (std::size_t copy = 0; copy < copies; ++copy)
    require_success(
        cudaMemcpy(static_cast<char*>(start) + copy * bytes, values.data(), bytes, cudaMemcpyHostToDevice));
  return {static_cast<T*>(start), cudaFree};
}

}  // namespace

entry cublas_grouped(const std::vector<int>& row_counts, int cols, int depth, bool transposes_weights,
                     const std::vector<gblas::half>& tokens, const std::vector<gblas::half>& weights) {
  const std::size_t count = row_counts.size();
  const auto x = on_device(tokens), w = on_device(weights, count);
  const auto y = on_device(std::vector<gblas::half>(tokens.size() / static_cast<std::size_t>(depth) *
                                                    static_cast<std::size_t>(cols)));
  std::vector<void*> starts(3 * count);
  int64_t first = 0;
  for (std::size_t next = 0; next < count; first += row_counts[next++]) {
    starts[next] = w.get() + next * weights.size();
    starts[count + next] = x.get() + first * depth;
    starts[2 * count + next] = y.get() + first * cols;
  }
  cublasHandle_t made = nullptr;
  require_success(cublasCreate(&made));
  // cuBLAS is column-major, so each product is the transposed one.
  const auto call = [count, row_counts, owners = std::array{x, w, y}, pointers = on_device(starts),
                     handle = std::shared_ptr<cublasContext>{made, cublasDestroy},
                     of_weights = std::vector(count, transposes_weights ? CUBLAS_OP_T : CUBLAS_OP_N),
                     of_tokens = std::vector(count, CUBLAS_OP_N), widths = std::vector(count, cols),
                     depths = std::vector(count, depth), single = std::vector(count, 1),
                     alphas = std::vector(count, 1.0F), betas = std::vector(count, 0.0F),
                     transposes_weights] {
    require_success(cublasGemmGroupedBatchedEx(
        handle.get(), of_weights.data(), of_tokens.data(), widths.data(), row_counts.data(), depths.data(),
        alphas.data(), pointers.get(), CUDA_R_16F, (transposes_weights ? depths : widths).data(),
        pointers.get() + count, CUDA_R_16F, depths.data(), betas.data(), pointers.get() + 2 * count,
        CUDA_R_16F, widths.data(), static_cast<int>(count), single.data(), CUBLAS_COMPUTE_32F));
  };
  return {"cuBLAS's grouped gemm", 0, call, wait_for_device};
}

entry cuda_transfer(std::size_t bytes, bool uploads) {
  void* host = nullptr;
  require_success(cudaMallocHost(&host, bytes));
  std::memset(host, 1, bytes);
  const auto call = [bytes, uploads, pinned = std::shared_ptr<void>{host, cudaFreeHost},
                     cells = on_device(std::vector<char>(bytes))] {
    require_success(uploads ? cudaMemcpyAsync(cells.get(), pinned.get(), bytes, cudaMemcpyHostToDevice)
                            : cudaMemcpyAsync(pinned.get(), cells.get(), bytes, cudaMemcpyDeviceToHost));
  };
  return {uploads ? "CUDA's pinned upload" : "CUDA's pinned download", static_cast<double>(bytes), call,
          wait_for_device};
}

}  // namespace bench::around
