"""Gradients against finite differences of NumPy on dense copies, and against values by hand."""

import pickle
import runpy

import numpy as np
import pytest
import scipy.sparse
import scipy.special
from conftest import ROOT

import tenuis as tn
import tenuis.scipy as ts

N = 6


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def dense(x):
    return x.toarray() if isinstance(x, tn.Tensor) else np.asarray(x)


def differences(function, arguments, number):
    """At the argument's entries, and zero elsewhere."""
    arrays = [dense(x).astype(float) for x in arguments]
    given, slopes = arguments[number], np.zeros(arrays[number].shape)
    is_sparse = isinstance(given, tn.Tensor)
    for point in map(tuple, given.coords.T) if is_sparse else np.ndindex(slopes.shape):
        for step in (1e-6, -1e-6):
            moved = [x.copy() for x in arrays]
            moved[number][point] += step
            slopes[point] += function(*moved) / (2 * step)
    return slopes


def assert_gradients(function, *arguments, on_dense=None):
    value, gradients = tn.value_and_grad(function, range(len(arguments)))(*arguments)
    np.testing.assert_allclose(value, (on_dense or function)(*map(dense, arguments)))
    for number, (given, gradient) in enumerate(zip(arguments, gradients, strict=True)):
        expected = differences(on_dense or function, arguments, number)
        np.testing.assert_allclose(dense(gradient), expected, rtol=1e-5, atol=1e-6)
        if isinstance(given, tn.Tensor):
            assert (gradient.format, gradient.fill) == (given.format, 0)
            np.testing.assert_array_equal(gradient.coords, given.coords)


def pulled(expression, names, **operands):
    return tn.compile(expression).vjp(*names.split())(**operands)


UNARY = """negative positive square abs sqrt cbrt exp exp2 expm1 log log2 log10 log1p sin cos tan
    sinh cosh tanh arcsin arccos arctan arcsinh arctanh sign floor conj real imag"""
BINARY = """add subtract multiply divide power remainder floor_divide hypot arctan2 copysign
    minimum maximum fmin fmax"""


@pytest.mark.parametrize(
    "function",
    [
        *(getattr(np, name) for name in UNARY.split()),
        scipy.special.erf,
        scipy.special.expit,
        lambda x: np.arccosh(x + 1),
        lambda x: np.clip(x, 0.3, 0.7),
        lambda x: x**3 + 2**x + x**-0.5,
    ],
)
def test_functions_of_one_argument(function, rng):
    assert_gradients(lambda x: (function(x) * np.arange(N)).sum(), rng.uniform(0.1, 0.9, N))


@pytest.mark.parametrize("name", BINARY.split())
def test_functions_of_two_arguments(name, rng):
    x, y = rng.uniform(0.1, 2, N), rng.standard_normal(N)
    assert_gradients(lambda x, y: (getattr(np, name)(x, y) * np.arange(N)).sum(), x, y)


def assigned(A, X):
    B = A.copy()
    B[1:3] = X[:, 0] * 2
    return B


ROWS = np.array([4, -1, 4, 0])
OPERATIONS = {
    "layer": lambda A, X: np.tanh(A @ X),
    "sampled": lambda A, X: A * (X @ X.T),
    "square": lambda A, X: A @ A.T @ X,
    "residual": lambda A, X: A - X @ X.T,
    "standardised": lambda A, X: (A - A.mean()) / A.std() + X.var(0).sum(),
    "varied fill": lambda A, X: (A + X[0, 0]).reshape(4, 9) @ np.ones(9),
    "extremes": lambda A, X: (A + X[:, 0]).max(1) * A.min(0),
    "norm": lambda A, X: np.linalg.norm(A, axis=1) * np.linalg.norm(X),
    "rows": lambda A, X: A[ROWS] @ X[::-1] + X[ROWS],
    "elements": lambda A, X: A[ROWS, ROWS[::-1]] * X[1, 2] + A[2, 1:5],
    "joined": lambda A, X: np.vstack([A, A.T, X.T]) + np.stack([A, A]).sum(0)[0],
    "reshaped": lambda A, X: A.reshape(2, 18) * X.reshape(-1) + A.T[None].sum(),
    "triangle": lambda A, X: np.triu(A, 1) + np.diag(A.diagonal() + X[:, 1]) * A.trace(),
    "arranged": lambda A, X: np.pad(np.roll(A, 2, 0), 1)[:6] @ np.tile(X[:4], (2, 1)),
    "broadcast": lambda A, X: np.broadcast_to(A, (2, N, N)) * np.repeat(X, 2, 1),
    "kron": lambda A, X: np.kron(A, X),
    "running": lambda A, X: np.cumsum(A, 1) + np.cumsum(X)[::3],
    "assigned": assigned,
}


