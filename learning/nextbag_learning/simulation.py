"""Replay campaigns on bags whose labels are known, to see how many labels a learner needs."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Protocol, TypeVar

import numpy as np

from .arrays import Bools, Floats, Ints
from .config import LearnerConfig
from .judging.validation import auc
from .learner import Learner
from .model import Model
from .pool.bags import Bags, Pool
from .querying.strategies import Selection
from .training import Labels

TEST_SHARE = 1 / 3


class CannotSplit(ValueError):
    """The labeled bags are too few to give both a pool and a test set."""


@dataclass(frozen=True)
class Task:
    """Bags with their true classes, as a (bags, classes) table, and the number of each bag's group."""

    bags: Bags
    truth: Bools
    groups: Ints | None = None

    def take(self, indices: Ints) -> "Task":
        groups = None if self.groups is None else self.groups[indices]
        return Task(self.bags.take(indices), self.truth[indices], groups)

    def against_rest(self, class_index: int) -> "Task":
        """The two-class task, negative then positive, of telling one class from all the others."""
        positive = self.truth[:, class_index]
        return replace(self, truth=np.column_stack([~positive, positive]))

    def labels(self, indices: Iterable[int]) -> Labels:
        """What a faultless annotator answers for these bags."""
        return {int(i): tuple(np.flatnonzero(self.truth[i]).tolist()) for i in indices}


class Competitor(Protocol):
    """The part of `Model` that a simulation uses, and that an outside baseline provides."""

    def select(self, n: int) -> Selection:
        """The unlabeled pool bags to ask for next."""

    def class_scores(self, bags: Bags) -> Floats:
        """A (bags, classes) table for bags from outside the pool."""


F = TypeVar("F", bound=Competitor, covariant=True)
Fit = Callable[[Labels, Mapping[int, str] | None], F]
"""Fits a model to labels and their bags' groups, as `Learner.fit` does."""
Contender = Callable[[Bags, int], Fit[F]]
"""Sets up on the pool's bags with a seed. It never sees a test bag."""


def product(config: LearnerConfig) -> Contender[Model]:
    """The workers' own learner."""
    return lambda bags, seed: Learner(replace(config, seed=seed), Pool(bags)).fit


def split(task: Task, seed: int) -> tuple[Task, Task]:
    """A pool of about two thirds of each class and a test set of the rest. No group is divided."""
    groups = np.arange(len(task.truth)) if task.groups is None else task.groups
    _, group_of, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    # A group goes with the rarest class in it, the one that chance would most easily leave out of a side.
    rarest_first = np.argsort(task.truth.sum(axis=0), kind="stable")
    strata = np.full(len(sizes), len(rarest_first))
    bags, ranks = np.nonzero(task.truth[:, rarest_first])
    np.minimum.at(strata, group_of[bags], ranks)

    rng = np.random.default_rng(seed)
    held_out = np.zeros(len(sizes), bool)
    for stratum in np.unique(strata):
        members = rng.permutation(np.flatnonzero(strata == stratum))
        if len(members) > 1:
            running = np.cumsum(sizes[members])
            last = np.abs(running[:-1] - TEST_SHARE * running[-1]).argmin()
            held_out[members[: last + 1]] = True

    in_test = held_out[group_of]
    if not (_varying(task.truth[in_test]) & _varying(task.truth[~in_test])).any():
        unit = "bags" if task.groups is None else "groups of bags"
        raise CannotSplit(f"a pool and a test set need at least two {unit} in each of two classes")
    return task.take(np.flatnonzero(~in_test)), task.take(np.flatnonzero(in_test))


def _varying(truth: Bools) -> Bools:
    return np.asarray(truth.any(axis=0) & ~truth.all(axis=0))


def mean_auc(truth: Bools, scores: Floats) -> float:
    """The mean AUC of each class against the rest, over the classes that some bags have and some lack."""
    aucs = map(auc, scores.T, truth.T)
    return float(np.mean([each for each in aucs if each is not None]))


def random_examples(task: Task, per_class: int, rng: np.random.Generator) -> list[int]:
    """`per_class` random bags of each class, or all that it has, in a random order."""
    examples = [rng.permutation(np.flatnonzero(members))[:per_class] for members in task.truth.T]
    return [int(bag) for bag in rng.permutation(np.unique(np.concatenate(examples)))]


def campaign(
    fit: Fit[F], pool: Task, label_counts: Iterable[int], batch: int = 1, seed: int = 0, examples: int = 1
) -> Iterator[tuple[list[int], F]]:
    """Label `examples` random bags of each class, then what the model asks for, `batch` bags at a time.

    Yields the labeled bags and their model at each count. A count past the pool's size means the whole pool.
    """
    asked = random_examples(pool, examples, np.random.default_rng(seed))

    @lru_cache(maxsize=1)
    def model_at(count: int) -> F:
        labeled = asked[:count]
        groups = None if pool.groups is None else {bag: str(pool.groups[bag]) for bag in labeled}
        return fit(pool.labels(labeled), groups)

    for count in label_counts:
        count = min(count, len(pool.bags))
        while len(asked) < count:
            asked += model_at(len(asked)).select(batch).indices
        yield asked[:count], model_at(count)


def learning_curve(
    fit: Fit[Competitor], pool: Task, test: Task, label_counts: Iterable[int], batch: int = 1, seed: int = 0
) -> list[float]:
    """The test AUC at each label count of one campaign."""
    steps = campaign(fit, pool, label_counts, batch, seed)
    return [mean_auc(test.truth, model.class_scores(test.bags)) for _, model in steps]


def simulate(
    task: Task,
    contenders: Mapping[str, Contender[Competitor]],
    label_counts: Sequence[int],
    seeds: Iterable[int],
    batch: int = 1,
    advance: Callable[[], object] = lambda: None,
) -> dict[str, Floats]:
    """Each contender's test AUCs, as a (seeds, label counts) table.

    For one seed all contenders get the same split and first labels, so their curves can be compared in pairs.
    `advance` is called once for each entry of the tables.
    """

    def reported_counts() -> Iterator[int]:
        for count in label_counts:
            yield count
            advance()

    curves: dict[str, list[list[float]]] = {name: [] for name in contenders}
    for seed in seeds:
        pool, test = split(task, seed)
        for name, contender in contenders.items():
            fit = contender(pool.bags, seed)
            curves[name].append(learning_curve(fit, pool, test, reported_counts(), batch, seed))
    return {name: np.array(rows) for name, rows in curves.items()}
