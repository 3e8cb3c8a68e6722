"""Generated MLIR programs, judged against NumPy."""

import subprocess
import sys
from pathlib import Path

import pytest
from conftest import BUILD

GENERATOR = Path(__file__).resolve().parents[3] / "shared" / "conformance" / "run"


@pytest.mark.parametrize("lowering", ["", "--enable-runtime-library"])
def test_generated_programs(lowering):
    runner = f"{BUILD / 'bin' / 'tenuis'} run {lowering} {{}}"
    done = subprocess.run(
        [sys.executable, GENERATOR, "--runner", runner, "--count", "360", "--seed", "1"],
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stdout + done.stderr
