"""Edge lists and tables, as libraries write them and as people save them."""

import csv
import gzip
import io

import dask
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp

import tenuis as tn
import tenuis.dask as td

pytestmark = pytest.mark.filterwarnings("error")

EDGES = [(0, 4, 2.5), (3, 1, -1.25), (4, 4, 7.0), (2, 0, 0.5), (3, 1, 3.0)]
MATRIX = sp.coo_array(([v for *_, v in EDGES], np.array(EDGES, int).T[:2]), (5, 5)).toarray()


def lines(pattern, first="", last="", end="\n"):
    return first + "".join(pattern.format(*edge, n=n) + end for n, edge in enumerate(EDGES)) + last


@pytest.fixture
def read(tmp_path):
    def read(text, name="g.csv", **options):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tn.read(tmp_path / name, **options)

    return read


def assert_holds(tensor, expected):
    np.testing.assert_array_equal(tensor.to_numpy(), expected, strict=True)


@pytest.mark.parametrize("name", ["g.csv", "g.txt", "g.edges"])
@pytest.mark.parametrize(
    "text",
    [
        lines("{} {} {}"),
        lines("  {}   {}\t{}  "),
        lines("{}\t{}\t{}", "# FromNodeId\tToNodeId\n", end="\r\n"),
        lines("{}\t\t{}\t\t{}"),
        lines("{},{},{}", "\ufeff").rstrip(),
        lines("{} , {}, {}", "a, b, c\n", "\n\n"),
        lines("{};{};{}", "sep=;\nvon;nach;Gewicht\n"),
        lines("{};{};{}").replace(".", ","),
        lines("{}\t{}\t{}", "user id\titem id\tmy rating\n").replace(".", ","),
        lines("{}|{}|{}"),
        lines('"{}","{}","{}"', '\ufeff"from","to","weight"\r\n', end="\r\n"),
        lines('{},{},"{}"').replace(".", ","),
        lines("{},{},{},,", "Trade between five towns,,,,\n,,,,\nfrom,to,tons,,\n", ",,,,\n"),
        lines(",{},{},{}", ",from,to,tons\n"),
        lines("{} {} {}", "A small graph of mine\n\nsrc dst w\n"),
        lines("{} {} {} 1407470400", "% asym weighted\n% 5 5 5\n"),
        lines('{},{},{},"Smith, J. ""Jo"" #1"', "source,target,weight,who\n"),
        lines("{} {} {} seen on the {n}th  # a note"),
        lines("{},{},{} # a note"),
        lines("{n},{},{},{}", ",a,b,c\n"),
        lines("{n}\t{}\t{}\t{}", "\ta\tb\tc\n"),
        lines("{n},{},{},{}", "Unnamed: 0,a,b,c\n"),
        lines("{n},{},{},{}", "#,source,target,cost\n"),
        lines('"{n}" {} {} {}', '"a" "b" "c"\n'),
        lines("{2},{1},{0}", "Weight,Target,Source\n"),
        lines("{2},{0},{1}", "cost,from,to\n"),
        lines("{1},{0},{2}", "id_2,id_1,cost\n"),
        lines("{},{},Directed,{n},,{}", "Source,Target,Type,Id,Label,Weight\n"),
        lines("{:.1f},{:.1f},{:+.6E}"),
        lines("{:.18e} {:.18e} {:.18e}"),
    ],
)
def test_the_same_table_however_it_is_saved(read, text, name):
    assert_holds(read(text, name), MATRIX)
    assert_holds(read(gzip.compress(text.encode()), f"{name.upper()}.gz"), MATRIX)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("from,to\nann,bob\nbob,cy\n", r"csv:2: 'ann' is not a number; .*factorize"),
        ("ann,bob,1\nbob,cy,2\n", r"csv:1: 'ann' in column 1 is not a number"),
        ("ann,bob\n", r"csv:1: 'ann' is not a number"),
        ("ann,bob\nbob,cy\n1,2\n", r"csv:2: 'bob' is not a number"),
        ("O,1,2.5\n1,2,3.5\n", r"csv:1: 'O' in column 1"),
        ("0,1,2.5\n1 2 3.5\n2 3 1.5\n", r"csv:1: the line has 1 column, but line 3 has 3"),
        ("0 1 2.5\n1 2 3.5\n2,3,1.5\n", r"csv:3: .* separated by blanks"),
        (lines("{},{},{}", last="Total,,11.75\n"), r"csv:6: 'Total' in column 1"),
        ("", "the file is empty"),
        ("0,1\n#N/A,2\n", r"csv:2: '#N/A' in column 1"),
        (",4,2.5\n1,2,3.5\n", r"csv:1: column 1 is empty"),
        ("0\t1\t1 234\n1\t2\t5\n", r"csv:1: stray '234'"),
        ("0,1\n-1,2\n", r"csv:2: the id '-1' in column 1 is negative"),
        ("0,1\n1.5,2\n", r"csv:2: '1.5' in column 1 is not a whole number"),
        (f"0,1\n1,{2**64 - 1}\n", r"csv:2: .* must be below 2\^63 - 1"),
        ("0,1\n1.23457E+11,2\n", r"csv:2: the id '1.23457E\+11' has lost digits"),
        ("0;1\n1.000;2\n", r"csv:2: the id '1.000' may hold a mark for thousands"),
        ('0,1\n"1,000",2\n', r"csv:2: '1,000' in column 1 is not an id"),
        ("0;1;1,234\n1;2;7\n", r"csv:1: '1,234' may have decimals or thousands"),
        ("0;1;1.234\n1;2;7\n", r"csv:1: '1.234' may have decimals or thousands"),
        ("0;1;2,5\n1;2;1.5\n", r"csv:2: '1.5' has a point"),
        ("0,1,2,5\n1,2,3\n", r"csv:2: the line has 3 columns, but line 1 has 4"),
        ("row,col,value\n0,1,2,5\n", r"csv:2: the line has 4 columns, but the header has 3"),
        ("0,1,2\n1,2,1 234\n", r"csv:2: stray '234' after column 3"),
        ("0,1,$5\n1,2,$6\n", r"csv:1: '\$5' is not a number"),
        ("0,1,5%\n1,2,6%\n", r"csv:1: '5%' is not a number"),
        ("0,1,2\n1,2,\n", r"csv:2: column 3 is empty"),
        ("0\t1\t2\t9\n1\t2\t\t9\n", r"csv:2: column 3 is empty"),
        ("0 1 2\n1 2\n", r"csv:2: the line has 2 columns, but line 1 has 3"),
        ("3 2\n0 1 2.5\n1 2 3.5\n", r"csv:2: the line has 3 columns, but line 1 has 2"),
        ('0,1,2.5,"a\n1,2,3.5,b"\n', r"csv:1: a quoted cell does not end"),
        ("id,a,b\n1,5,6\n2,5,7\n3,6,7\n", r"csv:1: column 1 may hold ids, or only number"),
        ("%%MatrixMarket matrix coordinate real general\n2 2 1\n1 1 1\n", 'filetype="mtx"'),
        (lines("{},{},{}", end="\r"), "carriage return alone"),
        (lines("{},{},{}").encode("utf-16"), "UTF-16, save it as UTF-8"),
        (gzip.compress(lines("{},{},{}").encode(), mtime=0)[:-9], "cut off"),
        (f"0,1,{2**63 + 1}\n", "does not fit in int64"),
    ],
)
def test_what_is_unclear_is_refused_with_its_line(read, text, message):
    with pytest.raises(ValueError, match=message):
        read(text)


