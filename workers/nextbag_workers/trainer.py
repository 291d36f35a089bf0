"""Fits models, and remembers their answers so that work done ahead is not done again."""

import threading
from collections.abc import Callable, Hashable, Sequence
from typing import Any

import numpy as np

from nextbag_learning import Learner, LearnerConfig, Model, Pool, Prediction, Selection, TrainingSet
from nextbag_workers.pool import OpenPool

NewLearner = Callable[[LearnerConfig, Pool], Learner]

REMEMBERED_SELECTIONS = 8


def on_the_wire(prediction: Prediction) -> dict[str, Any]:
    key_instances = [{"index": key.index, "score": key.score} for key in prediction.key_instances]
    return {
        "score": prediction.score,
        "prediction": prediction.prediction,
        "probability": prediction.probability,
        "key_instances": key_instances,
    } | ({} if prediction.scores is None else {"scores": prediction.scores})


class CachedModel:
    def __init__(self, model: Model) -> None:
        self.model = model
        self._selections: dict[Hashable, Selection] = {}
        self._predictions: dict[int, dict[str, Any]] = {}

    def select(self, n: int, blocked: frozenset[int], taken: frozenset[int]) -> Selection:
        if (selection := self._selections.get(key := (n, blocked, taken))) is None:
            if len(self._selections) >= REMEMBERED_SELECTIONS:
                self._selections.clear()
            mask = np.zeros(self.model.pool_size, dtype=bool)
            mask[[bag for bag in blocked if bag < len(mask)]] = True
            selection = self._selections[key] = self.model.select(n, mask, sorted(taken))
        return selection

    def explain(self, bags: Sequence[int]) -> list[dict[str, Any]]:
        if new := [bag for bag in bags if bag not in self._predictions]:
            self._predictions |= dict(zip(new, map(on_the_wire, self.model.explain(new)), strict=True))
        return [self._predictions[bag] for bag in bags]


class Trainer:
    """Lasts as long as the session's learning settings do. Several jobs may use it at once."""

    def __init__(self, config: LearnerConfig, pool: OpenPool, new_learner: NewLearner) -> None:
        self.config, self.pool, self.new_learner = config, pool, new_learner
        self.learner = new_learner(config, pool.features)
        self.checkpoints: dict[Hashable, Any] = {}
        self.audit_figures: dict[int, Any] = {}  # by the version at which the audit ended
        self.history_lock = threading.Lock()  # two reports at once would fit every checkpoint twice
        self._models: dict[TrainingSet, CachedModel] = {}

    @property
    def nbytes(self) -> int:
        models = sum(cached.model.nbytes for cached in self._models.copy().values())
        return self.learner.nbytes + models + sum(each.nbytes for each in self.checkpoints.copy().values())

    def fit(self, training_set: TrainingSet) -> CachedModel:
        found = self._models.get(training_set)
        return found or self._models.setdefault(training_set, CachedModel(self.learner.fit(training_set)))

    def keep_only(self, training_set: TrainingSet) -> None:
        self._models = {training_set: found} if (found := self._models.get(training_set)) else {}
