"""The public surface is pinned in tests/surface. Lines may be added there, but none may go.

`TENUIS_RECORD=1 pytest tests/python/test_surface.py` adds the new ones.
"""

import ast
import inspect
import os
import re
import subprocess

import pytest
import scipy.sparse
from conftest import BUILD, ROOT, tool_environment

import tenuis as tn
import tenuis.dask as td
import tenuis.scipy as ts


def output_of(*command):
    return subprocess.check_output(command, text=True, env=tool_environment())


def exported(library):
    return output_of("nm", "-DCj", "--defined-only", BUILD / "lib" / library).splitlines()


def c():
    symbols = [x for x in exported("libtenuis_runtime.so") if re.fullmatch(r"(?!__|_Z)\w+", x)]
    # Generated code calls these, and is tied to one version of the runtime.
    yield from (x for x in symbols if not re.match("tenuis_(try|rt|run)_", x))
    header = output_of("gcc", "-E", "-P", ROOT / "include/tenuis/runtime.h")
    declarations = (" ".join(text.split()) for text in header.split(";"))
    yield from (text for text in declarations if "tenuis_" in text)


def cpp():
    # A template of the standard library is listed with its return type, which may be ours.
    return (x for x in exported("libtenuis.so") if re.match(r"tenuis::(?!\w+\W* std::)", x))


class Plain:
    """Has what Python gives to any class."""

    __slots__ = ()
    _annotated: int


def describe(name, member):
    if not inspect.isfunction(member):
        return name
    parameters = inspect.signature(member).parameters.values()
    return f"{name}{inspect.Signature([x.replace(annotation=x.empty) for x in parameters])}"


def python():
    for module in (tn, td):
        for name in module.__all__:
            member = getattr(module, name)
            yield describe(f"{module.__name__}.{name}", member)
            for part in dir(member) if inspect.isclass(member) else ():
                if not re.match("_[^_]", part) and part not in dir(Plain):
                    yield describe(f"{name}.{part}", getattr(member, part))
    for name in ts.__all__:
        yield f"tenuis.scipy.{name}"
        added = set(dir(getattr(ts, name))) - set(dir(getattr(scipy.sparse, name)))
        yield from (f"{name}.{part}" for part in added if not part.startswith("_"))
    yield from (f"jitted.{name}" for name in vars(tn.jit(abs)) if not name.startswith("_"))
    for function in tn.Tensor._numpy_functions:
        yield f"{function.__module__}.{function.__name__}"


def cli():
    tool = BUILD / "bin" / "tenuis"
    for command in re.findall(r"^  (\w+) ", output_of(tool, "--help"), re.MULTILINE):
        flags = re.findall(r"(?<![\w-])--?[a-z][\w-]*", output_of(tool, command, "--help"))
        yield from (f"tenuis {command} {flag}" for flag in flags)
    passes = re.findall(r"^ +(--[\w-]*spars[\w-]*)", output_of(f"{tool}-opt", "--help"), re.M)
    yield from (f"tenuis-opt {name}" for name in passes)


@pytest.mark.parametrize("module", [tn, td, ts])
def test_a_module_shows_nothing_from_its_private_files(module):
    for name, member in vars(module).items():
        if name not in module.__all__ and not name.startswith("_"):
            assert not re.match(r"tenuis\.(\w+\.)?_", getattr(member, "__module__", "")), name


def extends(line, pinned):
    """Whether a Python function takes every call that a pinned one did, with the same defaults."""
    (name, _, signature), (old_name, _, old_signature) = line.partition("("), pinned.partition("(")
    if name != old_name or not re.match(r"[\w.]+$", name) or "." not in name:
        return False
    new, old = (ast.parse(f"def f({x}: ...").body[0].args for x in (signature, old_signature))
    count = len(old.kwonlyargs)
    if None in new.kw_defaults[count:]:
        return False
    del new.kwonlyargs[count:], new.kw_defaults[count:]
    del new.defaults[: max(0, len(new.defaults) - len(old.defaults))]
    return ast.dump(new) == ast.dump(old)


@pytest.mark.parametrize(
    ("line", "is_compatible"),
    [
        ("m.f(a=0, b=1, *, c=2, d=3)", True),
        ("m.f(a, b=1, *, c=2, d)", False),
        ("m.f(a, b=2, *, c=2)", False),
        ("m.f(a, b, *, c=2)", False),
        ("m.f(a, b=1)", False),
    ],
)
def test_a_function_may_gain_only_optional_keywords(line, is_compatible):
    assert extends(line, "m.f(a, b=1, *, c=2)") == is_compatible


@pytest.mark.parametrize("surface", [c, cpp, python, cli])
def test_the_surface_is_as_pinned(surface):
    file = ROOT / "tests" / "surface" / f"{surface.__name__}.txt"
    current, pinned = set(surface()), set(file.read_text().splitlines())
    if "TENUIS_RECORD" in os.environ:
        pinned |= current
        file.write_text("\n".join(sorted(pinned)) + "\n")
    lost = {old for old in pinned - current if not any(extends(new, old) for new in current)}
    assert not lost, "programs that use these would break"
    assert not current - pinned, "these would be public for good"
