"""Rounds and every other path, on real servers, beside the peers. Needs the `peers` group and `deep`."""

import argparse
import sys
import traceback
from functools import partial
from pathlib import Path

from benchmarks.speed import importing, paths, rounds, shapes
from benchmarks.speed.harness import Run, seconds

PARTS = {
    part.__name__: part
    for part in (
        *(rounds.large, rounds.million, rounds.abstracts),
        *(shapes.many_classes, shapes.large_bags, shapes.small_uploads, shapes.many_labels, paths.hold_ups),
        *(importing.featurizers, importing.two_workers, paths.tiles),
        *(rounds.sival, rounds.team, paths.uploads, paths.memory, paths.startup),
    )
}

parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
parser.add_argument("data_dir", type=Path, help="the folder of public data sets")
parser.add_argument("--parts", nargs="+", choices=list(PARTS), default=list(PARTS), help="default: all")
parser.add_argument("--seed", type=int, default=2027, help="chooses the pools and SIVAL's classes")
parser.add_argument("--shrink", type=int, default=1, help="divides the large pools by this, for a trial")
arguments = parser.parse_args()

run = Run(arguments.data_dir, arguments.seed, arguments.shrink)
failed = []
for name in arguments.parts:
    try:
        print(f"({name} took {seconds(partial(PARTS[name], run)):.0f} s)", file=sys.stderr)
    except Exception:  # the other parts are still worth having
        traceback.print_exc()
        failed.append(name)
sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
