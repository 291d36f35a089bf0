"""An input into a session. The command line and the workers differ only in their `Target`."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from nextbag_ingest.citations import Copies, citation_in
from nextbag_ingest.contents import Media
from nextbag_ingest.errors import ReadError
from nextbag_ingest.labels import Label
from nextbag_ingest.source import CHECKSUM, Bag, Source


class Clash(ReadError):
    """The session has another bag under the same id."""


class Stored(NamedTuple):
    """A bag that the session has."""

    bag_id: str
    size: int
    group: str | None
    state: str
    label: str | Sequence[str] | None
    meta: Mapping[str, Any]
    media_type: str | None


class Counts(NamedTuple):
    added: int
    unchanged: int
    labeled: int


class Target(Protocol):
    """Each call is safe to repeat."""

    def add_bags(self, bags: Iterable[Bag]) -> Counts: ...

    def add_labels(self, labels: Mapping[str, Label]) -> int: ...

    def add_media(self, media: Iterable[tuple[str, Media]], /) -> None: ...


class Import:
    """Features are not computed twice. Ready-made ones are sent again, for the store to compare.

    Bags go by their numbers in the source. Any range of them can be imported on its own.
    """

    def __init__(self, source: Source, stored: Iterable[Stored]) -> None:
        self.source = source
        self.kept_labels: list[str] = []
        """Bags whose label gave way to the session's, or to that of their duplicate."""
        self._numbers = {bag_id: number for number, bag_id in enumerate(source.bag_ids)}
        self._labels = {bag_id: source.labels[number] for bag_id, number in self._numbers.items()}
        self._stored: dict[str, Stored] = {}
        self._copies = Copies()
        self._sent: set[str] = set()
        self._late_labels: dict[str, Label] = {}
        self.notice(stored)
        known = sorted(self._numbers[bag_id] for bag_id in self._stored.keys() & self._numbers.keys())
        self._done = {n for n in known if source.featurizer and CHECKSUM in self._stored_at(n).meta}
        self._compare(known)
        for number in sorted(set(self._numbers.values()) - set(known), key=self._longest_first):
            if citation_in((entry := source.entries[number]).meta):
                self._is_new(entry.bag_id, entry.meta)

    def notice(self, stored: Iterable[Stored]) -> None:
        """Also for those that others have added since."""
        for bag in stored:
            self._copies.add(bag.bag_id, bag.meta)
            if bag.bag_id in self._numbers:
                self._stored[bag.bag_id] = bag
            elif citation_in(bag.meta):
                self._stored[bag.bag_id] = bag._replace(meta={})

    def due(self, numbers: Iterable[int]) -> list[int]:
        """Those that must be read."""
        entries, duplicates = self.source.entries, self.source.duplicates
        return [n for n in numbers if n not in self._done and entries[n].bag_id not in duplicates]

    def store(self, target: Target, numbers: Iterable[int], bags: Iterable[Bag]) -> Counts:
        """`bags` are what the source gives for those of the `numbers` that are due."""
        source, done = self.source, [number for number in numbers if number in self._done]
        lacking = [n for n in done if self._stored_at(n).media_type is None or source.has_media_file(n)]
        target.add_media(source.media(lacking))
        for bag in map(self._stored_at, done):
            if bag.state == "open" and (label := self._labels[bag.bag_id]) is not None:
                self._late_labels[bag.bag_id] = label
        added, unchanged, labeled = target.add_bags(self._to_send(bags))
        late, self._late_labels = self._late_labels, {}
        return Counts(added, unchanged + len(done), labeled + target.add_labels(late))

    def rehearsal(self) -> Target:
        return _Rehearsal(self._stored)

    def _stored_at(self, number: int) -> Stored:
        return self._stored[self.source.entries[number].bag_id]

    def _longest_first(self, number: int) -> tuple[int, int]:
        return -self.source.entries[number].length, number

    def _compare(self, known: list[int]) -> None:
        source, done = self.source, sorted(self._done)
        checksums = dict(zip(done, source.checksums(done), strict=True))
        for number in known:
            entry, bag = source.entries[number], self._stored_at(number)
            if isinstance(checksum := checksums.get(number), ReadError):
                self._done.remove(number)  # Reading it will leave it out, with the reason.
            elif checksum not in (None, bag.meta.get(CHECKSUM)) or entry.size not in (None, bag.size):
                if (original := self._copies.find(entry.meta)) is None:
                    raise Clash(
                        f"The session already has a bag {bag.bag_id!r} with other contents. Rename one."
                    )
                self._done.discard(number)
                self._merge(entry.bag_id, original)
            elif entry.group not in (None, bag.group):
                raise Clash(
                    f"Bag {bag.bag_id!r} is in the session already, and its group cannot change from "
                    f"{bag.group or 'none'} to {entry.group}. Use a new session, "
                    "or import the groups as metadata."
                )
            elif _disagree(source.labels[number], bag.label):
                self.kept_labels.append(bag.bag_id)

    def _is_new(self, bag_id: str, meta: Mapping[str, Any]) -> bool:
        original = self._copies.find(meta) or bag_id
        self._copies.add(original, meta)  # A copy may bring the DOI by which a third is known.
        if original != bag_id:
            self._merge(bag_id, original)
        return original == bag_id

    def _merge(self, copy: str, original: str) -> None:
        """The copy's label goes to an original that has none."""
        self.source.duplicates[copy] = original
        label, stored = self.source.labels[self._numbers[copy]], self._stored.get(original)
        standing = stored.label if stored and stored.state != "open" else self._labels.get(original)
        if _disagree(label, standing):
            self.kept_labels.append(copy)
        elif label is not None:
            self._labels[original] = label
            if stored.state == "open" if stored else original in self._sent:
                self._late_labels[original] = label

    def _to_send(self, bags: Iterable[Bag]) -> Iterator[Bag]:
        for bag in bags:
            label = self._labels[bag.bag_id]
            if stored := self._stored.get(bag.bag_id):
                # A table of labels that comes later brings metadata of its own, which makes it no other bag.
                label = label if stored.state == "open" else None
                yield bag._replace(label=label, group=stored.group, meta=stored.meta)
            elif self._is_new(bag.bag_id, bag.meta):  # A PDF shows only now what it is a copy of.
                self._sent.add(bag.bag_id)
                yield bag._replace(label=label)


def _disagree(one: Label | None, other: str | Sequence[str] | None) -> bool:
    return (
        one is not None and other is not None and one != (other if isinstance(other, str) else tuple(other))
    )


class _Rehearsal:
    """The target of a dry run, which only counts."""

    def __init__(self, stored: Mapping[str, Stored]) -> None:
        self._stored = stored
        self._labeled: set[str] = set()

    def add_bags(self, bags: Iterable[Bag]) -> Counts:
        labels = {bag.bag_id: bag.label for bag in bags}
        added = len(labels.keys() - self._stored.keys())
        given = {bag_id: label for bag_id, label in labels.items() if label is not None}
        return Counts(added, len(labels) - added, self.add_labels(given))

    def add_labels(self, labels: Mapping[str, Label]) -> int:
        before = len(self._labeled)
        self._labeled.update(labels)
        return len(self._labeled) - before

    def add_media(self, media: Iterable[tuple[str, Media]]) -> None:
        for _ in media:
            pass
