"""NumPy's functions that take a tensor. Any other raises TypeError, and nothing turns dense."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from tenuis import _computing, _functions, _restructuring
from tenuis._array import ArrayMethods, unwrap, wrap


def _method(name: str) -> Callable[..., Any]:
    return lambda a, *args, **kwargs: getattr(a, name)(*args, **kwargs)


def _einsum(
    subscripts: str, *operands: Any, optimize: Any = False, dtype: Any = None, out: Any = None
) -> Any:
    if dtype is not None:
        operands = tuple(
            x if np.result_type(x) == dtype else wrap(_computing.cast(unwrap("operand", x), dtype))
            for x in operands
        )
    return _functions.einsum(subscripts, *operands, out=out)


def _take(a: Any, indices: Any, axis: int | None = None) -> Any:
    if axis is None:
        return a.reshape(-1)[indices]
    return a[*[slice(None)] * normalize_axis_index(axis, a.ndim), indices]


def _dot(a: Any, b: Any) -> Any:
    if np.ndim(a) == 0 or np.ndim(b) == 0:
        return _functions.tensordot(a, b, 0)
    return _functions.tensordot(a, b, (-1, max(np.ndim(b) - 2, 0)))


def _moveaxis(a: Any, source: Any, destination: Any) -> Any:
    sources = normalize_axis_tuple(source, a.ndim)
    moved = dict(zip(normalize_axis_tuple(destination, a.ndim), sources, strict=True))
    others = (axis for axis in range(a.ndim) if axis not in sources)
    return a.transpose([moved[at] if at in moved else next(others) for at in range(a.ndim)])


def _swapaxes(a: Any, axis1: int, axis2: int) -> Any:
    first, second = (normalize_axis_index(axis, a.ndim) for axis in (axis1, axis2))
    return a.transpose([{first: second, second: first}.get(at, at) for at in range(a.ndim)])


def _clip(a: Any, a_min: Any = None, a_max: Any = None, *, min: Any = None, max: Any = None) -> Any:
    for ufunc, bounds in ((np.maximum, (a_min, min)), (np.minimum, (a_max, max))):
        for bound in bounds:
            a = a if bound is None else ufunc(a, bound)
    return a


def _round(a: Any, decimals: int = 0) -> Any:
    if decimals == 0:
        return wrap(_computing.function_call("round", a.dtype, unwrap("a", a)))
    if a.dtype.kind != "f":
        raise TypeError(f"a tensor of {a.dtype} can be rounded to 0 decimals only")
    return np.rint(a * 10.0**decimals) / 10.0**decimals


def _isclose(
    a: Any, b: Any, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False
) -> Any:
    close = (a == b) | ((abs(np.subtract(a, b * 1.0)) <= atol + rtol * abs(b)) & np.isfinite(b))
    return close | (np.isnan(a) & np.isnan(b)) if equal_nan else close


def _vstack(tup: Any) -> Any:
    return _functions.concatenate([x if np.ndim(x) > 1 else np.reshape(x, (1, -1)) for x in tup])


ArrayMethods._numpy_functions |= {
    **{
        getattr(np, name): _method(name)
        for name in ("all", "any", "astype", "max", "mean", "min", "prod", "squeeze", "sum")
    },
    np.allclose: lambda *args, **kwargs: bool(_isclose(*args, **kwargs).all()),
    np.amax: _method("max"),
    np.amin: _method("min"),
    np.array_equal: lambda a1, a2: np.shape(a1) == np.shape(a2) and bool(np.equal(a1, a2).all()),
    np.around: _round,
    np.clip: _clip,
    np.concatenate: _functions.concatenate,
    np.copy: _method("copy"),
    np.count_nonzero: lambda a, axis=None, keepdims=False: (a != 0).sum(axis, keepdims=keepdims),
    np.dot: _dot,
    np.einsum: _einsum,
    np.expand_dims: lambda a, axis: wrap(_restructuring.expand_dims(unwrap("a", a), axis)),
    np.hstack: lambda tup: _functions.concatenate(tup, min(np.ndim(tup[0]) - 1, 1)),
    np.imag: lambda val: val.imag,
    np.isclose: _isclose,
    np.moveaxis: _moveaxis,
    np.ndim: lambda a: a.ndim,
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
    np.vstack: _vstack,
    np.where: _functions.where,
}
