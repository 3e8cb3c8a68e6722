"""Draws subscripts that gather, conditions, and the guards of subscripts that leave their range."""

import math
from dataclasses import replace

import numpy as np

from differential import tensors
from differential.gathers import Gather, Place
from differential.keeps import Choice, Keep
from differential.nodes import Access, Index, Number, Subscript
from differential.programs import RedrawError
from differential.selections import Winner
from differential.several import SeveralDrawer

LIST_TYPES = ["int64", "int32"] * 3 + ["int16", "int8", "uint8", "uint16", "uint32", "uint64"]
ORDERS = ["less", "less_equal", "greater", "greater_equal"]
# How often each kind of condition is drawn.
CONDITIONS = {
    **{"triangle": 5, "band": 3, "diagonal": 2, "listed": 3, "outer": 3},
    **{"threshold": 3, "flag": 2, "logic": 4},
}


class IndexingDrawer(SeveralDrawer):
    def call(self, name, *parts):
        # A kept number is still weak, and NumPy's result for weak arguments alone would not be.
        if not any(isinstance(x.sample(), np.ndarray) for x in parts[name == "where" :]):
            raise RedrawError
        call = super().call(name, *parts)
        return Choice(name, parts) if name == "where" else call

    def integer(self, number):
        self.numbers += 1
        return Number(int(number), self.pick(["", "", f"c{self.numbers}"]))

    def dimension(self, length):
        """An index for a dimension that none counts through. Greek ones are never in the text."""
        if length < 1:
            raise RedrawError
        index = chr(ord("\N{GREEK SMALL LETTER ALPHA}") + len(self.sizes))
        self.sizes[index] = int(length)
        return index

    def listing(self, subscripts, numbers):
        """A dense operand with these integers, of any type that holds them."""
        low, high = numbers.min(initial=0), numbers.max(initial=0)
        types = [x for x in LIST_TYPES if np.iinfo(x).min <= low and high <= np.iinfo(x).max]
        return self.named(subscripts, tensors.laid_out(self.rng, numbers.astype(self.pick(types))))

    def list_of(self, indices, low, end):
        """An operand with integers from `low` up to `end`."""
        shape = tuple(self.sizes[index] for index in indices)
        count = math.prod(shape)
        if count > self.scale.elements or end <= low:
            raise RedrawError
        numbers = self.rng.integers(low, end, count)
        manner = self.pick(["any", "any", "sorted", "distinct", "distinct", "runs"])
        if manner == "distinct":
            numbers = np.resize(low + self.rng.permutation(end - low), count)
        elif manner == "runs":
            numbers = numbers[np.arange(count) // self.pick([2, 5, 30])]
        numbers = np.sort(numbers) if manner == "sorted" else numbers
        return self.listing(map(Subscript, indices), numbers.reshape(shape))

    def offset(self, number):
        """An element at a fixed place, such as o[1]."""
        place = self.pick([0, 1])
        return self.listing([Subscript("", 1, place)], np.array([7, number][1 - place :]))

    def element(self, indices, length):
        """An integer below `length`: a list's element, a list's of a list's, or a statement's."""
        if length < 1:
            raise RedrawError
        kind = self.pick(["list"] * 8 + ["nested", "computed", "winner"])
        if kind == "nested":
            inner = self.dimension(self.pick(self.scale.sizes))
            parts = self.list_of(inner, 0, length), self.element(indices, self.sizes[inner])
            return Gather(inner, parts)
        others = [x for x in "ijkl" if x not in indices and 0 < self.sizes[x] <= length]
        if kind == "winner" and others and len(indices) == 1:
            index = self.pick(others)
            value = self.winner(index, self.plain(indices + index))
        elif kind == "computed":
            value = self.call("add", self.list_of(indices, -5, 99), Index(indices[0]))
            value = self.call("remainder", value, self.integer(length))
        else:
            return self.list_of(indices, 0, length)
        self.statements.append(self.statement(f"U{len(self.statements)}", indices, value))
        return self.statements[-1]

    def winner(self, index, term):
        # The checks of `max` are those of `argmax`.
        volume = self.reduction("max", index, term).volume
        return Winner(self.pick(["argmax", "argmin"]), index, (term,), volume)

    def place(self, indices, length=None):
        """A subscript with these indices that gathers, and the length of its dimension."""
        size = self.sizes[indices[0]]
        kind = self.pick(["element"] * 8 + ["from one", "scaled", "reversed", "offset", "offset"])
        if length is None and kind == "offset" and len(indices) == 1:
            start = self.pick([0, 1, 3, size // 2])
            parts = Index(indices), self.offset(start)
            return Place(parts, (1, 1)), start + size + self.pick([0, 1, size])
        if length is None and len(indices) == 2 and self.chance(0.4):
            starts = self.pick(self.scale.sizes)
            parts = self.element(indices[0], starts), Index(indices[1])
            return Place(parts, (1, 1)), starts + self.sizes[indices[1]]
        length = self.pick([size, self.pick(self.scale.sizes)]) if length is None else length
        if kind == "from one":
            return Place((self.list_of(indices, 1, length + 1),), (1,), -1), length
        if kind == "scaled":
            return Place((self.element(indices, length // 2),), (2,), 1), length
        if kind == "reversed":
            return Place((self.element(indices, length),), (-1,), length - 1), length
        return self.element(indices, length), length

    def places(self, indices):
        """Subscripts and lengths that use just these indices. At least one gathers."""
        groups = list(indices)
        if len(indices) < 3 and self.chance(0.25):
            groups.insert(self.pick([0, len(groups)]), self.pick(indices))
        elif len(indices) > 1 and self.chance(0.15):
            groups[:2] = [indices[:2]]
        surely, places = self.rng.integers(len(groups)), []
        for number, group in enumerate(groups):
            gathers = number == surely or len(group) > 1 or self.chance(0.45)
            places.append(self.place(group) if gathers else (Index(group), self.sizes[group]))
        return places

    def read_at(self, places, strays=False, is_dense=None, fill=None):
        """An operand, at times an earlier one. Each place is a subscript and its length."""
        dimensions = "".join(
            x.index if isinstance(x, Index) and not strays else self.dimension(length)
            for x, length in places
        )
        shape = tuple(length for _, length in places)
        if math.prod(shape) >= 2**62:
            raise RedrawError
        alike = [x for x in self.accesses if x.tensor.shape == shape]
        if alike and self.chance(0.3):
            source = replace(self.pick(alike), subscripts=tuple(map(Subscript, dimensions)))
        else:
            source = self.named(map(Subscript, dimensions), self.tensor(shape, is_dense, fill))
        return Gather(dimensions, (source, *(x for x, _ in places)), strays)

    def read_result(self, statement, scope):
        places = [self.place(self.pick(scope), self.sizes[x])[0] for x in statement.left]
        return Gather(statement.left, (statement, *places))

    def shifted(self, index):
        """An index, at times scaled or moved."""
        side = Index(index)
        if self.chance(0.15):
            side = self.call("multiply", Number(self.pick([2, 3, -1])), side)
        if self.chance(0.25):
            amount = self.integer(self.pick([1, 2, 5, self.sizes[index] // 2]))
            side = self.call(self.pick(["add", "subtract"]), side, amount)
        return side

    def condition(self, scope, kind=None):
        kind = kind or self.weighted(CONDITIONS)
        first, *second = self.some(scope, 2)
        if kind == "logic":
            if self.chance(0.25):
                return self.call("invert", self.condition(scope))
            name = self.pick(["bitwise_and", "bitwise_and", "bitwise_or"])
            return self.call(name, self.condition(scope), self.condition(scope))
        if kind == "threshold":
            return self.call(
                self.pick(ORDERS), self.operand(first + "".join(second), scope), self.number()
            )
        if kind == "flag":
            return self.flag(self.some(scope, self.pick([1, 2])))
        if kind == "outer" or not second:
            if self.chance(0.2):
                return self.call(
                    "equal", self.call("remainder", Index(first), Number(3)), Number(1)
                )
            bound = self.rng.integers(-1, self.sizes[first] + 2)
            bound = self.offset(bound) if self.chance(0.2) else self.integer(bound)
            return self.call(self.pick([*ORDERS, "equal", "not_equal"]), self.shifted(first), bound)
        sides = [self.shifted(first), self.shifted(second[0])]
        if kind == "listed":
            sides = [Index(first), self.element(second[0], self.sizes[first] + 1)]
            sides = sides[:: self.pick([1, -1])]
            kind = self.pick(["diagonal"] * 4 + ["triangle", "band"])
        if kind == "band":
            distance = self.call("abs", self.call("subtract", *sides))
            name = self.pick(["less_equal"] * 5 + ["less", "greater"])
            return self.call(name, distance, self.integer(self.pick([0, 1, 1, 3, 10])))
        return self.call(
            "equal" if kind == "diagonal" else self.pick([*ORDERS, "not_equal"]), *sides
        )

    def flag(self, indices):
        """A bool operand, or whether an operand stores an entry."""
        access = self.plain(indices)
        if access.is_sparse and not access.is_padded and self.chance(0.5):
            return replace(access, asks_if_stored=True)
        self.accesses.pop()
        flags = self.rng.random(access.elements.shape) < self.pick([0.1, 0.5, 0.9])
        if not isinstance(access.tensor, np.ndarray):
            flags = replace(access.tensor, values=flags, fill=np.bool_(self.chance(0.1)))
        return self.named(access.subscripts, flags)

    def keep(self, condition, kept):
        node = Keep((condition, kept))
        with np.errstate(all="ignore"):
            if node.fill.doubt[0]:
                raise RedrawError
        return node

    def kept(self, term, scope):
        if isinstance(term, Access | Gather) and self.chance(0.15):
            return self.keep(self.call(self.pick(ORDERS), term, self.number()), term)
        return self.keep(self.condition(scope), term)

    def at_least(self, side, bound):
        """One of the ways to say that, and one of those to say the opposite."""
        holds = [("greater_equal", side, bound), ("greater", side, bound - 1)]
        fails = [("less", side, bound), ("less_equal", side, bound - 1)]
        name, side, bound = self.pick(holds)
        first = self.call(name, side, self.integer(bound))
        name, side, bound = self.pick(fails)
        second = self.call(name, side, self.integer(bound))
        return self.pick([(first, second)] * 3 + [(self.call("invert", second), second)])

    def guarded(self, indices):
        """An operand with a subscript that leaves its range only where it is not chosen."""
        places = [(Index(index), self.sizes[index]) for index in indices]
        number = self.rng.integers(len(indices))
        index, size = places[number]

        def read(place, length):
            return self.read_at([*places[:number], (place, length), *places[number + 1 :]], True)

        kind = self.pick(["behind", "ahead", "joined", "joined", "missing", "missing", "window"])
        step = self.pick([1, 1, 2, size // 2 + 1])
        if kind == "joined":
            start, split = self.pick([0, 2]), self.offset(step)
            first = read(Place((index, self.offset(start)), (1, 1)), start + step)
            second = read(Place((index, split), (1, -1)), size - step)
            return self.call("where", self.call("less", index, split), first, second)
        if kind == "behind":
            holds, fails = self.at_least(index, step)
            inside = read(Place((index,), (1,), -step), size - self.pick([0, step]))
        elif kind == "ahead":
            fails, holds = self.at_least(index, size - step)
            inside = read(Place((index,), (1,), step), size)
        else:
            length = self.pick(self.scale.sizes)
            side = place = self.list_of(index.index, -1 - length // 3, length + step)
            if kind == "window" and len(indices) > 1:
                other, length = Index(indices[number - 1]), self.pick([1, 3, 8])
                side, place = self.call("subtract", index, other), Place((index, other), (1, -1))
            (above, below), (beyond, within) = self.at_least(side, 0), self.at_least(side, length)
            holds = self.call("bitwise_and", above, within)
            fails = self.call("bitwise_or", below, beyond)
            inside = read(place, length)
        if self.chance(0.3):
            inside = self.function_of(inside, indices)
        if self.chance(0.5):
            if self.chance(0.2):
                holds = self.call("bitwise_and", holds, self.condition(indices, "triangle"))
            return self.keep(holds, inside)
        other = self.pick([Number(0), self.leaf(indices)])
        return self.call("where", *self.pick([(holds, inside, other), (fails, other, inside)]))
