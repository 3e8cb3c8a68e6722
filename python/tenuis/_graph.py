"""Operations that are recorded while a function is traced."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from tenuis import _steps
from tenuis._core import Handle
from tenuis._foreign import Shape, detached

_may_distribute = ContextVar("may_distribute", default=True)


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

    def __post_init__(self) -> None:
        self.inputs = list(map(detached, self.inputs))


@dataclass(eq=False)
class Computed(Node):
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


@dataclass(eq=False)
class Rearranged(Node):
    """Its input under other subscripts."""

    axes: tuple[int | None, ...]
    """For each dimension, the input's; None for a new one of size 1."""


@dataclass(eq=False)
class Called(Node):
    """What cannot join a program: a function of its inputs' values."""

    function: Callable[..., Any]


def has_sparse_source(*operands: Any) -> bool:
    return any(
        not x.is_dense if isinstance(x, Handle) else isinstance(x, Node) and x.has_sparse_source
        for x in operands
    )


def has_chosen_fill(operand: Any) -> bool:
    if isinstance(operand, Rearranged):
        return has_chosen_fill(operand.inputs[0])
    return isinstance(operand, Computed) and operand.has_chosen_fill


def may_be_sparse(shape: Shape, inputs: Sequence[Any]) -> bool:
    """Whether a statement's result can be, in any formats. A vector is only by way of another."""
    for source in inputs if shape else ():
        base = source
        while isinstance(base, Rearranged):
            base = base.inputs[0]
        is_sparse = base.may_be_sparse if isinstance(base, Computed) else has_sparse_source(base)
        if is_sparse and (len(shape) > 1 or len(base.shape) == 1):
            return True
    return False


def call(function: Callable[..., Any], operands: Sequence[Any], shape: Shape, dtype: Any) -> Any:
    """Calls the function now, or records the call if an operand is traced."""
    if any(isinstance(operand, Node) for operand in operands):
        return Called(
            shape, dtype, operands, bool(shape) and has_sparse_source(*operands), function
        )
    return function(*operands)
