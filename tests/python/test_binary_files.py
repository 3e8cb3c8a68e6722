"""Files exchanged with NumPy, SciPy and Binsparse's reference implementation."""

import itertools
import json
import re
import zipfile

import binsparse
import h5py
import numpy as np
import pytest
import scipy.io
import scipy.sparse as sp
from binsparse import conversions
from binsparse.tensor import CustomTensor, DenseLevel, ElementLevel, SparseLevel

TYPES = ["bool", "int8", "uint16", "int32", "int64", "uint64", "f4", "f8", "c8", "c16"]
P = np.array([[1.0, 2, 0], [0, 0, 3], [4, 0, 0]])


def draw(dtype, shape=(6, 4)):
    rng = np.random.default_rng(list(str((dtype, shape)).encode()))
    values = rng.normal(0, 50, shape) + 1j * rng.normal(size=shape)
    if np.dtype(dtype).kind != "c":
        values = values.real if np.dtype(dtype).kind == "f" else rng.integers(0, 2**63, shape)
    return np.where(rng.random(shape) < 0.4, values, 0).astype(dtype)


def assert_same_bits(first, second):
    assert (first.dtype, first.shape) == (second.dtype, second.shape)
    assert first.tobytes() == second.tobytes()


def as_numpy(cli, file):
    cli("convert", file, "seen.npy")
    return np.load(cli.folder / "seen.npy")


def assert_refused(cli, file, message):
    done = cli.attempt("convert", file, "never.npy")
    assert done.returncode == 1
    assert re.fullmatch(rf"tenuis: error: .*{re.escape(file)}.*{message}.*\n", done.stderr)
    assert not (cli.folder / "never.npy").exists()


@pytest.mark.parametrize("dtype", [*TYPES, "f2"])
@pytest.mark.parametrize("shape", [(), (0, 3), (2, 3, 4)])
def test_npy_in_either_order_of_bytes_and_elements(cli, dtype, shape):
    array = draw(dtype, shape)
    for variant in (array, array.astype(array.dtype.newbyteorder(">"), order="F")):
        np.save(cli.folder / "a.npy", variant)
        assert_same_bits(as_numpy(cli, "a.npy"), array)


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("format", ["csr", "csc", "coo", "bsr", "dia"])
def test_npz_there_and_back(cli, dtype, format):
    array = draw(dtype)
    matrix = sp.bsr_array(array, blocksize=(3, 2)) if format == "bsr" else sp.coo_matrix(array)
    sp.save_npz(cli.folder / "a.npz", matrix.asformat(format), compressed=format != "csc")
    cli("convert", "a.npz", "b.npz")
    back = sp.load_npz(cli.folder / "b.npz")
    assert back.format == format.replace("dia", "csr")
    assert_same_bits(back.toarray(), array)


@pytest.mark.parametrize("shape", [(7,), (3, 4, 5)])
def test_npz_of_other_ranks(cli, shape):
    array = draw("f8", shape)
    tensor = sp.coo_array(array)
    sp.save_npz(cli.folder / "a.npz", tensor.tocsr() if len(shape) == 1 else tensor)
    cli("convert", "a.npz", "b.npz")
    assert_same_bits(sp.load_npz(cli.folder / "b.npz").toarray(), array)


def test_npz_unsorted_with_duplicates_or_of_one_dense_array(cli):
    sp.save_npz(cli.folder / "a.npz", sp.csr_array(([1, 4, -3], [2, 0, 2], [0, 3])))
    assert as_numpy(cli, "a.npz").tolist() == [[4, 0, -2]]
    np.savez_compressed(cli.folder / "b.npz", weights=P)
    assert_same_bits(as_numpy(cli, "b.npz"), P)


@pytest.mark.parametrize("dtype", ["int64", "f8", "c16"])
@pytest.mark.parametrize("format", ["csr", "dense"])
def test_matrix_market_there_and_back(cli, dtype, format):
    array = draw(dtype)
    scipy.io.mmwrite(cli.folder / "a.mtx", array if format == "dense" else sp.csr_array(array))
    cli("convert", "a.mtx", "b.mtx.gz")
    back = scipy.io.mmread(cli.folder / "b.mtx.gz")
    assert_same_bits(back if format == "dense" else back.toarray(), array)


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("format", ["csr", "csc", "coo"])
def test_binsparse_there_and_back(cli, dtype, format):
    array = draw(dtype)
    tensor = conversions.from_scipy(sp.coo_array(array).asformat(format))
    binsparse.save_binsparse(tensor, cli.folder / "a.bsp.h5", alias=dtype != "f8")
    cli("convert", "a.bsp.h5", "b.bsp.h5")
    back = conversions.to_scipy(binsparse.load_binsparse(cli.folder / "b.bsp.h5"))
    assert back.format == format
    assert_same_bits(back.toarray(), array)


