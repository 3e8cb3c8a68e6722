"""What a job is: one way to do it with Tenuis, and its peers' ways."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import scipy.sparse as sp

import tenuis as tn
from bench.tensor import Matrix, to_scipy
from bench.workloads import Workload

THREADS = 2


@dataclass(frozen=True)
class Peer:
    name: str
    target: float | None
    """The least ratio that is wanted. Without one the peer is only shown."""
    ways: Sequence[Callable[[], Any]]
    """The peer is credited with its fastest."""
    read: Callable[[Any], Any] = lambda result: result
    """Puts its result into the form of ours, and is not timed."""


@dataclass(frozen=True)
class Contest:
    ours: Callable[[], Any]
    peers: Sequence[Peer]
    memory: Callable[[], str] | None = None
    """Measures and describes our use of memory. It runs in a fresh process."""


@dataclass(frozen=True)
class Job:
    name: str
    workload: str
    prepare: Callable[[], Contest]


def on_each(
    name: str, workloads: Sequence[Workload], prepare: Callable[[Matrix], Contest]
) -> list[Job]:
    def drawn(workload: Workload) -> Contest:
        return prepare(to_scipy(workload.draw(0)))

    return [Job(name, workload.name, partial(drawn, workload)) for workload in workloads]


def against_scipy(ours: Callable[[], Any], theirs: Callable[[], Any], target: float) -> Contest:
    return Contest(ours, [Peer("SciPy", target, [theirs])])


def check(ours: Any, theirs: Any) -> None:
    """Raises AssertionError unless both have the same kind, pattern and values."""
    if not sp.issparse(theirs):
        np.testing.assert_allclose(ours, theirs, rtol=1e-9, atol=1e-12)
        return
    assert isinstance(ours, tn.Tensor), "the result is not sparse"
    left, right = ours.asformat("csr").to_scipy(), theirs.tocsr().sorted_indices()
    assert left.shape == right.shape, f"the shapes are {left.shape} and {right.shape}"
    np.testing.assert_array_equal(left.indptr, right.indptr)
    np.testing.assert_array_equal(left.indices, right.indices)
    np.testing.assert_allclose(left.data, right.data, rtol=1e-9)
