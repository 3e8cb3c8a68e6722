"""Every example in the manual runs, and what it names exists.

The tutorial's blocks run in order and build on each other. There, a block of the kind `output` is
what the Python block before it prints. A block of any other page must run alone.
"""

import os
import re
import subprocess

import pytest
from conftest import BUILD, IS_SANITIZED, ROOT, tool_environment, unsanitized

import tenuis as tn

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
PAGES.remove(ROOT / "docs/reference.md")  # It is generated, and a lit test compares it.
TUTORIAL = ROOT / "docs/tutorial.md"
FENCE = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)
BLOCKS = [(page, kind, text) for page in PAGES for kind, text in FENCE.findall(page.read_text())]


def examples(*kinds):
    alone = [block for block in BLOCKS if block[0] != TUTORIAL]
    chosen = [pytest.param(text, id=page.stem) for page, kind, text in alone if kind in kinds]
    assert chosen
    return pytest.mark.parametrize("text", chosen)


@pytest.fixture(autouse=True)
def checkout(tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    (tmp_path / "build").symlink_to(BUILD)
    monkeypatch.chdir(tmp_path)


def shell(script):
    if IS_SANITIZED and "mlir-runner" in script:
        pytest.skip("mlir-runner is built without the sanitizer")
    path = {"PATH": f"{BUILD / 'bin'}:{os.environ['PATH']}"}
    command = ["bash", "-eo", "pipefail", "-c", script]
    done = subprocess.run(command, capture_output=True, text=True, env=tool_environment() | path)
    assert done.returncode == 0, done.stderr
    return done.stdout


def check_console(text):
    assert text.startswith("$ ")
    for command, output in re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", text, re.MULTILINE):
        assert shell(command) == output


def test_no_kind_of_example_goes_unrun():
    # `text` is a picture, a synopsis or a message; test_install.py builds the CMake one.
    kinds = {"python", "sh", "console", "c", "cpp", "cmake", "notation", "format", "text"}
    kinds.add("pytorch")  # tests/pytorch runs it.
    assert {kind for page, kind, _ in BLOCKS if page != TUTORIAL} == kinds
    assert {kind for page, kind, _ in BLOCKS if page == TUTORIAL} == {"python", "output", "console"}


def test_tutorial(capsys):
    names, printed = {}, ""
    for kind, text in FENCE.findall(TUTORIAL.read_text()):
        assert printed == (text if kind == "output" else "")
        if kind == "python":
            exec(text, names)
        elif kind == "console":
            check_console(text)
        printed = capsys.readouterr().out
    assert printed == ""


@examples("python")
def test_python(text):
    exec(text, {})


@examples("sh")
def test_commands(text):
    if not text.startswith(("make", ".venv")):
        shell(text)
    for goal in re.findall(r"^make (\w+)", text, re.MULTILINE):
        assert f"\n{goal}:" in (ROOT / "Makefile").read_text()


@examples("console")
def test_commands_and_their_output(text):
    check_console(text)


@unsanitized("users' programs are linked without the sanitizer")
@examples("c", "cpp")
def test_programs(text, tmp_path):
    is_c = "tenuis/runtime.h" in text
    (tmp_path / "main").write_text(text)
    compiler, library = (
        ("gcc -xc", "tenuis_runtime") if is_c else ("g++ -xc++ -std=c++20", "tenuis")
    )
    flags = f"-Wall -Werror -I'{ROOT}/include' -Lbuild/lib -Wl,-rpath,build/lib"
    assert shell(f"{compiler} main {flags} -l{library} && ./a.out 2>&1") == ""


@examples("cmake")
def test_cmake_is_that_of_the_example(text):
    example = (ROOT / "examples/ahead_of_time/CMakeLists.txt").read_text()
    assert all(line in example for line in text.splitlines())


@examples("notation")
def test_notation(text):
    for line in text.splitlines():
        assert "cost" in shell(f"tenuis compile '{line}' --emit=plan")


@examples("format")
def test_formats(text):
    for line in text.splitlines():
        rank = line.split("->")[0].count(",") + 1
        assert tn.random([4] * rank, density=0.5).asformat(line).nnz == 4**rank / 2


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_and_paths_exist(page):
    text = page.read_text()
    paths = [page.parent / link for link in re.findall(r"\]\(([^)#]+)", text)]
    paths += [ROOT / path for path in re.findall(r"`((?:src|tests|bench|scripts)/\S*)`", text)]
    assert [path for path in paths if not path.exists()] == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", FENCE.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_linked_sections_exist(page):
    for file, anchor in re.findall(r"\]\(([^)#]*)#([^)]+)\)", page.read_text()):
        assert anchor in anchors(page.parent / file if file else page), file
