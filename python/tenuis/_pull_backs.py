"""What a program, or a call between programs, makes of its result's cotangent.

Operands are as in `_computing`. A rule takes the arguments that were bound to the call's function,
the call's node, the cotangent, and the place of the input whose term it is to give.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from tenuis import (
    _arranging,
    _assigning,
    _computing,
    _converting,
    _creation,
    _graph,
    _indexing,
    _joining,
    _reshaping,
    _selecting,
    _steps,
)
from tenuis._array import unwrap, wrap
from tenuis._core import Kernel
from tenuis._foreign import Array, Shape
from tenuis._graph import Node, Rearranged
from tenuis._reshaping import rearrange, reshape
from tenuis._schedule import zeros


def same(x: Any) -> Any:
    """A call of this marks a value as the one that is varied, apart from its other uses."""
    return x


def of_program(
    kernel: Kernel,
    operands: Mapping[str, Any],
    results: Sequence[Node],
    cotangents: Sequence[Any],
    names: Sequence[str],
    keeps_results: bool = False,
) -> list[Node]:
    """The results if they are kept, and then the gradients of the named operands."""
    derived = kernel.derived(names, results=keeps_results, gradients=True)
    added = derived.operand_names()[-len(results) :]
    given = {
        name: zeros(result.shape, np.dtype(float), "csf") if own is None else own
        for name, result, own in zip(added, results, cotangents, strict=True)
    }
    likes = [
        Node(x.shape, np.dtype(x.dtype), [], _graph.may_be_sparse(x))
        for x in (operands[name] for name in names)
    ]
    return _graph.evaluated(derived, {**operands, **given}, [*results] * keeps_results + likes)


def _of_step(
    step: _steps.Step, inputs: Sequence[Any], node: Node, cotangent: Any, place: int
) -> Any:
    return of_program(step.kernel, step.named(inputs), [node], [cotangent], [f"a{place}"])[0]


def _summed_to(shape: Shape, cotangent: Any) -> Any:
    """Undoes broadcasting."""
    padded = (1,) * (len(cotangent.shape) - len(shape)) + shape
    axes = [axis for axis, size in enumerate(padded[-len(cotangent.shape) :]) if size == 1]
    return reshape(
        _computing.reduce(np.add, cotangent, axes, None, False) if axes else cotangent, shape
    )


def _of_numbers(ufunc: np.ufunc, node: Node, cotangent: Any, place: int) -> Any:
    numbers = list(map(_computing.strong, node.inputs))
    step = _steps.ufunc_call(ufunc, tuple(map(_computing.kind_of, numbers)), _steps.TypeRule())
    return _of_step(step, numbers, node, cotangent, place)


def _of_selection(selection: _selecting.Selection, node: Node, cotangent: Any, place: int) -> Any:
    if 0 in node.shape:
        return zeros(node.inputs[0].shape, node.dtype, "csf")
    step, inputs = _selecting.traced_statement(node.inputs[0], selection, node.inputs[1:])
    return _of_step(step, inputs, node, cotangent, place)


def _of_join(axis: int, shape: Shape, dtype: Any, node: Node, cotangent: Any, place: int) -> Any:
    start = sum(part.shape[axis] for part in node.inputs[:place])
    own = slice(start, start + node.inputs[place].shape[axis])
    return _indexing.index(cotangent, [*[slice(None)] * axis, own])


def _of_padding(widths: Array, values: Array, node: Node, cotangent: Any, place: int) -> Any:
    sides = zip(widths[:, 0].tolist(), node.inputs[0].shape, strict=True)
    return _indexing.index(cotangent, [slice(start, start + size) for start, size in sides])


def _of_kron(shape: Shape, node: Node, cotangent: Any, place: int) -> Any:
    letters = ["abcdefghijklmnop"[: len(shape)], "ABCDEFGHIJKLMNOP"[: len(shape)]]
    sizes = [size for pair in zip(*(x.shape for x in node.inputs), strict=True) for size in pair]
    subscripts = f"{','.join(letters)}->{''.join(map(''.join, zip(*letters, strict=True)))}"
    step, inputs = _computing.einsum_step(subscripts, node.inputs)
    pairs = Node(tuple(sizes), node.dtype, [], node.has_sparse_source)
    return _of_step(step, inputs, pairs, reshape(cotangent, sizes), place)


def _of_cumsum(
    axis: int | None, shape: Shape, dtype: Any, node: Node, cotangent: Any, place: int
) -> Any:
    turned = np.flip(np.cumsum(np.flip(wrap(cotangent), axis), axis), axis)
    return reshape(unwrap("the cotangent", turned), node.inputs[0].shape)


def _of_assignment(node: Node, cotangent: Any, place: int) -> Any:
    _, value, *keys = node.inputs
    if place == 0:
        return _graph.call(
            _assigning.assign_to_copy_now, [cotangent, 0, *keys], node.shape, cotangent.dtype
        )
    if not all(key is None or key is Ellipsis or isinstance(key, int | slice) for key in keys):
        raise TypeError(
            "an assignment through an index array or a mask has no derivative by the value; use "
            "tenuis.where, or += in the notation"
        )
    return _summed_to(value.shape, _indexing.index(cotangent, keys))


def _of_from_coords(
    shape: Shape, format: str, fill: Any, node: Node, cotangent: Any, place: int
) -> Any:
    values, *columns = node.inputs
    return _summed_to(values.shape, _indexing.index(cotangent, columns))


def _unchanged(node: Node, cotangent: Any, place: int) -> Any:
    return cotangent


_RULES: dict[Callable[..., Any], Callable[..., Any]] = {
    same: _unchanged,
    np.asarray: _unchanged,
    _converting.dense_copy: _unchanged,
    _reshaping.reshape_now: lambda _, node, own, place: reshape(own, node.inputs[0].shape),
    _arranging.broadcast_now: lambda _, node, own, place: _summed_to(node.inputs[0].shape, own),
    _arranging.diag_now: lambda k, node, own, place: unwrap("", wrap(own).diagonal(k)),
    _arranging.pad_now: _of_padding,
    _arranging.kron_now: _of_kron,
    _arranging.cumsum_now: _of_cumsum,
    _assigning.assign_to_copy_now: _of_assignment,
    _computing.ufunc_of_numbers_now: _of_numbers,
    _creation.from_coords_now: _of_from_coords,
    _joining.concatenate_now: _of_join,
    _selecting.select_now: _of_selection,
}
"""For each function that a `Called` node may hold. One that is missing has no derivative."""


def of_call(node: Any, cotangent: Any, place: int) -> Any:
    """The term that a `Called` or `Rearranged` node adds to the cotangent of that input."""
    cotangent = _computing.strong(cotangent)
    if isinstance(node, Rearranged):
        axes = range(len(node.inputs[0].shape))
        return rearrange(
            cotangent, tuple(node.axes.index(a) if a in node.axes else None for a in axes)
        )
    rule = _RULES.get(getattr(node.function, "func", node.function))
    if rule is None:
        raise TypeError(
            "what a mask selects, or unique finds, has no derivative; use tenuis.keep or "
            "tenuis.where"
        )
    return rule(*getattr(node.function, "args", ()), node, cotangent, place)
