"""Indexing, joining and reshaping: their values, patterns and formats, alone and under `jit`."""

import numpy as np
import pytest
from strategies import assert_same

import tenuis as tn
from tenuis import _joining, _steps

FORMATS = ["csr", "csc", "dcsr", "coo", "bsr(2,2)", "(i, j) -> (j : compressed, i : dense)"]
rng = np.random.default_rng(15)
ROWS, COLUMNS = np.array([5, -1, 0, 5]), np.array([3, 0, -8, 6], np.int8)


def array_of(shape, fill=0):
    return np.where(rng.random(shape) < 0.5, rng.integers(2, 7, shape), fill).astype(float)


M, X = array_of((6, 8)), rng.random((8, 3))
A = tn.asarray(M, "csr")


def entries(tensor):
    return sorted(zip(*tensor.coords.tolist(), tensor.values.tolist(), strict=True))


@pytest.fixture
def programs(monkeypatch):
    """The text of each program that `jit` makes."""
    made, kernel_for = [], _steps.kernel_for

    def recording(text, *args, **kwargs):
        made.extend([text] * text.startswith("v0"))
        return kernel_for(text, *args, **kwargs)

    monkeypatch.setattr(_steps, "kernel_for", recording)
    return made


@pytest.mark.parametrize("fill", [0, 7])
@pytest.mark.parametrize("format", [*FORMATS, "dense"])
def test_several_arrays_in_a_matrix(format, fill):
    array = array_of((6, 8), fill)
    tensor = tn.asarray(array, format, fill)
    for key in [
        (ROWS, COLUMNS),
        ([2], COLUMNS),
        ([], []),
        np.ix_(ROWS, COLUMNS),
        np.ix_([1], COLUMNS),
        np.ix_([1], [2]),
        np.ix_(array[:, 0] > 2, []),
        (ROWS[None], COLUMNS[:, None]),
        (ROWS.reshape(2, 2), COLUMNS.reshape(2, 2)),
        (ROWS, None, COLUMNS),
    ]:
        assert_same(tensor[key], array[key])


@pytest.mark.parametrize("format", ["csf", "coo", "dense"])
def test_several_arrays_in_a_tensor(format):
    array = array_of((6, 3, 8))
    tensor = tn.asarray(array, format)
    for key in [
        (ROWS, slice(1, None), COLUMNS),
        (ROWS, 1, COLUMNS),
        (slice(None), [0, 2, 2, 1], COLUMNS),
        (None, ROWS[:, None], ..., COLUMNS),
        (ROWS, [[0], [2]], COLUMNS),
        np.ix_(ROWS, [2, 0], COLUMNS),
    ]:
        assert_same(tensor[key], array[key])
        assert_same(tn.jit(lambda x, key=key: (x * 2)[key] * 3)(tensor), 6 * array[key])


def test_listed_elements_are_dense_and_a_submatrix_is_sparse():
    assert type(A[ROWS, COLUMNS]) is np.ndarray
    assert A[np.ix_(ROWS, COLUMNS)].nnz == np.count_nonzero(M[np.ix_(ROWS, COLUMNS)])


@pytest.mark.parametrize(
    ("key", "message"),
    [
        (([0, 1], [0, 1, 2]), r"shapes \(2,\), \(3,\) do not broadcast"),
        (([0, 1], [0, 8]), "index 8 is out of bounds for axis 1 with size 8"),
        (([-7], [0]), "index -7 is out of bounds for axis 0"),
        (np.array([2**64 - 1], np.uint64), "out of bounds"),
        (([0], [0.5]), "an index must be"),
        (([0], [0], [0]), "too many indices"),
    ],
)
def test_bad_indices(key, message):
    for take in (lambda A: A[key], tn.jit(lambda A: A[key] * 2)):
        with pytest.raises(IndexError, match=message):
            take(A)


@pytest.mark.parametrize("format", ["csr", "csc", "dcsr", "dcsc", "coo"])
def test_results_keep_the_format_the_fill_and_stored_fills(format):
    tensor = tn.asarray(tn.asarray(M, format), fill=3)  # Some stored values equal it.
    stored = (M != 0).astype(int)
    for move in [
        lambda x: x[1:4],
        lambda x: x[:, 2:7],
        lambda x: x[::-2, 1::3],
        lambda x: x[ROWS],
        lambda x: x[:, COLUMNS],
        lambda x: x[2:2],
        lambda x: x.reshape(4, 12),
        lambda x: np.concatenate([x, x], 0),
        lambda x: np.concatenate([x, x[:, :0], x], 1),
        lambda x: np.concatenate([x] * 11, 1),
    ]:
        result = move(tensor)
        assert (result.format, result.fill, result.nnz) == (format, 3, move(stored).sum())
        assert_same(result, move(tensor.to_numpy()))


def test_formats_where_the_operands_does_not_suit():
    blocks = tn.asarray(np.kron(np.eye(6), np.ones((2, 2))), "bsr(2,2)")
    results = [blocks[1:], blocks[:, :3], A[0], A[ROWS, 1], A[None], A.reshape(-1), A[None][0]]
    assert [x.format for x in results] == ["csr", "dcsr", "csf", "csf", "csf", "csf", "csr"]


