"""What a round costs inside the learner: fit, choose four bags and explain them. No server is involved."""

import argparse
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path

import numpy as np

from benchmarks.public_data import load
from benchmarks.reporting import print_table
from nextbag_learning import MODELS, Bags, Learner, LearnerConfig, Pool, interruptible, load_solvers

SHAPES = {
    "100k": (100_000, 32, 64, np.float32),
    "1m": (1_000_000, 10, 32, np.float32),
    "slides": (400, 2_000, 768, np.float32),
    "big-slides": (160, 8_000, 1_024, np.float16),
}
SETTINGS = {name: {"model": name} for name in MODELS} | {
    "nsk-rbf": {"model": "nsk", "model_options": {"kernel": "rbf"}}
}
TIMED_ROUNDS = 10


def synthetic_pool(path: Path, bags: int, size: int, width: int, dtype: type) -> tuple[Bags, np.ndarray]:
    """A memory-mapped pool. Each bag mixes 4 of 40 clusters; a fifth of them also hold a few of one more."""
    rng = np.random.default_rng(bags)
    centres = rng.standard_normal((41, width), np.float32) * (32 / width) ** 0.25
    positive = rng.random(bags) < 0.2
    instances = np.lib.format.open_memmap(path, "w+", dtype, (bags * size, width))
    step = max(1, 2**22 // (size * width))
    for start in range(0, bags, step):
        count = min(step, bags - start)
        clusters = np.take_along_axis(
            rng.integers(40, size=(count, 4)), rng.integers(4, size=(count, size)), 1
        )
        clusters[positive[start : start + count], : max(1, size // 100)] = 40
        noise = rng.standard_normal((count * size, width), np.float32)
        instances[start * size : (start + count) * size] = centres[clusters.ravel()] + noise
    return Bags(np.load(path, mmap_mode="r"), np.arange(bags + 1) * size), positive


def timed(work: Callable, *arguments: object) -> tuple[float, object]:
    start = time.process_time()
    result = work(*arguments)
    return 1000 * (time.process_time() - start), result


def one_round(learner: Learner, labels: dict[int, tuple[int]]) -> list[int]:
    model = learner.fit(labels)
    queries = model.select(4).indices
    model.explain(queries)
    return queries


def measure(bags: Bags, positive: np.ndarray, settings: dict, count: int) -> list[str]:
    """Start from random labels, go on with the learner's own queries, and time the last rounds."""
    config = LearnerConfig.from_settings(settings)
    first = np.random.default_rng(0).permutation(len(bags))[: count - 2 * TIMED_ROUNDS]
    labels = {bag: (int(positive[bag]),) for bag in first.tolist()}
    checks = []
    learner = Learner(config, Pool(bags))
    with interruptible(lambda: checks.append(time.process_time())):
        cold, queries = timed(one_round, learner, labels)
    rounds, ahead = [], []
    for _ in range(2 * TIMED_ROUNDS):
        bag = queries[0]
        spent, queries = timed(one_round, learner, labels | {bag: (int(positive[bag]),)})
        rounds.append(spent)
        if len(rounds) > TIMED_ROUNDS:
            ahead.append(spent + timed(one_round, learner, labels | {bag: (int(not positive[bag]),)})[0])
        labels[bag] = (int(positive[bag]),)
    longest_slice = 1000 * np.diff(checks).max()
    tracemalloc.start()
    one_round(learner, labels)
    working = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    figures = [cold, np.median(rounds), max(ahead), longest_slice, learner.nbytes / 1e6, working / 1e6]
    return [f"{figure:,.{int(figure < 20)}f}" for figure in figures]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_dir", type=Path, help="the folder of public data sets")
    parser.add_argument("--pools", nargs="+", choices=["sival", *SHAPES], default=["sival", *SHAPES])
    parser.add_argument("--models", nargs="+", choices=list(SETTINGS), default=list(SETTINGS))
    parser.add_argument("--labels", nargs="+", type=int, default=[100, 1000])
    arguments = parser.parse_args()
    load_solvers()
    for name in arguments.pools:
        with tempfile.TemporaryDirectory() as folder:
            if name == "sival":
                task = load(arguments.data_dir, name)
                bags, positive = task.bags, task.truth[:, 7]
            else:
                bags, positive = synthetic_pool(Path(folder) / "pool.npy", *SHAPES[name])
            print_table(
                f"{name}: {len(bags):,} bags, {bags.instances.nbytes / 1e6:,.0f} MB. CPU ms and MB",
                ["Model", "Labels", "Cold", "Round", "Both answers", "Slice", "Caches", "Working"],
                [
                    [model, count, *measure(bags, positive, SETTINGS[model], count)]
                    for model in arguments.models
                    for count in arguments.labels
                    if count < len(bags)
                ],
            )


if __name__ == "__main__":
    main()
