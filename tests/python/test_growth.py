"""The logic of the search for quadratic costs. Nothing here is timed."""

import math

import numpy as np
import pytest
from differential.cases import Case
from differential.costs import Cost
from differential.gathers import Gather
from differential.growing import Draw
from differential.growth import excess
from differential.keeps import Keep
from differential.nodes import Access, Call, Index, Number, Reduction, Statement, Subscript
from differential.selections import Top
from differential.work import LARGEST_SMALL_SIZE, is_linear
from probe import Sparse

# Only f stays small.
SIZES = {"i": 1000, "j": 1000, "k": 1000, "l": 1000, "f": 4}


def sparse(indices, fill=0, format="csr", step=1):
    subscripts = tuple(Subscript(index, step) for index in indices)
    shape, points = tuple(x.size(SIZES) for x in subscripts), np.zeros((1, len(indices)), int)
    return Access("A", subscripts, Sparse(shape, points, np.ones(1), fill, format))


def dense(indices, dtype=float):
    ones = np.broadcast_to(np.ones((), dtype), [SIZES[index] for index in indices])
    return Access("x", tuple(map(Subscript, indices)), ones)


def call(name, *parts):
    return Call(name, parts)


def times(first, *others):
    return call("multiply", first, times(*others)) if others else first


def over(indices, term, name="sum"):
    return Reduction(name, indices, (term,), math.prod(SIZES[index] for index in indices))


def case_of(left, value, format=""):
    return Case((Statement("R", left, (value,)),), SIZES, {"formats": (format,)}, {}, 0)


A, B, X, Y = sparse("ij"), sparse("jk"), dense("i"), dense("j")
RANK_ONE = Statement("T", "ij", (call("add", X, Y),))
LOW_RANK = over("f", times(dense("if"), dense("jf")))
BAND = call("less_equal", call("abs", call("subtract", Index("i"), Index("j"))), Number(3))
DENSE_ROWS = "(d0, d1) -> (d0 : compressed, d1 : dense)"

LINEAR = [
    ("i", over("j", times(A, Y))),
    ("i", over("j", times(call("add", A, Number(1)), Y))),
    ("i", over("j", times(call("exp", A), Y))),
    ("i", over("j", times(sparse("ij", fill=1), Y))),
    ("i", over("j", call("tanh", call("add", A, Y)))),
    ("i", over("j", call("add", A, X), "max")),
    ("i", over("j", call("add", sparse("ij", fill=np.inf), Y), "min")),
    ("i", over("jk", times(A, call("exp", B)))),
    ("", over("ij", call("square", call("subtract", A, LOW_RANK)))),
    ("", over("ijkl", call("add", A, sparse("kl")))),
    ("ij", sparse("ij", step=2)),
    ("ij", call("add", A, sparse("ij", format="bsr(2,2)"))),
    ("ij", call("exp", A)),
    ("ij", times(A, call("exp", RANK_ONE))),
    ("ij", Keep((BAND, LOW_RANK))),
    ("ij", Gather("kl", (sparse("kl"), dense("i", int), dense("j", int)))),
    ("ik", over("j", times(A, B))),
    ("ik", Top("k", (over("j", times(A, B)), Number(3)))),
    ("if", over("j", times(A, dense("jf")))),
]
QUADRATIC = [
    ("i", over("j", call("exp", times(X, Y)))),
    ("i", over("j", call("tanh", call("add", A, RANK_ONE)))),
    ("i", over("j", call("add", A, Y), "max")),
    ("i", over("j", times(dense("ij"), Y))),
    ("i", over("j", times(sparse("ij", format=DENSE_ROWS), Y))),
    ("i", over("jk", call("exp", times(A, dense("k"))))),
    ("ij", X),
    ("ij", call("add", A, Y)),
    ("ij", times(call("exp", A), Y)),
    ("ij", times(sparse("i", format="csf"), sparse("j", format="csf"))),
    ("ij", over("f", times(sparse("if"), sparse("jf")))),
    ("ij", Keep((call("less", Index("i"), Index("j")), LOW_RANK))),
    ("ij", Top("j", (LOW_RANK, Number(3)))),
    ("ij", Gather("fl", (sparse("fl"), dense("i", int), Index("j")))),
    ("ik", over("j", call("add", A, B))),
    ("ij", A, DENSE_ROWS),
]


@pytest.mark.parametrize("case", [case_of(*x) for x in LINEAR], ids=Case.program)
def test_work_is_linear(case):
    assert is_linear(case)


@pytest.mark.parametrize("case", [case_of(*x) for x in QUADRATIC], ids=Case.program)
def test_work_is_quadratic(case):
    assert not is_linear(case)


@pytest.mark.parametrize("seed", range(20))
def test_a_draw_grows_its_sizes_and_entries_alike(seed):
    draw = Draw(seed, 400, 4000)
    small, large = draw.at(400), draw.at(4000)
    assert is_linear(large)
    assert str(Draw(seed, 400, 4000).at(4000)) == str(large)
    for before, after in zip(small.operands().values(), large.operands().values(), strict=True):
        if isinstance(before, Sparse) and len(before.values) > LARGEST_SMALL_SIZE:
            assert max(before.shape) < 100 or 8 < len(after.values) / len(before.values) < 15


def test_only_great_growth_above_the_floors_is_a_finding():
    before = Cost(0.001, 2**24)
    assert not excess(before, Cost(0.029, 29 * 2**24))
    assert not excess(Cost(1e-6, 0), Cost(0.009, 2**27))
    assert excess(before, Cost(0.031, 2**24)) == "time grew from 1.00 to 31.0 ms"
    assert excess(before, Cost(math.inf, 0)) == "time grew from 1.00 to over 30.0 ms"
    assert excess(before, Cost(0.001, 31 * 2**24)) == "memory grew from 16 to 496 MiB"
