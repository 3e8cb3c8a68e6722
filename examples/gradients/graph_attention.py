"""A graph attention network in PyTorch, which learns the communities of a small random graph."""

from typing import Any

import torch

import tenuis.torch as tt

attend = tt.compile("""
    S[i,j] = where(stored(A[i,j]), source[i] + target[j], -inf)
    L[i,j] = maximum(S[i,j], 0.2 * S[i,j])
    most[i] = max(j: L[i,j])
    E[i,j] = where(stored(A[i,j]), exp(L[i,j] - most[i]), 0)
    out[i,k] = sum(j: E[i,j] * H[j,k]) / sum(j: E[i,j])
""")


class Attention(torch.nn.Module):  # type: ignore[misc]
    """Each vertex takes a weighted mean of its neighbours, of which it must have one."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.features = torch.nn.Linear(inputs, outputs, bias=False)
        self.scores = torch.nn.Linear(outputs, 2, bias=False)

    def forward(self, graph: Any, X: torch.Tensor) -> torch.Tensor:
        H = self.features(X)
        source, target = self.scores(H).T
        return attend(A=graph, source=source, target=target, H=H)


def communities(size: int, count: int) -> tuple[Any, torch.Tensor, torch.Tensor]:
    """The graph, features that hint faintly at a vertex's community, and the communities."""
    labels = torch.arange(size) % count
    chance = torch.where(labels[:, None] == labels, 0.08, 0.004)
    links = (torch.rand(size, size) < chance) | torch.eye(size, dtype=torch.bool)
    features = torch.randn(size, 16) + torch.eye(16)[labels]
    return links.to_sparse_coo(), features, labels


def main() -> None:
    torch.manual_seed(0)
    graph, X, labels = communities(600, 4)
    first, second = layers = torch.nn.ModuleList([Attention(16, 16), Attention(16, 4)])
    optimiser = torch.optim.Adam(layers.parameters(), 0.02)
    for _ in range(60):
        optimiser.zero_grad()
        scores = second(graph, torch.nn.functional.elu(first(graph, X)))
        torch.nn.functional.cross_entropy(scores[:80], labels[:80]).backward()
        optimiser.step()
    accuracy = (scores.argmax(1) == labels)[80:].float().mean()
    print(f"{accuracy:.0%} of the vertices without a label are placed rightly")
    assert accuracy > 0.9


if __name__ == "__main__":
    main()
