"""Draws cases: an expression, its operands and the settings to run it with."""

import functools
import math
from dataclasses import dataclass, replace

import numpy as np
import probe

from differential import tensors
from differential.cases import Case
from differential.nodes import (
    Access,
    Call,
    Index,
    Number,
    Reduction,
    Scatter,
    Statement,
    Subscript,
    Update,
)

INDICES = "ijkl"
TYPES = (
    ["float64"] * 9
    + ["float32"] * 5
    + ["complex128", "int64", "int32", "int8", "uint8", "bool", "float16"]
)
MANNERS = ["normal", "normal", "positive", "equal", "offset", "offset", "spread", "whole"]
SMOOTH = ["exp", "tanh", "sin", "cos", "expm1", "sqrt", "log", "log1p", "arctan"]
UNARY = ["negative", "abs", "square", "square", "real", "conj"]
UNARY_STEPS = ["sign", "floor", "logical_not", "isinf", "isnan"]
BINARY_STEPS = ["less", "greater_equal", "equal", "not_equal", "minimum", "maximum"]
INTEGER_STEPS = ["bitwise_and", "bitwise_or", "floor_divide", "remainder"]
ARITHMETIC = ["add", "add", "subtract", "subtract", "multiply", "multiply", "multiply", "divide"]
# How often each way of drawing a program is taken.
STYLES = {"any": 6, "contraction": 7, "elementwise": 3, "differences": 2, "product": 2, "walk": 1}

# For each threshold, values at which small cases meet it. A case moves most of them.
SMALL_THRESHOLDS = {
    "leastBound": [1],
    "largestExactSize": [4, 16],
    "leastEntriesForExactSizes": [0, 64],
    "longRowShares": [4, 1000],
    "leastEntriesForLongRows": [1],
    "kernelCost": [0],
    "marginToReorder": [0.05, 1],
    "marginToDistribute": [0.05, 1],
    "mostCancellation": [0, 16, 16],
    "quadrupleSlowdown": [0],
    "densestWorthCounting": [1],
    "densestMask": [1],
    "largestFusedBody": [8, 100],
    "mostKernelsInNest": [3, 12],
    "mostMergedOperands": [2],
    "leastCostWorthTuning": [0],
    "rowsInTile": [1, 8],
    "longestPackedStrip": [16, 64, 1 << 20],
    "exhaustiveLoops": [1, 2, 5],
    "affordableSlots": [0, 0, 1000],
    "affordableSlotsPerEntry": [0, 0, 1],
    "longestUnrolledLoop": [2, 16],
    "leastLongWalk": [0],
    "largestCopiedBody": [20],
    "longestUnsiftedWalk": [0],
    "cachedElements": [16],
    "prefetchedEntries": [0],
    "prefetchedElements": [0],
    "singlesAddedPlainly": [1, 3],
    "doublesAddedPlainly": [1, 3],
    "blocksInPlainStrip": [1],
    "stepsPerSampleOfSingles": [1, 2],
    "stepsPerSampleOfDoubles": [1, 2],
    "workPerThread": [1],
    "workPerChunk": [1, 20, 300],
    "workPerLonePiece": [50],
    "entriesPerThread": [1, 8],
    "filledBytesPerThread": [16],
    "bucketEntries": [2, 16],
    "mostEntriesCompared": [2],
    "mostEntriesCountedIntoRows": [0, 100],
    "flagsScannedPerSlot": [0, 1],
    "mostSlotsCompared": [1, 100],
}


@dataclass(frozen=True)
class Scale:
    sizes: list
    entries: list
    # The most elements of a dense operand, and the most points that the oracle lists.
    elements: int
    budget: int
    threads: list
    moves_thresholds: bool
    skews: tuple = tensors.SKEWS
    # If none, those that this machine can run.
    cpus: tuple = ()


SMALL = Scale(
    [0, 1, 2, 3, 4, 6, 8, *[5, 7, 12, 17, 24, 40, 70] * 3, 200],
    [3, 30, 100, 300, 1000],
    5000,
    200_000,
    [1, 2, 3],
    True,
)
TRUE = Scale(
    [1, 3, 8, 32, 50, 100, 300, *[700, 1000, 4000, 10_000, 30_000, 140_000] * 2],
    [1000, 10_000, 30_000, 100_000, 300_000],
    1_500_000,
    2_500_000,
    [1, 2],
    False,
)


