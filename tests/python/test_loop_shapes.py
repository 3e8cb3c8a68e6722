"""The vector and threaded forms of loops, on rows long enough to use them, for each kind of CPU."""

import itertools

import numpy as np
import pytest
import scipy.sparse as sp

import tenuis as tn

CPUS = ["x86-64", "x86-64-v3", "x86-64-v4"]


@pytest.fixture(params=CPUS)
def compile_for_cpu(request, monkeypatch):
    monkeypatch.setenv("TENUIS_CPU", request.param)

    def compile(expression, format=None):
        return tn.compile(expression, format)

    try:
        compile("y = 2 * x")(x=1)
    except ValueError as error:
        pytest.skip(str(error))
    compile.cpu = request.param
    tn.set_num_threads(3)
    yield compile
    tn.set_num_threads(0)


def ragged(seed, dtype=np.float64, shape=(150, 150)):
    """Rows of every length, with whole values that are never zero."""
    rng = np.random.default_rng(seed)
    stored = rng.random(shape) < rng.random((shape[0], 1)) ** 3
    # Some rows are the same for every seed, or the same at first.
    common = np.random.default_rng(99).random(shape) < np.linspace(0, 1, shape[0])[:, None]
    stored[::5], stored[1::5, :70] = common[::5], common[1::5, :70]
    return (stored * rng.integers(1, 5, shape)).astype(dtype)


def csr(array, index_type=np.int32, fill=0):
    matrix = sp.csr_array(array)
    matrix.indptr, matrix.indices = (x.astype(index_type) for x in (matrix.indptr, matrix.indices))
    return tn.asarray(matrix, fill=fill)


@pytest.mark.parametrize(
    ("dtype", "index_type"), [(np.float64, np.int32), (np.float32, np.int64), (np.int8, np.int32)]
)
@pytest.mark.parametrize("text", ["A - B", "A + 2 * B - C", "A + B + C + D", "(A + B) * (C + D)"])
def test_unions(compile_for_cpu, text, dtype, index_type):
    arrays = {name: ragged(seed, dtype) for seed, name in enumerate("ABCD") if name in text}
    widths = dict(zip(arrays, itertools.cycle([index_type, np.int32])))
    subscripted = "".join(letter + "[i,j]" * (letter in arrays) for letter in text)
    kernel = compile_for_cpu(f"R[i,j] = {subscripted}", "csr")
    result = kernel(**{name: csr(array, widths[name]) for name, array in arrays.items()})
    np.testing.assert_array_equal(result.to_numpy(), eval(text, {}, arrays))
    stored = eval(text.replace("-", "+"), {}, {name: 1 * (x != 0) for name, x in arrays.items()})
    np.testing.assert_array_equal(result.coords, np.nonzero(stored))


def test_a_union_with_fills_indices_and_outer_factors(compile_for_cpu):
    A, B, d = ragged(1), ragged(2), np.arange(150.0)
    kernel = compile_for_cpu("R[i,j] = minimum(A[i,j] + j, B[i,j] + d[i])")
    operands = {"A": csr(A, fill=np.inf), "B": csr(B, fill=np.inf), "d": d}
    expected = np.minimum(np.where(A, A, np.inf) + d, np.where(B, B, np.inf) + d[:, None])
    np.testing.assert_array_equal(kernel(**operands).to_numpy(), expected)
    assert ("united" in kernel.explain(**operands)) == (compile_for_cpu.cpu == "x86-64-v4")


@pytest.mark.parametrize("index_type", [np.int32, np.int64])
def test_sifted_lookups(compile_for_cpu, index_type):
    A, B, C = (ragged(seed, shape=(300, 300)) for seed in range(3))
    operands = {name: csr(x, index_type) for name, x in zip("ABC", (A, B, C), strict=True)}
    kernel = compile_for_cpu("t[i] = A[i,j] * B[j,k] * C[i,k]")
    np.testing.assert_array_equal(kernel(**operands), (A @ B * C).sum(axis=1))
    assert ("sifted" in kernel.explain(**operands)) == (compile_for_cpu.cpu != "x86-64")


def test_products_sort_rows_of_every_length(compile_for_cpu):
    A, B = ragged(1, shape=(400, 40)), ragged(2, shape=(40, 3000)) * (np.arange(3000) % 61 == 0)
    result = compile_for_cpu("C[i,j] = A[i,k] * B[k,j]", "csr")(A=csr(A), B=csr(B))
    np.testing.assert_array_equal(result.coords, np.nonzero(A @ B))
    np.testing.assert_array_equal(result.to_numpy(), A @ B)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("name", ["exp", "log1p", "tanh", "log"])
