"""The models at fixed label counts. They follow from the log alone, so timing cannot change them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice, pairwise

import numpy as np
from numpy.typing import NDArray

from nextbag_learning import stability
from nextbag_workers.view import View

WATCHED_BAGS = 50_000  # stability is taken on at most about this many, evenly spread over the pool


@dataclass(frozen=True)
class Checkpoint:
    labels: int
    predicted: NDArray[np.bool_]  # (watched bags, sought classes)
    unlabeled: NDArray[np.bool_]  # (watched bags,)
    audit_scores: NDArray[np.floating]  # (sought classes, audit bags)
    cross_validated_auc: float | None

    @property
    def nbytes(self) -> int:
        return self.predicted.nbytes + self.unlabeled.nbytes + self.audit_scores.nbytes


def checkpoint_at(view: View, count: int) -> Checkpoint:
    labels = dict(islice(view.training_labels.items(), count))
    bags, audit = view.state.bags, list(view.state.audit)
    fingerprint = hash((bags, tuple(labels.items()), tuple(audit)))
    remembered = view.trainer.checkpoints
    if (count, fingerprint) not in remembered:
        is_latest = count == len(view.training_labels)
        model = view.fitted.model if is_latest else view.trainer.fit_once(labels)
        watched = slice(0, bags, max(1, bags // WATCHED_BAGS))
        unlabeled = np.ones(bags, dtype=bool)
        unlabeled[list(labels)] = False
        checkpoint = Checkpoint(
            labels=count,
            predicted=model.predicted()[watched][:, view.sought_classes],
            unlabeled=unlabeled[watched].copy(),
            audit_scores=np.array([model.scores(index)[audit] for index in view.sought_classes]),
            cross_validated_auc=model.cross_validated_auc(),
        )
        # A correction, or an answer prepared for and not given, leaves a checkpoint that nobody will ask for.
        for outdated in [key for key, each in remembered.items() if each.labels == count][:-2]:
            del remembered[outdated]
        remembered[count, fingerprint] = checkpoint
    found: Checkpoint = remembered[count, fingerprint]
    return found


def stabilities(checkpoints: Sequence[Checkpoint]) -> list[float | None]:
    """One value for each checkpoint; the first has nothing to be compared with."""
    values = [
        stability(before.predicted[after.unlabeled], after.predicted[after.unlabeled])
        for before, after in pairwise(checkpoints)
    ]
    return [None, *values] if checkpoints else []
