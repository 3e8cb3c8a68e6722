"""Subscripts that are elements of integer operands."""

import re

import numpy as np
import pytest

import tenuis as tn

ROWS, COLUMNS, TERMS = 12, 10, 40
rng = np.random.default_rng(0)
M = rng.integers(1, 9, (ROWS, COLUMNS)) * (rng.random((ROWS, COLUMNS)) < 0.4) * 1.0
r, c = rng.integers(ROWS, size=TERMS), rng.integers(COLUMNS, size=TERMS, dtype=np.int32)
x, v = rng.integers(1, 9, ROWS) * 1.0, rng.integers(1, 9, TERMS) * 1.0
N = rng.integers(COLUMNS, size=(5, 3))
HUGE = 10**12

in_each_format = pytest.mark.parametrize(
    "format", ["csr", "csc", "coo", "dcsr", "bsr(2,2)", "dense"]
)


def evaluate(text, format="csr", **more):
    known = {"A": tn.asarray(M, format), "r": r, "c": c, "x": x, "v": v, "N": N}
    used = {name: x for name, x in known.items() if re.search(rf"\b{name}\[", text)}
    return tn.evaluate(text, **used | more)


def dense(result):
    return tn.asarray(result).to_numpy()


def added(array, at, terms):
    result = array.copy()
    np.add.at(result, at, terms)
    return result


@in_each_format
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("B[i,j] = A[r[i], j]", M[r]),
        ("B[i,j] = A[i, c[j]]", M[:, c]),
        ("B[i,j] = A[r[i], c[j]]", M[np.ix_(r, c)]),
        ("y[e] = A[r[e], c[e]]", M[r, c]),
        ("A[r[e], c[e]] += v[e]", added(M, (r, c), v)),
    ],
    ids=["rows", "columns", "both", "elements", "assembly"],
)
def test_gathering_and_scattering(text, expected, format):
    np.testing.assert_array_equal(dense(evaluate(text, format)), expected, strict=True)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("y[i] = x[r[c[i]]]", x[r[c]]),
        ("y[i] = x[11 - r[i]] + x[c[i] + 1]", x[11 - r] + x[c + 1]),
        ("y[i] = v[2 * r[i] + c[i]]", v[2 * r + c]),
        ("y[i] = v[i + c[0]] * x[i]", v[c[0] :][:ROWS] * x),
        ("y[e] = x[N[e,a]]", x[N].sum(axis=1)),
        ("y[e] = A[r[e], j] * A[c[e], j]", (M[r] * M[c]).sum(axis=1)),
        ("y[e] = sum(j: exp2(A[r[e], j]))", np.exp2(M[r]).sum(axis=1)),
        ("y[e] = stored(A[r[e], c[e]])", M[r, c] != 0),
        ("y[e] = where(r[e] >= 5, x[r[e] - 5], -1)", np.where(r >= 5, x[r - 5], -1)),
        ("y[e] = keep(r[e] < 6, x[2 * r[e]])", np.where(r < 6, x[2 * r % ROWS], 0)),
        ("s[e] = (r[e] + c[e]) % 12; y[e] = x[s[e]]", x[(r + c) % ROWS]),
        ("x[r[e]] += 1", x + np.bincount(r, minlength=ROWS)),
        ("x[r[e]] -= v[e] * x[c[e]]", added(x, r, -v * x[c])),
        ("A[c[e], j] += A[r[e], j]", added(M, c, M[r])),
        ("A[r[e], 0] -= v[e]", added(M, (r, 0), -v)),
        ("A[N[e,a], N[e,b]] += a - b", added(M, (N[:, :, None], N[:, None]), np.c_[:3] - range(3))),
    ],
    ids=lambda text: text if isinstance(text, str) else "",
)
def test_among_other_operations(text, expected):
    np.testing.assert_array_equal(dense(evaluate(text)), expected, strict=True)


@pytest.mark.parametrize("dtype", ["int8", "uint8", "int16", "uint32", "uint64"])
def test_any_integer_type_and_strides(dtype):
    last = min(np.iinfo(dtype).max, 300)
    p, values = np.array([last, 9, 0, 9, 5], dtype)[::-2], np.arange(302.0)
    np.testing.assert_array_equal(
        tn.evaluate("y[i] = x[p[i] + 1]", x=values, p=p), [6, 1, last + 1]
    )


def test_patterns_and_fills():
    picked = evaluate("B[i,j] = A[r[i], c[j]] + 1")
    assert (picked.nnz, picked.fill) == (np.count_nonzero(M[np.ix_(r, c)]), 1)
    reached = added(M, (r, c), 1) != 0
    assert (
        evaluate("A[r[e], c[e]] += v[e] - v[e]").coords.T.tolist() == np.argwhere(reached).tolist()
    )


def test_no_subscripts_at_all():
    nothing = np.empty(0, int)
    assert evaluate("B[i,j] = A[r[i], j]", r=nothing).shape == (0, COLUMNS)
    np.testing.assert_array_equal(evaluate("x[r[e]] += 1", r=nothing), x)


def test_an_output_may_be_what_is_gathered_or_the_subscripts():
    p = rng.permutation(ROWS)
    values, order = x.copy(), p.copy()
    tn.evaluate("y[i] = x[p[i]]", x=values, p=p, out=values)
    tn.evaluate("q[i] = p[p[i]]", p=order, out=order)
    np.testing.assert_array_equal([values, order], [x[p], p[p]])


def test_assembly_into_a_pattern():
    K = evaluate("A[r[e], c[e]] += v[e]")
    evaluate("A[r[e], c[e]] += v[e]", A=K, out=K)
    np.testing.assert_array_equal(K.to_numpy(), added(M, (r, c), 2 * v))
    A = tn.asarray(M, "csr")
    with pytest.raises(ValueError, match="outside the output's pattern"):
        evaluate("A[r[e], c[e]] += v[e]", A=A, out=A)
    np.testing.assert_array_equal(A.to_numpy(), M)


