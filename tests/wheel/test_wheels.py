"""The wheels that `make wheel` leaves in dist/. `make test-wheel` runs this."""

import shutil
import sys
import zipfile

import pytest
from conftest import ROOT
from environments import Environment, examples, run

import tenuis as tn

DIST = ROOT / "dist"
# auditwheel adds the first, since nothing in the wheel needs a symbol of 2.28.
PLATFORM = "manylinux_2_27_x86_64.manylinux_2_28_x86_64"
FOR_3_11 = DIST / f"tenuis-{tn.__version__}-cp311-cp311-{PLATFORM}.whl"
STABLE = DIST / f"tenuis-{tn.__version__}-cp312-abi3-{PLATFORM}.whl"
OLDEST = "numpy==2.0.0", "scipy==1.15.0"
OLD_GLIBC = ROOT / ".venv/manylinux/x86_64-conda-linux-gnu/sysroot/lib64"
# These meet what a wheel has of its own: HDF5, the C++ library, and the conversions of float16.
TESTS = [ROOT / f"tests/python/test_{name}.py" for name in ("fixtures", "interrupts")]

each_wheel = pytest.mark.parametrize("wheel", [FOR_3_11, STABLE], ids=["3.11", "stable"])


@each_wheel
def test_size_and_licences(wheel):
    assert wheel.stat().st_size < 40e6
    licences = zipfile.Path(wheel, f"tenuis-{tn.__version__}.dist-info/licenses/")
    for name in "LICENSE", "NOTICES.txt":
        assert (licences / name).read_bytes() == (ROOT / name).read_bytes()
    bundled = (licences / "BUNDLED-NOTICES.txt").read_text(encoding="utf-8")
    packages = "hdf5", "libgomp", "liblzf", "libstdcxx", "libzip", "openssl"
    assert [package for package in packages if f"=\n{package}" not in bundled] == []


@each_wheel
def test_auditwheel_agrees_with_the_platform(wheel):
    verdict = " ".join(run(sys.executable, "-m", "auditwheel", "show", wheel).split())
    oldest = PLATFORM.partition(".")[0]
    assert f'consistent with the following platform tag: "{oldest}"' in verdict


def test_abi3audit_agrees_with_the_stable_abi():
    run(sys.executable, "-m", "abi3audit", "--strict", STABLE)


@pytest.fixture(
    scope="module",
    params=[
        ("python=3.11", FOR_3_11, "scipy"),
        ("python=3.11", FOR_3_11, *OLDEST),
        ("python=3.12", STABLE, "scipy"),
        ("python=3.12", STABLE, *OLDEST),
        ("python", STABLE, "scipy"),
    ],
    ids=["3.11", "3.11-oldest", "3.12", "3.12-oldest", "newest"],
)
def environment(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    yield Environment(folder, *request.param, "pytest")
    shutil.rmtree(folder)


def test_the_readme(environment):
    environment.check_readme()


def test_files_and_interrupts(environment):
    environment.run(environment.python, "-m", "pytest", "-p", "no:cacheprovider", *TESTS)


def test_on_the_oldest_glibc(environment):
    # NumPy needs a C++ library, and this machine's needs a newer glibc.
    environment.micromamba("install", "libstdcxx")
    libraries = f"{OLD_GLIBC}:{environment.prefix / 'lib'}"
    python = OLD_GLIBC / "ld-linux-x86-64.so.2", "--library-path", libraries, environment.python
    version = environment.run(*python, "-c", "import os; print(os.confstr('CS_GNU_LIBC_VERSION'))")
    assert version == "glibc 2.28\n"
    for text in examples("python"):
        environment.run(*python, "-c", text)
    environment.run(*python, "-m", "pytest", "-p", "no:cacheprovider", TESTS[0])


def test_the_readme_with_pytorch(tmp_path):
    environment = Environment(tmp_path, "python=3.12 pytorch=2.13.*=cpu_generic*", STABLE)
    for text in examples("pytorch"):
        environment.run(environment.python, "-c", text)
