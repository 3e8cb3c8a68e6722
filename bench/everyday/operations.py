"""A job for every public operation. `operands` defines the names in the lines."""

import re
import warnings
from functools import partial
from typing import Any

import numpy as np
import scipy.io
import scipy.sparse as sp

import tenuis as tn
from bench.everyday.job import Job
from bench.everyday.operands import like
from bench.tensor import Array, Matrix

COMPUTE_NOTHING = {
    *("tn.Kernel", "tn.Tensor", "tn.set_num_threads", "Kernel.explain"),
    *("Tensor.dtype", "Tensor.fill", "Tensor.format", "Tensor.nbytes", "Tensor.ndim"),
    *("Tensor.nnz", "Tensor.shape", "Tensor.size", "Tensor.values", "Tensor.__len__"),
    *("Tensor.__bool__", "Tensor.__complex__", "Tensor.__float__", "Tensor.__int__"),
    *("Tensor.__array__", "Tensor.__array_function__", "Tensor.__array_ufunc__"),
    *(
        "Tensor.__array_priority__",
        "Tensor.__getattr__",
        "Tensor.__dask_tokenize__",
        "Tensor.__weakref__",
    ),
    *("np.can_cast", "np.ndim", "np.result_type", "np.shape", "np.size"),
}
"""The public names that need no job."""


def _on_values(line: str) -> Job:
    """For a function that SciPy lacks, or would make dense, its users take the stored values."""
    matrix = re.compile(r"\b[A-Z]2?\b")
    theirs = "like({}, {})".format(matrix.findall(line)[0], matrix.sub(r"\g<0>.data", line))
    return Job(line, theirs, fill=matrix.sub("zero", re.sub(r"\b[MN]\b", "np.False_", line)))


def _as_array(result: Any) -> Any:
    """SciPy gives some vectors as sparse ones."""
    return result.toarray() if sp.issparse(result) else result


def _shape_and_count(result: Any) -> Any:
    return result.shape, result.nnz


def _top_of_rows(A: Matrix, count: int) -> Matrix:
    row = np.repeat(np.arange(A.shape[0]), np.diff(A.indptr))
    best = np.lexsort((-A.data, row))[np.arange(A.nnz) - A.indptr[row] < count]
    return sp.csr_array((A.data[best], (row[best], A.indices[best])), A.shape)


def _without_zeros(A: Matrix) -> Matrix:
    A = A.copy()
    A.eliminate_zeros()
    return A


def _summed(T: Matrix) -> Matrix:
    T.sum_duplicates()
    return T


def _checked(A: Matrix) -> Matrix:
    A = sp.csr_array(A)
    A.check_format()
    return A


def _sampled(A: Matrix, X: Array, Y: Array) -> Matrix:
    row, column = A.tocoo().coords
    return like(A, A.data * np.einsum("ek,ek->e", X[row], Y[column]))


def _mttkrp(T: Matrix, U: Array, V: Array) -> Any:
    i, j, k = T.coords
    return sp.csr_array((T.data, (i, np.arange(T.nnz))), (T.shape[0], T.nnz)) @ (U[j] * V[k])


def _written(path: Any) -> Matrix:
    return scipy.io.mmread(path) if path.suffix == ".mtx" else sp.load_npz(path)


_MAKING = [
    Job("tn.asarray(S)", "checked(S)", names={"checked": _checked}),
    Job("tn.asarray(S, copy=True)", "checked(S.copy())", names={"checked": _checked}),
    Job("tn.asarray(E, 'csr')", "sp.csr_array(E)"),
    Job("tn.from_coords(coords, numbers, (n, n))", "sp.csr_array((numbers, coords), (n, n))"),
    Job(
        "tn.from_coords(coords, numbers, (n, n), out=target)",
        "sp.csr_array((numbers, coords), (n, n))",
    ),
    Job("tn.eye(n, dtype=dtype)", "sp.eye_array(n, dtype=dtype, format='csr')"),
    Job("tn.diags(x)", "sp.diags_array(x, format='csr')"),
    Job(
        "tn.diags([x[1:], y, x[1:]], [-1, 0, 1])",
        "sp.diags_array([x[1:], y, x[1:]], offsets=[-1, 0, 1], format='csr')",
    ),
    Job(
        "tn.random((n, n), density, 0, dtype=dtype)",
        "sp.random_array((n, n), density=density, rng=0, dtype=dtype, format='csr')",
        read=_shape_and_count,
    ),
    Job("tn.read(mtx, 'csr', dtype)", "io.mmread(mtx).tocsr().astype(dtype, copy=False)"),
    Job("tn.read(npz)", "sp.load_npz(npz)"),
    Job("tn.write(new_mtx, A) or new_mtx", "io.mmwrite(mtx, A) or mtx", read=_written),
    Job("tn.write(new_npz, A) or new_npz", "sp.save_npz(npz, A, False) or npz", read=_written),
    Job("np.zeros_like(A)", "sp.csr_array(A.shape, dtype=A.dtype)"),
    Job("np.empty_like(A)", "sp.csr_array(A.shape, dtype=A.dtype)"),
    Job("np.ones_like(A)", "sp.csr_array(A.shape, dtype=A.dtype)", fill="1"),
    Job("np.full_like(A, 3)", "sp.csr_array(A.shape, dtype=A.dtype)", fill="3"),
]

