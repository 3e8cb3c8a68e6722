"""Races statements that share their loops against SciPy and NumPy, and against one alone."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import scipy.sparse as sp

import tenuis as tn
from bench import workloads
from bench.race import best_times
from bench.rows import print_row
from bench.tensor import to_scipy


def _solver_step(A: Any, inverse: Any, x: Any, r: Any, p: Any, rz: Any) -> tuple[Any, ...]:
    """Conjugate gradients with a diagonal preconditioner."""
    q = A @ p
    length = rz / (p @ q)
    left = r - length * q
    z = inverse * left
    now = left @ z
    return x + length * p, left, z + now / rz * p, now


def _one_moment(A: Any) -> Any:
    return A.sum(axis=0)


def _two_moments(A: Any) -> tuple[Any, ...]:
    return A.sum(axis=0), (A * A).sum(axis=0)


def _product(A: Any, X: Any) -> Any:
    return A @ X


def _layer(A: Any, X: Any, bias: Any) -> Any:
    return np.maximum(A @ X + bias, 0)


def _sum(A: Any, B: Any) -> Any:
    return A + B


def _numbers(result: Any) -> Any:
    if isinstance(result, tn.Tensor):
        return result.values
    return result.data if sp.issparse(result) else result


def _report(name: str, function: Callable[..., Any], *arguments: Any) -> None:
    tensors = [tn.asarray(x) if sp.issparse(x) else x for x in arguments]
    calls = partial(tn.jit(function), *tensors), partial(function, *arguments)
    results = [x if isinstance(x, tuple) else (x,) for x in (call() for call in calls)]
    for ours, theirs in zip(*results, strict=True):
        np.testing.assert_allclose(_numbers(ours), _numbers(theirs), rtol=1e-9, atol=1e-9)
    ours, theirs = best_times(*calls)
    print_row(name, 32, ours * 1e3, theirs * 1e3, theirs / ours)


def main() -> None:
    rng = np.random.default_rng(0)
    for workload in (workloads.STENCIL, workloads.UNIFORM):
        A = to_scipy(workload.draw(0))
        size = A.shape[0]
        X, bias = rng.standard_normal((size, 32)), rng.standard_normal(32)
        print_row(workload.name, 32, "tenuis ms", "scipy ms", "ratio")
        _report("a step of conjugate gradients", _solver_step, A, *rng.random((4, size)), 2.0)
        _report("one column moment", _one_moment, A)
        _report("two column moments", _two_moments, A)
        _report("SpMM", _product, A, X)
        _report("SpMM, a bias and a ReLU", _layer, A, X, bias)
        _report("A + B on one pattern", _sum, A, 2 * A)


if __name__ == "__main__":
    main()
