"""With a real distribution, built and installed into a folder of its own."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.ingest.samples import write

PROJECT = """
[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"

[project]
name = "extras"
version = "1"
entry-points."nextbag.readers" = { counts = "extras:READER" }
entry-points."nextbag.featurizers" = { lengths = "extras:FEATURIZER" }
"""
MODULE = """
import numpy as np
from nextbag_ingest import Contents, Entry, FeaturizerKind, Loaded, Reader

READER = Reader("counts", [".counts"], "extras:read_counts", file_per_bag=True)
FEATURIZER = FeaturizerKind("lengths", "documents", "extras:Lengths")

def read_counts(folder, files, options):
    def load(numbers):
        return (Loaded(np.loadtxt(files[number], np.float32, ndmin=2)) for number in numbers)
    return Contents("counts", [Entry(path.stem) for path in files], 2, load)

class Lengths:
    features = 1

    def __init__(self, wanted):
        self.record = {"name": "lengths", "version": 1, "split": "sentences"}

    def describe(self, passages, titles):
        return np.array([[len(passage)] for passage in passages], np.float32)
"""
READ = """
import json, sys, nextbag
source = nextbag.read(sys.argv[1], **json.loads(sys.argv[2]))
print(json.dumps({bag.bag_id: bag.instances.tolist() for bag in source}))
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plug-in")
    write(folder, "project/pyproject.toml", PROJECT)
    write(folder, "project/extras/__init__.py", MODULE)
    install = [Path(sys.executable).with_name("uv"), "pip", "install", "--quiet", "--python", sys.executable]
    subprocess.run([*install, "--target", folder / "site", folder / "project"], check=True)
    return folder / "site"


def read(path, *python_path, **options):
    env = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, python_path))}
    command = [sys.executable, "-c", READ, path, json.dumps(options)]
    return subprocess.run(command, env=env, capture_output=True, text=True)


def test_a_package_adds_a_reader(tmp_path, site):
    write(tmp_path, "a.counts", "1 2\n3 4\n")
    assert json.loads(read(tmp_path, site).stdout) == {"a": [[1, 2], [3, 4]]}


def test_a_package_adds_a_featurizer(tmp_path, site):
    result = read(write(tmp_path, "a.txt", "One. Three."), site, featurizer="lengths")
    assert json.loads(result.stdout) == {"a.txt": [[4], [6]]}


def test_a_broken_plug_in_is_named(tmp_path, site):
    write(tmp_path, "broken/extras.py", "import gone")
    result = read(write(tmp_path, "a.counts", "1 2"), tmp_path / "broken", site)
    assert "The plug-in extras:READER in nextbag.readers cannot be loaded: No module" in result.stderr
