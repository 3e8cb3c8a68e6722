"""Runs the fuzzers of a sanitizer build, starting from samples that are taken from the tests."""

import argparse
import hashlib
import io
import os
import re
import runpy
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import h5py
import numpy as np
from numpy.typing import ArrayLike

ROOT = Path(__file__).resolve().parent.parent
SEPARATOR = b"\n=====\n"


def found(pattern: str, *globs: str) -> Iterable[bytes]:
    for file in (file for glob in globs for file in ROOT.glob(glob)):
        yield from re.findall(pattern.encode(), file.read_bytes(), re.DOTALL)


def fixtures(extension: str) -> list[Path]:
    return list(ROOT.glob(f"tests/fixtures/*/*.{extension}"))


def texts(extension: str, start: str) -> Iterable[bytes]:
    yield from (file.read_bytes() for file in fixtures(extension))
    for text in found(rf'"({start}[^"]*\\n[^"]*)"', "tests/unit/FilesTest.cpp"):
        yield text.replace(b"\\n", b"\n")


def zip_members(file: Path) -> bytes:
    with zipfile.ZipFile(file) as archive:
        return SEPARATOR.join(x.encode() + b"\n" + archive.read(x) for x in archive.namelist())


def hdf5_members(file: Path) -> bytes:
    with h5py.File(file) as root:
        members = [b"binsparse\n" + bytes(root.attrs["binsparse"])]
        for name, dataset in root.items():
            np.save(array := io.BytesIO(), dataset[:])
            members.append(name.encode() + b"\n" + array.getvalue())
    return SEPARATOR.join(members)


def cell_members() -> Iterable[bytes]:
    def member(name: str, array: ArrayLike) -> bytes:
        np.save(saved := io.BytesIO(), array)
        return name.encode() + b"\n" + saved.getvalue()

    arrays: dict[str, ArrayLike] = {
        "data": [1.0, 2, 3],
        "indices": [1, 0, 1],
        "indptr": [0, 2, 3],
        "shape": [2, 2],
    }
    members = [member(name, array) for name, array in arrays.items()]
    for telling in (b"encoding-type\ncsr_matrix", member("barcodes", [0, 1])):
        yield SEPARATOR.join([*members, telling])


def samples_in(module: str) -> Iterable[bytes]:
    """The texts among the parameters of a module's tests, and its constants."""
    names = runpy.run_path(str(ROOT / "tests/python" / module))
    marks = (mark for x in names.values() if callable(x) for mark in getattr(x, "pytestmark", ()))
    cases = [case for mark in marks for case in mark.args[1]]
    texts = [*names.values(), *(case[0] if isinstance(case, tuple) else case for case in cases)]
    return (text.encode() for text in texts if isinstance(text, str) and "\n" in text)


SOURCES = "tests/python/*.py", "tests/api/*.cpp", "tests/unit/*.cpp"
SAMPLES: dict[str, Callable[[], Iterable[bytes]]] = {
    "notation": lambda: found(r'"(\w+(?:\[[\w,]*\])? \+?= [^"\n]+|[\w.,]+->[\w.]*)"', *SOURCES),
    "encoding": lambda: found(r"#sparse_tensor.encoding<\{(.*?)\}>", "tests/lit/**/*.mlir"),
    "format": lambda: found(r'"(\([^"\n]*->[^"\n]*|(?:d?cs[rcf]|coo|bsr|nm)[^"\n]*)"', *SOURCES),
    "mtx": lambda: texts("mtx", "%%"),
    "tns": lambda: texts("tns", r"\d"),
    "csv": lambda: samples_in("test_tables.py"),
    "rb": lambda: samples_in("test_boeing_files.py"),
    "npy": lambda: (file.read_bytes() for file in fixtures("npy")),
    "npz": lambda: map(zip_members, fixtures("npz")),
    "h5": lambda: map(hdf5_members, fixtures("h5")),
    "h5ad": cell_members,
}


def survives(name: str, build: Path, seconds: int) -> bool:
    folder = build / "fuzz" / name
    corpus, log = folder / "corpus", folder / "log"
    corpus.mkdir(parents=True, exist_ok=True)
    for sample in SAMPLES[name]():
        (corpus / hashlib.sha1(sample).hexdigest()).write_bytes(sample)
    command = [str(build / "bin" / f"fuzz-{name}"), str(corpus), f"-artifact_prefix={folder}/"]
    command += [f"-max_total_time={seconds}", "-timeout=30", "-max_len=4096"]
    # A request for too much memory is to be refused, not to count as a finding.
    command += ["-malloc_limit_mb=100000000", "-rss_limit_mb=4096"]
    options = "allow_user_poisoning=0:allocator_may_return_null=1:max_allocation_size_mb=256"
    # libFuzzer has the C++ library linked ahead of the sanitizer, which still sees its `malloc`.
    options += ":verify_asan_link_order=0"
    with log.open("w") as output, tempfile.TemporaryDirectory() as scratch:
        environment = os.environ | {"ASAN_OPTIONS": options, "TENUIS_VERIFY": "1"}
        status = subprocess.call(command, stderr=output, cwd=scratch, env=environment)
    last_line = log.read_text(errors="replace").splitlines()[-1]
    print(f"{name}: {f'a finding; see {log}' if status else last_line}", flush=True)
    return status == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--only", nargs="+", choices=SAMPLES, default=list(SAMPLES))
    parser.add_argument("--seconds", type=int, default=600, help="for each fuzzer; default: 600")
    parser.add_argument("-j", "--jobs", type=int, default=len(os.sched_getaffinity(0)))
    options = parser.parse_args()
    build = options.build.resolve()
    with ThreadPoolExecutor(options.jobs) as pool:
        outcomes = list(pool.map(lambda name: survives(name, build, options.seconds), options.only))
    return 0 if all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
