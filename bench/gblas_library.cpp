#include "library.hpp"

namespace bench {
namespace {

class gblas_library final : public library {
 public:
  explicit gblas_library(opencl_backend& device) : device_(device) {}

  std::string version() override {
    const gblas::detail::device_facts& facts = gblas::detail::state_of(device_.queue()).facts;
    return gblas::detail::text(GBLAS_VERSION " on ", facts.name, ", driver ", facts.driver);
  }
  backend& memory() override { return device_; }

  call prepare(const gemm_case& product) override { return product.on_gblas(device_.queue()); }

 private:
  opencl_backend& device_;
};

}  // namespace

std::unique_ptr<library> make_gblas(opencl_backend& device) {
  return std::make_unique<gblas_library>(device);
}

}  // namespace bench
