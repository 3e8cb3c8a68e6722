"""What a tensor does when SciPy takes it for a dense array.

SciPy has no protocol by which another sparse type could step in, so the call stack is the only sign
of what it is about to do.
"""

import sys
import warnings
from types import FrameType

_OPERATORS = frozenset(
    f"__{name}__"
    for name in ("add", "eq", "ge", "gt", "le", "lt", "matmul", "mul", "ne", "sub", "truediv")
)
ASKS_FOR_DTYPE = frozenset({"_ident_like", "aslinearoperator", "IterInv.__init__"})
"""SciPy's functions that read a tensor's `dtype` before they take it for a linear operator."""
REMEDY = "pass its to_scipy(), or tenuis.scipy.csr_array of it"


def _frames() -> list[FrameType]:
    """Those of SciPy between the user's code and ours, innermost first."""
    frames, frame = [], sys._getframe(1).f_back
    while frame and frame.f_globals.get("__name__", "").startswith(("scipy.", "tenuis.")):
        if frame.f_globals["__name__"].startswith("scipy."):
            frames.append(frame)
        frame = frame.f_back
    return frames


def is_caller() -> bool:
    return bool(_frames())


def is_left_operand() -> bool:
    """Whether an operator of a SciPy matrix is looking at its right operand."""
    frames = _frames()
    if not frames or (name := frames[-1].f_code.co_name) not in _OPERATORS:
        return False
    if name == "__mul__" and frames[-1].f_globals["__name__"].endswith("_matrix"):
        raise TypeError(
            "* is the matrix product for SciPy's matrices, but elementwise for a Tensor; use @ or "
            "np.multiply"
        )
    return True


def check_use_as_operator() -> None:
    """Raises if SciPy is about to make the tensor dense, and warns if it will invert it slowly."""
    frames = _frames()
    names = [frame.f_code.co_name for frame in frames]
    if "_ident_like" in names:
        raise TypeError(f"SciPy's {names[-1]} would make this Tensor dense; {REMEDY}")
    if "get_OPinv_matvec" in names or "get_inv_matvec" in names:
        warnings.warn(
            f"SciPy's {names[-1]} cannot factorise a Tensor and iterates, which may take very "
            f"long; {REMEDY}",
            stacklevel=len(frames) + 3,
        )
