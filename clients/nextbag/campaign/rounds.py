"""A campaign with a callable as its annotator. The service holds all of its state."""

import enum
from collections.abc import Callable
from dataclasses import dataclass

from nextbag.bag import Label
from nextbag.errors import InputError
from nextbag.replies import Query
from nextbag.session import RESULT_WAIT_SECONDS, Session

DEFAULT_ANNOTATOR = "campaign"


class Skip(enum.Enum):
    SKIP = enum.auto()


SKIP = Skip.SKIP


@dataclass(frozen=True)
class Outcome:
    status: str
    """`budget` once the budget is spent, or else the service's `stopped`, `exhausted` or `all_leased`."""
    labels: int
    """The bags that this annotator has labeled, earlier runs included."""


def run_campaign(
    session: Session,
    annotate: Callable[[Query], Label | Skip],
    *,
    budget: int | None = None,
    batch: int = 1,
    annotator: str = DEFAULT_ANNOTATOR,
) -> Outcome:
    """Asks `annotate` about `batch` bags a round, until the annotator has labeled `budget` bags in all.

    Each answer is stored before the next is asked for, so the same call resumes an interrupted campaign.
    Where a query has an `instance`, the label is that instance's.
    """
    history = session.history(annotator=annotator)
    asks_instances = session.status().ask == "instances"
    labeled = {
        (answer.bag_id, answer.marks[0].instance if asks_instances and answer.marks else None)
        for answer in history
        if (answer.label is not None or (asks_instances and answer.marks)) and not answer.undone
    }
    while budget is None or len(labeled) < budget:
        size = batch if budget is None else min(batch, budget - len(labeled))
        queries = session.next_query(size, annotator=annotator, wait=RESULT_WAIT_SECONDS)
        if not queries:
            return Outcome(queries.status, len(labeled))
        for position, query in enumerate(queries):
            if position:  # a slow round may outlast one lease
                session.renew(annotator=annotator)
            label = annotate(query)
            if label is None:  # more likely a forgotten `return` than a wish to skip the whole pool
                raise InputError(f"Bag {query.bag_id!r}: the callable returned None. Return a label or SKIP.")
            if label is SKIP:
                session.skip(query.bag_id, annotator=annotator)
                continue
            if query.instance is None:
                session.answer(query.bag_id, label, annotator=annotator)
            else:
                session.mark(query.bag_id, query.instance, label, annotator=annotator)
            labeled.add((query.bag_id, query.instance))
    return Outcome("budget", len(labeled))
