"""Making a tensor: from another library's array, from coordinates, or at random."""

import functools
import math
from collections.abc import Sequence
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from tenuis import _computing, _core, _foreign, _graph, _refilling
from tenuis._array import unwrap, wrap
from tenuis._converting import to_numpy
from tenuis._core import Handle
from tenuis._foreign import Array, Shape
from tenuis._reshaping import as_shape
from tenuis._tensor import Tensor, tensor_of
from tenuis._traced import Traced


def format_text(format: str | None) -> str:
    if not isinstance(format, str | None):
        raise TypeError(f"a format is a string such as 'csr', not {format!r}")
    return format or ""


def handle_of(array: Any) -> Handle:
    if isinstance(array, Tensor):
        return array._data
    if _foreign.is_scipy(array):
        return _foreign.from_scipy("array", array)
    if (
        type(array) is tuple
        and len(array) == 2
        and type(array[1]) is tuple
        and np.ndim(array[1]) > 1 == np.ndim(array[0])
    ):
        raise TypeError(
            "for values and their coordinates, use tenuis.from_coords(coords, values, shape)"
        )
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
    handle = handle_of(array)
    is_shared = isinstance(array, Tensor) or _foreign.shares_memory(handle, array)
    if fill is not None:
        handle = handle.with_fill(_foreign.dense_array("fill", fill))
    converts = bool(text := format_text(format)) and not handle.is_in(text)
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


def optimize(matrix: Any) -> Tensor:
    """A copy of the matrix, in the format in which `matrix @ x` reads the fewest bytes.

    The choice is among blocks, diagonals, 16-bit coordinates and the order of the levels, and adds
    no entry. For `x @ matrix`, take `optimize(matrix.T).T`. Other ranks keep their format.
    """
    return tensor_of(handle_of(matrix).optimized())


def _columns_of(coords: Any, rank: int) -> tuple[list[Array], int]:
    """The coordinates in each dimension, and the number of entries."""
    is_listed = isinstance(coords, list | tuple) and all(type(x) is np.ndarray for x in coords)
    if is_listed and len({(x.shape, x.dtype) for x in coords}) == 1:  # Stacking would copy them.
        rows: Any = [_foreign.dense_array("coords", x) for x in coords]
        shape, dtype = (len(rows), *rows[0].shape), rows[0].dtype
    else:
        rows = _foreign.dense_array("coords", coords)
        shape, dtype = rows.shape, rows.dtype
    if len(shape) != 2 or shape[0] != rank:
        raise ValueError(f"'coords' must have shape ({rank}, entries), not {shape}")
    if math.prod(shape) > 0 and dtype.kind not in "iu":
        raise TypeError(f"'coords' must hold integers, not {dtype}")
    return [np.ascontiguousarray(row, dtype if shape[1] else np.int64) for row in rows], shape[1]


def from_coords_now(shape: Shape, format: str, fill: complex, values: Any, *columns: Any) -> Handle:
    arrays = list(map(to_numpy, columns))
    return from_coords(arrays, to_numpy(values), shape, format or None, fill)._data


def _traced_from_coords(coords: Any, values: Any, shape: Shape, format: str, fill: complex) -> Any:
    numbers = _computing.strong(unwrap("values", values))
    operands = [numbers, *(unwrap("coords", column) for column in coords)]
    function = functools.partial(from_coords_now, shape, format, fill)
    return wrap(_graph.Called(shape, numbers.dtype, operands, format != "dense", function))


def from_coords(
    coords: ArrayLike,
    values: ArrayLike,
    shape: Sequence[int],
    format: str | None = None,
    fill: complex = 0,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """Copies entries, given in any order; duplicates add up.

    `coords` has shape (rank, entries), and `values` one value for each entry or one for all.
    Without a format a matrix is `csr`, or `dcsr` if most rows are empty, and others are `csf`.

    `out` is a tensor of that shape and fill, which keeps its pattern and gets these entries in
    place of its values. Nothing is sorted then, so this is the way to assemble a matrix again. An
    entry outside the pattern raises ValueError, and leaves `out` as it was.
    """
    sizes, text = as_shape(shape), format_text(format)
    parts = coords if isinstance(coords, list | tuple) and len(coords) == len(sizes) else [coords]
    if out is None and any(isinstance(x, Traced) for x in (values, *parts)):
        return cast(Tensor, _traced_from_coords(coords, values, sizes, text, fill))
    columns, count = _columns_of(coords, len(sizes))
    numbers = _foreign.dense_array("values", values)
    if numbers.shape not in ((), (count,)):
        raise ValueError(f"'values' must have shape {(count,)}, not {numbers.shape}")
    flat = np.ascontiguousarray(np.broadcast_to(numbers, count))
    absent = _foreign.dense_array("fill", fill)
    if out is not None:
        _refilling.require_refillable(out, sizes, flat.dtype if count else bool, text, absent)
    try:
        if out is None:
            return tensor_of(_core.from_coords(columns, flat, sizes, text, absent))
        _refilling.refill(out._data, columns, flat)
        return out
    except ValueError as error:
        aim = "make this tensor" if out is None else "refill 'out'"
        raise ValueError(f"'coords' cannot {aim}: {error}") from None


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
            f"the density {density} must be from 0 to 1, and no size in {sizes} below 0; the shape "
            "is one argument, as in random((100, 100), 0.01)"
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
