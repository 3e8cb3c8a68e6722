"""Subscripts that add up elements of integer operands, on the right and on the left."""

import functools
from dataclasses import field, replace

import numpy as np

from differential.nodes import Access, Index, Node, Scatter, node
from differential.patterns import DENSE, UNKNOWN, Pattern, pattern_of
from differential.relations import ORIGIN, Points, Space, TooLargeError
from differential.values import Values


@node
class Place(Node):
    """A subscript: a constant plus multiples of its parts. Narrow types do not wrap in it."""

    parts: tuple = field()
    factors: tuple = field()
    constant: int = 0
    dtype = np.dtype(np.int64)

    def text(self):
        pairs = zip(self.factors, self.parts, strict=True)
        terms = [f"{factor}*" * (factor != 1) + part.text() for factor, part in pairs]
        return "+".join(terms + [str(self.constant)] * (self.constant != 0)).replace("+-", "-")

    def at(self, space, points):
        total = Values.exact(np.full(points.count, self.constant))
        for factor, part in zip(self.factors, self.parts, strict=True):
            term = part.at(space, points)
            total.value += factor * term.value.astype(np.int64)
            total.doubt |= term.doubt
        return total


def _sure(place, space, points):
    found = place.at(space, points)
    if found.doubt.any():
        # Then any element may be the one that is reached.
        raise TooLargeError
    return found.value.astype(np.int64)


@node
class Gather(Node):
    """An operand or a statement's result, and then the subscripts at which it is read."""

    # The index by which the first part knows each of its dimensions.
    dimensions: str
    parts: tuple = field()
    # Its subscripts leave their range where an enclosing condition does not choose it.
    strays: bool = False
    is_sealed = True

    @functools.cached_property
    def free(self):
        return frozenset().union(*(place.free for place in self.parts[1:]))

    @property
    def dtype(self):
        return self.parts[0].dtype

    @property
    def fill(self):
        return self.parts[0].fill

    @functools.cached_property
    def pattern(self):
        source = pattern_of(self.parts[0])
        if source.stored is None or source is DENSE:
            return source
        if not isinstance(self.parts[0], Access):
            return UNKNOWN
        return Pattern(True, replace(self, parts=(source.stored, *self.parts[1:])))

    def text(self):
        text = f"{self.parts[0].name}[{','.join(place.text() for place in self.parts[1:])}]"
        return f"stored({text})" if getattr(self.parts[0], "asks_if_stored", False) else text

    def narrow(self, space, points):
        """Joins the source's entries with a table of the values that each subscript takes."""
        entries = space.complete(self.parts[0].narrow(space, ORIGIN), self.dimensions)
        names = {str(number): index for number, index in enumerate(self.dimensions)}
        wider = Space(space.sizes | {x: space.sizes[names[x]] for x in names}, space.budget)
        found = Points({name: entries[index] for name, index in names.items()}, entries.count)
        # Plain indices come first, since they can only make the later joins smaller.
        places = zip(names, self.parts[1:], strict=True)
        for name, place in sorted(places, key=lambda pair: not isinstance(pair[1], Index)):
            table = space.complete(ORIGIN, place.free)
            reached = _sure(place, space, table)
            fits = np.flatnonzero((reached >= 0) & (reached < wider.sizes[name]))
            table = Points(table.columns | {name: reached}, table.count)
            found = wider.join(found, table.take(fits))
        space.budget = min(space.budget, wider.budget)
        return space.join(points, Points({i: found[i] for i in self.free}, found.count))

    def at(self, space, points):
        places = [place.at(space, points) for place in self.parts[1:]]
        columns = {
            index: np.clip(place.value.astype(np.int64), 0, space.sizes[index] - 1)
            for index, place in zip(self.dimensions, places, strict=True)
        }
        found = self.parts[0].at(space, Points(columns, points.count))
        doubts = (x.doubt for x in (found, *places))
        return replace(found, doubt=functools.reduce(np.bitwise_or, doubts))


@node
class ListedScatter(Scatter):
    """A scatter whose subscripts are the parts after its term."""

    def left(self):
        return self.parts[1:]

    def _terms(self, space):
        term, fill = self.parts[0], self.parts[0].fill
        skips = fill and not (term.is_weak or fill.value[0] or fill.error[0] or fill.doubt[0])
        terms = term.narrow(space, ORIGIN) if skips else ORIGIN
        terms = space.complete(terms, frozenset().union(*(x.free for x in self.left())))
        places = zip(self.dimensions, self.left(), strict=True)
        return terms, Points({i: _sure(place, space, terms) for i, place in places}, terms.count)
