"""Expressions, each of which can write itself in the notation and evaluate itself at given points.

A node's `fill` is its value wherever it is not present, or None if it has no such value.
`narrow` extends points by those at which it may be present, and `at` evaluates it.
"""

import functools
import itertools
from dataclasses import dataclass, field, replace

import numpy as np
from probe import Sparse

from differential import values
from differential.relations import ORIGIN, Points
from differential.values import ALWAYS, IF_REGROUPED, Values, is_inexact

SYMBOLS = {
    **{"add": "+", "subtract": "-", "multiply": "*", "divide": "/", "less": "<"},
    **{"greater_equal": ">=", "equal": "==", "not_equal": "!=", "bitwise_and": "&"},
    **{"bitwise_or": "|", "floor_divide": "//", "remainder": "%"},
    **{"less_equal": "<=", "greater": ">"},
}
COMPARISONS = ("less", "less_equal", "greater", "greater_equal", "equal", "not_equal")
node = functools.partial(dataclass, frozen=True, eq=False)


class Node:
    parts = ()
    fill = None
    # A plain number, whose type gives way to that of the operand beside it.
    is_weak = False
    # Its parts hang together, so the shrinker must not take it apart.
    is_sealed = False

    @functools.cached_property
    def free(self):
        return frozenset().union(*(part.free for part in self.parts))

    def walk(self):
        yield self
        for part in self.parts:
            yield from part.walk()

    @functools.cached_property
    def is_finite(self):
        """Whether it is sure to be, overflow aside."""
        return all(part.is_finite for part in self.parts)

    def sample(self):
        """Something of its type, for NumPy to promote."""
        return np.ones(1, self.dtype)

    def narrow(self, space, points):
        return points


@node
class Number(Node):
    number: object
    # It is an operand if it has a name, and otherwise a literal.
    name: str = ""
    is_weak = True

    @property
    def dtype(self):
        return np.asarray(self.number).dtype

    @property
    def fill(self):
        return Values.exact(np.array([self.number]))

    def sample(self):
        return self.number

    def text(self):
        return self.name or f"({self.number})"

    def narrow(self, space, points):
        return points.take(np.arange(0))

    def at(self, space, points):
        return Values.exact(np.full(points.count, self.number))


@node
class Index(Node):
    index: str
    dtype = np.dtype(np.int64)

    @property
    def free(self):
        return frozenset(self.index)

    def text(self):
        return self.index

    def at(self, space, points):
        return Values.exact(points[self.index])


@dataclass(frozen=True)
class Subscript:
    """`constant + factor * indices[0] + indices[1]`, of which there may be fewer."""

    indices: str
    factor: int = 1
    constant: int = 0

    @property
    def free(self):
        return frozenset(self.indices)

    def text(self):
        terms = [str(self.constant)] * (self.constant > 0 or not self.indices) + list(self.indices)
        if self.indices and self.factor != 1:
            terms[-len(self.indices)] = f"{self.factor}*{self.indices[0]}"
        return "+".join(terms).replace("+-", "-")

    def size(self, sizes):
        """Of a dimension that it stays in."""
        steps = zip((max(self.factor, 0), 1), self.indices, strict=False)
        reach = sum(factor * sizes[index] for factor, index in steps)
        return reach + self.constant + (not self.indices or self.factor < 0)

    def at(self, points):
        steps = zip((self.factor, 1), self.indices, strict=False)
        return sum((f * points[index] for f, index in steps), np.full(points.count, self.constant))


