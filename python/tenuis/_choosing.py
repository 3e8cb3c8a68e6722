"""Operations that choose among entries: by a condition, by their place, or by their size."""

import dataclasses
import math
import operator
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from tenuis import _core, _graph, _moving, _steps
from tenuis._computing import apply, kind_of, reduce, strong
from tenuis._reshaping import expand_dims, reshape
from tenuis._steps import Kind, Step, cached, indices_of

_INT64 = np.dtype(np.int64)
_MOST_ROWS_SEARCHED_APART = 2**24


@cached
def _keeping(condition: Kind, x: Kind) -> Step:
    test = _steps.cast_text("{0}", condition.dtype, np.dtype(bool))
    # Without a cast, `keep` of two scalars would read as an element of an operand of that name.
    step = _steps.pointwise(f"keep({test}, {x.dtype.name}({{1}}))", x.dtype, (condition, x))
    return dataclasses.replace(step, drops_entries=bool(step.shape))


def keep(condition: Any, x: Any) -> Any:
    operands = strong(condition), strong(x)
    return apply(_keeping(*map(kind_of, operands)), operands)


@cached
def _triangle(x: Kind, is_lower: bool, may_be_sparse: bool) -> Step:
    shape = x.shape * 2 if len(x.shape) == 1 else x.shape
    *_, row, column = left = tuple(map(_steps.sized_index, range(len(shape))))
    inside = f"{column} {'<=' if is_lower else '>='} {row} + {{1}}"
    right = f"where({inside}, {{0}}, {x.dtype.name}(0))"
    if may_be_sparse:
        right = _steps.zero_unless(inside, "{0}", x.dtype)
    own, added = left[-len(x.shape) :], left[: -len(x.shape)]
    return Step(shape, x.dtype, left, right, (own, ()), sized=added, drops_entries=may_be_sparse)


def triangle(x: Any, k: int, is_lower: bool) -> Any:
    """NumPy's `tril` or `triu`. A vector stands for a square whose rows all equal it."""
    if not x.shape:
        raise ValueError("a tensor of rank 0 has no triangle")
    diagonal = min(max(operator.index(k), -x.shape[-2:][0]), x.shape[-1])
    return apply(_triangle(kind_of(x), is_lower, _graph.may_be_sparse(x)), [x, diagonal])


@cached
def _diagonal(x: Kind, first: int, second: int, length: int) -> Step:
    """The operands are x, and where the diagonal starts along each of the two axes."""
    others = [axis for axis in range(len(x.shape)) if axis not in (first, second)]
    *left, along = map(_steps.sized_index, range(len(others) + 1))
    at = dict(zip(others, left, strict=True))
    is_whole = [x.shape[axis] == length for axis in (first, second)]
    for number, axis in enumerate((first, second)):
        at[axis] = along if is_whole[number] else f"{along} + {{{number + 1}}}"
    subscripts = tuple(at[axis] for axis in sorted(at)), ("0",), ("0",)
    shape = (*(x.shape[axis] for axis in others), length)
    return Step(
        shape, x.dtype, (*left, along), "{0}", subscripts, () if any(is_whole) else (along,)
    )


def diagonal(x: Any, offset: int, axis1: int, axis2: int) -> Any:
    shape = x.shape
    first, second = normalize_axis_index(axis1, len(shape)), normalize_axis_index(axis2, len(shape))
    if first == second:
        raise ValueError(f"a diagonal needs two different axes, not {axis1} and {axis2}")
    row, column = max(-operator.index(offset), 0), max(offset, 0)
    length = max(min(shape[first] - row, shape[second] - column), 0)
    step = _diagonal(kind_of(x), first, second, length)
    if length == 0:
        return np.empty(step.shape, x.dtype)
    return apply(step, [x, _moving.offset(row), _moving.offset(column)])


def _require_order(name: str, x: Any) -> None:
    if x.dtype.kind == "c":
        raise TypeError(f"{name} needs an order, which {x.dtype} lacks")


@cached
def _top(x: Kind, axis: int) -> Step:
    left = indices_of(x.shape)
    right = f"top({left[axis]}: {{0}}, {{1}})"
    return Step(x.shape, x.dtype, left, right, (left, ()), drops_entries=True)


def top(x: Any, count: Any, axis: int) -> Any:
    x, kind = strong(x), kind_of(count)
    _require_order("topk", x)
    if kind.shape or np.dtype(kind.dtype).kind not in "iu":
        raise TypeError(
            f"'k' must be one integer, not {np.dtype(kind.dtype)} of shape {kind.shape}"
        )
    axis = normalize_axis_index(axis, len(x.shape))
    if not isinstance(count, _graph.Node):
        count = min(operator.index(count), x.shape[axis])
        if count < 0:
            raise ValueError(f"'k' is {count}, which is below 0")
    return apply(_top(kind_of(x), axis), [x, count])


@cached
def _place_along(name: str, x: Kind, axis: int) -> Step:
    return Step(*_core.reduction_step(name, "{0}", _INT64, x.shape, [axis]))


@cached
def _best_row(name: str) -> Step:
    """As an array of one element, which can be a subscript."""
    return Step((1,), _INT64, indices_of((1,)), f"{name}(i: {{0}})", (("i",),))


@cached
def _flat_place(name: str) -> Step:
    """From the matrix, its best row, and the length of a row."""
    return Step((), _INT64, (), f"{{1}} * {{2}} + {name}(j: {{0}})", (("{1}", "j"), ("0",), ()))


def place_of(ufunc: np.ufunc, x: Any, axis: int | None, keepdims: bool) -> Any:
    """`argmax` for `np.maximum`, and `argmin` for `np.minimum`."""
    x, name = strong(x), f"arg{_steps.REDUCTIONS[ufunc]}"
    _require_order(name, x)
    rank = len(x.shape)
    axes = range(rank) if axis is None else [normalize_axis_index(axis, max(rank, 1))][:rank]
    if not 0 < (count := math.prod(x.shape[own] for own in axes)) < 2**63:
        raise ValueError(f"{name} takes from 1 to 2^63 - 1 elements, but here there are {count}")
    if len(axes) == 1:
        place = apply(_place_along(name, kind_of(x), axes[0]), [x])
    elif rank == 2 and x.shape[0] <= _MOST_ROWS_SEARCHED_APART:
        row = apply(_best_row(name), [reduce(ufunc, x, 1, None, False)])
        place = apply(_flat_place(name), [x, row, x.shape[1]])
    else:
        place = place_of(ufunc, reshape(x, -1), 0, False)
    return expand_dims(place, axes) if keepdims else place
