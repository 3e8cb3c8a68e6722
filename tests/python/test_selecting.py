"""`keep`, `top`, `argmax` and `argmin`."""

import numpy as np
import pytest

import tenuis as tn

SIZE = 12
rng = np.random.default_rng(0)
# Whole numbers, so that there are ties.
M = rng.integers(-4, 5, (SIZE, SIZE)) * (rng.random((SIZE, SIZE)) < 0.5) * 1.0
M[3], M[5] = 0, -np.arange(1, SIZE + 1)
X, d, p = rng.integers(-3, 4, (SIZE, 3)) * 1.0, np.arange(SIZE) - 4.0, rng.permutation(SIZE)
i, j = np.indices(M.shape)
STORED, EVERYWHERE = M != 0, np.ones(M.shape, bool)
HUGE = 10**12

in_each_format = pytest.mark.parametrize("format", ["csr", "csc", "coo", "dcsr"])


def evaluate(text, format="csr", **more):
    known = {"A": tn.asarray(M, format), "X": X, "d": d, "p": p}
    return tn.evaluate(text, **{name: x for name, x in known.items() if f"{name}[" in text}, **more)


def assert_stores(result, present, values, fill=0):
    assert result.fill == fill
    assert sorted(result.coords.T.tolist()) == np.argwhere(present).tolist()
    np.testing.assert_array_equal(result.to_numpy(), np.where(present, values, fill))


def best(values, present, count):
    """Where the first `count` of a stable sort of each row lie."""
    order = np.argsort(np.where(present, -values, np.inf), axis=1, kind="stable")
    return present & (np.argsort(order, axis=1) < count)


@pytest.mark.parametrize("format", ["csr", "csc", "coo", "dense"])
@pytest.mark.parametrize(
    "condition",
    ["i > j", "i <= j - 2", "abs(i - j) <= 3", "i == j", "2 * i < j", "(i > j) | (i + j == 3)"],
)
def test_keep_by_place(condition, format):
    present = eval(condition) & (EVERYWHERE if format == "dense" else STORED)
    assert_stores(evaluate(f"B[i,j] = keep({condition}, A[i,j])", format), present, M)


@pytest.mark.parametrize(
    ("text", "present", "values"),
    [
        ("keep(A[i,j] > 1, A[i,j])", M > 1, M),
        ("keep(A[i,j] < 1, A[i,j])", STORED & (M < 1), M),
        ("keep(A[j,i], d[i])", STORED.T, d[:, None]),
        ("keep(d[j] > 0, A[i,j])", STORED & (d > 0), M),
        ("keep(j == p[i], A[i,j])", STORED & (j == p[:, None]), M),
        ("keep(i != j, A[i,j]) + keep(i == j, d[i])", STORED | (i == j), np.where(i == j, d, M)),
        ("keep(i > j, keep(j > 2, A[i,j]))", STORED & (i > j) & (j > 2), M),
        ("keep(abs(i - j) < 2, sum(k: X[i,k] * X[j,k]))", abs(i - j) < 2, X @ X.T),
        ("keep(False, A[i,j])", ~EVERYWHERE, M),
    ],
)
def test_keep_by_value_and_among_other_operations(text, present, values):
    assert_stores(evaluate(f"B[i,j] = {text}"), present, values)


def test_keep_gives_the_fill_of_a_sparse_value_and_otherwise_zero():
    assert_stores(evaluate("B[i,j] = keep(i > j, A[i,j] + 5)"), STORED & (i > j), M + 5, fill=5)
    assert_stores(evaluate("y[i] = keep(d[i] >= 0, d[i] + 5)"), d >= 0, d + 5)
    assert_stores(evaluate("H[i,k] = keep(k == p[i], 1)", sizes={"k": SIZE}), j == p[:, None], 1)


def test_what_is_dropped_annihilates():
    x = np.append(np.ones(SIZE - 1), np.inf)
    y = evaluate("y[i] = keep(i > j, A[i,j]) * x[j]", x=x)
    np.testing.assert_array_equal(y, np.tril(M, -1).sum(axis=1))


def test_a_condition_may_keep_a_subscript_in_range():
    y = evaluate("y[i] = d[i] - keep(i > 0, d[i-1]) + where(i < 11, d[i+1], 7)")
    np.testing.assert_array_equal(y, np.diff(d, prepend=0) + np.append(d[1:], 7))
    with pytest.raises(ValueError, match=r"reaches -1.*'d' has size 12"):
        evaluate("y[i] = d[i] - keep(i > 0, d[i-2])")


