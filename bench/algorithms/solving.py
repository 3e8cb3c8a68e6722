"""Forward substitution."""

from functools import partial

import numpy as np
import scipy.sparse as sp
from scipy.sparse.linalg import spsolve_triangular

import tenuis as tn
from bench import workloads
from bench.algorithms.contest import THREADS, Contest, Peer, on_each
from bench.peers.mkl import Mkl
from bench.tensor import Matrix, from_scipy

_WORKLOADS = (workloads.STENCIL, workloads.FEM, workloads.RMAT, workloads.UNIFORM)


def _substitution(width: tuple[int, ...], A: Matrix) -> Contest:
    # A dominant diagonal keeps the solution from overflowing.
    L = sp.tril(A, -1, "csr") + sp.diags_array(A.sum(axis=1) + 1, format="csr")
    b = np.random.default_rng(0).random((A.shape[0], *width))
    mkl = Mkl()
    mkl.set_threads(THREADS)
    peers = [
        Peer("SciPy", 5, [partial(spsolve_triangular, L, b)]),
        Peer("MKL", 0.8, [mkl.substitution(from_scipy(L), b, hinted) for hinted in (False, True)]),
    ]
    return Contest(partial(tn.solve_triangular, tn.asarray(L), b), peers)


JOBS = [
    *on_each("solve-one", _WORKLOADS, partial(_substitution, ())),
    *on_each("solve-eight", _WORKLOADS, partial(_substitution, (8,))),
]
