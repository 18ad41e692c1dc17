"""cholesky, lu, qr, solve and lstsq, judged by residuals in double precision, and against NumPy and SciPy."""

import pickle
import subprocess
import sys

import gblas
import numpy as np
import pytest
import scipy.linalg
from libraries import root_of
from numpy.testing import assert_allclose, assert_array_equal
from test_dlpack import Producer

TYPES = [np.float32, np.float64, np.complex64, np.complex128]
# The threshold of LAPACK's own tests, in units of order times precision.
THRESHOLD = 30


def random(shape, dtype, seed=0):
    real, imaginary = np.random.default_rng([seed, *shape]).standard_normal((2, *shape))
    return np.array(real + 1j * imaginary if np.issubdtype(dtype, np.complexfloating) else real, dtype)


def adjoint(a):
    return a.conj().swapaxes(-1, -2)


def definite(shape, dtype):
    a = random(shape, dtype)
    whole = a @ adjoint(a) + shape[-1] * np.eye(shape[-1], dtype=dtype)
    return (whole + adjoint(whole)) / 2


def one_triangle(a, is_lower):
    """With NaN in the other."""
    kept = np.tri(a.shape[-1], dtype=bool)
    return np.where(kept if is_lower else kept.T, a, np.nan).astype(a.dtype)


def called(library, function, *arrays, **options):
    """Its results as NumPy's arrays. The inputs must stay as they were."""
    results = function(*map(library.put, arrays), **options)
    for a in arrays:
        assert_array_equal(library.memory_of(a), root_of(a).ravel("K"))
    if isinstance(results, tuple):
        assert all(isinstance(result, library.types) for result in results)
        return tuple(map(library.get, results))
    assert isinstance(results, library.types)
    return library.get(results)


def largest(a):
    return abs(a).max(axis=(-1, -2), keepdims=True, initial=0)


def assert_product(left, right, expected):
    """Every element of every item is within the bound."""
    assert left.dtype == right.dtype == expected.dtype
    product = left.astype(complex) @ right.astype(complex)
    assert product.shape[-2:] == expected.shape[-2:]
    scale = np.maximum(largest(left) * largest(right), largest(expected))
    bound = THRESHOLD * max(*left.shape[-2:], 1) * np.finfo(left.dtype).eps * scale
    assert (abs(product - expected) <= bound).all()


def assert_close(found, expected):
    """For well-conditioned problems."""
    assert found.shape == expected.shape
    bound = THRESHOLD * max(*found.shape, 10) * np.finfo(found.dtype).eps
    assert_allclose(found, expected, 0, bound * abs(expected).max(initial=0))


SQUARES = [(1, 1), (70, 70), (2, 3, 9, 9), (0, 0), (0, 4, 4)]
RECTANGLES = [*SQUARES, (75, 20), (3, 5, 12), (1, 4), (4, 1), (3, 0), (2, 0, 3)]


@pytest.mark.parametrize("dtype", TYPES)
def test_cholesky(library, dtype):
    for shape in SQUARES:
        a = definite(shape, dtype)
        low = called(library, gblas.cholesky, one_triangle(a, True))
        high = called(library, gblas.cholesky, one_triangle(a, False), upper=True)
        for factor in (low, adjoint(high)):
            assert_array_equal(np.triu(factor, 1), 0)
            assert_product(factor, adjoint(factor), a)
            assert_close(factor, np.linalg.cholesky(a.astype(complex)))


@pytest.mark.parametrize("dtype", TYPES)
def test_lu(library, dtype):
    for shape in RECTANGLES:
        a = random(shape, dtype)
        p, low, high = called(library, gblas.lu, a)
        m, k = shape[-2], min(shape[-2:])
        assert (p.shape, low.shape) == ((*shape[:-1], m), (*shape[:-1], k))
        assert_array_equal(np.triu(low), np.broadcast_to(np.eye(m, k), low.shape))
        assert_array_equal(np.tril(high, -1), 0)
        assert_array_equal(p @ adjoint(p), np.broadcast_to(np.eye(m), p.shape))
        assert_product(p @ low, high, a)
        if a.size:
            assert_array_equal(p, scipy.linalg.lu(a)[0])


def test_lu_factors_a_singular_matrix(library):
    a = random((6, 6), np.float32) * (np.arange(6) != 2)
    p, low, high = called(library, gblas.lu, a)
    assert high[2, 2] == 0
    assert_product(p @ low, high, a)


