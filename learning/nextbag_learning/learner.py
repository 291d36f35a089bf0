"""The long-lived side of a session: it fits models, and keeps what one fit can pass to the next."""

from collections.abc import Mapping

from .config import LearnerConfig
from .model import Model
from .pool.bags import Pool
from .pool.cache import Cache
from .pool.snapshot import Snapshot
from .training import Labels, TrainingSet

DEFAULT_CACHE_BYTES = 2**30


class Learner:
    """Several threads may fit and use models at once, while another appends to the pool.

    Passes over the pool use `threads`, which changes no result. With more than one, give BLAS only one.
    """

    def __init__(
        self,
        config: LearnerConfig,
        pool: Pool,
        *,
        cache_bytes: int = DEFAULT_CACHE_BYTES,
        threads: int = 1,
    ) -> None:
        self.config, self.pool = config, pool
        self._threads = threads
        self._cache = Cache(cache_bytes)

    @property
    def nbytes(self) -> int:
        return self._cache.nbytes

    def fit(self, labels: TrainingSet | Labels, groups: Mapping[int, str] | None = None) -> Model:
        """From a training set, or from labels and groups for the whole pool. Caches change only the time."""
        training = (
            labels if isinstance(labels, TrainingSet) else TrainingSet(len(self.pool), labels, groups or {})
        )
        if training.pool_size > len(self.pool):
            raise ValueError(f"the pool has {len(self.pool)} bags, not {training.pool_size}")
        snapshot = Snapshot(
            self.pool, training.pool_size, self._cache, self.config.seed, self._threads, training.excluded
        )
        if not training.descriptions.keys() <= set(range(len(self.config.classes))):
            raise ValueError(f"descriptions must be for classes 0 to {len(self.config.classes) - 1}")
        for bag, marks in training.marks.items():
            if not 0 <= min(marks) <= max(marks) < snapshot.sizes[bag]:
                raise ValueError(
                    f"the marks of bag {bag} must be on instances 0 to {snapshot.sizes[bag] - 1}"
                )
        return Model(self.config, snapshot, training)
