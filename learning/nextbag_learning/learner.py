"""The long-lived side of a session: it fits models, and keeps what one fit can pass to the next."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from .bags import Pool
from .cache import Cache
from .config import LearnerConfig
from .model import Model
from .snapshot import Snapshot
from .validation import group_numbers

DEFAULT_CACHE_BYTES = 2**30


class Learner:
    """`pause` is called between blocks of work. It may run other work, or raise to abandon this."""

    def __init__(
        self,
        config: LearnerConfig,
        pool: Pool,
        *,
        pause: Callable[[], None] = lambda: None,
        cache_bytes: int = DEFAULT_CACHE_BYTES,
    ) -> None:
        self.config, self.pool = config, pool
        self._pause = pause
        self._cache = Cache(cache_bytes)

    @property
    def nbytes(self) -> int:
        return self._cache.nbytes

    def fit(self, labels: Mapping[int, Sequence[int]], groups: Mapping[int, str] | None = None) -> Model:
        """From the class indices of each labeled bag. The caches change how long it takes, and no more."""
        labeled = sorted(labels)
        if labeled and not 0 <= labeled[0] <= labeled[-1] < len(self.pool):
            raise ValueError(f"labels must be for bags 0 to {len(self.pool) - 1}")
        truth = np.zeros((len(labeled), len(self.config.classes)), bool)
        for row, bag in enumerate(labeled):
            for index in labels[bag]:
                truth[row, index] = True
        if not self.config.multi_label and (truth.sum(axis=1) != 1).any():
            raise ValueError("each label must be exactly one class, unless the session is multi-label")
        numbers = group_numbers([(groups or {}).get(bag, bag) for bag in labeled])
        snapshot = Snapshot(self.pool, self._cache, self._pause, self.config.seed)
        return Model(self.config, snapshot, np.array(labeled, np.int64), truth, numbers)
