"""`tenuis compile --emit=shared`, called through the C interface."""

import ctypes
import re
import subprocess

import numpy as np
import pytest
from conftest import BUILD, ROOT

F64, F32, I64, I32 = 1, 2, 5, 6
CSR = "(i,j) -> (i : dense, j : compressed)"
A = np.array([[1.0, 0, 2], [0, 3, 0]])


class Library:
    """One compiled kernel, and the runtime that it links to."""

    def __init__(self, cli, *arguments):
        cli("compile", *arguments, "--emit=shared", "-o", "libkernel.so")
        self.cli, self.c = cli, ctypes.CDLL(cli.folder / "libkernel.so")
        self.c.tenuis_last_error.restype = ctypes.c_char_p

    def call(self, function, *arguments):
        if self.c[function](*arguments):
            raise ValueError(self.c.tenuis_last_error().decode())

    def make(self, function, *arguments):
        handle = ctypes.c_void_p()
        self.call(function, *arguments, ctypes.byref(handle))
        return handle

    def read(self, file, layout, dtype=F64):
        return self.make("tenuis_read", bytes(self.cli.folder / file), dtype, layout.encode())

    def tensor(self, array, layout="dense", dtype=F64):
        self.cli.save("operand", array)
        return self.read("operand.tns", layout, dtype)

    def view(self, array):
        strides = (np.array(array.strides) // array.itemsize).ctypes
        shape = array.ctypes.shape
        return self.make("tenuis_view_dense_f64", array.ndim, shape, strides, array.ctypes)

    def dense(self, handle):
        self.call("tenuis_write", bytes(self.cli.folder / "result.tns"), handle)
        return self.cli.load_dense("result.tns")


def check_header(cli, header):
    (cli.folder / "user.c").write_text(f'#include <complex.h>\n#include "{header}"\n')
    for compiler in (["gcc", "-std=c11"], ["g++", "-std=c++14", "-xc++"]):
        flags = ["-Wall", "-Werror", "-fsyntax-only", f"-I{ROOT / 'include'}"]
        subprocess.run([*compiler, *flags, "user.c"], cwd=cli.folder, check=True)


@pytest.mark.parametrize("result", ["dense", "csr", "csc", "coo", "bsr(2,2)"])
def test_result_formats(cli, result):
    library = Library(cli, "C[i,j] = A[i,k] * abs(A[j,k])", "-f", "A=csr", "-f", f"C={result}")
    product = library.make("kernel", library.tensor(-A, "csr"))
    layout = ctypes.c_char_p()
    library.call("tenuis_format", product, ctypes.byref(layout))
    assert layout.value.decode().startswith(result)
    np.testing.assert_array_equal(library.dense(product), -A @ A.T)


@pytest.mark.parametrize("layout", ["dense", "csr"])
def test_an_update_keeps_the_other_elements(cli, layout):
    library = Library(cli, "A[i,i+1] -= d[i]", "-f", f"A={layout}")
    result = library.make("kernel", library.tensor(A, layout), library.tensor(np.ones(2)))
    np.testing.assert_array_equal(library.dense(result), A - np.eye(2, 3, 1))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("B[i,j] = keep(i < j, A[i,j])", np.triu(A, 1)),
        ("B[i,j] = top(j: A[i,j], 1)", [[0, 0, 2], [0, 3, 0]]),
        ("a[i] = argmin(j: A[i,j])", A.argmin(axis=1)),
        ("s[i,j] = A[i,j] + keep(j > 0, s[i,j-1])", A.cumsum(axis=1)),
    ],
)
def test_selections_and_recurrences(cli, text, expected):
    library = Library(cli, text, "-f", "A=csr")
    result = library.make("kernel", library.tensor(A, "csr"))
    np.testing.assert_array_equal(library.dense(result), expected)


@pytest.mark.parametrize(("options", "dtype"), [([], I64), (["--dtype", "p=int32"], I32)])
def test_subscripts_are_tested_on_each_call(cli, options, dtype):
    library = Library(cli, "B[i,j] = A[p[i], j]", "-f", "A=csr", "-f", "B=dense", *options)
    matrix, out = library.tensor(A, "csr"), np.ones((3, 3))

    def gather(*rows):
        subscripts = library.tensor(np.array(rows), dtype=dtype)
        library.call("kernel_into", matrix, subscripts, library.view(out))

    gather(1, 0, 1)
    with pytest.raises(ValueError, match=r"'p' holds 2 at \[1\], which is out of range"):
        gather(0, 2, 0)
    np.testing.assert_array_equal(out, A[[1, 0, 1]])


def test_gradients(cli):
    text = "x[i] = b[i+1] + sum(j: keep(j < i, L[i,j]) * x[j]); s = x[i] * x[i]"
    library = Library(cli, text, "-f", "L=csr", "--vjp", "b,L")
    L, b = np.array([[0, 0, 7], [2, 0, 0], [0, 3, 0.0]]), np.array([9, 1, 1, 1.0])
    results = ctypes.c_void_p(), ctypes.c_void_p()
    operands = library.view(b), library.tensor(L, "csr"), library.view(half := np.array(0.5))
    library.call("kernel", *operands, *map(ctypes.byref, results))
    system = np.eye(3) - np.tril(L)
    x = np.linalg.solve(system, b[1:])
    weights = np.linalg.solve(system.T, 2 * half * x)
    np.testing.assert_allclose(library.dense(results[0]), [0, *weights])
    np.testing.assert_allclose(library.dense(results[1]), np.outer(weights, x) * (np.tril(L) != 0))


