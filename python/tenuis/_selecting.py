"""Taking part of a tensor, given one key for each of its axes. `_indexing` makes the keys."""

import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from tenuis import _computing, _core, _fusing, _graph, _moving, _steps
from tenuis._converting import is_sparse, to_numpy
from tenuis._core import Handle
from tenuis._foreign import Array, Shape
from tenuis._graph import Node
from tenuis._steps import Kind, Step

_INT64 = np.dtype(np.int64)


class Listed(NamedTuple):
    """A key whose coordinates are in an array. Such arrays broadcast together."""

    dimensions: tuple[int | None, ...]
    """For each dimension of the array, which of the common ones it is; None if it broadcasts. With
    none at all the key is a traced integer, which comes as an array of one element.
    """


Key = int | range | Listed


class Selection(NamedTuple):
    """The result has a dimension for each range, and the arrays' in the place of the first."""

    keys: tuple[Key, ...]
    listed_shape: Shape

    @property
    def shape(self) -> Shape:
        sizes = [len(key) for key in self.keys if isinstance(key, range)]
        sizes[self.listed_place : self.listed_place] = self.listed_shape
        return tuple(sizes)

    @property
    def listed_place(self) -> int:
        place = 0
        for key in self.keys:
            if isinstance(key, Listed) and key.dimensions:
                break
            place += isinstance(key, range)
        return place

    @property
    def lists(self) -> list[Listed]:
        return [key for key in self.keys if isinstance(key, Listed) and key.dimensions]

    @property
    def lists_elements(self) -> bool:
        """Whether it is like `A[rows, columns]`, which is dense."""
        return len(self.lists) > 1 and len(self.shape) == 1

    def spread(self, arrays: Sequence[Array]) -> list[Array]:
        """The lists' index arrays, each with all the dimensions that they have together."""
        sizes = self.listed_shape
        return [
            array.reshape([n if own in key.dimensions else 1 for own, n in enumerate(sizes)])
            for array, key in zip(arrays, self.lists, strict=True)
        ]


def in_range(index: int, axis: int, size: int) -> int:
    if not -size <= index < size:
        raise IndexError(f"index {index} is out of bounds for axis {axis} with size {size}")
    return index % size


def _all_in_range(axis: int, size: int, indices: Any) -> Array:
    array = to_numpy(indices)
    if not array.size:
        return array.astype(np.int64)
    least = int(array.min())
    in_range(least, axis, size)
    in_range(int(array.max()), axis, size)
    array = np.ascontiguousarray(array, np.int64)
    return np.where(array < 0, array + size, array) if least < 0 else array


def _listed_axes(selection: Selection) -> list[int]:
    return [axis for axis, key in enumerate(selection.keys) if isinstance(key, Listed)]


def checked(shape: Shape, selection: Selection, indices: Sequence[Any]) -> list[Array]:
    """The array of each listed key, with coordinates from 0 up."""
    pairs = zip(_listed_axes(selection), indices, strict=True)
    return [_all_in_range(axis, shape[axis], given) for axis, given in pairs]


@_steps.cached
def _gathering(x: Kind, selection: Selection) -> Step:
    """The operands are x, the arrays, and the other keys' first coordinates. These are not read
    from the selection, so that all slices of one length share the step.
    """
    return Step(*_core.selection_step(x.shape, x.dtype, *selection))


def _statement(x: Any, selection: Selection, arrays: Sequence[Any]) -> tuple[Step, list[Any]]:
    keys, starts = list(selection.keys), []
    for axis, (key, size) in enumerate(zip(keys, x.shape, strict=True)):
        if isinstance(key, int):
            starts.append(_moving.offset(key))
            keys[axis] = 0
        elif isinstance(key, range) and key != range(size):
            starts.append(_moving.offset(key.start))
            keys[axis] = range(0, len(key) * key.step, key.step)
    step = _gathering(Kind(x.shape, x.dtype), Selection(tuple(keys), selection.listed_shape))
    return step, [x, *arrays, *starts]


