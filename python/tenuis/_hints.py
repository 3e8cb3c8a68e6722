"""What Tenuis calls the things that users of SciPy and pydata/sparse will ask for."""

from typing import NoReturn

_FORMATS = ("bsr", "coo", "csc", "csr", "dia", "dok", "lil")
_UFUNCS = """arcsin arcsinh arctan arctanh ceil conjugate deg2rad expm1 floor isinf isnan log1p
    nanmax nanmin rad2deg rint sign sin sinh sqrt swapaxes tan tanh trunc"""


def _table(spellings: dict[str, str]) -> dict[str, str]:
    """A key may list several names, with spaces between them."""
    return {name: ours for names, ours in spellings.items() for name in names.split()}


OF_TENSORS = _table(
    {
        **{name: f"np.{name}(A)" for name in _UFUNCS.split()},
        **{f"to{name}": f"A.asformat('{name}')" for name in ("coo", "csc", "csr", "dia")},
        "tobsr": "A.asformat('bsr(2,2)'), with the size of your blocks",
        "todok tolil": "A[i, j] = value, or tenuis.from_coords for many entries",
        "A todense maybe_densify": "A.to_numpy()",
        "to_scipy_sparse": "A.to_scipy()",
        "data": "A.values",
        "row col": "A.coords",
        "indices indptr": "A.coords, or the arrays of A.to_scipy()",
        "fill_value": "A.fill",
        "density": "A.nnz / A.size",
        "multiply": "A * B",
        "power": "A ** n",
        "maximum": "np.maximum(A, B)",
        "minimum": "np.minimum(A, B)",
        "H getH": "A.conj().T",
        "getrow": "A[[i]]",
        "getcol": "A[:, [j]]",
        "getnnz": "A.nnz, or A.count_nonzero(axis)",
        "getformat": "A.format",
        "get_shape": "A.shape",
        "set_shape flatten ravel": "A.reshape(shape)",
        "resize": "a slice of A, or np.pad(A, widths)",
        "asfptype": "A.astype(float)",
        "broadcast_to": "np.broadcast_to(A, shape)",
        "cumsum": "np.cumsum(A, axis)",
        "setdiag": "A[i, i] = values, with i = np.arange(n)",
        "eliminate_zeros": "A = A.prune()",
        "check_format has_canonical_format has_sorted_indices sort_indices sorted_indices "
        "sum_duplicates": "A as it is, since Tenuis sorts entries and adds up duplicates itself",
    }
)

OF_TRACED = OF_TENSORS | _table(
    {
        "A todense maybe_densify to_numpy": "A.toarray()",
        "matvec matmat": "A @ x",
        "rmatvec rmatmat": "A.conj().T @ x",
        "asformat fill format nbytes prune to_scipy": "it outside the traced function",
    }
)

OF_PACKAGE = _table(
    {
        **{
            f"{name}_array {name}_matrix": "tenuis.asarray or tenuis.from_coords"
            + f", or for SciPy's class tenuis.scipy.{name}_array" * name.startswith("cs")
            for name in _FORMATS
        },
        **{
            name: f"np.{name}, which takes a Tensor"
            for name in """abs argwhere broadcast_to diagonal dot hstack kron matmul max mean min
            nansum nonzero pad reshape roll sum tril triu unique vstack""".split()  # noqa: SIM905
        },
        "COO DOK GCXS as_coo": "tenuis.asarray or tenuis.from_coords",
        "array from_numpy from_scipy from_scipy_sparse": "tenuis.asarray",
        "bmat block_array block_diag": "np.block, with np.zeros_like(A, shape=...) for a gap",
        "diags_array spdiags": "tenuis.diags",
        "eye_array identity": "tenuis.eye",
        "rand random_array": "tenuis.random",
        "zeros full": "np.zeros_like(A, shape=...), np.full_like or tenuis.from_coords",
        "find": "A.coords and A.values",
        "issparse isspmatrix": "isinstance(A, tenuis.Tensor)",
        "load load_npz mmread": "tenuis.read",
        "save save_npz mmwrite": "tenuis.write",
        "linalg": "np.linalg.norm, tenuis.solve_triangular or scipy.sparse.linalg",
        "scipy": "'import tenuis.scipy' first",
    }
)


def refuse(owner: str, name: str, spellings: dict[str, str]) -> NoReturn:
    hint = f"; use {spellings[name]}" if name in spellings else ""
    raise AttributeError(f"{owner} has no attribute {name!r}{hint}")