@node
class Access(Node):
    name: str
    subscripts: tuple
    # A NumPy array or a `Sparse` whose entries are distinct and in row-major order.
    tensor: object
    asks_if_stored: bool = False

    @property
    def free(self):
        return frozenset("".join(subscript.indices for subscript in self.subscripts))

    @property
    def is_sparse(self):
        """Whether a level of its format may leave entries out."""
        if not isinstance(self.tensor, Sparse):
            return False
        return "->" not in self.tensor.format or "compressed" in self.tensor.format

    @property
    def is_padded(self):
        return self.tensor.format.startswith("bsr") or self.tensor.format.endswith("dense)")

    @property
    def elements(self):
        return self.tensor.values if isinstance(self.tensor, Sparse) else self.tensor

    @property
    def dtype(self):
        return np.dtype(bool) if self.asks_if_stored else self.elements.dtype

    @functools.cached_property
    def is_finite(self):
        fill = self.tensor.fill if isinstance(self.tensor, Sparse) else 0
        return np.isfinite(self.elements).all() and np.isfinite(fill)

    @property
    def fill(self):
        if not self.is_sparse:
            return None
        fill = np.array([0 if self.asks_if_stored else self.tensor.fill], self.dtype)
        return Values.exact(fill, absent=not self.is_padded, present=False)

    def text(self):
        text = f"{self.name}[{','.join(subscript.text() for subscript in self.subscripts)}]"
        return f"stored({text})" if self.asks_if_stored else text

    def narrow(self, space, points):
        found = Points(dict(enumerate(self.tensor.points.T)), len(self.elements))
        for dimension, subscript in enumerate(self.subscripts):
            found = space.complete(found, subscript.indices[1:])
            if (first := subscript.indices[:1]) and first not in found.columns:
                rest = subscript.at(Points(found.columns | {first: 0}, found.count))
                found.columns[first] = (found[dimension] - rest) // subscript.factor
            fits = subscript.at(found) == found[dimension]
            if first:
                fits &= (found[first] >= 0) & (found[first] < space.sizes[first])
            found = found.take(np.flatnonzero(fits))
        return space.join(points, Points({i: found[i] for i in self.free}, found.count))

    def at(self, space, points):
        coordinates = tuple(subscript.at(points) for subscript in self.subscripts)
        if not isinstance(self.tensor, Sparse):
            return Values.exact(self.tensor[coordinates])
        elements, is_stored = look_up(self.tensor, coordinates)
        return Values.exact(
            is_stored if self.asks_if_stored else elements,
            absent=~is_stored & (self.is_sparse and not self.is_padded),
            present=is_stored & (not self.asks_if_stored) | (not self.is_sparse),
        )


def look_up(tensor, coordinates):
    """The elements of a `Sparse` with sorted entries, and which of them are stored."""
    keys, wanted = (np.ravel_multi_index(x, tensor.shape) for x in (tensor.points.T, coordinates))
    places = np.searchsorted(keys, wanted)
    is_stored = np.append(keys, -1)[places] == wanted
    elements = np.append(tensor.values, np.array(tensor.fill, tensor.values.dtype))
    return elements[np.where(is_stored, places, -1)], is_stored


