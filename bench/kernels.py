"""The kernels: each one's expression, operands, reference answer and workloads."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import scipy.sparse

from bench import generators, workloads
from bench.job import Job
from bench.tensor import Array, Matrix, Tensor, csf_coordinates, dense, from_scipy, to_scipy
from bench.workloads import Workload


@dataclass(frozen=True)
class Kernel:
    name: str
    jobs: dict[str, Callable[[Workload], Job | None]]
    """By what each adds to the workload's name. None means that the input does not suit."""
    workloads: tuple[Workload, ...]
    takes_matrices: bool = True


def _dense_operand(seed: int, like: Tensor, *shape: int) -> Array:
    drawn = generators.values(np.random.default_rng([seed, *shape]), *shape)
    return drawn.astype(like.values.dtype, copy=False)


def _dense_job(
    expression: str, shape: tuple[int, ...], answer: Callable[[], Array], **operands: Tensor
) -> Job:
    out = dense(np.empty(shape, next(iter(operands.values())).values.dtype))
    return Job(expression, operands, "dense", shape, out, lambda: dense(answer()))


def _csr_job(
    expression: str, shape: tuple[int, ...], answer: Callable[[], Matrix], **operands: Tensor
) -> Job:
    return Job(expression, operands, "csr", shape, None, lambda: from_scipy(answer().tocsr()))


def _spmv(workload: Workload) -> Job:
    a = workload.draw(0)
    x = _dense_operand(0, a, a.shape[1])
    expression = "y[i] = A[i,j] * x[j]"
    return _dense_job(expression, a.shape[:1], lambda: to_scipy(a) @ x, A=a, x=dense(x))


def _spmv_transposed(workload: Workload) -> Job:
    a = workload.draw(0)
    x = _dense_operand(0, a, a.shape[0])
    expression = "y[j] = A[i,j] * x[i]"
    return _dense_job(expression, a.shape[1:], lambda: to_scipy(a).T @ x, A=a, x=dense(x))


def _spmm(columns: int, workload: Workload) -> Job:
    a = workload.draw(0)
    b = _dense_operand(0, a, a.shape[1], columns)
    expression = "C[i,k] = A[i,j] * B[j,k]"
    return _dense_job(expression, (a.shape[0], columns), lambda: to_scipy(a) @ b, A=a, B=dense(b))


def _sddmm(workload: Workload) -> Job:
    s = workload.draw(0)
    q, k = (_dense_operand(seed, s, size, 64) for seed, size in enumerate(s.shape))

    def answer() -> Matrix:
        sampled = to_scipy(s).tocoo(copy=True)
        for start in range(0, sampled.nnz, 4096):
            part = slice(start, start + 4096)
            sampled.data[part] *= np.einsum("ek,ek->e", q[sampled.row[part]], k[sampled.col[part]])
        return sampled

    expression = "C[i,j] = S[i,j] * Q[i,k] * K[j,k]"
    return _csr_job(expression, s.shape, answer, S=s, Q=dense(q), K=dense(k))


def _spgemm(workload: Workload) -> Job:
    a, b = workload.draw(0), workload.right_factor()
    expression, shape = "C[i,j] = A[i,k] * B[k,j]", (a.shape[0], b.shape[1])
    return _csr_job(expression, shape, lambda: to_scipy(a) @ to_scipy(b), A=a, B=b)


def _triangles(workload: Workload) -> Job | None:
    graph = workload.draw(0)
    if graph.shape[0] != graph.shape[1]:
        return None
    lower = generators.lower_triangle_by_degree(graph)
    matrix = to_scipy(lower)
    expression = "t = L[i,j] * L[j,k] * L[i,k]"
    return _dense_job(expression, (), lambda: ((matrix @ matrix) * matrix).sum(), L=lower)


def _add(workload: Workload) -> Job:
    a, b = workload.draw(0), workload.draw(1)
    expression = "C[i,j] = A[i,j] + B[i,j]"
    return _csr_job(expression, a.shape, lambda: to_scipy(a) + to_scipy(b), A=a, B=b)