def _from_dense(array: Array, selection: Selection, arrays: Sequence[Array]) -> Any:
    basic: list[Any] = []
    for key in selection.keys:
        if isinstance(key, range):
            basic.append(slice(key.start, key.stop if key.stop >= 0 else None, key.step))
        else:
            basic.append(key if isinstance(key, int) else slice(None))
    view = array[tuple(basic)]
    if not arrays:
        return view
    # With their axes side by side, NumPy leaves the arrays' dimensions in that place.
    rest = [key for key in selection.keys if not isinstance(key, int)]
    axes = [axis for axis, key in enumerate(rest) if isinstance(key, Listed)]
    view = np.moveaxis(view, axes, range(axes[0], axes[0] + len(axes)))
    return view[*[slice(None)] * axes[0], *selection.spread(arrays)]


def _format_of_part(x: Handle) -> str:
    """For one of the same rank."""
    return x.format if _core.suits_parts(x) else "csf" if "batch" in x.format else ""


def _from_sparse(x: Handle, selection: Selection, arrays: Sequence[Array]) -> Any:
    shape = selection.shape
    if selection.lists_elements:
        return _computing.apply(*_statement(x, selection, arrays))
    if not arrays and 0 not in shape and (copy := _core.copied_part(x, selection.keys)):
        return copy if shape else to_numpy(copy)[()]
    format = _format_of_part(x) if len(shape) == x.ndim else ""
    if 0 in shape:
        return _moving.empty_like(x, shape, format)
    return _moving.run(*_statement(x, selection, arrays), format)


def _taken(x: Any, selection: Selection, arrays: Sequence[Array]) -> Any:
    if is_sparse(x):
        return _from_sparse(x, selection, arrays)
    return _from_dense(to_numpy(x), selection, arrays)


def select_now(selection: Selection, x: Any, *indices: Any) -> Any:
    if not indices:
        return _taken(x, selection, ())
    keys, arrays = list(selection.keys), []
    for axis, array in zip(
        _listed_axes(selection), checked(x.shape, selection, indices), strict=True
    ):
        if keys[axis] == Listed(()):
            keys[axis] = array.item()
        else:
            arrays.append(array)
    return _taken(x, Selection(tuple(keys), selection.listed_shape), arrays)


def _as_subscripts(axis: int, size: int, indices: Any) -> Any:
    """Coordinates from 0 up. An array that a program computes is checked where it is read."""
    if not isinstance(_graph.base_of(indices), _graph.Computed) or _graph.may_be_sparse(indices):
        check = functools.partial(_all_in_range, axis, size)
        if not isinstance(indices, Node):
            return check(indices)
        return _graph.Called(indices.shape, _INT64, [indices], False, check)
    wrapped = f"where({{0}} < 0, int64({{0}}) + {size}, int64({{0}}))"
    step = _steps.pointwise(wrapped, _INT64, [Kind(indices.shape, indices.dtype)])
    return _computing.apply(step, [indices])


def traced_statement(
    x: Any, selection: Selection, indices: Sequence[Any]
) -> tuple[Step, list[Any]]:
    pairs = zip(_listed_axes(selection), indices, strict=True)
    arrays = [_as_subscripts(axis, x.shape[axis], given) for axis, given in pairs]
    return _statement(x, selection, arrays)


def _keeps_each_axis(selection: Selection) -> bool:
    """Whether each axis gives one dimension of its own, so that a statement's result is sparse."""
    listed = [own for key in selection.lists for own in key.dimensions]
    is_one_each = listed == list(range(len(selection.lists)))
    return is_one_each and len(selection.shape) == len(selection.keys)


def select(x: Any, selection: Selection, indices: Sequence[Any]) -> Any:
    """`indices` holds the array of each listed key. They may count from the end."""
    if not _graph.is_traced([x, *indices]):
        return select_now(selection, x, *indices)
    shape = selection.shape
    indices = [given if isinstance(given, Node) else given.copy() for given in indices]
    is_dense = not shape or selection.lists_elements or not _graph.may_be_sparse(x)
    has_source = bool(shape) and _graph.has_sparse_source(x) and not selection.lists_elements
    function = functools.partial(select_now, selection)
    call = _graph.Called(shape, x.dtype, [x, *indices], has_source, function)
    # A number that its own program computes would make dense whatever takes it for a fill.
    if 0 in shape or not (shape or indices) or not (is_dense or _keeps_each_axis(selection)):
        return call
    step, inputs = traced_statement(call.inputs[0], selection, indices)
    if indices:  # A statement makes a first level that follows a list dense.
        return _fusing.moved(call, step, inputs, 1, is_dense, formats=("csr", "csc"))
    return _fusing.moved(call, step, inputs, 1, is_dense, is_view=is_dense)
