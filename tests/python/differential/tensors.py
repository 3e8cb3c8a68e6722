"""Draws an operand's format, pattern and values."""

import math

import numpy as np
from expressions import random_format
from probe import UNSORTED, Sparse

SKEWS = ("none", "long row", "empty rows", "dense column", "power law", "band")


def draw_values(rng, count, dtype, manner):
    if dtype.kind in "biu":
        return rng.integers(0 if dtype.kind in "ub" else -3, 4, count).astype(dtype)
    digits = np.finfo(dtype).precision
    values = {
        "normal": lambda: rng.standard_normal(count),
        "positive": lambda: rng.uniform(0.5, 1.5, count),
        # Equal terms are the worst case of a long sum: their rounding errors add up.
        "equal": lambda: np.full(count, 0.1),
        "offset": lambda: 10.0 ** (digits * 0.6) + rng.random(count),
        "spread": lambda: rng.standard_normal(count) * 10 ** rng.uniform(-1, 1, count) ** 3,
        "whole": lambda: rng.integers(-3, 4, count) * 1.0,
    }[manner]().astype(dtype)
    if dtype.kind == "c":
        values += 1j * rng.standard_normal(count)
    return values


def sprinkle(rng, values, specials):
    if len(values) and specials:
        places = rng.integers(0, len(values), rng.integers(1, 2 + len(values) // 4))
        values[places[: len(places) if specials == [0] else 2]] = rng.choice(specials)


def draw_points(rng, shape, count, skews):
    """About `count` distinct points in row-major order, evenly spread or with some skew."""
    volume = math.prod(shape)
    if volume == 0:
        return np.zeros((0, len(shape)), np.int64)
    if count >= volume:
        return np.argwhere(np.ones(shape, bool))
    columns = [rng.integers(0, size, count) for size in shape]
    skew = rng.choice(skews)
    if skew == "long row":
        columns[0][: count * 3 // 4] = rng.integers(shape[0])
    elif skew == "empty rows":
        columns[0] -= columns[0] % rng.integers(2, 5)
    elif skew == "dense column":
        columns[-1][: count // 2] = rng.integers(shape[-1])
    elif skew == "power law":
        columns = [(size * rng.random(count) ** 3).astype(np.int64) for size in shape]
    elif skew == "band":
        near = columns[0] * shape[-1] // shape[0] + rng.integers(-20, 20, count)
        columns[-1] = near % shape[-1]
    keys = np.sort(np.ravel_multi_index(columns, shape))
    keys = keys[np.diff(keys, prepend=-1) > 0]
    return np.stack(np.unravel_index(keys, shape), axis=1)


def draw_dense(rng, shape, dtype, manner, specials):
    values = draw_values(rng, math.prod(shape), dtype, manner)
    sprinkle(rng, values, specials)
    return laid_out(rng, values.reshape(shape))


def laid_out(rng, array):
    layout = rng.choice(["rows", "rows", "rows", "columns", "strided"])
    if layout == "strided":
        return np.repeat(array[::-1], 2, 0)[::-2]
    return np.asfortranarray(array) if layout == "columns" else array


def draw_sparse(rng, shape, dtype, manner, specials, count, fill, skews, format=None):
    points = draw_points(rng, shape, count, skews)
    values = draw_values(rng, len(points), dtype, manner)
    sprinkle(rng, values, specials)
    if not format:
        format = draw_format(rng, shape)
        if len(points) % 5 == 2 and max(shape) < 2**31:
            format = UNSORTED.get(format, format)
    return Sparse(shape, points, values, dtype.type(fill), format)


def draw_format(rng, shape):
    """One whose dense levels are in proportion to the entries that such a tensor has."""
    while True:
        format = random_format(rng, shape)
        if format.count("dense") < 2 and not format.endswith("dense)"):
            return format
        if math.prod(shape) <= 1 << 21:
            return format
