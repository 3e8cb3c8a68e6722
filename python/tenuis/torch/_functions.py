"""PyTorch's functions on the stand-ins of a traced function."""

from collections.abc import Callable
from typing import Any

import numpy as np

import tenuis
from tenuis import _steps
from tenuis._traced import Traced

_SPELLED_OTHERWISE: dict[str, Callable[..., Any]] = {
    "clamp": lambda x, min=None, max=None: np.clip(x, min, max),
    "div": np.divide,
    "einsum": tenuis.einsum,
    "leaky_relu": lambda x, negative_slope=0.01: tenuis.where(x > 0, x, negative_slope * x),
    "mean": lambda x, dim=None, keepdim=False: x.mean(dim, keepdims=keepdim),
    "mul": np.multiply,
    "relu": lambda x: tenuis.where(x <= 0, 0, x),
    "sigmoid": lambda x: 0.5 * np.tanh(0.5 * x) + 0.5,
    "sub": np.subtract,
    "sum": lambda x, dim=None, keepdim=False: x.sum(dim, keepdims=keepdim),
    "where": tenuis.where,
}


def _call(_: type, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
    name, kwargs = function.__name__, dict(kwargs or {})
    if kwargs.pop("inplace", False):
        raise TypeError(f"tenuis.torch.jit cannot trace {name} in place; pass inplace=False")
    ours = _SPELLED_OTHERWISE.get(name) or getattr(np, name, None)
    is_known = name in _SPELLED_OTHERWISE or (
        isinstance(ours, np.ufunc) and _steps.has_ufunc(ours) and not kwargs and name != "equal"
    )
    if ours is None or not is_known:
        raise TypeError(f"torch.{name} cannot be traced by tenuis.torch.jit; use NumPy's function")
    return ours(*args, **kwargs)


def register() -> None:
    Traced.__torch_function__ = classmethod(_call)  # type: ignore[attr-defined]
