"""`jit`: tracing a function's array operations into programs for the planner."""

import functools
import itertools
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, ParamSpec, Protocol, TypeVar, overload

import numpy as np

from tenuis import _converting, _foreign, _fusing, _graph
from tenuis._array import ArrayMethods, unwrap, wrap, wrap_as_is
from tenuis._graph import Node
from tenuis._schedule import Schedule
from tenuis._traced import Traced

_MOST_TRACES = 64
_BRANCHES = (dict, list, tuple)
_ARRAYS = (ArrayMethods, np.ndarray)
P = ParamSpec("P")
R = TypeVar("R")
R_co = TypeVar("R_co", covariant=True)


class Jitted(Protocol[P, R_co]):
    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R_co: ...
    def explain(self, *args: P.args, **kwargs: P.kwargs) -> str: ...


def map_leaves(function: Callable[[Any], Any], tree: Any) -> Any:
    """A tree is nested lists, tuples and dictionaries. Anything else is a leaf."""
    if not isinstance(tree, _BRANCHES):
        return function(tree)
    if isinstance(tree, dict):
        return {key: map_leaves(function, branch) for key, branch in tree.items()}
    branches = [map_leaves(function, branch) for branch in tree]
    return tree._make(branches) if hasattr(tree, "_make") else type(tree)(branches)


def leaves_of(tree: Any) -> list[Any]:
    leaves: list[Any] = []
    map_leaves(leaves.append, tree)
    return leaves


def is_traceable(thing: object) -> bool:
    if isinstance(thing, int | str | None):
        return False
    return isinstance(thing, ArrayMethods) or _foreign.is_array_like(thing)


def _describe(name: str, argument: Any, operands: list[Any]) -> Hashable:
    """What a trace can depend on. The arrays and floats inside are added to `operands`."""
    if isinstance(argument, _ARRAYS):
        operands.append(operand := unwrap(name, argument))
        return operand.shape, operand.dtype, _converting.is_sparse(operand)
    if isinstance(argument, dict):
        return dict, *((key, _describe(name, x, operands)) for key, x in argument.items())
    if isinstance(argument, list | tuple):
        return type(argument), *(_describe(name, x, operands) for x in argument)
    if not is_traceable(argument):
        if not isinstance(argument, Hashable):
            raise TypeError(f"'{name}' is a {type(argument).__name__}: no array, and not hashable")
        return type(argument), argument
    operands.append(operand := unwrap(name, argument))
    if type(operand) in _foreign.NUMBERS:
        return type(operand).__name__
    return operand.shape, operand.dtype, _converting.is_sparse(operand)


@dataclass(frozen=True)
class Numbered:
    """Stands for an output in a function's result. `tenuis.torch` puts its own tensor there."""

    number: int


class _Trace:
    """What the function does for arguments of certain shapes and types."""

    def __init__(self, function: Callable[..., Any], args: Any, kwargs: Any, operands: list[Any]):
        arguments = [
            Node((), type(x), [], False)
            if type(x) in _foreign.NUMBERS
            else Node(x.shape, x.dtype, [], _converting.is_sparse(x))
            for x in operands
        ]
        stand_ins = map(wrap, arguments)
        args, kwargs = map_leaves(
            lambda x: next(stand_ins) if is_traceable(x) else x, (args, kwargs)
        )
        token = _graph.is_tracing.set(True)
        try:
            self._result = function(*args, **kwargs)
        finally:
            _graph.is_tracing.reset(token)
        outputs = [leaf._data for leaf in leaves_of(self._result) if isinstance(leaf, Traced)]
        self._graph = _fusing.Graph(arguments, outputs)
        self._schedules: dict[_fusing.Storage, Schedule] = {}

    def schedule_for(self, operands: list[Any]) -> Schedule:
        storage = self._graph.storage_of(operands)
        if storage not in self._schedules:
            self._schedules[storage] = self._graph.schedule_for(storage)
        return self._schedules[storage]

    def numbered(self) -> Any:
        """The function's result, with the number of each output in its place."""
        numbers = map(Numbered, itertools.count())
        return map_leaves(lambda x: next(numbers) if isinstance(x, Traced) else x, self._result)

    def run(self, operands: list[Any]) -> Any:
        values = map(wrap, self.schedule_for(operands).run(operands))
        return map_leaves(lambda x: next(values) if isinstance(x, Traced) else x, self._result)


class Traces:
    """The traces of one function, by its arguments' shapes and types."""

    def __init__(self, function: Callable[..., Any], distribute: bool) -> None:
        self._function, self._distribute = function, distribute
        self._known: dict[Hashable, _Trace] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        """They hold machine code, so a function that is pickled is traced again where it lands."""
        return Traces, (self._function, self._distribute)

    def for_call(self, args: Any, kwargs: Any, operands: list[Any]) -> _Trace | None:
        """None inside another function that is being traced. The arguments' arrays and floats are
        added to `operands`.
        """
        key = tuple([_describe(f"argument {n}", x, operands) for n, x in enumerate(args)])
        if kwargs:
            key += tuple([(name, _describe(name, x, operands)) for name, x in kwargs.items()])
        if _graph.is_traced(operands):
            return None
        trace = self._known.get(key)
        if trace is None:
            with _graph.distributing(self._distribute):
                trace = _Trace(self._function, args, kwargs, operands)
            if len(self._known) >= _MOST_TRACES:
                self._known.clear()
            self._known[key] = trace
        return trace

    def for_operands(self, operands: list[Any]) -> _Trace:
        """For a call with these as its arguments. None of them is traced."""
        trace = self.for_call([wrap_as_is(x) for x in operands], {}, [])
        assert trace is not None
        return trace


@overload
def jit(function: Callable[P, R], *, distribute: bool = True) -> Jitted[P, R]: ...
@overload
def jit(*, distribute: bool = True) -> Callable[[Callable[P, R]], Jitted[P, R]]: ...
def jit(function: Callable[P, R] | None = None, *, distribute: bool = True) -> Any:
    """Makes a function's array operations one program, which the compiler fuses and reorders.

    The function is traced once for each combination of its arguments' shapes and types, and
    compiled for each of their formats. Arrays and floats may change from call to call, and may be
    inside lists, tuples and dictionaries. Every other argument, integers too, is part of the trace,
    and so is whatever the function reads from outside.

    `jitted.explain(*args)` gives the plan for such arguments, as `Kernel.explain` does.
    `@jit(distribute=False)` forbids distributing a product over a sum, as for `compile`.
    """
    if function is None:
        return functools.partial(jit, distribute=distribute)
    traces = Traces(function, distribute)

    @functools.wraps(function)
    def compiled(*args: P.args, **kwargs: P.kwargs) -> Any:
        operands: list[Any] = []
        if trace := traces.for_call(args, kwargs, operands):
            return trace.run(operands)
        with _graph.distributing(distribute):
            return function(*args, **kwargs)

    def explain(*args: P.args, **kwargs: P.kwargs) -> str:
        """The plan for such arguments: loops, conversions, temporaries, threads, estimated cost."""
        operands: list[Any] = []
        if trace := traces.for_call(args, kwargs, operands):
            return trace.schedule_for(operands).explain(operands)
        raise TypeError("explain needs values, which the arguments of a traced function lack")

    vars(compiled)["explain"] = explain
    return compiled