@pytest.mark.parametrize("format", ["csr", "coo"])
@pytest.mark.parametrize("name", OPERATIONS)
def test_array_operations(name, format, rng):
    A = tn.asarray(tn.random((N, N), 0.5, 1).toarray() + np.eye(N)[::-1], format)
    assert_gradients(
        lambda A, X: np.sin(OPERATIONS[name](A, X)).sum(), A, rng.standard_normal((N, 3))
    )


@pytest.mark.parametrize("format", ["csr", "csc", "dcsr", "coo", "bsr(2,3)", "dia", "csf"])
def test_a_gradient_shares_its_operands_index_arrays(format, rng):
    A, X = tn.random((N, N), 0.4, 0).asformat(format), rng.standard_normal((N, 2))
    assert_gradients(lambda A, X: np.square(A @ X).sum(), A, X)
    gradient = tn.grad(lambda A: np.square(A @ X).sum() + A[0].sum())(A)
    assert np.shares_memory(gradient._data.arrays()[-2], A._data.arrays()[-2])


@pytest.mark.parametrize("lower", [True, False])
@pytest.mark.parametrize("shape", [(N,), (N, 2)])
def test_a_triangular_solve(lower, shape, rng):
    half = np.tril if lower else np.triu
    assert_gradients(
        lambda A, b: np.sin(tn.solve_triangular(A, b, lower)).sum(),
        tn.random((N, N), 0.5, 0) + 2 * tn.eye(N),
        rng.standard_normal(shape),
        on_dense=lambda A, b: np.sin(np.linalg.solve(half(A), b)).sum(),
    )


def test_shortest_paths_and_sums_along_a_tree_take_linear_time():
    n = 300_000
    parents, ones = np.arange(n) // 2, np.ones(n)
    sizes = pulled("y[i] = x[i] + keep(p[i] < i, y[p[i]])", "x", x=ones, p=parents, d_y=ones)
    assert (sizes[0], sizes[1], sizes[-1]) == (n, n - 1, 1)
    W = tn.from_coords([[0, 0, 1], [1, 2, 2]], [1.0, 5, 2], (n, n), fill=np.inf)
    dW, dx = pulled("y[i] = min(j: W[i,j] + x[j])", "W x", W=W, x=ones, d_y=ones)
    assert (dW.values.tolist(), dx[:3].tolist(), dx.sum()) == ([1, 0, 1], [0, 1, 1], 2)


def test_weights_of_listed_entries(rng):
    coords, x = np.array([[2, 0, 2, 1], [1, 1, 1, 0]]), rng.standard_normal(2)

    def loss(weights, coords=coords):
        return np.sin(tn.from_coords(coords, weights, (3, 2)) @ x).sum()

    assert_gradients(loss, weights := rng.standard_normal(4))
    assert_gradients(loss, 0.5)
    np.testing.assert_array_equal(tn.grad(loss)(weights, coords), tn.grad(loss)(weights))


@pytest.mark.parametrize("kind", [scipy.sparse.csr_array, scipy.sparse.coo_matrix, ts.csc_array])
def test_a_scipy_matrix_from_outside(kind, rng):
    S = kind(tn.random((N, N), 0.5, 0).to_scipy())
    assert_gradients(lambda x: np.sin(S @ x).sum() + (x.T @ S).sum(), rng.standard_normal((N, 2)))
    assert_gradients(lambda x: np.sin(S @ x).sum(), rng.standard_normal(N))


def test_ties_share_equally():
    x = np.array([1.0, 3, 3, 2])
    assert tn.grad(np.max)(x).tolist() == [0, 0.5, 0.5, 0]
    assert tn.grad(lambda x: np.minimum(x, 2).sum())(x).tolist() == [1, 0, 0, 0.5]
    A = tn.from_coords([[0, 0], [0, 1]], [0.0, -1], (1, 5))
    assert tn.grad(np.max)(A).values.tolist() == [0.25, 0]


def test_a_maximum_is_found_again_however_its_terms_round(rng):
    X, w = rng.standard_normal((200, 37), np.float32), rng.standard_normal(37, np.float32)
    gradient = tn.grad(lambda X, b: (np.exp(X) * w + b).max(1).sum(), 1)(X, np.zeros_like(X))
    np.testing.assert_array_equal(gradient, np.eye(37)[(np.exp(X) * w).argmax(1)])


