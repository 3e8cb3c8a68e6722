"""The examples that are whole algorithms, each beside the same algorithm written with SciPy."""

import runpy
from functools import partial
from typing import Any

import numpy as np
import scipy.sparse as sp
from scipy.sparse import csgraph
from scipy.sparse.linalg import LinearOperator, cg, spsolve_triangular

import tenuis as tn
from bench.algorithms.contest import Contest, Job, Peer, against_scipy, on_each
from bench.places import EXAMPLES, REAL_MATRICES
from bench.tensor import Array, Matrix
from bench.workloads import MatrixFile

_TARGET, _WITHIN_THREEFOLD = 1.5, 1 / 3


def _example(name: str) -> dict[str, Any]:
    return runpy.run_path(str(EXAMPLES / f"{name}.py"))


def _solve(elements: dict[str, Array], heat: Array, tolerance: float) -> Any:
    node, corners = elements["node"], len(elements["mass"])
    terms = np.multiply.outer(elements["conductivity"], elements["stiffness"]) + elements["mass"]
    coords = np.repeat(node, corners, axis=1).ravel(), np.tile(node, corners).ravel()
    K = sp.csr_array((terms.ravel(), coords))
    # With ones on the diagonal, and in these formats, SciPy has least to do in each solve.
    diagonal = K.diagonal()
    scaled = sp.diags_array(1 / diagonal) @ K
    lower, upper = sp.tril(scaled, format="csc"), sp.triu(scaled, format="csr")
    sweep = partial(spsolve_triangular, unit_diagonal=True, overwrite_A=True, overwrite_b=True)

    def precondition(r: Array) -> Any:
        return sweep(upper, sweep(lower, r / diagonal), lower=False)

    return cg(K, heat, rtol=tolerance, M=LinearOperator(K.shape, precondition, dtype=float))[0]


def _finite_elements() -> Contest:
    example = _example("finite_elements")
    elements, heat = example["problem"](32)
    theirs = partial(_solve, elements, heat, example["TOLERANCE"])
    return against_scipy(partial(example["solve"], elements, heat), theirs, _TARGET)


def _neighbours(counts: Matrix, count: int) -> Matrix:
    documents, words = counts.shape
    rarity = np.log((1 + documents) / (1 + np.bincount(counts.indices, minlength=words))) + 1
    weight = counts @ sp.diags_array(rarity)
    unit = sp.diags_array(1 / np.sqrt(weight.power(2).sum(axis=1))) @ weight
    cosine = unit @ unit.T
    cosine.setdiag(0)
    ends = zip(cosine.indptr[:-1], cosine.indptr[1:], strict=True)
    best = np.ravel([a + np.argpartition(cosine.data[a:b], -count)[-count:] for a, b in ends])
    starts = np.arange(documents + 1) * count
    return sp.csr_array((cosine.data[best], cosine.indices[best], starts), cosine.shape)


def _nearest_neighbours() -> Contest:
    example = _example("nearest_neighbours")
    counts = example["corpus"](20_000, 50_000)
    theirs = partial(_neighbours, counts.to_scipy(), example["COUNT"])
    return against_scipy(partial(example["neighbours"], counts), theirs, _TARGET)


def _levels(roads: Matrix, start: int) -> Array:
    level = np.full(roads.shape[0], -1, np.int32)
    frontier, depth = np.array([start]), 0
    while frontier.size:
        level[frontier] = depth
        reached = roads[frontier].indices
        frontier, depth = np.unique(reached[level[reached] < 0]), depth + 1
    return level


def _levels_of_tree(search: tuple[Array, Array]) -> Array:
    order, parent = search
    level = np.full(parent.size, -1)
    level[order[0]] = 0
    for place in order[1:]:
        level[place] = level[parent[place]] + 1
    return level


def _distances(roads: Matrix, start: int) -> Array:
    distance = np.full(roads.shape[0], np.inf)
    frontier, distance[start] = np.array([start]), 0
    while frontier.size:
        leaving = roads[frontier]
        arrival = np.repeat(distance[frontier], np.diff(leaving.indptr)) + leaving.data
        is_nearer = arrival < distance[leaving.indices]
        goal = leaving.indices[is_nearer]
        np.minimum.at(distance, goal, arrival[is_nearer])
        frontier = np.unique(goal)
    return distance


def _in_largest_component(roads: Matrix) -> int:
    _, component = csgraph.connected_components(roads)
    return int(np.argmax(component == np.bincount(component).argmax()))


def _search(roads: Matrix) -> Contest:
    start = _in_largest_component(roads)
    theirs = partial(csgraph.breadth_first_order, roads, start)
    peers = [
        Peer("SciPy", _TARGET, [partial(_levels, roads, start)]),
        Peer("csgraph", _WITHIN_THREEFOLD, [theirs], _levels_of_tree),
    ]
    return Contest(partial(_example("shortest_paths")["levels"], tn.asarray(roads), start), peers)


def _shortest_paths(roads: Matrix) -> Contest:
    start = _in_largest_component(roads)
    peers = [
        Peer("SciPy", _TARGET, [partial(_distances, roads, start)]),
        Peer("csgraph", _WITHIN_THREEFOLD, [partial(csgraph.dijkstra, roads, indices=start)]),
    ]
    ours = partial(_example("shortest_paths")["distances"], tn.asarray(roads), start)
    return Contest(ours, peers)


def _in_town() -> Contest:
    return _shortest_paths(_example("shortest_paths")["town"](400).to_scipy(copy=True))


BY_EXAMPLE = {
    "finite_elements": _finite_elements,
    "nearest_neighbours": _nearest_neighbours,
    "shortest_paths": _in_town,
}
"""By the name of the example's file, a contest on the input that it makes itself."""

_ROADS = [MatrixFile(path) for path in REAL_MATRICES.glob("usroads.mtx*")]

JOBS = [
    Job("finite-elements", "cube", _finite_elements),
    Job("neighbours", "corpus", _nearest_neighbours),
    *on_each("search", _ROADS, _search),
    *on_each("shortest-paths", _ROADS, _shortest_paths),
]
