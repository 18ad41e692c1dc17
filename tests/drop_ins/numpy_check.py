#!/usr/bin/env python3
"""Runs an unmodified NumPy with drop-ins preloaded, and checks its results and where its calls went.

The arguments are the folders of the drop-ins and of the reference LAPACK: OpenBLAS's calls no other BLAS.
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
FACTOR = """
import numpy
random = numpy.random.default_rng(1)
a, b = random.standard_normal((2, {side}, {side}))
definite = numpy.tril(a) + numpy.tril(a, -1).T + 2 * {side} * numpy.eye({side})
def check(found, expected):
    assert abs(found - expected).max() < 1e-9 * abs(expected).max()
x = b[0]
check(numpy.einsum("ij,j", a, numpy.linalg.solve(a, x)), x)
low = numpy.linalg.cholesky(definite)
check(numpy.einsum("ij,j", low, numpy.einsum("ji,j", low, x)), numpy.einsum("ij,j", definite, x))
q, r = numpy.linalg.qr(a)
check(numpy.einsum("ij,j", q, numpy.einsum("ij,j", r, x)), numpy.einsum("ij,j", a, x))
a[:, -2] = 0
for refuses in (lambda: numpy.linalg.solve(a, x), lambda: numpy.linalg.cholesky(a)):
    try:
        refuses()
    except numpy.linalg.LinAlgError:
        continue
    raise SystemExit("there was no error")
"""


def calls(program, libraries=("BLAS",), **settings):
    """How many calls of the first library went to the device, and how many to the host."""
    paths = [f"{sys.argv[1]}/libgblas_{name.lower()}.so" for name in libraries]
    settings |= {"LD_PRELOAD": " ".join(paths), "GBLAS_LOG": "1"}
    done = subprocess.run(
        [sys.executable, "-c", program],
        env=os.environ | settings,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stderr[-3000:]
    counts = re.search(libraries[0] + r" calls: (\d+) on the device, (\d+) forwarded", done.stderr)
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
assert calls(FACTOR.format(side=1100), ["LAPACK"])[:2] == (5, 0)
assert calls(FACTOR.format(side=20), ["LAPACK"])[:2] == (0, 5)
both = calls(FACTOR.format(side=150), ["LAPACK", "BLAS"], GBLAS_OFFLOAD="always", LD_LIBRARY_PATH=sys.argv[2])
assert both[:2] == (5, 0) and re.search(r"BLAS calls: [1-9]\d* on the device, 0 forwarded", both[2])
