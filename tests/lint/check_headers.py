#!/usr/bin/env python3
"""Compiles each header alone, with the compiler and flags that are its arguments.

Most of that would be parsing the same headers again, so each starts from the largest precompiled one that it
includes anyway. That hides no missing include: those are checked alone too.
"""

import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

INCLUDE = Path(__file__).resolve().parents[2] / "include"
PRECOMPILED = [
    "gblas/drivers/gemm/gemm.hpp",
    "gblas/runtime/graph.hpp",
    "gblas/runtime/queue.hpp",
    "gblas/runtime/queue_state.hpp",
    "gblas/backend/opencl/api.hpp",
    "gblas/core/element.hpp",
]


@cache
def included_by(header: str) -> frozenset[str]:
    direct = re.findall(r'^#include "(gblas/.*\.hpp)"', (INCLUDE / header).read_text(), re.MULTILINE)
    return frozenset(direct).union(*map(included_by, direct))


def includer_of(header: str, folder: str) -> Path:
    """`#pragma once` is an error in a main file."""
    return Path(folder, header.replace("/", "_"))


def compiles(header: str, folder: str) -> bool:
    includer = includer_of(header, folder)
    includer.write_text(f"#include <{header}>\n")
    if header in PRECOMPILED:
        flags = ["-o", f"{includer}.gch", "-x", "c++-header"]
    else:
        starts = [
            f"-include{includer_of(start, folder)}" for start in PRECOMPILED if start in included_by(header)
        ]
        flags = [*starts[:1], "-fsyntax-only", "-x", "c++"]
    if subprocess.run([*sys.argv[1:], f"-I{INCLUDE}", *flags, includer]).returncode == 0:
        return True
    print(f"FAILED: {header} does not compile alone.", file=sys.stderr)
    return False


def main() -> int:
    names = (path.relative_to(INCLUDE).as_posix() for path in INCLUDE.rglob("*.hpp"))
    others = sorted(name for name in names if "/compat/" not in name and name not in PRECOMPILED)
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(os.cpu_count()) as pool:
        for headers in (PRECOMPILED, others):
            if not all(list(pool.map(lambda header: compiles(header, folder), headers))):
                return 1
    print(f"{len(PRECOMPILED) + len(others)} headers compile alone.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
