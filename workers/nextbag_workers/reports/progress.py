"""How the campaign has gone so far, and what to do next."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from itertools import islice
from typing import Any

from nextbag_learning.stopping import STABLE_THRESHOLD, checkpoints, is_stable
from nextbag_workers import stopping
from nextbag_workers.checkpoints import checkpoint_at, stabilities
from nextbag_workers.reports.audit import AnsweredAudit
from nextbag_workers.reports.request import ReportRequest
from nextbag_workers.reports.team import agreement, tallies
from nextbag_workers.view import View


def _advice(view: View, stability: Sequence[float | None]) -> str:
    check = "" if view.state.audit else " An audit sample would show how good the model is."
    if stopping.is_stopped(view):
        return f"Labeling has stopped by the session's rules. Change them to go on.{check}"
    if not view.fitted.model.trained:
        return "Keep labeling: the model needs examples of two classes before it can learn."
    if len(view.state.labels) == view.state.bags:
        return "Every bag has a label."
    if is_stable(stability, view.state.settings["stopping"]["stability"] or STABLE_THRESHOLD):
        return f"You could stop: new labels hardly change the predictions any more.{check}"
    return "Keep labeling: the predictions have not settled yet."


def _class_counts(view: View, labels: int) -> dict[str, int]:
    counts = Counter(index for label in islice(view.training_labels.values(), labels) for index in label)
    return {name: counts[index] for index, name in enumerate(view.classes)}


def progress(request: ReportRequest) -> dict[str, Any]:
    view, history = request.view, []
    for count in checkpoints(len(view.training_labels)):
        history.append(checkpoint_at(view, count))
        request.give_way()
    stability, audit = stabilities(history), AnsweredAudit(view)
    return {
        "history": [
            {
                "labels": checkpoint.labels,
                "classes": _class_counts(view, checkpoint.labels),
                "stability": value,
                "cross_validated_auc": checkpoint.cross_validated_auc,
                "audit_auc": audit.mean_auc(checkpoint.audit_scores),
            }
            for checkpoint, value in zip(history, stability, strict=True)
        ],
        "stopping": {
            "stopped": stopping.is_stopped(view),
            "rules": list(map(asdict, stopping.rules(view))),
            "advice": _advice(view, stability),
        },
        "audit": audit.summary(),
        "annotators": tallies(view.state),
        "agreement": agreement(view.state),
    }
