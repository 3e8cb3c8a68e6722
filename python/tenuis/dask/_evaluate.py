"""Splits a program into stages, wherever a reduction crosses blocks."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import dask.array as da
import numpy as np

import tenuis as tn
from tenuis import _steps
from tenuis._array import unwrap, wrap
from tenuis._foreign import NUMBERS, Shape
from tenuis._kernel import Formats
from tenuis.dask._stage import IndexChunks, Stage, index_chunks, is_sparse, shrunk
from tenuis.dask._syntax import Expr, Subscript


def _operand(name: str, given: Any) -> Any:
    if not isinstance(given, da.Array):
        return wrap(unwrap(name, given))
    if any(math.isnan(size) for size in given.shape):
        raise ValueError(f"'{name}' has chunks of unknown sizes; call compute_chunk_sizes first")
    if isinstance(given._meta, tn.Tensor) or type(given._meta) is np.ndarray:
        return given
    # Such as SciPy's, which are checked once here rather than by every kernel.
    return given.map_blocks(tn.asarray, copy=True, meta=tn.asarray(given._meta))


def _must_stay(reduction: Expr, around: tuple[Expr, ...]) -> bool:
    """A condition may be what keeps its subscripts in range, and a selection never stores it."""
    if reduction.has_moving_subscript() and any(x.name in ("keep", "where") for x in around):
        return True
    return len(reduction.free_indices()) > 1 and any(outer.selects for outer in around)


def _refuse_recurrences(statements: list[tuple[Expr, Expr]]) -> None:
    for number, (left, right) in enumerate(statements, 1):
        if any(access.name == left.name for access in right.accesses()):
            raise ValueError(
                f"statement {number} reads its own result, since no operand has that name, and the "
                "blocks of a recurrence cannot be computed apart; compute its operands and use "
                "tenuis.evaluate"
            )


class _Splitter:
    def __init__(self, operands: dict[str, Any], sizes: list[int], distribute: bool) -> None:
        self._names, self._tensors = list(operands), list(operands.values())
        self._sizes, self._distribute = sizes, distribute
        self._deferred: dict[int, tuple[tuple[int, ...], Expr]] = {}
        """Statements that the blocks which read them had better compute for themselves."""

    def _would_swell(self, indices: tuple[int, ...], value: Expr) -> bool:
        """Whether the value is dense and larger than its operands. A sparse reader may mask it."""
        operands = [self._tensors[access.name] for access in value.accesses()]
        largest = max((math.prod(np.shape(operand)) for operand in operands), default=1)
        size = math.prod(self._sizes[index] for index in indices)
        return len(indices) > 1 and size > largest and not any(map(is_sparse, operands))

    def _split_of(self, value: Expr, target: tuple[int, ...] = ()) -> IndexChunks:
        """A reduction that is still inside the value has to see its indices whole."""
        inner = (part for argument in value.arguments for part in argument.walk())
        whole = {index for part in inner if part.kind == "reduction" for index in part.indices}
        whole |= {part.indices[0] for part in value.walk() if part.selects}
        whole |= {index for index in target if target.count(index) > 1}
        if value.kind == "update":
            whole |= {*value.indices, *value.unreached_indices()}
        return index_chunks(value, self._tensors, whole)

    def _stage(self, target: tuple[int, ...], value: Expr, format: str | None = None) -> da.Array:
        options = {"format": format, "distribute": self._distribute}
        split = self._split_of(value, target)
        return Stage(target, value, self._tensors, self._sizes, split, options, self._names).array()

    def _crosses_blocks(self, expr: Expr) -> bool:
        return expr.kind == "reduction" and not self._split_of(expr).keys().isdisjoint(expr.indices)

    def _substituted(self, expr: Expr) -> Expr:
        if expr.kind == "call" and expr.name == "stored":
            self._compute_deferred(expr.arguments[0].name)
        if gathered := {at for subscript in expr.subscripts for at, _ in subscript.gathers}:
            parts = enumerate(expr.arguments)
            arguments = (self._as_subscript(x) if at in gathered else x for at, x in parts)
            expr = replace(expr, arguments=tuple(arguments))
        if expr.kind != "access" or expr.name not in self._deferred:
            return expr.with_arguments(self._substituted)
        target, value = self._deferred[expr.name]
        indices = tuple(each.index for each in expr.subscripts if each.index is not None)
        if len(set(indices)) < len(target):
            self._compute_deferred(expr.name)
            return expr.with_arguments(self._substituted)
        renamed = value.renamed(dict(zip(target, indices, strict=True)))
        return Expr("local", indices=indices, arguments=(renamed,))

    def _as_subscript(self, element: Expr) -> Expr:
        """A scalar becomes a vector of one, since a block would take its bare name for an index."""
        self._compute_deferred(element.name)
        if element.subscripts:
            return element
        self._tensors.append(self._tensors[element.name][None])
        return Expr("access", len(self._tensors) - 1, (Subscript(()),))

    def _compute_deferred(self, tensor: int) -> None:
        if tensor in self._deferred:
            self._tensors[tensor] = self._stage(*self._deferred.pop(tensor))

    def _hoisted_inside(self, expr: Expr, around: tuple[Expr, ...] = ()) -> Expr:
        return expr.with_arguments(lambda argument: self._hoisted(argument, (*around, expr)))

    def _hoisted(self, expr: Expr, around: tuple[Expr, ...]) -> Expr:
        """With each reduction that crosses blocks replaced by the result of a stage of its own."""
        if expr.kind == "local":
            return expr
        expr = self._hoisted_inside(expr, around)
        free = expr.free_indices()
        if (
            not self._crosses_blocks(expr)
            or _must_stay(expr, around)
            or self._would_swell(free, expr)
        ):
            return expr
        self._tensors.append(self._stage(free, expr))
        return Expr.access(len(self._tensors) - 1, free)

    def _combinable(self, target: tuple[int, ...], value: Expr, format: str | None) -> Expr:
        """Partial results are combined in the compiler's format, and without broadcasting."""
        free = value.free_indices()
        if not self._crosses_blocks(value) or (not format and sorted(target) == sorted(free)):
            return value
        self._tensors.append(self._stage(free, value))
        return Expr.access(len(self._tensors) - 1, free)

    def run(
        self, statements: list[tuple[Expr, Expr]], formats: dict[int, str | None]
    ) -> list[da.Array]:
        """`formats` has the number of each result among the tensors."""
        self._tensors += [None] * len(statements)
        read = {access.name for _, right in statements for access in right.accesses()}
        results = {}
        for left, right in statements:
            target = tuple(subscript.terms[0][0] for subscript in left.subscripts)
            value = self._hoisted_inside(self._substituted(right))
            if format := formats.get(left.name):
                # Later statements read it in the compiler's format, as they do without Dask.
                formatted = self._combinable(target, value, format)
                results[left.name] = self._stage(target, formatted, format)
                if left.name not in read:
                    continue
            value = self._combinable(target, value, None)
            is_number = not target and all(
                type(self._tensors[access.name]) in NUMBERS for access in value.accesses()
            )
            is_plain = len(set(target)) == len(target)
            is_temporary = left.name not in formats
            if is_temporary and is_plain and (is_number or self._would_swell(target, value)):
                self._deferred[left.name] = target, value
            else:
                self._tensors[left.name] = self._stage(target, value)
        return [results.get(tensor, self._tensors[tensor]) for tensor in formats]


