"""Reading a file on the workers. One pass sums up its parts, and a lazy one deals them out."""

import dataclasses
import itertools
import os
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import dask
import dask.array as da
import numpy as np
from dask.task_spec import Task, TaskRef
from dask.tokenize import tokenize
from numpy.typing import DTypeLike

import tenuis as tn
from tenuis import _core
from tenuis._files import Path, require_file
from tenuis._foreign import Array, Shape
from tenuis._reshaping import as_shape
from tenuis._tensor import tensor_of
from tenuis.dask import _chunks
from tenuis.dask._tasks import Block, Chunks, array_of, within_share

_BYTES_PER_ENTRY = 32
Span = tuple[int, int]
Entries = tuple[Array, Array]


@dataclass(frozen=True)
class _Summary:
    listed: int
    promised: int | None
    is_rebased: bool
    shape: Shape
    meta: tn.Tensor
    samples: list[tuple[Array, Array]]
    least: Array
    greatest: Array
    oddities: list[str]


@dataclass(frozen=True)
class _Source:
    path: str
    dtype: np.dtype[Any] | None
    shape: Shape | None
    filetype: str
    bases: tuple[int, ...] = (0,)
    """For each axis, the coordinate from which the file counts."""

    def part(
        self, span: Span, keeps: bool = True
    ) -> tuple[_core.Handle, tuple[int, int | None, bool], list[str]]:
        return _core.read_part(self.path, self.filetype, self.shape or (), self.dtype, *span, keeps)

    def rows(self, span: Span) -> Array:
        return tensor_of(self.part(span)[0]).to_numpy()

    def summary(self, span: Span, count: int) -> _Summary:
        handle, facts, oddities = self.part(span)
        part = tensor_of(handle)
        coords = part.coords
        extremes = coords.min(axis=1, initial=2**63 - 1), coords.max(axis=1, initial=-1)
        samples = [_chunks.sample_of(column, count) for column in coords]
        return _Summary(*facts, part.shape, _chunks.meta_like(part), samples, *extremes, oddities)

    def check_whole(self) -> None:
        """Raises what `tenuis.read` would, since a part knows neither its lines nor the total."""
        self.part((0, 2**63 - 1), keeps=False)

    def pieces(self, span: Span, chunks: Chunks) -> dict[Block, Entries]:
        coords, values = self.part(span)[0].entries()
        coords -= np.array(self.bases)[:, None]
        starts = [np.array(_chunks.starts_of(sizes)[:-1]) for sizes in chunks]
        places = [np.searchsorted(x, y, "right") - 1 for x, y in zip(starts, coords, strict=True)]
        for axis, place in enumerate(places):
            coords[axis] -= starts[axis][place]
        grid = tuple(map(len, chunks))
        numbers = np.ravel_multi_index(places, grid)
        order = np.argsort(numbers, kind="stable")
        groups = np.split(order, np.flatnonzero(np.diff(numbers[order])) + 1) if len(order) else []
        return {
            tuple(int(place[own[0]]) for place in places): (coords[:, own], values[own])
            for own in groups
        }

    def blocks(self, span: Span, chunks: Chunks) -> list[Block]:
        return list(self.pieces(span, chunks))


def _on_workers(function: Any, *columns: Any) -> list[Any]:
    call = dask.delayed(within_share(function), name="read")
    calls = [call(*row, pure=False) for row in zip(*columns, strict=True)]
    return list(dask.compute(*calls))


def _units_of(source: _Source) -> tuple[int, str]:
    require_file(source.path)
    return _core.units_of_file(source.path, source.filetype)


