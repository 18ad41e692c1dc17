"""The BLAS drop-in reads its variables as people type them."""

import ctypes
import os
import tempfile
from pathlib import Path

from scenarios import DROP_IN, REFERENCE, call_counts, run, start


def small_sum():
    asum = ctypes.CDLL(DROP_IN).cblas_sasum
    asum.restype = ctypes.c_float
    assert asum(2, (ctypes.c_float * 2)(3, -4), 1) == 7


def small_product():
    two, result = (ctypes.c_double * 4)(1, 2, 3, 4), (ctypes.c_double * 4)()
    one, zero = ctypes.c_double(1), ctypes.c_double(0)
    ctypes.CDLL(DROP_IN).cblas_dgemm(102, 111, 111, 2, 2, 2, one, two, 2, two, 2, zero, result, 2)
    assert list(result) == [7, 10, 15, 22]


def main():
    for word, splits, is_known in (
        (" Always_Split", True, True),
        ("SPLIT", False, True),
        ("fast", False, False),
    ):
        log = run(small_product, GBLAS_MATH=word, GBLAS_HOST_BLAS="off")
        assert ("residues" in log) == splits and ("GBLAS_MATH is" not in log) == is_known, log
    for word, counts in (("Always", (1, 0)), ("ALWAYS ", (1, 0)), ("AUTO", (0, 1))):
        log = run(small_sum, GBLAS_OFFLOAD=word, GBLAS_HOST_BLAS=REFERENCE)
        assert call_counts(log) == counts and "GBLAS_OFFLOAD is" not in log, log
    for word in ("OFF", "no", "0"):
        log = run(small_sum, GBLAS_HOST_BLAS=word)
        assert call_counts(log) == (1, 0) and "cannot be loaded" not in log, log
    with tempfile.TemporaryDirectory() as folder:
        pipe = Path(folder, "pipe")
        os.mkfifo(pipe)
        assert f"{pipe} is not a regular file" in run(small_sum, GBLAS_HOST_BLAS=pipe)


start(main, globals())
