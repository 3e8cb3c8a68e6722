"""NumPy's rules for `dtype`, `casting`, `out` and integers at the ends of their ranges."""

import operator

import numpy as np
import pytest
import scipy.special
from strategies import assert_like_numpy, dense

import tenuis as tn

REAL = np.array([[2.5, 0, -1.5], [0, 100.25, 0]])
SMALL = np.array([[100, 0, 100], [0, -7, 3]], np.int8)
HALVES = np.full((1, 200), 1000, np.float16)
SIGNED = np.array([[2**53 + 1, -1, 0, 2**63 - 1, -(2**63), 5]])
UNSIGNED = np.array([[2**53, 2**64 - 1, 3, 2**63, 0, 5]], np.uint64)


def pair(array):
    return tn.asarray(array, "csr"), array


@pytest.mark.parametrize(
    ("operation", "array"),
    [
        (lambda a: np.greater(a, 2, dtype=bool), REAL),
        (lambda a: np.isnan(a * np.nan + 1, dtype=bool), REAL + 1),
        (lambda a: np.abs(a, dtype=float), REAL * (3 + 4j)),
        (lambda a: np.add(a, 100, dtype=np.int16), SMALL),
        (lambda a: np.add(a, 1, dtype=int), REAL),
        (lambda a: np.add(a, 1.5, dtype=int, casting="unsafe"), REAL),
        (lambda a: np.add(a, a, dtype=np.float32, casting="safe"), REAL),
        (lambda a: np.add(a, a, signature="dd->d"), SMALL),
        (lambda a: np.matmul(a, a.T, dtype=np.int32), SMALL),
        (lambda a: np.matmul(a, a.T, dtype=np.int32), REAL),
        (lambda a: np.einsum("ij->i", a, dtype=int), REAL),
        (lambda a: np.einsum("ij->i", a, dtype=int, casting="unsafe"), REAL),
        (lambda a: np.maximum.reduce(a, dtype=np.float32), SMALL),
    ],
)
def test_dtype_chooses_the_loop_that_numpy_does(operation, array):
    assert_like_numpy(operation, pair(array))


@pytest.mark.parametrize(
    ("operation", "array"),
    [
        (lambda a: a.sum(1, out=np.zeros(1)), HALVES),
        (lambda a: np.add.reduce(a, 1, out=np.zeros(1)), HALVES),
        (lambda a: a.prod(1, out=np.zeros(1)), HALVES[:, :3]),
        (lambda a: a.sum(1, out=np.zeros(1)), np.full((1, 3), 2**62)),
        (lambda a: a.mean(1, out=np.zeros(1)), np.full((1, 2), 3e38, np.float32)),
        (lambda a: a.sum(1, out=np.zeros(2, int)), REAL),
        (lambda a: a.sum(0, out=np.zeros((2, 3))), REAL),
        (lambda a: np.einsum("ij->i", a, out=np.zeros(2, int)), SMALL),
        (lambda a: np.negative(a, out=np.zeros((2, 3), int)), REAL),
        (lambda a: np.negative(a, out=np.zeros((2, 3), int), casting="unsafe"), REAL),
        (lambda a: np.negative(a, out=np.zeros((2, 2, 3))), REAL),
        (lambda a: np.negative(a, out=np.zeros(3)), REAL[:1]),
    ],
)
def test_out_is_filled_as_numpy_fills_it(operation, array):
    assert_like_numpy(operation, pair(array))


@pytest.mark.parametrize("name", ["eq", "ne", "lt", "le", "gt", "ge"])
def test_signed_and_unsigned_integers_compare_exactly(name):
    compare = getattr(operator, name)
    assert_like_numpy(compare, pair(SIGNED), pair(UNSIGNED))
    assert_like_numpy(compare, pair(UNSIGNED), (SIGNED, SIGNED))


