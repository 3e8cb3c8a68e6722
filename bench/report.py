"""Prints the times as they come, and then the means and the compile times."""

import platform
import statistics
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from bench.chart import draw_chart
from bench.contestant import Contestant
from bench.kernels import Case
from bench.peers import Lineup
from bench.race import Outcome, Timing

_TIE = 1.15
_FASTEST = "the fastest peer"
_PLAIN = ", plain"
"""Marks a kernel's race without prepared matrices, which enters no overall mean."""

_Ratios = dict[str, dict[int, list[float]]]
"""By kernel and thread count."""


def case_columns(kernel: str, workload: str) -> str:
    return f"{kernel:<24}{workload:<26}"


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
    def __init__(
        self, lineup: Lineup, contestants: dict[str, Contestant], threads: Sequence[int]
    ) -> None:
        self._subject = lineup.subject
        self._peers = [name for name in contestants if name != lineup.subject]
        self._rivals = self._peers if lineup.rates_each_peer else [_FASTEST]
        self._contestants = contestants
        self._threads = threads
        self._ratios: dict[str, _Ratios] = defaultdict(
            lambda: defaultdict(lambda: defaultdict(list))
        )
        self._compile_seconds: dict[str, dict[str, list[float]]] = defaultdict(dict)
        self.failures: list[str] = []

    def print_heading(self, rounds: int) -> None:
        print(_processor())
        print(", ".join(f"{name} {each.version()}" for name, each in self._contestants.items()))
        print(f"Milliseconds: the best of {rounds} interleaved rounds, and the median's excess.")
        whose = _FASTEST if self._rivals == [_FASTEST] else "each peer"
        print(f"Ratio: {whose}'s time over {self._subject}'s. A gap under 15% is a tie.\n")
        names = "".join(f"{name:>10}      " for name in self._contestants)
        titles = ["  ratio" if rival == _FASTEST else f" vs {rival}" for rival in self._rivals]
        ratios = "".join(f"{title:<12}" for title in titles)
        print(f"{case_columns('kernel', 'workload')}threads{names}{ratios}  fastest peer")

    def _row(
        self, kernel: str, label: str, threads: int, timings: dict[str, Timing], outcome: Outcome
    ) -> str:
        row = f"{case_columns(kernel, label)}{threads:>7}"
        for name in self._contestants:
            row += _cell(timings.get(name), name in outcome.failures)
        peers = {name: timings[name] for name in self._peers if name in timings}
        if peers:
            fastest = peers[_FASTEST] = min(peers.values(), key=lambda timing: timing.best)
            for rival in self._rivals:
                verdict = ""
                if rival in peers and self._subject in timings:
                    ratio = peers[rival].best / timings[self._subject].best
                    self._ratios[rival][kernel][threads].append(ratio)
                    verdict = _verdict(ratio)
                row += f"{verdict:<12}"
            row += f"  {fastest.contestant} {fastest.variant}"
        return row.rstrip()

    def add(self, case: Case, outcome: Outcome) -> None:
        for threads, timings in outcome.timings.items():
            row = self._row(case.kernel, case.label, threads, timings, outcome)
            for each in outcome.unsorted:
                if each.threads == threads:
                    row += f"; {each.contestant} unsorted {each.best * 1e3:.3f}"
            for name, seconds in sorted(outcome.preparations.items()):
                row += f"; {name} prepares in {seconds * 1e3:.1f}"
            print(row, flush=True)
            if plain := outcome.plain.get(threads):
                print(self._row(case.kernel + _PLAIN, case.label, threads, plain, outcome))
        for name, timing in outcome.timings[max(self._threads)].items():
            if timing.compile_seconds is not None:
                by_kernel = self._compile_seconds[name]
                by_kernel.setdefault(case.kernel, []).append(timing.compile_seconds)
        for name, reason in outcome.failures.items():
            self.failures.append(f"{name} failed {case.kernel} on {case.label}: {reason}")

    def print_summary(self) -> None:
        for rival, ratios in self._ratios.items():
            self._print_means(rival, ratios)
        for name, by_kernel in self._compile_seconds.items():
            # A kernel's later workloads may reuse its code, so only the slowest counts.
            slowest = {kernel: max(seconds) * 1e3 for kernel, seconds in by_kernel.items()}
            print(f"\nMilliseconds for {name} to compile, with the start of any tools that it runs")
            slowest["median"] = statistics.median(slowest.values())
            for kernel, milliseconds in slowest.items():
                print(f"{kernel:<16}{milliseconds:7.0f}")

    def draw(self, file: Path) -> None:
        threads = max(self._threads)
        ratios = {
            kernel: each[threads]
            for kernel, each in self._ratios[_FASTEST].items()
            if not kernel.endswith(_PLAIN)
        }
        draw_chart(ratios, f"{threads} threads, {_processor()}", file)

    def _print_means(self, rival: str, by_kernel: _Ratios) -> None:
        print(f"\nGeometric mean of the ratios to {rival}, and the worst of them")
        print(f"{'kernel':<24}threads{'mean':>8}{'worst':>13}  workloads")
        means: dict[int, list[float]] = defaultdict(list)
        for kernel, by_threads in by_kernel.items():
            for threads, ratios in by_threads.items():
                mean = statistics.geometric_mean(ratios)
                means[threads] += [] if kernel.endswith(_PLAIN) else [mean]
                worst = f"{min(ratios):6.2f}x{len(ratios):>11}"
                print(f"{kernel:<24}{threads:>7} {_verdict(mean)} {worst}")
        for threads, of_kernels in means.items():
            overall = statistics.geometric_mean(of_kernels)
            print(f"{'these kernels':<24}{threads:>7} {_verdict(overall)}")
        if self.failures:
            print("The means leave out the runs that failed.")
