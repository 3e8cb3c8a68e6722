"""`tenuis.torch` against PyTorch on dense copies, and against PyTorch's own checks."""

import gc
import inspect
import re
import runpy
import subprocess
import sys
import weakref

import numpy as np
import pytest
import torch
from conftest import ROOT
from torch.autograd import gradcheck, gradgradcheck
from torch.testing import assert_close
from torch.utils._python_dispatch import TorchDispatchMode

import tenuis as tn
import tenuis.torch as tt

pytestmark = pytest.mark.filterwarnings("ignore:Sparse .* tensor support is in beta")

LAYOUTS = {
    "csr": lambda x: x.to_sparse_csr(),
    "csc": lambda x: x.to_sparse_csc(),
    "coo": lambda x: x.to_sparse_coo(),
    "bsr": lambda x: x.to_sparse_bsr((2, 2)),
}
SOFTMAX = tt.compile(
    """
    m[i] = max(j: where(stored(A[i,j]), A[i,j], -inf))
    E[i,j] = where(stored(A[i,j]), exp(A[i,j] - m[i]), 0)
    z[i] = E[i,j]
    P[i,j] = E[i,j] / z[i]
    """
)
# The function, and the shapes of its dense operands. The first operand is a sparse 6 by 8 matrix.
PROGRAMS = {
    "product": (lambda A, X: tt.einsum("ij,jk->ik", A, X), [(8, 3)]),
    "chain": (lambda A, X, W: tt.einsum("ij,jk,kl->il", A, X, W), [(8, 3), (3, 2)]),
    "sparse product": (lambda A: tt.einsum("ij,kj->ik", A, A), []),
    "sampled": (lambda A, Q, K: tt.einsum("ij,ik,jk->ij", A, Q, K), [(6, 3), (8, 3)]),
    "softmax": (lambda A: SOFTMAX(A=A), []),
}


@pytest.fixture(autouse=True)
def seed():
    torch.manual_seed(0)
    torch.compiler.reset()


def dense(*shape):
    return torch.randn(*shape, dtype=torch.float64, requires_grad=True)


def holed(rows=6, columns=8):
    matrix = torch.randn(rows, columns, dtype=torch.float64) * (torch.rand(rows, columns) < 0.4)
    matrix[:2] = 0
    return matrix


def operands(name, layout="csr"):
    return [LAYOUTS[layout](holed()).requires_grad_(), *(dense(*x) for x in PROGRAMS[name][1])]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_gradient_has_its_operands_layout_and_index_arrays(layout):
    A, X = operands("product", layout)
    D, Y = A.detach().to_dense().requires_grad_(), X.detach().clone().requires_grad_()
    result, expected = tt.einsum("ij,jk->ik", A, X), D @ Y
    assert_close(result, expected)
    gradients = torch.autograd.grad(result.square().sum(), (A, X))
    wanted = torch.autograd.grad(expected.square().sum(), (D, Y))
    assert gradients[0].layout == A.layout
    stored = tt.evaluate("S[i,j] = float64(stored(A[i,j]))", A=A.detach(), format="dense")
    assert_close(gradients[0].to_dense(), wanted[0] * stored)
    assert_close(gradients[1], wanted[1])
    indices = {"coo": "indices", "csc": "row_indices"}.get(layout, "col_indices")
    assert getattr(gradients[0], indices)().data_ptr() == getattr(A, indices)().data_ptr()


@pytest.mark.parametrize("layout", ["csr", "coo"])
@pytest.mark.parametrize("name", PROGRAMS)
def test_first_and_second_derivatives(name, layout):
    pattern, *others = operands(name, layout)
    pattern = pattern.detach()

    def function(D, *others):
        masked = tt.evaluate("A[i,j] = where(stored(P[i,j]), D[i,j], 0)", P=pattern, D=D)
        result = PROGRAMS[name][0](masked, *others)
        return tt.evaluate("Y[i,j] = R[i,j]", R=result, format="dense")

    assert gradcheck(function, (dense(6, 8), *others))
    assert gradgradcheck(function, (dense(6, 8), *others))


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("name", PROGRAMS)
def test_gradcheck_on_a_sparse_leaf(name, layout):
    def function(*given):
        return PROGRAMS[name][0](*given).to_dense()

    assert gradcheck(function, operands(name, layout), masked=True)


