"""Checks that the planner keeps whole expressions in proportion to their entries.

Each case runs at two sizes, each in a fresh process. A hypersparse one has a hundredth of the rows,
spread over 10^12.
"""

import argparse
import re
import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from bench.job import BenchmarkError
from bench.memory import growth_of_peak, in_fresh_process
from bench.peers.tenuis import Tenuis
from bench.scaling_cases import CASES, Operands

SIZES = (10**5, 10**6)
ALTERNATIVES = 3
# An alternative with a higher estimate than this many times the chosen plan's would take too long.
COSTLIEST = 20


@dataclass(frozen=True)
class Measurement:
    seconds: float
    memory_ratio: float
    regret: float
    """The time over that of the fastest alternative plan that was tried."""


def _best_time(tenuis: Tenuis, run: Callable[[], int], rounds: int) -> float:
    times = []
    for _ in range(rounds):
        start = time.perf_counter()
        result = run()
        times.append(time.perf_counter() - start)
        tenuis.free(result)
    return min(times)


def _costs(plan: str) -> list[float]:
    return [float(cost) for cost in re.findall(r"estimated cost: (\S+)", plan)]


def _measure(number: int, n: int, tries_others: bool) -> Measurement:
    case, tenuis = CASES[number], Tenuis()
    data = Operands(n // 100 if case.hypersparse else n)
    assigned = re.findall(r"^(\w+)\S* =", case.expression, re.MULTILINE)
    operands = {}
    for name in {*re.findall(r"(\w)\[", case.expression), *re.findall(r"\bc\b", case.expression)}:
        if name not in assigned:
            tensor = data.tensor(name, 10**12 // data.n if case.hypersparse else 1)
            format_ = case.formats.get(name, tensor.format)
            operands[name] = tenuis.stored_as(tensor, format_, case.fills.get(name, 0))
    run, plan = tenuis.compile(case.expression, operands)
    expected = case.total(data)

    result, growth = growth_of_peak(run)
    values = tenuis.fields(result)[-1]
    if not np.isclose(total := values[np.isfinite(values)].sum(), expected, rtol=1e-9):
        raise BenchmarkError(f"{case.label} sums to {total}, not {expected}")
    held = sum(field.nbytes for handle in operands.values() for field in tenuis.fields(handle))
    ratio = (held + growth) / (held + sum(field.nbytes for field in tenuis.fields(result)))
    tenuis.free(result)

    seconds, regret = _best_time(tenuis, run, 2), 1.0
    for kernel in range(len(_costs(plan)) if tries_others else 0):
        for rank in range(1, ALTERNATIVES + 1):
            try:
                other, other_plan = tenuis.compile(case.expression, operands, kernel, rank)
            except BenchmarkError:
                break
            if sum(_costs(other_plan)) > COSTLIEST * sum(_costs(plan)):
                break
            times = [[_best_time(tenuis, one, 1) for one in (run, other)] for _ in range(3)]
            regret = max(regret, np.divide(*np.min(times, axis=0)))
    return Measurement(seconds, ratio, regret)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.scaling", description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="run the cases whose names match")
    parser.add_argument("--small", action="store_true", help="leave the larger size out")
    options = parser.parse_args()
    print("Milliseconds. Memory: (operands + growth of the peak) / (operands + result).")
    print("Regret: the time at the smaller size over that of the fastest other plan tried.\n")
    print(f"{'case':24}{'n = 1e5':>10}{'n = 1e6':>10}{'growth':>8}{'memory':>8}{'regret':>8}")
    for number, case in enumerate(CASES):
        if not re.search(options.pattern, case.label):
            continue
        small = in_fresh_process(_measure, number, SIZES[0], True)
        large = small if options.small else in_fresh_process(_measure, number, SIZES[1], False)
        print(
            f"{case.label:24}{small.seconds * 1e3:10.2f}{large.seconds * 1e3:10.2f}"
            f"{large.seconds / small.seconds:8.1f}{large.memory_ratio:8.2f}{small.regret:8.2f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
