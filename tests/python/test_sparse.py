import gblas
import gblas.sparse
import numpy as np
import pytest
import scipy.sparse
from libraries import integers
from numpy.testing import assert_array_equal


@pytest.fixture
def dense():
    rng = np.random.default_rng(8)
    return integers(rng, (6, 9)) * (rng.random((6, 9)) < 0.4)


def product(a, x, rows):
    y = np.full((rows, *x.shape[1:]), np.nan, x.dtype)
    gblas.sparse.multiply(1, a, x, 0, y)
    return y


@pytest.mark.parametrize("kind", ["csr_array", "csr_matrix", "csc_array", "coo_array", "bsr_array"])
def test_formats(dense, kind):
    a = getattr(scipy.sparse, kind)(dense, **({"blocksize": (2, 3)} if kind == "bsr_array" else {}))
    x, y = np.arange(18, dtype=np.float32)[::-2], np.arange(6, dtype=np.float32)
    expected = 2 * dense @ x - y
    gblas.sparse.multiply(2, a, x, -1, y)
    assert_array_equal(y, expected)
    assert gblas.sparse.check(a).ok


def test_dense_matrices_and_transposition(dense):
    b = integers(np.random.default_rng(9), (6, 4))
    assert_array_equal(product(gblas.transposed(scipy.sparse.csc_array(dense)), b, 9), dense.T @ b)


def test_complex_values_and_wide_indices(dense):
    dense = dense * (1 + 2j)
    a = scipy.sparse.csr_array(dense)
    a.indices, a.indptr = a.indices.astype(np.int64), a.indptr.astype(np.int64)
    x = np.arange(9, dtype=dense.dtype)
    assert_array_equal(product(gblas.conjugated(a), x, 6), dense.conj() @ x)


def test_a_stored_triangle(dense):
    lower = np.tril(dense[:, :6])
    x = np.arange(6, dtype=np.float32)
    a = gblas.symmetric(scipy.sparse.csr_array(lower), "lower")
    assert_array_equal(product(a, x, 6), (lower + np.tril(lower, -1).T) @ x)


def test_disorder_duplicates_and_no_entries():
    values, x = np.array([1, 2, 4, 8], np.float32), np.array([1, 10, 100], np.float32)
    rows, columns, offsets = (np.array(n, np.int32) for n in ([1, 0, 1, 0], [2, 1, 2, 0], [0, 3, 4]))
    coo = scipy.sparse.coo_array((values, (rows, columns)), shape=(2, 3))
    coo.has_canonical_format = True
    csr = scipy.sparse.csr_array((values, columns, offsets), shape=(2, 3))
    for a in coo, csr, scipy.sparse.csr_array((2, 3), dtype=np.float32):
        assert_array_equal(product(a, x, 2), a.toarray() @ x)


@pytest.mark.parametrize(
    ("kind", "array", "position", "value", "message"),
    [
        ("csr", "indices", -1, 2**31 - 1, "a.indices holds 2147483647"),
        ("csr", "indices", 0, -1, "a.indices holds -1 at 0"),
        ("csc", "indices", 0, 6, "a.indices holds 6"),
        ("bsr", "indices", 0, 3, "a.indices holds 3"),
        ("coo", "row", 3, 6, "a.row holds 6 at 3"),
        ("coo", "col", 3, 9, "a.col holds 9 at 3"),
        ("csr", "indptr", 0, -5, "offset 0 is not the base"),
        ("csr", "indptr", 2, 10**9, "offset 3 is less than"),
        ("csr", "indptr", -1, 10**9, "offset 6 is the last"),
    ],
)
def test_bad_indices_are_refused(dense, kind, array, position, value, message):
    a = scipy.sparse.coo_array(dense)
    a = a.tobsr((2, 3)) if kind == "bsr" else a.asformat(kind)
    getattr(a, array)[position] = value
    # A harmless fault that comes first must not hide it.
    a.data.flat[0] = np.nan
    with pytest.raises(ValueError, match=message):
        product(a, np.ones(9, np.float32), 6)


@pytest.mark.parametrize("array", ["indptr", "indices", "data"])
def test_short_arrays_are_refused(dense, array):
    a = scipy.sparse.csr_array(dense)
    setattr(a, array, getattr(a, array)[:-1])
    with pytest.raises(ValueError, match="needs|is the last"):
        product(a, np.ones(9, np.float32), 6)


def test_check_reports_the_fault():
    a = scipy.sparse.csr_array(np.eye(3, dtype=np.float32))
    a.indices[2] = 7
    report = gblas.sparse.check(a)
    assert not report and not report.ok
    assert (report.status, report.position, report.row, report.col) == ("index_out_of_range", 2, 2, 7)
    assert report.message == "entry 2 at (2, 7) lies outside the matrix"


def test_errors(dense):
    a, x = scipy.sparse.csr_array(dense), np.ones(9, np.float32)
    with pytest.raises(TypeError, match=r"a is lil but must be csr, csc, coo or bsr: use tocsr\(\)"):
        product(a.tolil(), x, 6)
    with pytest.raises(TypeError, match="must be a sparse matrix of SciPy or CuPy, not numpy.ndarray"):
        product(dense, x, 6)
    with pytest.raises(TypeError, match="is float64 but must be float32"):
        product(a, np.ones(9), 6)
    with pytest.raises(ValueError, match="A is 6x9 but x has 8 elements"):
        product(a, x[1:], 6)


@pytest.mark.parametrize("kind", ["csr", "csc", "coo"])
def test_cupy(cupy, dense, kind):
    import cupyx.scipy.sparse

    a = cupyx.scipy.sparse.csr_matrix(scipy.sparse.csr_matrix(dense)).asformat(kind)
    assert gblas.sparse.check(a).ok
    for x in np.arange(9, dtype=np.float32), integers(np.random.default_rng(10), (9, 4)):
        y = cupy.empty((6, *x.shape[1:]), np.float32)
        gblas.sparse.multiply(1, a, cupy.asarray(x), 0, y)
        assert_array_equal(y.get(), dense @ x)
    with pytest.raises(TypeError, match="x is a numpy.ndarray but a.data is a cupy.ndarray"):
        product(a, np.ones(9, np.float32), 6)
