"""Chooses the few bags to publish: enough for everyone who is asking, whatever each has already seen."""

from collections import Counter, defaultdict
from itertools import islice

import orjson

from nextbag_store.leases import Demand
from nextbag_store.model import Shortlist, ShortlistEntry
from nextbag_workers.stopping import hard_budget, is_stopped
from nextbag_workers.view import View

SPARE_BAGS = 3  # for annotators who arrive before the next model does
REFRESHED_LEASES = 16  # past this many, a leased bag keeps the prediction that it was handed out with


def build_shortlist(view: View, demand: Demand) -> Shortlist:
    return _Builder(view, demand).build()


class _Builder:
    def __init__(self, view: View, demand: Demand) -> None:
        self.view, self.needs, state = view, demand.needs, view.state
        self.size = SPARE_BAGS + max(1, sum(demand.needs.values()))
        self.stopped, self.releases = is_stopped(view), demand.releases
        self.reasons: dict[int, str] = {}
        self.strategy_reason = "margin"

        closed = {bag for bag, bag_state in state.unlabeled.items() if bag_state != "open"}
        opened = [bag for bag in state.unlabeled if bag not in closed]
        self.seen: dict[str, set[int]] = defaultdict(set)
        for bag in opened:
            for answer in state.answers[bag]:
                self.seen[answer["annotator"]].add(bag)
        # A lease can be newer than the state, and then its bag may be too.
        self.leases = [lease for lease in demand.leases if lease.bag < state.bags]
        self.holders = Counter(lease.bag for lease in self.leases)

        self.started = dict.fromkeys([*(bag for bag in opened if state.votes(bag)), *self.holders])
        self.blocked = frozenset(closed) | view.held_out
        self.skipped_by_all = frozenset(opened).intersection(*(self.seen[asker] for asker in self.needs))
        audit = [bag for bag in state.audit if bag not in state.labels and bag not in closed]
        second_opinions = [] if self.stopped else [bag for bag in self.started if bag not in view.held_out]
        second_opinions.sort(key=self._has_a_place, reverse=True)
        self.first_in_line = [bag for bag in (*audit, *second_opinions) if self._wants_an_annotator(bag)]

    def _wants_an_annotator(self, bag: int) -> bool:
        state = self.view.state
        taken = self.holders[bag] + len(state.votes(bag))
        return bag not in self.holders or taken < state.settings["answers_per_bag"]

    def _has_a_place(self, bag: int) -> bool:
        """Whether a full label budget still lets it be handed out."""
        state = self.view.state
        return bag in state.audit or bag in self.holders or state.is_half_answered(bag)

    def _reason(self, bag: int) -> str:
        return "audit" if bag in self.view.state.audit else "second_opinion"

    def _add_chosen(self, unwanted: frozenset[int]) -> bool:
        """Lists the model's choice, and says whether that is everything that is left."""
        if self.stopped:
            return True
        selection = self.view.fitted.select(self.size, self.blocked | unwanted, frozenset(self.started))
        self.strategy_reason = selection.reason
        for bag in selection.indices:
            self.reasons.setdefault(bag, selection.reason)
        return len(selection.indices) < self.size

    def _why_no_more(self, asker: str) -> str:
        if self.stopped:
            return "stopped"
        return "all_leased" if (self.holders.keys() | self.reasons.keys()) - self.seen[asker] else "exhausted"

    def build(self) -> Shortlist:
        unwanted = {
            asker: self.seen[asker] | {lease.bag for lease in self.leases if lease.annotator == asker}
            for asker in self.needs
        }
        for known in unwanted.values() or [set()]:
            for bag in islice((bag for bag in self.first_in_line if bag not in known), self.size):
                self.reasons.setdefault(bag, self._reason(bag))

        nothing_left = self._add_chosen(self.skipped_by_all)
        drained, drained_by_budget = {}, {}
        for asker, need in self.needs.items():
            unlisted = (bag for bag in self.first_in_line if bag not in self.reasons)
            left_off = next((bag for bag in unlisted if bag not in unwanted[asker]), None)
            if left_off is None or not self._has_a_place(left_off):
                drained_by_budget[asker] = "all_leased"
            is_short = len(self.reasons.keys() - unwanted[asker]) < need
            if left_off is None and (
                nothing_left or (is_short and self._add_chosen(frozenset(self.seen[asker])))
            ):
                drained[asker] = self._why_no_more(asker)

        budget = hard_budget(self.view)
        return Shortlist(self._entries(), drained, drained_by_budget, self.stopped, budget, self.releases)

    def _entries(self) -> list[ShortlistEntry]:
        """Leased bags are listed too, so that their holders see the newest prediction.

        Audit bags get none: an annotator who saw it would flatter the model.
        """
        audit = self.view.state.audit
        for number, bag in enumerate(self.holders):
            if bag in audit or (number < REFRESHED_LEASES and not self.stopped):
                self.reasons.setdefault(bag, "audit" if bag in audit else self.strategy_reason)
        entries = [ShortlistEntry(bag=bag, reason=reason) for bag, reason in self.reasons.items()]
        explained = [entry for entry in entries if entry["bag"] not in audit]
        predictions = self.view.fitted.explain([entry["bag"] for entry in explained])
        for entry, prediction in zip(explained, predictions, strict=True):
            entry["prediction"] = orjson.dumps(prediction).decode()
        return entries
