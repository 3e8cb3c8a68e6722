"""Times reading a Matrix Market file into CSR beside SciPy, at two sizes, and measures the peak."""

import tempfile
from pathlib import Path

import numpy as np
import scipy.io
import threadpoolctl

import tenuis as tn
from bench import generators
from bench.job import BenchmarkError
from bench.memory import growth_of_peak, in_fresh_process
from bench.race import best_times
from bench.tensor import to_scipy


def _peak_over_size(file: Path) -> float:
    tensor, growth = growth_of_peak(lambda: tn.read(file, "csr"))
    return growth / tensor.nbytes


def _report(file: Path) -> None:
    if not np.array_equal(tn.read(file, "csr"), tn.asarray(scipy.io.mmread(file))):
        raise BenchmarkError(f"Tenuis and SciPy read {file} differently")
    ours, theirs = best_times(lambda: tn.read(file, "csr"), lambda: scipy.io.mmread(file).tocsr())
    figures = (file.stat().st_size / 1e6, ours * 1e3, theirs * 1e3, theirs / ours)
    print("".join(f"{x:10.2f}" for x in (*figures, in_fresh_process(_peak_over_size, file))))


def main() -> None:
    print("Two threads. Peak: the growth of the process's peak memory over the tensor's size.\n")
    print("".join(f"{title:>10}" for title in ("MB", "tenuis ms", "scipy ms", "ratio", "peak")))
    with tempfile.TemporaryDirectory() as folder, threadpoolctl.threadpool_limits(2):
        for rows in (20_000, 200_000):
            file = Path(folder) / f"{rows}.mtx"
            scipy.io.mmwrite(file, to_scipy(generators.uniform(np.random.default_rng(0), rows, 16)))
            _report(file)


if __name__ == "__main__":
    main()
