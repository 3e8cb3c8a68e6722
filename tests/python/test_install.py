"""An installed tree that has been moved serves the tools, the examples and pkg-config."""

import os
import re
import shutil
import subprocess

import numpy as np
import pytest
import scipy.io
from conftest import BUILD, ROOT, unsanitized

pytestmark = unsanitized("users' programs are linked without the sanitizer")

MATRIX = ROOT / "examples" / "laplacian.mtx"


def run(*command, **environment):
    done = subprocess.run(
        command, capture_output=True, text=True, env=os.environ | environment, check=False
    )
    assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"
    return done.stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    run("cmake", "--install", BUILD, "--prefix", folder / "first")
    yield (folder / "first").rename(folder / "moved")
    shutil.rmtree(folder)


def build(project, prefix, folder):
    compilers = {"CC": "gcc", "CXX": "g++", "CFLAGS": "-Werror", "CXXFLAGS": "-Wall -Werror"}
    run("cmake", "-GNinja", "-S", project, "-B", folder, f"-DTenuis_ROOT={prefix}", **compilers)
    run("cmake", "--build", folder)


def libraries_of(program):
    listing = run("ldd", program)
    for unwanted in ("LLVM", "MLIR", "not found", str(BUILD.resolve())):
        assert unwanted not in listing
    return listing


def test_nothing_refers_to_the_build_or_the_first_prefix(prefix):
    files = [file for file in prefix.rglob("*") if file.is_file() and file.suffix != ".a"]
    assert {"tenuis", "tenuis-opt", "libtenuis.so", "eigen.h"} <= {file.name for file in files}
    for file in files:
        text = None if file.parent.name == "bin" or file.suffix == ".so" else file.read_text()
        for place in (ROOT, BUILD.resolve(), prefix.parent):
            assert str(place) not in (text or run("readelf", "--dynamic", file)), file


def test_the_notices_name_all_that_is_compiled_in(prefix):
    folder = prefix / "share/doc/tenuis"
    assert "LLVM Exceptions to the Apache 2.0 License" in (folder / "LICENSE").read_text()
    records = run("ninja", "-C", BUILD, "-t", "deps").split("\n\n")
    headers = "".join(x for x in records if x.startswith(("src/", "tools/", "python/")))
    libraries = set(re.findall(r"/(?:include|ext)/(\w+)/", headers))
    of_the_system = {"arpa", "linux", "net", "netinet", "python3", "sanitizer", "tenuis", "tsl"}
    notices = (folder / "NOTICES.txt").read_text().lower()
    assert {"CLI", "robin_map"} <= libraries
    unnamed = {x for x in libraries if x.lower().removeprefix("lib") not in notices}
    assert unnamed <= of_the_system


def test_the_library_hides_the_compiler(prefix):
    symbols = run("nm", "-DC", "--defined-only", prefix / "lib" / "libtenuis.so")
    assert "tenuis::einsum" in symbols
    for hidden in ("llvm", "mlir", "tenuis::evaluator"):
        assert hidden not in symbols.lower()


def test_the_tools_run(prefix, tmp_path):
    tool, square = prefix / "bin" / "tenuis", tmp_path / "C.mtx"
    assert str(prefix) in libraries_of(tool)
    run(tool, "eval", "C[i,j] = A[i,k] * A[k,j]", f"A={MATRIX}", "-o", square)
    matrix = scipy.io.mmread(MATRIX).toarray()
    np.testing.assert_array_equal(scipy.io.mmread(square).toarray(), matrix @ matrix)
    assert "--sparsifier" in run(prefix / "bin" / "tenuis-opt", "--help")


def test_conjugate_gradient(prefix, tmp_path):
    build(ROOT / "examples" / "conjugate_gradient", prefix, tmp_path)
    assert str(prefix) in libraries_of(tmp_path / "conjugate_gradient")
    run(tmp_path / "conjugate_gradient", MATRIX, tmp_path / "x.mtx")
    np.testing.assert_allclose(scipy.io.mmread(MATRIX) @ scipy.io.mmread(tmp_path / "x.mtx"), 1)


def test_ahead_of_time(prefix, tmp_path):
    build(ROOT / "examples" / "ahead_of_time", prefix, tmp_path)
    assert run(tmp_path / "ahead_of_time") == "y = 70 60\n"
    assert "libtenuis.so" not in libraries_of(tmp_path / "ahead_of_time")


def test_several_statements_and_the_static_runtime(prefix, tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.25)
        project(Static LANGUAGES C CXX)
        find_package(Tenuis 0.1 REQUIRED COMPONENTS RuntimeStatic)
        tenuis_add_kernel(spmv "t[i] = A[i,j] * x[j]; u[i] = 2 * t[i]  # @A@
                                y[i] = u[i] + 1"
                          FORMATS "A=(i,j) -> (i : dense, j : compressed)" SIZES j=3 DTYPE f64
                          NO_DISTRIBUTE STATIC_RUNTIME)
        add_executable(program "{ROOT}/examples/ahead_of_time/main.c")
        target_link_libraries(program PRIVATE spmv)
    """)
    build(tmp_path, prefix, tmp_path / "build")
    assert run(tmp_path / "build" / "program") == "y = 141 121\n"
    assert "libtenuis" not in libraries_of(tmp_path / "build" / "program")


@pytest.mark.parametrize(
    ("package", "compiler", "source", "function"),
    [
        ("tenuis", ["g++", "-std=c++20", "-xc++"], "tenuis.h", "tenuis::set_num_threads"),
        ("tenuis-runtime", ["gcc", "-xc"], "runtime.h", "tenuis_set_num_threads"),
    ],
)
def test_pkg_config(prefix, tmp_path, package, compiler, source, function):
    main, program = tmp_path / "main", tmp_path / "program"
    main.write_text(f"#include <tenuis/{source}>\nint main(void) {{ {function}(1); }}\n")
    search = {"PKG_CONFIG_PATH": str(prefix / "lib" / "pkgconfig")}
    flags = run("pkg-config", "--cflags", "--libs", package, **search).split()
    run(*compiler, main, "-o", program, *flags, f"-Wl,-rpath,{prefix / 'lib'}")
    assert str(prefix) in libraries_of(program)
    run(program)
