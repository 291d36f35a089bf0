"""Reading an input as a session needs it: with its featurizer, its features and its classes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import orjson

from nextbag_ingest import limits
from nextbag_ingest.classes import Classes
from nextbag_ingest.descriptions import descriptions_from
from nextbag_ingest.errors import Option, ReadError
from nextbag_ingest.featurizers import FEATURIZERS, Record, describe_record, same_features
from nextbag_ingest.opening import read, read_unlabeled
from nextbag_ingest.options import ReadOptions
from nextbag_ingest.source import Source
from nextbag_ingest.text import listing

COLUMNS = "columns"
"""The featurizer on record for a table: its features were made elsewhere, but their names are known."""


@dataclass(frozen=True, slots=True)
class Destination:
    """What an existing session demands of an input."""

    classes: Sequence[str]
    positive_class: str | None
    multi_label: bool
    has_bags: bool
    features: int | None
    record: Record | None
    meta: Sequence[str]
    """The keys of its first bag's metadata."""

    @property
    def featurizer(self) -> Record | None:
        """The record, if it is of a known featurizer. Sessions made by other programs may note their own."""
        return self.record if self.record and FEATURIZERS.get(self.record.get("name")) else None

    def read(self, data: Any, options: ReadOptions) -> Source:
        reader = partial(read, known_classes=self.classes)
        source = self._read_matching(reader, data, replace(options, multi_label=self.multi_label))
        unknown = [name for name in options.classes if name not in self.classes]
        if unknown and options.positive is None:  # With it, they are labels that count as negative.
            raise ReadError(
                f"The session has no class {listing(unknown)}. Append it to the session's classes."
            )
        if options.multi_label and not self.multi_label:
            raise ReadError(
                Option("multi_label"), " does not apply: the session takes one label for each bag"
            )
        source.labels.use_classes(Classes(tuple(self.classes), self.positive_class, self.multi_label))
        return source

    def read_unlabeled(self, data: Any, options: ReadOptions) -> Source:
        return self._read_matching(read_unlabeled, data, options)

    def check_featurizer(self, source: Source) -> None:
        if not same_features(self.featurizer, source.featurizer):
            raise self._mismatch(describe_record(source.featurizer))

    def _read_matching(
        self, reader: Callable[[Any, ReadOptions], Source], data: Any, options: ReadOptions
    ) -> Source:
        if not self.has_bags:
            return reader(data, options)
        options = replace(options, session_meta=self.meta)
        if self.featurizer is not None:
            if options.featurizer not in (None, self.featurizer.get("name")):
                raise self._mismatch(str(options.featurizer))
            options = replace(options, featurizer=self.featurizer)
        columns = (self.record or {}).get(COLUMNS)
        if columns:  # Their names settle which columns are features, however few rows there are to judge by.
            options = replace(options, feature_columns=[*options.feature_columns, "*"])
        source = reader(data, options)
        self.check_featurizer(source)
        source.use_features(self.features or source.features, columns)
        return source

    def _mismatch(self, given: str) -> ReadError:
        return ReadError(
            f"The featurizers differ: the session has {describe_record(self.featurizer)}, and "
            f"this input would have {given}. Their features cannot be compared, so use another session."
        )


def read_for_new_session(data: Any, options: ReadOptions) -> Source:
    source = read(data, options)
    if len(source.labels.classes.names) < 2:
        raise ReadError(
            f"The labels of {source.name} show {listing(source.labels.classes.names) or 'no class'} only. "
            "Name all the classes with ",
            Option("classes"),
            ", or the positive one with ",
            Option("positive"),
            ".",
        )
    return source


def record_of(source: Source) -> Record | None:
    """What a session keeps of how its features were made."""
    named = {"name": COLUMNS, COLUMNS: source.feature_names}
    fits = source.feature_names and len(orjson.dumps(named)) <= limits.META_BYTES
    return source.featurizer or (named if fits else None)


def session_changes(
    source: Source, destination: Destination | None, describe: Sequence[str] = (), strategy: str | None = None
) -> dict[str, Any]:
    """The settings that an import gives its session, which is new if there is no `destination`."""
    classes, changes = source.labels.classes, dict[str, Any]()
    if destination is None:
        changes = {
            "classes": [*classes.names],
            "positive_class": classes.positive,
            "multi_label": classes.multi_label,
        }
    if destination is None or not destination.has_bags:
        changes["featurizer"] = record_of(source)
    else:
        destination.check_featurizer(source)
    if describe:
        if "split" not in (source.featurizer or {}):
            raise ReadError(Option("describe"), f" is for documents, which {source.name} does not hold")
        changes["descriptions"] = descriptions_from(describe, classes.names, classes.positive)
        if not all(any(map(str.isalnum, words)) for words in changes["descriptions"].values()):
            raise ReadError(Option("describe"), " needs some words")
    return changes | ({"strategy": strategy} if strategy else {})
