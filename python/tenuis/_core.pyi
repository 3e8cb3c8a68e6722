import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

_Array = NDArray[Any]
_Adapt = Callable[[str, Any], Any]

version: str

class Handle:
    """The C++ API's tensor. An empty format leaves the choice to Tenuis."""

    shape: tuple[int, ...]
    ndim: int
    dtype: np.dtype[Any]
    nnz: int
    nbytes: int
    format: str
    exact_format: str
    """With the index widths."""
    fill: Any
    is_dense: bool
    is_borrowed: bool
    """Whether it is a view of what `borrowed` gave."""

    def borrowed(self) -> Handle:
        """A view whose index arrays a kernel's result copies, and does not share."""

    def is_in(self, format: str, /) -> bool: ...
    def arrays(self) -> list[_Array]:
        """Views of the index arrays and then the values; of a dense tensor, one view of it all."""

    def give_away(self) -> list[_Array]:
        """The same, all writable, of a result that shares nothing and is never used again."""

    def locate(self, coords: list[_Array], /) -> _Array:
        """For points given by an int64 array for each axis, their places in the values, or -1."""

    def entries(self) -> tuple[_Array, _Array]:
        """Copies of the coordinates, a row for each dimension, and of the values."""

    def transpose(self, axes: Sequence[int], /) -> Handle: ...
    def with_fill(self, fill: _Array, /) -> Handle: ...
    def prune(self) -> Handle: ...
    def optimized(self) -> Handle: ...
    def asformat(self, format: str, /) -> Handle: ...
    def astype(self, dtype: np.dtype[Any], /) -> Handle: ...
    def png(self, pixels: int, /) -> bytes: ...

class Kernel:
    """Operands are arrays, handles and numbers. `adapt(name, operand)` converts any other."""

    def run(self, operands: dict[str, Any], adapt: _Adapt, /) -> Any:
        """The result, or a tuple if there are several."""

    def run_into(self, operands: dict[str, Any], adapt: _Adapt, out: Any, /) -> None: ...
    def run_into_each(
        self, operands: dict[str, Any], adapt: _Adapt, outs: list[Any], /
    ) -> tuple[Any, ...]:
        """The results for which `outs` has None, and None for the others."""

    def with_formats(self, formats: Sequence[str], /) -> Kernel: ...
    def explain(self, operands: dict[str, Any], adapt: _Adapt, /) -> str: ...
    def derived(self, operands: Sequence[str], results: bool, gradients: bool) -> Kernel:
        """The kernel that gives this one's results, the gradients of these operands, or both."""

    def operand_names(self) -> list[str]: ...
    def outline(
        self, operands: dict[str, Any], adapt: _Adapt, /
    ) -> list[tuple[list[int], np.dtype[Any], str]]:
        """Each result's shape, type and format, found without compiling."""

    def resolve(
        self, shapes: Mapping[str, Sequence[int]], /
    ) -> tuple[list[str], list[int], list[tuple[Any, Any]], list[int]]:
        """The operands' names, the indices' sizes, each statement's sides as nested tuples, and
        the results' numbers among the tensors.
        """

def dense(array: _Array, /) -> Handle: ...
def from_arrays(
    indices: list[_Array], values: _Array, shape: Sequence[int], format: str, /
) -> Handle: ...
def borrow_arrays(
    indices: list[_Array], values: _Array, shape: Sequence[int], format: str, /
) -> Handle | None:
    """A borrowed view, or None if the arrays break a rule of the format. It never copies."""

def from_coords(
    coords: list[_Array], values: _Array, shape: Sequence[int], format: str, fill: _Array, /
) -> Handle: ...
def join(parts: list[Handle], axis: int, /) -> Handle | None:
    """None unless the parts have one format and type, and the axis is that of their first level.
    The result has the first part's fill.
    """

def read(
    path: str | os.PathLike[str],
    format: str,
    dtype: np.dtype[Any] | None,
    shape: Sequence[int] | None,
    filetype: str,
) -> tuple[Handle, list[str]]:
    """The tensor, and the warnings."""

def write(path: str | os.PathLike[str], tensor: Handle, filetype: str, /) -> None: ...
def file_of(path: str | os.PathLike[str], /) -> os.PathLike[str]:
    """The name without any `::/path`."""

def units_of_file(path: str, filetype: str, /) -> tuple[int, str]:
    """Where the last part of the file ends, in `bytes`, `values` or a dense array's `rows`. It is
    zero unless the file can be read in parts.
    """

def read_part(
    path: str,
    filetype: str,
    sizes: Sequence[int],
    dtype: np.dtype[Any] | None,
    begin: int,
    end: int,
    keeps: bool,
) -> tuple[Handle, tuple[int, int | None, bool], list[str]]:
    """A list of entries; those listed, those promised and whether they count from 0; warnings."""

def can_join_into(path: str, rank: int, /) -> bool: ...
def join_files(path: str, pieces: list[str], entries: int, /) -> None: ...
def compile(
    expression: str, format: str, sizes: Mapping[str, int], distribute: bool, /
) -> Kernel: ...
def is_function(name: str, /) -> bool: ...

_Labels = tuple[str, ...]
_Shapes = Sequence[Sequence[int]]
_Step = tuple[tuple[int, ...], np.dtype[Any], _Labels, str, tuple[_Labels, ...], _Labels]
"""The first fields of `_steps.Step`. `notation/Steps.h` describes the functions that give them."""

telling_numbers: frozenset[float]

def broadcast_shape(shapes: _Shapes, /) -> tuple[int, ...]: ...
def pointwise_step(right: str, dtype: np.dtype[Any], shapes: _Shapes, /) -> _Step: ...
def reduction_step(
    reduction: str, term: str, dtype: np.dtype[Any], shape: Sequence[int], axes: Sequence[int], /
) -> _Step: ...
def einsum_step(subscripts: str, shapes: _Shapes, dtypes: list[np.dtype[Any]], /) -> _Step: ...
def matmul_step(shapes: _Shapes, dtypes: list[np.dtype[Any]], /) -> _Step: ...
def selection_step(
    shape: Sequence[int], dtype: np.dtype[Any], keys: tuple[Any, ...], listed: Sequence[int], /
) -> _Step: ...
def may_give_sparse(
    left: _Labels, subscripts: Sequence[_Labels], sparse_ranks: Sequence[int], /
) -> bool: ...
def copied_part(tensor: Handle, keys: tuple[Any, ...], /) -> Handle | None:
    """For integers and ranges within the shape; None if the part needs compiled code."""

def suits_parts(tensor: Handle, /) -> bool:
    """Whether a part of the same rank can have its format."""

def set_num_threads(count: int, /) -> None: ...
def set_threads_here(count: int, /) -> int: ...
def fit_spare_memory_to(limit: int, /) -> None: ...
def get_num_threads() -> int: ...
def main(argv: list[bytes], /) -> int: ...
