"""SuiteSparse:GraphBLAS through python-graphblas, with `wait` inside the timer."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from bench.contestant import Attempt
from bench.job import Job
from bench.tensor import Tensor, dense, indices, to_scipy, without_blocks


class GraphBlas:
    def __init__(self) -> None:
        # Imported late, so that it binds to the OpenMP library that all contestants share.
        import graphblas

        graphblas.init("suitesparse", blocking=False)
        self._gb = graphblas

    def version(self) -> str:
        return ".".join(map(str, self._gb.ss.about["library_version"]))

    def set_threads(self, count: int) -> None:
        self._gb.ss.config["nthreads"] = count

    def prepare(self, kernel: str, job: Job) -> list[Attempt]:
        if kernel in ("mttkrp", "ttv"):
            return []
        a, *rest = map(self._import, job.operands.values())
        attempt = partial(Attempt, read=self._read, release=lambda _: None, writes_out=False)
        if job.out and job.out.shape:
            left = a.T if kernel == "spmv-transposed" else a
            return [attempt(self._accumulating(left, rest[0], job.out))]
        plus, semiring = self._gb.binary.plus, self._gb.semiring
        rows, columns = job.result_shape or (0, 0)
        build = partial(self._gb.Matrix.from_coo, nrows=rows, ncols=columns, dup_op=plus)

        def sddmm() -> Any:
            return (a * (rest[0] @ rest[1].T).new(mask=a.S)).new()

        def triangles(right: Any) -> Any:
            return semiring.plus_pair(a @ right).new(mask=a.S).reduce_scalar().new()

        ways: dict[str, list[Callable[[], Any]]] = {
            "sddmm": [sddmm],
            "spgemm": [lambda: (a @ rest[0]).new()],
            "triangles": [lambda: triangles(a), lambda: triangles(a.T)],
            "add": [lambda: plus(a | rest[0]).new()],
            "add3": [lambda: plus(plus(a | rest[0]).new() | rest[1]).new()],
            "multiply": [lambda: a.ewise_mult(rest[0]).new()],
            "csr-to-csc": [lambda: a.T.new()],
            "coo-to-csr": [lambda: build(*a)],
        }
        return [attempt(partial(self._finished, way)) for way in ways[kernel]]

    @staticmethod
    def _finished(compute: Callable[[], Any]) -> Any:
        result = compute()
        result.wait()
        return result

    def _accumulating(self, left: Any, right: Any, like: Tensor) -> Callable[[], Any]:
        """A full output and an accumulator let it work in place, which is many times faster."""
        out = self._import(dense(np.zeros(like.shape, like.values.dtype)))

        def run() -> Any:
            # Zeroing through a view keeps the output full and its values apart.
            parts = out.ss.unpack("fullr" if out.ndim == 2 else "full", raw=True)
            values = parts["values"]
            if parts.get("is_iso"):
                values = np.empty(like.values.size, like.values.dtype)
            values.fill(0)
            pack = out.ss.pack_fullr if out.ndim == 2 else out.ss.pack_full
            pack(values, take_ownership=True)
            out(self._gb.binary.plus) << left @ right
            out.wait()
            return out

        return run

    def _import(self, tensor: Tensor) -> Any:
        if tensor.format == "entries":
            return *(each.astype(np.uint64) for each in tensor.fields[1:-1]), tensor.values
        if tensor.format != "dense":
            matrix = self._gb.io.from_scipy_sparse(to_scipy(without_blocks(tensor)).copy())
            return self._finished(lambda: matrix)
        kind = self._gb.Matrix if len(tensor.shape) == 2 else self._gb.Vector
        return kind.from_dense(tensor.values.reshape(tensor.shape))

    def _read(self, result: Any) -> Tensor:
        if result.ndim == 0:
            return dense(np.float64(result.value or 0))
        if result.ndim == 1 or result.ss.format == "fullr":
            return dense(result.to_dense())
        starts, columns, values = result.to_csr()
        return Tensor("csr", result.shape, (indices(starts), indices(columns), values))
