"""AnnData's and 10x Genomics' files, and places inside any HDF5 file."""

import anndata
import dask
import h5py
import numpy as np
import pytest
import scipy.sparse as sp

import tenuis as tn
import tenuis.dask as td

COUNTS = np.random.default_rng(1).poisson(0.6, (40, 25))
LAYOUTS = {"csr": sp.csr_matrix, "csc": sp.csc_matrix, "dense": np.asarray}


@pytest.fixture(autouse=True)
def _small_parts():
    with dask.config.set({"scheduler": "synchronous", "array.chunk-size": 1500}):
        yield


def assert_reads(path, expected, **options):
    np.testing.assert_array_equal(tn.read(path, **options).to_numpy(), expected, strict=True)
    array = td.read(path, **options)
    np.testing.assert_array_equal(tn.asarray(array.compute()).to_numpy(), expected, strict=True)
    return array


def add_10x(file, name, matrix):
    stored = sp.csc_array(matrix)
    group = file.create_group(name)
    # Cell Ranger lists a column's rows from the last to the first.
    order = np.lexsort((-stored.indices, stored.tocoo().col))
    arrays = {"data": stored.data[order], "indices": stored.indices[order].astype(np.int64)}
    arrays |= {"indptr": stored.indptr.astype(np.uint32), "shape": np.int32(stored.shape)}
    for key, array in arrays.items():
        group.create_dataset(
            key, data=array, chunks=(min(len(array), 7),), compression="gzip", shuffle=True
        )
    group["barcodes"] = np.array([b"AAAC"] * stored.shape[1])


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("dtype", [np.float32, np.int64, np.uint16, bool])
@pytest.mark.parametrize("compression", [None, "gzip", "lzf"])
def test_what_anndata_writes(tmp_path, layout, dtype, compression):
    counts, path = COUNTS.astype(dtype), tmp_path / "cells.h5ad"
    cells = anndata.AnnData(LAYOUTS[layout](counts), layers={"half": sp.csc_matrix(COUNTS / 2)})
    cells.obsm["X_pca"], cells.raw = COUNTS[:, :3] / 3, cells[:, :10].copy()
    cells.write_h5ad(path, compression=compression)
    assert tn.read(path).format == layout
    array = assert_reads(path, counts)
    assert array.numblocks[1] == 1
    assert array.numblocks[0] > 1 or dtype is bool
    assert_reads(f"{path}::/layers/half", COUNTS / 2)
    assert_reads(f"{path}::obsm/X_pca", COUNTS[:, :3] / 3, format="csr")
    assert_reads(f"{path}::/raw", counts[:, :10].astype(float), dtype=float)


@pytest.mark.parametrize("compression", [None, "gzip"])
def test_arrays_of_many_chunks(tmp_path, compression):
    matrix = sp.random_array((3000, 2000), density=0.4, rng=2, format="csr", dtype=np.float32)
    anndata.AnnData(sp.csr_matrix(matrix)).write_h5ad(tmp_path / "a.h5ad", compression=compression)
    found = tn.read(tmp_path / "a.h5ad").to_scipy()
    for name in ("indptr", "indices", "data"):
        np.testing.assert_array_equal(getattr(found, name), getattr(matrix, name))


@pytest.mark.parametrize("dtype", ["<i2", ">f8"])
def test_chunks_that_are_unusual_or_damaged(tmp_path, dtype):
    path, expected = f"{tmp_path}/a.h5::/v", np.arange(1000) * (np.arange(1000) < 900)
    with h5py.File(tmp_path / "a.h5", "w") as file:
        vector = file.create_dataset("v", 1000, dtype, chunks=(30,), compression="gzip")
        vector[:900] = expected[:900]  # The last chunks are never stored.
    assert_reads(path, expected, dtype=np.int64)
    with h5py.File(tmp_path / "a.h5", "r+") as file:
        file["v"].id.write_direct_chunk((60,), b"not gzip")
    with pytest.raises(ValueError, match="HDF5 reports"):
        tn.read(path)


@pytest.mark.parametrize("group", ["matrix", "GRCh38"])
@pytest.mark.parametrize("columns", [25, 3])
def test_10x_files(tmp_path, group, columns):
    with h5py.File(tmp_path / "a.h5", "w") as file:
        add_10x(file, group, COUNTS[:25, :columns])
    assert_reads(tmp_path / "a.h5", COUNTS[:25, :columns])


def test_binsparse_inside_a_file_of_any_name(tmp_path):
    tn.write(tmp_path / "a.bsp.h5", tn.asarray(COUNTS, "dcsc"))
    with h5py.File(tmp_path / "a.bsp.h5") as source, h5py.File(tmp_path / "b.loom", "w") as target:
        source.copy("/", target, "graphs/first")
    assert_reads(f"{tmp_path}/b.loom::/graphs/first", COUNTS)


def test_a_name_may_hold_two_colons(tmp_path):
    (tmp_path / "a::").mkdir()
    tn.write(tmp_path / "a::/b.mtx", COUNTS)
    assert_reads(tmp_path / "a::/b.mtx", COUNTS)


def test_the_places_of_matrices_are_listed(tmp_path):
    path = tmp_path / "a.h5"
    with h5py.File(path, "w") as file:
        add_10x(file, "hg19", COUNTS)
        add_10x(file, "mm10", COUNTS)
        file["more/table"], file["more/list"] = COUNTS, [1, 2]
    listed = r"matrices at /hg19, /mm10, /more/table\. Choose one as in .*a\.h5::/hg19"
    for place, cause in [
        ("", "several genomes"),
        ("::/x/y", "nothing at"),
        ("::/more", "no matrix"),
    ]:
        with pytest.raises(ValueError, match=f"{cause}.*{listed}"):
            tn.read(f"{path}{place}")
    with pytest.raises(FileNotFoundError):
        tn.read(tmp_path / "b.h5::/hg19")
    with h5py.File(path, "w") as file:
        file.create_group("loop")["back"] = h5py.SoftLink("/")
    with pytest.raises(ValueError, match="no group of the file holds a matrix"):
        tn.read(path)


@pytest.mark.parametrize(
    ("name", "array", "message"),
    [
        ("shape", [25, 10**15], "indptr' has 26 elements, which does not suit"),
        ("shape", [-1, 25], "two sizes from 0 up"),
        ("shape", [3, 25], "out of range"),
        ("indices", [0], "'matrix/indices' has 1 elements"),
        ("data", [b"a"], "does not hold plain numbers"),
        ("barcodes", None, "could be CSR or CSC"),
    ],
)
def test_faults(tmp_path, name, array, message):
    with h5py.File(tmp_path / "a.h5", "w") as file:
        add_10x(file, "matrix", COUNTS[:25])
        del file["matrix"][name]
        if array:
            file["matrix"][name] = array
    with pytest.raises((TypeError, ValueError), match=message):
        tn.read(tmp_path / "a.h5")


def test_a_vast_array_that_the_file_does_not_hold(tmp_path):
    with h5py.File(tmp_path / "a.h5ad", "w") as file:
        file.create_dataset("X", (10**6, 10**6), "f4", chunks=(10, 10))
    with pytest.raises(ValueError, match="promises 1000000000000 elements"):
        tn.read(tmp_path / "a.h5ad")
