"""The main kernels on real matrices and tensors, against SciPy and NumPy."""

import gzip
from pathlib import Path

import numpy as np
import pytest
import scipy.io
import scipy.sparse as sp

DATA = Path(__file__).resolve().parents[3] / "shared" / "data" / "matrices"
MATRICES = sorted([*DATA.glob("*.mtx.gz"), *DATA.glob("rn50*.tns.gz")])
TENSORS = sorted(DATA.glob("splatt*.tns.gz"))
DEPTH = 5


def read_frostt(path):
    with gzip.open(path, "rt") as file:
        rows = [line.split() for line in file if line.strip() and not line.startswith("#")]
    is_extended = len(rows[0]) == 2 and len(rows[2]) != 2
    table = np.array(rows[2:] if is_extended else rows, float)
    points = table[:, :-1].astype(np.int64) - 1
    shape = tuple(map(int, rows[1])) if is_extended else tuple(points.max(0) + 1)
    return shape, points, table[:, -1]


def read_matrix(path, folder):
    if ".tns" in path.name:
        shape, points, values = read_frostt(path)
        return sp.csr_array((values, tuple(points.T)), shape)
    # SciPy insists on the banner's second percent sign.
    (folder / "tidy.mtx").write_bytes(b"%%" + gzip.decompress(path.read_bytes()).lstrip(b"%"))
    return sp.csr_array(scipy.io.mmread(folder / "tidy.mtx", spmatrix=False), dtype=float)


def dense_operand(cli, name, *shape):
    array = np.random.default_rng(list(name.encode())).integers(-64, 64, shape) / 8
    scipy.io.mmwrite(cli.folder / f"{name}.mtx", array.reshape(shape[0], -1))
    return array


def check(cli, expression, sources, expected, magnitude):
    """`magnitude` is the same computation on absolute values, which bounds the rounding."""
    for threads in (1, 2):
        cli("eval", expression, *sources, "--dtype=f64", f"--threads={threads}", "-o", "out.mtx")
        result = scipy.io.mmread(cli.folder / "out.mtx", spmatrix=False)
        assert sp.issparse(result) == sp.issparse(expected), expression
        error = abs(result.reshape(np.shape(expected)) - expected) - 1e-12 * magnitude
        assert error.max() <= 0, (expression, threads)


def test_the_files_are_there():
    assert MATRICES
    assert TENSORS


@pytest.mark.parametrize("path", MATRICES, ids=lambda path: path.name)
def test_matrix_kernels(cli, path):
    a = read_matrix(path, cli.folder)
    (m, n), size, source = a.shape, abs(a), f"A={path}"
    x, z = dense_operand(cli, "x", n), dense_operand(cli, "z", m)
    b = dense_operand(cli, "B", n, DEPTH)
    q, k = dense_operand(cli, "Q", m, DEPTH), dense_operand(cli, "K", DEPTH, n)

    def sampled(s, q, k):
        s = s.tocoo()
        return sp.csr_array((s.data * (q[s.row] * k.T[s.col]).sum(1), s.coords), s.shape)

    check(cli, "y[i] = A[i,j] * x[j]", [source, "x=x.mtx"], a @ x, size @ abs(x))
    check(cli, "y[j] = A[i,j] * z[i]", [source, "z=z.mtx"], a.T @ z, size.T @ abs(z))
    check(cli, "C[i,k] = A[i,j] * B[j,k]", [source, "B=B.mtx"], a @ b, size @ abs(b))
    check(
        cli,
        "C[i,j] = A[i,j] * Q[i,k] * K[k,j]",
        [source, "Q=Q.mtx", "K=K.mtx"],
        sampled(a, q, k),
        sampled(size, abs(q), abs(k)),
    )
    check(cli, "C[i,j] = A[i,k] * A[j,k]", [source], a @ a.T, size @ size.T)
    if m != n:
        return
    check(cli, "C[i,j] = A[i,j] + A[j,i]", [source], a + a.T, size + size.T)
    check(cli, "C[i,j] = A[i,j] * A[j,i]", [source], a * a.T, size * size.T)
    triangles, bound = (a @ a * a).sum(), (size @ size * size).sum()
    check(cli, "t = A[i,j] * A[j,k] * A[i,k]", [source], np.array(triangles), bound)


@pytest.mark.parametrize("path", TENSORS, ids=lambda path: path.name)
def test_mttkrp(cli, path):
    shape, points, values = read_frostt(path)
    terms, factors, sources = values[:, None], [], [f"X={path}"]
    for mode, index in enumerate("jkl"[: len(shape) - 1], 1):
        terms = terms * dense_operand(cli, f"F{mode}", shape[mode], DEPTH)[points[:, mode]]
        factors.append(f"F{mode}[{index},r]")
        sources.append(f"F{mode}=F{mode}.mtx")
    expected, magnitude = np.zeros((2, shape[0], DEPTH))
    np.add.at(expected, points[:, 0], terms)
    np.add.at(magnitude, points[:, 0], abs(terms))
    expression = f"M[i,r] = X[{','.join('ijkl'[: len(shape)])}] * {' * '.join(factors)}"
    check(cli, expression, sources, expected, magnitude)
