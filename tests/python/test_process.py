"""No environment variable, limit or thread that outlives the program ends the process."""

import os
import resource
import shutil
import subprocess
import sys

import pytest
from conftest import BUILD, tool_environment, unsanitized

SUM = ["eval", "s = sum(i,j: A[i,j])", "A=ones", "--size", "i=1000", "--size", "j=1000"]
limited = unsanitized("a sanitizer cannot live within a limit on its address space")


def run_within_2_gib(command, **environment):
    return subprocess.run(
        command,
        capture_output=True,
        text=True,
        env=tool_environment() | environment,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30)),
        timeout=120,
        check=False,
    )


@limited
@pytest.mark.parametrize(
    "setting",
    [
        *(f"OMP_NUM_THREADS={count}" for count in ["", "abc", "0", "-1", "2,", "9" * 30, "100000"]),
        *(f"OMP_STACKSIZE={size}" for size in ["", "abc", "16K", " 1000 g ", "9" * 30]),
        "GOMP_STACKSIZE=1000000000",
        "OMP_THREAD_LIMIT=0",
        "OMP_PLACES={100000}",
        "GOMP_CPU_AFFINITY=1000",
        "KMP_AFFINITY=explicit",
        "KMP_STACKSIZE=1000G",
    ],
)
def test_a_bad_setting_of_openmp_changes_no_answer(setting):
    environment = {"OMP_NUM_THREADS": "2"} | dict([setting.split("=")])
    done = run_within_2_gib([BUILD / "bin" / "tenuis", *SUM], **environment)
    assert (done.returncode, float(done.stdout or "nan")) == (0, 10**6), done.stderr


@limited
def test_threads_that_cannot_start_leave_their_work_to_the_others():
    script = """
import resource, numpy as np, tenuis as tn
A, x = np.ones((4000, 2000), np.int8), np.ones(2000, np.int32)
tn.set_num_threads(1)
tn.evaluate("y[i] = A[i,j] * x[j]", A=A, x=x)
held = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
tn.set_num_threads(64)
for room in (4 << 20, 60 << 20):
    resource.setrlimit(resource.RLIMIT_AS, (held + room, -1))
    print(set(tn.evaluate("y[i] = A[i,j] * x[j]", A=A, x=x).tolist()))
"""
    output = subprocess.check_output([sys.executable, "-c", script], text=True, timeout=120)
    assert output == "{2000}\n" * 2


DAEMONS = """
import itertools, threading, time, numpy as np, scipy.sparse as sp, tenuis as tn
A, S = tn.random((300, 300), density=0.05, seed=1), sp.eye_array(9, format="csr")
works = [
    lambda number: A @ A,
    lambda number: tn.evaluate("y[i] = S[i,j]", S=S),
    lambda number: tn.evaluate(f"C[i,j] = {number} * A[i,k] * A[k,j]", A=A),
]
started = threading.Barrier(len(works) + 1)
def repeat(work):
    work(0)
    started.wait()
    for number in itertools.count():
        work(number)
for work in works:
    threading.Thread(target=repeat, args=[work], daemon=True).start()
started.wait()

# This gives the threads time to want the GIL back.
class Lingering:
    def __del__(self, sleep=time.sleep):
        sleep(0.1)
lingering = Lingering()
"""


def test_daemon_threads_may_compute_and_compile_while_python_exits(no_kernel_cache):
    done = subprocess.run(
        [sys.executable, "-c", DAEMONS], capture_output=True, text=True, timeout=120, check=False
    )
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize(
    ("caches", "home", "expected"),
    [
        ("", "{}/home", ["home/.cache/tenuis"]),
        ("relative", "{}/home", ["home/.cache/tenuis"]),
        ("{}/caches", "{}/home", ["caches/tenuis"]),
        ("", "relative", []),
        ("", "", []),
    ],
)
def test_the_cache_never_lands_in_the_working_directory(cli, monkeypatch, caches, home, expected):
    monkeypatch.delenv("TENUIS_CACHE_DIR")
    folders = {"XDG_CACHE_HOME": caches.format(cli.folder), "HOME": home.format(cli.folder)}
    assert cli("eval", "s = 2 * a", "a=21", **folders) == "42\n"
    assert [os.path.relpath(path, cli.folder) for path in cli.folder.rglob("tenuis")] == expected


LINK = ["compile", "y[i] = x[i]", "--emit=shared", "-o", "k.so"]


def test_the_c_compiler_may_have_arguments_or_spaces(cli):
    cli(*LINK, CC=" cc -O1 '-Wl,-soname,my $(name);'")
    assert b"my $(name);\0" in (cli.folder / "k.so").read_bytes()
    (cli.folder / "my cc").symlink_to(shutil.which("cc"))
    (cli.folder / "k.so").unlink()
    cli(*LINK, CC=str(cli.folder / "my cc"), TMPDIR="")
    assert (cli.folder / "k.so").read_bytes().startswith(b"\x7fELF")


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("CC", "no-such-compiler -O1"),
        ("CC", "/no/such/compiler"),
        ("CC", "cc --no-such-flag"),
        ("TMPDIR", "/no/such/folder"),
        ("TENUIS_CPU", "abc"),
    ],
)
def test_an_error_names_the_variable_at_fault(cli, variable, value):
    done = cli.attempt(*LINK, **{variable: value})
    assert (done.returncode, variable in done.stderr) == (1, True), done.stderr
    assert list(cli.folder.iterdir()) == []
