"""A `Tensor` among SciPy's operators, solvers and habits."""

import operator
import re

import numpy as np
import pytest
import scipy.sparse as sp
import scipy.sparse.linalg as linalg
from strategies import assert_same

import tenuis as tn
import tenuis.scipy
from tenuis import _hints

DENSE = np.diag([3.0, 4, 5, 6]) - np.eye(4, k=1) - np.eye(4, k=-1)
A = tn.asarray(DENSE, "csr")


@pytest.mark.parametrize("name", ["add", "sub", "mul", "matmul", "eq", "ne", "lt", "ge", "iadd"])
@pytest.mark.parametrize(
    "kind", [sp.csr_array, sp.coo_array, sp.csc_matrix, sp.dia_array, tenuis.scipy.csr_array]
)
def test_a_scipy_matrix_on_the_left(name, kind):
    left, function = np.triu(DENSE + 1), getattr(operator, name)
    if name == "mul" and kind is sp.csc_matrix:
        with pytest.raises(TypeError, match=r"use @ or np\.multiply"):
            kind(left) * A
    else:
        assert_same(function(kind(left), A), function(left, DENSE))


def test_a_scipy_mask_and_quotient():
    assert A[sp.csr_array(DENSE) > 4].tolist() == [5, 6]
    assert_same(sp.csr_array(DENSE) / (A + 2), DENSE / (DENSE + 2))


@pytest.mark.filterwarnings("ignore:.*CSC")
@pytest.mark.parametrize(
    "call",
    [
        lambda: linalg.expm_multiply(A, np.ones(4)),
        lambda: linalg.expm(A),
        lambda: linalg.spsolve(A, np.ones(4)),
        lambda: linalg.splu(A),
        lambda: sp.csr_array(A),
        lambda: sp.csr_array(DENSE).multiply(A),
        lambda: sp.csgraph.connected_components(A),
    ],
)
def test_what_cannot_take_a_tensor_says_what_to_pass(call):
    with pytest.raises((TypeError, ValueError), match="to_scipy"):
        call()


@pytest.mark.parametrize("shift", [0, 1])
def test_a_shift_works_and_names_the_faster_way(shift):
    with pytest.warns(UserWarning, match="to_scipy") as caught:
        least = linalg.eigsh(A, 1, sigma=shift)[0]
    assert caught[0].filename == __file__
    np.testing.assert_allclose(least, np.linalg.eigvalsh(DENSE)[:1])


def test_other_spellings_lead_to_ours():
    for owner, name, hint in [
        (A, "todense", "A.to_numpy()"),
        (A, "tocsr", "A.asformat('csr')"),
        (A, "fill_value", "A.fill"),
        (tn, "csr_matrix", "tenuis.scipy.csr_array"),
        (tn, "vstack", "np.vstack"),
    ]:
        with pytest.raises(AttributeError, match=re.escape(hint)):
            getattr(owner, name)
    with pytest.raises(TypeError, match="from_coords"):
        tn.asarray(([1.0, 2.0], ([0, 1], [1, 0])))
    with pytest.raises(ValueError, match="the shape is one argument"):
        tn.random(100, 100)


def test_under_jit_what_only_a_tensor_has_says_so():
    def asks(traced):
        for name in set(dir(A)) - set(dir(traced)):
            if not name.startswith("_"):
                with pytest.raises(AttributeError, match=f"under jit, .* '{name}'; use "):
                    getattr(traced, name)
        with pytest.raises(AttributeError, match=re.escape("use A.toarray()")):
            traced.todense()
        return traced.toarray()

    np.testing.assert_array_equal(tn.jit(asks)(A), DENSE)


def test_hints_name_what_exists_for_what_does_not():
    assert not _hints.OF_TENSORS.keys() & set(dir(A))
    assert not _hints.OF_PACKAGE.keys() & set(tn.__all__)
    owners = {"A": A, "tenuis": tn, "np": np}
    for hint in (
        *_hints.OF_TENSORS.values(),
        *_hints.OF_TRACED.values(),
        *_hints.OF_PACKAGE.values(),
    ):
        for owner, name in re.findall(r"\b(A|tenuis|np)\.(\w+)", hint):
            member = getattr(owners[owner], name)
            if isinstance(member, np.ufunc):
                assert tn._steps.has_ufunc(member)
            elif owner == "np" and name not in ("arange", "linalg"):
                assert member in A._numpy_functions
