"""Assignment to part of a tensor. Keys are as in `_indexing`, and operands as in `_computing`."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from tenuis import _computing, _core, _graph, _indexing, _moving, _selecting, _steps
from tenuis._converting import dense_copy, is_sparse, to_numpy
from tenuis._core import Handle
from tenuis._foreign import Array, Shape, dense_array
from tenuis._reshaping import rearrange, reshape
from tenuis._selecting import Listed, Selection

_MOST_ELEMENTS_LISTED = 64
"""A larger part is not gone through element by element, unless the key lists them."""


def _differs(values: Array, fill: Any) -> Array:
    """Here NaN equals NaN."""
    differs: Array = values != fill if fill == fill else values == values
    return differs


@_steps.cached
def _uniting(rank: int, format: str) -> _core.Kernel:
    y, old, new = _steps.elements(rank, "y", "o", "n")
    return _steps.kernel_for(f"{y} = {old} + {new}", format)


def _with_entries_at(x: Handle, points: list[Array]) -> Handle:
    """A copy that also stores these points, with values that the caller then writes."""
    format = _moving.plain_format_of(x)
    zero, zeros = np.asarray(0), np.zeros(len(points[0]), x.dtype)
    operands = {
        "o": x.with_fill(zero),
        "n": _core.from_coords(points, zeros, x.shape, format, zero),
    }
    united: Handle = _uniting(x.ndim, format).run(operands, dense_array)
    united = united.with_fill(np.asarray(x.fill))
    return united if format == x.format else united.asformat(x.format)


def _written(x: Handle, points: list[Array], values: Array) -> Handle:
    """Of values for one point, the last stays. An absent entry that gets the fill stays absent."""
    places = x.locate(points)
    if len(places) and places.min() < 0:
        if (is_new := (places < 0) & _differs(values, x.fill)).any():
            x = _with_entries_at(x, [column[is_new] for column in points])
            places = x.locate(points)
        places, values = places[places >= 0], values[places >= 0]
    x.arrays()[-1][places] = values
    return x


def _at(array: Array, coords: Sequence[Array]) -> Array:
    """The elements of an array that is broadcast."""
    at = tuple(column if size > 1 else 0 for column, size in zip(coords, array.shape, strict=True))
    return np.broadcast_to(array[at], coords[0].shape)


def _in_whole(selection: Selection, arrays: Sequence[Array], coords: Array) -> list[Array]:
    """The coordinates in the whole tensor of points of its part."""
    first, count = selection.listed_place, len(selection.listed_shape)
    listed = list(coords[first : first + count])
    others, spread = iter([*coords[:first], *coords[first + count :]]), iter(arrays)
    columns = []
    for key in selection.keys:
        if isinstance(key, range):
            columns.append(key.start + key.step * next(others))
        elif isinstance(key, Listed):
            columns.append(np.ascontiguousarray(_at(next(spread), listed)))
        else:
            columns.append(np.full(coords.shape[1], key))
    return columns


def _is_last(selection: Selection, arrays: Sequence[Array], coords: Array) -> Array:
    """For points of the part, whether no later one lies at the same place in the whole."""
    listed = list(coords[selection.listed_place :][: len(selection.listed_shape)])
    are_apart = math.prod(array.size for array in arrays) == math.prod(selection.listed_shape)
    result = np.ones(coords.shape[1], bool)
    for group in [[array] for array in arrays] if are_apart else [np.broadcast_arrays(*arrays)]:
        backwards = np.stack([array.reshape(-1)[::-1] for array in group])
        _, found = np.unique(backwards, return_index=True, axis=1 if len(group) > 1 else None)
        is_last = np.zeros(group[0].shape, bool)
        is_last.flat[is_last.size - 1 - found] = True
        result &= _at(is_last, listed)
    return result


def _unlike_fill(value: Any, shape: Shape, fill: Any) -> tuple[Array, Array]:
    """The coordinates and values of those elements of the value, once it is broadcast."""
    if is_sparse(value) and not _differs(value.fill, fill):
        coords, values = value.entries()
    else:
        array = to_numpy(value)
        coords = np.stack(np.nonzero(_differs(array, fill)))
        values = array[tuple(coords)]
    for axis, size in enumerate(shape):
        if value.shape[axis] != size and len(values):
            coords, values = np.repeat(coords, size, 1), np.repeat(values, size)
            coords[axis].reshape(-1, size)[:] = np.arange(size)
    return coords, values


def _fitted(value: Any, part: _indexing.Part) -> Any:
    """The value with the dimensions of the part's selection, or size 1 where it broadcasts."""
    shape, given = part.shape, value.shape
    aligned = (1,) * (len(shape) - len(given)) + given
    spare, sizes = aligned[: len(aligned) - len(shape)], aligned[len(aligned) - len(shape) :]
    if set(spare) - {1} or any(own not in (1, n) for own, n in zip(sizes, shape, strict=True)):
        raise ValueError(f"a value of shape {given} does not broadcast to the part's, {shape}")
    order = tuple(map(part.axes.index, range(len(part.selection.shape))))
    return rearrange(reshape(value, sizes), order)


