"""How much of what a session seeks has been found."""

from dataclasses import dataclass

import numpy as np

from nextbag_learning import Recall, estimate_recall
from nextbag_workers.version import SessionVersion


@dataclass(frozen=True)
class Search:
    order: list[bool]  # of each bag that the search has read, oldest first: whether it was sought
    found_elsewhere: int
    labeled_elsewhere: int
    unread: int


def is_search(session: SessionVersion) -> bool:
    """Where the classes exclude each other and none is positive, every bag has one that is sought."""
    settings = session.state.settings
    return bool(settings["positive_class"] or settings["multi_label"])


def search_of(session: SessionVersion) -> Search:
    """Only the session's own queries show how the yield falls. A run of negatives that someone picked shows
    nothing, though a positive that they picked on the way does show that more may be left."""
    state, sought = session.state, set(session.sought_classes)
    order, elsewhere = list[bool](), list[bool]()
    for bag, label in state.labels.items():
        is_found = not sought.isdisjoint(label)
        first = next(iter(state.label_answers(bag)), None)
        is_outside = bag in state.ever_audited or (first and first.get("uploaded"))
        was_picked = first and first.get("unasked") and not (is_found and order)
        (elsewhere if is_outside or was_picked else order).append(is_found)
    unread = state.bags - len(state.labels) - len(state.unusable)
    return Search(order, sum(elsewhere), len(elsewhere), unread)


def recall_of(session: SessionVersion, search: Search) -> Recall:
    passed_over = 0
    if session.state.settings["strategy"] == "simple_margin":  # it leaves the clearest positives unread
        is_predicted = np.asarray(session.model.predicted()[:, session.sought_classes].any(axis=1))
        is_predicted[[*session.state.labels, *session.state.unusable]] = False
        passed_over = int(np.count_nonzero(is_predicted))
    return estimate_recall(search.order, search.unread, search.found_elsewhere, passed_over)


def percent(share: float) -> str:
    """Rounded down, so that a bound is never overstated."""
    return f"{int(1000 * share + 1e-9) / 10:g}%"
