"""Fits models, and remembers their answers so that work done ahead is not done again."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from nextbag_learning import Learner, LearnerConfig, Model, Pool, Prediction, Selection
from nextbag_store.events import Label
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


class Fitted:
    def __init__(self, model: Model) -> None:
        self.model = model
        self._selections: dict[Hashable, Selection] = {}
        self._predictions: dict[int, dict[str, Any]] = {}

    def select(self, n: int, blocked: frozenset[int], taken: frozenset[int]) -> Selection:
        if (key := (n, blocked, taken)) not in self._selections:
            if len(self._selections) >= REMEMBERED_SELECTIONS:
                self._selections.clear()
            mask = np.zeros(self.model.pool_size, dtype=bool)
            mask[list(blocked)] = True
            self._selections[key] = self.model.select(n, mask, sorted(taken))
        return self._selections[key]

    def explain(self, bags: Sequence[int]) -> list[dict[str, Any]]:
        if new := [bag for bag in bags if bag not in self._predictions]:
            self._predictions |= zip(new, map(on_the_wire, self.model.explain(new)), strict=True)
        return [self._predictions[bag] for bag in bags]


class Trainer:
    """Lasts as long as the session's learning settings do."""

    def __init__(self, config: LearnerConfig, pool: OpenPool, new_learner: NewLearner) -> None:
        self.config = config
        self.pool = pool
        self.checkpoints: dict[Hashable, Any] = {}
        self._learner = new_learner(config, pool.features)
        self._fitted: dict[Hashable, Fitted] = {}

    @property
    def nbytes(self) -> int:
        models = sum(fitted.model.nbytes for fitted in self._fitted.values())
        return self._learner.nbytes + models + sum(each.nbytes for each in self.checkpoints.values())

    def fit_once(self, labels: Mapping[int, Label]) -> Model:
        groups = {bag: group for bag in labels if (group := self.pool.group_of(bag)) is not None}
        return self._learner.fit(labels, groups)

    def fit(self, labels: Mapping[int, Label]) -> Fitted:
        if (key := (len(self.pool.features), frozenset(labels.items()))) not in self._fitted:
            self._fitted[key] = Fitted(self.fit_once(labels))
        return self._fitted[key]

    def keep_only(self, wanted: Iterable[Fitted]) -> None:
        kept = set(wanted)
        self._fitted = {key: fitted for key, fitted in self._fitted.items() if fitted in kept}
