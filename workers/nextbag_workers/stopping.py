"""The session's stopping rules."""

from dataclasses import dataclass
from itertools import pairwise, takewhile

from nextbag_learning import RECALL_CONFIDENCE, STABLE_CHECKPOINTS, checkpoints, is_stable
from nextbag_workers.checkpoints import checkpoint_at, stability_between
from nextbag_workers.recall import percent, recall_of, search_of
from nextbag_workers.version import SessionVersion


@dataclass(frozen=True)
class Rule:
    rule: str
    met: bool
    detail: str


def _label_budget(session: SessionVersion, budget: int) -> Rule:
    given = len(session.lessons)
    aside = ", audit bags aside" if session.held_out else ""
    return Rule("label_budget", given >= budget, f"{given:,} of {budget:,} labels are given{aside}.")


def _stability(session: SessionVersion, threshold: float) -> Rule:
    latest = checkpoints(len(session.lessons))[-STABLE_CHECKPOINTS - 1 :]
    pairs = pairwise(checkpoint_at(session, count) for count in latest)
    met = is_stable([stability_between(session, *pair) for pair in pairs], threshold)
    goal = f"{threshold:g} at {STABLE_CHECKPOINTS} checkpoints in a row"
    return Rule("stability", met, f"Stability has {'' if met else 'not '}reached {goal}.")


def _negative_run(session: SessionVersion, length: int) -> Rule:
    """Uploaded and audit labels are not the search's, and one that has found nothing has not dried up."""
    sought, labels = set(session.sought_classes), session.training_labels
    if not any(sought.intersection(label) for label in labels.values()):
        return Rule("negative_run", False, "No positive bag has been found yet.")
    answered = (
        labels[bag] if instance is None else ()
        for bag, instance in reversed(session.lessons)
        if bag not in session.state.ever_audited
        and not any(answer.get("uploaded") for answer in session.state.answers.get(bag, ()))
    )
    run = sum(1 for _ in takewhile(sought.isdisjoint, answered))
    return Rule("negative_run", run >= length, f"{run:,} of {length:,} negatives since the last positive.")


def _recall(session: SessionVersion, target: float) -> Rule:
    recall = recall_of(session, search_of(session))
    bound = f"Recall is at least {percent(recall.lower_bound)} with {percent(RECALL_CONFIDENCE)} confidence"
    return Rule(
        "recall", recall.found > 0 and recall.reaches(target), f"{bound}; the target is {percent(target)}."
    )


_RULES = {
    "label_budget": _label_budget,
    "stability": _stability,
    "negative_run": _negative_run,
    "recall": _recall,
}


def rules(session: SessionVersion) -> list[Rule]:
    settings = session.state.settings["stopping"]
    return [rule(session, settings[name]) for name, rule in _RULES.items() if settings.get(name) is not None]


def is_stopped(session: SessionVersion) -> bool:
    met = [rule.met for rule in rules(session)]
    return any(met) and (session.state.settings["stopping"]["combine"] == "any" or all(met))
