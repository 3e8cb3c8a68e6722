"""Random programs over uneven chunks give what NumPy gives."""

import os
import re

import dask
import dask.array as da
import numpy as np
import pytest
import scipy.sparse as sp
from expressions import INDICES, draw
from probe import Sparse

import tenuis as tn
import tenuis.dask as td

CASES = int(os.environ.get("TENUIS_CASES", "150"))


@pytest.fixture(autouse=True)
def _in_this_thread():
    with dask.config.set(scheduler="synchronous"):
        yield


def spread(operand, rng):
    if isinstance(operand, Sparse):
        format = "csr" if operand.format.startswith("bsr") else operand.format
        operand = tn.from_coords(
            operand.points.T, operand.values, operand.shape, format, operand.fill
        )
    if not np.ndim(operand) or rng.random() < 0.2:
        return operand
    cuts = (np.sort(rng.integers(size + 1, size=rng.integers(3))) for size in operand.shape)
    chunks = (
        np.diff(own, prepend=0, append=size) for own, size in zip(cuts, operand.shape, strict=True)
    )
    return td.from_tensor(operand, tuple(tuple(sizes.tolist()) for sizes in chunks))


@pytest.mark.parametrize("seed", range(CASES))
def test_blocks_agree_with_numpy(seed):
    program = draw(100_000 + seed)
    text = "; ".join(program.statements)
    expected = program.in_result_order(program.result.value)
    certain = ~program.in_result_order(program.result.doubtful)
    if (
        any(getattr(x, "format", "").startswith("bsr") for x in program.operands.values())
        and "stored" in text
    ):
        pytest.skip("the padding of blocks counts as stored")
    used = {name: x for name, x in program.operands.items() if re.search(rf"\b{name}\b", text)}
    operands = {name: spread(x, program.rng) for name, x in used.items()}
    sizes = {i: program.sizes[i] for i in INDICES if re.search(rf"\b{i}\b", text)}
    lazy = td.evaluate(text, sizes=sizes, **operands)
    result = tn.asarray(lazy.compute()).to_numpy()
    assert (lazy.shape, lazy.dtype) == (result.shape, result.dtype), text
    assert (result.shape, result.dtype) == (expected.shape, expected.dtype), text
    tolerance = program.precision * program.magnitude * (expected.dtype.kind in "fc")
    np.testing.assert_allclose(
        result[certain], expected[certain], rtol=0, atol=tolerance, err_msg=text
    )


@pytest.mark.parametrize(
    "text",
    [
        "R[i,j] = S[i,j] * exp(sum(k: Q[i,k] * Q[j,k]))",
        "T[i,j] = Q[i,k] * Q[j,k]; R[j,i] = S[i,j] * T[j,i]",
    ],
)
def test_a_dense_product_under_a_mask_is_never_built(text):
    size = 10**6
    Q = np.random.default_rng(1).random((size, 2))
    S = td.from_tensor(tn.eye(size), (size // 2, -1))
    result = td.evaluate(text, S=S, Q=da.from_array(Q, (size // 2, 1))).compute()
    np.testing.assert_allclose(result.values, tn.evaluate(text, S=tn.eye(size), Q=Q).values)


@pytest.mark.parametrize("format", [None, (None, "csc", "dense", None)])
def test_several_results(format):
    M = sp.random_array((9, 9), density=0.3, rng=1).toarray()
    p = np.arange(9.0)
    text = """D[i,j] = p[i] - p[j]; S[i,j] = A[i,k] * A[k,j]; q[i] = S[i,j] * D[i,j] * p[j]
        s = p[i] * q[i]; unused = 2 * s; return s, S, q, D"""
    lazy = td.evaluate(text, format=format, A=td.from_tensor(tn.asarray(M, "csr"), 4), p=p)
    results = dask.compute(*lazy)
    D = p[:, None] - p
    q = (M @ M * D) @ p
    for result, wanted in zip(results, (p @ q, M @ M, q, D), strict=True):
        np.testing.assert_allclose(tn.asarray(result).to_numpy(), wanted, strict=True)
    assert results[1].format == ("csc" if format else "csr")


def test_formats_einsum_and_scipy_chunks():
    matrix = sp.random_array((9, 9), density=0.3, rng=1, format="csr")
    A = da.from_array(matrix, chunks=4, asarray=False)
    result = td.einsum("ik,kj", A, matrix, format="csc").compute()
    assert result.format == "csc"
    np.testing.assert_allclose(result.to_numpy(), (matrix @ matrix).toarray())


@pytest.mark.parametrize(
    ("text", "x"),
    [
        ("y[i] = A[i,j] * x[j]", np.ones(3)),
        ("y[i] = A[i,j] * x[j+1]", np.ones(4)),
        ("y[i] = A[i,j] * z[j]", np.ones(4)),
        ("y[i] = sum(j: A[i,j] & x[j])", np.ones(4)),
    ],
)
def test_a_mistake_is_raised_at_once_as_it_is_locally(text, x):
    with pytest.raises((TypeError, ValueError)) as local:
        tn.evaluate(text, A=tn.eye(4), x=x)
    with pytest.raises(local.type, match=re.escape(str(local.value))):
        td.evaluate(text, A=td.from_tensor(tn.eye(4), 2), x=x)
