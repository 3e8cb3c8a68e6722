"""`optimize`, and the diagonal format that it may choose."""

import pickle
import subprocess

import numpy as np
import pytest
import scipy.sparse as sp
from conftest import BUILD, tool_environment

import tenuis as tn


def with_random_values(matrix):
    matrix = sp.csr_array(matrix)
    matrix.data = np.random.default_rng(0).random(matrix.nnz) + 0.5
    return matrix


def band(n, offsets, columns=None):
    return with_random_values(
        sp.diags_array([1.0] * len(offsets), offsets=offsets, shape=(n, columns or n))
    )


def scattered(rows, columns, entries):
    return with_random_values(
        sp.random_array((rows, columns), density=entries / rows / columns, rng=1)
    )


MATRICES = {
    "dia, posWidth = 32, crdWidth = 16": lambda: band(70_000, [-300, -1, 0, 1, 300]),
    "dia, posWidth = 32, crdWidth = 32": lambda: band(70_000, [-40_000, -1, 0, 1, 40_000]),
    "bsr(3,3), posWidth = 32, crdWidth = 16": lambda: with_random_values(
        sp.kron(scattered(200, 200, 1000), np.ones((3, 3)), "csr")
    ),
    "csr, posWidth = 32, crdWidth = 16": lambda: scattered(500, 500, 3000),
    "csr, posWidth = 32, crdWidth = 32": lambda: scattered(70_000, 70_000, 200_000),
    "csc, posWidth = 32, crdWidth = 16": lambda: scattered(100, 140_000, 500_000),
    "dcsr, posWidth = 32, crdWidth = 32": lambda: scattered(100_000, 100, 50),
}


@pytest.mark.parametrize("format", MATRICES)
def test_the_format_follows_the_entries(format):
    S = MATRICES[format]()
    A = tn.optimize(S)
    assert A.asformat(format) is A
    assert A.nnz == S.nnz
    assert (A.to_scipy() != S).nnz == 0
    assert not np.shares_memory(A.values, S.data)
    x, y = np.arange(S.shape[1]) % 7.0, np.arange(S.shape[0]) % 5.0
    np.testing.assert_allclose(A @ x, S @ x)
    np.testing.assert_allclose(y @ A, y @ S)
    assert ((2 * A + A).to_scipy() != 3 * S).nnz == 0


@pytest.mark.parametrize("shape", [(0, 0), (3, 0), (5,), (2, 3, 4)])
def test_other_tensors_stay_as_they_are(shape):
    A = tn.asarray(np.arange(np.prod(shape), dtype=float).reshape(shape), "coo", fill=2)
    best = tn.optimize(A)
    assert best.fill == 2
    np.testing.assert_array_equal(best.to_numpy(), A.to_numpy())


@pytest.mark.parametrize("make", [lambda: band(40, [-3, 0, 7], 55), lambda: scattered(30, 20, 100)])
def test_a_diagonal_matrix_is_an_ordinary_tensor(make, tmp_path):
    S = make()
    A, M = tn.asarray(S, "dia"), S.toarray()
    tn.write(tmp_path / "A.bsp.h5", A)
    for copy in pickle.loads(pickle.dumps(A)), tn.read(tmp_path / "A.bsp.h5"), A.copy(), A * 1:
        assert copy.format == "dia"
        np.testing.assert_array_equal(copy.to_numpy(), M)
    for operation in [
        lambda x: x.T,
        lambda x: x[5:20:2, 1:],
        lambda x: x[3],
        lambda x: x[:, 4],
        lambda x: x @ x.T,
        lambda x: x[:10, :10] + x[:10, :10].T,
        lambda x: x.reshape(10, -1),
        np.tril,
    ]:
        np.testing.assert_allclose(operation(A).to_numpy(), operation(M))
    np.testing.assert_array_equal(A.coords, np.stack(S.tocoo().coords))


def test_rows_share_their_diagonals():
    S = band(10_000, list(range(-5, 6)))
    assert tn.asarray(S, "dia").nbytes < S.data.nbytes + 8 * 10_000 + 500


def test_a_distance_must_fit_its_width():
    with pytest.raises(ValueError, match="diagonal 200 does not fit in 8 bits"):
        tn.asarray(band(300, [0, 200]), "dia, crdWidth = 8")


@pytest.mark.parametrize(
    ("array", "place", "value", "cause"),
    [
        (0, 1, 99, "positions of row 0"),
        (0, 2, 99, "positions of row 0"),
        (1, 0, 2**32 - 1, "out of range"),
    ],
)
def test_damaged_arrays_are_refused(array, place, value, cause):
    make, (arrays, *rest) = tn.asarray(band(6, [0, 1]), "dia").__reduce__()
    arrays = [x.copy() for x in arrays]
    arrays[array][place] = value
    with pytest.raises(ValueError, match=cause):
        make(arrays, *rest)


def test_the_command_chooses_a_format(tmp_path):
    S = band(100, [-1, 0, 1])
    tn.write(tmp_path / "A.mtx", S)
    command = [BUILD / "bin/tenuis", "convert", "A.mtx", "A.bsp.h5", "-f", "auto"]
    subprocess.run(command, check=True, cwd=tmp_path, env=tool_environment())
    A = tn.read(tmp_path / "A.bsp.h5")
    assert A.format == "dia"
    assert (A.to_scipy() != S).nnz == 0
