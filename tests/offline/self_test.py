#!/usr/bin/env python3
"""Shows that check.py can fail: with each compiler, on kernels that have each of the faults it looks for."""

import sys
import tempfile
from pathlib import Path

from check import Kernel, judge

# COUNT values, all live around a loop.
SOURCE = """
__kernel __attribute__((reqd_work_group_size(256, 1, 1))) void test(__global float* cells, const int steps) {
  float held[COUNT];
  cells += get_global_id(0);
  _Pragma("unroll") for (int i = 0; i < COUNT; ++i) held[i] = cells[256 * i];
  for (int step = 0; step < steps; ++step) {
    _Pragma("unroll") for (int i = 0; i < COUNT; ++i) held[i] = held[i] * held[(i + 1) % COUNT] + 1;
  }
  _Pragma("unroll") for (int i = 0; i < COUNT; ++i) cells[256 * i] = held[i];
}
"""


def main() -> int:
    failures = 0
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "test.cl")
        source.write_text(SOURCE)
        for target, matrix_loop in [("gfx1100", "gemm_amd_wmma"), ("bmg", "gemm_intel_xmx")]:
            for name, count, expected in [
                ("gemm_tiled", "8", ""),
                ("gemm_tiled", "300", "it spills"),
                ("gemm_tiled", "none", "it does not compile"),
                (matrix_loop, "8", "its disassembly has no"),
            ]:
                _, fault = judge(Kernel("test", target, "f32", name, source, f"-DCOUNT={count}"))
                if not fault.startswith(expected) or bool(fault) != bool(expected):
                    failures += 1
                    print(f'{name} with {count} values on {target}: expected "{expected}", found "{fault}"')
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
