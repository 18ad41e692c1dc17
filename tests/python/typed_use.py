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


def accepted_narrow(a: Floats, x: Floats, codes: NDArray[np.int8], blocks: NDArray[np.uint8]) -> None:
    weights = gblas.quantize(a, bits=8, group=32)
    assert_type(weights.T.shape, tuple[int, ...])
    assert_type(weights @ x, Floats)
    assert_type(gblas.matmul(weights, x), Floats)
    assert_type(gblas.matmul(a, gblas.transposed(weights)), Floats)
    assert_type(gblas.matmul(a, gblas.dequantized(codes, a, block=(1, 128))), Floats)
    assert_type(gblas.matmul(weights, weights.T, out=a), Floats)
    gblas.gemv(1, gblas.from_ggml("q4_0", 1, 32, blocks), x, 0, x, bias=x)
    gblas.convert(gblas.transposed(gblas.dequantized(codes, 0.5)), a)


def refused_narrow(weights: gblas.QuantizedMatrix, x: Floats, blocks: NDArray[np.uint8]) -> None:
    gblas.matmul(weights, weights)  # type: ignore[call-overload]
    gblas.convert(x, weights)  # type: ignore[arg-type]
    gblas.gemv(1, weights, gblas.dequantized(x, 2), 0, x)  # type: ignore[arg-type]
    gblas.from_ggml("q5_0", 1, 32, blocks)  # type: ignore[arg-type]


def refused(a: Floats, x: Floats) -> None:
    gblas.matmul(a, a, math="fast")  # type: ignore[call-overload]
    gblas.matmul(a, [1.0])  # type: ignore[call-overload]
    gblas.symv(1, a, x, 0, x)  # type: ignore[arg-type]
    gblas.symv(1, gblas.hermitian(a, "lower"), x, 0, x)  # type: ignore[arg-type]
    gblas.sparse.multiply(1, a, x, 0, x)  # type: ignore[arg-type]


def solvers(a: Floats, x: Floats, error: gblas.LinAlgError) -> None:
    assert_type(gblas.cholesky(gblas.adjoint(a), upper=True), Floats)
    assert_type(gblas.lu(a), tuple[Floats, Floats, Floats])
    assert_type(gblas.qr(a), tuple[Floats, Floats])
    assert_type(gblas.qr(a, "r"), Floats)
    assert_type(gblas.solve(a, x, assume_a="pos"), Floats)
    assert_type(gblas.lstsq(a, x), tuple[Floats, Floats])
    assert_type(error.column, int)
    assert_type(error.item, tuple[int, ...])
    gblas.qr(a, "raw")  # type: ignore[call-overload]
    gblas.solve(a, x, assume_a="sym")  # type: ignore[arg-type]