@pytest.mark.parametrize("dtype", TYPES)
def test_qr(library, dtype):
    for shape in RECTANGLES:
        a = random(shape, dtype)
        for options in ({"mode": "complete"}, {}):
            q, r = called(library, gblas.qr, a, **options)
            assert (q.shape, r.shape) == tuple(part.shape for part in np.linalg.qr(a, **options))
            assert_array_equal(np.tril(r, -1), 0)
            assert_product(q, r, a)
            assert_product(adjoint(q), q, np.eye(q.shape[-1], dtype=dtype))
        assert_close(r, np.linalg.qr(a.astype(complex), "r"))
        assert_array_equal(called(library, gblas.qr, a, mode="r"), r, strict=True)


def as_columns(x, b):
    return x[..., None] if b.ndim == 1 else x


SYSTEMS = [((70, 70), (70,)), ((70, 70), (70, 3)), ((3, 3, 3), (3,)), ((3, 3, 3), (3, 3)), ((1, 1), (1, 1))]
SYSTEMS += [
    ((2, 1, 5, 5), (3, 5, 2)),
    ((5, 5), (4, 5, 1)),
    ((0, 0), (0,)),
    ((4, 4), (4, 0)),
    ((4, 4), (0, 4, 2)),
]


@pytest.mark.parametrize("dtype", TYPES)
def test_solve(library, dtype):
    for left, right in SYSTEMS:
        general, positive, b = random(left, dtype), definite(left, dtype), random(right, dtype, 1)
        for a, given, options in (
            (general, general, {}),
            (positive, one_triangle(positive, False), {"assume_a": "pos"}),
            (positive, one_triangle(positive, True), {"assume_a": "pos", "lower": True}),
        ):
            x = as_columns(called(library, gblas.solve, given, b, **options), b)
            assert x.shape == (a @ as_columns(b, b)).shape
            assert_product(a, x, as_columns(b, b))


@pytest.mark.parametrize("dtype", TYPES)
def test_lstsq(library, dtype):
    problems = [((75, 20), (75,)), ((20, 75), (20, 3)), ((2, 1, 12, 3), (3, 12, 2)), ((2, 3, 12), (3,))]
    problems += [((1, 1), (1,)), ((4, 1), (4, 1)), ((1, 4), (1,)), ((3, 0), (3, 2)), ((0, 3), (0,))]
    for left, right in [*problems, ((4, 2), (4, 0)), ((0, 4, 2), (4,))]:
        a, b = random(left, dtype), random(right, dtype, 1)
        x, residuals = called(library, gblas.lstsq, a, b)
        assert (x.dtype, residuals.dtype) == (a.dtype, a.real.dtype)
        columns = as_columns(b, b)
        expected = np.linalg.pinv(a.astype(complex)) @ columns
        assert_close(as_columns(x, b), expected)
        squares = (abs(a @ expected - columns) ** 2).sum(axis=-2) * (left[-2] > left[-1])
        assert_close(as_columns(residuals, b), squares)


def test_any_strides_and_views(library):
    whole = random((4, 14, 14), np.complex64)
    b = random((7, 6), np.complex64)[:, ::2]
    views = [whole[:, ::2, ::2], whole[::2, 3:10, 1:8].mT, np.broadcast_to(whole[0, :7, :7], (2, 7, 7))]
    for a in views + [whole[::-1, 6::-1, :7]] * library.has_negative_strides:
        assert_product(*called(library, gblas.qr, a), a)
        assert_product(a, called(library, gblas.solve, a, b), b)
        x, residuals = called(library, lambda a, b: gblas.lstsq(gblas.adjoint(a), gblas.conjugated(b)), a, b)
        assert_product(adjoint(a), x, b.conj())
        assert_array_equal(residuals, 0)


def test_other_producers_get_each_result():
    a = random((5, 3), np.float64)
    q, r = map(np.from_dlpack, gblas.qr(Producer(a)))
    assert_product(q, r, a)


