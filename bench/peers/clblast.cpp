#include "common/library.hpp"

// After gblas, which chooses the OpenCL version.
#include <clblast.h>
#include <clblast_c.h>

namespace bench {
namespace {

cl_mem opencl_buffer_of(const array& cells) { return buffer_of(cells).opencl_buffer(); }

void check(clblast::StatusCode status) {
  if (status != clblast::StatusCode::kSuccess) {
    gblas::detail::fail<std::runtime_error>("CLBlast's status is ", static_cast<int>(status));
  }
}

clblast::Transpose operation(char letter) {
  if (letter == 'N') return clblast::Transpose::kNo;
  return letter == 'T' ? clblast::Transpose::kYes : clblast::Transpose::kConjugate;
}

std::size_t size(int64_t value) { return static_cast<std::size_t>(value); }

clblast::Layout layout_of(gblas::layout order) {
  return order == gblas::layout::col_major ? clblast::Layout::kColMajor : clblast::Layout::kRowMajor;
}

template <class T>
void gemm(const gemm_case& product, const arrays& data, cl_command_queue queue) {
  const auto layout = layout_of(product.layout);
  const stored_matrix a = product.a();
  const stored_matrix b = product.b();
  const stored_matrix c = product.c();
  const std::size_t offset = size(product.offset);
  if (product.batch == 1) {
    return check(clblast::Gemm(layout, operation(a.operation), operation(b.operation), size(product.m),
                               size(product.n), size(product.k), T{1}, opencl_buffer_of(data[0]), offset,
                               size(a.shape.ld), opencl_buffer_of(data[1]), offset, size(b.shape.ld), T{0},
                               opencl_buffer_of(data[2]), offset, size(c.shape.ld), &queue));
  }
  check(clblast::GemmStridedBatched(layout, operation(a.operation), operation(b.operation), size(product.m),
                                    size(product.n), size(product.k), T{1}, opencl_buffer_of(data[0]), offset,
                                    size(a.shape.ld), size(a.step()), opencl_buffer_of(data[1]), offset,
                                    size(b.shape.ld), size(b.step()), T{0}, opencl_buffer_of(data[2]), offset,
                                    size(c.shape.ld), size(c.step()), size(product.batch), &queue));
}

template <class T>
call routine_call(const blas_case& job, cl_command_queue commands) {
  const auto order = layout_of(job.layout);
  const auto op = operation(job.operation);
  const auto triangle =
      job.triangle == gblas::uplo::lower ? clblast::Triangle::kLower : clblast::Triangle::kUpper;
  const auto diagonal = clblast::Diagonal::kNonUnit;
  const std::size_t m = size(job.m), n = size(job.n), at = size(job.offset);
  const std::size_t lda = size(job.a().whole.ld), ldx = size(job.x().ld), ldy = size(job.y().ld);
  const T alpha{blas_case::alpha};
#define ON_CLBLAST(name, ...)                                                                        \
  if (job.is(name))                                                                                  \
  return [=, queue = commands](const arrays& d) mutable {                                            \
    [[maybe_unused]] const std::array<cl_mem, 4> of{opencl_buffer_of(d[0]), opencl_buffer_of(d[1]),  \
                                                    opencl_buffer_of(d[2]), opencl_buffer_of(d[3])}; \
    check(clblast::__VA_ARGS__);                                                                     \
  }
  ON_CLBLAST("copy", Copy<T>(m, of[1], at, ldx, of[2], at, ldy, &queue));
  ON_CLBLAST("scal", Scal(m, alpha, of[2], at, ldy, &queue));
  ON_CLBLAST("axpy", Axpy(m, alpha, of[1], at, ldx, of[2], at, ldy, &queue));
  ON_CLBLAST("gemv",
             Gemv(order, op, m, n, alpha, of[0], at, lda, of[1], at, ldx, T{}, of[2], at, ldy, &queue));
  ON_CLBLAST("trsv", Trsv<T>(order, triangle, op, diagonal, m, of[0], at, lda, of[2], at, ldy, &queue));
  ON_CLBLAST("syrk", Syrk(order, triangle, op, m, n, alpha, of[1], at, ldx, T{1}, of[0], at, lda, &queue));
  if (!job.is_right_side)
    ON_CLBLAST("trsm", Trsm(order, clblast::Side::kLeft, triangle, op, diagonal, m, n, T{1}, of[0], at, lda,
                            of[2], at, ldy, &queue));
  if constexpr (gblas::real_element<T>) {
    ON_CLBLAST("dot", Dot<T>(m, of[3], 0, of[1], at, ldx, of[2], at, ldy, &queue));
    ON_CLBLAST("nrm2", Nrm2<T>(m, of[3], 0, of[1], at, ldx, &queue));
    ON_CLBLAST("symv",
               Symv(order, triangle, m, alpha, of[0], at, lda, of[1], at, ldx, T{}, of[2], at, ldy, &queue));
    ON_CLBLAST("ger", Ger(order, m, n, alpha, of[1], at, ldx, of[2], at, ldy, of[0], at, lda, &queue));
  }
  return {};
}

class clblast_library final : public library {
 public:
  explicit clblast_library(queue_backend& device)
      : device_(device), queue_(device.queue().command_queue()()) {}

  std::string version() override {
    return gblas::detail::text(CLBLAST_VERSION_MAJOR, ".", CLBLAST_VERSION_MINOR, ".", CLBLAST_VERSION_PATCH,
                               " on ", device_.queue().device_name());
  }
  backend& memory() override { return device_; }

  call prepare(const gemm_case& product) override {
    if (product.has_epilogue) return {};
    return with_type(product.type, [&]<class T>(T) -> call {
      // CLBlast's half sums in half, which is another computation.
      if constexpr (gblas::narrow_element<T>) {
        return {};
      } else {
        return [this, product](const arrays& data) { gemm<T>(product, data, queue_); };
      }
    });
  }

  call prepare(const blas_case& job) override {
    return with_type(job.type, [&]<class T>(T) -> call {
      if constexpr (gblas::narrow_element<T>) {
        return {};
      } else {
        return job.batch > 1 ? call{} : routine_call<T>(job, queue_);
      }
    });
  }

  call prepare(const conv_case& job) override {
    if (job.routine != "convgemm" || job.type != element_format::f32) return {};
    return [this, g = job.geometry](const arrays& data) {
      check(clblast::Convgemm<float>(
          clblast::KernelMode::kCrossCorrelation, size(g.channels), size(g.height), size(g.width),
          size(g.filter_height), size(g.filter_width), size(g.pad_height), size(g.pad_width),
          size(g.stride_height), size(g.stride_width), 1, 1, size(g.filters), size(g.batch),
          opencl_buffer_of(data[0]), 0, opencl_buffer_of(data[1]), 0, opencl_buffer_of(data[2]), 0, &queue_));
    };
  }

 private:
  queue_backend& device_;
  cl_command_queue queue_;
};

}  // namespace

std::unique_ptr<library> make_clblast(queue_backend& device) {
  return std::make_unique<clblast_library>(device);
}

}  // namespace bench
