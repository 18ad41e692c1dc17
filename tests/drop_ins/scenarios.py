"""Runs a script's functions in processes of their own: a drop-in reads its variables only once.

A script's arguments are the folder of the drop-ins and that of the system's libraries.
"""

import ctypes
import os
import re
import subprocess
import sys
from pathlib import Path

LIBRARIES, SYSTEM = (Path(argument).absolute() for argument in sys.argv[1:3])
DROP_IN = LIBRARIES / "libgblas_blas.so"
REFERENCE = SYSTEM / "blas/libblas.so.3"


def reference_blas():
    return ctypes.CDLL(REFERENCE, os.RTLD_LOCAL | os.RTLD_DEEPBIND)


def run(scenario, *arguments, **settings):
    """Returns what it wrote to standard error."""
    print(scenario.__name__, *arguments, settings, flush=True)
    done = subprocess.run(
        [sys.executable, "-B", *sys.argv, scenario.__name__, *arguments],
        env=os.environ | {"GBLAS_LOG": "1"} | {name: str(value) for name, value in settings.items()},
        stderr=subprocess.PIPE,
        text=True,
        check=False,
    )
    assert done.returncode == 0, f"it exited with {done.returncode}\n{done.stderr[-3000:]}"
    return done.stderr


def call_counts(log, library="BLAS"):
    """How many calls went to the device, and how many to the host."""
    return tuple(map(int, re.search(library + r" calls: (\d+) on the device, (\d+) forwarded", log).groups()))


def start(main, functions):
    if len(sys.argv) > 3:
        functions[sys.argv[3]](*sys.argv[4:])
    elif REFERENCE.exists():
        main()
    else:
        print("SKIPPED: the reference BLAS is not installed")
