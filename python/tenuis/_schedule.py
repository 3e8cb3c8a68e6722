"""A graph of recorded operations as programs for the compiler, and the calls between them."""

import functools
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from tenuis import _core, _steps
from tenuis._foreign import Shape, dense_array
from tenuis._graph import Called, Computed, Evaluated, Node, Rearranged, in_order
from tenuis._reshaping import rearrange

_LONGEST_CHAIN = 128
"""Of statements whose values are never stored. An unrolled loop makes longer ones."""


class _Program:
    """The statements that compute some nodes from those whose values are known by then."""

    def __init__(self, roots: Sequence[Computed], needed: set[Node]) -> None:
        self._roots, self._needed = set(roots), needed
        self._names: dict[int, str] = {}
        self._statements: list[str] = []
        self._sizes: dict[str, int] = {}
        self.operands: dict[str, Any] = {}
        self.fill_sources: set[int] = set()
        """The ids of the numbers on which the fill of a sparse statement may depend."""
        self.may_distribute = True
        self._results = [self._name_of(root) for root in roots]

    def compile(self) -> _core.Kernel:
        text = "\n".join([*self._statements, f"return {', '.join(self._results)}"])
        return _steps.kernel_for(text, distribute=self.may_distribute, sizes=self._sizes)

    def _element(self, reader: Computed, source: Any, subscripts: Sequence[str]) -> str:
        if isinstance(source, Rearranged) and (source.shape or not reader.has_late_fill):
            inner = dict(zip(source.axes, subscripts, strict=True))
            base = source.inputs[0]
            outer = [inner.get(axis, "0") for axis in range(len(base.shape))]
            return self._element(reader, base, outer)
        if reader.may_be_sparse and not subscripts:
            self.fill_sources.add(id(source))
        return _steps.fill_in(
            _steps.element(self._name_of(source), subscripts),
            lambda n: self._element(reader, reader.inputs[n], reader.step.subscripts[n]),
        )

    def _name_of(self, source: Any) -> str:
        if id(source) in self._names:
            return self._names[id(source)]
        if isinstance(source, Computed) and (source in self._roots or source not in self._needed):
            self.may_distribute &= source.may_distribute
            step, elements = source.step, [""] * len(source.inputs)
            for n in _steps.operands_in(step.right):
                elements[n] = self._element(source, source.inputs[n], step.subscripts[n])
            name = f"v{len(self._statements)}"
            self._statements.append(step.statement(name, step.right.format(*elements)))
            self._sizes |= step.sizes(name, step.left)
        else:
            name = f"a{len(self.operands)}"
            self.operands[name] = source
        self._names[id(source)] = name
        return name


def _needed_nodes(arguments: Sequence[Node], outputs: Sequence[Node]) -> list[Node]:
    """Those whose whole value is needed, and not just their statement; each after its inputs."""
    needed, order = set(outputs), in_order(arguments, outputs)
    for node in reversed(order):
        inputs = [source for source in node.inputs if isinstance(source, Node)]
        if isinstance(node, Called | Evaluated) or (
            isinstance(node, Rearranged) and node in needed
        ):
            needed.update([node, *inputs])
        elif isinstance(node, Computed) and node.has_late_fill:
            needed.update([node, *(source for source in inputs if not source.shape)])
    lengths: dict[int, int] = {}
    for node in order:
        length = 1 + max((lengths.get(id(source), 0) for source in node.inputs), default=0)
        if length >= _LONGEST_CHAIN and isinstance(node, Computed):
            needed.add(node)
        lengths[id(node)] = 0 if node in needed else length
    return [node for node in order if node in needed]


class _Round:
    """First the calls, and then a program for each setting of `may_distribute`."""

    def __init__(self) -> None:
        self.calls: list[Node] = []
        self.roots: dict[bool, list[Computed]] = defaultdict(list)


def _rounds(nodes: Sequence[Node]) -> list[_Round]:
    """Puts each needed node into the earliest round that can compute it."""
    needed, rounds = set(nodes), defaultdict[int, _Round](_Round)
    round_of: dict[int, int] = {}
    may_distribute: dict[Node, bool] = {}

    def after(source: Any) -> int:
        return round_of.get(id(source), 0) + isinstance(source, Computed)

    def earliest(source: Any, reader: _Program) -> int:
        # A result is dense if its fill depends on a number that its own program computes.
        can_share_program = (
            isinstance(source, Computed)
            and may_distribute[source] == reader.may_distribute
            and not (source.has_late_fill or source.has_chosen_fill)
            and id(source) not in reader.fill_sources
        )
        return round_of[id(source)] if can_share_program else after(source)

    for node in nodes:
        if isinstance(node, Computed):
            alone = _Program([node], needed)
            number = max((earliest(x, alone) for x in alone.operands.values()), default=0)
            may_distribute[node] = alone.may_distribute
            rounds[number].roots[alone.may_distribute].append(node)
        else:
            number = max(map(after, node.inputs), default=0)
            rounds[number].calls.append(node)
        round_of[id(node)] = number
    return [rounds[number] for number in sorted(rounds)]


