"""Intel MKL's inspector-executor interface, plain and after `mkl_sparse_optimize`."""

import ctypes
import os
import time
import weakref
from collections.abc import Callable
from ctypes import Structure, byref, c_double, c_float, c_int, c_void_p
from dataclasses import replace
from functools import cache, partial
from importlib import metadata
from typing import Any

import numpy as np

from bench.contestant import Attempt
from bench.job import BenchmarkError, Job
from bench.tensor import Array, Tensor, block_shape, view

_PLAIN, _TRANSPOSED, _GENERAL, _ROW_MAJOR, _ZERO_BASED, _CALLS = 10, 11, 20, 101, 0, 1000
_TRIANGULAR, _LOWER, _STORED_DIAGONAL = 23, 40, 50


class _Description(Structure):
    _fields_ = tuple((name, c_int) for name in ("type", "mode", "diagonal"))


class _Handle(c_void_p):
    """A matrix, which holds on to the arrays that it views."""

    arrays: list[Array]


def _address(array: Array) -> c_void_p:
    return c_void_p(array.ctypes.data)


class Mkl:
    def __init__(self) -> None:
        # With this layer MKL calls the one OpenMP library that all contestants share.
        os.environ["MKL_THREADING_LAYER"] = "GNU"
        files = metadata.files("mkl") or []
        path = next(file.locate() for file in files if file.name.startswith("libmkl_rt.so"))
        self._library, self._threads = ctypes.CDLL(str(path)), 1

    def version(self) -> str:
        return metadata.version("mkl")

    def set_threads(self, count: int) -> None:
        self._threads = count
        self._library.MKL_Set_Num_Threads(count)

    def prepare(self, kernel: str, job: Job) -> list[Attempt]:
        tensors = list(job.operands.values())
        if job.out and kernel in ("spmv", "spmv-transposed", "spmm"):
            operation = _TRANSPOSED if kernel == "spmv-transposed" else _PLAIN
            return self._dense_products(operation, tensors[0], tensors[1], job.out)
        if kernel not in ("spgemm", "add", "add3", "csr-to-csc", "coo-to-csr"):
            return []
        a, *others = map(self._matrix, tensors)
        add = partial(self._new, "d_add", _PLAIN)

        def add_three() -> _Handle:
            pair = add(a, c_double(1), others[0])
            total = add(pair, c_double(1), others[1])
            self._destroy(pair)
            return total

        ways: dict[str, Callable[[], _Handle]] = {
            "spgemm": lambda: self._new("spmm", _PLAIN, a, others[0]),
            "add": lambda: add(a, c_double(1), others[0]),
            "add3": add_three,
            "csr-to-csc": lambda: self._new("convert_csr", a, _TRANSPOSED),
            "coo-to-csr": lambda: self._new("convert_csr", a, _PLAIN),
        }
        run, attempt = ways[kernel], partial(Attempt, release=self._destroy)
        # Sorting is charged only where it changes something.
        probe = run()
        before = self._read(job, probe).fields[1].copy()
        is_sorted = np.array_equal(before, self._read(job, self._order(probe)).fields[1])
        self._destroy(probe)
        attempts = [
            attempt(run, lambda result: self._read(job, self._order(result)), is_sorted=is_sorted)
        ]
        if not is_sorted:
            attempts.append(attempt(lambda: self._order(run()), partial(self._read, job)))
        return attempts

    def substitution(self, lower: Tensor, b: Array, is_optimized: bool) -> Callable[[], Array]:
        """Solves a lower triangular system for a vector, or for the columns of a matrix."""
        matrix, description = (
            self._matrix(lower),
            _Description(_TRIANGULAR, _LOWER, _STORED_DIAGONAL),
        )
        width = b.shape[1:]
        if is_optimized:
            name, hint = ("sm", [_ROW_MAJOR, *width]) if width else ("sv", [])
            self._call(f"set_{name}_hint", matrix, _PLAIN, description, *hint, _CALLS)
            self._call("optimize", matrix)

        def run() -> Array:
            x, system = np.empty_like(b), (_PLAIN, c_double(1), matrix, description)
            if width:
                arrays = _address(b), *width, *width, _address(x), *width
                self._call("d_trsm", *system, _ROW_MAJOR, *arrays)
            else:
                self._call("d_trsv", *system, _address(b), _address(x))
            return x

        return run

    def _call(self, name: str, *arguments: Any) -> None:
        if status := getattr(self._library, f"mkl_sparse_{name}")(*arguments):
            raise BenchmarkError(f"mkl_sparse_{name} gave status {status}")

    def _new(self, name: str, *arguments: Any) -> _Handle:
        result = _Handle()
        self._call(name, *arguments, byref(result))
        return result

    def _order(self, matrix: _Handle) -> _Handle:
        self._call("order", matrix)
        return matrix

    def _destroy(self, matrix: c_void_p) -> None:
        self._call("destroy", matrix)

    def _matrix(self, tensor: Tensor) -> _Handle:
        matrix, (rows, columns) = _Handle(), tensor.shape
        matrix.arrays = arrays = [field.copy() for field in tensor.fields]
        prefix = "s" if tensor.values.dtype == np.float32 else "d"
        if tensor.format == "entries":
            kind, sizes, arrays = "coo", [rows, columns, len(arrays[-1])], arrays[1:]
        else:
            kind, sizes, arrays = "csr", [rows, columns], [arrays[0], arrays[0][1:], *arrays[1:]]
        if block := block_shape(tensor):
            kind, sizes = "bsr", [_ROW_MAJOR, rows // block[0], columns // block[1], block[0]]
        addresses = map(_address, arrays)
        self._call(f"{prefix}_create_{kind}", byref(matrix), _ZERO_BASED, *sizes, *addresses)
        weakref.finalize(matrix, self._destroy, c_void_p(matrix.value))
        return matrix

    def _dense_products(self, operation: int, a: Tensor, b: Tensor, out: Tensor) -> list[Attempt]:
        prefix, real = ("s", c_float) if a.values.dtype == np.float32 else ("d", c_double)
        general, source, target = _Description(_GENERAL), _address(b.values), _address(out.values)
        rest: list[Any]
        if len(b.shape) == 1:
            name, hint, rest = "mv", [], [source, real(0), target]
        else:
            width = b.shape[1]
            name, hint = "mm", [_ROW_MAJOR, width]
            rest = [_ROW_MAJOR, source, width, width, real(0), target, width]

        preparations: list[float] = []

        @cache
        def product(is_optimized: bool, threads: int) -> Callable[[], None]:
            """Optimising freezes the number of threads, so each has a matrix of its own."""
            matrix = self._matrix(a)
            if is_optimized:
                start = time.perf_counter()
                self._call(f"set_{name}_hint", matrix, operation, general, *hint, _CALLS)
                self._call("optimize", matrix)
                preparations.append(time.perf_counter() - start)
            function = f"{prefix}_{name}"
            return partial(self._call, function, operation, real(1), matrix, general, *rest)

        def run(is_optimized: bool) -> None:
            product(is_optimized, self._threads)()

        plain = Attempt(partial(run, False), lambda _: out, lambda _: None)
        optimized = partial(replace, plain, variant="optimized", run=partial(run, True))
        return [plain, optimized(preparation=lambda: min(preparations))]

    def _read(self, job: Job, matrix: _Handle) -> Tensor:
        base, rows, columns = c_int(), c_int(), c_int()
        starts, ends, coordinates, values = (c_void_p() for _ in range(4))
        outputs = (base, rows, columns, starts, ends, coordinates, values)
        self._call("d_export_csr", matrix, *map(byref, outputs))
        positions = np.append(np.int32(0), view(ends.value, rows.value, np.int32))
        count = int(positions[-1])
        entries = view(coordinates.value, count, np.int32), view(values.value, count, np.float64)
        return Tensor(job.result_format, job.result_shape, (positions, *entries))
