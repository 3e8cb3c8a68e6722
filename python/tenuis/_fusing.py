"""Which selections and joins of a traced function are statements of its programs.

A statement saves a copy, and perhaps a program. But whether its result is sparse follows the
notation's rules, whereas part of a sparse tensor is always sparse, and so is a join with one. Where
the two could differ, the operation is called between programs, as it would be outside `jit`.
"""

import contextlib
import dataclasses
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from tenuis import _graph
from tenuis._core import Handle
from tenuis._graph import (
    Called,
    Computed,
    Evaluated,
    Moved,
    Node,
    Rearranged,
    base_of,
    may_be_sparse,
)
from tenuis._moving import PLAIN_FORMATS
from tenuis._schedule import Schedule
from tenuis._steps import Step

_MOST_MOVES = 32
"""More come from an unrolled loop, which would make one program too large to compile."""


def _is_at_most_transposed(x: Any) -> bool:
    """In a statement, a new axis is not sparse, and one that is dropped may leave a dense rest."""
    while isinstance(x, Rearranged):
        if None in x.axes or len(x.axes) != len(x.inputs[0].shape):
            return False
        x = x.inputs[0]
    return True


def _is_given_sparse(x: Any) -> bool:
    """Whether it holds only entries of sparse arguments and constants, and so has their fill."""
    base = base_of(x)
    if isinstance(base, Moved):
        return base.is_given_sparse
    return type(base) in (Node, Handle) and _graph.has_sparse_source(base)


def _sources(node: Moved) -> Sequence[Any]:
    return node.inputs[: node.source_count]


def moved(
    call: Called,
    step: Step,
    inputs: Sequence[Any],
    source_count: int,
    is_dense: bool,
    is_view: bool = False,
    formats: Sequence[str] = PLAIN_FORMATS,
) -> Node:
    """Records an operation that either the call or the step can do.

    `is_dense` says that its result is dense. `Moved` describes the other arguments.
    """
    sources = inputs[:source_count]
    is_given_sparse = not is_dense and all(map(_is_given_sparse, sources))
    is_safe = is_dense or (
        all(map(_is_at_most_transposed, sources)) and (source_count == 1 or is_given_sparse)
    )
    if not is_safe:
        return call
    return Moved(
        *(call.shape, call.dtype, inputs, call.has_sparse_source, step, not is_dense),
        has_late_fill=False,
        has_chosen_fill=any(map(_graph.has_chosen_fill, sources)),
        call=call,
        source_count=source_count,
        is_view=is_view,
        formats=formats,
        is_given_sparse=is_given_sparse,
        follows_computing=any(map(_computes, inputs)),
    )


class Storage(NamedTuple):
    """What the choice depends on in the sparse operands, beyond their shapes and types."""

    formats: frozenset[str] = frozenset()
    has_zero_fills: bool = True


_ANY_STORAGE = Storage()


def _storage_of(operands: Iterable[Any]) -> Storage:
    sparse = [x for x in operands if type(x) is Handle and not x.is_dense]
    # Any statement gives a vector the format `csf`.
    formats = frozenset(x.format for x in sparse if x.ndim > 1 or x.format != "csf")
    return Storage(formats, not any(x.fill for x in sparse))


def _computes(x: Any) -> bool:
    """Whether it comes from a statement that does more than move entries."""
    base = base_of(x)
    if isinstance(base, Moved):
        return base.follows_computing
    return isinstance(base, Computed)


def _is_statement(node: Moved, storage: Storage, is_needed_whole: bool) -> bool:
    if any(map(may_be_sparse, _sources(node))):
        is_join = node.source_count > 1
        if not storage.formats.issubset(node.formats) or (is_join and not storage.has_zero_fills):
            return False
    return node.follows_computing or not (is_needed_whole or node.is_view)


class Graph:
    """What a traced function does."""

    def __init__(self, arguments: Sequence[Node], outputs: Sequence[Node]) -> None:
        self._arguments, self._outputs = arguments, outputs
        self._nodes = _graph.in_order(arguments, outputs)
        self._moves = [node for node in self._nodes if isinstance(node, Moved)]
        self._moves_sparse = any(may_be_sparse(x) for node in self._moves for x in _sources(node))
        self._constants = [x for node in self._nodes for x in node.inputs if type(x) is Handle]

    def storage_of(self, operands: Sequence[Any]) -> Storage:
        return _storage_of([*operands, *self._constants]) if self._moves_sparse else _ANY_STORAGE

    def _calls(self, storage: Storage) -> dict[Node, Called]:
        """The moves that are no statements."""
        calls: dict[Node, Called] = {}
        needed_whole = {id(output) for output in self._outputs}
        for node in reversed(self._nodes):
            is_needed_whole = id(node) in needed_whole
            if isinstance(node, Moved) and not _is_statement(node, storage, is_needed_whole):
                calls[node] = node.call
            chosen = calls.get(node, node)
            if isinstance(chosen, Called | Evaluated) or (
                isinstance(chosen, Rearranged) and is_needed_whole
            ):
                needed_whole.update(map(id, chosen.inputs))
        return calls

    def _scheduled(self, calls: dict[Node, Called]) -> Schedule:
        """The schedule of a copy of the graph that has these calls in the place of their moves."""
        copies: dict[int, Node] = {}
        for node in self._nodes:
            chosen = calls.get(node, node)
            inputs = [copies.get(id(source), source) for source in chosen.inputs]
            copies[id(node)] = dataclasses.replace(chosen, inputs=inputs)
        return Schedule(self._arguments, [copies.get(id(x), x) for x in self._outputs])

    def schedule_for(self, storage: Storage) -> Schedule:
        if 0 < len(self._moves) <= _MOST_MOVES:
            # Fusing may give one program more operands or text than it can have.
            with contextlib.suppress(ValueError):
                return self._scheduled(self._calls(storage))
        return self._scheduled({node: node.call for node in self._moves})
