"""A sparse tensor compiler.

Write algebra as if every tensor were dense; Tenuis runs code that visits only the stored entries.
"""

from typing import TYPE_CHECKING as _IS_CHECKED

from tenuis import _core, _hints, _numpy_functions  # noqa: F401  (It registers NumPy's functions.)
from tenuis._creation import asarray, from_coords, optimize, random
from tenuis._diagonals import diags, eye
from tenuis._files import read, write
from tenuis._functions import (
    concatenate,
    einsum,
    keep,
    solve_triangular,
    stack,
    tensordot,
    topk,
    transpose,
    where,
)
from tenuis._gradients import grad, value_and_grad, vjp
from tenuis._jit import jit
from tenuis._kernel import Kernel, compile, evaluate, set_num_threads
from tenuis._tensor import Tensor

__version__ = _core.version
__all__ = [
    "Kernel",
    "Tensor",
    "asarray",
    "compile",
    "concatenate",
    "diags",
    "einsum",
    "evaluate",
    "eye",
    "from_coords",
    "grad",
    "jit",
    "keep",
    "optimize",
    "random",
    "read",
    "set_num_threads",
    "solve_triangular",
    "stack",
    "tensordot",
    "topk",
    "transpose",
    "value_and_grad",
    "vjp",
    "where",
    "write",
]

# Pickles and messages then name the public place, which does not move.
Kernel.__module__ = Tensor.__module__ = __name__

if not _IS_CHECKED:

    def __getattr__(name: str) -> None:
        _hints.refuse("module 'tenuis'", name, _hints.OF_PACKAGE)
