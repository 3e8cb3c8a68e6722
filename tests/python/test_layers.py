"""Each folder of src includes only the layers that the architecture page lists above it."""

import re

import pytest
from conftest import ROOT

LAYERS = re.findall(r"^\| `(\w+)` \|", (ROOT / "docs/architecture.md").read_text(), re.MULTILINE)


def test_the_page_lists_every_folder():
    assert sorted(LAYERS) == sorted(x.name for x in (ROOT / "src").iterdir() if x.is_dir())


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_includes_only_those_above_it(layer):
    allowed = {"tenuis", *LAYERS[: LAYERS.index(layer) + 1]}
    if "dialect" in allowed:
        allowed |= {"llvm", "mlir"}
    for file in (ROOT / "src" / layer).iterdir():
        assert set(re.findall(r'#include "(\w+)/', file.read_text())) <= allowed, file
