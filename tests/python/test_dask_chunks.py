"""`Tensor` as a chunk of Dask's own operations, and the choice of chunks."""

import pickle

import cloudpickle
import dask
import dask.array as da
import numpy as np
import pytest
import scipy.sparse as sp
from dask.sizeof import sizeof
from dask.tokenize import tokenize
from distributed.protocol import deserialize, serialize

import tenuis as tn
import tenuis.dask as td
from tenuis.dask._tasks import within_share

DENSE = tn.random((12, 10), density=0.3, seed=1).to_numpy()
X = np.arange(10.0)


@pytest.fixture(autouse=True)
def _in_this_thread():
    with dask.config.set(scheduler="synchronous"):
        yield


STAY_SPARSE = [
    lambda a: a,
    lambda a: a[2:9:2, ::-1],
    lambda a: a[[7, 1, 1, 11]],
    lambda a: a[3],
    lambda a: a[None, :, 4:],
    lambda a: a.T,
    lambda a: a * 2 - a,
    lambda a: a + 1,
    lambda a: np.exp(a),
    lambda a: a * X,
    lambda a: a > 0.5,
    lambda a: a.astype(np.float32),
    lambda a: a @ a.T,
    lambda a: np.tensordot(a, a, (0, 0)),
    lambda a: np.concatenate([a, a], axis=1),
    lambda a: np.stack([a, a]),
    lambda a: np.stack([a, a]).sum(axis=0),
    lambda a: np.where(a > 0.5, a, 0),
    lambda a: a.reshape(120),
]
TURN_DENSE = [
    *(
        lambda a, name=name, axis=axis: getattr(a, name)(axis=axis)
        for name in ("sum", "prod", "min", "max", "mean", "any", "all", "var")
        for axis in (None, 0, 1)
    ),
    lambda a: a.sum(axis=1, keepdims=True),
    lambda a: (a + 1).mean(),
    lambda a: a @ X,
    lambda a: X @ a.T,
    lambda a: a @ np.outer(X, X),
    lambda a: np.einsum("ij,j->i", a, X),
    lambda a: a[3, 4],
]


@pytest.mark.parametrize("format", ["csr", "coo"])
@pytest.mark.parametrize("operation", STAY_SPARSE + TURN_DENSE)
def test_dasks_operations(operation, format):
    array = da.from_array(tn.asarray(DENSE, format), chunks=(4, 7)).rechunk((5, 4))
    lazy, expected = operation(array), operation(DENSE)
    result = lazy.compute()
    assert (lazy.shape, lazy.dtype) == (np.shape(expected), expected.dtype)
    np.testing.assert_allclose(tn.asarray(result).to_numpy(), expected, strict=True)
    if operation in STAY_SPARSE:
        assert result.nnz < result.size


def test_dask_knows_a_chunks_size_and_token():
    A = tn.random((1000, 1000), density=0.01, seed=1)
    assert A.nbytes <= sizeof(A) <= A.nbytes + 1000
    assert tokenize(A) == tokenize(A.copy()) == tokenize(pickle.loads(pickle.dumps(A)))
    others = [A, 2 * A, A.T, tn.asarray(A, fill=1), A.asformat("coo")]
    assert len(set(map(tokenize, others))) == len(others)


@pytest.mark.parametrize("shape", [(3, 3), (3, 3, 3)])
def test_a_transposed_dense_tensor_has_its_own_token(shape):
    array = np.arange(np.prod(shape)).reshape(shape)
    D, copy = tn.asarray(array), dask.delayed(tn.Tensor.to_numpy, pure=True)
    np.testing.assert_array_equal(dask.compute(copy(D), copy(D.T)), [array, array.T])


def test_a_jit_function_travels_after_it_was_called():
    product = tn.jit(lambda A, x: 2 * A @ x)
    A, token = tn.asarray(DENSE, "csr"), tokenize(product)
    product(A, X)
    assert tokenize(product) == token
    np.testing.assert_allclose(pickle.loads(cloudpickle.dumps(product))(A, X), 2 * DENSE @ X)


@pytest.mark.parametrize(
    ("operation", "expected"),
    [
        (lambda a: a.map_blocks(lambda block: block * 2), DENSE * 2),
        (lambda a: da.map_blocks(tn.jit(lambda x, y: x * y > 0.5), a, a), DENSE * DENSE > 0.5),
        (lambda a: a.map_overlap(np.negative, depth=1, boundary="none"), -DENSE),
        (lambda a: da.negative(a, dtype=np.float32), -DENSE.astype(np.float32)),
    ],
)
def test_dask_finds_the_type_of_a_function_of_blocks(operation, expected):
    lazy = operation(td.from_tensor(tn.asarray(DENSE, "csr"), chunks=6))
    assert lazy.dtype == expected.dtype
    np.testing.assert_array_equal(lazy.compute().to_numpy(), expected, strict=True)


