"""The models at fixed label counts. They follow from the log alone, so timing cannot change them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from nextbag_learning import stability
from nextbag_workers.version import SessionVersion

WATCHED_BAGS = 50_000  # stability is taken on the labeled bags and about this many, evenly spread


@dataclass(frozen=True)
class Checkpoint:
    labels: int
    predicted: NDArray[np.uint8]  # (bags, sought classes), as bits
    audit_scores: NDArray[np.floating]  # (sought classes, audit bags)
    cross_validated_auc: float | None

    @property
    def nbytes(self) -> int:
        return self.predicted.nbytes + self.audit_scores.nbytes


def checkpoint_at(session: SessionVersion, count: int) -> Checkpoint:
    training_set, audit = session.training_set_at(count), list(session.state.audit)
    remembered, key = session.trainer.checkpoints, (training_set.fingerprint, tuple(audit))
    checkpoint: Checkpoint | None = remembered.get(key)
    if checkpoint is None:
        is_latest = count == len(session.lessons)
        model = session.model if is_latest else session.trainer.learner.fit(training_set)
        checkpoint = Checkpoint(
            labels=count,
            predicted=np.packbits(model.predicted()[:, session.sought_classes]),
            audit_scores=np.array([model.scores(index)[audit] for index in session.sought_classes]),
            cross_validated_auc=model.cross_validated_auc(),
        )
        # A correction, or an answer prepared for and not given, leaves a checkpoint that nobody will ask for.
        for outdated in [key for key, each in remembered.copy().items() if each.labels == count][:-2]:
            remembered.pop(outdated, None)
        remembered[key] = checkpoint
    return checkpoint


def stabilities(session: SessionVersion, checkpoints: Sequence[Checkpoint]) -> list[float | None]:
    """One value for each checkpoint; the first has nothing to be compared with."""
    bags, lessons = session.state.bags, session.lessons
    shape = bags, len(session.sought_classes)
    labeled_at = np.full(bags, len(lessons))
    for position, (bag, instance) in enumerate(lessons):
        if instance is None:
            labeled_at[bag] = position
    is_watched = labeled_at < len(lessons)
    is_watched[:: max(1, bags // WATCHED_BAGS)] = True
    is_watched[list(session.state.unusable)] = False
    watched = np.flatnonzero(is_watched)

    def predicted(checkpoint: Checkpoint) -> NDArray[np.bool_]:
        return np.unpackbits(checkpoint.predicted, count=math.prod(shape)).reshape(shape)[watched].view(bool)

    values = [
        stability(predicted(before), predicted(after), labeled_at[watched] < after.labels)
        for before, after in pairwise(checkpoints)
    ]
    return [None, *values] if checkpoints else []
