#include "common/library.hpp"
#include "ours/calls.hpp"

namespace bench {
namespace {

class gblas_library final : public library {
 public:
  gblas_library(queue_backend& device, const gblas::detail::streaming_parameters& shapes, gblas::math math,
                bool has_variants)
      : device_(device), shapes_(shapes), math_(math), has_variants_(has_variants) {}

  std::string version() override {
    const gblas::detail::device_facts& facts = gblas::detail::state_of(device_.queue()).facts;
    return gblas::detail::text(GBLAS_VERSION " on ", facts.name, ", driver ", facts.driver,
                               gblas::detail::is_on_cuda(device_.queue()) ? ", through CUDA" : "");
  }
  backend& memory() override { return device_; }

  call prepare(const gemm_case& product) override {
    gemm_case own = product;
    if (math_ != gblas::math::tf32) own.math = math_;
    return own.on_gblas(device_.queue());
  }

  call prepare(const blas_case& job) override {
    constexpr std::array levels{level1_on_gblas, level2_on_gblas, level3_on_gblas};
    return with_shapes(levels.at(static_cast<std::size_t>(job.routine.level - 1))(device_.queue(), job));
  }

  call prepare(const conv_case& job) override { return job.on_gblas(device_.queue()); }

  call prepare(const sparse_case& job) override { return with_shapes(job.on_gblas(device_.queue(), plan_)); }

 private:
  call with_shapes(call run) {
    // Variants take turns on the one queue.
    if (!run || !has_variants_) return run;
    return
        [this, &state = gblas::detail::state_of(device_.queue()), run = std::move(run)](const arrays& data) {
          state.streaming = shapes_;
          state.math = math_ == gblas::math::tf32 ? gblas::math::standard : math_;
          run(data);
        };
  }

  queue_backend& device_;
  gblas::detail::streaming_parameters shapes_;
  /// Only a gemm case that asks for tf32 has a check that allows for it.
  gblas::math math_;
  bool has_variants_;
  latest_plan plan_;
};

}  // namespace

std::unique_ptr<library> make_gblas(queue_backend& device, const gblas::detail::streaming_parameters& shapes,
                                    gblas::math math, bool has_variants) {
  return std::make_unique<gblas_library>(device, shapes, math, has_variants);
}

}  // namespace bench
