"""Whole programs, and expressions that a careless plan makes many times slower than need be."""

import contextlib
import itertools
import os
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp

import tenuis as tn
from bench.everyday.job import Job
from bench.everyday.operands import Case, like, operands_of
from bench.tensor import Array, Matrix

_program = partial(Job, types=["f64"], tolerance=1e-5)
_cliff = partial(Job, sizes=["large"], types=["f64"])


def _propagate(A: Any, X: Array) -> Array:
    """Each round wakes the threads of BLAS, and then ours."""
    for _ in range(10):
        X = A @ (X @ np.linalg.inv(np.linalg.cholesky(X.T @ X)).T)
    return X


def _products_on(threads: int, A: Any, x: Array) -> Any:
    tn.set_num_threads(threads)
    try:
        return [A @ x for _ in range(50)][-1]
    finally:
        tn.set_num_threads(0)


@contextlib.contextmanager
def _busy_process() -> Iterator[None]:
    code = f"import os\nwhile os.getppid() == {os.getpid()}: sum(range(10**6))"
    with subprocess.Popen([sys.executable, "-c", code]) as process:
        try:
            yield
        finally:
            process.kill()


_TWENTY_SIZES = """
import numpy as np, scipy.sparse as sp, scipy.sparse.linalg
{}
for n in np.geomspace(20, 2000, 20).astype(int):
    A = sp.diags_array([-1.0, 2.0, -1.0], offsets=[-1, 0, 1], shape=(n, n), format="csr")
    print(scipy.sparse.linalg.cg(convert(A), np.ones(n), rtol=1e-10)[0].sum())
"""


def _twenty_sizes(preamble: str) -> Array:
    """In a new process with no kernel on disk, so both sides' times include starting Python."""
    with tempfile.TemporaryDirectory() as empty:
        command = [sys.executable, "-c", _TWENTY_SIZES.format(preamble)]
        output = subprocess.check_output(command, env=os.environ | {"TENUIS_CACHE_DIR": empty})
    return np.array(output.split(), float)


_PROGRAMS = [
    _program("linalg.cg(K, b, rtol=1e-10)"),
    _program("linalg.bicgstab(K, b, rtol=1e-10)"),
    _program("linalg.gmres(K, b, rtol=1e-10)"),
    _program("linalg.lsqr(K, b, damp=50, atol=1e-10, btol=1e-10)[0]"),
    _program("linalg.eigsh(K, 3, v0=b, tol=1e-8)[0]"),
    _program("linalg.svds(K, 3, v0=b, tol=1e-4)[1]"),
    _program(
        "propagate(A, X)",
        label="A @ X, alternating with BLAS",
        names={"propagate": _propagate},
    ),
    _program(
        "products_on(2, K, b)",
        "products_on(1, tn.asarray(K), b)",
        label="K @ b beside a busy process, two threads against one",
        names={"products_on": _products_on},
        setting=_busy_process,
        sizes=["large"],
    ),
    _program(
        "twenty_sizes('from tenuis import asarray as convert')",
        "twenty_sizes('convert = sp.csr_array')",
        label="a script that solves twenty systems of different sizes",
        names={"twenty_sizes": _twenty_sizes},
        sizes=["large"],
    ),
]

_FORMATS: dict[str, Callable[[Matrix], Matrix]] = {
    "csr": sp.csr_array,
    "csc": sp.csc_array,
    "dcsr": sp.csr_array,
    "dcsc": sp.csc_array,
    "coo": sp.coo_array,
    "bsr(2,2)": partial(sp.bsr_array, blocksize=(2, 2)),
    "bsr(4,4)": partial(sp.bsr_array, blocksize=(4, 4)),
}
"""Each with the nearest of SciPy's."""


@contextlib.contextmanager
def _in_formats(first: str, second: str) -> Iterator[dict[str, Any]]:
    blocks = operands_of(Case()).bsr
    names = {}
    for name, format, matrix in ("left", first, blocks), ("right", second, blocks.T):
        names[name] = tn.asarray(matrix, format)
        names[f"their_{name}"] = _FORMATS[format](matrix.tocsr())
    yield names


def _attention(A: Any, x: Any, y: Any) -> Any:
    score = x[:, None] + y
    weight = A * score
    return weight / weight.sum(1)[:, None] * score


def _attention_on_values(A: Matrix, x: Array, y: Array) -> Matrix:
    row, column = A.tocoo().coords
    score = x[row] + y[column]
    weight = A.data * score
    return like(A, weight / np.bincount(row, weight)[row] * score)


@contextlib.contextmanager
def _with_little_memory() -> Iterator[None]:
    """Linux would grant SciPy more than the machine has, and then kill the process."""
    used = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    old = resource.getrlimit(resource.RLIMIT_AS)
    resource.setrlimit(resource.RLIMIT_AS, (used + 6 * 2**30, old[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_AS, old)


def _is_refused(convert: Callable[[Matrix], Any]) -> bool:
    column = sp.csr_array(np.ones((47_000, 1)))
    try:
        convert(column) @ convert(column.T.tocsr())
    except MemoryError:
        return True
    return False


def _in_notation(statement: str, operands: str, theirs: str) -> Job:
    given = ", ".join(f"{name}={name}" for name in operands.split())
    names = {"kernel": tn.compile(statement)}
    return _cliff(f"kernel({given})", theirs, label=statement, names=names)


_CLIFFS = [
    *(
        _cliff(
            "left + right",
            "their_left + their_right",
            label=" + ".join(pair),
            setting=partial(_in_formats, *pair),
        )
        for pair in itertools.combinations_with_replacement(_FORMATS, 2)
    ),
    _cliff("bsr @ bsr.T"),
    _in_notation("R[i,j] = A[2*i,2*j]", "A", "A[::2, ::2]"),
    _in_notation("R[i,j] = A[39999-i,39999-j]", "A", "A[::-1, ::-1]"),
    _cliff("(A + 1) @ x", "A @ x + x.sum()"),
    _in_notation("y[i] = exp(A[i,j]) * x[j]", "A x", "A.expm1() @ x + x.sum()"),
    _in_notation("y[i] = (A[i,j] + B[i,j]) * x[j]", "A B x", "A @ x + B @ x"),
    _in_notation(
        "R[i,o] = maximum(sum(j,f: A[i,j] * features[j,f] * weights[f,o]), 0)",
        "A features weights",
        "np.maximum(A @ features @ weights, 0)",
    ),
    _in_notation("R[i,k] = square[i,j] * square[j,k]", "square", "square @ square"),
    _in_notation("R[i,k] = X[j,i] * Y[j,k]", "X Y", "X.T @ Y"),
    _cliff(
        "attention(A, x, y)",
        "on_values(A, x, y)",
        label="tn.jit: a dense temporary with two readers",
        names={"attention": tn.jit(_attention), "on_values": _attention_on_values},
        setting=_with_little_memory,
    ),
    _cliff(
        "is_refused(tn.asarray)",
        "is_refused(sp.csr_array)",
        label="refusing a product of over 2^31 entries",
        names={"is_refused": _is_refused},
        setting=_with_little_memory,
    ),
]

GROUPS = {"cliffs": _CLIFFS, "programs": _PROGRAMS}
