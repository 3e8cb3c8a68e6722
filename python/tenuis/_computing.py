"""Operations that the compiler runs: at once, or as part of a program if an operand is traced.

Operands and results here are handles, NumPy's arrays and scalars, plain numbers and graph nodes.
"""

import contextlib
import functools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from tenuis import _graph, _steps
from tenuis._core import Handle, telling_numbers
from tenuis._foreign import NUMBERS, dense_array
from tenuis._graph import Node, is_traced
from tenuis._reshaping import expand_dims
from tenuis._steps import Kind, Step, TypeRule

Axes = int | Sequence[int] | None

_COMPARISONS = (np.equal, np.not_equal, np.less, np.less_equal, np.greater, np.greater_equal)
_USUAL_RULE = TypeRule()
_pointwise_step = _steps.cached(_steps.pointwise)


def kind_of(operand: Any, is_constant: bool = False) -> Kind:
    """A number is written into the statement if it cannot change, or if its value helps to plan."""
    if type(operand) not in NUMBERS:
        # Every small operation comes by here, and the class's own constructor takes twice as long.
        return tuple.__new__(Kind, (operand.shape, operand.dtype, None))
    has_literal = type(operand) is float or (type(operand) is not complex and abs(operand) < 2**63)
    is_written = has_literal and (is_constant or operand in telling_numbers)
    return tuple.__new__(Kind, ((), type(operand), repr(operand) if is_written else None))


def strong(operand: Any) -> Any:
    """A plain number as an array, whose type no longer yields to other operands' types. NumPy
    takes it so in a product or a reduction.
    """
    if isinstance(operand, Node) and isinstance(operand.dtype, type):
        return _graph.call(np.asarray, [operand], (), np.dtype(operand.dtype))
    return dense_array("operand", operand) if type(operand) in NUMBERS else operand


def _run(step: Step, operands: Sequence[Any]) -> Any:
    given = {}  # This is `step.named`, without the calls that would show on small operands.
    for name, place in step.names.items():
        given[name] = operands[place]
    return step.kernel.run(given, dense_array)


def apply(step: Step, operands: Sequence[Any], takes_fill_from_number: bool = False) -> Any:
    """Runs the step, or records it if an operand is traced."""
    if not is_traced(operands):
        return _run(step, operands)
    may_be_sparse = _graph.may_give_sparse(step, operands)
    has_source = may_be_sparse or (bool(step.shape) and _graph.has_sparse_source(*operands))
    has_late_fill = may_be_sparse and takes_fill_from_number
    node = _graph.Computed(
        step.shape, step.dtype, operands, has_source, step, may_be_sparse, has_late_fill
    )
    node.has_chosen_fill = may_be_sparse and any(map(_graph.has_chosen_fill, operands))
    return node


def _kinds(operands: Sequence[Any]) -> tuple[Kind, ...]:
    if not is_traced(operands):
        return tuple(map(kind_of, operands))
    return tuple([kind_of(operand, is_constant=True) for operand in operands])


def _has_traced_number(operands: Sequence[Any]) -> bool:
    return any(isinstance(operand, Node) and not operand.shape for operand in operands)


def _is_huge(operand: Any) -> bool:
    """Whether it is an integer that a kernel would take for a real number."""
    return type(operand) is int and not -(2**63) <= operand < 2**64


def _require_held(operands: Sequence[Any], dtype: np.dtype[Any]) -> None:
    for operand in operands:
        if type(operand) is not int or dtype.kind not in "iu":
            continue
        if _is_huge(operand) or (operand >= 2**63 and dtype != np.uint64):
            raise TypeError(f"{dtype} does not hold {operand}")


def _compares_integers(ufunc: np.ufunc, kinds: Sequence[Kind]) -> bool:
    return ufunc in _COMPARISONS and all(np.dtype(kind.dtype).kind in "biu" for kind in kinds)


def ufunc_call(ufunc: np.ufunc, *operands: Any, rule: TypeRule = _USUAL_RULE) -> Any:
    if ufunc is np.matmul:
        return matmul(*(operands if rule == _USUAL_RULE else _for_loop(ufunc, operands, rule)))
    kinds = _kinds(operands)
    step = _steps.ufunc_call(ufunc, kinds, rule)
    if int in map(type, operands) and any(type(x) is int and abs(x) >= 2**63 for x in operands):
        _require_held(operands, step.dtype)
        if any(map(_is_huge, operands)) and _compares_integers(ufunc, kinds):
            # Rounding could make it equal to an element, but an infinity compares as it does.
            bounds = [(math.inf if x > 0 else -math.inf) if _is_huge(x) else x for x in operands]
            return ufunc_call(ufunc, *bounds)
    if not is_traced(operands):
        return _run(step, operands)
    if rule.signature is None and all(isinstance(kind.dtype, type) for kind in kinds):
        weak = type(step.dtype.type().item())
        return _graph.call(functools.partial(ufunc_of_numbers_now, ufunc), operands, (), weak)
    has_fill = any(map(_graph.may_have_fill, operands))
    keeps_zero = ufunc in (np.multiply, np.divide) and not has_fill
    node = apply(step, operands, _has_traced_number(operands) and not keeps_zero)
    if ufunc is np.multiply and sum(map(_graph.may_be_sparse, operands)) > 1:
        has_fill = all(map(_graph.may_have_fill, operands))
    node.may_have_fill = node.may_be_sparse and (has_fill or _moves_zero(ufunc, operands))
    return node


