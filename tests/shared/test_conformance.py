"""Generated MLIR programs, judged against NumPy."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import BUILD

GENERATOR = Path(__file__).resolve().parents[3] / "shared" / "conformance" / "run"


@pytest.mark.parametrize("lowering", ["", "--enable-runtime-library"])
def test_generated_programs(lowering):
    runner = f"{BUILD / 'bin' / 'tenuis'} run {lowering} {{}}"
    options = ["--count", "360", "--seed", "1", "--jobs", str(len(os.sched_getaffinity(0)))]
    done = subprocess.run(
        [sys.executable, GENERATOR, "--runner", runner, *options],
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stdout + done.stderr
