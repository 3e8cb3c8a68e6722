"""Answers that large inputs, rewrites and long sums must not lose."""

import math

import numpy as np
import probe
import pytest
import scipy.sparse as sp

import tenuis as tn

N = 1_000_000


@pytest.fixture(params=[1, 2])
def threads(request):
    tn.set_num_threads(request.param)
    yield
    tn.set_num_threads(0)


def ones(shape, dtype=np.float64, value=1):
    rows, columns = shape
    indices = np.tile(np.arange(columns, dtype=np.int32), rows)
    indptr = np.arange(rows + 1, dtype=np.int32) * columns
    return tn.asarray(sp.csr_array((np.full(rows * columns, value, dtype), indices, indptr), shape))


def dense(result):
    return result.to_numpy() if isinstance(result, tn.Tensor) else result


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("y[i] = M[0,i] * A[i,j] * x[j]", np.full(8, 10_000)),
        ("s = M[0,i] * A[i,j] * x[j]", 80_000),
        ("y[j] = M[0,i] * A[i,j] * x[j]", np.full(10_000, 8)),
        ("C[i,j] = M[0,i] * A[i,j] * x[j]", np.ones((8, 10_000))),
    ],
)
def test_long_rows_are_split_under_a_sparse_outer_loop(threads, text, expected):
    result = tn.evaluate(text, M=ones((1, 8)), A=ones((8, 10_000)), x=np.ones(10_000))
    np.testing.assert_array_equal(dense(result), expected)


# Rewrites.


@pytest.mark.parametrize(
    ("dtype", "offset"), [("float64", 1e9), ("float32", 1e3), ("complex128", 1e9)]
)
@pytest.mark.parametrize(
    ("text", "oracle"),
    [
        ("s = sum(i,j: (x[i] - x[j]) ** 2)", lambda d, w: d**2),
        ("y[i] = sum(j: 0.5 * (x[i] - x[j]) ** 2)", lambda d, w: 0.5 * d**2),
        ("y[i] = sum(j: (x[i] - x[j]) * w[j])", lambda d, w: d * w),
        ("y[i] = sum(j: (x[i] - x[j]) ** 2 * (x[i] - x[j]) * w[j])", lambda d, w: d**3 * w),
    ],
)
def test_distribution_does_not_cancel(text, oracle, dtype, offset):
    x = (offset + 0.001 * np.arange(1000)).astype(dtype)
    # Weights that add up to zero hide the cancellation inside each product.
    w = (np.arange(1000) - 499.5).astype(dtype)
    operands = {"x": x, "w": w} if "w" in text else {"x": x}
    terms = oracle(np.subtract.outer(x, x).astype(np.result_type(dtype, np.float64)), w)
    axis = 1 if text.startswith("y") else None
    error = abs(tn.evaluate(text, **operands) - terms.sum(axis))
    assert np.all(error <= 64 * np.finfo(dtype).eps * abs(terms).sum(axis))
    assert "distributed" in tn.compile(text).explain(**operands)


def test_a_difference_inside_a_sum_is_not_squared_away():
    x = 1e9 + 0.25 * np.arange(1000)
    U, V = np.stack([x, x**0], 1), np.stack([x**0, -x], 1)
    result = tn.evaluate("s = sum(i,j: sum(k: U[i,k] * V[j,k]) ** 2)", U=U, V=V)
    assert result == pytest.approx((np.subtract.outer(x, x) ** 2).sum(), rel=1e-13)


@pytest.mark.parametrize(("dtype", "noise"), [("float64", 1e-9), ("float32", 1e-3), ("float64", 0)])
def test_the_error_of_a_close_factorisation_follows_the_entries(dtype, noise):
    # Visiting all 2 * 10^10 points would not finish.
    n, rng = 150_000, np.random.default_rng(0)
    U, V = np.zeros((2, n, 2), dtype)
    for factor in (U, V):
        factor[rng.integers(0, n, 100), rng.integers(0, 2, 100)] = rng.integers(1, 2**10, 100) / 64
    exact = sp.csr_array(U) @ sp.csr_array(V.T)
    A = exact.copy()
    A.data *= 1 + noise * rng.standard_normal(A.nnz).astype(dtype)
    text = "s = sum(i,j: (A[i,j] - sum(k: U[i,k] * V[j,k])) ** 2)"
    expected = ((A - exact).data.astype(float) ** 2).sum()
    assert tn.evaluate(text, A=A, U=U, V=V) == pytest.approx(
        expected, rel=64 * float(np.finfo(dtype).eps), abs=0
    )


