"""How the campaign has gone so far, and what to do next."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from itertools import islice
from typing import Any

from nextbag_learning import STABLE_THRESHOLD, checkpoints, is_stable
from nextbag_workers import stopping
from nextbag_workers.checkpoints import checkpoint_at, stabilities
from nextbag_workers.reports.audit import AnsweredAudit
from nextbag_workers.reports.request import ReportRequest
from nextbag_workers.reports.team import agreement, tallies
from nextbag_workers.view import View


def _nothing_new_to_ask(view: View) -> str | None:
    """What to do instead of labeling on, once the pool or the label budget has no room for another bag."""
    state = view.state
    if not state.bags:
        return "Add some bags to begin."
    states = Counter(state.unlabeled.values())
    waiting = sum(1 for bag, now in state.unlabeled.items() if now == "open" and state.votes(bag))
    room = min(state.bags - states["excluded"], stopping.hard_budget(view) or state.bags)
    if len(state.labels) + states["review"] + waiting < room:
        return None
    if waiting:
        return f"Bags that wait for another annotator: {waiting:,}. Invite one, or lower answers_per_bag."
    if states["review"]:
        return f"Settle the review queue. Bags with no majority: {states['review']:,}."
    if state.audit and not view.fitted.model.trained:
        return "End the audit: it holds the labels that the model could learn from."
    return "Every bag has a label or is excluded." if states["excluded"] else "Every bag has a label."


def _advice(view: View, stability: Sequence[float | None]) -> str:
    state = view.state
    check = "" if state.audit else " An audit sample would show how good the model is."
    if stopping.is_stopped(view):
        return f"Labeling has stopped by the session's rules. Change them to go on.{check}"
    if reason := _nothing_new_to_ask(view):
        return reason
    if not view.fitted.model.trained:
        return "Keep labeling: the model needs examples of two classes before it can learn."
    if is_stable(stability, state.settings["stopping"]["stability"] or STABLE_THRESHOLD):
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
