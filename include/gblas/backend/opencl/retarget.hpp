#pragma once

#include <algorithm>
#include <cstdio>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "gblas/backend/opencl/program.hpp"

// NVIDIA's OpenCL compiler targets sm_90, where wgmma and a few other instructions are refused, and no option
// changes that. But its program "binary" is PTX text. So a kernel writes those instructions as PTX comments
// that start with
// "//@ ", and is built twice: from source, and then from its own PTX with the target sm_90a and the markers
// removed. The first program computes nonsense and never leaves this file. None of this is documented, so
// every kernel built this way stands behind drivers/gemm/self_check.hpp.

namespace gblas::detail {

/// Returns how many it replaced.
inline int replace_all(std::string& text, std::string_view old, std::string_view fresh) {
  std::string result;
  std::size_t done = 0;
  int count = 0;
  for (std::size_t found = 0; (found = text.find(old, done)) != std::string::npos;
       done = found + old.size(), ++count) {
    result.append(text, done, found - done).append(fresh);
  }
  text = result.append(text, done);
  return count;
}

inline std::string retarget(std::string ptx) {
  replace_all(ptx, ".target sm_90a", ".target sm_90");
  // setmaxnreg needs to know how many registers a work-item starts with, which one group for each unit
  // settles.
  const bool is_as_expected = replace_all(ptx, ".target sm_90", ".target sm_90a") == 1 &&
                              replace_all(ptx, "//@ ", "") > 0 &&
                              replace_all(ptx, ".reqntid", ".minnctapersm 1\n.reqntid") > 0;
  if (!is_as_expected)
    throw build_error("the driver's binary is not the PTX for sm_90 that can be retargeted",
                      ptx.substr(0, 200));
  // Older assemblers read the strides of tensormap.replace in other units, and say nothing.
  const std::size_t version = ptx.find(".version ");
  int major = 0;
  int minor = 0;
  // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): the count is tested
  if (version == std::string::npos || std::sscanf(&ptx[version], ".version %d.%d", &major, &minor) != 2 ||
      std::pair{major, minor} < std::pair{8, 6})
    throw build_error(text("the driver's PTX is version ", major, ".", minor, ", and wgmma needs 8.6"), "");
  return ptx;
}

/// The kernel's PTX, retargeted if it needs that.
inline std::string ptx_of(cl_context context, cl_device_id device, const kernel_variant& variant) {
  // The option leaves the PTX as it is, and shortens its assembly, whose result is thrown away.
  const std::string ptx = binary_of(build_from_source(context, device, variant, " -cl-nv-opt-level=1"));
  return variant.source->needs_retargeting ? retarget(ptx) : ptx;
}

}  // namespace gblas::detail
