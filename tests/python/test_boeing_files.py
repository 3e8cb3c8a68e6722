"""Rutherford-Boeing and Harwell-Boeing files."""

import gzip

import numpy as np
import pytest
import scipy.io
import scipy.sparse as sp

import tenuis as tn

pytestmark = pytest.mark.filterwarnings("error")

HEAD = """\
A title
             4             1             1             2             0
{type}                        3             3             4             0
(4I2)           (4I1)           {format}
 1 3 4 5
2323
"""
PLAIN = HEAD.format(type="RUA", format="(2E10.3)") + " 1.500E+00-2.000E+00\n-3.000E+00 4.000E-01\n"


def lower(*values):
    return sp.csc_array((values, [1, 2, 1, 2], [0, 2, 3, 4])).toarray()


@pytest.fixture
def read(tmp_path):
    def read(text, name="a.rb", **options):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tn.read(tmp_path / name, **options).to_numpy()

    return read


@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.int32])
@pytest.mark.parametrize("shape", [(1, 1), (40, 70), (9000, 5)])
@pytest.mark.parametrize("scale", [1e3, 1e-200])
def test_what_scipy_writes(tmp_path, dtype, shape, scale):
    matrix = sp.random_array(shape, density=0.8, rng=1, format="csc")
    matrix.data = ((matrix.data - 0.5) * (scale if dtype == np.float64 else 1e3)).astype(dtype)
    scipy.io.hb_write(tmp_path / "a.hb", matrix)
    tensor = tn.read(tmp_path / "a.hb", dtype=dtype)
    assert (tensor.format, tensor.nnz) == ("csc", matrix.nnz)
    if dtype == np.float32:  # SciPy writes eight digits, and it takes nine.
        matrix.data = np.array([f"{value:.7E}" for value in matrix.data], dtype)
    np.testing.assert_array_equal(tensor.to_numpy(), matrix.toarray(), strict=True)


@pytest.mark.parametrize(
    ("format", "text", "values"),
    [
        ("(4D9.2)", " 1.50D+00-2.00D+00-3.00d+00 4.00D-01", (1.5, -2, -3, 0.4)),
        ("(1P,4D8.1)", " 1.5D 00-2.0D 01    30.0     400", (1.5, -20, 3, 4)),
        ("(1P3E9.2)", " 1.50-100-2.00+100 3.00E+00\n 4.00E+00", (1.5e-100, -2e100, 3, 4)),
        ("(4F4.2)", "1.50-2.0 300  40", (1.5, -2, 3, 0.4)),
        ("(2(1X,ES9.2E2))", "  1.50E+00 -2.00E+00\n -3.00E+00  4.00E-01", (1.5, -2, -3, 0.4)),
        ("(3F4.1)", " 1.5-2.0-3.0\n 0.4-2.0-3.0", (1.5, -2, -3, 0.4)),
        ("(4G20.12)", "1.5 -2 -3\t0.4", (1.5, -2, -3, 0.4)),
        ("(4F4.1)", f"{' 1.5-2.0-3.0 0.4':72}CARD0007", (1.5, -2, -3, 0.4)),
    ],
)
def test_fields_are_read_as_fortran_reads_them(read, format, text, values):
    found = read(f"{HEAD.format(type='rua', format=format)}{text}\n")
    np.testing.assert_array_equal(found, lower(*values))


COMPLEX = lower(1 + 2j, 3 - 4j, 5, 7)


@pytest.mark.parametrize(
    ("type", "text", "triangle", "mirror"),
    [
        ("PSA", "", lower(1.0, 1, 1, 1), np.positive),
        ("isa", " 1-2 3\n 4", lower(1, -2, 3, 4), np.positive),
        ("RZA", " 1-2 0\n 0", lower(1.0, -2, 0, 0), np.negative),
        ("CSA", " 1 2 3\n-4 5 0\n 7 0", COMPLEX, np.positive),
        ("CHA", " 1 2 3\n-4 5 0\n 7 0", COMPLEX, np.conj),
    ],
)
def test_types(read, type, text, triangle, mirror):
    found = read(f"{HEAD.format(type=type, format='(3F2.0)')}{text}\n", f"a.{type}")
    np.testing.assert_array_equal(found, triangle + mirror(np.tril(triangle, -1)).T, strict=True)


@pytest.mark.parametrize(
    "text",
    [
        PLAIN.replace("\n", "\r\n"),
        "\ufeff" + PLAIN.rstrip(),
        PLAIN.replace("A title", ""),
        PLAIN.replace("A title", "# 1 2 3"),
        PLAIN.replace("A title", "RUA 1 2 3"),
        "".join(f"{line:80}\n\n" for line in PLAIN.splitlines()),
        PLAIN.replace("2             0", "2 1").replace("3)\n", "3)\nF 1 0\n") + " 1.0 2.0 3.0\n",
        gzip.compress(PLAIN.encode(), mtime=0),
    ],
)
def test_the_same_file_however_it_is_saved(read, text):
    np.testing.assert_array_equal(read(text), lower(1.5, -2, -3, 0.4))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("RUA", "RSE", r"rb:3: the type 'RSE' is the elemental form"),
        ("RUA", "XYZ", r"rb:3: expected a title"),
        ("(2E10.3)", "(A80)", r"rb:4: the format '\(A80\)'"),
        ("(2E10.3)", "", r"rb:4: expected 3 formats"),
        ("(2E10.3)", "(2E12.3)", r"rb:7: expected 2 values of 12 characters"),
        (" 1 3 4 5", " 1 4 3 5", r"rb:5: the pointers must rise from 1 to 5, but number 3 is 3"),
        ("3             4", f"3 {10**17}", r"rb:5: the pointers must rise"),
        ("3             3", f"3 {10**17}", r"rb:6: expected 4 pointers"),
        ("3             3", f"3 {2**63 - 1}", r"rb:3: no file can hold"),
        ("2323", "2324", r"rb:6: the row index 4 is out of range"),
        ("\n 1.500E", "\n1.500E", r"rb:7: '.*' is not a number|rb:7: expected 2 values"),
        ("4.000E-01", "4.0x0E-01", r"rb:8: '4.0x0e-01' is not a number"),
        ("E-01\n", "E-0", r"rb:8: the last line is too short; the file seems cut off"),
        ("-3.000E+00 4.000E-01\n", "", r"the file ends before the last 2 of its 4 values"),
    ],
)
def test_faults(read, old, new, message):
    with pytest.raises(ValueError, match=message):
        read(PLAIN.replace(old, new))


def test_they_are_not_written(tmp_path):
    with pytest.raises(ValueError, match="reads Rutherford-Boeing files, but does not write them"):
        tn.write(tmp_path / "a.rua", tn.eye(2))
