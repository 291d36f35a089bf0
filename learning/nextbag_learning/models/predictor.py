"""The part of a model that needs no pool: it scores new bags, and is saved to a file."""

from __future__ import annotations

import json
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, compress, groupby, islice, starmap
from operator import itemgetter
from os import PathLike
from typing import IO, Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, softmax

from ..arrays import Bools, Floats, Ints, ranges
from ..pool.bags import Bags
from ..pool.limits import Limits
from ..stored import flatten, restore
from ..work import map_in_order, rows_per_block
from .base import Scorer

FORMAT = "nextbag-model"
FORMAT_VERSION = 2
KEY_INSTANCES = 5

LEAST_SLOPE = 0.1
"""Where a sigmoid takes the other side than the boundary, it gives way to this share of its own slope."""


@dataclass(frozen=True)
class KeyInstance:
    index: int
    score: float


@dataclass(frozen=True)
class Prediction:
    score: float | None
    """Of the positive class or, with no positive class, of the top class."""
    scores: dict[str, float] | None
    prediction: str | list[str] | None
    probability: float | None
    key_instances: list[KeyInstance]


def in_blocks(bags: Iterable[Floats]) -> Iterator[Bags]:
    """Small bags together, in float32: scoring each alone is mostly overhead."""
    block: list[Floats] = []
    values = 0
    for bag in bags:
        block.append(bag)
        if (values := values + bag.size) >= rows_per_block(8):
            yield Bags.join(block).as_float32()
            block, values = [], 0
    if block:
        yield Bags.join(block).as_float32()


@dataclass(frozen=True)
class Predictor:
    classes: list[str]
    positive_class: str | None
    multi_label: bool
    width: int
    scorers: Mapping[int, Scorer]
    """By class index: boundaries if `trained`, and otherwise similarities to a class's examples."""
    trained: bool
    universal: list[int]
    """Classes that every labeled bag has, and so have no boundary."""
    limits: Limits
    sparse: bool
    """Whether it was trained on sparse instances. It scores bags of either kind."""

    @property
    def exclusive(self) -> bool:
        """Whether the classes compete for the top score."""
        return self.positive_class is None and not self.multi_label

    def by_class(self, scores: Mapping[int, Floats], count: int) -> Floats:
        """(bags, classes) from each scorer's scores."""
        table = np.zeros((count, len(self.classes)))
        if self.positive_class is not None:
            for index, column in scores.items():
                table[:, index], table[:, 1 - index] = column, -column
            return table
        if self.trained:
            # A class with no example is put at the margin, or lower if that would make it the top class.
            top = 0 if self.multi_label else np.minimum(np.max(list(scores.values()), axis=0), 0)[:, None]
            table += top - 1
            table[:, self.universal] = 1
        for index, column in scores.items():
            table[:, index] = column
        return table

    def class_scores(self, bags: Bags | Iterable[ArrayLike]) -> Floats:
        """(bags, classes): higher means more of that class."""
        bags = self._checked(bags)
        scores: dict[int, list[Floats]] = {index: [np.empty(0)] for index in self.scorers}
        for block in bags.blocks(256):
            block = self.limits.bags(block)
            for index, scorer in self.scorers.items():
                scores[index].append(scorer.score(block))
        return self.by_class({index: np.concatenate(parts) for index, parts in scores.items()}, len(bags))

    def instance_scores(self, instances: ArrayLike, class_name: str | None = None) -> Floats | None:
        """How much each of one bag's instances speaks for a class: by default the positive or the top one.

        None if nothing is known of the class.
        """
        if class_name is not None and class_name not in self.classes:
            raise ValueError(f"class_name must be one of {self.classes}, not {class_name!r}")
        bag = self._checked([instances])
        if class_name is not None:
            index = self.classes.index(class_name)
        elif len(self.scorers) > 1:
            index = max(self.scorers, key=self.class_scores(bag)[0].tolist().__getitem__)
        else:
            index = next(iter(self.scorers), 0)
        if index in self.scorers:
            return self.scorers[index].score_within(self.limits.bags(bag))
        if self.positive_class is not None and self.scorers:
            return -self.scorers[1 - index].score_within(self.limits.bags(bag))
        return None

    def predicted(self, table: Floats) -> Bools:
        if not self.trained:
            return np.zeros(table.shape, bool)
        if self.multi_label:
            return table > 0
        if self.positive_class is not None:
            is_positive = np.array(self.classes) == self.positive_class
            predicted: Bools = (table[:, is_positive] > 0) == is_positive
            return predicted
        return np.asarray(table.argmax(axis=1)[:, None] == np.arange(len(self.classes)))

    def _checked(self, bags: Bags | Iterable[ArrayLike]) -> Bags:
        bags = bags if isinstance(bags, Bags) else Bags.from_arrays(bags)
        if self.scorers and bags.width != self.width:
            raise ValueError(f"the bags have {bags.width} features, but the model takes {self.width}")
        return bags.in_form(self.sparse) if self.scorers else bags


