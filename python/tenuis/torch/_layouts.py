"""A tensor as a list of dense ones, which is what an operator can take: a sparse tensor's index
arrays and then its values. Both libraries view the same memory.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch

from tenuis import _core
from tenuis._core import Handle
from tenuis._foreign import Array, Shape

_COMPRESSED = {"csr": torch.sparse_csr, "csc": torch.sparse_csc, "bsr": torch.sparse_bsr}
_TYPES = "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 float32 float64"
NUMPY_TYPES = {
    getattr(torch, name): np.dtype(name) for name in (*_TYPES.split(), "complex64", "complex128")
}


class Layout(NamedTuple):
    format: str
    """One of Tenuis's that PyTorch has too, or `number` for one of Python's."""
    shape: Shape = ()
    """Of a sparse tensor."""

    @property
    def index_count(self) -> int:
        return 0 if not self.shape else 1 if self.format == "coo" else 2

    @property
    def block(self) -> Shape:
        sizes = self.format.partition("(")[2].rstrip(")")
        return tuple(map(int, sizes.split(","))) if sizes else ()

    @property
    def own_format(self) -> str:
        """A vector's list of coordinates is called `csf` in Tenuis."""
        return "csf" if len(self.shape) == 1 else self.format


def layout_of_result(result: Any) -> Layout:
    if not isinstance(result, Handle) or result.is_dense:
        return Layout("dense")
    is_shared = result.format.partition("(")[0] in _COMPRESSED
    return Layout(result.format if is_shared else "coo", result.shape)


def layout_of(name: str, tensor: torch.Tensor) -> Layout:
    """Of a sparse tensor."""
    if tensor.layout == torch.sparse_coo and not tensor.dense_dim() and tensor.ndim:
        return Layout("coo", tuple(tensor.shape))
    for format, layout in _COMPRESSED.items():
        if tensor.layout == layout and tensor.ndim == 2:
            block = ",".join(map(str, tensor.detach().values().shape[1:]))
            return Layout(f"{format}({block})" if block else format, tuple(tensor.shape))
    raise TypeError(
        f"{name} has the layout {tensor.layout} and shape {tuple(tensor.shape)}; Tenuis takes "
        "strided tensors, and COO, CSR, CSC and BSR without batch or dense dimensions"
    )


def indices_of(tensor: torch.Tensor) -> list[torch.Tensor]:
    if tensor.layout == torch.sparse_coo:
        return [tensor._indices()]
    if tensor.layout == torch.sparse_csc:
        return [tensor.ccol_indices(), tensor.row_indices()]
    return [tensor.crow_indices(), tensor.col_indices()]


def values_of(tensor: torch.Tensor) -> torch.Tensor:
    """Without a gradient, and without the sparse base that `torch.compile` cannot take."""
    return tensor.detach().values().detach()


def sparse_tensor(layout: Layout, indices: Sequence[torch.Tensor], values: torch.Tensor) -> Any:
    if layout.format == "coo":
        return torch.sparse_coo_tensor(
            indices[0], values, layout.shape, check_invariants=False, is_coalesced=True
        )
    own = _COMPRESSED[layout.format[:3]]
    return torch.sparse_compressed_tensor(
        *indices, values, layout.shape, layout=own, check_invariants=False
    )


def to_operand(layout: Layout, arrays: Sequence[Array]) -> Any:
    """Index arrays are checked. Unsorted ones are copied."""
    *indices, values = arrays
    if not indices:
        return values.item() if layout.format == "number" else values
    if layout.format == "coo":
        indices = [np.array([0, len(values)], np.int64), *indices[0]]
    *indices, values = (np.ascontiguousarray(x).reshape(-1) for x in (*indices, values))
    return _core.from_arrays(indices, values, layout.shape, layout.own_format)


def _is_same_memory(one: Array, other: Array) -> bool:
    return one.nbytes == other.nbytes and one.ctypes.data == other.ctypes.data


def to_arrays(
    layout: Layout, result: Handle, index_type: np.dtype[Any], given: Sequence[Array]
) -> list[Array]:
    """Index arrays that the result shares with an operand are those among `given`."""
    if result.fill != 0:
        raise ValueError(
            f"a result's absent entries are {result.fill}, and PyTorch's are 0; restrict it with "
            "where(stored(A[i,j]), ..., 0), or ask for the format 'dense'"
        )
    if not result.is_in(layout.own_format):
        result = result.asformat(layout.own_format)
    *indices, values = result.give_away()
    if layout.format != "coo":
        if index_type == np.int32 and len(indices[1]) >= 2**31:
            raise OverflowError("a result has too many entries for 32 bits; give 64-bit indices")
        cast = [x.astype(index_type, copy=False) for x in indices]
        return [*cast, values.reshape(-1, *layout.block)]
    for array in given:
        has_shape = array.shape == (result.ndim, len(values)) and array.flags.c_contiguous
        if has_shape and len(values) and all(map(_is_same_memory, array, indices[1:])):
            return [array, values]
    return [np.stack(indices[1:], dtype=np.int64), values]


def values_like(
    layout: Layout, arrays: Sequence[Array], operand: Handle, gradient: Handle
) -> Array:
    """A gradient's values, in the order of the arrays from which the operand was made."""
    *indices, values = arrays
    found = gradient.arrays()[-1]
    if not len(values) or _is_same_memory(operand.arrays()[-1], values):
        return found.reshape(values.shape)
    if layout.format == "coo":
        return found[gradient.locate(list(np.ascontiguousarray(indices[0])))]
    outer = np.repeat(np.arange(len(indices[0]) - 1), np.diff(indices[0]))
    coords = [outer, indices[1].astype(np.int64)][:: -1 if layout.format == "csc" else 1]
    if layout.block:
        offsets = np.indices(layout.block)
        parts = zip(coords, layout.block, offsets, strict=True)
        coords = [(x[:, None, None] * size + offset).reshape(-1) for x, size, offset in parts]
    return found[gradient.locate(coords)].reshape(values.shape)
