"""The public surface is pinned in tests/surface. Lines may be added there, but none may go.

`TENUIS_RECORD=1 pytest tests/python/test_surface.py` adds the new ones.
"""

import inspect
import os
import re
import subprocess

import pytest
from conftest import BUILD, ROOT, tool_environment

import tenuis as tn
import tenuis.dask as td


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
    return (x for x in exported("libtenuis.so") if x.startswith("tenuis::"))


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


def cli():
    tool = BUILD / "bin" / "tenuis"
    for command in re.findall(r"^  (\w+) ", output_of(tool, "--help"), re.MULTILINE):
        flags = re.findall(r"(?<![\w-])--?[a-z][\w-]*", output_of(tool, command, "--help"))
        yield from (f"tenuis {command} {flag}" for flag in flags)
    passes = re.findall(r"^ +(--[\w-]*spars[\w-]*)", output_of(f"{tool}-opt", "--help"), re.M)
    yield from (f"tenuis-opt {name}" for name in passes)


@pytest.mark.parametrize("surface", [c, cpp, python, cli])
def test_the_surface_is_as_pinned(surface):
    file = ROOT / "tests" / "surface" / f"{surface.__name__}.txt"
    current, pinned = set(surface()), set(file.read_text().splitlines())
    if "TENUIS_RECORD" in os.environ:
        pinned |= current
        file.write_text("\n".join(sorted(pinned)) + "\n")
    assert not pinned - current, "programs that use these would break"
    assert not current - pinned, "these would be public for good"