class Stage(NamedTuple):
    """A program that computes these nodes."""

    kernel: _core.Kernel
    operands: dict[str, Any]
    roots: list[Computed]


def _programs(roots: list[Computed], needed: set[Node]) -> list[Stage]:
    program = _Program(roots, needed)
    try:
        return [Stage(program.compile(), program.operands, roots)]
    except ValueError:  # It has more operands or more text than one program may.
        if len(roots) == 1:
            raise
    half = len(roots) // 2
    return _programs(roots[:half], needed) + _programs(roots[half:], needed)


def stages(arguments: Sequence[Node], outputs: Sequence[Node]) -> Iterator[Stage | Node]:
    """As few programs as the graph allows, and the nodes between them that join none."""
    nodes = _needed_nodes(arguments, outputs)
    for each in _rounds(nodes):
        yield from each.calls
        for roots in each.roots.values():
            yield from _programs(roots, set(nodes))


def zeros(shape: Shape, dtype: Any, format: str) -> Any:
    """An operand that takes next to no memory."""
    if isinstance(dtype, type):
        return dtype()
    if format == "dense" or not shape:
        return np.broadcast_to(np.zeros((), dtype), shape)
    nowhere = [np.empty(0, np.int64)] * len(shape)
    return _core.from_coords(nowhere, np.empty(0, dtype), shape, format, np.zeros((), dtype))


class _Task(NamedTuple):
    """A program or a call, with the places of its inputs and results in a list of values."""

    function: _core.Kernel | Callable[..., Any]
    inputs: list[tuple[str, int]]
    results: slice

    def run(self, values: list[Any]) -> None:
        function, inputs, results = self
        if isinstance(function, _core.Kernel):
            result = function.run({name: values[place] for name, place in inputs}, dense_array)
        else:
            result = function(*[values[place] for _, place in inputs])
        values[results] = result if results.stop > results.start + 1 else (result,)

    def outline(self, values: list[Any]) -> None:
        """The same with zeros for a program's results."""
        function, inputs, results = self
        if not isinstance(function, _core.Kernel):
            return self.run(values)
        outlines = function.outline({name: values[place] for name, place in inputs}, dense_array)
        found = [zeros(tuple(shape), dtype, format) for shape, dtype, format in outlines]
        values[results] = found if results.stop - results.start == len(found) else [found]


class Schedule:
    """Computes the outputs from the arguments."""

    def __init__(self, arguments: Sequence[Node], outputs: Sequence[Node]) -> None:
        self._places = {id(argument): place for place, argument in enumerate(arguments)}
        self._others: list[Any] = []
        """The values that follow the arguments: constants, and None for what is computed."""
        self._tasks: list[_Task] = []
        for stage in stages(arguments, outputs):
            if isinstance(stage, Stage):
                self._add(*stage)
            elif isinstance(stage, Evaluated):
                self._add(stage.kernel, dict(zip(stage.names, stage.inputs, strict=True)), [stage])
            else:
                self._add_call(stage)
        self._outputs = [self._place_of(output) for output in outputs]

    def _place_of(self, source: Any) -> int:
        if id(source) not in self._places:
            self._places[id(source)] = len(self._places)
            self._others.append(None if isinstance(source, Node) else source)
        return self._places[id(source)]

    def _add(self, function: Any, inputs: dict[str, Any], results: Sequence[Node]) -> None:
        places = [(name, self._place_of(source)) for name, source in inputs.items()]
        first, *_ = map(self._place_of, results)
        self._tasks.append(_Task(function, places, slice(first, first + len(results))))

    def _add_call(self, node: Any) -> None:
        is_call = isinstance(node, Called)
        function = node.function if is_call else functools.partial(rearrange, axes=node.axes)
        self._add(function, {str(n): source for n, source in enumerate(node.inputs)}, [node])

    def run(self, arguments: list[Any]) -> list[Any]:
        values = arguments + self._others
        for task in self._tasks:
            task.run(values)
        return [values[place] for place in self._outputs]

    def outline(self, arguments: list[Any]) -> list[Any]:
        """Stand-ins with the outputs' shapes, types and formats. No program is compiled for it."""
        values = arguments + self._others
        for task in self._tasks:
            task.outline(values)
        return [values[place] for place in self._outputs]

    def explain(self, arguments: list[Any]) -> str:
        """A program's plan depends on its operands, so all that comes before the last is run."""
        values, plans, done = arguments + self._others, [], 0
        for number, (function, inputs, _) in enumerate(self._tasks):
            if isinstance(function, _core.Kernel):
                for task in self._tasks[done:number]:
                    task.run(values)
                done = number
                operands = {name: values[place] for name, place in inputs}
                plans.append(function.explain(operands, dense_array))
        return "\n".join(plans)
