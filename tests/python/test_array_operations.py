"""A Tensor's operations give what NumPy's give, over formats, types, fills and empty shapes."""

import operator
import pickle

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
    sizes,
    tensors,
)

import tenuis as tn

one_of = st.sampled_from
few = settings(seeded, max_examples=max(seeded.max_examples // 8, 1))


@pytest.mark.parametrize(
    "name", ["add", "sub", "mul", "eq", "ne", "lt", "le", "gt", "ge", "and_", "or_", "xor"]
)
@few
@given(data=st.data(), shape=shapes())
def test_operators_broadcast(name, data, shape):
    dtypes = REALS if name in ("lt", "le", "gt", "ge") else DTYPES
    numbers = one_of([0, 1, 3, 2.5, True]).map(lambda number: (number, number))
    other = broadcastable(shape).flatmap(lambda own: operands(own, dtypes)) | numbers
    pairs = [data.draw(tensors(shape, dtypes)), data.draw(other)]
    assert_like_numpy(getattr(operator, name), *data.draw(st.permutations(pairs)))


@pytest.mark.parametrize("name", ["truediv", "floordiv", "mod", "pow"])
@few
@given(data=st.data(), shape=shapes())
def test_division_and_powers(name, data, shape):
    positive = data.draw(operands(shape, ["uint8", "float32", "float64"]))
    assert_like_numpy(
        lambda a, b: getattr(operator, name)(a, abs(b) + 1),
        data.draw(tensors(shape, REALS)),
        positive,
    )


UNARY = [
    operator.neg,
    operator.pos,
    operator.invert,
    abs,
    np.exp,
    np.tanh,
    np.square,
    np.isnan,
    np.logical_not,
    np.real,
    np.imag,
    np.conj,
    np.count_nonzero,
    lambda a: a.conj(),
    lambda a: a.copy(),
    lambda a: np.isclose(a, 1),
    lambda a: a.astype(np.complex128),
    lambda a: np.clip(a.real, 1, 2),
    lambda a: abs(a).astype(np.int16),
]


@pytest.mark.parametrize("operation", UNARY)
@few
@given(pair=tensors())
def test_functions_of_one_tensor(operation, pair):
    assert_like_numpy(operation, pair)


@pytest.mark.parametrize("name", ["sum", "prod", "min", "max", "mean", "any", "all"])
@pytest.mark.filterwarnings("ignore:Mean of empty")
@settings(seeded, max_examples=seeded.max_examples // 3)
@given(data=st.data(), keepdims=st.booleans())
def test_reductions(name, data, keepdims):
    pair = data.draw(tensors(dtypes=REALS if name in ("min", "max", "prod") else DTYPES))
    axes = st.integers(-pair[1].ndim, pair[1].ndim - 1)
    axis = data.draw(st.none() | axes | st.lists(axes, max_size=2).map(tuple))
    assert_like_numpy(lambda a: getattr(np, name)(a, axis=axis, keepdims=keepdims), pair)


@seeded
@given(data=st.data(), inner=sizes, batch=shapes(0, 1))
def test_matmul(data, inner, batch):
    left = data.draw(one_of([(inner,), (*batch, data.draw(sizes), inner)]))
    right = data.draw(one_of([(inner,), (inner, 3), (*batch, inner, data.draw(sizes))]))
    first, second = data.draw(st.permutations([tensors, operands]))
    assert_like_numpy(operator.matmul, data.draw(first(left)), data.draw(second(right)))


@seeded
@given(data=st.data(), shared=shapes(0, 2), left=shapes(0, 1), right=shapes(0, 1))
def test_tensordot(data, shared, left, right):
    pairs = data.draw(tensors(left + shared)), data.draw(operands(shared + right))
    assert_like_numpy(lambda a, b: np.tensordot(a, b, len(shared)), *pairs)


@seeded
@given(data=st.data(), size=st.fixed_dictionaries(dict.fromkeys("ijkl", sizes)))
def test_einsum(data, size):
    inputs = data.draw(st.lists(st.text("ijkl", min_size=1, max_size=3), min_size=1, max_size=3))
    labels = sorted(set("".join(inputs)))
    output = data.draw(st.none() | st.lists(one_of(labels), unique=True).map("".join))
    subscripts = ",".join(inputs) + ("" if output is None else f"->{output}")
    pairs = [data.draw(operands(tuple(map(size.get, own)))) for own in inputs]
    ours, theirs = zip(*pairs, strict=True)
    assert_same(tn.einsum(subscripts, *ours), np.einsum(subscripts, *theirs))


@seeded
@given(data=st.data(), shape=shapes())
def test_where(data, shape):
    choices = broadcastable(shape).flatmap(operands) | one_of([(0, 0), (1.5, 1.5)])
    assert_like_numpy(np.where, data.draw(tensors(shape)), data.draw(choices), data.draw(choices))


@seeded
@given(data=st.data(), pair=tensors())
def test_rearranging(data, pair):
    axes = data.draw(st.permutations(range(pair[1].ndim)))
    shape = data.draw(st.permutations([*pair[1].shape, 1]))
    for operation in (
        lambda a: a.T,
        lambda a: a.transpose(axes),
        lambda a: a.reshape(shape),
        lambda a: a.reshape(-1, 2),
        lambda a: a.squeeze(),
        lambda a: np.expand_dims(a, axes[0]),
        lambda a: np.moveaxis(a, axes[0], -1),
        lambda a: np.swapaxes(a, axes[0], 0),
    ):
        assert_like_numpy(operation, pair)


bounds = st.none() | st.integers(-5, 5)
keys = st.one_of(
    st.builds(slice, bounds, bounds, one_of([None, 1, 2, -1, -3])),
    st.integers(-3, 2),
    one_of([None, ...]),
)
index_arrays = st.lists(st.integers(-2, 1), max_size=5) | one_of(
    [np.array([[0, 1], [1, 1]]), np.array([True, False, True])]
)


@settings(seeded, max_examples=5 * seeded.max_examples)
@given(data=st.data(), pair=tensors(), key=st.lists(keys, max_size=3))
def test_indexing(data, pair, key):
    key = data.draw(st.permutations(key + data.draw(st.lists(index_arrays, max_size=1))))
    assert_like_numpy(lambda a: a[tuple(key)], pair)


@seeded
@given(data=st.data(), shape=shapes(), fill=one_of([0, 1]), axis=st.integers(-2, 2))
def test_joining(data, shape, fill, axis):
    pairs = data.draw(st.lists(tensors(shape, fills=[fill]), min_size=1, max_size=3))
    assert_like_numpy(lambda *parts: np.concatenate(parts, axis), *pairs)
    assert_like_numpy(lambda *parts: np.stack(parts, axis), *pairs)


@seeded
@given(pair=tensors(), seed=st.integers(0, 100), protocol=one_of([2, 5]))
def test_storage_keeps_the_elements(pair, seed, protocol):
    tensor, array = pair
    format = random_format(np.random.default_rng(seed), array.shape)
    listed = tn.from_coords(tensor.coords, tensor.values, tensor.shape, format, tensor.fill)
    loaded = pickle.loads(pickle.dumps(tensor, protocol))
    assert (loaded.format, loaded.fill, loaded.nnz) == (tensor.format, tensor.fill, tensor.nnz)
    for other in (tensor.asformat(format), tensor.prune(), listed, loaded):
        assert_same(other, array)


PROGRAMS = [
    lambda a, b, v: a * (b @ b.T @ b),
    lambda a, b, v: (a + b) @ v,
    lambda a, b, v: (a * v).sum(axis=0) - v,
    lambda a, b, v: np.where(a != 0, a - b.sum(axis=1, keepdims=True), 0),
    lambda a, b, v: ((a - b) ** 2).sum(),
    lambda a, b, v: (a.T @ b)[::2] * 3 + v,
    lambda a, b, v: np.concatenate([a @ v, a.sum(axis=0)]).reshape(1, -1) * 0.5,
    lambda a, b, v: np.einsum("ij,ik,k->j", a, b, v) + (a + v.sum()).mean(axis=0),
]


@pytest.mark.parametrize("program", PROGRAMS)
@pytest.mark.filterwarnings("ignore:Mean of empty")
@few
@given(data=st.data(), shape=shapes(2, 2))
def test_jit(program, data, shape):
    dtypes = ["int32", "int64", "float32", "float64", "complex128"]
    pairs = [data.draw(tensors(shape, dtypes, [0]))]
    pairs += [data.draw(operands(own, dtypes)) for own in (shape, shape[1:])]
    ours, theirs = zip(*pairs, strict=True)
    with np.errstate(all="ignore"):
        assert_same(tn.jit(program)(*ours), program(*theirs))