def test_a_product_with_zeros():
    X = np.array([[2.0, 3, 4], [2, 0, 4], [0, 0, 4], [0, 0, 0]])
    first = tn.grad(lambda X: X.prod(1).sum())
    assert first(X).tolist() == [[12, 8, 6], [0, 8, 0], [0, 0, 0], [0, 0, 0]]
    second = tn.grad(lambda X: first(X)[:, 0].sum())(X)
    assert second.tolist() == [[0, 4, 3], [0, 4, 0], [0, 4, 0], [0, 0, 0]]


def test_a_branch_that_is_not_chosen_leaves_no_nan():
    x = np.array([-1.0, 0, 4])
    for function in (np.sqrt, lambda x: np.log(x) * np.sqrt(x) ** 0, lambda x: -4 / x):
        assert tn.grad(lambda x, f=function: tn.where(x > 0, f(x), 0).sum())(x).tolist() == [
            0,
            0,
            0.25,
        ]
    assert pulled("s = sum(i: keep(x[i] > 0, sqrt(x[i])))", "x", x=x, d_s=1.0).tolist() == [
        0,
        0,
        0.25,
    ]
    X = np.array([[1, 2], [np.nan, np.inf]])
    for W in (np.ones(2), np.ones((2, 1))):
        gradient = tn.grad(lambda W: tn.where(np.isfinite(X @ W), (X @ W) ** 2, 0).sum())(W)
        assert gradient.ravel().tolist() == [6, 12]


def test_an_empty_row_leaves_no_nan():
    A = tn.asarray(np.array([[1.0, 3], [0, 0]]), "csr")
    gradients = tn.grad(lambda A, x: (A * (x / A.sum(1))[:, None])[:, 0].sum(), (0, 1))(
        A, np.ones(2)
    )
    assert (gradients[0].values.tolist(), gradients[1].tolist()) == ([3 / 16, -1 / 16], [0.25, 0])


def test_a_second_derivative_where_the_first_is_zero():
    gradient = tn.grad(lambda x: np.square(np.sin(x)).sum())
    assert tn.grad(lambda x: gradient(x).sum())(np.zeros(2)).tolist() == [2, 2]
    assert tn.grad(tn.grad(tn.grad(lambda x: x**4)))(2.0) == 48


def test_an_inner_gradient_does_not_vary_what_it_closes_over():
    assert tn.grad(lambda x: x * tn.grad(lambda y: x + y)(x))(5.0) == 1
    assert tn.grad(lambda x: tn.grad(lambda y: x * x * y)(2.0))(5.0) == 10


def test_a_scalar_varies_the_fill():
    A = tn.random((N, N), 0.3, 0)
    assert_gradients(lambda A, c: np.square(A + c).sum(), A, 0.0)
    assert_gradients(lambda A, c: np.sin(np.exp(A) * c).reshape(-1).sum(), A, 0.0)
    assert_gradients(
        lambda A, c: np.sin(tn.evaluate("B[i,j] = A[i,j] + c", A=A, c=c)).sum(),
        *(A, 0.0),
        on_dense=lambda A, c: np.sin(A + c).sum(),
    )


def test_types_and_trees():
    A = tn.random((N, N), 0.5, 0, dtype=np.float32)
    parts = {"x": np.ones(N, np.float16), "scale": 2.0, "unused": [np.ones(2)]}
    gradients = tn.grad(lambda A, p, power: (A @ p["x"]).sum() * p["scale"] ** power, (1, 0))(
        A.to_scipy(), parts, power=2
    )
    assert (gradients[0]["x"].dtype, gradients[1].dtype) == (np.float16, np.float32)
    np.testing.assert_allclose(gradients[0]["scale"], 4 * A.sum(), rtol=1e-6)
    assert gradients[0]["unused"][0].tolist() == [0, 0]


def test_what_a_function_reads_from_outside_is_not_frozen():
    weights = np.ones(2)
    gradient = tn.grad(lambda x: x @ weights)
    gradient(np.ones(2))
    weights = np.arange(2.0)
    assert gradient(np.ones(2)).tolist() == [0, 1]


def test_vjp_of_several_results(rng):
    A, x, dy = tn.random((N, N), 0.5, 0), *rng.standard_normal((2, N))
    (y, B, _), pull_back = tn.vjp(lambda A, x: (A @ x, A * x, x.argmax()), A, x)
    np.testing.assert_allclose(y, A @ x)
    dA, dx = pull_back((dy, B, None))
    np.testing.assert_allclose(dense(dA), (dense(A) != 0) * np.outer(dy, x) + dense(B) * x)
    np.testing.assert_allclose(dx, dy @ dense(A) + (dense(B) * dense(A)).sum(0))
    with pytest.raises(ValueError, match=r"cotangent has shape \(2,\), but its result has \(6,\)"):
        pull_back((dy[:2], None, None))
    with pytest.raises(ValueError, match="returns a tuple of 3"):
        pull_back(dy)


