"""The kernel cache on disk. A miss replaces the file, so its inode tells hits from misses."""

import re
import stat
import subprocess
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import probe
import pytest
import scipy.sparse as sp
from conftest import BUILD

import tenuis as tn


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "100% cache"


@pytest.fixture
def double(cli, folder):
    def run(number=21, factor=2, **environment):
        command = ["eval", f"s = {factor} * a", f"a={number}"]
        assert cli(*command, TENUIS_CACHE_DIR=str(folder), **environment) == f"{factor * number}\n"
        return {file: file.stat().st_ino for file in folder.glob("llvmcache-*")}

    return run


def test_a_second_run_hits_a_private_file(double, folder):
    files = double()
    assert double(number=5) == files
    assert [stat.S_IMODE(each.stat().st_mode) for each in (folder, *files)] == [0o700, 0o600]


def test_the_expression_and_the_cpu_are_in_the_key(double):
    counts = [len(double()), len(double(factor=3)), len(double(TENUIS_CPU="x86-64"))]
    assert counts == [1, 2, 3]


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[:-9], lambda data: data[:-300] + b"?" + data[-299:]],
)
def test_a_damaged_file_is_replaced(double, damage):
    (file,) = double()
    whole = file.read_bytes()
    file.write_bytes(damage(whole))
    double()
    assert file.read_bytes() == whole


def test_another_kernels_file_is_not_trusted(double):
    (first,) = double()
    (second,) = set(double(factor=3)) - {first}
    first.write_bytes(second.read_bytes())
    double()
    assert first.read_bytes() != second.read_bytes()


def test_a_file_that_others_may_write_is_not_trusted(double):
    (file,) = double()
    file.chmod(0o666)
    double()
    assert stat.S_IMODE(file.stat().st_mode) == 0o600


def test_a_folder_that_cannot_be_made_is_no_error(double, folder):
    folder.write_text("a file")
    assert double() == {}


def test_processes_may_compile_one_kernel_at_once(cli, double, folder):
    def run(number):
        return cli("eval", "s = 2 * a", f"a={number}", TENUIS_CACHE_DIR=str(folder))

    with ThreadPoolExecutor(6) as pool:
        assert list(map(int, pool.map(run, range(6)))) == [0, 2, 4, 6, 8, 10]
    assert len(double()) == 1


def test_the_number_of_files_is_bounded(double, folder):
    folder.mkdir()
    for number in range(2100):
        (folder / f"llvmcache-{number}").write_text("old")
    assert len(double()) == 2048


def test_another_build_of_the_runtime_is_in_the_key(double, tmp_path):
    runtime = BUILD / "lib" / "libtenuis_runtime.so"
    notes = subprocess.check_output(["readelf", "-n", runtime], text=True)
    build_id = bytes.fromhex(re.search(r"Build ID: (\w+)", notes)[1])
    (tmp_path / runtime.name).write_bytes(runtime.read_bytes().replace(build_id, build_id[::-1]))
    assert [len(double()), len(double(LD_LIBRARY_PATH=str(tmp_path)))] == [1, 2]


def test_a_recent_call_is_not_mistaken_for_one_with_a_long_row():
    n, rng = 100_000, np.random.default_rng(0)
    even = sp.csr_array((np.ones(n), rng.permutation(n), np.arange(n + 1)), (n, n))
    skewed = sp.csr_array((np.ones(n), np.arange(n), np.minimum(np.arange(n + 1), 1) * n), (n, n))
    kernel = tn.compile("y[i] = A[i,j] * x[j]")
    plans = [kernel.explain(A=A, x=np.ones(n)) for A in (even, skewed, even)]
    assert ["within rows" in plan for plan in plans] == [False, True, False]


def test_the_thresholds_are_in_the_keys(folder, monkeypatch):
    monkeypatch.setenv("TENUIS_CACHE_DIR", str(folder))
    kernel = tn.compile("z[i] = A[i,j] * x[j]")
    operands = {"A": sp.eye_array(4, format="csr"), "x": np.ones(4)}
    assert "prefetching" not in kernel.explain(**operands)
    with probe.overridden(prefetchedElements=0):
        assert "prefetching" in kernel.explain(**operands)
