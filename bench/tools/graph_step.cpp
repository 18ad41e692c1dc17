// Times a step of conjugate gradients on a square grid: gblas's calls and their graph, beside cuBLAS and
// cuSPARSE on the same stream and the same arrays. An argument sets the side of the grid.

#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <cusparse.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <functional>
#include <gblas/cuda.hpp>
#include <iomanip>
#include <iostream>
#include <stdexcept>
#include <vector>

namespace {

void require_success(int status) {
  if (status != 0) throw std::runtime_error{"a call of NVIDIA's failed with " + std::to_string(status)};
}

/// cuBLAS cannot divide on the device. This stores a / b and its negative, and moves `a` to `kept`.
constexpr const char* quotient_ptx = R"(
.version 7.0
.target sm_75
.address_size 64
.entry quotient(.param .u64 a, .param .u64 b, .param .u64 results, .param .u64 kept) {
  .reg .u64 at;
  .reg .f64 top, ratio;
  ld.param.u64 at, [a];
  ld.global.f64 top, [at];
  ld.param.u64 at, [b];
  ld.global.f64 ratio, [at];
  div.rn.f64 ratio, top, ratio;
  ld.param.u64 at, [kept];
  st.global.f64 [at], top;
  ld.param.u64 at, [results];
  st.global.f64 [at], ratio;
  neg.f64 ratio, ratio;
  st.global.f64 [at+8], ratio;
}
)";

/// The five-point Laplacian, and the solver's vectors and scalars.
struct problem {
  problem(gblas::queue& on, int side) : q(on), n(side * side), entries(5 * n - 4 * side) {
    std::vector<int> starts{0}, places;
    std::vector<double> numbers;
    for (int row = 0; row < n; ++row) {
      for (const int col : {row - side, row % side > 0 ? row - 1 : -1, row,
                            row % side < side - 1 ? row + 1 : -1, row + side}) {
        if (col < 0 || col >= n) continue;
        places.push_back(col);
        numbers.push_back(col == row ? 4 : -1);
      }
      starts.push_back(static_cast<int>(places.size()));
      sources.push_back(std::cos(row * 1.7) + 1);
    }
    upload(q, starts, offsets);
    upload(q, places, columns);
    upload(q, numbers, values);
  }

  void restart() {
    fill(q, 0, x);
    upload(q, sources, residual);
    copy(q, residual, direction);
    dot(q, residual, residual, square);
    square_on_host = download(q, square);
  }

  void step() {
    const gblas::sparse::csr_view<const double> a{{n, n, entries}, offsets, columns, values};
    const gblas::scalar_view<double> ratio{ratios.storage()};
    multiply(q, 1, a, direction, 0, image);
    dot(q, direction, image, curvature);
    divide(q, square, curvature, ratio);
    axpy(q, ratio, direction, x);
    axpy(q, negated(ratio), image, residual);
    dot(q, residual, residual, next_square);
    divide(q, next_square, square, ratio);
    axpby(q, 1, residual, ratio, direction);
    divide(q, next_square, 1, square);
  }

  gblas::queue& q;
  int n;
  int entries;
  std::vector<double> sources;
  gblas::vector<int> offsets{q, n + 1}, columns{q, entries};
  gblas::vector<double> values{q, entries}, x{q, n}, residual{q, n}, direction{q, n}, image{q, n},
      ratios{q, 2};
  gblas::scalar<double> square{q}, next_square{q}, curvature{q}, one{q, 1};
  double square_on_host = 0;
};

/// Its handles last until the program ends.
class nvidia_solver {
 public:
  explicit nvidia_solver(problem& of) : p_(of), stream_(gblas::cuda::stream_of(of.q)) {
    for (cublasHandle_t* handle : {&on_host_, &on_device_}) {
      require_success(cublasCreate(handle));
      require_success(cublasSetStream(*handle, stream_));
    }
    require_success(cublasSetPointerMode(on_device_, CUBLAS_POINTER_MODE_DEVICE));
    require_success(cublasSetWorkspace(on_device_, workspace_.data(), workspace_bytes));
    require_success(cusparseCreate(&sparse_));
    require_success(cusparseSetStream(sparse_, stream_));
    require_success(cusparseCreateCsr(&a_, p_.n, p_.n, p_.entries, p_.offsets.data(), p_.columns.data(),
                                      p_.values.data(), CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                                      CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F));
    require_success(cusparseCreateDnVec(&direction_, p_.n, p_.direction.data(), CUDA_R_64F));
    require_success(cusparseCreateDnVec(&image_, p_.n, p_.image.data(), CUDA_R_64F));
    std::size_t bytes = 0;
    multiply(cusparseSpMV_bufferSize, &bytes);
    require_success(cudaMalloc(&analysis_, bytes + 1));
    multiply(cusparseSpMV_preprocess, analysis_);
    cudaLibrary_t library = nullptr;
    require_success(cudaLibraryLoadData(&library, quotient_ptx, nullptr, nullptr, 0, nullptr, nullptr, 0));
    require_success(cudaLibraryGetKernel(&quotient_, library, "quotient"));
  }

  /// Each dot product waits.
  void step_with_host_scalars() {
    double curvature = 0, next_square = 0;
    multiply(cusparseSpMV, analysis_);
    dot(on_host_, p_.direction, p_.image, &curvature);
    double ratios[]{p_.square_on_host / curvature, -p_.square_on_host / curvature};
    advance(on_host_, ratios, &next_square);
    ratios[0] = next_square / std::exchange(p_.square_on_host, next_square);
    turn(on_host_, ratios, &one);
  }

