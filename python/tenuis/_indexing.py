"""Indexing by integers, slices, `None`, `...` and arrays, by NumPy's rules."""

import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from tenuis import _graph, _steps
from tenuis._foreign import Shape
from tenuis._graph import Node
from tenuis._restructuring import rearrange, reshape
from tenuis._selecting import Key, Listed, Selection, in_range, select

_INTEGERS = (int, np.integer)
_LISTS = (np.ndarray, list, tuple, range)
_ADVANCED = (int, np.ndarray, Node)


def _plain(key: Any) -> Any:
    if key is None or key is ... or isinstance(key, slice):
        return key
    if isinstance(key, _INTEGERS) and not isinstance(key, bool):
        return operator.index(key)
    if isinstance(key, Node):
        if np.dtype(key.dtype).kind not in "iu":
            raise IndexError(
                f"a traced index must hold integers, not {np.dtype(key.dtype)}; the size of what a "
                "mask selects is not known under jit, so use tenuis.keep or tenuis.where"
            )
        return key
    array = np.asarray(key) if isinstance(key, _LISTS) else None
    if array is not None and array.ndim == 0 and array.dtype.kind in "iu":
        return int(array)
    if array is None or array.ndim == 0 or (array.size > 0 and array.dtype.kind not in "biu"):
        raise IndexError(
            "an index must be an integer, a slice, None, ..., or a list or NumPy array of integers "
            f"or booleans, but this is a {type(key).__name__}"
        )
    return array


def _range_of(key: slice, size: int) -> range:
    taken = range(*key.indices(size))
    return taken if len(taken) > 1 else range(taken[0], taken[0] + 1) if taken else range(0)


def _unmasked(key: Any, axis: int, size: int) -> Any:
    if key.dtype != bool:
        return key
    if key.shape != (size,):
        raise IndexError(f"a mask of shape {key.shape} does not suit axis {axis} of size {size}")
    return np.flatnonzero(key)


def _common_shape(arrays: Sequence[Any]) -> Shape:
    if len(arrays) < 2:
        return tuple(arrays[0].shape) if arrays else ()
    try:
        return _steps.broadcast_shape([array.shape for array in arrays])
    except ValueError:
        shapes = ", ".join(str(array.shape) for array in arrays)
        raise IndexError(f"index arrays of the shapes {shapes} do not broadcast") from None


def _listed(arrays: Sequence[Any], shape: Shape) -> list[tuple[Listed, Any]]:
    """Each array without the dimensions that it broadcasts, so that `np.ix_` gives vectors."""
    starts = [len(shape) - len(x.shape) for x in arrays]
    spans = [
        [own for own, size in enumerate(x.shape, start) if size != 1]
        for x, start in zip(arrays, starts, strict=True)
    ]
    # A dimension of size 1 stays in one array, if possible in one that has no other.
    for own in (own for own, size in enumerate(shape) if size == 1):
        having = (span for span, start in zip(spans, starts, strict=True) if start <= own)
        min(having, key=len).append(own)
    results = []
    for x, start, span in zip(arrays, starts, map(sorted, spans), strict=True):
        axes = tuple(own - start for own in span)
        dimensions = tuple(span) or (None,) * bool(x.shape)
        results.append((Listed(dimensions), rearrange(x, axes or (None,))))
    return results


def index(x: Any, given: Sequence[Any]) -> Any:
    sizes = x.shape
    if len(given) == len(sizes) > 0 and {int}.issuperset(map(type, given)):  # As in a loop.
        return select(x, Selection(tuple(map(in_range, given, range(len(sizes)), sizes)), ()), ())
    keys = list(map(_plain, given))
    advanced = [at for at, key in enumerate(keys) if isinstance(key, _ADVANCED)]
    are_apart = bool(advanced) and advanced[-1] - advanced[0] >= len(advanced)
    ellipses = [place for place, key in enumerate(keys) if key is ...]
    used = sum(key is not None and key is not ... for key in keys)
    if used > len(sizes) or len(ellipses) > 1:
        raise IndexError(f"too many indices for a tensor of rank {len(sizes)}")
    gap = ellipses[0] if ellipses else len(keys)
    keys[gap : gap + 1] = [slice(None)] * (len(sizes) - used)

    selected: list[Key] = []
    arrays: dict[int, Any] = {}
    is_new: list[bool] = []  # For each dimension of the result that is not the arrays'.
    place = None
    for key in keys:
        axis = len(selected)
        if key is None:
            is_new.append(True)
        elif isinstance(key, slice):
            is_new.append(False)
            selected.append(_range_of(key, sizes[axis]))
        elif isinstance(key, int):
            selected.append(in_range(key, axis, sizes[axis]))
        else:
            place = len(is_new) if place is None and key.shape else place
            arrays[axis] = _unmasked(key, axis, sizes[axis])
            selected.append(Listed(()))

    is_whole = selected == list(map(range, sizes))
    if not (is_whole or arrays or any(is_new)):
        return select(x, Selection(tuple(selected), ()), ())
    listed_shape = array_shape = _common_shape(list(arrays.values()))
    lists = [axis for axis, array in arrays.items() if array.shape]
    if len(lists) == 1 and len(array_shape) > 1 and _graph.may_be_sparse(x):
        # Taken as one list, it leaves the tensor its format.
        arrays[lists[0]] = reshape(arrays[lists[0]], -1)
        listed_shape = arrays[lists[0]].shape
    listed = _listed(list(arrays.values()), listed_shape)
    for axis, (key, array) in zip(arrays, listed, strict=True):
        selected[axis], arrays[axis] = key, array
    selection = Selection(tuple(selected), listed_shape)
    if not is_whole:
        x = select(x, selection, list(arrays.values()))

    first, count = selection.listed_place, len(listed_shape)
    others = iter([*range(first), *range(first + count, len(x.shape))])
    axes = [None if own else next(others) for own in is_new]
    # NumPy counts integers as arrays here, and puts the dimensions of arrays that lie apart first.
    place = 0 if are_apart or place is None else place
    axes[place:place] = range(first, first + count)
    x = rearrange(x, tuple(axes))
    if listed_shape == array_shape:
        return x
    return reshape(x, (*x.shape[:place], *array_shape, *x.shape[place + 1 :]))
