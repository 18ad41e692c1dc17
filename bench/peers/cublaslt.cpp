#include <cublasLt.h>

#include <numeric>

#include "cublas.hpp"

namespace bench::cuda {
namespace {

/// relu(A * B + bias) in one call, by the algorithm that cuBLASLt's heuristic ranks first.
class fused_product {
 public:
  explicit fused_product(const gemm_case& product)
      : first_byte_(product.offset * facts_of(product.type).bytes),
        one_(facts_of(product.type).needs_fp64 ? static_cast<const void*>(&double_one) : &float_one) {
    check(cublasLtCreate(&handle_));
    check(cublasLtMatmulDescCreate(&matmul_, compute_type(product), data_type(facts_of(product.type).sums)));
    set(CUBLASLT_MATMUL_DESC_TRANSA, operation(product.transposes[0]));
    set(CUBLASLT_MATMUL_DESC_TRANSB, operation(product.transposes[1]));
    set(CUBLASLT_MATMUL_DESC_EPILOGUE, CUBLASLT_EPILOGUE_RELU_BIAS);
    const std::array matrices{product.a(), product.b(), product.c()};
    for (std::size_t index = 0; index < matrices.size(); ++index) {
      const gblas::matrix_shape& shape = matrices[index].shape;
      check(cublasLtMatrixLayoutCreate(&layouts_[index], data_type(product.type),
                                       static_cast<std::uint64_t>(+shape.rows),
                                       static_cast<std::uint64_t>(+shape.cols), shape.ld));
      if (product.batch == 1) continue;
      set(layouts_[index], CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, narrow(product.batch));
      set(layouts_[index], CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, matrices[index].step());
    }
    check(cublasLtMatmulPreferenceCreate(&preference_));
    set(CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, workspace_bytes);
    const auto alignment = static_cast<std::uint32_t>(std::gcd(first_byte_, int64_t{256}));
    for (const auto operand :
         {CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES,
          CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES})
      set(operand, alignment);
  }
  fused_product(const fused_product&) = delete;
  fused_product& operator=(const fused_product&) = delete;
  ~fused_product() {
    cublasLtMatmulPreferenceDestroy(preference_);
    for (auto* layout : layouts_) cublasLtMatrixLayoutDestroy(layout);
    cublasLtMatmulDescDestroy(matmul_);
    cublasLtDestroy(handle_);
  }

  void run(const arrays& data) {
    if (data[3].get() != bias_) {
      set(CUBLASLT_MATMUL_DESC_BIAS_POINTER, bias_ = data[3].get());
      choose_algorithm();
    }
    const auto at = [&](std::size_t index) {
      return static_cast<std::byte*>(data[index].get()) + first_byte_;
    };
    check(cublasLtMatmul(handle_, matmul_, one_, at(0), layouts_[0], at(1), layouts_[1], &zero, at(2),
                         layouts_[2], at(2), layouts_[2], &choice_.algo, workspace_.get(), workspace_bytes,
                         stream));
  }

 private:
  /// What NVIDIA recommends for Hopper.
  static constexpr std::size_t workspace_bytes = std::size_t{32} << 20;
  static constexpr float float_one = 1;
  static constexpr double double_one = 1, zero = 0;

  void set(cublasLtMatmulDescAttributes_t name, const auto& value) {
    check(cublasLtMatmulDescSetAttribute(matmul_, name, &value, sizeof value));
  }
  void set(cublasLtMatmulPreferenceAttributes_t name, const auto& value) {
    check(cublasLtMatmulPreferenceSetAttribute(preference_, name, &value, sizeof value));
  }
  static void set(cublasLtMatrixLayout_t layout, cublasLtMatrixLayoutAttribute_t name, const auto& value) {
    check(cublasLtMatrixLayoutSetAttribute(layout, name, &value, sizeof value));
  }

  void choose_algorithm() {
    int found = 0;
    check(cublasLtMatmulAlgoGetHeuristic(handle_, matmul_, layouts_[0], layouts_[1], layouts_[2], layouts_[2],
                                         preference_, 1, &choice_, &found));
    if (found == 0) throw std::runtime_error{"cuBLASLt has no algorithm for it"};
  }

  int64_t first_byte_;
  const void* one_;
  void* bias_ = nullptr;
  cublasLtHandle_t handle_ = nullptr;
  cublasLtMatmulDesc_t matmul_ = nullptr;
  std::array<cublasLtMatrixLayout_t, 3> layouts_{};
  cublasLtMatmulPreference_t preference_ = nullptr;
  cublasLtMatmulHeuristicResult_t choice_{};
  array workspace_ = on_device(std::vector<std::byte>(workspace_bytes));
};

}  // namespace

call prepare_fused(const gemm_case& product) {
  // Its bias runs only down a column-major result.
  if (facts_of(product.type).is_complex || product.layout == gblas::layout::row_major) return {};
  return [product, fused = std::shared_ptr<fused_product>{}](const arrays& data) mutable {
    if (!fused) fused = std::make_shared<fused_product>(product);
    fused->run(data);
  };
}

}  // namespace bench::cuda
