"""Draws programs with several results, most of them with statements that can share their loops."""

from dataclasses import replace

from probe import Sparse

from differential import tensors
from differential.nodes import Subscript, Update, WholeUpdate
from differential.programs import ARITHMETIC, INDICES, SMOOTH, Drawer, RedrawError

# How often each family is drawn.
FAMILIES = {"unrelated": 3, "moments": 4, "updates": 3, "chain": 5, "one_pattern": 3, "sampled": 2}
REDUCTIONS = ["sum"] * 6 + ["max", "max", "min", "any"]


class SeveralDrawer(Drawer):
    def __init__(self, rng, scale):
        super().__init__(rng, scale)
        self.assigned = []

    def assign(self, left, value):
        self.assigned.append(self.statement(f"R{len(self.assigned)}", left, value))
        return self.assigned[-1]

    def reduced(self, left, scope, term, name=None):
        """A statement that reduces the term over the indices that are not on the left."""
        others = "".join(index for index in scope if index not in left)
        name = name or self.pick(REDUCTIONS)
        return self.assign(left, self.reduction(name, others, term) if others else term)

    def plain(self, indices, is_dense=None, fill=None):
        """A new operand whose subscripts are just the indices."""
        shape = tuple(self.sizes[index] for index in indices)
        return self.named(map(Subscript, indices), self.tensor(shape, is_dense, fill))

    def mostly_dense(self, indices):
        return self.plain(indices, is_dense=self.chance(0.85))

    def twin(self, access):
        """An operand with other values, over the very index arrays of this one if it has any."""
        tensor = access.tensor
        if not isinstance(tensor, Sparse):
            return self.named(access.subscripts, self.tensor(tensor.shape, True, None))
        values = tensors.draw_values(self.rng, len(tensor.values), self.type, self.manner)
        fill = self.type.type(self.pick([0, 0, 0, 1]))
        tensor = replace(tensor, values=values, fill=fill, pattern=access.name)
        return self.named(access.subscripts, tensor)

    def leaf(self, scope):
        readable = [x for x in self.assigned if x.free <= set(scope)]
        return self.pick(readable) if readable and self.chance(0.4) else super().leaf(scope)

    def function_of(self, node, scope):
        kind = self.pick(["same", "square", "square", "smooth", "operator", "operator", "relu"])
        if kind == "operator":
            other = self.mostly_dense(self.some(scope, 1)) if scope and self.chance(0.6) else None
            return self.call(self.pick(ARITHMETIC), node, other or self.leaf(scope))
        if kind == "relu":
            biased = self.call("add", node, self.mostly_dense(scope[-1])) if scope else node
            return self.call("maximum", biased, self.number())
        if kind == "same":
            return node
        return self.call(self.pick(SMOOTH) if kind == "smooth" else "square", node)

    def unrelated(self):
        """Any statements, which may read each other."""
        first = self.result()
        if isinstance(first, Update):
            raise RedrawError
        self.assign(first.left, first.parts[0])
        for _ in range(self.pick([1, 1, 2])):
            left = self.pick([first.left, self.some(INDICES, self.pick([0, 1, 1, 2, 2]))])
            if self.chance(0.3):
                self.assign(*self.contraction())
            elif left and self.chance(0.4):
                self.assign(left, self.elementwise(left, self.pick([1, 2])))
            else:
                self.assign(left, self.expression(left, self.pick([1, 2, 2])))

    def moments(self):
        """Reductions or elementwise statements over the same operands and indices."""
        scope = self.pick(["ij"] * 6 + ["i", "ijk"])
        x = self.plain(scope)
        y = self.twin(x) if self.chance(0.5) else self.plain(scope)
        lefts = [scope[0], scope[0], scope[-1], scope[-1], "", "", scope, scope[:-1]]
        left = self.pick(lefts)
        for _ in range(self.pick([2, 2, 2, 3, 4])):
            term = self.call(self.pick(ARITHMETIC), x, y) if self.chance(0.2) else x
            own = self.pick(lefts) if self.chance(0.15) else left
            self.reduced(own, scope, self.function_of(term, scope))

    def updates(self):
        """Vectors that are updated, and dot products of the new ones, as in a solver's step."""
        left = self.pick(["i"] * 5 + ["ij"])
        vectors = [self.mostly_dense(left) for _ in range(2)]
        factors = [self.number(), self.number()]
        if left == "i" and self.chance(0.3):
            product = self.call("multiply", self.plain("ij", fill=0), self.mostly_dense("j"))
            vectors.append(self.reduced("i", "ij", product, "sum"))
        if self.chance(0.3):
            factors.append(self.reduced("", left, self.call("multiply", *vectors[-2:]), "sum"))
        for _ in range(self.pick([1, 2, 2, 3])):
            old, step = self.mostly_dense(left), self.pick(vectors)
            step = self.call("multiply", self.pick(factors), step)
            value = self.call(self.pick(["add", "subtract"]), old, step)
            if self.chance(0.5):
                vectors.append(self.assign(left, value))
            else:
                self.assigned.append(WholeUpdate(old.name, left, (value,)))
                vectors.append(self.assigned[-1])
        for _ in range(self.pick([1, 1, 2])):
            term = self.call("multiply", vectors[-1], self.pick(vectors))
            self.reduced("", left, term, self.pick(["sum"] * 5 + ["max"]))

    def chain(self):
        """A reduction, and then elementwise statements on its result or reductions of it."""
        plus, times, fill = self.pick([("sum", "multiply", 0)] * 5 + [("min", "add", float("inf"))])
        left, other = self.pick([("i", "j")] * 3 + [("ik", "jk")] * 2 + [("i", "")])
        term = self.plain(self.pick(["ij", "ij", "ij", "ji"]), fill=self.pick([fill] * 5 + [None]))
        if other:
            factor = self.plain(other, is_dense=self.chance(0.8), fill=fill)
            term = self.call(times, term, factor)
        last = self.reduced(left, left + "j", term, plus if other else None)
        for _ in range(self.pick([1, 1, 2, 2, 3])):
            source = self.pick([last, last, self.assigned[0]])
            scope = source.left
            if not scope or self.chance(0.5):
                last = self.assign(scope, self.function_of(source, scope))
                continue
            weights = self.mostly_dense(scope)
            if other == "j" and self.sizes["i"] == self.sizes["j"]:
                weights = replace(factor, subscripts=(Subscript("i"),))
            term = self.pick([source, self.call("multiply", weights, source)])
            last = self.reduced(self.pick(["", "", scope[:-1], scope[1:]]), scope, term)

    def sampled(self):
        """A dense product at the entries of a matrix, and then functions or sums of those."""
        factors = [self.plain(indices, is_dense=True) for indices in ("ik", "jk")]
        mask = self.plain("ij", is_dense=False, fill=0)
        term = self.call("multiply", self.call("multiply", mask, factors[0]), factors[1])
        product = self.reduced("ij", "ijk", term, "sum")
        for _ in range(self.pick([1, 2, 2])):
            left = self.pick(["ij", "i", "j", "j", ""])
            self.reduced(left, "ij", self.function_of(product, "ij"), "sum")

    def one_pattern(self):
        """Two sparse operands with the same index arrays, in one statement or in several."""
        scope = self.pick(["ij"] * 6 + ["i", "ijk"])
        first = self.plain(scope, is_dense=False)
        second = self.twin(first)
        if scope == "ij" and self.sizes["i"] == self.sizes["j"] and self.chance(0.15):
            second = replace(second, subscripts=second.subscripts[::-1])
        left = self.pick([scope, scope[0], scope[0], scope[-1], ""])
        vector = self.mostly_dense(scope[-1])
        terms = [first, second] * self.chance(0.5)
        for _ in range(self.pick([0, 1] if terms else [1, 1, 2])):
            terms.append(self.call(self.pick([*ARITHMETIC, "maximum"]), first, second))
        for term in terms:
            self.reduced(left, scope, self.pick([term, self.call("multiply", term, vector)]))

    def draw_statements(self):
        getattr(self, self.weighted(FAMILIES))()

    def results(self):
        self.draw_statements()
        read = {node for x in self.assigned for node in x.parts[0].walk()}
        chosen = [x for x in self.assigned if x not in read or self.chance(0.6)]
        chosen += [x for x in self.statements if self.chance(0.5)]
        return tuple(chosen[place] for place in self.rng.permutation(len(chosen)))
