"""The query strategies, by the name that a session's settings use."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from ..arrays import Bools, Floats, Ints, smallest
from ..pool.geometry import unit_rows
from ..pool.snapshot import Snapshot
from .copies import copies_last
from .exploration import explore

WINDOW = 128
"""The best bags by the strategy, among which a diverse batch is sought."""

MOST_COPIES = 512
"""Near-copies that a batch of the highest scores passes over, at most."""

PATIENCE = 10
"""Answers for each described class before a description that has found nothing has to take turns."""

STRIDE = 4
"""With each positive and no negative yet, a query goes this many times as far down a description's order."""

PICKS_PER_WINDOW = 16
DIVERSITY = 4.0
"""What being the same as a chosen bag costs, in multiples of the range of costs in the window."""


@dataclass(frozen=True)
class Selection:
    indices: list[int]
    reason: str
    instances: list[int] | None = None
    """In a session that asks about instances: the one to ask about in each bag."""


class Ranker(Protocol):
    """What a strategy may ask of a `Model`."""

    snapshot: Snapshot
    labeled: Ints
    seen: Ints
    """The bags with a label or a mark."""
    trained: bool
    described: list[int]
    sought: list[int]
    """The described classes that have no example yet."""

    @property
    def has_only_examples(self) -> bool: ...
    def scores(self, class_index: int | None = None) -> Floats: ...
    def field(self, n: int, free: Bools) -> tuple[Floats, Bools]: ...
    def embed(self, indices: Ints) -> Floats: ...


class Strategy(ABC):
    seeks_all = False

    @abstractmethod
    def select(self, model: Ranker, n: int, free: Bools, taken: Sequence[int]) -> Selection:
        """Choose up to `n` of the `free` bags, best first."""


class Guided(Strategy):
    """One that goes by the model, and so lets descriptions look for the classes that it lacks."""

    @abstractmethod
    def by_labels(self, model: Ranker, n: int, free: Bools, taken: Sequence[int]) -> Selection: ...

    def select(self, model: Ranker, n: int, free: Bools, taken: Sequence[int]) -> Selection:
        if not model.sought:
            return self.by_labels(model, n, free, taken)
        turns = _turns(model, len(model.seen) + len(taken), min(n, int(free.sum())))
        picks: dict[int | None, Iterator[int]] = {}
        reason = "described"
        for sought, count in Counter(turns).items():
            if sought is None:
                selection = self.by_labels(model, count, free.copy(), taken)
                chosen, reason = selection.indices, reason if picks else selection.reason
            else:
                chosen = highest(model, count, free, taken, sought)
            picks[sought], free[chosen], taken = iter(chosen), False, [*taken, *chosen]
        return Selection([next(picks[sought]) for sought in turns], reason)


def _turns(model: Ranker, answers: int, n: int) -> list[int | None]:
    """For each of the next queries, the class whose description chooses it, if any does.

    Beside a trained model their turns grow ever rarer. Blind exploration never gets more than half.
    """
    sought, rounds = model.sought, answers // (PATIENCE * len(model.described))
    period = 2 + rounds if model.trained else min(2, 1 + rounds)
    return [None if at % period else sought[at // period % len(sought)] for at in range(answers, answers + n)]


class SimpleMargin(Guided):
    """Closest to the boundary: Tong and Koller, JMLR 2001. Batches follow Brinker, ICML 2003."""

    def by_labels(self, model: Ranker, n: int, free: Bools, taken: Sequence[int]) -> Selection:
        if model.described and model.has_only_examples:
            # A good description would give positives for a long time, and a boundary needs a negative.
            passed = min(STRIDE ** len(model.labeled), (int(free.sum()) - n) // 2)
            free[cheapest(-model.scores(), max(0, passed), free)] = False
        if not model.trained:
            return cold_start(model, n, free, taken)
        margins, field = model.field(n, free)
        return Selection(diverse_batch(margins, model.embed, n, field, taken), "margin")


class MostPositive(Guided):
    """Highest score first, for finding rare positives."""

    seeks_all = True

    def by_labels(self, model: Ranker, n: int, free: Bools, taken: Sequence[int]) -> Selection:
        if not model.trained:
            return cold_start(model, n, free, taken)
        return Selection(highest(model, n, free, taken), "most_positive")


class Random(Strategy):
    """The control: one seeded order of the pool, whatever the labels."""

    def select(self, model: Ranker, n: int, free: Bools, taken: Sequence[int]) -> Selection:
        return Selection(at_random(model, n, free), "random")


STRATEGIES: dict[str, Strategy] = {
    "simple_margin": SimpleMargin(),
    "random": Random(),
    "most_positive": MostPositive(),
}


def cold_start(model: Ranker, n: int, free: Bools, taken: Sequence[int]) -> Selection:
    if model.has_only_examples:
        return Selection(highest(model, n, free, taken), "described" if model.described else "similar")
    chosen = explore(model.snapshot, n, free, [*model.seen, *taken]) if free.any() else []
    if len(chosen) < n:
        free[chosen] = False
        chosen += at_random(model, n - len(chosen), free)
    return Selection(chosen, "explore")


def highest(
    model: Ranker, n: int, free: Bools, taken: Sequence[int], class_index: int | None = None
) -> list[int]:
    costs = -model.scores(class_index)
    if n == 1 and not len(taken):
        return list(cheapest(costs, 1, free).tolist())
    return copies_last(model.snapshot, cheapest(costs, n + MOST_COPIES, free), n, taken)


def at_random(model: Ranker, n: int, free: Bools) -> list[int]:
    order = np.random.default_rng(model.snapshot.seed).random(model.snapshot.size)
    return list(cheapest(order, n, free).tolist())


def cheapest(costs: Floats, n: int, free: Bools) -> Ints:
    if np.count_nonzero(free) < len(free) // 4:
        bags = np.flatnonzero(free)
        return bags[smallest(costs[bags], n)]
    best = smallest(np.where(free, costs, np.inf), n)
    return best[free[best]]


def diverse_batch(
    costs: Floats, embed: Callable[[Ints], Floats], n: int, free: Bools, taken: Sequence[int]
) -> list[int]:
    """Greedily, the bag of least cost plus likeness to the bags already chosen or taken."""
    if n == 1 and not len(taken):
        return list(cheapest(costs, 1, free).tolist())
    ranked = cheapest(costs, WINDOW + n, free)
    chosen: list[int] = []
    while len(chosen) < n and len(ranked):
        window = ranked[:WINDOW]
        vectors = embed(np.concatenate([window, np.array([*taken, *chosen], np.int64)]))
        vectors = unit_rows(vectors - vectors[: len(window)].mean(axis=0))
        vectors, others = vectors[: len(window)], vectors[len(window) :]
        penalty = (others @ vectors.T).max(axis=0, initial=0)
        own = costs[window].astype(np.float64)
        weight = DIVERSITY * (own[-1] - own[0]) + 1e-9
        picks = []
        for _ in range(min(PICKS_PER_WINDOW, n - len(chosen), len(window))):
            picks.append(pick := int(np.argmin(own + weight * penalty)))
            own[pick] = np.inf
            penalty = np.maximum(penalty, vectors @ vectors[pick])
        chosen += window[picks].tolist()
        ranked = np.delete(ranked, picks)
    return chosen
