"""A CP decomposition of a sparse tensor of order 3, by alternating least squares."""

from typing import Any

import numpy as np
import scipy.sparse

import tenuis as tn

RANK = 16


def problem(size: int) -> tuple[Any, ...]:
    rng, side = np.random.default_rng(1), max(size // 100, 20)
    coords = rng.integers(side, size=(3, 10 * size))
    tensor = scipy.sparse.coo_array((rng.random(10 * size), coords), shape=(side,) * 3)
    tensor.sum_duplicates()
    return tensor, rng.random((side, RANK)), rng.random((side, RANK))


def step(X: Any, B: Any, C: Any) -> Any:
    """The tensor times the Khatri-Rao product of two factors, which is never built."""
    return tn.einsum("ijk,jr,kr->ir", X, B, C)


def scipy_step(X: Any, B: Any, C: Any) -> Any:
    i, j, k = X.coords
    summing = scipy.sparse.coo_array((X.data, (i, np.arange(X.nnz))), shape=(X.shape[0], X.nnz))
    return summing @ (B[j] * C[k])


def main() -> None:
    entries, B, C = problem(500)
    X = tn.asarray(entries, format="csf")
    np.testing.assert_allclose(step(X, B, C), scipy_step(entries, B, C))

    factors = [B, B, C]
    for _ in range(10):
        for mode in range(3):
            first, second = (other for other in range(3) if other != mode)
            B, C = factors[first], factors[second]
            product = step(X.transpose(mode, first, second), B, C)
            factors[mode] = np.linalg.solve((B.T @ B) * (C.T @ C), product.T).T

    A, B, C = factors
    error = tn.evaluate(
        "e = sum(i,j,k: (X[i,j,k] - sum(r: A[i,r] * B[j,r] * C[k,r])) ** 2)", X=X, A=A, B=B, C=C
    )
    model = np.einsum("ir,jr,kr->ijk", A, B, C)
    np.testing.assert_allclose(error, ((entries.toarray() - model) ** 2).sum())
    print("the model explains", 1 - error / (X * X).sum())


if __name__ == "__main__":
    main()