def test_a_failure_names_its_item_and_column(library):
    a = definite((2, 3, 6, 6), np.float32)
    a[1, 1:, :, 4] = a[1, 1:, 4, :] = 0
    b = library.put(np.ones((5, 1, 1, 6, 1), np.float32))
    for function, words in (
        (gblas.cholesky, "cholesky: %sa is not positive definite, from column 4"),
        (lambda a: gblas.solve(a, b), "solve: %sa is singular, with no pivot in column 4"),
        (lambda a: gblas.solve(a, b, assume_a="pos"), "solve: %sa is not positive definite, from column 4"),
        (lambda a: gblas.lstsq(a, b), "lstsq: %sa does not have full rank, from column 4"),
    ):
        for given, item in ((a, (1, 1)), (a[1], (1,)), (a[1, 2], ())):
            with pytest.raises(np.linalg.LinAlgError) as caught:
                function(library.put(given))
            for error in (caught.value, pickle.loads(pickle.dumps(caught.value))):
                assert isinstance(error, gblas.LinAlgError)
                assert (error.column, error.item) == (4, item)
                assert str(error) == words % (f"item {item} of " if item else "")


@pytest.mark.parametrize("dtype", TYPES)
def test_lstsq_refuses_dependent_columns_but_not_small_ones(dtype):
    a = random((75, 20), dtype)
    a[:, 3] *= 1e-12
    assert_product(a, gblas.lstsq(a, a[:, :1])[0], a[:, :1])
    a[:, 11] = a[:, 2] / 3 + a[:, 7]
    with pytest.raises(gblas.LinAlgError, match="from column 11"):
        gblas.lstsq(a, a[:, 0])
    with pytest.raises(gblas.LinAlgError, match="from row 11"):
        gblas.lstsq(a.T, a[0])


def test_nan_stays_in_its_item():
    a, b = random((3, 5, 5), np.float32), random((5, 1), np.float32)
    a[1, 2, 2] = np.nan
    for x in (gblas.solve(a, b), gblas.lstsq(a, b)[0]):
        assert np.isnan(x[1]).any()
        assert_product(a[::2], x[::2], b)


def test_pytorch_catches_its_own_error(torch_library):
    with pytest.raises(torch_library.torch.linalg.LinAlgError, match="column 0"):
        gblas.cholesky(torch_library.put(-np.eye(2)))


def test_lu_and_qr_run_in_a_cuda_graph(torch_cuda):
    torch, a = torch_cuda.torch, random((2, 70, 20), np.float32)
    given, graph = torch_cuda.put(np.zeros_like(a)), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        results = (*gblas.lu(given), *gblas.qr(given))
    given.copy_(torch_cuda.put(a))
    graph.replay()
    p, low, high, q, r = map(torch_cuda.get, results)
    assert_product(p @ low, high, a)
    assert_product(q, r, a)


def test_the_error_class_needs_no_numpy():
    check = (
        "import sys, gblas; assert issubclass(gblas.LinAlgError, ValueError) and 'numpy' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0


def test_wrong_calls():
    a = np.eye(3, dtype=np.float32)
    for error, words, wrong in (
        (
            TypeError,
            "lu: a is float16 but must be float32, float64, complex64 or",
            lambda: gblas.lu(a.astype("e")),
        ),
        (TypeError, "qr: a is int64", lambda: gblas.qr(a.astype(np.int64))),
        (TypeError, "b is float64 but a is float32", lambda: gblas.solve(a, np.ones(3))),
        (TypeError, "b must be a NumPy, PyOpenCL or DLPack array", lambda: gblas.lstsq(a, [1, 2, 3])),
        (ValueError, "at least two axes", lambda: gblas.qr(a[0])),
        (ValueError, r"\(2, 3\) but must be square", lambda: gblas.cholesky(a[:2])),
        (ValueError, "must be square", lambda: gblas.solve(a[:2], a[:2])),
        (ValueError, r"\(3, 3\) and b \(2,\), whose numbers of rows", lambda: gblas.solve(a, a[0, :2])),
        (ValueError, "batch axes disagree", lambda: gblas.lstsq(np.stack([a] * 2), np.stack([a] * 3))),
        (ValueError, "b has no axes", lambda: gblas.solve(a, a[0, 0, ...])),
        (ValueError, "mode is 'raw' but must be one of", lambda: gblas.qr(a, "raw")),
        (ValueError, "assume_a is 'sym' but must be one of", lambda: gblas.solve(a, a, assume_a="sym")),
    ):
        with pytest.raises(error, match=words):
            wrong()
