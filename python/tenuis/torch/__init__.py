"""Tenuis on PyTorch's tensors, with gradients.

Operands are `torch.Tensor`s on the CPU, dense or in the layouts CSR, CSC, COO and BSR. A
`tenuis.Tensor` is a constant. Everything runs through one custom operator, `tenuis::call`.
"""

import functools
from collections.abc import Callable, Mapping
from typing import Any

import tenuis
from tenuis import _kernel
from tenuis.torch import _applying, _functions

__all__ = ["compile", "einsum", "evaluate", "jit"]


def _einsum(subscripts: str, *operands: Any) -> Any:
    return tenuis.einsum(subscripts, *operands)


def _evaluate(expression: str, options: dict[str, Any], operands: dict[str, Any]) -> Any:
    return tenuis.compile(expression, **options)(**operands)


def einsum(subscripts: str, /, *operands: Any) -> Any:
    """As `tenuis.einsum`, such as `einsum("ij,jk->ik", adjacency, features)`."""
    return _applying.apply(_einsum, (subscripts, *operands), {})


def evaluate(
    expression: str,
    /,
    *,
    format: _kernel.Formats = None,
    sizes: Mapping[str, int] | None = None,
    distribute: bool = True,
    **operands: Any,
) -> Any:
    """As `tenuis.evaluate`, without `out`."""
    options = {"format": format, "sizes": dict(sizes or {}), "distribute": distribute}
    return _applying.apply(_evaluate, (expression, options, operands), {})


def compile(
    expression: str,
    /,
    format: _kernel.Formats = None,
    *,
    sizes: Mapping[str, int] | None = None,
    distribute: bool = True,
) -> Callable[..., Any]:
    """Checks an expression, and returns a function that takes its operands by name."""
    tenuis.compile(expression, format, sizes=sizes, distribute=distribute)
    return functools.partial(
        evaluate, expression, format=format, sizes=sizes, distribute=distribute
    )


def jit(function: Callable[..., Any] | None = None, *, distribute: bool = True) -> Any:
    """As `tenuis.jit`. The function works on stand-ins with NumPy's and Tenuis's functions, and
    with PyTorch's elementwise ones. Pass it every tensor that is to get a gradient.
    """
    if function is None:
        return functools.partial(jit, distribute=distribute)
    _functions.register()
    fused = tenuis.jit(function, distribute=distribute)

    @functools.wraps(function)
    def compiled(*args: Any, **kwargs: Any) -> Any:
        return _applying.apply(fused, args, kwargs)

    return compiled