def test_sizes_far_beyond_those_that_the_plan_assumed(cli):
    formats = [word for name in "ABCD" for word in ("-f", f"{name}=csr")]
    library = Library(cli, "D[i,j] = A[i,j] + B[i,j] + C[i,j]", *formats)
    (cli.folder / "wide.tns").write_text("2 2\n1 2000000000\n1 5 1\n1 1999999999 2\n")
    total = library.make("kernel", *[library.read("wide.tns", "csr")] * 3)
    library.call("tenuis_write", bytes(cli.folder / "total.tns"), total)
    _, points, values = cli.load("total.tns")
    assert (points.tolist(), values.tolist()) == ([[0, 4], [0, 1999999998]], [3, 6])


@pytest.mark.parametrize("layout", ["dense", "(i,j) -> (j : dense, i : dense)"])
def test_any_strides_in_and_out(cli, layout):
    library = Library(cli, "C[i,k] = A[i,j] * B[j,k]", "-f", "A=csr", "-f", f"B={layout}")
    block = np.arange(12.0).reshape(3, 4)
    for factor in (block, np.asfortranarray(block), block[::-1]):
        for out in (np.ones((2, 4)), np.ones((4, 2)).T):
            matrix = library.tensor(A, "csr")
            library.call("kernel_into", matrix, library.view(factor), library.view(out))
            np.testing.assert_array_equal(out, A @ factor)


def test_wrong_operands_are_named(cli):
    library = Library(cli, "y[i] = A[i,j] * x[j]", "-f", "A=csr", "--size", "j=3")
    tensor = library.tensor
    matrix, vector, filled = tensor(A, "csr"), tensor(np.ones(3)), tensor(A, "csr")
    library.call("tenuis_set_fill_f64", filled, ctypes.byref(ctypes.c_double(2)))
    cases = {
        "'A' is csc, but the kernel was compiled for csr": (tensor(A, "csc"), vector),
        "'A' is dense": (tensor(A), vector),
        "'x' is csf": (matrix, tensor(np.ones(3), "csf")),
        "'A' has posWidth = 64": (tensor(A, f"{CSR}, posWidth = 64"), vector),
        "'A' has crdWidth = 16": (tensor(A, f"{CSR}, crdWidth = 16"), vector),
        "'x' holds float32": (matrix, tensor(np.ones(3), dtype=F32)),
        "'x' has rank 2": (matrix, tensor(A)),
        "'A' has the fill 2": (filled, vector),
        "size 4 in 'x'": (matrix, tensor(np.ones(4))),
        "size 2 in 'A' but 3": (tensor(A.T, "csr"), tensor(np.ones(2))),
        "x.* null": (matrix, None),
    }
    for message, operands in cases.items():
        with pytest.raises(ValueError, match=message):
            library.make("kernel", *operands)
    with pytest.raises(ValueError, match="the output has shape"):
        library.call("kernel_into", matrix, vector, vector)
    np.testing.assert_array_equal(library.dense(library.make("kernel", matrix, vector)), [3, 3])


def test_several_results_from_c(cli):
    text = "B[i,j] = 2 * A[i,j]; y[i] = B[i,j] * x[j]; s = y[i]; return y, B, s"
    cli(
        "compile",
        text,
        "-f",
        "A=csr",
        "-f",
        "B=csc",
        "--emit=object",
        "--name=step",
        "-o",
        "step.o",
    )
    runtime = [f"-L{BUILD / 'lib'}", f"-Wl,-rpath,{BUILD / 'lib'}", "-ltenuis_runtime"]
    sources = [ROOT / "tests/c/several_results.c", "step.o", "-I.", f"-I{ROOT / 'include'}"]
    link = [
        "gcc",
        "-std=c11",
        "-Wall",
        "-Werror",
        *sources,
        *runtime,
        "-Wl,--allow-shlib-undefined",
    ]
    subprocess.run(link, cwd=cli.folder, check=True)
    subprocess.run([cli.folder / "a.out"], check=True)


def test_a_fill_is_compiled_in(cli):
    library = Library(cli, "e[j] = min(i: d[i] + W[i,j])", "-f", "W=csr", "--fill", "W=inf")
    weights = library.tensor(A, "csr")
    library.call("tenuis_set_fill_f64", weights, ctypes.byref(ctypes.c_double(np.inf)))
    result = library.make("kernel", library.tensor(np.array([10.0, 20])), weights)
    np.testing.assert_array_equal(library.dense(result), [11, 23, 12])


