"""Runs the jobs whose names match, and prints each peer's time over Tenuis's."""

import argparse
import re
import statistics
import sys

import tenuis as tn
from bench.algorithms import assembling, examples, restructuring, selecting, solving
from bench.algorithms.contest import THREADS, Job, check
from bench.contestant import share_one_openmp
from bench.memory import in_fresh_process
from bench.race import best_times

JOBS = [*restructuring.JOBS, *selecting.JOBS, *solving.JOBS, *assembling.JOBS, *examples.JOBS]
_ROW = "{:18}{:10}{:20}{:>10}{:>10}{:>8}{:>8}"


def _race(job: Job, rounds: int) -> list[float]:
    """Prints a row for each peer, and gives the ratios that have a target."""
    contest, ways = job.prepare(), []
    for peer in contest.peers:
        for way in peer.ways:
            check(contest.ours(), peer.read(way()))
            ways.append(way)
    times = iter(best_times(contest.ours, *ways, rounds=rounds))
    ours, ratios = next(times), []
    for peer in contest.peers:
        theirs = min(next(times) for _ in peer.ways)
        figures = (f"{x:.2f}" for x in (ours * 1e3, theirs * 1e3, theirs / ours))
        target = f"{peer.target:.2f}" if peer.target else ""
        row = _ROW.format(job.name, job.workload, peer.name, *figures, target)
        print(row + "  below" * (theirs / ours < (peer.target or 0)), flush=True)
        if peer.target:
            ratios.append(theirs / ours)
    if contest.memory:
        print(f"{'':28}{in_fresh_process(contest.memory)}", flush=True)
    return ratios


def main() -> int:
    names = " ".join(dict.fromkeys(job.name for job in JOBS))
    parser = argparse.ArgumentParser("bench.algorithms", description=__doc__, epilog=names)
    parser.add_argument("job", nargs="*", help="a regular expression that a job's name contains")
    inputs = sorted({job.workload for job in JOBS})
    parser.add_argument("--workload", nargs="+", choices=inputs, help="only these inputs")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    chosen = [
        job
        for job in JOBS
        if re.search("|".join(options.job), job.name)
        and job.workload in (options.workload or [job.workload])
    ]
    if not chosen:
        parser.error("no job has such a name and workload")

    share_one_openmp()
    tn.set_num_threads(THREADS)
    print(_ROW.format("job", "workload", "peer", "tenuis ms", "peer ms", "ratio", "target"))
    restructured, failures = [], 0
    for job in chosen:
        try:
            ratios = _race(job, options.rounds)
        except (AssertionError, IndexError, ValueError, TypeError, MemoryError) as error:
            print(f"{job.name} failed on {job.workload}: {error}", file=sys.stderr)
            failures += 1
            continue
        if job in restructuring.JOBS:
            restructured += ratios
    if restructured:
        mean = statistics.geometric_mean(restructured)
        print(f"\nindexing, joining and converting: {mean:.2f} as a geometric mean; target 1.50")
    return min(failures, 1)


if __name__ == "__main__":
    sys.exit(main())
