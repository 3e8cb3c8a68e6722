"""Prints the times as they come, and then the means and the compile times."""

import platform
import statistics
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from bench.contestant import Contestant
from bench.kernels import Case
from bench.peers import SUBJECT
from bench.race import Outcome, Timing

_TIE = 1.15


def case_columns(kernel: str, workload: str) -> str:
    return f"{kernel:<16}{workload:<26}"


def _processor() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    facts = {key.strip(): value.strip() for key, _, value in (x.partition(":") for x in lines)}
    if "model name" not in facts:
        return platform.machine()
    widest = [name for name in ("avx512f", "avx2") if name in facts.get("flags", "").split()][:1]
    details = [f"family {facts.get('cpu family')}", f"model {facts.get('model')}", *widest]
    return f"{facts['model name']} ({', '.join(details)})"


def _verdict(ratio: float) -> str:
    word = "win" if ratio >= _TIE else "tie" if ratio > 1 / _TIE else "LOSS"
    return f"{ratio:6.2f}x {word:<4}"


def _cell(timing: Timing | None, failed: bool) -> str:
    if timing:
        return f"{timing.best * 1e3:10.3f} {timing.spread:<+5.0%}"
    return f"{'FAILED' if failed else '-':>10}      "


class Report:
    def __init__(self, contestants: dict[str, Contestant], threads: Sequence[int]) -> None:
        self._contestants = contestants
        self._threads = threads
        self._ratios: dict[str, dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
        self._compile_seconds: dict[str, dict[str, list[float]]] = defaultdict(dict)
        self.failures: list[str] = []

    def print_heading(self, rounds: int) -> None:
        print(_processor())
        print(", ".join(f"{name} {each.version()}" for name, each in self._contestants.items()))
        print(f"Milliseconds: the best of {rounds} interleaved rounds, and the median's excess.")
        print(f"Ratio: the fastest peer's time over {SUBJECT}'s. A gap under 15% is a tie.\n")
        names = "".join(f"{name:>10}      " for name in self._contestants)
        print(f"{case_columns('kernel', 'workload')}threads{names}{'ratio':>7}       fastest peer")

    def add(self, case: Case, outcome: Outcome) -> None:
        for threads, timings in outcome.timings.items():
            row = f"{case_columns(case.kernel, case.label)}{threads:>7}"
            for name in self._contestants:
                row += _cell(timings.get(name), name in outcome.failures)
            peers = [timing for name, timing in timings.items() if name != SUBJECT]
            if peers:
                rival, verdict = min(peers, key=lambda timing: timing.best), ""
                if SUBJECT in timings:
                    ratio = rival.best / timings[SUBJECT].best
                    self._ratios[case.kernel][threads].append(ratio)
                    verdict = _verdict(ratio)
                row += f"{verdict:<12}  {rival.contestant} {rival.variant}"
            print(row.rstrip(), flush=True)
        for name, timing in outcome.timings[max(self._threads)].items():
            if timing.compile_seconds is not None:
                by_kernel = self._compile_seconds[name]
                by_kernel.setdefault(case.kernel, []).append(timing.compile_seconds)
        for name, reason in outcome.failures.items():
            self.failures.append(f"{name} failed {case.kernel} on {case.label}: {reason}")

    def print_summary(self) -> None:
        if self._ratios:
            self._print_means()
        for name, by_kernel in self._compile_seconds.items():
            # A kernel's later workloads may reuse its code, so only the slowest counts.
            slowest = {kernel: max(seconds) * 1e3 for kernel, seconds in by_kernel.items()}
            print(f"\nMilliseconds for {name} to compile, with the start of any tools that it runs")
            slowest["median"] = statistics.median(slowest.values())
            for kernel, milliseconds in slowest.items():
                print(f"{kernel:<16}{milliseconds:7.0f}")

    def _print_means(self) -> None:
        print("\nGeometric mean of the ratios, and the worst of them")
        print(f"{'kernel':<16}threads{'mean':>8}{'worst':>13}  workloads")
        means: dict[int, list[float]] = defaultdict(list)
        for kernel, by_threads in self._ratios.items():
            for threads, ratios in by_threads.items():
                mean = statistics.geometric_mean(ratios)
                means[threads].append(mean)
                worst = f"{min(ratios):6.2f}x{len(ratios):>11}"
                print(f"{kernel:<16}{threads:>7} {_verdict(mean)} {worst}")
        for threads, of_kernels in means.items():
            overall = statistics.geometric_mean(of_kernels)
            print(f"{'these kernels':<16}{threads:>7} {_verdict(overall)}")
        if self.failures:
            print("The means leave out the runs that failed.")
