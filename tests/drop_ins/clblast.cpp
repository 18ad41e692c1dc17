// What CLBlast's own tests leave out. The program links libgblas_clblast in CLBlast's place.
#include <dlfcn.h>

#include <future>
#include <random>

#include "clblast_session.hpp"

using clblast::StatusCode;
using test::contents;
using test::filled;
using test::floats;
using test::raw;
using test::session;
using complex = std::complex<float>;

TEST_CASE_METHOD(session, "wrong calls get CLBlast's own status codes") {
  void* const original = dlopen(GBLAS_CLBLAST_LIBRARY, RTLD_LAZY | RTLD_LOCAL | RTLD_DEEPBIND);
  if (original == nullptr) SKIP("CLBlast is not installed");
  const gblas::vector<float> a{q, 12}, b{q, 12}, c{q, 12};
  std::mt19937 engine{1};
  const auto any = [&] { return std::size_t{engine() % 6}; };
  int refused = 0;
  const auto compare = [&](auto& ours, const char* name, auto... arguments) {
    const CLBlastStatusCode status = ours(arguments..., &handle, nullptr);
    // CLBlast takes many seconds to build the kernels of a call that is right.
    if (status == CLBlastSuccess) return;
    INFO(name << ", refusal " << ++refused);
    CHECK(reinterpret_cast<decltype(&ours)>(dlsym(original, name))(arguments..., &handle, nullptr) == status);
  };
  for (int turn = 0; turn < 200; ++turn) {
    const auto order = turn % 2 == 0 ? CLBlastLayoutRowMajor : CLBlastLayoutColMajor;
    const auto turned = turn % 3 == 0 ? CLBlastTransposeYes : CLBlastTransposeNo;
    compare(CLBlastSdot, "CLBlastSdot", any(), raw(c), 3 * any(), raw(a), any(), any(), raw(b), any(), any());
    compare(CLBlastSgemv, "CLBlastSgemv", order, turned, any(), any(), 1.0F, raw(a), any(), any(), raw(b),
            any(), any(), 0.0F, raw(c), any(), any());
    compare(CLBlastSger, "CLBlastSger", order, any(), any(), 1.0F, raw(a), any(), any(), raw(b), any(), any(),
            raw(c), any(), any());
    compare(CLBlastSgemm, "CLBlastSgemm", order, turned, CLBlastTransposeNo, any(), any(), any(), 1.0F,
            raw(a), any(), any(), raw(b), any(), any(), 0.0F, raw(c), any(), any());
  }
  CHECK(refused > 400);
}

TEST_CASE_METHOD(session, "no exception crosses the boundary") {
  const gblas::vector<float> x{q, 4};
  CHECK(CLBlastSim2col(CLBlastKernelModeConvolution, 1, 1, 1, 1, 1, 0, 0, 0, 0, 1, 1, raw(x), 0, raw(x), 1,
                       &handle, nullptr) == CLBlastInvalidValue);
  CHECK(CLBlastSscal(2, 1, nullptr, 0, 1, &handle, nullptr) == CLBlastInvalidVectorX);
  CHECK(CLBlastSscal(2, 1, raw(x), 0, 1, nullptr, nullptr) == CLBlastInvalidCommandQueue);
  CHECK(CLBlastSscal(SIZE_MAX, 1, raw(x), SIZE_MAX, SIZE_MAX, &handle, nullptr) ==
        CLBlastInsufficientMemoryX);
  CHECK(CLBlastSaxpyBatched(1, nullptr, raw(x), nullptr, 1, raw(x), nullptr, 1, 0, &handle, nullptr) ==
        CLBlastInvalidBatchCount);
}

TEST_CASE_METHOD(session, "half works on every device") {
  using halves = std::vector<gblas::half>;
  const auto a = filled(q, halves{1, 2, 3, 4});
  const auto c = filled(q, halves(5, 1));
  const cl_half two = gblas::half{2}.bits();
  CHECK(CLBlastHgemm(CLBlastLayoutColMajor, CLBlastTransposeNo, CLBlastTransposeYes, 2, 2, 2, two, raw(a), 0,
                     2, raw(a), 0, 2, two, raw(c), 0, 2, &handle, nullptr) == CLBlastSuccess);
  CHECK(clblast::Asum<cl_half>(4, raw(c), 4, raw(a), 0, 1, &handle) == StatusCode::kSuccess);
  CHECK(contents(q, c) == halves{22, 30, 30, 42, 10});
}

