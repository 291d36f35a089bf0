"""A search's recall and curve, and the short account of it that a reviewer can cite."""

from dataclasses import asdict
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Any

import numpy as np

from nextbag_learning import RECALL_CONFIDENCE
from nextbag_store.errors import Conflict
from nextbag_workers import stopping
from nextbag_workers.recall import Search, is_search, percent, recall_of, search_of
from nextbag_workers.reports.request import ReportRequest
from nextbag_workers.reports.team import agreement, tallies
from nextbag_workers.version import SessionVersion

CURVE_POINTS = 100
REPORTED_POINTS = 10

_ORDERS = {
    "most_positive": "likeliest first",
    "simple_margin": "least certain first",
    "random": "in a random order",
}


def _curve(search: Search, points: int) -> list[dict[str, int]]:
    found = search.found_elsewhere + np.cumsum([0, *search.order])
    counts = np.unique(np.linspace(0, len(search.order), points + 1).round().astype(int))
    return [{"read": int(read), "found": int(found[read])} for read in counts]


def search_figures(session: SessionVersion) -> dict[str, Any]:
    if not is_search(session):
        return {"recall": None, "found_curve": []}
    search = search_of(session)
    return {"recall": asdict(recall_of(session, search)), "found_curve": _curve(search, CURVE_POINTS)}


def _table(heading: tuple[str, str], rows: dict[Any, int]) -> list[str]:
    return [
        "",
        "| {} | {} |".format(*heading),
        "|---|---|",
        *(f"| {name} | {n:,} |" for name, n in rows.items()),
    ]


def _method(session: SessionVersion, search: Search) -> list[str]:
    state, settings = session.state, session.state.settings
    lines = [
        f"Nextbag {version('nextbag')} presented the records {_ORDERS[settings['strategy']]}, retraining its "
        f"`{settings['model']}` model after each answer (seed {settings['seed']}). "
        f"Annotators: {len(tallies(state)):,}. Answers asked for each record: {settings['answers_per_bag']}."
    ]
    if (agreed := agreement(state)) and agreed["alpha"] is not None:
        lines.append(f"Krippendorff's alpha was {agreed['alpha']:.2f} on {agreed['bags']:,} records.")
    if any(search.order):
        lines.append(f"Records screened since the last relevant one: {search.order[::-1].index(True):,}.")
    lines += [
        f"Stopping rule, {'met' if rule.met else 'not met'}: {rule.detail}"
        for rule in stopping.rules(session)
    ]
    return [
        *lines,
        "",
        'The bound follows Callaghan and Müller-Hansen, "Statistical stopping criteria for automated '
        'screening in systematic reviews" (2020), with the unread records discounted by the measured fall '
        "in yield. It takes the labels as correct, and covers only the records in this pool.",
    ]


def search_report(request: ReportRequest, session_id: str) -> dict[str, Any]:
    """Markdown. It holds no bag id, class or name, so it is safe to publish and to render."""
    session, state = request.session, request.session.state
    if not is_search(session):
        raise Conflict("A search report needs a positive class or a multi-label session.")
    search = search_of(session)
    recall = recall_of(session, search)
    deleted = sum(each == "deleted" for each in state.unlabeled.values())
    counts = {
        "In the pool": state.bags - deleted,
        "Set aside as unusable": len(state.unusable) - deleted,
        "Screened in the order presented": len(search.order),
        "Labeled otherwise: beforehand, in an audit or by choice": search.labeled_elsewhere,
        "Not screened": search.unread,
        "Relevant": recall.found,
    }
    estimate = "" if recall.estimate is None else f"an estimated {percent(recall.estimate)}, and "
    lines = [
        f"# Search report: `{session_id}`",
        "",
        f"By {datetime.fromtimestamp(state.changed_at / 1000, UTC):%Y-%m-%d}, {len(state.labels):,} of "
        f"{state.bags - len(state.unusable):,} records were labeled, and {recall.found:,} were relevant. "
        f"Of all the relevant records in the pool, that is {estimate}at least "
        f"{percent(recall.lower_bound)} with {percent(RECALL_CONFIDENCE)} confidence.",
        *_table(("Records", "Count"), counts),
        *_table(
            ("Screened in order", "Relevant so far"),
            {f"{point['read']:,}": point["found"] for point in _curve(search, REPORTED_POINTS)},
        ),
        "",
        "## Method",
        "",
        *_method(session, search),
    ]
    return {"text": "\n".join(lines) + "\n"}
