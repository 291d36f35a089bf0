"""Systematic reviews, read likeliest first until every included record is found, and when to stop reading."""

import csv
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from pathlib import Path

import numpy as np

import nextbag
from benchmarks.protocols import binary_config
from benchmarks.real import recall
from benchmarks.real.protocol import FIRST_SEED, Setup
from benchmarks.reporting import half_width, print_table
from nextbag_learning import Bags, Learner, Pool

DEVELOPMENT = ["AtypicalAntipsychotics", "CalciumChannelBlockers", "Estrogens", "Kitchenham_2010", "Opiods"]
FEWEST_RUNS = 20
RETRAIN_SHARE = 0.05
"""Both learners retrain whenever their labels have grown by this share, or else by one."""

Screener = Callable[[list[int], int], list[int]]
"""From the records read so far, that many to read next."""


@dataclass(frozen=True)
class Review:
    """The records that have a title or an abstract."""

    path: Path

    @cached_property
    def bags(self) -> dict[str, np.ndarray]:
        return {bag.bag_id: bag.instances for bag in nextbag.read(self.path)}

    @cached_property
    def records(self) -> list[dict[str, str]]:
        with self.path.open(encoding="utf-8", newline="") as file:
            by_id = {record["record_id"]: record for record in csv.DictReader(file)}
        return [by_id[bag_id] for bag_id in self.bags]

    @cached_property
    def included(self) -> np.ndarray:
        return np.array([record["label_included"] == "1" for record in self.records])


def product(review: Review, seeds: range) -> Iterator[Screener]:
    pool = Pool(Bags.join(list(review.bags.values())))
    for seed in seeds:
        learner = Learner(binary_config({"strategy": "most_positive", "seed": seed}), pool)
        yield (
            lambda read, n, learner=learner: (
                learner.fit({bag: (int(review.included[bag]),) for bag in read}).select(n).indices
            )
        )


def asreview(review: Review, seeds: range) -> Iterator[Screener]:
    """Its own default model, with its own features."""
    import pandas as pd
    from asreview import ActiveLearningCycle
    from asreview.models.models import get_ai_config

    cycle = ActiveLearningCycle.from_meta(get_ai_config()["value"])
    features = cycle.transform(pd.DataFrame(review.records))

    def screener(read: list[int], n: int) -> list[int]:
        cycle.fit(features[read], review.included[read].astype(int))
        unread = np.setdiff1d(np.arange(len(review.included)), read)
        return unread[cycle.rank(features[unread])[:n]].tolist()

    for seed in seeds:
        cycle.classifier.set_params(random_state=seed)
        yield screener


def screen(screener: Screener, included: np.ndarray, seed: int) -> np.ndarray:
    """Every record's label in the order of reading, from one random record of each class."""
    rng = np.random.default_rng(seed)
    read = [int(rng.choice(np.flatnonzero(side))) for side in (included, ~included)]
    while included[read].sum() < included.sum():
        read += screener(read, max(1, int(RETRAIN_SHARE * len(read))))
    return np.pad(included[read], (0, len(included) - len(read)))


def orders(screeners: Callable, review: Review, seeds: range) -> np.ndarray:
    pairs = zip(screeners(review, seeds), seeds, strict=True)
    return np.array([screen(screener, review.included, seed) for screener, seed in pairs])


def peer_orders(review: Review, seeds: range, cache: Path) -> np.ndarray:
    made_from = (
        version("asreview"),
        review.path.stem,
        len(review.bags),
        RETRAIN_SHARE,
        seeds.start,
        seeds.stop,
    )
    kept = cache / f"asreview-{'-'.join(map(str, made_from))}.npy"
    if not kept.exists():
        np.save(kept, orders(asreview, review, seeds))
    return np.load(kept)


def loss(order: np.ndarray) -> float:
    """ASReview's own measure, which leaves out the two starting records."""
    from asreview.metrics import loss

    return loss(order[recall.KNOWN :].astype(int))


def read_at_target(order: np.ndarray) -> float:
    return (np.cumsum(order).searchsorted(recall.TARGET * order.sum()) + 1) / len(order)


def report(setup: Setup) -> None:
    seeds = range(FIRST_SEED, FIRST_SEED + max(FEWEST_RUNS, setup.runs))
    paths = sorted(
        (setup.data_dir / "reviews").glob("*.csv"), key=lambda path: (path.stem not in DEVELOPMENT, path)
    )
    runs = {}
    for review in map(Review, paths):
        runs[review.path.stem] = orders(product, review, seeds), peer_orders(review, seeds, setup.cache)

    rows = {f"{name} ({ours[0].sum()} of {ours.shape[1]:,})": [name] for name, (ours, _) in runs.items()}
    rows["Development"] = [name for name in runs if name in DEVELOPMENT]
    rows["Held out"] = [name for name in runs if name not in DEVELOPMENT]
    rows["All"] = list(runs)

    def measured(measure: Callable, names: list[str]) -> np.ndarray:
        """(2, seeds): ours and the peer's, as means over the reviews."""
        return np.mean([[list(map(measure, each)) for each in runs[name]] for name in names], axis=0)

    table = []
    for row, names in rows.items():
        (ours, theirs), reading = measured(loss, names), measured(read_at_target, names).mean(axis=1)
        ratio = f"{ours.mean() / theirs.mean():.2f} ± {half_width(ours - theirs) / theirs.mean():.2f}"
        table.append(
            [row, f"{ours.mean():.3f}", f"{theirs.mean():.3f}", ratio, *(f"{each:.0%}" for each in reading)]
        )
    header = ["Review", "Loss", "ASReview's", "Ratio", "Read at 95% recall", "ASReview's"]
    print_table(f"Screening, over {len(seeds)} seeds", header, table)
    recall.report(runs, rows)
