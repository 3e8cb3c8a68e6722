"""Writes the licences of the shared libraries that a wheel bundles from a conda environment.

Usage: bundled_notices.py ENVIRONMENT FOLDER_OF_LIBRARIES OUTPUT
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

# auditwheel leaves these to the system.
NEVER_BUNDLED = {"libgcc_s.so.1", "libz.so.1"}


def libraries_needed(environment: Path, folder: Path) -> set[str]:
    """Their real paths in the environment, since a link may belong to another package."""
    files = list(folder.glob("*.so*"))
    listing = subprocess.check_output(
        ["ldd", *files], text=True, env=os.environ | {"LD_LIBRARY_PATH": str(environment / "lib")}
    )
    needed = {*re.findall(r"(\S+) => /", listing), *(file.name for file in files)}
    paths = [environment / "lib" / name for name in needed - NEVER_BUNDLED]
    paths += environment.glob("lib/gcc/*/*/libstdc++.a")  # libtenuis_cxx is made from it.
    return {os.path.relpath(x.resolve(), environment.resolve()) for x in paths if x.exists()}


def notice_of(package: Any, environment: Path) -> str:
    licences = Path(package["extracted_package_dir"], "info", "licenses")
    # GCC's packages have none there, and only the exception among their files.
    files = sorted(filter(Path.is_file, licences.rglob("*"))) or [
        environment / "share/licenses/gcc-libs/RUNTIME.LIBRARY.EXCEPTION",
        Path("/usr/share/common-licenses/GPL-3"),
    ]
    title = f"{package['name']} {package['version']}, build {package['build']}"
    texts = "\n".join(file.read_text(errors="replace") for file in files)
    return f"{'=' * 100}\n{title}: {package['license']}\n\n{texts}"


def main(environment: Path, folder: Path, output: Path) -> None:
    needed = libraries_needed(environment, folder)
    packages = [json.loads(x.read_text()) for x in sorted(environment.glob("conda-meta/*.json"))]
    bundled = [x for x in packages if needed.intersection(x["files"])]
    opening = (
        "This wheel bundles shared libraries from these conda-forge packages. The recipe of each,\n"
        "which conda-forge publishes, names its source.\n"
    )
    output.parent.mkdir(parents=True, exist_ok=True)
    output.write_text("\n".join([opening, *(notice_of(x, environment) for x in bundled)]))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
