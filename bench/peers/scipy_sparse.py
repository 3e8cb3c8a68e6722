"""SciPy's sparse arrays, with NumPy for what they lack. Neither uses threads here."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import scipy.sparse

from bench.contestant import Attempt
from bench.job import Job
from bench.tensor import Array, Matrix, Tensor, dense, from_scipy, to_scipy


def _sorted(matrix: Matrix) -> Matrix:
    matrix.sort_indices()
    return matrix


def _sddmm(s: Matrix, q: Array, k: Array) -> Matrix:
    rows, values = np.repeat(np.arange(s.shape[0]), np.diff(s.indptr)), s.data.copy()
    for start in range(0, s.nnz, 1024):
        part = slice(start, start + 1024)
        values[part] *= np.einsum("ek,ek->e", q[rows[part]], k[s.indices[part]])
    return scipy.sparse.csr_array((values, s.indices, s.indptr), shape=s.shape)


def _tensor_times_vector(x: Tensor, v: Array) -> Callable[[], Matrix]:
    _, slices, slice_starts, columns, fibre_starts, last, values = x.fields
    fibres = scipy.sparse.csr_array((values, last, fibre_starts), shape=(len(columns), len(v)))
    starts = slice_starts[np.searchsorted(slices, np.arange(x.shape[0] + 1))]
    return lambda: scipy.sparse.csr_array((fibres @ v, columns, starts), shape=x.shape[:2])


_KERNELS: dict[str, Callable[..., Any]] = {
    "spmv": lambda a, x: a @ x,
    "spmv-transposed": lambda a, x: a.T @ x,
    "spmm": lambda a, b: a @ b,
    "sddmm": _sddmm,
    "spgemm": lambda a, b: _sorted(a @ b),
    "triangles": lambda lower: ((lower @ lower) * lower).sum(),
    "add": lambda a, b: a + b,
    "add3": lambda a, b, c: a + b + c,
    "multiply": lambda a, b: a * b,
    "csr-to-csc": lambda a: a.tocsc(),
    "coo-to-csr": lambda a: a.tocsr(),
}


def _read(result: Any) -> Tensor:
    return from_scipy(result) if scipy.sparse.issparse(result) else dense(result)


class SciPy:
    def version(self) -> str:
        return str(scipy.__version__)

    def set_threads(self, count: int) -> None:
        pass

    def prepare(self, kernel: str, job: Job) -> list[Attempt]:
        attempt = partial(Attempt, read=_read, release=lambda _: None, writes_out=False)
        if kernel == "ttv":
            return [attempt(_tensor_times_vector(job.operands["X"], job.operands["v"].values))]
        if kernel not in _KERNELS:
            return []
        operands = [
            x.values.reshape(x.shape) if x.format == "dense" else to_scipy(x)
            for x in job.operands.values()
        ]
        attempts = [attempt(partial(_KERNELS[kernel], *operands))]
        if kernel == "spgemm":
            attempts.append(attempt(lambda: operands[0] @ operands[1], is_sorted=False))
        return attempts
