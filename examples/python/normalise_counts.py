"""Scales each row of a count matrix to one total and takes logarithms, as single-cell tools do."""

from typing import Any

import numpy as np
import scipy.sparse

import tenuis as tn

TOTAL = 10_000


def problem(cells: int) -> tuple[Any, ...]:
    counts = scipy.sparse.random_array((cells, 2_000), density=0.01, rng=1, format="csr")
    counts.data = np.ceil(20 * counts.data)
    return (counts,)


@tn.jit
def step(counts: Any) -> Any:
    totals = counts.sum(axis=1, keepdims=True)
    return np.log1p(counts * (TOTAL / np.maximum(totals, 1)))


def scipy_step(counts: Any) -> Any:
    scales = TOTAL / np.maximum(counts.sum(axis=1), 1)
    scaled = counts.data * np.repeat(scales, np.diff(counts.indptr))
    return scipy.sparse.csr_array((np.log1p(scaled), counts.indices, counts.indptr), counts.shape)


def main() -> None:
    (counts,) = problem(1_000)
    normalised = step(counts)
    np.testing.assert_allclose(normalised.to_numpy(), scipy_step(counts).toarray())
    print(normalised)


if __name__ == "__main__":
    main()
