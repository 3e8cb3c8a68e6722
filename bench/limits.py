"""Measures how near the machine's limits Tenuis runs, and how soon it gives a first result."""

import os
import tempfile
import time
import timeit
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np
import scipy.sparse

import tenuis as tn
from bench import workloads
from bench.memory import in_fresh_process
from bench.race import best_times
from bench.tensor import to_scipy

_SPMV, _SPGEMM = "y[i] = A[i,j] * x[j]", "C[i,j] = A[i,k] * B[k,j]"


def _report_bandwidth() -> None:
    A = tn.asarray(to_scipy(workloads.STENCIL.draw(0)))
    x, y = np.ones((2, A.shape[0]))
    size = A.nbytes + x.nbytes + y.nbytes
    # As many bytes, so that the last-level cache helps both alike.
    halves = np.ones((2, size // 16))
    with ThreadPoolExecutor(2) as pool:
        ours, reading = best_times(
            partial(tn.compile(_SPMV), A=A, x=x, out=y), lambda: list(pool.map(np.max, halves))
        )
    print(f"SpMV on the stencil: {size / ours / 1e9:.1f} GB/s, {reading / ours:.0%} of the")
    print(f"  {size / reading / 1e9:.1f} GB/s at which two threads of NumPy read an array")


def _report_tiny() -> None:
    def with_threads(count: int, call: Any) -> None:
        tn.set_num_threads(count)
        timeit.timeit(call, number=100)

    for size in (10, 100, 1000):
        A = tn.random((size, size), density=5 / size, seed=1)
        for name, other in (("SpMV", np.ones(size)), ("SpGEMM", A)):
            call = partial(A.__matmul__, other)
            one, two = best_times(*(partial(with_threads, count, call) for count in (1, 2)))
            print(
                f"{name} on {size} rows: {one * 1e4:.1f} us on one thread, {two * 1e4:.1f} on two"
            )


def _report_refilling() -> None:
    for workload in (workloads.SPGEMM_STENCIL, workloads.SPGEMM_RMAT, workloads.SPGEMM_UNIFORM):
        A, B = (tn.asarray(to_scipy(workload.draw(seed))) for seed in (0, 1))
        product = partial(tn.compile(_SPGEMM), A=A, B=B)
        fresh, again = best_times(product, partial(product, out=product()))
        print(f"SpGEMM on {workload.name}: {fresh * 1e3:.1f} ms, and {again * 1e3:.1f} with out=")


def _first_call_seconds(expression: str, folder: str) -> float:
    os.environ["TENUIS_CACHE_DIR"] = folder
    A = tn.asarray(scipy.sparse.eye_array(10))
    operands = {"A": A, "x": np.ones(10)} if expression == _SPMV else {"A": A, "B": A}
    start = time.perf_counter()
    tn.evaluate(expression, **operands)
    return time.perf_counter() - start


def _report_latency() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for expression in (_SPMV, _SPGEMM):
            miss, *hits = (
                in_fresh_process(_first_call_seconds, expression, folder) for _ in range(6)
            )
            print(f"A process's first call of {expression}: {miss * 1e3:.1f} ms, and")
            print(f"  {np.median(hits) * 1e3:.1f} ms from the disk cache")


def main() -> None:
    tn.set_num_threads(2)
    _report_bandwidth()
    _report_tiny()
    _report_refilling()
    _report_latency()


if __name__ == "__main__":
    main()
