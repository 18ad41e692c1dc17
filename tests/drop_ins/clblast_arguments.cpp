// Arguments that gblas's own routines refuse, and that CLBlast takes or answers with a status of its own.
#include <array>
#include <complex>

#include "clblast_session.hpp"

using test::col_major;
using test::contents;
using test::filled;
using test::floats;
using test::plain;
using test::raw;
using test::session;

namespace {

constexpr auto correlation = CLBlastKernelModeCrossCorrelation;
constexpr auto success = CLBlastSuccess;

template <class T>
cl::Buffer buffer_of(gblas::queue& q, cl_mem_flags flags, T* values, std::size_t count) {
  return {q.context(), flags, count * sizeof(T), values};
}

template <class T>
std::vector<T> read(gblas::queue& q, const cl::Buffer& buffer, std::size_t count) {
  std::vector<T> values(count);
  REQUIRE(q.command_queue().enqueueReadBuffer(buffer, CL_TRUE, 0, count * sizeof(T), values.data()) ==
          CL_SUCCESS);
  return values;
}

}  // namespace

TEST_CASE_METHOD(session, "Had's third vector and an empty batch have their own status codes") {
  const gblas::vector<float> cells{q, 4};
  cl_mem x = raw(cells);
  const auto had = [&](cl_mem z, std::size_t offset, std::size_t step) {
    return static_cast<int>(CLBlastShad(2, 1, x, 0, 1, x, 0, 1, 1, z, offset, step, &handle, nullptr));
  };
  CHECK(had(nullptr, 0, 1) == -2038);
  CHECK(had(x, 0, 0) == -2037);
  CHECK(had(x, 3, 1) == -2036);

  const auto convolve = [&](std::size_t channels, std::size_t batch) {
    return CLBlastSconvgemm(correlation, channels, 1, 1, 1, 1, 0, 0, 1, 1, 1, 1, 1, batch, x, 0, x, 1, x, 2,
                            &handle, nullptr);
  };
  CHECK(convolve(1, 0) == CLBlastInvalidBatchCount);
  CHECK(convolve(0, 0) == CLBlastInvalidBatchCount);
  CHECK(convolve(0, 1) == CLBlastInvalidDimension);
  const auto multiply = [&](std::size_t c_stride, std::size_t batch) {
    return CLBlastSgemmStridedBatched(col_major, plain, plain, 1, 1, 1, 1, x, 0, 1, 0, x, 0, 1, 0, 0, x, 1, 1,
                                      c_stride, batch, &handle, nullptr);
  };
  CHECK(multiply(1, 0) == CLBlastInvalidBatchCount);
  CHECK(multiply(0, 2) == CLBlastInvalidDimension);
  CHECK(multiply(1, 4) == CLBlastInsufficientMemoryC);
  CHECK(CLBlastSgemmBatched(col_major, plain, plain, 0, 1, 1, nullptr, x, nullptr, 1, x, nullptr, 1, nullptr,
                            x, nullptr, 1, 0, &handle, nullptr) == CLBlastInvalidBatchCount);
}

TEST_CASE_METHOD(session, "read-only and write-only buffers go anywhere") {
  floats values{1, 2};
  const cl::Buffer x = buffer_of(q, CL_MEM_WRITE_ONLY | CL_MEM_COPY_HOST_PTR, values.data(), 2);
  const cl::Buffer y = buffer_of(q, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, values.data(), 2);
  CHECK(CLBlastSaxpy(2, 2, x(), 0, 1, y(), 0, 1, &handle, nullptr) == success);
  CHECK(CLBlastSgemm(col_major, plain, plain, 1, 1, 2, 1, y(), 0, 1, y(), 0, 2, 1, x(), 1, 1, &handle,
                     nullptr) == success);
  CHECK(read<float>(q, y, 2) == floats{3, 6});
  CHECK(read<float>(q, x, 2) == floats{1, 47});
}

