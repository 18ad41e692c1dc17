#pragma once

#include "gblas/kernels/common/elements.hpp"

namespace gblas::detail {

GBLAS_SHARED_STRUCT(offsets_key, { int offset_bytes = 0; });

GBLAS_SHARED_STRUCT(offsets_job, {
  i64 first = 0;
  i64 stride = 0;
  i64 count = 0;
  i64 place_in_lists = 0;
});

inline constexpr int offsets_group_size = 8;

namespace kernels {

/// Puts a batch's offsets from the user's vector among a call's lists, where all other kernels look for them.
inline constexpr std::string_view gather_offsets = GBLAS_FRAGMENT("common/offsets.hpp") R"(
#if OFFSET_BYTES == 4
typedef int given_offset;
#else
typedef long given_offset;
#endif

KERNEL(8) gather_offsets(const offsets_job job, __global const given_offset* offsets, __global long* lists) {
  const long item = get_global_id(0);
  if (item < job.count) lists[job.place_in_lists + item] = offsets[job.first + item * job.stride];
}
)"sv;

inline constexpr fragment gather_offsets_code[]{prelude, shared<offsets_job>, gather_offsets};
inline constexpr kernel<offsets_key> gather_offsets_kernel{"gather_offsets", gather_offsets_code};

}  // namespace kernels
}  // namespace gblas::detail