@pytest.mark.parametrize("format", ["csr", "csc", "coo", "dcsr", "bsr(2,3)", "dense"])
@pytest.mark.parametrize("function", ["argmax", "argmin"])
def test_places_are_numpys(function, format):
    for text, axis in (f"a[i] = {function}(j: A[i,j])", 1), (f"a[j] = {function}(i: A[i,j])", 0):
        result = tn.asarray(evaluate(text, format)).to_numpy()
        np.testing.assert_array_equal(result, getattr(M, function)(axis), strict=True)


@pytest.mark.parametrize("format", ["dense", "csf"])
@pytest.mark.parametrize(
    "x",
    [
        np.array([1, np.inf, np.nan, -np.inf, np.nan]),
        np.array([-np.inf, -np.inf]),
        np.array([0, 2**63 + 1, 2**63, 5], np.uint64),
        np.array([-128, 0, 127, 127], np.int8),
        np.array([False, True, True]),
        np.array([-1, 0, -2, 0], np.float16),
    ],
    ids=str,
)
def test_places_in_each_type(x, format):
    text = "a = argmax(i: x[i]); b = argmin(i: x[i]); return a, b"
    assert tn.evaluate(text, x=tn.asarray(x, format)) == (x.argmax(), x.argmin())


@pytest.mark.parametrize("fill", [2, -np.inf, np.inf, np.nan])
def test_absent_entries_take_part_with_their_fill(fill):
    A = tn.asarray(tn.asarray(M, "csr"), fill=fill)
    result = tn.evaluate("a[i] = argmax(j: A[i,j])", A=A)
    np.testing.assert_array_equal(result, np.where(STORED, M, fill).argmax(axis=1))


def test_a_place_can_be_used_at_once():
    text = "a[i] = argmin(k: d[k] - 2 * sum(j: A[i,j] * A[k,j])); y[i] = d[a[i]] + a[i]"
    place = (d - 2 * M @ M.T).argmin(axis=1)
    np.testing.assert_array_equal(evaluate(text), d[place] + place)
    np.testing.assert_array_equal(evaluate("a = argmin(i: d[i]); y[j] = A[a,j]"), M[d.argmin()])


@in_each_format
@pytest.mark.parametrize("count", [0, 1, 3, 100])
def test_top_keeps_the_first_of_the_greatest_present_entries(count, format):
    assert_stores(
        evaluate("T[i,j] = top(j: A[i,j], k)", format, k=count), best(M, STORED, count), M
    )
    columns = best(M.T, STORED.T, count).T
    assert_stores(evaluate("T[i,j] = top(i: A[i,j], k)", format, k=count), columns, M)


def test_top_among_other_operations():
    linked = (STORED @ STORED.T) & (i != j)
    nearest = evaluate("T[i,j] = top(j: keep(i != j, sum(k: A[i,k] * A[j,k])), 3)")
    assert_stores(nearest, best(M @ M.T, linked, 3), M @ M.T)
    dense = evaluate("T[i,j] = top(j: sum(k: X[i,k] * X[j,k]), 2)")
    assert_stores(dense, best(X @ X.T, EVERYWHERE, 2), X @ X.T)
    assert_stores(evaluate("T[i,j] = -top(j: -A[i,j], 2)"), best(-M, STORED, 2), M)
    y = evaluate("y[i] = top(j: A[i,j], 2) * d[j]")
    np.testing.assert_array_equal(y, (M * best(M, STORED, 2)) @ d)


def test_nan_is_the_greatest_for_top():
    x = np.array([1, np.inf, np.nan, 3])
    assert_stores(tn.evaluate("y[i] = top(i: x[i], 2)", x=x), np.array([0, 1, 1, 0], bool), x)


def test_a_count_is_an_operand_even_if_an_index_has_its_name():
    result = evaluate("T[i,j] = top(j: sum(k: X[i,k] * X[j,k]), k)", k=np.uint8(2))
    assert result.nnz == 2 * SIZE


@pytest.mark.parametrize(
    ("text", "more", "error", "message"),
    [
        ("T[i,j] = top(j: A[i,j], k)", {"k": -2}, ValueError, "count 'k' is -2, which is below 0"),
        ("T[i,j] = top(j: A[i,j], k)", {"k": 2.0}, TypeError, "count 'k' must be an integer"),
        ("T[i,j] = top(j: A[i,j], -1)", {}, ValueError, "a whole number of at least 0"),
        ("T[i,j] = top(j: A[i,j], 1.5)", {}, ValueError, "a whole number of at least 0"),
        ("T[i,j] = top(j: A[i,j])", {}, ValueError, r"write top\(j: expression, count\)"),
        ("T[i,j] = top(j: A[i,j] * 1j, 2)", {}, TypeError, "'top' is not defined for complex128"),
        ("a = argmax(i: d[i] * 1j)", {}, TypeError, "'argmax' is not defined for complex128"),
        ("a = argmin(i: x[i])", {"x": np.ones(0)}, ValueError, "size 0, and argmin of nothing"),
        ("a = argmax(i, j: A[i,j])", {}, ValueError, "one index"),
        ("B[i,j] = keep(i > j, A[i,j], 0)", {}, ValueError, r"write keep\(condition, value\)"),
    ],
)
def test_mistakes(text, more, error, message):
    with pytest.raises(error, match=message):
        evaluate(text, **more)


