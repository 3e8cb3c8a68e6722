"""Every file under ../shared/data has the shape, entries and sums that its table gives."""

import csv
import math
import re
from pathlib import Path

import pytest

DATA = Path(__file__).resolve().parents[3] / "shared" / "data"
ROWS = [
    (table.parent / row["file"], row)
    for table in (DATA / name / "expected.tsv" for name in ("formats", "matrices", "more-formats"))
    for row in csv.DictReader(table.read_text().splitlines(), delimiter="\t")
]
TYPES = {"real": "float64", "pattern": "float64", "integer": "int64", "complex": "complex128"}


@pytest.mark.parametrize(("path", "row"), ROWS, ids=[path.name for path, _ in ROWS])
def test_row(cli, path, row):
    if row.get("class") == "refused":
        done = cli.attempt("info", path)
        assert done.returncode == 1
        assert row["note"].split()[0] in done.stderr
        return
    info = dict(re.findall(r"^(\w+) +(.*)$", cli("info", path), re.MULTILINE))
    assert info["shape"].replace(" ", "") == row["shape"]
    assert info["entries"] == row["entries"]
    # The table sums the values widened, whereas these files keep their own types.
    narrow = {"h5ad": ("float32", "float64"), "10x": ("int32",)}.get(row["header"].split()[0])
    assert info["type"] in (narrow or [TYPES[row["field"]]])

    cli("convert", path, "out.tns", *(["--dtype", TYPES[row["field"]]] if narrow else []))
    lines = (cli.folder / "out.tns").read_text().splitlines()
    _, shape, *entries = (line.split() for line in lines if not line.startswith("#"))
    rank, is_exact = len(shape), row["field"] in ("integer", "pattern")
    assert len({tuple(entry[:rank]) for entry in entries}) == len(entries) == int(row["entries"])
    values = [int(e[rank]) if is_exact else complex(*map(float, e[rank:])) for e in entries]
    weights = [sum(int(word) * n for n, word in enumerate(e[:rank], 1)) for e in entries]
    assert sum(value != 0 for value in values) == int(row["nonzeros"])

    for column, terms in {
        "sum_re": [value.real for value in values],
        "sum_im": [value.imag for value in values],
        "sum_abs": [abs(value) for value in values],
        "sum_weighted": [v.real * weight for v, weight in zip(values, weights, strict=True)],
    }.items():
        if is_exact:
            assert sum(terms) == int(row[column]), column
        elif all(map(math.isfinite, terms)):
            tolerance = 1e-12 * math.fsum(map(abs, terms))
            assert abs(math.fsum(terms) - float(row[column])) <= tolerance, column
        else:
            assert str(sum(terms)) == row[column], column
