"""Making a matrix from its diagonals."""

import functools
import math
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from tenuis import _computing, _core, _graph, _moving, _steps
from tenuis._array import wrap
from tenuis._converting import to_numpy
from tenuis._creation import from_coords
from tenuis._foreign import Array, Shape, dense_array, index_type
from tenuis._functions import arrays_of
from tenuis._reshaping import as_shape
from tenuis._tensor import Tensor, tensor_of


def _rows_of(offset: int, shape: Shape) -> range:
    return range(max(-offset, 0), min(shape[0], shape[1] - offset))


def _checked_shape(diagonals: Sequence[Any], offsets: Shape, given: Any) -> Shape:
    if len(diagonals) != len(offsets) or len(set(offsets)) != len(offsets) or not offsets:
        raise ValueError(
            f"each of one or more diagonals needs an offset of its own, but there are "
            f"{len(diagonals)} diagonals and the offsets are {list(offsets)}"
        )
    if given is None:
        sides = (x.shape[0] + abs(k) for x, k in zip(diagonals, offsets, strict=True) if x.shape)
        if (side := next(sides, None)) is None:
            raise ValueError("diagonals that are single numbers need a 'shape'")
        given = side, side
    shape = as_shape(given)
    if len(shape) != 2 or min(shape) < 0:
        raise ValueError(f"'shape' must be that of a matrix, not {shape}")
    for x, offset in zip(diagonals, offsets, strict=True):
        if not -shape[0] <= offset <= shape[1]:
            raise ValueError(f"the offset {offset} lies outside a matrix of shape {shape}")
        if x.shape not in ((), (1,), (length := len(_rows_of(offset, shape)),)):
            raise ValueError(
                f"the diagonal at offset {offset} has shape {x.shape}, but a matrix of shape "
                f"{shape} has {length} elements there"
            )
    return shape


def _traced_diagonal(x: Any, offset: int, shape: Shape, dtype: np.dtype[Any]) -> Any:
    row, column = left = _steps.sized_index(0), _steps.sized_index(1)
    # Of a row and a column, the lesser counts along the diagonal. With a gathered zero added, it
    # does not take the diagonal's size.
    along = row if offset >= 0 else column
    at = (f"{along} + {{1}}",) if math.prod(x.shape) > 1 else ("0",) * len(x.shape)
    is_on = f"({column} == {row} + {offset}) & ({along} < {len(_rows_of(offset, shape))})"
    right = f"keep({is_on}, {dtype.name}({{0}}))"
    step = _steps.Step(shape, dtype, left, right, (at, ("0",)), sized=left, drops_entries=True)
    return _computing.apply(step, [x, _moving.offset(0)])


def _alone(diagonal: Array, offset: int, shape: Shape) -> Tensor:
    rows = _rows_of(offset, shape)
    index = index_type(max(shape) + 1)
    starts = np.arange(-rows.start, shape[0] + 1 - rows.start, dtype=index)
    starts[: rows.start], starts[rows.stop :] = 0, len(rows)
    columns = np.arange(rows.start + offset, rows.stop + offset, dtype=index)
    values = np.full(len(rows), diagonal, diagonal.dtype)
    return tensor_of(_core.from_arrays([starts, columns], values, shape, "csr"))


def _in_rows(diagonals: Sequence[Array], offsets: Shape, shape: Shape) -> Tensor:
    """CSR from a table with a place for each diagonal in each row, so that nothing is sorted."""
    table = shape[0], len(offsets)
    index = index_type(max(math.prod(table), shape[1]))
    values, columns = np.empty(table, diagonals[0].dtype), np.empty(table, index)
    is_used, starts = np.zeros(table, bool), np.zeros(shape[0] + 1, index)
    for place, number in enumerate(np.argsort(offsets)):
        offset = offsets[number]
        rows = _rows_of(offset, shape)
        at = slice(rows.start, rows.stop), place
        values[at], is_used[at] = diagonals[number], True
        columns[at] = np.arange(rows.start + offset, rows.stop + offset, dtype=index)
        starts[rows.start + 1 : rows.stop + 1] += np.arange(1, len(rows) + 1, dtype=index)
        starts[rows.stop + 1 :] += len(rows)
    used = slice(None) if starts[-1] == is_used.size else is_used.reshape(-1)
    indices = [starts, columns.reshape(-1)[used]]
    return tensor_of(_core.from_arrays(indices, values.reshape(-1)[used], shape, "csr"))


def _assembled(
    diagonals: Sequence[Array], offsets: Shape, shape: Shape, format: str | None
) -> Tensor:
    runs = [_rows_of(offset, shape) for offset in offsets]
    if format in (None, "csr") and all(2 * len(run) > shape[0] > 0 for run in runs):
        if len(offsets) == 1:
            return _alone(diagonals[0], offsets[0], shape)
        return _in_rows(diagonals, offsets, shape)
    rows = [np.arange(run.start, run.stop) for run in runs]
    columns = [row + offset for row, offset in zip(rows, offsets, strict=True)]
    values = [np.broadcast_to(x, row.shape) for x, row in zip(diagonals, rows, strict=True)]
    coords = np.concatenate(rows), np.concatenate(columns)
    return from_coords(coords, np.concatenate(values), shape, format)


def diags(
    diagonals: Any,
    offsets: int | Sequence[int] = 0,
    shape: Sequence[int] | None = None,
    format: str | None = None,
) -> Any:
    """A sparse matrix with these diagonals, as in `diags([lower, main, upper], [-1, 0, 1])`.

    An offset counts upwards from the main diagonal. With a single offset, `diagonals` is that one
    diagonal. A number stands for a whole diagonal, and zeros are stored like other values. Without
    `shape` the matrix is square. Without a format it is as `from_coords` makes it.
    """
    is_single = np.ndim(offsets) == 0
    arrays, places = arrays_of([diagonals] if is_single else diagonals), as_shape(offsets)
    sizes = _checked_shape(arrays, places, shape)
    dtype = np.result_type(*(x.dtype for x in arrays))
    if _graph.is_traced(arrays):
        if format is not None:
            raise TypeError("diags takes no format under jit")
        parts = (_traced_diagonal(x, k, sizes, dtype) for x, k in zip(arrays, places, strict=True))
        return wrap(functools.reduce(functools.partial(_computing.ufunc_call, np.add), parts))
    return _assembled(
        [to_numpy(x).astype(dtype, copy=False) for x in arrays], places, sizes, format
    )


def eye(
    n: int,
    m: int | None = None,
    k: int = 0,
    format: str | None = None,
    dtype: DTypeLike = np.float64,
) -> Tensor:
    """An n by m matrix, square without m, with ones on the diagonal k above the main one."""
    shape = as_shape((n, n if m is None else m))
    return _assembled(
        [dense_array("dtype", np.ones((), dtype))], (operator.index(k),), shape, format
    )
