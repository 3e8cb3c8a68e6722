"""Races `tenuis.scipy` against SciPy's own classes: other libraries' programs, and tiny calls."""

import argparse
import re
import statistics
import subprocess
import sys
import time
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import scipy.sparse as sp
from scipy.sparse import csgraph, linalg
from sklearn.cluster import MiniBatchKMeans
from sklearn.decomposition import NMF, TruncatedSVD
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import cosine_similarity

import tenuis.scipy
from bench.everyday.operands import Case, operands_of
from bench.race import best_times
from bench.tensor import Matrix

Program = Callable[[Matrix], Any]
_DOCUMENTS, _WORDS, _TOPICS = 50_000, 20_000, 8
_TOPIC_OF = np.arange(_DOCUMENTS) % _TOPICS
_CALLS = """A@x A@X x@A A@A A+A A.multiply(A) A*2 A!=A A.T A.sum(0) A.sum(1) A.mean(0) A.max(1)
    A.argmax(1) A.tocsc() A.toarray() A.copy() A[3,4] A[10:20] A[:,10:20] A[:,rows]"""
_FIRST_CALLS = """
import sys, time, numpy as np, scipy.sparse as sp, tenuis.scipy
A = sp.random_array((100, 100), density=0.05, format="csr", rng=0)
A, x, X, rows = eval(sys.argv[1])(A), np.ones(100), np.ones((100, 4)), np.arange(0, 100, 3)
for line in sys.argv[2:]:
    call, start = eval("lambda: " + line), time.perf_counter()
    call()
    print(time.perf_counter() - start)
"""


def _corpus() -> Matrix:
    """Three million weights. A topic favours its own words, and a few are common to all."""
    random, rows = np.random.default_rng(0), np.repeat(np.arange(_DOCUMENTS, dtype=np.int32), 64)
    words = (_WORDS * random.random(len(rows)) ** 3).astype(np.int32)
    words += (random.random(len(rows)) < 0.5) * (_TOPIC_OF[rows] * _WORDS // _TOPICS)
    return sp.csr_array((random.random(len(rows)), (rows, words % _WORDS)), (_DOCUMENTS, _WORDS))


def _programs() -> dict[str, tuple[Matrix, Program]]:
    corpus, stencil, b = _corpus(), operands_of(Case()).K, operands_of(Case()).b
    return {
        "TruncatedSVD": (
            corpus,
            lambda X: TruncatedSVD(50, random_state=0).fit(X).singular_values_,
        ),
        "NMF": (corpus, lambda X: NMF(_TOPICS, random_state=0).fit(X).reconstruction_err_),
        "LogisticRegression": (corpus, lambda X: LogisticRegression().fit(X, _TOPIC_OF).coef_),
        "MiniBatchKMeans": (
            corpus,
            lambda X: MiniBatchKMeans(_TOPICS, random_state=0).fit(X).inertia_,
        ),
        "cosine_similarity": (corpus, lambda X: cosine_similarity(X[:500], X).sum(1)),
        "cosine_similarity, sparse": (
            corpus,
            lambda X: cosine_similarity(X[:500], X, dense_output=False).sum(1),
        ),
        "cg": (stencil, lambda A: linalg.cg(A, b, rtol=1e-10)[0]),
        "gmres": (stencil, lambda A: linalg.gmres(A, b, rtol=1e-10)[0]),
        "svds": (corpus, lambda X: linalg.svds(X, _TOPICS, rng=0)[1]),
        "eigsh": (stencil, lambda A: linalg.eigsh(A, 3, v0=b, tol=1e-8)[0]),
        "csgraph": (abs(stencil), lambda A: csgraph.dijkstra(A, directed=False, indices=0)),
    }


def _race_programs(pattern: str, rounds: int) -> None:
    print(f"{'program':28}{'first ms':>10}{'tenuis ms':>10}{'scipy ms':>10}{'ratio':>8}")
    ratios = []
    for name, (matrix, program) in _programs().items():
        if not re.search(pattern, name):
            continue
        calls = partial(program, tenuis.scipy.csr_array(matrix)), partial(program, matrix)
        start, result = time.perf_counter(), calls[0]()
        first = time.perf_counter() - start
        np.testing.assert_allclose(result, calls[1](), 1e-5, 1e-7, err_msg=name)
        ours, theirs = best_times(*calls, rounds=rounds)
        ratios.append(theirs / ours)
        times = "".join(f"{seconds * 1e3:10.0f}" for seconds in (first, ours, theirs))
        print(f"{name:28}{times}{ratios[-1]:8.2f}", flush=True)
    if ratios:
        print(f"{statistics.geometric_mean(ratios):.2f} is the geometric mean; target 1.8")


def _first_times(processes: int) -> Any:
    """Of each call in a new process: the least of ours, and of SciPy's."""
    kinds = "tenuis.scipy.csr_array", "sp.csr_array"
    commands = [[sys.executable, "-c", _FIRST_CALLS, kind, *_CALLS.split()] for kind in kinds]
    times = [[subprocess.check_output(x).split() for x in commands] for _ in range(processes)]
    return np.array(times, float).min(0).T


def _race_tiny_calls(rounds: int) -> None:
    print(
        f"\n{'100 x 100':28}{'tenuis us':>10}{'scipy us':>10}{'ours/theirs':>12}{'first call':>12}"
    )
    matrix = sp.random_array((100, 100), density=0.05, format="csr", rng=0)
    names = {"x": np.ones(100), "X": np.ones((100, 4)), "rows": np.arange(0, 100, 3)}
    for line, first in zip(_CALLS.split(), _first_times(4 * rounds), strict=True):
        sides = tenuis.scipy.csr_array(matrix), matrix
        calls = [eval(f"lambda: {line}", {"A": A, **names}) for A in sides]
        ours, theirs = best_times(*calls, rounds=5 * rounds, turn_seconds=0.003)
        ratios = f"{ours / theirs:12.2f}{first[0] / first[1]:12.2f}"
        print(f"{line:28}{ours * 1e6:10.1f}{theirs * 1e6:10.1f}{ratios}")


def main() -> None:
    parser = argparse.ArgumentParser("python -m bench.in_scipy", description=__doc__)
    parser.add_argument("job", nargs="?", default="", help="part of a program's name, or 'tiny'")
    parser.add_argument("--rounds", type=int, default=3, help="default: 3")
    options = parser.parse_args()
    warnings.filterwarnings("ignore", "Maximum number of iterations")
    if options.job != "tiny":
        _race_programs(options.job, options.rounds)
    if options.job in ("", "tiny"):
        _race_tiny_calls(options.rounds)


if __name__ == "__main__":
    main()
