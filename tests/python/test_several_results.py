"""Programs that end in `return`, from Python and from the command line."""

import pickle
import re

import numpy as np
import pytest

import tenuis as tn

rng = np.random.default_rng(14)
M, N = (rng.integers(1, 9, (6, 6)) * (rng.random((6, 6)) < 0.4) * 1.0 for _ in range(2))
A, B = tn.asarray(M, "csr"), tn.asarray(N, "csr")
P = rng.integers(1, 9, 6) * 1.0
STEP = "q[i] = A[i,j] * p[j]; s = p[i] * q[i]; return q, s"


def assert_results(results, *expected):
    assert type(results) is tuple
    for result, wanted in zip(results, expected, strict=True):
        np.testing.assert_allclose(tn.asarray(result).to_numpy(), wanted, strict=True)


def test_results_come_in_the_order_of_return():
    assert_results(tn.evaluate(STEP, A=A, p=P), M @ P, P @ M @ P)
    text = "q[i] = A[i,j] * p[j]\nn = sum(i,j: A[i,j] > 0)\nS[i,j] = A[i,j] + A[j,i]\n"
    kernel = pickle.loads(pickle.dumps(tn.compile(text + "return S,\n  n, q;  # all\n")))
    S, n, q = results = kernel(A=A, p=P)
    assert_results(results, M + M.T, np.count_nonzero(M), M @ P)
    assert (type(S), type(n), type(q)) == (tn.Tensor, np.int64, np.ndarray)


def test_one_name_gives_that_result_alone():
    q = tn.evaluate("q[i] = A[i,j] * p[j]; s = p[i] * q[i]; return q", A=A, p=P)
    np.testing.assert_array_equal(q, M @ P, strict=True)


