"""A write that is cut short leaves the old file, and nothing else. Users' text stays text."""

import os
import resource
import signal
import subprocess
import time

import numpy as np
import pytest
from conftest import BUILD, ROOT, tool_environment

import tenuis as tn


def start_writing(file, size, **options):
    file.write_text("old")
    command = [BUILD / "bin" / "tenuis", "eval", "B[i,j] = A[i,j]", "A=random", "-o", file]
    command += ["--size", f"i={size}", "--size", "j=1000", "--threads", "1"]
    return subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, env=tool_environment(), **options
    )


@pytest.mark.parametrize("name", ["B.mtx", "B.tns.gz", "B.npy", "B.npz", "B.bsp.h5"])
def test_a_full_disk(tmp_path, name):
    def fill_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

    writer = start_writing(tmp_path / name, 100, preexec_fn=fill_disk)
    assert f"cannot write {tmp_path / name}" in writer.communicate()[1]
    assert writer.returncode == 1
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {name: "old"}


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt(tmp_path, number):
    def listen():
        signal.signal(number, signal.SIG_DFL)

    writer = start_writing(tmp_path / "B.mtx.gz", 10_000, preexec_fn=listen)
    while len(os.listdir(tmp_path)) == 1 and writer.poll() is None:
        time.sleep(0.005)
    writer.send_signal(number)
    writer.communicate()
    assert writer.returncode == -number
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"B.mtx.gz": "old"}


def test_objects_headers_and_pictures_are_written_through_links(cli, tmp_path):
    for name in ("k.o", "a.png"):
        (tmp_path / name).symlink_to(f"new-{name}")
    (tmp_path / "k.h").write_text("old")
    (tmp_path / "same.h").hardlink_to(tmp_path / "k.h")
    cli("compile", "y[i] = x[i]", "--emit=object", "-o", "k.o")
    cli("info", ROOT / "examples" / "laplacian.mtx", "--plot", "a.png")
    assert (tmp_path / "new-k.o").read_bytes().startswith(b"\x7fELF")
    assert (tmp_path / "new-a.png").read_bytes().startswith(b"\x89PNG")
    assert "#include" in (tmp_path / "same.h").read_text()


@pytest.mark.parametrize("name", ["kernel", "malloc", "tenuis_try_abort", "main", "self", "_"])
def test_an_operand_may_be_named_like_anything_in_the_code(name):
    x = np.arange(3.0)
    np.testing.assert_array_equal(tn.evaluate(f"y[i] = 2 * {name}[i]", **{name: x}), 2 * x)


def test_a_path_is_never_a_command(cli, tmp_path):
    folder = tmp_path / "a b;$(touch ran)`touch ran`'\"%s"
    folder.mkdir()
    cli("compile", "y[i] = x[i]", "--emit=shared", "-o", folder / "-k.so", TMPDIR=str(folder))
    cli("eval", "y[i] = x[i]", "x=ones", "--size", "i=2", "-o", folder / "y.mtx.gz")
    assert cli("eval", "s = y[i]", f"y={folder}/y.mtx.gz") == "2\n"
    left = {file.name for file in tmp_path.rglob("*")}
    assert left == {folder.name, "-k.so", "-k.h", "y.mtx.gz"}
