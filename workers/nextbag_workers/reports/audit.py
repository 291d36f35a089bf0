"""The audit: a random sample with known weights, kept out of training, that judges the model fairly."""

from dataclasses import asdict
from functools import partial
from itertools import takewhile
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import roc_auc_score

from nextbag_learning import MIN_PER_CLASS, LearnerConfig, Quality, draw_audit, estimate_quality
from nextbag_store.errors import Conflict
from nextbag_store.state import SessionState
from nextbag_workers.reports.request import ReportRequest
from nextbag_workers.trainer import Trainer
from nextbag_workers.version import SessionVersion


def _group_numbers(session: SessionVersion) -> NDArray[np.int64]:
    """A group goes by its first bag's number; a bag without one is a group of its own."""
    numbers = np.arange(session.state.bags)
    for members in list(session.trainer.pool.members().values()):
        numbers[[bag for bag in members if bag < len(numbers)]] = members[0]
    return numbers


def draw_sample(request: ReportRequest, size: int) -> dict[str, Any]:
    session, state = request.session, request.session.state
    groups = _group_numbers(session)
    eligible = ~np.isin(groups, groups[[*state.labels, *state.unlabeled]])
    if not eligible.any():
        raise Conflict("No bag is left for an audit: every bag, or another of its group, has an answer.")
    is_binary = len(session.sought_classes) == 1
    scores = session.model.scores(session.sought_classes[0]) if is_binary else np.zeros(state.bags)
    sample = draw_audit(scores, groups, eligible, size, state.settings["seed"])
    return {"sample": list(sample.items())}


def _is_dealt_with(state: SessionState, bag: int) -> bool:
    is_skipped = any(answer["action"] == "skip" for answer in state.answers.get(bag, ()))
    return bag in state.labels or state.unlabeled.get(bag, "open") != "open" or is_skipped


class AnsweredAudit:
    """The sample up to its first bag that is still to be answered.

    Its order is random, so that part is a fair sample too. Any answered further on were someone's pick.
    """

    def __init__(self, session: SessionVersion) -> None:
        self._session, state = session, session.state
        reached = list(takewhile(partial(_is_dealt_with, state), state.audit))
        self._positions = [position for position, bag in enumerate(reached) if bag in state.labels]
        self._skipped = [bag for bag in reached if state.unlabeled.get(bag) in ("open", "review")]
        self._bags = [reached[position] for position in self._positions]
        self._weights = np.array([state.audit[bag] for bag in self._bags])
        self._truth = [
            np.array([index in state.labels[bag] for bag in self._bags], dtype=bool)
            for index in session.sought_classes
        ]

    def mean_auc(self, audit_scores: NDArray[Any]) -> float | None:
        aucs = [
            roc_auc_score(truth, scores[self._positions], sample_weight=self._weights)
            for truth, scores in zip(self._truth, audit_scores, strict=True)
            if min(truth.sum(), (~truth).sum()) >= MIN_PER_CLASS
        ]
        return float(np.mean(aucs)) if aucs else None

    def _quality(
        self, index: int, truth: NDArray[np.bool_], predictions: NDArray[np.bool_], groups: NDArray[np.int64]
    ) -> Quality | None:
        """Skipped and disputed bags may be the hard ones, so the intervals allow for any labels of theirs."""
        model, bags = self._session.model, [*self._bags, *self._skipped]
        scores, predicted = model.scores(index)[bags], predictions[bags, index]
        weights, groups = np.array([self._session.state.audit[bag] for bag in bags]), groups[bags]

        def given(labels: NDArray[np.bool_]) -> Quality | None:
            rows = slice(len(labels))
            return estimate_quality(
                labels, scores[rows], predicted[rows], weights[rows], groups[rows], seed=0
            )

        guesses = predicted[len(truth) :]
        extremes = [given(np.concatenate([truth, each])) for each in (guesses, ~guesses) if len(each)]
        found = given(truth)
        return found.widened_to(filter(None, extremes)) if found else None

    def summary(self) -> dict[str, Any] | None:
        session, bags = self._session, self._bags
        if not session.state.audit:
            return None
        model, groups, quality = session.model, _group_numbers(session), []
        predictions = model.predicted() if model.trained else None
        for index, truth in zip(session.sought_classes, self._truth, strict=True):
            if predictions is not None:
                found = self._quality(index, truth, predictions, groups)
                lacking = "positives" if 2 * truth.sum() <= len(truth) else "negatives"
                note = f"Too few {lacking}: an estimate needs {MIN_PER_CLASS}, from different groups."
            else:
                found, note = None, "There is no model to judge: it needs labels from outside the audit."
            figures = asdict(found) if found else {"auc": None, "precision": None, "recall": None}
            quality.append(
                {
                    "class_name": session.classes[index],
                    "positives": int(truth.sum()),
                    "note": None if found else note,
                }
                | figures
            )
        return {
            "size": len(session.state.audit),
            "answered": sum(bag in session.state.labels for bag in session.state.audit),
            "counted": len(bags),
            "labels": len(session.training_labels),
            "quality": quality,
        }


def past_audits(session: SessionVersion) -> list[dict[str, Any]]:
    """The figures that each audit had when it ended, from the labels and settings of that moment."""
    trainer = session.trainer
    for state in session.state.at_audit_ends:
        if state.version not in trainer.audit_figures:
            config = LearnerConfig.from_settings(state.settings)
            then = trainer if config == trainer.config else Trainer(config, trainer.pool, trainer.new_learner)
            summary = AnsweredAudit(SessionVersion(state, then)).summary() or {}
            trainer.audit_figures[state.version] = summary | {"ended_at": state.changed_at}
    return [trainer.audit_figures[state.version] for state in session.state.at_audit_ends]
