"""SciPy's matrices as operands, and results as SciPy's matrices.

Callers change `data`, `indices` and `indptr` as they like, so nothing is kept from call to call.
"""

from typing import Any

import numpy as np
import scipy.sparse

from tenuis import _core
from tenuis._core import Handle
from tenuis._foreign import Array, flat_array

_IN_ANY_ORDER = {
    "csr": "(i, j) -> (i : dense, j : compressed(nonunique, nonordered))",
    "csc": "(i, j) -> (j : dense, i : compressed(nonunique, nonordered))",
}
_MOST_NARROW = np.iinfo(np.int32).max


def _arrays_of(matrix: Any) -> tuple[list[Array], Array]:
    """Without the room that SciPy may keep to spare."""
    starts = flat_array("indptr", matrix.indptr)
    used = max(int(starts[-1]), 0) if len(starts) else 0
    indices = [starts, flat_array("indices", matrix.indices[:used])]
    return indices, flat_array("data", matrix.data[:used])


def in_any_order(matrix: Any) -> Handle:
    """A view of which only the ranges are checked. Raises ValueError where SciPy could crash."""
    arguments = *_arrays_of(matrix), matrix.shape
    try:
        view = _core.borrow_arrays(*arguments, _IN_ANY_ORDER[matrix.format])
        # Borrowing only fails; `from_arrays` then says what is wrong.
        return view or _core.from_arrays(*arguments, matrix.format)
    except ValueError as error:
        raise ValueError(f"'indptr', 'indices' and 'data' do not make a matrix: {error}") from None


def in_order(matrix: Any) -> Handle | None:
    """None if the entries are unsorted or repeated."""
    view = _core.borrow_arrays(*_arrays_of(matrix), matrix.shape, matrix.format)
    if view is None:
        in_any_order(matrix)  # It raises if they are also out of range.
    return view


def has_wide_indices(*operands: Any) -> bool:
    """Whether SciPy would give their result 64-bit indices, however few its entries."""
    return any(
        max(x.shape) > _MOST_NARROW
        or (isinstance(x, scipy.sparse.sparray) and max(x.indices.itemsize, x.indptr.itemsize) > 4)
        for x in operands
    )


def matrix_of(result: Handle, container: Any, is_wide: bool) -> Any:
    starts, indices, values = result.give_away()
    index_type = np.int64 if is_wide or len(values) > _MOST_NARROW else np.int32
    indices, starts = (x.astype(index_type, copy=False) for x in (indices, starts))
    return container((values, indices, starts), shape=result.shape)
