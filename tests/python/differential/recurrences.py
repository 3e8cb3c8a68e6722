"""Statements that read their own result.

Each element depends only on earlier ones, so just one tensor equals the right side evaluated on
itself. A result that is returned is tested for that, in one pass however long its chains are. One
that is not is found by evaluating the right side until nothing changes.
"""

import functools
from dataclasses import field

import numpy as np

from differential.nodes import Node, Statement, node
from differential.patterns import DENSE
from differential.relations import ORIGIN
from differential.values import Values

# What a pass over a tensor costs however small it is, in points.
PASS_COST = 2000


@node
class Earlier(Node):
    """An element of the statement's own result. Its parts are the subscripts."""

    name: str
    left: str
    # The index that orders the elements, and 1 if it counts up or -1 if down.
    index: str
    direction: int
    parts: tuple = field()
    dtype: np.dtype = field()
    is_finite: bool = field()
    is_sealed = strays = True

    @functools.cached_property
    def free(self):
        return frozenset(self.index).union(*(place.free for place in self.parts))

    def text(self):
        return f"{self.name}[{','.join(place.text() for place in self.parts)}]"

    def at(self, space, points):
        columns = {
            index: np.clip(place.at(space, points).value.astype(int), 0, space.sizes[index] - 1)
            for index, place in zip(self.left, self.parts, strict=True)
        }
        shape = [space.sizes[index] for index in self.left]
        rows = np.ravel_multi_index(list(columns.values()), shape) if points.count else []
        # An unfinished element is never chosen, but it may be multiplied by a zero.
        is_behind = (points[self.index] - columns[self.index]) * self.direction > 0
        known = space.known[self.name].followed_by(Values.exact(np.zeros(1, self.dtype)))
        return known.take(np.where(is_behind, rows, -1).astype(int))


@node
class Recurrence(Statement):
    fill = None
    pattern = DENSE

    def at(self, space, points):
        if self.name not in space.known:
            self._solve(space)
        return super().at(space, points)

    def _solve(self, space):
        points = ORIGIN
        for index in self.left:
            points = space.complete(points, index)
        old, new = None, Values.exact(np.zeros(points.count, self.dtype))
        while not (old and _are_same(old, new)):
            space.spend(PASS_COST + points.count)
            old = space.known[self.name] = new
            found = self.parts[0].at(space, points)
            new = Values(found.value, found.error, found.doubt, old.absent, old.present)


def _are_same(old, new):
    pairs = zip(vars(old).values(), vars(new).values(), strict=True)
    return all(np.array_equal(*pair, equal_nan=True) for pair in pairs)
