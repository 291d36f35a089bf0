"""The query strategies, by the name that a session's settings use."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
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
    seen: Ints
    trained: bool
    described: bool

    @property
    def has_only_examples(self) -> bool: ...
    def scores(self) -> Floats: ...
    def margins(self) -> Floats: ...
    def embed(self, indices: Ints) -> Floats: ...


class Strategy(ABC):
    @abstractmethod
    def select(self, model: Ranker, n: int, free: Bools, taken: Sequence[int]) -> Selection:
        """Choose up to `n` of the `free` bags, best first."""


class SimpleMargin(Strategy):
    """Closest to the boundary: Tong and Koller, JMLR 2001. Batches follow Brinker, ICML 2003."""

    def select(self, model: Ranker, n: int, free: Bools, taken: Sequence[int]) -> Selection:
        if not model.trained:
            return cold_start(model, n, free, taken)
        return Selection(diverse_batch(model.margins(), model.embed, n, free, taken), "margin")


class MostPositive(Strategy):
    """Highest score first, for finding rare positives."""

    def select(self, model: Ranker, n: int, free: Bools, taken: Sequence[int]) -> Selection:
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
    if model.described:
        return Selection(highest(model, n, free, taken), "described")
    if model.has_only_examples:
        return Selection(highest(model, n, free, taken), "similar")
    chosen = explore(model.snapshot, n, free, [*model.seen, *taken]) if free.any() else []
    if len(chosen) < n:
        free[chosen] = False
        chosen += at_random(model, n - len(chosen), free)
    return Selection(chosen, "explore")


def highest(model: Ranker, n: int, free: Bools, taken: Sequence[int]) -> list[int]:
    if n == 1 and not len(taken):
        return list(cheapest(-model.scores(), 1, free).tolist())
    return copies_last(model.snapshot, cheapest(-model.scores(), n + MOST_COPIES, free), n, taken)


def at_random(model: Ranker, n: int, free: Bools) -> list[int]:
    order = np.random.default_rng(model.snapshot.seed).random(model.snapshot.size)
    return list(cheapest(order, n, free).tolist())


def cheapest(costs: Floats, n: int, free: Bools) -> Ints:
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