_CONVERTING = [
    *map(Job, ["A.copy()", "pickle.loads(pickle.dumps(A))"]),
    *map(Job, ["A.astype(other_dtype)", "A.asformat('csc')", "csc.asformat('csr')"]),
    *map(Job, ["A.asformat('coo')", "coo.asformat('csr')", "bsr.asformat('csr')"]),
    Job("W.asformat('bsr(4,4)')", "W.tobsr((4, 4))"),
    Job("tn.optimize(K)", "K.todia()"),
    Job("copy.copy(A)", "A.copy()"),
    Job("np.copy(A)", "A.copy()"),
    Job("np.astype(A, other_dtype)", "A.astype(other_dtype)"),
    Job("H.prune()", "without_zeros(H)", names={"without_zeros": _without_zeros}),
    Job("W.to_numpy()", "W.toarray()"),
    Job("W.toarray()"),
    Job("A.to_scipy()", "like(A, A.data)"),
    Job("A.coords", "np.stack(A.tocoo(copy=False).coords)"),
]

_RESTRUCTURING = [
    *map(Job, ["A.T", "A.transpose()", "T.transpose((2, 0, 1))"]),
    *map(Job, ["A.reshape(n // 4, n * 4)", "T.reshape(T.shape[0], -1)"]),
    Job("tn.transpose(A)", "A.T"),
    Job("A.mT", "A.T"),
    Job("np.matrix_transpose(A)", "A.T"),
    Job("np.transpose(A)", "A.T"),
    Job("np.swapaxes(A, 0, 1)", "A.T"),
    Job("np.moveaxis(T, 2, 0)", "T.transpose((2, 0, 1))"),
    Job("np.reshape(A, (n * 4, -1))", "A.reshape(n * 4, -1)"),
    Job("np.ravel(A)", "A.reshape(-1)"),
    Job("np.expand_dims(A, 0)", "A.reshape(1, n, n)"),
    Job("row.squeeze()", "row.reshape(-1)"),
    Job("np.squeeze(row)", "row.reshape(-1)"),
    Job("tn.concatenate([A, B])", "sp.vstack([A, B])"),
    Job("np.concatenate([A, B, C], 1)", "sp.hstack([A, B, C])"),
    Job("np.vstack([A, B])", "sp.vstack([A, B])"),
    Job("np.vstack([csc, csc])", "sp.vstack([csc, csc])"),
    Job("np.hstack([A, B])", "sp.hstack([A, B])"),
    Job("tn.stack([A, B])", "sp.vstack([A, B]).reshape(2, n, n)"),
    Job("np.stack([A, B], 1)", "sp.hstack([A, B]).reshape(n, 2, n)"),
]

_INDEXING = [
    *map(Job, ["A[3, 5]", "A[3]", "A[:, 3]", "csc[:, 3]", "list(W)", "A[rows, columns]"]),
    *map(Job, ["A[n // 4 : n // 2]", "A[::2]", "A[::-1]", "A[rows]", "A[mask]", "csc[rows]"]),
    *map(Job, ["A[:, n // 4 : n // 2]", "A[:, ::2]", "A[:, columns]", "A[:, mask]"]),
    *map(Job, ["A[n // 4 : n // 2, n // 4 : n // 2]", "csc[:, columns]", "T[3]"]),
    Job("A[np.ix_(order, order)]", "A[order][:, order]"),
    Job("np.take(A, rows, axis=0)", "A[rows]"),
    Job("A[A > 1]", read=np.ravel),
    Job("A[:, A[3] > 0]", "A[:, A[3].toarray() > 0]"),
]


