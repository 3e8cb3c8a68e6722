"""What every task and graph of ours shares."""

import contextlib
import functools
import multiprocessing
import sys
import threading
from collections.abc import Callable, Sequence
from typing import Any

import dask.array as da
from dask.highlevelgraph import HighLevelGraph
from dask.task_spec import Task

from tenuis import _core

Chunks = tuple[tuple[int, ...], ...]
Block = tuple[int, ...]


def _respect_memory_limit() -> None:
    """A worker spills chunks to free memory, so little of what is freed may be kept for reuse."""
    if distributed := sys.modules.get("distributed"):
        with contextlib.suppress(ValueError):  # This is no worker.
            if limit := distributed.get_worker().memory_manager.memory_limit:
                _core.fit_spare_memory_to(limit)


def _within_share(function: Callable[..., Any], *arguments: Any) -> Any:
    # Dask keeps a thread or a child process busy for each core, unless it runs tasks in the caller.
    is_child = multiprocessing.parent_process() is not None
    if threading.current_thread() is threading.main_thread() and not is_child:
        return function(*arguments)
    _respect_memory_limit()
    before = _core.set_threads_here(1)
    try:
        return function(*arguments)
    finally:
        _core.set_threads_here(before)


def within_share(function: Callable[..., Any], *leading: Any) -> Callable[..., Any]:
    """The function, on no more threads than one task should use."""
    return functools.partial(_within_share, function, *leading)


def array_of(
    name: str, tasks: Sequence[Task], chunks: Chunks, meta: Any, inputs: Sequence[Any] = ()
) -> da.Array:
    layer = {task.key: task for task in tasks}
    graph = HighLevelGraph.from_collections(name, layer, dependencies=inputs)
    return da.Array(graph, name, chunks, meta=meta)
