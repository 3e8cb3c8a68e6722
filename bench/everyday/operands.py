"""The operands that a job's lines can name, as SciPy and NumPy have them."""

import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import scipy.io
import scipy.sparse as sp

import tenuis as tn
from bench import generators
from bench.tensor import Array, Matrix, to_scipy


class Size(NamedTuple):
    rows: int
    per_row: int
    dense_side: int
    """Of the matrices that also exist with all their elements."""
    width: int
    """Of the tall dense matrices."""
    grid_side: int


SIZES = {"large": Size(40_000, 12, 1200, 32, 48), "tiny": Size(32, 4, 16, 4, 3)}


class Case(NamedTuple):
    size: str = "large"
    type: str = "f64"
    order: str = "C"

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype({"f64": np.float64, "f32": np.float32}[self.type])


class Operands:
    """Each is made when it is first asked for, by its recipe in one of the tables below."""

    def __init__(self, case: Case) -> None:
        self.case = case
        self.n, self.per_row, self.side, self.width, self.grid_side = SIZES[case.size]
        self.dtype = case.dtype

    def __getattr__(self, name: str) -> Any:
        if name not in RECIPES:
            raise AttributeError(name)
        self.random = np.random.default_rng(list(name.encode()))
        setattr(self, name, value := RECIPES[name](self))
        return value

    def values(self, *shape: int) -> Array:
        order: Any = self.case.order
        return np.asarray(generators.values(self.random, *shape), self.dtype, order=order)

    def uniform(self, rows: int, per_row: int) -> Matrix:
        return to_scipy(generators.uniform(self.random, rows, per_row)).astype(self.dtype)

    def tensor(self) -> Matrix:
        shape = (self.side,) * 3
        coords = self.random.integers(self.side, size=(3, self.n * self.per_row), dtype=np.int32)
        tensor = sp.coo_array((self.values(coords.shape[1]), tuple(coords)), shape)
        tensor.sum_duplicates()
        return tensor

    def system(self) -> Matrix:
        """A positive definite stencil. Its few large eigenvalues lie apart."""
        stencil = to_scipy(generators.stencil(self.random, self.grid_side))
        weights = stencil + stencil.T
        diagonal = weights.sum(axis=1) + 5
        diagonal[:3] *= (2, 3, 4)
        return (sp.diags_array(diagonal, format="csr") - weights).astype(self.dtype)

    def file(self, suffix: str) -> Path:
        return Path(_folder().name) / f"{self.case.size}-{self.case.type}{suffix}"

    def saved(self, suffix: str, save: Callable[[Path, Matrix], None]) -> Path:
        matrix = self.A
        save(path := self.file(suffix), matrix)
        return path


@cache
def _folder() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="tenuis-bench-")


@cache
def operands_of(case: Case) -> Operands:
    return Operands(case)


def like(matrix: Matrix, values: Array) -> Matrix:
    """Other values on the same pattern: SciPy's way to apply a function that it lacks."""
    return sp.csr_array((values, matrix.indices, matrix.indptr), matrix.shape)


def _shuffled_entries(matrix: Matrix) -> tuple[Array, Array]:
    entries, order = matrix.tocoo(), np.random.default_rng(0).permutation(matrix.nnz)
    return np.stack(entries.coords)[:, order], entries.data[order]


Recipes = dict[str, Callable[[Operands], Any]]

TENSORS: Recipes = {
    "A": lambda o: o.uniform(o.n, o.per_row),
    "B": lambda o: o.uniform(o.n, o.per_row),
    "C": lambda o: o.uniform(o.n, 3),
    "A2": lambda o: like(o.A, o.A.data[::-1].copy()),
    "F": lambda o: like(o.A, o.A.data / 2),  # Fractions, for arcsin and its like.
    "G": lambda o: like(o.A, o.A.data + 1),
    "H": lambda o: like(o.A, o.A.data * (o.A.data > 1)),  # Half of its entries are zeros.
    "K": Operands.system,
    "P": lambda o: abs(o.K),  # Its products do not cancel, so they compare in f32 too.
    "L": lambda o: sp.tril(o.A, -1, "csr") + sp.diags_array(o.A.sum(axis=1) + 1, format="csr"),
    "Q": lambda o: o.L.copy(),  # It is assigned to.
    "tile": lambda o: o.uniform(4, 1),
    "M": lambda o: o.A > 0,
    "N": lambda o: o.B > 0,
    "Z": lambda o: like(o.A, o.A.data + 1j * o.A2.data),
    "W": lambda o: o.uniform(o.side, max(o.side // 10, 4)),
    "T": Operands.tensor,
    "row": lambda o: o.A.reshape(1, -1).tocsr()[:, : o.n * o.width],
    "csc": lambda o: o.A.tocsc(),
    "coo": lambda o: o.A.tocoo(),
    "bsr": lambda o: sp.kron(o.uniform(o.n // 4, 3), o.values(4, 4), "bsr"),
}
"""Our line gets each of these as a `Tensor`."""

DENSE_MATRICES: Recipes = {
    "D": lambda o: o.values(o.side, o.side),
    "E": lambda o: o.W.toarray(order=o.case.order),
    "U": lambda o: o.values(o.side, o.width),
    "V": lambda o: o.values(o.side, o.width),
    "X": lambda o: o.values(o.n, o.width),
    "Y": lambda o: o.values(o.n, o.width),
    "Xt": lambda o: o.values(o.width, o.n),
    "features": lambda o: o.values(o.n, 128),
    "weights": lambda o: o.values(128, 128),
    "square": lambda o: o.values(o.side // 2, o.side // 2),
}
"""A job that names one of these runs in both memory orders."""

RECIPES: Recipes = {
    **TENSORS,
    **DENSE_MATRICES,
    "S": lambda o: o.A.copy(),  # It stays SciPy's in our line too.
    "n": lambda o: o.n,
    "dtype": lambda o: o.dtype,
    "other_dtype": lambda o: np.dtype(np.float32 if o.dtype == np.float64 else np.float64),
    "density": lambda o: o.per_row / o.n,
    "x": lambda o: o.values(o.n),
    "y": lambda o: o.values(o.n),
    "b": lambda o: o.values(o.grid_side**3),
    "u": lambda o: o.values(o.side),
    "out": lambda o: o.values(o.n),
    "target": lambda o: tn.asarray(o.A, copy=True),
    "fast": lambda o: tn.optimize(o.P),
    "order": lambda o: o.random.permutation(o.n),
    "rows": lambda o: o.random.permutation(o.n)[: o.n // 8],
    "columns": lambda o: o.random.permutation(o.n)[: o.n // 8],
    "mask": lambda o: o.random.random(o.n) < 0.5,
    "coords": lambda o: tuple(_shuffled_entries(o.A)[0]),
    "numbers": lambda o: _shuffled_entries(o.A)[1],
    "mtx": lambda o: o.saved(".mtx", scipy.io.mmwrite),
    "npz": lambda o: o.saved(".npz", lambda path, A: sp.save_npz(path, A, compressed=False)),
    "new_mtx": lambda o: o.file("-new.mtx"),
    "new_npz": lambda o: o.file("-new.npz"),
}
