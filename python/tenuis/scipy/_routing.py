"""Whether Tenuis or SciPy does an operation."""

from collections.abc import Hashable
from typing import Any

import numpy as np

from tenuis import _repaying

least_entries = 20_000
"""With fewer, SciPy is done before a kernel has started."""

_VALUE_TYPES = frozenset(map(np.dtype, "?bBhHiIlLqQfdFD"))
_INDEX_TYPES = frozenset(map(np.dtype, "ilq"))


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
    """The time is that which SciPy would take."""
    return _repaying.repays_compiling((operation, *map(_kind_of, operands)), nanoseconds)
