"""Expressions in index notation."""

import operator
from collections.abc import Mapping
from typing import Any

import numpy as np

from tenuis import _core, _foreign
from tenuis._array import unwrap, wrap
from tenuis._graph import Node
from tenuis._tensor import Tensor


def _adapt(name: str, operand: Any) -> Any:
    if type(operand) is Tensor:
        return operand._data
    adapted = unwrap(name, operand)
    if isinstance(adapted, Node):
        raise TypeError(f"'{name}' is traced, and jit takes array operations and einsum only")
    return adapted


def run(kernel: _core.Kernel, operands: dict[str, Any], out: Any) -> Any:
    if out is None:
        return wrap(kernel.run(operands, _adapt))
    target = out if type(out) is np.ndarray and out.dtype.isnative and out.flags.carray else None
    if target is None:
        target = _adapt("out", out)
        handle = _core.dense(target) if isinstance(target, np.ndarray) else target
        is_view = isinstance(handle, _core.Handle) and (
            isinstance(out, Tensor) or _foreign.shares_memory(handle, out)
        )
        if not is_view:
            raise TypeError("'out' cannot be written where it lies; pass a NumPy array or a Tensor")
    kernel.run_into(operands, _adapt, target)
    return out


class Kernel:
    """An expression that is compiled for each new kind of operands. Make one with `compile`.

    Several threads may call it at once, and it releases the GIL.
    """

    __slots__ = ("_definition", "_kernel")

    def __init__(
        self, expression: str, format: str | None, sizes: Mapping[str, int], distribute: bool
    ) -> None:
        if not isinstance(expression, str) or not isinstance(format, str | None):
            raise TypeError("the expression and the format must be strings")
        sizes = {index: operator.index(size) for index, size in sizes.items()}
        self._definition = (expression, format, sizes, distribute)
        self._kernel = _core.compile(expression, format or "", sizes, bool(distribute))

    def __call__(self, /, *, out: Any = None, **operands: Any) -> Any:
        """Evaluates the expression; `evaluate` describes the operands, `out` and the result."""
        if out is None:
            result = self._kernel.run(operands, _adapt)
            return result if type(result) is np.ndarray else wrap(result)
        return run(self._kernel, operands, out)

    def explain(self, /, **operands: Any) -> str:
        """The plan for such operands: loops, conversions, temporaries, threads, estimated cost."""
        return self._kernel.explain(operands, _adapt)

    def __reduce__(self) -> tuple[Any, ...]:
        return Kernel, self._definition

    def __repr__(self) -> str:
        return f"Kernel({self._definition[0]!r})"


def compile(
    expression: str,
    /,
    format: str | None = None,
    *,
    sizes: Mapping[str, int] | None = None,
    distribute: bool = True,
) -> Kernel:
    """Checks an expression, such as `"y[i] = A[i,j] * x[j]"`, and returns it ready to be called.

    `format` is the result's; without one the compiler chooses. `sizes` gives the indices whose size
    no operand tells. `distribute=False` forbids distributing a product over a sum, which changes
    rounding.
    """
    return Kernel(expression, format, sizes or {}, distribute)


def evaluate(
    expression: str,
    /,
    *,
    format: str | None = None,
    sizes: Mapping[str, int] | None = None,
    distribute: bool = True,
    out: Any = None,
    **operands: Any,
) -> Any:
    """Evaluates an expression, such as `evaluate("y[i] = A[i,j] * x[j]", A=A, x=x)`.

    Operands are tensors, NumPy arrays, SciPy sparse arrays or matrices, or numbers. A dense result
    is a NumPy array or scalar, and a sparse one a `Tensor`. `out` receives the result, and may be
    an operand; a sparse one keeps its pattern, and an entry outside that is an error. The other
    options are those of `compile`. Repeating a recent expression compiles nothing.
    """
    return run(Kernel(expression, format, sizes or {}, distribute)._kernel, operands, out)


def set_num_threads(count: int) -> None:
    """Lets kernels use at most this many threads. Zero restores OpenMP's choice."""
    _core.set_num_threads(operator.index(count))