def _assigned(A: Any, key: Any, value: Any) -> Any:
    with warnings.catch_warnings(action="ignore", category=sp.SparseEfficiencyWarning):
        A[key] = value
    return A


def _rows_cleared(A: Matrix, rows: Array) -> Matrix:
    """SciPy's own assignment would list every element of those rows."""
    is_chosen = np.zeros(A.shape[0], bool)
    is_chosen[rows] = True
    A.data[np.repeat(is_chosen, np.diff(A.indptr))] = 0
    return A


_assigning = partial(Job, names={"assigned": _assigned, "rows_cleared": _rows_cleared})

_ASSIGNING = [
    _assigning("assigned(Q, (3, 3), 5)", label="Q[3, 3] = 5, which is stored"),
    _assigning("assigned(A.copy(), (3, 5), 5)", label="A[3, 5] = 5 on a copy"),
    _assigning("assigned(A.copy(), (rows, columns), 2)", label="A[rows, columns] = 2 on a copy"),
    _assigning("assigned(A.copy(), A > 1, 1)", label="A[A > 1] = 1 on a copy"),
    _assigning("assigned(A.copy(), np.s_[3:5], B[3:5])", label="A[3:5] = B[3:5] on a copy"),
    _assigning("assigned(W.copy(), np.s_[::8], 0)", label="W[::8] = 0 on a copy"),
    _assigning(
        "assigned(A.copy(), rows, 0)", "rows_cleared(A.copy(), rows)", label="A[rows] = 0 on a copy"
    ),
]

_ARRANGING = [
    Job("np.flip(A, 1)", "A[:, ::-1]"),
    Job("np.roll(A, 5, 0)", "sp.vstack([A[-5:], A[:-5]])"),
    Job("np.repeat(A, 2, 0)", "A[np.repeat(np.arange(n), 2)]"),
    Job("np.tile(A, (2, 2))", "sp.block_array([[A, A], [A, A]])"),
    Job("np.block([[A, B], [C, A]])", "sp.block_array([[A, B], [C, A]])"),
    Job("np.kron(C, tile)", "sp.kron(C, tile, 'csr')"),
    Job("np.broadcast_to(row, (4, row.shape[1]))", "row[[0] * 4]"),
    Job("np.pad(A, 2)", "sp.block_diag([gap, A, gap], 'csr')", names={"gap": sp.csr_array((2, 2))}),
    Job("np.diag(A[3])", "sp.diags_array(A[3].toarray(), format='csr')"),
    Job("np.cumsum(W, 1)", "W.toarray().cumsum(1)"),
]

_CHOOSING = [
    Job("tn.keep(A > 1, A)", "A * (A > 1)"),
    Job("tn.where(A > 1, A, 0)", "A * (A > 1)"),
    Job("np.where(M, B, 0)", "B * M"),
    Job("tn.topk(A, 3)", "top_of_rows(A, 3)", names={"top_of_rows": _top_of_rows}),
    Job("np.tril(A)", "sp.tril(A)"),
    Job("np.triu(A, 1)", "sp.triu(A, 1)"),
    Job("np.einsum('ii->i', A)", "A.diagonal()"),
    Job("np.einsum('ii', A)", "A.trace()"),
    *map(Job, ["A.diagonal()", "A.diagonal(1)", "A.trace()", "A.nonzero()"]),
    Job("np.diagonal(A)", "A.diagonal()"),
    Job("np.trace(A)", "A.trace()"),
    Job("np.nonzero(H)", "H.nonzero()"),
    Job("np.argwhere(A)", "np.transpose(A.nonzero())"),
    Job("np.unique(A)", "np.unique(np.append(A.data, dtype.type(0)))"),
]

