"""NumPy's functions that repeat, shift and combine whole tensors. They take tensors as users do."""

import functools
import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from tenuis import _computing, _core, _functions, _graph, _joining, _moving, _steps
from tenuis._array import unwrap, wrap
from tenuis._converting import is_sparse, to_numpy
from tenuis._diagonals import diags
from tenuis._foreign import Array, Shape, dense_array, index_type
from tenuis._reshaping import as_shape

_COPYING_MODES = ("edge", "reflect", "symmetric", "wrap")


def _called(function: Callable[..., Any], arrays: Sequence[Any], shape: Shape, dtype: Any) -> Any:
    """The function takes and gives operands as `_computing` does."""
    return wrap(_graph.call(function, _functions.arrays_of(arrays), as_shape(shape), dtype))


def _along(a: Any, axis: int, key: Any) -> Any:
    return a[*[slice(None)] * axis, key]


def _with_rank(a: Any, rank: int) -> Any:
    return a if np.ndim(a) >= rank else np.reshape(a, (1,) * (rank - np.ndim(a)) + np.shape(a))


def flip(m: Any, axis: Any = None) -> Any:
    axes = range(m.ndim) if axis is None else normalize_axis_tuple(axis, m.ndim)
    return m[tuple(slice(None, None, -1 if own in axes else 1) for own in range(m.ndim))]


def roll(a: Any, shift: Any, axis: Any = None) -> Any:
    if axis is None:
        return roll(a.reshape(-1), shift, 0).reshape(a.shape)
    shifts, rolled = [0] * a.ndim, a
    for step, own in np.broadcast(shift, normalize_axis_tuple(axis, a.ndim, allow_duplicate=True)):
        shifts[operator.index(own)] += operator.index(step)
    for own, (step, size) in enumerate(zip(shifts, a.shape, strict=True)):
        if size and (cut := -step % size):
            parts = _along(rolled, own, slice(cut, None)), _along(rolled, own, slice(cut))
            rolled = _functions.concatenate(parts, own)
    return a.copy() if rolled is a else rolled


@_steps.cached
def _broadcasting(old: Shape, shape: Shape, dtype: np.dtype[Any]) -> _steps.Step:
    left = tuple(map(_steps.sized_index, range(len(shape))))
    added = len(shape) - len(old)
    own = tuple(
        i if n == m else "0" for i, n, m in zip(left[added:], old, shape[added:], strict=True)
    )
    return _steps.Step(shape, dtype, left, "{0}", (own,), tuple(i for i in left if i not in own))


