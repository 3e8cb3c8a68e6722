"""Tenuis among other libraries, threads and processes."""

import multiprocessing
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import opt_einsum
import pytest
import scipy.sparse as sp
import scipy.sparse.csgraph
import scipy.sparse.linalg
import threadpoolctl

import tenuis as tn

NOISE = sp.random_array((200, 200), density=0.02, rng=1, format="csr")
MATRIX = (NOISE + NOISE.T + 10 * sp.eye_array(200)).tocsr()
B = np.arange(200.0)


@pytest.mark.parametrize("name", ["cg", "gmres", "bicg", "bicgstab", "minres", "qmr", "lsqr"])
def test_scipy_solves_with_a_tensor(name):
    solver = getattr(scipy.sparse.linalg, name)
    np.testing.assert_allclose(solver(tn.asarray(MATRIX), B)[0], solver(MATRIX, B)[0], atol=1e-8)


def test_scipy_takes_what_to_scipy_gives():
    ours = (1 * tn.asarray(MATRIX, copy=True)).to_scipy()
    for use in (
        lambda matrix: scipy.sparse.linalg.spsolve(matrix, B),
        lambda matrix: scipy.sparse.linalg.splu(matrix.T).solve(B),
        lambda matrix: scipy.sparse.csgraph.dijkstra(matrix, indices=0),
        lambda matrix: scipy.sparse.csgraph.connected_components(matrix)[1],
        lambda matrix: (matrix @ matrix + matrix)[3:9].toarray(),
    ):
        np.testing.assert_array_equal(use(ours), use(MATRIX))


def test_opt_einsum_takes_tenuis_as_its_backend():
    A = tn.asarray(MATRIX)
    result = opt_einsum.contract("ij,jk,lk->li", A, A, A, backend="tenuis")
    np.testing.assert_allclose(result.to_numpy(), (MATRIX @ MATRIX @ MATRIX.T).T.toarray())


def test_threadpoolctl_limits_the_threads():
    tn.set_num_threads(0)
    for limit in (1, 3):
        with threadpoolctl.threadpool_limits(limit, user_api="openmp"):
            assert tn._core.get_num_threads() == limit


def test_setting_our_threads_leaves_other_libraries_alone():
    before, environment = threadpoolctl.threadpool_info(), dict(os.environ)
    tn.set_num_threads(5)
    try:
        square_sum(1)
        assert tn._core.get_num_threads() == 5
        assert (threadpoolctl.threadpool_info(), dict(os.environ)) == (before, environment)
    finally:
        tn.set_num_threads(0)


def square_sum(seed):
    A = tn.random((3_000, 3_000), density=0.005, seed=seed)
    return (A @ A).values.sum()


def test_a_forked_child_computes_after_its_parent_used_threads():
    expected = square_sum(1)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(square_sum, [1]).get(timeout=120) == expected


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("y[i] = {} * A[i,j] * A[i,j]", lambda A: (A * A).sum(axis=1)),
        ("y[j] = {} * A[i,j] * A[i,k]", lambda A: A.T @ A.sum(axis=1)),
        ("C[i,j] = {} * A[i,k] * A[k,j]", lambda A: (A @ A).sorted_indices().data),
        ("t = {} * A[i,j] * A[j,k] * A[i,k]", lambda A: ((A @ A) * A).sum()),
    ],
)
@pytest.mark.usefixtures("no_kernel_cache")
def test_eight_threads_compile_and_call_at_once_and_repeat_their_bits(expression, expected):
    A = tn.random((10_000, 10_000), density=0.001, seed=1)

    def work(number):
        result = tn.evaluate(expression.format(number % 8 + 2), A=A)
        return result.values if isinstance(result, tn.Tensor) else result

    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(work, range(24)))
    right = expected(A.to_scipy())
    for number, result in enumerate(results):
        np.testing.assert_allclose(result, (number % 8 + 2) * right)
        assert result.tobytes() == results[number % 8].tobytes()


def test_a_kernel_releases_the_gil():
    """Python never switches threads here, so the other runs only if a kernel lets it."""
    A, go, has_run = tn.asarray(MATRIX), threading.Event(), []
    kernel = tn.compile("C[i,j] = A[i,k] * A[k,l] * A[l,j]")
    other = threading.Thread(target=lambda: has_run.append(go.wait()))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        other.start()
        go.set()
        assert any(kernel(A=A) is not None and has_run for _ in range(10_000))
    finally:
        sys.setswitchinterval(interval)
        other.join()


def test_importing_loads_neither_scipy_nor_hdf5():
    check = "import sys, tenuis; maps = open('/proc/self/maps').read()\n"
    check += "print('scipy' in sys.modules, 'hdf5' in maps)"
    assert subprocess.check_output([sys.executable, "-c", check], text=True) == "False False\n"


def test_the_package_brings_the_command():
    command = [sys.executable, "-m", "tenuis", "eval", "s = 2 * a", "a=21"]
    assert subprocess.check_output(command, text=True) == "42\n"
