"""Bags in order of their scores, and scores for new bags."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from nextbag_learning import smallest
from nextbag_store.segments import Segment, SegmentEntry
from nextbag_workers.pool import as_bags
from nextbag_workers.reports.request import ReportRequest
from nextbag_workers.trainer import on_the_wire


def _page(
    request: ReportRequest, bags: Sequence[int], cursor: int, limit: int, class_index: int | None = None
) -> dict[str, Any]:
    shown = list(bags[cursor : cursor + limit])
    predictions = map(on_the_wire, request.view.fitted.model.explain(shown, class_index))
    return {
        "bags": [prediction | {"bag": bag} for bag, prediction in zip(shown, predictions, strict=True)],
        "next_cursor": cursor + limit if len(bags) > cursor + limit else None,
    }


def ranking(
    request: ReportRequest, class_index: int, labeled: bool | None, cursor: int, limit: int
) -> dict[str, Any]:
    state, model = request.view.state, request.view.fitted.model
    wanted = np.full(model.pool_size, labeled is not True)
    wanted[list(state.labels)] = labeled is not False
    wanted[[bag for bag, bag_state in state.unlabeled.items() if bag_state == "excluded"]] = False
    bags, scores = np.flatnonzero(wanted), model.scores(class_index)
    best = bags[smallest(-scores[bags], cursor + limit + 1)]
    return _page(request, best.tolist(), cursor, limit, class_index)


def doubts(request: ReportRequest, cursor: int, limit: int) -> dict[str, Any]:
    doubt = request.view.fitted.model.doubts()
    doubted = sorted((bag for bag in doubt if doubt[bag] > 0), key=lambda bag: (-doubt[bag], bag))
    page = _page(request, doubted, cursor, limit)
    for row in page["bags"]:
        row["doubt"] = doubt[row["bag"]]
    return page


def predict(request: ReportRequest, segment: SegmentEntry) -> dict[str, Any]:
    bags = as_bags(Segment(request.blobs.files, segment))
    return {"bags": list(map(on_the_wire, request.view.fitted.model.predict(bags)))}
