"""The long-lived side of a session: it fits models, and keeps what one fit can pass to the next."""

from collections.abc import Callable, Mapping, Sequence

from .bags import Pool
from .cache import Cache
from .config import LearnerConfig
from .labels import Labels
from .model import Model
from .snapshot import Snapshot

DEFAULT_CACHE_BYTES = 2**30


class Learner:
    """`pause` is called between blocks of work. It may run other work, or raise to abandon this.

    Passes over the pool use `threads`, which changes no result. With more than one, give BLAS only one.
    """

    def __init__(
        self,
        config: LearnerConfig,
        pool: Pool,
        *,
        pause: Callable[[], None] = lambda: None,
        cache_bytes: int = DEFAULT_CACHE_BYTES,
        threads: int = 1,
    ) -> None:
        self.config, self.pool = config, pool
        self._pause, self._threads = pause, threads
        self._cache = Cache(cache_bytes)

    @property
    def nbytes(self) -> int:
        return self._cache.nbytes

    def fit(self, labels: Mapping[int, Sequence[int]], groups: Mapping[int, str] | None = None) -> Model:
        """From the class indices of each labeled bag. The caches change how long it takes, and no more."""
        if labels and not 0 <= min(labels) <= max(labels) < len(self.pool):
            raise ValueError(f"labels must be for bags 0 to {len(self.pool) - 1}")
        snapshot = Snapshot(self.pool, self._cache, self._pause, self.config.seed, self._threads)
        return Model(self.config, snapshot, Labels.of(labels, groups or {}, self.config))
