"""One SVM over the sum of the witness, extent, set and flag kernels."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

import numpy as np

from ...arrays import Bools, Floats, Ints, smallest
from ...pool.bags import Bags
from ...pool.reduction import EXACT_SIZE, covered
from ...work import lazy
from ..base import Method, Problem, Scorer, Solution
from ..svm import solve_large_svm, solve_svm
from .detector import median_size, suits_detector, train_detector
from .flags import Flags
from .landmarks import Landmarks
from .prototypes import train_prototypes
from .space import SphereSpace
from .sphere import Sphere
from .summaries import ExtentKernel, SetFeatures, Summaries, extents_of
from .witnesses import Finder, Finding

EXTENT_WEIGHT = 2.5
SET_WEIGHT = 3.5
COST = 1.5
"""The SVM's C."""

SHUFFLED_WEIGHT = 1.0

SHARED_KERNEL_VALUES = 2**24
"""Up to this size, the kernel of the pool with the labeled bags is computed once for all classes."""

HUGE_BAG = 2048
KEY_CELLS, KEY_MEMBERS = 8, 32
"""In a larger bag, key instances are sought among so many members of so many cells of its cover."""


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
    """Several classes share one, of which each gives only a part a weight."""
    support_weights: Floats
    bias: float
    flags: Flags = field(default_factory=Flags.none)

    def decide(self, found: Floats, sets: Floats, extents: Floats, kernel: Floats | None = None) -> Floats:
        """The score of bags with these features from the finder, set features and raw extents.

        `kernel` is that of the extents with the support, if it is known.
        """
        scores: Floats = found @ self.prototype_weights
        scores += sets @ self.set_weights + self.bias
        scores += self._extent_scores(extents) if kernel is None else kernel @ self.support_weights
        if len(self.flags.features):
            scores += self.flags(extents).sum(axis=1)
        return scores

    @lazy
    def _extent_scores(self) -> Callable[[Floats], Floats]:
        used = self.support_weights != 0
        return self.extent_kernel.weighted_sum(self.support[used], self.support_weights[used])

    def score(self, bags: Bags) -> Floats:
        small = covered(bags, self.seed, self.sphere.cover)
        points = self.sphere.bags(small)
        kinds, allowances = self.landmarks.locate(points.instances)
        found = self.prototypes.of_bags(small, points, allowances)
        return self.decide(found, self.set_features(points.mean_of(kinds)), extents_of(bags))

    def score_instances(self, instances: Floats) -> Floats:
        """The score of a bag that holds the instance alone."""
        blocks = Bags.each_alone(instances).blocks(3 * instances.shape[1])
        return np.concatenate([self._score_alone(block) for block in blocks])

    def _score_alone(self, alone: Bags) -> Floats:
        points = self.sphere.bags(alone)
        kinds, allowances = self.landmarks.locate(points.instances)
        found = self.prototypes.of_bags(alone, points, allowances)
        return self.decide(found, self.set_features(kinds), np.tile(alone.instances, 3))


def _gram(features: Floats, kernel: Floats, mixtures: Floats) -> Floats:
    """The products of the features of real and shuffled bags, plus a kernel that the shuffled ones mix."""
    gram, count, mixed = features @ features.T, len(kernel), mixtures.astype(np.float32) @ kernel
    gram[:count, :count] += kernel
    gram[count:, :count] += mixed
    gram[:count, count:] += mixed.T
    gram[count:, count:] += (mixed @ mixtures.T + mixtures @ mixed.T) / 2
    return np.asarray(gram)


