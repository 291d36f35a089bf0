"""How the campaign has gone so far, and what to do next."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from nextbag_learning import RECALL_CONFIDENCE, STABLE_THRESHOLD, checkpoints, is_stable
from nextbag_store.leases import BudgetStatus, budget_status
from nextbag_store.state import SessionState
from nextbag_workers import stopping
from nextbag_workers.checkpoints import Checkpoint, checkpoint_at, shown_in_history, stability_between
from nextbag_workers.recall import is_search, percent, recall_of, search_of
from nextbag_workers.reports.audit import AnsweredAudit, past_audits
from nextbag_workers.reports.recall_report import search_figures
from nextbag_workers.reports.request import ReportRequest
from nextbag_workers.reports.team import agreement, tallies
from nextbag_workers.version import SessionVersion

USUAL_RECALL = 0.95


def _was_only_skipped(state: SessionState, bag: int) -> bool:
    actions = {answer["action"] for answer in state.answers[bag]}
    return "skip" in actions and "label" not in actions


def _nothing_new_to_ask(session: SessionVersion, budget: BudgetStatus) -> str | None:
    """What to do instead of labeling on, once the pool or the label budget has no room for another bag."""
    state = session.state
    states = Counter(state.unlabeled.values())
    if state.bags == states["deleted"]:
        return "Add some bags to begin."
    unasked = state.bags - len(state.labels) - (states.total() - states["open"]) - budget.voted
    if unasked > 0 and not budget.is_full:
        if unasked > sum(
            _was_only_skipped(state, bag) for bag, each in state.unlabeled.items() if each == "open"
        ):
            return None
        return f"Only skipped bags are left: {unasked:,}. Go through them again, or invite someone else."
    if waiting := budget.half_answered if budget.is_full else budget.voted:
        return f"Bags that wait for another annotator: {waiting:,}. Invite one, or ask for fewer opinions."
    if states["review"]:
        return f"Settle the review queue. Bags in dispute: {states['review']:,}."
    if state.audit and not session.model.trained:
        return "End the audit: it holds the labels that the model could learn from."
    return "Every bag has a label or is excluded." if states["excluded"] else "Every bag has a label."


def _search_advice(session: SessionVersion) -> str:
    """A model can be stable long before a search has found what there is."""
    recall = recall_of(session, search_of(session))
    is_enough = recall.reaches(session.state.settings["stopping"].get("recall") or USUAL_RECALL)
    bound, confidence = percent(recall.lower_bound), percent(RECALL_CONFIDENCE)
    found = f"at least {bound} of the positives, with {confidence} confidence"
    return f"{'You could stop' if is_enough else 'Keep labeling'}: you have found {found}."


def _advice(session: SessionVersion, budget: BudgetStatus, stability: Sequence[float | None]) -> str:
    state = session.state
    check = "" if state.audit else " An audit sample would show how good the model is."
    if stopping.is_stopped(session):
        return f"Labeling has stopped by the session's rules. Change them to go on.{check}"
    if reason := _nothing_new_to_ask(session, budget):
        return reason
    if state.audit and not session.model.trained:
        return "Keep labeling: the audit comes first, and the model learns only from the bags after it."
    if not session.model.trained:
        return "Keep labeling: the model needs examples of two classes before it can learn."
    if is_search(session) and (
        state.settings["strategy"] == "most_positive" or state.settings["stopping"].get("recall")
    ):
        return _search_advice(session)
    if is_stable(stability, state.settings["stopping"]["stability"] or STABLE_THRESHOLD):
        return f"You could stop: new labels hardly change the predictions any more.{check}"
    return "Keep labeling: the predictions have not settled yet."


def _class_counts(session: SessionVersion, labels: int) -> dict[str, int]:
    bags = (bag for bag, instance in session.lessons[:labels] if instance is None)
    counts = Counter(index for bag in bags for index in session.state.labels[bag])
    return {name: counts[index] for index, name in enumerate(session.classes)}


def progress(request: ReportRequest) -> dict[str, Any]:
    session, history = request.session, list[Checkpoint]()
    counts = checkpoints(len(session.lessons))
    shown, previous = shown_in_history(counts), dict(zip(counts[1:], counts, strict=False))
    stability: list[float | None] = []
    with request.job.holding(session.trainer.history_lock):
        for count in shown:
            request.job.advance(len(history), len(shown))
            history.append(checkpoint_at(session, count, validate=True))
            before = checkpoint_at(session, previous[count]) if count in previous else None
            stability.append(stability_between(session, before, history[-1]) if before else None)
        ended = past_audits(session)
    audit = AnsweredAudit(session)
    return {
        "history": [
            {
                "labels": checkpoint.labels,
                "classes": _class_counts(session, checkpoint.labels),
                "stability": value,
                "cross_validated_auc": checkpoint.cross_validated_auc,
                "audit_auc": audit.mean_auc(checkpoint.audit_scores),
            }
            for checkpoint, value in zip(history, stability, strict=True)
        ],
        "stopping": {
            "stopped": stopping.is_stopped(session),
            "rules": list(map(asdict, stopping.rules(session))),
            "advice": _advice(session, budget_status(request.stored), stability),
        },
        "audit": audit.summary(),
        "past_audits": ended,
        "annotators": tallies(session.state),
        "agreement": agreement(session.state),
    } | search_figures(session)
