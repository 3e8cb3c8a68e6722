"""MLIR's own sparsifier: direct code generation, static shapes, each vector length. One thread."""

import ctypes
from ctypes import c_void_p
from dataclasses import replace
from functools import partial

from bench.contestant import Attempt, bind
from bench.job import Job
from bench.peers.mlir_programs import ENTRY_POINT, program
from bench.peers.mlir_tools import (
    ReturnedBuffer,
    at_each_vector_length,
    load,
    lower,
    memrefs,
    version,
)
from bench.tensor import Tensor, block_shape, view, without_blocks

_free = bind(ctypes.CDLL(None), "free", None, c_void_p)


def _attempt(kernel: str, job: Job, library: ctypes.CDLL) -> Attempt:
    tensors = [*job.operands.values(), *([job.out] if job.out else [])]
    arguments: list[object] = [memref for tensor in tensors for memref in memrefs(tensor)]
    borrowed = job.operands["S"].fields[:-1] if kernel == "sddmm" else ()
    dtypes = [] if job.out else ["int32", "int32", tensors[0].values.dtype.name][len(borrowed) :]
    returned = (ReturnedBuffer * len(dtypes))()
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


class Mlir:
    def version(self) -> str:
        return version()

    def set_threads(self, count: int) -> None:
        """The sparsifier's code uses no threads."""

    def prepare(self, kernel: str, job: Job) -> list[Attempt]:
        attempts = self._attempts(kernel, job)
        if any(map(block_shape, job.operands.values())):
            operands = {name: without_blocks(tensor) for name, tensor in job.operands.items()}
            unblocked = self._attempts(kernel, replace(job, operands=operands))
            attempts += [replace(each, variant=f"{each.variant} csr") for each in unblocked]
        return attempts

    def _attempts(self, kernel: str, job: Job) -> list[Attempt]:
        return at_each_vector_length(
            partial(lower, program(kernel, job)), lambda code: _attempt(kernel, job, load(code))
        )
