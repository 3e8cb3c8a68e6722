"""`+=` and `-=` change the elements that their left side reaches, as `np.add.at` does."""

import os

import dask
import numpy as np
import pytest
from expressions import random_format
from strategies import dense

import tenuis as tn
import tenuis.dask as td

P = np.array([[1.0, 2, 0], [0, 0, 3], [4, 0, 0]])
SIZES = {"i": 4, "j": 2}
# The left side, the shape that it updates, and the indices of the right side.
UPDATES = [
    ("i,i", (4, 4), "i"),
    ("i,i", (4, 4), ""),
    ("i,j", (4, 2), "ji"),
    ("1,i", (2, 4), "i"),
    ("i,3", (4, 6), "i"),
    ("1,2", (2, 4), ""),
    ("i,i+2", (4, 6), "i"),
    ("3-i,i", (4, 4), "i"),
    ("2*i+1,j", (10, 2), "ij"),
    ("i+j,j", (6, 2), "ij"),
    ("i,i+j", (4, 6), "ij"),
    ("i+j", (6,), "ij"),
    ("2*i", (8,), "i"),
    ("3", (4,), ""),
    ("i,j,i", (4, 2, 4), "ij"),
    ("0,j,i+1", (2, 2, 6), "ij"),
]
CASES = int(os.environ.get("TENUIS_CASES", "16"))


def random_operand(rng, shape):
    """An array, and perhaps the same as a tensor of any format and fill."""
    dtype = rng.choice(["float64", "float64", "float32", "int16", "complex128"])
    fill = rng.choice([0, 0, 1, 3])
    array = np.where(rng.random(shape) < 0.5, rng.integers(-9, 9, shape), fill).astype(dtype)
    if not shape or rng.random() < 0.25:
        return array, array
    return array, tn.asarray(array, random_format(rng, shape), fill)


def random_update(seed):
    rng = np.random.default_rng(seed)
    left, shape, indices = UPDATES[seed % len(UPDATES)]
    sign, ufunc = [("+", np.add), ("-", np.subtract)][rng.integers(2)]
    old, A = random_operand(rng, shape)
    terms, x = random_operand(rng, tuple(SIZES[index] for index in indices))
    element = f"x[{','.join(indices)}]" if indices else "x"

    used = [index for index in SIZES if index in left]
    grid = dict(zip(used, np.indices([SIZES[index] for index in used]), strict=True))
    expected = old.astype(np.result_type(old, terms))
    ufunc.at(expected, eval(left, grid), 2 * terms[*map(grid.get, indices)])
    return f"A[{left}] {sign}= 2 * {element}", {"A": A, "x": x}, expected


@pytest.mark.parametrize("seed", range(CASES))
def test_an_update_agrees_with_numpy(seed):
    text, operands, expected = random_update(seed)
    result = tn.evaluate(text, **operands)
    np.testing.assert_array_equal(dense(result), expected, f"{text} {operands}", strict=True)


@pytest.mark.parametrize("seed", range(CASES, CASES + CASES // 2))
def test_an_update_of_blocks_agrees_with_numpy(seed):
    text, operands, expected = random_update(seed)
    spread = {name: td.from_tensor(x, 2) if np.ndim(x) else x for name, x in operands.items()}
    with dask.config.set(scheduler="synchronous"):
        result = td.evaluate(text, **spread).compute()
    np.testing.assert_array_equal(dense(result), expected, f"{text} {operands}", strict=True)


@pytest.mark.parametrize("evaluate", [tn.evaluate, lambda *a, **k: td.evaluate(*a, **k).compute()])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("P[i,j] -= P[j,i]", P - P.T),
        ("P[i,i] -= P[i,j] - 1", P - np.diag(P.sum(axis=1) - 1)),
        ("P[0,j] += P[i,j] * j; y[i] = P[i,k]", [1 + 2 + 2 + 6, 3, 4]),
    ],
)
def test_the_right_side_sees_the_old_elements(evaluate, text, expected):
    np.testing.assert_array_equal(dense(evaluate(text, P=tn.asarray(P, "csr"))), expected)


@pytest.mark.parametrize("format", ["csr", "csc", "coo", "dcsc"])
def test_a_sparse_operand_keeps_its_format_and_gains_only_what_is_reached(format):
    d = tn.from_coords([[1]], [5.0], (3,))
    result = tn.evaluate("P[i,i] += d[i]", P=tn.asarray(P, format), d=d)
    assert (result.format, result.nnz, result[1, 1]) == (format, 5, 5)


def test_an_update_takes_time_for_the_entries_only():
    size = 10**12
    A = tn.from_coords([[0, 5], [size - 1, 5]], [1.0, 2.0], (size, size))
    d = tn.from_coords([[5, 7]], [10.0, 20.0], (size,))
    result = tn.evaluate("A[i,i] += d[i]", A=A, d=d)
    assert (result.coords.tolist(), result.values.tolist()) == (
        [[0, 5, 7], [size - 1, 5, 7]],
        [1, 12, 20],
    )


def test_a_large_update_may_be_written_over_its_operand():
    size, rng = 200_000, np.random.default_rng(1)
    A, d = tn.random((size, size), 2e-5, seed=1) + tn.eye(size), rng.random(size)
    expected = A.to_scipy(copy=True)
    expected.setdiag(expected.diagonal() - d)
    tn.evaluate("A[i,i] -= d[i]", A=A, d=d, out=A)
    assert (A.to_scipy() != expected).nnz == 0


def test_other_elements_keep_their_bits_and_their_type():
    old = np.array([[1, -0.0], [np.nan, 2]], np.float32)
    result = tn.evaluate("A[i,i] += 0.5", A=old)
    assert result.tobytes() == np.array([[1.5, -0.0], [np.nan, 2.5]], np.float32).tobytes()


def test_the_command_updates(cli):
    cli("eval", "P[i,i] += d[i]", cli.save("P", P), "d=ones", "-o", "R.tns")
    np.testing.assert_array_equal(cli.load_dense("R.tns"), P + np.eye(3))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("P[i,i+1] += 1", "reaches 3, but that dimension of 'P' has size 3"),
        ("R[0,j] = P[j,j]", r"must be a plain index, unless .* \+="),
    ],
)
def test_a_bad_left_side_is_explained(text, words):
    with pytest.raises(ValueError, match=words):
        tn.evaluate(text, P=P)
