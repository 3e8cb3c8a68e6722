"""What SciPy, pydata/sparse, h5py and Binsparse write when they are given their other options."""

import binsparse
import h5py
import numpy as np
import pytest
import scipy.io
import scipy.sparse as sp
from binsparse import conversions
from binsparse.tensor import COORMatrix
from test_binary_files import TYPES, P, as_numpy, assert_refused, assert_same_bits, draw, save_csr


def filled(shape, fill, dtype="f8"):
    """The elements, and the coordinates of those that are stored."""
    array = draw(dtype, shape)
    return np.where(array != 0, array, fill).astype(dtype), np.argwhere(array).T


def save_as_pydata(path, array, stored, fill, format, **arrays):
    """pydata/sparse brings numba, so its `save_npz` is imitated. Early releases name no format."""
    arrays |= {"format": format} if format else {}
    data, fill = array[tuple(stored)].reshape(-1), array.dtype.type(fill)
    np.savez_compressed(path, **{"data": data, "shape": array.shape, "fill_value": fill} | arrays)


@pytest.mark.parametrize("format", ["coo", None])
@pytest.mark.parametrize(
    ("shape", "fill", "dtype"),
    [((6, 4), 7, "int8"), ((9,), np.nan, "f4"), ((3, 4, 5), 1j, "c16"), ((6, 4), 0, "bool")],
)
def test_pydata_coo(cli, format, shape, fill, dtype):
    array, stored = filled(shape, fill, dtype)
    save_as_pydata(cli.folder / "a.npz", array, stored, fill, format, coords=stored)
    assert_same_bits(as_numpy(cli, "a.npz"), array)


@pytest.mark.parametrize(("data", "expected"), [([], 7.0), ([2.0], 2.0)])
def test_pydata_scalar(cli, data, expected):
    coords = np.zeros((0, len(data)), int)
    np.savez(cli.folder / "a.npz", format="coo", shape=(), data=data, coords=coords, fill_value=7.0)
    assert_same_bits(as_numpy(cli, "a.npz"), np.array(expected))


@pytest.mark.parametrize(
    ("shape", "axes", "format"),
    [
        ((6, 4), [0], "csr"),
        ((6, 4), [1], "gcxs"),
        ((4, 4), [1], None),
        ((3, 4, 5), [1], "gcxs"),
        ((3, 4, 5, 2), [0, 2], None),
        ((3, 0, 5), [0, 1], "gcxs"),
    ],
)
def test_pydata_gcxs(cli, shape, axes, format):
    array, stored = filled(shape, 7)
    rest = [axis for axis in range(len(shape)) if axis not in axes]
    sizes = [int(np.prod(np.take(shape, side))) for side in (axes, rest)]
    matrix = sp.csr_array(draw("f8", shape).transpose(axes + rest).reshape(sizes))
    arrays = {key: getattr(matrix, key) for key in ("data", "indices", "indptr")}
    save_as_pydata(cli.folder / "a.npz", array, stored, 7, format, compressed_axes=axes, **arrays)
    assert_same_bits(as_numpy(cli, "a.npz"), array)
    np.savez(cli.folder / "b.npz", **dict(np.load(cli.folder / "a.npz")) | {"compressed_axes": [9]})
    assert_refused(cli, "b.npz", r"'compressed_axes' is \(9\)")


def test_pydata_gcxs_vector_whose_axes_are_pickled(cli):
    array, stored = filled((9,), 7)
    arrays = {"indices": stored[0], "indptr": (), "compressed_axes": None}
    save_as_pydata(cli.folder / "a.npz", array, stored, 7, None, **arrays)
    assert_same_bits(as_numpy(cli, "a.npz"), array)


@pytest.mark.parametrize("form", [sp.coo_array, np.asarray])
def test_unsigned_matrix_market_there_and_back(cli, form):
    array = np.array([[2**63 + 5, 0, 1], [0, 2**64 - 1, 0]], np.uint64)
    scipy.io.mmwrite(cli.folder / "a.mtx", form(array))
    cli("convert", "a.mtx", "b.mtx")
    assert_same_bits(as_numpy(cli, "b.mtx"), array)
    assert_same_bits(sp.coo_array(scipy.io.mmread(cli.folder / "b.mtx")).toarray(), array)


