"""The Python API's own promises: sharing memory, errors, outputs and staying sparse."""

import gc
import pickle

import numpy as np
import pytest
import scipy.sparse as sp

import tenuis as tn

P = np.array([[1.0, 2, 0, 0], [0, 0, 3, 0], [4, 0, 0, 0], [0, 0, 0, 5]])
X = np.arange(4.0)
HUGE = (10**9, 10**9)


def index_arrays(matrix):
    return matrix.coords if matrix.format == "coo" else (matrix.indptr, matrix.indices)


@pytest.mark.parametrize("index_type", [np.int32, np.int64])
@pytest.mark.parametrize("format", ["csr", "csc", "coo", "bsr"])
def test_scipy_goes_in_and_out_without_a_copy(format, index_type):
    matrix = sp.bsr_array(P, blocksize=(2, 2)) if format == "bsr" else sp.coo_array(P)
    matrix = matrix.asformat(format)
    if format == "coo":
        matrix.coords = tuple(each.astype(index_type) for each in matrix.coords)
    else:
        matrix.sort_indices()
        matrix.indptr, matrix.indices = (each.astype(index_type) for each in index_arrays(matrix))
    tensor = tn.asarray(matrix, copy=False)
    back = tensor.to_scipy()
    assert back.format == format
    assert np.shares_memory(back.data, matrix.data)
    assert all(map(np.shares_memory, index_arrays(back), index_arrays(matrix)))
    tensor.values[:] *= 2
    np.testing.assert_array_equal(matrix @ X, 2 * P @ X)
    np.testing.assert_array_equal(tensor @ X, 2 * P @ X)


@pytest.mark.parametrize("kind", [sp.lil_array, sp.dok_array, sp.dia_array, sp.csr_matrix])
def test_other_scipy_classes_are_taken(kind):
    np.testing.assert_array_equal(tn.einsum("ij,j", kind(P), X), P @ X)


def test_unsorted_duplicates_are_summed_in_a_copy():
    row = sp.csr_array(([1.0, 4, -3], [2, 0, 2], [0, 3]), shape=(1, 3))
    assert abs(tn.asarray(row)).to_numpy().tolist() == [[4, 0, 2]]
    assert (row.indices.tolist(), row.data.tolist()) == ([2, 0, 2], [1, 4, -3])
    with pytest.raises(ValueError, match="copy=False"):
        tn.asarray(row, copy=False)


def test_a_view_keeps_its_owner_alive_and_read_only():
    matrix = sp.csr_array(P)
    for array in (matrix.data, matrix.indices, matrix.indptr):
        array.flags.writeable = False
    tensor = tn.asarray(matrix, copy=False)
    doubled = 2 * tensor
    assert not tensor.values.flags.writeable
    del matrix, array, tensor
    gc.collect()
    np.testing.assert_array_equal(doubled.to_numpy(), 2 * P)


def rearranged_by_owner(matrix):
    matrix.data[:2] = 0
    matrix.eliminate_zeros()


@pytest.mark.parametrize(
    ("operation", "expected"),
    [
        (lambda S: tn.evaluate("R[i,j] = 2 * S[i,j]", S=S), 2 * P),
        (lambda S: tn.compile("R[j,i] = S[i,j]")(S=S), P.T),
        (lambda S: tn.einsum("ij,j->ij", S, X), P * X),
        (lambda S: tn.asarray(P) * S, P * P),
        (lambda S: tn.where(True, S, 0), P),
        (tn.transpose, P.T),
        (tn.jit(lambda S: S), P),
        (tn.jit(lambda S: 2 * S.T), 2 * P.T),
    ],
)
def test_a_result_does_not_move_with_a_scipy_operand(operation, expected):
    matrix = sp.csr_array(P)
    result = operation(matrix)
    rearranged_by_owner(matrix)
    np.testing.assert_array_equal(result.to_numpy(), expected)


def test_a_trace_does_not_move_with_a_scipy_matrix_that_it_read():
    matrix = sp.csr_array(P)
    product = tn.jit(lambda x: tn.einsum("ij,j", matrix, x))
    product(X)
    rearranged_by_owner(matrix)
    np.testing.assert_array_equal(product(X), P @ X)


def test_a_result_shares_the_pattern_of_a_tensor():
    matrix = sp.csr_array(P)
    assert np.shares_memory((2 * tn.asarray(matrix)).to_scipy().indices, matrix.indices)


@pytest.mark.parametrize("format", ["csf", "dense", "(i) -> (i : loose_compressed)"])
@pytest.mark.parametrize("vector", [X, X[:0]])
def test_a_vector_goes_to_scipy(vector, format):
    array = tn.asarray(vector, format).to_scipy()
    assert sp.issparse(array)
    np.testing.assert_array_equal(array.toarray(), vector, strict=True)


class Exported:
    """Offers nothing but DLPack, as a PyTorch tensor might."""

    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


@pytest.mark.parametrize(
    "present",
    [
        np.asfortranarray,
        lambda b: np.repeat(b, 2, axis=1)[:, ::2],
        lambda b: b[::-1].copy()[::-1],
        lambda b: b.astype(">f8"),
        lambda b: b.tolist(),
        memoryview,
        Exported,
    ],
)
def test_dense_operands_of_any_layout(present):
    dense = np.arange(12.0).reshape(4, 3)
    np.testing.assert_array_equal(tn.asarray(sp.csr_array(P)) @ present(dense), P @ dense)


