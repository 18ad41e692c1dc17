#include "../library.hpp"

// After gblas, which chooses the OpenCL version.
#include <clblast.h>
#include <clblast_c.h>

namespace bench {
namespace {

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

class clblast_library final : public library {
 public:
  explicit clblast_library(opencl_backend& device)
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
        return [this, product](const arrays& data) { gemm<T>(product, data); };
      }
    });
  }

 private:
  template <class T>
  void gemm(const gemm_case& product, const arrays& data) {
    const auto layout =
        product.layout == gblas::layout::col_major ? clblast::Layout::kColMajor : clblast::Layout::kRowMajor;
    const stored_matrix a = product.a();
    const stored_matrix b = product.b();
    const stored_matrix c = product.c();
    const std::size_t offset = size(product.offset);
    if (product.batch == 1) {
      return check(clblast::Gemm(layout, operation(a.operation), operation(b.operation), size(product.m),
                                 size(product.n), size(product.k), T{1}, buffer_of(data[0]), offset,
                                 size(a.shape.ld), buffer_of(data[1]), offset, size(b.shape.ld), T{0},
                                 buffer_of(data[2]), offset, size(c.shape.ld), &queue_));
    }
    check(clblast::GemmStridedBatched(layout, operation(a.operation), operation(b.operation), size(product.m),
                                      size(product.n), size(product.k), T{1}, buffer_of(data[0]), offset,
                                      size(a.shape.ld), size(a.step()), buffer_of(data[1]), offset,
                                      size(b.shape.ld), size(b.step()), T{0}, buffer_of(data[2]), offset,
                                      size(c.shape.ld), size(c.step()), size(product.batch), &queue_));
  }

  opencl_backend& device_;
  cl_command_queue queue_;
};

}  // namespace

std::unique_ptr<library> make_clblast(opencl_backend& device) {
  return std::make_unique<clblast_library>(device);
}

}  // namespace bench
