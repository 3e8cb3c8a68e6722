"""The benchmark's command line."""

import argparse
import sys
from pathlib import Path

import scipy.io

import bench
from bench.contestant import share_one_openmp
from bench.job import BenchmarkError
from bench.kernels import KERNELS, Case
from bench.memory import print_memory_table
from bench.peers import CONTESTANTS, DIRECT, RUNTIME_LIBRARY
from bench.places import REAL_MATRICES
from bench.race import race
from bench.report import Report
from bench.workloads import MatrixFile

_REAL = [MatrixFile(path) for path in sorted(REAL_MATRICES.glob("*.mtx*"))]
_GENERATED = sorted({each.name for kernel in KERNELS.values() for each in kernel.workloads})
_GROUPS = {"generated": _GENERATED, "real": [file.name for file in _REAL]}


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"'{text}' is not a positive whole number")
    return int(text)


def _matrix_file(text: str) -> MatrixFile:
    try:
        scipy.io.mmread(text)
    except (OSError, ValueError, EOFError) as error:
        raise argparse.ArgumentTypeError(f"cannot read '{text}': {error}") from None
    return MatrixFile(Path(text))


def _parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m bench", description=bench.__doc__)
    for option, choices in {
        "--kernel": list(KERNELS),
        "--workload": [*_GROUPS, *_GROUPS["generated"], *_GROUPS["real"]],
        "--peer": list(CONTESTANTS),
    }.items():
        default = "the subject's usual peers" if option == "--peer" else "all"
        listed = f"any of {', '.join(choices)} (default: {default})"
        parser.add_argument(
            option, nargs="+", action="extend", choices=choices, metavar="NAME", help=listed
        )
    parser.add_argument(
        "--matrix",
        nargs="+",
        action="extend",
        type=_matrix_file,
        metavar="FILE",
        help="run on the patterns of these Matrix Market files instead",
    )
    parser.add_argument(
        "--threads", nargs="+", type=_count, default=[1, 2], metavar="N", help="default: 1 2"
    )
    parser.add_argument("--rounds", type=_count, default=5, metavar="N", help="default: 5")
    parser.add_argument("--peers-only", action="store_true", help="leave the subject out")
    parser.add_argument(
        "--runtime-library",
        action="store_const",
        dest="lineup",
        const=RUNTIME_LIBRARY,
        default=DIRECT,
        help="race Tenuis's runtime lowering (tenuis-rt) against its direct code generation"
        " (tenuis) and MLIR's runtime lowering (mlir-rt)",
    )
    parser.add_argument("--memory", action="store_true", help="measure peak memory, not time")
    parser.add_argument("--chart", type=Path, metavar="FILE.png", help="draw the ratios too")
    return parser.parse_args()


def _chosen_cases(options: argparse.Namespace) -> list[Case]:
    wanted = options.workload or ([] if options.matrix else _GROUPS)
    names = {name for choice in wanted for name in _GROUPS.get(choice, [choice])}
    cases = []
    for kernel in (KERNELS[name] for name in options.kernel or KERNELS):
        workloads = [each for each in kernel.workloads if each.name in names]
        if kernel.takes_matrices:
            workloads += [file for file in _REAL if file.name in names] + (options.matrix or [])
        cases += [Case(kernel.name, each, suffix) for each in workloads for suffix in kernel.jobs]
    if not cases:
        raise BenchmarkError("none of these kernels runs on these workloads")
    return cases


def _run(options: argparse.Namespace) -> list[str]:
    cases = _chosen_cases(options)
    subject = options.lineup.subject
    peers = [name for name in options.peer or options.lineup.peers if name != subject]
    names = peers if options.peers_only else [subject, *peers]
    if options.memory:
        for name in peers if options.peers_only else [subject]:
            print_memory_table(name, cases, options.threads)
        return []

    share_one_openmp()
    contestants = {name: CONTESTANTS[name]() for name in names}
    report = Report(options.lineup, contestants, options.threads)
    report.print_heading(options.rounds)
    for case in cases:
        if job := case.job():
            report.add(case, race(case.kernel, job, contestants, options.threads, options.rounds))
    report.print_summary()
    if options.chart:
        report.draw(options.chart)
    return report.failures


def main() -> int:
    try:
        failures = _run(_parse_options())
    except BenchmarkError as error:
        failures = [str(error)]
    for failure in failures:
        print(f"error: {failure}", file=sys.stderr)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