def broadcast_now(shape: Shape, x: Any) -> Any:
    if not is_sparse(x):
        return np.broadcast_to(to_numpy(x), shape)
    format = _moving.format_like(x, shape, x.nnz * math.prod(shape) // max(math.prod(x.shape), 1))
    if 0 in shape:
        return _moving.empty_like(x, shape, format)
    return _moving.run(_broadcasting(x.shape, shape, x.dtype), [x], format)


def broadcast_to(array: Any, shape: Any, subok: bool = False) -> Any:
    sizes = as_shape(shape)
    pairs = zip(reversed(array.shape), reversed(sizes), strict=False)
    if (
        len(sizes) < array.ndim
        or min(sizes, default=0) < 0
        or any(n not in (1, m) for n, m in pairs)
    ):
        raise ValueError(f"a tensor of shape {array.shape} does not broadcast to {sizes}")
    return _called(functools.partial(broadcast_now, sizes), [array], sizes, array.dtype)


def repeat(a: Any, repeats: Any, axis: int | None = None) -> Any:
    a, axis = (a.reshape(-1), 0) if axis is None else (a, normalize_axis_index(axis, a.ndim))
    counts = np.asarray(repeats)
    if counts.size != 1 or a.ndim > 1:
        return _along(a, axis, np.repeat(np.arange(a.shape[axis]), counts))
    # A vector may be far too long for an index array.
    return broadcast_to(a[:, None], (a.shape[0], operator.index(counts.item()))).reshape(-1)


def tile(A: Any, reps: Any) -> Any:
    counts = as_shape(reps)
    if min(counts, default=0) < 0:
        raise ValueError(f"'reps' is {counts}, but no count may be below 0")
    tiled = _with_rank(A, len(counts))
    for axis, count in enumerate(counts, tiled.ndim - len(counts)):
        if count == 0:
            tiled = _along(tiled, axis, slice(0))
        elif count > 1:
            tiled = _functions.concatenate([tiled] * count, axis)
    return A.copy() if tiled is A else tiled


def block(arrays: Any) -> Any:
    def depth_of(part: Any) -> int:
        if isinstance(part, tuple):
            raise TypeError("np.block takes lists, and no tuples")
        if not isinstance(part, list):
            return 0
        if len(depths := set(map(depth_of, part))) != 1:
            raise ValueError("the lists of np.block must be nested equally deep, and not be empty")
        return depths.pop() + 1

    def rank_of(part: Any) -> int:
        return max(map(rank_of, part)) if isinstance(part, list) else int(np.ndim(part))

    def joined(part: Any, depth: int) -> Any:
        if depth == 0:
            return _with_rank(part, rank)
        return _functions.concatenate([joined(inner, depth - 1) for inner in part], -depth)

    rank = max(depth := depth_of(arrays), rank_of(arrays))
    return joined(arrays, depth) if depth else arrays.copy()


def pad_now(widths: Array, values: Array, x: Any) -> Any:
    if not is_sparse(x):
        return np.pad(to_numpy(x), widths, constant_values=values)
    padded, fill = x, np.asarray(x.fill)
    for axis, sides in enumerate(zip(widths.tolist(), values.astype(x.dtype), strict=True)):
        borders: list[Any] = []
        for width, value in zip(*sides, strict=True):
            shape = (*padded.shape[:axis], width, *padded.shape[axis + 1 :])
            if np.array_equal(value, fill, equal_nan=True):
                borders.append(_moving.empty_like(x, shape, _moving.format_like(x, shape, 0)))
            else:
                borders.append(np.broadcast_to(value, shape))
        padded = _joining.concatenate([borders[0], padded, borders[1]], axis)
    return padded


def pad(array: Any, pad_width: Any, mode: str = "constant", *, constant_values: Any = 0) -> Any:
    widths = np.broadcast_to(pad_width, (array.ndim, 2))
    if widths.dtype.kind not in "iu" or (widths < 0).any():
        raise ValueError(f"'pad_width' must hold integers from 0 up, but is {pad_width}")
    if mode in _COPYING_MODES:
        kind: Any = mode
        for axis, (size, width) in enumerate(zip(array.shape, widths, strict=True)):
            array = _along(array, axis, np.pad(np.arange(size), width, kind))
        return array
    if mode != "constant":
        raise ValueError(
            f"a tensor is padded in the mode constant or {_COPYING_MODES}, not {mode!r}"
        )
    padded = functools.partial(pad_now, widths, np.broadcast_to(constant_values, widths.shape))
    shape = tuple(size + sum(own) for size, own in zip(array.shape, widths.tolist(), strict=True))
    return _called(padded, [array], shape, array.dtype)


@_steps.cached
def _pairing(rank: int) -> _core.Kernel:
    """Each product of two elements, with each index of the second beside that of the first."""
    first, second = ([f"{letter}{axis}" for axis in range(rank)] for letter in "ik")
    both = [index for pair in zip(first, second, strict=True) for index in pair]
    y, a, b = map(_steps.element, "yab", (both, first, second))
    return _steps.kernel_for(f"{y} = {a} * {b}", "coo")


def _without_zeros(x: Any, other: Any) -> Any:
    """Each zero of a dense factor would otherwise store a copy of the other's pattern."""
    if is_sparse(x) or other.fill or not np.isfinite(other.arrays()[-1]).all():
        return x
    return _core.dense(to_numpy(x)).asformat("csf")


def kron_now(shape: Shape, a: Any, b: Any) -> Any:
    if not (is_sparse(a) or is_sparse(b)):
        return np.kron(to_numpy(a), to_numpy(b))
    a, b = _without_zeros(a, b), _without_zeros(b, a)
    pairs = _pairing(len(shape)).run({"a": a, "b": b}, dense_array)
    _, *columns, values = pairs.arrays()
    index = index_type(max(shape))
    coords = [
        np.multiply(outer, size, dtype=index, casting="unsafe") + inner.astype(index, copy=False)
        for outer, inner, size in zip(columns[::2], columns[1::2], b.shape, strict=True)
    ]
    return _core.from_coords(coords, values, shape, "", np.asarray(pairs.fill))


def kron(a: Any, b: Any) -> Any:
    if 0 in (ranks := (np.ndim(a), np.ndim(b))):
        return _functions.tensordot(a, b, 0)
    left, right = _functions.arrays_of(_with_rank(x, max(ranks)) for x in (a, b))
    shape = as_shape(tuple(map(operator.mul, left.shape, right.shape)))
    dtype = np.result_type(left.dtype, right.dtype)
    return wrap(_graph.call(functools.partial(kron_now, shape), [left, right], shape, dtype))


def diag_now(offset: int, x: Any) -> Any:
    if not is_sparse(x):
        return np.diag(to_numpy(x), offset)
    if x.fill:
        return unwrap("v", diags(to_numpy(x), offset))
    (along,), values = x.entries()
    coords, side = [along + max(-offset, 0), along + max(offset, 0)], x.shape[0] + abs(offset)
    return _core.from_coords(coords, values, (side, side), "", np.asarray(0))


def diag(v: Any, k: int = 0) -> Any:
    if v.ndim not in (1, 2):
        raise ValueError(f"np.diag takes a vector or a matrix, not a tensor of rank {v.ndim}")
    if v.ndim == 2:
        return v.diagonal(k)
    function = functools.partial(diag_now, operator.index(k))
    return _called(function, [v], (v.shape[0] + abs(k),) * 2, v.dtype)


def cumsum_now(axis: int | None, shape: Shape, dtype: np.dtype[Any], x: Any) -> Array:
    array = to_numpy(_computing.cast(x, dtype)).reshape(shape)
    return np.cumsum(array, axis, dtype, out=array)


def cumsum(a: Any, axis: int | None = None, dtype: Any = None) -> Any:
    """The result is dense, since each entry reaches every later element."""
    shape = (a.size,) if axis is None or not a.shape else a.shape
    wanted = np.cumsum(np.zeros((1,) * a.ndim, a.dtype), axis, dtype).dtype
    return _called(functools.partial(cumsum_now, axis, shape, wanted), [a], shape, wanted)
