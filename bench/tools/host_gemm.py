#!/usr/bin/env python3
"""Times cblas_dgemm on host memory, transfers included, beside the BLAS inside NumPy on all its cores."""

import argparse
import ctypes
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy  # type: ignore


def median_seconds(call: Callable[[], object]) -> float:
    call()
    times = []
    for _ in range(3):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", help="the path of libgblas_blas.so")
    parser.add_argument("--size", type=int, default=8192)
    arguments = parser.parse_args()
    n = arguments.size
    a, b = numpy.random.default_rng(1).uniform(-1, 1, (2, n, n))
    ours, theirs = numpy.empty((2, n, n))
    dgemm = ctypes.CDLL(arguments.library).cblas_dgemm
    scalar, matrix = [ctypes.c_double], [ctypes.c_void_p, ctypes.c_int]
    number: list[Any] = [ctypes.c_int]
    dgemm.argtypes = number * 6 + scalar + matrix * 2 + scalar + matrix
    operands = (1, a.ctypes.data, n, b.ctypes.data, n, 0, ours.ctypes.data, n)
    on_device = median_seconds(lambda: dgemm(101, 111, 111, n, n, n, *operands))
    on_host = median_seconds(lambda: numpy.matmul(a, b, out=theirs))
    if not abs(ours - theirs).max() <= n * 2.0**-50:
        sys.exit("the results differ")
    print(f"gblas {on_device:.3f} s, NumPy {on_host:.3f} s, speed ratio {on_host / on_device:.1f}")


if __name__ == "__main__":
    main()