TEST_CASE_METHOD(session, "negative increments and strides work") {
  const auto backwards = static_cast<std::size_t>(-1);
  const auto x = filled(q, floats{1, 2, 3});
  const auto y = filled(q, floats{0, 0, 0});
  CHECK(CLBlastScopy(3, raw(x), 2, backwards, raw(y), 0, 1, &handle, nullptr) == success);
  CHECK(CLBlastSscal(2, 2, raw(y), 1, backwards, &handle, nullptr) == success);
  CHECK(contents(q, y) == floats{6, 4, 1});
  CHECK(CLBlastSgemmStridedBatched(col_major, plain, plain, 1, 1, 1, 1, raw(x), 2, 1, backwards, raw(x), 1, 1,
                                   0, 0, raw(y), 0, 1, 1, 3, &handle, nullptr) == success);
  CHECK(contents(q, y) == floats{6, 4, 2});
  CHECK(CLBlastScopy(3, raw(x), 1, backwards, raw(y), 0, 1, &handle, nullptr) == CLBlastInsufficientMemoryX);
}

TEST_CASE_METHOD(session, "an output may overlap the inputs, which are read first") {
  const auto cells = filled(q, floats{1, 2, 3, 4});
  cl_mem x = raw(cells);
  SECTION("a reduction into its own vector") {
    CHECK(CLBlastSdot(4, x, 1, x, 0, 1, x, 0, 1, &handle, nullptr) == success);
    CHECK(contents(q, cells) == floats{1, 30, 3, 4});
  }
  SECTION("a shift") {
    CHECK(CLBlastScopy(3, x, 0, 1, x, 1, 1, &handle, nullptr) == success);
    CHECK(contents(q, cells) == floats{1, 1, 2, 3});
  }
  SECTION("a row exchanged with a column") {
    CHECK(CLBlastSswap(2, x, 0, 1, x, 0, 2, &handle, nullptr) == success);
    CHECK(contents(q, cells) == floats{1, 3, 2, 4});
  }
  SECTION("a transposition") {
    CHECK(CLBlastSomatcopy(col_major, CLBlastTransposeYes, 2, 2, 2, x, 0, 2, x, 0, 2, &handle, nullptr) ==
          success);
    CHECK(contents(q, cells) == floats{2, 6, 4, 8});
  }
  SECTION("a square") {
    CHECK(CLBlastSgemm(col_major, plain, plain, 2, 2, 2, 1, x, 0, 2, x, 0, 2, 1, x, 0, 2, &handle, nullptr) ==
          success);
    CHECK(contents(q, cells) == floats{8, 12, 18, 26});
  }
  SECTION("a matrix times its own triangle") {
    CHECK(CLBlastStrmm(col_major, CLBlastSideLeft, CLBlastTriangleLower, plain, CLBlastDiagonalUnit, 2, 2, 1,
                       x, 0, 2, x, 0, 2, &handle, nullptr) == success);
    CHECK(contents(q, cells) == floats{1, 4, 3, 10});
  }
  SECTION("an update by a matrix's own column") {
    CHECK(CLBlastSger(col_major, 2, 2, 1, x, 2, 1, x, 2, 1, x, 0, 2, &handle, nullptr) == success);
    CHECK(contents(q, cells) == floats{10, 14, 15, 20});
  }
  SECTION("items of a batch with one output take turns") {
    const floats alphas{10, 100, 1};
    const std::array<std::size_t, 3> from{1, 2, 3}, to{3, 3, 1};
    CHECK(CLBlastSaxpyBatched(1, alphas.data(), x, from.data(), 1, x, to.data(), 1, 3, &handle, nullptr) ==
          success);
    CHECK(contents(q, cells) == floats{1, 6, 3, 324});
  }
  SECTION("a sub-buffer") {
    const cl_buffer_region head{0, 2 * sizeof(float)};
    const cl::Buffer part = cl::Buffer{x, true}.createSubBuffer(0, CL_BUFFER_CREATE_TYPE_REGION, &head);
    CHECK(CLBlastSger(col_major, 2, 2, 1, part(), 0, 1, part(), 0, 1, x, 0, 2, &handle, nullptr) == success);
    CHECK(contents(q, cells) == floats{2, 4, 5, 8});
  }
}

