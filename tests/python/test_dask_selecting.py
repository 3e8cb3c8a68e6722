"""Keeping, gathering, scattering and selecting over uneven chunks give what one process gives."""

import re

import dask
import numpy as np
import pytest

import tenuis as tn
import tenuis.dask as td

SIZE = 12


@pytest.fixture(autouse=True)
def _in_this_thread():
    with dask.config.set(scheduler="synchronous"):
        yield


def operands_of(text):
    rng = np.random.default_rng(0)
    # Whole numbers, so that there are ties and that no order of summing changes them.
    M = rng.integers(-4, 5, (SIZE, SIZE)) * (rng.random((SIZE, SIZE)) < 0.6) * 1.0
    M[:5, 7:] = M[9] = 0
    given = {
        "A": tn.asarray(M, "csr"),
        "W": tn.asarray(np.where(M == 0, np.inf, M), "csc", np.inf),
        "X": rng.integers(-3, 4, (SIZE, SIZE)) * 1.0,
        "x": rng.integers(-3, 4, SIZE) * 1.0,
        "p": rng.integers(SIZE, size=SIZE),
        "q": rng.integers(SIZE, size=SIZE).astype(np.uint8),
        "count": 2,
    }
    return {name: x for name, x in given.items() if re.search(rf"\b{name}\b", text)}


def spread(operands, chunks):
    return {
        name: td.from_tensor(x, chunks[: x.ndim]) if np.ndim(x) else x
        for name, x in operands.items()
    }


GRID = ((5, 1, 6), (7, 0, 5))


@pytest.mark.parametrize(
    "text",
    [
        "R[i,j] = keep(i > j, A[i,j])",
        "R[j,i] = keep(abs(i - j) <= 2, X[i,j])",
        "R[i,j] = keep(i != j, A[i,j]) + keep(i == j, x[i])",
        "R[i,j] = keep(W[i,j] < 2, W[i,j])",
        "R[i,j] = keep(j == p[i], 1) * X[i,j]",
        "r[i] = keep(x[i] > 0, x[i])",
        "r[i] = keep(count > 1, count) * x[i] + keep((count), count)",
        "r[i] = keep(i > j, A[i,j]) * x[j]",
        "r[i] = sum(j: keep(A[i,j] > 1, A[i,j]))",
        "r[i] = max(j: keep(i < j, A[i,j]))",
        "r[i] = min(j: keep(i < j, W[i,j]))",
        "r = keep(i == j + 3, A[i,j] + 1)",
        "r[i] = x[i] - keep(i > 0, x[i-1])",
        "r[i] = x[i] + keep(i > 0, sum(j: A[i-1,j] * x[j]))",
        "r[i] = x[i] + where(i < 10, sum(j: A[i+2,j]), 0)",
        "R[i,j] = A[p[i], q[j]]",
        "R[i,j] = A[p[i], j] * x[j]",
        "r[e] = A[p[e], q[e]]",
        "r[i] = A[i,j] * x[p[q[j]]]",
        "r[i] = x[11 - p[i]]",
        "r[i] = where(p[i] >= 3, x[p[i] - 3], -1)",
        "r[i] = keep(p[i] > 5, sum(j: A[p[i] - 6, j]))",
        "s[i,j] = (p[i] + q[j]) % 12; R[i,j] = x[s[i,j]]",
        "S[i,j] = x[i] * x[j]; R[i,j] = S[p[i], j]",
        "A[p[e], q[e]] += x[e]",
        "X[p[i], j] -= A[i,j]",
        "x[p[i]] += A[i,j] * X[j,i]",
        "r[i] = argmax(j: A[i,j])",
        "r[j] = argmin(i: W[i,j]) + j",
        "r = argmax(i: sum(j: A[i,j] * x[j]))",
        "r = sum(i: argmin(j: sum(k: A[i,k] * X[k,j])))",
        "s[i] = argmax(j: X[i,j]); r[i] = A[i, s[i]]",
        "s = argmax(i: x[i]); r[j] = A[s,j] + s",
        "s = argmin(i: x[i]); X[s,j] += x[j]",
        "R[i,j] = top(j: A[i,j], 3)",
        "R[i,j] = top(i: X[i,j], count)",
        "R[i,j] = top(j: keep(i != j, sum(k: A[i,k] * A[j,k])), count)",
        "r[i] = top(j: A[i,j], 2) * x[j]",
        "S[i,j] = top(j: x[i] * x[j], 2); R[j,i] = S[i,j] + A[i,j]",
    ],
)
def test_blocks_agree_with_one_process(text):
    operands = operands_of(text)
    expected = tn.evaluate(text, **operands)
    lazy = td.evaluate(text, **spread(operands, GRID))
    result = lazy.compute()
    assert lazy.dtype == expected.dtype
    assert isinstance(result, tn.Tensor) == isinstance(expected, tn.Tensor)
    ours, wanted = tn.asarray(result), tn.asarray(expected)
    np.testing.assert_array_equal(ours.to_numpy(), wanted.to_numpy(), strict=True)
    assert (ours.nnz, ours.fill) == (wanted.nnz, wanted.fill)


def test_a_band_of_a_huge_grid_costs_only_its_entries():
    size = 10**6
    x = td.from_tensor(np.arange(size), size // 2)
    result = td.evaluate("B[i,j] = keep(abs(i - j) <= 1, x[i] + x[j])", x=x).compute()
    assert result.nnz == 3 * size - 2
    np.testing.assert_array_equal(result.values, result.coords.sum(axis=0))


@pytest.mark.parametrize("text", ["r[i] = x[p[i]]", "r[i] = A[i,j] * x[p[j]]", "x[p[i]] += 1"])
def test_a_subscript_out_of_range_is_told_in_the_users_terms(text):
    operands = operands_of(text)
    operands["p"][8] = 40
    message = "'p' holds 40 at [8], which is out of range: dimension 0 of 'x' has size 12"
    with pytest.raises(ValueError, match=re.escape(message)):
        td.evaluate(text, **spread(operands, GRID)).compute()


@pytest.mark.parametrize("text", ["r[i] = x[x[i]]", "R[i,j] = top(j: A[i,j] * 1j, 2)"])
def test_a_wrong_type_is_raised_at_once_as_it_is_locally(text):
    operands = operands_of(text)
    with pytest.raises(TypeError) as local:
        tn.evaluate(text, **operands)
    with pytest.raises(TypeError, match=re.escape(str(local.value))):
        td.evaluate(text, **spread(operands, GRID))


def test_a_recurrence_is_refused():
    text = "b[i] = 2 * x[i]; s[i] = b[i] + keep(i > 0, s[i-1])"
    with pytest.raises(ValueError, match=r"statement 2 reads its own result.*tenuis\.evaluate"):
        td.evaluate(text, **spread(operands_of(text), GRID))
