"""Tenuis, through the C functions of tenuis_peer.cpp."""

import os
import subprocess
import time
import weakref
from collections.abc import Callable
from ctypes import POINTER, byref, c_bool, c_char_p, c_double, c_int, c_int64, c_void_p
from functools import partial

from bench.contestant import Attempt, bind, load_library
from bench.job import BenchmarkError, Job
from bench.places import ROOT
from bench.tensor import Array, Tensor, view


class Tenuis:
    def __init__(self, uses_runtime_library: bool = False) -> None:
        self._uses_runtime_library = uses_runtime_library
        # A hit in the disk cache would pass for a quick compilation.
        os.environ["TENUIS_CACHE_DIR"] = ""
        function = partial(bind, load_library("tenuis_bench"))
        handles, sizes, text = POINTER(c_void_p), POINTER(c_int64), c_char_p
        self._tensor = function(
            "tb_tensor", c_void_p, text, text, c_int, sizes, c_int, handles, sizes
        )
        self._compile = function("tb_compile", c_void_p, text, text, c_int, POINTER(text), handles)
        self._run = function("tb_run", c_void_p, c_void_p, handles, c_void_p)
        self._fields = function("tb_fields", c_int, c_void_p)
        self._field = function("tb_field", c_void_p, c_void_p, c_int, sizes, sizes)
        self._free = function("tb_free", None, c_void_p)
        self._set_threads = function("tb_set_threads", None, c_int)
        self._convert = function("tb_convert", c_void_p, c_void_p, text, c_double)
        self._optimize = function("tb_optimize", c_void_p, c_void_p, c_bool)
        self._configure = function("tb_configure", None, c_bool, c_int, c_int)
        self._explain = function("tb_explain", text, c_void_p, handles)
        self._error = function("tb_error", text)

    def version(self) -> str:
        command = ["git", "-C", str(ROOT), "describe", "--always", "--dirty"]
        described = subprocess.run(command, check=False, capture_output=True, text=True)
        return described.stdout.strip() or "unknown"

    def set_threads(self, count: int) -> None:
        self._set_threads(count)

    def prepare(self, kernel: str, job: Job) -> list[Attempt]:
        attempts = [self._attempt(job, list(map(self._borrow, job.operands.values())))]
        if kernel in ("spmv", "spmv-transposed", "spmm"):
            matrix, other = map(self._borrow, job.operands.values())
            start = time.perf_counter()
            prepared = self._checked(self._optimize(matrix, kernel == "spmv-transposed"))
            seconds = time.perf_counter() - start
            self._free(matrix)
            attempts.append(self._attempt(job, [prepared, other], lambda: seconds))
        return attempts

    def _attempt(
        self, job: Job, handles: list[int], preparation: Callable[[], float] | None = None
    ) -> Attempt:
        count = len(handles)
        names = (c_char_p * count)(*(name.encode() for name in job.operands))
        operands = (c_void_p * count)(*handles)
        out = self._borrow(job.out) if job.out else None

        self._configure(self._uses_runtime_library, 0, 0)
        start = time.perf_counter()
        expression, result_format = job.expression.encode(), job.result_format.encode()
        compiled = self._checked(self._compile(expression, result_format, count, names, operands))
        seconds = time.perf_counter() - start

        def release(result: int | None) -> None:
            if self._checked(result) != out:
                self._free(result)

        run = partial(self._run, compiled, operands, out)
        variant = "optimized" if preparation else ""
        attempt = Attempt(run, partial(self._read, job), release, variant, seconds, preparation)
        for handle in filter(None, [*operands, out]):
            weakref.finalize(attempt, self._free, handle)
        return attempt

    def stored_as(self, tensor: Tensor, format_: str, fill: float = 0) -> int:
        """A handle to a copy of the tensor."""
        borrowed = self._borrow(tensor)
        try:
            return self._checked(self._convert(borrowed, format_.encode(), fill))
        finally:
            self._free(borrowed)

    def compile(
        self, expression: str, operands: dict[str, int], kernel: int = 0, rank: int = 0
    ) -> tuple[Callable[[], int], str]:
        """A function that gives a new result, and its plan; one kernel may take a costlier one."""
        names = (c_char_p * len(operands))(*(name.encode() for name in operands))
        handles = (c_void_p * len(operands))(*operands.values())
        self._configure(self._uses_runtime_library, kernel, rank)
        compiled = self._checked(
            self._compile(expression.encode(), None, len(names), names, handles)
        )
        plan = self._explain(compiled, handles).decode()
        return lambda: self._checked(self._run(compiled, handles, None)), plan

    def fields(self, handle: int) -> tuple[Array, ...]:
        count = self._fields(handle)
        fields = []
        for index in range(count):
            size, width = c_int64(), c_int64()
            address = self._field(handle, index, byref(size), byref(width))
            kind = "f" if index == count - 1 else "i"
            fields.append(view(address, size.value, f"{kind}{width.value}"))
        return tuple(fields)

    def free(self, handle: int) -> None:
        self._free(handle)

    def _checked(self, handle: int | None) -> int:
        if not handle:
            raise BenchmarkError(self._error().decode())
        return handle

    def _borrow(self, tensor: Tensor) -> int:
        rank, count = len(tensor.shape), len(tensor.fields)
        shape = (c_int64 * rank)(*tensor.shape)
        data = (c_void_p * count)(*(field.ctypes.data for field in tensor.fields))
        sizes = (c_int64 * count)(*(field.size for field in tensor.fields))
        name, dtype = tensor.format.encode(), tensor.values.dtype.name.encode()
        return self._checked(self._tensor(name, dtype, rank, shape, count, data, sizes))

    def _read(self, job: Job, result: int | None) -> Tensor:
        return Tensor(job.result_format, job.result_shape, self.fields(self._checked(result)))