def expand(tensor):
    """A custom tensor as an array, by the specification's definition of each level."""
    order = tensor.transpose or range(len(tensor.shape))
    sizes = [tensor.shape[dimension] for dimension in order]
    points, level = [()], tensor.level
    while not isinstance(level, ElementLevel):
        if isinstance(level, DenseLevel):
            own = list(np.ndindex(*sizes[len(points[0]) :][: level.rank]))
            points = [point + more for point in points for more in own]
        else:
            bounds = level.pointers_to_next
            bounds = [0, len(level.indices[0])] if bounds is None else bounds
            points = [
                point + tuple(column[at] for column in level.indices)
                for point, ends in zip(points, itertools.pairwise(bounds), strict=True)
                for at in range(*ends)
            ]
        level = level.level
    array = np.full(sizes, tensor.fill_value or 0, level.values.dtype)
    for point, value in zip(points, level.values, strict=True):
        array[point] = value
    return array.transpose(np.argsort(order))


@pytest.mark.parametrize(
    "format",
    [
        "dense",
        "csf",
        "coo",
        "(i,j,k) -> (k : dense, i : compressed, j : dense)",
        "(i,j,k) -> (j : dense, k : compressed(nonunique), i : singleton)",
        "(i,j,k) -> (i floordiv 2 : compressed, j : compressed, k : dense, i mod 2 : dense)",
    ],
)
def test_the_reference_reads_our_custom_levels_and_fill(cli, format):
    array = draw("f8", (4, 3, 5))
    np.save(cli.folder / "a.npy", array)
    cli("convert", "a.npy", "a.bsp.h5", "-f", "coo")
    cli("eval", "B[i,j,k] = A[i,j,k] + 2", "A=a.bsp.h5", "-f", f"B={format}", "-o", "b.bsp.h5")
    assert_same_bits(expand(binsparse.load_binsparse(cli.folder / "b.bsp.h5")), array + 2)
    assert_same_bits(as_numpy(cli, "b.bsp.h5"), array + 2)


def test_a_sparse_level_of_rank_two_above_another_with_iso_values(cli):
    values = ElementLevel(np.broadcast_to(np.float32(7), 6))
    levels = SparseLevel(2, DenseLevel(1, values), (np.array([0, 3, 3]), np.array([1, 0, 2])))
    tensor = CustomTensor((2, 4, 3), 6, True, np.float32(-1), levels, (1, 2, 0))
    binsparse.save_binsparse(tensor, cli.folder / "a.h5")
    assert_same_bits(as_numpy(cli, "a.h5"), expand(tensor))


def save_csr(path, array, **changes):
    """`changes` replace datasets, or add to the descriptor."""
    matrix = sp.csr_array(array)
    binsparse.save_binsparse(conversions.from_scipy(matrix), path)
    with h5py.File(path, "r+") as file:
        header = json.loads(file.attrs["binsparse"])
        for key, value in changes.items():
            if key in file:
                del file[key]
                if value is not None:
                    file.create_dataset(key, **value)
            else:
                header["binsparse"][key] = value
        file.attrs["binsparse"] = json.dumps(header)


