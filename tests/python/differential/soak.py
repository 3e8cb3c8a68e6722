"""Runs random programs against the oracle, then looks for ones whose cost grows too fast."""

import argparse
import collections
import functools
import itertools
import os
import re
import sys
import time

import numpy as np
import probe

from differential import gradients, growth, programs
from differential.cases import Case, Verdict, judge
from differential.relations import TooLargeError
from differential.seeds import drawer_of
from differential.shrink import shrink
from differential.workers import OUT_OF_TIME, Worker, share


def draw(seed, scale, only=""):
    """A case that the oracle can afford, and what it expects."""
    drawer, entropy = drawer_of(seed, only)
    rng = np.random.default_rng(entropy)
    while True:
        try:
            case = (gradients.draw if only == "gradients" else drawer.case)(drawer(rng, scale))
            return case, case.expected()
        except (programs.RedrawError, TooLargeError):
            continue


def _judge(task, started):
    """Of a case, or the case of a seed."""
    if isinstance(task, Case):
        try:
            case, expected = task, task.expected()
        except (TooLargeError, TypeError, OverflowError):
            # Shrinking has made a program that NumPy or the oracle refuses.
            return Verdict("")
    else:
        case, expected = draw(*task)
    started(case.program())
    try:
        verdict = gradients.judge(case) if case.order else judge(case, expected)
    except MemoryError:
        verdict = Verdict("refused: out of memory")
    is_cliff = verdict.fault.startswith("refused") and "memory" in verdict.fault
    return Verdict(f"{OUT_OF_TIME} (memory): {case.program()}") if is_cliff else verdict


class Soak:
    def __init__(self, scale, time_limit, shrinks=True, only=""):
        self.scale, self.time_limit, self.shrinks = scale, time_limit, shrinks
        self.only = only
        self.cases, self.compared, self.wrong, self.slow = 0, 0, {}, {}
        self.paths = collections.Counter(dict.fromkeys(probe.collect_paths(), 0))

    def run(self, seeds, jobs, report=lambda text: None):
        one = functools.partial(self._one, report=report)
        for verdict in share(seeds, one, [Worker(_judge, self.time_limit) for _ in range(jobs)]):
            self.cases += 1
            self.compared += verdict.compared > 0
            self.paths.update(verdict.paths)

    def _one(self, worker, seed, report):
        verdict = worker.judge((seed, self.scale, self.only))
        if verdict.fault.startswith(OUT_OF_TIME):
            self.slow[seed] = verdict.fault
            report(f"seed {seed}: {verdict.fault}")
        elif verdict.fault:
            self.wrong[seed] = self._explained(worker, seed, verdict)
            report(f"seed {seed}: {self.wrong[seed]}\n")
        return verdict

    def _explained(self, worker, seed, verdict):
        def kind(fault):
            if fault.startswith("refused"):
                # Shrinking easily makes a program that is refused for another, good reason.
                return re.sub(r"'.*?'|[^a-z]", "", fault.splitlines()[0])
            return fault.split()[0].strip("0123456789") if fault else None

        def fails(simpler):
            return kind(worker.judge(simpler).fault) == kind(verdict.fault)

        case = draw(seed, self.scale, self.only)[0]
        # Many failures have one cause, and shrinking is slow.
        if self.shrinks and len(self.wrong) < 5:
            case = shrink(case, fails)
            verdict = worker.judge(case)
        return f"{verdict.fault}\n{case}"


def main():
    parser = argparse.ArgumentParser(prog="make soak ARGS=", description=__doc__)
    parser.add_argument("--minutes", type=float, help="of each search; 10, unless --cases is given")
    parser.add_argument("--cases", type=int)
    parser.add_argument("--seed", type=int, default=0, help="of the first case")
    parser.add_argument("--time-limit", type=float, default=5, help="seconds for each case")
    parser.add_argument("--small", action="store_true", help="small cases with moved thresholds")
    for only, text in [
        ("several", "only programs of several results"),
        ("constructs", "only programs with keep, gathering, selections or recurrences"),
        ("gradients", "the gradients of random programs instead; it implies --small"),
        ("growth", "only the search for costs that grow faster than the entries"),
    ]:
        parser.add_argument(f"--{only}", action="store_const", const=only, dest="only", help=text)
    parser.add_argument("--no-shrink", action="store_true")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    options = parser.parse_args()

    def seeds():
        end = time.monotonic() + 60 * (options.minutes or (float("inf") if options.cases else 10))
        numbers = itertools.islice(itertools.count(options.seed), options.cases)
        return itertools.takewhile(lambda _: time.monotonic() < end, numbers)

    report, failures = functools.partial(print, flush=True), 0
    if options.only != "growth":
        scale = programs.SMALL if options.small or options.only == "gradients" else programs.TRUE
        soak = Soak(scale, options.time_limit, not options.no_shrink, options.only)
        soak.run(seeds(), options.jobs, report)
        report("paths:", ", ".join(f"{path} {count}" for path, count in soak.paths.items()))
        cpus = ", ".join(programs.cpus())
        report(f"{soak.cases} cases on {cpus}; {soak.compared} had a sure answer")
        report(f"{len(soak.wrong)} wrong, {len(soak.slow)} out of time or memory")
        failures += len(soak.wrong)
    if options.only == "growth" or not (options.only or options.small):
        failures += growth.search(seeds(), options.jobs, not options.no_shrink, report)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
