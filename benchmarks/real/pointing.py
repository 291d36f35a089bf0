"""What pointing adds on pictures and sound: a mark on each positive, and questions about instances."""

from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np
from sklearn.metrics import average_precision_score

from benchmarks.protocols import binary_config
from benchmarks.real.peers import InstanceLoop
from benchmarks.real.protocol import LABELS, SHOWN, Run, Target, first_to_reach, rows_of_targets, run
from benchmarks.real.topics_guided import mark_on
from benchmarks.reporting import percent, print_table, slashed
from nextbag_learning import Bags, Learner, Pool, TrainingSet
from nextbag_learning.simulation import random_examples

WRONG_SHARE = 0.2
QUESTIONS = [10, 20, 30, 45, 60, 90, 120, 180]

Runs = Mapping[str, Mapping[str, list[Run]]]
"""What `compare` returns."""


def run_with_marks(bags: Bags, target: Target, seed: int, wrong: float) -> Run:
    """Each positive answer marks one witness at random or, with the chance `wrong`, another instance."""
    in_pool, _ = target.split(seed)

    @cache
    def mark_of(bag: int) -> dict:
        return {mark_on(target.witnesses[in_pool[bag]], wrong, np.random.default_rng([seed, bag])): (1,)}

    def contender(pool: Bags, seed: int):
        learner = Learner(binary_config({"seed": seed}), Pool(pool))

        def fit(labels, groups):
            marks = {bag: mark_of(bag) for bag, label in labels.items() if label == (1,)}
            return learner.fit(TrainingSet(len(pool), labels, groups or {}, marks=marks))

        return fit

    return run((contender, bags), target, seed, judge_keys=True)


def report_marks(
    title: str, targets: Sequence[Target], bags: Bags, plain: Runs, seeds: Sequence[int]
) -> None:
    runs = {
        target.name: [
            plain[target.name]["auto"],
            *([run_with_marks(bags, target, seed, wrong) for seed in seeds] for wrong in (0, WRONG_SHARE)),
        ]
        for target in targets
    }
    rows = []
    for row, chosen in rows_of_targets(targets).items():
        without, marked, flawed = (
            np.array([one.precisions for each in chosen for one in runs[each.name][at]]) for at in range(3)
        )
        curves = [slashed(table.mean(axis=0)[SHOWN], 0) for table in (without, marked, flawed)]
        gains = [percent((table - without).mean(axis=1)) for table in (marked, flawed)]
        rows.append([row, *curves, *gains, first_to_reach(LABELS, marked, without[:, -1].mean())])
    header = [
        "Target",
        "No marks",
        "Marks",
        "A fifth wrong",
        "Mean gain",
        "With wrong ones",
        "Labels to match 60",
    ]
    print_table(f"{title}: test AP at 10 / 20 / 30 / 60 labels, with a mark on each positive", header, rows)


class AskingProduct:
    """A session with `ask: "instances"`, with the calls of `InstanceLoop`."""

    def __init__(self, pool: Bags, seed: int) -> None:
        self._learner = Learner(binary_config({"seed": seed, "ask": "instances"}), Pool(pool))
        self._labels, self._marks = {}, {}

    def answer(self, bag: int, instance: int, is_witness: bool) -> None:
        self._marks.setdefault(bag, {})[instance] = (int(is_witness),)
        if is_witness:
            self._labels[bag] = (1,)

    def _fit(self):
        return self._learner.fit(TrainingSet(len(self._learner.pool), self._labels, marks=self._marks))

    def ask(self) -> tuple[int, int]:
        selection = self._fit().select(1)
        return selection.indices[0], selection.instances[0]

    def score(self, bags: Bags) -> np.ndarray:
        return self._fit().class_scores(bags)[:, 1]


ASKERS = {"auto": AskingProduct, "Search, then label": InstanceLoop}


def ask_about_instances(asker, bags: Bags, target: Target, seed: int) -> list[float]:
    """The test AP at each count of `QUESTIONS`. The first two answers are about the usual starting bags."""
    in_pool, in_test = target.split(seed)
    pool, test, rng = target.task(bags, in_pool), bags.take(in_test), np.random.default_rng(seed)
    learner, precisions = asker(pool.bags, seed), []
    for bag in random_examples(pool, 1, rng):
        learner.answer(bag, mark_on(target.witnesses[in_pool[bag]], 0, rng), pool.truth[bag, 1])
    for count in range(3, QUESTIONS[-1] + 1):
        bag, instance = learner.ask()
        learner.answer(bag, instance, target.witnesses[in_pool[bag]][instance])
        if count in QUESTIONS:
            precisions.append(average_precision_score(target.positive[in_test], learner.score(test)))
    return precisions


def report_questions(targets: Sequence[Target], bags: Bags, plain: Runs, seeds: Sequence[int]) -> None:
    curves = {
        (target.name, name): [ask_about_instances(asker, bags, target, seed) for seed in seeds]
        for target in targets
        for name, asker in ASKERS.items()
    }
    rows = []
    for row, chosen in rows_of_targets(targets).items():
        aim = np.mean([one.precisions[-1] for each in chosen for one in plain[each.name]["auto"]])
        for name in ASKERS:
            table = np.concatenate([curves[each.name, name] for each in chosen])
            rows.append(
                [
                    row,
                    f"{100 * aim:.1f}",
                    name,
                    slashed(table.mean(axis=0)),
                    first_to_reach(QUESTIONS, table, aim),
                ]
            )
    header = [
        "Target",
        "AP of 60 whole bags",
        "Learner",
        " / ".join(map(str, QUESTIONS)),
        "Instances to match",
    ]
    print_table("Test AP by the number of instances asked about", header, rows)
