"""One SVM over the sum of the prototype, extent, set and flag kernels."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from ...arrays import Bools, Floats, Ints
from ...pool.bags import Bags
from ...work import lazy, slices
from ..base import Method, Problem, Scorer, Solution
from ..svm import solve_large_svm, solve_svm
from .flags import Flags
from .landmarks import Landmarks
from .prototypes import Choice, Prototypes, choose_prototypes
from .space import SphereSpace, nearest_on_sphere
from .sphere import Sphere
from .summaries import ExtentKernel, SetFeatures, Summaries, extents_of

EXTENT_WEIGHT = 2.5
SET_WEIGHT = 3.5
PROTOTYPE_WEIGHT = 0.4
GAP_WEIGHT = 1.5
"""What the prototype kernel's weight gains for each deviation by which it separates left-out bags."""

PROTOTYPE_WEIGHT_RANGE = 0.05, 4.0
COST = 1.5
"""The SVM's C."""

SHUFFLED_WEIGHT = 1.0


@dataclass(frozen=True, eq=False)
class AutoScorer(Scorer):
    sphere: Sphere
    seed: int
    landmarks: Landmarks
    prototypes: Prototypes
    prototype_weights: Floats
    set_features: SetFeatures
    set_weights: Floats
    extent_kernel: ExtentKernel
    support: Floats
    support_weights: Floats
    bias: float
    flags: Flags = field(default_factory=Flags.none)

    def decide(self, distances: Floats, sets: Floats, extents: Floats) -> Floats:
        """The score of bags with these distances from the prototypes, set features and raw extents."""
        scores: Floats = self.prototypes.features(distances) @ self.prototype_weights
        scores += sets @ self.set_weights + self.bias
        scores += self._extent_scores(extents)
        if len(self.flags.features):
            scores += self.flags(extents).sum(axis=1)
        return scores

    @lazy
    def _extent_scores(self) -> Callable[[Floats], Floats]:
        return self.extent_kernel.weighted_sum(self.support, self.support_weights)

    def score(self, bags: Bags) -> Floats:
        points = self.sphere.points_of(bags, self.seed)
        kinds, allowances = self.landmarks.locate(points.instances)
        distances = nearest_on_sphere(points, allowances, self.prototypes.points)
        return self.decide(distances, self.set_features(points.mean_of(kinds)), extents_of(bags))

    def score_instances(self, instances: Floats) -> Floats:
        """The score of a bag that holds the instance alone."""
        alone = Bags(instances, np.arange(len(instances) + 1))
        return np.concatenate([self.score(block) for block in alone.blocks(3 * alone.width)])


def kernel_shares(gap: float) -> list[float]:
    """Of the prototype, extent and set kernels. Prototypes count as far as they hold for left-out bags."""
    trust = np.clip(PROTOTYPE_WEIGHT + GAP_WEIGHT * gap, *PROTOTYPE_WEIGHT_RANGE)
    weights = np.array([trust, EXTENT_WEIGHT, SET_WEIGHT])
    return list((weights / weights.sum()).tolist())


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

    def fit(self, problem: Problem) -> Solution[AutoScorer]:
        summaries, count, basis = self.summaries, len(problem.indices), problem.basis
        choice = choose_prototypes(self.space, problem.of_rows(basis))
        prototype_share, extent_share, set_share = kernel_shares(choice.gap)
        closeness, unseen_closeness = self._closeness(choice, problem)
        matches = choice.prototypes.of_closeness(closeness).astype(np.float64)
        extents, sets = summaries.extents(problem.indices), summaries.sets[problem.indices].astype(np.float64)
        flags = summaries.flags(summaries.raw_extents[problem.indices])

        def unshuffled_kernels(rows: slice) -> Floats:
            kernel: Floats = prototype_share * matches[rows] @ matches[basis].T
            kernel += extent_share * summaries.extent_kernel(extents[rows], extents[basis])
            kernel += flags[rows] @ flags[basis].T
            return kernel

        def all_kernels(rows: slice) -> Floats:
            return unshuffled_kernels(rows) + set_share * sets[rows] @ sets[basis].T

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
            choice.prototypes,
            (prototype_share * weights @ matches).astype(np.float32),
            summaries.set_features,
            (set_share * svm.weights @ sets).astype(np.float32),
            summaries.extent_kernel,
            extents[used],
            (extent_share * weights[used]).astype(np.float32),
            svm.bias,
            summaries.flags.weighted(weights @ flags),
        )
        excess = matches - choice.prototypes.of_closeness(unseen_closeness)
        return Solution(scorer, plain, plain.fitted - excess @ (prototype_share * plain.weights @ matches))

    def _closeness(self, choice: Choice, problem: Problem) -> tuple[Floats, Floats]:
        """Each labeled bag's to the prototypes: as it is, and had the bag had no say in their choice."""
        closeness, flattered = choice.closeness, np.zeros(len(problem.indices), bool)
        if problem.is_large:
            closeness = choice.prototypes.closeness(
                self.space.from_some(problem.indices, choice.prototypes.sources)
            )
            closeness[problem.basis] = choice.closeness
        flattered[problem.basis] = problem.positive[problem.basis]
        return closeness, closeness - choice.optimism * flattered[:, None]

    def _shuffle(self, problem: Problem) -> tuple[Floats, Floats, Bools]:
        """SMILe's bags: their set features, the share that each labeled bag has in them, and their labels.

        A maximum grows with a bag's size, so in the other two kernels a shuffled bag's size would give
        its label away. There it counts as the mixture of the bags that it was drawn from.
        """
        features, count = self.summaries.set_features, len(problem.indices)
        if not problem.smile.bags:
            return np.empty((0, len(features.centre))), np.empty((0, count)), np.empty(0, bool)
        labeled = self.space.take(problem.indices)
        shuffled = problem.shuffle(labeled)
        drawn, compact = shuffled.compact()
        kinds, _ = self.space.landmarks.locate(labeled.instances[drawn])
        sizes = np.diff(shuffled.offsets)
        owners = np.repeat(np.arange(count), labeled.sizes)[shuffled.rows]
        cells = np.repeat(np.arange(len(sizes)) * count, sizes) + owners
        mixtures = np.bincount(cells, minlength=len(sizes) * count).reshape(-1, count) / sizes[:, None]
        return features(compact.mean_of(kinds)), mixtures, shuffled.positive

    def score_pool(self, scorer: AutoScorer) -> Floats:
        columns = self.space.to_pool(scorer.prototypes.sources.tolist())
        sets, extents = self.summaries.sets, self.summaries.raw_extents

        def decide(rows: slice) -> Floats:
            return scorer.decide(np.array([column[rows] for column in columns]).T, sets[rows], extents[rows])

        return self.snapshot.by_slices(decide, work=max(len(scorer.support), extents.shape[1], sets.shape[1]))

    def score_some(self, scorer: AutoScorer, indices: Ints) -> Floats:
        distances = self.space.to_some(indices, scorer.prototypes.points)
        return scorer.decide(distances, self.summaries.sets[indices], self.summaries.raw_extents[indices])

    def embed(self, scorer: AutoScorer, indices: Ints) -> Floats:
        return self.summaries.sets[indices]
