"""A session at one version, or as it would be after an answer that has not come yet."""

from dataclasses import dataclass
from typing import Self

from nextbag_learning import Model, TrainingSet
from nextbag_learning.work import lazy
from nextbag_store.errors import Unavailable
from nextbag_store.events import Label
from nextbag_store.marks import Marks
from nextbag_store.state import Question, SessionState
from nextbag_workers.descriptions import described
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
    def lessons(self) -> list[Question]:
        """What has been asked and settled, in order: each labeled bag, and each instance that got a no."""
        return [question for question in self.state.settled if question[0] not in self.held_out]

    @lazy
    def training_set(self) -> TrainingSet:
        marks = {bag: own for bag, own in self.state.marks.items() if bag not in self.held_out}
        return self._training_set(self.state.bags, self.training_labels, marks)

    def training_set_at(self, count: int) -> TrainingSet:
        """With only the first so many lessons. Later bags count in steps, so that few uploads change it."""
        state, lessons = self.state, self.lessons[:count]
        labels = {bag: state.labels[bag] for bag, instance in lessons if instance is None}
        marks = {bag: own for bag, own in state.marks.items() if bag in labels}
        for bag, instance in lessons:
            if instance is not None and bag not in labels and bag in state.marks:
                marks.setdefault(bag, {})[instance] = state.marks[bag][instance]
        step = 1 << max(0, state.bags.bit_length() - 4)
        size = max(state.settled[lessons[-1]], state.bags // step * step, max(state.audit, default=0) + 1)
        return self._training_set(size, labels, marks)

    def _training_set(self, size: int, labels: dict[int, Label], marks: dict[int, Marks]) -> TrainingSet:
        groups = {bag: group for bag in (*labels, *marks) if (group := self.trainer.pool.group_of(bag))}
        unusable = {bag for bag in self.state.unusable if bag < size}
        return TrainingSet(size, labels, groups, unusable, marks, described(self.state.settings))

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

    def known(self, bag: int) -> int:
        if bag >= self.state.bags:
            raise Unavailable("The model has not caught up with this bag yet.")
        return bag

    def after(self, bag: int, label: Label) -> Self:
        state = self.state.copy()
        state.label(bag, label)
        return type(self)(state, self.trainer)
