"""Draws programs from the whole notation, and evaluates them with NumPy on dense operands."""

from dataclasses import dataclass, field

import numpy as np
from probe import Sparse

INDICES = "ijkl"
TYPES = ["float64"] * 6 + ["float32", "int64", "int32", "int8", "uint8", "bool", "complex128"]
SMOOTH = ["exp", "tanh", "sin", "cos", "expm1", "sqrt", "log1p", "arctan"]
EXACT = [
    "negative",
    "abs",
    "square",
    "sign",
    "floor",
    "real",
    "imag",
    "conj",
    "logical_not",
    "isinf",
]
OPERATORS = {"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide}
STEPWISE = {
    **{"<": np.less, ">=": np.greater_equal, "==": np.equal, "!=": np.not_equal},
    **{"&": np.bitwise_and, "|": np.bitwise_or, "//": np.floor_divide, "%": np.remainder},
}


class RedrawError(Exception):
    """The choices so far have no one right answer."""


@dataclass
class Node:
    """`value` is a plain number, or an array with an axis for each of INDICES."""

    text: str
    value: object
    free: frozenset = frozenset()
    # No rounding has touched it, so a step function of it is well defined.
    exact: bool = True
    # Where zero has met infinity or NaN, and more than one answer is right.
    doubtful: np.ndarray = field(default_factory=lambda: np.zeros((1,) * len(INDICES), bool))
    has_infinity: bool = False


def random_format(rng, shape):
    rank = len(shape)
    named = ["coo", "csf"] + ["csr", "csr", "csc", "dcsr", "dcsc", "dia"] * (rank == 2)
    if rank == 2 and shape[0] % 2 == shape[1] % 2 == 0:
        named += ["bsr(2,2)", "bsr(1,2)"]
    if rng.random() < 0.75:
        return str(rng.choice(named))
    kinds = ["dense", "compressed", "compressed", "loose_compressed", "compressed(nonordered)"]
    levels = ", ".join(f"d{d} : {rng.choice(kinds)}" for d in rng.permutation(rank))
    return f"({', '.join(f'd{d}' for d in range(rank))}) -> ({levels})"


class Program:
    def __init__(self, rng):
        self.rng, self.operands, self.statements, self.temporaries = rng, {}, [], []
        choices = [0, 1, 2, 3, 4, 4, 5, 6, 6, 7, 9, 18] if self.chance(0.3) else [2, 4, 5, 6, 8]
        self.sizes = {index: int(rng.choice(choices)) for index in INDICES}
        self.type = str(rng.choice(TYPES))
        self.magnitude, self.precision = 1.0, 1e-11

    def chance(self, probability):
        return self.rng.random() < probability

    def pick(self, items):
        items = list(items)
        return items[self.rng.integers(len(items))]

    def grid(self, index):
        return np.arange(self.sizes[index]).reshape([-1 if i == index else 1 for i in INDICES])

    def note(self, node):
        value = np.asarray(node.value)
        if value.dtype == np.float16:
            raise RedrawError
        if value.dtype.kind in "fc":
            node.doubtful = node.doubtful | np.isnan(value)
            node.has_infinity |= not np.isfinite(value).all()
            largest = np.abs(value[np.isfinite(value)]).max(initial=0)
            if largest > 1e5 or (node.has_infinity and value.dtype.kind == "c"):
                raise RedrawError
            self.magnitude = max(self.magnitude, float(largest))
            if value.dtype in (np.float32, np.complex64):
                self.precision = 1e-4
        return node

    def apply(self, text, function, *parts, exact=True):
        if not any(isinstance(part.value, np.ndarray) for part in parts):
            raise RedrawError
        try:
            value = np.asarray(function(*(part.value for part in parts)))
        except (TypeError, OverflowError, ValueError) as error:
            raise RedrawError from error
        node = Node(text, value, frozenset().union(*(part.free for part in parts)))
        node.exact = exact and all(part.exact for part in parts)
        for part in parts:
            node.doubtful = node.doubtful | part.doubtful
            node.has_infinity |= part.has_infinity
        return self.note(node)

    def stepwise(self, text, function, *parts):
        if not all(part.exact and np.asarray(part.value).dtype.kind != "c" for part in parts):
            raise RedrawError
        return self.apply(text, function, *parts)

    def operand(self, shape):
        """Adds an operand, and returns its name, its elements and where it surely stores them."""
        type_ = np.dtype(self.pick(TYPES) if self.chance(0.15) else self.type)
        array = self.rng.integers(0 if type_.kind in "ub" else -3, 4, shape).astype(type_)
        if type_.kind == "c":
            array += 1j * self.rng.integers(-2, 3, shape)
        name, stored = f"T{len(self.operands)}", np.ones(shape, bool)
        if self.chance(0.3):
            layouts = [array, np.asfortranarray(array), np.repeat(array[::-1], 2, 0)[::-2]]
            self.operands[name] = self.pick(layouts)
            return name, array, stored
        fills = [1, 2, np.inf, -np.inf, 0.5] if type_.kind == "f" else [1, 1 + (type_.kind != "b")]
        fill = self.pick(fills) if self.chance(0.25) else 0
        stored = self.rng.random(shape) < self.pick([0, 0.15, 0.3, 0.3, 0.6, 1])
        array[~stored] = fill
        format_ = random_format(self.rng, shape)
        self.operands[name] = Sparse.of(array, format_, fill, stored)
        is_padded = format_.startswith("bsr") or format_.endswith("dense)")
        return name, array, None if is_padded else stored

    def subscript(self, index, scope):
        """Text, coordinates, the indices in it and the size of a dimension that it stays in."""
        other, size = self.pick(scope), self.sizes[index]
        if self.chance(0.9):
            return index, self.grid(index), {index}, size
        if other == index:
            return self.pick(
                [
                    (f"2*{index}+1", 2 * self.grid(index) + 1, {index}, 2 * size + 1),
                    (f"{size}-{index}", size - self.grid(index), {index}, size + 1),
                    ("1", np.ones((1,) * len(INDICES), int), set(), 3),
                ]
            )
        coordinates = self.grid(index) + self.grid(other)
        return f"{index}+{other}", coordinates, {index, other}, size + self.sizes[other]

    def access(self, scope, may_ask=True):
        if self.temporaries and self.chance(0.4):
            node = self.pick(self.temporaries)
            if node.free <= set(scope):
                return node
        indices = list(self.rng.permutation(list(scope))[: self.pick([1, 2, 2, 2, 3])])
        if self.chance(0.05):
            indices.append(indices[0])
        texts, points, used, shape = zip(*(self.subscript(i, scope) for i in indices), strict=True)
        name, array, stored = self.operand(shape)
        text, free = f"{name}[{','.join(texts)}]", frozenset().union(*used)
        if may_ask and stored is not None and self.chance(0.05):
            return Node(f"stored({text})", stored[points], free)
        return self.note(Node(text, array[points], free))

    def leaf(self, scope):
        number = self.pick([0, 1, 2, 3, 0.5, -1.5])
        if scope and self.chance(0.8):
            return self.access(scope)
        if scope and self.chance(0.25):
            index = self.pick(scope)
            return Node(index, self.grid(index), frozenset(index))
        if self.chance(0.5):
            return Node(f"({number})", number)
        name = f"c{len(self.operands)}"
        self.operands[name] = number
        return Node(name, number)

    def reduce(self, name, indices, term, text):
        shape = [self.sizes[i] if i in term.free | set(indices) else 1 for i in INDICES]
        axes = tuple(INDICES.index(index) for index in indices)
        if name in ("min", "max", "any", "all"):
            self.stepwise("", np.asarray, term)

        def function(value):
            whole = np.broadcast_to(value, shape)
            if not name:
                return np.add.reduce(whole, axes, whole.dtype, keepdims=True)
            return getattr(np, name)(whole, axes, keepdims=True)

        doubtful = np.broadcast_to(term.doubtful, shape).any(axes, keepdims=True)
        node = self.apply(text, function, Node("", term.value, exact=term.exact))
        node.free, node.exact = term.free - set(indices), term.exact and name != "prod"
        node.has_infinity |= term.has_infinity
        node.doubtful = (
            node.doubtful | doubtful | (term.has_infinity and name in ("", "sum", "prod"))
        )
        return node

    def product(self, scope, depth):
        node = self.expression(scope, depth)
        for _ in range(self.pick([1, 1, 2, 3])):
            other = self.expression(scope, depth)
            node = self.apply(f"{node.text} * {other.text}", np.multiply, node, other)
        node.text = f"({node.text})"
        return node

    def expression(self, scope, depth):
        if depth <= 0 or self.chance(0.15):
            return self.leaf(scope)
        kind = self.pick(["operator"] * 5 + ["reduce"] * 4 + ["function"] * 3 + ["step", "where"])
        unused = [index for index in INDICES if index not in scope]
        if kind == "reduce" and unused:
            indices = "".join(self.rng.permutation(unused)[: self.pick([1, 1, 2, 3])])
            draw = self.product if self.chance(0.4) else self.expression
            term = draw(scope + indices, depth - 1)
            name = self.pick(["sum"] * 5 + ["min", "min", "max", "max", "prod", "any", "all"])
            return self.reduce(name, indices, term, f"{name}({','.join(indices)}: {term.text})")
        a = self.expression(scope, depth - 1)
        if kind == "function":
            if self.chance(0.2):
                return self.apply(f"({a.text} ** 2)", lambda value: np.power(value, 2), a)
            name = self.pick(SMOOTH + EXACT)
            text, function = f"{name}({a.text})", getattr(np, name)
            if name in ("negative", "square", "real", "imag", "conj", "exp", "sin", "cos"):
                return self.apply(text, function, a, exact=name in EXACT)
            node = self.stepwise(text, function, a)
            node.exact = name in EXACT
            return node
        b = self.expression(scope, depth - 1)
        if kind == "where":
            test = self.stepwise("", np.asarray, a)
            other = self.expression(scope, depth - 1)
            return self.apply(f"where({a.text}, {b.text}, {other.text})", np.where, test, b, other)
        if kind == "step":
            name = self.pick([*STEPWISE, "minimum", "maximum"])
            if name in STEPWISE:
                return self.stepwise(f"({a.text} {name} {b.text})", STEPWISE[name], a, b)
            return self.stepwise(f"{name}({a.text}, {b.text})", getattr(np, name), a, b)
        symbol = self.pick("++--***/")
        # The sign of a zero is no part of the result, and a rounded divisor may just miss zero.
        if symbol == "/" and not (b.exact and np.all(b.value != 0)):
            raise RedrawError
        return self.apply(
            f"({a.text} {symbol} {b.text})", OPERATORS[symbol], a, b, exact=symbol != "/"
        )

    def implicit_sum(self, left):
        factors = [self.access(INDICES, may_ask=False) for _ in range(self.pick([1, 2, 3, 4, 5]))]
        node = factors[0]
        for factor in factors[1:]:
            node = self.apply(f"{node.text} * {factor.text}", np.multiply, node, factor)
        summed = "".join(sorted(node.free - set(left)))
        return self.reduce("", summed, node, node.text) if summed else node

    def statement(self, name):
        """Adds a statement, and returns its left side as later statements read it."""
        left = "".join(self.rng.permutation(list(INDICES))[: self.pick([0, 1, 1, 2, 2, 2, 3])])
        node = (
            self.implicit_sum(left)
            if self.chance(0.25)
            else self.expression(left, self.pick([1, 2, 2, 3]))
        )
        if not isinstance(node.value, np.ndarray):
            raise RedrawError
        target, assignment = f"{name}[{','.join(left)}]", "="
        if left and self.chance(0.1):
            old, array, _ = self.operand([self.sizes[index] for index in left])
            self.operands[name] = self.operands.pop(old)
            self.operands[old] = 0
            before = self.note(Node("", array[tuple(map(self.grid, left))]))
            node, assignment = self.apply(node.text, np.add, before, node), "+="
        self.statements.append(f"{target} {assignment} {node.text}")
        whole = np.broadcast_to(node.value, [self.sizes[i] if i in left else 1 for i in INDICES])
        self.left = left
        return Node(target, whole, frozenset(left), node.exact, node.doubtful, node.has_infinity)

    def in_result_order(self, array):
        whole = np.broadcast_to(array, self.result.value.shape)
        order = [INDICES.index(index) for index in self.left]
        moved = np.moveaxis(whole, order, range(len(order)))
        return moved.reshape([self.sizes[index] for index in self.left])


def draw(seed):
    rng = np.random.default_rng(seed)
    while True:
        program = Program(rng)
        try:
            with np.errstate(all="ignore"):
                for number in range(program.pick([0, 0, 0, 1, 2])):
                    program.temporaries.append(program.statement(f"U{number}"))
                program.result = program.statement("R")
        except RedrawError:
            continue
        return program
