// What Netlib's testers leave out. The program links libgblas_blas as its only BLAS.
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <complex>
#include <csignal>
#include <cstdlib>
#include <numeric>
#include <thread>
#include <vector>

#include "gblas/core/environment.hpp"
#include "gblas/core/words.hpp"
#include "gblas/runtime/device_choice.hpp"
#include "support/catch.hpp"

extern "C" {
void sgemm_(const char*, const char*, const int*, const int*, const int*, const float*, const float*,
            const int*, const float*, const int*, const float*, float*, const int*);
void sgemmtr_(const char*, const char*, const char*, const int*, const int*, const float*, const float*,
              const int*, const float*, const int*, const float*, float*, const int*);
int isamax_(const int*, const float*, const int*);
void cblas_sgemm(int, int, int, int, int, int, float, const float*, int, const float*, int, float, float*,
                 int);
void cblas_ssyrk(int, int, int, int, int, float, const float*, int, float, float*, int);
void cblas_saxpy(int, float, const float*, int, float*, int);
void cblas_scopy(int, const float*, int, float*, int);
void cblas_sswap(int, float*, int, float*, int);
float cblas_sasum(int, const float*, int);
std::size_t cblas_isamax(int, const float*, int);
}

namespace {

constexpr int row_major = 101, col_major = 102, plain = 111, turned = 112, lower = 122;
using floats = std::vector<float>;

std::string complaint;

floats small_integers(std::size_t count) {
  floats values(count);
  for (std::size_t index = 0; index < count; ++index)
    values[index] = static_cast<float>(index * index % 1009 % 5) - 2;
  return values;
}

}  // namespace

extern "C" void xerbla_(const char* routine, const int* position, std::size_t length) {
  complaint = std::string{routine, length} + std::to_string(*position);
}

extern "C" void cblas_xerbla(int position, const char* routine, const char* /*format*/, ...) {
  complaint = routine + std::to_string(position);
}

TEST_CASE("option letters have either case, and a wrong argument goes to the program's xerbla") {
  const int two = 2, one = 1;
  const float unit = 1, zero = 0;
  const floats a{1, 2, 3, 4};
  floats c(4, 7);
  sgemm_("n", "t", &two, &two, &two, &unit, a.data(), &two, a.data(), &one, &zero, c.data(), &two);
  CHECK(complaint == "SGEMM 10");
  sgemmtr_("u", "n", "t", &two, &two, &unit, a.data(), &two, a.data(), &two, &zero, c.data(), &one);
  CHECK(complaint == "SGEMMTR13");
  cblas_sgemm(row_major, plain, plain, 1, 2, 2, 1, a.data(), 1, a.data(), 2, 0, c.data(), 2);
  CHECK(complaint == "cblas_sgemm9");
  CHECK(c == floats(4, 7));
  sgemm_("n", "t", &two, &two, &two, &unit, a.data(), &two, a.data(), &two, &zero, c.data(), &two);
  CHECK(c == floats{10, 14, 14, 20});
}

TEST_CASE("increments of zero and below, and indices, follow the reference") {
  floats x{1, 5, 2};
  float y = 10;
  cblas_saxpy(3, 2, x.data(), 1, &y, 0);
  CHECK(y == 26);
  cblas_scopy(3, x.data(), -1, &y, 0);
  CHECK(y == 1);
  cblas_sswap(3, x.data(), 1, &y, 0);
  CHECK((x == floats{1, 1, 5} && y == 2));
  CHECK(cblas_sasum(3, x.data(), -1) == 0);
  const int three = 3, one = 1, none = 0;
  CHECK((isamax_(&three, x.data(), &one) == 3 && cblas_isamax(3, x.data(), 1) == 2));
  CHECK((isamax_(&none, nullptr, &one) == 0 && cblas_isamax(0, nullptr, 1) == 0));
}

TEST_CASE("a call touches only the cells that it reads and writes") {
  // C's second column starts on the last cell of a page that may not be touched.
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  const std::size_t cells = page / sizeof(float);
  auto* const memory = static_cast<float*>(
      mmap(nullptr, 3 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  REQUIRE(mprotect(memory + cells, page, PROT_NONE) == 0);
  const int ld = static_cast<int>(2 * cells - 1);
  const floats a{2, 3};
  cblas_ssyrk(col_major, lower, plain, 2, 1, 1, a.data(), 2, 1, memory, ld);
  cblas_ssyrk(col_major, lower, plain, 2, 1, 0, nullptr, 2, 2, memory, ld);
  CHECK(floats{memory[0], memory[1], memory[2 * cells]} == floats{8, 12, 18});
  munmap(memory, 3 * page);
}

TEST_CASE("a gemm too large for the device's buffers is done in tiles") {
  const cl::Device device = gblas::default_device();
  const std::size_t cells = device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>() / sizeof(float);
  if (cells > (1 << 27)) SKIP("the device's buffers are larger than this test should allocate");
  const auto side = static_cast<std::size_t>(std::sqrt(static_cast<double>(cells))) + 101;
  const int n = static_cast<int>(side);
  const floats x = small_integers(side);
  floats square(side * side, 1);
  cblas_sgemm(row_major, turned, plain, n, n, 1, 1, x.data(), n, x.data(), n, 2, square.data(), n);
  floats image(side, 1);
  cblas_sgemm(col_major, turned, plain, n, 1, n, 1, square.data(), n, x.data(), n, 3, image.data(), n);
  const float length = std::inner_product(x.begin(), x.end(), x.begin(), 0.0F);
  const float total = std::accumulate(x.begin(), x.end(), 0.0F);
  floats expected = x;
  for (float& value : expected) value = value * length + 2 * total + 3;
  CHECK((image == expected));
}

TEST_CASE("threads may call at once") {
  std::array<float, 8> sums{};
  std::vector<std::thread> threads;
  threads.reserve(sums.size());
  for (float& sum : sums) {
    threads.emplace_back([&sum, ones = floats(100, 1)] {
      for (int turn = 0; turn < 50; ++turn) sum += cblas_sasum(100, ones.data(), 1);
    });
  }
  for (std::thread& thread : threads) thread.join();
  CHECK(std::count(sums.begin(), sums.end(), 5000) == 8);
}

TEST_CASE("with the host's BLAS turned off, a device failure stops the program") {
  if (!gblas::detail::is_keyword(gblas::detail::environment("GBLAS_HOST_BLAS"), "off"))
    SKIP("GBLAS_HOST_BLAS is not off");
  const float one = 1;
  CHECK(cblas_sasum(1, &one, 1) == 1);
  const pid_t child = fork();
  if (child == 0) {
    static_cast<void>(std::signal(SIGABRT, SIG_DFL));
    std::_Exit(static_cast<int>(cblas_sasum(1, &one, 1)));
  }
  int status = 0;
  waitpid(child, &status, 0);
  CHECK((WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT));
}
