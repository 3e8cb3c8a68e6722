"""Expressions that are quadratic, or far slower than they need be, unless they are rewritten."""

import functools
import operator

import numpy as np
import pytest

import tenuis as tn

N = 600


@pytest.fixture
def rng():
    return np.random.default_rng(5)


def sparse(seed, fill=0.0, n=N, per_row=4, format="csr"):
    return tn.asarray(tn.random((n, n), per_row / n, seed), format, fill=fill)


def dense(x):
    return x.to_numpy() if isinstance(x, tn.Tensor) else x


def run(expression, note, format=None, **operands):
    kernel = tn.compile(expression, format)
    assert note in kernel.explain(**operands)
    return dense(kernel(**operands))


@pytest.mark.parametrize("fill", [1.0, 2.5])
@pytest.mark.parametrize("format", [None, "coo"])
def test_a_fill_is_taken_out_of_a_product(rng, fill, format):
    A, x = sparse(1, fill), rng.standard_normal(N)
    y = run("y[i] = A[i,j] * x[j]", "distributed", format, A=A, x=x)
    np.testing.assert_allclose(y, A.to_numpy() @ x, atol=1e-12)


def test_a_background_may_depend_on_a_dense_operand(rng):
    A, x = sparse(1), rng.standard_normal(N)
    y = run("y[i] = sum(j: maximum(A[i,j] + x[j], 0.5))", "distributed", A=A, x=x)
    np.testing.assert_allclose(y, np.maximum(A.to_numpy() + x, 0.5).sum(1))


@pytest.mark.parametrize("outlier", [1e30, np.inf, np.nan])
def test_a_background_does_not_reach_the_entries_that_replace_it(outlier):
    column = tn.from_coords([np.arange(N), np.full(N, 7)], -1.0, (N, N), "csr")
    x = np.ones(N)
    x[7] = outlier
    y = run("y[i] = sum(j: where(A[i,j] < 0, 2.0, x[j]))", "distributed", A=column, x=x)
    np.testing.assert_allclose(y, np.full(N, N + 1))


@pytest.mark.parametrize("nearness", [1.0, 1e-12])
def test_a_product_with_a_sparse_sum_merges_nothing(rng, nearness):
    n = 5000
    A, x = sparse(1, n=n, per_row=12), rng.random(n)
    B = A + sparse(2, n=n) * nearness
    y = run("y[i] = (B[i,j] - A[i,j]) * x[j]", "distributed", A=A, B=B, x=x)
    np.testing.assert_allclose(y, (B.to_scipy() - A.to_scipy()) @ x, 1e-9, 1e-12 * nearness)


@pytest.mark.parametrize("name", ["sum", "prod", "min", "max"])
def test_terms_that_repeat_are_counted(name):
    A = sparse(1, fill=1.0, n=40) ** 0.01
    kernel = tn.compile(f"y[i,l] = {name}(j,k: A[i,j])", sizes={"k": 30, "l": 20})
    assert "equal terms are counted" in kernel.explain(A=A)
    terms = np.broadcast_to(A.to_numpy()[:, None, :, None], (40, 20, 40, 30))
    np.testing.assert_allclose(dense(kernel(A=A)), getattr(np, name)(terms, (2, 3)))


def test_a_dense_temporary_with_two_readers_is_never_stored(rng):
    def attention(A, x, y):
        score = x[:, None] + y
        weight = A * score
        return weight / (weight.sum(1)[:, None] + 1) * score

    A, x, y = sparse(1), rng.random(N), rng.random(N)
    jitted = tn.jit(attention)
    assert "present: everywhere" not in jitted.explain(A, x, y)
    np.testing.assert_allclose(jitted(A, x, y).to_numpy(), attention(A.to_numpy(), x, y))


def test_each_reader_masks_its_own_part_of_a_product(rng):
    A, B, Q = sparse(1), sparse(2), rng.random((N, 8))
    program = (
        "S[i,j] = Q[i,k] * Q[j,k]; a = A[i,j] * exp(S[i,j]); b = B[i,j] * exp(S[i,j]); return a, b"
    )
    kernel = tn.compile(program)
    plan = kernel.explain(A=A, B=B, Q=Q)
    assert "only where A has entries" in plan
    assert "only where B has entries" in plan
    expected = [(x.to_numpy() * np.exp(Q @ Q.T)).sum() for x in (A, B)]
    np.testing.assert_allclose(kernel(A=A, B=B, Q=Q), expected)


@pytest.mark.parametrize("is_sparse", [False, True])
def test_only_the_picked_elements_of_a_product_are_computed(rng, is_sparse):
    Q = sparse(1, per_row=20) if is_sparse else rng.random((N, 8))
    r, c = rng.integers(N, size=(2, 50))
    program = "S[i,j] = Q[i,k] * Q[j,k]; y[e] = S[r[e], c[e]]"
    y = run(program, "elements that are picked", Q=Q, r=r, c=c)
    np.testing.assert_allclose(y, (dense(Q) @ dense(Q).T)[r, c])


