"""The models at fixed label counts. They follow from the log alone, so timing cannot change them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from nextbag_learning import STABLE_CHECKPOINTS, stability
from nextbag_workers.version import SessionVersion

WATCHED_BAGS = 50_000  # stability is taken on the labeled bags and about this many, evenly spread
FULL_HISTORY_LABELS = 300


@dataclass(frozen=True)
class Checkpoint:
    labels: int
    bags: int
    predicted: NDArray[np.uint8]  # (bags, sought classes), as bits
    audit_scores: NDArray[np.floating]  # (sought classes, audit bags)
    is_validated: bool
    cross_validated_auc: float | None

    @property
    def nbytes(self) -> int:
        return self.predicted.nbytes + self.audit_scores.nbytes

    def predictions_for(self, bags: NDArray[np.int64]) -> NDArray[np.bool_]:
        classes = len(self.audit_scores)
        return np.unpackbits(self.predicted, count=self.bags * classes).reshape(-1, classes)[bags].view(bool)


def shown_in_history(counts: Sequence[int]) -> list[int]:
    """Each takes a model of its own, so those long past thin out to about one for each doubling."""
    shown = list(counts[:1])
    for count in counts[1:]:
        if count <= FULL_HISTORY_LABELS or count >= 2 * shown[-1] or count in counts[-STABLE_CHECKPOINTS:]:
            shown.append(count)
    return shown


def checkpoint_at(session: SessionVersion, count: int, validate: bool = False) -> Checkpoint:
    training_set, audit = session.training_set_at(count), list(session.state.audit)
    remembered, key = session.trainer.checkpoints, (training_set.fingerprint, tuple(audit))
    checkpoint: Checkpoint | None = remembered.get(key)
    if checkpoint is None or validate > checkpoint.is_validated:
        is_current = training_set == session.training_set
        model = session.model if is_current else session.trainer.learner.fit(training_set)
        checkpoint = Checkpoint(
            labels=count,
            bags=training_set.pool_size,
            predicted=np.packbits(model.predicted()[:, session.sought_classes]),
            audit_scores=np.array([model.scores(index)[audit] for index in session.sought_classes]),
            is_validated=validate,
            cross_validated_auc=model.cross_validated_auc() if validate else None,
        )
        # A correction, or an answer prepared for and not given, leaves a checkpoint that nobody will ask for.
        for outdated in [key for key, each in remembered.copy().items() if each.labels == count][:-2]:
            remembered.pop(outdated, None)
        remembered[key] = checkpoint
    return checkpoint


def stability_between(session: SessionVersion, before: Checkpoint, after: Checkpoint) -> float | None:
    is_labeled = np.zeros(session.state.bags, bool)
    is_labeled[[bag for bag, instance in session.lessons[: after.labels] if instance is None]] = True
    is_watched = is_labeled.copy()
    is_watched[:: max(1, before.bags // WATCHED_BAGS)] = True
    is_watched[list(session.state.unusable)] = False
    watched = np.flatnonzero(is_watched[: before.bags])
    return stability(before.predictions_for(watched), after.predictions_for(watched), is_labeled[watched])
