"""Results whose size depends on the values: the places of nonzeros, and the distinct values."""

import math
import operator
from typing import Any

import numpy as np

from tenuis import _core, _graph, _steps
from tenuis._converting import is_sparse, to_numpy
from tenuis._core import Handle
from tenuis._foreign import Array, dense_array
from tenuis._reshaping import reshape

_INT64 = np.dtype(np.int64)


@_steps.cached
def _keeping_nonzeros(rank: int, format: str) -> _core.Kernel:
    x, y = _steps.elements(rank, "x", "y")
    return _steps.kernel_for(f"{y} = keep({x} != 0, {x} != 0)", format)


def _nonzero(x: Any) -> list[Array]:
    # If the absent entries count, the answer is larger than the dense tensor.
    if not is_sparse(x) or x.fill:
        return list(np.nonzero(to_numpy(x)))
    format = "csr" if x.format in ("csr", "csc") else "csf"
    kept = _keeping_nonzeros(x.ndim, format).run({"x": x}, dense_array)
    columns: list[Array] = kept.asformat("coo, crdWidth = 64").give_away()[1:-1]
    return [column.view(np.int64) for column in columns]


def _each(listed: Any, dtypes: list[np.dtype[Any]]) -> tuple[Any, ...]:
    items = map(operator.itemgetter, range(len(dtypes)))
    return tuple(map(_graph.call_unsized, items, [[listed]] * len(dtypes), dtypes))


def nonzero(x: Any) -> tuple[Any, ...]:
    """In row-major order."""
    if not _graph.is_traced([x]):
        return tuple(_nonzero(x))
    return _each(_graph.call_unsized(_nonzero, [x], _INT64), [_INT64] * len(x.shape))


def argwhere(x: Any) -> Any:
    def rows(x: Any) -> Array:
        return np.stack(_nonzero(x)).T if x.shape else np.argwhere(to_numpy(x))

    return _graph.call_unsized(rows, [x], _INT64)


def flat_entries(x: Handle) -> tuple[Array, Array]:
    """The entries' places in row-major order, rising, and their values."""
    coords, values = reshape(x, -1).asformat("csf").entries()
    return coords[0], values


def all_but(x: Handle, places: Array) -> Handle:
    """The sparse vector of the elements in row-major order, without those at these places."""
    own, values = flat_entries(x)
    is_kept = ~np.isin(own, places)
    moved = (own - np.searchsorted(places, own))[is_kept]
    size = math.prod(x.shape) - len(places)
    return _core.from_coords([moved], values[is_kept], (size,), "", np.asarray(x.fill))


def _unique(x: Any, wanted: dict[str, bool], equal_nan: bool) -> list[Any]:
    if not is_sparse(x):
        found = np.unique(to_numpy(x), *wanted.values(), equal_nan=equal_nan)  # type: ignore[call-overload]
        return list(found) if any(wanted.values()) else [found]
    if "nonunique" in x.format or "loose" in x.format or "batch" in x.format:
        x = x.asformat("csf")
    absent = math.prod(x.shape) - x.nnz
    fill = np.full(min(absent, 1), x.fill)
    if absent > 1 and not equal_nan and np.isnan(x.fill):
        raise ValueError("with equal_nan=False each absent NaN would be listed")
    if not (wanted["index"] or wanted["inverse"]):
        values = np.concatenate([x.arrays()[-1], fill])
        if not wanted["counts"]:
            return [np.unique(values, equal_nan=equal_nan)]
        distinct, counts = np.unique(values, return_counts=True, equal_nan=equal_nan)
        counts[np.searchsorted(distinct, fill).clip(max=len(counts) - 1)] += absent - 1
        return [distinct, counts]

    # The first absent element stands in its place for them all.
    places, values = flat_entries(x)
    gap = int(np.count_nonzero(places == np.arange(len(places))))
    distinct, first, inverse, counts = np.unique(
        np.insert(values, gap, fill), True, True, True, equal_nan=equal_nan
    )
    gaps = [gap] * len(fill)
    counts[inverse[gaps]] += absent - 1
    results = {"index": np.insert(places, gap, gaps)[first], "counts": counts}
    if wanted["inverse"]:
        of_fill = np.asarray(inverse[gap] if absent else 0)
        flat = [places], np.delete(inverse, gaps), (math.prod(x.shape),)
        results["inverse"] = reshape(_core.from_coords(*flat, "", of_fill), x.shape)
    return [distinct, *(results[name] for name, is_wanted in wanted.items() if is_wanted)]


def unique(x: Any, index: bool, inverse: bool, counts: bool, equal_nan: bool) -> tuple[Any, ...]:
    """The distinct values, and what else is asked for. The inverse of a sparse tensor is sparse."""
    wanted = {"index": index, "inverse": inverse, "counts": counts}
    listed = _graph.call_unsized(lambda x: _unique(x, wanted, equal_nan), [x], x.dtype)
    return _each(listed, [x.dtype, *[_INT64] * sum(map(bool, wanted.values()))])
