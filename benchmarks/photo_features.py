"""The built-in and pretrained photo features against the published features of the same Corel photographs."""

import argparse
import time
from functools import cache
from pathlib import Path

import numpy as np

import nextbag
from benchmarks.protocols import NO_SMILE, binary_config, retrieval_aucs
from benchmarks.public_data import binary_tasks, load
from benchmarks.reporting import percent, print_table
from nextbag_learning import Bags
from nextbag_learning.simulation import Task, product, simulate

LEARNERS = {
    "MILIC as in its Table 3": {
        "model": "milic",
        "smile": NO_SMILE,
        "model_options": {"K": 6, "gamma": 2**-3, "l1_C": 2**-5},
    },
    "NSK": {"model": "nsk"},
    "auto": {"model": "auto"},
}
REPETITIONS = 20
SEEDS = 3
LABEL_COUNTS = [2, 3, 4, 6, 8, 10, 15, 20, 30, 40, 60]


@cache
def featurized(data_dir: Path, featurizer: str) -> tuple[Task, list[int], float, float]:
    """The photographs as a task, their numbers in Corel, and pictures a second: by the clock and of CPU."""
    source = nextbag.read(data_dir / "photos", labels_from_folders=True, featurizer=featurizer)
    wall, cpu = time.perf_counter(), time.process_time()
    bags = list(source)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    truth = np.array([[bag.label == name for name in source.classes] for bag in bags])
    task = Task(Bags.from_arrays([bag.instances for bag in bags]), truth)
    return task, [int(Path(bag.bag_id).stem) for bag in bags], len(bags) / wall, len(bags) / cpu


def speed(data_dir: Path, featurizers: list[str]) -> None:
    rows = [(name, *(f"{rate:.0f}" for rate in featurized(data_dir, name)[2:])) for name in featurizers]
    print_table(
        "From the file to a bag with its display copy", ["Featurizer", "A second", "A CPU second"], rows
    )


def retrieval(data_dir: Path) -> None:
    ours, numbers, *_ = featurized(data_dir, "regions")
    published = Task(load(data_dir, "corel2000").bags.take(np.array(numbers)), ours.truth)
    rows = []
    for name, settings in LEARNERS.items():
        theirs, own = (
            retrieval_aucs(task, settings, 4, REPETITIONS).mean(axis=0) for task in (published, ours)
        )
        rows.append([name, percent(theirs), percent(own), percent(own - theirs)])
    header = ["Learner", "Published features", "regions", "Difference"]
    print_table(f"Mean AUC from 4 + 4 random labels, {REPETITIONS} repetitions of each class", header, rows)
    speed(data_dir, ["regions"])


def pretrained(data_dir: Path) -> None:
    contender = {"auto": product(binary_config(LEARNERS["auto"]))}
    curves = {}
    for featurizer in ("regions", "dinov2"):
        tasks = binary_tasks(featurized(data_dir, featurizer)[0])
        runs = [simulate(task, contender, LABEL_COUNTS, range(SEEDS))["auto"] for task in tasks]
        curves[featurizer] = np.concatenate(runs)
    rows = [[name, *(f"{100 * auc:.1f}" for auc in runs.mean(axis=0))] for name, runs in curves.items()]
    print_table(f"Test AUC by labels, {SEEDS} campaigns for each class", ["Featurizer", *LABEL_COUNTS], rows)

    rows = []
    for at in (LABEL_COUNTS.index(count) for count in (20, 30, 60)):
        target = curves["regions"][:, at].mean()
        reached = np.flatnonzero(curves["dinov2"].mean(axis=0) >= target)
        rows.append(
            [f"{100 * target:.1f}", LABEL_COUNTS[at], LABEL_COUNTS[reached[0]] if len(reached) else "never"]
        )
    print_table("Labels needed", ["Mean AUC", "regions", "dinov2"], rows)
    speed(data_dir, list(curves))


if __name__ == "__main__":
    parts = {"retrieval": retrieval, "pretrained": pretrained}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_dir", type=Path, help="the folder that holds photos/ and bags/")
    parser.add_argument("--parts", nargs="+", choices=list(parts), default=list(parts), help="default: all")
    arguments = parser.parse_args()
    for part in arguments.parts:
        parts[part](arguments.data_dir)
