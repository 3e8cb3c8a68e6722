"""`Traced`: the stand-in on which a function works while `jit` records what it does."""

from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np

from tenuis import _graph, _hints, _inside_scipy
from tenuis._array import ArrayMethods


class Traced(ArrayMethods):
    """Stands for an array while a function is traced: it has a shape and a type, but no values."""

    __slots__ = ()

    def copy(self) -> Any:
        return self.astype(self.dtype)

    def _has_no_value(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise TypeError(
            "under jit, arrays and floats have no values yet; use NumPy's functions rather than "
            "math's, and tenuis.where rather than if"
        )

    __bool__ = __complex__ = __float__ = __int__ = _has_no_value

    def __array__(self, *args: Any, **kwargs: Any) -> Any:
        if _inside_scipy.is_left_operand():
            return np.array(None)  # SciPy then leaves the operator to our reflected one.
        self._has_no_value()

    @property
    def values(self) -> NoReturn:
        raise TypeError(
            "under jit, a tensor's entries cannot be listed; pass the values as an argument, and "
            "make the tensor with tenuis.from_coords"
        )

    coords = nnz = values

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            _hints.refuse("under jit, a tensor", name, _hints.OF_TRACED)

    def __repr__(self) -> str:
        return f"Traced(shape={self.shape}, dtype={self.dtype})"


ArrayMethods._wrappers |= dict.fromkeys(_graph.KINDS_OF_NODE, Traced)