  void step_with_device_scalars() {
    multiply(cusparseSpMV, analysis_);
    dot(on_device_, p_.direction, p_.image, at(p_.curvature));
    divide(p_.square, p_.curvature);
    advance(on_device_, at(p_.ratios), at(p_.next_square));
    divide(p_.next_square, p_.square);
    turn(on_device_, at(p_.ratios), at(p_.one));
  }

  std::function<void()> graph() {
    cudaGraph_t captured = nullptr;
    cudaGraphExec_t instance = nullptr;
    require_success(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeGlobal));
    step_with_device_scalars();
    require_success(cudaStreamEndCapture(stream_, &captured));
    require_success(cudaGraphInstantiate(&instance, captured, 0));
    return [=, this] { require_success(cudaGraphLaunch(instance, stream_)); };
  }

 private:
  using vector = gblas::vector<double>;
  static constexpr double one = 1, zero = 0;
  static constexpr std::size_t workspace_bytes = 32 << 20;

  static double* at(const auto& owner) { return static_cast<double*>(owner.data()); }

  void multiply(auto function, auto last) {
    require_success(function(sparse_, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, a_, direction_, &zero, image_,
                             CUDA_R_64F, CUSPARSE_SPMV_ALG_DEFAULT, last));
  }
  void dot(cublasHandle_t handle, const vector& x, const vector& y, double* result) const {
    require_success(cublasDdot(handle, p_.n, at(x), 1, at(y), 1, result));
  }
  void axpy(cublasHandle_t handle, const double* alpha, const vector& x, const vector& y) const {
    require_success(cublasDaxpy(handle, p_.n, alpha, at(x), 1, at(y), 1));
  }
  void advance(cublasHandle_t handle, const double* ratios, double* next_square) const {
    axpy(handle, ratios, p_.direction, p_.x);
    axpy(handle, ratios + 1, p_.image, p_.residual);
    dot(handle, p_.residual, p_.residual, next_square);
  }
  void turn(cublasHandle_t handle, const double* ratio, const double* unit) const {
    require_success(cublasDscal(handle, p_.n, ratio, at(p_.direction), 1));
    axpy(handle, unit, p_.residual, p_.direction);
  }
  void divide(const gblas::scalar<double>& top, const gblas::scalar<double>& bottom) const {
    double* pointers[]{at(top), at(bottom), at(p_.ratios), at(p_.square)};
    void* arguments[]{pointers, pointers + 1, pointers + 2, pointers + 3};
    require_success(cudaLaunchKernel(quotient_, {1, 1, 1}, {1, 1, 1}, arguments, 0, stream_));
  }

  problem& p_;
  cudaStream_t stream_;
  gblas::vector<std::byte> workspace_{p_.q, workspace_bytes};
  cublasHandle_t on_host_ = nullptr, on_device_ = nullptr;
  cusparseHandle_t sparse_ = nullptr;
  cusparseSpMatDescr_t a_ = nullptr;
  cusparseDnVecDescr_t direction_ = nullptr, image_ = nullptr;
  void* analysis_ = nullptr;
  cudaKernel_t quotient_ = nullptr;
};

struct contender {
  const char* name;
  std::function<void()> step;
  std::vector<double> microseconds{};
};

}  // namespace

int main(int argc, char** argv) try {
  const int side = argc > 1 ? std::stoi(argv[1]) : 100;
  if (side < 50 || side > 10000) throw std::runtime_error{"the side of the grid must be from 50 to 10000"};
  gblas::queue q = gblas::cuda::make_queue();
  problem p{q, side};
  nvidia_solver nvidia{p};
  const gblas::graph step = capture(q, [&] { p.step(); });
  std::vector<contender> all{
      {"gblas, as a graph", [&] { launch(q, step); }},
      {"gblas, plain calls", [&] { p.step(); }},
      {"NVIDIA, plain calls, host scalars", [&] { nvidia.step_with_host_scalars(); }},
      {"NVIDIA, plain calls, device scalars", [&] { nvidia.step_with_device_scalars(); }},
      {"NVIDIA, as a graph", nvidia.graph()}};
  // Too few to converge, so that no coefficient becomes 0.
  constexpr int steps = 100, turns = 21;
  double first_norm = 0;
  for (int turn = 0; turn < turns; ++turn) {
    for (contender& next : all) {
      p.restart();
      const auto start = std::chrono::steady_clock::now();
      for (int taken = 0; taken < steps; ++taken) next.step();
      q.finish();
      const std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - start;
      next.microseconds.push_back(time.count() / steps);
      std::ranges::sort(next.microseconds);
      const double norm = nrm2(q, p.x);
      if (first_norm == 0) first_norm = norm;
      if (!(std::abs(norm / first_norm - 1) < 1e-6))
        throw std::runtime_error{next.name + std::string{" is wrong"}};
    }
  }
  std::cout << q.device_name() << ", " << p.n << " unknowns in double\n"
            << std::fixed << std::setprecision(2);
  for (const contender& timed : all) {
    const double median = timed.microseconds[turns / 2];
    std::cout << std::left << std::setw(38) << timed.name << std::right << std::setw(8) << median
              << " us a step, " << median / all[0].microseconds[turns / 2] << " times gblas's graph\n";
  }
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
