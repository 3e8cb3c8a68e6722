"""Whether a program can be computed in time for its entries and its dimensions.

Each index either stays small or *grows*, to about n. A sparse operand with two or more growing
dimensions has a few entries in each row and column, spread evenly. So it *links* its indices: one
of them leaves few choices for the others. A *region* is a tuple of links, and stands for the points
that obey them all. It has about n points if its links connect all the growing indices.

Outside some regions an expression equals its *background*: the same expression on the fills. That
of `exp(A[i,j]) * x[j]` is `x[j]`, so its sum over j is that of x, corrected at the entries of A.

Whatever these rules cannot show to be linear is taken not to be.
"""

import functools
import itertools
import math
import re
from dataclasses import dataclass

import numpy as np
from probe import Sparse

from differential.gathers import Gather
from differential.keeps import Choice, Keep, band_of
from differential.nodes import Access, Call, Number, Reduction, Scatter, Statement
from differential.patterns import has_literal_fill
from differential.recurrences import Recurrence
from differential.selections import Top, Winner

LARGEST_SMALL_SIZE = 100
EVERYWHERE = frozenset({()})
# For a reduction, the operation that distributes over it.
TIMES = {"sum": "multiply", "min": "add", "max": "add"}


@dataclass(frozen=True)
class Layout:
    """Where an expression differs from its background, and what that background is like."""

    regions: frozenset = frozenset()
    # The background is a fill, which the manual lets a result leave out.
    has_fill: bool = False
    # The growing indices that the background depends on.
    varies: frozenset = frozenset()
    # The background is a sum of products, each of whose factors has one growing index at most.
    is_polynomial: bool = False

    @property
    def is_separable(self):
        return self.is_polynomial or len(self.varies) < 2


@np.errstate(all="ignore")
def is_linear(case):
    """Whether its operands, its results and the work between them all grow only as n does."""
    work = Work(case.sizes)
    operands = (x.tensor for x in case.walk() if isinstance(x, Access))
    return all(
        has_linear_storage(x.shape, x.format if isinstance(x, Sparse) else "dense")
        for x in operands
    ) and all(
        work.can_store(result, format) and work.is_cheap(result)
        for result, format in zip(case.results, case.settings["formats"], strict=True)
    )


def has_linear_storage(shape, format):
    """It has not if a dense level grows, below another level that does."""
    levels = [(int(d), kind) for d, kind in re.findall(r"d(\d) : (\w+)", format)]
    levels = [(d, "dense") for d in range(len(shape))] if format == "dense" else levels
    return "dense" not in [kind for d, kind in levels if shape[d] > LARGEST_SMALL_SIZE][1:]


def _groups(indices, links):
    groups = [frozenset({index}) for index in indices]
    for link in links:
        met = [group for group in groups if group & link]
        groups = [x for x in groups if x not in met] + [link.union(*met)]
    return groups


def _connects(region, indices):
    return sum(bool(group & indices) for group in _groups(indices, region)) < 2


def _intersection(unions):
    return frozenset(sum(regions, ()) for regions in itertools.product(*unions))


def _may_regroup(node):
    """Narrow integers wrap before a sum widens them."""
    return node.dtype.kind in "fc" or node.dtype == np.int64


def _stays_finite(term):
    """A background that is infinite or NaN cannot be taken back."""

    def divides_by_fill(x):
        is_division = isinstance(x, Call) and x.name == "divide"
        return is_division and x.parts[1].fill and not x.parts[1].fill.value[0]

    return not any(
        divides_by_fill(x) or (x.fill and not np.isfinite(x.fill.value[0])) for x in term.walk()
    )


def _is_neutral(reduction):
    fill = reduction.parts[0].fill
    neutral = {"prod": 1, "all": True, "min": np.inf, "max": -np.inf}.get(reduction.name, 0)
    return bool(fill) and has_literal_fill(reduction.parts[0]) and fill.value[0] == neutral


def _operands_of(node, name):
    if isinstance(node, Call) and node.name == name and _may_regroup(node):
        return [x for part in node.parts for x in _operands_of(part, name)]
    return [node]