@pytest.mark.parametrize(
    "text",
    [
        "y[i] = A[i,j] * B[j,k] * x[k] / d[j]",
        "y[i] = A[i,j] * B[j,k] * x[k] * (1 / d[j])",
        "y[i] = A[i,j] * B[j,k] * x[k] * d[j] ** -0.5",
        "w[j] = 1 / sqrt(d[j]); y[i] = A[i,j] * w[j] * B[j,k] * w[j] * x[k]",
        "y[i] = A[i,j] * B[j,k] * x[k] * (1 - log(d[j]))",
    ],
)
def test_regrouping_meets_no_zero_divisor_that_the_written_form_avoids(text):
    n = 1000
    A = sp.diags_array([1.0] * 9, offsets=range(-4, 5), shape=(n, n), format="csr")
    d = 1.0 * (np.arange(n) > 0)
    B = sp.csr_array(A * d[:, None])
    B.eliminate_zeros()
    operands = {"A": A, "B": B, "x": np.ones(n), "d": d}
    y = tn.evaluate(text, **operands)
    assert y[:2].tolist() == [30, 39]
    np.testing.assert_array_equal(y, A @ B.sum(1))
    assert "y_1[j]" in tn.compile(text).explain(**operands)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("y[i] = a[i] / d[i] + c[i]", [1, 3]),
        ("y[i] = a[i] * (1 / d[i]) + c[i]", [1, 3]),
        ("y[i] = exp(a[i] * log(d[i])) + c[i]", [2, 2]),
        ("t[i] = a[i] / d[i]; y[i] = t[i] + c[i]", [1, 3]),
        ("y = sum(i: a[i] / d[i] + c[i])", 4),
    ],
)
def test_an_absent_zero_annihilates_inside_a_larger_expression(text, expected):
    a = tn.from_coords([[1]], [2.0], (2,))
    assert dense(tn.evaluate(text, a=a, d=np.array([0.0, 1]), c=np.ones(2))).tolist() == expected


@pytest.mark.parametrize("dtype", [np.float64, np.complex128])
def test_a_plain_zero_does_not_annihilate_an_infinite_fill(dtype):
    a = tn.asarray(np.array([np.inf, 2], dtype), "csf", fill=np.inf)
    assert np.isnan(dense(tn.evaluate("y[i] = a[i] * 0", a=a))).tolist() == [True, False]


def test_the_difference_of_two_infinite_fills_is_nan():
    a, b = (
        tn.asarray(np.array(x), "csf", fill=np.inf) for x in ([np.inf, 2, 5], [np.inf, np.inf, 1])
    )
    result = tn.evaluate("y[i] = a[i] - b[i]", a=a, b=b)
    np.testing.assert_array_equal(dense(result), [np.nan, -np.inf, 4])


@pytest.mark.parametrize("distribute", [True, False])
@pytest.mark.parametrize("way", ["jit", "inner jit", "einsum"])
def test_distribution_can_be_forbidden_under_jit(way, distribute, no_kernel_cache):
    # Each way has its own constant, so that none finds another's code.
    shift = len(way) + 0.5

    def product(A, x):
        return tn.einsum("ij,j", A + shift, x, distribute=distribute or way != "einsum")

    function = tn.jit(distribute=distribute or way == "einsum")(product)
    if way == "inner jit":
        function = tn.jit(function)
    probe.collect_paths()
    result = function(tn.asarray(sp.eye_array(300, format="csr")), np.ones(300))
    np.testing.assert_allclose(result, 1 + 300 * shift)
    assert probe.collect_paths()["Distribution"] == distribute


# Long sums. Equal terms are the worst case, since their rounding errors do not offset each other.


def test_twenty_million_ones_add_up(threads):
    assert ones((5 * N, 4), np.float32).sum() == 20_000_000


