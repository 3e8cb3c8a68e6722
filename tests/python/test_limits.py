"""Each limit that the README states can be reached, and one step past it is refused by name."""

import gzip
import subprocess
import sys

import numpy as np
import pytest
from conftest import BUILD, tool_environment, unsanitized

import tenuis as tn


def rank(count):
    indices = ",".join(f"i{n}" for n in range(count))
    return tn.evaluate(f"s = a[{indices}]", a=np.ones([1] * count)) == 1


def operands(count):
    named = {f"a{n}": np.ones(2) for n in range(count)}
    return all(tn.evaluate("s[i] = " + " + ".join(f"{x}[i]" for x in named), **named) == count)


def nesting(count):
    return tn.evaluate("s = " + "abs(" * count + "a" + ")" * count, a=-2) == 2


def chain(count):
    return tn.evaluate("s = a" + " + a" * count, a=1) == count + 1


def length(count):
    return tn.evaluate("s = a".ljust(count), a=2) == 2


def loops(count):
    indices = [f"i{n}" for n in range(count)]
    sum_ = f"s = sum({','.join(indices)}: exp({' + '.join(indices)}))"
    return tn.evaluate(sum_, sizes=dict.fromkeys(indices, 1)) == 1


def test_a_level_map_is_refused_at_its_first_dimension_too_many():
    with pytest.raises(ValueError, match="column 130: too many dimensions; the limit is 32"):
        tn.asarray(np.ones(2), "(" + ",".join(f"d{n:02}" for n in range(99)) + ")")


@pytest.mark.parametrize(
    "nest",
    [
        lambda n: '"test.op"() {a = ' + "[" * (n - 1) + "]" * (n - 1) + "} : () -> ()",
        lambda n: "func.func private @f(" + "tuple<" * (n - 1) + ">" * (n - 1) + ")",
        lambda n: "module {" * n + "}" * n,
    ],
)
def test_brackets_in_mlir(cli, nest):
    text = "(" * 2000
    for depth in (1000, 1001):
        lines = [f"// {text}", f'module attributes {{a.b = "\\"{text}"}} {{}}', nest(depth)]
        (cli.folder / "a.mlir").write_text("\n".join(lines))
        done = cli.attempt("run", "a.mlir")
        assert done.returncode == 1
        assert ("a.mlir:3: too many brackets" in done.stderr) == (depth > 1000)


def aliases(sign, form, count):
    lines = [f"{sign}a{n + 1} = " + form.format(f"{sign}a{n}") for n in range(count - 1)]
    return "\n".join(
        [f"{sign}a0 = i32", *lines, f"module attributes {{a.b = {sign}a{count - 1}}} {{}}"]
    )


def affine(expression):
    return f"module attributes {{a.b = affine_map<(i)[n] -> (-i, {expression})>}} {{}}"


@pytest.mark.parametrize("tool", [["tenuis", "compile", "--emit=mlir"], ["tenuis-opt"]])
@pytest.mark.parametrize(
    ("nest", "excess"),
    [
        (
            lambda n: "module attributes {a.b = " + "[" * (n - 1) + "]" * (n - 1) + "} {}",
            "brackets",
        ),
        (lambda n: aliases("#", "[{}]", n), "brackets"),
        (lambda n: aliases("!", "tuple<{}>", n), "brackets"),
        (lambda n: affine("- " * n + "i"), "operations"),
        (lambda n: affine("i" + " mod n" * n), "operations"),
    ],
)
def test_both_tools_refuse_mlir_that_would_overrun_the_stack(tool, nest, excess):
    command = [BUILD / "bin" / tool[0], *tool[1:], "-"]
    for depth in (1000, 1001):
        done = subprocess.run(
            command,
            input=nest(depth),
            capture_output=True,
            text=True,
            env=tool_environment(),
            check=False,
        )
        assert done.returncode == (depth > 1000), done.stderr
        assert (f"too many {excess}" in done.stderr) == (depth > 1000)


@pytest.mark.parametrize(
    ("use", "limit"),
    [(rank, 32), (operands, 256), (nesting, 200), (chain, 1000), (length, 100_000), (loops, 64)],
)
def test_a_limit_is_reached_and_named(use, limit):
    assert use(limit)
    with pytest.raises(ValueError, match=rf"\b{limit}\b"):
        use(limit + 1)


def test_chains_in_brackets_add_up():
    with pytest.raises(ValueError, match="the limit is 1000"):
        tn.compile("s = " + "(" * 50 + "a" + ("+a" * 900 + ")") * 50)


@pytest.mark.parametrize(
    "template", ["%%MatrixMarket matrix array real\n{}\n1 1\n7\n", "1 1 7\n{}\n"]
)
def test_a_line_may_have_16_mib(tmp_path, template):
    file = tmp_path / ("a.mtx.gz" if "Market" in template else "a.tns.gz")
    file.write_bytes(gzip.compress(template.format("%" * (16 << 20)).encode(), 1))
    assert tn.read(file).sum() == 7
    file.write_bytes(gzip.compress(template.format("%" * (16 << 20) + "%").encode(), 1))
    with pytest.raises(ValueError, match="limit of 16 MiB"):
        tn.read(file)


CAPPED = """
import resource, numpy as np, tenuis as tn
n = 40_000
column = tn.from_coords([np.arange(n), np.zeros(n, int)], np.ones(n), (n, 1), format="csr")
tn.set_num_threads(2)
assert (column.T @ column).sum() == n
held = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (held + ({room} << 20), -1))
try:
    column @ column.T
except MemoryError as error:
    print(error)
resource.setrlimit(resource.RLIMIT_AS, (-1, -1))
assert (column.T @ column).sum() == n
"""


@unsanitized("a sanitizer cannot live within a limit on its address space")
@pytest.mark.parametrize(("room", "message"), [(400, "out of memory"), (4, "compiling needs")])
def test_a_program_survives_a_product_too_large_for_its_memory(room, message):
    command = [sys.executable, "-c", CAPPED.format(room=room)]
    assert message in subprocess.check_output(command, text=True, timeout=120)
