"""What one set of labels says about the pool."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property, reduce
from typing import IO, Any

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Bools, Floats, Ints
from .bags import Bags
from .cache import nbytes_of
from .calibration import MIN_LABELS_PER_SIDE, fit_sigmoid
from .cold_start import ColdStart
from .config import LearnerConfig
from .models import MODELS
from .models.base import Training
from .predictor import CalibratedPredictor, Prediction
from .snapshot import Snapshot
from .strategies import STRATEGIES, Selection
from .validation import auc, held_out_scores


class Model:
    """Made by `Learner.fit`. The pool is scored on first use, so any method may call the learner's pause."""

    def __init__(
        self, config: LearnerConfig, snapshot: Snapshot, labeled: Ints, truth: Bools, groups: Ints
    ) -> None:
        self.config, self.pool_size = config, snapshot.size
        self._snapshot, self._labeled, self._truth, self._groups = snapshot, labeled, truth, groups
        self._method = MODELS[config.model](config.model_options, snapshot)
        self._pool_scores: dict[int, Floats] = {}

        counts = truth.sum(axis=0)
        seen = [index for index in config.targets if counts[index]]
        universal = [index for index in seen if counts[index] == len(labeled)]
        self.trained = len(seen) > len(universal)
        similar = bool(seen) and (config.positive_class is not None or config.multi_label)
        self.cold_start = ColdStart(snapshot, labeled, self.scores if similar else None)

        scorers: dict[int, Any] = {}
        sigmoid = np.tile([0.0, -np.log(len(labeled) + 1)], (len(config.classes), 1))
        sigmoid[universal] *= -1
        for index in seen:
            if not self.trained:
                scorers[index] = self.cold_start.like(labeled)
            elif index not in universal:
                snapshot.pause()
                fit = self._method.fit(self._training(index))
                scorers[index], sigmoid[index] = fit.scorer, fit_sigmoid(fit.svm, groups)
        if config.positive_class is not None and seen:
            sigmoid[1 - seen[0]] = sigmoid[seen[0]] * [1, -1]
        calibrated = any(min(counts[i], len(labeled) - counts[i]) >= MIN_LABELS_PER_SIDE for i in scorers)
        self.predictor = CalibratedPredictor(
            list(config.classes),
            config.positive_class,
            config.multi_label,
            snapshot.pool.width if snapshot.size else 0,
            scorers,
            self.trained,
            universal,
            sigmoid if calibrated else None,
        )

    @property
    def nbytes(self) -> int:
        return nbytes_of([*self.predictor.scorers.values(), *self._pool_scores.values(), self._truth])

    def select(self, n: int, blocked: Bools | None = None, taken: Sequence[int] = ()) -> Selection:
        """The next bags to ask about, best first: none that is labeled, blocked or in other hands."""
        free = np.ones(self.pool_size, bool) if blocked is None else ~blocked
        taken = sorted(index for index in taken if index < self.pool_size)
        free[self._labeled] = free[taken] = False
        return STRATEGIES[self.config.strategy].select(self, n, free, taken)

    def scores(self, class_index: int | None = None) -> Floats:
        """For each pool bag. By default of the positive class or, with none, of the bag's top class."""
        if class_index is not None and class_index in self.predictor.scorers:
            return self._scores_of(class_index)
        if class_index is not None:
            return self._table(slice(None))[:, class_index]
        columns = [self._scores_of(index) for index in self.predictor.scorers] or [np.zeros(self.pool_size)]
        return columns[0] if len(columns) == 1 else np.max(columns, axis=0)

    def margins(self) -> Floats:
        """Each pool bag's distance from the nearest boundary, or the gap between its top two classes."""
        columns = [self._scores_of(index) for index in self.predictor.scorers]
        if len(columns) == 1 or self.config.multi_label:
            nearest: Floats = reduce(np.minimum, map(np.abs, columns))
            return nearest
        top, second = columns[0], np.full(self.pool_size, -np.inf, np.float32)
        for column in columns[1:]:
            top, second = np.maximum(top, column), np.maximum(second, np.minimum(top, column))
        return top - second

    def embed(self, indices: Ints) -> Floats:
        return np.hstack([self._method.embed(scorer, indices) for scorer in self.predictor.scorers.values()])

    def predicted(self) -> Bools:
        """(pool bags, classes): which classes are predicted."""
        return self.predictor.predicted(self._table(slice(None)))

    def explain(self, indices: Iterable[int]) -> list[Prediction]:
        chosen = list(indices)
        return self.predictor.describe(self._table(chosen), (self._read(index) for index in chosen))

    def predict(self, bags: Bags | Iterable[ArrayLike]) -> list[Prediction]:
        return self.predictor.predict(bags)

    def class_scores(self, bags: Bags | Iterable[ArrayLike]) -> Floats:
        """(bags, classes) for new bags, without the cost of explaining them."""
        return self.predictor.class_scores(bags)

    def save(self, file: IO[bytes]) -> None:
        self.predictor.save(file)

    def doubts(self) -> dict[int, float]:
        """For each labeled bag that can be judged out of sample: above 0 if the model would say otherwise."""
        if not self.trained:
            return {}
        indices = list(self._held_out)
        scores, truth = np.column_stack(list(self._held_out.values())), self._truth[:, indices]
        if len(indices) == 1 or self.config.multi_label:
            doubts = np.fmax.reduce(np.where(truth, -scores, scores), axis=1)
        else:
            doubts = np.fmax.reduce(np.where(truth, np.nan, scores), axis=1) - scores[truth]
        judged = ~np.isnan(doubts)
        return dict(zip(self._labeled[judged].tolist(), doubts[judged].tolist(), strict=True))

    def cross_validated_auc(self) -> float | None:
        """Over the labeled bags; the mean over classes if several are modelled."""
        aucs = [auc(scores, self._truth[:, index]) for index, scores in self._held_out.items()]
        known = [each for each in aucs if each is not None]
        return float(np.mean(known)) if known else None

    @cached_property
    def _held_out(self) -> dict[int, Floats]:
        indices = self.predictor.scorers if self.trained else ()
        return {
            index: held_out_scores(self._method, self._training(index), self._groups) for index in indices
        }

    def _training(self, index: int) -> Training:
        return Training(self._labeled, self._truth[:, index], self.config.smile, self.config.seed)

    def _scores_of(self, index: int) -> Floats:
        if index not in self._pool_scores:
            source: Any = self._method if self.trained else self.cold_start
            scores = source.score_pool(self.predictor.scorers[index])
            scores.flags.writeable = False
            self._pool_scores[index] = scores
        return self._pool_scores[index]

    def _table(self, rows: slice | list[int]) -> Floats:
        columns = {index: self._scores_of(index)[rows] for index in self.predictor.scorers}
        return self.predictor.by_class(columns, self.pool_size if isinstance(rows, slice) else len(rows))

    def _read(self, index: int) -> Floats:
        self._snapshot.pause()
        return self._snapshot.pool[index]
