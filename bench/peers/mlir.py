"""MLIR's own sparsifier: direct code generation, static shapes, each vector length. One thread."""

import ctypes
import hashlib
import math
import subprocess
import tempfile
import time
from ctypes import c_int64, c_void_p
from dataclasses import replace
from functools import partial
from pathlib import Path

from bench.contestant import Attempt, bind
from bench.job import BenchmarkError, Job
from bench.peers.mlir_programs import ENTRY_POINT, field_shape, program
from bench.tensor import Tensor, block_shape, view, without_blocks

_VECTOR_LENGTHS = (0, 8, 16, 32)
_OPTIONS = "enable-runtime-library=false reassociate-fp-reductions enable-index-optimizations"
_CLANG = ("clang-22", "-O3", "-march=native", "-ffp-contract=fast", "-shared", "-fPIC", "-w")

_free = bind(ctypes.CDLL(None), "free", None, c_void_p)


class _ReturnedBuffer(ctypes.Structure):
    _fields_ = (
        *((name, c_void_p) for name in ("allocated", "aligned")),
        *((name, c_int64) for name in ("offset", "size", "stride")),
    )


def _pipe(text: str, *command: str) -> str:
    try:
        result = subprocess.run(command, input=text, check=False, capture_output=True, text=True)
    except FileNotFoundError:
        raise BenchmarkError(f"{command[0]} is not on the PATH") from None
    if result.returncode != 0:
        raise BenchmarkError(f"{command[0]} failed: {result.stderr[:2000]}")
    return result.stdout


def _lower(source: str, vector_length: int) -> str:
    lowered = _pipe(source, "mlir-opt-22", f"--sparsifier={_OPTIONS} vl={vector_length}")
    return _pipe(lowered, "mlir-translate-22", "--mlir-to-llvmir")


def _load(llvm_ir: str) -> ctypes.CDLL:
    with tempfile.TemporaryDirectory() as folder:
        # The loader knows libraries by path, so different code must never share one.
        path = Path(folder) / f"{hashlib.sha256(llvm_ir.encode()).hexdigest()}.so"
        _pipe(llvm_ir, *_CLANG, "-x", "ir", "-", "-o", str(path))
        return ctypes.CDLL(str(path))


def _memrefs(tensor: Tensor) -> list[ctypes.Array[c_int64]]:
    descriptors = []
    for field in tensor.fields:
        shape = field_shape(tensor, field)
        strides = [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]
        words = [field.ctypes.data, field.ctypes.data, 0, *shape, *strides]
        descriptors.append((c_int64 * len(words))(*words))
    return descriptors


def _attempt(kernel: str, job: Job, library: ctypes.CDLL) -> Attempt:
    tensors = [*job.operands.values(), *([job.out] if job.out else [])]
    arguments: list[object] = [memref for tensor in tensors for memref in _memrefs(tensor)]
    borrowed = job.operands["S"].fields[:-1] if kernel == "sddmm" else ()
    dtypes = [] if job.out else ["int32", "int32", tensors[0].values.dtype.name][len(borrowed) :]
    returned = (_ReturnedBuffer * len(dtypes))()
    if dtypes:
        arguments.insert(0, returned)
    function = bind(library, f"_mlir_ciface_{ENTRY_POINT}", None, *[c_void_p] * len(arguments))

    def read(_: None) -> Tensor:
        fields = [
            view(buffer.aligned, buffer.size, dtype)
            for buffer, dtype in zip(returned, dtypes, strict=True)
        ]
        return Tensor(job.result_format, job.result_shape, (*borrowed, *fields))

    def release(_: None) -> None:
        for buffer in returned:
            _free(buffer.allocated)

    return Attempt(partial(function, *arguments), read, release)


def _attempts(kernel: str, job: Job, note: str = "") -> list[Attempt]:
    source = program(kernel, job)
    by_code: dict[str, Attempt] = {}
    for length in _VECTOR_LENGTHS:
        start = time.perf_counter()
        llvm_ir = _lower(source, length)
        if llvm_ir not in by_code:
            attempt = _attempt(kernel, job, _load(llvm_ir))
            seconds = time.perf_counter() - start
            by_code[llvm_ir] = replace(
                attempt, variant=f"vl={length}{note}", compile_seconds=seconds
            )
    return list(by_code.values())


class Mlir:
    def version(self) -> str:
        return _pipe("", "mlir-opt-22", "--version").partition("version ")[2].split()[0]

    def set_threads(self, count: int) -> None:
        """The sparsifier's code uses no threads."""

    def prepare(self, kernel: str, job: Job) -> list[Attempt]:
        attempts = _attempts(kernel, job)
        if any(map(block_shape, job.operands.values())):
            operands = {name: without_blocks(tensor) for name, tensor in job.operands.items()}
            attempts += _attempts(kernel, replace(job, operands=operands), " csr")
        return attempts
