"""The everyday benchmark has a job for each public operation, and its two sides agree."""

import ast
import sys

import numpy as np
import pytest
from conftest import ROOT

import tenuis as tn

sys.path.insert(0, str(ROOT))

from bench.everyday import operations
from bench.everyday.operands import Case

JOBS = [job for group in operations.GROUPS.values() for job in group]
OPERATORS = {
    **{ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "truediv", ast.Mod: "mod"},
    **{ast.FloorDiv: "floordiv", ast.Pow: "pow", ast.MatMult: "matmul", ast.BitAnd: "and"},
    **{ast.BitOr: "or", ast.BitXor: "xor", ast.USub: "neg", ast.UAdd: "pos", ast.Invert: "invert"},
    **{ast.Lt: "lt", ast.LtE: "le", ast.Gt: "gt", ast.GtE: "ge", ast.Eq: "eq", ast.NotEq: "ne"},
}
# The special methods that these calls come to.
CALLS = {
    **{"abs": "Tensor.__abs__", "list": "Tensor.__iter__", "copy.copy": "Tensor.__copy__"},
    **{"product": "Kernel.__call__", "residual": "tn.jit", "assigned": "Tensor.__setitem__"},
    "backward": "Kernel.vjp",
}


def names_used(node):
    if isinstance(node, ast.Attribute):
        owner = ast.unparse(node.value)
        owner = owner.removesuffix(".linalg")
        yield f"{owner if owner in ('tn', 'np') else 'Tensor'}.{node.attr}"
    elif isinstance(node, ast.Call):
        yield CALLS.get(ast.unparse(node.func))
    elif isinstance(node, ast.Subscript):
        yield "Tensor.__getitem__"
    elif isinstance(node, ast.Compare):
        yield f"Tensor.__{OPERATORS[type(node.ops[0])]}__"
    elif isinstance(node, ast.BinOp | ast.UnaryOp):
        left = ast.unparse(node.left) if isinstance(node, ast.BinOp) else "A"
        is_reflected = not left[0].isupper() or left in ("True", "False")
        yield f"Tensor.__{'r' * is_reflected}{OPERATORS[type(node.op)]}__"


def public_names():
    yield from (f"tn.{name}" for name in tn.__all__)
    yield from (f"np.{function.__name__}" for function in tn.Tensor._numpy_functions)
    ufuncs = {x for x in vars(np).values() if isinstance(x, np.ufunc) and tn._steps.has_ufunc(x)}
    yield from (f"np.{ufunc.__name__}" for ufunc in ufuncs)
    pinned = (ROOT / "tests/surface/python.txt").read_text().splitlines()
    members = (line.partition("(")[0] for line in pinned if line.startswith(("Tensor.", "Kernel.")))
    yield from members


def test_every_public_name_has_a_job():
    used = {
        name for job in JOBS for node in ast.walk(ast.parse(job.ours)) for name in names_used(node)
    }
    assert set(public_names()) - used - operations.COMPUTE_NOTHING == set()


@pytest.mark.parametrize("group", operations.GROUPS)
def test_both_sides_of_each_job_agree(group):
    case = Case("tiny", "f32")
    for job in operations.GROUPS[group]:
        with np.errstate(all="ignore"):
            job.check(case, *(call() for call in job.calls(case, {})))