def _add3(workload: Workload) -> Job:
    a, b, c = map(workload.draw, range(3))
    expression = "D[i,j] = A[i,j] + B[i,j] + C[i,j]"
    return _csr_job(
        expression, a.shape, lambda: to_scipy(a) + to_scipy(b) + to_scipy(c), A=a, B=b, C=c
    )


def _multiply(workload: Workload) -> Job:
    a, b = workload.draw(0), workload.draw(1)
    expression = "C[i,j] = A[i,j] * B[i,j]"
    return _csr_job(expression, a.shape, lambda: to_scipy(a) * to_scipy(b), A=a, B=b)


def _csr_to_csc(workload: Workload) -> Job:
    a = workload.draw(0)
    expression = "B[i,j] = A[i,j]"
    return Job(expression, {"A": a}, "csc", a.shape, None, lambda: from_scipy(to_scipy(a).tocsc()))


def _coo_to_csr(workload: Workload) -> Job:
    a = generators.shuffled_entries(np.random.default_rng(0), workload.draw(0))
    return _csr_job("B[i,j] = A[i,j]", a.shape, lambda: to_scipy(a), A=a)


def _mttkrp(workload: Workload) -> Job:
    x, rank = workload.draw(0), 32
    b, c = (_dense_operand(seed, x, size, rank) for seed, size in enumerate(x.shape[1:]))

    def answer() -> Array:
        i, j, k = csf_coordinates(x)
        columns = [np.bincount(i, x.values * b[j, r] * c[k, r], x.shape[0]) for r in range(rank)]
        return np.stack(columns, axis=1)

    expression = "M[i,r] = X[i,j,k] * B[j,r] * C[k,r]"
    return _dense_job(expression, (x.shape[0], rank), answer, X=x, B=dense(b), C=dense(c))


def _tensor_times_vector(workload: Workload) -> Job:
    x = workload.draw(0)
    v = _dense_operand(0, x, x.shape[2])

    def answer() -> Matrix:
        i, j, k = csf_coordinates(x)
        return scipy.sparse.coo_array((x.values * v[k], (i, j)), shape=x.shape[:2])

    return _csr_job("Y[i,j] = X[i,j,k] * v[k]", x.shape[:2], answer, X=x, v=dense(v))


_LARGE = (workloads.STENCIL, workloads.RMAT, workloads.UNIFORM)
_FOR_SPMV = (*_LARGE, workloads.FEM, workloads.FEM_BSR, workloads.SMALL)
_FOR_SPGEMM = (workloads.SPGEMM_STENCIL, workloads.SPGEMM_RMAT, workloads.SPGEMM_UNIFORM)
_SPMM_JOBS: dict[str, Callable[[Workload], Job | None]] = {
    f" x{columns}": partial(_spmm, columns) for columns in (32, 96, 128)
}

KERNELS = {
    kernel.name: kernel
    for kernel in (
        Kernel("spmv", {"": _spmv}, _FOR_SPMV),
        Kernel("spmv-transposed", {"": _spmv_transposed}, _FOR_SPMV),
        Kernel("spmm", _SPMM_JOBS, (*_LARGE, workloads.WEIGHTS)),
        Kernel("sddmm", {"": _sddmm}, _LARGE),
        Kernel("spgemm", {"": _spgemm}, _FOR_SPGEMM),
        Kernel("triangles", {"": _triangles}, (workloads.TRIANGLES_RMAT,)),
        Kernel("add", {"": _add}, _LARGE),
        Kernel("add3", {"": _add3}, _LARGE),
        Kernel("multiply", {"": _multiply}, _LARGE),
        Kernel("csr-to-csc", {"": _csr_to_csc}, _LARGE),
        Kernel("coo-to-csr", {"": _coo_to_csr}, _LARGE),
        Kernel("mttkrp", {"": _mttkrp}, (workloads.TENSOR,), takes_matrices=False),
        Kernel("ttv", {"": _tensor_times_vector}, (workloads.TENSOR,), takes_matrices=False),
    )
}


@dataclass(frozen=True)
class Case:
    """Names a job without building its operands."""

    kernel: str
    workload: Workload
    suffix: str

    @property
    def label(self) -> str:
        return self.workload.name + self.suffix

    def job(self) -> Job | None:
        return KERNELS[self.kernel].jobs[self.suffix](self.workload)
