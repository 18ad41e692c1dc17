#pragma once

#include <filesystem>
#include <random>
#include <string>

#include "gblas/core/environment.hpp"
#include "gblas/core/error.hpp"

namespace bench {

/// Points gblas and the drivers of NVIDIA, AMD, Intel, Mesa and PoCL at a new folder, which it removes again.
/// The user's own caches stay as they are. It must be made before any driver starts.
class empty_caches {
 public:
  empty_caches() {
    if (!std::filesystem::create_directory(folder_)) gblas::detail::fail(folder_.string(), " exists already");
    std::filesystem::permissions(folder_, std::filesystem::perms::owner_all);
    for (const char* variable : {"GBLAS_CACHE_DIR", "CUDA_CACHE_PATH", "AMD_COMGR_CACHE_DIR", "NEO_CACHE_DIR",
                                 "MESA_SHADER_CACHE_DIR", "POCL_CACHE_DIR"})
      gblas::detail::set_environment(variable, (folder_ / variable).string());
  }
  empty_caches(const empty_caches&) = delete;
  empty_caches& operator=(const empty_caches&) = delete;
  ~empty_caches() {
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
  }

 private:
  std::filesystem::path folder_ =
      std::filesystem::temp_directory_path() / gblas::detail::text("gblas_bench_", std::random_device{}());
};

}  // namespace bench
