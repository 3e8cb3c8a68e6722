"""Keeping some entries: by their place, or by their value."""

from functools import partial
from typing import Any

import numpy as np
import scipy.sparse as sp
from sparse_dot_topn import sp_matmul_topn

import tenuis as tn
from bench import workloads
from bench.algorithms.contest import THREADS, Contest, Peer, against_scipy, on_each
from bench.memory import growth_of_peak
from bench.tensor import Matrix

_LARGE = (workloads.STENCIL, workloads.RMAT, workloads.UNIFORM)
_FACTORS = (workloads.SPGEMM_STENCIL, workloads.SPGEMM_RMAT, workloads.SPGEMM_UNIFORM)


def _triangle(A: Matrix) -> Contest:
    return against_scipy(partial(np.tril, tn.asarray(A), -1), partial(sp.tril, A, -1, "csr"), 2)


def _band(A: Matrix) -> Contest:
    width = A.shape[0] // 100
    kernel = tn.compile(f"B[i,j] = keep(abs(i - j) <= {width}, A[i,j])")
    return against_scipy(
        partial(kernel, A=tn.asarray(A)), lambda: sp.triu(sp.tril(A, width), -width, "csr"), 2
    )


def _new_diagonal(A: Matrix) -> Contest:
    d = np.random.default_rng(0).random(A.shape[0]) + 2
    kernel = tn.compile("B[i,j] = keep(i != j, A[i,j]) + keep(i == j, d[i])")

    def by_setting() -> Matrix:
        B = A.copy()
        B.setdiag(d)
        return B

    def by_adding() -> Matrix:
        return A + sp.diags_array(d - A.diagonal(), format="csr")

    ours = partial(kernel, A=tn.asarray(A), d=d)
    return Contest(ours, [Peer("SciPy", 2, [by_setting, by_adding])])


def _row_argmax(A: Matrix) -> Contest:
    return against_scipy(partial(np.argmax, tn.asarray(A), axis=1), partial(A.argmax, axis=1), 20)


@tn.jit
def _ten_of_product(A: Any, B: Any) -> Any:
    return tn.topk(A @ B, 10)


def _best_ten(A: Matrix) -> Contest:
    B = A.T.tocsr()
    ours = partial(_ten_of_product, tn.asarray(A), tn.asarray(B))
    theirs = partial(sp_matmul_topn, sp.csr_matrix(A), sp.csr_matrix(B), 10, n_threads=THREADS)
    return Contest(ours, [Peer("sparse_dot_topn", 1, [theirs])], partial(_memory_of_best_ten, A, B))


def _memory_of_best_ten(A: Matrix, B: Matrix) -> str:
    tn.set_num_threads(THREADS)
    factors = tn.asarray(A), tn.asarray(B)
    _ten_of_product(tn.eye(20), tn.eye(20))  # Pages the compiler in.
    result, growth = growth_of_peak(partial(_ten_of_product, *factors))
    operands = sum(factor.nbytes for factor in factors)
    ratio = (operands + growth) / (operands + result.nbytes)
    return (
        f"MB: operands {operands / 1e6:.1f}, result {result.nbytes / 1e6:.1f}, growth of the peak "
        f"{growth / 1e6:.1f}; ratio {ratio:.2f}, at most 2"
    )


JOBS = [
    *on_each("triangle", _LARGE, _triangle),
    *on_each("band", _LARGE, _band),
    *on_each("new-diagonal", _LARGE, _new_diagonal),
    *on_each("argmax", _LARGE, _row_argmax),
    *on_each("best-ten", _FACTORS, _best_ten),
]