@pytest.mark.parametrize(
    ("options", "size", "message"),
    [
        (["-f", "B=dcsr"], 2**31, "'A' has a dimension of size 2147483648"),
        (["-f", "B=dcsr, crdWidth = 16"], 2**17, "16 bits"),
        (["-f", "B=dcsr, crdWidth = 64"], 2**32, None),
    ],
)
def test_large_coordinates_never_wrap(cli, options, size, message):
    library = Library(cli, "B[i,j] = A[i,j] + E[i,j]", "-f", "A=dcsr", "-f", "E=dcsr", *options)
    (cli.folder / "A.tns").write_text(f"2 1\n{size} {size}\n{size} 1 5\n")
    (cli.folder / "E.tns").write_text(f"2 1\n{size} {size}\n1 {size} 5\n")
    matrices = [library.read(file, "dcsr, crdWidth = 32") for file in ("A.tns", "E.tns")]
    if message:
        with pytest.raises(ValueError, match=message):
            library.make("kernel", *matrices)
        return
    library.call("tenuis_write", bytes(cli.folder / "B.tns"), library.make("kernel", *matrices))
    assert cli.load("B.tns")[1].tolist() == [[0, size - 1], [size - 1, 0]]


def test_it_needs_only_the_runtime_and_exports_only_its_name(cli):
    cli("compile", "y[i] = exp(x[i])", "--emit=shared", "-o", "k.so")
    listing = subprocess.check_output(["ldd", cli.folder / "k.so"], text=True)
    assert str(BUILD.resolve() / "lib" / "libtenuis_runtime.so") in listing
    assert "LLVM" not in listing
    assert "MLIR" not in listing
    symbols = subprocess.check_output(["nm", "-Dj", "--defined-only", cli.folder / "k.so"])
    assert symbols.split() == [b"kernel", b"kernel_into"]


def test_the_header_survives_any_names_and_comments(cli):
    expression = "out[i] = int[i] * I[i] * result[i] # */ é /* ??/\n# \\\n# *\\"
    cli("compile", expression, "--emit=object", "--name", "odd", "-o", "odd.o")
    assert "out[i] = int[i] * I[i]" in (cli.folder / "odd.h").read_text()
    check_header(cli, "odd.h")


@pytest.mark.parametrize("name", ["", "2x", "a-b", "int", "class", "free", "exp", "tenuis_read"])
def test_bad_names_leave_no_file(cli, name):
    done = cli.attempt("compile", "y[i] = x[i]", "--emit=object", "--name", name, "-o", "k.o")
    assert done.returncode == 1
    assert f"--name '{name}'" in done.stderr
    assert not list(cli.folder.iterdir())


def test_missing_output_or_linker(cli):
    assert cli.attempt("compile", "y[i] = x[i]", "--emit=object").returncode == 2
    for compiler in ("no-such-compiler", "false"):
        done = cli.attempt("compile", "y[i] = x[i]", "--emit=shared", "-o", "k.so", CC=compiler)
        assert done.returncode == 1
        assert compiler in done.stderr
        assert not list(cli.folder.iterdir())


def test_code_for_arm_has_lanes_and_is_never_run_or_linked_here(cli):
    arguments = "compile", "C[i,k] = A[i,j] * B[j,k]", "-f", "A=csr", "--cpu", "neoverse-n1"
    assert re.search(r"fmla\s+v\d+\.2d", cli(*arguments, "--emit=asm"))
    cli(*arguments, "--emit=object", "-o", "k.o")
    assert b"AArch64" in subprocess.check_output(["readelf", "-h", cli.folder / "k.o"])
    assert "use --emit=object" in cli.attempt(*arguments, "--emit=shared", "-o", "k.so").stderr
    done = cli.attempt("eval", "y = 2 * x", "x=1", TENUIS_CPU="neoverse-n1")
    assert "is for aarch64 and cannot run on this machine" in done.stderr


def test_an_mlir_program(cli):
    (cli.folder / "program.mlir").write_text("""
        #CSR = #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed)}>
        func.func private @make(%value: f64) -> tensor<2x2xf64, #CSR> {
          %zero = arith.constant 0.0 : f64
          %dense = tensor.from_elements %value, %zero, %zero, %value : tensor<2x2xf64>
          %sparse = sparse_tensor.convert %dense : tensor<2x2xf64> to tensor<2x2xf64, #CSR>
          return %sparse : tensor<2x2xf64, #CSR>
        }
        func.func @entries(%matrix: tensor<2x2xf64, #CSR>) -> index {
          %count = sparse_tensor.number_of_entries %matrix : tensor<2x2xf64, #CSR>
          return %count : index
        }
        func.func @count(%value: f64) -> index {
          %matrix = call @make(%value) : (f64) -> tensor<2x2xf64, #CSR>
          %count = call @entries(%matrix) : (tensor<2x2xf64, #CSR>) -> index
          bufferization.dealloc_tensor %matrix : tensor<2x2xf64, #CSR>
          return %count : index
        }
    """)
    library = Library(cli, "program.mlir").c
    assert [library.count(ctypes.c_double(value)) for value in (0, 7)] == [0, 2]
    assert hasattr(library, "entries")
    assert not hasattr(library, "make")
    header = (cli.folder / "libkernel.h").read_text()
    assert "int64_t count(double);" in header
    assert "entries(" not in header
    check_header(cli, "libkernel.h")
