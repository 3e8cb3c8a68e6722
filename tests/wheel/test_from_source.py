"""pip builds the package from its sources. Each test compiles all of Tenuis."""

from conftest import ROOT
from environments import Environment

import tenuis as tn


def test_the_source_distribution(tmp_path):
    sources = ROOT / f"dist/tenuis-{tn.__version__}.tar.gz"
    Environment(tmp_path, "python", sources, "scipy").check_readme()


def test_the_last_commit(tmp_path):
    Environment(tmp_path, "python=3.11", f"git+{ROOT.as_uri()}", "scipy").check_readme()