def evaluate(
    expression: str,
    /,
    *,
    format: Formats = None,
    sizes: Mapping[str, int] | None = None,
    distribute: bool = True,
    **operands: Any,
) -> Any:
    """`tenuis.evaluate`, lazily, over operands that may be Dask arrays.

    It gives a Dask array, or a tuple of them if the expression returns several results.

    Sizes and types are checked at once. Operands are rechunked where their chunks disagree, and
    into one chunk along a dimension whose subscript is compound, gathers or is repeated on the
    left, or along which `top`, `argmax` or `argmin` selects. A recurrence raises ValueError.
    """
    kernel = tn.compile(expression, format, sizes=sizes, distribute=distribute)
    adapted = {name: _operand(name, given) for name, given in operands.items()}
    shapes: dict[str, Shape] = {name: np.shape(operand) for name, operand in adapted.items()}
    names, index_sizes, parsed, results = kernel._kernel.resolve(shapes)
    statements = [(Expr.of(left), Expr.of(right)) for left, right in parsed]
    _refuse_recurrences(statements)
    formats = format if isinstance(format, tuple) else (format or None,) * len(results)
    try:
        splitter = _Splitter({name: adapted[name] for name in names}, index_sizes, distribute)
        arrays = splitter.run(statements, dict(zip(results, formats, strict=True)))
    except TypeError:
        # The same mistake, shown in the user's own text.
        small = {name: shrunk(operand) for name, operand in adapted.items()}
        tn.compile(expression, sizes=dict.fromkeys(sizes or {}, 1)).explain(**small)
        raise
    return tuple(arrays) if len(arrays) > 1 else arrays[0]


def einsum(
    subscripts: str, /, *operands: Any, format: str | None = None, distribute: bool = True
) -> da.Array:
    """`tenuis.einsum`, lazily, over operands that may be Dask arrays."""
    adapted = [_operand(f"operand {number}", given) for number, given in enumerate(operands)]
    strong = [np.asarray(x) if type(x) in NUMBERS else x for x in adapted]
    step = _steps.einsum(subscripts, tuple(_steps.Kind(x.shape, x.dtype) for x in strong))
    result: da.Array = evaluate(
        step.text, format=format, distribute=distribute, **step.named(strong)
    )
    return result
