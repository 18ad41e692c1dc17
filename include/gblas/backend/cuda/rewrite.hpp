#pragma once

// NVIDIA's OpenCL compiler makes PTX, which the CUDA driver runs after a few changes. That is not documented,
// so backend/cuda/self_check.hpp tries it before any queue is made.

#include <string>

#include "gblas/backend/opencl/retarget.hpp"

namespace gblas::detail {

/// OpenCL's driver passes a launch's first group in %envreg0 to 2, its offset in 3 to 5, and its number of
/// groups in 6 to 8. CUDA's leaves them unset.
inline std::string without_environment_registers(std::string_view ptx) {
  constexpr std::string_view name = "%envreg";
  constexpr const char* meanings[]{"0", "0", "0", "0", "0", "0", "%nctaid.x", "%nctaid.y", "%nctaid.z"};
  std::string result;
  for (std::size_t found = 0; (found = ptx.find(name)) != std::string_view::npos;) {
    result += ptx.substr(0, found);
    ptx.remove_prefix(found + name.size());
    const std::string_view digits = ptx.substr(0, ptx.find_first_not_of("0123456789"));
    if (digits.size() != 1 || digits[0] == '9')
      throw build_error(text("the PTX reads ", name, digits, ", whose value under CUDA is not known"), "");
    result += meanings[digits[0] - '0'];
    ptx.remove_prefix(1);
  }
  return result += ptx;
}

/// Where the list of parameters ends, or the body starts, of the first kernel from `from` on.
inline std::size_t after_entry(const std::string& ptx, char bracket, std::size_t from = 0) {
  const std::size_t at = ptx.find(bracket, ptx.find(".entry ", from));
  if (at == std::string::npos) throw build_error("the PTX has a kernel without a body", "");
  return at;
}

/// Lets the kernel be launched while the one before it on the stream still runs: it first waits for that
/// one's end, unless it has a wait of its own. No memory is then constant throughout its life, as
/// ld.global.nc would need.
inline void allow_overlap(std::string& ptx) {
  if (ptx.find("griddepcontrol.wait") == std::string::npos) {
    // A user's source may hold several kernels.
    for (std::size_t at = 0; (at = ptx.find(".entry ", at)) != std::string::npos; ++at)
      ptx.insert(after_entry(ptx, '{', at) + 1, "\ngriddepcontrol.wait;");
  }
  replace_all(ptx, "ld.global.nc.", "ld.global.");
}

inline constexpr unsigned most_tensor_maps = 2;

/// OpenCL C cannot declare a parameter whose address is that of the launch's own copy.
inline void declare_tensor_maps(std::string& ptx) {
  if (ptx.find(" tensor_maps;") != std::string::npos)
    ptx.insert(after_entry(ptx, ')'),
               text(", .param .align 64 .b8 tensor_maps[", 128 * most_tensor_maps, "]\n"));
}

/// From this compute capability on, launches can overlap.
inline constexpr int overlap_capability = 90;

/// `ptx` is an OpenCL program's binary, retargeted if its kernel needs that.
inline std::string ptx_for_cuda(std::string_view ptx, int capability) {
  if (ptx.find(".entry ") == std::string_view::npos)
    throw build_error("the OpenCL compiler's binary is not the PTX of a kernel", "");
  std::string result = without_environment_registers(ptx.substr(0, ptx.find('\0')));
  // Only this target takes the large local arrays that OpenCL allows on Hopper.
  if (capability == 90 && result.find(".target sm_90a") == std::string::npos)
    replace_all(result, ".target sm_90", ".target sm_90a");
  declare_tensor_maps(result);
  if (capability >= overlap_capability) allow_overlap(result);
  return result;
}

}  // namespace gblas::detail