_ARITHMETIC = [
    *map(Job, ["-A", "abs(A)", "A * 2.5", "2.5 * A", "A / 2.5", "A ** 2", "A ** 1.5"]),
    *map(Job, ["A + B", "A - B", "A * B", "A + A2", "A * A2", "A + B + C", "A + A.T", "A + csc"]),
    *map(Job, ["coo + coo", "bsr + bsr", "A * x", "A * x[:, None]", "A / x[:, None]"]),
    *map(Job, ["W + D", "D - W", "W * D", "A > 1", "A >= 1", "A != 0", "A < B", "A != B"]),
    *map(Job, ["Z.conj()", "Z.real", "Z.imag", "np.real(Z)", "np.imag(Z)", "abs(Z)"]),
    Job("T + T", "summed(T + T)", names={"summed": _summed}),
    Job("A + S", "A + S"),
    Job("M | N", "M + N"),
    Job("M & N", "M * N"),
    Job("M ^ N", "M != N"),
    Job("np.maximum(A, B)", "A.maximum(B)"),
    Job("np.minimum(A, B)", "A.minimum(B)"),
    Job("np.array_equal(A, A2)", "A.shape == A2.shape and (A != A2).nnz == 0"),
    Job("np.allclose(A, B)", "(abs(A - B) - 1e-5 * abs(B)).max() <= 1e-8"),
    *map(_on_values, ["+A", "~M", "A + 2.5", "2.5 + A", "A - 2.5", "2.5 - A", "2.5 / A"]),
    *map(_on_values, ["A // 0.3", "2.5 // A", "A % 0.3", "2.5 % A", "2.5 ** A", "A / A2"]),
    *map(_on_values, ["A <= 1", "A == 1", "True & M", "False | M", "True ^ M"]),
    *map(_on_values, ["np.clip(A, 0, 1)", "np.round(A, 2)", "np.around(A)", "np.isclose(A, A2)"]),
    *map(_on_values, ["A.clip(0, 1)", "A.round(2)", "np.nan_to_num(A)"]),
]

_METHODS_OF_SCIPY = """arcsin arcsinh arctan arctanh ceil deg2rad expm1 floor log1p rad2deg rint
    sign sin sinh sqrt tan tanh trunc"""
_OTHER_FUNCTIONS = """absolute arccos cbrt conjugate cos cosh degrees exp exp2 fabs isfinite isinf
    isnan log log2 log10 logical_not negative positive radians reciprocal square"""
_BINARY_FUNCTIONS = """add arctan2 copysign divide equal float_power floor_divide fmax fmin greater
    greater_equal hypot less less_equal logical_and logical_or logical_xor multiply not_equal power
    remainder subtract"""

_UFUNCS = [
    *(Job(f"np.{name}(F)", f"F.{name}()") for name in _METHODS_OF_SCIPY.split()),
    *(_on_values(f"np.{name}(F)") for name in _OTHER_FUNCTIONS.split()),
    *(_on_values(f"np.{name}(A, A2)") for name in _BINARY_FUNCTIONS.split()),
    *(_on_values(f"np.bitwise_{name}(M, M)") for name in ("and", "or", "xor")),
    *map(_on_values, ["np.arccosh(G)", "np.invert(M)", "special.erf(A)", "special.expit(A)"]),
]

_REDUCING = [
    *(
        Job(f"A.{name}({axis})", read=_as_array)
        for name in ("sum", "mean", "max", "min", "argmax", "argmin")
        for axis in ("", "axis=0", "axis=1")
    ),
    *(Job(f"np.{name}(A)", f"A.{name}()") for name in ("sum", "mean", "max", "min")),
    *(Job(f"np.{name}(A, 1)", f"A.{name}(1)") for name in ("argmax", "argmin")),
    *map(Job, ["csc.sum(axis=1)", "coo.sum(axis=1)", "T.sum(axis=(1, 2))"]),
    Job("np.amax(A)", "A.max()"),
    Job("np.amin(A)", "A.min()"),
    Job("np.add.reduce(A)", "A.sum(axis=0)"),
    Job("A.any()", "A.count_nonzero() > 0"),
    Job("A.all()", "A.count_nonzero() == n * n"),
    Job("np.any(A, axis=1)", "A.count_nonzero(axis=1) > 0"),
    Job("np.all(A, axis=0)", "A.count_nonzero(axis=0) == n"),
    Job("np.count_nonzero(A)", "A.count_nonzero()"),
    Job("A.count_nonzero(axis=0)"),
    Job("A.var()", "A.power(2).mean() - A.mean() ** 2"),
    Job("A.std(0)", "np.sqrt(A.power(2).mean(0) - A.mean(0) ** 2)"),
    Job("np.var(A, 1)", "A.power(2).mean(1) - A.mean(1) ** 2"),
    Job("np.std(A)", "np.sqrt(A.power(2).mean() - A.mean() ** 2)"),
    *(Job(f"np.linalg.norm({x})", f"linalg.norm({x})") for x in ("A", "A, 1", "A, axis=1")),
    Job("np.nansum(A, 1)", "like(A, np.nan_to_num(A.data)).sum(1)"),
    Job("np.nanmean(A)", "np.nansum(A.data) / (n * n - np.isnan(A.data).sum())"),
    Job("np.nanmax(A, 1)", "A.nanmax(1)", read=_as_array),
    Job("np.nanmin(A, 0)", "A.nanmin(0)", read=_as_array),
    Job("np.count_nonzero(A, axis=1)", "A.count_nonzero(axis=1)"),
    Job("A.prod()", "A.data.prod() if A.nnz == n * n else (A.data * 0).prod()"),
    Job("np.prod(L + 1, axis=1)", "np.multiply.reduceat(L.data + 1, L.indptr[:-1])"),
]

