"""An input that has been understood, and streams its bags on demand."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import orjson

from nextbag_ingest.contents import Contents, Entry, Loaded, Matrix, Media, check_width
from nextbag_ingest.errors import Option, ReadError
from nextbag_ingest.featurizers import describe_record
from nextbag_ingest.labels import Label, Labels
from nextbag_ingest.limits import BAG_ID_CHARACTERS, FEATURE_MAGNITUDE, INSTANCES_PER_BAG
from nextbag_ingest.media import match_media, read_media
from nextbag_ingest.options import ReadOptions
from nextbag_ingest.sentinels import Sentinels, largest_magnitude
from nextbag_ingest.text import listing

CHECKSUM = "checksum"
"""The key of a bag's meta that identifies the photograph or document it was made from."""
SAMPLED_BAGS = 16


class Bag(NamedTuple):
    bag_id: str
    instances: Matrix
    label: Label | None
    group: str | None
    meta: Mapping[str, Any]
    instance_meta: Sequence[Mapping[str, Any]] | None
    media: Media | None


class Source:
    """Iterating yields `Bag`s, a few in memory at a time, and can be repeated."""

    def __init__(
        self, name: str, contents: Contents, options: ReadOptions, known_classes: Sequence[str] = ()
    ) -> None:
        _check(name, contents)
        self.name = name
        self.features = contents.features
        self.left_out = dict(contents.unread)
        """The reason for each bag or file that was left out, filled in as the bags are streamed."""
        self.without_media: dict[str, ReadError] = {}
        """Likewise for each bag that went without its media."""
        self.feature_names = contents.feature_names
        self.duplicates: dict[str, str] = {}
        """For each document that an import has found to be a copy, the bag that stands for it."""
        self.roles = contents.roles
        self._order: list[int] | None = None
        self._sentinels = Sentinels()
        self._contents = contents
        self._media: dict[int, Path] = {}
        if options.media is not None:
            self._media = match_media(Path(options.media), self.bag_ids)
            contents.notes["media"] = f"{len(self._media):,} of {len(self):,} bags, from {options.media}"
        self._codec = options.codec
        if contents.classes:
            options = replace(options, multi_label=True, classes=options.classes or contents.classes)
        self.labels = Labels(name, contents.entries, options, known_classes)

    def __len__(self) -> int:
        return len(self.entries)

    def __iter__(self) -> Iterator[Bag]:
        return self.bags(range(len(self)))

    @property
    def entries(self) -> Sequence[Entry]:
        return self._contents.entries

    @property
    def bag_ids(self) -> list[str]:
        return [entry.bag_id for entry in self.entries]

    @property
    def featurizer(self) -> Mapping[str, Any] | None:
        """The record of what computes the features; None where the input holds them."""
        return self._contents.featurizing.record if self._contents.featurizing else None

    def bags(self, numbers: Sequence[int]) -> Iterator[Bag]:
        """Stream some of the bags, by their ascending positions."""
        for number, loaded in zip(numbers, self._contents.load(numbers), strict=True):
            if isinstance(loaded, ReadError):
                self.left_out[self.entries[number].bag_id] = loaded
            else:
                yield self._bag(number, loaded)

    def inspected(self, numbers: Sequence[int]) -> Iterator[Bag]:
        """Like `bags`, with a look at ready-made features for values that spoil a model."""
        for bag in self.bags(numbers):
            if not self.featurizer:
                largest = largest_magnitude(bag.instances)
                if largest > FEATURE_MAGNITUDE:
                    self.left_out[bag.bag_id] = ReadError(
                        f"{self.name}: bag {bag.bag_id!r} has a value as large as {largest:.3g}; the "
                        f"limit is {FEATURE_MAGNITUDE:g}. If it stands for a missing value, fill it in."
                    )
                    continue
                self._sentinels.watch(bag.bag_id, bag.instances, largest)
            yield bag

    def suspect_values(self) -> list[str]:
        """Values in the `inspected` bags that may stand for missing ones, as lines to show a person."""
        return self._sentinels.suspects(self.feature_names)

    def rehearse(self, numbers: Sequence[int]) -> Iterator[Bag]:
        """The bags that `inspected` would give, with the same findings but perhaps with no instances."""
        if self._contents.check is None:
            yield from self.inspected(numbers)
            return
        blank = np.empty((0, self.features), np.float32)
        for number, outcome in zip(numbers, self._contents.check(numbers), strict=True):
            if isinstance(outcome, ReadError):
                self.left_out[self.entries[number].bag_id] = outcome
            else:
                yield self._bag(number, Loaded(blank, meta=getattr(outcome, "meta", {})))

    def check_any_read(self) -> None:
        if len(self.left_out) >= len(self) and self.left_out.keys() >= set(self.bag_ids):
            first = self.left_out[self.entries[0].bag_id]
            raise ReadError(f"No bag of {self.name} can be read. The first: ", *first.parts)

    def media(self, numbers: Sequence[int]) -> Iterator[tuple[str, Media]]:
        """The ids and media of those of these bags that have any, without computing features."""
        featurizing = self._contents.featurizing
        own = [number for number in numbers if number not in self._media] if featurizing else []
        for number, media in zip(own, featurizing.media(own) if featurizing else [], strict=True):
            if shown := self._usable(number, media):
                yield self.entries[number].bag_id, shown
        for number in numbers:
            if attached := self._attached(number):
                yield self.entries[number].bag_id, attached

    def has_media_file(self, number: int) -> bool:
        return number in self._media

    def checksums(self, numbers: Sequence[int]) -> Iterable[str | ReadError]:
        """Of the photographs or documents from which these bags are made."""
        return self._contents.featurizing.checksums(numbers) if self._contents.featurizing else []

    def use_features(self, features: int, names: Sequence[str] | None = None) -> None:
        """Match the width of an existing session and, where both name their columns, its order."""
        own = self.feature_names
        if own and names and not set(own).isdisjoint(names):
            lacking, extra = (
                [name for name in a if name not in b] for a, b in ((names, set(own)), (own, set(names)))
            )
            if lacking:
                raise ReadError(f"{self.name} lacks the session's features {listing(lacking)}")
            if extra:
                raise ReadError(
                    f"The session has no features {listing(extra)}. Set them aside with ",
                    Option("meta_columns"),
                    ".",
                )
            positions = {name: at for at, name in enumerate(own)}
            self._order = None if own == list(names) else [positions[name] for name in names]
            self.feature_names = list(names)
        if features < self.features or (features > self.features and not self._contents.omits_zeros):
            raise ReadError(f"{self.name} has {self.features:,} features, but the session has {features:,}")
        self.features = features

    def summary(self) -> dict[str, str]:
        """What was understood, as lines to show a person."""
        sizes = [entry.size for entry in self.entries if entry.size is not None]
        lines = {
            "format": self._contents.format,
            "bags": f"{len(self):,} ({self.labels.count:,} labeled)",
        }
        if len(sizes) == len(self):
            lines["instances"] = f"{sum(sizes):,} ({min(sizes):,} to {max(sizes):,} a bag)"
        lines["features"] = f"{self.features:,}"
        if self.featurizer:
            lines["featurizer"] = describe_record(self.featurizer)
        return lines | self.labels.summary() | self._contents.notes

    def estimate(self) -> tuple[int, int]:
        """The number of instances and the bytes that a session needs for them, from a spread of bags."""
        usable = [number for number, entry in enumerate(self.entries) if entry.bag_id not in self.left_out]
        if self._contents.estimate:
            return self._contents.estimate(usable)
        numbers = usable[:: len(usable) // SAMPLED_BAGS + 1]
        sample = [loaded for loaded in self._contents.load(numbers) if isinstance(loaded, Loaded)]
        if not sample:
            raise ReadError(f"None of the {len(numbers)} bags tried from {self.name} can be read")
        sampled = sum(loaded.instances.shape[0] for loaded in sample)
        mean_size = sampled / len(sample)
        instances = sum(self.entries[number].size or mean_size for number in usable)
        per_instance = sum(len(orjson.dumps(loaded.instance_meta or [])) for loaded in sample) / sampled
        per_instance += sum(_stored_bytes(loaded.instances) for loaded in sample) / sampled
        shown = [loaded.media for loaded in sample if isinstance(loaded.media, Media)]
        media = len(usable) * sum(each.size for each in shown) / len(sample)
        media += sum(path.stat().st_size for path in self._media.values())
        return round(instances), round(instances * per_instance + media)

    def _attached(self, number: int) -> Media | None:
        try:
            return read_media(self._media[number], self._codec) if number in self._media else None
        except ReadError as error:
            return self._usable(number, error)

    def _usable(self, number: int, media: Media | ReadError | None) -> Media | None:
        if isinstance(media, ReadError):
            self.without_media[self.entries[number].bag_id] = media
            return None
        return media

    def _bag(self, number: int, loaded: Loaded) -> Bag:
        entry, instances = self.entries[number], loaded.instances
        if self._order is not None:
            instances = instances[:, self._order]
        if instances.shape[1] < self.features:
            instances = np.pad(instances, ((0, 0), (0, self.features - instances.shape[1])))
        return Bag(
            bag_id=entry.bag_id,
            instances=instances,
            label=self.labels[number],
            group=entry.group,
            meta={**entry.meta, **loaded.meta} | ({CHECKSUM: loaded.checksum} if loaded.checksum else {}),
            instance_meta=loaded.instance_meta,
            media=self._attached(number) or self._usable(number, loaded.media),
        )


def _stored_bytes(instances: Any) -> int:
    """A sparse matrix stores a column number with each value."""
    return int(instances.nbytes if isinstance(instances, np.ndarray) else 2 * instances.data.nbytes)


def _check(name: str, contents: Contents) -> None:
    """Refuse now what the service would refuse halfway through an upload."""
    if not contents.entries:
        raise ReadError(f"{name} holds no bags")
    if contents.featurizing is None:
        check_width(name, contents.features)
    seen: set[str] = set()
    for entry in contents.entries:
        if not 0 < len(entry.bag_id) <= BAG_ID_CHARACTERS:
            raise ReadError(
                f"{name}: bag id {entry.bag_id[:40]!r} must have 1 to {BAG_ID_CHARACTERS:,} characters"
            )
        if entry.bag_id in seen:
            raise ReadError(f"{name} has two bags with the id {entry.bag_id!r}")
        if (entry.size or 0) > INSTANCES_PER_BAG:
            raise ReadError(
                f"{name}: {entry.bag_id!r} has {entry.size:,} instances; the limit is {INSTANCES_PER_BAG:,}"
            )
        seen.add(entry.bag_id)
