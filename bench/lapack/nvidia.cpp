#include <cublas_v2.h>
#include <cusolverDn.h>

#include <tuple>

#include "contest.hpp"
#include "peers/cuda_backend.hpp"

namespace bench::lapack {
namespace {

void succeed(int status) {
  if (status != 0) throw std::runtime_error{"a call of NVIDIA's failed with " + std::to_string(status)};
}

struct session {
  session() {
    succeed(cusolverDnCreate(&solver));
    succeed(cusolverDnCreateParams(&parameters));
    succeed(cublasCreate(&blas));
  }

  cuda::cuda_backend device;
  cusolverDnHandle_t solver = nullptr;
  cusolverDnParams_t parameters = nullptr;
  cublasHandle_t blas = nullptr;
};

session& nvidia() {
  static session only;
  return only;
}

array bytes_on_device(int64_t bytes) { return nvidia().device.allocate(static_cast<std::size_t>(bytes) + 1); }

/// The generic interface, which cuSOLVER recommends, with its workspace allocated ahead.
std::function<void()> single_call(const problem& p, const array& a, const array& results, const array& info) {
  const cudaDataType type =
      std::array{CUDA_R_32F, CUDA_R_64F, CUDA_C_32F, CUDA_C_64F}[static_cast<std::size_t>(p.format)];
  const session& s = nvidia();
  const auto lower = CUBLAS_FILL_MODE_LOWER;
  std::size_t on_device = 0, on_host = 0;
  if (p.routine == routine::potrf)
    succeed(cusolverDnXpotrf_bufferSize(s.solver, s.parameters, lower, p.rows, type, a.get(), p.rows, type,
                                        &on_device, &on_host));
  if (p.routine == routine::getrf)
    succeed(cusolverDnXgetrf_bufferSize(s.solver, s.parameters, p.rows, p.cols, type, a.get(), p.rows, type,
                                        &on_device, &on_host));
  if (p.routine == routine::geqrf)
    succeed(cusolverDnXgeqrf_bufferSize(s.solver, s.parameters, p.rows, p.cols, type, a.get(), p.rows, type,
                                        results.get(), type, &on_device, &on_host));
  return [=, &s, work = bytes_on_device(static_cast<int64_t>(on_device)),
          host = std::vector<char>(on_host)]() mutable {
    int* const status = static_cast<int*>(info.get());
    if (p.routine == routine::potrf)
      succeed(cusolverDnXpotrf(s.solver, s.parameters, lower, p.rows, type, a.get(), p.rows, type, work.get(),
                               on_device, host.data(), on_host, status));
    if (p.routine == routine::getrf)
      succeed(cusolverDnXgetrf(s.solver, s.parameters, p.rows, p.cols, type, a.get(), p.rows,
                               static_cast<int64_t*>(results.get()), type, work.get(), on_device, host.data(),
                               on_host, status));
    if (p.routine == routine::geqrf)
      succeed(cusolverDnXgeqrf(s.solver, s.parameters, p.rows, p.cols, type, a.get(), p.rows, type,
                               results.get(), type, work.get(), on_device, host.data(), on_host, status));
  };
}

array item_pointers(const array& first, int64_t count, int64_t item_bytes) {
  std::vector<void*> starts(static_cast<std::size_t>(count));
  for (int64_t item = 0; item < count; ++item)
    starts[static_cast<std::size_t>(item)] = static_cast<char*>(first.get()) + item * item_bytes;
  array made = bytes_on_device(8 * count);
  nvidia().device.write(made.get(), std::as_bytes(std::span{starts}));
  return made;
}

/// Of the two libraries, only cuSOLVER has a batched potrf, and only cuBLAS the others.
template <class T>
std::function<void()> batched_call(const problem& p, const array& a, const array& results, const array& info,
                                   auto potrf, auto getrf, auto geqrf) {
  constexpr int64_t bytes = sizeof(T);
  return [=, items = item_pointers(a, p.count, p.rows * p.cols * bytes),
          taus = item_pointers(results, p.count, p.cols * bytes)] {
    T** const matrices = static_cast<T**>(items.get());
    int* const statuses = static_cast<int*>(info.get());
    const int m = narrow(p.rows), n = narrow(p.cols), count = narrow(p.count);
    int refusal = 0;
    if (p.routine == routine::potrf)
      succeed(potrf(nvidia().solver, CUBLAS_FILL_MODE_LOWER, n, matrices, m, statuses, count));
    if (p.routine == routine::getrf)
      succeed(getrf(nvidia().blas, n, matrices, m, static_cast<int*>(results.get()), statuses, count));
    if (p.routine == routine::geqrf)
      succeed(geqrf(nvidia().blas, m, n, matrices, m, static_cast<T**>(taus.get()), &refusal, count));
  };
}

std::function<void()> batched_call(const problem& p, const array& a, const array& results,
                                   const array& info) {
  switch (p.format) {
    case element_format::f32:
      return batched_call<float>(p, a, results, info, cusolverDnSpotrfBatched, cublasSgetrfBatched,
                                 cublasSgeqrfBatched);
    case element_format::f64:
      return batched_call<double>(p, a, results, info, cusolverDnDpotrfBatched, cublasDgetrfBatched,
                                  cublasDgeqrfBatched);
    case element_format::c32:
      return batched_call<cuComplex>(p, a, results, info, cusolverDnCpotrfBatched, cublasCgetrfBatched,
                                     cublasCgeqrfBatched);
    default:
      return batched_call<cuDoubleComplex>(p, a, results, info, cusolverDnZpotrfBatched, cublasZgetrfBatched,
                                           cublasZgeqrfBatched);
  }
}

}  // namespace

std::vector<contender> nvidias_ways(const problem& wanted, const void* cells) {
  const bool is_batch = wanted.count > 1;
  if (is_batch && wanted.routine == routine::getrf && wanted.rows != wanted.cols) return {};
  const int64_t bytes = wanted.rows * wanted.cols * wanted.count * facts_of(wanted.format).bytes;
  const array original = bytes_on_device(bytes), a = bytes_on_device(bytes);
  const array results = bytes_on_device(16 * wanted.cols * wanted.count),
              info = bytes_on_device(4 * wanted.count);
  const auto size = static_cast<std::size_t>(bytes);
  cuda::check(cudaMemcpy(original.get(), cells, size, cudaMemcpyHostToDevice));
  return {{is_batch && wanted.routine != routine::potrf ? "cuBLAS" : "cuSOLVER",
           [=] { cuda::check(cudaMemcpyAsync(a.get(), original.get(), size, cudaMemcpyDeviceToDevice)); },
           is_batch ? batched_call(wanted, a, results, info) : single_call(wanted, a, results, info),
           [] { nvidia().device.wait(); }}};
}

}  // namespace bench::lapack
