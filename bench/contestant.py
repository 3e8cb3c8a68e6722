"""What a library provides to take part. Each lives in one module of `bench.peers`."""

import ctypes
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

from bench.job import BenchmarkError, Job
from bench.places import LIBRARIES
from bench.tensor import Tensor


@dataclass(frozen=True)
class Attempt:
    """One way to do a job. A contestant is credited with its fastest."""

    run: Callable[[], Any]
    """The only part that is timed. It returns a handle to the result."""
    read: Callable[[Any], Tensor]
    """Views a sparse result until it is released. A dense one is read from the job's `out`."""
    release: Callable[[Any], None]
    variant: str = ""
    compile_seconds: float | None = None
    preparation: Callable[[], float] | None = None
    """If the matrix was rearranged beforehand, gives the seconds that this took."""
    writes_out: bool = True
    """Otherwise a dense result comes from `read` too."""
    is_sorted: bool = True
    """An attempt that leaves rows unsorted is shown, but enters no ratio."""


def share_one_openmp() -> None:
    """Several libraries' idle threads would spin on the cores that a contestant needs."""
    ctypes.CDLL("libomp.so.5", ctypes.RTLD_GLOBAL)


class Contestant(Protocol):
    def version(self) -> str: ...

    def set_threads(self, count: int) -> None: ...

    def prepare(self, kernel: str, job: Job) -> list[Attempt]:
        """Empty if the library has no such operation."""


def load_library(name: str) -> ctypes.CDLL:
    path = LIBRARIES / f"lib{name}.so"
    if not path.exists():
        raise BenchmarkError(f"{path} is missing; `make bench` builds it")
    return ctypes.CDLL(str(path))


def bind(library: ctypes.CDLL, symbol: str, result: Any, *parameters: Any) -> Callable[..., Any]:
    function = library[symbol]
    function.restype, function.argtypes = result, parameters
    return function
