"""`from_coords` with `out`: new values for a tensor that keeps its pattern."""

from typing import Any

import numpy as np

from tenuis import _core, _foreign, _steps
from tenuis._core import Handle
from tenuis._foreign import Array, Shape
from tenuis._tensor import Tensor


def require_refillable(out: Any, shape: Shape, dtype: Any, format: str, fill: Array) -> None:
    if not isinstance(out, Tensor):
        raise TypeError(f"'out' must be a Tensor, not a {type(out).__name__}")
    if out.shape != shape:
        raise ValueError(f"'out' has shape {out.shape}, not {shape}")
    if format and not out._data.is_in(format):
        raise ValueError(f"'out' has the format {out.format}, not {format}")
    if not np.array_equal(out.fill, fill.astype(out.dtype), equal_nan=True):
        raise ValueError(f"'out' has the fill {out.fill}, but 'fill' is {fill}")
    if not np.can_cast(dtype, out.dtype, "same_kind"):
        raise TypeError(f"'values' holds {dtype}, which 'out' of {out.dtype} cannot take")


@_steps.cached
def _kernels(rank: int, dtype: np.dtype[Any], format: str) -> tuple[_core.Kernel, ...]:
    """Kernels that give zeros on a pattern, add listed entries to a tensor, and copy one."""
    old, new = _steps.elements(rank, "out", "new")
    listed = _steps.element("out", [f"coords_{axis}[entry]" for axis in range(rank)])
    return (
        _steps.kernel_for(f"{new} = keep(stored({old}), {dtype.name}(0))", format),
        _steps.kernel_for(f"{listed} += {dtype.name}(values[entry])"),
        _steps.kernel_for(f"{old} = {new}"),
    )


def refill(out: Handle, columns: list[Array], values: Array) -> None:
    clear, add, copy = _kernels(out.ndim, out.dtype, out.exact_format)
    if out.fill != 0 or out.is_dense:  # Sums start from zero, and what is not listed is the fill.
        values = values.astype(out.dtype)
        new = _core.from_coords(columns, values, out.shape, "", np.asarray(out.fill))
        copy.run_into({"new": new}, _foreign.dense_array, out)
        return
    operands = {f"coords_{axis}": column for axis, column in enumerate(columns)}
    zeros = clear.run({"out": out}, _foreign.dense_array)
    add.run_into({"out": zeros, "values": values, **operands}, _foreign.dense_array, out)
