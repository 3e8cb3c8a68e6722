"""Compiles a program with MLIR's tools, and speaks the calling convention of the result."""

import ctypes
import hashlib
import math
import subprocess
import tempfile
import time
from collections.abc import Callable
from ctypes import c_int64, c_void_p
from dataclasses import replace
from pathlib import Path

from bench.contestant import Attempt
from bench.job import BenchmarkError
from bench.peers.mlir_programs import field_shape
from bench.tensor import Tensor

OPTIMIZER = "mlir-opt-22"

_VECTOR_LENGTHS = (0, 8, 16, 32)
_OPTIONS = "reassociate-fp-reductions enable-index-optimizations"
_CLANG = ("clang-22", "-O3", "-march=native", "-ffp-contract=fast", "-shared", "-fPIC", "-w")


class ReturnedBuffer(ctypes.Structure):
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


def version() -> str:
    return _pipe("", OPTIMIZER, "--version").partition("version ")[2].split()[0]


def lower(source: str, vector_length: int, uses_runtime_library: bool = False) -> str:
    lowering = f"enable-runtime-library={str(uses_runtime_library).lower()}"
    lowered = _pipe(source, OPTIMIZER, f"--sparsifier={lowering} {_OPTIONS} vl={vector_length}")
    return _pipe(lowered, "mlir-translate-22", "--mlir-to-llvmir")


def load(llvm_ir: str, *link_options: str, mode: int = ctypes.DEFAULT_MODE) -> ctypes.CDLL:
    with tempfile.TemporaryDirectory() as folder:
        # The loader knows libraries by path, so different code must never share one.
        path = Path(folder) / f"{hashlib.sha256(llvm_ir.encode()).hexdigest()}.so"
        _pipe(llvm_ir, *_CLANG, *link_options, "-x", "ir", "-", "-o", str(path))
        return ctypes.CDLL(str(path), mode)


def memrefs(tensor: Tensor) -> list[ctypes.Array[c_int64]]:
    descriptors = []
    for field in tensor.fields:
        shape = field_shape(tensor, field)
        strides = [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]
        words = [field.ctypes.data, field.ctypes.data, 0, *shape, *strides]
        descriptors.append((c_int64 * len(words))(*words))
    return descriptors


def at_each_vector_length(
    lowered: Callable[[int], str], attempt_from: Callable[[str], Attempt]
) -> list[Attempt]:
    by_code: dict[str, Attempt] = {}
    for length in _VECTOR_LENGTHS:
        start = time.perf_counter()
        llvm_ir = lowered(length)
        if llvm_ir not in by_code:
            attempt = attempt_from(llvm_ir)
            seconds = time.perf_counter() - start
            by_code[llvm_ir] = replace(attempt, variant=f"vl={length}", compile_seconds=seconds)
    return list(by_code.values())
