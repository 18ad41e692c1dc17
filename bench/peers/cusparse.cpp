#include <cuda_runtime_api.h>
#include <cusparse.h>

#include <chrono>

#include "cublas.hpp"

namespace bench::cuda {
namespace {

void check(cusparseStatus_t status) {
  if (status != CUSPARSE_STATUS_SUCCESS) throw std::runtime_error{cusparseGetErrorString(status)};
}

/// What a program makes once for its matrix, with cuSPARSE's preprocessing or analysis.
class prepared_call {
 public:
  /// A transposed CSR matrix can be given as CSC, or with the operation.
  prepared_call(const sparse_case& job, const arrays& data, int algorithm, bool is_as_csc)
      : solves_(job.solves()),
        is_for_matrix_(job.columns() > 1),
        type_(data_type(job.type)),
        one_(job.type == element_format::f32 ? static_cast<const void*>(&float_one) : &double_one),
        algorithm_(algorithm),
        operation_(job.recipe.is_transposed() && !is_as_csc ? CUSPARSE_OPERATION_TRANSPOSE : plain) {
    const int64_t n = job.cells().side * job.cells().block;
    check(cusparseCreate(&handle_));
    check(cusparseSetStream(handle_, stream));
    describe_matrix(job, data, is_as_csc);
    const bool is_by_rows = job.layout == gblas::layout::row_major;
    for (std::size_t side = 0; side < 2; ++side) {
      check(cusparseCreateDnVec(&vectors_[side], n, data[3 + side].get(), type_));
      check(cusparseCreateDnMat(&matrices_[side], n, job.columns(), is_by_rows ? job.columns() : n,
                                data[3 + side].get(), type_,
                                is_by_rows ? CUSPARSE_ORDER_ROW : CUSPARSE_ORDER_COL));
    }
    check(cusparseSpSV_createDescr(&vector_solve_));
    check(cusparseSpSM_createDescr(&matrix_solve_));
  }
  prepared_call(const prepared_call&) = delete;
  prepared_call& operator=(const prepared_call&) = delete;
  ~prepared_call() {
    cusparseSpSV_destroyDescr(vector_solve_);
    cusparseSpSM_destroyDescr(matrix_solve_);
    for (auto* vector : vectors_) cusparseDestroyDnVec(vector);
    for (auto* matrix : matrices_) cusparseDestroyDnMat(matrix);
    cusparseDestroySpMat(a_);
    cusparseDestroy(handle_);
  }

  void analyse() {
    std::size_t bytes = 0;
    solves_ ? solve(cusparseSpSV_bufferSize, cusparseSpSM_bufferSize, &bytes)
            : multiply(cusparseSpMV_bufferSize, cusparseSpMM_bufferSize, &bytes);
    void* room = nullptr;
    if (cudaMalloc(&room, bytes + 1) != cudaSuccess)
      throw std::runtime_error{"no room for cuSPARSE's analysis"};
    scratch_ = array{room, cudaFree};
    solves_ ? solve(cusparseSpSV_analysis, cusparseSpSM_analysis, room)
            : multiply(cusparseSpMV_preprocess, cusparseSpMM_preprocess, room);
  }

  void run() {
    solves_ ? solve(cusparseSpSV_solve, cusparseSpSM_solve)
            : multiply(cusparseSpMV, cusparseSpMM, scratch_.get());
  }

 private:
  static constexpr float float_one = 1;
  static constexpr double double_one = 1, zero = 0;
  static constexpr cusparseOperation_t plain = CUSPARSE_OPERATION_NON_TRANSPOSE;

  void describe_matrix(const sparse_case& job, const arrays& data, bool is_as_csc) {
    constexpr cusparseIndexType_t word = CUSPARSE_INDEX_32I;
    constexpr cusparseIndexBase_t base = CUSPARSE_INDEX_BASE_ZERO;
    const sparse_pattern& cells = job.cells();
    const int64_t n = cells.side;
    void *const offsets = data[0].get(), *const indices = data[1].get(), *const values = data[2].get();
    if (job.recipe.is_coo()) {
      check(cusparseCreateCoo(&a_, n, n, cells.entries, offsets, indices, values, word, base, type_));
    } else if (job.recipe.format == "ell") {
      // ELL is sliced ELL with one slice.
      const std::array bounds{0, narrow(cells.entries)};
      const auto bytes = std::as_bytes(std::span{bounds});
      slices_ = on_device(std::vector<std::byte>{bytes.begin(), bytes.end()});
      check(cusparseCreateSlicedEll(&a_, n, n, cells.starts.back(), cells.entries, n, slices_.get(), indices,
                                    values, word, word, base, type_));
    } else if (job.recipe.format == "bsr") {
      check(cusparseCreateBsr(&a_, n, n, cells.entries, cells.block, cells.block, offsets, indices, values,
                              word, word, base, type_, CUSPARSE_ORDER_COL));
    } else {
      check((is_as_csc ? cusparseCreateCsc : cusparseCreateCsr)(&a_, n, n, cells.entries, offsets, indices,
                                                                values, word, word, base, type_));
    }
    cusparseFillMode_t triangle = CUSPARSE_FILL_MODE_LOWER;
    if (solves_) check(cusparseSpMatSetAttribute(a_, CUSPARSE_SPMAT_FILL_MODE, &triangle, sizeof triangle));
  }

