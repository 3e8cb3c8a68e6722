"""Code for Arm, compiled ahead of time and run under emulation. `make test-arm` runs this."""

import os
from dataclasses import replace

import emulation
import pytest
from conftest import ROOT
from differential import programs
from differential.soak import Soak

CASES = int(os.environ.get("TENUIS_CASES", "400"))


def test_random_programs_are_right():
    soak = Soak(replace(programs.SMALL, cpus=tuple(emulation.CPUS)), time_limit=300)
    soak.run(range(CASES), jobs=2)
    assert not soak.wrong, "\n\n".join(f"seed {seed}: {text}" for seed, text in soak.wrong.items())
    assert not soak.slow
    assert soak.compared > 0.8 * CASES
    wanted = {"CountingLanes", "WalkingLanes", "RegisterTile", "Workspace", "SeveralWorkers"}
    assert wanted <= {path for path, count in soak.paths.items() if count}


@pytest.mark.parametrize("cpu", emulation.CPUS)
def test_the_example(cli, cpu):
    options = "-f", "A=csr", "--cpu", cpu, "--emit=object", "--name=spmv", "-o", "spmv.o"
    cli("compile", "y[i] = A[i,j] * x[j]", *options)
    emulation.link(cli.folder, ROOT / "examples/ahead_of_time/main.c", "spmv.o")
    assert emulation.output_of(cli.folder, cpu, "./a.out") == "y = 70 60\n"