def test_many_large_parts_join_in_groups(monkeypatch):
    monkeypatch.setattr(_joining, "_LEAST_ENTRIES_WORTH_COMPILING", 0)
    assert_same(np.hstack([A * n for n in range(17)]), np.hstack([M * n for n in range(17)]))


def test_a_dense_part_joins_without_its_fills():
    joined = np.concatenate([tn.asarray(A.astype(np.int8), fill=2), M], 1)
    assert (joined.dtype, joined.fill, joined.nnz) == (float, 2, A.nnz + (M != 2).sum())


@pytest.mark.parametrize("format", ["dcsr", "dcsc", "coo"])
def test_a_huge_shape_costs_only_its_entries(format):
    n = 10**12
    H = tn.from_coords([[0, 5, n - 1], [3, n - 2, 7]], [1, 2, 3], (n, n), format, fill=9)
    assert (H[5, -2], H[5, 5]) == (2, 9)
    for move, wanted in [
        (lambda x: x[5], [(n - 2, 2)]),
        (lambda x: x[:, 7], [(n - 1, 3)]),
        (lambda x: x[1:], [(4, n - 2, 2), (n - 2, 7, 3)]),
        (lambda x: x[:, 4:], [(5, n - 6, 2), (n - 1, 3, 3)]),
        (lambda x: x[::-1, 1::2], [(0, 3, 3), (n - 1, 1, 1)]),
        (lambda x: x[[-1, 5]], [(0, 7, 3), (1, n - 2, 2)]),
        (lambda x: x[:, [7, 7]], [(n - 1, 0, 3), (n - 1, 1, 3)]),
        (lambda x: x[np.ix_([0, -1], [7, 3])], [(0, 1, 1), (1, 0, 3)]),
        (lambda x: x[:6, None], [(0, 0, 3, 1), (5, 0, n - 2, 2)]),
        (lambda x: x[:6].reshape(-1), [(3, 1), (6 * n - 2, 2)]),
        (lambda x: x.reshape(n // 2, -1), [(0, 3, 1), (2, 2 * n - 2, 2), (n // 2 - 1, n + 7, 3)]),
        (lambda x: np.concatenate([x[:1], x[-1:]], 1), [(0, 3, 1), (0, n + 7, 3)]),
        (lambda x: np.concatenate([x[:5], x[6:]]), [(0, 3, 1), (n - 2, 7, 3)]),
    ]:
        assert entries(move(H)) == entries(tn.jit(lambda x, f=move: f(x) * 1)(H)) == wanted


def test_dense_operands_give_views():
    tensor = tn.asarray(X)
    assert all(np.shares_memory(x, X) for x in (tensor[1::2, None], tensor.reshape(-1)))
    assert np.shares_memory(tn.jit(lambda x: x[1:])(X), X)


FUSED = [
    lambda A, X, rows, columns: A[1:5, ::2] @ X[::2],
    lambda A, X, rows, columns: A[rows] @ X,
    lambda A, X, rows, columns: A[:, columns] @ X[columns] + (A @ X)[::-1],
    lambda A, X, rows, columns: A[np.ix_(rows, columns)] * 2,
    lambda A, X, rows, columns: (A * 2)[rows, columns],
    lambda A, X, rows, columns: (A @ A.T)[rows][:, 1:],
    lambda A, X, rows, columns: A.T[columns + 1, 1:].sum(axis=0),
    lambda A, X, rows, columns: np.take(A @ X, rows.reshape(2, 2), 0),
    lambda A, X, rows, columns: X[A.argmax(axis=1)],
    lambda A, X, rows, columns: (2 * X)[X[:, 0].argmax()],
    lambda A, X, rows, columns: np.concatenate([A, A[1:], A[rows]]) @ X,
    lambda A, X, rows, columns: np.concatenate([A, A[:, :3]], 1) * 2,
    lambda A, X, rows, columns: np.concatenate([A @ X, X[:6]], 1).sum(axis=1),
    lambda A, X, rows, columns: np.stack([A.sum(axis=0), X[:, 0]], 1).reshape(8, 1, 2) * 2,
]


@pytest.mark.parametrize("format", ["csr", "csc"])
@pytest.mark.parametrize("function", FUSED)
def test_jit_makes_one_program(function, format, programs):
    jitted, tensor = tn.jit(function), A.asformat(format)
    for rows, columns in ((ROWS, COLUMNS), (-1 - ROWS, COLUMNS[::-1])):
        result, eager = jitted(tensor, X, rows, columns), function(tensor, X, rows, columns)
        assert_same(result, function(M, X, rows, columns))
        assert type(result) is type(eager)
        assert getattr(result, "nnz", 0) == getattr(eager, "nnz", 0)
    assert len(programs) == 1


def test_explain_shows_that_nothing_is_copied_first():
    plan = tn.jit(lambda A, rows, x: A[rows, 1:] @ x).explain(A, ROWS, np.ones(7))
    assert plan.count("stored in") == 1
    assert "stored in a0[" in plan
    assert "csr" not in plan


@pytest.mark.parametrize("fill", [0, 7])
@pytest.mark.parametrize("format", FORMATS)
def test_jit_gives_the_kinds_and_formats_of_a_plain_call(format, fill):
    def moves(A, X, rows, i):
        joined = np.concatenate([A, A]), np.concatenate([A, X.T]), np.stack([A, A])
        parts = A[1:], A[rows], A[i], A[2], A[:1].reshape(-1)[1:], A[None][:, 1:]
        return [x * 2 for x in (*joined, *parts)]

    operands = tn.asarray(array_of((6, 8), fill), format, fill), X, ROWS, np.int32(-2)
    for result, eager in zip(tn.jit(moves)(*operands), moves(*operands), strict=True):
        assert_same(result, tn.asarray(eager).to_numpy())
        assert repr(result) == repr(eager) or type(result) is type(eager) is np.ndarray


def test_one_trace_serves_every_format_and_fill():
    traces = []
    join = tn.jit(lambda A, B: traces.append(A) or np.concatenate([A, B]) * 2)
    for tensor in (A, A.asformat("coo"), tn.asarray(A, fill=5)):
        assert join(tensor, tensor).nnz == 2 * A.nnz
    with pytest.raises(ValueError, match="different fills"):
        join(A, tn.asarray(A, fill=1))
    assert len(traces) == 1


def test_an_element_that_becomes_a_fill_leaves_the_result_sparse():
    assert tn.jit(lambda A, x: np.exp(A) * (A @ x)[0])(A, X[:, 0]).nnz == A.nnz


def test_bad_traced_indices():
    for index in (6, -7):
        with pytest.raises(IndexError, match=f"index {index} is out of bounds for axis 0"):
            tn.jit(lambda A, rows: A[rows] @ X)(A, np.array([0, index]))
        with pytest.raises(ValueError, match="out of range"):
            tn.jit(lambda A, rows: A[rows * 1] @ X)(A, np.array([0, index]))
    with pytest.raises(TypeError, match="what a mask selects"):
        tn.jit(lambda A, x: A[:, x > 0] * 2)(A, X[:, 0])


def test_an_unrolled_loop_of_slices():
    def rolled(x):
        for _ in range(150):
            x = np.concatenate([x[1:], x[:1]]) + 1
        return x

    assert_same(tn.jit(rolled)(X[:, 0]), rolled(X[:, 0]))


def test_a_slice_parts_programs_that_would_have_too_many_operands():
    def summed(first, second):
        return sum(second, sum(first)[1:])

    first, second = list(rng.random((150, 3))), list(rng.random((150, 2)))
    assert_same(tn.jit(summed)(first, second), summed(first, second))


@pytest.fixture
def compilations(tmp_path, monkeypatch):
    monkeypatch.setenv("TENUIS_CACHE_DIR", str(tmp_path))
    return lambda: len(list(tmp_path.glob("llvmcache-*")))


def unusual(shape):
    """Of a type for which no other test has compiled."""
    return tn.asarray(array_of(shape).astype(np.uint32), "csr")


def listing_its_rows(x):
    return x.asformat("dcsr") if isinstance(x, tn.Tensor) else x


def test_elements_rows_and_runs_compile_nothing(compilations):
    U = unusual((9, 9))
    _ = U[1, 2], U[3], U[:, 4], U[2, 1:5], U[2:5, 1], U[2:7], U[:0, ::2], np.vstack([U, U, U])
    _ = np.hstack([U] * 10)
    assert compilations() == 0


@pytest.mark.parametrize(
    "move",
    [
        lambda U, n: U[n // 2 : n, n - 1 : 2 * n],
        lambda U, n: U[n:0:-1],
        lambda U, n: U[np.arange(n)],
        lambda U, n: U[:, np.arange(n)],
        lambda U, n: U[np.ix_(range(n), range(n, 0, -1))],
        lambda U, n: np.hstack([U[:n], listing_its_rows(U[n : 2 * n])]),
        lambda U, n: U[:n].reshape(-1, 15),
    ],
)
def test_new_offsets_and_sizes_compile_nothing_more(move, compilations):
    U = unusual((30, 30))
    for n in range(2, 15):
        assert_same(move(U, n), move(U.to_numpy(), n))
    assert compilations() == 1


@pytest.mark.parametrize("target", ["csr", "csc", "dense"])
@pytest.mark.parametrize("source", ["csr", "csc", "bsr(2,2)"])
def test_a_compiled_conversion_equals_the_runtimes(source, target, monkeypatch):
    def converted(compile_nanoseconds):
        monkeypatch.setattr(tn._repaying, "compile_nanoseconds", compile_nanoseconds)
        if target == "dense":
            return [matrix.toarray()]
        return matrix.asformat(target)._data.arrays()

    matrix = tn.random((400, 600), 0.1, 0, source)
    matrix.values[::7] = 0
    for compiled, plain in zip(converted(0), converted(np.inf), strict=True):
        np.testing.assert_array_equal(compiled, plain, strict=True)
