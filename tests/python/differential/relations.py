"""Sets of points, held as one column of coordinates for each of their indices."""

import math
from dataclasses import dataclass

import numpy as np


class TooLargeError(Exception):
    """The oracle would have to list more points than it may."""


@dataclass(frozen=True)
class Points:
    columns: dict
    count: int

    def __getitem__(self, index):
        return self.columns[index]

    def take(self, rows):
        return Points({index: column[rows] for index, column in self.columns.items()}, len(rows))


ORIGIN = Points({}, 1)


class Space:
    """The indices' sizes, and how many points may be listed in all."""

    def __init__(self, sizes, budget):
        self.sizes, self.budget = sizes, budget
        # For each recurrence, the elements that it reads of itself, in row-major order.
        self.known = {}

    def spend(self, count):
        self.budget -= count
        if self.budget < 0:
            raise TooLargeError

    def volume(self, indices):
        return math.prod(self.sizes[index] for index in indices)

    def keys(self, points, indices):
        """A number for each point, which tells those apart that differ in the indices."""
        if self.volume(indices) >= 2**63:
            raise TooLargeError
        keys = np.zeros(points.count, np.int64)
        for index in sorted(indices):
            keys = keys * self.sizes[index] + points[index]
        return keys

    def project(self, points, indices):
        """The distinct points over those of the indices that they have, and where each went."""
        kept = Points({i: points[i] for i in points.columns if i in indices}, points.count)
        keys = self.keys(kept, kept.columns)
        _, rows, places = np.unique(keys, return_index=True, return_inverse=True)
        return kept.take(rows), places

    def join(self, left, right):
        """Each point of `left`, with each of `right` that agrees with it."""
        shared = left.columns.keys() & right.columns.keys()
        keys, wanted = self.keys(right, shared), self.keys(left, shared)
        order = np.argsort(keys, kind="stable")
        first, end = (np.searchsorted(keys[order], wanted, side) for side in ("left", "right"))
        rows, matches = self.expand(first, end)
        return Points(left.take(rows).columns | right.take(order[matches]).columns, len(rows))

    def expand(self, first, end):
        """For each member of these ranges, its range's number and itself."""
        counts = end - first
        self.spend(total := int(counts.sum()))
        rows = np.repeat(np.arange(len(counts)), counts)
        return rows, np.arange(total) + (end - np.cumsum(counts))[rows]

    def complete(self, points, indices):
        """Adds every value of each index that the points lack."""
        for index in sorted(set(indices) - points.columns.keys()):
            size = self.sizes[index]
            self.spend(points.count * size)
            columns = {name: np.repeat(column, size) for name, column in points.columns.items()}
            columns[index] = np.tile(np.arange(size), points.count)
            points = Points(columns, points.count * size)
        return points

    def union(self, parts):
        indices = set().union(*(part.columns for part in parts))
        parts = [self.complete(part, indices) for part in parts]
        columns = {index: np.concatenate([part[index] for part in parts]) for index in indices}
        return self.project(Points(columns, sum(part.count for part in parts)), indices)[0]
