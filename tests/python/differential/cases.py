"""A program with its operands and settings, and the comparison of its result with the oracle's."""

import math
import re
from dataclasses import dataclass, replace

import numpy as np
import probe
from probe import RefusedError, Sparse

from differential.nodes import Access, Number, look_up, program
from differential.recurrences import Recurrence
from differential.relations import Points, Space
from differential.values import (
    ALWAYS,
    DISTRIBUTION_LOSS,
    IF_REGROUPED,
    ROUNDINGS,
    Values,
    is_inexact,
    widened,
)

# A result that stores more is far larger than its part that differs from the fill.
MOST_ENTRIES = 10_000_000


@dataclass(frozen=True)
class Case:
    # Statements, in the order of `return`.
    results: tuple
    sizes: dict
    # Keywords of `probe.evaluate_all`.
    settings: dict
    thresholds: dict
    # The most points that the oracle may list.
    budget: int
    # Entries arrive shuffled, and some as two that add up.
    is_jumbled: bool = False
    # Words of the error that it must end in, if any.
    refusal: str = ""
    # Above 0, that derivative is judged, with operands and cotangents drawn from the entropy.
    order: int = 0
    entropy: int = 0

    def walk(self):
        return (node for result in self.results for node in result.walk())

    def program(self):
        return program(*self.results)

    def operands(self):
        named = (x for x in self.walk() if isinstance(x, Access | Number) and x.name)
        return {x.name: x.tensor if isinstance(x, Access) else x.number for x in named}

    def __str__(self):
        text = self.program()
        lines = [text, f"sizes: {self.sizes_in(text)}", f"settings: {self.settings}"]
        lines += [f"thresholds: {self.thresholds}", f"jumbled: {self.is_jumbled}"]
        with np.printoptions(threshold=24, precision=17, linewidth=200):
            lines += [f"{name} = {_described(x)}" for name, x in self.operands().items()]
        return "\n".join(lines)

    def sizes_in(self, text):
        return {
            index: size for index, size in self.sizes.items() if re.search(rf"\b{index}\b", text)
        }

    def expected(self, recurrences=None):
        """For each result, the points where it may differ from its fill, and its values there.

        The recurrences among them read these arrays as their own. Without any, they read ones,
        which shows what the oracle will cost.
        """
        space = Space(self.sizes, math.inf if recurrences else self.budget)
        for result in self.results:
            if isinstance(result, Recurrence):
                space.spend(volume := space.volume(result.left))
                own = recurrences[result.name] if recurrences else np.ones(volume, result.dtype)
                space.known[result.name] = Values.exact(own.ravel())
        with np.errstate(all="ignore"):
            supports = [(result, result.support(space)) for result in self.results]
            return [(points, result.at(space, points)) for result, points in supports]

    def run(self):
        """The results, and the paths that led to them."""
        text, operands = self.program(), self.operands()
        if self.is_jumbled:
            operands = {name: _jumbled(operand) for name, operand in operands.items()}
        settings = self.settings | {"sizes": self.sizes_in(text), "most_entries": MOST_ENTRIES}
        probe.collect_paths()
        with probe.overridden(**self.thresholds):
            results = probe.evaluate_all(text, **settings, **operands)
        return results, {path for path, is_taken in probe.collect_paths().items() if is_taken}


def _described(operand):
    if isinstance(operand, np.ndarray):
        return f"{operand!r} with strides {operand.strides}"
    if not isinstance(operand, Sparse):
        return str(operand)
    entries = f"{operand.values!r} at {operand.points.T}".replace("\n", "")
    sharing = f", the index arrays of {operand.pattern}" * bool(operand.pattern)
    return f"{operand.shape} {operand.format}, fill {operand.fill}{sharing}: {entries}"


def _jumbled(operand):
    if not isinstance(operand, Sparse):
        return operand
    repeated = np.arange(0, len(operand.values), 3)
    values = np.concatenate([operand.values, np.zeros(len(repeated), operand.values.dtype)])
    points = np.concatenate([operand.points, operand.points[repeated]])
    count = len(values) if len(operand.values) % 2 else len(operand.values)
    order = np.random.default_rng(0).permutation(count)
    return replace(operand, points=points[order], values=values[order])


