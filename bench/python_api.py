"""Measures what the Python package adds to a program, and races the examples against SciPy."""

import runpy
import subprocess
import sys
import timeit
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import scipy.sparse

import tenuis as tn
from bench import generators, workloads
from bench.algorithms.examples import BY_EXAMPLE
from bench.memory import growth_of_peak, in_fresh_process
from bench.places import EXAMPLES
from bench.race import best_times
from bench.rows import print_row
from bench.tensor import to_scipy

SIZE = 200_000


def _import_seconds() -> float:
    code = "import numpy, time; start = time.time(); import tenuis; print(time.time() - start)"
    return min(float(subprocess.check_output([sys.executable, "-c", code])) for _ in range(5))


def _report_small_calls() -> None:
    matrix, x = scipy.sparse.random_array((10, 10), density=0.3, rng=1, format="csr"), np.ones(10)
    A, kernel = tn.asarray(matrix), tn.compile("y[i] = A[i,j] * x[j]")
    calls = {
        "SciPy's A @ x": lambda: matrix @ x,
        "A @ x": lambda: A @ x,
        "a compiled kernel": lambda: kernel(A=A, x=x),
    }
    times = best_times(*(partial(timeit.timeit, call, number=1000) for call in calls.values()))
    for (name, call), seconds in zip(calls.items(), times, strict=True):
        _, growth = growth_of_peak(partial(timeit.timeit, call, number=100_000))
        print(f"{name:24}{seconds * 1e3:8.2f} us on 10 x 10; 100,000 calls add {growth} bytes")


def _example(name: str) -> tuple[Callable[[], Any], Callable[[], Any]]:
    """Tenuis's step and SciPy's."""
    if name == "triangles":
        L = to_scipy(generators.lower_triangle_by_degree(workloads.TRIANGLES_RMAT.draw(0)))
        count = partial(tn.einsum, "ij,jk,ik->", *[tn.asarray(L)] * 3)
        return count, lambda: ((L @ L) * L).sum()
    if name in BY_EXAMPLE:
        contest = BY_EXAMPLE[name]()
        return contest.ours, contest.peers[0].ways[0]
    example = runpy.run_path(str(EXAMPLES / f"{name}.py"))
    first, *others = example["problem"](SIZE)
    tensor = tn.asarray(first, "csf" if first.ndim > 2 else None)
    return partial(example["step"], tensor, *others), partial(example["scipy_step"], first, *others)


def _growth(name: str, side: int) -> int:
    step = _example(name)[side]
    tn.eye(2).sum()  # Pages the compiler in.
    return growth_of_peak(step)[1]


def main() -> None:
    print(f"import tenuis adds {_import_seconds() * 1e3:.0f} ms to NumPy's import")
    _report_small_calls()
    print()
    print_row("one step, or all, of", 24, "tenuis ms", "scipy ms", "ratio", "tenuis MB", "scipy MB")
    for name in [*sorted(file.stem for file in EXAMPLES.glob("*.py")), "triangles"]:
        ours, theirs = best_times(*_example(name))
        peaks = [in_fresh_process(_growth, name, side) / 1e6 for side in (0, 1)]
        print_row(name, 24, ours * 1e3, theirs * 1e3, theirs / ours, *peaks)


if __name__ == "__main__":
    main()
