"""The protocol of the tasks that are judged by average precision (AP), and the tables that report it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sklearn.metrics import average_precision_score

from benchmarks.protocols import binary_config
from benchmarks.reporting import percent, print_table, slashed
from nextbag_learning import Bags
from nextbag_learning.simulation import Contender, Task, campaign, product, split

LABELS = [10, 15, 20, 25, 30, 35, 40, 50, 60]
SHOWN = [LABELS.index(count) for count in (10, 20, 30, 60)]
FIRST_SEED = 1000
"""Lower seeds are for development."""

DEFAULT = {"auto": product(binary_config({}))}


@dataclass(frozen=True)
class Setup:
    """What the command line says."""

    data_dir: Path
    cache: Path
    runs: int

    @property
    def seeds(self) -> range:
        return range(FIRST_SEED, FIRST_SEED + self.runs)


@dataclass(frozen=True)
class Target:
    """One thing to find: a topic, a defect or a sound."""

    name: str
    held_out: bool
    """Whether it had no say in the design of the product or in the settings of the peers."""
    positive: np.ndarray
    witnesses: Sequence[np.ndarray]
    """For each bag, which of its instances show the thing. No learner sees these."""
    groups: np.ndarray | None = None
    members: np.ndarray | None = None
    """The bags that take part, if not all do."""
    for_testing: np.ndarray | None = None
    """The bags of a fixed test set. Without one, each seed draws a third of the groups."""

    def split(self, seed: int) -> tuple[np.ndarray, np.ndarray]:
        """The numbers of the pool's bags and of the test bags."""
        numbers = np.arange(len(self.positive))
        members = numbers if self.members is None else numbers[self.members]
        if self.for_testing is not None:
            return members[~self.for_testing[members]], members[self.for_testing[members]]
        numbered = Bags(numbers[:, None], np.arange(len(numbers) + 1))
        pool, test = split(self.task(numbered, members), seed)
        return pool.bags.instances.ravel(), test.bags.instances.ravel()

    def task(self, bags: Bags, numbers: np.ndarray) -> Task:
        return Task(bags, np.column_stack([~self.positive, self.positive]), self.groups).take(numbers)


Entrant = tuple[Contender, Bags]
"""A learner, and every bag as that learner is given it."""


@dataclass(frozen=True)
class Run:
    precisions: list[float]
    """The test AP at each count of `LABELS`."""
    true_keys: float
    """At the last count, the share of positive test bags whose best key instance is a witness."""


def run(entrant: Entrant, target: Target, seed: int, judge_keys: bool) -> Run:
    """Start from one random bag of each class, and ask for one bag at a time."""
    contender, bags = entrant
    in_pool, in_test = target.split(seed)
    pool, test, positive = target.task(bags, in_pool), bags.take(in_test), target.positive[in_test]
    precisions = []
    for _, model in campaign(contender(pool.bags, seed), pool, LABELS, seed=seed):
        precisions.append(average_precision_score(positive, model.class_scores(test)[:, 1]))
    if not judge_keys:
        return Run(precisions, np.nan)
    found = [number for number in in_test[positive] if target.witnesses[number].any()]
    keys = (prediction.key_instances[0].index for prediction in model.predict(bags.take(found)))
    hits = [target.witnesses[number][key] for number, key in zip(found, keys, strict=True)]
    return Run(precisions, np.mean(hits))


def on(bags: Bags, contenders: Mapping[str, Contender]) -> dict[str, Entrant]:
    return {name: (contender, bags) for name, contender in contenders.items()}


def rows_of_targets(targets: Sequence[Target]) -> dict[str, list[Target]]:
    """A table's rows: each target, then those that belong together."""
    rows = {f"{each.name} ({'held out' if each.held_out else 'development'})": [each] for each in targets}
    for name, held_out in ("All development", False), ("All held out", True):
        if len(alike := [each for each in targets if each.held_out == held_out]) > 1:
            rows[name] = alike
    return rows | ({"All": list(targets)} if len(targets) > 1 else {})


def first_to_reach(counts: Sequence[int], table: np.ndarray, aim: float) -> str:
    """The first count at which the mean of a (runs, counts) table is at least `aim`."""
    reached = [count for count, mean in zip(counts, table.mean(axis=0), strict=True) if mean >= aim]
    return str(reached[0]) if reached else f"over {counts[-1]}"


def compare(
    title: str,
    targets: Sequence[Target],
    ours: Mapping[str, Entrant],
    peers: Mapping[str, Entrant],
    seeds: Sequence[int],
) -> dict[str, dict[str, list[Run]]]:
    """Print every learner's APs, then the first of `ours` against the best peer. Returns each target's runs.

    All get the same splits and first labels. The witnesses are among the first learner's instances.
    """
    default, entrants = next(iter(ours)), {**ours, **peers}
    runs = {
        target.name: {
            name: [run(entrant, target, seed, judge_keys=name == default) for seed in seeds]
            for name, entrant in entrants.items()
        }
        for target in targets
    }
    curves, verdicts = [], []
    for row, chosen in rows_of_targets(targets).items():
        joined = {name: [one for each in chosen for one in runs[each.name][name]] for name in entrants}
        tables = {name: np.array([one.precisions for one in each]) for name, each in joined.items()}
        curves.append([row, *(slashed(table.mean(axis=0)[SHOWN], 0) for table in tables.values())])
        keys = np.mean([one.true_keys for one in joined[default]])
        verdict = _against_best(tables[default], {name: tables[name] for name in peers})
        verdicts.append([row, len(joined[default]), *verdict, f"{keys:.0%}"])
    print_table(f"{title}: test AP at 10 / 20 / 30 / 60 labels", ["Target", *entrants], curves)
    header = ["Target", "Runs", "Lead at 10", "Lead at 60", "Labels to match its 60", "True keys"]
    print_table(f"{title}: {default} against the best peer, paired", header, verdicts)
    return runs


def _against_best(own: np.ndarray, peers: Mapping[str, np.ndarray]) -> list[str]:
    """From (runs, label counts) tables. Each count has its own best peer."""
    first, last = (max((table[:, at] for table in peers.values()), key=np.mean) for at in (0, -1))
    needed = first_to_reach(LABELS, own, last.mean())
    return [percent(own[:, 0] - first), percent(own[:, -1] - last), needed]