def test_a_long_sum_keeps_its_order_and_pattern():
    parts = {f"A{k}": sparse(k, n=100) * 10.0**k for k in range(14)}
    expression = "R[i,j] = " + " - ".join(f"{name}[i,j]" for name in parts)
    kernel = tn.compile(expression)
    assert "R_1" in kernel.explain(**parts)
    expected = functools.reduce(operator.sub, (x.to_scipy() for x in parts.values()))
    result = kernel(**parts)
    assert (result.format, result.nnz) == ("csr", expected.nnz)
    np.testing.assert_array_equal(result.to_numpy(), expected.toarray())


@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.int32])
@pytest.mark.parametrize("orders", ["CC", "CF", "FC"])
@pytest.mark.parametrize("shape", [(301, 277, 299), (1000, 40, 24)])
def test_a_dense_product_is_tiled(rng, dtype, orders, shape):
    m, k, n = shape
    X = np.asarray(rng.integers(-9, 9, (m, k)), dtype, order=orders[0])
    Y = np.asarray(rng.integers(-9, 9, (k, n)), dtype, order=orders[1])
    d = rng.integers(-9, 9, m).astype(dtype)
    R = run("R[i,j] = maximum(sum(k: X[i,k] * Y[k,j]) + d[i], 0)", "in tiles", X=X, Y=Y, d=d)
    np.testing.assert_array_equal(R, np.maximum(X @ Y + d[:, None], 0))


def test_a_tiled_product_adds_to_its_output_once(rng):
    X, Y, R = (rng.integers(9, size=(203, 203)).astype(float) for _ in range(3))
    expected = R + X @ Y
    tn.evaluate("R[i,j] += X[i,k] * Y[k,j]", X=X, Y=Y, R=R, out=R)
    np.testing.assert_array_equal(R, expected)


def test_a_dense_operand_across_its_strides_is_transposed_first(rng):
    A, X = sparse(1, n=5000, per_row=12), np.asfortranarray(rng.random((5000, 32)))
    Y = run("Y[i,k] = A[i,j] * X[j,k]", "X_transposed", A=A, X=X)
    np.testing.assert_allclose(Y, A.to_scipy() @ X)


@pytest.mark.parametrize("format", ["csr", "csc", "coo", "dcsr", "bsr(2,2)"])
def test_values_alone_are_read_as_one_array(format):
    A = sparse(1, format=format)
    program = "B[i,j] = A[i,j] * A[i,j]; s = B[i,j]; M[i,j] = A[i,j] > 0.5; return B, s, M"
    kernel = tn.compile(program)
    assert "for j" not in kernel.explain(A=A)
    B, s, M = kernel(A=A)
    assert B.format == M.format == format
    np.testing.assert_array_equal(B.to_numpy(), A.to_numpy() ** 2)
    np.testing.assert_array_equal(M.to_numpy(), A.to_numpy() > 0.5)
    np.testing.assert_allclose(s, (A.to_numpy() ** 2).sum())


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_functions_in_lanes_give_whole_numbers_exactly(dtype):
    k = np.arange(1, 21, dtype=dtype)
    assert np.array_equal(tn.evaluate("y[i] = exp2(k[i])", k=k), 1 << k.astype(int))
    assert np.array_equal(tn.evaluate("y[i] = log2(x[i])", x=np.exp2(k)), k)
    assert np.array_equal(tn.evaluate("y[i] = power(x[i], 1.5)", x=k * k), k * k * k)


def test_arctan2_of_two_absent_entries_is_zero():
    A, B = sparse(1, n=20), sparse(2, n=20) * -1
    result = np.arctan2(A, B)
    assert result.fill == 0
    np.testing.assert_allclose(result.to_numpy(), np.arctan2(A.to_numpy(), B.to_numpy() + 0))
    signed = np.array([0.0, -0.0])
    angles = tn.evaluate("r[i,j] = arctan2(z[i], z[j])", z=signed)
    assert angles.tobytes() == np.arctan2(signed[:, None], signed).tobytes()


@pytest.mark.parametrize("expression", ["B[i,j] = A[i,j] * 3", "B[i,j] = A[i,j] * 3 * (j >= 0)"])
def test_an_output_with_the_operands_pattern_is_written_in_place(expression):
    A = sparse(1)
    expected = 3 * A.to_numpy()
    for out in A.copy(), A * 2, A + sparse(2), A:
        tn.evaluate(expression, A=A, out=out)
        np.testing.assert_array_equal(out.to_numpy(), expected)


def test_a_large_tensor_is_pruned():
    A = sparse(1, n=2000, per_row=60)
    A.values[::3], A.values[1] = 0, np.nan
    expected = A.to_scipy(copy=True)
    expected.eliminate_zeros()
    pruned = A.prune()
    assert (pruned.format, pruned.nnz) == ("csr", expected.nnz)
    np.testing.assert_array_equal(pruned.to_numpy(), expected.toarray())


