"""Times reading files into CSR beside the library that a user would take, and measures the peak."""

import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import anndata
import numpy as np
import pandas as pd
import scipy.io
import scipy.sparse as sp
import threadpoolctl

import tenuis as tn
from bench import generators
from bench.job import BenchmarkError
from bench.memory import growth_of_peak, in_fresh_process
from bench.race import best_times
from bench.rows import print_row
from bench.tensor import to_scipy

Peer = Callable[[Path], Any]


def _uniform(rows: int, per_row: int) -> Any:
    return to_scipy(generators.uniform(np.random.default_rng(0), rows, per_row))


def _with_pandas(file: Path) -> Any:
    frame = pd.read_csv(file, sep="," if file.suffix == ".csv" else "\t", header=None)
    rows, columns = frame[0].to_numpy(), frame[1].to_numpy()
    values = frame[2].to_numpy() if 2 in frame else np.ones(len(frame))
    return sp.csr_array((values, (rows, columns)), (max(rows.max(), columns.max()) + 1,) * 2)


def _files(folder: Path) -> Iterator[tuple[Path, Peer]]:
    for rows in (20_000, 200_000):
        scipy.io.mmwrite(file := folder / f"{rows}.mtx", _uniform(rows, 16))
        yield file, lambda file: scipy.io.mmread(file).tocsr()
    scipy.io.hb_write(file := folder / "matrix.hb", _uniform(100_000, 16).tocsc())
    yield file, lambda file: scipy.io.hb_read(file, spmatrix=False).tocsr()

    for name, rows in (("pairs.tsv", 460_000), ("weighted.csv", 320_000)):
        edges = _uniform(rows, 16).tocoo()
        frame = pd.DataFrame({"row": edges.row, "column": edges.col})
        if name == "weighted.csv":
            frame["value"] = edges.data.round(4)
        for order, table in (("sorted", frame), ("shuffled", frame.sample(frac=1, random_state=0))):
            file = folder / f"{order}-{name}"
            table.to_csv(file, sep="," if "value" in frame else "\t", header=False, index=False)
            yield file, _with_pandas

    cells = sp.csr_matrix(_uniform(30_000, 600), dtype=np.float32)
    cells.data = np.ceil(5 * abs(cells.data))
    for compression in (None, "gzip", "lzf"):
        file = folder / f"{compression or 'plain'}.h5ad"
        anndata.AnnData(cells).write_h5ad(file, compression=compression)
        yield file, lambda file: anndata.read_h5ad(file).X


def _peak_over_size(file: Path) -> float:
    tensor, growth = growth_of_peak(lambda: tn.read(file, "csr"))
    return growth / tensor.nbytes


def _report(file: Path, peer: Peer) -> None:
    # pandas' parser may miss the nearest double.
    if abs(tn.read(file, "csr").to_scipy() - peer(file)).max() > 1e-15:
        raise BenchmarkError(f"Tenuis and its peer read {file} differently")
    ours, theirs = best_times(lambda: tn.read(file, "csr"), lambda: peer(file))
    figures = (file.stat().st_size / 1e6, ours * 1e3, theirs * 1e3, theirs / ours)
    print_row(file.name, 22, *figures, in_fresh_process(_peak_over_size, file))


def _report_writing(file: Path) -> None:
    edges = _uniform(100_000, 16).tocoo()
    frame = pd.DataFrame({"row": edges.row, "column": edges.col, "value": edges.data})
    tensor = tn.asarray(edges)
    ours, theirs = best_times(
        lambda: tn.write(file, tensor), lambda: frame.to_csv(file, index=False)
    )
    figures = (file.stat().st_size / 1e6, ours * 1e3, theirs * 1e3, theirs / ours)
    print_row(file.name, 22, *figures)


def main() -> None:
    print("Two threads. Peak: the growth of the process's peak memory over the tensor's size.\n")
    print_row("file", 22, "MB", "tenuis ms", "peer ms", "ratio", "peak")
    with tempfile.TemporaryDirectory() as folder, threadpoolctl.threadpool_limits(2):
        for file, peer in _files(Path(folder)):
            _report(file, peer)
            file.unlink()
        _report_writing(Path(folder) / "written.csv")


if __name__ == "__main__":
    main()
