"""A real cluster of two worker processes on loopback."""

import os
import re
import signal

import dask
import dask.array as da
import numpy as np
import pytest
from distributed import Client, LocalCluster, wait

import tenuis as tn
import tenuis.dask as td

RANDOM = np.random.default_rng(1)
OPERANDS = {
    "A": tn.random((60, 60), density=0.1, seed=1) + tn.eye(60),
    "W": tn.asarray(tn.random((60, 60), density=0.1, seed=2), fill=np.inf),
    "X": tn.random((60, 60, 60), density=0.01, seed=3),
    "Q": RANDOM.random((60, 8)),
    "x": RANDOM.random(60),
}


@pytest.fixture(scope="module")
def client():
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, **options) as cluster, Client(cluster) as client:
        yield client


@pytest.mark.parametrize(
    "text",
    [
        "y[i] = A[i,j] * x[j]",
        "C[i,k] = A[i,j] * Q[j,k]",
        "C[i,j] = A[i,k] * A[k,j]",
        "C[i,j] = A[i,j] * Q[i,k] * Q[j,k]",
        "M[i,r] = X[i,j,k] * Q[j,r] * Q[k,r]",
        "e[j] = min(i: x[i] + W[i,j])",
        "m[i] = max(j: where(stored(A[i,j]), A[i,j], -inf))\n"
        "E[i,j] = where(stored(A[i,j]), exp(A[i,j] - m[i]), 0); P[i,j] = E[i,j] / sum(k: E[i,k])",
        "y[i] = tanh(sum(j: where(i > j, A[i,j], 0) * x[j]) + x[i])",
    ],
)
def test_kernels_equal_the_local_ones(client, text):
    local = {name: operand for name, operand in OPERANDS.items() if re.search(rf"\b{name}\[", text)}
    spread = {name: td.from_tensor(operand, 25) for name, operand in local.items()}
    result, expected = td.evaluate(text, **spread).compute(), tn.evaluate(text, **local)
    assert type(result) is type(expected)
    np.testing.assert_allclose(tn.asarray(result).to_numpy(), tn.asarray(expected).to_numpy())


def test_workers_read_and_write(client, tmp_path):
    with dask.config.set({"array.chunk-size": 2000}):
        td.write(tmp_path / "A.mtx", td.from_tensor(OPERANDS["A"]))
        td.write(tmp_path / "A.bsp.h5", td.read(tmp_path / "A.mtx").T)
    assert np.array_equal(tn.read(tmp_path / "A.bsp.h5"), OPERANDS["A"].T)

    (tmp_path / "bad.mtx").write_text("%%MatrixMarket matrix coordinate real\n2 2 1\n1 3 1\n")
    with pytest.raises(ValueError, match=r"bad\.mtx:3: coordinate '3' in column 2"):
        td.read(tmp_path / "bad.mtx")


def test_a_worker_may_die_in_mid_computation(client, tmp_path):
    def die_once(block, marker=str(tmp_path / "died")):
        try:
            os.mkdir(marker)
        except FileExistsError:
            return block
        os.kill(os.getpid(), signal.SIGKILL)

    A, x = OPERANDS["A"], OPERANDS["x"]
    spread = td.from_tensor(A, 20).persist()
    wait(spread)
    first = td.einsum("ij,j", spread, da.from_array(x, 20))
    second = td.einsum("ij,j", spread, first.map_blocks(die_once, meta=first._meta))
    np.testing.assert_allclose(second.compute(), A @ (A @ x))
    assert (tmp_path / "died").exists()
