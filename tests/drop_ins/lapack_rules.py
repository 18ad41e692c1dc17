"""What LAPACK's own tests do not ask of the drop-in: where calls go, what they touch, and how they fail."""

import ctypes
import importlib.util
import os
import shutil
import signal
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from scenarios import DROP_IN as BLAS
from scenarios import LIBRARIES, SYSTEM, call_counts, run, start

DROP_IN = LIBRARIES / "libgblas_lapack.so"
REFERENCE = SYSTEM / "lapack/liblapack.so.3"
if importlib.util.find_spec("numpy") is None or not REFERENCE.exists():
    print("SKIPPED: NumPy or the reference LAPACK is not installed")
    sys.exit()
TYPES = {"s": "float32", "d": "float64", "c": "complex64", "z": "complex128"}


def call(library, name, *arguments):
    """Returns INFO. Arrays change in place."""

    def passed(argument):
        if isinstance(argument, int):
            return ctypes.byref(ctypes.c_int(argument))
        return argument if isinstance(argument, bytes) else ctypes.c_void_p(argument.ctypes.data)

    info = ctypes.c_int(99)
    getattr(library, name + "_")(*map(passed, arguments), ctypes.byref(info), ctypes.c_size_t(1))
    return info.value


def outcomes(library, letter, shift=0):
    """Each routine's INFO and arrays. They lie `shift` bytes off their alignment, with NaN in all gaps."""
    import numpy as np

    rng = np.random.default_rng(7)
    n, ld = 9, 12

    def placed(values, kind=TYPES[letter]):
        values = np.asarray(values, kind)
        cells = np.ndarray(values.shape, kind, bytearray(values.nbytes + shift), shift, order="F")
        cells[...] = values
        return cells

    def padded(a):
        return placed(np.vstack([a, np.full((ld - len(a), a.shape[1]), np.nan)]))

    def random(rows, cols):
        real, imaginary = rng.standard_normal((2, rows, cols))
        return real + 1j * imaginary if letter in "cz" else real

    found = []

    def note(name, *arguments):
        info = call(library, letter + name, *arguments)
        found.append((name, info, [cells for cells in arguments if isinstance(cells, np.ndarray)]))

    a, b = random(n, n), random(n, 2)
    definite = a @ a.conj().T + n * np.eye(n)
    for triangle, part in ((b"l", np.tri(n)), (b"U", np.tri(n).T)):
        note("potrf", triangle, n, padded(np.where(part, definite, np.nan)), ld)
        note("posv", triangle, n, 2, padded(np.where(part, definite, np.nan)), ld, padded(b), ld)
    for rows, cols in ((n, 5), (5, n)):
        note("getrf", rows, cols, padded(random(rows, cols)), ld, placed([-7] * n, "int32"))
        tau, work = placed([np.nan] * n), placed([0] * n)
        note("geqrf", rows, cols, padded(random(rows, cols)), ld, tau, work, n)
        assert work[0].real >= cols
        found[-1][2].pop()
    singular = a * (np.arange(n) != 4)
    for matrix in (a, singular):
        note("gesv", n, 2, padded(matrix), ld, placed([-7] * ld, "int32"), padded(b), ld)
    note("posv", b"L", n, 2, padded(definite * np.where(np.arange(n) == 6, -1, 1)), ld, padded(b), ld)
    # What is left of an indefinite matrix is not specified.
    found[-1][2].pop(0)
    assert [info for _, info, _ in found] == [0] * 9 + [5, 7]
    return found


CALLS = 11


def agrees_with_reference(library, letters="sdcz", shift=0):
    import numpy as np

    found = [outcomes(library, letter, shift) for letter in letters]
    reference = ctypes.CDLL(REFERENCE, os.RTLD_LOCAL | os.RTLD_DEEPBIND)
    for letter, ours in zip(letters, found, strict=True):
        bound = 200 * np.finfo(TYPES[letter]).eps
        for (name, _, arrays), (_, _, wanted) in zip(ours, outcomes(reference, letter), strict=True):
            for cells, expected in zip(arrays, wanted, strict=True):
                np.testing.assert_allclose(cells, expected, bound, bound, err_msg=letter + name)


def every_routine(shift="0"):
    agrees_with_reference(ctypes.CDLL(DROP_IN), shift=int(shift))


def preloaded():
    for letter in "sdcz":
        outcomes(ctypes.CDLL(None), letter)


def in_threads():
    """Each drop-in opens the device for itself, and here both do so at once."""
    import numpy as np

    library, x = ctypes.CDLL(DROP_IN), np.ones(1, "float32")
    with ThreadPoolExecutor(5) as pool:
        scaling = pool.submit(ctypes.CDLL(BLAS).cblas_sscal, 1, ctypes.c_float(2), x.ctypes, 1)
        list(pool.map(lambda letter: agrees_with_reference(library, letter), "sdcz"))
    scaling.result()
    assert x[0] == 2


