"""`keep`, `topk`, `argmax`, triangles, `solve_triangular`, `diags` and refilling, against NumPy."""

import numpy as np
import pytest
import scipy.linalg
import scipy.sparse as sp
from strategies import assert_same

import tenuis as tn

FORMATS = ["csr", "csc", "coo", "bsr(2,2)", "dense"]
rng = np.random.default_rng(15)


def array_of(shape, fill=0):
    return np.where(rng.random(shape) < 0.5, rng.integers(-3, 7, shape), fill).astype(float)


M, X = array_of((6, 8)), rng.random((6, 3))
A = tn.asarray(M, "csr")


@pytest.fixture(params=["eager", "jit"])
def call(request):
    """Calls a function, of which the arrays are arguments."""
    return lambda function, *args: (tn.jit(function) if request.param == "jit" else function)(*args)


@pytest.mark.parametrize("fill", [0, 7])
@pytest.mark.parametrize("format", ["csr", "csc", "coo"])
def test_keep_drops_entries(call, format, fill):
    array = array_of((6, 8), fill)
    kept = call(lambda A: tn.keep(A > 2, A), tn.asarray(array, format, fill))
    assert (kept.fill, kept.nnz) == (fill, ((array > 2) & (array != fill)).sum())
    assert_same(kept, np.where(array > 2, array, fill))


def test_keep_broadcasts_and_makes_dense_operands_sparse(call):
    assert_same(call(tn.keep, M[0], A), np.where(M[0], M, 0))
    assert_same(call(tn.keep, A > 1, 2), np.where(M > 1, 2, 0))
    assert [call(tn.keep, np.bool_(x), 2.5) for x in (True, False)] == [2.5, 0]
    assert call(lambda X: tn.keep(X > 0.5, X)[1:] * 2, X).nnz == (X[1:] > 0.5).sum()


def best_of(array, is_present, k, axis):
    order = np.argsort(np.where(is_present, -array, np.inf), axis, kind="stable")
    return np.where((np.argsort(order, axis) < k) & is_present, array, 0)


@pytest.mark.parametrize("axis", [0, -1])
@pytest.mark.parametrize("format", ["csr", "csc", "dense"])
def test_topk(call, format, axis):
    is_present = (M != 0) | (format == "dense")
    for k in (0, 2, np.uint8(3), 10**30):
        best = call(lambda A, k: tn.topk(A, k, axis), tn.asarray(M, format), k)
        assert isinstance(best, tn.Tensor)
        assert_same(best, best_of(M, is_present, min(k, 8), axis))


def test_topk_at_other_ranks_and_of_a_product(call):
    for array in (M[0], array_of((3, 4, 5))):
        assert_same(call(lambda x: tn.topk(x, 2, 0), array), best_of(array, True, 2, 0))
    product = abs(M) @ abs(M).T
    best = call(lambda A: tn.topk(A @ A.T, 2), abs(A))
    assert_same(best, best_of(product, product != 0, 2, 1))


@pytest.mark.parametrize("function", [np.argmax, np.argmin])
@pytest.mark.parametrize(("format", "fill"), [*((x, 0) for x in FORMATS), ("csr", 6)])
def test_places_in_a_matrix(call, function, format, fill):
    array = array_of((6, 8), fill)
    array[2] = fill
    for _ in range(2):
        tensor = tn.asarray(array, format, fill)
        for axis, keepdims in ((None, False), (None, True), (0, True), (-1, False)):
            result = call(lambda A, a=axis, k=keepdims: function(A, a, keepdims=k), tensor)
            assert not isinstance(result, tn.Tensor)
            assert_same(result, function(array, axis, keepdims=keepdims))
        array[[3, 3, 4], [5, 6, 1]] = np.nan


@pytest.mark.parametrize("format", ["csf", "dense"])
@pytest.mark.parametrize(
    ("shape", "dtype"), [((7,), "uint8"), ((1, 5), "bool"), ((3, 1), "int8"), ((3, 4, 2), "f4")]
)
def test_places_at_other_ranks_and_types(call, shape, dtype, format):
    array = abs(array_of(shape)).astype(dtype)
    for axis in (None, 0, -1):
        result = call(lambda x, axis=axis: x.argmax(axis), tn.asarray(array, format))
        assert_same(result, array.argmax(axis))
        assert format != "dense" or not isinstance(result, tn.Tensor)


def test_a_place_in_a_huge_matrix_and_into_an_output():
    tall = tn.from_coords([[10**11], [2]], [1.0], (10**12, 4))
    assert (tall.argmax(), tall.argmin()) == (4 * 10**11 + 2, 0)
    out = np.empty(6, np.intp)
    assert np.argmin(A, 1, out) is out
    assert_same(out, M.argmin(1))


