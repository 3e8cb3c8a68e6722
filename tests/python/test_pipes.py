"""The command between other programs."""

import gzip
import json
import os
import signal
import subprocess

import numpy as np
import pytest
from conftest import BUILD, tool_environment

import tenuis as tn

TOOL = BUILD / "bin" / "tenuis"
GRAPH = b"# a graph\n0 1\n0 2\n2 0\n"
DEGREES = "d[i] = A[i,j]"


def piped(cli, data, *arguments):
    environment = tool_environment() | {"TMPDIR": str(cli.folder)}
    done = subprocess.run(
        [TOOL, *arguments], input=data, cwd=cli.folder, capture_output=True, env=environment
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("data", [GRAPH, gzip.compress(GRAPH, mtime=0)])
def test_degrees(cli, data):
    flags = "--input-type", "edges", "-o", "-", "--output-type", "csv", "--explain"
    assert piped(cli, data, "eval", DEGREES, "A=-", *flags) == b"index,value\n0,2\n1,0\n2,1\n"


@pytest.mark.parametrize("type", ["mtx", "mtx.gz", "tns", "npy", "npz", "bsp.h5", "tsv", ".CSV"])
def test_every_format_goes_through_a_pipe(cli, type):
    data = piped(cli, GRAPH, "convert", "-", "-", "--input-type", "el", "--output-type", type)
    piped(cli, data, "convert", "-", "out", "--input-type", type, "--output-type", "npy")
    assert np.load(cli.folder / "out").tolist() == [[0, 1, 1], [0, 0, 0], [1, 0, 0]]
    assert os.listdir(cli.folder) == ["out"]


def test_a_type_goes_to_the_files_whose_names_tell_least(cli):
    (cli.folder / "x.csv").write_text("1\n10\n100\n")
    (cli.folder / "m.txt").write_text("1 2 3\n4 5 6\n7 8 9\n")
    tn.write(cli.folder / "x.npy", np.array([1, 10, 100]))
    total = "eval", "s = A[i,j] * x[j]"
    assert piped(cli, GRAPH, *total, "A=-", "x=x.csv", "--input-type", "edges") == b"111\n"
    assert cli(*total, "A=m.txt", "x=x.npy", "--input-type", "dense") == "1962\n"
    assert cli(*total, "A=m.txt", "x=x.csv", "--input-type", "A=dense") == "1962\n"


@pytest.mark.parametrize(
    ("sizes", "shape"), [("", "3 x 3"), ("i=5", "5 x 5"), ("i=4 j=9", "4 x 9")]
)
def test_sizes_shape_an_edge_list(cli, sizes, shape):
    (cli.folder / "g.el").write_bytes(GRAPH)
    (cli.folder / "double.expr").write_text("\ufeff# twice\r\nB[i,j] = 2 * A[i,j]\r\n")
    flags = [word for size in sizes.split() for word in ("--size", size)]
    assert cli("eval", "double.expr", "A=g.el", *flags).startswith(f"B: {shape} float64")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["info", "-"], "standard input has no name to tell its file format; give --input-type"),
        (["convert", "a.mtx", "-"], "standard output has no name"),
        (["info", "-", "--input-type", "xls"], "unknown file type 'xls'"),
        (["info", "-", "--input-type", "mtx"], "standard input:1: expected a banner"),
        (["info", "-", "--input-type", "npz"], "error: standard input: "),
        (["eval", "s = a * b", "a=-", "b=-"], "only one operand can come from standard input"),
        (["eval", "s = a", "a=1", "--output-type", "csv"], "there is no file for it"),
    ],
)
def test_refusals(cli, arguments, message):
    done = subprocess.run(
        [TOOL, *arguments], input="0 1\n", capture_output=True, text=True, env=tool_environment()
    )
    assert done.returncode in (1, 2)
    assert message in done.stderr


@pytest.mark.parametrize("type", ["csv", "npz"])
@pytest.mark.parametrize("handling", [signal.SIG_DFL, signal.SIG_IGN])
def test_a_closed_pipe_ends_it_quietly(cli, type, handling):
    flags = "--size", "i=200000", "-o", "-", "--output-type", type
    with subprocess.Popen(
        [TOOL, "eval", "y[i] = x[i]", "x=random", *flags],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=tool_environment() | {"TMPDIR": str(cli.folder)},
        preexec_fn=lambda: signal.signal(signal.SIGPIPE, handling),
    ) as process:
        process.stdout.read(10)
        process.stdout.close()
        assert process.stderr.read() == b""
        assert process.wait() == -signal.SIGPIPE
    assert not os.listdir(cli.folder)


@pytest.mark.parametrize(
    ("fill", "shown"), [(0.5, 0.5), (np.inf, "inf"), (True, True), (1j, "0+1j"), (2**64 - 1,) * 2]
)
def test_json(cli, fill, shown):
    name = 'a "b"\\\n\u00e9\udcff.h5'
    values = np.zeros(1, np.asarray(fill).dtype)
    tn.write(cli.folder / "a.h5", tn.from_coords([[1], [2]], values, (3, 2**62), "dcsr", fill))
    (cli.folder / "a.h5").rename(cli.folder / name)
    facts = json.loads(cli("info", name, "--json"))
    assert facts.pop("bytes")["dense"] == 3 * 2**62 * values.itemsize
    assert facts == {
        "file": name.replace("\udcff", "\ufffd"),
        "shape": [3, 2**62],
        "entries": 1,
        "type": values.dtype.name,
        "format": "dcsr",
        "fill": shown,
    }


def test_pruning_drops_zeros_and_entries_that_cancel(cli):
    types = "--input-type", "edges", "--output-type", "edges"
    data = b"0 0 0\n0 1 2\n1 1 3\n1 1 -3\n"
    assert piped(cli, data, "convert", "-", "-", *types) == b"0 0 0\n0 1 2\n1 1 0\n"
    assert piped(cli, data, "convert", "-", "-", "--prune", *types) == b"0 1 2\n"
