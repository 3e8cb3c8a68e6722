"""Joining tensors along an axis. Operands are as in `_computing`."""

import functools
import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from tenuis import _core, _fusing, _graph, _moving, _steps
from tenuis._converting import is_sparse, to_numpy
from tenuis._core import Handle
from tenuis._foreign import Array, Shape, dense_array
from tenuis._reshaping import as_shape, expand_dims, reshape
from tenuis._steps import Step

_MOST_PARTS_IN_A_STATEMENT = 8
_LEAST_ENTRIES_WORTH_COMPILING = 20_000
"""For each of many parts. Every group of them may need code of its own."""


@_steps.cached
def _choice(shape: Shape, dtype: np.dtype[Any], axis: int, count: int) -> Step:
    """The operands are the parts, and then where each starts."""
    left = tuple(map(_steps.sized_index, range(len(shape))))
    along, right = left[axis], f"{dtype.name}({{{count - 1}}})"
    for n in reversed(range(count - 1)):
        right = f"where({along} < {{{count + n + 1}}}, {dtype.name}({{{n}}}), {right})"
    parts = [(*left[:axis], f"{along} - {{{count + n}}}", *left[axis + 1 :]) for n in range(count)]
    return Step(shape, dtype, left, right, (*parts, *[("0",)] * count), sized=(along,))


def _joined_shape(parts: Sequence[Any], axis: int) -> Shape:
    first = parts[0].shape
    return as_shape((*first[:axis], sum(part.shape[axis] for part in parts), *first[axis + 1 :]))


def _statement(
    parts: Sequence[Any], axis: int, shape: Shape, dtype: np.dtype[Any]
) -> tuple[Step, list[Any]]:
    starts = itertools.accumulate((part.shape[axis] for part in parts[:-1]), initial=0)
    return _choice(shape, dtype, axis, len(parts)), [*parts, *map(_moving.offset, starts)]


def _as_sparse(part: Any, dtype: np.dtype[Any], fill: Array, format: str) -> Handle:
    """With the fill 0, since a statement stores every element unless it knows the fills."""
    if not is_sparse(part):
        array = dense_array("operand", to_numpy(part).astype(dtype, copy=False))
        part = _core.dense(array).with_fill(fill).asformat(format)
    handle: Handle = part.with_fill(np.asarray(0)) if part.fill else part
    return handle if handle.dtype == dtype else handle.astype(dtype)


def _joined_as_trees(parts: Sequence[Handle], axis: int) -> Handle:
    """Gives each part the axis as its first level. That takes no code for all their formats."""
    order = [axis, *(own for own in range(parts[0].ndim) if own != axis)]
    joined = _core.join([part.transpose(order).asformat("csf") for part in parts], 0)
    assert joined is not None
    return joined.transpose(np.argsort(order).tolist())


def _joined(parts: Sequence[Handle], axis: int, format: str) -> Handle:
    first, most = parts[0], _MOST_PARTS_IN_A_STATEMENT
    if len(parts) == 1:
        return first.astype(first.dtype) if first.is_in(format) else first.asformat(format)
    if first.is_in(format) and (joined := _core.join(list(parts), axis)) is not None:
        return joined
    if len(parts) <= most:
        step, operands = _statement(parts, axis, _joined_shape(parts, axis), first.dtype)
        return _moving.run(step, operands, format)
    if sum(part.nnz for part in parts) < _LEAST_ENTRIES_WORTH_COMPILING * len(parts):
        return _joined_as_trees(parts, axis).asformat(format)
    groups = (parts[start : start + most] for start in range(0, len(parts), most))
    return _joined([_joined(group, axis, format) for group in groups], axis, format)


def concatenate_now(axis: int, shape: Shape, dtype: np.dtype[Any], *parts: Any) -> Any:
    sparse = [part for part in parts if is_sparse(part)]
    if not sparse:
        return np.concatenate([to_numpy(part) for part in parts], axis, dtype=dtype)
    fills = np.array([part.fill for part in sparse], dtype)
    if fills.any() and len(np.unique(fills)) > 1:
        raise ValueError(f"sparse tensors with different fills cannot be joined: {fills.tolist()}")
    first, fill = sparse[0], fills[0, ...]
    like_first = _moving.plain_format_of(first)
    handles = [_as_sparse(part, dtype, fill, like_first) for part in parts if 0 not in part.shape]
    format = _moving.format_like(first, shape, sum(part.nnz for part in handles))
    if not handles:
        return _moving.empty_like(first.astype(dtype), shape, format)
    return _moving.settled(_joined(handles, axis, format or "csf"), format).with_fill(fill)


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
    shape = _joined_shape(parts, axis)
    dtype = np.result_type(*(part.dtype for part in parts))
    call = _graph.call(functools.partial(concatenate_now, axis, shape, dtype), parts, shape, dtype)
    has_statement = 1 < len(parts) <= _MOST_PARTS_IN_A_STATEMENT
    if not (isinstance(call, _graph.Called) and has_statement) or any(0 in x.shape for x in parts):
        return call
    step, inputs = _statement(call.inputs, axis, shape, dtype)
    is_dense = not any(map(_graph.may_be_sparse, parts))
    return _fusing.moved(call, step, inputs, len(parts), is_dense)


def stack(parts: Sequence[Any], axis: int) -> Any:
    for number, part in enumerate(parts):
        if part.shape != parts[0].shape:
            raise ValueError(
                f"operand {number} has shape {part.shape}, but operand 0 has {parts[0].shape}"
            )
    return concatenate([expand_dims(part, axis) for part in parts], axis)
