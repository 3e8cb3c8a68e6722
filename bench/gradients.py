"""What a value with all its gradients costs, beside the value alone."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import tenuis as tn
from bench.memory import growth_of_peak, in_fresh_process
from bench.race import best_times
from bench.rows import print_row

ROWS, PER_ROW, DEPTH = 1_000_000, 10, 32


def _attention(A: Any, Q: Any, K: Any, V: Any) -> Any:
    scores = tn.where(A != 0, A * (Q @ K.T), -np.inf)
    weights = tn.where(A != 0, np.exp(scores - scores.max(1, keepdims=True)), 0)
    return np.square((weights / weights.sum(1, keepdims=True)) @ V).sum()


LOSSES: dict[str, Callable[..., Any]] = {
    "SpMM": lambda A, X: np.square(A @ X).sum(),
    "SDDMM": lambda A, Q, K: np.square(A * (Q @ K.T)).sum(),
    "masked attention": _attention,
    "MTTKRP": lambda T, B, C: np.square(tn.einsum("ijk,jr,kr->ir", T, B, C)).sum(),
    "masked squared error": lambda A, U, V: np.square(tn.where(A != 0, A - U @ V.T, 0)).sum(),
}


def _operands(name: str) -> list[Any]:
    rng = np.random.default_rng(0)
    shape = (ROWS, ROWS // 10, 1000) if name == "MTTKRP" else (ROWS, ROWS)
    sparse = tn.random(shape, PER_ROW / np.prod(shape[1:]), 0, dtype=np.float32)
    rows = shape[1:] if name == "MTTKRP" else [ROWS] * (LOSSES[name].__code__.co_argcount - 1)
    return [sparse, *(rng.standard_normal((n, DEPTH), np.float32) / 5 for n in rows)]


def _with_gradients(name: str, operands: list[Any]) -> Callable[[], Any]:
    return partial(tn.jit(tn.value_and_grad(LOSSES[name], range(len(operands)))), *operands)


def _memory(name: str) -> float:
    """The operands and the growth of the peak, over the operands and the gradients."""
    operands = _operands(name)
    _with_gradients(name, operands).func.explain(*operands)  # type: ignore[attr-defined]
    (_, gradients), growth = growth_of_peak(_with_gradients(name, operands))
    given = sum(x.nbytes for x in operands)
    made = gradients[0].values.nbytes + sum(x.nbytes for x in gradients[1:])
    return float((given + growth) / (given + made))


def _check(name: str, operands: list[Any]) -> None:
    """The last gradient is to be the slope in its own direction."""
    *others, last = (x.astype(np.float64) for x in operands)
    gradient = _with_gradients(name, operands)()[1][-1].astype(np.float64)
    step, loss = 1e-3 * gradient / np.abs(gradient).max(), tn.jit(LOSSES[name])
    change = (loss(*others, last + step) - loss(*others, last - step)) / 2
    np.testing.assert_allclose(change, np.vdot(gradient, step), rtol=1e-3)


def main() -> None:
    print_row("", 24, "value ms", "both ms", "time", "memory")
    for name, loss in LOSSES.items():
        operands = _operands(name)
        _check(name, operands)
        alone, both = best_times(partial(tn.jit(loss), *operands), _with_gradients(name, operands))
        print_row(name, 24, alone * 1e3, both * 1e3, both / alone, in_fresh_process(_memory, name))


if __name__ == "__main__":
    main()
