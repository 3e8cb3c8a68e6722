"""Runs clang-tidy on a finished build, skipping the files that passed with the same inputs."""

import argparse
import functools
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


@dataclass(frozen=True)
class Unit:
    sources: list[Path]
    target: str
    flags: list[str]
    inputs: list[Path]
    """Every file that the compiler read; empty when the unit has not been built."""


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def inputs_by_object(build: Path) -> dict[str, list[Path]]:
    inputs = {}
    for record in output_of("ninja", "-C", build, "-t", "deps").split("\n\n"):
        heading, *files = record.strip().split("\n")
        if heading.endswith("(VALID)"):
            inputs[heading.partition(": #deps")[0]] = [build / file.strip() for file in files]
    return inputs


def sources_in(file: Path) -> list[Path]:
    """CMake compiles a batch of sources through a file that includes them."""
    if file.parent.name != "Unity":
        return [file]
    return [Path(name).resolve() for name in re.findall(r'#include "(.*)"', file.read_text())]


def is_ours(source: Path, build: Path) -> bool:
    return source.is_relative_to(ROOT) and not any(
        map(source.is_relative_to, (build, ROOT / ".venv"))
    )


def units_of(build: Path) -> list[Unit]:
    """One for each source."""
    inputs = inputs_by_object(build)
    units = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        _, *flags, _, object_file, _, _ = shlex.split(entry["command"])
        target = object_file.partition(".dir/")[0]
        for source in sources_in(Path(entry["file"]).resolve()):
            if is_ours(source, build):
                units[source] = Unit([source], target, flags, inputs.get(object_file, []))
    return list(units.values())


def merged(units: list[Unit]) -> list[Unit]:
    """Headers take far longer than a file of ours, so a folder's files for one target share a walk.

    They therefore cannot define the same private name.
    """
    groups: dict[tuple[Path, str], list[Unit]] = {}
    for unit in units:
        groups.setdefault((unit.sources[0].parent, unit.target), []).append(unit)
    return sorted(
        (
            Unit(
                sorted(unit.sources[0] for unit in group),
                target,
                max((unit.flags for unit in group), key=len),
                sorted({file for unit in group for file in unit.inputs}),
            )
            for (_, target), group in groups.items()
        ),
        key=lambda unit: len(unit.inputs),
        reverse=True,
    )


@functools.cache
def digest_of(file: Path) -> bytes:
    return hashlib.sha256(file.read_bytes()).digest() if file.exists() else b"missing"


def passes(unit: Unit, clang_tidy: str, settings: bytes, build: Path) -> bool:
    *others, last = unit.sources
    includes = [flag for source in others for flag in ("-include", str(source))]
    command = [clang_tidy, "--quiet", str(last), "--", *unit.flags, *includes]
    key = hashlib.sha256(settings + shlex.join(command).encode())
    for file in unit.inputs:
        key.update(digest_of(file))
    stamp = build / "tidy" / last.relative_to(ROOT).with_suffix(".passed")
    if unit.inputs and stamp.exists() and stamp.read_text() == key.hexdigest():
        return True

    result = subprocess.run(command, cwd=build, check=False, capture_output=True, text=True)
    if result.returncode != 0:
        print(result.stdout + result.stderr, flush=True)
        return False
    stamp.parent.mkdir(parents=True, exist_ok=True)
    stamp.write_text(key.hexdigest())
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("files", type=Path, nargs="*", help="check only these")
    parser.add_argument("--clang-tidy", default="clang-tidy-22")
    parser.add_argument("-j", "--jobs", type=int, default=len(os.sched_getaffinity(0)))
    options = parser.parse_args()

    build = options.build.resolve()
    units = units_of(build)
    if chosen := {file.resolve() for file in options.files}:
        units = [unit for unit in units if unit.sources[0] in chosen]
    units = merged(units)
    settings = output_of(options.clang_tidy, "--version").encode() + digest_of(ROOT / ".clang-tidy")
    check = functools.partial(passes, clang_tidy=options.clang_tidy, settings=settings, build=build)
    with ThreadPoolExecutor(options.jobs) as pool:
        clean = sum(pool.map(check, units))
    print(f"clang-tidy: {clean} of {len(units)} units are clean")
    return 0 if clean == len(units) else 1


if __name__ == "__main__":
    sys.exit(main())
