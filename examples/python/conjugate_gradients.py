"""Conjugate gradients on a Poisson problem: by hand with `jit`, and inside SciPy's solver."""

import math
from typing import Any

import numpy as np
import scipy.sparse
import scipy.sparse.linalg

import tenuis as tn


def problem(unknowns: int) -> tuple[Any, ...]:
    side = math.isqrt(unknowns)
    line = scipy.sparse.diags_array([-1.0, 2.0, -1.0], offsets=[-1, 0, 1], shape=(side, side))
    laplacian = scipy.sparse.kronsum(line, line, format="csr")
    source = np.random.default_rng(1).random(side * side)
    return laplacian, np.zeros_like(source), source, source.copy()


def scipy_step(A: Any, x: Any, residual: Any, direction: Any) -> tuple[Any, ...]:
    pushed = A @ direction
    squared = residual @ residual
    length = squared / (direction @ pushed)
    left = residual - length * pushed
    return x + length * direction, left, left + (left @ left) / squared * direction


step = tn.jit(scipy_step)


def main() -> None:
    laplacian, x, source, direction = problem(2_500)
    A, residual = tn.asarray(laplacian), source
    while np.linalg.norm(residual) > 1e-10:
        x, residual, direction = step(A, x, residual, direction)
    expected = scipy.sparse.linalg.spsolve(laplacian, source)
    np.testing.assert_allclose(x, expected)

    x, _ = scipy.sparse.linalg.cg(A, source, rtol=1e-12)
    np.testing.assert_allclose(x, expected)
    print("the solution peaks at", x.max())


if __name__ == "__main__":
    main()
