"""For mypy: what the stubs accept and, by each `type: ignore` that must be needed, what they refuse."""

import gblas
import gblas.sparse
import numpy as np
import pyopencl.array
from numpy.typing import NDArray
from typing_extensions import assert_type

Floats = NDArray[np.float32]


def accepted(a: Floats, x: Floats, on_device: pyopencl.array.Array) -> None:
    assert_type(gblas.matmul(a, a, bias=x, activation="relu", math="split"), Floats)
    assert_type(gblas.matmul(gblas.adjoint(a), a), Floats)
    assert_type(gblas.matmul(on_device, on_device), pyopencl.array.Array)
    assert_type(gblas.dot(x, x), float)
    assert_type(gblas.iamax(x), int)
    assert_type(gblas.nrm2(x, out=x), Floats)
    gblas.axpy(np.float32(2), x, x)
    gblas.trsm(1j, a, gblas.transposed(gblas.triangular(a, "lower", "unit")))


def refused(a: Floats, x: Floats) -> None:
    gblas.matmul(a, a, math="fast")  # type: ignore[arg-type]
    gblas.matmul(a, [1.0])  # type: ignore[arg-type]
    gblas.symv(1, a, x, 0, x)  # type: ignore[arg-type]
    gblas.symv(1, gblas.hermitian(a, "lower"), x, 0, x)  # type: ignore[arg-type]
    gblas.sparse.multiply(1, a, x, 0, x)  # type: ignore[arg-type]