@pytest.mark.parametrize("function", [np.tril, np.triu])
@pytest.mark.parametrize(("format", "fill"), [*((x, 0) for x in FORMATS), ("csr", 7)])
def test_triangles(call, function, format, fill):
    array = array_of((6, 8), fill)
    array[[0, 5], [7, 0]] = np.nan
    tensor = tn.asarray(array, format, fill)
    for k in (0, -2, 3, 100, -100):
        result = call(lambda A, k=k: function(A, k), tensor)
        assert_same(result, function(array, k))
        if format == "csr" and fill == 0:
            assert (result.format, result.nnz) == ("csr", np.count_nonzero(function(array, k)))


@pytest.mark.parametrize("shape", [(5,), (1,), (1, 4), (2, 3, 4), (0, 3)])
def test_triangles_at_other_ranks(call, shape):
    array = array_of(shape) > 0
    assert_same(call(np.tril, tn.asarray(array, "csf")), np.tril(array))


@pytest.mark.parametrize("lower", [True, False])
@pytest.mark.parametrize(("format", "fill"), [*((x, 0) for x in FORMATS), ("csr", 0.5)])
def test_solving_reads_one_triangle(call, format, fill, lower):
    array = array_of((6, 6), fill) + 20 * np.eye(6)
    array[(0, 5) if lower else (5, 0)] = np.nan
    tensor = tn.asarray(array, format, fill)
    for b, unit in ((X[:, 0], False), (X, False), (X[:, 0], True)):
        wanted = scipy.linalg.solve_triangular(
            array, b, lower=lower, unit_diagonal=unit, check_finite=False
        )
        result = call(lambda A, b, unit=unit: tn.solve_triangular(A, b, lower, unit), tensor, b)
        np.testing.assert_allclose(result, wanted, strict=True)


@pytest.mark.parametrize(
    ("matrix", "sides", "result"),
    [("i1", "i4", "f8"), ("?", "?", "f8"), ("f4", "f4", "f4"), ("f4", "c8", "c8")],
)
def test_the_type_of_a_solution(call, matrix, sides, result):
    L, b = np.array([[2, 0], [1, 4]], matrix), np.array([1, 3], sides)
    solution = call(tn.solve_triangular, sp.csr_array(L), b)
    assert_same(solution, np.linalg.solve(L.astype(result), b.astype(result)))


def test_solving_for_sparse_computed_and_few_sides(call):
    array = np.tril(array_of((6, 6))) + 20 * np.eye(6)
    L = tn.asarray(array, "csr")
    for b in (A, A[:, 0], X[:, :1], X[:, :0]):
        solution = call(tn.solve_triangular, L, b)
        assert type(solution) is np.ndarray
        assert_same(array @ solution, tn.asarray(b).to_numpy())
    both = call(lambda L, b: tn.solve_triangular(L.T, tn.solve_triangular(L, 2 * b), False), L, X)
    assert_same(array @ array.T @ both, 2 * X)
    assert_same(call(tn.solve_triangular, tn.eye(1), np.array([3.0])), [3.0])
    assert call(tn.solve_triangular, tn.eye(0), np.ones(0)).shape == (0,)


@pytest.mark.parametrize("dtype", [float, complex])
def test_a_missing_or_zero_diagonal(dtype):
    missing = tn.from_coords([[0, 1, 2], [0, 0, 2]], np.ones(3, dtype), (3, 3))
    for L in (missing, missing.to_numpy(), missing + 0 * tn.eye(3)):
        for b in (np.ones(3), np.zeros((3, 2))):
            with pytest.raises(np.linalg.LinAlgError, match="zero in row 1"):
                tn.solve_triangular(L, b)
    assert_same(tn.solve_triangular(missing, np.ones(3), unit_diagonal=True).real, [1.0, 0, 1])
    assert np.isnan(tn.solve_triangular(tn.eye(3), [1, np.nan, 1])).tolist() == [False, True, False]


@pytest.mark.parametrize(
    ("diagonals", "offsets", "shape"),
    [
        ([X[1:, 0], X[:, 1], X[2:, 2]], [-1, 0, 2], None),
        ([1.0, -2.0, 1.0], [1, 0, -1], (4, 4)),
        (X[:, 0], -2, None),
        ([X[:, 0]], [0], None),
        (X.T, [0, 1, 3], (6, 9)),
        ([X[:2, 0], 5.0, X[:1, 0]], [-4, 0, 2], (6, 3)),
    ],
)
def test_diags(call, diagonals, offsets, shape):
    result = call(lambda given: tn.diags(given, offsets, shape), diagonals)
    wanted = sp.diags_array(diagonals, offsets=offsets, shape=shape)
    assert result.nnz == wanted.nnz
    assert_same(result, wanted.toarray())


