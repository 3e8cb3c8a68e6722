"""Giving the same elements other axes or another shape. Operands are as in `_computing`."""

import functools
import math
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from tenuis import _core, _graph, _moving, _steps
from tenuis._converting import is_sparse, to_numpy
from tenuis._core import Handle
from tenuis._foreign import Array, Shape, coo_arrays, dense_array
from tenuis._steps import element


def as_shape(sizes: Any) -> Shape:
    shape = tuple(map(operator.index, sizes if np.iterable(sizes) else [sizes]))
    if any(abs(size) >= 2**63 for size in shape):
        raise ValueError(f"the shape {shape} has a size of 2^63 or more")
    return shape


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


def _long_axes(shape: Shape) -> list[int]:
    return [axis for axis, size in enumerate(shape) if size != 1]


def _matching_axes(old: Shape, new: Shape) -> tuple[int | None, ...] | None:
    """The axes for `rearrange`, if the shapes differ only in axes of size 1."""
    before, after = _long_axes(old), _long_axes(new)
    if [old[axis] for axis in before] != [new[axis] for axis in after]:
        return None
    return tuple(map(dict(zip(after, before, strict=True)).get, range(len(new))))


@_steps.cached
def _rearranging(rank: int, axes: tuple[int | None, ...], format: str) -> _core.Kernel:
    left = [f"u{own}" if axis is None else f"i{axis}" for own, axis in enumerate(axes)]
    old = [f"i{axis}" if axis in axes else "0" for axis in range(rank)]
    return _steps.kernel_for(f"{element('y', left)} = {element('x', old)}", format)


@_steps.cached
def _renumbering(rank: int, new_rank: int, dtype: str, format: str) -> _core.Kernel:
    """For each new dimension, a tensor that holds each entry's coordinate in it."""
    at = [f"i{axis}" for axis in range(rank)]
    flat = "uint64(" + " + ".join([*(f"{i} * stride_{i}" for i in at[:-1]), at[-1]]) + ")"
    statements = []
    for axis in range(new_rank):
        coordinate = flat if axis == new_rank - 1 else f"{flat} // step_{axis}"
        coordinate = coordinate if axis == 0 else f"{coordinate} % size_{axis}"
        value = f"keep(stored({element('x', at)}), {dtype}({coordinate}))"
        statements.append(f"{element(f'y{axis}', at)} = {value}")
    results = ", ".join(f"y{axis}" for axis in range(new_rank))
    kernel = _steps.kernel_for("\n".join([*statements, f"return {results}"]))
    return kernel.with_formats([format] * new_rank)


def _renumbered(x: Handle, shape: Shape) -> tuple[list[Array], Array]:
    """The entries under another shape: their coordinates in each dimension, and their values."""
    if x.format not in (*_moving.PLAIN_FORMATS, "coo"):
        x = x.asformat("csf")
    operands: dict[str, Any] = {"x": x}
    for axis in range(x.ndim - 1):
        operands[f"stride_i{axis}"] = math.prod(x.shape[axis + 1 :])
    for axis in range(1, len(shape)):
        operands[f"step_{axis - 1}"] = math.prod(shape[axis:])
        operands[f"size_{axis}"] = shape[axis]
    dtype = "int32" if max(shape) < 2**31 else "int64"
    results = _renumbering(x.ndim, len(shape), dtype, x.exact_format).run(operands, dense_array)
    tensors = results if len(shape) > 1 else [results]
    return [tensor.arrays()[-1] for tensor in tensors], x.arrays()[-1]


def _renumbered_exactly(x: Handle, shape: Shape) -> tuple[list[Array], Array]:
    """The same with Python's integers, for a tensor of 2^63 elements or more."""
    coords, values = x.entries()
    flat: Array = np.zeros(len(values), object)
    for row, size in zip(coords, x.shape, strict=True):
        flat = flat * size + row.astype(object)
    columns: list[Array] = []
    for size in reversed(shape):
        columns.insert(0, (flat % size).astype(np.int64))
        flat //= size
    return columns, values


def reshape_now(shape: Shape, x: Any) -> Any:
    if not is_sparse(x):
        return to_numpy(x).reshape(shape)
    if not shape:
        return to_numpy(x).reshape(())[()]
    format = _moving.format_like(x, shape, x.nnz)
    if x.nnz == 0:
        return _moving.empty_like(x, shape, format)
    if (axes := _matching_axes(x.shape, shape)) is not None:
        kernel = _rearranging(x.ndim, axes, format or "csf")
        return _moving.settled(kernel.run({"x": x}, dense_array), format)
    renumbered = _renumbered if math.prod(x.shape) < 2**63 else _renumbered_exactly
    columns, values = renumbered(x, shape)
    if format == x.format == "csr":  # The entries stay in order.
        listed = _core.from_arrays(coo_arrays(columns, len(values)), values, shape, "coo")
        return listed.asformat(format).with_fill(np.asarray(x.fill))
    return _core.from_coords(columns, values, shape, format, np.asarray(x.fill))


def reshape(x: Any, sizes: Any) -> Any:
    shape, count = as_shape(sizes), math.prod(x.shape)
    if shape.count(-1) == 1 and (known := -math.prod(shape)) > 0:
        shape = as_shape([count // known if size == -1 else size for size in shape])
    if math.prod(shape) != count or any(size < 0 for size in shape):
        raise ValueError(f"a tensor of shape {x.shape} cannot be given the shape {as_shape(sizes)}")
    if shape == x.shape:
        return x
    # A program would make a dense vector of a sparse matrix's only row.
    is_dense_node = isinstance(x, _graph.Node) and bool(shape) and not _graph.may_be_sparse(x)
    if is_dense_node and x.shape and (axes := _matching_axes(x.shape, shape)) is not None:
        return rearrange(x, axes)
    return _graph.call(functools.partial(reshape_now, shape), [x], shape, x.dtype)
