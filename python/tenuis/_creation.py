"""Making tensors, and keeping them in files."""

import math
import os
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from tenuis import _core, _foreign
from tenuis._core import Handle
from tenuis._foreign import Array
from tenuis._restructuring import as_shape
from tenuis._tensor import Tensor, tensor_of

Path = str | os.PathLike[str]


def _format_text(format: str | None) -> str:
    if not isinstance(format, str | None):
        raise TypeError(f"a format is a string such as 'csr', not {format!r}")
    return format or ""


def _handle_of(array: Any) -> Handle:
    if isinstance(array, Tensor):
        return array._data
    if _foreign.is_scipy(array):
        return _foreign.from_scipy("array", array)
    return _core.dense(_foreign.dense_array("array", array))


def asarray(
    array: Any, format: str | None = None, fill: complex | None = None, copy: bool | None = None
) -> Tensor:
    """A tensor that shares the memory of a SciPy matrix, a dense array or another tensor.

    It is a copy if `format` is not the array's own, or if index arrays are unsorted or hold
    duplicates. `copy=False` raises ValueError instead, and `copy=True` always copies. Shared index
    arrays are checked here, and must not change afterwards.

    `fill` is the value of the absent entries: 0, or a tensor's own, unless it is given. From a
    dense array to a sparse format, the elements that equal it are dropped.
    """
    handle = _handle_of(array)
    is_shared = isinstance(array, Tensor) or _foreign.shares_memory(handle, array)
    if fill is not None:
        handle = handle.with_fill(_foreign.dense_array("fill", fill))
    converts = bool(text := _format_text(format)) and not handle.is_in(text)
    if copy is not None and not copy and (converts or not is_shared):
        raise ValueError(
            f"copy=False, but 'array' must be converted to {format}"
            if converts
            else "copy=False, but 'array' is unsorted, holds duplicates, or lies in memory in a "
            "way that Tenuis cannot read"
        )
    if converts:
        return tensor_of(handle.asformat(text))
    return tensor_of(handle.astype(handle.dtype) if copy else handle)


def from_coords(
    coords: ArrayLike,
    values: ArrayLike,
    shape: Sequence[int],
    format: str | None = None,
    fill: complex = 0,
) -> Tensor:
    """Copies entries, given in any order; duplicates add up.

    `coords` has shape (rank, entries), and `values` one value for each entry or one for all.
    Without a format a matrix is `csr`, or `dcsr` if most rows are empty, and others are `csf`.
    """
    table, sizes = _foreign.dense_array("coords", coords), as_shape(shape)
    numbers = _foreign.dense_array("values", values)
    if table.ndim != 2 or len(table) != len(sizes):
        raise ValueError(f"'coords' must have shape ({len(sizes)}, entries), not {table.shape}")
    if table.size > 0 and table.dtype.kind not in "iu":
        raise TypeError(f"'coords' must hold integers, not {table.dtype}")
    if numbers.shape not in ((), table.shape[1:]):
        raise ValueError(f"'values' must have shape {table.shape[1:]}, not {numbers.shape}")
    columns = list(np.ascontiguousarray(table, table.dtype if table.size else np.int64))
    flat = np.ascontiguousarray(np.broadcast_to(numbers, table.shape[1:]))
    absent = _foreign.dense_array("fill", fill)
    try:
        return tensor_of(_core.from_coords(columns, flat, sizes, _format_text(format), absent))
    except ValueError as error:
        raise ValueError(f"'coords' cannot make this tensor: {error}") from None


def random(
    shape: Sequence[int],
    density: float = 0.01,
    seed: int | np.random.Generator | None = None,
    format: str | None = None,
    dtype: DTypeLike = np.float64,
) -> Tensor:
    """That share of the elements, chosen uniformly, with real or complex values in [0, 1)."""
    sizes, wanted, rng = as_shape(shape), np.dtype(dtype), np.random.default_rng(seed)
    if not 0 <= density <= 1 or any(size < 0 for size in sizes):
        raise ValueError(
            f"the density {density} must be from 0 to 1, and no size in {sizes} below 0"
        )
    if wanted.kind not in "fc":
        raise TypeError(f"random values lie in [0, 1), which {wanted} cannot hold; use astype")
    total = math.prod(sizes)
    count = round(density * total)
    coords: Array = np.empty((len(sizes), count), np.int64)
    if total < 2**63:
        flat = np.sort(rng.choice(total, count, replace=False, shuffle=False))
        for axis in reversed(range(len(sizes))):
            flat, coords[axis] = np.divmod(flat, max(sizes[axis], 1))
    else:
        coords = np.unique([rng.integers(size, size=count) for size in sizes], axis=1)
    part = np.zeros((), wanted).real.dtype
    steps = 2 ** (np.finfo(part).nmant + 1)
    parts = rng.integers(steps, size=coords.shape[1] * wanted.itemsize // part.itemsize) / steps
    return from_coords(coords, parts.astype(part).view(wanted), sizes, format)


def eye(
    n: int,
    m: int | None = None,
    k: int = 0,
    format: str | None = None,
    dtype: DTypeLike = np.float64,
) -> Tensor:
    """An n by m matrix, square without m, with ones on the diagonal k above the main one."""
    shape = as_shape((n, n if m is None else m))
    rows = np.arange(max(-k, 0), min(shape[0], shape[1] - k))
    return from_coords([rows, rows + k], np.ones((), dtype), shape, format)


def read(path: Path, format: str | None = None, dtype: DTypeLike | None = None) -> Tensor:
    """Reads a `.mtx`, `.tns`, `.bsp.h5`, `.npz` or `.npy` file; the text ones may be gzipped."""
    os.stat(path)  # It raises the usual subclass of OSError.
    wanted = None if dtype is None else np.dtype(dtype)
    handle, oddities = _core.read(os.fspath(path), _format_text(format), wanted)
    for oddity in oddities:
        warnings.warn(oddity, stacklevel=2)
    return tensor_of(handle)


def write(path: Path, tensor: Any) -> None:
    """Writes a tensor, SciPy matrix or dense array. The file appears whole or not at all."""
    _core.write(os.fspath(path), _handle_of(tensor))
