"""The session's stopping rules."""

from dataclasses import dataclass
from itertools import takewhile

from nextbag_learning import STABLE_CHECKPOINTS, checkpoints, is_stable
from nextbag_workers.checkpoints import checkpoint_at, stabilities
from nextbag_workers.view import View


@dataclass(frozen=True)
class Rule:
    rule: str
    met: bool
    detail: str


def _label_budget(view: View, budget: int) -> Rule:
    given = len(view.training_labels)
    aside = ", audit bags aside" if view.held_out else ""
    return Rule("label_budget", given >= budget, f"{given:,} of {budget:,} labels are given{aside}.")


def _stability(view: View, threshold: float) -> Rule:
    latest = checkpoints(len(view.training_labels))[-STABLE_CHECKPOINTS - 1 :]
    met = is_stable(stabilities([checkpoint_at(view, count) for count in latest]), threshold)
    goal = f"{threshold:g} at {STABLE_CHECKPOINTS} checkpoints in a row"
    return Rule("stability", met, f"Stability has {'' if met else 'not '}reached {goal}.")


def _negative_run(view: View, length: int) -> Rule:
    """Uploaded and audit labels are not the search's, and one that has found nothing has not dried up."""
    sought, labels = set(view.sought_classes), view.training_labels
    if not any(sought.intersection(label) for label in labels.values()):
        return Rule("negative_run", False, "No positive bag has been found yet.")
    answered = (
        label
        for bag, label in reversed(labels.items())
        if bag not in view.state.ever_audited
        and not any(answer.get("uploaded") for answer in view.state.answers.get(bag, ()))
    )
    run = sum(1 for _ in takewhile(sought.isdisjoint, answered))
    return Rule("negative_run", run >= length, f"{run:,} of {length:,} negatives since the last positive.")


_RULES = {"label_budget": _label_budget, "stability": _stability, "negative_run": _negative_run}


def rules(view: View) -> list[Rule]:
    settings = view.state.settings["stopping"]
    return [rule(view, settings[name]) for name, rule in _RULES.items() if settings[name] is not None]


def is_stopped(view: View) -> bool:
    met = [rule.met for rule in rules(view)]
    return any(met) and (view.state.settings["stopping"]["combine"] == "any" or all(met))


def hard_budget(view: View) -> int | None:
    """The label budget, where it alone is enough to stop. Answered audit bags come on top of it."""
    settings = view.state.settings["stopping"]
    others = [name for name in _RULES if name != "label_budget" and settings[name] is not None]
    if settings["label_budget"] is None or (others and settings["combine"] == "all"):
        return None
    state = view.state
    return int(settings["label_budget"]) + sum(
        bag in state.labels or state.unlabeled.get(bag) == "review" or state.is_half_answered(bag)
        for bag in view.held_out
    )
