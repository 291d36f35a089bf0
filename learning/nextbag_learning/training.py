"""All that a model is trained on, beside the settings and the bags themselves."""

from __future__ import annotations

import hashlib
from collections.abc import Hashable, Mapping, Sequence, Set
from dataclasses import dataclass, field, fields
from types import MappingProxyType
from typing import TypeAlias

import numpy as np

from .arrays import Bools, Ints
from .work import lazy

Labels: TypeAlias = Mapping[int, Sequence[int]]
"""The class indices of each labeled bag."""


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """Equal training sets give equal models, so one can be a key. It keeps copies of what it is given.

    Each field holds plain Python values in a fixed order, because the fingerprint is taken of its `repr`.
    """

    pool_size: int
    """The model knows the pool's first bags, this many."""
    labels: Labels = field(default_factory=dict)
    groups: Mapping[int, str] = field(default_factory=dict)
    """Of the labeled bags that have one."""
    excluded: Set[int] = frozenset()
    """Bags that take no part in anything that is fitted, even if labeled, and are never asked about."""

    def __post_init__(self) -> None:
        for name, bags in ("labels", self.labels), ("exclusions", self.excluded):
            if bags and not 0 <= min(bags) <= max(bags) < self.pool_size:
                raise ValueError(f"{name} must be for bags 0 to {self.pool_size - 1}")
        excluded = dict.fromkeys(sorted(map(int, self.excluded))).keys()
        labeled = sorted(map(int, self.labels.keys() - excluded))
        vars(self).update(
            pool_size=int(self.pool_size),
            labels=MappingProxyType({bag: tuple(sorted(map(int, self.labels[bag]))) for bag in labeled}),
            groups=MappingProxyType({bag: str(self.groups[bag]) for bag in labeled if bag in self.groups}),
            excluded=excluded,
        )

    @lazy
    def fingerprint(self) -> str:
        """Of every field, and the source of a fit's randomness. Empty ones are left out, so adding a field
        changes no model that does not use it."""
        given = [(each.name, value) for each in fields(self) if (value := getattr(self, each.name))]
        return hashlib.blake2b(repr(given).encode(), digest_size=16).hexdigest()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, TrainingSet) and other.fingerprint == self.fingerprint

    def __hash__(self) -> int:
        return hash(self.fingerprint)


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
        numbers: dict[Hashable, int] = {}
        group_of = [numbers.setdefault(groups.get(bag, bag), len(numbers)) for bag in indices]
        return cls(np.array(indices, np.int64), truth, np.array(group_of, np.int64))

    def __len__(self) -> int:
        return len(self.indices)
