"""Statements that run in one loop nest, and those that must not."""

import re

import numpy as np
import pytest
import scipy.sparse as sp

import tenuis as tn

SIZE = 3000
rng = np.random.default_rng(14)
S = sp.random_array((SIZE, SIZE), density=8 / SIZE, rng=rng, format="csr")
M = S.toarray()
V = {name: rng.standard_normal(SIZE) for name in "dpqrx"}
d, p, q, r, x = V.values()
X, BIAS = rng.standard_normal((SIZE, 20)), rng.standard_normal(20)
U = rng.standard_normal((SIZE, 4))
OPERANDS = {"A": tn.asarray(S), "X": X, "b": BIAS, "U": U, "a": 0.25, **V}


def nests(plan):
    return plan.count("estimated cost")


def run(expression, **others):
    kernel = tn.compile(expression)
    words = re.findall(r"\w+", expression)
    operands = {name: value for name, value in (OPERANDS | others).items() if name in words}
    results = kernel(**operands)
    dense = [np.asarray(y.to_numpy() if isinstance(y, tn.Tensor) else y) for y in as_tuple(results)]
    return dense, kernel.explain(**operands)


def as_tuple(results):
    return results if isinstance(results, tuple) else (results,)


@pytest.mark.parametrize(
    ("expression", "count", "expected"),
    [
        ("y[i] = A[i,j] * p[j]; s = p[i] * y[i]; return y, s", 1, [M @ p, p @ M @ p]),
        ("m[j] = A[i,j]; v[j] = A[i,j] ** 2; return m, v", 1, [M.sum(0), (M**2).sum(0)]),
        ("m[k] = X[i,k]; v[k] = X[i,k] ** 2; return m, v", 1, [X.sum(0), (X**2).sum(0)]),
        ("m[i] = A[i,j]; v[j] = A[i,j]; return m, v", 1, [M.sum(1), M.sum(0)]),
        ("m[i] = A[i,j]; v[i] = max(j: A[i,j]); return m, v", 1, [M.sum(1), M.max(1)]),
        (
            "x[i] += a * p[i]; r[i] -= a * q[i]; z[i] = d[i] * r[i]; s = r[i] * z[i]; "
            "return x, r, z, s",
            1,
            [x + p / 4, r - q / 4, d * (r - q / 4), d @ (r - q / 4) ** 2],
        ),
        ("Y[i,k] = maximum(sum(j: A[i,j] * X[j,k]) + b[k], 0)", 1, [np.maximum(M @ X + BIAS, 0)]),
        (
            "T[i,j] = A[i,j] * U[i,k] * U[j,k]; e = T[i,j] ** 2; return T, e",
            1,
            [M * (U @ U.T), ((M * (U @ U.T)) ** 2).sum()],
        ),
        # The second statement needs all of the first.
        ("y[i] = A[i,j] * p[j]; z[i] = A[i,j] * y[j]; return y, z", 2, [M @ p, M @ (M @ p)]),
        ("s = p[i] * p[i]; y[i] = p[i] / s; return y, s", 2, [p / (p @ p), p @ p]),
        # An element of y is not finished before the last row.
        ("y[j] = A[i,j] * p[i]; s = y[j] * q[j]; return y, s", 2, [p @ M, p @ M @ q]),
        # What stands between two statements does not keep them apart.
        (
            "m[i] = A[i,j]; t = p[i] * q[i]; v[i] = A[i,j] * t * p[j]; return m, v",
            2,
            [M.sum(1), (p @ q) * (M @ p)],
        ),
    ],
)
def test_statements_share_loops_where_they_can(expression, count, expected):
    results, plan = run(expression)
    assert nests(plan) == count, plan
    assert "convert" not in plan
    for result, wanted in zip(results, expected, strict=True):
        np.testing.assert_allclose(result, wanted, atol=1e-10)


def test_a_temporary_that_only_its_nest_reads_is_not_stored():
    _, plan = run("Y[i,k] = maximum(sum(j: A[i,j] * X[j,k]) + b[k], 0)")
    assert "never stored" in plan


def test_rows_that_the_loop_skips_still_get_their_bias():
    rows = M * (np.arange(SIZE) % 3 == 0)[:, None]
    (y,), _ = run("y[i] = sum(j: A[i,j] * p[j]) + q[i]", A=tn.asarray(rows, "dcsr"))
    np.testing.assert_allclose(y, rows @ p + q, atol=1e-10)


def test_a_step_of_a_solver_under_jit_is_three_passes():
    @tn.jit
    def step(A, d, x, r, p, rz):
        q = A @ p
        length = rz / (p @ q)
        left = r - length * q
        z = d * left
        now = left @ z
        return x + length * p, left, z + now / rz * p, now

    arguments = (d, x, r, p, 2.0)
    plan = step.explain(OPERANDS["A"], *arguments)
    assert plan.count("for i0") == 3, plan
    for ours, theirs in zip(
        step(OPERANDS["A"], *arguments), step.__wrapped__(S, *arguments), strict=True
    ):
        np.testing.assert_allclose(ours, theirs, rtol=1e-9, atol=1e-9)


@pytest.mark.parametrize("format", ["csr", "csc", "dcsr", "coo", "bsr(2,2)"])
def test_operands_with_one_pattern_share_a_cursor(format):
    kernel = tn.compile("C[i,j] = A[i,j] - B[i,j] ** 2")
    A = tn.asarray(S, format)
    moved = S.copy()
    last = moved.indices[-1]
    moved.indices[-1] = last + 2 if last + 2 < SIZE else last - 2
    moved = sp.csr_array(moved.toarray())
    # One kernel meets the same arrays, equal ones, and ones that differ only at their end.
    for B, is_shared in [(3 * A, True), (tn.asarray(3 * S, format), True), (moved, False)]:
        B = tn.asarray(B, format)
        assert ("one cursor: A, B" in kernel.explain(A=A, B=B)) == is_shared
        np.testing.assert_allclose(kernel(A=A, B=B).to_numpy(), M - B.to_numpy() ** 2)


def test_a_temporary_on_an_operands_pattern_shares_its_cursor():
    (P,), plan = run("E[i,j] = expm1(A[i,j]); s[j] = E[i,j]; P[i,j] = E[i,j] * s[j] + A[i,j]")
    assert "one cursor: E, A" in plan
    np.testing.assert_allclose(P, np.expm1(M) * np.expm1(M).sum(0) + M)


def test_sums_that_share_loops_stay_accurate():
    count = 1 << 21
    tall = sp.csr_array(np.full((count, 1), 0.1, np.float32))
    expression = "y[i] = A[i,j] * p[j]; s = y[i]; m[j] = A[i,j]; v[j] = A[i,j] ** 2; return s, m, v"
    (s, m, v), plan = run(expression, A=tn.asarray(tall), p=np.ones(1, np.float32))
    assert "and " in plan
    tenth = float(np.float32(0.1))
    np.testing.assert_allclose([s, m[0], v[0] / tenth], count * tenth, rtol=4e-6)
