"""The operators and methods that a tensor shares with its stand-in under `jit`."""

import math
from collections.abc import Callable, Collection, Iterator
from typing import Any, ClassVar

import numpy as np
from numpy.typing import DTypeLike

from tenuis import _computing, _foreign, _indexing, _restructuring, _steps
from tenuis._computing import Axes
from tenuis._foreign import NUMBERS, Shape

_REDUCTIONS = {
    np.add: "sum",
    np.multiply: "prod",
    np.minimum: "min",
    np.maximum: "max",
    np.logical_or: "any",
    np.logical_and: "all",
}


def unwrap(name: str, operand: Any) -> Any:
    """Any operand as a handle, a plain NumPy array, a plain number or a graph node."""
    if isinstance(operand, ArrayMethods):
        return operand._data
    if type(operand) in NUMBERS:
        return operand
    if _foreign.is_scipy(operand):
        return _foreign.from_scipy(name, operand)
    return _foreign.dense_array(name, operand)


def unwrap_all(operands: Any) -> list[Any]:
    return [unwrap(f"operand {number}", operand) for number, operand in enumerate(operands)]


def wrap(result: Any) -> Any:
    face = ArrayMethods._faces.get(type(result))
    if face is None:
        return result
    wrapped = object.__new__(face)
    wrapped._data = result
    return wrapped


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


def _into(out: Any, result: Any) -> Any:
    """NumPy's `out=`, which may be None."""
    if out is None:
        return wrap(result)
    if not isinstance(out, np.ndarray) or _computing.is_traced([result]):
        raise TypeError("'out' must be a NumPy array, and cannot be used under jit")
    np.copyto(out, _restructuring.to_numpy(result))
    return out


class ArrayMethods:
    __slots__ = ("_data",)
    _data: Any

    _faces: ClassVar[dict[type, type["ArrayMethods"]]] = {}
    """The class that users see for each kind of `_data`."""
    _numpy_functions: ClassVar[dict[Callable[..., Any], Callable[..., Any]]] = {}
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
        """Takes integers, slices, `None`, `...` and at most one array of integers or booleans."""
        return wrap(_indexing.index(self._data, key))

    def __array_ufunc__(
        self, ufunc: np.ufunc, method: str, *inputs: Any, out: Any = (None,), **options: Any
    ) -> Any:
        if not all(map(_is_operand, inputs)):
            return NotImplemented
        operands, dtype = unwrap_all(inputs), options.pop("dtype", None)
        if method == "reduce" and ufunc in _REDUCTIONS and options.keys() <= {"axis", "keepdims"}:
            axis, keepdims = options.get("axis", 0), options.get("keepdims", False)
            result = _computing.reduce(_REDUCTIONS[ufunc], operands[0], axis, dtype, keepdims)
        elif (
            method == "__call__" and not options and (_steps.has_ufunc(ufunc) or ufunc is np.matmul)
        ):
            if dtype is not None:
                operands = [_computing.cast(operand, dtype) for operand in operands]
            result = _computing.ufunc_call(ufunc, *operands)
        else:
            return NotImplemented
        return _into(out[0], result)

    def __array_function__(
        self, function: Callable[..., Any], types: Collection[type], args: Any, kwargs: Any
    ) -> Any:
        ours = self._numpy_functions.get(function)
        if ours is None or not all(issubclass(kind, ArrayMethods | np.ndarray) for kind in types):
            return NotImplemented
        return ours(*args, **kwargs)

    def sum(
        self,
        axis: Axes = None,
        dtype: DTypeLike | None = None,
        out: Any = None,
        keepdims: bool = False,
    ) -> Any:
        """The sum over the axes, or over all of them. As in NumPy, integers widen."""
        return _into(out, _computing.reduce("sum", self._data, axis, dtype, keepdims))

    def prod(
        self,
        axis: Axes = None,
        dtype: DTypeLike | None = None,
        out: Any = None,
        keepdims: bool = False,
    ) -> Any:
        """The product over the axes. Absent entries count, as in every reduction."""
        return _into(out, _computing.reduce("prod", self._data, axis, dtype, keepdims))

    def mean(
        self,
        axis: Axes = None,
        dtype: DTypeLike | None = None,
        out: Any = None,
        keepdims: bool = False,
    ) -> Any:
        """The mean over the axes."""
        return _into(out, _computing.mean(self._data, axis, dtype, keepdims))

    def min(self, axis: Axes = None, out: Any = None, keepdims: bool = False) -> Any:
        """The least element over the axes; NaN if any is."""
        return _into(out, _computing.reduce("min", self._data, axis, None, keepdims))

    def max(self, axis: Axes = None, out: Any = None, keepdims: bool = False) -> Any:
        """The greatest element over the axes; NaN if any is."""
        return _into(out, _computing.reduce("max", self._data, axis, None, keepdims))

    def any(self, axis: Axes = None, out: Any = None, keepdims: bool = False) -> Any:
        """Whether any element over the axes is true."""
        return _into(out, _computing.reduce("any", self._data, axis, None, keepdims))

    def all(self, axis: Axes = None, out: Any = None, keepdims: bool = False) -> Any:
        """Whether every element over the axes is true."""
        return _into(out, _computing.reduce("all", self._data, axis, None, keepdims))

    @property
    def T(self) -> Any:
        """A view with the dimensions reversed: that of a CSR matrix is a CSC matrix."""
        return wrap(_restructuring.transpose(self._data, None))

    def transpose(self, *axes: Any) -> Any:
        """A view with the dimensions in this order, or reversed."""
        order = axes[0] if len(axes) == 1 and not np.isscalar(axes[0]) else axes or None
        return wrap(_restructuring.transpose(self._data, order))

    def reshape(self, *shape: Any) -> Any:
        """The same elements, in row-major order, under another shape. One size may be -1."""
        return wrap(_restructuring.reshape(self._data, shape[0] if len(shape) == 1 else shape))

    def squeeze(self, axis: Axes = None) -> Any:
        """Without these axes of size 1, or without all such."""
        return wrap(_restructuring.squeeze(self._data, axis))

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
