"""Fills in a matrix of ratings from a few of them. No gradient is written by hand."""

from typing import Any

import numpy as np

import tenuis as tn

USERS, FILMS, RANK = 2_000, 500, 4


def squared_error(factors: tuple[Any, ...], ratings: Any) -> Any:
    U, V = factors
    return np.square(tn.where(ratings != 0, U @ V.T - ratings, 0)).sum()


@tn.jit
def step(factors: tuple[Any, ...], ratings: Any, rates: tuple[Any, ...]) -> Any:
    gradients = tn.grad(squared_error)(factors, ratings)
    return tuple(x - rate * slope for x, rate, slope in zip(factors, rates, gradients, strict=True))


def main() -> None:
    rng = np.random.default_rng(0)
    truth = rng.normal(size=(USERS, RANK)) @ rng.normal(size=(RANK, FILMS))
    known, hidden = (tn.random(truth.shape, 0.1, seed).astype(bool) * truth for seed in (1, 2))
    factors = tuple(rng.normal(0, 0.1, (count, RANK)) for count in truth.shape)
    rates = tuple(0.1 / known.count_nonzero(axis)[:, None] for axis in (1, 0))
    for _ in range(200):
        factors = step(factors, known, rates)
    error = np.sqrt(tn.jit(squared_error)(factors, hidden) / hidden.nnz)
    print(f"other ratings are predicted to within {error:.4f}, of a spread of {truth.std():.1f}")
    assert error < 0.05


if __name__ == "__main__":
    main()
