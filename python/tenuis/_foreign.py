"""Other libraries' arrays as ours, and ours as SciPy's, sharing memory wherever that is safe."""

import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tenuis import _core
from tenuis._core import Handle

Array = NDArray[Any]
Shape = tuple[int, ...]
NUMBERS = (bool, int, float, complex)
MAX_RANK = 32
_ARRAY_LIKE = (np.ndarray, *NUMBERS, np.generic, list, tuple, memoryview)
_SHARED_FORMATS = ("csr", "csc", "coo", "bsr")
_NATIVE_TYPES = frozenset(map(np.dtype, "?bBhHiIlLefdFD"))


def is_scipy(thing: object) -> bool:
    # Whoever holds one has imported the module, and nobody else should wait for it.
    sparse = sys.modules.get("scipy.sparse")
    return sparse is not None and bool(sparse.issparse(thing))


def is_array_like(thing: object) -> bool:
    return isinstance(thing, _ARRAY_LIKE) or hasattr(thing, "__dlpack__") or is_scipy(thing)


def is_plain_array(thing: Any) -> bool:
    """A quick test for the usual arrays, which `dense_array` would leave as they are."""
    return (
        type(thing) is np.ndarray
        and thing.dtype in _NATIVE_TYPES
        and thing.flags.carray
        and thing.ndim <= MAX_RANK
    )


def dense_array(name: str, thing: Any) -> Array:
    """A plain array that a kernel can read: a view if possible, and otherwise a copy."""
    if is_plain_array(thing):
        return thing  # type: ignore[no-any-return]
    if hasattr(thing, "mask") and isinstance(thing, np.ndarray):
        raise TypeError(f"'{name}' is a masked array; say what its masked elements are with filled")
    is_exported = hasattr(thing, "__dlpack__") and not isinstance(thing, np.ndarray)
    try:
        array: Array = np.from_dlpack(thing) if is_exported else np.asarray(thing)
    except (BufferError, RuntimeError, TypeError, ValueError) as error:
        raise TypeError(f"'{name}' cannot be read as an array: {error}") from None
    dtype = array.dtype
    if dtype.kind not in "biufc" or dtype.char in "gG":
        found = f"a {type(thing).__name__}" if array.ndim == 0 else f"an array of {dtype}"
        raise TypeError(f"'{name}' is {found}; Tenuis takes numbers of up to double precision")
    if array.ndim > MAX_RANK:
        raise ValueError(f"'{name}' has rank {array.ndim}, above the limit of {MAX_RANK}")
    if (
        dtype.isnative
        and array.flags.aligned
        and not any(s % dtype.itemsize for s in array.strides)
    ):
        return array
    return array.astype(dtype.newbyteorder("="), order="C")


def flat_array(name: str, thing: Any) -> Array:
    return np.ascontiguousarray(dense_array(name, thing)).reshape(-1)


def index_type(greatest: int) -> Any:
    """That of an index array whose numbers go up to this one."""
    return np.int32 if greatest < 2**31 else np.int64


def coo_arrays(columns: list[Array], count: int) -> list[Array]:
    """The index arrays of `coo`, whose first level also has positions."""
    return [np.array([0, count], index_type(count)), *columns]


def _arrays_of_scipy(name: str, matrix: Any) -> tuple[str, list[Array], Array]:
    """Our name for the format, the index arrays and the values."""
    values = flat_array(name, matrix.data)
    if matrix.format == "coo":
        columns = [flat_array(name, column) for column in matrix.coords]
        if len({column.dtype for column in columns}) > 1:
            columns = [column.astype(np.int64) for column in columns]
        return "coo", coo_arrays(columns, len(values)), values
    starts, indices = flat_array(name, matrix.indptr), flat_array(name, matrix.indices)
    format, block = matrix.format if matrix.ndim == 2 else "csf", 1
    if format == "bsr":
        rows, width = matrix.blocksize
        format, block = f"bsr({rows},{width})", rows * width
    # SciPy may keep room to spare at the end.
    used = len(indices)
    if len(starts) and starts.dtype.kind in "iu" and len(values) == used * block:
        used = max(int(starts[-1]), 0)
        values = values[: used * block]
    return format, [starts, indices[:used]], values


def from_scipy(name: str, matrix: Any) -> Handle:
    """Checks the index arrays. Unsorted ones, duplicates and other formats are copied."""
    if matrix.format not in _SHARED_FORMATS:
        matrix = matrix.tocsr()
    format, indices, values = _arrays_of_scipy(name, matrix)
    try:
        return _core.from_arrays(indices, values, matrix.shape, format)
    except (TypeError, ValueError) as error:
        raise type(error)(f"'{name}': {error}") from None


def detached(operand: Any) -> Any:
    """What outlasts a call must not view a SciPy operand, since its owner may rearrange that."""
    is_borrowed = type(operand) is Handle and operand.is_borrowed
    return operand.astype(operand.dtype) if is_borrowed else operand


def shares_memory(handle: Handle, source: Any) -> bool:
    """Whether a tensor made from a dense array or a SciPy matrix has copied nothing."""
    theirs = [source]
    if is_scipy(source):
        if source.format not in _SHARED_FORMATS:
            return False
        indices = source.coords if source.format == "coo" else (source.indptr, source.indices)
        theirs = [*indices, source.data]
    elif isinstance(source, (list, tuple, *NUMBERS, np.generic)):
        return False
    elif not isinstance(source, np.ndarray):
        theirs = [dense_array("array", source)]
    ours = handle.arrays()[-len(theirs) :]
    return all(
        mine.size == 0 or np.may_share_memory(mine, other)
        for mine, other in zip(ours, theirs, strict=False)
    )


def to_scipy(handle: Handle, copy: bool) -> Any:
    import scipy.sparse

    if handle.fill != 0 and not handle.is_dense:
        raise ValueError(f"SciPy's absent entries are 0, but this tensor's are {handle.fill}")
    if handle.dtype == np.float16:
        raise TypeError("SciPy has no float16; use astype first")
    if handle.ndim == 0:
        raise ValueError("SciPy has no sparse arrays of rank 0")
    # A list of one coordinate for each entry is called csf.
    listed = "csf" if handle.ndim == 1 else "coo"
    if not handle.format.startswith(("csr", "csc", "bsr", listed)):
        is_tall = handle.ndim == 2 and handle.shape[0] > 64 * handle.nnz + 2**20
        format = "csr" if handle.ndim == 2 and not is_tall else listed
        handle = handle.with_fill(np.zeros((), handle.dtype)).asformat(format)
    *indices, values = handle.arrays()
    if handle.format == listed:
        matrix = scipy.sparse.coo_array((values, tuple(indices[1:])), handle.shape, copy=copy)
    else:
        kind, _, block = handle.format.rstrip(")").partition("(")
        if block:
            values = values.reshape(len(indices[1]), *map(int, block.split(",")))
        constructor = getattr(scipy.sparse, f"{kind}_array")
        matrix = constructor((values, indices[1], indices[0]), handle.shape, copy=copy)
    matrix.has_canonical_format = True
    return matrix
