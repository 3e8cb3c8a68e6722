"""Assembles a heat equation on a cube, and solves it by preconditioned conjugate gradients."""

import itertools
from typing import Any

import numpy as np
from numpy.typing import NDArray

import tenuis as tn

TOLERANCE = 1e-10
assemble = tn.compile("K[node[e,a], node[e,b]] += conductivity[e] * stiffness[a,b] + mass[a,b]")
# Symmetric Gauss-Seidel: a sweep forwards, and one backwards.
precondition = tn.compile("""
    y[i] = (r[i] - sum(j: keep(j < i, K[i,j]) * y[j])) / K[i,i]
    z[i] = y[i] - sum(j: keep(j > i, K[i,j]) * z[j]) / K[i,i]
""")


def problem(side: int) -> tuple[dict[str, Any], NDArray[np.float64]]:
    """Trilinear elements between side³ nodes, and the heat that enters at each node."""
    numbers = np.arange(side**3, dtype=np.int32).reshape(side, side, side)
    corners = itertools.product([np.s_[:-1], np.s_[1:]], repeat=3)
    node = np.stack([numbers[corner].ravel() for corner in corners], axis=1)
    S, M = np.array([[1, -1], [-1, 1]]), np.array([[2, 1], [1, 2]]) / 6
    *gradients, mass = (
        np.kron(a, np.kron(b, c)) for a, b, c in [(S, M, M), (M, S, M), (M, M, S), (M, M, M)]
    )
    rng = np.random.default_rng(1)
    material = {"conductivity": rng.uniform(10, 100, len(node)), "stiffness": sum(gradients)}
    return {"node": node, "mass": mass, **material}, rng.random(numbers.size)


def solve(elements: dict[str, Any], heat: NDArray[np.float64]) -> NDArray[np.float64]:
    empty = tn.from_coords([[], []], 0.0, (heat.size, heat.size), "csr")
    K = assemble(K=empty, **elements)
    x, r, direction, before = np.zeros_like(heat), heat.copy(), np.zeros_like(heat), 1.0
    enough = TOLERANCE * np.linalg.norm(heat)
    while np.linalg.norm(r) >= enough:
        z = precondition(K=K, r=r)
        now = r @ z
        direction, before = z + now / before * direction, now
        pushed = K @ direction
        length = now / (direction @ pushed)
        x += length * direction
        r -= length * pushed
    return x


def main() -> None:
    elements, heat = problem(8)
    temperature = solve(elements, heat)

    node, K = elements["node"], np.zeros((heat.size, heat.size))
    terms = np.multiply.outer(elements["conductivity"], elements["stiffness"]) + elements["mass"]
    np.add.at(K, (node[:, :, None], node[:, None, :]), terms)
    np.testing.assert_allclose(temperature, np.linalg.solve(K, heat))
    print("the temperature peaks at", temperature.max())


if __name__ == "__main__":
    main()
