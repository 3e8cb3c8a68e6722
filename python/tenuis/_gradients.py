"""`grad`, `value_and_grad` and `vjp`: the gradients of functions that `jit` can trace."""

import functools
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tenuis import _graph, _pull_backs, _reversing
from tenuis._array import unwrap, wrap
from tenuis._jit import is_traceable, jit, leaves_of, map_leaves

Argnums = int | Sequence[int]


def _traced(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """Each call traces anew, so it sees what the function reads from outside as that is now."""
    return (function if _graph.is_tracing.get() else jit(function))(*args, **kwargs)


def _varied(number: int, leaf: Any) -> Any:
    name = f"argument {number}"
    operand = unwrap(name, leaf) if is_traceable(leaf) else None
    dtype = getattr(operand, "dtype", type(leaf))
    if operand is None or np.dtype(dtype).kind != "f":
        found = dtype.__name__ if isinstance(dtype, type) else dtype
        raise TypeError(
            f"{name} holds {found}, and only real floating-point arguments have a gradient"
        )
    shape, is_sparse = getattr(operand, "shape", ()), _graph.may_be_sparse(operand)
    return wrap(_graph.Called(shape, dtype, [operand], is_sparse, _pull_backs.same))


def pulled_back(
    function: Callable[..., Any],
    args: Sequence[Any],
    numbers: Sequence[int],
    cotangents_for: Callable[[Any], list[Any]],
    keeps_value: bool = False,
) -> tuple[Any, list[Any]]:
    """While tracing: the function's value, and a gradient for each of these arguments.
    `cotangents_for` is shown the value, and gives one for each of its leaves, or None.
    """
    trees = {n: map_leaves(functools.partial(_varied, n), args[n]) for n in numbers}
    value = function(*(trees.get(n, x) for n, x in enumerate(args)))
    seeds = cotangents_for(value)
    outputs = [unwrap("the result", x) if is_traceable(x) else x for x in leaves_of(value)]
    varied = [leaf._data for leaf in leaves_of(trees)]
    values, gradients = (
        map(wrap, x) for x in _reversing.reverse(varied, outputs, seeds, keeps_value)
    )
    found = map_leaves(lambda _: next(gradients), trees)
    return map_leaves(lambda _: next(values), value), [found[n] for n in numbers]


def _unit_for(value: Any) -> list[Any]:
    dtype = getattr(value, "dtype", type(value))
    if getattr(value, "shape", ()) != () or np.dtype(dtype).kind != "f":
        found = (
            f"{np.dtype(dtype)} of shape {value.shape}"
            if hasattr(value, "shape")
            else f"a {type(value).__name__}"
        )
        raise TypeError(
            f"the function must return one real number, but returns {found}; sum it, or use vjp"
        )
    return [1.0]


def _differentiated(
    function: Callable[..., Any], argnums: Argnums, keeps_value: bool
) -> Callable[..., Any]:
    is_single = not isinstance(argnums, Sequence)
    given = list(map(operator.index, argnums if isinstance(argnums, Sequence) else [argnums]))

    def recorded(*args: Any, **kwargs: Any) -> Any:
        if not all(-len(args) <= number < len(args) for number in given):
            raise ValueError(
                f"'argnums' is {argnums}, but the call has {len(args)} positional arguments"
            )
        numbers = [number % len(args) for number in given]
        bound = functools.partial(function, **kwargs)
        value, found = pulled_back(bound, args, numbers, _unit_for, keeps_value)
        gradients = found[0] if is_single else tuple(found)
        return (value, gradients) if keeps_value else gradients

    @functools.wraps(function, updated=())
    def differentiated(*args: Any, **kwargs: Any) -> Any:
        return _traced(recorded, *args, **kwargs)

    return differentiated


def grad(function: Callable[..., Any], argnums: Argnums = 0) -> Callable[..., Any]:
    """The gradient of a function that returns one real number, by the arguments in `argnums`.

    The function is traced as by `jit`, at each call; `jit(grad(f))` traces it only once. A gradient
    has its argument's shape and type, and that of a sparse tensor has its pattern. An argument may
    be a list, tuple or dictionary of arrays. With several `argnums` the result is a tuple.
    """
    return _differentiated(function, argnums, keeps_value=False)


def value_and_grad(function: Callable[..., Any], argnums: Argnums = 0) -> Callable[..., Any]:
    """As `grad`, but it gives the pair of the value and the gradient, from one program."""
    return _differentiated(function, argnums, keeps_value=True)


def _matched(cotangent: Any, value: Any) -> list[Any]:
    """The cotangent's leaves, in the order of the value's."""
    if isinstance(value, dict | list | tuple):
        keys = value.keys() if isinstance(value, dict) else range(len(value))
        fits = (
            isinstance(cotangent, dict) and cotangent.keys() == keys
            if isinstance(value, dict)
            else isinstance(cotangent, list | tuple) and len(cotangent) == len(value)
        )
        if not fits:
            raise ValueError(
                f"the function returns a {type(value).__name__} of {len(value)}, and so the "
                "cotangent must be one with the same items"
            )
        return [leaf for key in keys for leaf in _matched(cotangent[key], value[key])]
    if cotangent is None:
        return [None]
    given, shape = unwrap("the cotangent", cotangent), getattr(value, "shape", ())
    if (own := getattr(given, "shape", ())) != shape:
        raise ValueError(f"the cotangent has shape {own}, but its result has {shape}")
    return [given]


def vjp(
    function: Callable[..., Any], /, *args: Any
) -> tuple[Any, Callable[[Any], tuple[Any, ...]]]:
    """The function's value, and a function from a cotangent of that to a tuple of gradients.

    The cotangent has the value's shape; for several results it is a tuple, in which None stands
    for zero. Every argument gets a gradient, so close over those that are to have none. The
    arguments are read again when the second function is called.
    """

    def checked(*given: Any) -> Any:
        for number, argument in enumerate(given):
            map_leaves(functools.partial(_varied, number), argument)
        return function(*given)

    def recorded(cotangent: Any, *given: Any) -> tuple[Any, ...]:
        seeds = functools.partial(_matched, cotangent)
        return tuple(pulled_back(function, given, range(len(given)), seeds)[1])

    def pull_back(cotangent: Any) -> tuple[Any, ...]:
        gradients: tuple[Any, ...] = _traced(recorded, cotangent, *args)
        return gradients

    return _traced(checked, *args), pull_back
