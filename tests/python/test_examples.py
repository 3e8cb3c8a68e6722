"""Each example checks itself against SciPy or NumPy."""

import runpy

import pytest
from conftest import ROOT


@pytest.mark.parametrize("example", sorted(ROOT.glob("examples/python/*.py")), ids=lambda f: f.stem)
def test_example_runs_to_its_last_line(example, capsys):
    runpy.run_path(str(example), run_name="__main__")
    assert capsys.readouterr().out