def _to_all(x: Handle, value: Array) -> Handle:
    if _differs(value, x.fill) and x.nnz < math.prod(x.shape):
        return _moving.empty_like(x.with_fill(value), x.shape, x.format)
    x.arrays()[-1][:] = value
    return x


def _to_part(x: Handle, part: _indexing.Part, value: Any) -> Handle:
    selection, value = part.selection, _fitted(value, part)
    shape, lists = selection.shape, _selecting.checked(x.shape, selection, part.arrays)
    arrays = selection.spread(lists)
    if 0 in shape:
        return x
    if selection.keys == tuple(map(range, x.shape)) and math.prod(value.shape) == 1:
        return _to_all(x, to_numpy(value).reshape(()))
    if math.prod(shape) <= max([_MOST_ELEMENTS_LISTED, *(array.size for array in arrays)]):
        coords = np.indices(shape).reshape(len(shape), math.prod(shape))
        values = np.broadcast_to(to_numpy(value), shape).flatten()
        return _written(x, _in_whole(selection, arrays, coords), values)

    coords, values = _unlike_fill(value, shape, x.fill)
    if arrays and len(values):
        is_last = _is_last(selection, arrays, coords)
        coords, values = coords[:, is_last], values[is_last]
    old = _selecting.select(x, selection, lists).entries()[0]
    points = _in_whole(selection, arrays, np.concatenate([old, coords], 1))
    return _written(x, points, np.concatenate([np.full(old.shape[1], x.fill), values]))


def _to_most(x: Handle, mask: Handle, value: Array) -> Handle:
    """Under a mask that holds wherever it is absent, as `A < 1` does, a number becomes the fill."""
    if _differs(value, x.fill):
        chosen: Handle = _computing.where(mask, value.item(), x)
        return chosen if chosen.is_in(x.format) else chosen.asformat(x.format)
    points = list(x.entries()[0])
    is_chosen = np.append(mask.arrays()[-1], True)[mask.locate(points)]
    points = [column[is_chosen] for column in points]
    return _written(x, points, np.full(len(points[0]), value))


def _assign_now(x: Any, keys: Sequence[Any], value: Any) -> Any:
    if not is_sparse(x):
        *plain, new = (to_numpy(y) if isinstance(y, Handle) else y for y in (*keys, value))
        to_numpy(x)[tuple(plain)] = new
        return x
    if not x.arrays()[-1].flags.writeable:
        raise ValueError("the tensor's values are read-only, as its source's are; assign to a copy")
    if "nonunique" in x.format and (distinct := x.asformat("csf")).nnz < x.nnz:
        x = distinct.asformat(x.format)
    if is_sparse(value):
        value = _computing.converted(value, x.dtype)
    else:
        value = np.array(to_numpy(value) if isinstance(value, Handle) else value, x.dtype)
    if not value.shape and len(keys) == x.ndim and {int}.issuperset(map(type, keys)):
        # Users assign single elements in loops, so that takes the shortest way.
        point = map(_selecting.in_range, keys, range(x.ndim), x.shape)
        return _written(x, list(map(_moving.offset, point)), value[None])
    if not value.shape and _indexing.is_mask_of_most(keys, x.shape):
        return _to_most(x, keys[0], value)
    return _to_part(x, _indexing.part_of(x.shape, keys), value)


def assign_to_copy_now(x: Any, value: Any, *keys: Any) -> Any:
    return _assign_now(_computing.cast(x, x.dtype), keys, value)


def _is_own_copy(node: _graph.Node) -> bool:
    """Whether nothing else would see the change outside `jit`."""
    if isinstance(node, _graph.Called):
        return node.function in (assign_to_copy_now, dense_copy) or node.has_sparse_source
    return isinstance(node, _graph.Computed) and not getattr(node, "is_view", False)


def assign(x: Any, keys: Sequence[Any], value: Any) -> Any:
    """What then stands for the tensor: x itself, unless it needs further entries or is traced."""
    if not _graph.is_traced([x, value, *keys]):
        return _assign_now(x, keys, value)
    if not (isinstance(x, _graph.Node) and _is_own_copy(x)):
        raise TypeError(
            "under jit, an argument, a view or a tensor from outside cannot be assigned to; "
            "assign to the copy() of an argument, and return that"
        )
    return _graph.call(assign_to_copy_now, [x, value, *keys], x.shape, x.dtype)
