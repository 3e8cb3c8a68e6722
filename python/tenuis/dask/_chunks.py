"""Choosing chunks that hold equal numbers of entries, and remembering which blocks are empty."""

import itertools
import math
import re
from collections.abc import Callable, Iterable
from typing import Any

import dask.array as da
import dask.config
import numpy as np
from dask.system import CPU_COUNT
from dask.task_spec import DataNode
from dask.tokenize import tokenize
from dask.utils import parse_bytes
from numpy.lib.array_utils import normalize_axis_index

import tenuis as tn
from tenuis._foreign import Array, Shape, is_scipy
from tenuis.dask._tasks import Block, Chunks, array_of

SAMPLES = 1 << 18
_LEAST_BYTES = 1 << 20
_MOST_ARRAYS_KNOWN = 1024

Sample = Callable[[int], tuple[Array, Array]]
"""For an axis, coordinates in order, and how many entries each stands for."""

# By the array's name, which outlasts `persist`.
_empty_blocks: dict[str, frozenset[Block]] = {}


def remember_empty(array: da.Array, blocks: Iterable[Block]) -> da.Array:
    if len(_empty_blocks) >= _MOST_ARRAYS_KNOWN:
        _empty_blocks.pop(next(iter(_empty_blocks)))
    _empty_blocks[array.name] = frozenset(blocks)
    return array


def is_empty(operand: Any, block: Block) -> bool:
    """Whether the block is known to store nothing."""
    return isinstance(operand, da.Array) and block in _empty_blocks.get(operand.name, ())


def chunk_bytes() -> int:
    return int(parse_bytes(dask.config.get("array.chunk-size")))


def starts_of(sizes: Iterable[int]) -> list[int]:
    """One more than there are sizes."""
    return [0, *itertools.accumulate(sizes)]


def sample_of(coordinates: Array, most: int = SAMPLES) -> tuple[Array, Array]:
    count = min(len(coordinates), most)
    places = np.arange(count) * len(coordinates) // max(count, 1)
    return np.sort(coordinates)[places], np.diff(places, append=len(coordinates))


def _balanced(size: int, count: int, sample: tuple[Array, Array], step: int) -> tuple[int, ...]:
    coordinates, weights = sample
    before = np.cumsum(weights) - weights
    places = np.searchsorted(before, np.arange(1, count) * (weights.sum() / count))
    cuts = {int(cut) // step * step for cut in coordinates[places[places < len(coordinates)]]}
    return tuple(end - start for start, end in itertools.pairwise(sorted({0, size} | cuts))) or (0,)


def _block_shape(format: str, rank: int) -> Shape:
    blocked = re.fullmatch(r"bsr\((\d+), *(\d+)\)", format)
    return tuple(map(int, blocked.groups())) if blocked else (1,) * rank


def by_axis(chunks: Any, rank: int) -> tuple[Any, ...]:
    if isinstance(chunks, dict):
        given = {normalize_axis_index(axis, rank): own for axis, own in chunks.items()}
        return tuple(given.get(axis, -1) for axis in range(rank))
    return tuple(chunks) if isinstance(chunks, tuple | list) else (chunks,) * rank


def _chunk_count(nbytes: int, stated: set[str]) -> int:
    if not stated:
        return max(-(-nbytes // chunk_bytes()), min(CPU_COUNT, nbytes // _LEAST_BYTES), 1)
    try:
        (limit,) = set(map(parse_bytes, stated))
    except ValueError:
        limit = 0
    if limit <= 0:
        raise ValueError(
            f"'chunks' takes sizes, -1, 'auto' and one amount such as '1MiB', not {sorted(stated)}"
        )
    return max(-(-nbytes // int(limit)), 1)


def choose_chunks(chunks: Any, shape: Shape, nbytes: int, format: str, sample: Sample) -> Chunks:
    """Dask's spellings. A string alone splits the dimension that the format stores first."""
    if isinstance(chunks, str):
        chunks = {int(format in ("csc", "dcsc")): chunks}
    chunks = by_axis(chunks, len(shape))
    free = [axis for axis, given in enumerate(chunks) if isinstance(given, str)]
    fixed = tuple(-1 if axis in free else given for axis, given in enumerate(chunks))
    chosen = list(da.core.normalize_chunks(fixed, shape))

    wanted = _chunk_count(nbytes, {chunks[axis] for axis in free} - {"auto"})
    for axis in free:
        others = math.prod(len(sizes) for own, sizes in enumerate(chosen) if own not in free)
        count = math.ceil((wanted / others) ** (1 / len(free)))
        if count > 1:
            step = _block_shape(format, len(shape))[axis]
            chosen[axis] = _balanced(shape[axis], count, sample(axis), step)
    return tuple(chosen)


def meta_like(tensor: tn.Tensor) -> tn.Tensor:
    nowhere = np.empty((tensor.ndim, 0), int)
    return tn.from_coords(nowhere, np.empty(0, tensor.dtype), (0,) * tensor.ndim, fill=tensor.fill)


def _cut(tensor: tn.Tensor, chunks: Chunks, axes: list[int]) -> dict[Block, Any]:
    """One axis at a time, so that no slice has to search the whole tensor."""
    blocks: dict[Block, Any] = {(0,) * tensor.ndim: tensor}
    for axis in axes:
        spans = list(itertools.pairwise(starts_of(chunks[axis])))
        blocks = {
            (*block[:axis], number, *block[axis + 1 :]): part[*[slice(None)] * axis, start:end]
            for block, part in blocks.items()
            for number, (start, end) in enumerate(spans)
        }
    return blocks


def from_tensor(tensor: Any, chunks: Any = "auto") -> da.Array:
    """Cuts a `Tensor`, a SciPy matrix or a dense array that this process holds into a Dask array.

    `chunks` is as in Dask, but `"auto"`, for the whole or for an axis, balances the stored entries.
    It gives a chunk for each core, or more if they would exceed Dask's `array.chunk-size`. An
    amount such as `"1MiB"` balances them too, in chunks of about that size.
    """
    # The graph outlasts this call, so it takes a copy of what only a Tensor promises not to change.
    whole = tn.asarray(tensor, copy=is_scipy(tensor) or None)
    if whole._data.is_dense:
        return da.from_array(whole.to_numpy(), by_axis(chunks, whole.ndim))

    def sample(axis: int) -> tuple[Array, Array]:
        if whole.format != ("csr", "csc", "")[min(axis, 2)]:
            return sample_of(whole.coords[axis])
        return np.arange(whole.shape[axis]), np.diff(whole._data.arrays()[0]).astype(np.int64)

    chosen = choose_chunks(chunks, whole.shape, whole.nbytes, whole.format, sample)
    axes = list(range(whole.ndim))
    blocks = _cut(whole, chosen, axes[::-1] if whole.format in ("csc", "dcsc") else axes)
    steps = _block_shape(whole.format, whole.ndim)
    if max(steps) > 1 and not any(x % y for xs, y in zip(chosen, steps, strict=True) for x in xs):
        blocks = {block: part.asformat(whole.format) for block, part in blocks.items()}
    name = f"tensor-{tokenize(whole, chosen)}"
    nodes = [DataNode((name, *block), part) for block, part in blocks.items()]
    empty = (block for block, part in blocks.items() if part.nnz == 0)
    return remember_empty(array_of(name, nodes, chosen, meta_like(whole)), empty)
