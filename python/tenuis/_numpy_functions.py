"""NumPy's functions that take a tensor. Any other raises TypeError, and nothing turns dense."""

import math
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from tenuis import (
    _arranging,
    _choosing,
    _computing,
    _creation,
    _functions,
    _graph,
    _listing,
    _reshaping,
    _statistics,
)
from tenuis._array import ArrayMethods, into, unwrap, wrap
from tenuis._tensor import Tensor

_BOUNDS = (int, float)


def _method(name: str) -> Callable[..., Any]:
    return lambda a, *args, **kwargs: getattr(a, name)(*args, **kwargs)


def _einsum(
    subscripts: str,
    *operands: Any,
    optimize: Any = False,
    dtype: Any = None,
    out: Any = None,
    casting: Any = "safe",
) -> Any:
    if dtype is None and not isinstance(out, np.ndarray):
        return _functions.einsum(subscripts, *operands, out=out)
    arrays = _functions.arrays_of(operands)
    if dtype is None:
        dtype = np.result_type(*(x.dtype for x in [*arrays, out]))
    for number, array in enumerate(arrays):
        if not np.can_cast(array.dtype, dtype, casting):
            raise TypeError(
                f"operand {number} holds {array.dtype}, which casting={casting!r} does not let "
                f"become {np.dtype(dtype)}"
            )
    inputs = [wrap(_computing.converted(array, np.dtype(dtype))) for array in arrays]
    if not isinstance(out, np.ndarray) or out.dtype == dtype:
        return _functions.einsum(subscripts, *inputs, out=out)
    return into(out, unwrap("result", _functions.einsum(subscripts, *inputs)), casting)


def _take(a: Any, indices: Any, axis: int | None = None) -> Any:
    array = indices if isinstance(indices, ArrayMethods) else np.asarray(indices)
    if array.dtype == bool:  # Here they are numbers, and no mask.
        indices = array.astype(int)
    if axis is None:
        return a.reshape(-1)[indices]
    return a[*[slice(None)] * normalize_axis_index(axis, a.ndim), indices]


def _ix(*lists: Any) -> tuple[Any, ...]:
    if any(np.ndim(x) != 1 for x in lists):
        raise ValueError("np.ix_ takes vectors")
    arrays: list[Any] = [x if isinstance(x, ArrayMethods) else np.ix_(x)[0] for x in lists]
    axes = range(len(lists))
    return tuple(np.expand_dims(x, [*axes[:n], *axes[n + 1 :]]) for n, x in enumerate(arrays))


def _dot(a: Any, b: Any) -> Any:
    ranks = [x.ndim if isinstance(x, ArrayMethods) else np.ndim(x) for x in (a, b)]
    if 0 in ranks:
        return _functions.tensordot(a, b, 0)
    return a @ b if ranks[1] <= 2 else _functions.tensordot(a, b, (-1, ranks[1] - 2))


def _moveaxis(a: Any, source: Any, destination: Any) -> Any:
    sources = normalize_axis_tuple(source, a.ndim)
    moved = dict(zip(normalize_axis_tuple(destination, a.ndim), sources, strict=True))
    others = (axis for axis in range(a.ndim) if axis not in sources)
    return a.transpose([moved[at] if at in moved else next(others) for at in range(a.ndim)])


def _swapaxes(a: Any, axis1: int, axis2: int) -> Any:
    first, second = (normalize_axis_index(axis, a.ndim) for axis in (axis1, axis2))
    return a.transpose([{first: second, second: first}.get(at, at) for at in range(a.ndim)])


def _clip(a: Any, a_min: Any = None, a_max: Any = None, *, min: Any = None, max: Any = None) -> Any:
    low, high = a_min if min is None else min, a_max if max is None else max
    if (dtype := a.dtype if hasattr(a, "dtype") else np.asarray(a).dtype).kind in "iu":
        # A bound that no element can cross need not fit the type.
        low = None if type(low) is int and low <= np.iinfo(dtype).min else low
        high = None if type(high) is int and high >= np.iinfo(dtype).max else high
    if low is None and high is None:
        return np.copy(a)
    if type(low) in _BOUNDS and type(high) in _BOUNDS and dtype.kind == "f":  # In one pass.
        return wrap(_computing.function_call("clip", dtype, unwrap("a", a), low, high))
    a = a if low is None else np.maximum(a, low)
    return a if high is None else np.minimum(a, high)


