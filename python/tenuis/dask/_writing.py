"""Writing a file on the workers: each saves its slabs beside the file, and one joins them."""

import os
import shutil
import uuid
from typing import Any

import dask
import dask.array as da

import tenuis as tn
from tenuis import _core
from tenuis._files import Path
from tenuis._foreign import Shape
from tenuis.dask._chunks import starts_of
from tenuis.dask._stage import is_sparse
from tenuis.dask._tasks import within_share


def _list_format(rank: int, first: int) -> str:
    """Sorted coordinates, with that dimension first."""
    order = [first, *(axis for axis in range(rank) if axis != first)]
    kinds = ["compressed(nonunique)", *["singleton(nonunique, soa)"] * (rank - 2), "singleton(soa)"]
    levels = (
        f"d{axis} : {kind if rank > 1 else 'compressed'}"
        for axis, kind in zip(order, kinds, strict=False)
    )
    return f"({', '.join(f'd{axis}' for axis in range(rank))}) -> ({', '.join(levels)})"


def _save_slab(
    file: str, shape: Shape, axis: int, start: int, fill: Any, slab: Any
) -> tuple[int, Any]:
    tensor = slab if is_sparse(slab) else tn.asarray(slab, "coo", fill)
    coords = tensor.coords
    coords[axis] += start
    placed = tn.from_coords(
        coords, tensor.values, shape, _list_format(len(shape), axis), tensor.fill
    )
    os.makedirs(os.path.dirname(file), exist_ok=True)
    tn.write(file, placed)
    return placed.nnz, placed.fill


def _join(path: str, files: list[str], *saved: tuple[int, Any]) -> None:
    _core.join_files(path, files, sum(count for count, _ in saved))


def _place_for_slabs(path: str) -> str | None:
    """A new name beside the file that a link leads to, if its folder can be written."""
    target = os.path.realpath(path)
    os.stat(os.path.dirname(target))
    if os.path.exists(path):  # Refused before the work, rather than after it.
        os.close(os.open(path, os.O_WRONLY | os.O_NONBLOCK))
    if not os.access(os.path.dirname(target), os.W_OK, effective_ids=True):
        return None
    return f"{target}.{uuid.uuid4().hex[:8]}.parts"


def write(path: Path, array: da.Array) -> None:
    """Computes the array into a file that every worker can reach. It appears whole or not at all.

    No worker holds more than a slab of a sparse array that goes to an edge list, Matrix Market,
    FROSTT or Binsparse. A dense array, any other file, and one in a read-only folder pass through
    one worker.
    """
    if not isinstance(array, da.Array):
        raise TypeError(
            f"'array' is a {type(array).__name__}; tenuis.write takes what is not Dask's"
        )
    path = os.path.join(os.getcwd(), path)  # `abspath` would resolve `..` without regard to links.
    is_joined = _core.can_join_into(path, array.ndim) and is_sparse(array)
    folder = dask.delayed(_place_for_slabs)(path).compute() if is_joined else None
    if folder is None:
        whole = array.rechunk(-1).to_delayed().item()
        dask.delayed(within_share(tn.write))(path, whole).compute()
        return
    axis = max(range(array.ndim), key=lambda own: array.numblocks[own])
    slabs = (
        array.rechunk({own: -1 for own in range(array.ndim) if own != axis}).to_delayed().ravel()
    )
    files = [os.path.join(folder, f"{number}.bsp.h5") for number in range(len(slabs))]
    save = dask.delayed(within_share(_save_slab))
    saved = [
        save(file, array.shape, axis, start, array._meta.fill, slab)
        for file, start, slab in zip(files, starts_of(array.chunks[axis]), slabs, strict=False)
    ]
    try:
        dask.delayed(within_share(_join))(path, files, *saved).compute()
    finally:
        dask.delayed(shutil.rmtree)(folder, ignore_errors=True).compute()
