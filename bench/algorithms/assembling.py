"""Adding up terms into a pattern that is already there."""

import itertools
from collections.abc import Callable
from functools import partial

import numpy as np
import scipy.sparse as sp

import tenuis as tn
from bench import generators, workloads
from bench.algorithms.contest import Contest, Peer, against_scipy, on_each
from bench.tensor import Array, Matrix


def _by_element(per_node: int, A: Matrix) -> Array:
    """The terms of the cubes of a grid, in the order in which a finite-element code has them."""
    side = round((A.shape[0] / per_node) ** (1 / 3))
    numbers = np.arange(A.shape[0], dtype=np.int32).reshape(side, side, side, per_node)
    corners = itertools.product([np.s_[:-1], np.s_[1:]], repeat=3)
    unknowns = np.hstack([numbers[corner].reshape(-1, per_node) for corner in corners])
    return np.reshape(np.broadcast_arrays(unknowns[:, :, None], unknowns[:, None, :]), (2, -1))


def _in_any_order(A: Matrix) -> Array:
    """Two terms for each entry."""
    order = np.random.default_rng(0).permutation(2 * A.nnz) % A.nnz
    return np.stack([each[order] for each in A.tocoo().coords])


def _refilling(terms: Callable[[Matrix], Array], A: Matrix) -> Contest:
    coords = terms(A)
    values = generators.values(np.random.default_rng(1), coords.shape[1])
    ours = partial(tn.from_coords, coords, values, A.shape, out=tn.asarray(A, copy=True))
    return against_scipy(ours, partial(sp.csr_array, (values, tuple(coords)), A.shape), 2)


def _through_slots(terms: Callable[[Matrix], Array], A: Matrix) -> Contest:
    numbered = sp.csr_array((np.arange(A.nnz), A.indices, A.indptr), A.shape)
    slot = numbered[tuple(terms(A))]
    values = generators.values(np.random.default_rng(1), slot.size)
    stored = tn.asarray(A, copy=True).values
    add = tn.compile("stored[slot[e]] += values[e]")

    def ours() -> Array:
        stored.fill(0)
        add(stored=stored, slot=slot, values=values, out=stored)
        return stored

    return Contest(ours, [Peer("np.bincount", 1, [partial(np.bincount, slot, values, A.nnz)])])


_TERMS: dict[workloads.Workload, Callable[[Matrix], Array]] = {
    workloads.STENCIL: partial(_by_element, 1),
    workloads.FEM: partial(_by_element, 3),
    workloads.UNIFORM: _in_any_order,
}

JOBS = [
    job
    for name, prepare in {"assemble": _refilling, "assemble-slots": _through_slots}.items()
    for workload, terms in _TERMS.items()
    for job in on_each(name, [workload], partial(prepare, terms))
]
