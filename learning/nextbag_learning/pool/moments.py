"""Each bag's mean, and the exact standardization of the pool."""

import numpy as np

from ..arrays import Floats
from .bags import Bags
from .geometry import Transform, reciprocal
from .snapshot import Snapshot


def bag_means(snapshot: Snapshot) -> tuple[Floats, Floats]:
    """An origin, and each bag's mean less that origin, so features far from zero lose nothing to rounding."""
    first = int(snapshot.included.argmax())
    origin = snapshot.sample.limits(snapshot.pool[first][:1])[0].astype(np.float32)

    def means(block: Bags) -> Floats:
        return block.mean_of(np.subtract(block.instances, origin, dtype=np.float64)).astype(np.float32)

    return origin, snapshot.table(("means", snapshot.limits_key, first), means, whole=True)


def standardization(snapshot: Snapshot) -> Transform:
    """To mean 0 and variance 1 over every instance of the included bags."""
    limits = snapshot.sample.limits

    def moments(instances: Floats) -> tuple[int, Floats, Floats]:
        centred = limits(instances).astype(np.float64)
        centred -= (mean := centred.mean(axis=0))
        return len(centred), mean, np.einsum("ij,ij->j", centred, centred)

    def fit() -> Transform:
        parts = snapshot.summaries(("moments", snapshot.limits_key), moments, snapshot.size)
        counts, means, squares = map(np.array, zip(*parts, strict=True))
        mean = counts @ means / counts.sum()
        variance = (squares.sum(axis=0) + counts @ (means - mean) ** 2) / counts.sum()
        return Transform.of(mean, reciprocal(np.sqrt(variance), mean))

    return snapshot.cache.memo(("standardization", snapshot.identity), fit)
