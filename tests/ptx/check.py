#!/usr/bin/env python3
"""Assembles NVIDIA kernels, and fails if a gemm kernel spills in its main loop or has an illegal copy.

Each is first rewritten by gblas's own code: for CUDA if the file's name has ".cuda.", else for OpenCL.

A FILE is OpenCL C from ptx_variants, or PTX, such as the driver's binary of a program. A first line that is
a comment of build options gives the macros and the register limit.
"""

import argparse
import re
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from machine_code import illegal_copies, main_loop, stack_accesses
from nvvm import CompileError, compile_to_ptx, run

BUILD = Path(__file__).resolve().parents[2] / "build"
CUDA = BUILD / "cuda/nvidia/cu13"
REWRITER = BUILD / "all/tests/ptx_variants"


@dataclass
class Settings:
    registers: int | None = None
    force_limits: bool = False
    cuda: Path = CUDA
    rewriter: Path = REWRITER


@dataclass
class Verdict:
    passes: bool
    words: str


def rewrite(ptx: str, is_for_cuda: bool, settings: Settings) -> str:
    target = re.search(r"\.target sm_(\d+)", ptx)
    if not target:
        raise CompileError("this is not PTX")
    ptx = run(settings.rewriter, "--rewrite", "cuda" if is_for_cuda else "opencl", target[1], given=ptx)
    # ptxas needs this target for the large local arrays that OpenCL's driver allows on Hopper.
    return ptx if is_for_cuda else re.sub(r"\.target sm_90\b", ".target sm_90a", ptx)


def fault_under_cuda(ptx: str) -> str | None:
    """What would assemble, and then compute nonsense."""
    if register := re.search(r"%envreg\d*", ptx):
        return f"{register[0]} is left, which CUDA does not set"
    if "griddepcontrol" in ptx and (load := re.search(r"\bld\.\S*\bnc\b\S*|\bldu\.\S*", ptx)):
        return f"{load[0]} is left, but an overlapped kernel's memory is not constant"
    return None


def judge(ptx: str, registers: int | None, settings: Settings) -> Verdict:
    tools = settings.cuda / "bin"
    # The driver passes its limit on as this option. There as here, ptxas ignores it for a kernel that states
    # its group's size, as all of ours do, whereas it obeys the directive.
    limit = [f"--maxrregcount={registers}"] if registers else []
    if registers and settings.force_limits:
        ptx = re.sub(r"\.entry [^{]*", rf"\g<0>.maxnreg {registers}\n", re.sub(r"\.maxnreg \d+", "", ptx))
    target = re.search(r"\.target (\w+)", ptx)
    kernels = re.findall(r"\.entry (\w+)", ptx)
    if not target or len(kernels) != 1:
        return Verdict(False, "this is not the PTX of one kernel")
    with tempfile.TemporaryDirectory() as folder:
        source, cubin = Path(folder, "kernel.ptx"), Path(folder, "kernel.cubin")
        source.write_text(ptx)
        log = run(tools / "ptxas", "--verbose", f"-arch={target[1]}", *limit, source, "-o", cubin)
        usage = ", ".join(re.findall(r"\d+ (?:registers|bytes stack frame|bytes spill loads)", log))
        has_stack = set(re.findall(r"(\d+) bytes stack frame", log)) != {"0"}
        has_policy = re.search(r"cp\.async\.c[ag]\S*cache_hint", ptx)
        # Else there is nothing to find, and nvdisasm takes longer than ptxas.
        if not kernels[0].startswith("gemm") or not (has_stack or has_policy):
            return Verdict(True, usage)
        listing = run(tools / "nvdisasm", "--print-code", "--no-dataflow", cubin)
    if illegal := illegal_copies(listing):
        return Verdict(False, f"the assembler made an illegal instruction: {illegal[0]}")
    loop = main_loop(listing)
    if not loop:
        return Verdict(False, f"no main loop was found ({usage})")
    spills = len(stack_accesses(loop))
    finding = f"spills: {spills} STL or LDL" if spills else "has no spills"
    return Verdict(not spills, f"the main loop {finding} in {len(loop)} instructions ({usage})")


def check(file: Path, settings: Settings) -> Verdict:
    text = file.read_text().rstrip("\0")  # The driver's binary may end with a zero.
    options = text.partition("\n")[0]
    macros = re.findall(r"(?<= )-D\S+", options)
    limit = re.search(r"-cl-nv-maxrregcount=(\d+)", options)
    registers = settings.registers or (int(limit[1]) if limit else None)
    try:
        if file.suffix == ".cl":
            text = compile_to_ptx(file, macros, file.stem.rpartition(".sm_")[2], settings.cuda)
            file.with_suffix(".ptx").write_text(f"{options}\n{text}")
        is_for_cuda = ".cuda" in file.suffixes
        text = rewrite(text, is_for_cuda, settings)
        fault = fault_under_cuda(text) if is_for_cuda else None
        verdict = Verdict(False, fault) if fault else judge(text, registers, settings)
    except CompileError as error:
        verdict = Verdict(False, str(error).rstrip())
    return Verdict(verdict.passes, f"{file}: {verdict.words}" + (f"\n  {options}" if macros else ""))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", metavar="FILE", nargs="+", type=Path)
    parser.add_argument("--registers", type=int, help="the register limit, in place of the first line's")
    parser.add_argument("--force-limits", action="store_true", help="make ptxas obey the register limit")
    parser.add_argument("--cuda", type=Path, default=CUDA, help="NVIDIA's tools, which ./run ptx installs")
    parser.add_argument("--rewriter", type=Path, default=REWRITER, help="the program ptx_variants")
    parser.add_argument("--verbose", action="store_true", help="also describe the kernels that pass")
    flags = parser.parse_args()
    for needed in [*flags.files, flags.cuda / "bin/ptxas", flags.rewriter]:
        if not needed.is_file():
            parser.error(f"there is no {needed}")
    settings = Settings(flags.registers, flags.force_limits, flags.cuda, flags.rewriter)
    failures = 0
    with ProcessPoolExecutor() as pool:
        for verdict in pool.map(partial(check, settings=settings), flags.files):
            failures += not verdict.passes
            if flags.verbose or not verdict.passes:
                print(verdict.words, flush=True)
    print(f"{failures} of {len(flags.files)} kernels failed.")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
