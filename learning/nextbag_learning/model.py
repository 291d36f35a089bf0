"""What one set of labels says about the pool."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial, reduce
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Bools, Floats, Ints, Rows
from .config import LearnerConfig
from .judging.validation import auc, doubts_about, held_out_scores
from .models import method_for
from .models.base import Likeness, Problem
from .models.calibration import calibrate, left_out_scores
from .models.described import descriptions_of, with_examples, without_examples
from .models.likeness import likeness_to
from .models.predictor import CalibratedPredictor, KeyInstance, Prediction, Predictor, in_blocks
from .models.similarity import similarity_to
from .models.terms import similarity_of_terms
from .pool.bags import Bags
from .pool.cache import nbytes_of
from .pool.limits import Limits
from .pool.snapshot import Snapshot
from .querying.field import LARGE_POOL, draw_field
from .querying.instances import select_instances
from .querying.strategies import STRATEGIES, Selection
from .training import Labels, LabelTable, MarkTable, TrainingSet, group_numbers
from .work import interruptibly, lazy, map_in_order

FEW_BAGS = 256
"""Where the pool is not scored whole, so many show the scores' spread, or are explained on their own."""


class Matches(NamedTuple):
    scores: Floats
    """For each pool bag; higher is more alike."""
    instances: Callable[[Iterable[int]], list[KeyInstance]]
    """From some bags to the instance of each that matches best."""


