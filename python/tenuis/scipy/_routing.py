"""Whether Tenuis or SciPy does an operation. It depends on the calls so far, and on no clock."""

from collections import defaultdict
from collections.abc import Hashable
from typing import Any

import numpy as np

least_entries = 20_000
"""With fewer, SciPy is done before a kernel has started."""
compile_nanoseconds = 50e6

_VALUE_TYPES = frozenset(map(np.dtype, "?bBhHiIlLqQfdFD"))
_INDEX_TYPES = frozenset(map(np.dtype, "ilq"))
_MOST_KINDS = 4096
_spent = defaultdict[Hashable, float](float)


def can_read(operand: Any) -> bool:
    """Callers may put anything in the place of a matrix's arrays."""
    if type(operand) is np.ndarray:
        return operand.dtype in _VALUE_TYPES and operand.size > 0
    arrays = getattr(operand, "indptr", None), getattr(operand, "indices", None), operand.data
    return (
        all(type(array) is np.ndarray and array.ndim == 1 for array in arrays)
        and operand.data.dtype in _VALUE_TYPES
        and operand.indices.dtype in _INDEX_TYPES
        and operand.indptr.dtype in _INDEX_TYPES
        and len(operand.shape) == 2
        and 0 not in operand.shape
    )


def _kind_of(operand: Any) -> Hashable:
    """Roughly what code is compiled for."""
    if type(operand) is np.ndarray:
        return operand.dtype, operand.shape[1:], operand.flags.c_contiguous
    size = len(operand.indices).bit_length() // 2
    return operand.format, operand.dtype, operand.indices.dtype, size


def repays_compiling(operation: str, nanoseconds: float, *operands: Any) -> bool:
    """Whether SciPy would have spent a compilation's time on such calls, with this one that takes
    it about so long. A short script thus compiles nothing, and a long one loses that time once.
    """
    if len(_spent) > _MOST_KINDS:
        _spent.clear()
    kind = operation, *map(_kind_of, operands)
    _spent[kind] += nanoseconds
    return _spent[kind] >= compile_nanoseconds
