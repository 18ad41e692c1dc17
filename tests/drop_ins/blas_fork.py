"""After a program has used OpenCL, its child gets right results from the BLAS drop-in, however loaded."""

import array
import ctypes
import math
import os
import signal
import traceback

from blas_calls import Call, routines
from scenarios import DROP_IN, LIBRARIES, REFERENCE, reference_blas, run, start

REFUSAL = "OpenCL cannot be used after fork()"


def use_opencl():
    opencl = ctypes.CDLL("libOpenCL.so.1")
    platforms, device, count = (ctypes.c_void_p * 16)(), ctypes.c_void_p(), ctypes.c_uint()
    assert opencl.clGetPlatformIDs(16, platforms, ctypes.byref(count)) == 0
    every_type = ctypes.c_uint64(0xFFFFFFFF)
    answers = [
        opencl.clGetDeviceIDs(ctypes.c_void_p(platform), every_type, 1, ctypes.byref(device), None)
        for platform in platforms[: count.value]
    ]
    assert 0 in answers


def multiply(library, n=700):
    """By default it is large enough for the device."""
    a = (ctypes.c_float * (n * n)).from_buffer(array.array("f", range(n)) * n)
    b = (ctypes.c_float * (n * n)).from_buffer(array.array("f", [1]) * (n * n))
    c = array.array("f", [0]) * (n * n)
    one, zero, cells = ctypes.c_float(1), ctypes.c_float(0), (ctypes.c_float * (n * n)).from_buffer(c)
    library.cblas_sgemm(102, 111, 111, n, n, n, one, a, n, b, n, zero, cells, n)
    assert c == array.array("f", range(0, n * n, n)) * n


def flattened(result):
    if isinstance(result, (list, tuple)):
        return [number for part in result for number in flattened(part)]
    return [] if result is None else [result]


def call_every_routine(library):
    cases = [
        (letter, name, in_c, 5) for letter in "sdcz" for name in routines(letter) for in_c in (False, True)
    ]
    found = [Call(*case).run(library) for case in cases]
    # Only now, or it would be the BLAS behind.
    reference = reference_blas()
    for case, result in zip(cases, found, strict=True):
        # Libraries differ on complex rotg and rotmg's negative weights. The reference may lack the others.
        if not case[1].endswith(("crotg", "zrotg", "rotmg", "axpby", "gemmtr")):
            pairs = zip(flattened(result), flattened(Call(*case).run(reference)), strict=True)
            assert all(math.isclose(*pair, rel_tol=1e-5, abs_tol=1e-5) for pair in pairs), case


def forked(name, before, after):
    """Takes the steps `before`, forks, and takes the steps `after` in the child."""
    steps = {
        "load": lambda: ctypes.CDLL(name or None),
        "opencl": use_opencl,
        "small": lambda: multiply(steps["load"](), 4),
        "large": lambda: multiply(steps["load"]()),
        "all": lambda: call_every_routine(steps["load"]()),
        "fork": lambda: forked(name, "", "large"),
    }
    for step in before.split():
        steps[step]()
    if os.fork() == 0:
        signal.alarm(120)
        try:
            for step in after.split():
                steps[step]()
        except Exception:
            traceback.print_exc()
            os._exit(1)
        os._exit(0)
    status = os.wait()[1]
    assert status == 0, f"the child's status is {status}"


def main():
    path = str(DROP_IN)
    folder = LIBRARIES / "gblas_blas"
    for name, before, after, settings in (
        ("", "opencl", "large all", {"LD_PRELOAD": DROP_IN}),
        ("", "opencl", "large all", {"LD_PRELOAD": f"{DROP_IN} {REFERENCE}"}),
        ("libblas.so.3", "load opencl", "large all", {"LD_LIBRARY_PATH": folder}),
        ("libblas.so", "opencl", "large all", {"LD_LIBRARY_PATH": f"{folder}:{REFERENCE.parent}"}),
        (path, "opencl", "large", {}),
        (path, "opencl load", "fork", {}),
        (path, "small", "small all", {}),
    ):
        assert REFUSAL in run(forked, name, before, after, **settings)

    # A child whose parent left OpenCL alone may use it, also beside the drop-in.
    for before, after in (("load", "opencl small"), ("", "small")):
        assert REFUSAL not in run(forked, path, before, after, GBLAS_HOST_BLAS="off")
    # So may a program that has not forked.
    assert REFUSAL not in run(forked, path, "opencl small", "", GBLAS_HOST_BLAS="off")


start(main, globals())
