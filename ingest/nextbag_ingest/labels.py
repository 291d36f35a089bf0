"""An input's labels, in the classes of a session."""

from collections import Counter
from collections.abc import Sequence

from nextbag_ingest import limits
from nextbag_ingest.classes import DEFAULT_CLASSES, Classes, label_text, unwrapped
from nextbag_ingest.contents import Entry
from nextbag_ingest.errors import Option, ReadError
from nextbag_ingest.negatives import check_negatives
from nextbag_ingest.options import ReadOptions
from nextbag_ingest.text import listing

Label = str | tuple[str, ...]
"""A class, or in a multi-label session a tuple of them."""


class Labels:
    """Indexed by a bag's number. At first the `classes` are those that a new session would need."""

    def __init__(
        self, name: str, entries: list[Entry], options: ReadOptions, known_classes: Sequence[str]
    ) -> None:
        _relabel(entries, options)
        self._name, self._entries = name, entries
        self._listed, self._known = options.classes, known_classes
        self._positive = None if options.positive is None else label_text(options.positive)
        self._spellings = Counter(entry.label for entry in entries if entry.label is not None)
        self.count = self._spellings.total()
        self.classes = Classes.of(self._spellings, options.classes, self._positive, options.multi_label)
        if len(self.classes.names) > limits.CLASSES:
            raise ReadError(
                f"{name} has too many different labels for classes: {listing(self.classes.names)}. "
                "Choose another column with ",
                Option("label_column"),
                ", or set this one aside with ",
                Option("meta_columns"),
                ".",
            )
        self._resolve()

    def __getitem__(self, number: int) -> Label | None:
        spelling = self._entries[number].label
        return None if spelling is None else self._meanings[spelling]

    def use_classes(self, classes: Classes) -> None:
        """Express the labels in the classes of an existing session."""
        if self._positive is not None and classes.positive is None:
            raise ReadError(Option("positive"), " does not apply: the session has no positive class")
        if self._positive in classes.names and self._positive != classes.positive:
            raise ReadError(f"The session's positive class is {classes.positive}, not {self._positive}")
        self.classes = classes
        self._resolve()

    def summary(self) -> dict[str, str]:
        counts: Counter[str] = Counter()
        for spelling, count in self._spellings.items():
            meaning = self._meanings[spelling]
            counts.update(dict.fromkeys([meaning] if isinstance(meaning, str) else meaning, count))
        lines = {"classes": listing((f"{name} ({counts[name]:,})" for name in self.classes.names), 12)}
        for name in self.classes.names:
            spelled = [(s, n) for s, n in self._spellings.most_common() if self._meanings[s] == name]
            if any(spelling.casefold() != name.casefold() for spelling, _ in spelled):
                lines[f"read as {name}"] = listing((f"{spelling} ({n:,})" for spelling, n in spelled), 12)
        lines["positive class"] = self.classes.positive or "none: each class is modelled against the rest"
        return lines

    def _resolve(self) -> None:
        self._meanings = {spelling: self._meaning(spelling) for spelling in self._spellings}
        positive, rest = self.classes.positive, f"not {self.classes.positive}"
        if positive is not None and (self._positive is not None or rest in self.classes.names):
            # The classes that Nextbag names itself say nothing of the input's words.
            vouched = [*self._listed, *(name for name in self._known if name not in (*DEFAULT_CLASSES, rest))]
            others = [spelling for spelling, meaning in self._meanings.items() if meaning != positive]
            check_negatives(self._positive or positive, others, vouched)

    def _meaning(self, spelling: str) -> Label:
        classes, listed = self.classes, {name.casefold() for name in self._listed}
        is_unlisted = self._positive is not None and listed and spelling.casefold() not in listed
        meaning = classes.resolve(spelling, None if is_unlisted else self._positive)
        if meaning is not None and not (is_unlisted and meaning == f"not {classes.positive}"):
            return meaning
        bag_id = next(entry.bag_id for entry in self._entries if entry.label == spelling)
        positive: list[str | Option] = [", or name the positive class with ", Option("positive")]
        raise ReadError(
            f"{self._name}: bag {bag_id!r} is labeled {spelling!r}, but the classes are "
            f"{listing(self._listed or classes.names, 12)}. Say what it means with ",
            Option("relabel"),
            *(positive if classes.positive and self._positive is None else []),
            ".",
        )


def _relabel(entries: list[Entry], options: ReadOptions) -> None:
    means = {(label_text(old) or old).casefold(): new or "" for old, new in options.relabel.items()}
    labels = {entry.label for entry in entries if entry.label is not None}
    plain = {label: unwrapped(label, options.multi_label) for label in labels}
    for entry in entries:
        entry.label = entry.label and plain[entry.label]
        if entry.label and entry.label.casefold() in means:
            entry.label = label_text(means[entry.label.casefold()])
