"""Processes to run cases in, so that a search outlives a crash or an endless call."""

import itertools
import multiprocessing
import os
import resource
from concurrent.futures import ThreadPoolExecutor

from conftest import IS_SANITIZED

from differential.cases import Verdict

MEMORY_LIMIT = 4 << 30
OUT_OF_TIME = "out of time"


def _serve(connection, judge):
    # A kernel from the cache would take none of the compiler's paths.
    os.environ["TENUIS_CACHE_DIR"] = ""
    # A sanitizer reserves terabytes, after which any limit would refuse all memory.
    if not IS_SANITIZED:
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_LIMIT, MEMORY_LIMIT))
    while task := connection.recv():
        connection.send(judge(task, connection.send))


class Worker:
    """A process that calls `judge(task, started)`, and is replaced if it crashes or takes too long.

    `judge` returns a verdict. Its time runs from when it calls `started` with the program's text.
    """

    def __init__(self, judge, time_limit):
        self._judge, self.time_limit, self.process = judge, time_limit, None

    def judge(self, task):
        if not self.process:
            context = multiprocessing.get_context("spawn")
            self.connection, theirs = context.Pipe()
            self.process = context.Process(target=_serve, args=(theirs, self._judge), daemon=True)
            self.process.start()
            theirs.close()
        self.connection.send(task)
        if isinstance(text := self.connection.recv(), Verdict):
            return text
        try:
            if self.connection.poll(self.time_limit):
                return self.connection.recv()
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


def share(seeds, function, workers):
    """`function(worker, seed)` for each seed, with whichever worker is free."""
    seeds = iter(seeds)

    def work(worker):
        try:
            return [function(worker, seed) for seed in seeds]
        finally:
            worker.close()

    with ThreadPoolExecutor(len(workers)) as pool:
        return list(itertools.chain.from_iterable(pool.map(work, workers)))
