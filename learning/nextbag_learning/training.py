"""All that a model is trained on, beside the settings and the bags themselves."""

from __future__ import annotations

import hashlib
from collections.abc import Hashable, Mapping, Sequence, Set
from dataclasses import dataclass, field, fields
from types import MappingProxyType
from typing import TypeAlias

import numpy as np

from .arrays import Bools, Ints, Rows, digest
from .work import lazy

Labels: TypeAlias = Mapping[int, Sequence[int]]
"""The class indices of each labeled bag."""

Marks: TypeAlias = Mapping[int, Labels]
"""For each bag with marks, the class indices of each marked instance."""


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """Equal training sets give equal models, so one can be a key. It keeps copies of what it is given.

    Each field holds plain Python values in a fixed order, because the fingerprint is taken of its `repr`.
    """

    pool_size: int
    """The model knows the pool's first bags, this many."""
    labels: Labels = field(default_factory=dict)
    groups: Mapping[int, str] = field(default_factory=dict)
    """Of the labeled and marked bags that have one."""
    excluded: Set[int] = frozenset()
    """Bags that take no part in anything that is fitted, even if labeled, and are never asked about."""
    marks: Marks = field(default_factory=dict)
    """On labeled or unlabeled bags. A mark gives its bag no label."""
    descriptions: Mapping[int, Rows] = field(default_factory=dict)
    """For each described class, the instances that the session's featurizer makes of the words."""

    def __post_init__(self) -> None:
        for name, bags in ("labels", self.labels), ("exclusions", self.excluded), ("marks", self.marks):
            if bags and not 0 <= min(bags) <= max(bags) < self.pool_size:
                raise ValueError(f"{name} must be for bags 0 to {self.pool_size - 1}")
        excluded = dict.fromkeys(sorted(map(int, self.excluded))).keys()
        labels = _in_order({bag: label for bag, label in self.labels.items() if bag not in excluded})
        marked = sorted(int(bag) for bag, marks in self.marks.items() if marks and bag not in excluded)
        grouped = sorted(bag for bag in {*labels, *marked} if bag in self.groups)
        vars(self).update(
            pool_size=int(self.pool_size),
            labels=labels,
            groups=MappingProxyType({bag: str(self.groups[bag]) for bag in grouped}),
            excluded=excluded,
            marks=MappingProxyType({bag: _in_order(self.marks[bag]) for bag in marked}),
            descriptions=MappingProxyType(
                {int(index): self.descriptions[index].copy() for index in sorted(self.descriptions)}
            ),
        )

    @lazy
    def fingerprint(self) -> str:
        """Of every field, and the source of a fit's randomness. Empty ones are left out, so adding a field
        changes no model that does not use it."""
        plain = vars(self) | {"descriptions": {i: digest(rows) for i, rows in self.descriptions.items()}}
        given = [(each.name, value) for each in fields(self) if (value := plain[each.name])]
        return hashlib.blake2b(repr(given).encode(), digest_size=16).hexdigest()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, TrainingSet) and other.fingerprint == self.fingerprint

    def __hash__(self) -> int:
        return hash(self.fingerprint)


def _in_order(labels: Labels) -> Labels:
    return MappingProxyType({int(key): tuple(sorted(map(int, labels[key]))) for key in sorted(labels)})


@dataclass(frozen=True)
class MarkTable:
    """Marks as arrays, in the order of their bags and instances."""

    places: Ints
    """(marks, 2): the bag, and the instance within the whole bag."""
    shows: Bools
    """(marks, classes): whether the instance is a witness."""
    denies: Bools
    """(marks, classes): whether it is known not to be one."""

    @classmethod
    def of(cls, marks: Marks, classes: int, multi_label: bool) -> MarkTable:
        places = [(bag, instance) for bag, own in marks.items() for instance in own]
        shows = np.zeros((len(places), classes), bool)
        for row, (bag, instance) in enumerate(places):
            for index in marks[bag][instance]:
                if not 0 <= index < classes:
                    raise ValueError(
                        f"a mark of bag {bag} has class {index}, but there are {classes} classes"
                    )
                shows[row, index] = True
        # Where classes do not exclude each other, to point at one says nothing of the others.
        denies = ~shows & ~(multi_label & shows.any(axis=1, keepdims=True))
        return cls(np.array(places, np.int64).reshape(-1, 2), shows, denies)

    def presumed_negative(self, index: int, labeled: Ints) -> Ints:
        """The unlabeled bags in which the class was looked for, and not found."""
        bags = self.places[:, 0]
        return np.setdiff1d(
            bags[self.denies[:, index]], np.concatenate([labeled, bags[self.shows[:, index]]])
        )


@dataclass(frozen=True)
class LabelTable:
    """Labels as arrays, in upload order."""

    indices: Ints
    truth: Bools
    """(bags, classes)"""
    groups: Ints
    """A number that related bags share."""

    @classmethod
    def of(cls, labels: Labels, groups: Mapping[int, str], classes: int, multi_label: bool) -> LabelTable:
        indices = sorted(labels)
        truth = np.zeros((len(indices), classes), bool)
        for row, bag in enumerate(indices):
            for index in labels[bag]:
                if not 0 <= index < classes:
                    raise ValueError(f"bag {bag} has class {index}, but there are {classes} classes")
                truth[row, index] = True
        if not multi_label and (truth.sum(axis=1) != 1).any():
            raise ValueError("each label must be exactly one class, unless the session is multi-label")
        return cls(np.array(indices, np.int64), truth, group_numbers(indices, groups))

    def __len__(self) -> int:
        return len(self.indices)


def group_numbers(bags: Sequence[int], groups: Mapping[int, str]) -> Ints:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(groups.get(bag, bag), len(numbers)) for bag in bags], np.int64)
