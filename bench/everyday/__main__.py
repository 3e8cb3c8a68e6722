"""Runs the jobs whose names match. A ratio is SciPy's or NumPy's time over Tenuis's."""

import argparse
import os
import re
import statistics
import sys
import time
from collections.abc import Sequence
from typing import NamedTuple

import tenuis as tn
from bench.everyday import operations, programs
from bench.everyday.job import TYPES, Job
from bench.everyday.operands import SIZES, Case
from bench.race import best_times

GROUPS = operations.GROUPS | programs.GROUPS
_LEAST_RATIO, _MEAN_RATIO = 0.9, 2.5
_TURN_SECONDS = {"large": 0.01, "tiny": 0.002}
_SLOW_SECONDS = 1.0
"""A job that takes longer gets one round."""
_NAME_WIDTH = 60


class Result(NamedTuple):
    name: str
    case: Case
    ours: float
    theirs: float

    @property
    def ratio(self) -> float:
        return self.theirs / self.ours


def _parse_options() -> argparse.Namespace:
    groups = f"The groups are {', '.join(GROUPS)}."
    parser = argparse.ArgumentParser("python -m bench.everyday", description=__doc__, epilog=groups)
    add = parser.add_argument
    add("job", nargs="*", help="a regular expression that a job's name or group contains")
    add("--size", nargs="+", choices=list(SIZES), default=list(SIZES), help="default: all")
    add("--type", nargs="+", choices=TYPES, default=TYPES, help="default: all")
    add("--rounds", type=int, default=3, help="default: 3")
    add("--worst", type=int, default=20, metavar="N", help="list so many jobs again (default: 20)")
    add("--cpu-time", action="store_true", help="one thread, and its time: for a busy machine")
    options = parser.parse_args()
    try:
        options.pattern = re.compile("|".join(options.job))
    except re.error as error:
        parser.error(f"the regular expression is malformed: {error}")
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    return options


def _start_again_unless(wanted: dict[str, str]) -> None:
    """These are to be the only variables about threads. BLAS reads them when it is loaded."""
    is_about_threads = re.compile(r"G?OMP_|\w+_NUM_THREADS$|OPENBLAS_|KMP_BLOCKTIME").match
    others = {name: value for name, value in os.environ.items() if not is_about_threads(name)}
    if others | wanted != dict(os.environ):
        os.execve(sys.executable, sys.orig_argv, others | wanted)


def _race(job: Job, case: Case, options: argparse.Namespace) -> list[float]:
    with job.setting() as names:
        calls, start = job.calls(case, names or {}), time.perf_counter()
        results = [call() for call in calls]
        is_slow = time.perf_counter() - start > _SLOW_SECONDS
        job.check(case, *results)
        del results
        return best_times(
            *calls,
            rounds=1 if is_slow else options.rounds,
            turn_seconds=_TURN_SECONDS[case.size],
            clock=time.process_time if options.cpu_time else time.perf_counter,
        )


def _print_row(name: str, cells: Sequence[str]) -> None:
    print(f"{name:{_NAME_WIDTH}}{''.join(f'{cell:>11}' for cell in cells)}".rstrip(), flush=True)


def _run_row(
    job: Job, cases: Sequence[Case], options: argparse.Namespace, failures: list[str]
) -> list[Result]:
    name = job.name + ", column-major" * (cases[0].order == "F")
    results, cells = [], dict.fromkeys(cases, "")
    for case in (case for case in cases if case in job.cases):
        try:
            results.append(result := Result(name, case, *_race(job, case, options)))
            cells[case] = f"{result.ratio:.2f}" + ("<" if result.ratio < _LEAST_RATIO else " ")
        except (AssertionError, IndexError, ValueError, TypeError, MemoryError) as error:
            failures.append(f"{name} failed on {case.size} {case.type}: {str(error).strip()}")
            cells[case] = "failed "
    if any(cells.values()):
        _print_row(name, list(cells.values()))
    return results


def _print_summary(results: Sequence[Result], columns: Sequence[Case], worst_count: int) -> None:
    worst_of_job: dict[str, Result] = {}
    for result in sorted(results, key=lambda result: result.ratio):
        worst_of_job.setdefault(result.name, result)
    _print_row("\nthe worst jobs ", ["case", "tenuis us", "peer us", "ratio"])
    for each in list(worst_of_job.values())[:worst_count]:
        figures = f"{each.ours * 1e6:.1f}", f"{each.theirs * 1e6:.1f}", f"{each.ratio:.2f}"
        _print_row(each.name, [f"{each.case.size} {each.case.type}", *figures])

    print()
    by_column = [[x.ratio for x in results if x.case[:2] == column[:2]] for column in columns]
    means = [f"{statistics.geometric_mean(x):.2f} " if x else "" for x in by_column]
    _print_row("geometric mean", means)
    mean = statistics.geometric_mean(result.ratio for result in results)
    losses = sum(result.ratio < _LEAST_RATIO for result in worst_of_job.values())
    print(f"{mean:.2f} is the geometric mean of all {len(results)} races; target {_MEAN_RATIO}")
    print(f"{losses} of {len(worst_of_job)} jobs have a race below {_LEAST_RATIO}; target 0")


def main() -> int:
    options = _parse_options()
    _start_again_unless({"OPENBLAS_NUM_THREADS": "1"} if options.cpu_time else {})
    if options.cpu_time:
        tn.set_num_threads(1)
    columns = [Case(size, type) for size in options.size for type in options.type]
    results, failures = list[Result](), list[str]()
    for group, jobs in GROUPS.items():
        chosen = [job for job in jobs if any(map(options.pattern.search, (job.name, group)))]
        if not chosen or (options.cpu_time and group == "programs"):
            continue
        print()
        _print_row(group, [f"{case.size} {case.type}" for case in columns])
        for job in chosen:
            for order in job.orders:
                cases = [case._replace(order=order) for case in columns]
                results += _run_row(job, cases, options, failures)
    if results:
        _print_summary(results, columns, options.worst)
    elif not failures:
        failures.append("no job has such a name, size and type")
    for failure in failures:
        print(f"error: {failure}", file=sys.stderr)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