def test_many_terms_that_meet():
    group = rng.integers(5, size=10**6)
    counts = tn.evaluate("n[g[e]] += 1", n=np.zeros(5, int), g=group)
    np.testing.assert_array_equal(counts, np.bincount(group))


@pytest.mark.parametrize("wrong", [np.int64(ROWS), np.int8(-1), np.int64(2**32), np.uint64(2**63)])
@pytest.mark.parametrize(
    ("text", "tensor"),
    [("y[i] = x[p[i]]", "x"), ("x[p[i]] += 1", "x"), ("y[i] = A[p[i], j]", "A")],
)
def test_out_of_range_names_the_operand_the_place_and_the_value(text, tensor, wrong):
    p, out = np.arange(ROWS, dtype=wrong.dtype), np.full(ROWS, 7.0)
    p[8] = p[10] = wrong
    message = (
        f"'p' holds {wrong} at [8], which is out of range: dimension 0 of '{tensor}' has size 12"
    )
    with pytest.raises(ValueError, match=re.escape(message)):
        evaluate(text, p=p, out=out)
    assert (out == 7).all()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("y[e] = x[N[e,a] + 100]", r"'N' holds \d at \[0, 0\] and this subscript reaches 10\d"),
        ("y[i] = A[i, r[j]]", r"'r' holds 1[01] at .*dimension 1 of 'A' has size 10"),
        ("y[i] = v[i] + x[i + c[0]]", "out of range: dimension 0 of 'x' has size 12"),
        ("y[e] = where(r[e] >= 1, x[r[e] - 11], 0)", "out of range"),
    ],
)
def test_other_ways_out_of_range(text, message):
    with pytest.raises(ValueError, match=message):
        evaluate(text)


@pytest.mark.parametrize("subscript", ["p[i]", "s[i]"])
def test_out_of_range_leaves_every_output_as_it_was(subscript):
    text = (
        f"B[i,j] = 2 * A[i,j]; z[i] = -x[i]; s[i] = p[i]; y[i] = x[{subscript}]; return B, z, s, y"
    )
    B, z, s, y = tn.asarray(M, "csr"), np.ones(ROWS), np.ones(ROWS, int), np.ones(ROWS)
    with pytest.raises(ValueError, match=rf"'{subscript[0]}' holds 12 at \[11\]"):
        evaluate(text, p=np.arange(ROWS) + 1, out=(B, z, s, y))
    np.testing.assert_array_equal(B.to_numpy(), M)
    np.testing.assert_array_equal([z, s, y], 1)


@pytest.mark.parametrize(
    ("text", "p", "error", "message"),
    [
        ("y[i] = x[p[i]]", v, TypeError, "'p' is a subscript, so .* it holds float64"),
        ("y[i] = x[p[i]]", r > 3, TypeError, "'p' is a subscript, so .* it holds bool"),
        ("y[i] = x[p[i]]", tn.asarray(r, "csf"), TypeError, "'p' is a subscript, so .* is sparse"),
        ("y(i) = x(p(i))", r, ValueError, "gathers needs square brackets"),
        ("y[p[i]] = v[i]", r, ValueError, r"\+="),
        ("y[i] = x[p[i] * p[i]]", r, ValueError, "a subscript must be a sum"),
        ("y[i] = x[p[i] // 2]", r, ValueError, "a subscript must be a sum"),
    ],
)
def test_mistakes(text, p, error, message):
    with pytest.raises(error, match=message):
        evaluate(text, p=p)


def test_a_huge_shape_costs_only_its_entries():
    A = tn.from_coords([[5, 5, HUGE - 1], [0, HUGE - 1, 3]], [2.0, 4, -3], (HUGE, HUGE))
    huge = {"A": A, "r": np.array([HUGE - 1, 7, 5]), "c": np.array([3, 3, HUGE - 1])}
    np.testing.assert_array_equal(dense(evaluate("y[e] = A[r[e], c[e]]", **huge)), [-3, 0, 4])
    part = evaluate("B[i,j] = A[r[i], c[j]]", **huge)
    np.testing.assert_array_equal(dense(part), [[-3, -3, 0], [0, 0, 0], [0, 0, 4]])
    assert evaluate("B[i,j] = A[r[i], j]", A=A, r=huge["r"]).values.tolist() == [-3, 2, 4]
    assert evaluate("A[r[e], c[e]] += 1", **huge).values.tolist() == [2, 5, 1, -2]


@pytest.mark.parametrize("options", [[], ["--dtype=f32"], ["--dtype=f32", "--dtype=r=int16"]])
def test_the_command_reads_subscripts_from_files(cli, options):
    np.save(cli.folder / "r.npy", r)
    tn.write(cli.folder / "c.mtx", c)
    sources = cli.save("A", M), "r=r.npy", "c=c.mtx"
    cli("eval", "y[e] = A[r[e], c[e]]", *sources, *options, "-o", "y.npy")
    expected = M[r, c].astype(np.float32 if options else np.float64)
    np.testing.assert_array_equal(np.load(cli.folder / "y.npy"), expected, strict=True)


def test_the_command_refuses_a_subscript_out_of_range(cli):
    np.save(cli.folder / "p.npy", [0, 12])
    done = cli.attempt("eval", "B[i,j] = A[p[i], j]", cli.save("A", M), "p=p.npy", "-o", "B.mtx")
    assert done.returncode == 1
    assert "'p' holds 12 at [1]" in done.stderr
    assert not (cli.folder / "B.mtx").exists()
