"""Creates a virtual environment that holds every dependency group of pyproject.toml."""

import subprocess
import sys
import tomllib
import venv
from pathlib import Path

PYPROJECT = Path(__file__).resolve().parent.parent / "pyproject.toml"


def main(folder: Path) -> int:
    groups = tomllib.loads(PYPROJECT.read_text())["dependency-groups"]
    requirements = [requirement for group in groups.values() for requirement in group]
    print(f"Installing with pip into {folder}: {' '.join(requirements)}", flush=True)
    pip = folder / "bin" / "pip"
    if not pip.exists():
        venv.create(folder, with_pip=True, symlinks=True)
    command = [str(pip), "install", "--quiet", "--disable-pip-version-check", *requirements]
    return subprocess.run(command, check=False).returncode


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