class Recorder(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.calls = []

    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        if function.namespace == "tenuis":
            self.calls.append((function, args))
        return function(*args, **kwargs or {})


@pytest.mark.parametrize("layout", ["csr", "coo"])
@pytest.mark.parametrize("name", PROGRAMS)
def test_opcheck(name, layout):
    with Recorder() as recorder:
        PROGRAMS[name][0](*operands(name, layout)).to_dense().sum().backward()
    assert len(recorder.calls) >= 2
    for function, (key, tensors) in recorder.calls:
        leaves = [x.detach().requires_grad_(x.is_floating_point()) for x in tensors]
        assert set(torch.library.opcheck(function, (key, leaves)).values()) == {"SUCCESS"}


@pytest.mark.parametrize("backend", ["aot_eager", "inductor"])
def test_a_constant_and_dense_operands_compile_as_one_graph(backend):
    layer = tt.jit(lambda A, X, W, slope: (torch.tanh(A @ X @ W) * slope, X.sum(0)))

    def loss(A, X, W):
        Y, sums = layer(A, X * 2, W, 0.5)
        Z = tt.evaluate("Z[j,k] = A[i,j] * Y[i,k]", A=A, Y=Y)
        return tt.einsum("jk,jk->", Z, Z) + sums.sin().sum()

    compiled = torch.compile(loss, backend=backend, fullgraph=True)
    for columns in (8, 8, 10):
        D, X, W = holed(6, columns), dense(columns, 3), dense(3, 2)
        found = compiled(tn.asarray(D.numpy(), "csr"), X, W)
        expected = (D.T @ (torch.tanh(D @ (2 * X) @ W) / 2)).square().sum() + (2 * X).sum(
            0
        ).sin().sum()
        assert_close(found, expected)
        assert_close(torch.autograd.grad(found, (X, W)), torch.autograd.grad(expected, (X, W)))


@pytest.mark.parametrize("is_constant", [False, True])
def test_sparse_tensors_pass_through_a_compiled_function(is_constant):
    def loss(A, Q, K):
        scores = tt.einsum("ij,ik,jk->ij", A, Q.sin(), K)
        return tt.einsum("ij,jk->ik", SOFTMAX(A=scores), K).square().sum()

    A, Q, K = operands("sampled")
    A = tn.asarray(A.detach().to_dense().numpy(), "csr") if is_constant else A.detach()
    found, expected = torch.compile(loss, backend="aot_eager")(A, Q, K), loss(A, Q, K)
    assert_close(found, expected)
    assert_close(torch.autograd.grad(found, (Q, K)), torch.autograd.grad(expected, (Q, K)))


def test_a_compiled_function_closes_over_a_sparse_tensor():
    A, X = operands("product")
    compiled = torch.compile(lambda X: tt.einsum("ij,jk->ik", A, X).sin(), backend="aot_eager")
    assert_close(compiled(X), (A.to_dense() @ X).sin())


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_sparse_tensor_is_used_twice(layout):
    A, X = operands("product", layout)
    S = tt.evaluate("S[i,j] = 3 * A[i,j]", A=A)
    loss = tt.einsum("ij,jk->", S, X) + tt.einsum("ij,ij->", S, A)
    (gradient,) = torch.autograd.grad(loss, A)
    D = A.detach().to_dense()
    assert_close(gradient.to_dense()[D != 0], (3 * X.sum(1) + 6 * D)[D != 0])


@pytest.mark.parametrize("index", [torch.int32, torch.int64])
def test_a_result_shares_its_operands_pattern(index):
    given, Q, K = operands("sampled")
    starts, columns = given.crow_indices().to(index), given.col_indices().to(index)
    A = torch.sparse_csr_tensor(starts, columns, given.values().detach(), given.shape)
    result = tt.einsum("ij,ik,jk->ij", A, Q, K)
    assert result.col_indices().data_ptr() == columns.data_ptr()
    assert_close(result.to_dense(), A.to_dense() * (Q @ K.T))
    assert tt.einsum("ij,kj->ik", A, A).col_indices().dtype == index


def test_unsorted_and_repeated_entries():
    values, x = dense(4), dense(3)
    listed = torch.sparse_coo_tensor([[1, 0, 1, 0], [2, 1, 2, 0]], values, (2, 3))
    rows = torch.sparse_csr_tensor(
        [0, 2, 4], [1, 0, 2, 0], values.detach(), (2, 3)
    ).requires_grad_()
    assert_close(torch.autograd.grad(tt.einsum("ij,j->", listed, x), values)[0], x[[2, 1, 2, 0]])
    assert_close(
        torch.autograd.grad(tt.einsum("ij,j->", rows, x), rows)[0].values(), x[[1, 0, 2, 0]]
    )


def test_trees_numbers_and_views():
    @tt.jit
    def function(parts, scale, axis):
        return {
            "sum": (parts["a"] * scale).sum(axis),
            "turned": parts["a"].T,
            "best": parts["b"].argmax(),
        }

    a, b = dense(3, 4).float(), dense(5)
    for scale, axis in [(2.5, 0), (3.5, 1)]:
        found = function({"a": a, "b": b}, scale, axis=axis)
        expected = {"sum": (a * scale).sum(axis), "turned": a.T, "best": b.argmax()}
        assert_close(found, expected)
    assert_close(torch.autograd.grad(found["turned"][0].sum(), a)[0][:, 0], torch.ones(3))


def test_a_huge_matrix_keeps_a_sparse_gradient():
    n = 1_000_000
    ends = torch.arange(n + 1)
    A = torch.sparse_csr_tensor(ends, ends[:-1].flip(0), torch.ones(n), (n, n)).requires_grad_()
    S = tt.evaluate("S[i,j] = A[i,j] * x[j]", A=A, x=torch.full((n,), 2.0))
    tt.einsum("ij,jk->", S, torch.ones(n, 2)).backward()
    assert_close(A.grad.values(), torch.full((n,), 4.0))


def test_a_constant_lives_as_long_as_the_graph():
    A, x = tn.random((5, 5), 0.5, 0), dense(5)
    column_sums, alive = torch.from_numpy(A.sum(0)), weakref.ref(A)
    result = tt.einsum("ij,j->", A, x)
    del A
    assert_close(torch.autograd.grad(result, x)[0], column_sums)
    del result
    gc.collect()
    assert alive() is None


@pytest.mark.parametrize(
    ("operand", "error", "words"),
    [
        (lambda: torch.ones(2, 2, device="meta"), ValueError, "'A' is on the device meta"),
        (lambda: torch.ones(2, 2, dtype=torch.bfloat16), TypeError, "'A' holds torch.bfloat16"),
        (lambda: torch.ones(2, 2).to_sparse_bsc((1, 1)), TypeError, "'A' has the layout"),
        (lambda: torch.ones(2, 2).to_sparse(1), TypeError, "without batch or dense dimensions"),
        (lambda: torch.sparse_csr_tensor([0, 1], [5], [1.0], (1, 2)), ValueError, "5"),
        (lambda: torch.eye(2).to_sparse_csr(), ValueError, "absent entries are 1.0"),
    ],
)
def test_refusals(operand, error, words):
    with pytest.raises(error, match=words):
        tt.evaluate("B[i,j] = exp(A[i,j])", A=operand())


def test_numpy_and_scipy_operands():
    A, x = tn.random((5, 5), 0.5, 0).to_scipy(), dense(5)
    found = tt.evaluate("s = A[i,j] * x[j] * w[i]", A=A, x=x, w=np.arange(5.0))
    assert_close(torch.autograd.grad(found, x)[0].numpy(), np.arange(5.0) @ A)


def test_the_public_surface():
    pinned = (ROOT / "tests/surface/torch.txt").read_text().splitlines()
    shown = [name for name, x in vars(tt).items() if inspect.isfunction(x) and name[0] != "_"]
    assert sorted(shown) == tt.__all__
    for name, line in zip(tt.__all__, pinned, strict=True):
        parameters = inspect.signature(getattr(tt, name)).parameters.values()
        bare = inspect.Signature([x.replace(annotation=x.empty) for x in parameters])
        assert f"{name}{bare}" == line


def test_importing_tenuis_does_not_load_pytorch():
    code = "import sys, tenuis; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_the_example_learns(capsys):
    runpy.run_path(str(ROOT / "examples/gradients/graph_attention.py"), run_name="__main__")
    assert "placed rightly" in capsys.readouterr().out


MANUAL = [
    pytest.param(text, id=page.stem)
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    for text in re.findall(r"```pytorch\n(.*?)```", page.read_text(), re.S)
]


def test_the_manual_has_examples():
    assert {"README", "gradients"} <= {example.id for example in MANUAL}


@pytest.mark.parametrize("text", MANUAL)
def test_the_manuals_example(text):
    exec(text, {})


@pytest.mark.parametrize("function", [torch.nn.functional.relu, torch.nn.functional.leaky_relu])
def test_a_traced_function_changes_nothing_in_place(function):
    x = torch.linspace(-1, 1, 5)
    torch.testing.assert_close(tt.jit(lambda x: function(x))(x), function(x))
    with pytest.raises(TypeError, match="in place"):
        tt.jit(lambda x: function(x, inplace=True))(x)
