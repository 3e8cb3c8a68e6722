"""Races a training step of two-layer graph networks against PyTorch alone, on two threads."""

import runpy
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import scipy.sparse
import torch

import tenuis.torch as tt
from bench import generators
from bench.memory import growth_of_peak, in_fresh_process
from bench.places import ROOT
from bench.race import best_times
from bench.rows import print_row
from bench.tensor import to_scipy

FEATURES, HIDDEN, CLASSES = 64, 64, 16
GRAPHS = {
    "uniform": lambda rng: generators.uniform(rng, 200_000, 16),
    "rmat": lambda rng: generators.rmat(rng, 17),
}
_attend = runpy.run_path(str(ROOT / "examples/gradients/graph_attention.py"))["attend"]
warnings.filterwarnings("ignore", "Sparse")


def _gathered_attention(edges: Any, source: Any, target: Any, H: Any) -> Any:
    rows, columns = edges
    scores = torch.nn.functional.leaky_relu(source[rows] + target[columns], 0.2)
    most = torch.full_like(source, -torch.inf).scatter_reduce(0, rows, scores.detach(), "amax")
    weights = torch.exp(scores - most[rows])
    totals = torch.zeros_like(source).index_add(0, rows, weights)
    messages = H.index_select(0, columns) * weights[:, None]
    return torch.zeros_like(H).index_add(0, rows, messages) / totals[:, None]


def _layers(network: str, A: Any) -> dict[str, Callable[..., Any]]:
    """Tenuis's first. Each takes the features, and two vectors that score them."""
    listed = A.to_sparse_coo()
    if network == "convolution":
        return {
            "tenuis": lambda H, _: tt.einsum("ij,jk->ik", A, H),
            "csr": lambda H, _: torch.sparse.mm(A, H),
            "coo": lambda H, _: torch.sparse.mm(listed, H),
        }
    return {
        "tenuis": lambda H, a: _attend(A=A, source=H @ a[0], target=H @ a[1], H=H),
        "scatter": lambda H, a: _gathered_attention(listed.indices(), H @ a[0], H @ a[1], H),
    }


def _steps(network: str, graph: str) -> dict[str, Callable[[], Any]]:
    """Each gives the gradients of the weights."""
    torch.set_num_threads(2)
    torch.manual_seed(0)
    matrix = to_scipy(GRAPHS[graph](np.random.default_rng(0)))
    matrix = (matrix + scipy.sparse.eye_array(matrix.shape[0])).tocsr()
    matrix = (matrix / matrix.sum(1)[:, None]).tocsr().astype(np.float32)
    indices = (torch.as_tensor(x, dtype=torch.int64) for x in (matrix.indptr, matrix.indices))
    A = torch.sparse_csr_tensor(*indices, torch.as_tensor(matrix.data), matrix.shape)
    X, labels = torch.randn(len(A), FEATURES), torch.randint(CLASSES, (len(A),))
    shapes = (FEATURES, HIDDEN), (2, HIDDEN), (HIDDEN, CLASSES), (2, CLASSES)
    weights = [(torch.randn(shape) / 8).requires_grad_() for shape in shapes]

    def step_with(layer: Callable[..., Any]) -> Callable[[], Any]:
        def step() -> Any:
            hidden = torch.relu(layer(X @ weights[0], weights[1]))
            loss = torch.nn.functional.cross_entropy(layer(hidden @ weights[2], weights[3]), labels)
            return torch.autograd.grad(loss, weights, materialize_grads=True)

        return step

    return {name: step_with(layer) for name, layer in _layers(network, A).items()}


def _megabytes(network: str, graph: str, name: str) -> float:
    step = _steps(network, graph)[name]
    tt.einsum("i->", torch.ones(2, requires_grad=True)).backward()  # Pages the code in.
    return growth_of_peak(step)[1] / 1e6


def main() -> None:
    print_row("", 24, "peer", "tenuis ms", "torch ms", "ratio", "tenuis MB", "torch MB")
    for network in ("convolution", "attention"):
        for graph in GRAPHS:
            steps = _steps(network, graph)
            found, *others = (step() for step in steps.values())
            for expected in others:
                torch.testing.assert_close(found, expected, rtol=1e-3, atol=1e-5)
            times = dict(zip(steps, best_times(*steps.values()), strict=True))
            ours, peer = times.pop("tenuis"), min(times, key=times.__getitem__)
            memory = (in_fresh_process(_megabytes, network, graph, x) for x in ("tenuis", peer))
            figures = ours * 1e3, times[peer] * 1e3, times[peer] / ours, *memory
            print_row(f"{network}, {graph}", 24, peer, *figures)


if __name__ == "__main__":
    main()
