"""Uses the annotator's thinking time to prepare the models that the likely answers will need."""

from nextbag_store.events import Label
from nextbag_store.leases import Demand
from nextbag_workers.shortlist import build_shortlist
from nextbag_workers.view import View

MOST_OPEN_BAGS = 2  # with more, the next answer is too hard to guess
LIKELY_CLASSES = 3


def _likely_labels(view: View, bag: int) -> list[Label]:
    prediction, classes = view.fitted.explain([bag])[0], view.classes
    if view.state.settings["multi_label"]:
        predicted = tuple(sorted(map(classes.index, prediction["prediction"] or ())))
        return list(dict.fromkeys([predicted, ()]))
    scores = prediction.get("scores") or {prediction["prediction"]: 1}
    likeliest = sorted(range(len(classes)), key=lambda index: -scores.get(classes[index], 0))
    return [(index,) for index in likeliest[:LIKELY_CLASSES]]


def prepare_ahead(view: View, demand: Demand) -> None:
    """Leaves its results in the trainer, where the real round finds them by the same calls."""
    upcoming = [lease.bag for lease in demand.leases]
    upcoming = upcoming or [entry["bag"] for entry in build_shortlist(view, demand).entries[:1]]
    if len(set(upcoming)) > MOST_OPEN_BAGS:
        return
    for bag in dict.fromkeys(upcoming):
        if bag < view.state.bags and bag not in view.held_out:
            others = [lease for lease in demand.leases if lease.bag != bag]
            for label in _likely_labels(view, bag):
                build_shortlist(view.after(bag, label), Demand(others, demand.needs, demand.releases))
