"""SciPy's operations as statements. Each gives SciPy's result, or None if SciPy is to compute it.

The times are SciPy's, in nanoseconds for each entry or term, and need only be rough.
"""

from typing import Any

import numpy as np
import scipy.sparse

from tenuis import _indexing, _steps
from tenuis._core import Handle, Kernel
from tenuis._foreign import dense_array
from tenuis.scipy._routing import can_read, repays_compiling
from tenuis.scipy._sharing import has_wide_indices, in_any_order, in_order, matrix_of

_ELEMENTWISE = {
    **{"plus": "add", "minus": "subtract", "elmul": "multiply"},
    **{"maximum": "maximum", "minimum": "minimum"},
    **{"ne": "not_equal", "lt": "less", "gt": "greater"},
}
_COMPARISONS = ("ne", "lt", "gt")
_REDUCTION_TIMES = {"sum": 1, "mean": 3, "max": 4, "min": 4, "argmax": 100, "argmin": 100}


@_steps.cached
def _kernel(statement: str, format: str = "", is_wide: bool = False) -> Kernel:
    return _steps.kernel_for(statement, format + ", posWidth = 64, crdWidth = 64" * is_wide)


def _as_factor(matrix: Any, dtype: np.dtype[Any]) -> Handle | None:
    """A product sorts its operands unless it can take their entries one by one."""
    own = matrix.dtype
    needs_no_order = own.kind != "b" and (own == dtype or (dtype.kind == "f" and own.char in "fl"))
    return in_any_order(matrix) if needs_no_order else in_order(matrix)


def _without_zeros(matrix: Any) -> Any:
    if not matrix.data.all():
        matrix.eliminate_zeros()
    return matrix


def times_dense(matrix: Any, other: Any) -> Any:
    if not (type(other) is np.ndarray and can_read(other) and can_read(matrix)):
        return None
    view = _as_factor(matrix, np.result_type(matrix.dtype, other.dtype))
    is_vector = other.ndim == 1
    statement = "y[i] = A[i,j] * x[j]" if is_vector else "y[i,k] = A[i,j] * x[j,k]"
    time = len(matrix.indices) * (1 if is_vector else 1 + other.shape[1] / 2)
    if view is None or not repays_compiling(statement, time, matrix, other):
        return None
    return np.ascontiguousarray(_kernel(statement).run({"A": view, "x": other}, dense_array))


def times_sparse(left: Any, right: Any) -> Any:
    if not (can_read(left) and can_read(right)):
        return None
    time = 8 * len(left.indices) * len(right.indices) / right.shape[0]
    if time < len(left.indices) + len(right.indices):  # Checking them would take longer.
        return None
    dtype = np.result_type(left.dtype, right.dtype)
    views = {"A": _as_factor(left, dtype), "B": _as_factor(right, dtype)}
    statement = "C[i,k] = A[i,j] * B[j,k]"
    if not (all(views.values()) and repays_compiling(statement, time, left, right)):
        return None
    is_wide = has_wide_indices(left, right)
    result = _kernel(statement, left.format, is_wide).run(views, dense_array)
    return _without_zeros(matrix_of(result, type(left), is_wide))


def _is_finite(matrix: Any) -> bool:
    return matrix.dtype.kind not in "fc" or bool(np.isfinite(matrix.data).all())


