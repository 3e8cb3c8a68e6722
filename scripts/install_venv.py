"""Creates a virtual environment with what building needs, and pyproject.toml's named groups."""

import subprocess
import sys
import sysconfig
import tomllib
import venv
from pathlib import Path

PYPROJECT = Path(__file__).resolve().parent.parent / "pyproject.toml"


def main(folder: Path, names: list[str]) -> int:
    project = tomllib.loads(PYPROJECT.read_text())
    groups = [
        project["build-system"]["requires"],
        *(project["dependency-groups"][x] for x in names),
    ]
    requirements = [requirement for group in groups for requirement in group]
    print(f"Installing with pip into {folder}: {' '.join(requirements)}", flush=True)
    pip = folder / "bin" / "pip"
    if not pip.exists():
        venv.create(folder, with_pip=True, symlinks=True)
    # The package itself is used from the build folder.
    site = Path(sysconfig.get_path("purelib", "venv", {"base": str(folder)}))
    (site / "tenuis.pth").write_text(f"{PYPROJECT.parent / 'build' / 'python'}\n")
    command = [str(pip), "install", "--quiet", "--disable-pip-version-check", *requirements]
    return subprocess.run(command, check=False).returncode


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2:]))
