"""Each folder of src includes only the layers above it, and few files know the kinds of level."""

import re

import pytest
from conftest import ROOT

LAYERS = re.findall(r"^\| `([a-z]+)` \|", (ROOT / "docs/architecture.md").read_text(), re.MULTILINE)

MAY_NAME_A_LEVEL_KIND = (
    # The kinds themselves, and their registration.
    "format/LevelKinds.*",
    "format/LevelType.*",
    "runtime/levels/*",
    "emit/levels/*",
    # What reads or writes their names.
    "format/EncodingText.cpp",
    "dialect/EncodingMapParser.cpp",
    "dialect/EncodingSyntax.cpp",
    "dialect/SparseSpelling2022.cpp",
    "io/*Binsparse*",
    # MLIR's runtime ABI.
    "abi/Mlir*",
)


def files_under(folder):
    return [file for file in folder.rglob("*") if file.is_file()]


def test_the_page_lists_every_folder():
    assert sorted(LAYERS) == sorted(x.name for x in (ROOT / "src").iterdir() if x.is_dir())


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_includes_only_those_above_it(layer):
    allowed = {"tenuis", *LAYERS[: LAYERS.index(layer) + 1]}
    if "dialect" in allowed:
        allowed |= {"llvm", "mlir"}
    for file in files_under(ROOT / "src" / layer):
        assert set(re.findall(r'#include "(\w+)/', file.read_text())) <= allowed, file


def test_other_code_asks_a_level_for_its_capabilities():
    names_a_kind = re.compile(r"LevelKind\b|levelTraits|/levels/(?!Kinds|LevelEmitter)\w+\.h")
    offenders = [
        str(file.relative_to(ROOT))
        for file in files_under(ROOT / "src") + files_under(ROOT / "python/bindings")
        if names_a_kind.search(file.read_text())
        and not any(file.match(f"src/{pattern}") for pattern in MAY_NAME_A_LEVEL_KIND)
    ]
    assert offenders == []
