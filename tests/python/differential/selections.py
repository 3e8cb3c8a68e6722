"""`top`, `argmax` and `argmin`. An element is compared only if no rounding can change its rank."""

import functools
from dataclasses import field, replace

import numpy as np

from differential.gathers import Gather
from differential.keeps import Keep
from differential.nodes import Access, Call, Index, Node, Number, Reduction, Statement, node
from differential.patterns import DENSE, PADDED, UNKNOWN, fill_left_by, pattern_of
from differential.values import ALWAYS, DISTRIBUTION_LOSS, IF_REGROUPED, ROUNDINGS, Values

KEEP_WHOLE = {"add", "subtract", "multiply", "negative", "abs", "square", "sum", "min", "max"}


def _is_whole(node):
    """Whether it is made of whole numbers by operations that give whole numbers."""
    if node.dtype.kind in "biu" or isinstance(node, Index):
        return True
    if isinstance(node, Access):
        numbers = np.append(node.elements, node.fill.value if node.fill else 0)
        return node.dtype.kind == "f" and ((numbers == np.floor(numbers)) | np.isnan(numbers)).all()
    if isinstance(node, Number):
        return node.number == np.floor(node.number)
    if isinstance(node, Call | Reduction):
        return node.name in KEEP_WHOLE and all(map(_is_whole, node.parts))
    return isinstance(node, Keep | Gather | Statement) and all(map(_is_whole, node.parts))


def _contestants(term, space, points, fills):
    """The term at the points, and then its fill so many times."""
    found = term.at(space, points)
    if fills:
        found = found.followed_by(term.fill.take(np.zeros(fills, int)))
    if _is_whole(term):
        # A whole number that is off by less than a half is exact, so ties are real.
        found = replace(found, error=np.where(ROUNDINGS * found.error < 0.5, 0, found.error))
    return found


def _margins(found):
    """For each kind of doubt, how far each value may be off, and which may be anything."""
    error = found.error
    yield ALWAYS, ROUNDINGS * error, found.doubt & ALWAYS > 0
    if error.any() or found.doubt.any():
        usual = error[found.doubt == 0].sum() / len(error)
        yield (
            IF_REGROUPED,
            ROUNDINGS * DISTRIBUTION_LOSS * (error + usual * (error > 0)),
            found.doubt > 0,
        )


def _beaten_by(value, margin, is_wild, groups, coordinates, sure, possible):
    """How many of its group rank above each value, at least and at most.

    A value stands for `sure` elements at least and `possible` at most. NaN is the greatest, and of
    equals the first ranks higher.
    """
    count = len(value)
    ends = [value + margin, value - margin] if value.dtype.kind == "f" else [value, value]
    ranks = np.unique(np.concatenate(ends), return_inverse=True)[1]
    ranks[:count][is_wild], ranks[count:][is_wild] = 2 * count, -1
    order = np.lexsort((np.tile(coordinates, 2), -ranks, np.tile(groups, 2)))

    def above(weights):
        totals = np.cumsum(weights[order]) - weights[order]
        sorted_groups = np.tile(groups, 2)[order]
        counts = np.empty_like(totals)
        counts[order] = totals - totals[np.searchsorted(sorted_groups, sorted_groups)]
        return counts

    none = np.zeros(count, np.int64)
    return above(np.append(none, sure))[:count], above(np.append(possible, none))[count:] - possible


@node
class Winner(Reduction):
    """`argmax` or `argmin`."""

    dtype = np.dtype(np.int64)
    is_finite = True

    @property
    def pattern(self):
        return DENSE if pattern_of(self.parts[0]) is DENSE else UNKNOWN

    @functools.cached_property
    def fill(self):
        fill = self.parts[0].fill
        return fill and replace(Values.exact(np.zeros(1, int), present=False), doubt=fill.doubt)

    def at(self, space, points):
        term = self.parts[0]
        elements, places = space.project(points, self.free)
        terms = term.narrow(space, elements) if term.fill else elements
        terms = space.complete(terms, self.free | set(self.indices))
        space.spend(terms.count)
        groups = np.searchsorted(space.keys(elements, self.free), space.keys(terms, self.free))
        coordinates = terms[self.indices]

        # Of a group's elements that are not listed, only the first can win.
        sizes = np.bincount(groups, minlength=elements.count)
        order = np.lexsort((coordinates, groups))
        is_leading = (
            coordinates[order] == np.arange(terms.count) - (np.cumsum(sizes) - sizes)[groups[order]]
        )
        first_gaps = np.bincount(groups[order][is_leading], minlength=elements.count)
        lacking = np.flatnonzero(sizes < self.volume)
        groups, coordinates = (
            np.append(groups, lacking),
            np.append(coordinates, first_gaps[lacking]),
        )
        found = _contestants(term, space, terms, len(lacking))

        value, ones = found.value, np.ones(len(groups), np.int64)
        if self.name == "argmin":
            value = -value if value.dtype.kind == "f" else ~value
        result = Values.exact(np.zeros(elements.count, np.int64), present=False)
        for doubt, margin, is_wild in _margins(found):
            wins = _beaten_by(value, margin, is_wild, groups, coordinates, ones, ones)[1] == 0
            result.value[groups[wins]] = coordinates[wins]
            result.doubt |= doubt * (np.bincount(groups[wins], minlength=elements.count) == 0)
        return result.take(places)


