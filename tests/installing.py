"""Installs the project as its users do, into an environment of its own."""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]


def _uv(*arguments):
    subprocess.run([Path(sys.executable).with_name("uv"), "--quiet", *arguments], check=True)


def wheel(project, folder):
    _uv("build", "--out-dir", folder, project)  # through the sdist
    return next(folder.glob("*.whl"))


def repository(project, folder):
    return f"git+{ROOT.as_uri()}" + ("" if project == ROOT else f"#subdirectory={project.name}")


class Environment:
    def __init__(self, folder):
        self.folder = folder
        _uv("venv", "--python", sys.executable, folder)

    def install(self, *arguments):
        _uv("pip", "install", "--python", self.folder, "--constraint", ROOT / "requirements.txt", *arguments)

    def program(self, name):
        return self.folder / "bin" / name
