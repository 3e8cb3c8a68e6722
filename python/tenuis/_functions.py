"""Functions of several tensors. Operands are as for `evaluate`, and results as NumPy's."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from tenuis import (
    _choosing,
    _computing,
    _graph,
    _joining,
    _kernel,
    _reshaping,
    _solving,
)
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
    if _graph.is_traced(inputs):
        raise TypeError("einsum takes neither format nor out under jit")
    kernel = step.kernel_giving(format) if format else step.kernel
    return _kernel.run(kernel, step.named(inputs), out)


def tensordot(a: Any, b: Any, axes: int | Sequence[int | Sequence[int]] = 2) -> Any:
    """The sum of products over the last `axes` axes of a and the first of b, or over two lists."""
    left, right = unwrap_all((a, b))
    return wrap(_computing.tensordot(left, right, axes))


def where(condition: Any, x: Any, y: Any) -> Any:
    """Elements of x where the condition holds, and of y elsewhere."""
    return wrap(_computing.where(*unwrap_all((condition, x, y))))


def keep(condition: Any, x: Any) -> Any:
    """The entries of x where the condition holds, as in `keep(A > 0.5, A)`. The rest are absent.

    The two broadcast together. The result has the fill of x, or 0 if x is dense. `where` would
    store a zero for each entry that this drops.
    """
    return wrap(_choosing.keep(*unwrap_all((condition, x))))


def topk(x: Any, k: int, axis: int = -1) -> Any:
    """The k greatest entries along the axis, each in its place, as a sparse tensor of x's shape.

    Only stored entries take part, and the first of equals wins. Under `jit`, `topk(A @ B, k)` never
    builds the product.
    """
    array, count = unwrap_all((x, k))
    return wrap(_choosing.top(array, count, axis))


def solve_triangular(A: Any, b: Any, lower: bool = True, unit_diagonal: bool = False) -> Any:
    """The dense x with `T @ x == b`, where T is the lower or the upper triangle of the square A.

    b is a vector or a matrix. The other triangle is not read, nor with `unit_diagonal` is the
    diagonal, which then counts as ones. Integers are solved in float64.

    A zero or absent diagonal entry raises `numpy.linalg.LinAlgError`. Under `jit` it gives
    infinities or NaN instead.
    """
    matrix, sides = arrays_of((A, b))
    return wrap(_solving.solve_triangular(matrix, sides, bool(lower), bool(unit_diagonal)))


def transpose(a: Any, axes: Sequence[int] | None = None) -> Any:
    """A view with the dimensions in this order, or reversed."""
    return wrap(_reshaping.transpose(arrays_of([a])[0], axes))


def concatenate(arrays: Iterable[Any], axis: int | None = 0) -> Any:
    """Joins tensors along an axis. It is sparse if any is, and the sparse ones share one fill."""
    return wrap(_joining.concatenate(arrays_of(arrays), axis))


def stack(arrays: Iterable[Any], axis: int = 0) -> Any:
    """Joins tensors of one shape along a new axis."""
    return wrap(_joining.stack(arrays_of(arrays), axis))