@pytest.mark.parametrize("shape", [(3, 3), (4, 4), (2, 7), (200, 6)])
@pytest.mark.parametrize("dtype", [np.int64, np.float64])
@pytest.mark.parametrize("writer", ["savetxt", "bare", "labelled"])
def test_a_dense_table_must_be_called_one(read, shape, dtype, writer):
    dense = np.random.default_rng(1).integers(2, 9, shape).astype(dtype)
    text = io.StringIO()
    if writer == "savetxt":
        np.savetxt(text, dense, fmt="%d" if dtype == np.int64 else "%.18e")
    else:
        pd.DataFrame(dense).to_csv(text, header=writer != "bare", index=writer != "bare")
    with pytest.raises(ValueError, match=r'filetype="dense".*filetype="edges"'):
        read(text.getvalue())
    assert_holds(read(text.getvalue(), filetype="dense"), dense)
    assert read(text.getvalue(), filetype="edges").values.sum() == dense[:, 2].sum()


@pytest.mark.parametrize("separator", [",", ";", "\t", " "])
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@pytest.mark.parametrize(("header", "index"), [(True, True), (True, False), (False, False)])
def test_what_pandas_writes(tmp_path, separator, quoting, header, index):
    matrix = sp.random_array((300, 200), density=0.05, rng=2).tocoo()
    frame = pd.DataFrame({"userId": matrix.row, "movieId": matrix.col, "rating": matrix.data})
    frame["timestamp"] = pd.Timestamp("2020-01-01 10:00")
    frame.to_csv(
        tmp_path / "r.csv.gz",
        sep=separator,
        quoting=quoting,
        header=header,
        index=index,
        decimal="," if separator == ";" else ".",
    )
    assert_holds(tn.read(tmp_path / "r.csv.gz", shape=matrix.shape), matrix.toarray())


@pytest.mark.parametrize("data", [True, False, ["weight"]])
@pytest.mark.parametrize("delimiter", [" ", ",", "\t"])
@pytest.mark.parametrize("number", [float, np.float64, None])
def test_what_networkx_writes(tmp_path, data, delimiter, number):
    graph = nx.gnm_random_graph(30, 200, seed=3, directed=True)
    for n, (*_, attributes) in enumerate(graph.edges(data=True) if number else ()):
        attributes.update(colour="#fff, or so", weight=number(n / 7))
    nx.write_edgelist(graph, tmp_path / "g.txt", data=data, delimiter=delimiter)
    expected = nx.to_numpy_array(graph, range(30), weight="weight" if data else None)
    assert_holds(tn.read(tmp_path / "g.txt"), expected)


