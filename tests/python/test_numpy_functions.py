"""Statistics, listing and arranging give what NumPy gives on dense copies, also under `jit`."""

import numpy as np
import pytest
from expressions import random_format
from hypothesis import given, settings
from hypothesis import strategies as st
from strategies import (
    DTYPES,
    REALS,
    assert_like_numpy,
    assert_same,
    broadcastable,
    operands,
    seeded,
    shapes,
    tensors,
)

import tenuis as tn

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")
one_of = st.sampled_from
some = settings(seeded, max_examples=seeded.max_examples // 3)
HUGE = (10**6, 10**6)


def check(data, operation, *pairs):
    jitted = tn.jit(operation) if data.draw(st.booleans()) else operation
    assert_like_numpy(
        lambda *xs: (jitted if any(isinstance(x, tn.Tensor) for x in xs) else operation)(*xs),
        *pairs,
    )


def axes_of(array):
    axes = st.integers(-array.ndim, array.ndim - 1)
    return st.none() | axes | st.lists(axes, min_size=1, max_size=2).map(tuple)


@st.composite
def with_specials(draw, dtypes=("float32", "float64"), specials=(np.nan,)):
    _, array = draw(tensors(dtypes=dtypes))
    rng = np.random.default_rng(draw(st.integers(0, 1000)))
    is_special = rng.random(array.shape) < draw(one_of([0.2, 0.9]))
    array = np.where(is_special, rng.choice(specials, array.shape), array).astype(array.dtype)
    fill = draw(one_of([0, 0, 1, *specials]))
    return tn.asarray(array.copy(), random_format(rng, array.shape), fill), array


@pytest.mark.parametrize("function", [np.var, np.std])
@some
@given(data=st.data(), pair=tensors(), ddof=one_of([0, 1, 2]), keepdims=st.booleans())
def test_spread(function, data, pair, ddof, keepdims):
    axis = data.draw(axes_of(pair[1]))
    check(data, lambda a: function(a, axis, ddof=ddof, keepdims=keepdims), pair)


@pytest.mark.parametrize("axis", [None, 0, 1])
@pytest.mark.parametrize("fill", [0, 1e9])
def test_variance_does_not_cancel(axis, fill):
    rng = np.random.default_rng(0)
    array = 1e9 + rng.random((300, 200)) * (rng.random((300, 200)) < 0.3)
    tensor = tn.asarray(array, "csr", fill)
    for variance in tensor.var(axis), tn.jit(lambda A: A.var(axis))(tensor):
        np.testing.assert_allclose(variance, array.var(axis), rtol=1e-6)


@pytest.mark.parametrize("function", [np.nansum, np.nanmean, np.nanmin, np.nanmax])
@some
@given(data=st.data(), pair=with_specials() | tensors(dtypes=REALS), keepdims=st.booleans())
def test_reductions_that_skip_nan(function, data, pair, keepdims):
    axis = data.draw(axes_of(pair[1]))
    check(data, lambda a: function(a, axis, keepdims=keepdims), pair)


@some
@given(
    data=st.data(),
    pair=with_specials(("float32", "float64", "complex128"), (np.nan, np.inf, -np.inf)),
    options=one_of([{}, {"nan": 5, "posinf": 7.5}]),
)
def test_nan_to_num(data, pair, options):
    check(data, lambda a: np.nan_to_num(a, **options), pair)
    np.nan_to_num(pair[0], copy=False, **options)
    assert_same(pair[0], np.nan_to_num(pair[1], **options))


@seeded
@given(data=st.data(), pair=tensors(), keepdims=st.booleans())
def test_norms(data, pair, keepdims):
    axis = data.draw(axes_of(pair[1]))
    is_matrix = (pair[1].ndim if axis is None else np.size(axis)) == 2
    order = data.draw(one_of([None, "fro", 1, np.inf, -np.inf, -1, 3, 0, *[2] * (not is_matrix)]))
    check(data, lambda a: np.linalg.norm(a, order, axis, keepdims), pair)


@pytest.mark.parametrize("function", [np.diagonal, np.trace])
@some
@given(data=st.data(), pair=shapes(2, 4).flatmap(tensors), offset=st.integers(-3, 3))
def test_diagonals(function, data, pair, offset):
    axes = data.draw(st.permutations(range(-1, pair[1].ndim - 1)))[:2]
    check(data, lambda a: function(a, offset, *axes), pair)


SIMPLE = {
    "mT": lambda a: a.mT,
    "clip": lambda a: a.real.clip(1, 2),
    "round": lambda a: (a.real / 3).round(1),
    "dot": lambda a: a.dot(a.T),
    "count_nonzero": lambda a: a.count_nonzero(-1) if hasattr(a, "toarray") else (a != 0).sum(-1),
    "toarray": lambda a: a.toarray() if hasattr(a, "toarray") else a,
    "nonzero": lambda a: a.nonzero(),
    "argwhere": np.argwhere,
    "diag": lambda a: np.diag(a, -1),
    "cumsum": np.cumsum,
    "cumsum along": lambda a: np.cumsum(a, -1),
    "flip": np.flip,
    "flip along": lambda a: np.flip(a, 0),
    "roll": lambda a: np.roll(a, 5),
    "roll along": lambda a: np.roll(a, (1, -3), (0, -1)),
    "repeat": lambda a: np.repeat(a, 2),
    "repeat along": lambda a: np.repeat(a, np.arange(a.shape[-1]), -1),
    "tile": lambda a: np.tile(a, (2, 3)),
    "tile never": lambda a: np.tile(a, 0),
    "pad": lambda a: np.pad(a, (1, 2)),
    "pad with numbers": lambda a: np.pad(a, 1, constant_values=(1, 2)),
    "pad with copies": lambda a: np.pad(a, (0, 3), "reflect"),
    "block": lambda a: np.block([[a, np.ones(a.shape, bool)], [a, a]]),
}


@pytest.mark.parametrize("name", SIMPLE)
@settings(seeded, max_examples=seeded.max_examples // 5)
@given(data=st.data(), pair=tensors())
def test_functions_of_one_tensor(name, data, pair):
    check(data, SIMPLE[name], pair)


@some
@given(data=st.data(), shape=shapes())
def test_broadcast_to(data, shape):
    pair = data.draw(broadcastable(shape).flatmap(tensors))
    check(data, lambda a: np.broadcast_to(a, shape), pair)


@some
@given(data=st.data(), pair=tensors(), other=shapes(0, 2).flatmap(operands))
def test_kron(data, pair, other):
    check(data, np.kron, *data.draw(st.permutations([pair, other])))


@seeded
@given(pair=tensors(dtypes=DTYPES) | with_specials(), flags=st.tuples(*[st.booleans()] * 3))
def test_unique(pair, flags):
    expected = np.unique(pair[1], *flags)
    for found in np.unique(pair[0], *flags), tn.jit(lambda a: np.unique(a, *flags))(pair[0]):
        for ours, theirs in (
            zip(found, expected, strict=True) if any(flags) else [(found, expected)]
        ):
            assert_same(ours, theirs)


def test_nothing_becomes_dense():
    A = tn.from_coords([[0, 5, 7], [3, 5, 999_999]], [1.0, 4.0, np.nan], HUGE, "csr")
    small = tn.eye(2)
    for function, entries in [
        (np.nan_to_num, 3),
        (np.flip, 3),
        (lambda A: np.roll(A, 3), 3),
        (lambda A: np.pad(A, 1000), 3),
        (lambda A: np.pad(A + 1, 1000, constant_values=1), 3),
        (lambda A: np.tile(A, (2, 2)), 12),
        (lambda A: np.repeat(A, 2), 6),
        (lambda A: np.kron(A, small), 6),
        (lambda A: np.kron(np.eye(3), np.nan_to_num(A)), 9),
        (lambda A: np.nanmean(np.stack([A, A]), 0), 3),
        (lambda A: (A - np.nanmean(A)) / np.nan_to_num(A).std(), 3),
        (lambda A: np.exp(A) / np.nansum(np.exp(A)), 3),
        (lambda A: np.block([[A, A]]), 6),
        (lambda A: np.broadcast_to(A, (3, *HUGE)), 9),
        (lambda A: np.broadcast_to(A[[5]], (1000, HUGE[1])), 1000),
        (lambda A: np.diag(A[5]), 1),
        (lambda A: A[A < 2], 1),
    ]:
        assert function(A).nnz == tn.jit(function)(A).nnz == entries
    B = np.nan_to_num(A)
    for function, expected in [
        (lambda B: B.var(), (17 - 25e-12) / 1e12),
        (lambda B: B.var(0).sum(), 17e-6 - 17e-12),
        (lambda B: B.var(1).sum(), 17e-6 - 17e-12),
        (lambda B: np.stack([B, B]).var(0).sum(), 0),
        (lambda B: np.linalg.norm(B + 1, 1), 1e6 + 4),
        (lambda B: np.nanmean(B, 0).sum() + np.nanmax(B) + np.nansum(B), 9 + 5e-6),
        (lambda B: B.trace(), 4),
    ]:
        np.testing.assert_allclose([function(B), tn.jit(function)(B)], expected)
    assert np.unique(B, return_counts=True)[1].tolist() == [10**12 - 2, 1, 1]
    assert np.argwhere(B).tolist() == [[0, 3], [5, 5]]


def test_what_has_an_unknown_size_can_only_be_returned():
    for function in (
        lambda A: A.nonzero()[0] + 1,
        lambda A: np.unique(A).sum(),
        lambda A: A[A > 0].T,
    ):
        with pytest.raises(TypeError, match="can only be returned"):
            tn.jit(function)(tn.eye(3))
