"""The audit: a random sample with known weights, kept out of training, that judges the model fairly."""

from dataclasses import asdict
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import roc_auc_score

from nextbag_learning import MIN_PER_CLASS, draw_audit, estimate_quality
from nextbag_store.errors import Conflict
from nextbag_workers.reports.request import ReportRequest
from nextbag_workers.view import View


def _group_numbers(view: View) -> NDArray[np.int64]:
    """A group goes by its first bag's number; a bag without one is a group of its own."""
    numbers = np.arange(len(view.trainer.pool.features))
    for members in view.trainer.pool.members().values():
        numbers[members] = members[0]
    return numbers[: view.state.bags]


def draw_sample(request: ReportRequest, size: int) -> dict[str, Any]:
    view, state = request.view, request.view.state
    groups = _group_numbers(view)
    eligible = ~np.isin(groups, groups[[*state.labels, *state.unlabeled]])
    if not eligible.any():
        raise Conflict("No bag is left for an audit: every bag, or another of its group, has an answer.")
    is_binary = len(view.sought_classes) == 1
    scores = view.fitted.model.scores(view.sought_classes[0]) if is_binary else np.zeros(state.bags)
    sample = draw_audit(scores, groups, eligible, size, state.settings["seed"])
    return {"sample": list(sample.items())}


class AnsweredAudit:
    def __init__(self, view: View) -> None:
        self._view = view
        audit, labels = view.state.audit, view.state.labels
        self._is_answered = np.array([bag in labels for bag in audit], dtype=bool)
        self._bags = [bag for bag in audit if bag in labels]
        self._weights = np.array([audit[bag] for bag in self._bags])

    @cached_property
    def _truth(self) -> list[NDArray[np.bool_]]:
        labels = [self._view.state.labels[bag] for bag in self._bags]
        return [
            np.array([index in label for label in labels], dtype=bool) for index in self._view.sought_classes
        ]

    def mean_auc(self, audit_scores: NDArray[Any]) -> float | None:
        aucs = [
            roc_auc_score(truth, scores[self._is_answered], sample_weight=self._weights)
            for truth, scores in zip(self._truth, audit_scores, strict=True)
            if min(truth.sum(), (~truth).sum()) >= MIN_PER_CLASS
        ]
        return float(np.mean(aucs)) if aucs else None

    def summary(self) -> dict[str, Any] | None:
        view, bags = self._view, self._bags
        if not view.state.audit:
            return None
        model, groups = view.fitted.model, _group_numbers(view)[bags]
        predicted, quality = model.predicted()[bags], []
        for index, truth in zip(view.sought_classes, self._truth, strict=True):
            if model.trained:
                found = estimate_quality(
                    truth, model.scores(index)[bags], predicted[:, index], self._weights, groups, seed=0
                )
                lacking = "positives" if 2 * truth.sum() <= len(truth) else "negatives"
                note = f"Too few {lacking}: an estimate needs {MIN_PER_CLASS}, from different groups."
            else:
                found, note = None, "There is no model to judge: it needs labels from outside the audit."
            figures = asdict(found) if found else {"auc": None, "precision": None, "recall": None}
            quality.append(
                {
                    "class_name": view.classes[index],
                    "positives": int(truth.sum()),
                    "note": None if found else note,
                }
                | figures
            )
        return {"size": len(view.state.audit), "answered": len(bags), "quality": quality}
