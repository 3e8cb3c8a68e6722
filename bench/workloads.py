"""The sparse inputs: generated ones, cached on disk, and the patterns of Matrix Market files."""

import hashlib
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np
import scipy.io
import scipy.sparse

from bench import generators
from bench.places import WORKLOAD_CACHE
from bench.tensor import Tensor, from_scipy, to_scipy


class Workload(Protocol):
    @property
    def name(self) -> str: ...

    def draw(self, seed: int) -> Tensor:
        """Draws with different seeds have the same shape."""

    def right_factor(self) -> Tensor:
        """A matrix by which the first draw can be multiplied."""


@dataclass(frozen=True)
class Generated:
    name: str
    generator: Callable[..., Tensor]
    sizes: tuple[int, ...]

    def draw(self, seed: int) -> Tensor:
        recipe = Path(generators.__file__).read_text() + repr((self.sizes, seed))
        file = (
            WORKLOAD_CACHE / f"{self.name}-{hashlib.sha256(recipe.encode()).hexdigest()[:12]}.npz"
        )
        if not file.exists():
            _save(self.generator(np.random.default_rng(seed), *self.sizes), file)
        return _load(file)

    def right_factor(self) -> Tensor:
        return self.draw(1)


@dataclass(frozen=True)
class MatrixFile:
    """A file's pattern under seeded values. Later draws rotate its rows."""

    path: Path

    @property
    def name(self) -> str:
        return self.path.name.removesuffix(".gz").removesuffix(".mtx")

    def draw(self, seed: int) -> Tensor:
        pattern = scipy.sparse.csr_array(scipy.io.mmread(self.path))
        rotated = pattern[np.roll(np.arange(pattern.shape[0]), seed)]
        return generators.with_pattern_of(np.random.default_rng(seed), rotated)

    def right_factor(self) -> Tensor:
        return from_scipy(to_scipy(self.draw(0)).T.tocsr())


def _save(tensor: Tensor, file: Path) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    unfinished = file.with_suffix(f".{os.getpid()}.npz")
    np.savez(unfinished, tensor.format, tensor.shape, *tensor.fields)
    unfinished.replace(file)


def _load(file: Path) -> Tensor:
    with np.load(file) as archive:
        name, shape, *fields = archive.values()
    return Tensor(str(name), tuple(shape.tolist()), tuple(fields))


STENCIL = Generated("stencil", generators.stencil, (64,))
FEM = Generated("fem", generators.fem, (32,))
FEM_BSR = Generated("fem-bsr", generators.fem_in_blocks, (32,))
RMAT = Generated("rmat", generators.rmat, (18,))
UNIFORM = Generated("uniform", generators.uniform, (200_000, 16))
SMALL = Generated("small", generators.uniform, (5_000, 20))
WEIGHTS = Generated("weights", generators.weights, (2048,))
TENSOR = Generated("tensor", generators.skewed_tensor, (2_000_000,))

# Products of sparse matrices grow quickly, so they get smaller inputs.
SPGEMM_STENCIL = Generated("stencil", generators.stencil, (40,))
SPGEMM_RMAT = Generated("rmat", generators.rmat, (13,))
SPGEMM_UNIFORM = Generated("uniform", generators.uniform, (50_000, 16))
TRIANGLES_RMAT = Generated("rmat", generators.rmat, (16,))