def elementwise(name: str, left: Any, right: Any) -> Any:
    """The name is SciPy's, and both have one format."""
    if not (name in _ELEMENTWISE and can_read(left) and can_read(right)):
        return None
    dtype = np.result_type(left.dtype, right.dtype)
    lacks_it = dtype.kind == "c" and name not in ("plus", "minus", "elmul", "ne")
    time = 5 * (len(left.indices) + len(right.indices))
    if lacks_it or left.shape != right.shape or (dtype.kind, name) == ("b", "minus"):
        return None
    if not repays_compiling(name, time, left, right):
        return None
    views = {"A": in_order(left), "B": in_order(right)}
    # In SciPy an infinity times an absent zero is NaN, and a NaN may lose against a number.
    minds_specials = name in ("elmul", "maximum", "minimum")
    if not all(views.values()) or (minds_specials and not all(map(_is_finite, (left, right)))):
        return None
    a, b = (_steps.cast_text(f"{x}[i,j]", y.dtype, dtype) for x, y in (("A", left), ("B", right)))
    value = f"{_ELEMENTWISE[name]}({a}, {b})"
    if name in _COMPARISONS or name in ("minus", "maximum", "minimum"):  # Zeros are likely.
        value = f"keep({value} != 0, {value})"
    is_wide = has_wide_indices(left, right)
    result = _kernel(f"C[i,j] = {value}", left.format, is_wide).run(views, dense_array)
    return _without_zeros(matrix_of(result, type(left), is_wide))


def reduced(name: str, matrix: Any, axis: Any) -> Any:
    adds = name in ("sum", "mean")
    if type(axis) is not int or not -2 <= axis < 2 or not can_read(matrix):
        return None
    kept, gone = "ij" if axis % 2 else "ji"
    statement = f"y[{kept}] = {'sum' if adds else name}({gone}: A[i,j])"
    time = _REDUCTION_TIMES[name] * len(matrix.indices)
    if matrix.dtype.kind not in ("fc" if adds else "iuf"):
        return None
    if not repays_compiling(statement, time, matrix):
        return None
    view = in_any_order(matrix) if adds else in_order(matrix)
    # SciPy takes the place of a NaN only from a full row.
    if view is None or (name.startswith("arg") and not _is_finite(matrix)):
        return None
    vector = _kernel(statement).run({"A": view}, dense_array)
    if name == "mean":
        vector /= matrix.shape[axis]
    is_array, is_sparse = isinstance(matrix, scipy.sparse.sparray), name in ("max", "min")
    if is_array:
        return scipy.sparse.coo_array(vector) if is_sparse else vector
    vector = np.expand_dims(vector, axis)
    return scipy.sparse.coo_matrix(vector) if is_sparse else vector.view(np.matrix)


def sliced_across(matrix: Any, key: Any) -> Any:
    """Some columns of a CSR matrix, or rows of a CSC one. The other way SciPy only copies runs."""
    if type(key) is not tuple:
        key = key, slice(None)
    if len(key) != 2 or not can_read(matrix):
        return None
    whole, chosen = key if matrix.format == "csr" else key[::-1]
    if type(whole) is not slice or whole != slice(None):
        return None
    if type(chosen) is slice:
        parts = chosen.start, chosen.stop, chosen.step
        if not all(x is None or type(x) is int for x in parts) or chosen.step == 0:
            return None
        size = matrix.shape[matrix.format == "csr"]
        if len(range(*chosen.indices(size))) in (0, size):
            return None
        kind = f"step {chosen.step}"
    elif type(chosen) is np.ndarray and chosen.ndim == 1 and chosen.any():
        kind = "list"
    else:
        return None
    if not repays_compiling(kind, 4 * len(matrix.indices), matrix):
        return None
    if (view := in_order(matrix)) is None:
        return None
    try:
        part = _indexing.index(view, key)
    except IndexError:  # SciPy has its own words.
        return None
    return matrix_of(part, type(matrix), has_wide_indices(matrix))


def converted(matrix: Any, container: Any) -> Any:
    """CSR as CSC, or the other way round."""
    if not (can_read(matrix) and repays_compiling("convert", 8 * len(matrix.indices), matrix)):
        return None
    if (view := in_order(matrix)) is None:
        return None
    format, is_wide = "csc" if matrix.format == "csr" else "csr", has_wide_indices(matrix)
    copy = _kernel("B[i,j] = A[i,j]", format, is_wide).run({"A": view}, dense_array)
    result = matrix_of(copy, container, is_wide)
    result.has_sorted_indices = True
    return result