@dataclass(frozen=True)
class CalibratedPredictor(Predictor):
    log_odds: Floats | None
    """(classes, 2): the slope and intercept that turn each class's score into log odds."""
    sides_with_boundary: bool = True
    """Whether the log odds always have the sign of the score. In files of format 1 they need not."""
    featurizer: Mapping[str, Any] | None = None
    """The session's record of what made its features."""
    model_version: int | None = None
    nextbag_version: str | None = None

    def probabilities(self, table: Floats) -> Floats | None:
        if self.log_odds is None:
            return None
        logits = table * self.log_odds[:, 0] + self.log_odds[:, 1]
        if self.sides_with_boundary and not self.exclusive:
            least = LEAST_SLOPE * table * self.log_odds[:, 0]
            logits = np.where(table > 0, np.maximum(logits, least), np.minimum(logits, least))
        probabilities: Floats = softmax(logits, axis=1) if self.exclusive else expit(logits)
        if self.positive_class is not None:
            positive = self.classes.index(self.positive_class)
            probabilities[:, 1 - positive] = 1 - probabilities[:, positive]
        return probabilities

    def predict(self, bags: Bags | Iterable[ArrayLike]) -> list[Prediction]:
        bags = self._checked(bags)
        return self.describe(self.class_scores(bags), bags)

    def _key_instances(self, class_index: int, block: Bags) -> list[list[KeyInstance]]:
        """The negative class has no boundary, and so has none."""
        if class_index not in self.scorers:
            return [[] for _ in range(len(block))]
        scores = self.scorers[class_index].score_within(self.limits.bags(block))
        starts, counts = block.offsets[:-1], np.minimum(block.sizes, KEY_INSTANCES)
        best = np.lexsort((-scores, np.repeat(starts, block.sizes)))[ranges(starts, counts)]
        keys = map(KeyInstance, (best - np.repeat(starts, counts)).tolist(), scores[best].tolist())
        return [list(islice(keys, count)) for count in counts.tolist()]

    def describe(
        self,
        table: Floats,
        bags: Iterable[Floats],
        about: int | None = None,
        *,
        candidates: Callable[[int, int], Ints | None] = lambda row, class_index: None,
        threads: int = 1,
    ) -> list[Prediction]:
        """Predictions for bags with these class scores: of the class `about`, or each bag's top one.

        `candidates` may name the only instances of a row's bag that can be key to a class.
        """
        if not self.scorers:
            return [Prediction(None, None, None, None, []) for _ in table]
        probabilities, predicted, rows = self.probabilities(table), self.predicted(table), table.tolist()
        shown = [max(self.scorers, key=row.__getitem__) if about is None else about for row in rows]
        kept = list(starmap(candidates, enumerate(shown)))
        narrowed = (bag if own is None else bag[own] for bag, own in zip(bags, kept, strict=True))
        runs = groupby(zip(shown, narrowed, strict=True), itemgetter(0))
        blocks = ((index, block) for index, run in runs for block in in_blocks(bag for _, bag in run))
        found = map_in_order(lambda each: self._key_instances(*each), blocks, threads)
        predictions = []
        for row, keys in enumerate(chain.from_iterable(found)):
            names, own = list(compress(self.classes, predicted[row].tolist())), kept[row]
            predictions.append(
                Prediction(
                    rows[row][shown[row]],
                    dict(zip(self.classes, rows[row], strict=True)) if self.positive_class is None else None,
                    None if not self.trained else names if self.multi_label else names[0],
                    None if probabilities is None else float(probabilities[row, shown[row]]),
                    keys if own is None else [KeyInstance(int(own[key.index]), key.score) for key in keys],
                )
            )
        return predictions

    def save(self, file: IO[bytes]) -> None:
        header = vars(self) | {
            "format": FORMAT,
            "version": FORMAT_VERSION,
            "scorers": list(self.scorers),
            "log_odds": None if self.log_odds is None else self.log_odds.tolist(),
        }
        arrays = flatten("limits", header.pop("limits")) | flatten("header", json.dumps(header))
        written: dict[int, str] = {}
        for index, scorer in self.scorers.items():
            arrays |= flatten(str(index), scorer, written)
        np.savez(file, **arrays)


def load_model(file: str | PathLike[str] | IO[bytes]) -> CalibratedPredictor:
    """Read a model that `Model.save` wrote. No code in the file can run."""
    try:
        with np.load(file, allow_pickle=False) as arrays:
            header = json.loads(arrays["header"].item())
            name, version = header.pop("format"), header.pop("version")
            if name == FORMAT and version in range(1, FORMAT_VERSION + 1):
                header["limits"] = restore("limits", arrays) if version > 1 else Limits.none()
                header.setdefault("sides_with_boundary", False)
                header.setdefault("sparse", False)
                read: dict[str, Any] = {}
                header["scorers"] = {index: restore(str(index), arrays, read) for index in header["scorers"]}
                header["log_odds"] = header["log_odds"] and np.array(header["log_odds"])
                return CalibratedPredictor(**header)
    except (ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile) as error:
        raise ValueError("this is not a Nextbag model file, or it is damaged") from error
    raise ValueError(
        f"the model file has format version {version}; this Nextbag reads up to {FORMAT_VERSION}"
    )
