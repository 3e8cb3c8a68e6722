"""Writes NOTICES.txt into a folder: the licences of what its libraries hold or need beside them."""

import re
import subprocess
import sys
from importlib import metadata
from pathlib import Path

# Compiled into the extension or the runtime.
BUILT_IN = [
    "libcli11-dev",
    "libfast-float-dev",
    "libmlir-22-dev",
    "libstb-dev",
    "llvm-22-dev",
    "nlohmann-json3-dev",
    "libhdf5-dev",
    "liblzf-dev",
]
# Every Linux has these, so they are never bundled.
SYSTEM = {"libc6", "libgcc-s1", "libstdc++6"}


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=False, capture_output=True, text=True).stdout


def packages_needed_by(folder: Path) -> set[str]:
    libraries = re.findall(r"=> (/\S+)", output_of("ldd", *folder.glob("*.so*")))
    patterns = {f"*/{Path(library).name}" for library in libraries}
    return set(re.findall(r"^([^:\s]+):", output_of("dpkg-query", "-S", *patterns), re.MULTILINE))


def debian_notices(folder: Path) -> dict[str, str]:
    notices = {}
    for package in sorted({*BUILT_IN, *packages_needed_by(folder)} - SYSTEM):
        source = output_of("dpkg-query", "-W", "-f=${source:Package} ${source:Version}", package)
        file = Path("/usr/share/doc", package, "copyright")
        if source and file.exists():
            notices[f"Debian's source package {source}"] = file.read_text(errors="replace")
    shared = re.findall(r"/usr/share/common-licenses/[\w.-]*\w", "".join(notices.values()))
    return notices | {
        path: Path(path).read_text() for path in sorted(shared) if Path(path).exists()
    }


def main(folder: Path) -> None:
    notices = {
        f"nanobind: {file.name}": file.read_text()
        for file in metadata.files("nanobind") or ()
        if "LICENSE" in file.name
    }
    if Path("/etc/debian_version").exists():
        notices |= debian_notices(folder)
    (folder / "NOTICES.txt").write_text(
        "Tenuis includes the software below, whose sources Debian and PyPI publish.\n"
        + "".join(f"\n{'=' * 100}\n{title}\n\n{text}" for title, text in notices.items())
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
