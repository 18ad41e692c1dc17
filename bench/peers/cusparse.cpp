#include <cuda_runtime_api.h>
#include <cusparse.h>

#include <chrono>

#include "cublas.hpp"

namespace bench::cuda {
namespace {

void check(cusparseStatus_t status) {
  if (status != CUSPARSE_STATUS_SUCCESS) throw std::runtime_error{cusparseGetErrorString(status)};
}

/// What a program makes once for its matrix. That includes cuSPARSE's preprocessing, which gblas does not
/// have.
class sparse_product {
 public:
  sparse_product(const sparse_case& job, const arrays& data, cusparseSpMMAlg_t algorithm)
      : is_for_matrix_(job.columns() > 1),
        type_(data_type(job.type)),
        one_(job.type == element_format::f32 ? static_cast<const void*>(&float_one) : &double_one),
        algorithm_(algorithm) {
    const int64_t n = job.cells().side;
    check(cusparseCreate(&handle_));
    check(cusparseSetStream(handle_, stream));
    check(cusparseCreateCsr(&a_, n, n, job.cells().entries, data[0].get(), data[1].get(), data[2].get(),
                            CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, type_));
    const bool is_by_rows = job.layout == gblas::layout::row_major;
    for (std::size_t side = 0; side < 2; ++side) {
      check(cusparseCreateDnVec(&vectors_[side], n, data[3 + side].get(), type_));
      check(cusparseCreateDnMat(&matrices_[side], n, job.columns(), is_by_rows ? job.columns() : n,
                                data[3 + side].get(), type_,
                                is_by_rows ? CUSPARSE_ORDER_ROW : CUSPARSE_ORDER_COL));
    }
    std::size_t bytes = 0;
    multiply(cusparseSpMV_bufferSize, cusparseSpMM_bufferSize, &bytes);
    scratch_ = on_device(std::vector<std::byte>(bytes + 1));
    multiply(cusparseSpMV_preprocess, cusparseSpMM_preprocess, scratch_.get());
  }
  sparse_product(const sparse_product&) = delete;
  sparse_product& operator=(const sparse_product&) = delete;
  ~sparse_product() {
    for (auto* vector : vectors_) cusparseDestroyDnVec(vector);
    for (auto* matrix : matrices_) cusparseDestroyDnMat(matrix);
    cusparseDestroySpMat(a_);
    cusparseDestroy(handle_);
  }

  void run() { multiply(cusparseSpMV, cusparseSpMM, scratch_.get()); }

 private:
  static constexpr float float_one = 1;
  static constexpr double double_one = 1, zero = 0;

  void multiply(auto on_vector, auto on_matrix, auto last) {
    constexpr cusparseOperation_t plain = CUSPARSE_OPERATION_NON_TRANSPOSE;
    check(is_for_matrix_ ? on_matrix(handle_, plain, plain, one_, a_, matrices_[0], &zero, matrices_[1],
                                     type_, algorithm_, last)
                         : on_vector(handle_, plain, one_, a_, vectors_[0], &zero, vectors_[1], type_,
                                     CUSPARSE_SPMV_ALG_DEFAULT, last));
  }

  bool is_for_matrix_;
  cudaDataType_t type_;
  const void* one_;
  cusparseSpMMAlg_t algorithm_;
  cusparseHandle_t handle_ = nullptr;
  cusparseSpMatDescr_t a_ = nullptr;
  std::array<cusparseDnVecDescr_t, 2> vectors_{};
  std::array<cusparseDnMatDescr_t, 2> matrices_{};
  array scratch_;
};

/// No one algorithm for dense matrices is the best for all rows and layouts, so each is timed.
std::shared_ptr<sparse_product> fastest_product(const sparse_case& job, const arrays& data) {
  if (job.columns() == 1) return std::make_shared<sparse_product>(job, data, CUSPARSE_SPMM_ALG_DEFAULT);
  std::shared_ptr<sparse_product> fastest;
  auto least = std::chrono::steady_clock::duration::max();
  for (const auto algorithm : {CUSPARSE_SPMM_CSR_ALG1, CUSPARSE_SPMM_CSR_ALG2, CUSPARSE_SPMM_CSR_ALG3}) {
    std::shared_ptr<sparse_product> product;
    try {
      product = std::make_shared<sparse_product>(job, data, algorithm);
    } catch (const std::runtime_error&) {
      // Only the first is sure to take every layout.
      if (!fastest) throw;
      continue;
    }
    for (int turn = 0; turn < 3; ++turn) {
      cudaDeviceSynchronize();
      const auto start = std::chrono::steady_clock::now();
      product->run();
      cudaDeviceSynchronize();
      const auto taken = std::chrono::steady_clock::now() - start;
      if (taken < least) fastest = product;
      least = std::min(least, taken);
    }
  }
  return fastest;
}

}  // namespace

call prepare(const sparse_case& job) {
  if (job.routine == "sparse_check" || job.recipe.format != "csr" || job.type > element_format::f64)
    return {};
  return [job, product = std::shared_ptr<sparse_product>{},
          made_for = std::weak_ptr<void>{}](const arrays& data) mutable {
    if (made_for.lock() != data[0]) {
      product = fastest_product(job, data);
      made_for = data[0];
    }
    product->run();
  };
}

}  // namespace bench::cuda
