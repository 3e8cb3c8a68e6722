"""Reductions of a function of the elements. Each is one statement, so nothing is stored."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from tenuis import _computing, _steps
from tenuis._computing import Axes, apply, axes_of, converted, kind_of, ufunc_call
from tenuis._reshaping import expand_dims
from tenuis._steps import Kind, Step, cached

_INT64, _FLOAT32, _FLOAT64 = map(np.dtype, (np.int64, np.float32, np.float64))


@cached
def _reduction(ufunc: np.ufunc, term: str, dtype: Any, x: Kind, axes: tuple[int, ...]) -> Step:
    """The term has that type. In it `{1}` is the element of an operand like the result."""
    plain = _steps.reduction(ufunc, Kind(x.shape, dtype), axes, None)
    subscripts = (*plain.subscripts, *[plain.left] * ("{1}" in term))
    return replace(plain, right=plain.right.replace("{0}", term), subscripts=subscripts)


def _reduce(ufunc: np.ufunc, term: str, dtype: Any, axes: tuple[int, ...], *operands: Any) -> Any:
    return apply(_reduction(ufunc, term, dtype, kind_of(operands[0]), axes), operands)


def _shaped(result: Any, axes: tuple[int, ...], keepdims: bool) -> Any:
    return expand_dims(result, axes) if keepdims else result


@cached
def _inexact(dtype: np.dtype[Any]) -> tuple[np.dtype[Any], np.dtype[Any], np.dtype[Any]]:
    """The types of the elements and of their magnitudes while they are summed, and then after."""
    own: np.dtype[Any] = dtype if dtype.kind in "fc" else _FLOAT64
    working: np.dtype[Any] = np.promote_types(own, _FLOAT32)
    return working, np.finfo(working).dtype, np.finfo(own).dtype


def count_nonzero(x: Any, axis: Axes, keepdims: bool) -> Any:
    axes = axes_of(x, axis)
    return _shaped(_reduce(np.add, "int64({0} != 0)", _INT64, axes, x), axes, keepdims)


def variance(x: Any, axis: Axes, dtype: Any, ddof: float, keepdims: bool) -> Any:
    """From the distances to the mean, since the mean of the squares would cancel."""
    axes = axes_of(x, axis)
    wanted = x.dtype if dtype is None else np.dtype(dtype)
    working, real, final = _inexact(wanted)
    if x.dtype.kind == "c":
        working = np.promote_types(working, np.complex64)
    distance = f"{_steps.cast_text('{0}', x.dtype, working)} - {{1}}"
    term = f"square(abs({distance}))" if working.kind == "c" else f"square({distance})"
    total = _reduce(np.add, term, real, axes, x, _computing.mean(x, axes, working, False))
    freedom = math.prod(x.shape[own] for own in axes) - ddof
    if freedom > 0:
        result = ufunc_call(np.divide, total, float(freedom))
    else:  # An absent zero would stay zero when divided by zero.
        result = _computing.pointwise(f"{real.name}(where({{0}} > 0, inf, nan))", real, total)
    return _shaped(converted(result, final), axes, keepdims)


def _instead_of_nan(number: str, own: np.dtype[Any], wanted: np.dtype[Any]) -> str:
    return _steps.cast_text(f"where(isnan({{0}}), {number}, {{0}})", own, wanted)


def nansum(x: Any, axis: Axes, dtype: Any, keepdims: bool) -> Any:
    if x.dtype.kind not in "fc":
        return _computing.reduce(np.add, x, axis, dtype, keepdims)
    axes, wanted = axes_of(x, axis), np.dtype(dtype or x.dtype)
    total = _reduce(np.add, _instead_of_nan("0", x.dtype, wanted), wanted, axes, x)
    return _shaped(converted(total, wanted), axes, keepdims)


def nanmean(x: Any, axis: Axes, dtype: Any, keepdims: bool) -> Any:
    if x.dtype.kind not in "fc" or 0 in x.shape:
        return _computing.mean(x, axis, dtype, keepdims)
    axes, wanted = axes_of(x, axis), np.dtype(dtype or x.dtype)
    working, real, _ = _inexact(wanted)
    total = _reduce(np.add, _instead_of_nan("0", x.dtype, working), working, axes, x)
    skipped = _reduce(np.add, "int64(isnan({0}))", _INT64, axes, x)
    count = ufunc_call(np.subtract, float(math.prod(x.shape[own] for own in axes)), skipped)
    quotient = f"{wanted.name}(where({{1}} > 0, {{0}} / {real.name}({{1}}), nan))"
    return _shaped(_computing.pointwise(quotient, wanted, total, count), axes, keepdims)


def nan_extreme(ufunc: np.ufunc, x: Any, axis: Axes, keepdims: bool) -> Any:
    """`nanmin` for `np.minimum`, and `nanmax` for `np.maximum`."""
    if x.dtype.kind != "f":
        return _computing.reduce(ufunc, x, axis, None, keepdims)
    axes = axes_of(x, axis)
    term = _instead_of_nan("inf" if ufunc is np.minimum else "-inf", x.dtype, x.dtype)
    extreme = _reduce(ufunc, term, x.dtype, axes, x)
    has_number = _reduce(np.logical_or, "~isnan({0})", np.dtype(bool), axes, x)
    return _shaped(_computing.where(has_number, extreme, math.nan), axes, keepdims)


def _vector_norm(x: Any, order: float, axes: tuple[int, ...]) -> Any:
    working, real, _ = _inexact(x.dtype)
    element = _steps.cast_text("{0}", x.dtype, working)
    size = f"abs({element})"
    if order == 0:
        return converted(count_nonzero(x, axes, False), real)
    if order in (1, math.inf, -math.inf):
        ufunc = np.add if order == 1 else np.maximum if order > 0 else np.minimum
        # NumPy takes the greatest of no magnitudes for 0.
        is_empty = order > 0 and any(x.shape[axis] == 0 for axis in axes)
        return _reduce(np.add if is_empty else ufunc, size, real, axes, x)
    if order == 2:
        return ufunc_call(
            np.sqrt,
            _reduce(np.add, f"square({size if working.kind == 'c' else element})", real, axes, x),
        )
    total = _reduce(np.add, f"power({size}, {float(order)!r})", real, axes, x)
    return ufunc_call(np.power, total, 1 / order)


def norm(x: Any, order: Any, axis: Axes, keepdims: bool) -> Any:
    axes = axes_of(x, axis)
    if order is None and (axis is None or len(axes) in (1, 2)):
        result = _vector_norm(x, 2, axes)
    elif len(axes) == 1 and not isinstance(order, str):
        result = _vector_norm(x, float(order), axes)
    elif len(axes) == 2 and order in ("fro", "f"):
        result = _vector_norm(x, 2, axes)
    elif len(axes) == 2 and order in (1, -1, math.inf, -math.inf):
        given: Any = axes if axis is None else axis
        row, column = (own % len(x.shape) for own in given)
        summed, other = (row, column) if abs(order) == 1 else (column, row)
        sums = _vector_norm(x, 1, (summed,))
        result = _vector_norm(sums, math.copysign(math.inf, order), (other - (other > summed),))
    elif len(axes) == 2 and order in (2, -2, "nuc"):
        raise ValueError(
            f"the norm of order {order!r} needs singular values; use scipy.sparse.linalg.svds"
        )
    else:
        raise ValueError(f"there is no norm of order {order!r} over {len(axes)} axes")
    return _shaped(converted(result, _inexact(x.dtype)[2]), axes, keepdims)
