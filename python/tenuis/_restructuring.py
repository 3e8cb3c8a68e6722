"""Operations that move entries and compute nothing. Operands are as in `_computing`."""

import functools
import math
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from tenuis import _core, _graph
from tenuis._core import Handle
from tenuis._foreign import Array, Shape, dense_array


def is_sparse(x: Any) -> bool:
    return isinstance(x, Handle) and not x.is_dense


def to_numpy(x: Any) -> Array:
    """A view of what is dense already."""
    if not isinstance(x, Handle):
        return np.asarray(x)
    return (x if x.is_dense else x.asformat("dense")).arrays()[0]


def as_shape(sizes: Any) -> Shape:
    shape = tuple(map(operator.index, sizes if np.iterable(sizes) else [sizes]))
    if any(abs(size) >= 2**63 for size in shape):
        raise ValueError(f"the shape {shape} has a size of 2^63 or more")
    return shape


def _from_entries(coords: Sequence[Array], values: Array, shape: Shape, like: Handle) -> Any:
    """In the format of `like`, if that suits the shape at no greater cost."""
    if not shape:
        return values.sum(dtype=values.dtype) if len(values) else like.fill
    keeps = like.format in ("coo", "csf") or (
        len(shape) == 2
        and like.format in ("csr", "csc", "dcsr", "dcsc")
        and max(shape) <= 4 * (max(like.shape) + len(values))
    )
    columns = [np.ascontiguousarray(column, np.int64) for column in coords]
    format = like.format if keeps and like.ndim > 1 else ""
    return _core.from_coords(columns, values, shape, format, np.asarray(like.fill))


def rearrange(x: Any, axes: tuple[int | None, ...]) -> Any:
    """Dimension d of the result is `axes[d]` of x, or new if that is None. The rest have size 1."""
    if axes == tuple(range(len(x.shape))):
        return x
    shape = tuple(1 if axis is None else x.shape[axis] for axis in axes)
    if isinstance(x, _graph.Node):
        return _graph.Rearranged(shape, x.dtype, [x], x.has_sparse_source, axes)
    order = [axis for axis in axes if axis is not None]
    order += [axis for axis in range(len(x.shape)) if axis not in order]
    return reshape(x.transpose(order) if order else x, shape)


def transpose(x: Any, axes: Sequence[int] | None) -> Any:
    rank = len(x.shape)
    order = tuple(range(rank))[::-1] if axes is None else normalize_axis_tuple(axes, rank)
    if len(order) != rank:
        raise ValueError(f"the axes {axes} are not an order of the tensor's {rank} dimensions")
    return rearrange(x, order)


def squeeze(x: Any, axis: int | Sequence[int] | None) -> Any:
    ones = [own for own, size in enumerate(x.shape) if size == 1]
    dropped = ones if axis is None else normalize_axis_tuple(axis, len(x.shape))
    if not set(dropped) <= set(ones):
        raise ValueError(f"only an axis of size 1 can be squeezed out, but the shape is {x.shape}")
    return rearrange(x, tuple(own for own in range(len(x.shape)) if own not in dropped))


def expand_dims(x: Any, axis: int | Sequence[int]) -> Any:
    rank = len(x.shape) + len(as_shape(axis))
    new, old = normalize_axis_tuple(axis, rank), iter(range(rank))
    return rearrange(x, tuple(None if own in new else next(old) for own in range(rank)))


def _reshaped(shape: Shape, x: Any) -> Any:
    if not is_sparse(x):
        return to_numpy(x).reshape(shape)
    coords, values = x.entries()
    if [size for size in shape if size != 1] == [size for size in x.shape if size != 1]:
        kept = (row for row, size in zip(coords, x.shape, strict=True) if size != 1)
        columns = [np.zeros(len(values), int) if size == 1 else next(kept) for size in shape]
        return _from_entries(columns, values, shape, x)
    flat: Array = np.zeros(len(values), np.int64 if math.prod(x.shape) < 2**63 else object)
    for row, size in zip(coords, x.shape, strict=True):
        flat = flat * size + row.astype(flat.dtype, copy=False)
    columns = []
    for size in reversed(shape):
        columns.insert(0, flat % size)
        flat //= size
    return _from_entries(columns, values, shape, x)


def reshape(x: Any, sizes: Any) -> Any:
    shape, count = as_shape(sizes), math.prod(x.shape)
    if shape.count(-1) == 1 and (known := -math.prod(shape)) > 0:
        shape = as_shape([count // known if size == -1 else size for size in shape])
    if math.prod(shape) != count or any(size < 0 for size in shape):
        raise ValueError(f"a tensor of shape {x.shape} cannot be given the shape {as_shape(sizes)}")
    if shape == x.shape:
        return x
    return _graph.call(functools.partial(_reshaped, shape), [x], shape, x.dtype)


def _concatenated(axis: int, shape: Shape, dtype: np.dtype[Any], *parts: Any) -> Any:
    sparse = [part for part in parts if is_sparse(part)]
    if not sparse:
        return np.concatenate([to_numpy(part) for part in parts], axis, dtype=dtype)
    fills = np.array([part.fill for part in sparse], dtype)
    if len(np.unique(fills)) > 1:
        raise ValueError(f"sparse tensors with different fills cannot be joined: {fills.tolist()}")
    fill, start, all_coords, all_values = fills[0, ...], 0, [], []
    for part in parts:
        if not is_sparse(part):
            array = dense_array("operand", to_numpy(part).astype(dtype, copy=False))
            part = _core.dense(array).with_fill(fill).asformat("coo")
        coords, values = part.entries()
        coords[axis] += start
        start += part.shape[axis]
        all_coords.append(coords)
        all_values.append(values)
    values = np.concatenate(all_values, dtype=dtype)
    return _from_entries(list(np.concatenate(all_coords, 1)), values, shape, sparse[0])


def concatenate(parts: Sequence[Any], axis: int | None) -> Any:
    if not parts:
        raise ValueError("there are no tensors to join")
    if axis is None:
        parts, axis = [reshape(part, -1) for part in parts], 0
    first = parts[0].shape
    axis = normalize_axis_index(axis, len(first))
    for number, part in enumerate(parts):
        if len(part.shape) != len(first) or any(
            own != axis and size != first[own] for own, size in enumerate(part.shape)
        ):
            raise ValueError(
                f"operand {number} has shape {part.shape} and operand 0 has {first}, but they may "
                f"differ only along axis {axis}"
            )
    shape = as_shape((*first[:axis], sum(part.shape[axis] for part in parts), *first[axis + 1 :]))
    dtype = np.result_type(*(part.dtype for part in parts))
    return _graph.call(functools.partial(_concatenated, axis, shape, dtype), parts, shape, dtype)


def stack(parts: Sequence[Any], axis: int) -> Any:
    for number, part in enumerate(parts):
        if part.shape != parts[0].shape:
            raise ValueError(
                f"operand {number} has shape {part.shape}, but operand 0 has {parts[0].shape}"
            )
    return concatenate([expand_dims(part, axis) for part in parts], axis)
