"""How `jit` turns a function into programs."""

import numpy as np
import pytest

import tenuis as tn
from tenuis import _steps

rng = np.random.default_rng(14)
M = rng.random((8, 8)) * (rng.random((8, 8)) < 0.4)
A, X = tn.asarray(M, "csr"), rng.random(8)


@pytest.fixture
def programs(monkeypatch):
    """For each program that is made, whether it may distribute."""
    made, kernel_for = [], _steps.kernel_for

    def recording(text, format="", distribute=True, sizes=None):
        kernel = kernel_for(text, format, distribute, sizes)
        made.append(distribute)
        return kernel

    monkeypatch.setattr(_steps, "kernel_for", recording)
    return made


def solver_step(A, x):
    q = A @ x
    length = (x @ x) / (x @ q)
    left = x - length * q
    norm = left @ left
    return x + length * x, left, left + norm / (x @ x) * x, norm, q, q


def ranking_step(A, x):
    new = 0.85 * (x @ A) + x.sum()
    total = new.sum()
    return new / total, total, abs(new - x).max()


def sparse_vector(A, x):
    row = np.exp(A[0])
    total = row.sum()
    return row / total, total


def sliced(A, x):
    q, r = A @ x, x @ A
    return q[1:] * r[:-1], q[:3].sum(), r.max()


def centred(A, x):
    total = A.sum()
    return np.maximum(A - total, -1) * 2, total, A @ x


def normalised(A, x):
    total = np.exp(A).sum()
    return np.exp(A) / total, total, A @ x


@pytest.mark.parametrize(
    ("function", "count"),
    [
        (solver_step, 1),
        (ranking_step, 1),
        (sparse_vector, 2),
        (lambda A, x: (A.sum(axis=0), (A * A).sum(axis=0), A.T, (2 * A).T, x), 1),
        (lambda A, x: (A[2:] @ x, A @ x, x[::2].sum()), 1),
        (sliced, 1),
        (centred, 3),
        (normalised, 2),
    ],
)
def test_a_function_is_as_few_programs_as_can_be(function, count, programs):
    results = tn.jit(function)(A, X)
    assert len(programs) == count
    for result, wanted, eager in zip(results, function(M, X), function(A, X), strict=True):
        assert type(result) is type(eager)
        np.testing.assert_allclose(tn.asarray(result).to_numpy(), wanted, strict=True)


def test_forbidding_distribution_does_not_spread_to_other_results(programs):
    careful = tn.jit(lambda A, x: (A + 1) @ x, distribute=False)
    results = tn.jit(lambda A, x: (careful(A, x), (A - 1) @ x, x.sum()))(A, X)
    assert sorted(programs) == [False, True]
    np.testing.assert_allclose(results[:2], [(M + 1) @ X, (M - 1) @ X])


def test_more_operands_than_one_program_takes():
    def sums(groups):
        return [sum(group[1:], group[0]) for group in groups]

    groups = [list(map(np.float64, range(first, first + 130))) for first in (0, 1000)]
    assert tn.jit(sums)(groups) == sums(groups)


def test_explain_gives_the_plan_of_every_program():
    traces = []
    product = tn.jit(lambda A, x: traces.append(x) or A @ x)
    same = tn.compile("v0[i0] = a0[i0,i1] * a1[i1]")
    assert product.explain(A, x=X) == same.explain(a0=A, a1=X)
    np.testing.assert_allclose(product(A, x=X), M @ X)
    assert len(traces) == 1
    assert tn.jit(lambda A, x: A[1:, 1:] @ (A @ x)[1:]).explain(A, X).count("stored in") == 2
    with pytest.raises(TypeError, match="explain needs values"):
        tn.jit(lambda A, x: product.explain(A, x))(A, X)


def test_a_returned_selection_shows_its_fill_to_its_readers():
    def selected(A, otherwise):
        large = np.where(A > 0.5, A, otherwise)
        return large, large @ A

    _, product = tn.jit(selected)(A, 0.0)
    assert isinstance(product, tn.Tensor)
    np.testing.assert_allclose(product.to_numpy(), selected(M, 0.0)[1])


def test_a_long_unrolled_loop():
    def iterated(A, x):
        for _ in range(400):
            x = np.cos(x) * 0.5 + 0.25
        return A @ x

    np.testing.assert_allclose(tn.jit(iterated)(A, X), iterated(M, X))
