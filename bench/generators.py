"""Seeded sparse matrices and tensors, with values in [0.5, 1.5) so that nothing cancels."""

import numpy as np
import scipy.sparse
from numpy.random import Generator

from bench.tensor import Array, Matrix, Tensor, csf_from_sorted, from_scipy, indices, to_scipy


def values(random: Generator, *shape: int) -> Array:
    drawn = random.random(shape)
    drawn += 0.5
    return drawn


def with_pattern_of(random: Generator, pattern: Matrix) -> Tensor:
    matrix = scipy.sparse.csr_array(pattern, copy=True)
    matrix.sum_duplicates()
    matrix.data = values(random, matrix.nnz)
    return from_scipy(matrix)


def _pattern(size: int, rows: Array, columns: Array) -> Matrix:
    return scipy.sparse.coo_array((np.ones(rows.size, bool), (rows, columns)), shape=(size, size))


def _grid_neighbours(side: int) -> Matrix:
    line = scipy.sparse.diags_array([1.0, 1.0, 1.0], offsets=[-1, 0, 1], shape=(side, side))
    return scipy.sparse.kron(scipy.sparse.kron(line, line, "coo"), line, "coo")


def stencil(random: Generator, side: int) -> Tensor:
    return with_pattern_of(random, _grid_neighbours(side))


def fem(random: Generator, side: int) -> Tensor:
    blocks = scipy.sparse.kron(_grid_neighbours(side), np.ones((3, 3)), "coo")
    return with_pattern_of(random, blocks)


def fem_in_blocks(random: Generator, side: int) -> Tensor:
    return from_scipy(to_scipy(fem(random, side)).tobsr((3, 3)))


def rmat(random: Generator, scale: int) -> Tensor:
    """16 edges a vertex; each bit picks a quadrant with chances 0.57, 0.19, 0.19 and 0.05."""
    edges = 16 << scale
    rows, columns = np.zeros(edges, np.int32), np.zeros(edges, np.int32)
    for _ in range(scale):
        chance = random.random(edges, np.float32)
        lower = chance >= 0.76
        rows = 2 * rows + lower
        columns = 2 * columns + (((chance >= 0.57) & ~lower) | (chance >= 0.95))
    return with_pattern_of(random, _pattern(1 << scale, rows, columns))


def uniform(random: Generator, size: int, per_row: int) -> Tensor:
    rows = np.repeat(np.arange(size), per_row)
    return with_pattern_of(random, _pattern(size, rows, random.integers(size, size=rows.size)))


def weights(random: Generator, size: int) -> Tensor:
    matrix = with_pattern_of(random, random.random((size, size)) < 0.1)
    return from_scipy(to_scipy(matrix).astype(np.float32))


def skewed_tensor(random: Generator, draws: int) -> Tensor:
    shape, powers = (2000, 4000, 30000), (3, 3, 2)
    drawn = [
        (size * random.random(draws) ** power).astype(np.int64)
        for size, power in zip(shape, powers, strict=True)
    ]
    offsets = np.unique(np.ravel_multi_index(drawn, shape))
    return csf_from_sorted(shape, np.unravel_index(offsets, shape), values(random, offsets.size))


def lower_triangle_by_degree(graph: Tensor) -> Tensor:
    """Symmetrises, relabels by falling degree, and keeps ones below the diagonal."""
    matrix = to_scipy(graph)
    symmetric = matrix + matrix.T
    order = np.argsort(-np.diff(symmetric.indptr), kind="stable")
    lower = scipy.sparse.tril(symmetric[order][:, order], k=-1, format="csr")
    lower.data[:] = 1
    return from_scipy(lower)


def shuffled_entries(random: Generator, matrix: Tensor) -> Tensor:
    entries = to_scipy(matrix).tocoo()
    order = random.permutation(entries.nnz)
    structure = ([0, entries.nnz], entries.row[order], entries.col[order])
    return Tensor("entries", matrix.shape, (*map(indices, structure), entries.data[order]))
