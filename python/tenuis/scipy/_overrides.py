"""The methods of SciPy that Tenuis takes over. No other file knows a private name of SciPy's.

Each asks `_operations`, which gives None where SciPy is to do the work. The test of the size comes
first and stands in each method, since one more call would show on a small matrix.
"""

from typing import TYPE_CHECKING, Any

import scipy.sparse

from tenuis._tensor import Tensor
from tenuis.scipy import _operations, _routing

PRIVATE_NAMES = (
    # SciPy calls these once it has checked the operands of an operator.
    *("_binopt", "_matmul_multivector", "_matmul_sparse", "_matmul_vector"),
    # The classes of transposes and conversions.
    *("_csc_container", "_csr_container"),
)

_Base: Any = Any if TYPE_CHECKING else object
"""A type checker cannot know the attributes that SciPy's class will bring."""


def _reduction(name: str) -> Any:
    """`sum` or `mean`."""
    inherited = getattr(scipy.sparse.csr_array, name)

    def method(self: Any, axis: Any = None, dtype: Any = None, out: Any = None) -> Any:
        if len(self.indices) >= _routing.least_entries and dtype is None and out is None:
            result = _operations.reduced(name, self, axis)
            if result is not None:
                return result
        return inherited(self, axis, dtype, out)

    method.__name__, method.__doc__ = name, inherited.__doc__
    return method


def _extreme(name: str) -> Any:
    """`max`, `argmax` or their opposite."""
    inherited = getattr(scipy.sparse.csr_array, name)

    def method(self: Any, axis: Any = None, out: Any = None, *, explicit: bool = False) -> Any:
        if len(self.indices) >= _routing.least_entries and out is None and not explicit:
            result = _operations.reduced(name, self, axis)
            if result is not None:
                return result
        return inherited(self, axis, out, explicit=explicit)

    method.__name__, method.__doc__ = name, inherited.__doc__
    return method


class Compiled(_Base):  # type: ignore[misc]
    """Stands before SciPy's class among the bases of each of ours. It adds no public name."""

    def __init__(self, arg1: Any, *args: Any, **options: Any) -> None:
        if type(arg1) is Tensor:  # Its index arrays are read-only.
            arg1 = arg1.to_scipy(copy=True)
        _initialise(self, arg1, *args, **options)

    def _matmul_vector(self, other: Any) -> Any:
        if len(self.indices) >= _routing.least_entries:
            result = _operations.times_dense(self, other)
            if result is not None:
                return result
        return _times_vector(self, other)

    def _matmul_multivector(self, other: Any) -> Any:
        if len(self.indices) >= _routing.least_entries:
            result = _operations.times_dense(self, other)
            if result is not None:
                return result
        return _times_vectors(self, other)

    def _matmul_sparse(self, other: Any) -> Any:
        if len(self.indices) >= _routing.least_entries and self.ndim == other.ndim == 2:
            other = self._converted(other)
            if (result := _operations.times_sparse(self, other)) is not None:
                return result
        return super()._matmul_sparse(other)

    def _binopt(self, other: Any, op: str) -> Any:
        if len(self.indices) >= _routing.least_entries and self.ndim == other.ndim == 2:
            other = self._converted(other)
            if (result := _operations.elementwise(op.strip("_"), self, other)) is not None:
                return result
        return super()._binopt(other, op)

    def _converted(self, other: Any) -> Any:
        ours = {"csr": self._csr_container, "csc": self._csc_container}.get(other.format)
        return type(self)(ours(other) if ours else other)

    def __getitem__(self, key: Any) -> Any:
        if len(self.indices) >= _routing.least_entries:
            result = _operations.sliced_across(self, key)
            if result is not None:
                return result
        return super().__getitem__(key)

    def tocsr(self, copy: bool = False) -> Any:
        if self.format != "csr" and len(self.indices) >= _routing.least_entries:
            result = _operations.converted(self, self._csr_container)
            if result is not None:
                return result
        return super().tocsr(copy)

    def tocsc(self, copy: bool = False) -> Any:
        if self.format != "csc" and len(self.indices) >= _routing.least_entries:
            result = _operations.converted(self, self._csc_container)
            if result is not None:
                return result
        return super().tocsc(copy)

    sum, mean = map(_reduction, ("sum", "mean"))
    max, min, argmax, argmin = map(_extreme, ("max", "min", "argmax", "argmin"))


def pair(by_rows: Any, by_columns: Any) -> None:
    """Makes the transposes and conversions of each of the two classes give the other."""
    for own in by_rows, by_columns:
        own._csr_container, own._csc_container = by_rows, by_columns
        # SciPy's test of a class is slow the first time.
        scipy.sparse.issparse(own((1, 1)))


# Unlike `super`, these take no time to find.
_initialise = scipy.sparse.csr_array.__init__
_times_vector = scipy.sparse.csr_array._matmul_vector
_times_vectors = scipy.sparse.csr_array._matmul_multivector