  void multiply(auto on_vector, auto on_matrix, auto last) {
    check(is_for_matrix_ ? on_matrix(handle_, operation_, plain, one_, a_, matrices_[0], &zero, matrices_[1],
                                     type_, static_cast<cusparseSpMMAlg_t>(algorithm_), last)
                         : on_vector(handle_, operation_, one_, a_, vectors_[0], &zero, vectors_[1], type_,
                                     static_cast<cusparseSpMVAlg_t>(algorithm_), last));
  }

  void solve(auto on_vector, auto on_matrix, auto... last) {
    check(is_for_matrix_ ? on_matrix(handle_, operation_, plain, one_, a_, matrices_[0], matrices_[1], type_,
                                     CUSPARSE_SPSM_ALG_DEFAULT, matrix_solve_, last...)
                         : on_vector(handle_, operation_, one_, a_, vectors_[0], vectors_[1], type_,
                                     CUSPARSE_SPSV_ALG_DEFAULT, vector_solve_, last...));
  }

  bool solves_;
  bool is_for_matrix_;
  cudaDataType_t type_;
  const void* one_;
  int algorithm_;
  cusparseOperation_t operation_;
  cusparseHandle_t handle_ = nullptr;
  cusparseSpMatDescr_t a_ = nullptr;
  std::array<cusparseDnVecDescr_t, 2> vectors_{};
  std::array<cusparseDnMatDescr_t, 2> matrices_{};
  cusparseSpSVDescr_t vector_solve_ = nullptr;
  cusparseSpSMDescr_t matrix_solve_ = nullptr;
  array slices_;
  array scratch_;
};

/// 0 is the default of every routine, and all that a solve, ELL or BSR has.
std::vector<int> algorithms_for(const sparse_case& job) {
  if (job.solves() || job.recipe.format == "ell" || job.recipe.format == "bsr") return {0};
  if (job.columns() > 1) return {CUSPARSE_SPMM_CSR_ALG1, CUSPARSE_SPMM_CSR_ALG2, CUSPARSE_SPMM_CSR_ALG3};
  if (job.recipe.is_coo()) return {CUSPARSE_SPMV_COO_ALG1, CUSPARSE_SPMV_COO_ALG2};
  return {CUSPARSE_SPMV_CSR_ALG1, CUSPARSE_SPMV_CSR_ALG2};
}

/// The least of three turns.
std::chrono::duration<double> time_of(prepared_call& routine, int calls) {
  auto least = std::chrono::steady_clock::duration::max();
  for (int turn = 0; turn < 3; ++turn) {
    cudaDeviceSynchronize();
    const auto start = std::chrono::steady_clock::now();
    for (int made = 0; made < calls; ++made) routine.run();
    cudaDeviceSynchronize();
    least = std::min(least, std::chrono::steady_clock::now() - start);
  }
  return least;
}

/// No one algorithm is the best for all rows and layouts, so each is timed.
std::shared_ptr<prepared_call> fastest_call(const sparse_case& job, const arrays& data) {
  std::shared_ptr<prepared_call> fastest;
  auto least = std::chrono::duration<double>::max();
  std::string refusal;
  for (int way = 0; way < (job.recipe.format == "csc" ? 2 : 1); ++way) {
    for (const int algorithm : algorithms_for(job)) {
      try {
        const auto routine = std::make_shared<prepared_call>(job, data, algorithm, way == 1);
        routine->analyse();
        if (job.solves()) return routine;
        const auto taken = time_of(*routine, job.recipe.entries * job.columns() < 2000000 ? 50 : 5);
        if (taken < least) fastest = routine;
        least = std::min(least, taken);
      } catch (const std::runtime_error& failure) {
        // Not every algorithm takes every layout and operation.
        refusal = failure.what();
      }
    }
  }
  if (!fastest) throw std::runtime_error{refusal};
  return fastest;
}

}  // namespace

call prepare(const sparse_case& job) {
  if (job.routine == "sparse_check" || job.routine == "sparse_plan" ||
      (!job.has_plan() && job.recipe.format != "csr") || job.type > element_format::f64)
    return {};
  return [job, routine = std::shared_ptr<prepared_call>{},
          made_for = std::weak_ptr<void>{}](const arrays& data) mutable {
    if (made_for.lock() != data[0]) {
      routine = fastest_call(job, data);
      made_for = data[0];
    }
    routine->run();
  };
}

}  // namespace bench::cuda
