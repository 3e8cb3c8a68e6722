"""Statements that read their own results."""

import numpy as np
import pytest

import tenuis as tn

SIZE = 12
rng = np.random.default_rng(0)
M = rng.random((SIZE, SIZE)) * (rng.random((SIZE, SIZE)) < 0.4) + 3 * np.eye(SIZE)
b, B = rng.random(SIZE), rng.random((SIZE, 5))
LOWER, UPPER = np.tril(M), np.triu(M)
FORWARDS = "x[i] = (b[i] - sum(j: keep(j < i, A[i,j]) * x[j])) / A[i,i]"
UNORDERED = "no operand is given for 'x', and the statement cannot be a recurrence"


def evaluate(text, format="csr", **more):
    known = {"A": tn.asarray(M, format), "b": b, "B": B}
    return tn.evaluate(text, **{name: x for name, x in known.items() if f"{name}[" in text} | more)


@pytest.mark.parametrize("format", ["csr", "csc", "coo", "dcsr", "bsr(2,2)", "dense"])
@pytest.mark.parametrize(
    ("text", "triangle", "right"),
    [
        (FORWARDS, LOWER, b),
        ("x[i,k] = (B[i,k] - sum(j: keep(j > i, A[i,j]) * x[j,k])) / A[i,i]", UPPER, B),
        ("x[i] = b[i] - keep(i < j, A[j,i]) * x[j]", np.tril(M, -1).T + np.eye(SIZE), b),
    ],
    ids=["forwards", "backwards", "transposed"],
)
def test_substitution(text, triangle, right, format):
    np.testing.assert_allclose(
        evaluate(text, format), np.linalg.solve(triangle, right), strict=True
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("s[i] = b[i] + keep(i > 0, s[i-1])", b.cumsum()),
        ("s[i] = b[i] * where(i == 0, 1, s[i-1])", b.cumprod()),
        ("s[i] = b[i] + keep(i < 11, s[i+1])", b[::-1].cumsum()[::-1]),
        ("s[i] = maximum(b[i], where(i > 0, s[i-1], -inf))", np.maximum.accumulate(b)),
        ("s[i,k] = B[i,k] + keep(k > 0, s[i,k-1])", B.cumsum(axis=1)),
        ("s[i,j] = A[i,j] + keep(i > 0, s[i-1,j])", M.cumsum(axis=0)),
        ("s[i] = (b[i] > 0.5) + where(i > 0, s[i-1], 0)", (b > 0.5).cumsum()),
        ("s[i] = float32(b[i]) + keep(i > 0, s[i-1])", b.astype(np.float32).cumsum()),
        ("s[i] = b[i] * 1j + keep(i > 0, s[i-1])", (b * 1j).cumsum()),
        (
            "x[i] = (b[i] - sum(j: where(j < i, A[i,j] * x[j], 0))) / A[i,i]",
            np.linalg.solve(LOWER, b),
        ),
        ("x[i] = (b[i] - sum(j: keep(j < i, A[i,j] * x[j]))) / A[i,i]", np.linalg.solve(LOWER, b)),
    ],
    ids=lambda text: text if isinstance(text, str) else "",
)
def test_ways_to_show_the_order(text, expected):
    np.testing.assert_allclose(evaluate(text), expected, rtol=1e-12, strict=True)


def test_a_recursive_filter():
    c, expected = np.array([0.5, -0.25]), b.copy()
    expected[1] += c[0] * expected[0]
    for at in range(2, SIZE):
        expected[at] += c @ expected[[at - 1, at - 2]]
    text = "y[i] = b[i] + sum(k: keep(i - k - 1 >= 0, c[k] * y[i-k-1]))"
    np.testing.assert_allclose(evaluate(text, c=c), expected)


@pytest.mark.parametrize("size", [0, 1, 8])
def test_no_operand_at_all(size):
    result = tn.evaluate("f[n] = where(n < 2, n, f[n-1] + f[n-2])", sizes={"n": size})
    np.testing.assert_array_equal(result, np.array([0, 1, 1, 2, 3, 5, 8, 13])[:size], strict=True)


def test_a_gauss_seidel_sweep_and_its_residual():
    text = """
        x[i] = (b[i] - sum(j: keep(j < i, A[i,j]) * x[j] + keep(j > i, A[i,j]) * old[j])) / A[i,i]
        r[i] = b[i] - A[i,j] * x[j]
        return x, r"""
    old = B[:, 0].copy()
    expected = np.linalg.solve(LOWER, b - np.triu(M, 1) @ old)
    _, residual = evaluate(text, old=old, out=(old, None))
    np.testing.assert_allclose([old, residual], [expected, b - M @ expected], atol=1e-14)


