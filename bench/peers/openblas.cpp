#include <cblas.h>

#include <cstring>
#include <new>

#include "common/library.hpp"

namespace bench {
namespace {

class host_backend final : public backend {
 public:
  void wait() override {}

 private:
  static constexpr std::align_val_t alignment{128};

  array allocate(std::size_t bytes) override {
    return {operator new(bytes, alignment), [](void* memory) { operator delete(memory, alignment); }};
  }
  void write(void* to, std::span<const std::byte> bytes) override {
    std::memcpy(to, bytes.data(), bytes.size());
  }
  void repeat(void* memory, std::size_t position, std::size_t bytes) override {
    std::memcpy(static_cast<std::byte*>(memory) + position, memory, bytes);
  }
  void read(void* from, std::size_t position, std::span<std::byte> bytes) override {
    std::memcpy(bytes.data(), static_cast<std::byte*>(from) + position, bytes.size());
  }
};

CBLAS_TRANSPOSE operation(char letter) {
  return letter == 'N' ? CblasNoTrans : letter == 'T' ? CblasTrans : CblasConjTrans;
}

/// CBLAS takes a real scalar by value and a complex one by address.
template <class T>
auto as_argument(const T& value) {
  if constexpr (gblas::complex_element<T>) {
    return &value;
  } else {
    return value;
  }
}

template <class T, class Function>
call gemm_by(Function function, const gemm_case& product) {
  return [function, product, a = product.a(), b = product.b(), c = product.c()](const arrays& data) {
    const T one{1};
    const T zero{0};
    for (int64_t item = 0; item < product.batch; ++item) {
      const auto at = [&](std::size_t index, const stored_matrix& matrix) {
        return static_cast<T*>(data[index].get()) + product.offset + item * matrix.step();
      };
      function(product.layout == gblas::layout::col_major ? CblasColMajor : CblasRowMajor,
               operation(a.operation), operation(b.operation), narrow(product.m), narrow(product.n),
               narrow(product.k), as_argument(one), at(0, a), narrow(a.shape.ld), at(1, b),
               narrow(b.shape.ld), as_argument(zero), at(2, c), narrow(c.shape.ld));
    }
  };
}

class openblas_library final : public library {
 public:
  std::string version() override {
    return gblas::detail::text(openblas_get_config(), " on ", openblas_get_num_threads(), " threads");
  }
  backend& memory() override { return memory_; }

  call prepare(const gemm_case& product) override {
    if (product.has_epilogue) return {};
    switch (product.type) {
      case element_format::f32:
        return gemm_by<float>(cblas_sgemm, product);
      case element_format::f64:
        return gemm_by<double>(cblas_dgemm, product);
      case element_format::c32:
        return gemm_by<std::complex<float>>(cblas_cgemm, product);
      case element_format::c64:
        return gemm_by<std::complex<double>>(cblas_zgemm, product);
      default:
        return {};
    }
  }

  call prepare(const blas_case& /*job*/) override { return {}; }

 private:
  host_backend memory_;
};

}  // namespace

std::unique_ptr<library> make_openblas() { return std::make_unique<openblas_library>(); }

}  // namespace bench