def test_functions_in_lanes(compile_for_cpu, name, dtype):
    A, function = ragged(1, dtype) / 3, getattr(np, name)
    kernel = compile_for_cpu(f"R[i,j] = {name}(A[i,j] * x[j])")
    x = np.linspace(1, 2, 150, dtype=dtype)
    for operand in (csr(A), A):
        with np.errstate(divide="ignore"):
            expected = function(A * x)
        result = tn.asarray(kernel(A=operand, x=x)).to_numpy()
        np.testing.assert_allclose(result, expected, rtol=8 * np.finfo(dtype).eps)


@pytest.mark.parametrize(
    ("text", "oracle"),
    [
        ("y[i] = A[i,j] * x[j]", lambda A, x: A @ x),
        ("y[i] = min(j: where(stored(A[i,j]), A[i,j] * x[j], inf))", None),
        ("s = A[i,j] * x[j]", lambda A, x: (A @ x).sum()),
        ("R[i,j] = A[i,j] * x[j]", lambda A, x: A * x),
    ],
)
def test_threads_share_a_long_row(compile_for_cpu, text, oracle):
    rng = np.random.default_rng(1)
    shares = np.array([0, 0.9, 1e-4, 0, 0, 1, 0.3, 0])[:, None]
    A = (rng.random((8, 200_000)) < shares) * rng.integers(1, 5, (8, 200_000)) * 1.0
    x = rng.integers(-99_999, 99_999, 200_000) * 1.0
    expected = oracle(A, x) if oracle else np.where(A, A * x, np.inf).min(axis=1)
    kernel = compile_for_cpu(text)
    np.testing.assert_array_equal(tn.asarray(kernel(A=csr(A), x=x)).to_numpy(), expected)
    assert "within rows" in kernel.explain(A=csr(A), x=x)


def test_a_product_refills_its_output(compile_for_cpu):
    A, B = ragged(1) * (np.arange(150) % 9 == 0), ragged(2) * (np.arange(150) % 4 > 0)
    kernel = compile_for_cpu("C[i,j] = A[i,k] * B[k,j]")
    for out in (kernel(A=csr(A), B=csr(B)), csr(A @ B + ragged(3)), csr(A @ B, np.int64)):
        kernel(A=csr(3 * A), B=csr(B), out=out)
        np.testing.assert_array_equal(out.to_numpy(), 3 * A @ B)
        with pytest.raises(ValueError, match=r"an entry at \(\d+, \d+\), outside"):
            kernel(A=csr(A), B=csr(B + 1), out=out)
        np.testing.assert_array_equal(out.to_numpy(), 3 * A @ B)


@pytest.mark.parametrize("repeats", [False, True])
@pytest.mark.parametrize("format", ["csr", "csc"])
def test_shuffled_entries_are_counted_into_rows(format, repeats):
    A = ragged(1) + np.eye(150)[7]
    order = np.random.default_rng(1).permutation(np.count_nonzero(A))
    coords = np.array(np.nonzero(A))[:, np.append(order, order[:repeats])]
    expected = sp.coo_array((A[*coords], coords), A.shape).asformat(format)
    result = tn.from_coords(coords, A[*coords], A.shape, format).to_scipy()
    for field in ("indptr", "indices", "data"):
        np.testing.assert_array_equal(getattr(result, field), getattr(expected, field))


@pytest.mark.parametrize(("cpu", "register"), [("x86-64-v3", "ymm"), ("x86-64-v4", "zmm")])
def test_any_host_compiles_for_wider_vectors(cli, cpu, register):
    formats = ["-f", "A=csr", "--size", "k=32", "--cpu", cpu, "--emit=asm"]
    assert f"%{register}" in cli("compile", "C[i,k] = A[i,j] * B[j,k]", *formats)


@pytest.mark.parametrize(("rows", "converts"), [(3000, True), (1, False)])
def test_a_list_whose_rows_are_sought_often_is_indexed_first(rows, converts):
    A = sp.random_array((rows, 3000), density=0.003, format="csr", rng=1)
    B = sp.random_array((3000, 3000), density=0.003, format="csr", rng=2)
    kernel, listed = tn.compile("C[i,j] = A[i,k] * B[k,j]"), tn.asarray(B, "coo")
    assert ("from coo to csr" in kernel.explain(A=A, B=listed)) == converts
    assert abs(kernel(A=A, B=listed).to_scipy() - A @ B).max() < 1e-12
