"""The operators and methods that a tensor shares with its stand-in under `jit`."""

import math
from collections.abc import Callable, Collection, Iterator
from typing import Any, ClassVar

import numpy as np
from numpy.typing import DTypeLike

from tenuis import (
    _assigning,
    _choosing,
    _computing,
    _converting,
    _foreign,
    _graph,
    _indexing,
    _listing,
    _reshaping,
    _statistics,
    _steps,
)
from tenuis._computing import Axes
from tenuis._foreign import NUMBERS, Shape

_PLAIN_KEYS = frozenset({int, slice, np.ndarray})


def unwrap(name: str, operand: Any) -> Any:
    """Any operand as a handle, a plain NumPy array, a plain number or a graph node."""
    if isinstance(operand, ArrayMethods):
        return operand._data
    if type(operand) in NUMBERS or _foreign.is_plain_array(operand):
        return operand
    if _foreign.is_scipy(operand):
        return _foreign.from_scipy(name, operand).borrowed()
    return _foreign.dense_array(name, operand)


def unwrap_all(operands: Any) -> list[Any]:
    return [
        x._data if isinstance(x, ArrayMethods) else unwrap(f"operand {number}", x)
        for number, x in enumerate(operands)
    ]


def wrap(result: Any) -> Any:
    """A handle as a `Tensor`, a graph node as a `Traced`, and anything else as it is."""
    wrapper = ArrayMethods._wrappers.get(type(result))
    if wrapper is None:
        return result
    wrapped = object.__new__(wrapper)
    wrapped._data = _foreign.detached(result)
    return wrapped


def wrap_as_is(operand: Any) -> Any:
    """As `wrap`, but a borrowed view is not copied, so the result must not outlast the call."""
    wrapper = ArrayMethods._wrappers.get(type(operand))
    if wrapper is None:
        return operand
    wrapped = object.__new__(wrapper)
    wrapped._data = operand
    return wrapped


def _keys_of(key: Any) -> list[Any]:
    return [
        x
        if type(x) in _PLAIN_KEYS or not (isinstance(x, ArrayMethods) or _foreign.is_scipy(x))
        else unwrap("index", x)
        for x in (key if isinstance(key, tuple) else (key,))
    ]


def _is_operand(thing: object) -> bool:
    return isinstance(thing, ArrayMethods) or _foreign.is_array_like(thing)


def _unary(ufunc: np.ufunc) -> Callable[["ArrayMethods"], Any]:
    return lambda self: wrap(_computing.ufunc_call(ufunc, self._data))


def _binary(ufunc: np.ufunc, is_reflected: bool = False) -> Callable[["ArrayMethods", Any], Any]:
    def method(self: "ArrayMethods", other: Any) -> Any:
        if not _is_operand(other):
            return NotImplemented
        if is_reflected:
            return wrap(_computing.ufunc_call(ufunc, unwrap("left", other), self._data))
        return wrap(_computing.ufunc_call(ufunc, self._data, unwrap("right", other)))

    return method


def _both(ufunc: np.ufunc) -> tuple[Callable[["ArrayMethods", Any], Any], ...]:
    return _binary(ufunc), _binary(ufunc, is_reflected=True)


def _require_output(out: Any, operands: list[Any]) -> None:
    if out is not None and (not isinstance(out, np.ndarray) or _graph.is_traced(operands)):
        raise TypeError("'out' must be a NumPy array, and cannot be used under jit")


def into(out: Any, result: Any, casting: Any, may_broadcast: bool = False) -> Any:
    """The result as users get it: copied into NumPy's `out=`, or wrapped if that is None."""
    if out is None:
        return wrap(result)
    _require_output(out, [result])
    if out.ndim < len(result.shape) or not (may_broadcast or out.shape == result.shape):
        raise ValueError(f"'out' has shape {out.shape}, but the result has {result.shape}")
    np.copyto(out, _converting.to_numpy(result), casting)
    return out