TEST_CASE_METHOD(session, "the routines that CLBlast only declares work") {
  const auto cells = filled(q, floats{3, 4, 0, 0});
  CHECK(clblast::Rotg<float>(raw(cells), 0, raw(cells), 1, raw(cells), 2, raw(cells), 3, &handle) ==
        StatusCode::kSuccess);
  CHECK(contents(q, cells)[0] == 5);
  const auto xy = filled(q, floats{1, 2});
  CHECK(CLBlastSrot(1, raw(xy), 0, 1, raw(xy), 1, 1, 0, 1, &handle, nullptr) == CLBlastSuccess);
  CHECK(contents(q, xy) == floats{2, -1});

  const auto state = filled(q, floats{1, 1, 2, -1, 9, 9, 9, 9, 9});
  CHECK(CLBlastSrotmg(raw(state), 0, raw(state), 1, raw(state), 2, raw(state), 3, raw(state), 4, &handle,
                      nullptr) == CLBlastSuccess);
  CHECK(CLBlastSrotm(1, raw(xy), 0, 1, raw(xy), 1, 1, raw(state), 4, &handle, nullptr) == CLBlastSuccess);
  CHECK(contents(q, xy) == floats{2.5, 0});

  const auto triangle = filled(q, floats{2, 1, 4, 7});
  const auto x = filled(q, floats{4, 34});
  CHECK(CLBlastStpsv(CLBlastLayoutColMajor, CLBlastTriangleLower, CLBlastTransposeNo, CLBlastDiagonalNonUnit,
                     2, raw(triangle), 0, raw(x), 0, 1, &handle, nullptr) == CLBlastSuccess);
  CHECK(CLBlastStbsv(CLBlastLayoutColMajor, CLBlastTriangleLower, CLBlastTransposeNo, CLBlastDiagonalNonUnit,
                     2, 1, raw(triangle), 0, 2, raw(x), 0, 1, &handle, nullptr) == CLBlastSuccess);
  CHECK(contents(q, x) == floats{1, 1.75});
}

TEST_CASE_METHOD(session, "indices are 32-bit words, and complex numbers are compared by magnitude") {
  const auto x = filled(q, std::vector<complex>{{1, -9}, {-4, 0}, {2, 1}});
  const auto found = filled(q, std::vector<std::uint32_t>(5, 7));
  CHECK(CLBlastiCamax(3, raw(found), 1, raw(x), 0, 1, &handle, nullptr) == CLBlastSuccess);
  CHECK(CLBlastiCamin(3, raw(found), 2, raw(x), 0, 1, &handle, nullptr) == CLBlastSuccess);
  CHECK(CLBlastiCmax(3, raw(found), 3, raw(x), 0, 1, &handle, nullptr) == CLBlastSuccess);
  CHECK(CLBlastiCmin(3, raw(found), 4, raw(x), 0, 1, &handle, nullptr) == CLBlastSuccess);
  CHECK(contents(q, found) == std::vector<std::uint32_t>{7, 0, 2, 0, 2});
  const auto reals = filled(q, floats{1, -9, 4, 2});
  CHECK(CLBlastiSmax(4, raw(found), 0, raw(reals), 0, 1, &handle, nullptr) == CLBlastSuccess);
  CHECK(CLBlastiSmin(4, raw(found), 1, raw(reals), 0, 1, &handle, nullptr) == CLBlastSuccess);
  CHECK(contents(q, found) == std::vector<std::uint32_t>{2, 1, 2, 0, 2});
}

TEST_CASE_METHOD(session, "a complex sum is complex, and a complex norm leaves the imaginary part alone") {
  const auto x = filled(q, std::vector<complex>{{1, 10}, {2, 20}});
  const auto results = filled(q, std::vector<complex>(3, {7, 7}));
  CHECK(CLBlastScsum(2, raw(results), 1, raw(x), 0, 1, &handle, nullptr) == CLBlastSuccess);
  CHECK(CLBlastScasum(2, raw(results), 2, raw(x), 0, 1, &handle, nullptr) == CLBlastSuccess);
  CHECK(contents(q, results) == std::vector<complex>{{7, 7}, {3, 30}, {33, 7}});
}

