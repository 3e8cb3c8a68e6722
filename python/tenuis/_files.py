"""Reading and writing files."""

import os
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from tenuis import _core
from tenuis._creation import format_text, handle_of
from tenuis._reshaping import as_shape
from tenuis._tensor import Tensor, tensor_of

Path = str | os.PathLike[str]


def require_file(path: Path) -> None:
    """Raises the usual subclass of OSError."""
    if os.fspath(path) != "-":
        os.stat(os.fspath(_core.file_of(path)))


def read(
    path: Path,
    format: str | None = None,
    dtype: DTypeLike | None = None,
    *,
    shape: Sequence[int] | None = None,
    filetype: str | None = None,
) -> Tensor:
    """Reads a tensor from a file, such as `.mtx`, `.csv`, `.edges`, `.rb`, `.h5ad` or `.npz`.

    `filetype` is such an extension without its dot, for a name that does not tell it. `shape` is
    that of an edge list, which is otherwise square. `"cells.h5ad::/layers/counts"` names a place
    inside an HDF5 file.
    """
    require_file(path)
    wanted = None if dtype is None else np.dtype(dtype)
    sizes = None if shape is None else as_shape(shape)
    handle, oddities = _core.read(
        os.fspath(path), format_text(format), wanted, sizes, filetype or ""
    )
    for oddity in oddities:
        warnings.warn(oddity, stacklevel=2)
    return tensor_of(handle)


def write(path: Path, tensor: Any, *, filetype: str | None = None) -> None:
    """Writes a tensor, SciPy matrix or dense array. The file appears whole or not at all."""
    _core.write(os.fspath(path), handle_of(tensor), filetype or "")
