"""Uses the annotator's thinking time to prepare the models that the likely answers will need."""

from dataclasses import replace

from nextbag_store.events import Label
from nextbag_store.leases import ShortlistRequest
from nextbag_workers.shortlist import build_shortlist
from nextbag_workers.version import SessionVersion

MOST_OPEN_BAGS = 2  # with more, the next answer is too hard to guess
LIKELY_CLASSES = 3


def _likely_labels(session: SessionVersion, bag: int) -> list[Label]:
    prediction, classes = session.cached.explain([bag])[0], session.classes
    if session.state.settings["multi_label"]:
        predicted = tuple(sorted(map(classes.index, prediction["prediction"] or ())))
        return list(dict.fromkeys([predicted, ()]))
    scores = prediction.get("scores") or {prediction["prediction"]: 1}
    likeliest = sorted(range(len(classes)), key=lambda index: -scores.get(classes[index], 0))
    return [(index,) for index in likeliest[:LIKELY_CLASSES]]


def prepare_ahead(session: SessionVersion, request: ShortlistRequest) -> None:
    """Leaves its results in the trainer, where the real round finds them by the same calls."""
    upcoming = dict.fromkeys(request.leased or build_shortlist(session, request)["chosen"][:1])
    if len(upcoming) > MOST_OPEN_BAGS or session.trainer.config.ask == "instances":
        return
    for bag in upcoming:
        if bag < session.state.bags and bag not in session.held_out:
            to_explain = [other for other in request.to_explain if other != bag]
            then = replace(request, started=request.started - {bag}, to_explain=to_explain)
            for label in _likely_labels(session, bag):
                build_shortlist(session.after(bag, label), then)