def _reduce(
    ufunc: np.ufunc,
    x: Any,
    axis: Axes = 0,
    dtype: Any = None,
    out: Any = None,
    keepdims: bool = False,
) -> Any:
    _require_output(out, [x])
    if dtype is None and out is not None:
        dtype = _computing.reduction_type(ufunc, x, out.dtype)
    return into(out, _computing.reduce(ufunc, x, axis, dtype, keepdims), "unsafe")


def _call(
    ufunc: np.ufunc,
    operands: list[Any],
    out: Any,
    dtype: Any = None,
    signature: Any = None,
    casting: Any = "same_kind",
) -> Any:
    if dtype is not None:
        signature = (*[None] * ufunc.nin, np.dtype(dtype))
    result = _computing.ufunc_call(ufunc, *operands, rule=_steps.TypeRule(signature, casting))
    return into(out, result, casting, may_broadcast=ufunc is not np.matmul)


class ArrayMethods:
    """The base of `Tensor`, whose `_data` is a handle, and of `Traced`, whose `_data` is a node."""

    __slots__ = ("_data",)
    _data: Any

    _wrappers: ClassVar[dict[type, type["ArrayMethods"]]] = {}
    """The class that users see for each kind of `_data`."""
    _numpy_functions: ClassVar[dict[Callable[..., Any], Callable[..., Any]]] = {}
    """Ours for each of NumPy's functions. The module of this name fills it."""
    __array_priority__ = 11.0

    @property
    def shape(self) -> Shape:
        """The size of each dimension."""
        return self._data.shape  # type: ignore[no-any-return]

    @property
    def ndim(self) -> int:
        """The number of dimensions."""
        return len(self._data.shape)

    @property
    def size(self) -> int:
        """The number of elements, absent ones too."""
        return math.prod(self._data.shape)

    @property
    def dtype(self) -> np.dtype[Any]:
        """The element type."""
        return np.dtype(self._data.dtype)  # type: ignore[no-any-return]

    __neg__, __pos__ = _unary(np.negative), _unary(np.positive)
    __abs__, __invert__ = _unary(np.absolute), _unary(np.invert)
    __add__, __radd__ = _both(np.add)
    __sub__, __rsub__ = _both(np.subtract)
    __mul__, __rmul__ = _both(np.multiply)
    __truediv__, __rtruediv__ = _both(np.divide)
    __floordiv__, __rfloordiv__ = _both(np.floor_divide)
    __mod__, __rmod__ = _both(np.remainder)
    __pow__, __rpow__ = _both(np.power)
    __and__, __rand__ = _both(np.bitwise_and)
    __or__, __ror__ = _both(np.bitwise_or)
    __xor__, __rxor__ = _both(np.bitwise_xor)
    __matmul__, __rmatmul__ = _both(np.matmul)
    __lt__, __le__ = _binary(np.less), _binary(np.less_equal)
    __gt__, __ge__ = _binary(np.greater), _binary(np.greater_equal)
    __eq__, __ne__ = _binary(np.equal), _binary(np.not_equal)

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("a tensor of rank 0 has no length")
        return self.shape[0]

    def __iter__(self) -> Iterator[Any]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, key: Any) -> Any:
        """Takes integers, slices, `None`, `...`, arrays of integers and masks, as NumPy does.

        Part of a sparse tensor is a sparse copy. Only single elements are dense: `A[i, j]` is a
        scalar, and `A[rows, columns]` and `A[A > 2]` are NumPy vectors.
        """
        return wrap(_indexing.index(self._data, _keys_of(key)))

    def __setitem__(self, key: Any, value: Any) -> None:
        """Stored entries are written in place. If an absent one gets another value than the fill,
        the tensor gets new arrays, and whoever shared the old ones keeps them.
        """
        self._data = _assigning.assign(self._data, _keys_of(key), unwrap("value", value))

    def __array_ufunc__(
        self, ufunc: np.ufunc, method: str, *inputs: Any, out: Any = (None,), **options: Any
    ) -> Any:
        if not all(map(_is_operand, inputs)):
            return NotImplemented
        operands = unwrap_all(inputs)
        if method == "__call__" and not options and out[0] is None and _steps.has_ufunc(ufunc):
            return wrap(_computing.ufunc_call(ufunc, *operands))
        reduces = method == "reduce" and ufunc in _steps.REDUCTIONS
        if reduces and options.keys() <= {"axis", "dtype", "keepdims"}:
            return _reduce(ufunc, operands[0], out=out[0], **options)
        is_called = method == "__call__" and _steps.has_ufunc(ufunc)
        if is_called and options.keys() <= {"casting", "dtype", "signature"}:
            return _call(ufunc, operands, out[0], **options)
        return NotImplemented

    def __array_function__(
        self, function: Callable[..., Any], types: Collection[type], args: Any, kwargs: Any
    ) -> Any:
        ours = self._numpy_functions.get(function)
        if not all(issubclass(kind, _KNOWN_ARRAYS) for kind in types):
            return NotImplemented
        if ours is None:
            raise TypeError(
                f"no implementation found for '{function.__module__}.{function.__name__}' on a "
                "Tensor; pass its to_numpy(), or its to_scipy() to SciPy's function"
            )
        return ours(*args, **kwargs)

    def sum(
        self,
        axis: Axes = None,
        dtype: DTypeLike | None = None,
        out: Any = None,
        keepdims: bool = False,
    ) -> Any:
        """The sum over the axes, or over all of them. As in NumPy, integers widen."""
        return _reduce(np.add, self._data, axis, dtype, out, keepdims)

    def prod(
        self,
        axis: Axes = None,
        dtype: DTypeLike | None = None,
        out: Any = None,
        keepdims: bool = False,
    ) -> Any:
        """The product over the axes. Absent entries count, as in every reduction."""
        return _reduce(np.multiply, self._data, axis, dtype, out, keepdims)

    def mean(
        self,
        axis: Axes = None,
        dtype: DTypeLike | None = None,
        out: Any = None,
        keepdims: bool = False,
    ) -> Any:
        """The mean over the axes."""
        _require_output(out, [self._data])
        if dtype is None and out is not None and self.dtype.kind in "fc":
            dtype = np.result_type(self.dtype, out.dtype, np.float32)
        return into(out, _computing.mean(self._data, axis, dtype, keepdims), "unsafe")

    def var(
        self,
        axis: Axes = None,
        dtype: DTypeLike | None = None,
        out: Any = None,
        ddof: float = 0,
        keepdims: bool = False,
    ) -> Any:
        """The variance over the axes. It stays accurate however far the mean is from zero."""
        return into(out, _statistics.variance(self._data, axis, dtype, ddof, keepdims), "unsafe")

    def std(
        self,
        axis: Axes = None,
        dtype: DTypeLike | None = None,
        out: Any = None,
        ddof: float = 0,
        keepdims: bool = False,
    ) -> Any:
        """The square root of `var`."""
        variance = _statistics.variance(self._data, axis, dtype, ddof, keepdims)
        return into(out, _computing.ufunc_call(np.sqrt, variance), "unsafe")

    def min(self, axis: Axes = None, out: Any = None, keepdims: bool = False) -> Any:
        """The least element over the axes; NaN if any is."""
        return _reduce(np.minimum, self._data, axis, None, out, keepdims)

    def max(self, axis: Axes = None, out: Any = None, keepdims: bool = False) -> Any:
        """The greatest element over the axes; NaN if any is."""
        return _reduce(np.maximum, self._data, axis, None, out, keepdims)

    def argmin(self, axis: int | None = None, out: Any = None, *, keepdims: bool = False) -> Any:
        """The place of the least element, as for `argmax`."""
        return into(out, _choosing.place_of(np.minimum, self._data, axis, keepdims), "same_kind")

    def argmax(self, axis: int | None = None, out: Any = None, *, keepdims: bool = False) -> Any:
        """The place of the greatest element along the axis, or among all in row-major order.

        Absent entries count. The first of equals wins, and so does the first NaN.
        """
        return into(out, _choosing.place_of(np.maximum, self._data, axis, keepdims), "same_kind")

    def any(self, axis: Axes = None, out: Any = None, keepdims: bool = False) -> Any:
        """Whether any element over the axes is true."""
        return _reduce(np.logical_or, self._data, axis, None, out, keepdims)

    def all(self, axis: Axes = None, out: Any = None, keepdims: bool = False) -> Any:
        """Whether every element over the axes is true."""
        return _reduce(np.logical_and, self._data, axis, None, out, keepdims)

    def count_nonzero(self, axis: Axes = None, *, keepdims: bool = False) -> Any:
        """How many elements over the axes are not zero. `nnz` counts the stored entries instead."""
        return wrap(_statistics.count_nonzero(self._data, axis, keepdims))

    def nonzero(self) -> tuple[Any, ...]:
        """For each axis, the coordinates of the elements that are not zero, in row-major order."""
        return tuple(map(wrap, _listing.nonzero(self._data)))

    def diagonal(self, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Any:
        """A copy of the diagonal so far above the main one. That of a matrix is a NumPy vector."""
        return wrap(_choosing.diagonal(self._data, offset, axis1, axis2))

    def trace(
        self,
        offset: int = 0,
        axis1: int = 0,
        axis2: int = 1,
        dtype: DTypeLike | None = None,
        out: Any = None,
    ) -> Any:
        """The sum of that diagonal."""
        return self.diagonal(offset, axis1, axis2).sum(-1, dtype, out)

    def clip(self, min: Any = None, max: Any = None) -> Any:
        """With the elements, absent ones too, moved into that range."""
        return self._numpy_functions[np.clip](self, min, max)

    def round(self, decimals: int = 0) -> Any:
        """With the elements rounded to so many decimals, halves to the even one."""
        return self._numpy_functions[np.round](self, decimals)

    def dot(self, other: Any) -> Any:
        """NumPy's `dot`, which for matrices and vectors is `self @ other`."""
        return self._numpy_functions[np.dot](self, other)

    def toarray(self) -> Any:
        """Every element, absent ones too, in a new NumPy array."""
        return wrap(_converting.dense_copy(self._data))

    @property
    def mT(self) -> Any:
        """A view with the last two dimensions swapped."""
        if (rank := self.ndim) < 2:
            raise ValueError(f"mT needs two dimensions, but the tensor has {rank}")
        return wrap(_reshaping.rearrange(self._data, (*range(rank - 2), rank - 1, rank - 2)))

    @property
    def T(self) -> Any:
        """A view with the dimensions reversed: that of a CSR matrix is a CSC matrix."""
        return wrap(_reshaping.transpose(self._data, None))

    def transpose(self, *axes: Any) -> Any:
        """A view with the dimensions in this order, or reversed."""
        order = axes[0] if len(axes) == 1 and not np.isscalar(axes[0]) else axes or None
        return wrap(_reshaping.transpose(self._data, order))

    def reshape(self, *shape: Any) -> Any:
        """The same elements, in row-major order, under another shape. One size may be -1."""
        return wrap(_reshaping.reshape(self._data, shape[0] if len(shape) == 1 else shape))

    def squeeze(self, axis: Axes = None) -> Any:
        """Without these axes of size 1, or without all such."""
        return wrap(_reshaping.squeeze(self._data, axis))

    def astype(self, dtype: DTypeLike, copy: bool = True) -> Any:
        """With the values and the fill cast as NumPy casts."""
        if not copy and self.dtype == dtype:
            return self
        return wrap(_computing.cast(self._data, dtype))

    def conj(self) -> Any:
        """The complex conjugate."""
        return np.conjugate(self) if self.dtype.kind == "c" else self

    @property
    def real(self) -> Any:
        """The real part."""
        if self.dtype.kind != "c":
            return self
        return wrap(_computing.function_call("real", self.dtype.type().real.dtype, self._data))

    @property
    def imag(self) -> Any:
        """The imaginary part."""
        return wrap(_computing.function_call("imag", self.dtype.type().real.dtype, self._data))


_KNOWN_ARRAYS = (ArrayMethods, np.ndarray)
