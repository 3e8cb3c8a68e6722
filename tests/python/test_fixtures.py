"""What each release wrote, in tests/fixtures, must open whole in every later one.

Running this file writes the current version's folder. Those of earlier releases never change.
"""

import pickle
from pathlib import Path

import numpy as np
import pytest

import tenuis as tn

MATRIX = np.array([[0.1, 0, 0, -2e300], [0, 0, 3, 0]])
SMALL = np.array([[1, 0, 0, -2], [0, 0, 3, 0]])
CUBE = np.arange(12).reshape(2, 3, 2) % 3 * (1 - 2j)

# name: the elements, the format, the fill, and the kinds of file
CASES = {
    "csr": (MATRIX, "csr", 0, "mtx mtx.gz tns npz bsp.h5 pickle"),
    "dense": (MATRIX, "dense", 0, "mtx npy bsp.h5 pickle"),
    "integer": (SMALL << 60, "csc", 0, "mtx npz bsp.h5"),
    "blocks": (SMALL.astype(np.float32), "bsr(2,2)", 0, "npz bsp.h5 pickle"),
    "half": (SMALL.astype(np.float16), "nm(2,4)", 0, "bsp.h5 pickle"),
    "cube": (CUBE, "coo", 0, "tns npz npy bsp.h5"),
    "filled": (np.where(SMALL, SMALL, np.inf), "dcsr", np.inf, "bsp.h5 pickle"),
}


FIXTURES = Path(__file__).parents[1] / "fixtures"
FILES = sorted(FIXTURES.glob("*/*"))


@pytest.mark.parametrize("file", FILES, ids=lambda file: f"{file.parent.name}/{file.name}")
def test_a_stored_file_opens_whole(file):
    name, kind = file.name.split(".", 1)
    elements, format, fill, _ = CASES[name]
    tensor = pickle.loads(file.read_bytes()) if kind == "pickle" else tn.asarray(tn.read(file))
    np.testing.assert_array_equal(tensor.to_numpy(), elements, strict=True)
    if kind in ("pickle", "bsp.h5", "npz"):
        assert (tensor.format, tensor.fill) == (format, fill)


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
