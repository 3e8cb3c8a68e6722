"""What each release wrote, in tests/fixtures, must open whole in every later one.

Running this file writes the current version's folder. Those of earlier releases never change.
"""

import pickle
from pathlib import Path

import numpy as np
import pytest

import tenuis as tn
from tenuis.scipy import csc_matrix, csr_array

MATRIX = np.array([[0.1, 0, 0, -2e300], [0, 0, 3, 0]])
SMALL = np.array([[1, 0, 0, -2], [0, 0, 3, 0]])
CUBE = np.arange(12).reshape(2, 3, 2) % 3 * (1 - 2j)

# name: the elements, the format, the fill, and the kinds of file
CASES = {
    "csr": (MATRIX, "csr", 0, "mtx mtx.gz tns npz bsp.h5 pickle edges csv tsv"),
    "dense": (MATRIX, "dense", 0, "mtx npy bsp.h5 pickle"),
    "integer": (SMALL << 60, "csc", 0, "mtx npz bsp.h5"),
    "unsigned": ((abs(SMALL).astype(np.uint64) << 62) + (SMALL != 0), "csr", 0, "mtx tns edges"),
    "diagonals": (MATRIX, "dia", 0, "bsp.h5 pickle"),
    "blocks": (SMALL.astype(np.float32), "bsr(2,2)", 0, "npz bsp.h5 pickle"),
    "half": (SMALL.astype(np.float16), "nm(2,4)", 0, "bsp.h5 pickle"),
    "cube": (CUBE, "coo", 0, "tns npz npy bsp.h5"),
    "filled": (np.where(SMALL, SMALL, np.inf), "dcsr", np.inf, "bsp.h5 pickle"),
}
# What the reader must be told, since the file does not keep it.
TOLD = {"edges": {"shape": (2, 4)}, "csv": {"shape": (2, 4)}, "tsv": {"shape": (2, 4)}}
TOLD |= {
    "unsigned.tns": {"dtype": np.uint64},
    "unsigned.edges": {"shape": (2, 4), "dtype": np.uint64},
}

PRODUCT = tn.compile("y[i] = A[i,j] * x[j]")
X, DY = np.array([1.0, 2, 3, 4]), np.array([2.0, -1])
# name: what is pickled, a use of it, and the right answer
OBJECTS = {
    "kernel": (PRODUCT, lambda kernel: kernel(A=SMALL, x=X), SMALL @ X),
    "vjp": (PRODUCT.vjp("x"), lambda kernel: kernel(A=1.0 * SMALL, x=X, d_y=DY), DY @ SMALL),
    "scipy_array": (csr_array(SMALL), lambda A: (A * A).toarray(), SMALL * SMALL),
    "scipy_matrix": (csc_matrix(SMALL), lambda A: (A * A.T).toarray(), SMALL @ SMALL.T),
}

FIXTURES = Path(__file__).parents[1] / "fixtures"


def each_file(holds_object):
    files = [x for x in sorted(FIXTURES.glob("*/*")) if (x.stem in OBJECTS) == holds_object]
    return pytest.mark.parametrize("file", files, ids=lambda x: f"{x.parent.name}/{x.name}")


@each_file(holds_object=False)
def test_a_stored_file_opens_whole(file):
    name, kind = file.name.split(".", 1)
    elements, format, fill, _ = CASES[name]
    if kind == "pickle":
        tensor = pickle.loads(file.read_bytes())
    else:
        tensor = tn.asarray(tn.read(file, **TOLD.get(file.name, TOLD.get(kind, {}))))
    np.testing.assert_array_equal(tensor.to_numpy(), elements, strict=True)
    if kind in ("pickle", "bsp.h5", "npz"):
        assert (tensor.format, tensor.fill) == (format, fill)


@each_file(holds_object=True)
def test_a_pickled_object_works(file):
    original, use, answer = OBJECTS[file.stem]
    loaded = pickle.loads(file.read_bytes())
    assert type(loaded) is type(original)
    np.testing.assert_array_equal(use(loaded), answer)


if __name__ == "__main__":
    folder = FIXTURES / tn.__version__
    folder.mkdir()
    for name, (elements, format, fill, kinds) in CASES.items():
        tensor = tn.asarray(elements, format=format, fill=fill)
        for file in (folder / f"{name}.{kind}" for kind in kinds.split()):
            if file.suffix == ".pickle":
                file.write_bytes(pickle.dumps(tensor))
            else:
                tn.write(file, tensor)
    for name, (original, *_) in OBJECTS.items():
        (folder / f"{name}.pickle").write_bytes(pickle.dumps(original))
