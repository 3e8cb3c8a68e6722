"""Generated MLIR programs, judged against NumPy."""

import subprocess
import sys
from pathlib import Path

from conftest import BUILD

GENERATOR = Path(__file__).resolve().parents[3] / "shared" / "conformance" / "run"


def test_generated_programs():
    runner = f"{BUILD / 'bin' / 'tenuis'} run {{}}"
    done = subprocess.run(
        [sys.executable, GENERATOR, "--runner", runner, "--count", "360", "--seed", "1"],
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stdout + done.stderr