def test_a_sparse_result_keeps_its_pattern_when_a_fill_is_taken_out(rng):
    A, x = sparse(1, fill=1.0), rng.random(N)
    v = tn.random((N,), 0.3, 2)
    kernel = tn.compile("y[i] = sum(j: v[i] * A[i,j] * x[j])", "csf")
    assert "distributed" in kernel.explain(A=A, v=v, x=x)
    y = kernel(A=A, v=v, x=x)
    np.testing.assert_array_equal(y.coords, v.coords)
    np.testing.assert_allclose(y.to_numpy(), v.to_numpy() * (A.to_numpy() @ x))


def test_each_reader_of_a_huge_product_takes_what_it_needs(rng):
    Q = rng.random((N, 4))
    program = """
        S[i,j] = Q[i,k] * Q[j,k]
        B[i,j] = keep(abs(i - j) <= 1, S[i,j])
        s[i] = S[i,j]
        return B, s
    """
    kernel = tn.compile(program)
    assert "S[i,j]: dense" not in kernel.explain(Q=Q)
    B, s = kernel(Q=Q)
    np.testing.assert_allclose(B.to_numpy(), np.triu(np.tril(Q @ Q.T, 1), -1))
    np.testing.assert_allclose(s, (Q @ Q.T).sum(1))


@pytest.mark.parametrize("rows", [20_480, 20_001])
def test_a_long_dense_product_is_tiled_in_blocks(rng, rows):
    X = rng.integers(-9, 9, (rows, 24)).astype(float)
    np.testing.assert_array_equal(run("G[i,j] = X[k,i] * X[k,j]", "in tiles", X=X), X.T @ X)


def test_a_dense_product_of_a_sparse_matrix_is_masked(rng):
    A, X = tn.random((N, 8), 0.1, 1), rng.random((N, 8))
    kernel = tn.compile("B[i,j] = keep(abs(i - j) <= 1, sum(k: A[i,k] * X[j,k]))")
    assert "only where it is used" in kernel.explain(A=A, X=X)
    B = kernel(A=A, X=X)
    assert B.nnz == 3 * N - 2
    np.testing.assert_allclose(B.to_numpy(), np.triu(np.tril(A.to_numpy() @ X.T, 1), -1))


def test_computed_subscripts_pick_from_a_product(rng):
    Q, T = rng.random((N, 4)), rng.random((20, N))
    program = "c[e] = argmin(j: T[e,j]); S[i,j] = Q[i,k] * Q[j,k]; y[e] = S[c[e], c[e]]"
    y = run(program, "elements that are picked", Q=Q, T=T)
    np.testing.assert_allclose(y, (Q * Q).sum(1)[T.argmin(1)])


def test_a_union_masks_a_dense_product(rng):
    A, B, X = sparse(1), sparse(2), rng.standard_normal((N, 8))
    expression = "C[i,j] = (A[i,j] - B[i,j]) * tanh(sum(k: X[i,k] * X[j,k]))"
    C = run(expression, "only where it is used", A=A, B=B, X=X)
    np.testing.assert_allclose(C, (dense(A) - dense(B)) * np.tanh(X @ X.T), atol=1e-12)


def test_a_permuted_matrix_is_taken_apart_from_its_shift(rng):
    A, p = sparse(1), rng.permutation(N)
    C = run("C[i,j] = A[p[i],p[j]] - keep(i == j, 0.5)", "A_taken", A=A, p=p)
    np.testing.assert_array_equal(C, dense(A)[np.ix_(p, p)] - np.eye(N) / 2)


def test_two_fills_are_taken_out_of_a_sum_of_products():
    A, B = sparse(1, 1.0), sparse(2, 2.0)
    total = run("s = A[i,k] * B[j,k]", "s_1[k]", A=A, B=B)
    np.testing.assert_allclose(total, (dense(A) @ dense(B).T).sum())


def test_a_maximum_counts_along_the_index_that_the_addend_lacks(rng):
    A, x = sparse(1), rng.standard_normal(N)
    assert run("s = max(i,j: A[i,j] + x[j])", "are counted", A=A, x=x) == (dense(A) + x).max()


def test_a_dense_sum_writes_its_rows_before_the_entries(rng):
    A, D = sparse(1, 2.0), rng.standard_normal((N, N))
    expected = D - dense(A)
    np.testing.assert_array_equal(run("C[i,j] = D[i,j] - A[i,j]", "and again", A=A, D=D), expected)
    tn.evaluate("C[i,j] = D[i,j] - A[i,j]", A=A, D=D, out=D)
    np.testing.assert_array_equal(D, expected)


@pytest.mark.parametrize("format", [None, "dense"])
def test_terms_under_a_sparse_addend_are_counted(format):
    T, M = tn.random((40, 50, N), 0.002, 1), tn.random((40, 50), 0.5, 2)
    result = run("R[i,j] = sum(k: tanh(T[i,j,k] - M[i,j]))", "are counted", format, T=T, M=M)
    np.testing.assert_allclose(result, np.tanh(dense(T) - dense(M)[..., None]).sum(2))
