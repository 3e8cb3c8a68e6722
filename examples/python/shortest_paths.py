"""Breadth-first search and shortest paths. A round visits only the roads from its frontier."""

import numpy as np
from numpy.typing import NDArray

import tenuis as tn

spread = tn.compile("next[j] = any(i: keep(level[j] < 0, frontier[i] & stored(roads[i,j])))")
# An absent road, like a place that is not on the frontier, is infinitely far.
relax = tn.compile(
    "next[j] = min(i: keep(frontier[i] + roads[i,j] < distance[j], frontier[i] + roads[i,j]))"
)


def levels(roads: tn.Tensor, start: int) -> NDArray[np.int32]:
    """The least number of roads to each place, or -1 if none leads there."""
    level = np.full(roads.shape[0], -1, np.int32)
    frontier, depth = tn.from_coords([[start]], True, level.shape), 0
    while frontier.nnz:
        level[frontier.coords[0]] = depth
        frontier, depth = spread(frontier=frontier, roads=roads, level=level), depth + 1
    return level


def distances(roads: tn.Tensor, start: int) -> NDArray[np.float64]:
    """Bellman-Ford, whose frontier is the places that came nearer in the last round."""
    roads, distance = tn.asarray(roads, fill=np.inf), np.full(roads.shape[0], np.inf)
    frontier = tn.from_coords([[start]], 0.0, distance.shape, fill=np.inf)
    while frontier.nnz:
        distance[frontier.coords[0]] = frontier.values
        frontier = relax(frontier=frontier, roads=roads, distance=distance)
    return distance


def town(side: int) -> tn.Tensor:
    """A square grid of two-way streets, of lengths from 1 to 2."""
    crossings = np.arange(side * side).reshape(side, side)
    ends = np.hstack([[x[:-1].ravel(), x[1:].ravel()] for x in (crossings, crossings.T)])
    lengths = np.random.default_rng(1).uniform(1, 2, ends.shape[1])
    one_way = tn.from_coords(ends, lengths, (crossings.size, crossings.size))
    return tn.asarray(one_way + one_way.T, "csr")


def main() -> None:
    roads = town(100)
    np.testing.assert_array_equal(levels(roads, 0), np.indices((100, 100)).sum(axis=0).ravel())

    distance, (origin, goal) = distances(roads, 0), roads.coords
    by_best_road = np.full_like(distance, np.inf)
    np.minimum.at(by_best_road, goal, distance[origin] + roads.values)
    np.testing.assert_array_equal(distance, [0, *by_best_road[1:]])
    print("the farthest place is at", distance.max())


if __name__ == "__main__":
    main()