@pytest.mark.parametrize("name", ["b.mtx", "b.tns"])
@pytest.mark.parametrize("dtype", [t for t in TYPES if np.dtype(t).kind in "iu"])
def test_our_own_text_keeps_every_integer(cli, name, dtype):
    array = np.array([[np.iinfo(dtype).min + 1, 0], [0, np.iinfo(dtype).max]], dtype)
    np.save(cli.folder / "a.npy", array)
    cli("convert", "a.npy", name)
    assert as_numpy(cli, name).tolist() == array.tolist()


@pytest.mark.parametrize("dtype", ["bool", "uint64", "f4", "c8"])
def test_binsparse_in_npz_with_a_fill_of_a_wider_type(cli, dtype):
    array, (rows, columns) = filled((6, 4), 1, dtype)
    fill = array.dtype.type(1).item()
    tensor = COORMatrix((6, 4), len(rows), True, fill, rows, columns, array[rows, columns])
    binsparse.save_binsparse(tensor, cli.folder / "a.npz")
    assert_same_bits(as_numpy(cli, "a.npz"), array)


def save_filtered(path, array, libver=None, **filters):
    binsparse.save_binsparse(conversions.from_scipy(sp.csr_array(array)), path)
    with h5py.File(path) as plain:
        descriptor, arrays = plain.attrs["binsparse"], {key: plain[key][()] for key in plain}
    with h5py.File(path, "w", libver=libver) as file:
        file.attrs["binsparse"] = descriptor
        for key, data in arrays.items():
            file.create_dataset(key, data=data, **filters)


REPETITIVE = np.arange(6000).reshape(60, 100) % 7


@pytest.mark.parametrize(
    "options",
    [
        {"compression": "lzf"},
        {"compression": "lzf", "shuffle": True, "fletcher32": True, "chunks": 50},
        {"compression": "lzf", "scaleoffset": 0},
        {"compression": "gzip", "shuffle": True, "libver": "v110"},
        {"compression": "szip"},
    ],
    ids=str,
)
def test_hdf5_filters(cli, options):
    save_filtered(cli.folder / "a.h5", REPETITIVE, **options)
    assert_same_bits(as_numpy(cli, "a.h5"), REPETITIVE)


@pytest.mark.parametrize("chunk", [b"\xff" * 9, b"\x1f"], ids=["reference", "literal"])
def test_a_damaged_lzf_chunk(cli, chunk):
    save_filtered(cli.folder / "a.h5", REPETITIVE, compression="lzf")
    with h5py.File(cli.folder / "a.h5", "r+") as file:
        file["values"].id.write_direct_chunk((0,), chunk)
    assert_refused(cli, "a.h5", "filter returned failure")


def test_a_filter_that_needs_a_plugin(cli):
    unknown = {"compression": 511, "allow_unknown_filter": True}
    save_csr(cli.folder / "a.h5", P, values={"shape": 4, "dtype": "f8", **unknown})
    with h5py.File(cli.folder / "a.h5", "r+") as file:
        file["values"].id.write_direct_chunk((0,), b"compressed")
    assert_refused(cli, "a.h5", "'values' is compressed with HDF5's filter 511 .*HDF5_PLUGIN_PATH")


def test_the_latest_hdf5_layout(cli):
    """Whether it can be read depends on which is newer: h5py's HDF5 or the system's."""
    save_filtered(cli.folder / "a.h5", REPETITIVE, libver="latest", compression="gzip")
    if cli.attempt("convert", "a.h5", "b.npy").returncode == 0:
        assert_same_bits(np.load(cli.folder / "b.npy"), REPETITIVE)
    else:
        assert_refused(cli, "a.h5", r"needs a newer HDF5 than \d.*libver")