@pytest.mark.parametrize("dtype", ["float32", "float64", "complex64"])
@pytest.mark.parametrize(
    ("text", "shape", "format"),
    [
        ("s = A[i,j]", (N, 1), "csr"),
        ("y[j] = A[i,j]", (N, 1), "csr"),
        ("y[j] = A[i,j]", (N, 3), "coo"),
        ("y[j] = A[i,j]", (N, 2), "bsr(2,2)"),
        ("y[i] = A[i,j]", (2, N), "csr"),
        ("y[i] = A[i,j]", (3, N), "dense"),
        ("y[j] = A[i,j]", (N, 9), "dense"),
        ("y[i] = sum(j: A[i,j] + Z[i,j])", (2, N), "dcsr"),
        ("Y[j,k] = A[i,j] * X[i,k]", (N, 2), "csr"),
        ("Y[j,k] = A[i,j] * X[i,k]", (N, 2), "csc"),
        ("Y[j,k] = A[i,j] * S[i,k]", (N, 2), "csc"),
        ("Y[j,k] = A[i,j] * S[i,k]", (N, 2), "csr"),
    ],
)
def test_a_long_sum_is_accurate_in_every_layout(threads, text, shape, format, dtype):
    others = {
        "X": lambda: np.ones((N, 5), dtype),
        "S": lambda: ones((N, 2), dtype),
        "Z": lambda: tn.asarray(sp.csr_array(shape, dtype=dtype), "dcsr"),
    }
    operands = {name: make() for name, make in others.items() if name in text}
    result = tn.evaluate(text, A=tn.asarray(ones(shape, dtype, 0.1), format), **operands)
    expected = N * float(np.array(0.1, dtype).real)
    np.testing.assert_allclose(
        dense(result), expected, rtol=(4 if dtype != "float64" else 16) * np.finfo(dtype).eps
    )


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_one_dense_column_among_short_ones_is_accurate(threads, dtype):
    rng = np.random.default_rng(0)
    # The column is met on every other row alone, which a regular sample could miss.
    columns = np.where(np.arange(N) % 2, 0, rng.integers(1, N, N))
    A = sp.csr_array((np.full(N, 0.1, dtype), columns, np.arange(N + 1)), (N, N))
    expected = np.bincount(columns, minlength=N) * float(dtype(0.1))
    np.testing.assert_allclose(tn.asarray(A).sum(0), expected, rtol=16 * np.finfo(dtype).eps)


def test_a_sum_that_is_partly_in_memory_and_partly_in_a_register_is_accurate(threads):
    A = tn.asarray(np.full((200, 2, 11), 0.1, np.float32), "csf")
    sums = tn.evaluate("y[j] = A[i,j,k]", A=A)
    np.testing.assert_allclose(sums, 2200 * float(np.float32(0.1)), rtol=1e-6)


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_many_duplicates_add_up_accurately(threads, dtype):
    count = 100_000
    tensor = tn.from_coords(np.zeros((2, count), int), np.full(count, 0.1, dtype), (2, 2), "csr")
    assert float(tensor[0, 0]) == pytest.approx(
        count * float(dtype(0.1)), rel=4 * float(np.finfo(dtype).eps)
    )


@pytest.mark.parametrize("axis", [0, 1, None])
def test_a_sum_of_halves_is_taken_in_single_precision(axis):
    array = np.full((300, 300), 0.1, np.float16)
    expected = array.astype(float).sum(axis).astype(np.float16)
    np.testing.assert_array_equal(tn.asarray(array, "csr").sum(axis), expected)


@pytest.mark.parametrize("special", [math.inf, -math.inf, math.nan, 3e38])
@pytest.mark.parametrize(("axis", "shape"), [(0, (5000, 1)), (1, (1, 5000))])
def test_compensation_keeps_what_is_not_finite(axis, shape, special):
    values = np.ones(5000, np.float32)
    values[100:104] = special
    with np.errstate(over="ignore"):
        expected = values.reshape(shape).sum(axis)
    np.testing.assert_array_equal(tn.asarray(values.reshape(shape), "csr").sum(axis), expected)


def test_scattered_sums_give_the_same_bits_on_every_run(threads):
    A = sp.random_array((3000, 3000), density=0.1, format="csr", dtype=np.float32, rng=0)
    A, B = tn.asarray(A), tn.asarray(A[:, :40])
    assert len({(A @ B).to_numpy().tobytes() for _ in range(5)}) == 1
