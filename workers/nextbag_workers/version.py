"""A session at one version, or as it would be after an answer that has not come yet."""

from dataclasses import dataclass
from itertools import islice
from typing import Self

from nextbag_learning import Model, TrainingSet
from nextbag_learning.work import lazy
from nextbag_store.events import Label
from nextbag_store.state import SessionState
from nextbag_workers.trainer import CachedModel, Trainer


@dataclass(frozen=True)
class SessionVersion:
    state: SessionState
    trainer: Trainer

    @lazy
    def held_out(self) -> frozenset[int]:
        """The audit sample, and the bags that have joined its groups since it was drawn."""
        pool = self.trainer.pool
        groups = {group for bag in self.state.audit if (group := pool.group_of(bag)) is not None}
        members = pool.members() if groups else {}
        joined = (bag for group in groups for bag in members[group] if bag < self.state.bags)
        return frozenset(self.state.audit).union(joined)

    @lazy
    def training_labels(self) -> dict[int, Label]:
        """In the order that the bags were labeled."""
        return {bag: label for bag, label in self.state.labels.items() if bag not in self.held_out}

    @lazy
    def training_set(self) -> TrainingSet:
        return self.training_set_at(len(self.training_labels))

    def training_set_at(self, count: int) -> TrainingSet:
        """With only the first so many labels."""
        labels = dict(islice(self.training_labels.items(), count))
        groups = {bag: group for bag in labels if (group := self.trainer.pool.group_of(bag)) is not None}
        return TrainingSet(self.state.bags, labels, groups, self.state.unusable)

    @lazy
    def cached(self) -> CachedModel:
        return self.trainer.fit(self.training_set)

    @property
    def model(self) -> Model:
        return self.cached.model

    @property
    def classes(self) -> list[str]:
        return list(self.state.settings["classes"])

    @property
    def sought_classes(self) -> list[int]:
        """The positive class if there is one, or else every class."""
        positive = self.state.settings["positive_class"]
        return [self.classes.index(positive)] if positive else list(range(len(self.classes)))

    def after(self, bag: int, label: Label) -> Self:
        state = self.state.copy()
        state.labels[bag] = label
        state.unlabeled.pop(bag, None)
        return type(self)(state, self.trainer)
