"""Expressions on which sparse tools are known to go wrong, and what the planner makes of others."""

import numpy as np
import pytest
from probe import RefusedError, Sparse, evaluate

A = np.array([[0.0, 5, 0], [-2, 0, 7]])
P = np.array([[1.0, 2, 0], [0, 0, 3], [4, 0, 0]])


def scattered(n, count, seed=0, format="csr", fill=0):
    rng = np.random.default_rng(seed)
    points = np.unique(rng.integers(0, n, (count, 2)), axis=0)
    return Sparse((n, n), points, rng.integers(1, 9, len(points)).astype(float), fill, format)


def test_a_dense_factor_between_two_sparse_ones():
    result = evaluate("C[j,k] = P[i,j] * d[i] * P[i,k]", P=Sparse.of(P, "csr"), d=[1, 2, 3])
    assert result.dense().tolist() == [[49, 2, 0], [2, 4, 0], [0, 0, 18]]
    assert len(result.values) == 5


def test_a_product_of_doubly_compressed_matrices():
    result = evaluate("C[i,j] = P[i,k] * P[k,j]", P=Sparse.of(P, "dcsr"), format="dcsr")
    assert result.dense().tolist() == [[1, 2, 6], [12, 0, 0], [4, 8, 0]]


def test_a_diagonal_is_read_and_written():
    assert evaluate("d[i] = P[i,i]", P=Sparse.of(P, "csr")).dense().tolist() == [1, 0, 0]
    written = evaluate("D[i,i] = exp(d[i])", d=Sparse.of(np.array([0.0, 0]), "csf"))
    assert written.dense().tolist() == [[1, 0], [0, 1]]
    assert len(written.values) == 2


def test_an_empty_intersection_has_no_entries():
    a, b = (Sparse.of(np.array(row), "csf") for row in ([1.0, 0], [0.0, 1]))
    assert len(evaluate("c[i] = a[i] * b[i]", a=a, b=b).values) == 0


def test_a_sum_of_constant_zeros_has_no_entries():
    text = "y[l] = sum(i,j,k: isinf(X[l,k,j] - Z[l,i]))"
    whole = np.ones((2, 2, 2), int)
    assert len(evaluate(text, X=whole, Z=whole[0], format="csf").values) == 0


@pytest.mark.parametrize(("symbol", "function"), [("%", np.remainder), ("//", np.floor_divide)])
def test_a_zero_from_division_has_numpys_sign(symbol, function):
    a, b = np.array([-2.0, 2, -1, 1, 0]), np.array([1.0, -1, -4, 4, -3])
    result = evaluate(f"c[i] = a[i] {symbol} b[i]", a=a, b=b).dense()
    assert result.tobytes() == function(a, b).tobytes()


def test_scaling_keeps_the_operands_pattern_and_uses_threads():
    result = evaluate("C[i,j] = A[i,j] * u[i] * v[j]", A=Sparse.of(A, "csr"), u=[1, 2], v=[1, 2, 3])
    assert result.dense().tolist() == [[0, 10, 0], [-4, 0, 42]]
    assert "on the pattern of A" in result.plan
    assert "threads: split over i" in result.plan


def test_duplicates_add_up_before_a_function_sees_them():
    levels = "(i,j) -> (i : dense, j : compressed(nonunique, nonordered))"
    row = Sparse((1, 3), np.array([[0, 2], [0, 0], [0, 2]]), np.array([1.0, 4, -3]), 0, levels)
    assert evaluate("B[i,j] = abs(A[i,j])", A=row).dense().tolist() == [[4, 0, 2]]


def test_triangles_of_a_complete_graph():
    graph = Sparse.of(1 - np.eye(4), "csr")
    assert evaluate("t = G[i,j] * G[j,k] * G[i,k]", G=graph).dense() == 24


@pytest.mark.parametrize(("fill", "greatest"), [(0, 0), (-np.inf, -1)])
def test_a_maximum_counts_the_fill(fill, greatest):
    row = Sparse.of(np.array([[-1, fill, -3.0]]), "csr", fill)
    assert evaluate("m[i] = max(j: A[i,j])", A=row).dense().tolist() == [greatest]


