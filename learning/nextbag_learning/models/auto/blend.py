"""One SVM over the sum of the witness, extent, set and flag kernels."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from ...arrays import Bools, Floats, Ints
from ...pool.bags import Bags
from ...pool.reduction import EXACT_SIZE, covered
from ...work import lazy, slices
from ..base import Method, Problem, Scorer, Solution
from ..svm import solve_large_svm, solve_svm
from .detector import train_detector
from .flags import Flags
from .landmarks import Landmarks
from .prototypes import train_prototypes
from .space import SphereSpace
from .sphere import Sphere, holds_counts
from .summaries import ExtentKernel, SetFeatures, Summaries, extents_of
from .witnesses import Finder, Finding

EXTENT_WEIGHT = 2.5
SET_WEIGHT = 3.5
COST = 1.5
"""The SVM's C."""

SHUFFLED_WEIGHT = 1.0

EMBEDDING_FEATURES = 256
GRID_FEATURES = 48
GRID_INSTANCES = 16
"""The detector serves a pool as wide as an embedding, or a narrower one whose median bag is this large."""


@dataclass(frozen=True, eq=False)
class AutoScorer(Scorer):
    sphere: Sphere
    seed: int
    landmarks: Landmarks
    prototypes: Finder
    """Or another finder. Model files fix the name."""
    prototype_weights: Floats
    set_features: SetFeatures
    set_weights: Floats
    extent_kernel: ExtentKernel
    support: Floats
    support_weights: Floats
    bias: float
    flags: Flags = field(default_factory=Flags.none)

    def decide(self, found: Floats, sets: Floats, extents: Floats) -> Floats:
        """The score of bags with these features from the finder, set features and raw extents."""
        scores: Floats = found @ self.prototype_weights
        scores += sets @ self.set_weights + self.bias
        scores += self._extent_scores(extents)
        if len(self.flags.features):
            scores += self.flags(extents).sum(axis=1)
        return scores

    @lazy
    def _extent_scores(self) -> Callable[[Floats], Floats]:
        return self.extent_kernel.weighted_sum(self.support, self.support_weights)

    def score(self, bags: Bags) -> Floats:
        small = covered(bags, self.seed, self.sphere.cover)
        points = self.sphere.bags(small)
        kinds, allowances = self.landmarks.locate(points.instances)
        found = self.prototypes.of_bags(small, points, allowances)
        return self.decide(found, self.set_features(points.mean_of(kinds)), extents_of(bags))

    def score_instances(self, instances: Floats) -> Floats:
        """The score of a bag that holds the instance alone."""
        alone = Bags(instances, np.arange(len(instances) + 1))
        return np.concatenate([self.score(block) for block in alone.blocks(3 * alone.width)])


