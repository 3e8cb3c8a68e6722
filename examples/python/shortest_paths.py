"""Bellman-Ford as min-plus algebra. A missing edge is infinitely long, and is never visited."""

from typing import Any

import numpy as np
import scipy.sparse
import scipy.sparse.csgraph

import tenuis as tn

relax = tn.compile("nearer[j] = minimum(d[j], min(i: d[i] + W[i,j]))")


def problem(places: int) -> tuple[Any, ...]:
    roads = scipy.sparse.random_array((places, places), density=10 / places, rng=1, format="csc")
    distances = np.full(places, np.inf)
    distances[0] = 0
    return roads, distances


def step(roads: Any, distances: Any) -> Any:
    return relax(d=distances, W=tn.asarray(roads, fill=np.inf))


def scipy_step(roads: Any, distances: Any) -> Any:
    reached = np.flatnonzero(np.diff(roads.indptr))
    arrivals = np.minimum.reduceat(distances[roads.indices] + roads.data, roads.indptr[reached])
    nearer = distances.copy()
    nearer[reached] = np.minimum(distances[reached], arrivals)
    return nearer


def main() -> None:
    roads, distances = problem(10_000)
    lengths = tn.asarray(roads)
    while not np.array_equal(nearer := step(lengths, distances), distances):
        distances = nearer
    np.testing.assert_allclose(distances, scipy.sparse.csgraph.dijkstra(roads, indices=0))
    print("the farthest place is at", distances[np.isfinite(distances)].max())


if __name__ == "__main__":
    main()
