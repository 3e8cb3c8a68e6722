"""Small random programs, with the thresholds moved so that they run the code of large ones."""

import os

import probe
from differential import programs
from differential.soak import Soak

CASES = int(os.environ.get("TENUIS_CASES", "1500"))
# These need vectors that the machine may lack.
NEEDS = {
    "x86-64-v4": {"UnionInLanes", "RowsInLanes"},
    "x86-64-v3": {"Union", "Sifting", "SlotsByNetwork"},
}


def test_every_threshold_is_moved():
    assert programs.SMALL_THRESHOLDS.keys() == probe.thresholds().keys()


def test_random_programs_are_right_on_every_path(no_kernel_cache):
    soak = Soak(programs.SMALL, time_limit=300)
    soak.run(range(CASES), jobs=2)
    assert not soak.wrong, "\n\n".join(f"seed {seed}: {text}" for seed, text in soak.wrong.items())
    assert not soak.slow
    assert soak.compared > 0.8 * CASES
    excused = set().union(*(paths for cpu, paths in NEEDS.items() if cpu not in programs.cpus()))
    assert {path for path, count in soak.paths.items() if count == 0} <= excused


def test_gradients_of_random_programs_are_their_slopes():
    soak, count = Soak(programs.SMALL, time_limit=300, only="gradients"), CASES // 10
    soak.run(range(count), jobs=2)
    assert not soak.wrong, "\n\n".join(f"seed {seed}: {text}" for seed, text in soak.wrong.items())
    assert not soak.slow
    assert soak.compared > 0.8 * count
