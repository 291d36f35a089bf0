"""The common kinds of instance in the pool, and how far from all of them an instance is.

Most of a bag is background, and background is much alike. So `auto` lets an instance count for less the more
crowded its part of the sphere is, as TF-IDF does with a common word.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...arrays import Floats
from ...pool.geometry import squared_norms, unit_rows
from ...pool.snapshot import Snapshot
from ...stored import Stored
from .sphere import Sphere, sample_with_bags

LANDMARKS = 128
LANDMARK_ROUNDS = 3
SHARPNESS = 6.0
"""The instance kernel is `exp(SHARPNESS * (cosine - 1))`."""

CROWDED = 3.0
"""An instance's crowding is the sum of its squared kernels with the landmarks, and at most this."""

ALLOWANCE = 0.5
"""The share of its squared distance from the landmarks that an instance is forgiven against a prototype."""


@dataclass(frozen=True, eq=False)
class Landmarks(Stored):
    points: Floats

    @classmethod
    def fit(cls, snapshot: Snapshot, sphere: Sphere) -> Landmarks:
        """A few rounds of k-means."""
        instances, _ = sample_with_bags(snapshot)
        sample = sphere(instances)
        # Between two copies of an instance, rounding would decide which one draws the members.
        distinct = {instance.tobytes(): row for row, instance in enumerate(instances)}
        points = sample[list(distinct.values())[:LANDMARKS]]
        for _ in range(LANDMARK_ROUNDS):
            members = np.equal.outer(np.arange(len(points)), (sample @ points.T).argmax(axis=1))
            points = unit_rows(members @ sample + 1e-3 * points)
        return cls(points)

    def kernel(self, points: Floats) -> Floats:
        kernel: Floats = points @ (SHARPNESS * self.points.T)
        kernel -= SHARPNESS
        return np.exp(kernel, out=kernel)

    def locate(self, points: Floats) -> tuple[Floats, Floats]:
        """Each point's kinds, which are its kernels with the landmarks over its crowding, and its allowance.

        A crowded point is near to many prototypes by chance, and a remote one to none, not even those of its
        own kind. Adding the allowance to its cosines evens that out.
        """
        kinds = self.kernel(points)
        crowding = np.minimum(squared_norms(kinds), CROWDED)
        kinds /= crowding[:, None]
        return kinds, np.log(crowding) * (-ALLOWANCE / (2 * SHARPNESS))
