"""The plain arrays in which operands and results pass between the contestants."""

import ctypes
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import scipy.sparse
from numpy.typing import DTypeLike, NDArray

Array: TypeAlias = NDArray[Any]
Matrix: TypeAlias = Any
"""A SciPy sparse array; SciPy ships no types."""


@dataclass(frozen=True, eq=False)
class Tensor:
    format: str
    """`dense`, `csr`, `csc`, `csf`, `bsr(3,3)`, or `entries` for an unsorted list."""
    shape: tuple[int, ...]
    fields: tuple[Array, ...]
    """32-bit positions then coordinates for each level that has them, and last the values."""

    @property
    def values(self) -> Array:
        return self.fields[-1]

    @property
    def nbytes(self) -> int:
        return sum(field.nbytes for field in self.fields)


def indices(array: Any) -> Array:
    return np.ascontiguousarray(array, dtype=np.int32)


def dense(array: Any) -> Tensor:
    return Tensor("dense", np.shape(array), (np.ravel(array),))


def from_scipy(matrix: Matrix) -> Tensor:
    """Takes a CSR, CSC or BSR array, and sorts it in place."""
    matrix.sort_indices()
    name = "bsr({},{})".format(*matrix.blocksize) if matrix.format == "bsr" else matrix.format
    fields = (indices(matrix.indptr), indices(matrix.indices), matrix.data.ravel())
    return Tensor(name, matrix.shape, fields)


def block_shape(tensor: Tensor) -> tuple[int, ...]:
    """Empty unless the tensor is stored in blocks."""
    sizes = tensor.format.partition("(")[2].rstrip(")")
    return tuple(int(size) for size in sizes.split(",") if size)


def to_scipy(tensor: Tensor) -> Matrix:
    """Views a CSR or BSR matrix, or a list of entries."""
    *structure, values = tensor.fields
    if tensor.format == "entries":
        return scipy.sparse.coo_array((values, tuple(structure[1:])), shape=tensor.shape)
    positions, coordinates = structure
    if block := block_shape(tensor):
        blocks = values.reshape(-1, *block)
        return scipy.sparse.bsr_array((blocks, coordinates, positions), shape=tensor.shape)
    return scipy.sparse.csr_array((values, coordinates, positions), shape=tensor.shape)


def without_blocks(tensor: Tensor) -> Tensor:
    return from_scipy(to_scipy(tensor).tocsr()) if block_shape(tensor) else tensor


def csf_from_sorted(shape: tuple[int, ...], coordinates: tuple[Array, ...], data: Array) -> Tensor:
    fields = []
    starts_node = np.zeros(data.size, dtype=bool)
    starts_node[0] = True
    for level in coordinates:
        starts_parent = starts_node.copy()
        starts_node[1:] |= level[1:] != level[:-1]
        positions = np.append(np.flatnonzero(starts_parent[starts_node]), starts_node.sum())
        fields += [indices(positions), indices(level[starts_node])]
    return Tensor("csf", shape, (*fields, data))


def csf_coordinates(tensor: Tensor) -> list[Array]:
    """Each entry's coordinate in every dimension."""
    coordinates: list[Array] = []
    for positions, level in zip(tensor.fields[:-1:2], tensor.fields[1::2], strict=True):
        coordinates = [np.repeat(outer, np.diff(positions)) for outer in coordinates] + [level]
    return coordinates


def view(address: int | None, size: int, dtype: DTypeLike) -> Array:
    """An array over memory that a library owns."""
    if not address or size == 0:
        return np.empty(0, dtype)
    memory = (ctypes.c_char * (size * np.dtype(dtype).itemsize)).from_address(address)
    return np.frombuffer(memoryview(memory), dtype)
