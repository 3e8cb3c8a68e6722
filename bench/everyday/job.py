"""A job is a line of Python with Tenuis, and the line that it replaces."""

import contextlib
import copy
import itertools
import pickle
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import scipy.io
import scipy.sparse as sp
import scipy.sparse.linalg
import scipy.special

import tenuis as tn
from bench.everyday.operands import (
    DENSE_MATRICES,
    RECIPES,
    SIZES,
    TENSORS,
    Case,
    like,
    operands_of,
)

TYPES = ("f64", "f32")
_MODULES = {"np": np, "sp": sp, "tn": tn, "copy": copy, "pickle": pickle, "like": like}
_MODULES |= {"io": scipy.io, "linalg": scipy.sparse.linalg, "special": scipy.special}


def _names_in(line: str) -> set[str]:
    return set(compile(line, "<job>", "eval").co_names)


@dataclass(frozen=True)
class Job:
    ours: str
    theirs: str = ""
    """Empty if it is the same line."""
    fill: str = "0"
    """That of our result, if it is sparse. SciPy cannot say."""
    read: Callable[[Any], Any] = lambda result: result
    """Makes either side's result comparable, and is not timed."""
    tolerance: float = 0
    """For results that differ by more than rounding."""
    label: str = ""
    names: Mapping[str, Any] = field(default_factory=dict)
    """What the lines name, apart from modules and operands."""
    setting: Callable[[], AbstractContextManager[Any]] = contextlib.nullcontext
    """Surrounds the race. It may give a dictionary of further names."""
    sizes: Sequence[str] = tuple(SIZES)
    types: Sequence[str] = TYPES

    @property
    def name(self) -> str:
        return self.label or self.ours

    @property
    def orders(self) -> str:
        return "CF" if _names_in(self.ours) & DENSE_MATRICES.keys() else "C"

    @property
    def cases(self) -> list[Case]:
        return list(itertools.starmap(Case, itertools.product(self.sizes, self.types, self.orders)))

    def calls(self, case: Case, names: Mapping[str, Any]) -> list[Callable[[], Any]]:
        """Ours and theirs."""
        return [
            self._call(self.ours, case, names, as_tensors=True),
            self._call(self.theirs or self.ours, case, names, as_tensors=False),
        ]

    def _call(
        self, line: str, case: Case, names: Mapping[str, Any], as_tensors: bool
    ) -> Callable[[], Any]:
        scope = {}
        for name in _names_in(line) & RECIPES.keys():
            scope[name] = getattr(operands_of(case), name)
            if as_tensors and name in TENSORS:
                scope[name] = tn.asarray(scope[name], "csf" if scope[name].ndim > 2 else None)
        call: Callable[[], Any] = eval(
            f"lambda: {line}", _MODULES | scope | {**self.names, **names}
        )
        return call

    def check(self, case: Case, ours: Any, theirs: Any) -> None:
        """Raises AssertionError unless both results have the same kind, shape and elements."""
        with np.errstate(all="ignore"):
            fill = eval(self.fill, _MODULES | {"zero": case.dtype.type(0)})
        tolerance = max(self.tolerance, 1e-4 if case.type == "f32" else 1e-9)
        _compare(self.read(ours), self.read(theirs), fill, tolerance)


def _nonzeros(shape: Sequence[int], coords: Any, values: Any) -> tuple[Any, Any]:
    """Their places in row-major order, and their values. SciPy drops zeros that we store."""
    places = np.ravel_multi_index(tuple(coords), shape)[values != 0]
    order = np.argsort(places, kind="stable")
    return places[order], values[values != 0][order]


def _compare(ours: Any, theirs: Any, fill: Any, tolerance: float) -> None:
    if isinstance(theirs, tuple | list):
        for mine, other in zip(ours, theirs, strict=True):
            _compare(mine, other, fill, tolerance)
        return
    ours = tn.asarray(ours) if sp.issparse(ours) else ours
    assert np.shape(ours) == np.shape(theirs), f"{np.shape(ours)} is not {np.shape(theirs)}"
    if sp.issparse(theirs):
        assert isinstance(ours, tn.Tensor), "the result is not sparse"
        np.testing.assert_allclose(ours.fill, fill, tolerance, err_msg="the fills differ")
        entries = theirs.tocoo()
        places, ours = _nonzeros(ours.shape, ours.coords, ours.values)
        expected, theirs = _nonzeros(theirs.shape, entries.coords, entries.data)
        assert np.array_equal(places, expected), "the patterns differ"
    assert not isinstance(ours, tn.Tensor), "the result is not dense"
    if not np.array_equal(ours, theirs):
        np.testing.assert_allclose(ours, theirs, tolerance, tolerance / 100)
