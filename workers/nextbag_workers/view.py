"""A session at one version, or as it would be after an answer that has not come yet."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

from nextbag_store.events import Label
from nextbag_store.state import SessionState
from nextbag_workers.trainer import Fitted, Trainer


@dataclass(frozen=True)
class View:
    state: SessionState
    trainer: Trainer

    @cached_property
    def held_out(self) -> frozenset[int]:
        """The audit sample, and the bags that have joined its groups since it was drawn."""
        pool = self.trainer.pool
        groups = {group for bag in self.state.audit if (group := pool.group_of(bag)) is not None}
        members = pool.members() if groups else {}
        return frozenset(self.state.audit).union(*(members[group] for group in groups))

    @cached_property
    def training_labels(self) -> dict[int, Label]:
        """In the order that the bags were labeled."""
        return {bag: label for bag, label in self.state.labels.items() if bag not in self.held_out}

    @cached_property
    def fitted(self) -> Fitted:
        return self.trainer.fit(self.training_labels)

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