def test_a_function_of_a_sparse_tensor_is_sparse_with_another_fill():
    result = evaluate("B[i,j] = exp(A[i,j]) + c", A=Sparse.of(A, "csr"), c=0.5)
    assert (len(result.values), result.fill) == (3, 1.5)


# At these sizes a plan that visits every point would not finish.

N = 400_000


def test_a_product_is_distributed_over_a_dense_sum():
    matrix, r = scattered(N, 1000), np.ones(N)
    result = evaluate("y[i] = (0.85 * A[i,j] + c) * r[j]", A=matrix, c=0.25, r=r)
    expected = 0.85 * np.bincount(matrix.points[:, 0], matrix.values, N) + 0.25 * N
    np.testing.assert_allclose(result.dense(), expected)
    assert "distributed" in result.plan


def test_distribution_can_be_forbidden(cli):
    arguments = ["eval", "y[i] = (A[i,j] + 1) * r[j]", cli.save("A", np.eye(300)), "r=ones"]
    assert "distributed" in cli(*arguments, "--explain")
    assert "distributed" not in cli(*arguments, "--explain", "--no-distribute")


@pytest.mark.parametrize(
    ("reduction", "expected"),
    [
        ("sum(i,j: exp(A[i,j] * 0))", 1e24),
        ("max(i,j: -A[i,j])", 0),
        ("prod(i,j: sign(A[i,j]) * 2 - 1)", 1),
        ("all(i,j: A[i,j] > 0)", False),
    ],
)
def test_absent_terms_are_counted(reduction, expected):
    assert evaluate(f"s = {reduction}", A=scattered(10**12, 100, format="dcsr")).dense() == expected


def test_a_dense_product_is_computed_only_where_it_is_read():
    mask, u = scattered(N, 1000), np.arange(2.0 * N).reshape(N, 2) % 5
    result = evaluate("S[i,j] = U[i,k] * U[j,k]; l = M[i,j] * abs(S[i,j])", M=mask, U=u)
    rows, columns = mask.points.T
    assert result.dense() == mask.values @ (u[rows] * u[columns]).sum(1)


def test_distant_rows_are_fetched_ahead():
    matrix = scattered(140_000, 700_000)
    result = evaluate("C[i,j] = A[i,k] * A[k,j]", A=matrix)
    rows, columns = (np.bincount(axis, matrix.values, 140_000) for axis in matrix.points.T)
    assert result.values.sum() == rows @ columns
    assert "prefetching A" in result.plan


def test_a_repeated_subexpression_is_computed_once():
    text = "y[i] = exp(sum(j: P[i,j] * x[j])) / (1 + exp(sum(k: P[i,k] * x[k])))"
    result = evaluate(text, P=Sparse.of(P, "csr"), x=[0.1, 0.2, 0.3])
    np.testing.assert_allclose(result.dense(), 1 / (1 + np.exp(-P @ [0.1, 0.2, 0.3])))
    assert result.plan.count("stored in P") == 1


@pytest.mark.parametrize("formats", [("dcsr", "dcsr"), ("dcsc", "dcsr"), ("coo", "dcsc")])
def test_a_hypersparse_min_plus_product(formats):
    small = [scattered(60, 300, seed, name, np.inf) for seed, name in enumerate(formats)]
    a, b = (Sparse((10**12,) * 2, m.points * 10**10, m.values, m.fill, m.format) for m in small)
    result = evaluate("C[i,j] = min(k: A[i,k] + B[k,j])", A=a, B=b)
    shrunk = Sparse((60, 60), result.points // 10**10, result.values, result.fill)
    expected = (small[0].dense()[:, :, None] + small[1].dense()).min(1)
    np.testing.assert_array_equal(shrunk.dense(), expected)


def test_a_dense_result_too_large_for_memory_is_refused():
    with pytest.raises(RefusedError, match=r"'C'.*dense"):
        evaluate("C[i,j] = x[i] * x[j]", x=np.ones(2 * 10**6))


def test_positions_that_outgrow_a_stated_width_are_refused():
    ones = Sparse.of(np.ones(20), "csf")
    with pytest.raises(RefusedError, match=r"position \d+ does not fit.* 8 bits"):
        evaluate("C[i,j] = x[i] * x[j]", x=ones, format="csr, posWidth = 8")
