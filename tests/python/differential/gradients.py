"""Compares a program's gradients with finite differences of the program itself.

The other cases show that those values are right. A second derivative is compared in the same way
with differences of the first.
"""

import math
import os
import tempfile
from dataclasses import replace
from unittest import mock

import numpy as np
import probe
from probe import RefusedError, Sparse

from differential import tensors
from differential.cases import Verdict
from differential.programs import RedrawError

LARGEST_RESULT = 20_000
STEP = 2.0**-20
TOLERANCE = 2e-5
# What has no derivative is refused in these words.
REFUSALS = ("is not linear in its own result", "through complex numbers", "takes a fill that")


def draw(drawer):
    """One of the drawer's cases, mostly in double precision and with moderate values."""
    drawer.type, drawer.specials = np.dtype(float), []
    drawer.manner = drawer.pick(["normal", "positive"])
    case = drawer.case()
    volumes = [math.prod(case.sizes[index] for index in x.left) for x in case.results]
    types = {_values(x).dtype.name for x in case.operands().values()}
    is_coarse = any(node.dtype.name in ("float16", "float32") for node in case.walk())
    if case.refusal or max(volumes) > LARGEST_RESULT or is_coarse or "float64" not in types:
        raise RedrawError
    return replace(case, order=drawer.pick([1] * 5 + [2]), entropy=drawer.rng.integers(2**32))


def _values(operand):
    return operand.values if isinstance(operand, Sparse) else np.asarray(operand)


def _with_values(operand, values):
    if isinstance(operand, Sparse):
        return replace(operand, values=values)
    copy = np.empty_like(operand)  # It keeps the order in memory.
    copy[...] = values
    return copy


def _off_the_kinks(rng, operand):
    values = _values(operand)
    if values.dtype != float:
        return operand
    tame = np.where(np.abs(values) > 10, np.sign(values), values)
    return _with_values(operand, tame + rng.uniform(0.01, 0.1, values.shape))


def _cotangent(rng, result):
    array = np.where(np.isfinite(result), rng.standard_normal(result.shape), 0)
    if not result.shape or rng.random() < 0.7:
        return array
    array *= rng.random(result.shape) < 0.5
    return Sparse.of(array, tensors.draw_format(rng, result.shape))


def _dense(operand):
    return operand.dense() if isinstance(operand, Sparse) else operand


class _Program:
    def __init__(self, case, results, derivations=()):
        self.case, self.results, self.derivations = case, results, derivations
        self.text = case.program()

    def derived(self, names):
        return _Program(self.case, [f"d_{x}" for x in names], (*self.derivations, names))

    def __call__(self, operands):
        settings = self.case.settings | {"formats": ("",) * len(self.results)}
        settings |= {"sizes": self.case.sizes_in(self.text), "derivations": self.derivations}
        return probe.evaluate_all(self.text, **settings | {"reuses_result": False}, **operands)


def _slope(program, operands, cotangents, name, direction, at_origin):
    """Along the direction, with a bound on its error. None at a kink or a jump."""

    def change(step):
        moved = _with_values(operands[name], _values(operands[name]) + step * direction)
        total = 0
        for new, old, weights in zip(
            program(operands | {name: moved}), at_origin, cotangents, strict=True
        ):
            counts = weights != 0
            total += (new.dense()[counts] * 1.0 - old[counts]) @ weights[counts]
        return total / step

    pairs = zip(at_origin, cotangents, strict=True)
    rounding = sum(np.abs(np.where(w != 0, x * w, 0)).sum() + 1 for x, w in pairs) * 1e-13 / STEP
    near, far = ((change(step), change(-step)) for step in (STEP, 4 * STEP))
    slope = np.mean(near)
    bound = TOLERANCE * abs(slope) + rounding
    is_smooth = abs(np.mean(far) - slope) <= bound / 4 and abs(near[0] - near[1]) <= 100 * bound
    # Curvature grows with the step, and a kink does not.
    is_smooth &= abs(4 * (near[0] - near[1]) - (far[0] - far[1])) <= bound
    return (slope, bound) if is_smooth else None


def _wrong_form(operand, gradient):
    if gradient.values.dtype != float or gradient.shape != np.shape(_dense(operand)):
        return f"is {gradient.values.dtype} {gradient.shape}"
    if not isinstance(operand, Sparse):
        return "is sparse" * (len(gradient.values) != np.size(operand))
    own = probe.as_stored(operand)
    is_same = np.array_equal(np.unique(own.points, axis=0), np.unique(gradient.points, axis=0))
    return "" if is_same and gradient.fill == 0 else "has another pattern, or a fill"


def _judged(case, rng):
    operands = {name: _off_the_kinks(rng, x) for name, x in case.operands().items()}
    program = _Program(case, [x.name for x in case.results])
    for _ in range(case.order):
        forward, given = program, operands
        at_origin = [x.dense() for x in forward(given)]
        real = [name for name, x in given.items() if _values(x).dtype == float]
        varied = [name for name in real if rng.random() < 0.7] or real
        if not varied or any(x.dtype.kind == "c" for x in at_origin):
            return Verdict("")
        cotangents = [_cotangent(rng, x) for x in at_origin]
        operands = given | {f"d_{x}": y for x, y in zip(forward.results, cotangents, strict=True)}
        if len(operands) < len(given) + len(cotangents):
            return Verdict("")
        program = forward.derived(varied)

    compared, weights = 0, list(map(_dense, cotangents))
    for name, gradient in zip(varied, program(operands), strict=True):
        operand = given[name]
        if fault := _wrong_form(operand, gradient):
            return Verdict(f"form: the gradient of {name} {fault}, by {program.derivations}")
        found = gradient.dense()
        found = found[tuple(operand.points.T)] if isinstance(operand, Sparse) else found
        direction = rng.standard_normal(found.shape)
        # An infinity on the way, as in tanh(1 / 0), may leave a NaN.
        direction = np.where(np.isfinite(found), direction, 0)
        if direction.any() and (
            wanted := _slope(forward, given, weights, name, direction, at_origin)
        ):
            compared += 1
            slope = np.sum(np.where(direction != 0, found, 0) * direction)
            if abs(slope - wanted[0]) > wanted[1] + TOLERANCE * np.abs(found[direction != 0]).max():
                fault = f"slope along {name} is {slope}, not {wanted[0]}, by {program.derivations}"
                return Verdict(f"{fault}\n{gradient.plan}")
    return Verdict("", compared=compared)


def judge(case):
    rng = np.random.default_rng(case.entropy)
    try:
        # Differences run one program many times, and it is to be compiled once.
        with (
            tempfile.TemporaryDirectory() as cache,
            mock.patch.dict(os.environ, TENUIS_CACHE_DIR=cache),
            probe.overridden(**case.thresholds),
            np.errstate(all="ignore"),
        ):
            return _judged(case, rng)
    except RefusedError as error:
        return Verdict(
            "" if any(words in str(error) for words in REFUSALS) else f"refused: {error}"
        )