class Model:
    """Made by `Learner.fit`. The pool is scored on first use, so any method may take long."""

    def __init__(self, config: LearnerConfig, snapshot: Snapshot, training_set: TrainingSet) -> None:
        self.training_set = training_set
        labels = LabelTable.of(
            training_set.labels, training_set.groups, len(config.classes), config.multi_label
        )
        self.config, self.snapshot, self.pool_size = config, snapshot, snapshot.size
        self.labeled = labels.indices
        self._labels = labels
        self._method = method_for(config.model, config.model_options, snapshot)
        self._pool_scores: dict[int, Floats] = {}
        self._left_out: dict[int, Floats] = {}

        self._marks = MarkTable.of(training_set.marks, len(config.classes), config.multi_label)
        self.seen = np.union1d(self.labeled, self._marks.places[:, 0])
        self._descriptions = descriptions_of(training_set.descriptions, config.targets, snapshot)

        counts = labels.truth.sum(axis=0)
        problems = {index: self._problem(index) for index in config.targets if counts[index]}
        universal = [index for index, problem in problems.items() if problem.positive.all()]
        self._problems = {index: problem for index, problem in problems.items() if index not in universal}
        self.trained = bool(self._problems)
        self._narrows = self.trained and self._method.narrows and self.pool_size > LARGE_POOL
        self.described = list(self._descriptions)
        self.sought = [index for index in self.described if not counts[index]]
        scorers = self._boundaries() if self.trained else self._likenesses(universal)
        width = snapshot.pool.width if snapshot.size else 0
        self._predictor = Predictor(
            list(config.classes),
            config.positive_class,
            config.multi_label,
            width,
            scorers,
            self.trained,
            universal,
            snapshot.sample.limits if scorers else Limits.none(),
            snapshot.pool.sparse,
        )

    def _boundaries(self) -> dict[int, Any]:
        unmet = {index: without_examples(self._descriptions[index], self.snapshot) for index in self.sought}
        # The first fit fills the caches. A large one must stay interruptible, which other threads are not.
        first, *others = self._problems
        threads = 1 if self._problems[first].is_large or self.snapshot.has_large else self.snapshot.threads
        scorers = [self._train(first), *map_in_order(self._train, interruptibly(others), threads)]
        return dict(zip(self._problems, scorers, strict=True)) | unmet

    def _likenesses(self, with_example: list[int]) -> dict[int, Any]:
        scorers: dict[int, Likeness] = dict(self._descriptions)
        if with_example:
            make = similarity_of_terms if self.snapshot.pool.sparse else similarity_to
            like = make(self.labeled, self.snapshot)
            for index in with_example:
                scorers[index] = (
                    with_examples(scorers.get(index), like, self.snapshot) if self.described else like
                )
        return scorers

    def _train(self, index: int) -> Any:
        problem = self._problems[index]
        fit = self._method.fit(problem)
        self._left_out[index] = self._of_labeled(problem, left_out_scores(fit, self._groups(problem)))
        return fit.scorer

    def _groups(self, problem: Problem) -> Ints:
        if not len(problem.presumed):
            return self._labels.groups
        return group_numbers(problem.indices.tolist(), self.training_set.groups)

    def _of_labeled(self, problem: Problem, scores: Floats) -> Floats:
        return scores[problem.indices.searchsorted(self.labeled)]

    @lazy
    def predictor(self) -> CalibratedPredictor:
        """What `save` writes: the model apart from its pool."""
        log_odds = None
        if self.trained:
            table = self._predictor.by_class(self._left_out, len(self._labels))
            sampled = self.snapshot.sample.bags
            pool_scores = {
                index: self._score_some(index, sampled[:FEW_BAGS])
                if self._narrows
                else self._scores_of(index)[sampled]
                for index in self._problems
            }
            log_odds = calibrate(table, self._labels, pool_scores, self._predictor.exclusive)
        return CalibratedPredictor(**vars(self._predictor), log_odds=log_odds)

    @property
    def has_only_examples(self) -> bool:
        """Whether the labels so far show the one class that is sought, and nothing to tell it from."""
        is_binary = self.config.positive_class is not None
        return is_binary and not self.trained and bool(self._labels.truth[:, self.config.targets].any())

    @property
    def nbytes(self) -> int:
        return nbytes_of([*self._predictor.scorers.values(), *self._pool_scores.values(), self._labels])

    def select(self, n: int, blocked: Bools | None = None, taken: Sequence[int] = ()) -> Selection:
        """The next bags to ask about, best first: none that is labeled, blocked or in other hands."""
        included = self.snapshot.included
        free = included.copy() if blocked is None else included & ~blocked
        taken = sorted(index for index in taken if index < self.pool_size and included[index])
        free[self.labeled] = free[taken] = False
        select = partial(STRATEGIES[self.config.strategy].select, self)
        if self.config.ask == "bags":
            return select(n, free, taken)
        return select_instances(
            select, self.instance_scores, self.snapshot, self.training_set.marks, n, free, taken
        )

    def search(self, example: Rows) -> Matches:
        """The pool by its likeness to some instances, which need not be its own. No label has a say."""
        if not self.snapshot.included.any():
            return Matches(np.zeros(self.pool_size), lambda bags: [KeyInstance(0, 0.0) for _ in bags])
        likeness = likeness_to(example, self.snapshot)

        def matches_in(bags: Iterable[int]) -> list[KeyInstance]:
            return [
                KeyInstance(int(scores.argmax()), float(scores.max()))
                for block in in_blocks(map(self.snapshot.whole, bags))
                for scores in np.split(likeness.score_instances(block.instances), block.offsets[1:-1])
            ]

        return Matches(likeness.score_pool(self.snapshot), matches_in)

    def instance_scores(self, bag: int, class_index: int | None = None) -> Floats | None:
        """For each instance of a pool bag, by default for the positive or top class. None if unknown."""
        name = None if class_index is None else self.config.classes[class_index]
        return self._predictor.instance_scores(self.snapshot.pool[bag], name)

    def scores(self, class_index: int | None = None) -> Floats:
        """For each pool bag. By default of the positive class or, with none, of the bag's top class."""
        if class_index is not None and class_index in self._predictor.scorers:
            return self._scores_of(class_index)
        if class_index is not None:
            return self._table(slice(None))[:, class_index]
        columns = [self._scores_of(index) for index in self._predictor.scorers] or [np.zeros(self.pool_size)]
        return columns[0] if len(columns) == 1 else np.max(columns, axis=0)

    def margins(self) -> Floats:
        """Each pool bag's distance from the nearest boundary, or the gap between its top two classes."""
        return self._margins([self._scores_of(index) for index in self._problems])

    def field(self, n: int, free: Bools) -> tuple[Floats, Bools]:
        """Margins for `n` queries, and the free bags that they hold for: all, or a sample of a large pool."""

        def score(bags: Ints) -> Floats:
            return np.array([self._score_some(index, bags) for index in self._problems])

        rng = next(iter(self._problems.values())).rng
        if not (drawn := self._narrows and draw_field(score, n, free, rng())):
            return self.margins(), free
        (bags, scores), margins, field = drawn, np.zeros(self.pool_size, np.float32), np.zeros_like(free)
        margins[bags], field[bags] = self._margins(list(scores)), True
        return margins, field

    def _margins(self, columns: list[Floats]) -> Floats:
        if len(columns) == 1 or self.config.multi_label:
            nearest: Floats = reduce(np.minimum, map(np.abs, columns))
            return nearest
        top, second = columns[0], np.full(len(columns[0]), -np.inf, np.float32)
        for column in columns[1:]:
            top, second = np.maximum(top, column), np.maximum(second, np.minimum(top, column))
        return top - second

    def embed(self, indices: Ints) -> Floats:
        scorers = self._predictor.scorers
        return np.hstack([self._method.embed(scorers[index], indices) for index in self._problems])

    def predicted(self) -> Bools:
        """(pool bags, classes): which classes are predicted."""
        return self._predictor.predicted(self._table(slice(None)))

    def explain(self, indices: Iterable[int], class_index: int | None = None) -> list[Prediction]:
        """With `class_index`, the score, probability and key instances are that class's."""
        chosen = list(indices)
        return self._describe(self._table(chosen), chosen, class_index)

    def _describe(self, table: Floats, chosen: list[int], about: int | None = None) -> list[Prediction]:
        snapshot, bags = self.snapshot, map(self.snapshot.pool.__getitem__, chosen)
        if not self.trained or not snapshot.has_large:
            return self.predictor.describe(table, bags, about, threads=snapshot.threads)

        def candidates(row: int, index: int) -> Ints | None:
            if index not in self._problems:
                return None
            return self._method.key_candidates(self._predictor.scorers[index], chosen[row])

        return self.predictor.describe(table, bags, about, candidates=candidates)

    def predict(self, bags: Bags | Iterable[ArrayLike]) -> list[Prediction]:
        return self.predictor.predict(bags)

    def class_scores(self, bags: Bags | Iterable[ArrayLike]) -> Floats:
        """(bags, classes) for new bags, without the cost of explaining them."""
        return self._predictor.class_scores(bags)

    def save(self, file: IO[bytes], **origin: Any) -> None:
        """`origin` can give a `featurizer`, `model_version` and `nextbag_version` to record."""
        replace(self.predictor, **origin).save(file)

    def doubts(self, held_out: Labels | None = None) -> dict[int, float]:
        """For each label that can be judged out of sample: above 0 if the model would say otherwise.

        `held_out` adds labels that it was not trained on, such as an audit's.
        """
        if not self.trained:
            return {}
        others = {
            bag: label for bag, label in (held_out or {}).items() if bag not in self.training_set.labels
        }
        extra = LabelTable.of(others, {}, len(self.config.classes), self.config.multi_label)
        bags = np.concatenate([self.labeled, extra.indices])
        columns = self._unseen_scores(bags)
        truth = np.vstack([self._labels.truth, extra.truth])[:, list(columns)]
        doubts = doubts_about(truth, np.column_stack(list(columns.values())), self._predictor.exclusive)
        judged = ~np.isnan(doubts) & self.snapshot.included[bags]
        return dict(zip(bags[judged].tolist(), doubts[judged].tolist(), strict=True))

    def explain_unseen(self, indices: Iterable[int]) -> list[Prediction]:
        """As `explain`, but with the scores that `doubts` goes by: of models that lacked the bag's label."""
        chosen = list(indices)
        if not self.trained:
            return self.explain(chosen)
        columns = self._unseen_scores(np.array(chosen, np.int64))
        lowest = np.fmin.reduce([np.zeros(len(chosen)), *columns.values()]) - 1
        for index, column in columns.items():
            # The fold had no boundary: all its other bags had the class, or none did.
            is_usual = self._labels.truth[:, index].mean() > 0.5
            columns[index] = np.where(np.isnan(column), 1 if is_usual else lowest, column)
        table = self._predictor.by_class(columns, len(chosen))
        return self._describe(table, chosen)

    def _unseen_scores(self, bags: Ints) -> dict[int, Floats]:
        rows = np.minimum(self.labeled.searchsorted(bags), len(self.labeled) - 1)
        return {
            index: np.where(self.labeled[rows] == bags, scores[rows], self._scores_of(index)[bags])
            for index, scores in self._held_out.items()
        }

    def cross_validated_auc(self) -> float | None:
        """Over the labeled bags; the mean over classes if several are modelled.

        Among thousands of labels no one bag has much say, so the fit's own left-out estimates serve.
        """
        is_large = any(problem.is_large for problem in self._problems.values())
        unseen = self._left_out if is_large else self._held_out
        aucs = [auc(scores, self._labels.truth[:, index]) for index, scores in unseen.items()]
        known = [each for each in aucs if each is not None]
        return float(np.mean(known)) if known else None

    @lazy
    def _held_out(self) -> dict[int, Floats]:
        return {
            index: self._of_labeled(problem, held_out_scores(self._method, problem, self._groups(problem)))
            for index, problem in self._problems.items()
        }

    def _problem(self, index: int) -> Problem:
        marks, presumed = self._marks, self._marks.presumed_negative(index, self.labeled)
        indices = np.union1d(self.labeled, presumed)
        return Problem(
            indices,
            np.isin(indices, self.labeled[self._labels.truth[:, index]]),
            self.config.smile,
            self.config.seed,
            self.training_set.fingerprint,
            marks.places[marks.shows[:, index]],
            marks.places[marks.denies[:, index]],
            presumed,
            self._descriptions.get(index),
            len(self.config.targets) > 1,
            STRATEGIES[self.config.strategy].seeks_all,
        )

    def _scores_of(self, index: int) -> Floats:
        if index not in self._pool_scores:
            scorer: Any = self._predictor.scorers[index]
            scores = (
                self._method.score_pool(scorer)
                if index in self._problems
                else scorer.score_pool(self.snapshot)
            )
            scores.flags.writeable = False
            self._pool_scores[index] = scores
        return self._pool_scores[index]

    def _score_some(self, index: int, bags: Ints) -> Floats:
        return self._method.score_some(self._predictor.scorers[index], bags)

    def _column(self, index: int, rows: slice | list[int]) -> Floats:
        is_unscored = self._narrows and index in self._problems and index not in self._pool_scores
        if is_unscored and isinstance(rows, list) and 0 < len(rows) <= FEW_BAGS:
            return self._score_some(index, np.array(rows))
        return self._scores_of(index)[rows]

    def _table(self, rows: slice | list[int]) -> Floats:
        columns = {index: self._column(index, rows) for index in self._predictor.scorers}
        return self._predictor.by_class(columns, self.pool_size if isinstance(rows, slice) else len(rows))
