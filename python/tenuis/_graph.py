"""Operations that are recorded while a function is traced, and the programs that they make."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from tenuis import _steps
from tenuis._core import Handle
from tenuis._foreign import Shape, dense_array, detached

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
    may_distribute: bool = field(default_factory=_may_distribute.get)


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


def call(function: Callable[..., Any], operands: Sequence[Any], shape: Shape, dtype: Any) -> Any:
    """Calls the function now, or records the call if an operand is traced."""
    if any(isinstance(operand, Node) for operand in operands):
        return Called(
            shape, dtype, operands, bool(shape) and has_sparse_source(*operands), function
        )
    return function(*operands)


class _Program:
    """The statements that compute one node from those whose values are known by then."""

    def __init__(self, root: Node, known: Callable[[Any], bool]) -> None:
        self._root, self._known = root, known
        self._names: dict[int, str] = {}
        self._statements: list[str] = []
        self.operands: dict[str, Any] = {}
        self._may_distribute = True
        self._name_of(root)
        self.kernel = _steps.kernel_for(
            "\n".join(self._statements), distribute=self._may_distribute
        )

    def _element(self, source: Any, subscripts: Sequence[str]) -> str:
        if isinstance(source, Rearranged):
            inner = dict(zip(source.axes, subscripts, strict=True))
            base = source.inputs[0]
            return self._element(base, [inner.get(axis, "0") for axis in range(len(base.shape))])
        return _steps.element(self._name_of(source), subscripts)

    def _name_of(self, source: Any) -> str:
        if id(source) in self._names:
            return self._names[id(source)]
        if source is not self._root and self._known(source):
            name = f"a{len(self.operands)}"
            self.operands[name] = source
        else:
            self._may_distribute &= source.may_distribute
            elements = [""] * len(source.inputs)
            for n in source.step.names.values():
                elements[n] = self._element(source.inputs[n], source.step.subscripts[n])
            name = f"v{len(self._statements)}"
            self._statements.append(source.step.statement(name, elements))
        self._names[id(source)] = name
        return name


class Schedule:
    """Computes the outputs from the arguments, in as few programs as the graph allows."""

    def __init__(
        self,
        arguments: Sequence[Node],
        outputs: Sequence[Any],
        rearrange: Callable[[Any, tuple[int | None, ...]], Any],
    ) -> None:
        self._arguments, self._outputs, self._rearrange = arguments, outputs, rearrange
        self._needed: dict[int, Node] = {}
        self._seen: set[int] = set(map(id, arguments))
        for output in outputs:
            self._visit(output, is_needed=True)
        self._programs = {
            key: _Program(node, lambda x: not isinstance(x, Computed) or id(x) in self._needed)
            for key, node in self._needed.items()
            if isinstance(node, Computed)
        }

    def _visit(self, node: Any, is_needed: bool) -> None:
        """Finds the nodes whose whole value is needed, and not just their statement."""
        if not isinstance(node, Node):
            return
        is_new = id(node) not in self._seen or (is_needed and id(node) not in self._needed)
        if type(node) is Node and id(node) not in self._seen:
            raise ValueError("a traced value was used outside the call that made it")
        self._seen.add(id(node))
        if is_needed:
            self._needed[id(node)] = node
        needs_inputs = isinstance(node, Called) or (is_needed and isinstance(node, Rearranged))
        for source in node.inputs if is_new else ():
            self._visit(source, needs_inputs)

    def _value(self, node: Any, values: dict[int, Any]) -> Any:
        if not isinstance(node, Node):
            return node
        key = id(node)
        if key in values:
            return values[key]
        if isinstance(node, Rearranged):
            value = self._rearrange(self._value(node.inputs[0], values), node.axes)
        elif isinstance(node, Called):
            value = node.function(*[self._value(source, values) for source in node.inputs])
        else:
            program = self._programs[key]
            operands = {name: self._value(x, values) for name, x in program.operands.items()}
            value = program.kernel.run(operands, dense_array)
        values[key] = value
        return value

    def run(self, arguments: Sequence[Any]) -> list[Any]:
        values = dict(zip(map(id, self._arguments), arguments, strict=True))
        return [self._value(output, values) for output in self._outputs]
