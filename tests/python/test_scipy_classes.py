"""`tenuis.scipy` gives SciPy's results. `tests/scipy_suite` runs SciPy's own tests on it too."""

import operator
import pickle
import subprocess
import sys

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from strategies import seeded

import tenuis as tn
import tenuis.scipy as ts
from tenuis import _repaying
from tenuis.scipy import _operations, _overrides, _routing, _sharing

one_of = st.sampled_from
DTYPES = ["float64", "float64", "float32", "int64", "int8", "bool", "complex128"]


@pytest.fixture
def however_small(monkeypatch):
    monkeypatch.setattr(_routing, "least_entries", 0)
    monkeypatch.setattr(_repaying, "compile_nanoseconds", 0)


@st.composite
def matrices(draw, name):
    """SciPy's and ours, each with its own arrays. Zeros are stored, and entries may repeat."""
    rng = np.random.default_rng(draw(st.integers(0, 1000)))
    index = draw(one_of([np.int32, np.int32, np.int64]))
    starts = np.cumsum([0, *rng.integers(0, 6, 9)]).astype(index)
    values = rng.integers(-2, 3, starts[-1]).astype(draw(one_of(DTYPES)))
    if values.dtype.kind == "f" and rng.random() < 0.2:
        values[:2] = np.inf, np.nan
    matrix = getattr(sp, name)((values, rng.integers(0, 9, starts[-1], index), starts), (9, 9))
    if draw(one_of([True, True, False])):
        matrix.sum_duplicates()
    return matrix, getattr(ts, name)(matrix, copy=True)


def assert_like_scipy(ours, theirs):
    if not sp.issparse(theirs):
        assert (type(ours), ours.dtype) == (type(theirs), theirs.dtype)
        np.testing.assert_allclose(ours, theirs, 1e-6, 1e-6, strict=True)
        return
    assert type(ours) is getattr(ts, type(theirs).__name__, type(theirs))
    assert ours.nnz == theirs.nnz
    assert_like_scipy(ours.toarray(), theirs.toarray())
    if ours.format != "coo":
        for name in "data", "indices", "indptr":
            assert getattr(ours, name).dtype == getattr(theirs, name).dtype
            assert getattr(ours, name).flags.writeable


OPERATIONS = {
    **{name: getattr(operator, name) for name in ("add", "sub", "mul", "matmul", "ne", "lt")},
    "multiply": lambda A, B: A.multiply(B),
    "maximum": lambda A, B: A.maximum(B),
    "vector": lambda A, B: A @ B.toarray()[0],
    "vectors": lambda A, B: B.toarray() @ A,
    "sum": lambda A, B: A.sum(1),
    "mean": lambda A, B: A.mean(0),
    "max": lambda A, B: A.max(-1),
    "argmin": lambda A, B: A.multiply(A != 0).argmin(0),
    "columns": lambda A, B: A[:, np.array([3, -1, 3, 0])],
    "rows": lambda A, B: A[1::2],
    "convert": lambda A, B: A.tocsr().tocsc(),
}


@pytest.mark.usefixtures("however_small")
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("name", OPERATIONS)
@settings(seeded, max_examples=seeded.max_examples // 3)
@given(data=st.data(), kind=one_of(["array", "matrix"]))
def test_results_are_scipys(name, data, kind):
    pairs = [data.draw(matrices(f"{data.draw(one_of(['csr', 'csc']))}_{kind}")) for _ in "AB"]
    theirs, ours = zip(*pairs, strict=True)
    result = OPERATIONS[name](*ours)
    assert_like_scipy(result, OPERATIONS[name](*theirs))
    for array in (result.data, result.indices) if hasattr(result, "indices") else ():
        is_shared = any(np.shares_memory(array, y) for x in ours for y in (x.data, x.indices))
        assert not is_shared or name == "convert"


@pytest.mark.usefixtures("however_small")
def test_changed_arrays_are_seen_and_checked():
    A, x = ts.csr_array(np.eye(3)), np.array([1.0, 2, 3])
    assert (A @ x).tolist() == [1, 2, 3]
    A.data *= 2
    A.indices[0] = 2
    assert (A @ x).tolist() == [6, 4, 6]
    A.indptr = np.array([0, 3, 3, 3])
    assert (A @ x).tolist() == [16, 0, 0]
    for name, place, value in [
        *(("indices", 1, 3), ("indices", 1, -1), ("indptr", 1, 9), ("indptr", 2, 1)),
        *(("indptr", 3, 4), ("indptr", 0, -1)),
    ]:
        B = A.copy()
        getattr(B, name)[place] = value
        for use in lambda B: B @ x, lambda B: B @ B, lambda B: B + B, lambda B: B.tocsc():
            with pytest.raises(ValueError, match=r"do not make a matrix|index pointer"):
                use(B)


@pytest.mark.parametrize("kind", [ts.csr_array, ts.csc_array])
@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.int64])
def test_a_product_does_not_sort(kind, dtype):
    view = _sharing.in_any_order(kind(tn.random((3000, 3000), 0.01, 0).astype(dtype)))
    for statement, other in [
        ("y[i] = A[i,j] * x[j]", np.ones(3000)),
        ("y[i,k] = A[i,j] * x[j,k]", np.ones((3000, 20))),
        ("y[i,k] = A[i,j] * x[j,k]", view),
    ]:
        format = kind((1, 1)).format if other is view else ""
        plan = _operations._kernel(statement, format).explain({"A": view, "x": other}, print)
        assert "not sorted first" in plan
        assert "convert" not in plan


def test_only_repeated_work_is_compiled(monkeypatch):
    compiled, kernel = [], _operations._kernel
    monkeypatch.setattr(_repaying, "_spent", type(_repaying._spent)(float))
    monkeypatch.setattr(_operations, "_kernel", lambda *x: compiled.append(x) or kernel(*x))
    A, x = ts.csr_array(tn.random((1000, 1000), 0.1, 0)), np.ones(1000)
    expected = sp.csr_array(A) @ x
    for count in range(600):
        np.testing.assert_allclose(A @ x, expected)
        assert count > 100 or not compiled
    assert compiled


def test_the_line_shares_the_arrays_and_pickles():
    source = sp.random_array((30, 30), density=0.1, format="csr", rng=0)
    A = ts.csr_array(source)
    assert np.shares_memory(A.data, source.data)
    assert_like_scipy(pickle.loads(pickle.dumps(A)), source)
    assert_like_scipy(A.T, source.T)


def test_the_private_names_are_listed():
    own = {*vars(_overrides.Compiled), *vars(ts.csr_array)}
    private = {name for name in own if name[0] == "_" != name[1] and hasattr(sp.csr_array, name)}
    assert private - {"_abc_impl"} == set(_overrides.PRIVATE_NAMES)


def test_tenuis_alone_loads_no_scipy():
    code = "import sys, tenuis; assert 'scipy' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)