def test_networkx_and_pandas_read_what_is_written(tmp_path):
    for name in ("g.edges", "g.txt.gz"):
        tn.write(tmp_path / name, tn.asarray(MATRIX, "csc"))
        graph = nx.read_weighted_edgelist(tmp_path / name, nodetype=int, create_using=nx.DiGraph)
        np.testing.assert_array_equal(nx.to_numpy_array(graph, range(5)), MATRIX)
    for name, separator in (("g.csv", ","), ("g.tsv", "\t")):
        tn.write(tmp_path / name, tn.asarray(MATRIX, "csr"))
        frame = pd.read_csv(tmp_path / name, sep=separator)
        read_back = sp.coo_array((frame["value"], (frame["row"], frame["column"])))
        np.testing.assert_array_equal(read_back.toarray(), MATRIX)


@pytest.mark.parametrize("name", ["a.edges", "a.el.gz", "a.txt", "a.csv", "a.tsv"])
@pytest.mark.parametrize("shape", [(7,), (3, 1), (3, 3), (4, 9)])
@pytest.mark.parametrize("density", [0, 0.4, 1])
@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.int64, bool])
def test_what_is_written_reads_back(tmp_path, name, shape, density, dtype):
    rng = np.random.default_rng(4)
    dense = (rng.normal(size=shape) * 1e18 * (rng.random(shape) < density)).astype(dtype)
    tn.write(tmp_path / name, tn.asarray(dense, "coo"))
    assert_holds(tn.read(tmp_path / name, dtype=dtype, shape=shape), dense)


def test_the_values_are_integers_only_if_all_are(read):
    count = 200_000
    text = "".join(f"{n},{n + 1},{2**60 + n}\n" for n in range(count))
    np.testing.assert_array_equal(read(text).values, 2**60 + np.arange(count), strict=True)
    mixed = read(f"{text}0,0,0.5\n{text}").values
    np.testing.assert_array_equal(mixed, [0.5, *2 * (2**60 + np.arange(count)).astype(float)])
    assert read("0,1\n1,0\n").dtype == np.float64
    assert_holds(read("0,1,True\n1,0,FALSE\n"), np.array([[0, 1], [0, 0]]))
    with pytest.raises(ValueError, match=rf"csv:{count + 1}: 'x' is not a number"):
        read(f"{text}0,0,x\n{text}")


def test_shapes(read):
    vast = read(f"5 {2**63 - 2}\n{2**40} 7\n", "g.el")
    assert vast.shape == (2**63 - 1,) * 2
    assert vast.coords.tolist() == [[5, 2**40], [2**63 - 2, 7]]
    assert read("0,4\n", shape=(2, 9)).shape == (2, 9)
    with pytest.raises(ValueError, match=r"csv:2: the id '4' in column 2 .* given size, 4"):
        read("0,1\n0,4\n", shape=(9, 4))
    with pytest.raises(ValueError, match=r"shape is \(1\), not \(3\)"):
        read("1.5\n", shape=(3,))
    assert read("source,target\n").shape == (0, 0)


def test_vectors(read):
    assert_holds(read("height\n1.5\n2\n"), np.array([1.5, 2]))
    assert_holds(read(pd.Series([1.5, 2], [2, 0]).to_csv()), np.array([2, 0, 1.5]))
    assert_holds(read("2 1.5\n0 2\n", shape=(4,)), np.array([2, 0, 1.5, 0]))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0,1,friend\n1,0,2020-01-01\n", "column 3 holds text, so each entry is 1"),
        ("0,1,2\n" + "1,1,0.5\n" * 9, "pandas' header"),
    ],
)
def test_warnings(read, text, message):
    with pytest.warns(UserWarning, match=message):
        read(text)


def test_what_a_table_cannot_hold(tmp_path):
    for tensor, message in [
        (tn.eye(2, dtype=complex), r"cannot hold a complex tensor; a \.mtx file can"),
        (np.ones((2, 2, 2)), r"rank 3; a \.tns file can"),
        (tn.eye(2) + 1, "whose fill is 1"),
    ]:
        with pytest.raises(ValueError, match=message):
            tn.write(tmp_path / "a.csv", tensor)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("shape", [None, (70, 90)])
def test_dask_reads_and_writes_in_parts(tmp_path, shape):
    edges = np.random.default_rng(5).integers(0, 60, (400, 3))
    text = "".join(f"{i};{j};{value}\n" for i, j, value in edges)
    (tmp_path / "out.graph").write_text(f"a;b;c\n{text}66;0;0.5\n{text}")
    options = {"filetype": "csv", "shape": shape}
    expected = tn.read(tmp_path / "out.graph", **options).to_numpy()
    with dask.config.set({"scheduler": "synchronous", "array.chunk-size": 2000}):
        array = td.read(tmp_path / "out.graph", **options)
        assert array.numblocks[0] > 1
        assert_holds(array.compute(), expected)
        td.write(tmp_path / "g.csv", array)
    assert_holds(tn.read(tmp_path / "g.csv", shape=expected.shape), expected)
