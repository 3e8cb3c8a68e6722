"""Runs random programs against the oracle for as long as asked, and shrinks those that fail."""

import argparse
import collections
import itertools
import multiprocessing
import os
import re
import resource
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import probe

from differential import programs
from differential.cases import Case, Verdict, judge
from differential.constructs import ConstructDrawer
from differential.relations import TooLargeError
from differential.several import SeveralDrawer
from differential.shrink import shrink

MEMORY_LIMIT = 4 << 30
OUT_OF_TIME = "out of time"


def _drawer_of(seed, only):
    """Its class and its entropy. Every third seed draws constructs, and of the others every fifth
    draws several results.
    """
    if only == "constructs" or (not only and seed % 3 == 1):
        return ConstructDrawer, [seed, 2]
    if only == "several":
        return SeveralDrawer, [seed, 1]
    return (SeveralDrawer, [seed // 5, 1]) if seed % 5 == 4 else (programs.Drawer, seed - seed // 5)


def draw(seed, scale, only=""):
    """A case that the oracle can afford, and what it expects."""
    drawer, entropy = _drawer_of(seed, only)
    rng = np.random.default_rng(entropy)
    while True:
        try:
            case = drawer(rng, scale).case()
            return case, case.expected()
        except (programs.RedrawError, TooLargeError):
            continue


def _serve(connection):
    """Judges cases, or the cases of seeds. It says when the oracle is done and Tenuis starts."""
    # A kernel from the cache would take none of the compiler's paths.
    os.environ["TENUIS_CACHE_DIR"] = ""
    # The workers share the cores, so their idle threads must not spin.
    os.environ["OMP_WAIT_POLICY"] = "passive"
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_LIMIT, MEMORY_LIMIT))
    while task := connection.recv():
        if isinstance(task, Case):
            try:
                case, expected = task, task.expected()
            except (TooLargeError, TypeError, OverflowError):
                # Shrinking has made a program that NumPy or the oracle refuses.
                connection.send(None)
                continue
        else:
            case, expected = draw(*task)
        connection.send(case.program())
        try:
            connection.send(judge(case, expected))
        except MemoryError:
            connection.send(Verdict("refused: out of memory"))


class Worker:
    """A process to run cases in, which is replaced if one crashes it or takes too long."""

    def __init__(self, time_limit):
        self.time_limit, self.process = time_limit, None

    def judge(self, task):
        if not self.process:
            context = multiprocessing.get_context("spawn")
            self.connection, theirs = context.Pipe()
            self.process = context.Process(target=_serve, args=(theirs,), daemon=True)
            self.process.start()
            theirs.close()
        self.connection.send(task)
        if not (text := self.connection.recv()):
            return Verdict("")
        try:
            if self.connection.poll(self.time_limit):
                verdict = self.connection.recv()
                is_cliff = verdict.fault.startswith("refused") and "memory" in verdict.fault
                return Verdict(f"{OUT_OF_TIME} (memory): {text}") if is_cliff else verdict
            fault = f"{OUT_OF_TIME}: {text}"
        except EOFError:
            self.process.join()
            fault = f"crashed with status {self.process.exitcode}"
        self.close()
        return Verdict(fault)

    def close(self):
        if self.process:
            self.process.kill()
            self.process.join()
            self.process = None


class Soak:
    def __init__(self, scale, time_limit, shrinks=True, only=""):
        self.scale, self.time_limit, self.shrinks = scale, time_limit, shrinks
        self.only = only
        self.cases, self.compared, self.wrong, self.slow = 0, 0, {}, {}
        self.paths = collections.Counter(dict.fromkeys(probe.collect_paths(), 0))

    def run(self, seeds, jobs, report=lambda text: None):
        seeds = iter(seeds)

        def work(_):
            worker = Worker(self.time_limit)
            try:
                return [self._one(worker, seed, report) for seed in seeds]
            finally:
                worker.close()

        with ThreadPoolExecutor(jobs) as pool:
            for verdict in itertools.chain.from_iterable(pool.map(work, range(jobs))):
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
    parser.add_argument("--minutes", type=float, help="default: 10, unless --cases is given")
    parser.add_argument("--cases", type=int)
    parser.add_argument("--seed", type=int, default=0, help="of the first case")
    parser.add_argument("--time-limit", type=float, default=5, help="seconds for each case")
    parser.add_argument("--small", action="store_true", help="small cases with moved thresholds")
    for only, text in [
        ("several", "only programs of several results"),
        ("constructs", "only programs with keep, gathering, selections or recurrences"),
    ]:
        parser.add_argument(f"--{only}", action="store_const", const=only, dest="only", help=text)
    parser.add_argument("--no-shrink", action="store_true")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    options = parser.parse_args()

    end = time.monotonic() + 60 * (options.minutes or (float("inf") if options.cases else 10))
    seeds = itertools.islice(itertools.count(options.seed), options.cases)
    scale = programs.SMALL if options.small else programs.TRUE
    soak = Soak(scale, options.time_limit, not options.no_shrink, options.only)
    soak.run(
        itertools.takewhile(lambda _: time.monotonic() < end, seeds),
        options.jobs,
        lambda text: print(text, flush=True),
    )
    print("paths:", ", ".join(f"{path} {count}" for path, count in soak.paths.items()))
    print(f"{soak.cases} cases on {', '.join(programs.cpus())}; {soak.compared} had a sure answer")
    print(f"{len(soak.wrong)} wrong, {len(soak.slow)} out of time or memory")
    return 1 if soak.wrong else 0


if __name__ == "__main__":
    sys.exit(main())
