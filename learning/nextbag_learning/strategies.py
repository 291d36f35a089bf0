"""Which bags to ask about next."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from .arrays import Bools, Floats, Ints, smallest
from .geometry import squared_norms

if TYPE_CHECKING:
    from .model import Model

WINDOW = 64
"""The best bags by the strategy, among which a diverse batch is sought."""

PICKS_PER_WINDOW = 16
DIVERSITY = 1.0


@dataclass(frozen=True)
class Selection:
    indices: list[int]
    reason: str


class Strategy(ABC):
    @abstractmethod
    def select(self, model: Model, n: int, free: Bools, taken: Sequence[int]) -> Selection:
        """Choose up to `n` of the `free` bags, best first."""


class SimpleMargin(Strategy):
    """Closest to the boundary: Tong and Koller, JMLR 2001. Batches follow Brinker, ICML 2003."""

    def select(self, model: Model, n: int, free: Bools, taken: Sequence[int]) -> Selection:
        if not model.trained:
            return model.cold_start.select(n, free, taken)
        return Selection(diverse_batch(model.margins(), model.embed, n, free, taken), "margin")


class MostPositive(Strategy):
    """Highest score first, for finding rare positives."""

    def select(self, model: Model, n: int, free: Bools, taken: Sequence[int]) -> Selection:
        if not model.trained:
            return model.cold_start.select(n, free, taken)
        return Selection(cheapest(-model.scores(), n, free).tolist(), "most_positive")


class Random(Strategy):
    """The control: one seeded order of the pool, whatever the labels."""

    def select(self, model: Model, n: int, free: Bools, taken: Sequence[int]) -> Selection:
        order = np.random.default_rng(model.config.seed).random(model.pool_size)
        return Selection(cheapest(order, n, free).tolist(), "random")


STRATEGIES: dict[str, Strategy] = {
    "simple_margin": SimpleMargin(),
    "random": Random(),
    "most_positive": MostPositive(),
}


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
        vectors = vectors - vectors[: len(window)].mean(axis=0)
        vectors /= np.sqrt(squared_norms(vectors))[:, None] + 1e-12
        likeness = np.maximum(vectors @ vectors[: len(window)].T, 0)
        penalty = likeness[len(window) :].max(axis=0, initial=0)
        own = costs[window].astype(np.float64)
        weight = DIVERSITY * (own[-1] - own[0])
        picks = []
        for _ in range(min(PICKS_PER_WINDOW, n - len(chosen), len(window))):
            picks.append(pick := int(np.argmin(own + weight * penalty)))
            own[pick] = np.inf
            penalty = np.maximum(penalty, likeness[pick])
        chosen += window[picks].tolist()
        ranked = np.delete(ranked, picks)
    return chosen
