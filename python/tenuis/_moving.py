"""What indexing, joining and reshaping share: their results' formats, and their offsets."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from tenuis import _core
from tenuis._core import Handle
from tenuis._foreign import Array, Shape, dense_array
from tenuis._steps import Step

PLAIN_FORMATS = ("csr", "csc", "dcsr", "dcsc", "csf")
"""They store each coordinate once, in order, and without padding."""


@functools.lru_cache(maxsize=256)
def offset(number: int) -> Array:
    """A number in a subscript is an array's element, so that another number needs no new code."""
    array = np.array([number], np.int64)
    array.flags.writeable = False
    return array


def format_like(x: Handle, shape: Shape, entries: int) -> str:
    """The format of x if it suits the shape at no greater cost, and otherwise empty."""
    format = x.format
    suits = format in ("coo", "csf") or (
        len(shape) == 2 and format in PLAIN_FORMATS and max(shape) <= 4 * (max(x.shape) + entries)
    )
    return format if suits and x.ndim > 1 else ""


def plain_format_of(x: Handle) -> str:
    """The format of x if it stores just the entries, in order, and otherwise `csf`."""
    return x.format if x.format in (*PLAIN_FORMATS, "coo") else "csf"


def empty_like(x: Handle, shape: Shape, format: str) -> Handle:
    nowhere = [np.empty(0, np.int64)] * len(shape)
    return _core.from_coords(nowhere, np.empty(0, x.dtype), shape, format, np.asarray(x.fill))


def settled(result: Handle, format: str) -> Handle:
    """Where no format is asked for, a result is built as `csf`. A matrix then becomes `csr` unless
    most of its rows are empty, as in `from_coords`.
    """
    if format or result.ndim != 2:
        return result
    used_rows = len(result.arrays()[1])
    return result if 2 * used_rows < result.shape[0] else result.asformat("csr")


@functools.lru_cache(maxsize=2048)
def _kernel(step: Step, format: str) -> _core.Kernel:
    return step.kernel_giving(format)


def run(step: Step, operands: Sequence[Any], format: str) -> Handle:
    return settled(_kernel(step, format or "csf").run(step.named(operands), dense_array), format)
