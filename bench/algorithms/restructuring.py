"""Indexing, joining, reshaping and converting."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import scipy.sparse as sp

import tenuis as tn
from bench import workloads
from bench.algorithms.contest import Contest, Peer, against_scipy, on_each
from bench.tensor import Array, Matrix

_TARGET = 1.0
_LARGE = (workloads.STENCIL, workloads.RMAT, workloads.UNIFORM)
_FITS_DENSE = (workloads.SMALL, workloads.WEIGHTS)


def _shuffled(size: int, count: int) -> Array:
    return np.random.default_rng(0).permutation(size)[:count]


def _mask(size: int) -> Array:
    return np.random.default_rng(0).random(size) < 0.5


def _sorted(call: Callable[[], Matrix]) -> Matrix:
    result = call()
    result.sort_indices()
    return result


def _subscripted(A: Matrix, select: Callable[[Any], Any]) -> Contest:
    theirs = partial(select, A)
    peers = [Peer("SciPy", _TARGET, [theirs])]
    if not theirs().has_sorted_indices:
        peers.append(Peer("SciPy, sorted", None, [partial(_sorted, theirs)]))
    return Contest(partial(select, tn.asarray(A)), peers)


def _indexing(key_for_size: Callable[[int], Any], A: Matrix) -> Contest:
    key = key_for_size(A.shape[0])
    return _subscripted(A, lambda matrix: matrix[key])


def _permuting(A: Matrix) -> Contest:
    order = _shuffled(*A.shape)
    contest = _subscripted(A, lambda matrix: matrix[order][:, order])
    T = tn.asarray(A)
    # SciPy takes this spelling too, but then looks up every element.
    return Contest(lambda: T[np.ix_(order, order)], contest.peers)


def _stacking(axis: int, A: Matrix) -> Contest:
    parts = [A, 2 * A]
    ours = partial(tn.concatenate, [tn.asarray(part) for part in parts], axis=axis)
    return against_scipy(ours, partial((sp.vstack, sp.hstack)[axis], parts, "csr"), _TARGET)


def _reshaping(A: Matrix) -> Contest:
    shape = (A.shape[0] // 4, A.shape[1] * 4)
    return against_scipy(partial(tn.asarray(A).reshape, shape), partial(A.reshape, shape), _TARGET)


def _converting(source: str, target: str, A: Matrix) -> Contest:
    given = A.asformat(source)
    ours = partial(tn.asarray(given).asformat, target)
    return against_scipy(ours, partial(given.asformat, target, copy=True), _TARGET)


def _to_dense(A: Matrix) -> Contest:
    return against_scipy(tn.asarray(A).to_numpy, A.toarray, _TARGET)


def _from_dense(A: Matrix) -> Contest:
    dense = A.toarray()
    return against_scipy(partial(tn.asarray, dense, "csr"), partial(sp.csr_array, dense), _TARGET)


_KEYS: dict[str, Callable[[int], Any]] = {
    "rows-range": lambda size: np.s_[size // 2 : size // 2 + 10_000],
    "rows-list": lambda size: _shuffled(size, 10_000),
    "rows-mask": _mask,
    "columns-range": lambda size: np.s_[:, size // 2 : size // 2 + 2_000],
    "columns-list": lambda size: np.s_[:, _shuffled(size, 2_000)],
    "columns-mask": lambda size: np.s_[:, _mask(size)],
}

JOBS = [
    *(job for name, key in _KEYS.items() for job in on_each(name, _LARGE, partial(_indexing, key))),
    *on_each("permute", _LARGE, _permuting),
    *on_each("stack-rows", _LARGE, partial(_stacking, 0)),
    *on_each("stack-columns", _LARGE, partial(_stacking, 1)),
    *on_each("reshape", _LARGE, _reshaping),
    *on_each("to-coo", _LARGE, partial(_converting, "csr", "coo")),
    *on_each("from-coo", _LARGE, partial(_converting, "coo", "csr")),
    *on_each("to-dense", _FITS_DENSE, _to_dense),
    *on_each("from-dense", _FITS_DENSE, _from_dense),
]
