"""What one call of the operator computes. The operator itself sees only dense tensors and a key."""

import functools
import itertools
import uuid
import weakref
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch

import tenuis
from tenuis import _gradients, _jit, _schedule
from tenuis._array import unwrap
from tenuis._converting import is_sparse, to_numpy
from tenuis._core import Handle
from tenuis._foreign import Array, Shape, detached
from tenuis._traced import Traced
from tenuis.torch import _layouts
from tenuis.torch._layouts import NUMPY_TYPES, Layout

by_key = weakref.WeakValueDictionary[str, "Call"]()
_PROCESS = uuid.uuid4().hex  # PyTorch's caches on disk must not take one key for another's.
_numbers = itertools.count()
_MOST_OUTLINES = 64


class Result(NamedTuple):
    layout: Layout
    shape: Shape
    dtype: Any
    """PyTorch's."""


def _described(output: Any) -> Result:
    array = output if isinstance(output, Handle) else np.asarray(output)
    return Result(_layouts.layout_of_result(output), array.shape, getattr(torch, array.dtype.name))


def _constant(operand: Any) -> tenuis.Tensor:
    """A SciPy matrix is copied, since its owner may change it before the backward pass."""
    return operand if isinstance(operand, tenuis.Tensor) else tenuis.asarray(operand, copy=True)


def _kind_of(operand: Any) -> Any:
    if isinstance(operand, Layout):
        return operand
    return operand.shape, operand.dtype, operand.format, operand.fill.tobytes()


class Function:
    """A traceable function of a flat list of operands."""

    def __init__(self, body: Callable[..., Any]) -> None:
        self.body, self.traces = body, _jit.Traces(body, distribute=True)
        self.pulled_back = functools.cache(self._pulled_back)
        self.outlines: dict[Any, tuple[list[Result], Any]] = {}

    def _pulled_back(
        self, count: int, varied: tuple[int, ...], seeded: tuple[int, ...]
    ) -> "Function":
        """It takes `count` operands, and then a cotangent for each result in `seeded`."""

        def gradients(*given: Any) -> list[Any]:
            def seeds_for(value: Any) -> list[Any]:
                seeds = dict(
                    zip(seeded, map(functools.partial(unwrap, ""), given[count:]), strict=True)
                )
                numbers = itertools.count()
                return [
                    seeds.get(next(numbers)) if isinstance(leaf, Traced) else None
                    for leaf in _jit.leaves_of(value)
                ]

            return _gradients.pulled_back(self.body, given[:count], varied, seeds_for)[1]

        return Function(gradients)


class Call:
    """A function, and for each operand its layout or else its constant value.

    If `varied` names operands, the results are their gradients, and of a sparse one only the
    values are given back.
    """

    def __init__(
        self, function: Function, operands: Sequence[Any], varied: Sequence[int] = ()
    ) -> None:
        self.function, self.varied = function, varied
        self.operands: list[Any] = [x if isinstance(x, Layout) else _constant(x) for x in operands]
        self.key = f"{_PROCESS}.{next(_numbers)}"
        by_key[self.key] = self
        self.shares_indices = True
        """Whether a result may share an operand's. A compiled graph may overwrite any output."""
        self._kinds = tuple(map(_kind_of, self.operands))
        self._derived: dict[Any, Call] = {}
        self.last_outline: tuple[list[Result], Any] = ([], None)

    def split(self, arrays: Sequence[Any]) -> list[list[Any]]:
        """The operator's flat list as one list for each operand. A constant's is empty."""
        rest = iter(arrays)
        counts = (x.index_count + 1 if isinstance(x, Layout) else 0 for x in self.operands)
        return [list(itertools.islice(rest, count)) for count in counts]

    def _values(self, parts: Sequence[Any], convert: Callable[[Layout, Any], Any]) -> list[Any]:
        values = []
        for number, (operand, own) in enumerate(zip(self.operands, parts, strict=True)):
            try:
                value = convert(operand, own) if own else unwrap("operand", operand)
            except ValueError as error:
                raise ValueError(f"tensor {number} of the call: {error}") from None
            # PyTorch may write to a result's index arrays, so they must not be a constant's.
            values.append(value.borrowed() if not own and is_sparse(value) else value)
        return values

    def outline(self, tensors: Sequence[torch.Tensor]) -> tuple[list[Result], Any]:
        """The results, and the function's value with each array's number in its place."""

        def zeros(layout: Layout, own: Sequence[torch.Tensor]) -> Any:
            dtype = NUMPY_TYPES[own[-1].dtype]
            if layout.format == "number":
                return dtype.type().item()
            shape = layout.shape or tuple(map(int, own[-1].shape))
            return _schedule.zeros(shape, dtype, layout.own_format)

        parts, known = self.split(tensors), self.function.outlines
        sizes = ((x[-1].dtype, *map(int, x[-1].shape if len(x) == 1 else ())) for x in parts if x)
        key = (*self._kinds, *sizes)
        if (outline := known.get(key)) is None:
            operands = self._values(parts, zeros)
            trace = self.function.traces.for_operands(operands)
            found = trace.schedule_for(operands).outline(operands)
            if len(known) >= _MOST_OUTLINES:
                known.clear()
            outline = known[key] = list(map(_described, found)), trace.numbered()
        self.last_outline = outline
        return outline

    def index_type(self, tensors: Sequence[torch.Tensor]) -> Any:
        """That of a compressed result: 32 bits only if all that the caller gave have them."""
        given = {x.dtype for own in self.split(tensors) for x in own[:-1]}
        return torch.int32 if given == {torch.int32} else torch.int64

    def run(self, tensors: Sequence[torch.Tensor]) -> list[Array]:
        arrays = [x.numpy(force=True) for x in tensors]
        parts = self.split(arrays)
        operands = self._values(parts, _layouts.to_operand)
        found = self.function.traces.for_operands(operands).schedule_for(operands).run(operands)
        taken = arrays + [x.arrays()[-1] for x in operands if isinstance(x, Handle)]
        values, indices = list[Array](), list[Array]()
        for number, result in enumerate(found):
            if self.varied and len(parts[place := self.varied[number]]) > 1:
                own = _layouts.values_like(
                    self.operands[place], parts[place], operands[place], result
                )
            elif is_sparse(result):
                layout, index = self.outline(tensors)[0][number].layout, self.index_type(tensors)
                *pattern, own = _layouts.to_arrays(
                    layout, detached(result), NUMPY_TYPES[index], arrays
                )
                indices += pattern if self.shares_indices else map(np.copy, pattern)
            else:
                own = to_numpy(result)
            # A traced function may return a view, or one array twice.
            is_shared = any(np.may_share_memory(own, other) for other in taken)
            values.append(
                np.array(own, order="C", copy=is_shared or not own.flags.writeable or None)
            )
            taken.append(values[-1])
        return values + indices

    def backward(self, varied: tuple[int, ...], seeds: tuple[tuple[int, Layout], ...]) -> "Call":
        """The call for these operands' gradients, given these results' cotangents."""
        if (varied, seeds) not in self._derived:
            numbers, layouts = zip(*seeds, strict=True)
            function = self.function.pulled_back(len(self.operands), varied, numbers)
            self._derived[varied, seeds] = Call(function, [*self.operands, *layouts], varied)
        return self._derived[varied, seeds]
