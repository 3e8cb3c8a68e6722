"""Draws programs with `keep`, gathering, scattering, `argmax`, `argmin`, `top` or a recurrence.

Some families are each construct's usual uses. The others are those of the plainer drawers, whose
operands and terms are now and then replaced by a construct.
"""

import math
from dataclasses import replace

import numpy as np

from differential.gathers import Gather, ListedScatter
from differential.keeps import Keep
from differential.nodes import Index, Subscript, Update
from differential.programs import ARITHMETIC, INDICES, RedrawError
from differential.recurrences import Recurrence
from differential.selections import Top, Winner
from differential.several import FAMILIES
from differential.sweeps import SweepDrawer

CONSTRUCTS = Keep | Gather | ListedScatter | Winner | Top | Recurrence
USES = {
    **{"mixed": 12, "masked": 5, "patched": 3, "gathered": 6, "scattered": 6, "shifted_rows": 4},
    **{"selected": 12, "swept": 9, "assembled": 3, "out_of_range": 1},
    **{"picked": 3, "shared_product": 3, "dense_product": 3},
}


class ConstructDrawer(SweepDrawer):
    def __init__(self, rng, scale):
        super().__init__(rng, scale)
        # How often an operand or a term gives way to a construct.
        self.share, self.refusal = 0.04, ""

    def access(self, indices, scope, **wishes):
        if not self.chance(self.share):
            return super().access(indices, scope, **wishes)
        if self.chance(0.15):
            return self.guarded(indices)
        if self.chance(0.4):
            return self.kept(super().access(indices, scope, **wishes), self.pick([indices, scope]))
        results = [x for x in self.statements + self.assigned if x.left]
        if results and self.chance(0.4):
            return self.read_result(self.pick(results), indices)
        return self.read_at(self.places(indices), **wishes)

    def expression(self, scope, depth):
        if depth <= 0 or not self.chance(self.share):
            return super().expression(scope, depth)
        unused = [index for index in INDICES if index not in scope]
        if unused and (not scope or self.chance(0.3)):
            index = self.pick(unused)
            return self.winner(index, self.expression(scope + index, depth - 1))
        term = self.expression(scope, depth - 1)
        return self.kept(term, scope) if self.chance(0.7) else self.top(self.pick(scope), term)

    def reduced(self, left, scope, term, name=None):
        if scope and self.chance(self.share):
            term = self.kept(term, scope)
        others = [index for index in scope if index not in left]
        if len(others) == 1 and not name and self.chance(self.share):
            return self.assign(left, self.winner(others[0], term))
        return super().reduced(left, scope, term, name)

    def winner(self, index, term):
        if not isinstance(term.sample(), np.ndarray):
            raise RedrawError
        return super().winner(index, term)

    def top(self, index, term):
        node = Top(index, (term, self.integer(self.pick([0, 1, 1, 2, 2, 3, 3, 5, 10, 40, 1000]))))
        if (
            not isinstance(term.sample(), np.ndarray)
            or term.dtype.kind == "c"
            or node.fill.doubt[0]
        ):
            raise RedrawError
        return node

    def finish(self, scope, term):
        """The term as it is, or times a vector or a matrix, or reduced; at times with company."""
        if self.chance(0.25):
            term = self.function_of(term, scope)
        if self.chance(0.5):
            self.assign(self.pick([scope, scope, scope, scope[::-1]]), term)
        else:
            extra = self.pick(["", "", "l"])
            weighted = self.call("multiply", term, self.mostly_dense(scope[-1] + extra))
            left = self.pick([scope[:-1], scope[:-1], scope[1:], ""]) + extra
            self.reduced(left, scope + extra, weighted if extra else self.pick([term, weighted]))
        if self.chance(0.2):
            source = self.pick([term, self.assigned[-1]])
            own = "".join(sorted(source.free))
            self.reduced(own[: self.pick([0, 1, 2])], own, self.function_of(source, own))

    def inner_product(self):
        """Over i and j, of dense or sparse matrices."""
        plus, times, fill = self.pick([("sum", "multiply", 0)] * 5 + [("min", "add", np.inf)])
        links = self.pick([("ik", "jk"), ("ik", "kj"), ("ik", "kj"), ("ki", "kj")])
        kinds = self.pick([(False, False)] * 3 + [(True, True)] * 2 + [(False, True)])
        if kinds[1]:
            self.sizes["k"] = self.pick([1, 3, 8, 17, self.sizes["k"]])
        factors = [
            self.access(link, link, is_dense=kind, fill=fill)
            for link, kind in zip(links, kinds, strict=True)
        ]
        return self.reduction(plus, "k", self.call(times, *factors))

    def mixed(self):
        self.share = self.pick([0.2, 0.35, 0.5])
        if self.chance(0.3):
            return getattr(self, self.weighted(FAMILIES))()
        self.assigned.append(self.result())

    def masked(self):
        if self.chance(0.5):
            kind = self.pick(["band", "band", "diagonal", "listed", None])
            product = self.inner_product()
            return self.finish("ij", self.keep(self.condition("ij", kind), product))
        scope = self.pick(["ij"] * 5 + ["i", "ijk"])
        term = self.access(scope, scope) if self.chance(0.7) else self.elementwise(scope, 1)
        self.finish(scope, self.kept(term, scope))

    def named_product(self):
        product = self.inner_product()
        self.statements.append(self.statement(f"U{len(self.statements)}", "ij", product))
        return self.statements[-1]

    def picked(self):
        """Some elements or rows of a product."""
        product, scope = self.named_product(), self.pick(["k", "k", "kj"])
        places = [self.place("k", self.sizes[index])[0] for index in "ij"]
        if scope == "kj":
            places[1] = Index("j")
        self.finish(scope, Gather("ij", (product, *places)))

    def shared_product(self):
        """A product of which each of two readers needs another part."""
        product = self.named_product()
        for _ in range(2):
            part = self.call(
                "multiply", self.plain("ij", is_dense=False, fill=0), self.call("tanh", product)
            )
            if self.chance(0.2):
                part = self.keep(self.condition("ij", "band"), product)
            self.reduced(self.pick(["ij", "i", ""]), "ij", part, "sum")

    def dense_product(self):
        self.sizes |= {
            "i": self.pick([7, 13, 30]),
            "j": self.pick([5, 12, 24, 40]),
            "k": self.pick([9, 70, 133]),
        }
        links = self.pick([("ik", "kj"), ("ki", "kj"), ("ik", "jk")])
        term = self.call("multiply", *(self.plain(link, is_dense=True) for link in links))
        self.finish("ij", self.reduction("sum", "k", term))

    def patched(self):
        """A matrix with a new diagonal or band, or the like."""
        term = self.access("ij", "ij", is_dense=False)
        if self.chance(0.5):
            term = self.keep(self.call("not_equal", Index("i"), Index("j")), term)
        for _ in range(self.pick([1, 1, 2])):
            condition = self.condition("ij", self.pick(["diagonal", "diagonal", "band", "listed"]))
            patch = self.mostly_dense(self.pick("ij")) if self.chance(0.7) else self.number()
            term = self.call(self.pick(["add", "subtract"]), term, self.keep(condition, patch))
        self.finish("ij", term)

    def gathered(self):
        scope = self.pick(["ij"] * 5 + ["i", "i", "ijk"])
        term = self.read_at(self.places(scope))
        source = term.parts[0]
        if source.is_sparse and not source.is_padded and self.chance(0.05):
            term = replace(term, parts=(replace(source, asks_if_stored=True), *term.parts[1:]))
        if self.chance(0.35):
            other = self.read_at(self.places(scope)) if self.chance(0.4) else self.plain(scope)
            term = self.call(self.pick(ARITHMETIC), term, other)
        self.finish(scope, term)

    def shifted_rows(self):
        scope = self.pick(["ij", "ij", "i"])
        term = self.guarded(scope)
        if self.chance(0.3):
            term = self.call(self.pick(ARITHMETIC), term, self.guarded(scope))
        self.finish(scope, term)

    def scattered(self):
        scope = self.pick(["i", "i", "i", "ij", "ij", "ijk"])
        places = self.places(scope)
        term = (
            self.expression(scope, self.pick([0, 1, 2])) if self.chance(0.4) else self.plain(scope)
        )
        dimensions = "".join(self.dimension(length) for _, length in places)
        whole = self.plain(dimensions, is_dense=self.chance(0.5))
        self.reuses_result |= self.chance(0.2)
        self.scatter(whole, [place for place, _ in places], term)

    def assembled(self):
        """Terms that go to entries which a sparse operand has, all of them or all but one."""
        scope = self.pick(["i", "i", "ij"])
        shape = tuple(self.sizes[index] for index in scope)
        lengths = [self.pick(self.scale.sizes) for _ in range(self.pick([1, 2, 2, 2, 3]))]
        whole = self.plain("".join(map(self.dimension, lengths)), is_dense=False, fill=0)
        if not len(whole.elements) or not 0 < math.prod(shape) <= self.scale.elements:
            raise RedrawError
        points = whole.tensor.points[self.rng.integers(len(whole.elements), size=shape)]
        if self.chance(0.25):
            points[tuple(self.rng.integers(shape))] = self.rng.integers(lengths)
        places = [self.listing(map(Subscript, scope), x) for x in np.moveaxis(points, -1, 0)]
        self.reuses_result = self.chance(0.8)
        self.scatter(whole, places, self.function_of(self.plain(scope, is_dense=True), scope))

    def scatter(self, whole, places, term):
        # Under its own name, later statements would see its new value where they mean the old.
        whole, name = replace(whole, name="K"), self.pick(["add", "add", "subtract"])
        dimensions = "".join(subscript.indices for subscript in whole.subscripts)
        scatter = ListedScatter(dimensions, (), (term, *places), self.call(name, whole, term).dtype)
        update = Update("K", dimensions, (self.call(name, whole, scatter),))
        if self.chance(0.15):
            self.assign("l", self.read_result(update, "l"))
        self.assigned.append(update)

    def selected(self):
        if self.type.kind == "c":
            raise RedrawError
        # Close values would leave the winner open, and whole ones make real ties.
        self.manner = self.pick(["normal", "positive", "spread", "whole", "whole"])
        scope = "ij"
        if self.chance(0.55):
            term = self.inner_product()
            for _ in range(self.pick([0, 1, 1, 2])):
                term = (
                    self.kept(term, scope) if self.chance(0.25) else self.function_of(term, scope)
                )
        else:
            scope = self.pick(["ij"] * 5 + ["i", "ijk"])
            term = self.access(scope, scope) if self.chance(0.6) else self.elementwise(scope, 1)
        index = self.pick([scope[-1], scope[-1], self.pick(scope)])
        if self.chance(0.55):
            term = self.top(index, term)
            return self.finish(scope, term) if self.chance(0.3) else self.assign(scope, term)
        left = scope.replace(index, "")
        best = self.assign(left, self.winner(index, term))
        if not left and self.chance(0.6):
            # The row that was found, as a pivot is.
            places = [(best, self.sizes[index]), (Index("l"), self.sizes["l"])]
            self.finish("l", self.read_at(places[:: self.pick([1, -1])]))
        elif self.chance(0.15):
            self.reduced(left, scope, term, "max")
        elif left and self.chance(0.15):
            self.finish(scope, self.keep(self.call("equal", Index(index), best), term))

    def swept(self):
        result = self.recurrence()
        if self.chance(0.15):
            result = self.recurrence(result)
        if self.chance(0.25):
            self.finish(result.left, result)

    def out_of_range(self):
        """One element of a list is just outside its range."""
        scope = self.pick(["i", "ij"])
        if not all(self.sizes[index] for index in scope):
            raise RedrawError
        length = self.pick(self.scale.sizes)
        numbers = np.array(self.list_of("i", 0, length).tensor, np.int64)
        numbers[self.pick([0, -1, self.rng.integers(len(numbers))])] = self.pick([-1, length])
        place = self.listing([Subscript("i")], numbers)
        places = [(place, length)] + [(Index("j"), self.sizes["j"])] * (scope == "ij")
        self.assign(scope, self.read_at(places[:: self.pick([1, -1])]))
        self.refusal = f"'{place.name}' holds"

    def draw_statements(self):
        with np.errstate(all="ignore"):
            getattr(self, use := self.weighted(USES))()
        nodes = (x for result in self.assigned for x in result.walk())
        if not use.endswith("_product") and not any(isinstance(x, CONSTRUCTS) for x in nodes):
            raise RedrawError

    def case(self):
        return replace(super().case(), refusal=self.refusal)
