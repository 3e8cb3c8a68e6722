"""Indexing by integers, slices, `None`, `...` and one index array, by NumPy's rules."""

import functools
import operator
from typing import Any

import numpy as np

from tenuis import _graph
from tenuis._foreign import Array
from tenuis._restructuring import is_sparse, rearrange, reshape, to_numpy

Key = int | range | Array


def _checked(key: Any, axis: int, size: int) -> Key:
    """Positions from 0 up, all in range."""
    if isinstance(key, slice):
        taken = range(*key.indices(size))
        return taken if len(taken) > 1 else range(taken[0], taken[0] + 1) if taken else range(0)
    if isinstance(key, int):
        extremes = [key]
    elif key.dtype == bool:
        if key.shape != (size,):
            raise IndexError(
                f"a mask of shape {key.shape} does not suit axis {axis} of size {size}"
            )
        return np.flatnonzero(key)
    else:
        extremes = [int(key.min()), int(key.max())] if key.size else []
    for index in extremes:
        if not -size <= index < size:
            raise IndexError(f"index {index} is out of bounds for axis {axis} with size {size}")
    return key % size if isinstance(key, int) else np.mod(key.astype(np.int64), max(size, 1))


def _plain(key: Any) -> Any:
    if key is None or key is ... or isinstance(key, slice):
        return key
    if isinstance(key, int | np.integer) and not isinstance(key, bool):
        return operator.index(key)
    array = np.asarray(key) if isinstance(key, list | tuple | range | np.ndarray) else None
    if array is not None and array.ndim == 0 and array.dtype.kind in "iu":
        return int(array)
    if array is None or array.ndim == 0 or (array.size > 0 and array.dtype.kind not in "biu"):
        raise IndexError(
            "an index must be an integer, a slice, None, ..., or a list or NumPy array of integers "
            f"or booleans, but this is a {type(key).__name__}"
        )
    return array


def _selected(keys: list[Key], x: Any) -> Any:
    """Each key acts on its own axis, and an array leaves that axis where it is."""
    if is_sparse(x):
        result = x.select(keys)
        return result if result.ndim else to_numpy(result)[()]
    array = to_numpy(x)
    for axis, key in reversed(list(enumerate(keys))):
        if isinstance(key, range):
            piece = slice(key.start, key.stop if key.stop >= 0 else None, key.step)
            array = array[(slice(None),) * axis + (piece,)]
        else:
            array = array[(slice(None),) * axis + (key,)]
    return array


def index(x: Any, given: Any) -> Any:
    keys = [_plain(key) for key in (given if isinstance(given, tuple) else (given,))]
    advanced = [place for place, key in enumerate(keys) if isinstance(key, int | np.ndarray)]
    are_apart = bool(advanced) and advanced[-1] - advanced[0] >= len(advanced)
    ellipses = [place for place, key in enumerate(keys) if key is ...]
    used = sum(key is not None and key is not ... for key in keys)
    if used > len(x.shape) or len(ellipses) > 1:
        raise IndexError(f"too many indices for a tensor of rank {len(x.shape)}")
    if sum(isinstance(key, np.ndarray) for key in keys) > 1:
        raise IndexError("at most one index may be an array")
    gap = ellipses[0] if ellipses else len(keys)
    keys[gap : gap + 1] = [slice(None)] * (len(x.shape) - used)

    selection: list[Key] = []
    sizes: list[int] = []
    axes: list[int | None] = []
    array_place, array_shape = None, ()
    for key in keys:
        if key is None:
            axes.append(None)
            continue
        key = _checked(key, len(selection), x.shape[len(selection)])
        if isinstance(key, np.ndarray):
            array_place, array_shape, key = len(axes), key.shape, key.ravel()
        selection.append(key)
        if not isinstance(key, int):
            axes.append(len(sizes))
            sizes.append(len(key))

    wholes = zip(selection, map(range, x.shape), strict=True)
    if not all(isinstance(key, range) and key == whole for key, whole in wholes):
        x = _graph.call(functools.partial(_selected, selection), [x], tuple(sizes), x.dtype)
    if array_place is None:
        return rearrange(x, tuple(axes))
    # NumPy counts integers as arrays here, and puts the dimensions of arrays that lie apart first.
    if are_apart:
        axes.insert(0, axes.pop(array_place))
        array_place = 0
    x = rearrange(x, tuple(axes))
    return reshape(x, (*x.shape[:array_place], *array_shape, *x.shape[array_place + 1 :]))
