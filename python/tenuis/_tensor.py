"""`Tensor`: what it adds to the array methods is its storage."""

import base64
import html
import sys
from typing import TYPE_CHECKING, Any

import numpy as np

from tenuis import _converting, _core, _foreign, _hints, _inside_scipy
from tenuis._array import ArrayMethods, unwrap, wrap
from tenuis._core import Handle
from tenuis._foreign import Array, Shape

# By the ranks of the operands. Solvers spend their time here, so nothing is worked out per call.
_PRODUCTS = {
    (2, 1): _core.compile("result[i] = left[i,j] * right[j]", "", {}, True),
    (2, 2): _core.compile("result[i,k] = left[i,j] * right[j,k]", "", {}, True),
}


class Tensor(ArrayMethods):
    """An array that stores some of its entries; every other one equals its `fill`.

    Make one with `asarray`, `from_coords`, `read`, `random` or `eye`. Operations follow NumPy, and
    give a `Tensor` where the result is sparse and a NumPy array or scalar where it is dense.
    """

    __slots__ = ("__weakref__",)
    _data: Handle

    def __init__(self) -> None:
        raise TypeError("make a Tensor with tenuis.asarray or tenuis.from_coords")

    @property
    def dtype(self) -> np.dtype[Any]:
        """The element type."""
        if (
            sys._getframe(1).f_code.co_qualname in _inside_scipy.ASKS_FOR_DTYPE
            and not self._data.is_dense
        ):
            _inside_scipy.check_use_as_operator()
        return self._data.dtype

    @property
    def nnz(self) -> int:
        """The number of stored entries, zeros and padding included."""
        return self._data.nnz

    @property
    def nbytes(self) -> int:
        """The memory of the values and index arrays."""
        return self._data.nbytes

    @property
    def format(self) -> str:
        """A name such as `csr` or `bsr(2,3)`, or else a level map."""
        return self._data.format

    @property
    def fill(self) -> Any:
        """The value of every absent entry, as a NumPy scalar."""
        return self._data.fill

    @property
    def coords(self) -> Array:
        """A new array of shape (ndim, nnz) with the coordinates of `values`."""
        return self._data.entries()[0]

    @property
    def values(self) -> Array:
        """A flat view of the stored values. It is writable unless the tensor's source is not."""
        stored = self._data.arrays()[-1]
        flat = stored.reshape(-1)
        # Of a dense tensor that is not row-major this is a copy, where writing would be lost.
        flat.flags.writeable &= stored.flags.c_contiguous
        return flat

    def to_numpy(self) -> Array:
        """Every element, absent ones too. A tensor whose format is dense gives a view."""
        return _converting.to_numpy(self._data)

    def to_scipy(self, copy: bool = False) -> Any:
        """A SciPy sparse array. CSR, CSC, BSR and COO are shared; others become CSR or COO.

        A vector becomes a one-dimensional COO array.

        Other tensors may share the index arrays, so they are read-only. Ask for a copy to use
        methods that change the pattern, such as `eliminate_zeros`.
        """
        return _foreign.to_scipy(self._data, copy)

    def asformat(self, format: str) -> "Tensor":
        """The tensor in another format, or itself if it has that one."""
        if self._data.is_in(format):
            return self
        return tensor_of(_converting.in_format(self._data, format))

    def prune(self) -> "Tensor":
        """A copy without the stored entries that equal the fill, as far as the format allows."""
        return tensor_of(_converting.pruned(self._data))

    def copy(self) -> "Tensor":
        """A copy that shares no memory."""
        return tensor_of(self._data.astype(self.dtype))

    def __matmul__(self, other: Any) -> Any:
        if type(other) is np.ndarray and (kernel := _PRODUCTS.get((self._data.ndim, other.ndim))):
            result = kernel.run({"left": self._data, "right": other}, unwrap)
            return result if type(result) is np.ndarray else wrap(result)
        return super().__matmul__(other)

    def matvec(self, x: Any) -> Any:
        """`self @ x`, for SciPy's solvers."""
        return self @ x

    def rmatvec(self, x: Any) -> Any:
        """`self.conj().T @ x`, for SciPy's solvers."""
        if self.dtype.kind != "c":
            return self.T @ x
        return np.conjugate(self.T @ np.conjugate(x))

    matmat, rmatmat = matvec, rmatvec

    if not TYPE_CHECKING:  # A type checker would take every name for an attribute.

        def __getattr__(self, name: str) -> Any:
            _hints.refuse("a Tensor", name, _hints.OF_TENSORS)

    def _only_element(self) -> Any:
        if self.size != 1:
            raise ValueError(
                f"a tensor of shape {self.shape} is not one number; for its truth, use any or all"
            )
        return self.to_numpy().item()

    def __bool__(self) -> bool:
        return bool(self._only_element())

    def __int__(self) -> int:
        return int(self._only_element())

    def __float__(self) -> float:
        return float(self._only_element())

    def __complex__(self) -> complex:
        return complex(self._only_element())

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        if not self._data.is_dense:
            if _inside_scipy.is_left_operand():
                return np.array(None)  # SciPy then leaves the operator to our reflected one.
            raise TypeError(
                "a sparse Tensor does not become dense unasked; use to_numpy(), or to_scipy() to "
                "hand it to SciPy"
            )
        return np.array(self.to_numpy(), dtype, copy=copy)

    def __copy__(self) -> "Tensor":
        return self.copy()

    def __reduce__(self) -> tuple[Any, ...]:
        data = self._data
        format = "dense" if data.is_in("dense") else data.exact_format
        *indices, values = data.arrays()
        stored = values if format == "dense" else np.ravel(values, "K")
        return Tensor._unpickle, ([*indices, stored], data.shape, format, data.fill)

    @staticmethod
    def _unpickle(arrays: list[Array], shape: Shape, format: str, fill: Any) -> "Tensor":
        """Saved pickles name this method and pass these arguments, so neither may change."""
        *indices, values = (_foreign.dense_array("pickle", array) for array in arrays)
        if format == "dense":
            handle = _core.dense(values)
        else:
            handle = _core.from_arrays(indices, values, shape, format)
        return tensor_of(handle.with_fill(np.asarray(fill)))

    def __sizeof__(self) -> int:
        return object.__sizeof__(self) + self.nbytes

    def __dask_tokenize__(self) -> Any:
        from dask.tokenize import normalize_token

        # Dask hashes memory as it lies, so only the strides tell a transposed view apart.
        data = self._data
        arrays = data.arrays()
        facts = data.shape, data.exact_format, arrays[-1].strides, data.fill
        return "tenuis.Tensor", normalize_token((arrays, facts))

    def __repr__(self) -> str:
        return (
            f"Tensor(shape={self.shape}, dtype={self.dtype}, format={self.format!r}, "
            f"nnz={self.nnz}, fill={self.fill})"
        )

    def __str__(self) -> str:
        # SciPy's constructors drop our error for their own, which quotes the tensor.
        return f"{self!r}; {_inside_scipy.REMEDY}" if _inside_scipy.is_caller() else repr(self)

    def _repr_html_(self) -> str:
        picture = base64.b64encode(self._data.png(258)).decode()
        return (
            f"<div><pre>{html.escape(repr(self))}</pre>"
            f'<img alt="where the entries are" src="data:image/png;base64,{picture}"></div>'
        )


ArrayMethods._wrappers[Handle] = Tensor


def tensor_of(handle: Handle) -> Tensor:
    tensor: Tensor = wrap(handle)
    return tensor
