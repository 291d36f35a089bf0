"""The defaults on real files, through the product's own readers, featurizers and learner, beside peers.

    python -m benchmarks.real DATA_DIR [--parts NAME ...] [--cache FOLDER] [--runs 8]

It needs the `deep` extra, and for screening the `peers` group of dependencies.
"""

import argparse
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.real.protocol import Setup

PARTS = ["screening", "topics", "defects", "tissue", "sounds"]
"""Each is a module of this package with a `report(setup)` that prints its tables."""

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data_dir", type=Path, help="the folder of public data sets")
parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS, help="default: all")
parser.add_argument("--cache", type=Path, help="a folder that keeps the features for the next time")
parser.add_argument("--runs", type=int, default=8, help="campaigns for each target")
arguments = parser.parse_args()

with TemporaryDirectory() as scratch:
    setup = Setup(arguments.data_dir, arguments.cache or Path(scratch), arguments.runs)
    setup.cache.mkdir(parents=True, exist_ok=True)
    for part in arguments.parts:
        import_module(f"benchmarks.real.{part}").report(setup)