class AutoMethod(Method[AutoScorer]):
    @dataclass(frozen=True)
    class Options:
        """There is nothing to tune."""

    narrows = True

    @lazy
    def space(self) -> SphereSpace:
        return SphereSpace(self.snapshot)

    @lazy
    def summaries(self) -> Summaries:
        return Summaries(self.space)

    @lazy
    def _shared_supports(self) -> WeakKeyDictionary[AutoScorer, Ints]:
        """The bags that are a scorer's support, if it shares them with other classes."""
        return WeakKeyDictionary()

    def _find_witnesses(self, problem: Problem) -> Finding:
        space = self.space
        if not suits_detector(self.snapshot):
            return train_prototypes(space, problem)
        finding = train_detector(space, problem)
        # A cover's means have lost some of the length that the detector goes by, and keep their angles.
        is_covered = median_size(self.snapshot) > EXACT_SIZE
        return finding.beside(train_prototypes(space, problem)) if is_covered else finding

    def fit(self, problem: Problem) -> Solution[AutoScorer]:
        summaries, count = self.summaries, len(problem.indices)
        finding = self._find_witnesses(problem)
        shares = np.array([finding.weight, EXTENT_WEIGHT, SET_WEIGHT])
        witness_share, extent_share, set_share = (shares / shares.sum()).tolist()
        found, (extents, sets, flags) = finding.features, summaries.of_some(problem.indices)
        linear = np.hstack([witness_share**0.5 * found, flags, set_share**0.5 * sets])

        def kernels(rows: slice) -> Floats:
            kernel: Floats = linear[rows] @ linear[problem.basis].T
            kernel += extent_share * summaries.extent_kernel(extents[rows], extents[problem.basis])
            return kernel

        if problem.is_large:
            svm = plain = solve_large_svm(kernels, problem.basis, problem.positive, COST)
            mixtures: Floats = np.empty((0, count))
        else:
            shuffled_sets, mixtures, shuffled_positive = self._shuffle(problem)
            shuffled = np.hstack([mixtures @ linear[:, : -sets.shape[1]], set_share**0.5 * shuffled_sets])
            gram = _gram(
                np.vstack([linear, shuffled]), extent_share * summaries.among(problem.indices), mixtures
            )
            costs = np.repeat([COST, COST * SHUFFLED_WEIGHT], [count, len(mixtures)])
            svm = solve_svm(gram, np.concatenate([problem.positive, shuffled_positive]), costs)
            # Shuffled bags would stand in for a bag that calibration leaves out, so it gets an SVM without.
            plain = solve_svm(gram[:count, :count], problem.positive, COST) if len(mixtures) else svm
            sets = np.vstack([sets, shuffled_sets])

        weights = svm.weights[:count] + svm.weights[count:] @ mixtures
        used = weights != 0
        is_shared = problem.has_siblings and not problem.is_large
        scorer = AutoScorer(
            self.space.transform,
            self.snapshot.seed,
            self.space.landmarks,
            finding.finder,
            (witness_share * weights @ found).astype(np.float32),
            summaries.set_features,
            (set_share * svm.weights @ sets).astype(np.float32),
            summaries.extent_kernel,
            extents if is_shared else extents[used],
            (extent_share * (weights if is_shared else weights[used])).astype(np.float32),
            svm.bias,
            summaries.flags.weighted(weights @ flags),
        )
        if is_shared:
            self._shared_supports[scorer] = problem.indices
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
        kinds = self.summaries.kinds_of(problem.indices)
        shuffled = problem.shuffle(kinds)
        return features(shuffled.mean_of(kinds.instances)), shuffled.mixtures(kinds.sizes), shuffled.positive

    def score_pool(self, scorer: AutoScorer) -> Floats:
        sets, extents = self.summaries.sets, self.summaries.raw_extents
        found = scorer.prototypes.of_pool(self.space)
        shared = self._shared_supports.get(scorer)
        if shared is not None and len(shared) * len(sets) <= SHARED_KERNEL_VALUES:
            return scorer.decide(found(slice(None)), sets, extents, self.summaries.to_pool(shared))
        return self.snapshot.by_slices(
            lambda rows: scorer.decide(found(rows), sets[rows], extents[rows]),
            work=max(int(np.count_nonzero(scorer.support_weights)), extents.shape[1], sets.shape[1]),
        )

    def score_some(self, scorer: AutoScorer, indices: Ints) -> Floats:
        found = scorer.prototypes.of_some(self.space, indices)
        return scorer.decide(found, self.summaries.sets[indices], self.summaries.raw_extents[indices])

    def key_candidates(self, scorer: AutoScorer, index: int) -> Ints | None:
        """Of a huge bag, some members of the cells whose stand-ins score highest."""
        if self.snapshot.sizes[index] <= HUGE_BAG:
            return None
        stand_ins, cells = self.space.snapshot.divided(index)
        best = smallest(-scorer.score_instances(stand_ins), KEY_CELLS)
        return np.sort(np.concatenate([np.flatnonzero(cells == cell)[:KEY_MEMBERS] for cell in best]))

    def embed(self, scorer: AutoScorer, indices: Ints) -> Floats:
        return self.summaries.sets[indices]