@pytest.mark.parametrize("name", ["keep", "top", "argmax", "argmin"])
@pytest.mark.parametrize("text", ["y[i] = {}[i,j] * x[j]", "y(i) = {}(i,j) * x(j)"])
def test_an_operand_may_have_a_new_words_name(name, text):
    np.testing.assert_array_equal(tn.evaluate(text.format(name), x=d, **{name: M}), M @ d)


def test_the_new_words_as_names_of_numbers_and_results():
    text = "top(i) = keep * x(i); argmax = max(i: top(i)); y(i) = top(i + 1) / argmax"
    np.testing.assert_array_equal(tn.evaluate(text, keep=2, x=d), d[1:] / d.max())


@pytest.mark.parametrize(
    ("text", "coords", "values"),
    [
        ("B[i,j] = keep(i > j + 5, A[i,j])", [[HUGE - 1], [3]], [-3]),
        ("B[i,j] = keep(abs(i - j) <= 5, A[i,j])", [[5], [0]], [2]),
        ("B[i,j] = top(j: A[i,j], 1)", [[5, HUGE - 1], [HUGE - 1, 3]], [4, -3]),
        ("B[i,j] = top(j: sum(k: A[i,k] * A[j,k]), 1)", [[5, HUGE - 1]] * 2, [20, 9]),
    ],
)
def test_a_huge_shape_costs_only_its_entries(text, coords, values):
    A = tn.from_coords([[5, 5, HUGE - 1], [0, HUGE - 1, 3]], [2.0, 4, -3], (HUGE, HUGE))
    result = tn.evaluate(text, A=A)
    assert (result.coords.tolist(), result.values.tolist()) == (coords, values)


def test_places_and_bands_in_long_rows():
    A = tn.from_coords([[0, 1, 1], [HUGE - 1, 0, 1]], [1.0, -1, -2], (3, HUGE))
    np.testing.assert_array_equal(tn.evaluate("a[i] = argmax(j: A[i,j])", A=A), [HUGE - 1, 2, 0])
    band = tn.evaluate("B[i,j] = keep(abs(i - j) <= 1, x[i] - x[j])", x=np.arange(10**6))
    assert band.nnz == 3 * 10**6 - 2
    np.testing.assert_array_equal(band.values, np.subtract(*band.coords))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("L[i,j] = keep(i > j, A[i,j])", "bounded by keep"),
        ("T[i,j] = top(j: sum(k: A[i,k] * A[k,j]), 10)", "never stored"),
        ("a[i] = argmax(j: sum(k: A[i,k] * A[k,j]))", "never stored"),
    ],
)
def test_plans(text, words):
    assert words in tn.compile(text).explain(A=tn.random((1000, 1000), seed=0))


@pytest.mark.parametrize(
    ("earlier", "term", "reference"),
    [
        ("d[k] = A[k,j]", "A[i,k] * A[k,j] * d[k]", lambda M: M * M.sum(1) @ M),
        ("B[i,j] = A[i,j] + A[j,i]", "B[i,k] * B[k,j]", lambda M: (M + M.T) @ (M + M.T)),
        ("B[i,j] = top(j: A[i,j], 1000)", "B[i,k] * A[k,j]", lambda M: M @ M),
    ],
)
def test_a_product_of_temporaries_is_not_stored_for_its_selection(earlier, term, reference):
    A = tn.random((1000, 1000), seed=0)
    kernel = tn.compile(f"{earlier}; T[i,j] = top(j: sum(k: {term}), 1)")
    assert "kept of each row of" in kernel.explain(A=A)
    np.testing.assert_allclose(kernel(A=A).sum(axis=1), reference(A.to_numpy()).max(axis=1))


def test_the_command(cli):
    text = "T[i,j] = top(j: keep(i != j, A[i,j]), k); a[i] = argmin(j: A[i,j]); return T, a"
    cli("eval", text, cli.save("A", M), "k=2", "--dtype=f32", "-o", "T=T.tns", "-o", "a=a.npy")
    np.testing.assert_array_equal(cli.load_dense("T.tns"), M * best(M, STORED & (i != j), 2))
    np.testing.assert_array_equal(np.load(cli.folder / "a.npy"), M.argmin(axis=1), strict=True)
