"""One computation that every contestant is given, and the check of their answers."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from bench.tensor import Tensor


class BenchmarkError(Exception):
    """A contestant is missing, failed, or gave a wrong answer."""


@dataclass(frozen=True)
class Job:
    expression: str
    operands: dict[str, Tensor]
    """In the order in which the expression first names them."""
    result_format: str
    result_shape: tuple[int, ...]
    out: Tensor | None
    """Where every contestant writes a dense result."""
    reference: Callable[[], Tensor]
    """Computes the answer with SciPy and NumPy."""


def difference(actual: Tensor, expected: Tensor) -> str | None:
    """What is wrong with a result, if anything. A sparse one must be sorted."""
    if len(actual.fields) != len(expected.fields):
        return f"it has {len(actual.fields)} arrays, not {len(expected.fields)}"
    if actual.values.size != expected.values.size:
        return f"it has {actual.values.size} values, not {expected.values.size}"
    if not all(map(np.array_equal, actual.fields[:-1], expected.fields[:-1])):
        return "its positions or coordinates differ"
    # All terms are positive, so the order of a sum moves only the last digits.
    tolerance = 1e-4 if expected.values.dtype == np.float32 else 1e-10
    step = 1 << 16
    for start in range(0, expected.values.size, step):
        ours, theirs = actual.values[start : start + step], expected.values[start : start + step]
        close = np.abs(ours - theirs) <= tolerance * theirs
        if not close.all():
            first = int(close.argmin())
            return f"value {start + first} is {ours[first]}, not {theirs[first]}"
    return None
