#!/usr/bin/env python3
"""Compiles the kernels in a folder from offline_variants, and prints their registers, spills and occupancy.

It fails if a kernel does not compile, if one of gemm's or matvec's spills, or if a main loop for matrix units
lacks their instruction.
"""

import argparse
import hashlib
import json
import os
import re
import sys
from collections import defaultdict
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path

import compilers
from compilers import MATRIX_INSTRUCTIONS, CompileError, Usage

CACHE = compilers.INSTALLED / "cache"
ROW = "{:<8}{:<22}{:<6}{:>8}{:>11}{:>15}{:>8}{:>11}"


@dataclass(frozen=True)
class Kernel:
    device: str
    target: str
    element: str
    name: str
    source: Path
    options: str

    def __str__(self) -> str:
        return f"{self.device} {self.name} {self.element} {self.options}"


def listed_kernels(folder: Path) -> list[Kernel]:
    rows = (line.split("\t") for line in (folder / "kernels.tsv").read_text().splitlines())
    return [Kernel(row[0], row[1], row[2], row[3], folder / row[4], row[5]) for row in rows]


def usage_of(kernel: Kernel) -> Usage:
    """From the cache, if the same tools have compiled the same kernel."""
    tools = compilers.version(compilers.is_amd(kernel.target)), Path(compilers.__file__).read_text()
    key = repr((tools, kernel.target, kernel.options, kernel.source.read_text()))
    known = CACHE / hashlib.sha256(key.encode()).hexdigest()
    if known.exists():
        return Usage(**json.loads(known.read_text()))
    usage = compilers.compile_for(kernel.source, kernel.options, kernel.target)
    CACHE.mkdir(exist_ok=True)
    unfinished = known.with_suffix(f".{os.getpid()}.{kernel.device}.{kernel.element}")
    unfinished.write_text(json.dumps(asdict(usage)))
    unfinished.replace(known)
    return usage


def judge(kernel: Kernel) -> tuple[Usage | None, str]:
    """What the kernel takes, and what is wrong with it, if anything."""
    try:
        usage = usage_of(kernel)
    except CompileError as error:
        return None, f"it does not compile: {str(error).rstrip()}"
    if usage.spilled_bytes > 0 and kernel.name.startswith(("gemm", "matvec")):
        return usage, f"it spills {usage.spilled_bytes} bytes"
    instruction = MATRIX_INSTRUCTIONS.get(kernel.name)
    if instruction and instruction not in usage.matrix_instructions:
        return usage, f"its disassembly has no {instruction}"
    return usage, ""


def span(figures: Iterable[int]) -> str:
    return "-".join(map(str, sorted({min(found := list(figures)), max(found)})))


def print_table(usages: dict[tuple[str, str, str], list[Usage]]) -> None:
    print(ROW.format(*"device kernel type variants registers".split(), "spilled bytes", "width", "occupancy"))
    for heads, group in usages.items():
        columns = zip(
            *((use.registers, use.spilled_bytes, use.width, use.occupancy) for use in group), strict=True
        )
        print(ROW.format(*heads, len(group), *map(span, columns)))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", default="", help='a pattern to find in "DEVICE KERNEL TYPE OPTIONS"')
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--verbose", action="store_true", help="also describe each variant")
    flags = parser.parse_args()
    for needed in (flags.folder / "kernels.tsv", compilers.OCLOC, compilers.DEVICE_LIBRARIES):
        if not needed.exists():
            parser.error(f"there is no {needed}, which ./run offline makes")
    listed = listed_kernels(flags.folder)
    if missing := {"gemm_tiled", *MATRIX_INSTRUCTIONS} - {kernel.name for kernel in listed}:
        print(f"No device asked for {' or '.join(sorted(missing))}.", file=sys.stderr)
        return 1
    kernels = [kernel for kernel in listed if re.search(flags.only, str(kernel))]
    if not kernels:
        print("There is no kernel to compile.", file=sys.stderr)
        return 1
    usages: dict[tuple[str, str, str], list[Usage]] = defaultdict(list)
    failures = 0
    with ThreadPoolExecutor(flags.jobs) as pool:
        for kernel, (usage, fault) in zip(kernels, pool.map(judge, kernels), strict=True):
            if usage:
                usages[kernel.device, kernel.name, kernel.element].append(usage)
            if fault:
                failures += 1
                print(f"FAILED: {kernel}\n  {fault}", flush=True)
            elif flags.verbose:
                print(f"{kernel}\n  {usage}", flush=True)
    print_table(usages)
    print(f"AMD: {compilers.version(True)}\nIntel: {compilers.version(False)}")
    print(
        "Arm's and Qualcomm's compilers are only in their drivers, so nothing is compiled for Mali or Adreno."
    )
    print(f"{failures} of {len(kernels)} kernels failed.")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
