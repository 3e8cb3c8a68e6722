"""Looks for programs whose time or memory grows far faster than their entries."""

import functools
import math
import os
from dataclasses import replace

import numpy as np
from probe import Sparse

from differential.cases import Verdict
from differential.costs import CrashError, Meter
from differential.growing import Draw
from differential.shrink import shrink, simpler_programs, with_operand
from differential.work import is_linear
from differential.workers import Worker, share

FACTOR, MOST_GROWTH = 10, 30
# Each size is grown by the factor. A finding must show at both sizes of a pair. The small pair
# catches most findings cheaply; the large one still keeps the operands in the last-level cache.
PAIRS = [(400, 800), (4000, 2000)]
LARGEST = FACTOR * max(PAIRS[-1])
# Less than this is never a finding. At the largest size, n * n bytes are well above both.
LEAST_SECONDS, LEAST_BYTES = 0.01, 256 << 20
# No linear program comes near this before it is grown.
MOST_SECONDS = 0.5
TIME_LIMIT, MOST_SHRUNK = 600, 5
REFUSALS = (TypeError, OverflowError, ValueError, CrashError)


def excess(before, after):
    """What grew too much between two costs, in words; empty if nothing did."""
    if after.bytes > max(LEAST_BYTES, MOST_GROWTH * before.bytes):
        return f"memory grew from {before.bytes / 2**20:.0f} to {after.bytes / 2**20:.0f} MiB"
    if after.seconds > (limit := _allowed(before.seconds)):
        over, reached = ("over ", limit) if after.seconds == math.inf else ("", after.seconds)
        return f"time grew from {1e3 * before.seconds:.2f} to {over}{1e3 * reached:.1f} ms"
    return ""


def _allowed(seconds):
    return max(LEAST_SECONDS, MOST_GROWTH * seconds)


def _is_negligible(meter):
    cost = meter.cost(LEAST_SECONDS, enough=LEAST_SECONDS)
    return cost.seconds <= LEAST_SECONDS and cost.bytes <= LEAST_BYTES


def _growth(small, large):
    if _is_negligible(large):
        return ""
    before = small.cost(MOST_SECONDS)
    if before.seconds > MOST_SECONDS:
        return f"over {MOST_SECONDS} s before it grew"
    limit = _allowed(before.seconds)
    return excess(before, large.cost(limit, enough=limit))


def _plainer(case):
    for name, operand in case.operands().items():
        if isinstance(operand, Sparse):
            plain = "csr" if len(operand.shape) == 2 else "csf"
            if operand.format != plain:
                yield with_operand(case, name, replace(operand, format=plain))
            if operand.fill != 0:
                yield with_operand(case, name, replace(operand, fill=operand.values.dtype.type(0)))


def _simpler(cases):
    """The same simplifications at each size."""
    return list(zip(*([*simpler_programs(x), *_plainer(x)] for x in cases), strict=True))


def _growth_if_linear(cases):
    try:
        return is_linear(cases[0]) and _growth(*map(Meter, cases))
    except REFUSALS:
        # Shrinking has made a program that NumPy or Tenuis refuses.
        return ""


def _kind_of(operand):
    if isinstance(operand, Sparse):
        kind = f"{operand.values.dtype} {operand.shape} {operand.format}, fill {operand.fill}"
        return f"{kind}, {len(operand.values)} entries"
    return f"{operand.dtype} {operand.shape} dense" if np.ndim(operand) else operand


def describe(case):
    text = case.program()
    lines = [text, f"sizes: {case.sizes_in(text)}"]
    lines += [f"result formats: {case.settings['formats']}"] * any(case.settings["formats"])
    lines += [f"{name}: {_kind_of(operand)}" for name, operand in case.operands().items()]
    return "\n  ".join(lines)


def _find(draw):
    """What grew too much, and the cases before and after that; or None."""
    meter = functools.cache(lambda size: Meter(draw.at(size)))
    if _is_negligible(meter(LARGEST)):
        return None
    for sizes in PAIRS:
        for size in sizes:
            if not (fault := _growth(meter(size), meter(FACTOR * size))):
                break
        else:
            return fault, (draw.at(size), draw.at(FACTOR * size))
    return None


def _judge(task, started):
    seed, shrinks = task
    # The other tests verify the passes. Here that would only take time.
    os.environ.pop("TENUIS_VERIFY", None)
    draw = Draw(seed, PAIRS[0][0], LARGEST)
    started(draw.at(LARGEST).program())
    try:
        found = _find(draw)
    except REFUSALS as error:
        return Verdict(f"failed: {error}\n  {describe(draw.at(LARGEST))}")
    if not found:
        return Verdict("")
    fault, cases = found
    if shrinks:
        cases = shrink(cases, _growth_if_linear, _simpler, attempts=60)
        fault = _growth_if_linear(cases) or fault
    return Verdict(f"{fault}\n  {describe(cases[1])}")


def search(seeds, jobs, shrinks, report):
    """Reports each finding, and returns their number."""
    findings = []

    def one(worker, seed):
        # Many findings have one cause, and shrinking is slow.
        if fault := worker.judge((seed, shrinks and len(findings) < MOST_SHRUNK)).fault:
            findings.append(seed)
            report(f"seed {seed}: {fault}\n")

    draws = len(share(seeds, one, [Worker(_judge, TIME_LIMIT) for _ in range(jobs)]))
    report(f"{draws} programs grown {FACTOR} times; {len(findings)} failed or cost too much")
    return len(findings)
