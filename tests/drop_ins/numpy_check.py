#!/usr/bin/env python3
"""Runs an unmodified NumPy with libgblas_blas preloaded, and checks its results and where its calls went.

The arguments are the library, and the folder of the reference LAPACK: OpenBLAS's never calls another BLAS.
"""

import importlib.util
import os
import re
import subprocess
import sys

# einsum does not call the BLAS.
MULTIPLY = """
import numpy
random = numpy.random.default_rng(1)
for kind in (numpy.float32, numpy.float64, numpy.complex128):
    a, b = random.integers(-3, 4, (2, {side}, {side})).astype(kind)
    x = random.integers(-3, 4, {side})
    expected = numpy.einsum("ij,j", a, numpy.einsum("ji,j", b, x))
    assert (numpy.einsum("ij,j", a @ b.T, x) == expected).all()
"""
SOLVE = """
import numpy
a = numpy.random.default_rng(1).standard_normal((300, 300))
x = numpy.linalg.solve(a, numpy.einsum("ij->i", a))
assert abs(x - 1).max() < 1e-9
"""


def calls(program, **settings):
    """How many calls went to the device, and how many to the host."""
    settings |= {"LD_PRELOAD": sys.argv[1], "GBLAS_LOG": "1"}
    done = subprocess.run(
        [sys.executable, "-c", program],
        env=os.environ | settings,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stderr[-3000:]
    counts = re.search(r"BLAS calls: (\d+) on the device, (\d+) forwarded", done.stderr)
    print(counts[0])
    return int(counts[1]), int(counts[2]), done.stderr


if importlib.util.find_spec("numpy") is None or not os.path.exists(sys.argv[2]):
    print("SKIPPED: NumPy or the reference LAPACK is not installed")
    sys.exit()
idle = calls(MULTIPLY.format(side=1) + "numpy.ones((2, 2)) @ numpy.ones((2, 2))")[1]
on_device, forwarded, _ = calls(MULTIPLY.format(side=1500))
assert on_device == 3 and forwarded <= idle
on_device, forwarded, _ = calls(MULTIPLY.format(side=20))
assert on_device == 0 and forwarded >= 3
on_device, forwarded, _ = calls(SOLVE, GBLAS_OFFLOAD="always", LD_LIBRARY_PATH=sys.argv[2])
assert on_device > 100 and forwarded == 0
on_device, forwarded, log = calls(MULTIPLY.format(side=20), GBLAS_OFFLOAD="always", GBLAS_DEVICE="abacus")
assert on_device == 0 and forwarded >= 3 and "matches no device" in log and "the host's BLAS takes" in log
