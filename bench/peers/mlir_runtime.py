"""MLIR's own sparsifier with its runtime library, whose handles hold the sparse tensors."""

import ctypes
import os
import re
import shutil
import weakref
from collections.abc import Callable, Sequence
from ctypes import byref, c_int64, c_void_p
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from bench.contestant import Attempt, bind
from bench.job import BenchmarkError, Job
from bench.peers.mlir import Mlir
from bench.peers.mlir_programs import ENTRY_POINT, packing_program, program_on_handles
from bench.peers.mlir_tools import (
    OPTIMIZER,
    ReturnedBuffer,
    at_each_vector_length,
    load,
    lower,
    memrefs,
)
from bench.tensor import Array, Tensor, view

# Tenuis's runtime exports the same names, and would otherwise be searched first.
_OWN_SYMBOLS_FIRST = os.RTLD_LOCAL | os.RTLD_DEEPBIND

_lower = partial(lower, uses_runtime_library=True)


def _runner_path() -> Path:
    if not (tool := shutil.which(OPTIMIZER)):
        raise BenchmarkError(f"{OPTIMIZER} is not on the PATH")
    path = Path(tool).resolve().parent.parent / "lib" / "libmlir_c_runner_utils.so"
    if not path.exists():
        raise BenchmarkError(f"{path} is missing")
    return path


def _with_paired_coordinates(entries: Tensor) -> Tensor:
    positions, *coordinates, values = entries.fields
    fields = (positions, np.stack(coordinates, axis=1), values)
    return Tensor("paired entries", entries.shape, fields)


class MlirRuntime(Mlir):
    def __init__(self) -> None:
        self._path = _runner_path()
        self._runner = ctypes.CDLL(str(self._path), _OWN_SYMBOLS_FIRST)
        self._delete = bind(self._runner, "delSparseTensor", None, c_void_p)

    def _attempts(self, kernel: str, job: Job) -> list[Attempt]:
        source, names = program_on_handles(kernel, job)
        passed = {name: self._argument(job, tensor) for name, tensor in job.operands.items()}
        arguments = [*(passed[name] for name in names), *(memrefs(job.out) if job.out else [])]

        def attempt(llvm_ir: str) -> Attempt:
            run = self._function(llvm_ir, arguments, returns_handle=not job.out)
            release = (lambda _: None) if job.out else self._delete
            return Attempt(run, partial(self._read, job), release)

        return at_each_vector_length(partial(_lower, source), attempt)

    def _argument(self, job: Job, tensor: Tensor) -> object:
        if tensor.format == "dense":
            return memrefs(tensor)[0]
        if tensor.format == "entries":
            tensor = _with_paired_coordinates(tensor)
        llvm_ir = _lower(packing_program(job, tensor), 0)
        address = self._function(llvm_ir, memrefs(tensor), returns_handle=True)()
        handle = c_void_p(address)
        weakref.finalize(handle, self._delete, address)
        return handle

    def _function(
        self, llvm_ir: str, arguments: Sequence[object], returns_handle: bool
    ) -> Callable[[], Any]:
        result, parameters = c_void_p if returns_handle else None, [c_void_p] * len(arguments)
        function = bind(self._link(llvm_ir), f"_mlir_ciface_{ENTRY_POINT}", result, *parameters)
        return partial(function, *arguments)

    def _link(self, llvm_ir: str) -> ctypes.CDLL:
        """Refuses code whose calls the loader has bound to any runtime library but MLIR's."""
        declared = re.findall(r"^declare [^@]*@(\w+)\(", llvm_ir, re.MULTILINE)
        # The C library's functions may rightly come from a preloaded allocator.
        imports = [name for name in declared if not hasattr(ctypes.CDLL("libc.so.6"), name)]
        probes = "".join(f"@bound.{name} = constant ptr @{name}\n" for name in imports)
        library = load(
            llvm_ir + probes,
            str(self._path),
            f"-Wl,-rpath,{self._path.parent}",
            mode=_OWN_SYMBOLS_FIRST,
        )
        for name in imports:
            own = ctypes.cast(self._runner[name], c_void_p)
            if c_void_p.in_dll(library, f"bound.{name}").value != own.value:
                raise BenchmarkError(f"{name} is bound to a library other than {self._path.name}")
        return library

    def _read(self, job: Job, handle: int) -> Tensor:
        def field(getter: str, dtype: str, *level: int) -> Array:
            buffer, parameters = ReturnedBuffer(), [c_void_p, c_void_p, *[c_int64] * len(level)]
            get = bind(self._runner, f"_mlir_ciface_sparse{getter}", None, *parameters)
            get(byref(buffer), handle, *level)
            return view(buffer.aligned, buffer.size, dtype)

        element = next(iter(job.operands.values())).values.dtype
        fields = (
            field("Positions32", "int32", 1),
            field("Coordinates32", "int32", 1),
            field(f"ValuesF{8 * element.itemsize}", element.name),
        )
        return Tensor(job.result_format, job.result_shape, fields)
