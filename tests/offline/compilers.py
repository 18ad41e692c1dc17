"""Compiles OpenCL C for AMD's and Intel's GPUs, and reads what the kernel takes of them."""

import re
import subprocess
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

INSTALLED = Path(__file__).resolve().parents[2] / "build/offline"
CLANG = "clang-19"
OCLOC = INSTALLED / "intel/ocloc"
DEVICE_LIBRARIES = INSTALLED / "rocm/lib/amdgcn/bitcode"

MATRIX_INSTRUCTIONS = {"gemm_amd_wmma": "v_wmma_", "gemm_amd_mfma": "v_mfma_", "gemm_intel_xmx": "dpas"}


class CompileError(Exception):
    pass


@dataclass
class Usage:
    # Of a work-item on AMD's GPUs. On Intel's, those that the hardware thread is given.
    registers: int
    # Private data in memory, whether the register allocator put it there or an array never left it.
    spilled_bytes: int
    # The work-items of a wavefront or a hardware thread.
    width: int
    # As many of those as the registers let a SIMD or a vector engine hold. AMD adds local memory's limit.
    occupancy: int
    matrix_instructions: list[str]


def run(*command: str | Path, folder: str | None = None) -> str:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode != 0:
        raise CompileError(done.stdout + done.stderr)
    return done.stdout


def is_amd(target: str) -> bool:
    return target.startswith("gfx")


@cache
def version(of_amd: bool) -> str:
    if of_amd:
        libraries = next((INSTALLED / "rocm/conda-meta").glob("rocm-device-libs-*.json")).stem
        return f"{run(CLANG, '--version').splitlines()[0]}, {libraries}"
    compiler = max((INSTALLED / "intel/usr/lib/x86_64-linux-gnu").glob("libigc.so.*")).name
    return f"ocloc {run(OCLOC, '--version').strip()}, IGC {compiler.removeprefix('libigc.so.')}"


def figure(name: str, text: str) -> int:
    found = re.search(rf"\b{name}:\s*(\d+)", text)
    if not found:
        raise CompileError(f"the compiler's output has no {name}")
    return int(found[1])


def matrix_instructions_in(listing: str) -> list[str]:
    return [name for name in MATRIX_INSTRUCTIONS.values() if re.search(rf"^\s+{name}", listing, re.MULTILINE)]


def compile_for_amd(source: Path, options: str, target: str) -> Usage:
    listing = run(
        *f"{CLANG} -x cl -O3 -target amdgcn-amd-amdhsa -mcpu={target} -S -o - {options}".split(),
        f"--rocm-device-lib-path={DEVICE_LIBRARIES}",
        source,
    )
    kernel = listing.rpartition("; Kernel info:")[2]
    return Usage(
        registers=figure("NumVGPRsForWavesPerEU", kernel),
        spilled_bytes=figure("ScratchSize", kernel),
        width=figure("wavefront_size", kernel),
        occupancy=figure("Occupancy", kernel),
        matrix_instructions=matrix_instructions_in(listing),
    )


def compile_for_intel(source: Path, options: str, target: str) -> Usage:
    with tempfile.TemporaryDirectory() as folder:
        build = f"compile -device {target} -output kernel -output_no_suffix".split()
        run(OCLOC, *build, "-file", source.resolve(), "-options", options, folder=folder)
        run(OCLOC, *"disasm -file kernel.bin -dump parts".split(), folder=folder)
        facts = Path(folder, "parts/.ze_info").read_text()
        listing = "".join(part.read_text() for part in Path(folder, "parts").glob(".text.*.asm"))
    # The sizes are left out where they are 0.
    in_memory = re.findall(r"\b(?:spill|private)_size:\s*(\d+)", facts)
    return Usage(
        registers=figure("grf_count", facts),
        spilled_bytes=sum(map(int, in_memory)),
        width=figure("simd_size", facts),
        occupancy=figure("eu_thread_count", facts),
        matrix_instructions=matrix_instructions_in(listing),
    )


def compile_for(source: Path, options: str, target: str) -> Usage:
    return (compile_for_amd if is_amd(target) else compile_for_intel)(source, options, target)
