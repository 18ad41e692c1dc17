#pragma once

#include "gblas/drivers/common/meeting.hpp"
#include "gblas/drivers/matvec/plan.hpp"
#include "gblas/drivers/matvec/plan_rows_and_tiles.hpp"
#include "gblas/kernels/matvec/lines.hpp"
#include "gblas/kernels/matvec/serial.hpp"
#include "gblas/kernels/matvec/symmetric.hpp"
#include "gblas/kernels/matvec/whole_rows.hpp"

namespace gblas::detail {

/// The family's kernels. None depends on a call's sizes, structure or alignment.
struct matvec_variants {
  element_format format;
  const streaming_parameters& tuned;
  const device_facts& device;
  bool is_fused = false;

  [[nodiscard]] kernel_variant lines(bool sums_down, int group_size) const {
    if (tuned.is_serial == 0)
      return kernels::matvec_lines_kernel.with({format, group_size}, key(tuned.matvec_loads));
    return kernels::matvec_serial_kernel.with({format, 1}, {.is_fused = is_fused},
                                              {sums_down, serial_block(sums_down, facts_of(format))});
  }

  [[nodiscard]] kernel_variant symmetric(const symmetric_tile& tile) const {
    return kernels::matvec_symmetric_kernel.with({format, tuned.group_size}, key(tuned.symmetric_loads),
                                                 {tile.side, tile.lanes});
  }

  [[nodiscard]] kernel_variant whole_rows(bool is_plain) const {
    const int loads = std::max(tuned.matvec_loads / (facts_of(format).bytes > 4 ? 1 : 2), 1);
    return kernels::matvec_whole_rows_kernel.with({format, tuned.group_size},
                                                  {loads, meeting_of(device), 0, is_fused}, {is_plain});
  }

  [[nodiscard]] kernel_variant finish() const {
    return kernels::matvec_finish_kernel.with({format, tuned.group_size}, {.is_fused = is_fused});
  }

 private:
  [[nodiscard]] matvec_key key(int loads) const {
    const meeting way = meeting_of(device);
    return {loads, way, way == meeting::ptx_meeting && device.compute_capability == 90, is_fused};
  }
};

}  // namespace gblas::detail