@pytest.mark.parametrize("number", [-1, -3, 2**63, 2**64, -(2**63) - 1])
@pytest.mark.parametrize("array", [SIGNED, UNSIGNED])
def test_a_number_out_of_range_compares_exactly(array, number):
    assert_like_numpy(lambda a: a >= number, pair(array))
    assert_like_numpy(lambda a: a == number, pair(array))


def test_the_notation_compares_exactly_too():
    narrow = SIGNED.astype(np.int8)
    result = tn.evaluate("r[i,j] = (a[i,j] < b[i,j]) & (b[i,j] > -1)", a=narrow, b=UNSIGNED)
    np.testing.assert_array_equal(result, narrow < UNSIGNED)


@pytest.mark.parametrize("operation", [operator.add, lambda a, n: np.where(a, a, n)])
def test_a_huge_number_does_not_make_integers_real(operation):
    with pytest.raises(TypeError, match="int64 does not hold"):
        operation(tn.asarray(SIGNED, "csr"), 2**70)


BASES, EXPONENTS = np.array([[2, 3], [0, 4]]), np.array([-1, 2])


@pytest.mark.parametrize(
    "operation",
    [
        lambda T: T**EXPONENTS,
        lambda T: T**-3,
        lambda T: 2**-T,
        lambda T: 2 ** (T - 1),
        lambda T: tn.jit(lambda a, b: (a**b).sum())(T, EXPONENTS),
        lambda T: tn.evaluate("s = T[i,j] * 2 ** (i - j)", T=T),
        lambda T: tn.evaluate("T[i,i] += 2 ** e[i]", T=T, e=EXPONENTS),
    ],
)
def test_a_negative_power_of_an_integer_is_an_error(operation):
    with pytest.raises(ValueError, match=r"expression:.* an integer to a negative power"):
        operation(tn.asarray(BASES, "csr"))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("R[i,j] = T[i,j] ** abs(e[j])", BASES ** abs(EXPONENTS)),
        ("R[i,j] = where(e[j] >= 0, T[i,j] ** e[j], 0)", [[0, 9], [0, 16]]),
        ("R[i,j] = T[i,j] * e[j] ** (j - i)", [[2, 6], [0, 4]]),
    ],
)
def test_a_negative_power_that_is_not_used_is_no_error(text, expected):
    result = tn.evaluate(text, T=tn.asarray(BASES, "csr"), e=EXPONENTS)
    np.testing.assert_array_equal(dense(result), expected)


def test_exponents_are_checked_in_time_for_the_entries():
    T = tn.from_coords([[5], [7]], [3], (10**12, 10**12))
    assert (2**T).values.tolist() == [8]
    assert tn.evaluate("s = sum(i,j: T[i,j] ** p)", T=T, p=3) == 27


@pytest.mark.parametrize("decimals", [-5, -1, 0, 2, 25])
@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.int32])
def test_round_gives_numpys_bits(dtype, decimals):
    array = np.array([[123456, 0, -2.675, 25, 987654.321]]).astype(dtype)
    result = np.round(tn.asarray(array, "csr"), decimals)
    np.testing.assert_array_equal(dense(result), np.round(array, decimals), strict=True)


@pytest.mark.parametrize(
    ("operation", "array"),
    [
        (lambda a: np.clip(a, -300, 300), SMALL),
        (lambda a: np.take(a, [True, False, True], axis=1), SMALL),
        (np.round, SMALL > 0),
        (np.zeros_like, REAL),
        (lambda a: np.ones_like(a, np.float32, shape=(4,)), REAL),
        (lambda a: np.full_like(a, 2.5), SMALL),
        (scipy.special.erf, REAL),
        (scipy.special.expit, REAL),
    ],
)
def test_other_functions_take_numpys_arguments(operation, array):
    assert_like_numpy(operation, pair(array))


def test_a_ufunc_is_not_known_by_its_name():
    class Stranger:
        """Dispatches as numba's ufuncs do."""

        __name__, nin = "square", 1
        resolve_dtypes = np.square.resolve_dtypes

    T = tn.asarray(REAL, "csr")
    assert T.__array_ufunc__(Stranger(), "__call__", T) is NotImplemented
