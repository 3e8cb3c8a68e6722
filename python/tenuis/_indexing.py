"""Indexing by integers, slices, `None`, `...`, arrays and masks, by NumPy's rules."""

import operator
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from tenuis import _core, _graph, _listing
from tenuis._converting import is_sparse, to_numpy
from tenuis._core import Handle
from tenuis._foreign import Shape
from tenuis._graph import Node
from tenuis._reshaping import rearrange, reshape
from tenuis._selecting import Key, Listed, Selection, in_range, select

_INTEGERS = (int, np.integer)
_LISTS = (np.ndarray, list, tuple, range, Handle)
_ADVANCED = (int, np.ndarray, Node)


def _plain(key: Any) -> Any:
    if key is None or key is ... or isinstance(key, slice):
        return key
    if isinstance(key, _INTEGERS) and not isinstance(key, bool):
        return operator.index(key)
    if isinstance(key, Node):
        if np.dtype(key.dtype).kind not in "iu":
            raise IndexError(f"an index must hold integers or booleans, not {np.dtype(key.dtype)}")
        return key
    if is_sparse(key) and key.dtype == bool:
        return key
    array = to_numpy(key) if isinstance(key, _LISTS) else None
    if array is not None and array.ndim == 0 and array.dtype.kind in "iu":
        return int(array)
    if array is None or array.ndim == 0 or (array.size > 0 and array.dtype.kind not in "biu"):
        raise IndexError(
            "an index must be an integer, a slice, None, ..., or a list or array of integers "
            f"or booleans, but this is a {type(key).__name__}"
        )
    return array


def _range_of(key: slice, size: int) -> range:
    taken = range(*key.indices(size))
    return taken if len(taken) > 1 else range(taken[0], taken[0] + 1) if taken else range(0)


def _is_mask(key: Any) -> bool:
    return isinstance(key, np.ndarray | Handle | Node) and key.dtype == bool


def is_mask_of_most(keys: Sequence[Any], shape: Shape) -> bool:
    """Whether the key is a sparse mask of that shape, which holds where it is absent."""
    mask = keys[0] if len(keys) == 1 else None
    return is_sparse(mask) and mask.dtype == bool and mask.shape == shape and bool(mask.fill)  # type: ignore[union-attr]


def _spelled_out(keys: Sequence[Any], sizes: Shape) -> list[Any]:
    """Apart from `None` and an empty `...`, a key for each axis, and no masks."""
    used = sum(
        len(key.shape) if _is_mask(key) else key is not None and key is not ... for key in keys
    )
    ellipses = sum(key is ... for key in keys)
    if used > len(sizes) or ellipses > 1:
        raise IndexError(f"too many indices for a tensor of rank {len(sizes)}")
    spelled: list[Any] = []
    axis = 0
    for key in keys if ellipses else [*keys, ...]:
        own = [key]
        if key is ...:
            own = [slice(None)] * (len(sizes) - used)
            spelled += [...] * (not own)  # It still keeps arrays apart.
        elif _is_mask(key):
            if key.shape != (covered := sizes[axis : axis + len(key.shape)]):
                raise IndexError(
                    f"a mask of shape {key.shape} does not suit axis {axis}, where the sizes are "
                    f"{covered}"
                )
            own = list(_listing.nonzero(key))
        spelled += own
        axis += len(own) * (key is not None)
    return spelled


def _common_shape(arrays: Sequence[Any]) -> Shape:
    if len(arrays) < 2:
        return tuple(arrays[0].shape) if arrays else ()
    try:
        return _core.broadcast_shape([array.shape for array in arrays])
    except ValueError:
        shapes = ", ".join(str(array.shape) for array in arrays)
        raise IndexError(f"index arrays of the shapes {shapes} do not broadcast") from None


def _listed(arrays: Sequence[Any], shape: Shape) -> list[tuple[Listed, Any]]:
    """Each array without the dimensions that it broadcasts, so that `np.ix_` gives vectors."""
    starts = [len(shape) - len(x.shape) for x in arrays]
    spans = [
        [own for own, size in enumerate(x.shape, start) if size != 1]
        for x, start in zip(arrays, starts, strict=True)
    ]
    # A dimension of size 1 stays in one array, if possible in one that has no other.
    for own in (own for own, size in enumerate(shape) if size == 1):
        having = (span for span, start in zip(spans, starts, strict=True) if start <= own)
        min(having, key=len).append(own)
    results = []
    for x, start, span in zip(arrays, starts, map(sorted, spans), strict=True):
        axes = tuple(own - start for own in span)
        dimensions = tuple(span) or (None,) * bool(x.shape)
        results.append((Listed(dimensions), rearrange(x, axes or (None,))))
    return results


