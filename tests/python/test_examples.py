"""Each example checks itself against SciPy or NumPy."""

import runpy
import subprocess
import sys

import numpy as np
import pytest
import scipy.io
from conftest import ROOT


def test_pagerank_on_a_cluster():
    example, graph = ROOT / "examples/dask/pagerank_on_cluster.py", ROOT / "examples/laplacian.mtx"
    printed = subprocess.check_output([sys.executable, example, graph], text=True, timeout=300)
    links = abs(scipy.io.mmread(graph).toarray())
    walk = 0.85 * (links / links.sum(axis=1, keepdims=True)).T + 0.15 / len(links)
    expected = np.linalg.matrix_power(walk, 20).mean(axis=1)
    assert float(printed.split()[-1]) == pytest.approx(expected.max())


@pytest.mark.parametrize("name", ["finite_elements", "nearest_neighbours", "shortest_paths"])
def test_a_whole_algorithm_needs_no_scipy(name):
    code = "import runpy, sys; sys.modules['scipy'] = None; runpy.run_path(sys.argv[1])['main']()"
    command = [sys.executable, "-c", code, ROOT / f"examples/python/{name}.py"]
    assert subprocess.check_output(command, timeout=300)


@pytest.mark.parametrize("example", sorted(ROOT.glob("examples/python/*.py")), ids=lambda f: f.stem)
def test_example_runs_to_its_last_line(example, capsys):
    runpy.run_path(str(example), run_name="__main__")
    assert capsys.readouterr().out