def test_diags_keeps_types_and_zeros():
    result = tn.diags(np.array([1, 0, 2], np.int8), format="csc")
    assert (result.dtype, result.nnz, result.format) == (np.int8, 3, "csc")


@pytest.mark.parametrize(
    "function",
    [
        lambda A, x: tn.keep(A > 2, A) @ x,
        lambda A, x: tn.topk(A @ A.T, 2),
        lambda A, x: (A * x).argmax(),
        lambda A, x: np.tril(A, 1) @ x + tn.diags(x[2:]) @ A.sum(axis=1),
        lambda A, x: tn.solve_triangular(A[:, :6], A @ x, unit_diagonal=True),
    ],
)
def test_jit_makes_one_program(function):
    jitted, x = tn.jit(function), np.arange(8.0)
    assert_same(jitted(A, x), tn.asarray(function(A, x)).to_numpy())
    assert "\n\n" not in jitted.explain(A, x).strip()  # An empty line parts two programs.


@pytest.mark.parametrize(("format", "fill"), [*((x, 0) for x in FORMATS), ("csr", 7)])
def test_refilling(format, fill):
    K = tn.asarray(np.where(M, M, fill), format, fill)
    pattern, coords = K.coords, np.argwhere(M).T[:, [4, 0, 4, 9]]
    values = np.array([1, 2, 3, 4])
    for listed in (coords, tuple(coords.astype(np.uint8))):
        assert tn.from_coords(listed, values, K.shape, fill=fill, out=K) is K
        assert_same(K, tn.from_coords(coords, values * 1.0, K.shape, fill=fill).to_numpy())
    assert_same(K.coords, pattern)
    tn.from_coords([[], []], [], K.shape, fill=fill, out=K)
    assert (K.values == fill).all()


def test_refilling_at_other_ranks_and_from_its_own_values():
    for array in (M[0], array_of((3, 4, 2))):
        K = tn.asarray(array, "csf")
        tn.from_coords(K.coords[:, ::-1], K.values, K.shape, out=K)
        assert_same(K.values, array[array != 0][::-1])


@pytest.mark.parametrize("fill", [0, 7])
def test_a_failed_refill_changes_nothing(fill):
    K, inside = tn.asarray(A, fill=fill, copy=True), np.argwhere(M)[0]
    for point in (np.argwhere(M == 0)[0], [6, 0], [0, -1]):
        with pytest.raises(ValueError, match="'coords' cannot refill 'out'"):
            tn.from_coords(np.transpose([inside, point]), 1.0, K.shape, fill=fill, out=K)
        assert_same(K.values, A.values)


@pytest.mark.parametrize(
    ("action", "error", "message"),
    [
        (lambda: tn.keep(X, A), ValueError, "do not broadcast"),
        (lambda: tn.topk(A, -1), ValueError, "below 0"),
        (lambda: tn.topk(A, 1.5), TypeError, "'k' must be one integer"),
        (lambda: tn.topk(A, 1, 2), ValueError, "axis 2"),
        (lambda: tn.topk(A * 1j, 1), TypeError, "needs an order"),
        (lambda: (A * 1j).argmax(), TypeError, "needs an order"),
        (lambda: A[:0].argmin(0), ValueError, "here there are 0"),
        (lambda: tn.solve_triangular(A, X), ValueError, "'A' must be a square matrix"),
        (lambda: tn.solve_triangular(tn.eye(5), X), ValueError, "with 5 rows"),
        (lambda: tn.solve_triangular(tn.eye(1), 1.0), ValueError, "'b' must be a vector"),
        (lambda: tn.diags([1, 2], [0, 1]), ValueError, "need a 'shape'"),
        (lambda: tn.diags([[1, 2], [1, 2]], [0, 0]), ValueError, "an offset of its own"),
        (lambda: tn.diags([[1, 2, 3], [1, 2, 3]], [0, 1]), ValueError, "has 2 elements there"),
        (lambda: tn.diags([1], [5], (2, 2)), ValueError, "lies outside"),
        (lambda: tn.from_coords(A.coords, 1, (6, 9), out=A), ValueError, "'out' has shape"),
        (lambda: tn.from_coords(A.coords, 1, (6, 8), "csc", out=A), ValueError, "format csr"),
        (lambda: tn.from_coords(A.coords, 1, (6, 8), fill=1, out=A), ValueError, "the fill 0"),
        (lambda: tn.from_coords(A.coords, 1j, (6, 8), out=A), TypeError, "cannot take"),
        (lambda: tn.from_coords(A.coords, 1, (6, 8), out=M), TypeError, "must be a Tensor"),
    ],
)
def test_bad_input(action, error, message):
    with pytest.raises(error, match=message):
        action()
