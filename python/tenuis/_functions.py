"""Functions of several tensors. Operands are as for `evaluate`, and results as NumPy's."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from tenuis import _computing, _graph, _kernel, _restructuring, _steps
from tenuis._array import unwrap_all, wrap
from tenuis._foreign import NUMBERS


def arrays_of(operands: Iterable[Any]) -> list[Any]:
    return [np.asarray(x) if type(x) in NUMBERS else x for x in unwrap_all(operands)]


def einsum(
    subscripts: str,
    /,
    *operands: Any,
    format: str | None = None,
    out: Any = None,
    distribute: bool = True,
) -> Any:
    """NumPy's `einsum`, as in `einsum("ijk,jr,kr->ir", X, U, V)`, in the cheapest order found.

    `format`, `out` and `distribute` are as for `evaluate`. Only under `jit` can an operand be a sum
    that the product is distributed over.
    """
    if not isinstance(subscripts, str) or not isinstance(format, str | None):
        raise TypeError("einsum's subscripts and format must be strings")
    step, inputs = _computing.einsum_step(subscripts, unwrap_all(operands))
    if format is None and out is None:
        if distribute:
            return wrap(_computing.apply(step, inputs))
        with _graph.distributing(False):
            return wrap(_computing.apply(step, inputs))
    if _computing.is_traced(inputs):
        raise TypeError("einsum takes neither format nor out under jit")
    kernel = _steps.kernel_for(step.text, format) if format else step.kernel
    return _kernel.run(kernel, _computing.named(step, inputs), out)


def tensordot(a: Any, b: Any, axes: int | Sequence[int | Sequence[int]] = 2) -> Any:
    """The sum of products over the last `axes` axes of a and the first of b, or over two lists."""
    left, right = unwrap_all((a, b))
    return wrap(_computing.tensordot(left, right, axes))


def where(condition: Any, x: Any, y: Any) -> Any:
    """Elements of x where the condition holds, and of y elsewhere."""
    return wrap(_computing.where(*unwrap_all((condition, x, y))))


def transpose(a: Any, axes: Sequence[int] | None = None) -> Any:
    """A view with the dimensions in this order, or reversed."""
    return wrap(_restructuring.transpose(arrays_of([a])[0], axes))


def concatenate(arrays: Iterable[Any], axis: int | None = 0) -> Any:
    """Joins tensors along an axis. It is sparse if any is, and the sparse ones share one fill."""
    return wrap(_restructuring.concatenate(arrays_of(arrays), axis))


def stack(arrays: Iterable[Any], axis: int = 0) -> Any:
    """Joins tensors of one shape along a new axis."""
    return wrap(_restructuring.stack(arrays_of(arrays), axis))