def test_a_tensor_may_be_called_return():
    assert tn.evaluate("return = 2 * x", x=3) == 6
    assert tn.evaluate("return(i) = p[i]; s = return[i]", p=P) == P.sum()
    assert tn.evaluate("return += 1; return return", **{"return": 2}) == 3


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("y = x; return y, z", "1:18: 'z' is returned, but no statement assigns it"),
        ("return y", "1:8: 'y' is returned, but no statement assigns it"),
        ("y = x; return y, x", "1:18: 'x' is an operand"),
        ("y = x; return y, y", "1:18: 'y' is returned twice"),
        ("y = x; return y; z = x", "1:18: 'return' must be the last statement"),
        ("y = x; return", "1:8: 'return' needs the names"),
        ("y = x; z = x; return (y, z)", "1:15: 'return' needs the names"),
        ("y = x; return y,", "1:17: expected the name of a result"),
        ("y = x; z = x; return y z", "1:24: expected ',' or the end"),
        ("y[i] = x[i]; return y[i]", "1:22: 'return' takes names without subscripts"),
        ("y = x; y = 2 * x; return y", "1:8: 'y' is assigned twice"),
    ],
)
def test_a_wrong_return_names_its_place(text, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        tn.compile(text)


@pytest.mark.parametrize("format", [None, "dense", "csc", "coo", "bsr(2,2)"])
@pytest.mark.parametrize(
    "first",
    [
        "T[i,j] = A[i,j] * 2",
        "T[i,j] = A[i,k] * B[k,j]",
        "T[i,j] = A[i,j] + x[j]",
        "t = A[i,j]; T[i,j] = exp(A[i,j]) / t",
    ],
)
def test_a_result_that_is_read_later_is_as_if_alone_and_so_is_its_reader(first, format):
    second = "; U[i,j] = T[i,j] * x[j]; V[i,j] = U[i,j] * B[i,j]"
    operands = {"A": A, "B": B, "x": np.where(P > 4, np.inf, P)}

    def run(text, format=None):
        used = {name: x for name, x in operands.items() if f"{name}[" in text}
        return tn.evaluate(text, format=format, **used)

    together = run(f"{first}{second}; return T, U", (format, None))
    alone = run(first, format), run(f"{first}{second}; return U")
    for result, wanted in zip(map(tn.asarray, together), map(tn.asarray, alone), strict=True):
        assert (result.format, result.nnz) == (wanted.format, wanted.nnz)
        np.testing.assert_array_equal(result.to_numpy(), wanted.to_numpy())


def test_equal_results_share_no_values():
    text = "S[i,j] = 2 * A[i,j]; T[i,j] = 2 * A[i,j]; U[i,j] = T[i,j]; return S, T, U"
    S, T, U = tn.evaluate(text, A=A)
    T.values[:] = 0
    assert_results((S, U), 2 * M, 2 * M)


def test_outputs_may_be_operands_and_see_the_old_values():
    x, y = P.copy(), -P
    text = "u[i] = y[i] + 1; v[i] = x[i] * 2; s = x[i] * u[i]; return u, v, s"
    results = tn.evaluate(text, x=x, y=y, out=(x, y, None))
    assert results[0] is x
    assert results[1] is y
    assert_results(results, 1 - P, 2 * P, P @ (1 - P))


def test_an_updated_operand_is_returned_with_its_new_value():
    x = P.copy()
    text = "x[i] += A[i,j] * x[j]; s = x[i] * x[i]; return s, x"
    assert_results(tn.evaluate(text, A=A, x=x, out=(None, x)), np.sum((P + M @ P) ** 2), P + M @ P)
    np.testing.assert_array_equal(x, P + M @ P)


def test_outputs_that_overlap_are_written_in_order():
    kernel = tn.compile("u[i] = 2 * p[i]; v[i] = u[i] + p[i]; s = u[i] * v[i]; return u, v, s")
    line, columns, s = np.zeros(8), np.zeros((6, 2)), np.zeros(())
    kernel(p=P, out=(line[:6], line[2:], s))
    kernel(p=P, out=(*columns.T, None))
    assert_results((line, s), np.append(2 * P[:2], 3 * P), 6 * P @ P)
    np.testing.assert_array_equal(columns.T, [2 * P, 3 * P])


def test_sparse_outputs_are_all_written_or_none():
    kernel = tn.compile("x[i] += 1; S[i,j] = 2 * A[i,j]; T[i,j] = A[i,k] * B[k,j]; return x, S, T")
    x, S, T = P.copy(), A.copy(), 0 * (A @ B)
    with pytest.raises(ValueError, match="outside the output's pattern"):
        kernel(x=x, A=S, B=B, out=(x, S, tn.eye(6)))
    assert_results((x, S), P, M)
    kernel(x=x, A=S, B=B, out=(x, S, T))
    assert_results((x, S, T), P + 1, 2 * M, M @ N)


def test_formats_and_outputs_are_counted():
    for options, message in [
        ({"format": "dense"}, r"2 results \(q, s\), but the number of formats is 1"),
        ({"format": (None,) * 3}, "the number of formats is 3"),
        ({"out": np.empty(6)}, "the number of outputs is 1"),
        ({"out": (None, np.empty(6))}, r"the output has shape \(6\), but 's' has \(\)"),
    ]:
        with pytest.raises(ValueError, match=message):
            tn.evaluate(STEP, A=A, p=P, **options)
    with pytest.raises(TypeError, match="a tuple with one or None"):
        tn.compile(STEP, format=("dense", 1))
    y = np.empty(6)
    assert tn.evaluate("y[i] = p[i]", p=P, format=("dense",), out=(y,)) is y


def test_positions_that_the_user_chose_overflow_in_any_result():
    text = "s = x[i]; T[i,j] = x[i] * x[j]; return s, T"
    with pytest.raises((OverflowError, ValueError), match="8"):
        tn.evaluate(text, x=np.ones(20), format=(None, "csr, posWidth = 8"))


def test_the_command_writes_the_named_results_and_shows_the_others(cli):
    text = "T[i,j] = 2 * A[i,j]; q[i] = T[i,j] * p[j]; s = p[i] * q[i]; return T, q, s"
    operands = [cli.save("A", M), cli.save("p", P), "-f", "p=dense", "-f", "T=csc"]
    shown = cli("eval", text, *operands, "-o", "q=q.tns").splitlines()
    assert shown[0] == f"T: 6 x 6 float64, csc, {A.nnz} entries"
    assert shown[-1] == f"s: {2 * P @ M @ P:g}"
    np.testing.assert_array_equal(cli.load_dense("q.tns"), 2 * M @ P)
    assert not cli("eval", text, "-o", "s=s.npy", "-o", "T=T.tns", "-o", "q=q.npy", *operands)
    assert_results((cli.load_dense("T.tns"), np.load(cli.folder / "s.npy")), 2 * M, 2 * P @ M @ P)


@pytest.mark.parametrize(
    ("text", "output", "file"),
    [
        ("y[i] = 2 * p[i]", "y=1.tns", "y=1.tns"),
        ("y[i] = 2 * p[i]; return y", "y=1.tns", "1.tns"),
        ("y[i] = 2 * p[i]; return y", "1.tns", "1.tns"),
    ],
)
def test_a_lone_result_needs_no_name(cli, text, output, file):
    cli("eval", text, cli.save("p", P), "-o", output)
    np.testing.assert_array_equal(cli.load_dense(file), 2 * P)


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        (["-o", "q.npy"], 2, "expected -o NAME=FILE"),
        (["-o", "q=a.npy", "-o", "q=b.npy"], 2, "'q' is given twice"),
        (["-o", "q=a.npy", "-o", "s=./a.npy"], 2, "another result goes to that file"),
        (["-o", "q=a.npy", "-o", "p=b.npy"], 1, "does not return 'p'"),
        (["-o", "q=a.npy", "-o", "s=b.what"], 1, "b.what"),
    ],
)
def test_the_command_refuses_wrong_outputs_before_it_writes_any(cli, options, status, message):
    done = cli.attempt("eval", STEP, cli.save("A", M), "p=ones", *options)
    assert (done.returncode, message in done.stderr) == (status, True), done.stderr
    assert [file.name for file in cli.folder.iterdir()] == ["A.tns"]
