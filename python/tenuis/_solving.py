"""Triangular systems, each solved by one statement that reads its own result."""

from typing import Any

import numpy as np

from tenuis import _steps
from tenuis._computing import apply, kind_of
from tenuis._converting import is_sparse, to_numpy
from tenuis._graph import is_traced
from tenuis._steps import OWN_NAME, Kind, Step, cached, cast_text


@cached
def _substitution(matrix: Kind, sides: Kind, is_lower: bool, has_unit_diagonal: bool) -> Step:
    """The operands are the matrix, the right sides, and the matrix again for its diagonal."""
    if len(matrix.shape) != 2 or matrix.shape[0] != matrix.shape[1]:
        raise ValueError(f"'A' must be a square matrix, but has shape {matrix.shape}")
    if len(sides.shape) not in (1, 2) or sides.shape[0] != matrix.shape[0]:
        raise ValueError(
            f"'b' must be a vector or a matrix with {matrix.shape[0]} rows, as 'A' has, but has "
            f"shape {sides.shape}"
        )
    dtype = np.result_type(matrix.dtype, sides.dtype, 1.0)
    row, *columns = left = tuple(map(_steps.sized_index, range(len(sides.shape))))
    entry, diagonal = (cast_text(text, matrix.dtype, dtype) for text in ("{0}", "{2}"))
    inside = f"j {'<' if is_lower else '>'} {row}"
    factor = _steps.zero_unless(inside, entry, dtype)
    solved = _steps.element(OWN_NAME, ["j", *columns])
    rest = f"{cast_text('{1}', sides.dtype, dtype)} - sum(j: {factor} * {solved})"
    right = rest if has_unit_diagonal else f"({rest}) / {diagonal}"
    return Step(sides.shape, dtype, left, right, ((row, "j"), left, (row, row)))


def _require_diagonal(matrix: Any) -> None:
    step = _steps.einsum("ii->i", (kind_of(matrix),))
    zeros = np.flatnonzero(to_numpy(apply(step, [matrix])) == 0)
    if len(zeros):
        raise np.linalg.LinAlgError(f"'A' is singular: its diagonal is zero in row {zeros[0]}")


def solve_triangular(matrix: Any, sides: Any, is_lower: bool, has_unit_diagonal: bool) -> Any:
    step = _substitution(kind_of(matrix), kind_of(sides), is_lower, has_unit_diagonal)
    operands = [matrix, to_numpy(sides) if is_sparse(sides) else sides, matrix]
    solution = apply(step, operands)
    # Dividing by zero leaves an infinity or a NaN, so a regular matrix needs no second look.
    if not (has_unit_diagonal or is_traced(operands) or np.isfinite(solution).all()):
        _require_diagonal(matrix)
    return solution