def test_paths_in_a_graph_without_cycles():
    lengths = np.where(M == 0, np.inf, M)
    expected = np.zeros(SIZE)
    for goal in range(1, SIZE):
        expected[goal] = (expected[:goal] + lengths[:goal, goal]).min()
    text = "d[j] = where(j == 0, 0, min(i: keep(i < j, W[i,j]) + d[i]))"
    np.testing.assert_array_equal(tn.evaluate(text, W=tn.asarray(lengths, "csr", np.inf)), expected)
    text = "seen[j] = (j == 0) | any(i: keep(i < j, stored(A[i,j])) & seen[i])"
    np.testing.assert_array_equal(evaluate(text), np.isfinite(expected), strict=True)


def test_depths_in_a_tree():
    text = "depth[i] = where((up[i] >= 0) & (up[i] < i), depth[up[i]] + 1, 0)"
    depth = tn.evaluate(text, up=np.array([-1, 0, 0, 2, -1, 3]))
    np.testing.assert_array_equal(depth, [0, 1, 1, 2, 0, 3])


def test_the_output_may_be_the_right_side_or_hold_anything():
    right, spoilt = b.copy(), np.full(SIZE, np.nan)
    evaluate(FORWARDS, b=right, out=right)
    evaluate(FORWARDS, "dense", out=spoilt)
    np.testing.assert_allclose([right, spoilt], [np.linalg.solve(LOWER, b)] * 2)


def test_a_long_sweep_costs_only_its_entries():
    size = 10**6
    A = tn.eye(size) - tn.eye(size, k=-1) + tn.eye(size, k=1)
    np.testing.assert_array_equal(evaluate(FORWARDS, A=A, b=np.ones(size)), np.arange(size) + 1)


def test_an_operand_with_the_statements_name_stays_an_operand():
    kernel, A = tn.compile(FORWARDS), tn.asarray(M, "csr")
    x = B[:, 0]
    for _ in range(2):
        np.testing.assert_allclose(kernel(A=A, b=b, x=x), (b - np.tril(M, -1) @ x) / M.diagonal())
        np.testing.assert_allclose(kernel(A=A, b=b), np.linalg.solve(LOWER, b))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x[i] = A[i,j] * x[j]", UNORDERED),
        ("x[i] = b[i] * x[i]", UNORDERED),
        ("x[i] = b[i] + keep(j <= i, A[i,j]) * x[j]", UNORDERED),
        ("x[i] = b[i] + keep(j != i, A[i,j]) * x[j]", UNORDERED),
        ("x[i] = b[i] + keep(i > 0, x[i-1]) + keep(i < 11, x[i+1])", UNORDERED),
        ("x[i] = sum(j: keep(j < i, A[i,j]) + x[j])", UNORDERED),
        ("x[i] = sum(j: keep(j < i, A[i,j] + 1) * x[j])", UNORDERED),
        ("L[i,j] = keep(j < i, A[i,j]); x[i] = b[i] - L[i,j] * x[j]", UNORDERED),
        ("x[i] = b[i] + x[i-1]", "reaches -1"),
        ("x[i] = b[i] + keep(i > 0, x[i-2])", "reaches -1"),
        ("x[i] = argmax(j: keep(j < i, A[i,j]) * x[j])", "its own result inside 'argmax'"),
        ("x[i] = int64(b[i]) + keep(i > 0, b[x[i-1]])", "its own result as a subscript"),
    ],
)
def test_an_order_that_cannot_be_shown(text, message):
    with pytest.raises(ValueError, match=message):
        evaluate(text)


@pytest.mark.parametrize(("condition", "words"), [("j < i", "upwards"), ("j > i", "downwards")])
def test_the_plan_shows_the_sweep(condition, words):
    kernel = tn.compile(FORWARDS.replace("j < i", condition))
    assert f"for i, swept {words}" in kernel.explain(A=tn.asarray(M, "csr"), b=b)


def test_the_command(cli):
    cli("eval", FORWARDS, cli.save("A", M), "b=ones", "-o", "x.npy")
    np.testing.assert_allclose(LOWER @ np.load(cli.folder / "x.npy"), 1)
    assert "swept" in cli("compile", FORWARDS, "-f", "A=csr", "--emit=plan")
    assert "swept" not in cli("compile", FORWARDS, "-f", "A=csr", "-f", "x=dense", "--emit=plan")


@pytest.mark.parametrize("dtype", [np.uint8, np.uint64, np.int64])
def test_a_list_of_any_type_can_show_the_order(dtype):
    parent = np.array([0, 0, 1, 1, 3], dtype)
    depth = tn.evaluate("d[i] = keep(p[i] <= i - 1, d[p[i]] + 1)", p=parent)
    np.testing.assert_array_equal(depth, [0, 1, 2, 2, 3])