def test_out_may_be_strided_an_operand_or_sparse():
    A, step = tn.asarray(P, "csr"), tn.compile("y[i] = A[i,j] * x[j]")
    wide, x = np.zeros(8), X.copy()
    step(A=A, x=X, out=wide[::2])
    assert step(A=A, x=x, out=x) is x
    np.testing.assert_array_equal([wide[::2], x], [P @ X] * 2)

    square = A @ A
    A.values[:] *= 2
    tn.einsum("ik,kj->ij", A, A, out=square)
    np.testing.assert_array_equal(square.to_numpy(), 4 * P @ P)
    with pytest.raises(ValueError, match="pattern"):
        tn.einsum("ik,kj->ij", A, A, out=A.copy())
    with pytest.raises(ValueError, match="'out' is read-only"):
        step(A=A, x=X, out=np.broadcast_to(0.0, 4))


def test_nothing_turns_dense_unasked():
    A = tn.from_coords([[5, 7], [7, 10**9 - 1]], [2.0, 3.0], HUGE)
    for result in (A + 1, np.exp(A), A.T, A @ A, A > 2, A[1:], A.reshape(-1), tn.stack([A, A])):
        assert 1 <= result.nnz <= 4
    assert (np.exp(A).fill, (A @ A)[5, -1], A.sum()) == (1, 6, 5)
    with pytest.raises(TypeError, match="to_numpy"):
        np.asarray(A)
    with pytest.raises(TypeError):
        np.linalg.inv(A)


def test_a_result_too_large_is_a_memory_error():
    with pytest.raises(MemoryError):
        tn.from_coords([[0], [0]], [1.0], HUGE).to_numpy()
    with pytest.raises(MemoryError):
        tn.einsum("i,j->ij", np.ones(10**6), np.ones(10**6))
    column = tn.asarray(np.ones((10**6, 1)), "csr")
    with pytest.raises(MemoryError):
        column @ column.T


def corrupt(field, place, value):
    matrix = sp.csr_array(P)
    getattr(matrix, field)[place] = value
    return matrix


@pytest.mark.parametrize(
    ("operand", "error"),
    [
        (P[:, :3], ValueError),
        (P[0], ValueError),
        ("text", TypeError),
        (None, TypeError),
        (P.astype(object), TypeError),
        (np.ma.masked_equal(P, 0), TypeError),
        (corrupt("indices", 0, 4), ValueError),
        (corrupt("indices", 0, -1), ValueError),
        (corrupt("indptr", 1, 99), ValueError),
        (corrupt("indptr", -1, 99), ValueError),
        (corrupt("indptr", 0, -1), ValueError),
    ],
)
def test_a_bad_operand_is_named(operand, error):
    with pytest.raises(error, match="weights"):
        tn.evaluate("y[i] = weights[i,j] * x[j]", weights=operand, x=X)


def test_other_mistakes_are_explained():
    for mistake, words in [
        (lambda: tn.asarray(P, "crs"), "crs"),
        (lambda: tn.evaluate("y[i] = x[i]"), "'x'"),
        (lambda: tn.evaluate("y[i] = x[i]", x=X, z=X), "'z'"),
        (lambda: tn.evaluate("y[i,k] = x[i]", x=X), 'sizes={"k": 32}'),
        (lambda: tn.from_coords([[9]], [1.0], (3,)), "'coords'"),
        (lambda: tn.asarray(P, "csr", fill=1).to_scipy(), "absent"),
    ]:
        with pytest.raises(ValueError, match=words):
            mistake()


def test_jit_fuses_and_traces_once():
    traces = []

    @tn.jit
    def sampled(S, Q, scale):
        traces.append(S.shape)
        return scale * S * (Q @ Q.T)

    # Q @ Q.T alone would take eight terabytes.
    S, Q = tn.eye(10**6), np.ones((10**6, 2))
    assert [sampled(S, Q, scale).sum() for scale in (1.5, 2.5)] == [3e6, 5e6]
    assert len(traces) == 1
    with pytest.raises(TypeError, match="no values"):
        tn.jit(lambda x: x if x.sum() > 0 else -x)(X)


def test_making_describing_and_saving(tmp_path):
    R = tn.random((30, 40), density=0.1, seed=1)
    assert (R.nnz, R.format, R.nbytes) == (120, "csr", 120 * 12 + 31 * 4)
    assert np.array_equal(R, tn.random((30, 40), density=0.1, seed=1))
    assert repr(R) == "Tensor(shape=(30, 40), dtype=float64, format='csr', nnz=120, fill=0.0)"
    assert "base64,iVBOR" in R._repr_html_()
    np.testing.assert_array_equal(tn.eye(3, 4, 1).to_numpy(), np.eye(3, 4, 1))
    tn.write(tmp_path / "R.mtx.gz", R)
    assert np.array_equal(tn.read(tmp_path / "R.mtx.gz", format="csc"), R)
    with pytest.raises(FileNotFoundError):
        tn.read(tmp_path / "absent.mtx")

    step = pickle.loads(pickle.dumps(tn.compile("s = 2 * R[i,j]")))
    assert step(R=R) == pytest.approx(2 * R.values.sum())
    assert "thread" in step.explain(R=R)