TEST_CASE_METHOD(session, "the lines of GemmBatched's factors may overlap") {
  // A's rows are windows of three samples, and B's columns are all one.
  const auto signal = filled(q, floats{9, 1, 2, 3, 4, 5});
  const auto taps = filled(q, floats{1, 10, 100});
  const auto results = filled(q, floats(8, 7));
  const floats alphas{1, 1}, betas{0, 0};
  const std::array<std::size_t, 2> a_offsets{2, 1}, b_offsets{0, 0}, c_offsets{0, 4};
  CHECK(CLBlastSgemmBatched(col_major, CLBlastTransposeYes, plain, 2, 2, 3, alphas.data(), raw(signal),
                            a_offsets.data(), 1, raw(taps), b_offsets.data(), 0, betas.data(), raw(results),
                            c_offsets.data(), 2, 2, &handle, nullptr) == success);
  CHECK(contents(q, results) == floats{432, 543, 432, 543, 321, 432, 321, 432});
}

TEST_CASE_METHOD(session, "a filter that is larger than the image is placed once") {
  // Two channels of 1 x 2 pixels, under 2 x 3 taps.
  const auto image = filled(q, floats{9, 1, 2, 3, 4});
  const auto columns = filled(q, floats(12, 7));
  CHECK(CLBlastSim2col(correlation, 2, 1, 2, 2, 3, 0, 0, 1, 1, 1, 1, raw(image), 1, raw(columns), 0, &handle,
                       nullptr) == success);
  CHECK(contents(q, columns) == floats{1, 2, 0, 0, 0, 0, 3, 4, 0, 0, 0, 0});
  CHECK(CLBlastSconvgemm(correlation, 2, 1, 2, 2, 3, 0, 0, 1, 1, 1, 1, 1, 1, raw(image), 1, raw(columns), 0,
                         raw(image), 0, &handle, nullptr) == success);
  CHECK(CLBlastScol2im(correlation, 2, 1, 2, 2, 3, 0, 0, 1, 1, 1, 1, raw(columns), 0, raw(image), 1, &handle,
                       nullptr) == success);
  CHECK(contents(q, image) == floats{30, 2, 4, 6, 8});
}

TEST_CASE_METHOD(session, "complex doubles may lie in host memory at an 8-byte boundary") {
  using wide_complex = std::complex<double>;
  if (!test::supports(q, gblas::detail::element_format::c64)) SKIP("the device has no double precision");
  struct alignas(16) shifted {
    double before = 0;
    std::array<wide_complex, 9> cells{{{1, 1}, {2, 0}, {0, 3}, {4, 0}}};
  };
  shifted host;
  const cl::Buffer buffer = buffer_of(q, CL_MEM_USE_HOST_PTR, host.cells.data(), host.cells.size());
  cl_mem x = buffer();
  using clblast::Layout, clblast::Transpose;
  CHECK(CLBlastZcopy(2, x, 0, 1, x, 4, 1, &handle, nullptr) == success);
  CHECK(clblast::Gemv<wide_complex>(Layout::kColMajor, Transpose::kNo, 2, 2, 1, x, 0, 2, x, 4, 1, 0, x, 6, 1,
                                    &handle) == clblast::StatusCode::kSuccess);
  CHECK(CLBlastDzsum(8, x, 8, x, 0, 1, &handle, nullptr) == success);
  // What is written between two calls reaches the second.
  const wide_complex changed{5, 5};
  q.command_queue().enqueueWriteBuffer(buffer, CL_TRUE, 0, sizeof changed, &changed);
  CHECK(CLBlastZcopy(1, x, 0, 1, x, 1, 1, &handle, nullptr) == success);
  CHECK(
      read<wide_complex>(q, buffer, 9) ==
      std::vector<wide_complex>{changed, changed, {0, 3}, {4, 0}, {1, 1}, {2, 0}, {0, 8}, {10, 2}, {20, 15}});
}