@dataclass(frozen=True)
class Verdict:
    # Empty if the results are right.
    fault: str
    paths: frozenset = frozenset()
    # How many elements had one right answer.
    compared: int = 0


def judge(case, expected=None):
    expected = expected or case.expected()
    try:
        results, paths = case.run()
    except RefusedError as error:
        is_due = case.refusal and case.refusal in str(error)
        return Verdict("", compared=1) if is_due else Verdict(f"refused: {error}")
    if case.refusal:
        return Verdict(f"accepted, though {case.refusal} a number that is out of range")
    pairs = list(zip(case.results, results, strict=True))
    for result, got in pairs:
        shape = tuple(case.sizes[index] for index in result.left)
        if (got.shape, got.values.dtype) != (shape, result.dtype):
            fault = f"is {got.values.dtype} {got.shape}, not {result.dtype} {shape}"
            return Verdict(f"{fault}, in {result.name}")
    if recurrences := {x.name: got.dense() for x, got in pairs if isinstance(x, Recurrence)}:
        expected = case.expected(recurrences)
    compared = 0
    for result, (points, wanted), got in zip(case.results, expected, results, strict=True):
        with np.errstate(all="ignore"):
            verdict = _compare(case, result, points, wanted, got, frozenset(paths))
        if verdict.fault:
            return replace(verdict, fault=f"{verdict.fault}, in {result.name}\n{got.plan}")
        compared += verdict.compared
    return Verdict("", frozenset(paths), compared)


def _compare(case, result, points, wanted, got, paths):
    left, fill = result.left, result.fill
    found, places = got.values, np.zeros((1, 0), int)
    if left:
        space = Space(case.sizes, 0)
        stored = Points(dict(zip(left, got.points.T, strict=True)), len(got.values))
        order = np.argsort(np.ravel_multi_index(got.points.T, got.shape), kind="stable")
        ordered = Sparse(got.shape, got.points[order], got.values[order], got.fill)
        if (ordered.points[1:] == ordered.points[:-1]).all(axis=1).any():
            return Verdict("has duplicates", paths)
        places = np.stack([points[index] for index in left], axis=1)
        found = look_up(ordered, places.T)[0]
        # The other elements, stored or not, must be the oracle's fill.
        keys, listed = space.keys(stored, left), np.sort(space.keys(points, left))
        others = got.values[np.append(listed, -1)[np.searchsorted(listed, keys)] != keys]
        if points.count + len(others) < space.volume(left):
            others = np.append(others, got.fill)
    else:
        others = found[:0] if points.count else found
        found = found[: points.count]

    doubts = ALWAYS | IF_REGROUPED * bool(paths & {"ContractionOrder", "Distribution"})
    slack = np.mean(wanted.error[(wanted.doubt == 0)]) if (wanted.doubt == 0).any() else 0
    compared = 0
    for actual, right in [(found, wanted)] + [(others, fill)] * (len(others) > 0):
        error = right.error
        if "Distribution" in paths:
            error = DISTRIBUTION_LOSS * (error + slack)
        is_right = (actual == right.value) | np.isnan(actual) & np.isnan(right.value)
        if is_inexact(actual.dtype):
            is_right |= np.abs(widened(actual) - right.value) <= ROUNDINGS * error
        is_certain = np.broadcast_to(right.doubt & doubts == 0, len(actual))
        compared += int(is_certain.sum())
        if len(wrong := np.flatnonzero(is_certain & ~is_right)):
            row = wrong[0] if right is wanted else 0
            place = tuple(places[row].tolist()) if right is wanted else "an absent element"
            fault = f"{len(wrong)} wrong; {place} is {actual[wrong[0]]}, not {right.value[row]}"
            return Verdict(f"{fault} within {ROUNDINGS * error[row]:.3g}", paths)
    return Verdict("", paths, compared)
