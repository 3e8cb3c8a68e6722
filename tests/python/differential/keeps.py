"""`keep`, and a `where` between two operands with one fill, in time for the entries."""

import functools
from dataclasses import field

import numpy as np

from differential import values
from differential.nodes import Call, Node, Number, node
from differential.patterns import DENSE, PADDED, Pattern, fill_left_by, pattern_of
from differential.relations import ORIGIN, Points
from differential.values import Values


@node
class Keep(Node):
    parts: tuple = field()

    @property
    def dtype(self):
        return self.parts[1].dtype

    @property
    def is_sealed(self):
        return _guards(self)

    @functools.cached_property
    def is_finite(self):
        return self.parts[1].is_finite

    @functools.cached_property
    def fill(self):
        return fill_left_by(self.parts[1])

    @functools.cached_property
    def pattern(self):
        condition, kept = self.parts
        inner = pattern_of(kept)
        stored = Number(True) if inner is DENSE else inner.stored
        return Pattern(True, Keep((condition, stored))) if stored else PADDED

    def sample(self):
        return self.parts[1].sample()

    def text(self):
        return f"keep({self.parts[0].text()}, {self.parts[1].text()})"

    def narrow(self, space, points):
        condition, kept = self.parts
        if kept.fill and not kept.is_weak and kept.fill.value[0] == self.fill.value[0]:
            points = kept.narrow(space, points)
        return passing(condition, space, points)

    def at(self, space, points):
        space.spend(points.count // 8)
        test, kept = (part.at(space, points) for part in self.parts)
        fill = self.fill.take(np.zeros(points.count, int))
        result, holds = values.choose(test, kept, fill), test.value != 0
        is_sure = result.doubt == 0
        result.absent = np.where(holds, kept.absent, True) & fill.absent & is_sure
        result.present = holds & kept.present & is_sure
        return result


@node
class Choice(Call):
    """A `where` that has a fill whenever its two branches have the same."""

    @property
    def is_sealed(self):
        return _guards(self)

    @functools.cached_property
    def fill(self):
        first, second = (part.fill for part in self.parts[1:])
        if not (first and second):
            return None
        one, other = (self._of([Values.exact(np.array([x])), first, second]) for x in (True, False))
        if one.value != other.value or one.error != other.error or one.doubt | other.doubt:
            return None
        one.present = one.present & False
        return one

    def narrow(self, space, points):
        return space.union([part.narrow(space, points) for part in self.parts[1:]])


def _guards(choice):
    return any(getattr(x, "strays", False) for x in choice.walk())


def passing(condition, space, points):
    """Extends the points by those at which the condition may hold."""
    name = condition.name if isinstance(condition, Call) and condition.dtype.kind == "b" else ""
    if not condition.free <= points.columns.keys():
        if name == "bitwise_and":
            for part in condition.parts:
                points = passing(part, space, points)
        elif name == "bitwise_or":
            points = space.union([passing(part, space, points) for part in condition.parts])
        elif band := band_of(condition):
            points = _within(*band, space, points)
        elif (fill := condition.fill) and not (fill.value[0] or fill.error[0] or fill.doubt[0]):
            points = condition.narrow(space, points)
    if not condition.free <= points.columns.keys():
        return points
    test = condition.at(space, points)
    return points.take(np.flatnonzero((test.value != 0) | (test.error > 0) | (test.doubt > 0)))


def band_of(condition):
    """The integer sides and the width of `a == b` or `abs(a - b) <= width`."""
    match condition:
        case Call("equal", (first, second)):
            width = 0
        case Call(name, (Call("abs", (Call("subtract", (first, second)),)), Number(width))):
            if name not in ("less", "less_equal") or condition.parts[0].dtype != np.int64:
                return None
        case _:
            return None
    is_integer = first.dtype.kind in "iu" and second.dtype.kind in "iu" and width >= 0
    is_apart = first.free and second.free and not first.free & second.free
    return (first, second, width) if is_integer and is_apart else None


def _within(first, second, width, space, points):
    """Sorts the values of a side whose indices the points lack, and looks up the other's."""
    if second.free & points.columns.keys():
        first, second = second, first
    if second.free & points.columns.keys():
        return points
    points, table = space.complete(points, first.free), space.complete(ORIGIN, second.free)
    wanted, listed = first.at(space, points), second.at(space, table)
    if wanted.doubt.any() or listed.doubt.any():
        return points
    wanted, listed = wanted.value.astype(np.int64), listed.value.astype(np.int64)
    order = np.argsort(listed)
    begin = np.searchsorted(listed[order], wanted - width, "left")
    end = np.searchsorted(listed[order], wanted + width, "right")
    rows, matches = space.expand(begin, end)
    return Points(points.take(rows).columns | table.take(order[matches]).columns, len(rows))