class Work:
    def __init__(self, sizes):
        self.sizes = sizes
        self.layout = functools.cache(self._layout)

    def growing(self, indices):
        return frozenset(x for x in indices if self.sizes[x] > LARGEST_SMALL_SIZE)

    def can_store(self, result, format):
        shape = [self.sizes[index] for index in result.left]
        return has_linear_storage(shape, format) and self._has_few_entries(result, result.left)

    def _has_few_entries(self, node, indices):
        layout, indices = self.layout(node), self.growing(indices)
        is_sparse = layout.has_fill and all(_connects(x, indices) for x in layout.regions)
        return len(indices) < 2 or is_sparse

    def is_cheap(self, node):
        """Whether computing it at about n points is linear work."""
        if isinstance(node, Reduction):
            return self._is_cheap_as_written(node) or any(map(self.is_cheap, self._regrouped(node)))
        if isinstance(node, Top | Recurrence) and not self._has_few_entries(
            node.parts[0] if isinstance(node, Top) else node, node.free
        ):
            return False
        if isinstance(node, Scatter) and not self._has_few_terms(node):
            return False
        return all(map(self.is_cheap, node.parts))

    def _has_few_terms(self, scatter):
        term = scatter.parts[0]
        scope = term.free.union(*(x.free for x in scatter.left()))
        skips = term.fill and not term.fill.value[0] and has_literal_fill(term)
        return len(self.growing(scope)) < 2 or (skips and self._has_few_entries(term, scope))

    def _is_cheap_as_written(self, reduction):
        term = reduction.parts[0]
        layout, indices = self.layout(term), self.growing(term.free)
        kept = self.growing(reduction.free)
        if len(indices) < 2 or indices == kept:
            return self.is_cheap(term)
        # Only a sum can take back the background's terms at the points where they do not apply.
        is_correctable = reduction.name == "sum" and layout.is_separable and _stays_finite(term)
        return (
            (layout.varies <= kept or is_correctable)
            and all(_connects((*region, kept), indices) for region in layout.regions)
            and self.is_cheap(term)
        )

    def _regrouped(self, reduction):
        """Equal expressions that reduce the addends apart, or one index before the others."""
        name, term = reduction.name, reduction.parts[0]

        def reduced(indices, term):
            return Reduction(name, indices, (term,), math.prod(self.sizes[x] for x in indices))

        def product(factors):
            return functools.reduce(lambda *parts: Call(TIMES[name], parts), factors)

        if (
            name == "sum"
            and getattr(term, "name", "") in ("add", "subtract")
            and _may_regroup(term)
        ):
            yield Call(term.name, tuple(reduced(reduction.indices, x) for x in term.parts))
        factors = _operands_of(term, TIMES.get(name))
        for index in self.growing(set(reduction.indices) & term.free):
            if outside := [x for x in factors if index not in x.free]:
                inner = reduced(index, product([x for x in factors if index in x.free]))
                yield reduced(reduction.indices.replace(index, ""), product([inner, *outside]))

    def _layout(self, node):
        indices = self.growing(node.free)
        if isinstance(node, Number):
            return Layout(has_fill=True)
        if len(indices) < 2:
            return Layout(varies=indices)
        match node:
            case Access() if node.is_sparse:
                return self._of_entries(node)
            case Gather():
                return self._of_gather(node)
            case Keep():
                return self._of_keep(node)
            case Call():
                return self._of_call(node)
            case Winner():  # Every row has a place that wins.
                return Layout(varies=indices)
            case Reduction():
                return self._of_reduction(node)
            case Scatter():
                return Layout(frozenset({(indices,)}), has_fill=True)
            case Top() if self.layout(node.parts[0]).has_fill:
                return self.layout(node.parts[0])
            case Statement() if not isinstance(node, Recurrence):
                return self.layout(node.parts[0])
        return Layout(varies=indices)

    def _of_entries(self, access):
        own = [self.growing(subscript.free) for subscript in access.subscripts]
        link = frozenset().union(*(x for x in own if len(x) == 1))
        return Layout(frozenset({(link,)}), has_fill=True)

    def _spread_index(self, place):
        """The one growing index of an integer that takes no value often, as a set; else empty."""
        indices = self.growing(place.free)
        is_bunched = any(
            isinstance(x, Winner) or (isinstance(x, Gather) and not self.growing(x.dimensions))
            for x in place.walk()
        )
        return indices if len(indices) == 1 and not is_bunched else frozenset()

    def _of_gather(self, gather):
        source, places = (
            gather.parts[0],
            list(zip(gather.dimensions, gather.parts[1:], strict=True)),
        )
        layout = self.layout(source)

        def renamed(link):
            return frozenset().union(*(self._spread_index(x) for name, x in places if name in link))

        regions = frozenset(tuple(map(renamed, region)) for region in layout.regions)
        if layout.has_fill:
            return Layout(regions, has_fill=True)
        return Layout(regions, varies=self.growing(gather.free))

    def _where_true(self, condition):
        name = condition.name if isinstance(condition, Call) and condition.dtype.kind == "b" else ""
        if name == "bitwise_and":
            return _intersection(map(self._where_true, condition.parts))
        if name == "bitwise_or":
            return frozenset().union(*map(self._where_true, condition.parts))
        if band := band_of(condition):
            return frozenset({(self._spread_index(band[0]) | self._spread_index(band[1]),)})
        layout = self.layout(condition)
        return layout.regions if layout.has_fill and not condition.fill.value[0] else EVERYWHERE

    def _of_keep(self, keep):
        condition, kept = keep.parts
        layout = self.layout(kept)
        present = layout.regions if layout.has_fill and not kept.is_weak else EVERYWHERE
        return Layout(_intersection([self._where_true(condition), present]), has_fill=True)

    def _of_call(self, call):
        layouts = [self.layout(part) for part in call.parts]
        deciders = (self.layout(part) for part in call._deciders if has_literal_fill(part))
        if present := [x.regions for x in deciders if x.has_fill]:
            return Layout(_intersection(present), has_fill=True)
        if isinstance(call, Choice) and call.fill and all(x.has_fill for x in layouts[1:]):
            literal = all(has_literal_fill(x) for x in call.parts[1:])
            layouts = layouts[1:] if literal else layouts
        is_polynomial = call.name in ("add", "subtract", "multiply", "negative", "square") or (
            call.name == "divide" and len(layouts[1].varies) < 2
        )
        return Layout(
            frozenset().union(*(x.regions for x in layouts)),
            all(x.has_fill for x in layouts),
            frozenset().union(*(x.varies for x in layouts)),
            is_polynomial and _may_regroup(call) and all(x.is_separable for x in layouts),
        )

    def _of_reduction(self, reduction):
        layout, kept = self.layout(reduction.parts[0]), self.growing(reduction.free)
        # By the manual's rule, a reduction is dense unless its absent terms are neutral.
        if layout.has_fill and not _is_neutral(reduction):
            return Layout(varies=kept)
        regions = (tuple(x & kept for x in _groups((), region)) for region in layout.regions)
        is_polynomial = layout.is_polynomial and reduction.name == "sum"
        return Layout(frozenset(regions), layout.has_fill, layout.varies & kept, is_polynomial)
