"""Draws recurrences: substitution, paths in a DAG, running totals, filters and walks up a tree."""

from dataclasses import replace

import numpy as np
from probe import Sparse

from differential.gathers import Gather, Place
from differential.indexing import IndexingDrawer
from differential.nodes import Call, Index, Number, Subscript, rebuilt
from differential.programs import RedrawError
from differential.recurrences import Earlier, Recurrence

# How often each kind is drawn.
KINDS = {"substitution": 5, "paths": 2, "running": 4, "filter": 1, "tree": 1}


class SweepDrawer(IndexingDrawer):
    def recurrence(self, given=None):
        """Along i. It starts from `given`, or else from a new operand."""
        self.sizes["j"] = self.sizes["i"]
        left = given.left if given else self.pick(["i", "i", "i", "ik", "ik", "ki"])
        given = given or self.plain(left, is_dense=self.chance(0.85))
        name, direction = f"S{len(self.assigned)}", self.pick([1, 1, -1])
        is_finite = given.is_finite and len(self.specials) < 2
        own = Earlier(name, left, "i", direction, (), given.dtype, is_finite)
        with np.errstate(all="ignore"):
            value = getattr(self, self.weighted(KINDS))(given, own)
            # The result has the narrowest type that the right side does not widen.
            while value.dtype != own.dtype:
                own = replace(own, dtype=value.dtype)
                value = rebuilt(value, lambda node, own=own: self._retyped(node, own))
        self.assigned.append(Recurrence(name, left, (value,)))
        return self.assigned[-1]

    def _retyped(self, node, own):
        if isinstance(node, Earlier) and node.name == own.name:
            return replace(node, dtype=own.dtype)
        return self.call(node.name, *node.parts) if isinstance(node, Call) else node

    def own_at(self, own, **places):
        return replace(own, parts=tuple(places.get(index, Index(index)) for index in own.left))

    def behind(self, side, direction):
        """A condition under which the side comes before i."""
        low, high = (side, Index("i"))[::direction]
        forms = [("less", low, high)] * 2 + [("greater", high, low)]
        # The gap goes with the index, since a list's narrow type might wrap.
        gap = Number(self.pick([1, 1, 2]))
        if isinstance(high, Index):
            forms.append(("less_equal", low, self.call("subtract", high, gap)))
        else:
            forms.append(("less_equal", self.call("add", low, gap), high))
        condition = self.call(*self.pick(forms))
        if self.chance(0.15):
            return self.call(
                "bitwise_and", condition, self.condition("ij" if side.free == {"j"} else "i")
            )
        return condition

    def dominant(self):
        """A matrix over i and j, and its diagonal, which outweighs the rest of each row."""
        indices = self.pick(["ij", "ij", "ij", "ji"])
        matrix = self.plain(indices, fill=0)
        tensor, rows = matrix.tensor, indices.index("i")
        if matrix.dtype.kind not in "fc":
            return matrix, None
        size, weights = self.sizes["i"], np.nan_to_num(abs(matrix.elements), posinf=0).astype(float)
        if isinstance(tensor, Sparse):
            diagonal = 1 + np.bincount(tensor.points[:, rows], weights.ravel(), size)
            others = tensor.points[:, 0] != tensor.points[:, 1]
            points = np.concatenate(
                [tensor.points[others], np.arange(size).repeat(2).reshape(-1, 2)]
            )
            numbers = np.append(tensor.values[others], diagonal.astype(matrix.dtype))
            order = np.lexsort(points.T[::-1])
            tensor = replace(tensor, points=points[order], values=numbers[order])
        else:
            np.fill_diagonal(tensor, 1 + weights.sum(axis=1 - rows))
        self.accesses.pop()
        matrix = self.named(matrix.subscripts, tensor)
        return matrix, replace(matrix, subscripts=(Subscript("i"),) * 2)

    def weighted_sum(self, matrix, own):
        condition, x = self.behind(Index("j"), own.direction), self.own_at(own, i=Index("j"))
        form = self.pick(["matrix"] * 4 + ["term", "element", "chosen matrix", "chosen term"])
        if form == "matrix":
            term = self.call("multiply", self.keep(condition, matrix), x)
        elif form == "term":
            term = self.keep(condition, self.call("multiply", matrix, x))
        elif form == "element":
            term = self.call("multiply", matrix, self.keep(condition, x))
        elif form == "chosen matrix":
            term = self.call("multiply", self.call("where", condition, matrix, Number(0)), x)
        else:
            term = self.call("where", condition, self.call("multiply", matrix, x), Number(0))
        return self.reduction("sum", "j", term)

    def substitution(self, given, own):
        matrix, diagonal = self.dominant()
        if diagonal and self.chance(0.12):
            order = self.listing([Subscript("i")], self.rng.permutation(self.sizes["i"]))
            at = {index: replace(order, subscripts=(Subscript(index),)) for index in "ij"}
            indices = "".join(x.indices for x in matrix.subscripts)
            diagonal = Gather(indices, (matrix, order, order))
            matrix = Gather(indices, (matrix, *(at[index] for index in indices)))
        value = self.call("subtract", given, self.weighted_sum(matrix, own))
        if self.chance(0.15):
            value = self.call("add", value, self.weighted_sum(matrix, own))
        elif self.chance(0.2):
            # The other half of a Gauss-Seidel sweep.
            ahead = self.keep(self.behind(Index("j"), -own.direction), matrix)
            term = self.call("multiply", ahead, self.plain(own.left.replace("i", "j"), fill=0))
            value = self.call("subtract", value, self.reduction("sum", "j", term))
        return self.call("divide", value, diagonal) if diagonal else value

    def paths(self, given, own):
        plus, pair, fill = self.pick([("min", "minimum", np.inf), ("max", "maximum", -np.inf)])
        condition = self.behind(Index("j"), own.direction)
        x = self.own_at(replace(own, is_finite=False), i=Index("j"))
        if self.type.kind != "f":
            term = self.call("multiply", self.keep(condition, self.plain("ij", fill=0)), x)
            return self.call("maximum", given, self.reduction("max", "j", term))
        edges = self.plain(self.pick(["ij", "ji"]), fill=fill)
        if not edges.is_sparse or self.chance(0.15):
            term = self.call("where", condition, self.call("add", edges, x), Number(fill))
        elif self.chance(0.5):
            term = self.call("add", self.keep(condition, edges), x)
        else:
            term = self.keep(condition, self.call("add", edges, x))
        return self.call(pair, given, self.reduction(plus, "j", term))

    def _has_room(self, index, step):
        """Whether the index stays in range when the step is added."""
        if step < 0:
            return self.at_least(Index(index), -step)[0]
        return self.at_least(Index(index), self.sizes[index] - step)[1]

    def step_from(self, given, own, condition, x):
        if self.chance(0.3):
            x = self.call("multiply", self.pick([Number(0.5), Number(-1)]), x)
        elif self.chance(0.15):
            x = self.call("tanh", x)
        name = self.pick(["add", "add", "add", "subtract", "maximum"])
        form = self.pick(["keep", "keep", "where", "whole"])
        if form == "whole":
            return self.call("where", condition, self.call(name, given, x), given)
        chosen = (
            self.keep(condition, x)
            if form == "keep"
            else self.call("where", condition, x, Number(0))
        )
        return self.call(name, given, chosen)

    def running(self, given, own):
        for _ in range(self.pick([1, 1, 1, 2])):
            steps = {"i": -own.direction * self.pick([1, 1, 1, 2, 5])}
            if "k" in own.left and self.chance(0.3):
                steps["k"] = self.pick([-1, 1])
            condition, *others = (self._has_room(*pair) for pair in steps.items())
            for other in others:
                condition = self.call("bitwise_and", condition, other)
            places = {index: Place((Index(index),), (1,), step) for index, step in steps.items()}
            given = self.step_from(given, own, condition, self.own_at(own, **places))
        return given

    def filter(self, given, own):
        """Each element takes a share of the few before it."""
        # An earlier statement may have used the size of l.
        if own.direction < 0 or self.assigned:
            raise RedrawError
        self.sizes["l"], i, lag = self.pick([1, 2, 3, 8]), Index("i"), Index("l")
        is_behind = self.call("greater", lag, Number(0))
        condition = self.call("bitwise_and", is_behind, self.call("less_equal", lag, i))
        weights = self.plain("l", is_dense=True)
        if weights.dtype.kind in "fc":
            weights.tensor[:] /= 1 + abs(weights.tensor).sum()
        x = self.own_at(own, i=Place((i, lag), (1, -1)))
        term = self.keep(condition, self.call("multiply", weights, x))
        return self.call("subtract", given, self.reduction("sum", "l", term))

    def tree(self, given, own):
        if not self.sizes["i"]:
            raise RedrawError
        parent = self.list_of("i", 0, self.sizes["i"])
        condition = self.behind(parent, own.direction)
        return self.step_from(given, own, condition, self.own_at(own, i=parent))
