"""The BLAS drop-in gives the same results wherever its arrays, scalars and integers lie."""

import ctypes

from blas_calls import Call, routines
from scenarios import DROP_IN, SYSTEM, call_counts, run, start


def compare(letter, shifts, *names):
    library = ctypes.CDLL(DROP_IN)
    for name in names or routines(letter):
        for in_c in (False, True):
            expected = Call(letter, name, in_c, 5).run(library)
            for shift in shifts.split():
                found = Call(letter, name, in_c, 5, int(shift)).run(library)
                assert repr(found) == repr(expected), f"{name}, in C: {in_c}, {shift} bytes off"


def main():
    # All types share the code that reads arguments, so the others take only what complex double lacks.
    on_device = {"GBLAS_OFFLOAD": "ALWAYS", "GBLAS_HOST_BLAS": "Off"}
    for case in (
        ("z", "8 4 1"),
        ("c", "4 1", "caxpy", "cdotc"),
        ("d", "4 1", "ddot", "drotm", "drotmg"),
        ("s", "2 1", "saxpy"),
    ):
        log = run(compare, *case, **on_device)
        assert call_counts(log)[1] == 0 and "GBLAS_" not in log, log[-3000:]

    # The host's BLAS takes what is aligned as in C, and no more.
    behind = {"GBLAS_OFFLOAD": "Auto", "GBLAS_HOST_BLAS": SYSTEM / "libblas.so.3"}
    for letter, shift in (("z", "8"), ("c", "4")):
        log = run(compare, letter, shift, **behind)
        assert call_counts(log)[0] == 0 and "GBLAS_" not in log, log[-3000:]
    assert call_counts(run(compare, "d", "4", "dswap", **behind)) == (2, 2)


start(main, globals())