@pytest.mark.parametrize("side", ["lower", "upper"])
@pytest.mark.parametrize(
    ("symmetry", "mirror"),
    [("symmetric", np.positive), ("skew_symmetric", np.negative), ("hermitian", np.conj)],
)
def test_binsparse_structures(cli, symmetry, mirror, side):
    strict = np.tril(draw("c16", (5, 5)), -1)
    diagonal = np.diag(np.arange(5) * (symmetry != "skew_symmetric"))
    whole = strict + mirror(strict.T) + diagonal
    triangle = np.tril(whole) if side == "lower" else np.triu(whole)
    save_csr(cli.folder / "a.bsp.h5", triangle, structure=f"{symmetry}_{side}")
    np.testing.assert_array_equal(as_numpy(cli, "a.bsp.h5"), whole)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"number_of_stored_values": 10**15}, "promises 1000000000000000 values.* hold 4"),
        ({"values": {"shape": 10**15, "dtype": "f8", "chunks": 8}}, "'values' promises 10{15} "),
        ({"values": {"data": [1.0]}}, "expected 4 values, but there are 1"),
        ({"values": {"data": ["a"]}}, "'values' does not hold plain numbers"),
        ({"indices_1": None}, "'indices_1' is missing"),
        ({"indices_1": {"data": [0, 1, 3, 0]}}, "coordinate 3 .* out of range for its size 3"),
        ({"indices_1": {"data": [0, -1, 2, 0]}}, "'indices_1' holds -1"),
        ({"indices_1": {"data": [0, 1.5, 2, 0]}}, "indices_1: int32 cannot hold the value 1.5"),
        ({"pointers_to_1": {"data": [0, 3, 2, 4]}}, "positions 1 and 2 .* are 3 and 2"),
        ({"shape": [10**15, 3]}, "expected 1000000000000001 positions"),
        ({"shape": [3, -3]}, "'shape' must hold whole numbers"),
        ({"format": "ELL"}, "'ELL' is not one of"),
        ({"version": "2.0.0"}, "version '2.0.0'"),
        ({"fill": True}, "lacks 'fill_value'"),
        ({"structure": "symmetric_lower"}, r"\(0, 1\).* other triangle"),
    ],
)
def test_faults_in_binsparse(cli, changes, message):
    save_csr(cli.folder / "a.bsp.h5", P, **changes)
    assert_refused(cli, "a.bsp.h5", message)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"data": [1.0]}, "invalid csr tensor: expected 4 values, but there are 1"),
        ({"data": np.array([{}] * 4)}, "data.npy: .* pickled"),
        ({"indices": [0, 1, 2, 2**32]}, "coordinate 4294967296 .* out of range"),
        ({"indices": [0.0, 1, 2, 0]}, "'indices' must hold integers"),
        ({"shape": [10**15, 3]}, "expected 1000000000000001 positions"),
        ({"format": "lil"}, "'lil' is none of"),
        ({"format": "coo"}, "'row' is missing"),
    ],
)
def test_faults_in_npz(cli, changes, message):
    sp.save_npz(cli.folder / "good.npz", sp.csr_array(P))
    np.savez(cli.folder / "a.npz", **dict(np.load(cli.folder / "good.npz")) | changes)
    assert_refused(cli, "a.npz", message)


def test_a_header_that_promises_too_much(cli):
    header = {"descr": "<f8", "fortran_order": False, "shape": (10**15,)}
    with open(cli.folder / "a.npy", "wb") as file:
        np.lib.format.write_array_header_1_0(file, header)
        file.write(bytes(16))
    with zipfile.ZipFile(cli.folder / "a.npz", "w") as archive:
        archive.write(cli.folder / "a.npy", "a.npy")
    for name in ("a.npy", "a.npz"):
        assert_refused(cli, name, "promises 10{15} values, but there are 2")


@pytest.mark.parametrize(
    ("name", "message"),
    [("a.npy", "cut off"), ("a.npy.gz", "cut off"), ("a.npz", "cut off"), ("a.h5", "truncated")],
)
def test_a_cut_off_file(cli, name, message):
    np.save(cli.folder / "whole.npy", draw("f8", (30, 30)))
    cli("convert", "whole.npy", name)
    whole = (cli.folder / name).read_bytes()
    for length in (len(whole) // 2, len(whole) - 4):
        (cli.folder / name).write_bytes(whole[:length])
        assert_refused(cli, name, message)


def test_a_changed_byte_in_an_archive(cli):
    sp.save_npz(cli.folder / "a.npz", sp.csr_array(P), compressed=False)
    whole = (cli.folder / "a.npz").read_bytes()
    (cli.folder / "a.npz").write_bytes(whole.replace(P[1, 2].tobytes(), P[0, 0].tobytes()))
    assert_refused(cli, "a.npz", "damaged")


def test_a_value_that_the_type_asked_for_cannot_hold(cli):
    np.save(cli.folder / "a.npy", np.array([1, -1]))
    done = cli.attempt("convert", "a.npy", "b.npy", "--dtype", "uint64")
    assert (done.returncode, "uint64 cannot hold the value -1" in done.stderr) == (1, True)


def test_hdf5_is_loaded_only_for_its_files(cli):
    np.save(cli.folder / "a.npy", P)
    for name in ("b.mtx", "b.h5"):
        done = cli.attempt("convert", "a.npy", name, LD_DEBUG="files")
        assert ("libhdf5" in done.stderr) == (name == "b.h5")


@pytest.mark.parametrize(
    ("shape", "chunks"), [((1500 * 1500,), (700_001,)), ((1500, 1500), (64, 99))]
)
def test_a_long_hdf5_array_travels_in_parts(cli, tmp_path, shape, chunks):
    values = np.random.default_rng(1).integers(100, size=(1500, 1500), dtype=np.int16)
    np.save(tmp_path / "a.npy", values)
    cli("convert", "a.npy", "a.h5")
    with h5py.File(tmp_path / "a.h5", "r+") as file:
        np.testing.assert_array_equal(file["values"], values.ravel())
        del file["values"]
        file.create_dataset("values", data=values.reshape(shape), chunks=chunks)
    cli("convert", "a.h5", "b.npy")
    np.testing.assert_array_equal(np.load(tmp_path / "b.npy"), values)
