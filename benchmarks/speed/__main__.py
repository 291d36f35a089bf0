"""Rounds and every other path, on real servers, beside the peers and the targets."""

import argparse
from pathlib import Path

from benchmarks.speed import paths, rounds

PARTS = {
    part.__name__: part
    for part in (
        *(rounds.sival, rounds.large, rounds.million, rounds.slides, rounds.thinking, rounds.team),
        *(paths.uploads, paths.reads, paths.restarts, paths.memory, paths.startup),
    )
}

parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
parser.add_argument("data_dir", type=Path, help="the folder of public data sets")
parser.add_argument("--parts", nargs="+", choices=list(PARTS), default=list(PARTS), help="default: all")
parser.add_argument("--seed", type=int, default=2027, help="chooses the pools and SIVAL's class")
arguments = parser.parse_args()

run = rounds.Run(arguments.data_dir, arguments.seed)
for name in arguments.parts:
    PARTS[name](run)