class AutoMethod(Method[AutoScorer]):
    @dataclass(frozen=True)
    class Options:
        """There is nothing to tune."""

    @lazy
    def space(self) -> SphereSpace:
        return SphereSpace(self.snapshot)

    @lazy
    def summaries(self) -> Summaries:
        return Summaries(self.space)

    def _find_witnesses(self, problem: Problem) -> Finding:
        snapshot, space = self.snapshot, self.space
        size = np.median(snapshot.sizes[snapshot.sample.bags])
        narrowest = GRID_FEATURES if size >= GRID_INSTANCES else EMBEDDING_FEATURES
        # Among few features, or counts that are mostly zero, a kind of thing is a place and no direction.
        if snapshot.pool.width < narrowest or holds_counts(snapshot):
            return train_prototypes(space, problem)
        finding = train_detector(space, problem)
        # A cover's means have lost some of the length that the detector goes by, and keep their angles.
        return finding.beside(train_prototypes(space, problem)) if size > EXACT_SIZE else finding

    def fit(self, problem: Problem) -> Solution[AutoScorer]:
        summaries, count, basis = self.summaries, len(problem.indices), problem.basis
        finding = self._find_witnesses(problem)
        shares = np.array([finding.weight, EXTENT_WEIGHT, SET_WEIGHT])
        witness_share, extent_share, set_share = (shares / shares.sum()).tolist()
        found, extents = finding.features, summaries.extents(problem.indices)
        sets = summaries.sets[problem.indices].astype(np.float64)
        flags = summaries.flags(summaries.raw_extents[problem.indices])
        linear = np.hstack([witness_share**0.5 * found, flags])

        def unshuffled_kernels(rows: slice) -> Floats:
            kernel: Floats = linear[rows] @ linear[basis].T
            kernel += extent_share * summaries.extent_kernel(extents[rows], extents[basis])
            return kernel

        def all_kernels(rows: slice) -> Floats:
            return np.asarray(unshuffled_kernels(rows) + set_share * sets[rows] @ sets[basis].T)

        if problem.is_large:
            svm = plain = solve_large_svm(all_kernels, basis, problem.positive, COST)
            mixtures: Floats = np.empty((0, count))
        else:
            shuffled_sets, mixtures, shuffled_positive = self._shuffle(problem)
            gram = np.concatenate([unshuffled_kernels(rows) for rows in slices(count, count)])
            mixed, sets = mixtures @ gram, np.vstack([sets, shuffled_sets])
            gram = np.block([[gram, mixed.T], [mixed, mixed @ mixtures.T]]) + set_share * sets @ sets.T
            gram = (gram + gram.T) / 2
            costs = np.repeat([COST, COST * SHUFFLED_WEIGHT], [count, len(mixtures)])
            svm = solve_svm(gram, np.concatenate([problem.positive, shuffled_positive]), costs)
            # Shuffled bags would stand in for a bag that calibration leaves out, so it gets an SVM without.
            plain = solve_svm(gram[:count, :count], problem.positive, COST) if len(mixtures) else svm

        weights = svm.weights[:count] + svm.weights[count:] @ mixtures
        used = weights != 0
        scorer = AutoScorer(
            self.space.transform,
            self.snapshot.seed,
            self.space.landmarks,
            finding.finder,
            (witness_share * weights @ found).astype(np.float32),
            summaries.set_features,
            (set_share * svm.weights @ sets).astype(np.float32),
            summaries.extent_kernel,
            extents[used],
            (extent_share * weights[used]).astype(np.float32),
            svm.bias,
            summaries.flags.weighted(weights @ flags),
        )
        excess = found - finding.unseen_features
        return Solution(scorer, plain, plain.fitted - excess @ (witness_share * plain.weights @ found))

    def _shuffle(self, problem: Problem) -> tuple[Floats, Floats, Bools]:
        """SMILe's bags: their set features, the share that each labeled bag has in them, and their labels.

        A maximum grows with a bag's size, so in the other two kernels a shuffled bag's size would give
        its label away. There it counts as the mixture of the bags that it was drawn from.
        """
        features, count = self.summaries.set_features, len(problem.indices)
        if not problem.smile.bags:
            return np.empty((0, len(features.centre))), np.empty((0, count)), np.empty(0, bool)
        kinds = self.space.kinds_of(problem.indices)
        shuffled = problem.shuffle(kinds)
        return features(shuffled.mean_of(kinds.instances)), shuffled.mixtures(kinds.sizes), shuffled.positive

    def score_pool(self, scorer: AutoScorer) -> Floats:
        sets, extents = self.summaries.sets, self.summaries.raw_extents
        found = scorer.prototypes.of_pool(self.space)
        return self.snapshot.by_slices(
            lambda rows: scorer.decide(found(rows), sets[rows], extents[rows]),
            work=max(len(scorer.support), extents.shape[1], sets.shape[1]),
        )

    def score_some(self, scorer: AutoScorer, indices: Ints) -> Floats:
        found = scorer.prototypes.of_some(self.space, indices)
        return scorer.decide(found, self.summaries.sets[indices], self.summaries.raw_extents[indices])

    def embed(self, scorer: AutoScorer, indices: Ints) -> Floats:
        return self.summaries.sets[indices]