TEST_CASE("the event's profile is that of the work") {
  gblas::queue q = test::make_queue({.profiling = true});
  cl_command_queue handle = q.command_queue()();
  constexpr std::size_t n = 1 << 22;
  const auto x = filled(q, floats(n, 1));
  const auto y = filled(q, floats(n, 1));
  cl::Event done;
  REQUIRE(CLBlastSaxpy(n, 2, raw(x), 0, 1, raw(y), 0, 1, &handle, &done()) == CLBlastSuccess);
  done.wait();
  CHECK(done.getInfo<CL_EVENT_COMMAND_TYPE>() == CL_COMMAND_NDRANGE_KERNEL);
  // No device moves these 48 MB in a microsecond.
  CHECK(done.getProfilingInfo<CL_PROFILING_COMMAND_END>() -
            done.getProfilingInfo<CL_PROFILING_COMMAND_START>() >
        1000);

  cl::Event idle;
  REQUIRE(CLBlastSger(CLBlastLayoutColMajor, 2, 2, 0, raw(x), 0, 1, raw(x), 0, 1, raw(y), 0, 2, &handle,
                      &idle()) == CLBlastSuccess);
  CHECK(idle() != done());
  CHECK(idle.wait() == CL_SUCCESS);
}

TEST_CASE("the event covers every launch of a routine, also on an out-of-order queue") {
  gblas::queue q = test::make_unordered_queue();
  cl_command_queue handle = q.command_queue()();
  const auto x = filled(q, floats(1 << 20, 1));
  const auto total = filled(q, floats{0});
  cl::Event done;
  CHECK(CLBlastSasum(1 << 20, raw(total), 0, raw(x), 0, 1, &handle, &done()) == CLBlastSuccess);
  done.wait();
  gblas::queue other = test::make_queue();
  CHECK(contents(other, total)[0] == 1 << 20);
}

TEST_CASE_METHOD(session, "the services answer") {
  std::size_t bytes = 1;
  CHECK(CLBlastSGemmTempBufferSize(CLBlastLayoutColMajor, CLBlastTransposeNo, CLBlastTransposeNo, 1, 1, 1, 0,
                                   1, 0, 1, 0, 1, &handle, &bytes) == CLBlastSuccess);
  CHECK(bytes == 0);
  const auto cells = filled(q, floats{3, 0});
  CHECK(CLBlastSgemmWithTempBuffer(CLBlastLayoutColMajor, CLBlastTransposeNo, CLBlastTransposeNo, 1, 1, 1, 1,
                                   raw(cells), 0, 1, raw(cells), 0, 1, 0, raw(cells), 1, 1, &handle, nullptr,
                                   nullptr) == CLBlastSuccess);
  CHECK(contents(q, cells)[1] == 9);
  std::unordered_map<std::string, std::size_t> parameters{{"KWG", 16}};
  CHECK(OverrideParameters(q.device()(), "Xgemm", clblast::Precision::kSingle, parameters) ==
        StatusCode::kSuccess);
  CHECK(RetrieveParameters(q.device()(), "Xgemm", clblast::Precision::kSingle, parameters) ==
        StatusCode::kNotImplemented);
  CHECK(clblast::TuneXaxpy<float>(&handle, 64, 1, parameters) == StatusCode::kNotImplemented);
  CHECK(CLBlastFillCache(q.device()()) == CLBlastSuccess);
}

TEST_CASE_METHOD(session, "threads share a queue, and old queues are let go") {
  const auto x = filled(q, floats{1, 0});
  const auto add = [&](cl_command_queue on) {
    return CLBlastSaxpy(1, 1, raw(x), 0, 1, raw(x), 1, 1, &on, nullptr);
  };
  const auto references = [&] { return q.command_queue().getInfo<CL_QUEUE_REFERENCE_COUNT>(); };
  std::vector<std::future<CLBlastStatusCode>> calls(8);
  for (auto& call : calls) call = std::async(std::launch::async, add, handle);
  for (auto& call : calls) CHECK(call.get() == CLBlastSuccess);
  CHECK(contents(q, x)[1] == 8);
  const cl_uint while_kept = references();
  for (int turn = 0; turn < 16; ++turn) {
    gblas::queue passing = test::make_queue();
    CHECK(add(passing.command_queue()()) == CLBlastSuccess);
    passing.finish();
  }
  CHECK(references() < while_kept);
  CHECK(CLBlastClearCache() == CLBlastSuccess);
}
