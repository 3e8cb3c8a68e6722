"""Eigen, through the C functions of eigen_peer.cpp."""

from ctypes import POINTER, Structure, c_int, c_int64, c_void_p, pointer
from functools import partial

import numpy as np

from bench.contestant import Attempt, bind, load_library
from bench.job import Job
from bench.tensor import Tensor, view, without_blocks


class _Operand(Structure):
    _fields_ = (
        *((name, c_int64) for name in ("rows", "columns", "entries", "value_bytes")),
        *((name, c_void_p) for name in ("outer", "inner", "values")),
    )


def _describe(tensor: Tensor) -> _Operand:
    rows, columns = (*tensor.shape, 1, 1)[:2]
    addresses = [None, None, *(field.ctypes.data for field in tensor.fields)][-3:]
    return _Operand(rows, columns, tensor.values.size, tensor.values.itemsize, *addresses)


def _read(job: Job, result: int) -> Tensor:
    matrix = _Operand.from_address(result)
    outer_size = matrix.columns if job.result_format == "csc" else matrix.rows
    fields = (
        view(matrix.outer, outer_size + 1, np.int32),
        view(matrix.inner, matrix.entries, np.int32),
        view(matrix.values, matrix.entries, np.float64),
    )
    return Tensor(job.result_format, job.result_shape, fields)


class Eigen:
    def __init__(self) -> None:
        self._library = load_library("eigen_bench")
        self._set_threads = bind(self._library, "eigen_set_threads", None, c_int)
        self._free = bind(self._library, "eigen_free", None, c_void_p)

    def version(self) -> str:
        number = self._library.eigen_version()
        return f"{number // 10000}.{number // 100 % 100}.{number % 100}"

    def set_threads(self, count: int) -> None:
        self._set_threads(count)

    def prepare(self, kernel: str, job: Job) -> list[Attempt]:
        symbol = "eigen_" + kernel.replace("-", "_")
        if not hasattr(self._library, symbol):
            return []
        function = bind(self._library, symbol, c_void_p, POINTER(_Operand), POINTER(_Operand))
        # Eigen has no block format, so its users would hold such a matrix as CSR.
        tensors = [without_blocks(tensor) for tensor in job.operands.values()]
        operands = (_Operand * len(tensors))(*map(_describe, tensors))
        vars(operands)["keep_alive"] = tensors
        out = pointer(_describe(job.out)) if job.out else None
        return [Attempt(partial(function, operands, out), partial(_read, job), self._free)]
