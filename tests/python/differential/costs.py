"""The time and memory of one call of a case, without its compilation."""

import functools
import math
import mmap
import os
import re
import signal
import time
import traceback
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from probe import Sparse

import tenuis as tn

CALLS = 3
# What a first call may lose to fresh pages, in seconds.
GRACE = 0.05


@dataclass(frozen=True)
class Cost:
    # Infinite if the call was cut short.
    seconds: float
    # Infinite if it was refused them.
    bytes: float


class CrashError(Exception):
    pass


def _tensors_of(case):
    given = case.operands()
    tensors = {name: _tensor(operand) for name, operand in given.items()}
    for name, operand in given.items():
        other = given.get(getattr(operand, "pattern", ""))
        if other and operand.has_pattern_of(other):
            build, (arrays, *others) = tensors[name].__reduce__()
            shared = tensors[operand.pattern].__reduce__()[1][0][:-1]
            tensors[name] = build([*shared, arrays[-1]], *others)
    return tensors


def _tensor(operand):
    if not isinstance(operand, Sparse):
        return operand
    points, values = operand.points.T, operand.values
    return tn.from_coords(points, values, operand.shape, operand.format, operand.fill)


def _memory(field):
    return 1024 * int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1])


def _measure(call, found, enough):
    """Keeps the seconds and the bytes in `found` up to date, since it may be ended at any time."""
    before = _memory("VmSize")
    for number in range(CALLS):
        start = time.thread_time()
        try:
            call()
        except MemoryError:
            found[1] = math.inf
            return
        found[0] = min(found[0], time.thread_time() - start)
        if number == 0:
            found[1] = _memory("VmPeak") - before
        if found[0] <= enough:
            return


class Meter:
    """Runs a case on one thread. Of its settings only the results' formats count."""

    def __init__(self, case):
        self.case = case

    @functools.cached_property
    def _call(self):
        text, formats = self.case.program(), tuple(x or None for x in self.case.settings["formats"])
        kernel = tn.compile(text, formats, sizes=self.case.sizes_in(text))
        operands = _tensors_of(self.case)
        # That compiles it, and runs nothing.
        kernel.explain(**operands)
        return functools.partial(kernel, **operands)

    def cost(self, limit, enough=0):
        """The best CPU time of a few calls, and the memory of the first.

        One that takes only `enough` seconds is the last. They run in a child process, whose peak of
        memory starts afresh, and which is ended once they have had `limit` seconds each.
        """
        tn.set_num_threads(1)
        call, found = self._call, np.frombuffer(mmap.mmap(-1, 16))
        found[:] = math.inf, 0
        if not (child := os.fork()):
            try:
                signal.setitimer(signal.ITIMER_PROF, CALLS * limit + GRACE)
                _measure(call, found, enough)
                os._exit(0)
            except BaseException:
                traceback.print_exc()
                os._exit(1)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        if status not in (0, -signal.SIGPROF):
            raise CrashError(f"crashed with status {status}")
        return Cost(*found.tolist())