@node
class Top(Node):
    """Its parts are the term and the count."""

    index: str
    parts: tuple = field()
    pattern = PADDED

    @functools.cached_property
    def free(self):
        return self.parts[0].free | {self.index}

    @property
    def dtype(self):
        return self.parts[0].dtype

    @functools.cached_property
    def fill(self):
        return fill_left_by(self.parts[0])

    def text(self):
        term, count = self.parts
        return f"top({self.index}: {term.text()}, {count.name or count.number})"

    def _presence(self, space, terms, found, margin, is_wild):
        """Which of the listed elements are sure to be present, and which may be."""
        term, everywhere = self.parts[0], np.ones(terms.count, bool)
        pattern = pattern_of(term)
        if pattern is DENSE:
            return everywhere, everywhere
        if pattern.stored:
            stored = pattern.stored.at(space, terms)
            return stored.value & (stored.doubt == 0), stored.value | (stored.doubt > 0)
        if not term.fill or term.fill.doubt[0]:
            return ~everywhere, everywhere
        value, fill = found.value[: terms.count], term.fill.value
        is_like_fill = (value == fill) | (value != value) & (fill != fill) | is_wild[: terms.count]
        if value.dtype.kind == "f":
            is_like_fill |= abs(value - fill) <= margin[: terms.count] + ROUNDINGS * term.fill.error
        return ~is_like_fill, everywhere

    def _chosen(self, space, points):
        """In the rows of these points, those that may be chosen, and the result there."""
        term, count, others = self.parts[0], self.parts[1].number, self.free - {self.index}
        pattern, terms = pattern_of(term), space.project(points, others)[0]
        if term.fill and pattern is not DENSE and not self.fill.doubt[0]:
            terms = term.narrow(space, terms)
        terms = space.complete(terms, self.free)
        space.spend(terms.count)
        rows, groups = space.project(terms, others)

        # Padding, or a temporary that is dense, may make the elements present that are not listed.
        missing = space.sizes[self.index] - np.bincount(groups, minlength=rows.count)
        lacking = np.flatnonzero((missing > 0) & (pattern.stored is None))
        groups = np.append(groups, lacking)
        coordinates = np.append(terms[self.index], np.full(len(lacking), -1))
        found = _contestants(term, space, terms, len(lacking))

        own = np.arange(terms.count)
        result = found.take(own)
        for doubt, margin, is_wild in _margins(found):
            sure, possible = self._presence(space, terms, found, margin, is_wild)
            weights = np.append(sure, 0 * lacking), np.append(possible, missing[lacking])
            least, most = _beaten_by(found.value, margin, is_wild, groups, coordinates, *weights)
            is_out, is_in = (least[own] >= count) | ~possible, (most[own] < count) & possible
            is_fill = (result.value == self.fill.value) & (result.error == 0)
            result.doubt |= doubt * ~(is_in | is_out | is_fill)
            if doubt == ALWAYS:
                is_dropped, result.absent, result.present = is_out, is_in & False, is_in & sure
        for name in ("value", "error", "absent", "present"):
            setattr(
                result, name, np.where(is_dropped, getattr(self.fill, name), getattr(result, name))
            )
        result.doubt = np.where(is_dropped, IF_REGROUPED | self.fill.doubt, result.doubt)
        # Of the dropped ones, only those that regrouping might bring back are listed.
        listed = np.flatnonzero(~(is_dropped & is_out))
        return terms.take(listed), result.take(listed)

    def narrow(self, space, points):
        return space.join(points, self._chosen(space, points)[0])

    def at(self, space, points):
        chosen, found = self._chosen(space, points)
        keys, wanted = space.keys(chosen, self.free), space.keys(points, self.free)
        order = np.append(np.argsort(keys), chosen.count)
        rows = order[np.searchsorted(keys[order[:-1]], wanted)]
        rows[np.append(keys, -1)[rows] != wanted] = chosen.count
        return found.followed_by(self.fill).take(rows)
