"""Searches, heat maps, marks and instance queries, in milliseconds."""

from itertools import count

import numpy as np

from benchmarks.speed.harness import PATIENCE_SECONDS, Campaign, milliseconds
from benchmarks.speed.pools import DigitPool
from nextbag import Session

SEARCH = "Search by example"
ROUNDS = 20


def search_time(session: Session) -> float:
    """Each is for another bag's first instance, so that none is answered from a cache."""
    bags = map(str, count())
    return milliseconds(lambda: session.search(like=next(bags), instance=0, wait=PATIENCE_SECONDS), 5)


def heat_map_time(session: Session, repeats: int = 10) -> float:
    bags = map(str, count())
    return milliseconds(lambda: session.instances(next(bags)), repeats)


def guiding_times(campaign: Campaign, pool: DigitPool) -> dict[str, float]:
    session = campaign.session

    def with_a_mark(query) -> dict:
        bag = int(query.bag_id)
        return {"label": pool.truth[bag], "marks": np.flatnonzero(pool.witnesses[bag])[:1].tolist()}

    def about_the_instance(query) -> dict:
        shows = pool.witnesses[int(query.bag_id), query.instance]
        return {"marks": [{"instance": query.instance, "label": bool(shows)}]}

    times = {SEARCH: search_time(session), "A bag's heat map": heat_map_time(session)}
    times["Round with marks"] = campaign.rounds(ROUNDS, say=with_a_mark).mean()
    session.release()
    session.update(ask="instances")
    return times | {"Round about an instance": campaign.rounds(ROUNDS, say=about_the_instance).mean()}
