"""How like some given instances is each bag? They come from a search or a description, and need no label."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from ..arrays import Floats, Rows, digest, smallest
from ..pool.bags import Bags
from ..pool.geometry import squared_norms
from ..pool.reduction import covered
from ..pool.snapshot import PoolBlock, Snapshot
from ..pool.space import Space
from .auto.detector import Detector, suits_detector
from .auto.directions import Teacher
from .auto.space import SphereSpace
from .auto.sphere import Sphere, fit_sphere
from .base import Likeness
from .terms import likeness_of_terms

REFERENCE_BAGS = 256
MOST_POINTS = 16
SHARPNESS = 2.0
"""How strongly an example's instance that is rare in the pool outweighs a common one."""


@dataclass(frozen=True, eq=False)
class CosineLikeness(Likeness):
    """A weighted sum, over the example's instances, of the cosine with the bag's nearest one."""

    sphere: Sphere
    seed: int
    points: Floats
    usual: Floats
    weights: Floats

    def score(self, bags: Bags) -> Floats:
        points = self.sphere.bags(covered(bags, self.seed))
        return self._decide(points.max_of(points.instances @ self.points.T))

    def _decide(self, cosines: Floats) -> Floats:
        return np.asarray((cosines - self.usual) @ self.weights)

    def score_instances(self, instances: Floats) -> Floats:
        return np.asarray(((self.sphere(instances) @ self.points.T - self.usual) * self.weights).max(axis=1))

    def score_pool(self, snapshot: Snapshot) -> Floats:
        """With the whitening moved onto the few points, a pass is one thin product."""
        sphere = self.sphere
        directions, lifts = sphere.scale @ self.points[:, :-1].T, sphere.lift * self.points[:, -1]

        def compute(block: PoolBlock) -> Floats:
            centred = block.instances - sphere.centre
            lengths = snapshot.cache.memo(
                (snapshot.key, "lengths on sphere", block.start, len(block)),
                lambda: np.sqrt(squared_norms(centred @ sphere.scale) + sphere.lift**2),
            )
            return self._decide(block.max_of((centred @ directions + lifts) / lengths[:, None]))

        return snapshot.table((snapshot.key, "like", digest(self.points)), compute)


@dataclass(frozen=True, eq=False)
class DirectionLikeness(Likeness):
    """Among embeddings: how far a bag reaches in the direction of what is odd in the example."""

    sphere: Sphere
    seed: int
    detector: Detector

    def score(self, bags: Bags) -> Floats:
        return self.detector.maxima(covered(bags, self.seed, self.sphere.cover))[:, 0]

    def score_instances(self, instances: Floats) -> Floats:
        return self.detector.maxima(Bags.each_alone(instances))[:, 0]

    def score_pool(self, snapshot: Snapshot) -> Floats:
        return self.detector.of_pool(SphereSpace(snapshot))(slice(None))[:, 0]


def _dense_likeness(instances: Floats, snapshot: Snapshot) -> Likeness:
    if not suits_detector(snapshot):
        return _cosine_likeness(instances, snapshot)
    space, example = SphereSpace(snapshot), Bags.join([snapshot.sample.limits(instances)])
    teacher = Teacher(space)
    direction = teacher.towards(covered(example, snapshot.seed, space.transform.cover).instances)
    detector = Detector(teacher.centre, direction[None], np.zeros(1, np.float32), np.ones(1, np.float32))
    return DirectionLikeness(space.transform, snapshot.seed, detector)


def _cosine_likeness(instances: Floats, snapshot: Snapshot) -> CosineLikeness:
    space = Space(snapshot, "sphere", fit_sphere)
    assert isinstance(space.transform, Sphere)
    example = covered(Bags.join([snapshot.sample.limits(instances)]), snapshot.seed)
    points = space.transform(example.instances)
    reference = snapshot.cache.memo(
        (space.key, "reference"), lambda: space.take(snapshot.sample_bags(REFERENCE_BAGS))
    )
    cosines = np.vstack([block.max_of(block.instances @ points.T) for block in reference.blocks(len(points))])
    usual = cosines.mean(axis=0)
    kept = smallest(usual, MOST_POINTS)
    weights = softmax(-SHARPNESS * usual[kept] / (usual.std() + 1e-6))
    return CosineLikeness(space.transform, snapshot.seed, points[kept], usual[kept], weights)


def likeness_to(instances: Rows, snapshot: Snapshot) -> Likeness:
    """The instances may be sparse or dense, whichever the pool is."""
    instances = snapshot.pool.conformed(instances)
    make = likeness_of_terms if snapshot.pool.sparse else _dense_likeness
    return snapshot.cache.memo(
        (snapshot.key, "likeness", digest(instances)), lambda: make(instances, snapshot)
    )
