"""Attention in which each token sees only the keys that a sparse mask allows."""

from typing import Any

import numpy as np
import scipy.sparse

import tenuis as tn

DEPTH = 32
attend = tn.compile("""
    S[i,j] = where(stored(M[i,j]), sum(k: Q[i,k] * K[j,k]) * scale, -inf)
    top[i] = max(j: S[i,j])
    P[i,j] = where(stored(M[i,j]), exp(S[i,j] - top[i]), 0)
    O[i,d] = sum(j: P[i,j] * V[j,d]) / sum(j: P[i,j])
""")


def problem(tokens: int) -> tuple[Any, ...]:
    far = scipy.sparse.random_array((tokens, tokens), density=16 / tokens, rng=1)
    mask = (far + scipy.sparse.eye_array(tokens)).tocsr()
    return mask, *np.random.default_rng(1).standard_normal((3, tokens, DEPTH))


def step(mask: Any, Q: Any, K: Any, V: Any) -> Any:
    return attend(M=mask, Q=Q, K=K, V=V, scale=DEPTH**-0.5)


def scipy_step(mask: Any, Q: Any, K: Any, V: Any) -> Any:
    rows = np.repeat(np.arange(len(Q)), np.diff(mask.indptr))
    scores = np.einsum("ek,ek->e", Q[rows], K[mask.indices]) * DEPTH**-0.5
    scores -= np.maximum.reduceat(scores, mask.indptr[:-1])[rows]
    weights = scipy.sparse.csr_array((np.exp(scores), mask.indices, mask.indptr), mask.shape)
    return (weights @ V) / weights.sum(axis=1)[:, None]


def main() -> None:
    operands = problem(2_000)
    mixed = step(*operands)
    np.testing.assert_allclose(mixed, scipy_step(*operands), atol=1e-12)
    print("the first token becomes", mixed[0, :4])


if __name__ == "__main__":
    main()
