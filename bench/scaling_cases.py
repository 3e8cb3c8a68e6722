"""Whole expressions whose cost must follow their entries, each with SciPy's way to the answer."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import product
from typing import Any

import numpy as np
import scipy.sparse

from bench.tensor import Array, Matrix, Tensor, dense, from_scipy, indices

ENTRIES_PER_ROW, DEPTH = 10, 8


class Operands(dict[str, Any]):
    """Seeded operands of size n, made on first use. The first letter says what each is."""

    def __init__(self, n: int) -> None:
        self.n = n

    def __missing__(self, name: str) -> Any:
        rng, n = np.random.default_rng(list(name.encode())), self.n
        if name in "ABCXMW":
            rows = np.repeat(np.arange(n), ENTRIES_PER_ROW)
            # Nearby columns too, or there would be no triangles.
            near = (rows + rng.integers(1, 30, rows.size)) % n
            columns = np.where(rng.random(rows.size) < 0.5, near, rng.integers(0, n, rows.size))
            values = rng.random(rows.size) + 0.5
            self[name] = scipy.sparse.csr_array((values, (rows, columns)), shape=(n, n))
        else:
            self[name] = rng.random((n, DEPTH) if name in "UVQK" else () if name == "c" else n)
        return self[name]

    def tensor(self, name: str, stretch: int = 1) -> Tensor:
        """With `stretch`, the entries lie that much farther apart, in a list."""
        operand = self[name]
        if not scipy.sparse.issparse(operand):
            return dense(operand)
        if stretch == 1:
            return from_scipy(operand)
        entries = operand.tocoo()
        coordinates = [axis.astype(np.int64) * stretch for axis in entries.coords]
        fields = (indices([0, entries.nnz]), *coordinates, entries.data)
        return Tensor("entries", (self.n * stretch,) * 2, fields)


@dataclass(frozen=True)
class Case:
    label: str
    expression: str
    total: Callable[[Operands], Any]
    """The sum of the result's stored values."""
    formats: dict[str, str] = field(default_factory=dict)
    fills: dict[str, float] = field(default_factory=dict)
    hypersparse: bool = False


def _sampled(mask: Matrix, left: Array, right: Array) -> Array:
    entries = mask.tocoo()
    return np.asarray(np.einsum("ek,ek->e", left[entries.row], right[entries.col]))


def _squared_error(o: Operands) -> Any:
    x, u, v = o["X"], o["U"], o["V"]
    return x.data @ (x.data - 2 * _sampled(x, u, v)) + ((u.T @ u) * (v.T @ v)).sum()


def _attention(o: Operands) -> Any:
    weights = o["M"].copy()
    weights.data = np.exp(_sampled(weights, o["Q"], o["K"]))
    return ((weights @ o["V"]) / weights.sum(1)[:, None]).sum()


def _min_plus(o: Operands) -> Any:
    entries, best = o["W"].tocoo(), np.full(o.n, np.inf)
    np.minimum.at(best, entries.col, o["d"][entries.row] + entries.data)
    return best[np.isfinite(best)].sum()


def _chain(o: Operands) -> Any:
    return (o["A"] @ (o["B"] @ (o["C"] @ o["x"]))).sum()


def _product(o: Operands) -> Any:
    return o["A"].sum(0) @ o["B"].sum(1)


def _triangles(o: Operands) -> Any:
    return (o["A"] @ o["A"] * o["A"]).sum()


def _pagerank(o: Operands) -> Any:
    return (0.85 * (o["A"] @ o["r"]) + o["c"] * o["r"].sum()).sum()


def _residual(o: Operands) -> Any:
    return (o["X"].data - _sampled(o["X"], o["U"], o["V"])) @ o["X"].data


_ERROR = "(X[i,j] - sum(k: U[i,k] * V[j,k]))"
_ATTENTION = """S[i,j] = Q[i,k] * K[j,k]
m[i] = max(j: where(stored(M[i,j]), S[i,j], -inf))
P[i,j] = where(stored(M[i,j]), exp(S[i,j] - m[i]), 0)
z[i] = P[i,j]
O[i,d] = P[i,j] * V[j,d] / z[i]"""
_DCSR = {"A": "dcsr", "B": "dcsr"}

CASES = [
    Case("chain", "y[i] = A[i,j] * B[j,k] * C[k,l] * x[l]", _chain),
    Case("chain, shuffled", "y[i] = C[k,l] * A[i,j] * x[l] * B[j,k]", _chain),
    Case("sum of a product", "s = A[i,j] * B[j,k]", _product),
    Case("sum, shuffled", "s = B[j,k] * A[i,j]", _product),
    Case("pagerank", "y[i] = (0.85 * A[i,j] + c) * r[j]", _pagerank),
    Case("pagerank, shuffled", "y[i] = r[j] * (c + A[i,j] * 0.85)", _pagerank),
    Case(
        "sum of exp", "y[i] = sum(j: exp(A[i,j]))", lambda o: np.expm1(o["A"].data).sum() + o.n**2
    ),
    Case("sampled residual", f"l = {_ERROR} * X[i,j]", _residual),
    Case("residual, shuffled", "l = X[i,j] * (X[i,j] - sum(k: V[j,k] * U[i,k]))", _residual),
    Case("squared error", f"l = sum(i,j: {_ERROR} ** 2)", _squared_error),
    Case("attention", _ATTENTION, _attention),
    Case("triangles", "t = A[i,j] * A[j,k] * A[i,k]", _triangles),
    Case("triangles, shuffled", "t = A[j,k] * A[i,k] * A[i,j]", _triangles),
    Case("min-plus", "e[j] = min(i: d[i] + W[i,j])", _min_plus, fills={"W": np.inf}),
    *(
        Case(f"{a} x {b}", "C[i,j] = A[i,k] * B[k,j]", _product, {"A": a, "B": b})
        for a, b in product(("csr", "csc", "coo"), repeat=2)
    ),
    Case(
        "hypersparse add",
        "C[i,j] = A[i,j] + B[i,j]",
        lambda o: (o["A"] + o["B"]).sum(),
        _DCSR,
        hypersparse=True,
    ),
    Case("hypersparse multiply", "C[i,j] = A[i,k] * B[k,j]", _product, _DCSR, hypersparse=True),
    Case(
        "hypersparse transpose",
        "C[i,j] = A[j,i] + B[i,j]",
        lambda o: (o["A"] + o["B"]).sum(),
        _DCSR,
        hypersparse=True,
    ),
]
