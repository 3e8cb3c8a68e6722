"""Checks that the code shapes are rules: each kernel beside a variant with as many terms."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

import tenuis as tn
from bench.job import BenchmarkError, Job
from bench.kernels import KERNELS
from bench.race import best_times
from bench.tensor import Tensor, csf_coordinates, to_scipy
from bench.workloads import Workload

_LIST = "(i,j) -> (i: compressed(nonunique, nonordered), j: singleton(nonunique, nonordered, soa))"


@dataclass(frozen=True)
class Run:
    expression: str
    operands: dict[str, Any]
    job: Job
    total: Callable[[], Any]
    """The sum of the result's finite stored values."""


@dataclass(frozen=True)
class _Cast:
    source: Workload
    dtype: Any
    name: str = ""

    def _cast(self, tensor: Tensor) -> Tensor:
        values = np.ceil(tensor.values).astype(self.dtype)
        return replace(tensor, fields=(*tensor.fields[:-1], values))

    def draw(self, seed: int) -> Tensor:
        return self._cast(self.source.draw(seed))

    def right_factor(self) -> Tensor:
        return self._cast(self.source.right_factor())


def _operand(tensor: Tensor, index_type: Any) -> Any:
    if tensor.format == "dense":
        return tensor.values.reshape(tensor.shape)
    # The public ways in would sort a list of entries, which is the job to be timed.
    indices = [field.astype(index_type) for field in tensor.fields[:-1]]
    format_ = _LIST if tensor.format == "entries" else tensor.format
    return tn._tensor.tensor_of(tn._core.from_arrays(indices, tensor.values, tensor.shape, format_))


def _plain(job: Job, index_type: Any = np.int32) -> Run:
    operands = {name: _operand(tensor, index_type) for name, tensor in job.operands.items()}
    return Run(job.expression, operands, job, lambda: job.reference().values.sum(dtype=np.float64))


def _with_factor(job: Job) -> Run:
    run = _plain(job)
    ones = np.ones(next(iter(job.operands.values())).shape[1])
    return replace(run, expression=f"{job.expression} * w[j]", operands={**run.operands, "w": ones})


def _min_plus(job: Job) -> Run:
    a, x = to_scipy(job.operands["A"]), job.operands["x"].values
    starts = a.indptr[:-1][np.diff(a.indptr) > 0]
    operands = {"A": tn.asarray(a, fill=np.inf), "x": x}
    total = np.minimum.reduceat(a.data + x[a.indices], starts).sum
    return Run("y[i] = min(j: A[i,j] + x[j])", operands, job, total)


def _maximum(job: Job) -> Run:
    a, b, c = map(to_scipy, job.operands.values())
    expression = "D[i,j] = maximum(maximum(A[i,j], B[i,j]), C[i,j])"
    return replace(_plain(job), expression=expression, total=a.maximum(b).maximum(c).sum)


def _order_four(job: Job) -> Run:
    run, x = _plain(job), job.operands["X"]
    i, j, k = csf_coordinates(x)
    higher = tn.from_coords([i, j % 8, j, k], x.values, (x.shape[0], 8, *x.shape[1:]), "csf")
    operands = {**run.operands, "X": higher, "D": np.ones((8, 32))}
    return Run("M[i,r] = X[i,h,j,k] * D[h,r] * B[j,r] * C[k,r]", operands, job, run.total)


_WIDE = ("64-bit indices", None, partial(_plain, index_type=np.int64))
_SINGLE, _WHOLE = ("float32", np.float32, _plain), ("int32", np.int32, _plain)
_VARIANTS: dict[str, tuple[str, Any, Callable[[Job], Run]]] = {
    "spmv": ("min-plus", None, _min_plus),
    "spmv-transposed": _WIDE,
    "spmm": _WHOLE,
    "sddmm": ("an extra factor", None, _with_factor),
    "spgemm": _WIDE,
    "triangles": ("an extra factor", None, _with_factor),
    "add": _WIDE,
    "add3": ("maximum", None, _maximum),
    "multiply": _WHOLE,
    "csr-to-csc": _SINGLE,
    "coo-to-csr": _WIDE,
    "mttkrp": ("order 4", None, _order_four),
    "ttv": _SINGLE,
}


def _checked(run: Run) -> tuple[Callable[[], Any], int]:
    """The call, and the bytes of its operands and result."""
    kernel = tn.compile(run.expression, None if run.job.out else run.job.result_format)
    result = tn.asarray(kernel(**run.operands))
    total = result.values[np.isfinite(result.values)].sum(dtype=np.float64)
    if not np.isclose(total, run.total(), rtol=1e-6):
        raise BenchmarkError(f"{run.expression} sums to {total}, not {run.total()}")
    return partial(kernel, **run.operands), sum(x.nbytes for x in (result, *run.operands.values()))


def main() -> None:
    print("The variant's rate over the plain kernel's, by operations and by bytes.\n")
    titles = "".join(f"{title:>12}" for title in ("plain ms", "variant ms", "operations", "bytes"))
    print(f"{'kernel':18}{'variant':18}{titles}")
    for name, (label, dtype, vary) in _VARIANTS.items():
        kernel = KERNELS[name]
        make, workload = next(iter(kernel.jobs.values())), kernel.workloads[:2][-1]
        plain, other = make(workload), make(_Cast(workload, dtype) if dtype else workload)
        assert plain
        assert other
        (call, size), (other_call, other_size) = _checked(_plain(plain)), _checked(vary(other))
        first, second = best_times(call, other_call)
        figures = (first * 1e3, second * 1e3, first / second, first / second * other_size / size)
        print(f"{name:18}{label:18}{''.join(f'{x:12.2f}' for x in figures)}", flush=True)


if __name__ == "__main__":
    main()