_KERNELS = {
    "product": tn.compile("y[i] = A[i,j] * x[j]"),
    "residual": tn.jit(lambda A, x, y: y - A @ x),
    "sample": tn.jit(lambda A, X, Y: A * (X @ Y.T)),
    "backward": tn.compile("y[i] = A[i,j] * x[j]").vjp("x"),
    "sampled": _sampled,
    "mttkrp": _mttkrp,
}

_PRODUCTS = [
    *map(Job, ["A @ x", "x @ A", "A.T @ x", "csc @ x", "coo @ x", "bsr @ x", "Z @ x"]),
    *map(Job, ["A @ X", "Xt @ A", "A.T @ X", "coo @ X", "bsr @ X", "W @ U"]),
    Job(
        "T @ u",
        read=lambda result: (
            result.to_numpy() if isinstance(result, tn.Tensor) else _as_array(result)
        ),
    ),
    Job("fast @ b", "P @ b", label="tn.optimize(P) @ b"),
    *map(Job, ["A @ C", "C @ C.T", "C.T @ C", "C @ csc"]),
    Job("A.matvec(x)", "A @ x"),
    Job("A.rmatvec(x)", "A.T @ x"),
    Job("A.matmat(X)", "A @ X"),
    Job("A.rmatmat(X)", "A.T @ X"),
    Job("np.matmul(A, x)", "A @ x"),
    Job("np.dot(A, x)", "A.dot(x)"),
    Job("A.dot(x)"),
    Job("np.outer(A[3], A[5])", "A[[3]].T @ A[[5]]"),
    Job("tn.tensordot(A, B)", "(A * B).sum()"),
    Job("np.tensordot(A, X, 1)", "A @ X"),
    Job("tn.einsum('ij,j->i', A, x)", "A @ x"),
    Job("tn.einsum('i,ij,j', y, A, x)", "y @ (A @ x)"),
    Job("tn.einsum('ijk,jr,kr->ir', T, U, V)", "mttkrp(T, U, V)", names=_KERNELS),
    Job("tn.evaluate('y[i] = A[i,j] * x[j]', A=A, x=x)", "A @ x"),
    Job("tn.evaluate('y[i] = A[i,j] * x[j]', A=S, x=x)", "S @ x"),
    Job("tn.compile('y[i] = A[i,j] * x[j]')(A=A, x=x)", "A @ x"),
    Job("product(A=A, x=x)", "A @ x", names=_KERNELS),
    Job("product(A=A, x=x, out=out)", "A @ x", names=_KERNELS),
    Job("residual(A, x, y)", "y - A @ x", label="tn.jit: y - A @ x", names=_KERNELS),
    Job("sample(A, X, Y)", "sampled(A, X, Y)", label="tn.jit: A * (X @ Y.T)", names=_KERNELS),
    Job("backward(A=A, x=x, d_y=y)", "A.T @ y", label="Kernel.vjp: A @ x", names=_KERNELS),
    Job("tn.grad(lambda X, A: np.square(A @ X).sum())(X, A)", "A.T @ (2 * (A @ X))"),
    Job("tn.value_and_grad(lambda X, A: np.square(A @ X).sum())(X, A)[1]", "A.T @ (2 * (A @ X))"),
    Job("tn.vjp(A.__matmul__, X)[1](Y)[0]", "(A @ X, A.T @ Y)[1]"),
    Job("tn.solve_triangular(L, x)", "linalg.spsolve_triangular(L, x)"),
    Job("tn.solve_triangular(L, X)", "linalg.spsolve_triangular(L, X)"),
    Job("tn.solve_triangular(L.T, x, lower=False)", "linalg.spsolve_triangular(L.T, x, False)"),
]

GROUPS = {
    "making": _MAKING,
    "converting": _CONVERTING,
    "restructuring": _RESTRUCTURING,
    "indexing": _INDEXING,
    "assigning": _ASSIGNING,
    "arranging": _ARRANGING,
    "choosing": _CHOOSING,
    "arithmetic": _ARITHMETIC,
    "ufuncs": _UFUNCS,
    "reducing": _REDUCING,
    "products": _PRODUCTS,
}
