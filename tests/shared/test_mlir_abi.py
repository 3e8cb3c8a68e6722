"""Generated programs, compiled by MLIR's own sparsifier and run on our runtime library alone."""

import importlib
import sys
from pathlib import Path

import pytest
from conftest import BUILD

SHARED = Path(__file__).resolve().parents[3] / "shared"
sys.path.append(str(SHARED))
cases = importlib.import_module("conformance.cases")
judge = importlib.import_module("conformance.judge").judge

SEED, COUNT, TIMEOUT = 1, 60, 60
FAMILIES = list(cases.FAMILIES)
# MLIR miscompiles some programs into ones that allocate without bound.
ON_OUR_RUNTIME = (
    "ulimit -c 0; ulimit -v 4194304; export LLVM_DISABLE_SYMBOLIZATION=1; "
    "mlir-opt-22 --sparsifier {} | mlir-runner-22 -e main --entry-point-result=void "
    f"--shared-libs={BUILD / 'lib' / 'libtenuis_runtime.so'}"
)
ON_ITS_OWN = f"UPSTREAM_MODE=runtime {SHARED / 'conformance' / 'upstream-runner'} {{}}"


@pytest.mark.parametrize("number", range(COUNT))
def test_program_that_mlir_gets_right(number):
    case = cases.generate(FAMILIES[number % len(FAMILIES)], SEED, number // len(FAMILIES), False)
    ours = judge(case, ON_OUR_RUNTIME, TIMEOUT)
    if ours.outcome == "ok" and not ours.stderr:
        return
    theirs = judge(case, ON_ITS_OWN, TIMEOUT)
    assert not theirs.detail.startswith(("exit 126", "exit 127")), theirs.stderr
    assert theirs.outcome != "ok", f"{case.name}: {ours.outcome}: {ours.detail}\n{ours.stderr}"
    pytest.skip(f"{case.name} with MLIR's own runtime: {theirs.outcome}")
