"""Masks and assignment follow NumPy, and keep a tensor sparse."""

import numpy as np
import pytest
import scipy.sparse
from expressions import random_format
from hypothesis import given, settings
from hypothesis import strategies as st
from strategies import REALS, assert_same, broadcastable, operands, seeded, tensors

import tenuis as tn

many = settings(seeded, max_examples=seeded.max_examples * 3)
HUGE = (10**6, 10**6)


@st.composite
def keys(draw, shape):
    """Our key and NumPy's. They differ where a mask is sparse."""
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    ours, theirs, axis = [], [], 0
    listed = [(3,), (3, 1), (1, 3), (1,), (12, 1), (1, 12)]
    while axis < len(shape) and rng.random() < 0.9:
        size, kind = shape[axis], rng.choice(["int", "slice", "array", "array", "mask", "new"])
        key = own = None
        if kind == "mask":
            key = own = rng.random(shape[axis : axis + rng.integers(1, 4)]) < 0.5
            if rng.random() < 0.7:
                own = tn.asarray(key, random_format(rng, key.shape), rng.random() < 0.5)
        elif kind == "slice" or (size == 0 and kind != "new"):
            ends = (rng.choice([None, None, 1, -2]) for _ in range(2))
            key = own = slice(*ends, rng.choice([None, None, 2, -1]))
        elif kind != "new":
            key = own = rng.integers(
                -size, size, listed[rng.integers(6)] if kind == "array" else ()
            )
        ours.append(own)
        theirs.append(key)
        axis += key.ndim if kind == "mask" else kind != "new"
    return tuple(ours), tuple(theirs)


def large_tensors():
    sizes = st.lists(st.sampled_from([10, 12, 2, 70, 1, 0]), min_size=1, max_size=3)
    return sizes.flatmap(lambda shape: tensors(tuple(shape), ["float64", "int32", "bool"]))


@many
@given(data=st.data(), pair=large_tensors(), is_jitted=st.booleans())
def test_indexing(data, pair, is_jitted):
    ours, theirs = data.draw(keys(pair[1].shape))
    take = tn.jit(lambda a: a[ours]) if is_jitted else lambda a: a[ours]
    try:
        expected = pair[1][theirs]
    except IndexError:
        with pytest.raises(IndexError):
            take(pair[0])
    else:
        assert_same(take(pair[0]), expected)


def assigned(a, key, value):
    a = a.copy()
    a[key] = value
    return a


@many
@given(data=st.data(), pair=large_tensors(), is_jitted=st.booleans())
def test_assignment(data, pair, is_jitted):
    tensor, array = pair
    ours, theirs = data.draw(keys(array.shape))
    try:
        shape = array[theirs].shape
    except IndexError:
        with pytest.raises(IndexError):
            tensor[ours] = 1
        return
    numbers = st.sampled_from([0, 1, 2.0]).map(lambda number: (number, number))
    values = broadcastable(shape).flatmap(lambda own: operands(own, REALS)) | numbers
    value, dense_value = data.draw(values)
    expected = assigned(array, theirs, dense_value)
    if is_jitted:
        assert_same(tn.jit(lambda a, v: assigned(a, ours, v))(tensor, value), expected)
        assert_same(tensor, array)
    else:
        format = tensor.format
        tensor[ours] = value
        assert_same(tensor, expected)
        assert tensor.format == format


def test_stored_entries_are_written_in_place_and_absent_ones_get_new_arrays():
    source = scipy.sparse.csr_array(np.eye(3))
    A = tn.asarray(source)
    view = A.T
    A[1, 1] = 5
    A[2] = 0
    A[0, 1] = 0
    assert source.diagonal().tolist() == view.diagonal().tolist() == [1, 5, 0]
    assert A.nnz == 3
    A[[0, 0], [0, 2]] = [7, 8]
    assert A.toarray().tolist() == [[7, 0, 8], [0, 5, 0], [0, 0, 0]]
    assert source.toarray().tolist() == view.toarray().tolist() == np.diag([1, 5, 0]).tolist()


def test_a_value_may_be_the_tensor_itself():
    array = np.arange(400.0).reshape(20, 20) % 7
    A = tn.asarray(array, "csr")
    A[::-1] = A
    A[:, :] = A.T
    A[3] += 1
    expected = array[::-1].T.copy()
    expected[3] += 1
    assert_same(A, expected)


def test_nothing_becomes_dense():
    A = tn.from_coords([[0, 5, 7], [3, 5, 9]], [1.0, 4.0, 6.0], HUGE, "csr")
    A[A < 2] = 0
    A[np.arange(7, 10**6), :] = 0
    A[np.ix_(np.arange(10**5, 10**6), np.arange(10**5))] = 0
    assert (A.nnz, A.sum()) == (3, 4)
    A[:, 10**5 :] = A[:, : 9 * 10**5]
    assert A[A > 0].tolist() == [4, 4]
    assert A[:, A[5] > 0].shape == (10**6, 2)
    A[A == 0] = np.nan
    assert np.isnan(A.fill)
    assert np.nansum(A) == 8
    A[:] = 3
    assert (A.nnz, A.fill) == (0, 3)


def test_a_refused_assignment_changes_nothing():
    A = tn.eye(20, dtype=np.int8)
    for key, value, error in [
        (([0, 20], [0, 0]), 3, IndexError),
        (np.s_[:], np.ones(3), ValueError),
        ((0, 0), 300, OverflowError),
        ((0, 0), "one", TypeError),
    ]:
        with pytest.raises(error):
            A[key] = value
    assert_same(A, np.eye(20, dtype=np.int8))
    source = scipy.sparse.csr_array(np.eye(3))
    source.data.flags.writeable = False
    with pytest.raises(ValueError, match="read-only"):
        tn.asarray(source)[0, 0] = 2


def test_under_jit_only_a_copy_can_be_assigned_to():
    outside = tn.eye(3)
    for target in lambda A: A, lambda A: A.T, lambda A: outside:
        with pytest.raises(TypeError, match="copy"):
            tn.jit(lambda A, x, target=target: target(A).__setitem__((0, 0), x))(tn.eye(3), 2.0)
