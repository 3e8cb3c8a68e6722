"""What the command prints, and how it refuses bad input."""

import re

import numpy as np
import pytest

P = np.array([[1, 2, 0], [0, 0, 3], [4, 0, 0]])
BANNER = "%%MatrixMarket matrix coordinate real general\n"


def test_a_scalar_is_printed_alone_with_every_digit(cli):
    assert cli("eval", "s = P[i,j] / c", cli.save("P", P[:1, :1]), "c=3") == f"{1 / 3!r}\n"


def test_a_tensor_is_summarised(cli):
    lines = cli("eval", "C(i,j) = P(i,k) * P(k,j)", cli.save("P", P)).splitlines()
    assert lines[:3] == ["C: 3 x 3 float64, csr, 6 entries", "  [0, 0]  1", "  [0, 1]  2"]


def test_random_depends_on_the_name_alone(cli):
    def total(name):
        return float(cli("eval", f"s = {name}[i]", f"{name}=random", "--size", "i=1000"))

    assert total("x") == total("x") != total("y")
    assert 450 < total("x") < 550


@pytest.mark.parametrize(
    ("expression", "sources", "message"),
    [
        ("y[i] = P[i,j] * * x[j]", ["x=ones"], r"1:17: expected an operand.*\n.*\n {18}\^"),
        ("y[i] = P[i,j", [], r"1:13: expected ',' or '\]', but the expression ends"),
        ("y[i] = P[i,j] * x[j]", [], r"1:17: unknown operand 'x'"),
        ("y[i] = P[i,j]", ["Q=ones"], r"no operand 'Q'; it has P"),
        ("y[i] = P[i,j] * x[j]", ["x=x.tns"], r"1:19: index 'j' has size 2 in 'x' but 3 in 'P'"),
        ("y[i] = P[i]", [], r"'P' has 1 subscripts, but its shape is \(3, 3\)"),
        ("y[i] = P[i,j] * B[j,i]", ["B=missing.mtx"], r"missing.mtx.*No such file"),
        ("y[i] = P[i,j] * B[j,i]", ["B=cut.mtx"], r"cut.mtx.*\b3\b.*\b1\b"),
        ("y[i,k] = P[i,j]", [], r"1:5: the size of index 'k' cannot be inferred"),
        ("y[i] = tanh(P[i,j])", [], r"1:17: index 'j' is not on the left.*sum\(j: \.\.\.\)"),
        ("y[i] = soft(P[i,i])", [], r"1:8: unknown function 'soft'"),
        ("y[i] = P[i,i+1]", [], r"1:12: this subscript reaches 3, but .* has size 3"),
        ("y[i] = P[i,j]", ["-f", "P=csx"], r"the format of 'P'"),
    ],
)
def test_bad_input_names_the_place_and_leaves_no_file(cli, expression, sources, message):
    (cli.folder / "cut.mtx").write_text(BANNER + "3 3 3\n1 1 2.5\n")
    cli.save("x", np.array([1, 2]))
    before = {*cli.folder.iterdir(), cli.folder / "P.tns"}
    done = cli.attempt("eval", expression, cli.save("P", P), *sources, "-o", "out.mtx")
    assert done.returncode == 1
    assert re.search(message, done.stderr), done.stderr
    assert set(cli.folder.iterdir()) == before


@pytest.mark.parametrize(
    "arguments",
    [[], ["eval"], ["eval", "s = x", "x"], ["eval", "s = 1", "--threads=0"], ["compile", "s = 1"]],
)
def test_bad_usage_exits_with_2(cli, arguments):
    done = cli.attempt(*arguments)
    assert done.returncode == 2
    assert done.stderr
