"""Checks and times the contestants on one job, interleaved so that noise hits all alike."""

import contextlib
import math
import statistics
import time
import timeit
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from bench.contestant import Attempt, Contestant
from bench.job import BenchmarkError, Job, difference
from bench.tensor import Tensor

# A short kernel is called again within its turn, so that it is seen with a warm cache.
_TURN_SECONDS = 0.02
# Shorter calls are timed in batches, so that reading the clock does not count.
_BATCH_SECONDS = 1e-4


@dataclass
class Timing:
    contestant: str
    threads: int
    variant: str
    compile_seconds: float | None
    preparation_seconds: float | None
    samples: list[float] = field(default_factory=list)

    @property
    def best(self) -> float:
        return min(self.samples)

    @property
    def spread(self) -> float:
        """How far the median round lies above the best, as a fraction."""
        return statistics.median(self.samples) / self.best - 1


@dataclass
class Outcome:
    timings: dict[int, dict[str, Timing]]
    """Each contestant's fastest attempt, by thread count."""
    failures: dict[str, str]
    unsorted: list[Timing] = field(default_factory=list)
    plain: dict[int, dict[str, Timing]] = field(default_factory=dict)
    """The same without the attempts that prepare a matrix, if there are any."""
    preparations: dict[str, float] = field(default_factory=dict)


def _fingerprint(job: Job) -> list[int]:
    return [zlib.crc32(array.data) for tensor in job.operands.values() for array in tensor.fields]


def _check(attempt: Attempt, job: Job, expected: Tensor) -> None:
    if job.out:
        job.out.values.fill(np.nan)
    result = attempt.run()
    try:
        problem = difference(
            job.out if job.out and attempt.writes_out else attempt.read(result), expected
        )
    finally:
        attempt.release(result)
    if problem:
        raise BenchmarkError(f"wrong result: {problem} {attempt.variant}".strip())


def _take_turn(attempt: Attempt) -> float:
    times: list[float] = []
    deadline = time.perf_counter() + _TURN_SECONDS
    while (start := time.perf_counter()) < deadline or not times:
        result = attempt.run()
        times.append(time.perf_counter() - start)
        attempt.release(result)
    return min(times)


def best_times(
    *calls: Callable[[], object],
    rounds: int = 5,
    turn_seconds: float = 0.15,
    clock: Callable[[], float] = time.perf_counter,
) -> list[float]:
    """Each call's least seconds. The usual turn outlasts the spinning of the last one's threads."""

    def turn(call: Callable[[], object]) -> float:
        timer, count, least = timeit.Timer(call, timer=clock), 1, math.inf
        deadline = clock() + turn_seconds
        while least == math.inf or clock() < deadline:
            seconds = timer.timeit(count)
            if seconds < _BATCH_SECONDS:
                count *= 2
            else:
                least = min(least, seconds / count)
        return least

    times = [[turn(call) for call in calls] for _ in range(rounds)]
    return [min(column) for column in zip(*times, strict=True)]


@contextlib.contextmanager
def _blaming(name: str, failures: dict[str, str]) -> Iterator[None]:
    try:
        yield
    except BenchmarkError as error:
        failures[name] = str(error)


def race(
    kernel: str, job: Job, contestants: dict[str, Contestant], threads: Sequence[int], rounds: int
) -> Outcome:
    expected, fingerprint = job.reference(), _fingerprint(job)
    failures: dict[str, str] = {}
    lanes: list[tuple[Attempt, Timing]] = []
    for name, contestant in contestants.items():
        with _blaming(name, failures):
            contestant.set_threads(max(threads))
            for attempt in contestant.prepare(kernel, job):
                for count in threads:
                    contestant.set_threads(count)
                    _check(attempt, job, expected)
                    preparation = attempt.preparation() if attempt.preparation else None
                    timing = Timing(
                        name, count, attempt.variant, attempt.compile_seconds, preparation
                    )
                    lanes.append((attempt, timing))
        if _fingerprint(job) != fingerprint:
            return Outcome({count: {} for count in threads}, {name: "it changed its operands"})

    order = np.random.default_rng(0)
    for _ in range(rounds):
        for index in order.permutation(len(lanes)):
            attempt, timing = lanes[index]
            if timing.contestant not in failures:
                with _blaming(timing.contestant, failures):
                    contestants[timing.contestant].set_threads(timing.threads)
                    timing.samples.append(_take_turn(attempt))

    fastest: dict[int, dict[str, Timing]] = {count: {} for count in threads}
    plain: dict[int, dict[str, Timing]] = {count: {} for count in threads}
    unsorted, preparations = [], {}
    for attempt, timing in sorted(
        (lane for lane in lanes if lane[1].contestant not in failures),
        key=lambda lane: lane[1].best,
    ):
        if attempt.is_sorted:
            fastest[timing.threads].setdefault(timing.contestant, timing)
        else:
            unsorted.append(timing)
        if timing.preparation_seconds is None:
            plain[timing.threads].setdefault(timing.contestant, timing)
        else:
            preparations[timing.contestant] = timing.preparation_seconds
    return Outcome(fastest, failures, unsorted, plain if preparations else {}, preparations)
