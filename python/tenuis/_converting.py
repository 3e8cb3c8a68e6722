"""The same elements stored another way: in another format, dense, or without stored fills.

The runtime does each without a compiler. A large tensor may get a kernel, which is faster.
"""

from typing import Any

import numpy as np

from tenuis import _core, _graph, _moving, _repaying, _steps
from tenuis._core import Handle
from tenuis._foreign import Array, dense_array

_LEAST_ENTRIES_TO_COPY_COMPILED = 20_000
_LEAST_ENTRIES_TO_PRUNE_COMPILED = 100_000
_RUNTIME_NANOSECONDS = {
    ("bsr", "csr"): 8,
    ("csc", "csr"): 6,
    ("csr", "csc"): 6,
    ("csr", "dense"): 4,
}
"""The conversions that a kernel does faster, and roughly the runtime's time for an entry."""


def is_sparse(x: Any) -> bool:
    return isinstance(x, Handle) and not x.is_dense


@_steps.cached
def _copying(format: str) -> _core.Kernel:
    widths = "" if format == "dense" else ", posWidth = 32, crdWidth = 32"
    return _steps.kernel_for("y[i,j] = x[i,j]", format + widths)


def _compiled_copy(x: Handle, format: str) -> Any:
    """A kernel changes the order of a matrix's entries several times as fast as the runtime,
    and gives the same result. None where it does not, or does not repay compiling yet.
    """
    time = _RUNTIME_NANOSECONDS.get((x.format.partition("(")[0], format))
    if not time or max(*x.shape, x.nnz) >= 2**31 or x.fill:
        return None
    if not _repaying.repays_compiling((x.exact_format, x.dtype, format), time * x.nnz):
        return None
    return _copying(format).run({"x": x}, dense_array)


def in_format(x: Handle, format: str) -> Handle:
    is_large = x.nnz >= _LEAST_ENTRIES_TO_COPY_COMPILED and format != "dense"
    return (is_large and _compiled_copy(x, format)) or x.asformat(format)


def to_numpy(x: Any) -> Array:
    """A view of what is dense already."""
    if not isinstance(x, Handle):
        return np.asarray(x)
    if x.is_dense:
        return x.arrays()[0]
    copy = _compiled_copy(x, "dense") if x.nnz >= _LEAST_ENTRIES_TO_COPY_COMPILED else None
    return x.asformat("dense").arrays()[0] if copy is None else copy


def dense_copy(x: Any) -> Any:
    if isinstance(x, _graph.Node):
        return _graph.Called(x.shape, x.dtype, [x], False, dense_copy)
    return to_numpy(x) if is_sparse(x) else to_numpy(x).copy()


@_steps.cached
def _pruning(rank: int, format: str) -> _core.Kernel:
    x, y = _steps.elements(rank, "x", "y")
    return _steps.kernel_for(f"{y} = keep({x} != 0, {x})", format)


def pruned(x: Handle) -> Handle:
    if x.nnz < _LEAST_ENTRIES_TO_PRUNE_COMPILED or x.format not in _moving.PLAIN_FORMATS or x.fill:
        return x.prune()
    result: Handle = _pruning(x.ndim, x.exact_format).run({"x": x}, dense_array)
    return result