def ufunc_of_numbers_now(ufunc: np.ufunc, *numbers: Any) -> Any:
    return ufunc(*numbers).item()


def _moves_zero(ufunc: np.ufunc, operands: Sequence[Any]) -> bool:
    """Whether absent zeros may give something else, as they do in `A + 1`."""
    samples = [
        x if type(x) in NUMBERS else np.dtype(x.dtype).type(not _graph.may_be_sparse(x))
        for x in operands
    ]
    with np.errstate(all="ignore"), contextlib.suppress(OverflowError, TypeError, ValueError):
        return bool(ufunc(*samples))
    return True


def _for_loop(ufunc: np.ufunc, operands: Sequence[Any], rule: TypeRule) -> list[Any]:
    arrays = list(map(strong, operands))
    loop = rule.loop(ufunc, tuple(map(kind_of, arrays)))
    return [converted(x, dtype) for x, dtype in zip(arrays, loop, strict=False)]


def function_call(name: str, dtype: np.dtype[Any], *operands: Any) -> Any:
    return apply(_steps.function_call(name, dtype, _kinds(operands)), operands)


def pointwise(right: str, dtype: np.dtype[Any], *operands: Any) -> Any:
    """In the right side, `{n}` stands for the element of operand n."""
    return apply(_pointwise_step(right, dtype, tuple(map(kind_of, operands))), operands)


def where(condition: Any, x: Any, y: Any) -> Any:
    dtypes = (kind_of(operand).dtype for operand in (x, y))
    dtype = np.result_type(*(known() if isinstance(known, type) else known for known in dtypes))
    _require_held((x, y), dtype)
    chosen = function_call("where", dtype, strong(condition), x, y)
    if _has_traced_number((condition, x, y)):
        chosen.has_chosen_fill = chosen.may_be_sparse
    return chosen


def reduction_type(ufunc: np.ufunc, x: Any, out: np.dtype[Any]) -> np.dtype[Any]:
    """The type in which NumPy reduces into an output of that type."""
    dtypes = (out, strong(x).dtype, None)
    return ufunc.resolve_dtypes(dtypes, reduction=True, casting="unsafe")[0]


def axes_of(x: Any, axis: Axes) -> tuple[int, ...]:
    rank = len(x.shape)
    if type(axis) is int:
        return (normalize_axis_index(axis, rank),)
    return tuple(range(rank) if axis is None else sorted(normalize_axis_tuple(axis, rank)))


def reduce(ufunc: np.ufunc, x: Any, axis: Axes, dtype: Any, keepdims: bool) -> Any:
    x = strong(x)
    axes = axes_of(x, axis)
    wanted = None if dtype is None else np.dtype(dtype)
    result = apply(_steps.reduction(ufunc, kind_of(x), axes, wanted), [x])
    return expand_dims(result, axes) if keepdims else result


def mean(x: Any, axis: Axes, dtype: Any, keepdims: bool) -> Any:
    x = strong(x)
    wanted = np.dtype(dtype or (x.dtype if x.dtype.kind in "fc" else np.float64))
    total = reduce(np.add, x, axis, np.float32 if wanted == np.float16 else wanted, keepdims)
    count = float(math.prod(x.shape[own] for own in axes_of(x, axis)))
    # An absent zero would stay zero when divided by zero.
    result = ufunc_call(np.divide, total, count) if count else ufunc_call(np.add, total, math.nan)
    return result if result.dtype == wanted else function_call(wanted.name, wanted, result)


def matmul(left: Any, right: Any) -> Any:
    return apply(_steps.matmul(kind_of(left), kind_of(right)), [left, right])


def einsum_step(subscripts: str, operands: Sequence[Any]) -> tuple[Step, list[Any]]:
    arrays = list(map(strong, operands))
    return _steps.einsum(subscripts, tuple(map(kind_of, arrays))), arrays


def tensordot(left: Any, right: Any, axes: Any) -> Any:
    left, right = strong(left), strong(right)
    if isinstance(axes, int | np.integer):
        axes = range(-axes, 0), range(axes)
    mine = normalize_axis_tuple(axes[0], len(left.shape), "the left operand's axes")
    theirs = normalize_axis_tuple(axes[1], len(right.shape), "the right operand's axes")
    if len(mine) != len(theirs):
        raise ValueError(f"tensordot: {len(mine)} axes on the left, but {len(theirs)} on the right")
    pairs = tuple(zip(mine, theirs, strict=True))
    return apply(_steps.tensordot(kind_of(left), kind_of(right), pairs), [left, right])


def converted(x: Any, dtype: np.dtype[Any]) -> Any:
    return x if x.dtype == dtype else cast(x, dtype)


def cast(x: Any, dtype: Any) -> Any:
    """A copy. A tensor keeps its format."""
    wanted = np.dtype(dtype)
    if isinstance(x, Node):
        return function_call(wanted.name, wanted, strong(x))
    if not isinstance(x, Handle):
        return np.asarray(x).astype(wanted)
    fill = np.asarray(x.fill if wanted.kind in "bc" else x.fill.real)
    if wanted.kind in "iu" and not np.isfinite(fill):
        raise TypeError(f"{wanted} cannot hold the fill {fill}")
    return x.with_fill(np.asarray(0)).astype(wanted).with_fill(fill.astype(wanted))
