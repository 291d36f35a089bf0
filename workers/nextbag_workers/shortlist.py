"""Ranks the few bags to publish. Who may have which of them is for the store to say."""

import orjson

from nextbag_store.leases import SPARE_BAGS, ShortlistRequest, Wish
from nextbag_store.model import Shortlist
from nextbag_workers.stopping import is_stopped
from nextbag_workers.version import SessionVersion


def _choose(session: SessionVersion, request: ShortlistRequest, shortlist: Shortlist) -> None:
    """One ranking serves everyone as a rule. An annotator who has skipped much of it gets more."""
    state, wishes, chosen = session.state, request.wishes, shortlist["chosen"]
    blocked = session.held_out | {bag for bag, bag_state in state.unlabeled.items() if bag_state != "open"}
    for_everyone = Wish(
        SPARE_BAGS + max(1, sum(wish.size for wish in wishes)),
        frozenset.intersection(*(wish.without for wish in wishes)) if wishes else frozenset(),
    )
    for wish in (for_everyone, *wishes):
        if len(set(chosen) - wish.without) >= wish.size:
            continue
        selection = session.cached.select(wish.size, blocked | wish.without, request.started)
        shortlist["reason"] = selection.reason
        if selection.instances is not None:
            asked = dict(zip(map(str, selection.indices), selection.instances, strict=True))
            shortlist["instances"] = asked | shortlist.get("instances", {})
        chosen[:] = dict.fromkeys([*chosen, *selection.indices])
        if len(selection.indices) < wish.size:
            shortlist["left_over"] = sorted((wish.without | request.started).difference(chosen))


def build_shortlist(session: SessionVersion, request: ShortlistRequest) -> Shortlist:
    state = session.state
    held_back = sorted(session.held_out - state.audit.keys())
    shortlist = Shortlist(chosen=[], predictions={}, held_back=held_back, stopped=is_stopped(session))
    if not shortlist["stopped"]:
        _choose(session, request, shortlist)
        # The request can be newer than the state, and then its bags may be too.
        bags = [bag for bag in dict.fromkeys([*shortlist["chosen"], *request.to_explain]) if bag < state.bags]
        for bag, prediction in zip(bags, session.cached.explain(bags), strict=True):
            shortlist["predictions"][str(bag)] = orjson.dumps(prediction).decode()
    return shortlist