class Part(NamedTuple):
    """What a key means."""

    selection: Selection
    arrays: list[Any]
    """One for each listed key of the selection."""
    axes: tuple[int | None, ...]
    """For each dimension of the result, the selection's; None for a new one of size 1."""

    @property
    def shape(self) -> Shape:
        sizes = self.selection.shape
        return tuple(1 if axis is None else sizes[axis] for axis in self.axes)


def part_of(sizes: Shape, given: Sequence[Any]) -> Part:
    keys = _spelled_out(list(map(_plain, given)), sizes)
    advanced = [at for at, key in enumerate(keys) if isinstance(key, _ADVANCED)]
    are_apart = bool(advanced) and advanced[-1] - advanced[0] >= len(advanced)

    selected: list[Key] = []
    arrays: dict[int, Any] = {}
    is_new: list[bool] = []  # For each dimension of the result that is not the arrays'.
    place = None
    for key in keys:
        axis = len(selected)
        if key is None:
            is_new.append(True)
        elif isinstance(key, slice):
            is_new.append(False)
            selected.append(_range_of(key, sizes[axis]))
        elif isinstance(key, int):
            selected.append(in_range(key, axis, sizes[axis]))
        elif key is not ...:
            place = len(is_new) if place is None and key.shape else place
            arrays[axis] = key
            selected.append(Listed(()))
    if not (arrays or any(is_new)):
        return Part(Selection(tuple(selected), ()), [], tuple(range(len(is_new))))

    listed_shape = _common_shape(list(arrays.values()))
    listed = _listed(list(arrays.values()), listed_shape)
    for axis, (key, array) in zip(arrays, listed, strict=True):
        selected[axis], arrays[axis] = key, array
    selection = Selection(tuple(selected), listed_shape)
    first, count = selection.listed_place, len(listed_shape)
    others = iter([*range(first), *range(first + count, len(selection.shape))])
    axes = [None if own else next(others) for own in is_new]
    # NumPy counts integers as arrays here, and puts the dimensions of arrays that lie apart first.
    place = 0 if are_apart or place is None else place
    axes[place:place] = range(first, first + count)
    return Part(selection, list(arrays.values()), tuple(axes))


def _by_one_list(x: Any, part: Part) -> Any:
    """An array of several dimensions is taken as one list, which leaves the tensor its format."""
    selection, arrays, axes = part
    is_listing = [bool(key.dimensions) for key in selection.keys if isinstance(key, Listed)]
    flat = [reshape(y, -1) if lists else y for y, lists in zip(arrays, is_listing, strict=True)]
    keys = (Listed((0,)) if key == selection.lists[0] else key for key in selection.keys)
    x = select(x, Selection(tuple(keys), flat[is_listing.index(True)].shape), flat)
    first, spare = selection.listed_place, len(selection.listed_shape) - 1
    order = [
        own if own is None or own <= first else own - spare
        for own in axes
        if own is None or not first < own <= first + spare
    ]
    return reshape(rearrange(x, tuple(order)), part.shape)


def index(x: Any, given: Sequence[Any]) -> Any:
    sizes = x.shape
    if len(given) == len(sizes) > 0 and {int}.issuperset(map(type, given)):
        # Users read single elements in loops, so that takes the shortest way.
        return select(x, Selection(tuple(map(in_range, given, range(len(sizes)), sizes)), ()), ())
    if _graph.is_traced([x, *given]) and any(
        _is_mask(key) and not isinstance(key, np.ndarray) for key in given
    ):
        return _graph.call_unsized(lambda x, *keys: index(x, keys), [x, *given], x.dtype)
    if is_mask_of_most(given, sizes) and is_sparse(x):
        places, holds = _listing.flat_entries(given[0])
        return _listing.all_but(x, places[~holds])

    selection, arrays, axes = part = part_of(sizes, given)
    if len(selection.listed_shape) > 1 and len(selection.lists) == 1 and _graph.may_be_sparse(x):
        return _by_one_list(x, part)
    if selection.keys != tuple(map(range, sizes)):
        x = select(x, selection, arrays)
    return rearrange(x, axes)
