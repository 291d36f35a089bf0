"""Bags in order of their scores, and scores for new bags."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nextbag_learning import Prediction, smallest
from nextbag_store.segments import Segment, SegmentEntry
from nextbag_store.state import SessionState
from nextbag_workers.pool import as_bags
from nextbag_workers.reports.request import ReportRequest
from nextbag_workers.trainer import on_the_wire


def _page(
    bags: Sequence[int], cursor: int, limit: int, explain: Callable[[list[int]], list[Prediction]]
) -> dict[str, Any]:
    shown = list(bags[cursor : cursor + limit])
    return {
        "bags": [on_the_wire(said) | {"bag": bag} for bag, said in zip(shown, explain(shown), strict=True)],
        "next_cursor": cursor + limit if len(bags) > cursor + limit else None,
    }


def listable(state: SessionState, labeled: bool | None) -> NDArray[np.bool_]:
    wanted = np.full(state.bags, labeled is not True)
    wanted[list(state.labels)] = labeled is not False
    # Whoever saw an audit bag's rank would answer it with the model's guess in mind.
    wanted[[*state.unusable, *(state.audit.keys() - state.labels.keys())]] = False
    return wanted


def ranking(
    request: ReportRequest, class_index: int, labeled: bool | None, cursor: int, limit: int
) -> dict[str, Any]:
    state, model = request.session.state, request.session.model
    bags, scores = np.flatnonzero(listable(state, labeled)), model.scores(class_index)
    best = bags[smallest(-scores[bags], cursor + limit + 1)]
    return _page(best.tolist(), cursor, limit, lambda shown: model.explain(shown, class_index))


def _was_checked(state: SessionState, bag: int) -> bool:
    return any(answer.get("final") for answer in state.label_answers(bag)[1:])


def doubts(request: ReportRequest, cursor: int, limit: int) -> dict[str, Any]:
    """Each comes with the guess of a model that has not seen its label."""
    session, state = request.session, request.session.state
    held_out = {bag: state.labels[bag] for bag in session.held_out if bag in state.labels}
    doubt = session.model.doubts(held_out)
    doubted = [bag for bag in doubt if doubt[bag] > 0 and not _was_checked(state, bag)]
    doubted.sort(key=lambda bag: (-doubt[bag], bag))
    page = _page(doubted, cursor, limit, session.model.explain_unseen)
    for row in page["bags"]:
        row["doubt"] = doubt[row["bag"]]
    return page


def predict(request: ReportRequest, segment: SegmentEntry) -> dict[str, Any]:
    bags = as_bags(Segment(request.stored.blobs.files, segment))
    return {"bags": list(map(on_the_wire, request.session.model.predict(bags)))}