def test_a_kernels_vjp_pickles_and_can_be_differentiated_again():
    second = pickle.loads(pickle.dumps(tn.compile("y[i] = x[i] ** 3").vjp("x").vjp("x", "d_y")))
    assert repr(second) == "Kernel('y[i] = x[i] ** 3').vjp('x').vjp('x', 'd_y')"
    x = np.array([1.0, 2])
    assert [part.tolist() for part in second(x=x, d_y=x, d_d_x=x)] == [[6, 48], [3, 24]]


def test_nothing_becomes_dense():
    n, rng = 300_000, np.random.default_rng(0)
    A, X = tn.random((n, n), 2 / n, 0), rng.standard_normal((n, 2))
    rows = rng.integers(n, size=n)
    losses = [
        lambda A, X: np.square(A - X @ X.T).sum(),
        lambda A, X: (X @ X.T).sum() + (A @ A @ X).sum(),
        lambda A, X: (A * np.exp(X @ X.T)).sum() + np.square(A - A.mean()).sum(),
        lambda A, X: np.square(A[rows][:, rows] @ X[rows]).sum(),
        lambda A, X: tn.topk(A @ A.T, 2).sum() + A.max(1) @ X[:, 0],
        lambda A, X: np.square(tn.solve_triangular(A, X, unit_diagonal=True)).sum(),
    ]
    for loss in losses:
        dA, dX = tn.grad(loss, (0, 1))(A, X)
        assert (dA.nnz, dX.shape) == (A.nnz, X.shape)


ONES, INTEGERS = np.ones(2), np.arange(2)


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: tn.grad(np.sum)(INTEGERS), TypeError, "argument 0 holds int64"),
        (lambda: tn.grad(np.sum)(ONES * 1j), TypeError, "argument 0 holds complex128"),
        (lambda: tn.vjp(np.multiply, ONES, 2), TypeError, "argument 1 holds int"),
        (lambda: tn.grad(np.sin)(ONES), TypeError, r"returns float64 of shape \(2,\)"),
        (lambda: tn.grad(np.sum, 1)(ONES), ValueError, "'argnums' is 1"),
        (lambda: tn.grad(lambda x: abs(x * 1j).sum())(ONES), TypeError, "complex"),
        (lambda: tn.grad(lambda c: tn.topk(tn.eye(2) + c, 1).sum())(1.0), ValueError, "fill"),
        (lambda: tn.compile("y = x").vjp("z"), ValueError, "no operand 'z'"),
        (lambda: tn.compile("y = x").vjp(), ValueError, "at least one"),
        (lambda: pulled("y = x * d_y", "x", x=1.0, d_y=1.0), ValueError, "given for 'd_y_'"),
        (lambda: pulled("s = n[i]", "n", n=INTEGERS, d_s=1), TypeError, "'n' holds int64"),
        (lambda: pulled("s = imag(x * z)", "x", x=1.0, z=1j, d_s=1), TypeError, "as in 'z'"),
        (lambda: pulled("y[i] = x[i+1]", "x", x=ONES, d_y=ONES), ValueError, "in 'd_y'"),
        (
            lambda: pulled("y[i] = x[p[i]]", "x", x=ONES, p=INTEGERS + 1, d_y=ONES),
            ValueError,
            "'p' holds 2",
        ),
        (
            lambda: pulled("s[i] = tanh(x[i] + keep(i > 0, s[i-1]))", "x", x=ONES, d_s=ONES),
            ValueError,
            "recurrence of 's' has no derivative here: 'tanh' is not linear",
        ),
    ],
)
def test_refusals(call, error, words):
    with pytest.raises(error, match=words):
        call()


def test_the_example_completes_a_matrix(capsys):
    runpy.run_path(str(ROOT / "examples/gradients/matrix_completion.py"), run_name="__main__")
    assert "predicted" in capsys.readouterr().out


@pytest.mark.parametrize("dtype", [np.uint8, np.float32])
def test_an_operand_of_another_type_may_share_the_index_arrays(dtype):
    counts = tn.asarray(np.array([[0, 3], [2, 1]], dtype), "csr")
    A, x = counts * np.float64(0.5), np.array([10.0, 100.0])
    text = "y[i] = C[i,j] * A[i,j] * x[j]"
    gradient = tn.compile(text).vjp("A")(C=counts, A=A, x=x, d_y=np.ones(2))
    np.testing.assert_array_equal(gradient.to_numpy(), [[0, 300], [20, 100]])
