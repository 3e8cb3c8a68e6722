import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[1]
BUILD = Path(os.environ.get("TENUIS_BUILD_DIR", ROOT / "build"))

# A run starts with no kernels, and its workers share those that they compile.
if "PYTEST_XDIST_WORKER" not in os.environ:
    KERNELS = tempfile.TemporaryDirectory(prefix="tenuis-kernels-")
    os.environ["TENUIS_CACHE_DIR"] = KERNELS.name
os.environ["TENUIS_VERIFY"] = "1"

IS_SANITIZED = "libclang_rt" in os.environ.get("LD_PRELOAD", "")


def unsanitized(reason):
    return pytest.mark.skipif(IS_SANITIZED, reason=reason)


def tool_environment():
    """Our programs must leak nothing. They load the sanitizer, unless only the runtime has it."""
    is_runtime_alone = "libtenuis_runtime" in os.environ.get("LD_PRELOAD", "")
    dropped = {"LSAN_OPTIONS"} if is_runtime_alone else {"LSAN_OPTIONS", "LD_PRELOAD"}
    return {k: v for k, v in os.environ.items() if k not in dropped}


class Cli:
    """The `tenuis` command, run in a scratch folder."""

    def __init__(self, folder):
        self.folder = folder

    def attempt(self, *arguments, **environment):
        return subprocess.run(
            [BUILD / "bin" / "tenuis", *map(str, arguments)],
            cwd=self.folder,
            capture_output=True,
            text=True,
            env=tool_environment() | environment,
            check=False,
        )

    def __call__(self, *arguments, **environment):
        done = self.attempt(*arguments, **environment)
        assert done.returncode == 0, f"tenuis {arguments}: {done.returncode}\n{done.stderr}"
        return done.stdout

    def save(self, name, array):
        """Writes the nonzeros as extended FROSTT, and returns NAME=FILE."""
        points = np.argwhere(array)
        lines = [f"{array.ndim} {len(points)}", " ".join(map(str, array.shape))]
        lines += [" ".join(map(str, [*(point + 1), array[tuple(point)]])) for point in points]
        (self.folder / f"{name}.tns").write_text("\n".join(lines) + "\n")
        return f"{name}={name}.tns"

    def load(self, file):
        """Reads extended FROSTT as (shape, coordinates, values)."""
        lines = (self.folder / file).read_text().splitlines()
        _, shape, *entries = (line.split() for line in lines if not line.startswith("#"))
        table = np.array(entries, float).reshape(-1, len(shape) + 1)
        return tuple(map(int, shape)), table[:, :-1].astype(np.int64) - 1, table[:, -1]

    def load_dense(self, file):
        shape, points, values = self.load(file)
        assert len(np.unique(points, axis=0)) == len(points), "the result has duplicates"
        dense = np.zeros(shape)
        dense[tuple(points.T)] = values
        return dense


@pytest.fixture
def cli(tmp_path):
    return Cli(tmp_path)


@pytest.fixture
def no_kernel_cache(monkeypatch):
    """For a test that needs the compiler to run, whatever other tests have compiled."""
    monkeypatch.setenv("TENUIS_CACHE_DIR", "")
