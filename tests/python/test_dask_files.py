"""Files that are read and written in parts equal those that are handled whole."""

import contextlib
import gzip
import os
import re
import tempfile
from pathlib import Path

import dask
import h5py
import numpy as np
import pytest

import tenuis as tn
import tenuis.dask as td

BANNER = "%%MatrixMarket matrix coordinate real"


@pytest.fixture(autouse=True)
def _small_parts():
    with dask.config.set({"scheduler": "synchronous", "array.chunk-size": 700}):
        yield


def assert_equal(actual, expected):
    actual, expected = tn.asarray(actual), tn.asarray(expected)
    np.testing.assert_array_equal(actual.to_numpy(), expected.to_numpy(), strict=True)


@pytest.mark.parametrize("chunks", ["auto", 7, {-1: 5}])
@pytest.mark.parametrize(
    ("name", "shape", "format", "dtype"),
    [
        ("a.mtx", (30, 20), "csc", np.float64),
        ("a.mtx.gz", (30, 20), "csr", np.complex128),
        ("a.tns", (9, 8, 7), "csf", np.float64),
        ("a.tns.gz", (90,), "csf", np.float64),
        ("a.bsp.h5", (30, 20), "csr", np.complex64),
        ("a.bsp.h5", (30, 20), "dcsc", np.float16),
        ("a.bsp.h5", (9, 8, 7), "csf", np.float32),
        ("a.bsp.h5", (9, 8, 7), "coo", np.float64),
        ("a.npz", (30, 20), "csr", np.float64),
        ("a.mtx", (9, 8), "dense", np.float64),
    ],
)
def test_reading_and_writing(tmp_path, name, shape, format, dtype, chunks):
    tensor = tn.random(shape, density=0.2, seed=1, format=format, dtype=dtype)
    tn.write(tmp_path / name, tensor)
    array = td.read(tmp_path / name, chunks)
    assert array.npartitions > 1 or (chunks == "auto" and tensor.nbytes < 1000)
    assert_equal(array.compute(), tensor)
    td.write(tmp_path / f"copy{name}", array)
    assert_equal(tn.read(tmp_path / f"copy{name}"), tensor)
    assert len(list(tmp_path.iterdir())) == 2


def test_fills_and_empty_tensors(tmp_path):
    for tensor in (tn.asarray(tn.eye(40, k=25), fill=np.inf), tn.random((9, 9), density=0)):
        td.write(tmp_path / "a.bsp.h5", td.from_tensor(tensor, 4))
        assert_equal(td.read(tmp_path / "a.bsp.h5", 6).compute(), tensor)
    with pytest.raises(ValueError, match=r"fill is 1; a \.bsp\.h5 file can"):
        td.write(tmp_path / "a.mtx", td.from_tensor(tn.eye(9), 4) + 1)
    assert [file.name for file in tmp_path.iterdir()] == ["a.bsp.h5"]


def test_long_integers_in_a_later_chunk_stay_exact(tmp_path):
    tensor = tn.asarray(np.diag([1, 2, 3, -(2**62) - 1]), "csr")
    td.write(tmp_path / "a.tns", td.from_tensor(tensor, 2))
    assert_equal(td.read(tmp_path / "a.tns").compute(), tensor)


def test_writing_through_links(tmp_path):
    (tmp_path / "deep" / "deeper").mkdir(parents=True)
    (tmp_path / "shortcut").symlink_to("deep/deeper")
    (tmp_path / "deep" / "link.mtx").symlink_to("a.mtx")
    path = f"{tmp_path}/shortcut/../link.mtx"
    td.write(path, td.from_tensor(tn.eye(9), 4))
    (tmp_path / "same.mtx").hardlink_to(tmp_path / "deep" / "a.mtx")
    td.write(path, td.from_tensor(tn.eye(8), 4))
    assert_equal(tn.read(tmp_path / "same.mtx"), tn.eye(8))
    assert_equal(td.read(path).compute(), tn.eye(8))
    assert sorted(os.listdir(tmp_path / "deep")) == ["a.mtx", "deeper", "link.mtx"]


@contextlib.contextmanager
def unprivileged():
    usual = os.geteuid()
    os.seteuid(usual or 65534)
    try:
        yield
    finally:
        os.seteuid(usual)


def test_the_files_permissions_count_and_not_its_folders():
    array = td.from_tensor(tn.eye(9), 4)
    with tempfile.TemporaryDirectory() as name:  # Only its owner can reach `tmp_path`.
        folder, file = Path(name), Path(name, "a.mtx")
        td.write(file, array * 3)
        file.chmod(0o666)
        folder.chmod(0o555)
        with unprivileged():
            td.write(file, array)
        file.chmod(0o444)
        folder.chmod(0o777)
        with unprivileged(), pytest.raises(PermissionError, match=r"a\.mtx"):
            td.write(file, array * 2)
        assert_equal(tn.read(file), tn.eye(9))
        assert os.listdir(folder) == ["a.mtx"]


LINES = [f"{row} {row // 2 + 1} {row}.5" for row in range(2, 90)]


@pytest.mark.filterwarnings("ignore:.*counted from 0")
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.mtx", "\ufeff" + "\r\n% note\r\n".join([f"{BANNER} symmetric", "99 99 88", *LINES])),
        ("a.mtx", "\n".join([f"{BANNER} general", "%" * 999, "99 50 176", *LINES, "", *LINES])),
        ("a.tns", "\n".join(LINES)),
        ("a.tns", "\n".join([*LINES, "0 3 1"])),
    ],
    ids=["symmetric", "duplicates", "plain", "from zero"],
)
def test_files_as_people_save_them(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    assert_equal(td.read(tmp_path / name).compute(), tn.read(tmp_path / name))


def assert_same_error(file):
    with pytest.raises((OSError, ValueError)) as local:
        tn.read(file)
    with pytest.raises(local.type, match=re.escape(str(local.value))):
        td.read(file)


@pytest.mark.parametrize("last", [[], ["3 3 x"], ["3 300 1"], ["1 1 1", "2 2 2"]])
def test_a_bad_text_file_gives_the_local_error(tmp_path, last):
    text = "\n".join([f"{BANNER} general", "99 99 89", *LINES, *last, ""])
    (tmp_path / "a.mtx").write_text(text)
    (tmp_path / "cut.mtx.gz").write_bytes(gzip.compress(text.encode())[:-40])
    for name in ("a.mtx", "cut.mtx.gz", "absent.mtx"):
        assert_same_error(tmp_path / name)


@pytest.mark.parametrize(
    ("array", "place", "value"),
    [("indices_1", 30, 99), *(("pointers_to_1", place, 7) for place in (0, 25, 45, 60))],
)
def test_a_bad_binary_file_gives_the_local_error(tmp_path, array, place, value):
    tn.write(tmp_path / "a.h5", tn.eye(60, 40).asformat("csr"))
    with h5py.File(tmp_path / "a.h5", "r+") as file:
        file[array][place] = value
    assert_same_error(tmp_path / "a.h5")