@node
class Call(Node):
    name: str
    parts: tuple = field()

    @functools.cached_property
    def dtype(self):
        """Raises what NumPy does for types that the function does not take."""
        return np.asarray(getattr(np, self.name)(*(part.sample() for part in self.parts))).dtype

    @functools.cached_property
    def is_finite(self):
        is_tame = self.name not in ("divide", "floor_divide", "remainder", "log", "log1p", "sqrt")
        return not is_inexact(self.dtype) or (
            is_tame and self.name[:3] != "exp" and all(part.is_finite for part in self.parts)
        )

    def text(self):
        texts = [part.text() for part in self.parts]
        if self.name in SYMBOLS:
            return f"({f' {SYMBOLS[self.name]} '.join(texts)})"
        if self.name == "invert":
            return f"(~{texts[0]})"
        if self.name == "square" and self.parts[0].dtype.kind != "b":
            return f"({texts[0]} ** 2)"
        return f"{self.name}({', '.join(texts)})"

    def _deciding_fills(self):
        """Pairs of an argument's number and a fill of it that decides the result alone."""
        if self.name == "multiply":
            return [(0, 0), (1, 0)]
        if self.name == "divide" and (self.parts[1].fill is None or self.parts[1].is_weak):
            return [(0, 0)]
        numbers = {"add": (0, 1), "subtract": (0,)}.get(self.name, ())
        if self.dtype.kind != "f" or self._has_opposite_infinities():
            return []
        return list(itertools.product(numbers, (np.inf, -np.inf)))

    def _has_opposite_infinities(self):
        fills = [part.fill and part.fill.value[0] for part in self.parts if not part.is_weak]
        if self.name == "subtract":
            return fills in ([np.inf, np.inf], [-np.inf, -np.inf])
        return self.name == "add" and np.inf in fills and -np.inf in fills

    @functools.cached_property
    def _deciders(self):
        """The arguments without which the result is sure to be its fill."""
        found = []
        for number, fill in self._deciding_fills():
            part, other = self.parts[number], self.parts[1 - number]
            if part.fill is None or part.is_weak or part.fill.value[0] != fill:
                continue
            if self.name == "divide" and any(x.fill and not x.is_weak for x in other.walk()):
                continue  # The compiler may find that the divisor is sparse.
            is_harmless = other.is_finite and self.name != "divide"
            if (part.fill.absent[0] or is_harmless) and not part.fill.error[0] + part.fill.doubt[0]:
                found.append(part)
        return [part for part in found if part.fill.value == found[0].fill.value]

    @functools.cached_property
    def fill(self):
        if self._deciders:
            is_absent = all(part.fill.absent[0] for part in self._deciders)
            fill = self._deciders[0].fill.value.astype(self.dtype)
            return Values.exact(fill, absent=is_absent, present=False)
        fills = [part.fill for part in self.parts]
        return None if None in fills else self._of(fills)

    def narrow(self, space, points):
        if not self._deciders:
            return space.union([part.narrow(space, points) for part in self.parts])
        for part in self._deciders:
            points = part.narrow(space, points)
        return points

    def at(self, space, points):
        space.spend(points.count // 8)
        return self._of([part.at(space, points) for part in self.parts])

    def _of(self, given):
        skipped = 1 if self.name == "where" else 0
        common = np.result_type(*(part.sample() for part in self.parts[skipped:]))
        if self.name in values.SMOOTH or self.name in ("divide", "square"):
            common = self.dtype
        if self.name in COMPARISONS and common.kind in "iub":
            common = np.dtype(np.int64)
        pairs = zip(given[skipped:], self.parts[skipped:], strict=True)
        arguments = [values.converted(x, part.dtype, common) for x, part in pairs]
        if self.name == "where":
            return values.choose(given[0], *arguments)
        result = values.apply(self.name, arguments)
        is_rounded = self.name in values.SMOOTH or self.name in (*list(SYMBOLS)[:4], "square")
        is_rounded |= self.name in ("remainder", "abs") and (
            self.name != "abs" or common.kind == "c"
        )
        result = values.rounded(result, self.dtype, is_rounded * (1 + 3 * (common.kind == "c")))
        # An absent value keeps its fill only through the operations that the manual names.
        result.absent &= self.name in ("add", "subtract", "multiply", "negative", "abs", "square")
        result.absent &= arguments[0].value == 0
        if self.name == "divide":
            divisor = self.parts[1]
            is_plain = divisor.is_weak or (isinstance(divisor, Access) and divisor.fill is None)
            # The sign of a zero is no part of a result, so only that of an operand's is known.
            result.doubt |= ALWAYS * ((arguments[1].value == 0) & (not is_plain))
            is_open = (arguments[0].value == 0) & ~arguments[0].present & (not is_plain)
            is_open &= np.isnan(result.value)
        for number, fill in self._deciding_fills():
            values.annihilate(result, arguments[number], fill)
        if self.name == "divide":
            result.doubt |= ALWAYS * is_open
        if self._has_opposite_infinities():
            result.doubt |= ALWAYS * np.isnan(result.value)
        return result


@node
class Reduction(Node):
    """Without a name it is an implicit sum, which only a whole right side can be."""

    name: str
    indices: str
    parts: tuple = field()
    volume: int

    @functools.cached_property
    def free(self):
        return self.parts[0].free - set(self.indices)

    @functools.cached_property
    def dtype(self):
        term = np.asarray(self.parts[0].sample())
        return getattr(np, self.name)(term).dtype if self.name else term.dtype

    @property
    def is_finite(self):
        return self.parts[0].is_finite and (self.name != "prod" or not is_inexact(self.dtype))

    def text(self):
        text = self.parts[0].text()
        return f"{self.name}({','.join(self.indices)}: {text})" if self.name else text

    def _of(self, terms, groups, count):
        term = self.parts[0]
        fill = term.fill or Values.exact(np.zeros(1, term.dtype))
        terms, fill = (values.converted(x, term.dtype, self.dtype) for x in (terms, fill))
        result = values.reduce(self.name, self.dtype, terms, groups, count, self.volume, fill)
        # Regrouping may bring an operand's infinity or NaN to meet a zero, or keep it from one.
        if not all(x.is_finite for x in term.walk() if isinstance(x, Access)):
            result.doubt |= IF_REGROUPED
        return result

    @functools.cached_property
    def fill(self):
        fill = self.parts[0].fill
        return fill and self._of(fill.take(np.arange(0)), np.arange(0), 1)

    def narrow(self, space, points):
        present = self.parts[0].narrow(space, space.project(points, self.free)[0])
        return space.join(points, space.project(present, self.free)[0])

    def at(self, space, points):
        term = self.parts[0]
        elements, places = space.project(points, self.free)
        terms = term.narrow(space, elements) if term.fill else elements
        terms = space.complete(terms, self.free | set(self.indices))
        groups = np.searchsorted(space.keys(elements, self.free), space.keys(terms, self.free))
        return self._of(term.at(space, terms), groups, elements.count).take(places)


@node
class Statement(Node):
    """A named result. As a node it is that result, read with the indices of its left side."""

    name: str
    left: str
    parts: tuple = field()

    @property
    def free(self):
        return frozenset(self.left)

    @property
    def dtype(self):
        return self.parts[0].dtype

    @functools.cached_property
    def fill(self):
        return self.parts[0].fill and self._stored(self.parts[0].fill)

    def _stored(self, result):
        # The compiler chooses the format, and with it what is present.
        unknown = result.absent & False
        return Values(result.value, result.error, result.doubt, unknown, unknown)

    def text(self):
        return f"{self.name}[{','.join(self.left)}]"

    def narrow(self, space, points):
        return self.parts[0].narrow(space, points)

    def at(self, space, points):
        return self._stored(self.parts[0].at(space, points))

    def support(self, space):
        """The points of the result that may differ from its fill."""
        return space.complete(self.narrow(space, ORIGIN) if self.fill else ORIGIN, self.left)

    def assignment(self):
        return f"{self.text()} = {self.parts[0].text()}"


def rebuilt(node, change):
    """The tree with `change` applied to each node, from the leaves up."""
    if node.parts:
        node = replace(node, parts=tuple(rebuilt(part, change) for part in node.parts))
    return change(node)


def program(*results):
    nodes = (node for result in results for node in reversed(list(result.walk())))
    statements = {x.name: x.assignment() for x in nodes if isinstance(x, Statement)}
    returned = [f"return {', '.join(x.name for x in results)}"] * (len(results) > 1)
    return "; ".join([*statements.values(), *returned])


@node
class Scatter(Node):
    """The right side of an update, where the left side's subscripts put it; elsewhere absent.

    Its own indices are the upper-case ones in `dimensions`.
    """

    dimensions: str
    subscripts: tuple
    parts: tuple = field()
    # The type that the update promotes it to.
    dtype: np.dtype = field()

    @property
    def free(self):
        return frozenset(self.dimensions)

    @property
    def fill(self):
        return Values.exact(np.zeros(1, self.dtype), present=False)

    def left(self):
        return self.subscripts

    def _terms(self, space):
        terms = space.complete(ORIGIN, "".join(x.indices for x in self.subscripts))
        places = zip(self.dimensions, self.subscripts, strict=True)
        return terms, Points({name: subscript.at(terms) for name, subscript in places}, terms.count)

    def narrow(self, space, points):
        return space.join(points, space.project(self._terms(space)[1], self.free)[0])

    def at(self, space, points):
        (terms, places), term = self._terms(space), self.parts[0]
        keys = np.concatenate([space.keys(x, self.free) for x in (places, points)])
        distinct, groups = np.unique(keys, return_inverse=True)
        added = values.converted(term.at(space, terms), term.dtype, self.dtype)
        own, wanted = groups[: places.count], groups[places.count :]
        volume = places.count + 1
        return values.reduce("", self.dtype, added, own, len(distinct), volume, self.fill).take(
            wanted
        )


@node
class Update(Statement):
    """Its value adds a `Scatter` to the whole of an operand, or subtracts it."""

    def assignment(self):
        scatter = self.parts[0].parts[1]
        left = ",".join(subscript.text() for subscript in scatter.left())
        return f"{self.name}[{left}] {SYMBOLS[self.parts[0].name]}= {scatter.parts[0].text()}"


@node
class WholeUpdate(Update):
    """Its value adds a term to every element of an operand, or subtracts it."""

    def assignment(self):
        return f"{self.text()} {SYMBOLS[self.parts[0].name]}= {self.parts[0].parts[1].text()}"