def _round(a: Any, decimals: int = 0) -> Any:
    if a.dtype.kind in "iu" and decimals >= 0:
        return a.copy()
    if decimals == 0:
        return np.rint(a)
    if a.dtype.kind in "bc":
        raise TypeError(f"a tensor of {a.dtype} cannot be rounded to {decimals} decimals")
    # NumPy's steps, so that the bits agree. A negative power of ten would not be exact.
    scale = math.prod([10.0] * min(abs(decimals), sys.float_info.max_10_exp + 1))
    if a.dtype.kind == "f":  # In one pass.
        right = "rint({0} * {1}) / {1}" if decimals > 0 else "rint({0} / {1}) * {1}"
        return wrap(_computing.pointwise(right, a.dtype, a._data, scale))
    rounded = np.rint(a * scale) / scale if decimals > 0 else np.rint(a / scale) * scale
    return rounded.astype(a.dtype, copy=False)


def _full_like(
    a: Any,
    fill_value: Any,
    dtype: Any = None,
    order: str = "K",
    subok: bool = True,
    shape: Any = None,
) -> Any:
    """Of a sparse tensor, one with that fill and no entries."""
    sizes = a.shape if shape is None else _reshaping.as_shape(shape)
    dtype = a.dtype if dtype is None else dtype
    if not sizes or not _graph.has_sparse_source(a._data):
        return np.full(sizes, fill_value, dtype)
    format = a.format if isinstance(a, Tensor) and sizes == a.shape else None
    nowhere, fill = np.empty((len(sizes), 0), int), np.full((), fill_value, dtype).item()
    return _creation.from_coords(nowhere, np.empty(0, dtype), sizes, format, fill)


def _filled_like(fill: int) -> Callable[..., Any]:
    return lambda a, *args, **kwargs: _full_like(a, fill, *args, **kwargs)


def _isclose(
    a: Any, b: Any, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False
) -> Any:
    close = (a == b) | ((abs(np.subtract(a, b * 1.0)) <= atol + rtol * abs(b)) & np.isfinite(b))
    return close | (np.isnan(a) & np.isnan(b)) if equal_nan else close


def _nan_total(total: Callable[..., Any]) -> Callable[..., Any]:
    return lambda a, axis=None, dtype=None, out=None, keepdims=False: into(
        out, total(a._data, axis, dtype, keepdims), "unsafe"
    )


def _nan_extreme(ufunc: np.ufunc) -> Callable[..., Any]:
    return lambda a, axis=None, out=None, keepdims=False: into(
        out, _statistics.nan_extreme(ufunc, a._data, axis, keepdims), "unsafe"
    )


def _nan_to_num(
    x: Any, copy: bool = True, nan: float = 0.0, posinf: Any = None, neginf: Any = None
) -> Any:
    dtype = x.dtype
    if not copy:
        if not isinstance(x, Tensor):
            raise TypeError("nan_to_num takes no copy=False under jit")
        np.nan_to_num(x._data.arrays()[-1], False, nan, posinf, neginf)
        x._data = x._data.with_fill(np.asarray(np.nan_to_num(x.fill, True, nan, posinf, neginf)))
        return x
    if dtype.kind not in "fc":
        return x.copy()
    most = float(np.finfo(dtype).max)
    numbers = nan, most if posinf is None else posinf, -most if neginf is None else neginf
    mended = "where(isnan(#), {1}, where(# == inf, {2}, where(# == -inf, {3}, #)))"
    right = mended.replace("#", "{0}")
    if dtype.kind == "c":
        right = f"{mended.replace('#', 'real({0})')} + 1j * {mended.replace('#', 'imag({0})')}"
    return wrap(_computing.pointwise(right, dtype, x._data, *map(float, numbers)))


