"""NumPy's arithmetic on arrays of values that carry a bound on their rounding error."""

from dataclasses import dataclass

import numpy as np

# How many times its bound a value may be off: a few roundings for each operation.
ROUNDINGS = 32
# A product is distributed only while that costs less than this factor in the result as a whole.
DISTRIBUTION_LOSS = 16
# Why more than one answer is right: anyway, or if products were regrouped.
ALWAYS, IF_REGROUPED = np.uint8(1), np.uint8(2)

SMOOTH = {"exp", "expm1", "log", "log1p", "sqrt", "sin", "cos", "tanh", "arctan"}
STEADY = {"negative", "abs", "real", "imag", "conj", "minimum", "maximum"}


@dataclass
class Values:
    """Inexact values are held in double precision, whatever their type."""

    value: np.ndarray
    error: np.ndarray
    doubt: np.ndarray
    # Where the entry is sure to be absent, or present. Elsewhere that depends on a format.
    absent: np.ndarray
    present: np.ndarray

    @staticmethod
    def exact(value, absent=False, present=True):
        zeros = np.zeros(len(value), np.uint8)
        return Values(
            widened(value), zeros * 0.0, zeros, (zeros == 0) & absent, (zeros == 0) & present
        )

    def take(self, rows):
        return Values(*(field[rows] for field in vars(self).values()))

    def followed_by(self, other):
        return Values(*map(np.append, vars(self).values(), vars(other).values()))


def widened(array):
    return array.astype({"f": np.float64, "c": np.complex128}.get(array.dtype.kind, array.dtype))


def is_inexact(dtype):
    return dtype.kind in "fc"


def rounded(values, dtype, roundings=1):
    """Accounts for storing the values in the type."""
    if not is_inexact(dtype):
        return values
    info, size = np.finfo(dtype), np.abs(values.value)
    is_finite = np.isfinite(values.value)
    error = values.error + roundings * (float(info.eps) * size + float(info.tiny) * (size > 0))
    values.error = np.where(is_finite, error, 0)
    # Near the ends of the range the order of operations decides what overflows or underflows.
    is_extreme = (size > float(info.max) ** 0.75) | (size > 0) & (size < float(info.tiny) ** 0.75)
    is_lost = is_extreme | ~np.isfinite(error) if dtype.itemsize > 2 else size > 3e4
    values.doubt = values.doubt | ALWAYS * np.where(is_finite, is_lost, dtype.kind == "c")
    return values


def converted(values, source, target):
    if source == target or target.kind == "b":
        return values
    result = Values(**vars(values))
    if not is_inexact(target):
        result.value = values.value.astype(target)
        return result
    narrow = widened(values.value.astype(target))
    result.value = values.value.astype(narrow.dtype)
    result.error = values.error + np.nan_to_num(np.abs(narrow - result.value))
    return result


def _is_unsure(function, parts):
    """Whether a step of the function lies within the arguments' errors."""
    unsure = np.zeros(len(parts[0].value), bool)
    centre = function(*(part.value for part in parts))
    for moved in parts:
        if moved.error.any():
            for sign in (-ROUNDINGS, ROUNDINGS):
                nearby = (p.value + sign * p.error if p is moved else p.value for p in parts)
                unsure |= (function(*nearby) != centre) & (moved.error > 0)
            unsure |= _may_be_zero(moved)
    return unsure


def _may_be_zero(part):
    return (part.error > 0) & (np.abs(part.value) <= 2 * ROUNDINGS * part.error)


def _meets_infinity(part, other):
    return _may_be_zero(part) & ~np.isfinite(other.value)


def apply(name, parts):
    """The function of arguments that have been converted to its type, before rounding."""
    function, a, b = getattr(np, name), parts[0], parts[-1]
    value = np.asarray(function(*(part.value for part in parts)))
    error, unsure = np.zeros(len(value)), False
    if name in ("add", "subtract") or name in STEADY:
        error = sum(part.error for part in parts)
    elif name in ("multiply", "square"):
        error = a.error * np.abs(b.value) + b.error * np.abs(a.value) + a.error * b.error
        unsure = _meets_infinity(a, b) | _meets_infinity(b, a)
    elif name == "divide":
        error = 2 * (a.error + np.abs(value) * b.error) / np.abs(b.value)
        # The sign of a zero is no part of a result, so only that of an operand's is known.
        unsure = _may_be_zero(b) | (b.value == 0) & _may_be_zero(a)
    elif name in SMOOTH:
        step = ROUNDINGS * a.error
        error = sum(np.abs(function(a.value + sign * step) - value) for sign in (-1, 1)) / ROUNDINGS
        unsure = (step > 0) & (~np.isfinite(error) | (step > 0.1 * np.minimum(1, abs(a.value))))
    elif name in ("equal", "not_equal") and is_inexact(a.value.dtype):
        margin = ROUNDINGS * (a.error + b.error)
        unsure = (margin > 0) & (np.abs(a.value - b.value) <= margin)
    else:
        unsure = _is_unsure(function, parts)
    error = np.nan_to_num(error, nan=0, posinf=np.inf) * np.ones(len(value))
    doubt = np.bitwise_or.reduce([part.doubt for part in parts]) | ALWAYS * unsure
    absent = np.logical_and.reduce([part.absent for part in parts])
    present = np.logical_and.reduce([part.present for part in parts])
    return Values(value, error, doubt, absent, present)


