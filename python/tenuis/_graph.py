"""Operations that are recorded while a function is traced."""

import contextlib
import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, NoReturn

from tenuis import _core, _steps
from tenuis._core import Handle, Kernel
from tenuis._foreign import Shape, detached

_may_distribute = ContextVar("may_distribute", default=True)
is_tracing = ContextVar("is_tracing", default=False)


@contextlib.contextmanager
def distributing(is_allowed: bool) -> Iterator[None]:
    """Unless it is allowed, no program with an operation that is recorded here distributes."""
    token = _may_distribute.set(is_allowed and _may_distribute.get())
    try:
        yield
    finally:
        _may_distribute.reset(token)


@dataclass(eq=False)
class Node:
    """An argument of the traced function, unless it is one of the kinds below."""

    shape: Shape
    dtype: Any
    """For a plain number, its Python type."""
    inputs: Sequence[Any]
    has_sparse_source: bool
    """Whether it stems from a sparse tensor. A `Computed` node may be dense even so."""

    def __post_init__(self) -> None:
        self.inputs = list(map(detached, self.inputs))


@dataclass(eq=False)
class Computed(Node):
    """The result of a statement, which can join others in one program."""

    step: _steps.Step
    may_be_sparse: bool
    has_late_fill: bool
    """Its fill comes from a traced number. Until that is known, all that reads it would have to be
    dense, so it is read only by later programs.
    """
    may_distribute: bool = field(default_factory=_may_distribute.get)
    has_chosen_fill: bool = False
    """A `where` may have chosen a traced number as its fill. If it is returned, later programs
    read it, and they know that fill.
    """
    may_have_fill: bool = False
    """Its fill may be other than zero, even if those of the arguments are not."""


@dataclass(eq=False)
class Rearranged(Node):
    """Its input under other subscripts."""

    axes: tuple[int | None, ...]
    """For each dimension, the input's; None for a new one of size 1."""


@dataclass(eq=False)
class Called(Node):
    """What cannot join a program: a function of its inputs' values."""

    function: Callable[..., Any]


@dataclass(eq=False)
class Evaluated(Node):
    """A call of a whole program. With several results it is a tuple, which `item` takes apart."""

    kernel: Kernel
    names: Sequence[str]
    """Those of the inputs."""
    results: Sequence[Node]
    """Only their shapes and types count."""


@dataclass(eq=False, kw_only=True)
class Moved(Computed):
    """A selection or a join, which is either a statement or a call. `_fusing` chooses."""

    call: Called
    source_count: int
    """The inputs start with so many tensors, whose entries it moves."""
    formats: Sequence[str]
    """The sparse formats that the statement's result keeps."""
    is_view: bool
    """Whether the call copies nothing."""
    is_given_sparse: bool
    """Whether its entries are all those of sparse arguments and constants."""
    follows_computing: bool
    """Whether an input comes from a statement that does more than move entries."""


KINDS_OF_NODE = frozenset({Node, Computed, Rearranged, Called, Evaluated, Moved})


def in_order(arguments: Sequence[Node], outputs: Sequence[Node]) -> list[Node]:
    """The nodes that lead from the arguments to the outputs, each after its inputs."""
    seen, order = set(arguments), list[Node]()
    # An unrolled loop makes a chain that is too long for recursion.
    path: list[tuple[Node | None, Iterator[Any]]] = [(None, iter(outputs))]
    while path:
        reader, sources = path[-1]
        node = next((x for x in sources if isinstance(x, Node) and x not in seen), None)
        if type(node) is Node:
            raise ValueError("a traced value was used outside the call that made it")
        if node is not None:
            seen.add(node)
            path.append((node, iter(node.inputs)))
            continue
        path.pop()
        if reader is not None:
            order.append(reader)
    return order


def is_traced(operands: Sequence[Any]) -> bool:
    return not KINDS_OF_NODE.isdisjoint(map(type, operands))


def has_sparse_source(*operands: Any) -> bool:
    return any(
        not x.is_dense if isinstance(x, Handle) else isinstance(x, Node) and x.has_sparse_source
        for x in operands
    )


def base_of(operand: Any) -> Any:
    """The operand as it was before any transposing, and before axes of size 1 came or went."""
    while isinstance(operand, Rearranged):
        operand = operand.inputs[0]
    return operand


def has_chosen_fill(operand: Any) -> bool:
    return isinstance(base := base_of(operand), Computed) and base.has_chosen_fill


def may_have_fill(operand: Any) -> bool:
    return isinstance(base := base_of(operand), Computed) and base.may_have_fill


def may_be_sparse(operand: Any) -> bool:
    base = base_of(operand)
    return base.may_be_sparse if isinstance(base, Computed) else has_sparse_source(base)


def may_give_sparse(step: _steps.Step, inputs: Sequence[Any]) -> bool:
    """Whether the result can be sparse, in any formats of the inputs."""
    ranks = [len(base_of(source).shape) if may_be_sparse(source) else 0 for source in inputs]
    return step.drops_entries or _core.may_give_sparse(step.left, step.subscripts, ranks)


def call(function: Callable[..., Any], operands: Sequence[Any], shape: Shape, dtype: Any) -> Any:
    """Calls the function now, or records the call if an operand is traced.

    Such a function takes only values, and its name ends in `_now` if `_pull_backs` has its
    derivative. That module reads its other arguments from a `functools.partial`, by position.
    """
    if is_traced(operands):
        return Called(
            shape, dtype, operands, bool(shape) and has_sparse_source(*operands), function
        )
    return function(*operands)


def item(number: int, values: Sequence[Any]) -> Any:
    return values[number]


def evaluated(kernel: Kernel, operands: Mapping[str, Any], results: Sequence[Node]) -> list[Node]:
    """Records a call of a program, whose results are like these nodes."""
    likes = [Node(x.shape, x.dtype, [], may_be_sparse(x)) for x in results]
    first, names, inputs = likes[0], list(operands), list(operands.values())
    whole = Evaluated(
        first.shape, first.dtype, inputs, first.has_sparse_source, kernel, names, likes
    )
    if len(likes) == 1:
        return [whole]
    return [
        Called(x.shape, x.dtype, [whole], x.has_sparse_source, functools.partial(item, number))
        for number, x in enumerate(likes)
    ]


class _UnknownShape:
    def _refuse(self, *args: Any) -> NoReturn:
        raise TypeError(
            "under jit, the size of what a mask selects, or nonzero or unique finds, is not known, "
            "so it can only be returned; to go on with it, use tenuis.keep or tenuis.where"
        )

    __getitem__ = __hash__ = __iter__ = __len__ = _refuse


def call_unsized(function: Callable[..., Any], operands: Sequence[Any], dtype: Any) -> Any:
    """As `call`, for a result whose shape depends on the values."""
    shape: Any = _UnknownShape()
    return (
        Called(shape, dtype, operands, False, function)
        if is_traced(operands)
        else function(*operands)
    )
