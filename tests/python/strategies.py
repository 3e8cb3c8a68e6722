"""Hypothesis strategies for tensors, each with the NumPy array that it stands for."""

import os

import numpy as np
from expressions import random_format
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

import tenuis as tn

seeded = settings(
    max_examples=int(os.environ.get("TENUIS_EXAMPLES", "40")),
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)

INTEGERS = ["bool", "int8", "int32", "int64", "uint8", "uint16"]
REALS = [*INTEGERS, "float32", "float64", "float64"]
DTYPES = [*REALS, "complex64", "complex128"]
sizes = st.sampled_from([2, 3, 4, 6, 1, 0])


def shapes(least=1, most=3):
    return st.lists(sizes, min_size=least, max_size=most).map(tuple)


@st.composite
def arrays(draw, shape, dtypes=DTYPES):
    """Small whole numbers, so that sums are exact in any order."""
    dtype = np.dtype(draw(st.sampled_from(dtypes)))
    rng = np.random.default_rng(draw(st.integers(0, 1000)))
    array = rng.integers(0 if dtype.kind in "bu" else -3, 4, shape)
    if dtype.kind == "c":
        array = array + 1j * rng.integers(-2, 3, shape)
    return np.asarray(array).astype(dtype)


@st.composite
def tensors(draw, shape=None, dtypes=DTYPES, fills=(0, 0, 1, 2)):
    shape = draw(shapes()) if shape is None else shape
    array = draw(arrays(shape, dtypes))
    if not shape:
        return tn.asarray(array), array
    rng = np.random.default_rng(draw(st.integers(0, 1000)))
    fill = array.dtype.type(draw(st.sampled_from(fills)))
    array[rng.random(shape) < draw(st.sampled_from([0.6, 0.2, 1.0]))] = fill
    return tn.asarray(array.copy(), format=random_format(rng, shape), fill=fill), array


def operands(shape, dtypes=DTYPES):
    return tensors(shape, dtypes) | arrays(shape, dtypes).map(lambda array: (array, array))


@st.composite
def broadcastable(draw, shape):
    return tuple(draw(st.sampled_from([size, size, 1])) for size in shape)[
        draw(st.integers(0, len(shape))) :
    ]


def dense(result):
    return result.to_numpy() if isinstance(result, tn.Tensor) else np.asarray(result)


def assert_same(actual, expected):
    actual, expected = dense(actual), np.asarray(expected)
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
    if expected.dtype.kind in "fc":
        precision = 64 * np.finfo(expected.dtype).eps
        np.testing.assert_allclose(actual, expected, rtol=precision, atol=precision)
    else:
        np.testing.assert_array_equal(actual, expected)


def assert_like_numpy(operation, *pairs):
    """What NumPy refuses must be refused too."""
    ours, theirs = zip(*pairs, strict=True)
    try:
        with np.errstate(all="ignore"):
            expected = operation(*theirs)
    except (TypeError, ValueError, IndexError):
        try:
            operation(*ours)
        except (TypeError, ValueError, IndexError):
            return
        raise AssertionError("NumPy refuses this") from None
    assert_same(operation(*ours), expected)