def choose(test, first, second):
    holds, unsure = test.value != 0, _may_be_zero(test)
    value, error, doubt = (
        np.where(holds, getattr(first, name), getattr(second, name))
        for name in ("value", "error", "doubt")
    )
    present = test.present & first.present & second.present
    return Values(value, error, doubt | test.doubt | ALWAYS * unsure, holds & False, present)


def annihilate(result, by, fill):
    """Where `by` is absent with a fill that decides the operation, so is the result."""
    is_fill = by.value == fill
    gone = is_fill & by.absent & (by.doubt == 0)
    maybe = is_fill & ~by.present & (result.value != fill)
    result.value = np.where(gone, np.array(fill, result.value.dtype), result.value)
    result.error = np.where(gone, 0, result.error)
    result.doubt = (result.doubt | ALWAYS * maybe) * ~gone
    result.absent = result.absent | gone


COMBINE = {
    "": np.add,
    "sum": np.add,
    "prod": np.multiply,
    "min": np.minimum,
    "max": np.maximum,
    "any": np.logical_or,
    "all": np.logical_and,
}


def reduce(name, dtype, terms, groups, count, volume, fill):
    """Combines the terms of each of `count` groups, and `fill` for the rest of its `volume`."""
    order = np.argsort(groups, kind="stable")
    sizes = np.bincount(groups, minlength=count)
    starts, missing = (np.cumsum(sizes) - sizes)[sizes > 0], volume - sizes
    combine, adds = COMBINE[name], name in ("", "sum")
    wide = {"f": np.longdouble, "c": np.clongdouble}.get(dtype.kind, dtype)

    def over_groups(ufunc, array, rest):
        """`rest` is what each group's missing terms come to."""
        rest = np.broadcast_to(rest, count).astype(array.dtype)
        result = np.where(missing > 0, rest, np.array(ufunc.identity or 0).astype(array.dtype))
        own = ufunc.reduceat(array[order], starts, dtype=array.dtype) if len(starts) else array[:0]
        result[sizes > 0] = np.where(missing[sizes > 0] > 0, ufunc(own, rest[sizes > 0]), own)
        return result

    rest = fill.value.astype(wide)
    if adds and dtype.kind != "b":
        rest = rest * missing.astype(wide)
    elif name == "prod":
        rest = rest ** missing.astype(wide)
    value = widened(over_groups(combine, terms.value.astype(wide), rest))
    doubt = over_groups(np.bitwise_or, terms.doubt, fill.doubt)
    error = np.zeros(count)
    if name in ("any", "all"):
        doubt |= ALWAYS * over_groups(np.logical_or, _may_be_zero(terms), _may_be_zero(fill))
    elif name in ("min", "max"):
        error = over_groups(np.maximum, terms.error, fill.error)
    elif is_inexact(dtype):
        # One rounding of the terms' magnitudes, however many they are.
        each, absent = (x.error + float(np.finfo(dtype).eps) * abs(x.value) for x in (terms, fill))
        error = over_groups(np.add, each, absent * missing)
        if name == "prod":
            logs, absent_log = (abs(np.log(abs(x.value) + (x.value == 0))) for x in (terms, fill))
            reach = over_groups(np.add, logs, absent_log * missing)
            shares = (np.nan_to_num(e / abs(x.value)) for e, x in ((each, terms), (absent, fill)))
            error = abs(value) * over_groups(np.add, next(shares), next(shares) * missing)
            is_unsure = over_groups(np.logical_or, _may_be_zero(terms), _may_be_zero(fill))
            doubt |= ALWAYS * (is_unsure | ~(reach < np.log(float(np.finfo(dtype).max)) / 2))
    if is_inexact(dtype):
        doubt |= IF_REGROUPED * ~np.isfinite(value) * adds
    unknown = np.zeros(count, bool)
    return rounded(Values(value, error, doubt, unknown, unknown), dtype, 0)
