// Times a process's first float gemm or trsm, which includes getting its kernels. The queue is made
// beforehand.
#include <chrono>
#include <gblas/core/words.hpp>
#include <gblas/gblas.hpp>
#include <iostream>

int main(int argc, char** argv) try {
  const std::string_view routine = argc == 3 ? argv[1] : "";
  if (routine != "gemm" && routine != "trsm") gblas::detail::fail("gblas_first_call gemm|trsm SIDE");
  const std::int64_t side = gblas::detail::whole_number("the side", argv[2]);
  gblas::queue q;
  gblas::matrix<float> a{q, side, side}, b{q, side, side};
  const std::vector<float> zeros(static_cast<std::size_t>(side * side));
  upload(q, zeros, a);
  upload(q, zeros, b);
  const auto start = std::chrono::steady_clock::now();
  routine == "gemm" ? gemm(q, 1, a, a, 0, b)
                    : trsm(q, 1, triangular(a, gblas::uplo::lower, gblas::diag::unit), b);
  q.finish();
  const std::chrono::duration<double, std::milli> taken = std::chrono::steady_clock::now() - start;
  std::cout << q.device_name() << ": first " << routine << " at " << side << " took " << taken.count()
            << " ms\n";
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 2;
}