@functools.cache
def cpus():
    """Those of AVX-512, AVX2 and the portable baseline that this machine can run."""

    def runs(cpu):
        try:
            return probe.evaluate("y = 2 * x", x=1, cpu=cpu).dense() == 2
        except probe.RefusedError:
            return False

    return [cpu for cpu in ("x86-64-v4", "x86-64-v3", "x86-64") if runs(cpu)] or [""]


class RedrawError(Exception):
    """The choices so far make no valid program."""


class Drawer:
    def __init__(self, rng, scale):
        self.rng, self.scale = rng, scale
        self.sizes = {index: self.pick(scale.sizes) for index in INDICES}
        if self.chance(0.4):
            self.sizes |= dict.fromkeys(self.some(INDICES, self.pick([2, 3])), self.sizes["i"])
        self.type, self.manner = np.dtype(self.pick(TYPES)), self.pick(MANNERS)
        self.specials = self.pick([[], [], [0], [0], [0], [0, np.inf, -np.inf, np.nan]])
        # Most programs keep to one format, as users' do; the fast paths need that.
        self.format = self.pick([None, None, "csr", "csr", "csr", "csr", "csc", "bsr(2,2)"])
        self.reuses_result = self.chance(0.15)
        self.accesses, self.statements, self.numbers = [], [], 0

    def chance(self, probability):
        return self.rng.random() < probability

    def pick(self, items):
        return items[self.rng.integers(len(items))]

    def weighted(self, shares):
        return self.pick([name for name, share in shares.items() for _ in range(share)])

    def some(self, indices, count):
        return "".join(self.rng.permutation(list(indices))[:count])

    def tensor(self, shape, is_dense, fill):
        dtype = np.dtype(self.pick(TYPES)) if self.chance(0.05) else self.type
        manner = self.pick(MANNERS) if self.chance(0.15) else self.manner
        specials = self.specials if dtype.kind == "f" and self.chance(0.6) else []
        if is_dense is None:
            is_dense = self.chance(0.7 if len(shape) == 1 else 0.2)
        if is_dense and math.prod(shape) <= self.scale.elements:
            return tensors.draw_dense(self.rng, shape, dtype, manner, specials)
        if fill is None:
            fills = [1, 2, 0.5, np.inf, -np.inf] if dtype.kind == "f" else [1]
            fill = self.pick(fills) if self.chance(0.12) else 0
        if dtype.kind != "f" and not np.isfinite(fill):
            raise RedrawError
        count = min(self.pick(self.scale.entries), int(math.prod(shape) * self.rng.uniform(0, 1.2)))
        format = self.format if len(shape) == 2 and self.chance(0.9) else None
        if format == "bsr(2,2)" and (shape[0] | shape[1]) % 2:
            format = None
        return tensors.draw_sparse(
            self.rng, shape, dtype, manner, specials, count, fill, self.scale.skews, format
        )

    def subscripts(self, indices, scope):
        subscripts = [Subscript(index) for index in indices]
        if len(indices) < 3 and self.chance(0.12):
            subscripts.insert(self.pick([0, 0, len(indices)]), Subscript("", 1, self.pick([0, 2])))
        elif self.chance(0.08):
            index, other = indices[-1], self.pick(scope)
            unusual = [Subscript(index, 2, 1), Subscript(index, -1, self.sizes[index])]
            unusual += [Subscript(indices[0]), Subscript(index + other * (other != index))]
            subscripts[-1] = self.pick(unusual)
        return tuple(subscripts)

    def operand(self, indices, scope, **wishes):
        """An access, or now and then the result of an earlier statement."""
        if len(self.statements) > 2 or self.chance(0.88):
            return self.access(indices, scope, **wishes)
        alike = [x for x in self.statements if x.left == indices]
        if alike and self.chance(0.5):
            return self.pick(alike)
        draw = self.pick([self.elementwise, self.elementwise, self.expression])
        value = draw(indices, self.pick([1, 1, 2]))
        self.statements.append(self.statement(f"U{len(self.statements)}", indices, value))
        return self.statements[-1]

    def access(self, indices, scope, is_dense=None, fill=None):
        subscripts = self.subscripts(indices, scope)
        shape = tuple(subscript.size(self.sizes) for subscript in subscripts)
        alike = [x for x in self.accesses if x.tensor.shape == shape]
        if alike and self.chance(0.3):
            return replace(self.pick(alike), subscripts=subscripts)
        return self.named(subscripts, self.tensor(shape, is_dense, fill))

    def named(self, subscripts, tensor):
        self.accesses.append(Access(f"T{len(self.accesses)}", tuple(subscripts), tensor))
        return self.accesses[-1]

    def row_of_matrix(self, index):
        """A sparse factor whose first level is not the index's."""
        matrix = self.tensor((1, self.sizes[index]), is_dense=False, fill=0)
        return self.named([Subscript(""), Subscript(index)], matrix)

    def degrees(self, term, scope):
        """A divisor that is zero just where a matrix of the term has an empty row or column."""
        choices = [
            (node.tensor, dimension, subscript)
            for node in term.walk()
            if isinstance(node, Access) and node.is_sparse and node.free <= set(scope)
            for dimension, subscript in enumerate(node.subscripts)
        ]
        if not choices or self.chance(0.15):
            return self.access(self.some(scope, 1), scope, is_dense=True)
        tensor, dimension, subscript = self.pick(choices)
        counts = np.bincount(tensor.points[:, dimension], minlength=tensor.shape[dimension])
        return self.named([subscript], counts.astype(self.type))

    def fitted(self):
        """A sparse matrix, and a product of low rank that is very close to it."""
        if self.type.kind != "f" or self.sizes["i"] * self.sizes["j"] > self.scale.elements:
            raise RedrawError
        shapes = [(self.sizes[index], self.sizes["k"]) for index in "ij"]
        u, v = (self.rng.random(x) * (self.rng.random(x) < 0.15) for x in shapes)
        noise = self.rng.standard_normal((len(u), len(v))) * np.finfo(self.type).eps ** 0.6
        matrix = probe.Sparse.of((u @ v.T * (1 + noise)).astype(self.type), "csr")
        u, v, matrix = (
            self.named(map(Subscript, indices), tensor)
            for indices, tensor in (
                ("ik", u.astype(self.type)),
                ("jk", v.astype(self.type)),
                ("ij", matrix),
            )
        )
        return matrix, self.reduction("sum", "k", self.call("multiply", u, v))

    def number(self):
        number = self.pick([0, 1, 2, 3, 0.5, -1.5, 0.1])
        self.numbers += 1
        return Number(number, self.pick(["", f"c{self.numbers}"]))

    def leaf(self, scope):
        if not scope or self.chance(0.12):
            return Index(self.pick(scope)) if scope and self.chance(0.2) else self.number()
        node = self.operand(self.some(scope, self.pick([1, 2, 2, 2, 3])), scope)
        if isinstance(node, Access) and node.is_sparse and not node.is_padded and self.chance(0.04):
            return replace(node, asks_if_stored=True)
        return node

    def call(self, name, *parts):
        node = Call(name, parts)
        is_complex = any(part.dtype.kind == "c" for part in parts)
        if all(part.is_weak for part in parts[name == "where" :]):
            raise RedrawError
        if is_complex and name not in (*ARITHMETIC, *UNARY, "exp"):
            raise RedrawError
        try:
            with np.errstate(all="ignore"):
                dtype = node.dtype
        except (TypeError, OverflowError) as error:
            raise RedrawError from error
        is_promoted_to_half = dtype == np.float16 and all(x.dtype != dtype for x in parts)
        if is_promoted_to_half or (name in INTEGER_STEPS and dtype.kind == "f"):
            raise RedrawError
        return node

    def reduction(self, name, indices, term):
        volume = math.prod(self.sizes[index] for index in indices)
        is_ordered = name in ("min", "max")
        if (
            term.is_weak
            or volume >= 2**62
            or (is_ordered and (not volume or term.dtype.kind == "c"))
        ):
            raise RedrawError
        return Reduction(name, indices, (term,), volume)

    def expression(self, scope, depth):
        if depth <= 0 or self.chance(0.1):
            return self.leaf(scope)
        kind = self.pick(["operator"] * 7 + ["reduce"] * 4 + ["function"] * 3 + ["step", "where"])
        unused = [index for index in INDICES if index not in scope]
        if kind == "reduce" and unused:
            indices = self.some(unused, self.pick([1, 1, 2]))
            name = self.pick(["sum"] * 6 + ["min", "max", "prod", "any", "all"])
            return self.reduction(name, indices, self.expression(scope + indices, depth - 1))
        names = {
            "function": self.pick([SMOOTH, SMOOTH, UNARY, UNARY, UNARY_STEPS]),
            "step": self.pick([BINARY_STEPS, BINARY_STEPS, INTEGER_STEPS]),
            "where": ["where"],
        }.get(kind, ARITHMETIC)
        count = {"function": 1, "where": 3}.get(kind, 2)
        parts = [self.expression(scope, depth - 1) for _ in range(count)]
        return self.call(self.pick(names), *parts)

    def elementwise(self, left, depth):
        """Operands of one shape, with a few that are broadcast."""
        if depth == 0 or self.chance(0.2):
            return self.leaf(left) if self.chance(0.3) else self.operand(left, left, is_dense=False)
        if self.chance(0.12):
            return self.call(self.pick(SMOOTH), self.elementwise(left, depth - 1))
        name = self.pick([*ARITHMETIC, "add", "add", "add", "divide", "maximum"])
        first, second = (self.elementwise(left, depth - 1) for _ in range(2))
        if name == "divide":
            second = self.degrees(first, left)
        return self.call(name, first, second)

    def contraction(self):
        """A reduction of a chain of matrices, with further factors on some of its indices."""
        chain = self.some(INDICES, self.pick([2, 2, 2, 3, 3, 3, 4]))
        plus, times, fill = self.pick([("sum", "multiply", 0)] * 7 + [("min", "add", np.inf)])
        links = [chain[n : n + 2] for n in range(len(chain) - 1)]
        links += [chain[0] + chain[-1]] * (len(chain) > 2 and self.chance(0.25))
        links = [link[:: self.pick([1, 1, 1, 1, -1])] for link in links]
        term, *others = (self.operand(link, chain, fill=fill) for link in links)
        for other in others:
            term = self.call(times, term, other)
        for _ in range(self.pick([0, 1, 1, 2, 3])):
            if self.chance(0.25) and plus == "sum":
                divisor = self.degrees(term, chain)
                if self.chance(0.7):
                    term = self.call("divide", term, divisor)
                    continue
                factor = self.call("divide", Number(1), self.call("sqrt", divisor))
            elif self.chance(0.25):
                factor = self.row_of_matrix(chain[0])
            else:
                factor = self.operand(self.some(chain, 1), chain, fill=fill)
                factor = self.call(self.pick(SMOOTH), factor) if self.chance(0.1) else factor
            term = self.call(times, *(term, factor)[:: self.pick([1, -1])])
        left = chain[0] + chain[-1] if len(chain) > 2 else chain[0]
        left = self.pick([left, left, left[0], left[0], chain[-1], left[::-1], "", chain])
        summed = "".join(index for index in chain if index not in left)
        return left, self.reduction(plus, summed, term) if summed else term

    def product(self):
        """Two sparse matrices, each of which may be transposed."""
        plus, times, fill = self.pick([("sum", "multiply", 0), ("min", "add", np.inf)])
        links = self.pick([("ik", "kj"), ("ik", "kj"), ("ki", "kj"), ("ki", "kj"), ("ik", "jk")])
        factors = (self.access(link, link, is_dense=False, fill=fill) for link in links)
        self.reuses_result |= self.chance(0.5)
        return "ij", self.reduction(plus, "k", self.call(times, *factors))

    def walk(self):
        """Two steps on a graph, divided by the number of ways on from the middle."""
        first = self.access("ij", "ij", is_dense=False, fill=0)
        shape = self.sizes["j"], self.sizes["k"]
        few = tensors.draw_sparse(
            self.rng, shape, self.type, self.manner, [], shape[0], 0, self.scale.skews
        )
        second = self.named(map(Subscript, "jk"), few)
        ways = np.bincount(few.points[:, 0], minlength=shape[0]).astype(self.type)
        term = self.call("multiply", self.call("multiply", first, second), self.leaf("k"))
        term = self.call("divide", term, self.named([Subscript("j")], ways))
        left = self.pick(["i", "i", ""])
        return left, self.reduction("sum", "ijk"[len(left) :], term)

    def differences(self):
        """A sum of products of brackets, which it may pay to multiply out."""

        def addend():
            kind = self.pick(["i", "j", "i", "j", "ij", "ij", "low rank", "number"])
            if kind == "low rank":
                factors = (self.access(link, link, is_dense=True) for link in ("ik", "jk"))
                return self.reduction("sum", "k", self.call("multiply", *factors))
            return self.number() if kind == "number" else self.access(kind, kind)

        def bracket():
            if self.chance(0.2):
                return self.call("subtract", *self.fitted())
            if self.chance(0.3):
                return self.call("subtract", *(self.access(x, x, is_dense=True) for x in "ij"))
            return self.call(self.pick(["subtract", "subtract", "add"]), addend(), addend())

        self.sizes["k"] = self.pick([1, 2, 3, 8])
        self.manner = self.pick([self.manner, "offset"])
        term = self.call("square", bracket()) if self.chance(0.4) else bracket()
        for _ in range(self.pick([0, 0, 1, 1, 2])):
            other = bracket() if self.chance(0.3) else self.access(self.pick(["j", "jl"]), "jl")
            term = self.call("multiply", term, other)
        left = self.pick(["", "i", "i"]) + "l" * ("l" in term.free)
        return left, self.reduction("sum", "j" if "i" in left else "ij", term)

    def statement(self, name, left, value):
        if value.is_weak:
            raise RedrawError
        return Statement(name, left, (value,))

    def update(self):
        scope = self.some(INDICES, self.pick([1, 1, 2]))
        first = Subscript(scope[0])
        choices = [
            (first, first),
            (Subscript("", 1, 1), first),
            *[self.subscripts(scope, scope)] * 2,
        ]
        subscripts = self.pick([*choices, (Subscript(scope),), (first, Subscript(scope[-1], 2, 1))])
        scope = "".join(sorted({index for x in subscripts for index in x.indices}))
        dimensions = "PQR"[: len(subscripts)]
        self.sizes |= {d: x.size(self.sizes) for d, x in zip(dimensions, subscripts, strict=True)}
        term = self.expression(scope, self.pick([0, 1, 2]))
        shape = tuple(self.sizes[dimension] for dimension in dimensions)
        whole = self.named(map(Subscript, dimensions), self.tensor(shape, None, None))
        name = self.pick(["add", "subtract"])
        scatter = Scatter(dimensions, subscripts, (term,), self.call(name, whole, term).dtype)
        return Update(whole.name, dimensions, (self.call(name, whole, scatter),))

    def result(self):
        if self.chance(0.05):
            return self.update()
        left = self.some(INDICES, self.pick([0, 1, 1, 2, 2, 2, 3]))
        style = self.weighted(STYLES)
        if style == "any":
            value = self.expression(left, self.pick([1, 2, 2, 3]))
        elif style == "elementwise":
            left = self.pick([left or "i", "ij"])
            value = self.elementwise(left, self.pick([1, 2, 2]))
        else:
            left, value = getattr(self, style)()
            if self.chance(0.15):
                value = self.call(self.pick(ARITHMETIC), value, self.leaf(left))
            elif self.chance(0.05):
                value = self.call("multiply", value, self.call("tanh", value))
        return self.statement("R", left, value)

    def results(self):
        return (self.result(),)

    def format_of(self, result):
        shape = tuple(self.sizes[index] for index in result.left)
        if math.prod(shape) >= 2**62:
            raise RedrawError
        return tensors.draw_format(self.rng, shape) if shape and self.chance(0.25) else ""

    def case(self):
        results = self.results()
        settings = {
            "formats": tuple(map(self.format_of, results)),
            "cpu": self.pick(self.scale.cpus or cpus()),
            "threads": self.pick(self.scale.threads),
            "distribute": self.chance(0.95),
            "runtime_library": self.chance(0.05),
            "reuses_result": self.reuses_result,
        }
        # A sparse output must be sorted.
        settings["reuses_result"] &= not any(
            "nonordered" in format for format in settings["formats"]
        )
        thresholds = {}
        if self.scale.moves_thresholds:
            settings |= {"search": self.chance(0.95), "checks_bounds": self.chance(0.5)}
            moved = (name for name in SMALL_THRESHOLDS if self.chance(0.75))
            thresholds = {name: self.pick(SMALL_THRESHOLDS[name]) for name in moved}
        return Case(results, self.sizes, settings, thresholds, self.scale.budget, self.chance(0.2))