def after_fork(first):
    """The parent has used the device, through either drop-in."""
    if first == "blas":
        ctypes.CDLL(BLAS).cblas_sscal(1, ctypes.c_float(2), ctypes.byref(ctypes.c_float(1)), 1)
    else:
        outcomes(ctypes.CDLL(DROP_IN), "s")
    if os.fork() == 0:
        signal.alarm(60)
        every_routine()
        os._exit(0)
    assert os.wait()[1] == 0


def without_host():
    """The system's LAPACK is not loaded until the device fails."""
    library, one, info = ctypes.CDLL(DROP_IN), ctypes.byref(ctypes.c_int(1)), ctypes.c_int(99)
    cell = ctypes.c_double(9)
    assert "liblapack" not in Path("/proc/self/maps").read_text()
    library.dpotrf_(b"L", one, ctypes.byref(cell), one, ctypes.byref(info))
    assert (cell.value, info.value) == (3, 0)


def outgrows_device():
    """The device has factored A by the time that B turns out too large for PoCL's buffers."""
    import numpy as np

    a, pivots = np.array([[1, 2], [4, 4]], "float64", order="F"), np.zeros(2, "int32")
    b = np.empty((2**24 + 1, 2))
    b[:] = 5, 12
    assert call(ctypes.CDLL(DROP_IN), "dgesv", 2, len(b), a, 2, pivots, b, 2) == 0
    assert (b == (1, 2)).all() and a.tolist() == [[4, 4], [0.25, 1]] and pivots.tolist() == [2, 2]


def with_products():
    import numpy as np

    n = 200
    a = np.random.default_rng(1).standard_normal((n, n))
    factors, x = a.copy("F"), a.sum(axis=1)
    assert call(ctypes.CDLL(DROP_IN), "dgesv", n, 1, factors, n, np.zeros(n, "int32"), x, n) == 0
    assert abs(x - 1).max() < 1e-10


def wrong_arguments():
    import numpy as np

    library, a = ctypes.CDLL(DROP_IN), np.ones(9)
    assert call(library, "dpotrf", b"X", 3, a, 3) == -1
    assert call(library, "dgesv", 3, 1, a, 3, a, a, 2) == -7
    assert call(library, "dgeqrf", 3, 3, a, 3, a, a, 2) == -7
    assert (a == 1).all()


def workspace(least):
    import numpy as np

    library, a, work = ctypes.CDLL(DROP_IN), np.ones(1, "float32"), np.zeros(1, "float32")
    assert call(library, "sgeqrf", 500, 400, a, 500, a, work, -1) == 0 and work[0] >= int(least)
    if least == "400":
        assert call(library, "sgeqrf", 1, 2**24 + 1, a, 1, a, work, -1) == 0 and int(work[0]) > 2**24
    assert a[0] == 1


def main():
    def counts(*arguments, **settings):
        return call_counts(run(*arguments, **settings), "LAPACK")

    on_device, on_host = (4 * CALLS, 0), (0, 4 * CALLS)
    assert counts(every_routine, GBLAS_OFFLOAD="always") == on_device
    assert counts(in_threads, GBLAS_HOST_LAPACK="off", GBLAS_HOST_BLAS="off") == on_device
    assert counts(every_routine) == on_host
    assert counts(every_routine, "2") == on_device
    # The reference's gesv and posv call the drop-in's getrf and potrf.
    assert counts(preloaded, LD_PRELOAD=f"{DROP_IN} {BLAS} {REFERENCE}") == on_host
    assert counts(preloaded, LD_PRELOAD=f"{BLAS} {DROP_IN}", GBLAS_HOST_LAPACK=REFERENCE) == on_host
    with tempfile.TemporaryDirectory() as folder:
        twin = shutil.copy(DROP_IN, folder)
        assert counts(every_routine, GBLAS_HOST_LAPACK=twin) == on_host

    log = run(every_routine, GBLAS_OFFLOAD="always", GBLAS_DEVICE="abacus")
    assert call_counts(log, "LAPACK") == on_host and "the host's LAPACK takes such calls" in log, log
    assert counts(without_host) == (1, 0)
    assert counts(without_host, GBLAS_DEVICE="abacus") == (0, 1)
    log = run(outgrows_device, GBLAS_OFFLOAD="always", POCL_MEMORY_LIMIT=1)
    assert ", 1024 MiB" not in log or "dgesv_ failed on the device" in log, log
    for first in ("blas", "lapack"):
        assert "cannot be used after fork()" in run(after_fork, first, GBLAS_OFFLOAD="always")

    assert "residues" in run(with_products, GBLAS_OFFLOAD="always", GBLAS_MATH="always_split")
    log = run(wrong_arguments)
    for complaint in ("1 of DPOTRF", "7 of DGESV", "7 of DGEQRF"):
        assert f"argument {complaint} has an illegal value" in log, log
    run(workspace, "400", GBLAS_HOST_LAPACK="off")
    # The host may get the call, and wants room for blocks.
    run(workspace, "800", GBLAS_HOST_LAPACK=REFERENCE)


start(main, globals())
