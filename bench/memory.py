"""Measures how far one call raises the peak resident memory of a fresh process."""

import ctypes
import multiprocessing
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from bench.job import BenchmarkError, difference
from bench.kernels import Case
from bench.peers import CONTESTANTS
from bench.report import case_columns

T = TypeVar("T")


@dataclass(frozen=True)
class _Usage:
    operands: int
    result: int
    growth: int


def _peak_bytes() -> int:
    status = Path("/proc/self/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024


def growth_of_peak(call: Callable[[], T]) -> tuple[T, int]:
    # Freed memory that is still resident would hide the call's own.
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")
    before = _peak_bytes()
    return call(), _peak_bytes() - before


def in_fresh_process(function: Callable[..., T], *arguments: object) -> T:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def _measure(name: str, case: Case, threads: int) -> _Usage | None:
    contestant = CONTESTANTS[name]()
    contestant.set_threads(threads)
    job = case.job()
    if not job or not (attempts := contestant.prepare(case.kernel, job)):
        return None
    handle, growth = growth_of_peak(attempts[0].run)

    result = job.out or attempts[0].read(handle)
    problem = difference(result, job.reference())
    attempts[0].release(handle)
    if problem:
        raise BenchmarkError(f"{name} failed {case.kernel} on {case.label}: {problem}")
    return _Usage(sum(tensor.nbytes for tensor in job.operands.values()), result.nbytes, growth)


def print_memory_table(name: str, cases: Sequence[Case], threads: Sequence[int]) -> None:
    print(f"Megabytes. Growth: the rise in peak resident memory in {name}'s first call, which")
    print(
        "touches the result for the first time. Ratio: (operands + growth) / (operands + result).\n"
    )
    titles = "".join(f"{title:>10}" for title in ("operands", "result", "growth", "ratio"))
    print(f"{case_columns('kernel', 'workload')}threads{titles}")
    for case in cases:
        for count in threads:
            if usage := in_fresh_process(_measure, name, case, count):
                sizes = (usage.operands, usage.result, usage.growth)
                ratio = (usage.operands + usage.growth) / (usage.operands + usage.result)
                cells = "".join(f"{size / 1e6:10.1f}" for size in sizes) + f"{ratio:10.2f}"
                print(f"{case_columns(case.kernel, case.label)}{count:>7}{cells}", flush=True)
