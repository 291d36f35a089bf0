"""An input that has been understood, and streams its bags on demand."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import orjson

from nextbag_ingest.classes import DEFAULT_CLASSES, Classes, label_text, unwrapped
from nextbag_ingest.contents import Contents, Entry, Loaded, Matrix, Media, check_width
from nextbag_ingest.errors import Option, ReadError
from nextbag_ingest.featurizers import describe_record
from nextbag_ingest.limits import BAG_ID_CHARACTERS, CLASSES, FEATURE_MAGNITUDE, INSTANCES_PER_BAG
from nextbag_ingest.media import match_media, read_media
from nextbag_ingest.negatives import check_negatives
from nextbag_ingest.options import ReadOptions
from nextbag_ingest.sentinels import Sentinels, largest_magnitude
from nextbag_ingest.text import listing

CHECKSUM = "checksum"
"""The key of a bag's meta that identifies the photograph or document it was made from."""
SAMPLED_BAGS = 16

Label = str | tuple[str, ...]


class Bag(NamedTuple):
    bag_id: str
    instances: Matrix
    label: Label | None
    group: str | None
    meta: Mapping[str, Any]
    instance_meta: Sequence[Mapping[str, Any]] | None
    media: Media | None


class Source:
    """Iterating yields `Bag`s, a few in memory at a time, and can be repeated.

    A bag's label is one of `classes`, a tuple of them if `multi_label`, or None.
    """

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
        self._order: list[int] | None = None
        self._sentinels = Sentinels()
        self._contents = contents
        self._positive = None if options.positive is None else label_text(options.positive)
        self._media: dict[int, Path] = {}
        if options.media is not None:
            self._media = match_media(Path(options.media), self.bag_ids)
            contents.notes["media"] = f"{len(self._media):,} of {len(self):,} bags, from {options.media}"
        self._codec = options.codec
        self._named_classes = options.classes
        self._vouched = (*options.classes, *known_classes)
        _relabel(contents.entries, options)
        self._spellings = Counter(entry.label for entry in self.entries if entry.label is not None)
        classes = Classes.of(self._spellings, options.classes, self._positive, options.multi_label)
        if len(classes.names) > CLASSES:
            raise ReadError(
                f"{name} has too many different labels for classes: {listing(classes.names)}. "
                "Choose another column with ",
                Option("label_column"),
                ", or set this one aside with ",
                Option("meta_columns"),
                ".",
            )
        self._use(classes)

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
    def classes(self) -> list[str]:
        return list(self._classes.names)

    @property
    def positive_class(self) -> str | None:
        return self._classes.positive

    @property
    def multi_label(self) -> bool:
        return self._classes.multi_label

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
                    raise ReadError(
                        f"{self.name}: bag {bag.bag_id!r} has a value as large as {largest:.3g}; the "
                        f"limit is {FEATURE_MAGNITUDE:g}. If it stands for a missing value, fill it in."
                    )
                self._sentinels.watch(bag.bag_id, bag.instances, largest)
            yield bag

    def suspect_values(self) -> list[str]:
        """Values in the `inspected` bags that may stand for missing ones, as lines to show a person."""
        return self._sentinels.suspects(self.feature_names)

    def rehearse(self, numbers: Sequence[int]) -> Iterator[str]:
        """The ids of the bags that `inspected` would give, with the same findings but less work."""
        if self._contents.check is None:
            yield from (bag.bag_id for bag in self.inspected(numbers))
            return
        for number, outcome in zip(numbers, self._contents.check(numbers), strict=True):
            if isinstance(outcome, ReadError):
                self.left_out[self.entries[number].bag_id] = outcome
            else:
                self._attached(number)
                yield self.entries[number].bag_id

    def label(self, number: int) -> Label | None:
        spelling = self.entries[number].label
        return None if spelling is None else self._meanings[spelling]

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

    def checksums(self, numbers: Sequence[int]) -> Iterable[str]:
        """Of the photographs or documents from which these bags are made."""
        return self._contents.featurizing.checksums(numbers) if self._contents.featurizing else []

    def use_classes(self, classes: Sequence[str], positive_class: str | None, multi_label: bool) -> None:
        """Express the labels in the classes of an existing session."""
        if self._positive is not None and positive_class is None:
            raise ReadError(Option("positive"), " does not apply: the session has no positive class")
        if self._positive in classes and self._positive != positive_class:
            raise ReadError(f"The session's positive class is {positive_class}, not {self._positive}")
        self._use(Classes(tuple(classes), positive_class, multi_label))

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
        counts: Counter[str] = Counter()
        for spelling, count in self._spellings.items():
            meaning = self._meanings[spelling]
            counts.update(dict.fromkeys([meaning] if isinstance(meaning, str) else meaning, count))
        lines = {
            "format": self._contents.format,
            "bags": f"{len(self):,} ({self._spellings.total():,} labeled)",
        }
        if len(sizes) == len(self):
            lines["instances"] = f"{sum(sizes):,} ({min(sizes):,} to {max(sizes):,} a bag)"
        lines["features"] = f"{self.features:,}"
        if self.featurizer:
            lines["featurizer"] = describe_record(self.featurizer)
        lines["classes"] = listing((f"{name} ({counts[name]:,})" for name in self.classes), 12)
        for name in self.classes:
            spelled = [(s, n) for s, n in self._spellings.most_common() if self._meanings[s] == name]
            if any(spelling.casefold() != name.casefold() for spelling, _ in spelled):
                lines[f"read as {name}"] = listing((f"{spelling} ({n:,})" for spelling, n in spelled), 12)
        lines["positive class"] = self.positive_class or "none: each class is modelled against the rest"
        return lines | self._contents.notes

    def estimate(self) -> tuple[int, int]:
        """The number of instances and the bytes that a session needs for them, from a spread of bags."""
        usable = [number for number, entry in enumerate(self.entries) if entry.bag_id not in self.left_out]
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
        media = len(usable) * sum(len(each.data) for each in shown) / len(sample)
        media += sum(path.stat().st_size for path in self._media.values())
        return round(instances), round(instances * per_instance + media)

    def _use(self, classes: Classes) -> None:
        meanings = {}
        listed = {name.casefold() for name in self._named_classes}
        for spelling in self._spellings:
            is_unlisted = self._positive is not None and listed and spelling.casefold() not in listed
            meaning = classes.resolve(spelling, None if is_unlisted else self._positive)
            if meaning is None or (is_unlisted and meaning == f"not {classes.positive}"):
                bag_id = next(entry.bag_id for entry in self.entries if entry.label == spelling)
                positive: list[str | Option] = [", or name the positive class with ", Option("positive")]
                raise ReadError(
                    f"{self.name}: bag {bag_id!r} is labeled {spelling!r}, but the classes are "
                    f"{listing(self._named_classes or classes.names, 12)}. Say what it means with ",
                    Option("relabel"),
                    *(positive if classes.positive and self._positive is None else []),
                    ".",
                )
            meanings[spelling] = meaning
        rest = f"not {classes.positive}"
        if classes.positive is not None and (self._positive is not None or rest in classes.names):
            # The classes that Nextbag names itself say nothing of the input's words.
            vouched = [name for name in self._vouched if name not in (*DEFAULT_CLASSES, rest)]
            others = [label for label, meaning in meanings.items() if meaning != classes.positive]
            check_negatives(self._positive or classes.positive, others, vouched)
        self._classes, self._meanings = classes, meanings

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
            label=self.label(number),
            group=entry.group,
            meta={**entry.meta, CHECKSUM: loaded.checksum} if loaded.checksum else entry.meta,
            instance_meta=loaded.instance_meta,
            media=self._attached(number) or self._usable(number, loaded.media),
        )


def _stored_bytes(instances: Any) -> int:
    """A sparse matrix stores a column number with each value."""
    return int(instances.nbytes if isinstance(instances, np.ndarray) else 2 * instances.data.nbytes)


def _relabel(entries: list[Entry], options: ReadOptions) -> None:
    means = {
        (label_text(old) or old).casefold(): label_text(new or "") for old, new in options.relabel.items()
    }
    labels = {entry.label for entry in entries if entry.label is not None}
    plain = {label: unwrapped(label, options.multi_label) for label in labels}
    for entry in entries:
        label = entry.label and plain[entry.label]
        entry.label = label and means.get(label.casefold(), label)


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