@pytest.mark.parametrize(
    "spread",
    [
        td.from_tensor,
        lambda S: td.einsum("ij->ij", S),
        lambda S: td.einsum("ij->ij", da.from_delayed(dask.delayed(S), S.shape, meta=S)).persist(),
    ],
)
def test_an_array_does_not_move_with_its_scipy_source(spread):
    matrix = sp.csr_array(DENSE)
    lazy = spread(matrix)
    matrix.data[0] = 0
    matrix.eliminate_zeros()
    np.testing.assert_array_equal(lazy.compute().to_numpy(), DENSE)


def test_a_chunk_is_sent_without_copies():
    A = tn.random((1000, 1000), density=0.05, seed=1)
    received = deserialize(*serialize(A))
    assert np.shares_memory(received.values, A.values)
    assert np.shares_memory(received.to_scipy().indices, A.to_scipy().indices)


@pytest.mark.parametrize(("format", "axis"), [("csr", 0), ("coo", 0), ("csc", 1), ("bsr(2,2)", 0)])
def test_auto_chunks_balance_the_entries(format, axis):
    coords = (np.random.default_rng(1).random((2, 20_000)) ** 2 * 4000).astype(int)
    A = tn.from_coords(coords, 1.0, (4000, 4000), format)
    with dask.config.set({"array.chunk-size": A.nbytes // 5 + 1}):
        array = td.from_tensor(A)
    blocks = dask.compute(*array.to_delayed().ravel())
    assert (array.numblocks[axis], array.numblocks[1 - axis]) == (5, 1)
    assert max(block.nnz for block in blocks) < 1.1 * A.nnz / 5
    assert {block.format for block in blocks} == {format}
    assert np.array_equal(array.compute(), A)


@pytest.mark.parametrize("chunks", ["100KiB", ("100KiB", -1), {1: "100KiB"}, ("100KiB", 500)])
def test_chunks_of_so_many_bytes(chunks, tmp_path):
    A = tn.random((1000, 1000), density=0.05, seed=1)
    tn.write(tmp_path / "A.bsp.h5", A)
    for array in (td.from_tensor(A, chunks), td.read(tmp_path / "A.bsp.h5", chunks)):
        for block in dask.compute(*array.to_delayed().ravel()):
            assert 0.7 < block.nbytes / 102_400 < 1.2
    with pytest.raises(ValueError, match="'chunks' takes"):
        td.from_tensor(A, "large")


@pytest.mark.parametrize("dtype", [np.float16, np.float32])
def test_a_sum_over_many_blocks_is_accurate(dtype):
    column = np.full((1000, 1), 0.1, dtype)
    total = td.einsum("ij->", td.from_tensor(tn.asarray(column, "csr"), 1)).compute()
    assert total.dtype == dtype
    np.testing.assert_allclose(total, column.sum(dtype=float), rtol=np.finfo(dtype).eps)


@pytest.mark.parametrize(
    ("expression", "fill"), [("y[i] = A[i,j] * x[j]", 0), ("y[i] = min(j: A[i,j] + x[j])", np.inf)]
)
def test_empty_blocks_make_no_work(expression, fill, monkeypatch):
    A, x = tn.asarray(tn.eye(100), fill=fill), np.arange(100.0)
    expected = tn.evaluate(expression, A=A, x=x)
    lazy = td.evaluate(expression, A=td.from_tensor(A, 10).persist(), x=x)
    calls, evaluate = [], tn.evaluate
    monkeypatch.setattr(tn, "evaluate", lambda *a, **k: calls.append(a) or evaluate(*a, **k))
    np.testing.assert_array_equal(lazy.compute(), expected)
    assert len(calls) == 10


@pytest.mark.parametrize(
    ("term", "fill", "blocks"),
    [("tanh(A[i,j])", 0, 4), ("A[i,j] - 2", 0, 16), ("exp(A[i,j])", 0, 16), ("A[i,j]", 3, 16)],
)
def test_an_empty_block_is_skipped_only_if_it_adds_nothing(term, fill, blocks, monkeypatch):
    A, expression = tn.asarray(tn.eye(8), fill=fill), f"s = sum(i,j: {term})"
    expected = tn.evaluate(expression, A=A)
    lazy = td.evaluate(expression, A=td.from_tensor(A, 2))
    texts, evaluate = [], tn.evaluate
    monkeypatch.setattr(tn, "evaluate", lambda x, **k: texts.append(x) or evaluate(x, **k))
    np.testing.assert_allclose(lazy.compute(), expected)
    assert sum("sum(" in text for text in texts) == blocks


def test_a_task_among_others_takes_one_thread(monkeypatch):
    lazy = td.einsum("ij,j", td.from_tensor(tn.asarray(DENSE, "csr"), 5), X)
    counts, evaluate = set(), tn.evaluate
    monkeypatch.setattr(
        tn, "evaluate", lambda *a, **k: counts.add(tn._core.get_num_threads()) or evaluate(*a, **k)
    )
    np.testing.assert_allclose(lazy.compute(scheduler="threads"), DENSE @ X)
    assert counts == {1}


def test_a_task_in_a_process_of_its_own_takes_one_thread(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    count = dask.delayed(within_share(lambda: tn._core.get_num_threads()))()
    assert count.compute(scheduler="processes", num_workers=1) == 1
