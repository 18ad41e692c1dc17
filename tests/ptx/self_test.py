#!/usr/bin/env python3
"""Shows that check.py finds a spill in the main loop, and only there; and PTX that CUDA cannot run."""

import tempfile
import unittest
from pathlib import Path

from check import Settings, Verdict, check, fault_under_cuda
from machine_code import illegal_copies, main_loop, stack_accesses

# `table` is indexed by a variable, so it lies on the stack, but the loop does not touch it.
KERNEL = """
__kernel __attribute__((reqd_work_group_size(32, 1, 1))) void gemm_probe(__global float* x, int depth) {
  float table[8];
  float sums[64] = {0};
  for (int i = 0; i < 8; ++i) table[i] = x[i];
  x += get_local_id(0);
  _Pragma("unroll 1") for (int k = 0; k < DEPTH; ++k) {
    _Pragma("unroll") for (int i = 0; i < 64; ++i) sums[i] += x[16 * k + i / 8] * x[16 * k + 8 + i % 8];
  }
  _Pragma("unroll") for (int i = 0; i < 64; ++i) x[i] = sums[i] + table[depth % 8];
}
"""

# As in gemm_wgmma: a loop over tiles, whose epilogue spills, around one whose waiting lies past the exit.
TILES = """
MOV R0, RZ
.L_tile:
STL [R1], R2
.L_step:
@!P0 BRA `(.L_wait)
.L_ready:
HGMMA.64x8x16.F32 R4, gdesc[UR4], R4
@P1 BRA `(.L_step)
LDL R2, [R1]
FFMA R4, R2, R4, R4
FFMA R5, R2, R5, R5
@P2 BRA `(.L_tile)
EXIT
.L_wait:
NOP
@!P0 BRA `(.L_wait)
BRA `(.L_ready)
"""

RANGE_KERNEL = """
__kernel void range_probe(__global size_t* x) { x[get_global_id(0)] = get_num_groups(0); }
"""


def verdict_with(options: str) -> Verdict:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "probe.sm_90.cl")
        file.write_text(f"// {options}{KERNEL}")
        return check(file, Settings(force_limits=True))


def spills_in(code: str) -> list[str]:
    lines = [line if line.endswith(":") else f"/*0000*/ {line} ;" for line in code.strip().splitlines()]
    return stack_accesses(main_loop("\n".join(lines)))


class Detector(unittest.TestCase):
    def expect(self, options: str, passes: bool, words: str) -> None:
        verdict = verdict_with(options)
        self.assertIn(words, verdict.words)
        self.assertEqual(verdict.passes, passes)

    def test_stack_outside_the_loop_passes(self) -> None:
        self.expect("-DDEPTH=depth", True, "the main loop has no spills")

    def test_too_few_registers_fail(self) -> None:
        self.expect("-DDEPTH=depth -cl-nv-maxrregcount=48", False, "the main loop spills")

    def test_missing_loop_fails(self) -> None:
        self.expect("-DDEPTH=1", False, "no main loop")

    def test_odd_descriptor_is_illegal(self) -> None:
        listing = "LDGSTS.E [R1], desc[UR10][R2.64] ;\n@P3 LDGSTS.E [R1+UR0], desc[UR1][R2.64];"
        self.assertEqual(illegal_copies(listing), ["LDGSTS.E [R1+UR0], desc[UR1][R2.64]"])

    def test_outer_loop_may_spill(self) -> None:
        self.assertEqual(spills_in(TILES), [])

    def test_rare_path_belongs_to_its_loop(self) -> None:
        self.assertEqual(spills_in(TILES.replace("NOP", "@P3 LDL.64 R2, [R1]")), ["@P3 LDL.64 R2, [R1]"])


class Rewriting(unittest.TestCase):
    def test_compiled_kernels_need_it(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "probe.cuda.sm_90.cl")
            file.write_text(f"//{RANGE_KERNEL}")
            verdict = check(file, Settings())
            compiled = file.with_suffix(".ptx").read_text()
        self.assertTrue(verdict.passes, verdict.words)
        for register in ("%envreg0", "%envreg3", "%envreg6"):
            self.assertIn(register, compiled)
        self.assertIn("CUDA does not set", fault_under_cuda(compiled) or "")

    def test_constant_loads_fail_only_with_overlap(self) -> None:
        load = "ld.global.cs.nc.f32 %f1, [%rd1];"
        self.assertIsNone(fault_under_cuda(load))
        self.assertIn("not constant", fault_under_cuda(f"griddepcontrol.wait;\n{load}") or "")


if __name__ == "__main__":
    unittest.main()
