"""Fresh Python environments outside the checkout, and the README's examples to run in them."""

import os
import re
import shutil
import subprocess

from conftest import ROOT

README = (ROOT / "README.md").read_text()
BLOCKS = re.findall(r"^```(\w+)\n(.*?)^```", README, re.DOTALL | re.MULTILINE)


def run(*command, folder=None, **settings):
    variables = {k: v for k, v in os.environ.items() if k != "PYTHONPATH"} | settings
    words = list(map(str, command))
    done = subprocess.run(words, cwd=folder, env=variables, capture_output=True, text=True)
    assert done.returncode == 0, f"{words}\n{done.stdout}{done.stderr}"
    return done.stdout


def examples(kind):
    chosen = [text for found, text in BLOCKS if found == kind]
    assert chosen
    return chosen


class Environment:
    def __init__(self, folder, packages, *requirements):
        """The packages are asked of conda-forge, and the requirements of pip."""
        self.folder, self.prefix = folder, folder / "environment"
        self.python = self.prefix / "bin/python"
        self.micromamba("create", *packages.split(), "pip")
        self.run(self.python, "-m", "pip", "install", *requirements)
        shutil.copytree(ROOT / "examples", folder / "examples")

    def run(self, *command):
        return run(*command, folder=self.folder)

    def micromamba(self, verb, *packages):
        run("micromamba", verb, "--yes", "-c", "conda-forge", "--prefix", self.prefix, *packages)

    def check_readme(self):
        place = self.run(self.python, "-c", "import tenuis; print(tenuis.__file__)")
        assert place.startswith(str(self.prefix))
        for text in examples("python"):
            self.run(self.python, "-c", text)
        for text in examples("console"):
            for command, output in re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", text, re.MULTILINE):
                installed = command.replace("build/bin", str(self.prefix / "bin"))
                assert self.run("bash", "-c", installed) == output
