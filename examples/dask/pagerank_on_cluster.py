"""PageRank over a file that only the workers read: `python pagerank_on_cluster.py graph.mtx`."""

import sys

import dask.array as da
from distributed import Client, LocalCluster

import tenuis.dask as td

STEP = """
    share[i] = where(leaving[i] > 0, rank[i] / leaving[i], 0)
    stranded = sum(i: where(leaving[i] > 0, 0, rank[i]))
    next[j] = 0.85 * share[i] * links[i,j] + (0.85 * stranded + 0.15) / pages
"""


def main(file: str) -> None:
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None) as cluster,
        Client(cluster),
    ):
        # Chunks of columns give each worker whole elements of the result.
        links = abs(td.read(file, format="csc")).persist()
        pages = links.shape[0]
        leaving = td.einsum("ij->i", links).persist()
        rank = da.full(pages, 1 / pages)
        for _ in range(20):
            rank = td.evaluate(STEP, links=links, leaving=leaving, rank=rank, pages=pages).persist()
        print("page", int(rank.argmax()), "ranks highest, at", float(rank.max()))


if __name__ == "__main__":
    main(sys.argv[1])
