"""Expressions in index notation."""

import functools
import operator
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from tenuis import _core, _foreign, _graph, _schedule
from tenuis._array import unwrap, wrap
from tenuis._graph import Node
from tenuis._tensor import Tensor

Formats = str | tuple[str | None, ...] | None


class _TracedError(TypeError):
    """Ends a call that has met a traced operand, so that no other call has to look for one."""


def _adapt(name: str, operand: Any) -> Any:
    if type(operand) is Tensor:
        return operand._data
    adapted = unwrap(name, operand)
    if isinstance(adapted, Node):
        raise _TracedError(f"'{name}' is traced, and has no values yet")
    return adapted


def _wrapped(result: Any) -> Any:
    return tuple(map(wrap, result)) if type(result) is tuple else wrap(result)


def _target(out: Any) -> Any:
    if type(out) is np.ndarray and out.dtype.isnative and out.flags.carray:
        return out
    target = _adapt("out", out)
    handle = _core.dense(target) if isinstance(target, np.ndarray) else target
    is_view = isinstance(handle, _core.Handle) and (
        isinstance(out, Tensor) or _foreign.shares_memory(handle, out)
    )
    if not is_view:
        raise TypeError("'out' cannot be written where it lies; pass a NumPy array or a Tensor")
    return target


def _recorded(kernel: _core.Kernel, operands: dict[str, Any]) -> Any:
    given = {name: unwrap(name, x) for name, x in operands.items()}
    stand_ins = {
        name: _schedule.zeros(x.shape, x.dtype, "csf" if _graph.may_be_sparse(x) else "dense")
        for name, x in given.items()
        if isinstance(x, Node)
    }
    outlines = kernel.outline(given | stand_ins, _adapt)
    likes = [Node(tuple(shape), dtype, [], format != "dense") for shape, dtype, format in outlines]
    results = tuple(map(wrap, _graph.evaluated(kernel, given, likes)))
    return results if len(results) > 1 else results[0]


def run(kernel: _core.Kernel, operands: dict[str, Any], out: Any) -> Any:
    if out is None:
        try:
            return _wrapped(kernel.run(operands, _adapt))
        except _TracedError:
            return _recorded(kernel, operands)
    if not isinstance(out, tuple):
        kernel.run_into(operands, _adapt, _target(out))
        return out
    fresh = kernel.run_into_each(operands, _adapt, [x if x is None else _target(x) for x in out])
    results = [wrap(new) if given is None else given for given, new in zip(out, fresh, strict=True)]
    return tuple(results) if len(results) > 1 else results[0]


def _with_formats(kernel: _core.Kernel, formats: Any) -> _core.Kernel:
    if not isinstance(formats, tuple) or not all(isinstance(x, str | None) for x in formats):
        raise TypeError("the format must be a string, or a tuple with one or None for each result")
    return kernel.with_formats([format or "" for format in formats])


class Kernel:
    """An expression that is compiled for each new kind of operands. Make one with `compile`.

    Several threads may call it at once, and it releases the GIL.
    """

    __slots__ = ("_definition", "_derivations", "_kernel")

    def __init__(
        self, expression: str, format: Formats, sizes: Mapping[str, int], distribute: bool
    ) -> None:
        if not isinstance(expression, str):
            raise TypeError(f"the expression must be a string, not {type(expression).__name__}")
        sizes = {index: operator.index(size) for index, size in sizes.items()}
        self._definition = (expression, format, sizes, distribute)
        self._derivations: tuple[Sequence[str], ...] = ()
        if format is None or isinstance(format, str):
            self._kernel = _core.compile(expression, format or "", sizes, bool(distribute))
        else:
            plain = _core.compile(expression, "", sizes, bool(distribute))
            self._kernel = _with_formats(plain, format)

    def __call__(self, /, *, out: Any = None, **operands: Any) -> Any:
        """Evaluates the expression; `evaluate` describes the operands, `out` and the result."""
        if out is not None:
            return run(self._kernel, operands, out)
        try:
            result = self._kernel.run(operands, _adapt)
        except _TracedError:
            return _recorded(self._kernel, operands)
        return result if type(result) is np.ndarray else _wrapped(result)

    def vjp(self, *operands: str) -> "Kernel":
        """The kernel whose results are the gradients of these operands, in this order.

        It takes this one's operands, and for each result `y` its cotangent `d_y`. A sparse
        operand's gradient has that operand's pattern.
        """
        if not all(isinstance(name, str) for name in operands):
            raise TypeError("vjp takes the names of operands, as in vjp('A', 'x')")
        derived = object.__new__(Kernel)
        derived._kernel = self._kernel.derived(operands, results=False, gradients=True)
        derived._definition = self._definition
        derived._derivations = (*self._derivations, operands)
        return derived

    def explain(self, /, **operands: Any) -> str:
        """The plan for such operands: loops, conversions, temporaries, threads, estimated cost."""
        return self._kernel.explain(operands, _adapt)

    def __reduce__(self) -> tuple[Any, ...]:
        if not self._derivations:
            return Kernel, self._definition
        *earlier, last = self._derivations
        source = functools.reduce(
            lambda x, names: x.vjp(*names), earlier, Kernel(*self._definition)
        )
        return Kernel.vjp, (source, *last)

    def __repr__(self) -> str:
        steps = (f".vjp({', '.join(map(repr, names))})" for names in self._derivations)
        return f"Kernel({self._definition[0]!r}){''.join(steps)}"


def compile(
    expression: str,
    /,
    format: Formats = None,
    *,
    sizes: Mapping[str, int] | None = None,
    distribute: bool = True,
) -> Kernel:
    """Checks an expression, such as `"y[i] = A[i,j] * x[j]"`, and returns it ready to be called.

    `format` is the result's, or a tuple with one for each result; for None the compiler chooses.
    `sizes` gives the indices whose size no operand tells. `distribute=False` forbids distributing a
    product over a sum, which changes rounding.
    """
    return Kernel(expression, format, sizes or {}, distribute)


def evaluate(
    expression: str,
    /,
    *,
    format: Formats = None,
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

    An expression that ends in `return q, s` gives a tuple. `out` is then a tuple in the same order,
    with None for a result that is to be new.
    """
    return run(Kernel(expression, format, sizes or {}, distribute)._kernel, operands, out)


def set_num_threads(count: int) -> None:
    """Lets kernels use at most this many threads. Zero restores OpenMP's choice."""
    _core.set_num_threads(operator.index(count))
