"""PageRank by power iteration. A step is one expression, whose dense term is never built."""

from typing import Any

import numpy as np
import scipy.sparse

import tenuis as tn

DAMPING = 0.85
advance = tn.compile("next[j] = (damping * P[j,i] + teleport[i]) * rank[i]")


def problem(pages: int) -> tuple[Any, ...]:
    links = scipy.sparse.random_array((pages, pages), density=10 / pages, rng=1, format="csr")
    leaving = links.sum(axis=0)
    transitions = scipy.sparse.csr_array(links / np.where(leaving > 0, leaving, 1))
    # A page without links sends all its visitors to a random one.
    teleport = np.where(leaving > 0, 1 - DAMPING, 1) / pages
    return transitions, teleport, np.full(pages, 1 / pages)


def step(transitions: Any, teleport: Any, rank: Any) -> Any:
    return advance(damping=DAMPING, P=transitions, teleport=teleport, rank=rank)


def scipy_step(transitions: Any, teleport: Any, rank: Any) -> Any:
    return DAMPING * (transitions @ rank) + teleport @ rank


def main() -> None:
    transitions, teleport, rank = problem(10_000)
    matrix, expected = tn.asarray(transitions), rank
    for _ in range(50):
        rank = step(matrix, teleport, rank)
        expected = scipy_step(transitions, teleport, expected)
    np.testing.assert_allclose(rank, expected)
    print("the best pages are", np.argsort(rank)[:-6:-1])


if __name__ == "__main__":
    main()
