"""Measures Tenuis on a local Dask cluster of two single-threaded workers."""

import argparse
import resource
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import dask
import dask.array as da
import numpy as np
import scipy.sparse
from distributed import Client, LocalCluster, wait

import tenuis as tn
import tenuis.dask as td
from bench.job import BenchmarkError

STEPS, PER_ROW = 20, 20
_STEP = "y[i] = 0.85 * A[i,j] * x[j] + c"


def _cluster(**options: Any) -> Any:
    return LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None, **options)


def _block(seed: int, rows: int, columns: int, per_row: int) -> Any:
    """One entry in each of `per_row` stripes of a row."""
    stripe = columns // per_row
    indices = np.random.default_rng(seed).integers(stripe, size=(rows, per_row), dtype=np.int32)
    indices += np.arange(per_row, dtype=np.int32) * stripe
    starts = np.arange(rows + 1, dtype=np.int32) * per_row
    values = np.full(indices.size, 1 / PER_ROW)
    return scipy.sparse.csr_array((values, indices.ravel(), starts), shape=(rows, columns))


def _matrix(size: int, grid: tuple[int, int], convert: Callable[[Any], Any]) -> Any:
    rows, columns = size // grid[0], size // grid[1]

    def make(block_id: tuple[int, int]) -> Any:
        return convert(
            _block(block_id[0] * grid[1] + block_id[1], rows, columns, PER_ROW // grid[1])
        )

    chunks = ((rows,) * grid[0], (columns,) * grid[1])
    return da.map_blocks(make, chunks=chunks, meta=convert(scipy.sparse.csr_array((0, 0))))


def _tenuis_step(A: Any, x: Any) -> Any:
    return td.evaluate(_STEP, A=A, x=x, c=0.15 / len(x))


def _peer_step(A: Any, x: Any) -> Any:
    """One task for each block, which is faster than Dask's own `@`."""
    constant = 0.15 / len(x)

    def multiply(blocks: list[Any], vectors: list[Any]) -> Any:
        return 0.85 * (blocks[0] @ vectors[0]) + constant

    return da.blockwise(multiply, "i", A, "ij", x.rechunk(-1), "j", meta=np.empty(0))


def _iterate(
    client: Any, A: Any, step: Callable[[Any, Any], Any], start: Any
) -> tuple[float, float, Any]:
    """The best seconds of two runs, the bytes moved in a step, and the result."""

    def moved() -> int:
        return sum(
            client.run(lambda dask_worker: dask_worker.transfer_outgoing_bytes_total).values()
        )

    wait(A := A.persist())
    wait(first := step(A, da.from_array(start, A.chunks[0])).persist())
    times, before = [], moved()
    for _ in range(2):
        x, began = first, time.perf_counter()
        for _ in range(STEPS):
            x = step(A, x)
        result = x.compute()
        times.append(time.perf_counter() - began)
    return min(times), (moved() - before) / (2 * STEPS), result


def _locally(grid: tuple[int, int], start: Any) -> tuple[float, Any]:
    size = len(start)
    whole = tn.asarray(_matrix(size, grid, tn.asarray).compute(scheduler="synchronous"), "csr")
    kernel, times = tn.compile(_STEP), []
    for _ in range(2):
        x, began = kernel(A=whole, x=start, c=0.15 / size), time.perf_counter()
        for _ in range(STEPS):
            x = kernel(A=whole, x=x, c=0.15 / size)
        times.append(time.perf_counter() - began)
    return min(times), x


def _pagerank(size: int) -> None:
    import sparse

    start = np.random.default_rng(0).random(size)
    local = {grid: _locally(grid, start) for grid in ((4, 1), (2, 2))}
    print(
        f"{STEPS} PageRank steps over {size * PER_ROW:,} entries; a vector is {size * 8e-6:.0f} MB"
    )
    print(f"{'local, two threads':28}{min(seconds for seconds, _ in local.values()):7.2f} s")
    contestants = [
        ("Tenuis, 4 x 1 chunks", (4, 1), tn.asarray, _tenuis_step),
        ("Tenuis, 2 x 2 chunks", (2, 2), tn.asarray, _tenuis_step),
        ("SciPy, 4 x 1 chunks", (4, 1), scipy.sparse.csr_array, _peer_step),
        ("pydata/sparse, 4 x 1 chunks", (4, 1), sparse.GCXS.from_scipy_sparse, _peer_step),
    ]
    with _cluster() as cluster, Client(cluster) as client:
        for name, grid, convert, step in contestants:
            seconds, moved, result = _iterate(client, _matrix(size, grid, convert), step, start)
            if not np.allclose(result, local[grid][1], atol=0):
                raise BenchmarkError(f"{name} gave a wrong result")
            print(f"{name:28}{seconds:7.2f} s, {moved / 1e6:5.1f} MB moved in a step", flush=True)


def _beyond_memory(limit: int) -> None:
    size = -(-4 * limit // (12 * PER_ROW * 200)) * 200
    with (
        tempfile.TemporaryDirectory() as folder,
        dask.config.set({"array.chunk-size": limit // 20}),
        _cluster(memory_limit=limit, local_directory=folder) as cluster,
        Client(cluster),
    ):
        began, file = time.perf_counter(), Path(folder) / "A.bsp.h5"
        td.write(file, _matrix(size, (200, 1), tn.asarray))
        A = td.read(file)
        x = td.evaluate("x[j] = float32(2)", sizes={"j": size})
        sums = td.einsum("ij,j->i", A, x)
        if not np.allclose(dask.compute(sums.min(), sums.max()), 2):
            raise BenchmarkError("the product is wrong")
        seconds = time.perf_counter() - began
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3
    print(f"Writing, reading and multiplying {size * PER_ROW * 12e-9:.1f} GB on two workers of")
    print(f"  {limit / 1e6:.0f} MB took {seconds:.0f} s; the client peaked at {peak:.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.cluster", description=__doc__)
    parser.add_argument("job", choices=["pagerank", "beyond-memory"])
    if parser.parse_args().job == "pagerank":
        _pagerank(50_000_000 // PER_ROW)
    else:
        _beyond_memory(600 * 10**6)


if __name__ == "__main__":
    main()
