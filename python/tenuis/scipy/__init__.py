"""SciPy's compressed sparse classes, with their heavy operations compiled by Tenuis.

`X = csr_array(X)` shares the arrays of X. The result is an instance of SciPy's class and behaves as
one, so every library takes it.
"""

import scipy.sparse

from tenuis.scipy import _overrides

__all__ = ["csc_array", "csc_matrix", "csr_array", "csr_matrix"]


class csr_array(_overrides.Compiled, scipy.sparse.csr_array):  # type: ignore[misc]
    """`scipy.sparse.csr_array`, which is faster on large operands."""


class csc_array(_overrides.Compiled, scipy.sparse.csc_array):  # type: ignore[misc]
    """`scipy.sparse.csc_array`, which is faster on large operands."""


class csr_matrix(_overrides.Compiled, scipy.sparse.csr_matrix):  # type: ignore[misc]
    """`scipy.sparse.csr_matrix`, which is faster on large operands."""


class csc_matrix(_overrides.Compiled, scipy.sparse.csc_matrix):  # type: ignore[misc]
    """`scipy.sparse.csc_matrix`, which is faster on large operands."""


_overrides.pair(csr_array, csc_array)
_overrides.pair(csr_matrix, csc_matrix)