def _summaries(source: _Source, spans: list[Span]) -> list[_Summary]:
    try:
        summaries = _on_workers(
            source.summary, spans, [max(_chunks.SAMPLES // len(spans), 16)] * len(spans)
        )
    except (TypeError, ValueError):
        _on_workers(_Source.check_whole, [source])
        raise
    if summaries[0].promised not in (None, sum(summary.listed for summary in summaries)):
        _on_workers(_Source.check_whole, [source])
        raise ValueError(f"{source.path}: the file changed while it was read")
    return summaries


def _assembled(shape: Shape, format: str, like: tn.Tensor, *pieces: Entries | None) -> Any:
    found = [(like.coords, like.values), *filter(None, pieces)]
    coords, values = (np.concatenate(columns, axis=-1) for columns in zip(*found, strict=True))
    tensor = tn.from_coords(coords, values, shape, format, like.fill)
    return tensor.to_numpy() if format == "dense" else tensor


def _read_whole(source: _Source, format: str | None) -> Any:
    tensor = tn.read(
        source.path, format, source.dtype, shape=source.shape, filetype=source.filetype
    )
    return tensor.to_numpy() if tensor._data.is_dense else tensor


def _describe(source: _Source, format: str | None, chunks: Any) -> tuple[Chunks, Any]:
    array = _chunks.from_tensor(_read_whole(source, format), chunks)
    return array.chunks, array._meta


def _through_one_worker(name: str, source: _Source, format: str | None, chunks: Any) -> da.Array:
    ((chosen, meta),) = _on_workers(_describe, [source], [format], [chunks])
    task = Task((name, *[0] * len(chosen)), within_share(_read_whole, source, format))
    return array_of(name, [task], tuple((sum(sizes),) for sizes in chosen), meta).rechunk(chosen)


def _require_shape(source: _Source, shape: Shape) -> None:
    if source.shape not in (None, shape):
        raise ValueError(f"{source.path}: the file's shape is {shape}, not {source.shape}")


def _rows_in(source: _Source, span: Span, format: str | None) -> Any:
    rows = source.rows(span)
    return rows if format in (None, "dense") else tn.asarray(rows, format)


def _in_blocks_of_rows(
    name: str, source: _Source, count: int, format: str | None, chunks: Any
) -> da.Array:
    (first,) = _on_workers(source.rows, [(0, 1)])
    shape = (count, *first.shape[1:])
    _require_shape(source, shape)
    given = {0: chunks} if isinstance(chunks, str) else chunks
    chosen = da.core.normalize_chunks(_chunks.by_axis(given, len(shape)), shape, dtype=first.dtype)
    tasks = [
        Task((name, number, *[0] * len(shape[1:])), within_share(_rows_in, source, span, format))
        for number, span in enumerate(itertools.pairwise(_chunks.starts_of(chosen[0])))
    ]
    meta = np.empty((0,) * len(shape), first.dtype)
    like = meta if format in (None, "dense") else tn.asarray(meta, format)
    whole_rows = (chosen[0], *((size,) for size in shape[1:]))
    return array_of(name, tasks, whole_rows, like).rechunk(chosen)


def _blocks_within(summary: _Summary, source: _Source, chunks: Chunks) -> list[Block]:
    ends = (summary.least - source.bases, summary.greatest - source.bases)
    ranges = (
        range(*np.searchsorted(_chunks.starts_of(sizes), [least, greatest], "right") - [1, 0])
        for sizes, least, greatest in zip(chunks, *ends, strict=True)
    )
    return list(itertools.product(*ranges))


def _spans(units: int, unit: str) -> list[Span]:
    # A part's entries are held a few times over, with 64-bit coordinates.
    step = max(_chunks.chunk_bytes() // (4 * _BYTES_PER_ENTRY if unit == "values" else 4), 1)
    return [(start, min(start + step, units)) for start in range(0, units, step)]


def _dealt_out(
    name: str,
    source: _Source,
    summaries: dict[Span, _Summary],
    chunks: Chunks,
    format: str,
    like: tn.Tensor,
) -> da.Array:
    """Each part of the file is cut into pieces by block, and each block is made of its pieces."""
    meta = _assembled((0,) * len(chunks), format, like)
    if sum(len(sizes) > 1 for sizes in chunks) > 1:
        touched = _on_workers(source.blocks, summaries, [chunks] * len(summaries))
    else:
        touched = [_blocks_within(summary, source, chunks) for summary in summaries.values()]

    tasks, pieces = [], {block: list[TaskRef]() for block in np.ndindex(*map(len, chunks))}
    for number, (span, blocks) in enumerate(zip(summaries, touched, strict=True)):
        part = Task((f"part-{name}", number), within_share(source.pieces, span, chunks))
        tasks.append(part)
        for block in blocks:
            tasks.append(Task((f"piece-{name}", number, *block), dict.get, part.ref(), block))
            pieces[block].append(tasks[-1].ref())
    for block, own in pieces.items():
        size = tuple(sizes[place] for sizes, place in zip(chunks, block, strict=True))
        tasks.append(Task((name, *block), within_share(_assembled, size, format, like), *own))
    empty = (block for block, own in pieces.items() if not own)
    return _chunks.remember_empty(array_of(name, tasks, chunks, meta), empty)


def _in_parts(
    name: str, source: _Source, spans: list[Span], format: str | None, chunks: Any, path: Path
) -> da.Array:
    """A first pass over the parts finds the shape, the type and the chunks."""
    summaries = _summaries(source, spans)
    oddities = [oddity for summary in summaries for oddity in summary.oddities][:1]

    # A part of an edge list knows only its own ids, and whether its own values are integers.
    first = max(summaries, key=lambda summary: summary.meta.dtype.kind == "f")
    source = dataclasses.replace(source, dtype=first.meta.dtype)
    shape = tuple(map(max, zip(*(summary.shape for summary in summaries), strict=True)))
    if not first.is_rebased:
        bases = np.min([summary.least for summary in summaries], axis=0).clip(max=1)
        shape = tuple((np.max([x.greatest for x in summaries], axis=0) + 1 - bases).tolist())
        source = dataclasses.replace(source, bases=tuple(bases.tolist()))
        oddities += [
            f"{path}: column {axis + 1} holds a 0, so its coordinates are counted from 0"
            for axis in np.flatnonzero(bases == 0)
        ]
    _require_shape(source, shape)
    for oddity in oddities:
        warnings.warn(oddity, stacklevel=3)

    def sample(axis: int) -> tuple[Array, Array]:
        coordinates, weights = np.concatenate([summary.samples[axis] for summary in summaries], 1)
        order = np.argsort(coordinates)
        return coordinates[order] - source.bases[axis % len(source.bases)], weights[order]

    count = sum(int(summary.samples[0][1].sum()) for summary in summaries)
    if len(shape) == 2:
        format = format or ("csr" if 2 * count >= shape[0] else "dcsr")
    format = (format or "csf").lower() if format is None or "->" not in format else format
    nbytes = count * (first.meta.dtype.itemsize + 4 * max(len(shape) - 1, 1))
    chosen = _chunks.choose_chunks(chunks, shape, nbytes, format, sample)
    return _dealt_out(
        name, source, dict(zip(spans, summaries, strict=True)), chosen, format, first.meta
    )


def read(
    path: Path,
    chunks: Any = "auto",
    format: str | None = None,
    dtype: DTypeLike | None = None,
    *,
    shape: Sequence[int] | None = None,
    filetype: str | None = None,
) -> da.Array:
    """Reads a file that every worker can open. `chunks` is as for `from_tensor`.

    The workers check the file now, and read it again when the array is computed. They share edge
    lists, sparse Matrix Market, FROSTT and Binsparse files, and AnnData's and 10x Genomics'. Any
    other passes through one of them. The other arguments are those of `tenuis.read`.
    """
    source = _Source(
        os.path.join(os.getcwd(), path),
        None if dtype is None else np.dtype(dtype),
        None if shape is None else as_shape(shape),
        filetype or "",
    )
    ((units, unit),) = _on_workers(_units_of, [source])
    file = _core.file_of(source.path)
    status = os.path.exists(file) and os.stat(file)
    version = status and (status.st_size, status.st_mtime_ns)
    name = f"read-{tokenize(source, version, chunks, format, _chunks.chunk_bytes())}"
    if units == 0:
        return _through_one_worker(name, source, format, chunks)
    if unit == "rows":
        return _in_blocks_of_rows(name, source, units, format, chunks)
    return _in_parts(name, source, _spans(units, unit), format, chunks, path)
