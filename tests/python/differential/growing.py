"""Draws one program at several sizes, with the same number of entries in a row."""

import contextlib
import functools
import itertools
import re

import numpy as np

from differential.nodes import Subscript
from differential.programs import RedrawError, Scale
from differential.seeds import drawer_of
from differential.work import LARGEST_SMALL_SIZE, is_linear

BLOCKS = ["bsr(2,2)", "bsr(2,2)", "bsr(1,2)", "bsr(4,4)", "bsr(4,1)"]
MATRIX_FORMATS = (
    ["csr"] * 4 + ["csc", "csc", "coo", "coo", "dcsr", "dcsc", "dia", *BLOCKS] + [None] * 4
)


def scale_of(size):
    return Scale(
        sizes=[1, 4, 8, *[size] * 10],
        entries=[size // 4, 2 * size, 4 * size, 4 * size],
        elements=LARGEST_SMALL_SIZE * size,
        budget=0,
        threads=[1],
        moves_thresholds=False,
        skews=("none", "none", "none", "empty rows", "band"),
    )


class SteadyGenerator:
    """Its nth draw does not depend on how many numbers the earlier ones took.

    So a drawer makes the same choices whatever the size of its operands.
    """

    def __init__(self, entropy):
        self._seeds = np.random.default_rng(entropy)

    def __getattr__(self, name):
        return getattr(np.random.default_rng(self._seeds.integers(2**63)), name)


class Growing:
    """Makes a drawer mix formats, fills and subscripts more often, and keep to tame values."""

    def __init__(self, rng, scale):
        super().__init__(rng, scale)
        self.specials, self.manner = [], "positive"

    def tensor(self, shape, is_dense, fill):
        self.format = self.pick(MATRIX_FORMATS)
        if self.format in BLOCKS and any(size % 4 for size in shape):
            self.format = None
        if self.chance(0.1):
            fill = 1
        return super().tensor(shape, is_dense, fill)

    def subscripts(self, indices, scope):
        if self.chance(0.8):
            return super().subscripts(indices, scope)
        return tuple(self.pick(self._subscripts_of(index)) for index in indices)

    def _subscripts_of(self, index):
        reversed_ = Subscript(index, -1, self.sizes[index] - 1)
        return [Subscript(index), Subscript(index, 2), Subscript(index, 1, 4), reversed_]


@functools.cache
def _growing(drawer):
    return type(drawer.__name__, (Growing, drawer), {})


def _outline(case):
    """What must be the same at every size."""
    formats = [getattr(x, "format", "") for x in case.operands().values()]
    return re.sub(r"\b\d+\b", "", case.program()), formats, case.settings["formats"]


class Draw:
    """A seed's first program whose necessary work is linear. `at(size)` is its case at a size."""

    def __init__(self, seed, smallest, largest):
        self.seed = seed
        for self._attempt in itertools.count():
            self.at = functools.cache(self._at)
            with contextlib.suppress(RedrawError):
                case = self.at(smallest)
                is_fit = not case.refusal and _could_be_quadratic(case) and is_linear(case)
                if is_fit and _outline(self.at(largest)) == _outline(case):
                    return

    @np.errstate(all="ignore")
    def _at(self, size):
        drawer, entropy = drawer_of(self.seed)
        rng = SteadyGenerator([self._attempt, *np.atleast_1d(entropy)])
        return _growing(drawer)(rng, scale_of(size)).case()


def _could_be_quadratic(case):
    indices = {index for node in case.walk() for index in node.free}
    return sum(case.sizes[index] > LARGEST_SMALL_SIZE for index in indices) > 1