def _unique(
    ar: Any,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: int | None = None,
    *,
    equal_nan: bool = True,
    sorted: bool = True,
) -> Any:
    if axis is not None and (normalize_axis_index(axis, ar.ndim) or ar.ndim > 1):
        raise ValueError("np.unique finds a tensor's distinct elements, and takes no axis")
    found = _listing.unique(ar._data, return_index, return_inverse, return_counts, equal_nan)
    return tuple(map(wrap, found)) if len(found) > 1 else wrap(found[0])


def _vstack(tup: Any) -> Any:
    return _functions.concatenate([x if np.ndim(x) > 1 else np.reshape(x, (1, -1)) for x in tup])


ArrayMethods._numpy_functions |= {
    **{
        getattr(np, name): _method(name)
        for name in (
            *("all", "any", "astype", "count_nonzero", "diagonal", "max", "mean", "min"),
            *("nonzero", "prod", "squeeze", "std", "sum", "trace", "var"),
        )
    },
    **{
        getattr(np, name): getattr(_arranging, name)
        for name in (
            "block",
            "broadcast_to",
            "cumsum",
            "diag",
            "flip",
            "kron",
            "pad",
            "repeat",
            "roll",
            "tile",
        )
    },
    np.allclose: lambda *args, **kwargs: bool(_isclose(*args, **kwargs).all()),
    np.amax: _method("max"),
    np.amin: _method("min"),
    np.array_equal: lambda a1, a2: np.shape(a1) == np.shape(a2) and bool(np.equal(a1, a2).all()),
    np.argmax: _method("argmax"),
    np.argmin: _method("argmin"),
    np.argwhere: lambda a: wrap(_listing.argwhere(a._data)),
    np.around: _round,
    np.can_cast: lambda from_, to, casting="safe": np.can_cast(from_.dtype, to, casting),
    np.clip: _clip,
    np.concatenate: _functions.concatenate,
    np.copy: _method("copy"),
    np.dot: _dot,
    np.einsum: _einsum,
    np.empty_like: _filled_like(0),
    np.expand_dims: lambda a, axis: wrap(_reshaping.expand_dims(unwrap("a", a), axis)),
    np.full_like: _full_like,
    np.hstack: lambda tup: _functions.concatenate(tup, min(np.ndim(tup[0]) - 1, 1)),
    np.imag: lambda val: val.imag,
    np.isclose: _isclose,
    np.ix_: _ix,
    np.linalg.norm: lambda x, ord=None, axis=None, keepdims=False: wrap(
        _statistics.norm(x._data, ord, axis, keepdims)
    ),
    np.matrix_transpose: lambda x: x.mT,
    np.moveaxis: _moveaxis,
    np.nan_to_num: _nan_to_num,
    np.nanmax: _nan_extreme(np.maximum),
    np.nanmean: _nan_total(_statistics.nanmean),
    np.nanmin: _nan_extreme(np.minimum),
    np.nansum: _nan_total(_statistics.nansum),
    np.ndim: lambda a: a.ndim,
    np.ones_like: _filled_like(1),
    np.outer: lambda a, b: _functions.tensordot(np.ravel(a), np.ravel(b), 0),
    np.ravel: lambda a: a.reshape(-1),
    np.real: lambda val: val.real,
    np.reshape: lambda a, shape: a.reshape(shape),
    np.result_type: lambda *args: np.result_type(
        *(x.dtype if isinstance(x, ArrayMethods) else x for x in args)
    ),
    np.round: _round,
    np.shape: lambda a: a.shape,
    np.size: lambda a, axis=None: a.size if axis is None else a.shape[axis],
    np.stack: _functions.stack,
    np.swapaxes: _swapaxes,
    np.take: _take,
    np.tensordot: _functions.tensordot,
    np.transpose: _functions.transpose,
    np.tril: lambda m, k=0: wrap(_choosing.triangle(m._data, k, is_lower=True)),
    np.triu: lambda m, k=0: wrap(_choosing.triangle(m._data, k, is_lower=False)),
    np.unique: _unique,
    np.vstack: _vstack,
    np.where: _functions.where,
    np.zeros_like: _filled_like(0),
}
