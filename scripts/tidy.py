"""Runs clang-tidy on a finished build, skipping the files that passed with the same inputs."""

import argparse
import functools
import hashlib
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


@dataclass(frozen=True)
class Unit:
    source: Path
    command: str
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


def units_of(build: Path) -> list[Unit]:
    inputs = inputs_by_object(build)
    units = []
    for entry in json.loads((build / "compile_commands.json").read_text()):
        source, command = Path(entry["file"]).resolve(), entry["command"]
        if not source.is_relative_to(build):
            object_file = command.partition(" -o ")[2].partition(" -c ")[0]
            units.append(Unit(source, command, inputs.get(object_file, [])))
    return units


@functools.cache
def digest_of(file: Path) -> bytes:
    return hashlib.sha256(file.read_bytes()).digest() if file.exists() else b"missing"


def passes(unit: Unit, clang_tidy: str, version: str, build: Path) -> bool:
    command = [clang_tidy, "--quiet", "-p", str(build), str(unit.source)]
    checks = output_of(*command, "--dump-config")
    key = hashlib.sha256((version + checks + unit.command).encode())
    for file in unit.inputs:
        key.update(digest_of(file))
    stamp = build / "tidy" / unit.source.relative_to(ROOT).with_suffix(".passed")
    if unit.inputs and stamp.exists() and stamp.read_text() == key.hexdigest():
        return True

    result = subprocess.run(command, check=False, capture_output=True, text=True)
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
        units = [unit for unit in units if unit.source in chosen]
    version = output_of(options.clang_tidy, "--version")
    check = functools.partial(passes, clang_tidy=options.clang_tidy, version=version, build=build)
    with ThreadPoolExecutor(options.jobs) as pool:
        clean = sum(pool.map(check, units))
    print(f"clang-tidy: {clean} of {len(units)} files are clean")
    return 0 if clean == len(units) else 1


if __name__ == "__main__":
    sys.exit(main())
